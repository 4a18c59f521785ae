"""Answers what people type: a mention, a direct message, a command, or a follow-up without a mention."""

import structlog

from bot.slack import scopes, watch_requests
from bot.slack.access import Denied
from bot.slack.api import SlackError, slack_errors
from bot.slack.attachments import attached_list
from bot.slack.exchange import Exchange
from bot.slack.text import mentioned, message_text
from orchestration.assistant import Progress
from orchestration.conversation.answering import is_worded_as_question
from orchestration.errors import BadToken, BotError
from orchestration.objects.links import links_in
from orchestration.reply import Reply
from orchestration.reports.lists.pasted import needs_a_list
from orchestration.text.masking import masked
from orchestration.watches.wish import asks_for_the_list

_UNREAD = "I could not read the first message of this thread. Paste it if the question is about it."

log = structlog.get_logger()


async def ask(exchange: Exchange) -> None:
    request = exchange.request
    if asks_for_the_list(request.text):
        await watch_requests.show_list(exchange)
        return
    await exchange.admit()
    is_under_a_message = request.in_thread and not exchange.note.began_with_question
    async with exchange.working() as progress:
        quoted = request.quoted or (await _first_message(exchange) if is_under_a_message else "")
        reply = await _answer(exchange, quoted or "", progress)
    notes = [*reply.notes, *([_UNREAD] if quoted is None else []), *await _scopes_to_add(exchange)]
    await exchange.show(reply.model_copy(update={"notes": notes}))


async def _answer(exchange: Exchange, quoted: str, progress: Progress) -> Reply:
    request, attached, unread = exchange.request, None, []
    try:
        attached = await attached_list(exchange.services.api, request.files) if request.files else None
    except BotError as error:
        headline, *notes = str(error).split("\n")
        if needs_a_list(request.text):
            await exchange.audit(refusal := Reply(kind="refusal", headline=headline, notes=notes))
            return refusal
        unread = [f"This answer does not use the attached file. {headline}", *notes]
    reply = await exchange.assistant.ask(
        request.text, progress=progress, quoted=quoted, attached=attached, **exchange.turn
    )
    return reply.model_copy(update={"notes": [*unread, *reply.notes]})


async def overhear(exchange: Exchange) -> None:
    request, note = exchange.request, exchange.note
    if note.answered_at is None:
        return
    try:
        if asks_for_the_list(request.text):
            await exchange.authorise()
            await watch_requests.show_list(exchange)
            return
        reply = await _follow_up(exchange) if request.text else None
    except (Denied, BadToken):
        if note.expects(request.user) and is_worded_as_question(request.text):
            raise
        reply = None  # it may be people's talk, so not even a refusal is due
    if reply:
        await exchange.show(reply)
        return
    await exchange.services.threads.keep(request.thread, note.model_copy(update={"last_asker": ""}))
    await exchange.sent.finish()


async def _follow_up(exchange: Exchange) -> Reply | None:
    request, note = exchange.request, exchange.note
    await exchange.authorise()
    expected = note.expects(request.user)
    async with exchange.working("") as progress:
        return await exchange.assistant.overhear(
            request.text,
            progress=progress,
            expected=expected,
            use_model=expected and note.is_recent(request.sent_at),
            admit=exchange.admit,
            **exchange.turn,
        )


async def _first_message(exchange: Exchange) -> str | None:
    """The text that the thread began with, unless the bot wrote it or was asked in it. None if it is unreadable."""
    request, api = exchange.request, exchange.services.api
    try:
        with slack_errors():
            thread = await api.impatient.conversations_replies(channel=request.channel, ts=request.root, limit=1)
    except SlackError as error:
        log.warning("thread_unreadable", error=str(error))
        return None
    first = thread["messages"][0]
    return "" if api.me.user in {first.get("user"), *mentioned(first.get("text", ""))} else masked(message_text(first))


async def _scopes_to_add(exchange: Exchange) -> list[str]:
    """What an admin must add for the optional features that this question would have used."""
    request, services = exchange.request, exchange.services
    used = [scopes.LINK_PREVIEWS] if links_in(request.text, exchange.assistant.settings) else []
    if request.kind == "ask" and await services.access.is_group_message(request):
        used.append(scopes.GROUP_MESSAGES)
    return scopes.advice(await services.api.granted_scopes(), used) if used else []
