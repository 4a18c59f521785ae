"""Words that nothing accounts for: a name that does not exist, a near miss, or a word that is not understood."""

import re
from functools import cache
from zoneinfo import available_timezones

from orchestration.conversation.choosing import offer_near
from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.execution.resolve import narrowed
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, SITE, VM
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.lookups import looks_like_port
from orchestration.understand.naming import hints_in
from orchestration.understand.spans import Declined, Sentence, Span
from orchestration.understand.tokens import phrase_key
from orchestration.understand.words import GENERIC

_NAMED_BY_WORDS = [SITE, "tenancy.tenant", "dcim.manufacturer", "dcim.region"]
_NAMED_BY_CODES = [DEVICE, VM, "circuits.circuit", "dcim.rack", SITE, "dcim.powerfeed", "dcim.devicetype"]
_FREE_TEXT = ("name", "description", "facility", "rd")
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe")
_UNITS = ("gb", "mb", "tb", "w", "gbps", "mbps")


async def settle_unknown_names(turn: Turn, sentence: Sentence) -> None:
    """Says that a name is not found only once every other word is understood."""
    unmatched = [span for span in sentence if span.cue and not span.names and not span.recalled]
    unknown = [span for span in sentence if span in unmatched or (span.is_unknown and not _is_value(sentence, span))]
    names = [span for span in unknown if span.cue or _looks_like_name(sentence, span)]
    # A slip in a site's name is offered too, but a word that is near nothing is merely not understood.
    could_be_a_slip = len(unknown) == 1 and not names and unknown[0].key not in GENERIC
    if could_be_a_slip and await turn.directory.near(unknown[0].text, _NAMED_BY_WORDS[:3]):
        names = unknown
    if len(names) < len(unknown):
        raise Declined(span.text for span in unknown)
    for span in names:
        span.entries = await _offer(turn, sentence, span)
        span.shape = "identifier"


async def _offer(turn: Turn, sentence: Sentence, span: Span) -> list[Entry]:
    owner = sentence.first(lambda other: any(entry.type in (DEVICE, VM) for entry in other.entries))
    is_port = span.cue in PORT_TYPES or (not span.cue and re.fullmatch(r"[a-zA-Z]+-?\d+([/:.]\d+)*", span.text))
    if owner and is_port and not sentence.beside(span, -1).has("and", "or"):
        raise NotFound(f"{owner.entries[0].ref.label} has no port “{span.text}”, and nothing else has that name.")
    if span.cue in PORT_TYPES or (not span.cue and looks_like_port(span)):
        raise Declined([], f"Which device is {span.text} on? Name both, and I will look it up.")
    if span.cue:
        return [await offer_near(turn, span.text, [span.cue])]
    if span.shape == "word":
        return [await offer_near(turn, span.text, _NAMED_BY_WORDS, "site or other name")]

    partly = await turn.directory.containing(span.text, [DEVICE, VM])
    if len(partly) > 1 and any(other.plural for other in sentence):
        raise Declined([span.text], f"Try “with {span.text} in the name”.")
    if len(partly) > 1:
        return narrowed(partly, hints_in(turn, sentence))
    host = span.text.partition(".")[0]
    close = partly or (await turn.directory.find(host, [DEVICE, VM]) if host != span.text else [])
    return [await offer_near(turn, span.text, _NAMED_BY_CODES, "name, serial or label", close)]


def _is_value(sentence: Sentence, span: Span) -> bool:
    """Whether it is text to match, as in `named foo`, or a unit, and so needs no object."""
    before = sentence.beside(span, -1, "is", "not")
    after_field = any(name.startswith("cf_") or name in _FREE_TEXT for name in before.fields)
    unit = span.key in _UNITS and before.shape == "number"
    # The change log knows users, and objects that are gone.
    could_be_user = sentence.has("changed", "updated", "created", "journal") or before.key in ("by", "made by")
    logged = sentence.has("deleted") or (span.shape == "word" and could_be_user)
    patterned = before.has("named", "contains", "starts", "ends") or sentence.beside(span, 1).has("in_name")
    return after_field or unit or logged or patterned


def _looks_like_name(sentence: Sentence, span: Span) -> bool:
    before = sentence.beside(span, -1, "filler")
    if re.fullmatch(r"(?i)r?u\d+|\d+[a-z]+|(inc|chg|ritm)-?\d{4,}", span.text):
        return False  # a rack unit, an amount or a ticket
    if span.shape == "text" or re.search(r"[a-zA-Z].*\d|\w\.\w+\.\w", span.text):
        # Beside a plural it may describe, as in "SFP28 ports" or "switches running EOS4", and name nothing.
        placed = before.has("prep") and not sentence.beside(span, 1).plural
        return placed or not any(other.plural for other in sentence)
    if span.shape == "identifier":
        return len(sentence.leftovers()) == 1 or before.key in ("of", "for", "is")
    capitalised = span.text[0].isupper() and not span.text.isupper()
    return before.key in ("in", "at") and (capitalised or span.key in _cities())


@cache
def _cities() -> frozenset[str]:
    """Lets "in nairobi" count as a place although it is typed without a capital, unlike "in production"."""
    zones = (name.split("/") for name in available_timezones())
    return frozenset(phrase_key(parts[-1]) for parts in zones if parts[0] in _CONTINENTS)
