"""The Socket Mode connection: opened, kept open, and given up if it stays down."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from orchestration.errors import SettingsError
from orchestration.settings import Settings

PING_SECONDS = 5.0  # also the pause between two attempts to connect
DEAF_SECONDS = 120.0  # within the five minutes for which Slack retries an event
_HANDSHAKE_SECONDS = 20


class Deaf(SlackError):
    def __init__(self) -> None:
        super().__init__(
            f"I have had no connection to Slack for {DEAF_SECONDS:g} seconds, and exit so that I am restarted. "
            "Check that Socket Mode is on, and that the network lets WebSockets through."
        )


@asynccontextmanager
async def connected(app: AsyncApp, api: SlackApi, settings: Settings) -> AsyncIterator[SocketModeClient]:
    assert settings.slack_app_token
    client = AsyncSocketModeHandler(app, settings.slack_app_token.get_secret_value(), ping_interval=PING_SECONDS).client
    client.proxy = api.web.proxy
    try:
        await _use_each_url_once(client)
        await _connect(client)
        yield client
    finally:
        await client.close()  # type: ignore[no-untyped-call]


async def watch(client: SocketModeClient) -> None:
    """Runs for as long as the connection is up or soon back. Raises `Deaf`."""
    clock = asyncio.get_running_loop().time
    last_up = clock()
    while True:
        if await client.is_connected():
            last_up = clock()
        elif clock() - last_up >= DEAF_SECONDS:
            raise Deaf
        await asyncio.sleep(PING_SECONDS)


async def _connect(client: SocketModeClient) -> None:
    try:
        with slack_errors():  # asked for here, because `connect` would retry a bad token for ever
            client.wss_uri = await client.issue_new_wss_url()
    except SlackRefused as error:
        raise SettingsError(f"Slack refused SLACK_APP_TOKEN ({error.code}). Run netbox-bot doctor.") from error
    try:
        async with asyncio.timeout(DEAF_SECONDS):
            await client.connect()  # type: ignore[no-untyped-call]
    except TimeoutError as error:
        raise Deaf from error


async def _use_each_url_once(client: SocketModeClient) -> None:
    """A socket's URL is temporary. After a failed handshake the SDK asks for a new one only if it has none."""

    async def forget_url(*_: object) -> None:
        client.wss_uri = None

    handshakes = aiohttp.TraceConfig()
    handshakes.on_request_start.append(forget_url)
    await client.aiohttp_client_session.close()
    client.aiohttp_client_session = aiohttp.ClientSession(
        trace_configs=[handshakes], timeout=aiohttp.ClientTimeout(total=_HANDSHAKE_SECONDS)
    )
