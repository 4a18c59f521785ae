"""The bot's side of MCP: connects to a server, checks each query and pages through its results."""
