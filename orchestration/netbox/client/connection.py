"""A connection to one MCP server, which opens on first use and opens again after a failure."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple, Self, TypeVar, cast

import structlog
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth, OAuthError
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError, SessionNotFoundError
from mcp.types import CallToolResult, RequestParamsMeta, TextContent, Tool
from pydantic import SecretStr

from orchestration.errors import BadToken, NetBoxError, SettingsError, Unreachable

log = structlog.get_logger()

START_SECONDS = 40  # a Python server on a busy machine is slow to start

Target = MCPServer | StdioServerParameters | str
T = TypeVar("T")


def command_target(command: str, env: Mapping[str, SecretStr]) -> StdioServerParameters:
    """A child process that inherits only `env` and a few basics such as PATH."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise SettingsError("An MCP server's command is empty or has an unclosed quote. Correct it.") from error
    variables = {name: value.get_secret_value() for name, value in env.items()}
    return StdioServerParameters(command=program, args=arguments, env=variables)


def result_text(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


class _Link(NamedTuple):
    """One client, from its start to its end."""

    ready: asyncio.Future[Client]
    finished: asyncio.Event


class Connection:
    """Calls raise `Unreachable`, `BadToken` or `NetBoxError`. A tool's own failure is a result with `is_error`.

    A call that finds the connection dead is sent once more, so call only tools that read.
    """

    def __init__(self, target: Target, *, name: str, timeout: float, token: SecretStr | None = None) -> None:
        self._target = target
        self._name = name  # as messages begin: "The NetBox MCP server"
        self._timeout = timeout
        self._auth = BearerAuth(token.get_secret_value()) if token and isinstance(target, str) else None
        self._current: _Link | None = None
        self._holders: dict[asyncio.Task[None], asyncio.Future[Client]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._current:
            self._current.finished.set()
        for holder, ready in self._holders.items():
            if not ready.done():
                holder.cancel()
        await asyncio.gather(*self._holders, return_exceptions=True)

    async def list_tools(self, *, timeout: float | None = None) -> list[Tool]:
        async def every_page(client: Client) -> list[Tool]:
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            return tools

        return await self._run(every_page, timeout)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], *, meta: dict[str, Any] | None = None, timeout: float | None = None
    ) -> CallToolResult:
        request_meta = cast(RequestParamsMeta | None, meta)
        return await self._run(lambda client: client.call_tool(name, arguments, meta=request_meta), timeout)

    async def _run(self, call: Callable[[Client], Awaitable[T]], timeout: float | None) -> T:
        timeout = timeout or self._timeout
        try:
            async with asyncio.timeout(timeout):
                try:
                    return await self._attempt(call)
                except MCPError as error:
                    if not self._ends_the_link(error):
                        raise
                log.info("mcp_reconnecting", server=self._name)
                return await self._attempt(call)
        except (TimeoutError, RequestTimeoutError) as error:
            raise Unreachable(f"{self._name} did not answer within {timeout:g} seconds. Try again shortly.") from error
        except (MCPError, OAuthError) as error:
            raise self._translated(error) from error

    async def _attempt(self, call: Callable[[Client], Awaitable[T]]) -> T:
        if self._current is None or self._current.finished.is_set():
            self._current = _Link(asyncio.get_running_loop().create_future(), asyncio.Event())
            holder = asyncio.create_task(self._hold(*self._current))
            self._holders[holder] = self._current.ready
            holder.add_done_callback(self._holders.pop)
        ready, finished = self._current
        try:
            client = await asyncio.shield(ready)
            if isinstance(self._target, MCPServer):
                return await call(client)
            # A caller who gives up leaves the call running: some servers exit when one is cancelled.
            running = asyncio.ensure_future(call(client))
            running.add_done_callback(lambda done: done.cancelled() or done.exception())
            return await asyncio.shield(running)
        except MCPError as error:
            if self._ends_the_link(error):
                finished.set()
            raise

    def _ends_the_link(self, error: MCPError) -> bool:
        # A restarted HTTP server should answer an old session with 404, but many give 400, with a code of their own.
        is_over_http = isinstance(self._target, str) and not isinstance(error, RequestTimeoutError)
        return is_over_http or isinstance(error, ConnectionClosedError)

    async def _hold(self, ready: asyncio.Future[Client], finished: asyncio.Event) -> None:
        """Own one client, because it must be entered and left in the same task."""
        try:
            async with Client(
                self._target,
                auth=self._auth,
                read_timeout_seconds=None if isinstance(self._target, MCPServer) else max(self._timeout, START_SECONDS),
                validate_tool_results=False,
                keep_open_on_network_error=isinstance(self._target, str),
            ) as client:
                ready.set_result(client)
                await finished.wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(self._translated(error))
                ready.exception()  # those who waited may have timed out
        finally:
            finished.set()
            ready.cancel()

    def _translated(self, error: BaseException) -> NetBoxError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, OAuthError):
            return BadToken(f"{self._name} rejected the bot's bearer token. Ask the bot's admin to check it.")
        if isinstance(self._target, StdioServerParameters) and isinstance(error, OSError | ConnectionClosedError):
            return Unreachable(f"{self._name} did not start, or has stopped. Check its command and environment.")
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError | SessionNotFoundError):
            return NetBoxError(
                f"{self._name} failed with MCP error {error.code}. Check its address, bearer token and log."
            )
        return Unreachable(f"{self._name} cannot be reached. Check that it is running, and its address.")
