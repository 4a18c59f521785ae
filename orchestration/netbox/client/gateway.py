"""The bot's one way to NetBox."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from pydantic import SecretStr

from orchestration.netbox.cache.results import Cache
from orchestration.netbox.client.connection import Connection, Target, command_target
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.token_session import TokenSession
from orchestration.netbox.client.tool_calls import Tools
from orchestration.netbox.client.traffic import Traffic
from orchestration.netbox.server.rest import RestApi
from orchestration.netbox.server.source import GRAPHQL_SHARE, NetBoxSource
from orchestration.netbox.server.tools import build_server
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import Store

IDLE_SECONDS = 3600  # after which a token's session is dropped, once another token needs one
# The official server shares our standard error. Left alone, it logs every request there, draws a
# traceback for every 400 or 403, and looks for updates on the internet.
_QUIET_SERVER = {
    "LOG_LEVEL": SecretStr("WARNING"),
    "FASTMCP_LOG_LEVEL": SecretStr("CRITICAL"),
    "FASTMCP_SHOW_SERVER_BANNER": SecretStr("false"),
    "FASTMCP_CHECK_FOR_UPDATES": SecretStr("off"),
}


class Gateway:
    def __init__(self, settings: Settings, tools: Tools, cache: Cache, *, trimmed: bool = True) -> None:
        self._trimmed = trimmed
        self._settings = settings
        self._tools = tools
        self._cache = cache
        self._traffic = Traffic(tools.most_in_flight)
        self._sessions: dict[str, TokenSession] = {}

    async def open(
        self,
        principal: Principal,
        progress: Callable[[str], None] | None = None,
        fresh: bool = False,
        *,
        polling: bool = True,
    ) -> NetBox:
        """NetBox for one turn. A token's first turn waits for the schema, and one after a pause for its permissions."""
        scope = self.scope_of(principal)
        if scope not in self._sessions:
            recently = time.monotonic() - IDLE_SECONDS
            self._sessions = {key: session for key, session in self._sessions.items() if session.used > recently}
            self._sessions[scope] = TokenSession(self._settings, self._tools, self._cache, principal.token, scope)
        session = self._sessions[scope]
        await session.wake(polling=polling)
        return NetBox(session, self._traffic.lane(principal.user), progress, fresh)

    def scope_of(self, principal: Principal) -> str:
        """An opaque hash of the server and the token that applies."""
        settings = self._settings
        server = settings.netbox_mcp_url or settings.netbox_mcp_command or settings.netbox_url
        environment = (value for _, value in sorted(settings.mcp_env.items()))
        token = settings.netbox_token if principal.token is None else principal.token
        secrets = [token, settings.mcp_token, *environment]
        identity = [server, *(secret and secret.get_secret_value() for secret in secrets)]
        if not self._trimmed:  # or it would find the bot's results in the cache
            identity.append("whole")
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:24]

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions.values()))
        await self._cache.close()


@asynccontextmanager
async def open_gateway(settings: Settings, store: Store, *, trimmed: bool = True) -> AsyncIterator[Gateway]:
    """Does not touch NetBox, or start a server, until the first turn. server/nesting.py says what `trimmed` is."""
    settings.require_netbox()
    async with AsyncExitStack() as stack:
        target: Target
        seconds = settings.request_seconds + 1  # so that the server's own message comes first
        if settings.netbox_mcp_url:
            target = settings.netbox_mcp_url
        elif settings.netbox_mcp_command:
            target = command_target(settings.netbox_mcp_command, _QUIET_SERVER | settings.mcp_env)
        else:
            api = await stack.enter_async_context(RestApi(settings))
            target = build_server(NetBoxSource(api, settings, trimmed=trimmed))
            seconds += settings.request_seconds * GRAPHQL_SHARE
        connection = Connection(target, name="The NetBox MCP server", timeout=seconds, token=settings.mcp_token)
        await stack.enter_async_context(connection)
        tools = Tools(connection, external=settings.external_server)
        gateway = Gateway(settings, tools, Cache(store, settings.cache_mb), trimmed=trimmed)
        stack.push_async_callback(gateway.close)
        yield gateway
