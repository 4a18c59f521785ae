"""Puts an object's short card under a pasted link to it."""

import asyncio

import structlog

from bot.slack import scopes
from bot.slack.api import SlackRefused, slack_errors
from bot.slack.blocks import Json, context, plain, section
from bot.slack.exchange import Exchange
from bot.slack.render import notice
from orchestration.reply import Reply
from orchestration.text.wording import shortened

MOST_LINKS = 3  # of one message
_MOST_FACTS = 8
_LONGEST_FACT = 80
_LONGEST_HEADLINE = 300
_REMIND_SECONDS = 7 * 86_400

log = structlog.get_logger()


async def unfurl(exchange: Exchange) -> None:
    # All who can read the message see its unfurl, so where a question is answered privately there is none.
    if exchange.sender.private:
        return
    await exchange.admit()
    request, links = exchange.request, exchange.request.text.split()
    cards = await asyncio.gather(
        *(
            exchange.assistant.preview(link, thread=exchange.conversation, principal=exchange.principal)
            for link in links
        )
    )
    # A link that fails gets no word: nobody asked, and to tell "absent" from "forbidden" would tell something.
    unfurls = {link: short_card(card) for link, card in zip(links, cards, strict=True) if card.kind == "answer"}
    if not unfurls:
        return
    try:
        with slack_errors():
            await exchange.services.api.web.chat_unfurl(channel=request.channel, ts=request.source, unfurls=unfurls)
    except SlackRefused as error:
        log.warning("unfurl_refused", code=error.code)
        if error.code == "missing_scope":
            await _say_what_to_add(exchange)


def short_card(card: Reply) -> Json:
    """The headline, and the first facts that it does not give. Slack refuses `rich_text` in an unfurl."""
    facts = [(name, cell.text) for part in card.sections for name, cell in part.facts.items()]
    further = [f"{name}: {text}" for name, text in facts if not _is_said(text, card.headline)]
    blocks = [section(shortened(card.headline, _LONGEST_HEADLINE))]
    if further:
        blocks.append(context(*(plain(shortened(fact, _LONGEST_FACT)) for fact in further[:_MOST_FACTS])))
    if card.notes:
        blocks.append(context(plain(shortened(" ".join(card.notes), _LONGEST_HEADLINE))))
    return {"blocks": blocks}


def _is_said(fact: str, headline: str) -> bool:
    return not fact.isdecimal() and f" {fact.lower()} " in f" {headline.lower().rstrip('.')} "


async def _say_what_to_add(exchange: Exchange) -> None:
    if await exchange.assistant.store.add(f"slack:told-of-links:{exchange.request.user}", b"", ttl=_REMIND_SECONDS):
        await exchange.sender.whisper([notice(scopes.LINK_PREVIEWS.advice(["links:write"]))])
