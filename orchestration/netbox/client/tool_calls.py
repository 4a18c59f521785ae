"""Calls the NetBox tools of an MCP server, ours or the official one, and turns their failures into our errors."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mcp.types import CallToolResult
from pydantic import SecretStr
from pydantic_core import from_json, to_json
from tenacity import retry_if_result

from orchestration.errors import BadToken, BotError, Forbidden, NetBoxError, NotFound, Refused, Unreachable
from orchestration.netbox.client.connection import START_SECONDS, Connection, result_text
from orchestration.netbox.retry import retried
from orchestration.netbox.schema.condensed import bundled_schema, load_schema
from orchestration.netbox.schema.redaction import scrub
from orchestration.netbox.schema.types import Schema
from orchestration.netbox.schema.versions.releases import check_supported, have_one_schema
from orchestration.netbox.schema.versions.schemas import modern_schema
from orchestration.netbox.server.rest import failure
from orchestration.netbox.server.source import SCHEMA_SECONDS
from orchestration.netbox.server.tools import TOKEN_KEY

MOST_IN_FLIGHT = 10
MOST_IN_FLIGHT_EXTERNAL = 3  # the official server waits 5 seconds for NetBox, time in its queue included
OFFICIAL_PAGE_SIZE = 100
_TIMEOUT = re.compile("timed out", re.IGNORECASE)
_ERRORS = {error.__name__: error for error in (BadToken, Forbidden, NetBoxError, NotFound, Refused, Unreachable)}


@dataclass(frozen=True)
class Capabilities:
    """What a server and its NetBox offer, whichever token asks."""

    schema: Schema
    any_tag: bool  # tag__any reaches NetBox and works there
    unverified: bool  # the schema is the snapshot, and NetBox may be of another release


class Tools:
    def __init__(self, connection: Connection, *, external: bool) -> None:
        self.external = external
        self.names: frozenset[str] = frozenset()
        self.page_size = OFFICIAL_PAGE_SIZE
        self._connection = connection
        self.most_in_flight = MOST_IN_FLIGHT_EXTERNAL if external else MOST_IN_FLIGHT
        self._slots = asyncio.Semaphore(self.most_in_flight)
        self._capabilities: tuple[bytes, Capabilities] | None = None

    async def capabilities(self, token: SecretStr | None) -> Capabilities:
        """Asks the server again, and returns the same object as before if nothing has changed."""
        await self._discover()
        condensed, version = None, ""
        if "netbox_get_schema" in self.names and not self.external:
            with suppress(NotFound):
                condensed = await self.call("netbox_get_schema", {}, token, SCHEMA_SECONDS)
        if condensed is None and "netbox_get_status" in self.names:
            version = str((await self.call("netbox_get_status", {}, token)).get("netbox-version", ""))
        check_supported(condensed["version"] if condensed else version)
        digest = hashlib.sha256(to_json([condensed, version])).digest()
        if self._capabilities is None or self._capabilities[0] != digest:
            schema = load_schema(condensed, live=True) if condensed else replace(bundled_schema(), version=version)
            unverified = not schema.live and not have_one_schema(version, bundled_schema().version)
            any_tag = not unverified and "any" in schema.types["dcim.device"].filters["tag"].lookups
            self._capabilities = (digest, Capabilities(modern_schema(schema), any_tag, unverified))
        return self._capabilities[1]

    async def _discover(self) -> None:
        tools = {tool.name: tool for tool in await self._connection.list_tools(timeout=START_SECONDS)}
        if "netbox_get_objects" not in tools:
            raise NetBoxError(
                "The MCP server has no netbox_get_objects tool. "
                "Point NETBOX_MCP_URL or NETBOX_MCP_COMMAND at netboxlabs/netbox-mcp-server, or unset it."
            )
        self.names = frozenset(tools)
        limit = tools["netbox_get_objects"].input_schema.get("properties", {}).get("limit", {})
        self.page_size = int(limit.get("maximum", OFFICIAL_PAGE_SIZE))

    async def call(self, tool: str, arguments: dict[str, Any], token: SecretStr | None, timeout: float = 0) -> Any:
        """The tool's JSON result, without secrets."""
        # Only the in-process server ever sees a NetBox token.
        meta = {TOKEN_KEY: token.get_secret_value()} if token is not None and not self.external else None

        async def attempt() -> CallToolResult:
            async with self._slots:
                return await self._connection.call_tool(tool, arguments, meta=meta, timeout=timeout)

        if self.external:
            result = await retried(attempt, when=retry_if_result(_is_worth_repeating))
        else:  # the built-in server retries by itself
            result = await attempt()
        if result.is_error:
            raise _error(result)
        return _scrubbed(tool, arguments.get("object_type", ""), _parsed(result))


def _is_worth_repeating(result: CallToolResult) -> bool:
    # Repeating a request that timed out would only add to NetBox's load.
    return (
        bool(result.is_error) and isinstance(_error(result), Unreachable) and not _TIMEOUT.search(result_text(result))
    )


def _parsed(result: CallToolResult) -> Any:
    try:
        return result.structured_content or from_json(result_text(result))
    except ValueError as error:
        raise NetBoxError(
            "NetBox's reply was not complete JSON. Try again; if that persists, check its proxy."
        ) from error


def _scrubbed(tool: str, object_type: str, data: Any) -> Any:
    if tool == "netbox_get_objects":
        if not (
            isinstance(data, dict) and isinstance(data.get("count"), int) and isinstance(data.get("results"), list)
        ):
            raise NetBoxError("The reply was not a page of NetBox objects. Check that the bot points at NetBox 4.")
        for item in data["results"]:
            scrub(object_type, item)
        return {"count": data["count"], "results": data["results"]}  # `next` names a host, and is never followed
    if tool == "netbox_trace":
        scrub("", data)
    return data


def _error(result: CallToolResult) -> BotError:
    text = result_text(result)
    if known := _ERRORS.get((result.structured_content or {}).get("error", "")):
        return known(text)
    # The official server's errors are prose with NetBox's internal address in it, so none is passed on.
    if status := re.search(r"(?:error|response) '(\d{3}) ", text):
        return failure(int(status[1]))
    if "Invalid object_type" in text:
        return Refused("The external MCP server does not offer this object type. The built-in server does.")
    if "Invalid filter" in text:
        return Refused("The external MCP server does not accept one of these filters. The built-in server does.")
    if _TIMEOUT.search(text):
        return Unreachable("NetBox was too slow for the MCP server. Try again shortly, or use the built-in server.")
    if re.search(r"connect|errno|ssl|rate limit", text, re.IGNORECASE):
        return Unreachable("The MCP server cannot reach NetBox. Check that NetBox is up, and that server's settings.")
    return NetBoxError("The MCP server failed to read NetBox. Ask its admin to check its log.")
