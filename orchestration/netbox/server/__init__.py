"""The built-in MCP server, which answers its tools from NetBox's REST and GraphQL APIs."""
