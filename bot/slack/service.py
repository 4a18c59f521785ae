"""Puts the Slack bot together, runs it, and stops it without losing a question."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import structlog
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from bot.health import serve_health
from bot.slack.access import Access
from bot.slack.api import open_api
from bot.slack.connection import connected, watch
from bot.slack.exchange import Services
from bot.slack.intake import Intake
from bot.slack.login import Login
from bot.slack.responder import Responder
from bot.slack.roster import Roster
from bot.slack.threads import Threads
from bot.slack.watch_host import SlackHost
from orchestration.assistant import Assistant, open_assistant
from orchestration.errors import BotError
from orchestration.queueing.inbox import Inbox
from orchestration.queueing.limits import RateLimits
from orchestration.settings import Settings
from orchestration.state.vault import TokenVault
from orchestration.text.moments import Clock, utc_now
from orchestration.watches.watcher import Watcher

log = structlog.get_logger()


@dataclass(frozen=True)
class Bot:
    assistant: Assistant
    inbox: Inbox
    socket: SocketModeClient
    watcher: Watcher

    async def socket_is_up(self) -> bool:
        return await self.socket.is_connected()

    async def store_is_up(self) -> bool:
        """Raises `StoreError` if it is not."""
        await self.assistant.store.ping()
        return self.inbox.is_taking_work


@asynccontextmanager
async def running_bot(settings: Settings, *, clock: Clock = utc_now) -> AsyncIterator[Bot]:
    """Connected and answering. Leaving closes the socket first, then finishes the turns in hand."""
    async with AsyncExitStack() as stack:
        api = await stack.enter_async_context(open_api(settings))
        assistant = await stack.enter_async_context(open_assistant(settings, clock=clock))
        store = assistant.store
        inbox, threads, vault = Inbox(store, settings), Threads(store, settings), TokenVault(store, settings)
        access = Access(settings, Roster(api), vault)
        services = Services(api, assistant, access, threads, vault, RateLimits(store, settings))
        responder, watcher = Responder(services), Watcher(store, settings, SlackHost(services), clock)
        login = Login(api, assistant, access, vault)
        intake = Intake(api, store, inbox, threads, login, settings)

        stack.callback(asyncio.create_task(_warm_up(assistant)).cancel)
        await stack.enter_async_context(inbox.working(responder.handle, responder.give_up))
        await stack.enter_async_context(watcher.running())
        stack.push_async_callback(intake.drain)
        yield Bot(assistant, inbox, await stack.enter_async_context(connected(intake.app, api, settings)), watcher)


async def run_until_signalled(settings: Settings) -> None:
    gc.freeze()  # what the libraries have loaded stays, so no collection need walk it
    gc.set_threshold(5_000, 4, 1)  # each turn leaves cycles behind, which hold on to its reply
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    async with (
        running_bot(settings) as bot,
        serve_health(settings, {"socket": bot.socket_is_up, "store": bot.store_is_up}),
    ):
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        log.info("ready")
        await _listen(bot, stop)
        log.info("stopping")
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait


async def _listen(bot: Bot, stop: asyncio.Event) -> None:
    """Until told to stop. Raises `Deaf`."""
    watching = asyncio.create_task(watch(bot.socket))
    watching.add_done_callback(lambda _: stop.set())
    await stop.wait()
    if not watching.cancel():
        await watching


async def _warm_up(assistant: Assistant) -> None:
    try:
        await assistant.warm_up()
    except BotError as error:  # the first question will try again, and tell the person
        log.warning("warm_up_failed", error=str(error))
