"""The tools of further MCP servers. Only those marked read-only, or listed by the admin, are offered or called."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import structlog
from mcp.types import Tool

from orchestration.errors import BotError, Refused
from orchestration.llm.endpoint import Model
from orchestration.llm.search import Document, SearchIndex
from orchestration.netbox.client.connection import Connection, command_target
from orchestration.reply import Reply
from orchestration.settings import McpServer, Settings
from orchestration.state.store import Store
from orchestration.steps import Call
from orchestration.text.wording import listed, shortened
from orchestration.toolbox.tool_results import tool_reply

_MOST_OFFERED = 4
_LONGEST_SIGNATURE = 200
_LONGEST_SUMMARY = 160
_LONGEST_DESCRIPTION = 3_000
_RELIST_SECONDS = 60
_RELIST_AFTER_FAILURE_SECONDS = 5  # the server may only have been restarting
_LISTING_SECONDS = 8  # a server that hangs must not use up the turn

log = structlog.get_logger()


class Toolbox:
    """A tool is named `server.tool`."""

    def __init__(self, settings: Settings, store: Store, connections: dict[str, Connection]) -> None:
        self._settings = settings
        self._store = store
        self._connections = connections
        self._tools: dict[str, Tool] = {}
        self._index = SearchIndex([], store, settings.embedding_model)
        self._failures: dict[str, BotError] = {}
        self._listed_at: float | None = None
        self._listing = asyncio.Lock()

    async def offer(self, question: str, model: Model | None) -> list[str]:
        """A line for each of the few tools that best fit the question."""
        tools = list((await self.tools()).items())
        if len(tools) > _MOST_OFFERED:
            index = self._index
            matches = index.by_words(question)
            good = [match.index for match in matches if match.is_good] or await index.by_meaning(question, model)
            tools = [tools[each] for each in dict.fromkeys([*good, *(match.index for match in matches)])]
        return [_line(name, tool) for name, tool in tools[:_MOST_OFFERED]]

    async def describe(self, name: str) -> str | None:
        if tool := (await self.tools()).get(name):
            return shortened(f"{name}: {json.dumps(tool.input_schema)} {tool.description or ''}", _LONGEST_DESCRIPTION)
        return None

    async def call(self, step: Call) -> Reply:
        server = next((name for name in self._connections if step.tool.startswith(f"{name}.")), "")
        tool = (await self.tools()).get(step.tool)
        if tool is None:
            raise self._failures.get(server) or Refused(f"There is no read-only tool “{shortened(step.tool, 80)}”.")
        # A server ignores an argument that it does not know, which would drop part of the question.
        known = tool.input_schema.get("properties", {})
        if (unknown := step.arguments.keys() - known) and not tool.input_schema.get("additionalProperties"):
            raise Refused(f"{step.tool} has no argument {listed(sorted(unknown))}. It has {listed(known, most=40)}.")
        return tool_reply(step, await self._connections[server].call_tool(tool.name, step.arguments))

    async def tools(self) -> dict[str, Tool]:
        async with self._listing:
            seconds = _RELIST_AFTER_FAILURE_SECONDS if self._failures else _RELIST_SECONDS
            if self._listed_at is None or time.monotonic() - self._listed_at > seconds:
                self._failures = {}
                found = await asyncio.gather(*map(self._tools_of, self._connections))
                tools = {name: tool for each in found for name, tool in each.items()}
                if tools != self._tools:
                    documents = [Document(name, tool.description or "") for name, tool in tools.items()]
                    self._index = SearchIndex(documents, self._store, self._settings.embedding_model)
                self._tools, self._listed_at = tools, time.monotonic()
            return self._tools

    async def _tools_of(self, server: str) -> dict[str, Tool]:
        try:
            async with asyncio.timeout(_LISTING_SECONDS):
                tools = await self._connections[server].list_tools()
        except (BotError, TimeoutError) as error:
            log.warning("mcp server left out", server=server, cause=str(error) or "no answer")
            if isinstance(error, BotError):
                self._failures[server] = error
            return {}
        return {f"{server}.{tool.name}": tool for tool in tools if is_allowed(tool, self._settings.mcp_servers[server])}


def is_allowed(tool: Tool, server: McpServer) -> bool:
    """A name is no proof: a tool called `find_next_available_ip` may reserve the address."""
    return tool.name in server.tools or bool(tool.annotations and tool.annotations.read_only_hint)


def connection_to(name: str, server: McpServer, settings: Settings) -> Connection:
    target = server.url or command_target(server.command or "", server.env)
    return Connection(target, name=f"The {name} MCP server", timeout=settings.request_seconds, token=server.token)


@asynccontextmanager
async def open_toolbox(settings: Settings, store: Store) -> AsyncIterator[Toolbox | None]:
    """Connects to nothing until a tool is needed."""
    async with AsyncExitStack() as stack:
        connections = {
            name: await stack.enter_async_context(connection_to(name, server, settings))
            for name, server in settings.mcp_servers.items()
        }
        yield Toolbox(settings, store, connections) if connections else None


def _line(name: str, tool: Tool) -> str:
    required = tool.input_schema.get("required", [])
    properties = sorted(tool.input_schema.get("properties", {}).items(), key=lambda each: each[0] not in required)
    arguments = ", ".join(f"{key}{'' if key in required else '?'}: {_kind(schema)}" for key, schema in properties)
    summary = shortened(" ".join((tool.description or "").split()), _LONGEST_SUMMARY)
    return f"{name}({shortened(arguments, _LONGEST_SIGNATURE)}) {summary}"


def _kind(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    alternatives = [*schema.get("enum", ()), *(kind for kind in map(_kind, schema.get("anyOf", ())) if kind != "null")]
    return "|".join(map(str, alternatives)) or str(schema.get("type", "any"))
