"""Starts the demo's parts, apart from everything that the user's real bot relies on."""

import asyncio
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from bot.demo.visitor import Visitor
from bot.demo.web_server import DemoServer
from bot.sample import sample_netbox
from bot.sample.server import RecordedApi
from bot.slack.service import running_bot
from bot.slack_standin import USER, SlackStandIn
from orchestration.errors import SettingsError
from orchestration.settings import Settings

# These name the user's own Redis, channels and people, or would lock the demo's one visitor out.
_LEFT_AT_DEFAULT = (
    "redis_url",
    "channel_tokens",
    "allowed_channels",
    "allowed_users",
    "allowed_groups",
    "require_login",
    "encryption_key",
)
_NO_RATE_LIMITS = {"user_questions_per_hour": 1_000_000, "thread_questions_per_minute": 1_000_000}


def names_a_netbox(settings: Settings) -> bool:
    return bool(settings.netbox_url or settings.netbox_token or settings.external_server)


def _isolated(settings: Settings, state_dir: Path) -> Settings:
    defaults = {name: Settings.model_fields[name].default for name in _LEFT_AT_DEFAULT}
    return settings.model_copy(
        update=defaults | _NO_RATE_LIMITS | {"state_dir": state_dir, "admins": frozenset({USER})}
    )


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SettingsError(
            f"The demo cannot use port {port}: {error.strerror}. Choose another with --port."
        ) from error


@asynccontextmanager
async def running_demo(base: Settings, *, sample: bool, port: int = 0) -> AsyncIterator[DemoServer]:
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        settings = _isolated(base, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="netbox-bot-demo-"))))
        estate = RecordedApi() if sample else None
        if estate:
            settings = await stack.enter_async_context(sample_netbox(settings, estate))
        settings.require_netbox()
        slack = await stack.enter_async_context(SlackStandIn())
        bot = await stack.enter_async_context(running_bot(slack.settings(settings)))
        await slack.connected()
        server = DemoServer(Visitor(slack, bot, estate), listener)
        yield await stack.enter_async_context(server)


async def serve_demo(base: Settings, *, sample: bool, port: int, open_browser: bool) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    async with running_demo(base, sample=sample or not names_a_netbox(base), port=port) as server:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))  # Windows has no loop handlers
        print(f"The demo shows {server.visitor.estate}. Ctrl-C stops it.\n{server.url}", flush=True)
        if open_browser:  # a text-mode browser would not return
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        await stop.wait()
