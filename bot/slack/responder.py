"""Takes a request from the inbox, checks its access, and hands it to whatever answers its kind."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.slack import clicks, home, questions, unfurls, watch_requests
from bot.slack.access import Denied
from bot.slack.api import SlackError
from bot.slack.exchange import Exchange, Services
from bot.slack.request import Kind
from bot.slack.watch_blocks import HOME
from orchestration.errors import BadToken, BotError, OverLimit
from orchestration.queueing.inbox import Job
from orchestration.reply import Reply
from orchestration.telemetry.stats import stats_reply

_APOLOGY = "Sorry, I kept failing on this and have given up. Ask again, and if it fails again give an admin this id: "
_UNASKED = ("home", "welcome", "unfurl")  # nobody is waiting for these


async def _stats(exchange: Exchange) -> None:
    await exchange.tell(await stats_reply(exchange.assistant.store, exchange.assistant.settings))


async def _logout(exchange: Exchange) -> None:
    was_linked = await exchange.services.vault.unlink(exchange.request.user)
    outcome = "I have deleted your NetBox token. It stays valid until you revoke it in NetBox."
    await exchange.tell(Reply(headline=outcome if was_linked else "You had no NetBox token linked."))


async def _more_watches(exchange: Exchange) -> None:
    if exchange.request.topic == HOME:
        await home.publish(exchange, watches_from=int(exchange.request.text))
    else:
        await watch_requests.show_list(exchange)


async def _unwatch(exchange: Exchange) -> None:
    await watch_requests.stop(exchange)
    if exchange.request.topic == HOME:
        await exchange.authorise()
        await home.publish(exchange)


_HANDLERS: dict[Kind, Callable[[Exchange], Awaitable[None]]] = {
    "ask": questions.ask,
    "command": questions.ask,
    "overhear": questions.overhear,
    "click": clicks.click,
    "mark": clicks.mark,
    "unfurl": unfurls.unfurl,
    "home": home.publish,
    "welcome": home.welcome,
    "stats": _stats,
    "logout": _logout,
    "watches": _more_watches,
    "unwatch": _unwatch,
}


class Responder:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def handle(self, job: Job) -> None:
        exchange = Exchange(self._services, job)
        if job.attempt > 1:
            await exchange.sent.load()
        if not exchange.sent.record.done:
            try:
                await _answer(exchange)
            except Exception:
                await exchange.progress.abandon()
                raise
        await exchange.progress.clear()

    async def give_up(self, job: Job) -> None:
        exchange = Exchange(self._services, job)
        request = exchange.request
        await exchange.sent.load()
        is_talk = request.kind == "overhear" and not request.text
        if not (exchange.sent.record.done or is_talk or request.kind in _UNASKED):
            apology = Reply(kind="error", headline=_APOLOGY + job.event_id)
            await exchange.tell(apology, quietly=request.kind in ("overhear", "mark"))
        with suppress(SlackError):
            await exchange.progress.clear()


async def _answer(exchange: Exchange) -> None:
    kind = exchange.request.kind
    await exchange.recall_thread()
    try:
        # Whoever has lost access may still take their token back, or stop their watch.
        # `overhear` checks for itself, in silence.
        if kind not in ("logout", "unwatch", "overhear"):
            await exchange.authorise()
        await _HANDLERS[kind](exchange)
    except (Denied, BadToken, OverLimit) as error:
        await _refuse(exchange, error)


async def _refuse(exchange: Exchange, error: BotError) -> None:
    request = exchange.request
    await exchange.audit(refusal := Reply(kind="refusal", headline=str(error)))
    if request.kind == "unfurl":
        return
    if request.topic == HOME:
        await home.publish_view(exchange, refusal)
    elif request.kind == "welcome":
        await home.greet(exchange, refusal)
    elif isinstance(error, OverLimit):
        await exchange.tell(refusal, quietly=request.kind in ("command", "click"))
    else:
        if request.kind == "ask" and exchange.note.answered_at is None:
            await exchange.services.threads.leave(request.thread)
        await exchange.tell(refusal, quietly=True)
