"""The bot's one way to NetBox."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from orchestration.errors import Forbidden, NotFound, Refused
from orchestration.netbox.client import NetBox
from orchestration.netbox.condensed import bundled_schema, load_schema
from orchestration.netbox.connection import Connection, Target, command_target
from orchestration.netbox.custom_fields import with_custom_fields
from orchestration.netbox.rest import RestApi
from orchestration.netbox.server import build_server
from orchestration.netbox.session import Session
from orchestration.netbox.source import SCHEMA_SECONDS, RestSource
from orchestration.netbox.tools import Tools
from orchestration.principal import Principal
from orchestration.settings import Settings


class Gateway:
    def __init__(self, settings: Settings, tools: Tools) -> None:
        self._settings = settings
        self._tools = tools
        self._sessions: dict[str, Session] = {}
        self._lock = asyncio.Lock()

    async def open(
        self, principal: Principal, progress: Callable[[str], None] | None = None, fresh: bool = False
    ) -> NetBox:
        settings = self._settings
        token = principal.token or settings.netbox_token
        server = settings.netbox_mcp_url or settings.netbox_mcp_command or settings.netbox_url
        scope = hashlib.sha256(f"{server} {token and token.get_secret_value()}".encode()).hexdigest()[:24]
        async with self._lock:
            if scope not in self._sessions:
                await self._tools.discover()
                schema = bundled_schema()
                if "netbox_get_schema" in self._tools.names:
                    with suppress(NotFound):
                        condensed = await self._tools.call("netbox_get_schema", {}, token, SCHEMA_SECONDS)
                        schema = load_schema(condensed, live=True)
                session = Session(self._tools, token, scope, schema)
                netbox = NetBox(session, settings)
                found = []
                for name in ("extras.customfield", "extras.customfieldchoiceset"):
                    try:
                        found.append(await netbox.all(name, {}, fields=schema.types[name].fields))
                    except (Forbidden, NotFound, Refused):
                        found.append([])
                session.schema = with_custom_fields(schema, *found)
                self._sessions[scope] = session
        return NetBox(self._sessions[scope], settings, progress, fresh)


@asynccontextmanager
async def open_gateway(settings: Settings, store: Any) -> AsyncIterator[Gateway]:
    settings.require_netbox()
    async with AsyncExitStack() as stack:
        target: Target
        if settings.netbox_mcp_url:
            target = settings.netbox_mcp_url
        elif settings.netbox_mcp_command:
            target = command_target(settings.netbox_mcp_command, settings.mcp_env)
        else:
            target = build_server(RestSource(await stack.enter_async_context(RestApi(settings)), settings))
        connection = Connection(
            target, name="The NetBox MCP server", timeout=settings.request_seconds + 1, token=settings.mcp_token
        )
        await stack.enter_async_context(connection)
        yield Gateway(settings, Tools(connection, external=settings.external_server))
