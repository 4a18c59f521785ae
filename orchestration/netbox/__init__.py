"""NetBox through MCP: the built-in server, and the client that guards every server."""
