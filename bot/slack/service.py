"""Puts the Slack bot together, runs it, and stops it without losing a question."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import structlog
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler

from bot.health import serve_health
from bot.slack.access import Access
from bot.slack.api import SlackApi, SlackRefused, open_api, slack_errors
from bot.slack.intake import Intake
from bot.slack.login import Login
from bot.slack.responder import Responder
from bot.slack.roster import Roster
from bot.slack.threads import Threads
from orchestration.assistant import Assistant, open_assistant
from orchestration.errors import BotError, SettingsError
from orchestration.queueing.inbox import Inbox
from orchestration.settings import Settings
from orchestration.state.vault import TokenVault

_PING_SECONDS = 5

log = structlog.get_logger()


@dataclass(frozen=True)
class Bot:
    assistant: Assistant
    inbox: Inbox
    _socket: AsyncSocketModeHandler

    async def socket_is_up(self) -> bool:
        return await self._socket.client.is_connected()

    async def store_is_up(self) -> bool:
        """Raises `StoreError` if it is not."""
        await self.assistant.store.ping()
        return True


@asynccontextmanager
async def running_bot(settings: Settings) -> AsyncIterator[Bot]:
    """Connected and answering. Leaving closes the socket first, then finishes the turns in hand."""
    async with AsyncExitStack() as stack:
        api = await stack.enter_async_context(open_api(settings))
        assistant = await stack.enter_async_context(open_assistant(settings))
        store = assistant.store
        inbox, threads, vault = Inbox(store, settings), Threads(store, settings), TokenVault(store, settings)
        access = Access(settings, Roster(api), vault)
        responder = Responder(api, assistant, inbox, access, threads, vault)
        login = Login(api, assistant, access, vault)
        intake = Intake(api, store, inbox, threads, login, has_replicas=bool(settings.redis_url))

        stack.callback(asyncio.create_task(_warm_up(assistant)).cancel)
        await stack.enter_async_context(inbox.working(responder.handle, responder.give_up))
        stack.push_async_callback(intake.drain)
        yield Bot(assistant, inbox, await stack.enter_async_context(_connected(intake, api, settings)))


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
        await stop.wait()
        log.info("stopping")
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait


@asynccontextmanager
async def _connected(intake: Intake, api: SlackApi, settings: Settings) -> AsyncIterator[AsyncSocketModeHandler]:
    assert settings.slack_app_token
    handler = AsyncSocketModeHandler(
        intake.app, settings.slack_app_token.get_secret_value(), ping_interval=_PING_SECONDS
    )
    client = handler.client
    client.proxy = api.web.proxy
    try:
        try:
            with slack_errors():  # asked for here, because `connect` would retry a bad token for ever
                client.wss_uri = await client.issue_new_wss_url()
        except SlackRefused as error:
            raise SettingsError(f"Slack refused SLACK_APP_TOKEN ({error.code}). Run netbox-bot doctor.") from error
        await client.connect()  # type: ignore[no-untyped-call]
        yield handler
    finally:
        await client.close()  # type: ignore[no-untyped-call]


async def _warm_up(assistant: Assistant) -> None:
    try:
        await assistant.warm_up()
    except BotError as error:  # the first question will try again, and tell the person
        log.warning("warm_up_failed", error=str(error))
