"""A failure or a limitation in plain words, with what to try."""

import logging

import structlog

from orchestration.errors import BotError, NotFound, OverLimit, Refused
from orchestration.reply import Kind, Reply

log = structlog.get_logger()

_KINDS: dict[type[BotError], Kind] = {NotFound: "not_found", OverLimit: "refusal", Refused: "unsure"}


def explain(error: Exception) -> Reply:
    if isinstance(error, BotError):
        kind: Kind = next((kind for family, kind in _KINDS.items() if isinstance(error, family)), "error")
        log.log(logging.WARNING if kind == "error" else logging.INFO, "not answered", cause=type(error).__name__)
        headline, *notes = str(error).split("\n")
        return Reply(kind=kind, headline=headline, notes=notes)
    if isinstance(error, TimeoutError):
        log.warning("out of time")
        advice = "Try again, or narrow the question down."
        return Reply(kind="error", headline=f"I ran out of time before NetBox had answered. {advice}")
    log.error("turn failed", exc_info=error)
    reference = structlog.contextvars.get_contextvars().get("correlation_id", "")
    return Reply(
        kind="error",
        headline="Something went wrong on my side, so I can't tell. NetBox itself is the place to check for now.",
        notes=[f"If it happens again, give the bot's admin this reference: {reference}"],
    )
