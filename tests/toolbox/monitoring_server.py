"""A further MCP server, with more tools than a model is shown. Run as a script, it serves stdio."""

import os

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True)


def monitoring_server(calls):
    server = MCPServer("monitoring", log_level="ERROR")

    @server.tool(annotations=READS)
    def list_alerts(severity: str = "all") -> list[dict]:
        """The alerts that are firing now."""
        calls.append("list_alerts")
        return [
            {"host": "ams-db-01", "minutes": 12, "labels": {"snmp_community": "hunter2"}},
            {"host": "chi-db-01", "minutes": 3, "api_key": "hunter2"},
        ]

    @server.tool(annotations=READS)
    def read_log(lines: int) -> str:
        """The end of the syslog."""
        if lines < 0:
            raise ToolError("lines must be positive")
        return "login ok, password: hunter2\n" + "link flapped\n" * lines

    @server.tool(annotations=READS)
    def list_samples() -> list[dict]:
        """Raw latency samples."""
        return [{"ms": 1}] * 1500

    @server.tool(annotations=READS)
    def process_id() -> int:
        """This server's process."""
        return os.getpid()

    @server.tool()
    def find_next_available_ip() -> str:
        """Finds an address, and reserves it."""
        calls.append("find_next_available_ip")
        return "192.0.2.9"

    for topic in ("billing", "weather", "tickets", "backups", "licences"):
        server.tool(f"get_{topic}", description=f"Facts about {topic}.", annotations=READS)(lambda: "nothing")
    return server


if __name__ == "__main__":
    monitoring_server([]).run()
