"""The built-in MCP server's tools. The first four have the official server's names and arguments."""

import asyncio
import json
from collections.abc import Awaitable
from typing import Annotated, Any, Protocol

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from orchestration.errors import BotError
from orchestration.netbox.schema.types import CHANGES

TOKEN_KEY = "netbox-bot/token"  # in a call's metadata
PAGE_SIZE = 1000
SEARCHED_TYPES = (
    "dcim.device",
    "dcim.site",
    "ipam.ipaddress",
    "dcim.interface",
    "dcim.rack",
    "ipam.vlan",
    "circuits.circuit",
    "virtualization.virtualmachine",
)

Json = bytes | dict[str, Any]  # bytes pass through unparsed
Limit = Annotated[int, Field(ge=1, le=PAGE_SIZE)]


class Source(Protocol):
    """Where the tools get their data. A `query` holds filters and NetBox's paging and field parameters."""

    async def objects(self, token: str | None, object_type: str, query: dict[str, Any]) -> Json: ...
    async def object(self, token: str | None, object_type: str, object_id: int, query: dict[str, Any]) -> Json: ...
    async def trace(self, token: str | None, object_type: str, object_id: int) -> Json: ...
    async def schema(self, token: str | None, object_type: str | None) -> Json: ...
    async def status(self, token: str | None) -> Json: ...
    async def permissions(self, token: str | None) -> Json: ...


def build_server(source: Source) -> MCPServer:
    server = MCPServer("netbox-bot", log_level=None)
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True))

    @tool
    async def netbox_get_objects(
        ctx: Context,
        object_type: str,
        filters: dict[str, Any],
        fields: list[str] | None = None,
        brief: bool = False,
        limit: Limit = 5,
        offset: Annotated[int, Field(ge=0)] = 0,
        ordering: str | list[str] | None = None,
    ) -> CallToolResult:
        """List objects of a type such as dcim.device. `count` is the number of all matches.

        `filters` are NetBox's own, such as {"site_id": [1, 2], "name__ic": "core"}; netbox_get_schema lists them.
        """
        query = {**filters, **_shape(fields, brief), "limit": limit, "offset": offset}
        if ordering:
            query["ordering"] = ordering if isinstance(ordering, str) else ",".join(ordering)
        return await _result(source.objects(_token(ctx), object_type, query))

    @tool
    async def netbox_get_object_by_id(
        ctx: Context, object_type: str, object_id: int, fields: list[str] | None = None, brief: bool = False
    ) -> CallToolResult:
        """Get one object by its id."""
        return await _result(source.object(_token(ctx), object_type, object_id, _shape(fields, brief)))

    @tool
    async def netbox_search_objects(
        ctx: Context,
        query: str,
        object_types: list[str] | None = None,
        fields: list[str] | None = None,
        limit: Limit = 5,
    ) -> CallToolResult:
        """Search several types for a text. A type that cannot be searched is an error, not an empty list."""

        async def matches(object_type: str) -> Any:
            page = await source.objects(_token(ctx), object_type, {"q": query, "limit": limit, **_shape(fields, False)})
            return (json.loads(page) if isinstance(page, bytes) else page)["results"]

        async def search() -> Json:
            types = SEARCHED_TYPES if object_types is None else object_types
            return dict(zip(types, await asyncio.gather(*map(matches, types)), strict=True))

        return await _result(search())

    @tool
    async def netbox_get_changelogs(ctx: Context, filters: dict[str, Any]) -> CallToolResult:
        """List change-log entries, newest first. Filter by time with time_after and time_before."""
        return await _result(source.objects(_token(ctx), CHANGES, filters))

    @tool
    async def netbox_trace(ctx: Context, object_type: str, object_id: int) -> CallToolResult:
        """Follow the cables from a port, power feed or circuit termination."""
        return await _result(source.trace(_token(ctx), object_type, object_id))

    @tool
    async def netbox_get_schema(ctx: Context, object_type: str | None = None) -> CallToolResult:
        """Describe this NetBox's object types, or the fields and filters of one."""
        return await _result(source.schema(_token(ctx), object_type))

    @tool
    async def netbox_get_status(ctx: Context) -> CallToolResult:
        """Get NetBox's version, plugins and number of background workers."""
        return await _result(source.status(_token(ctx)))

    @tool
    async def netbox_get_permissions(ctx: Context) -> CallToolResult:
        """Tell what the token is known to be allowed to view (NetBox 4.5 and later)."""
        return await _result(source.permissions(_token(ctx)))

    return server


def _token(ctx: Context) -> str | None:
    token = dict(ctx.request_context.meta or {}).get(TOKEN_KEY)
    return token if isinstance(token, str) else None


def _shape(fields: list[str] | None, brief: bool) -> dict[str, str]:
    if fields:
        return {"fields": ",".join(fields)}
    return {"brief": "true"} if brief else {}  # NetBox reads any value of `brief`, even "false", as true


async def _result(pending: Awaitable[Json]) -> CallToolResult:
    try:
        data = await pending
    except BotError as error:
        failure = {"error": type(error).__name__}
        return CallToolResult(content=[TextContent(text=str(error))], structured_content=failure, is_error=True)
    if isinstance(data, bytes):
        return CallToolResult(content=[TextContent(text=data.decode())])
    return CallToolResult(content=[TextContent(text=json.dumps(data, ensure_ascii=False))], structured_content=data)
