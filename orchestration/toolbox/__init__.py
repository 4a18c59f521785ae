"""The read-only tools of further MCP servers, which only the model may call."""
