"""Answers a press on a button or a menu entry."""

from datetime import UTC, datetime

from bot.slack import watch_requests
from bot.slack.api import SlackError, SlackRefused
from bot.slack.controls import read_mark
from bot.slack.exchange import Exchange
from bot.slack.render import PREFACE, asked, notice, render, settled
from orchestration.errors import BotError, StoreError
from orchestration.reply import Reply
from orchestration.telemetry.marks import record_mark
from orchestration.text.wording import counted

_EXPIRED = "That button has expired. Ask the question again."
_THANKS = {
    "right": "Marked right. Thank you.",
    "wrong": "Marked wrong. The bot's admins will see the question, and how I read it.",
}


async def click(exchange: Exchange) -> None:
    request = exchange.request
    if (action := await exchange.assistant.action(request.text, exchange.principal)) is None:
        await exchange.tell(Reply(kind="refusal", headline=_EXPIRED), quietly=True)
        return
    if action.kind == "watch":
        await watch_requests.start(exchange, action)
        return
    if action.kind in ("run", "ask", "suggest", "export"):  # the others continue a question that was counted
        await exchange.admit()
    else:
        exchange.take_share()
    if action.kind == "export":
        await _export(exchange)
        return
    async with exchange.working() as progress:
        reply = await exchange.assistant.press(request.text, progress=progress, **exchange.turn)
    is_stale = action.kind == "choose" and reply.kind == "refusal" and reply.plan is None
    if is_stale or (action.kind == "page" and reply.kind != "answer"):
        await exchange.tell(reply, quietly=True)  # the message that others are reading stays as it is
    elif action.kind == "page":
        await _turn_page(exchange, reply)
    else:
        if action.kind == "choose":
            outcome = settled(request.source_blocks, request.user, "chose", action.label)
            await exchange.sender.amend(request.source, outcome)
            exchange.note.open_question = None
        elif action.kind == "suggest":  # its button stays, so the answer says which guess it is for
            request.preface = asked(request.user, action.label)
        await exchange.show(reply)


async def mark(exchange: Exchange) -> None:
    request, assistant = exchange.request, exchange.assistant
    verdict, reply_id = read_mark(request.text)
    posted_at = datetime.fromtimestamp(float(request.source), UTC)
    if await record_mark(assistant.store, assistant.settings, reply_id, posted_at, request.user, verdict):
        outcome = Reply(headline=_THANKS[verdict])
    else:
        outcome = Reply(kind="refusal", headline="That answer is no longer in my audit log, so I cannot mark it.")
    await exchange.tell(outcome, quietly=True)


async def _turn_page(exchange: Exchange, reply: Reply) -> None:
    blocks = exchange.request.source_blocks
    preface = next((block for block in blocks if block["block_id"].startswith(PREFACE)), None)
    sent = await exchange.sender.replace_source(render(reply, exchange.topic, preface, markable=True))
    await exchange.finish(reply, sent)


async def _export(exchange: Exchange) -> None:
    try:
        async with exchange.working("Collecting the rows…") as progress:
            file = await exchange.assistant.export(
                exchange.request.text, thread=exchange.conversation, principal=exchange.principal, progress=progress
            )
        comment = "\n".join([f"{counted(file.rows, 'row')} as CSV", *file.notes])
        await exchange.sender.upload(file.name, file.content, comment)
    except SlackRefused as error:
        problem = f"Slack would not take the file ({error.code}). An admin can check with netbox-bot doctor."
        await exchange.tell(Reply(kind="error", headline=problem))
        return
    except (SlackError, StoreError):
        raise
    except BotError as error:
        await exchange.tell(Reply(kind="error", headline=str(error)))
        return
    if exchange.sender.private:
        await exchange.sender.send([notice("I sent you the file in a direct message.")])
    await exchange.sent.finish()
