"""What a person finds on opening the app: its Home tab, and a first message in its Messages tab."""

from collections.abc import Sequence

import structlog

from bot.slack import scopes
from bot.slack.api import SlackRefused, slack_errors
from bot.slack.blocks import Json
from bot.slack.exchange import Exchange
from bot.slack.home_view import home_view
from bot.slack.watch_blocks import HOME
from bot.slack.watch_requests import listed_watches
from orchestration.reply import Reply
from orchestration.state.store import Store

log = structlog.get_logger()


async def publish(exchange: Exchange, watches_from: int = 0) -> None:
    reply = await _help(exchange)
    reply.notes += scopes.advice(await exchange.services.api.granted_scopes())
    await publish_view(exchange, reply, (await listed_watches(exchange, HOME, watches_from)).blocks)


async def publish_view(exchange: Exchange, reply: Reply, watches: Sequence[Json] = ()) -> None:
    view = home_view(reply, watches, can_log_in=bool(exchange.assistant.settings.encryption_key))
    try:
        with slack_errors():
            await exchange.services.api.web.views_publish(user_id=exchange.request.user, view=view)
    except SlackRefused as error:
        log.error("home_refused", code=error.code)


async def welcome(exchange: Exchange) -> None:
    reply = await _help(exchange)
    if reply.kind == "answer":  # else NetBox is away, and the next visit tries again
        await greet(exchange, reply)


async def greet(exchange: Exchange, reply: Reply) -> None:
    """Send `reply`, unless this person has been here before."""
    store, user = exchange.assistant.store, exchange.request.user
    if not (await was_welcomed(store, user) or await _has_messages(exchange)):
        await exchange.show(reply, markable=False)
    await store.put(_welcomed_key(user), b"1", ttl=None)


async def was_welcomed(store: Store, user: str) -> bool:
    return await store.get(_welcomed_key(user)) is not None


def _welcomed_key(user: str) -> str:
    return f"slack:welcomed:{user}"


async def _has_messages(exchange: Exchange) -> bool:
    try:
        with slack_errors():
            history = await exchange.services.api.web.conversations_history(channel=exchange.request.channel, limit=1)
    except SlackRefused:
        return False
    return bool(history["messages"])


async def _help(exchange: Exchange) -> Reply:
    return await exchange.assistant.ask("help", thread=exchange.conversation, principal=exchange.principal)
