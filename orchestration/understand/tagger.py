"""Tokens into spans: each run that is a word of NetBox's, an amount, a period or an indexed name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE, PROVIDER, ROLE, SITE, STACK, TENANT, VLAN
from orchestration.text.wording import fold
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.frames.grammar import COURTESIES, FUNCTION_WORDS
from orchestration.understand.words.amounts import amount_of
from orchestration.understand.words.spans import LITERALS, LONGEST_PHRASE, Sentence, Span
from orchestration.understand.words.times import periods_of
from orchestration.understand.words.tokens import PAUSE, Token, cleaned, tokenise
from orchestration.understand.words.vocabulary import (
    FLAGS,
    GENERIC,
    Vocabulary,
    is_choice,
    vocabulary_of,
)

LAST_PERIOD = "last period"  # the key of the person's choice of what "last week" means

_KNOWN = frozenset(GRAMMAR.words | FUNCTION_WORDS)
_KINDS = (ROLE, "ipam.role", "circuits.circuittype")
_PARTLY_NAMED = (SITE, TENANT, "dcim.platform", DEVICE_TYPE, "dcim.manufacturer", PROVIDER, *_KINDS)
_IN_MANY_MODELS = ("fiber", "fibre", "copper", "pair", "poe", "sfp", "mpo", "switched", "basic", "metered", "series")
_ALSO_CALLED = {"usa": "united states", "US": "united states", "uk": "united kingdom"}
_BEFORE_TEXT = ("named", "called", "contains", "containing", "with", "to")


def tag(turn: Turn, message: str, vocabulary: Vocabulary | None = None) -> Sentence:
    vocabulary = vocabulary or vocabulary_of(turn.netbox.schema)
    tokens = _without_courtesies(tokenise(message))
    spans = []
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(tokens)) + 1):
            if end > start + 1 and any(each.shape in (*LITERALS, "text", "pattern") for each in tokens[start:end]):
                break
            span = _read(turn, vocabulary, tokens, start, end)
            spans += [span] if span.is_meaningful or end == start + 1 else []
    longer = [span for span in spans if span.end > span.start + 1]
    return Sentence(cleaned(message), tokens, (_outside_of(longer, spans, span) for span in spans), _KNOWN, vocabulary)


def _without_courtesies(tokens: Sequence[Token]) -> list[Token]:
    """Courtesies are the only words that are free everywhere. Pauses at either end, or in a row, go with them."""
    kept: list[Token] = []
    index = 0
    while index < len(tokens):
        runs = (tokens[index : index + length] for length in (4, 3, 2, 1))
        courtesy = next((run for run in runs if " ".join(token.key for token in run) in COURTESIES), None)
        token = tokens[index]
        is_a_value = token.key != "the" and kept and kept[-1].key in _BEFORE_TEXT and index == len(tokens) - 1
        is_denied = kept and kept[-1].key in ("not", "missing") and token.key in ("in", "on")  # "not in NetBox"
        if courtesy and token.shape != "text" and not is_a_value and not is_denied:
            index += len(courtesy)
            continue
        if token.key != PAUSE or (kept and kept[-1].key != PAUSE):
            kept.append(token)
        index += 1
    return kept[:-1] if kept and kept[-1].key == PAUSE else kept


def _outside_of(longer: Sequence[Span], spans: Sequence[Span], span: Span) -> Span:
    """`span` less the meanings that a longer one takes from it: "types" means nothing in "device types"."""
    for other in longer:
        if other is span or not (other.start <= span.start and span.end <= other.end):
            continue
        # "Lisbon VLANs" may be a group's name, and still ask for the VLANs at Lisbon.
        ends_in_a_plural = any(each.end == other.end and each.noun and each.plural for each in spans)
        if other.is_vocabulary or other.amount or (other.entries and not ends_in_a_plural):
            return Span(span.start, span.end, span.text, span.key, span.shape, span.value)
        if other.partial:
            span = replace(span, partial=())
    return span


def _read(turn: Turn, vocabulary: Vocabulary, tokens: Sequence[Token], start: int, end: int) -> Span:
    run = tokens[start:end]
    text, key = " ".join(token.text for token in run), " ".join(token.key for token in run)
    span = Span(start, end, text, key, run[0].shape, run[0].value) if len(run) == 1 else Span(start, end, text, key)
    if span.shape in (*LITERALS, "pattern", "length") or run[0].shape == "mark" or run[-1].key == PAUSE:
        return span
    if span.shape != "text":
        noun, plural = vocabulary.types.get(key, (None, False))
        # "Up" is not the singular of UPS.
        could_be_role = key not in FLAGS and (not noun or key.startswith("host")) and run[0].key not in FUNCTION_WORDS
        if turn.directory.aliased(text, [ROLE]):  # a team's own word goes before the bot's
            noun, could_be_role = None, True
        is_plain = all(token.shape != "mark" for token in run)
        roles, many = turn.directory.roles(text) if could_be_role and is_plain else ([], False)
        fields = tuple(vocabulary.fields.get(key, ()))
        span = replace(
            span,
            noun=noun,
            roles=tuple(roles),
            plural=plural or many,
            fields=fields or ((vocabulary.terms[key],) if key in vocabulary.terms else ()),
            choice=key in FLAGS or is_choice(vocabulary, key),
            amount=amount_of(run),
            periods=tuple(periods_of(key, turn.now, rolling=turn.choices.get(LAST_PERIOD) == "rolling")),
        )
    return _with_names(turn, vocabulary, span, run)


def _with_names(turn: Turn, vocabulary: Vocabulary, span: Span, run: Sequence[Token]) -> Span:
    directory = turn.directory
    exact = directory.aliased(span.text) or directory.exact(span.text)
    exact = exact or directory.exact(_ALSO_CALLED.get(span.text) or _ALSO_CALLED.get(span.key, ""))
    # The host dns.example.net must not take over the word "dns", nor the tenant ISP the words "is p".
    if not (exact or span.is_vocabulary or span.amount or span.periods or _is_ordinary(vocabulary, run)):
        # "Lis 12" is sooner the site Lis Branch 12 than a group called LIS12.
        exact = directory.loosely(span.text, [SITE] if len(run) > 1 and directory.partial(span.text, [SITE]) else None)
    # A name is found whatever its punctuation, which must not let it swallow a symbol: "Lisbon -pci".
    marks = [token.text for token in run if token.shape == "mark"]
    exact = [
        entry
        for entry in exact
        if not marks or (_unspaced(span.text) in _unspaced(entry.ref.label) and run[-1].key != "-")
    ]
    # "IN" and "OR" are as likely words in capitals as the codes of regions.
    is_a_code = len(span.text) == 2 and span.text.isupper() and span.key not in (*_KNOWN - {"us"}, "ip", "vm", "os")
    if is_a_code:
        exact = [entry for entry in directory.entries("dcim.region") if _code_of(entry) == span.key] or exact
    ordinary = [token.key in FUNCTION_WORDS and token.shape != "text" and not is_a_code for token in run]
    if all(ordinary) or (span.amount and len(span.key) < 5):
        return replace(span, cued=tuple(exact))
    # VLANs have names such as Data and Hosts, which are ordinary words wherever they are not said to be VLANs.
    cued = [entry for entry in exact if entry.type == VLAN and span.shape == "word"]
    # A stack often has its master's name, which then means the device. `lookups` finds a stack that no device hides.
    if len(run) == 1 or any(entry.type == DEVICE for entry in exact):
        cued += [entry for entry in exact if entry.type == STACK]
    span = replace(span, entries=tuple(entry for entry in exact if entry not in cued), cued=tuple(cued))
    punctuated = any(token.shape == "mark" and token.text != "&" for token in run)
    if ordinary[0] or ordinary[-1] or punctuated or run[-1].shape == "mark" or span.noun or span.shape == "number":
        return span
    # Some word must single the object out, or "edge routers" would mean a site with Edge in its name.
    keys = [token.key for token in run if token.shape != "number"]
    telling = any(key not in GENERIC and key not in _KNOWN and not vocabulary.knows(key) for key in keys)
    numbered = len(run) > 1 and run[-1].shape == "number" and run[0].key in GENERIC
    types = _PARTLY_NAMED if telling or numbered else () if span.key in _KNOWN else _KINDS
    exact_types = {entry.type for entry in (*span.entries, *span.roles)}
    if not any(map(str.isdigit, span.key)) and span.key in _IN_MANY_MODELS:
        exact_types.add(DEVICE_TYPE)
    partial = directory.partial(span.text, [name for name in types if name not in exact_types])
    if not (span.entries or span.roles or partial or marks) and span.key.endswith("s"):  # "junipers", "MX204s", "leafs"
        singular = span.text[:-1]
        by_model = directory.partial(singular, [DEVICE_TYPE]) if singular[-1:].isdigit() else []
        if singular.isdigit() and len(singular) > 3:  # "2960s" for the model WS-C2960X
            by_model = [
                each for each in directory.entries(DEVICE_TYPE) if singular in re.findall(r"\d+", each.ref.label)
            ]
        partial = directory.called(singular, ["dcim.manufacturer", DEVICE_TYPE]) or by_model
        return replace(span, partial=tuple(partial), plural=span.plural or bool(partial))
    return replace(span, partial=tuple(partial))


def _is_ordinary(vocabulary: Vocabulary, run: Sequence[Token]) -> bool:
    if vocabulary.types.get(run[-1].key, ("", False))[1]:
        return True  # "dc1 vlans" are the VLANs at DC-1, whatever their group is called
    return all(token.key in _KNOWN for token in run) or any(token.key in FUNCTION_WORDS for token in run)


def _unspaced(text: str) -> str:
    return fold(text).replace(" ", "")


def _code_of(region: Entry) -> str:
    """`ny` for the slug `us-ny`."""
    return next((alias.rpartition("-")[2] for alias in region.aliases), "")
