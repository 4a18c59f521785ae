"""An MCP server with no more than netboxlabs/netbox-mcp-server 1.2 offers, and with its faults.

Four tools without hints, 100 rows a page, errors as prose, a search that hides them, and secrets in clear.
As a program it serves stdio, with NETBOX_URL and NETBOX_TOKEN from its environment.
"""

import os
from typing import Annotated, Any

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

ENDPOINTS = {
    "core.objectchange": "core/object-changes",
    "dcim.device": "dcim/devices",
    "dcim.site": "dcim/sites",
    "extras.customfield": "extras/custom-fields",
    "extras.customfieldchoiceset": "extras/custom-field-choice-sets",
    "ipam.prefix": "ipam/prefixes",
    "users.objectpermission": "users/permissions",
}
Limit = Annotated[int, Field(ge=1, le=100)]


def build(url, token):
    server = MCPServer("NetBox", log_level=None)
    # Nothing closes this client, so it keeps no connection open.
    limits = httpx2.Limits(max_keepalive_connections=0)
    http = httpx2.AsyncClient(base_url=f"{url}/api/", headers={"Authorization": f"Bearer {token}"}, limits=limits)

    async def get(object_type, params, suffix=""):
        if object_type not in ENDPOINTS:
            raise ToolError("Invalid object_type. Must be one of:\n- dcim.device")
        try:
            response = await http.get(
                f"{ENDPOINTS[object_type]}/{suffix}", params={k: v for k, v in params.items() if v}
            )
            return response.raise_for_status().json()
        except httpx2.HTTPError as error:
            raise ToolError(f"Error calling tool: {error}") from error

    @server.tool()
    async def netbox_get_objects(
        object_type: str,
        filters: dict,
        fields: list[str] | None = None,
        brief: bool = False,
        limit: Limit = 5,
        offset: int = 0,
        ordering: str | list[str] | None = None,
    ) -> dict[str, Any]:
        if any(key.endswith(("__any", "__in")) for key in filters):
            raise ToolError("Invalid filter: Multi-hop relationship traversal or invalid lookup suffix not supported.")
        shape = {"fields": ",".join(fields or []), "brief": brief, "ordering": ordering}
        return await get(object_type, {**filters, **shape, "limit": limit, "offset": offset})

    @server.tool()
    async def netbox_get_object_by_id(
        object_type: str, object_id: int, fields: list[str] | None = None, brief: bool = False
    ) -> dict[str, Any]:
        return await get(object_type, {"fields": ",".join(fields or []), "brief": brief}, f"{object_id}/")

    @server.tool()
    async def netbox_search_objects(
        query: str, object_types: list[str] | None = None, fields: list[str] | None = None, limit: Limit = 5
    ) -> dict[str, Any]:
        found = {}
        for object_type in object_types or ["dcim.device"]:
            try:
                found[object_type] = (await get(object_type, {"q": query, "limit": limit}))["results"]
            except ToolError:
                found[object_type] = []
        return found

    @server.tool()
    async def netbox_get_changelogs(filters: dict) -> dict[str, Any]:
        return await get("core.objectchange", filters)

    return server


if __name__ == "__main__":
    if pid_file := os.environ.get("PID_FILE"):
        with open(pid_file, "w") as file:
            file.write(str(os.getpid()))
    build(os.environ["NETBOX_URL"], os.environ["NETBOX_TOKEN"]).run()
