"""The last look for words that nothing else explains: identifiers of any type, and the values of custom fields."""

import asyncio
import re
from dataclasses import replace

from orchestration.conversation.turn import Turn
from orchestration.names.identifiers import Place, as_number, identified, places_for, places_in_plugins
from orchestration.text.ports import looks_like_port
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.words.spans import Sentence, Span

_MOST_IDENTIFIERS = 2
_LONGEST_CODE = 3  # tokens
_BRACKETED_VERSION = re.compile(r"(?<!\S)\d[\w.]*\(\w+\)[\w.]*\w*")
_ASKS_WHAT_IT_IS = re.compile(r"(what is|what was|find|look up|lookup|any info on|anything on) ")


async def with_identifiers(turn: Turn, sentence: Sentence) -> Sentence | None:
    """`sentence` with what these lookups add; None if they add nothing."""
    wanted = [(span, places) for span in _candidates(sentence) if (places := _places(turn, sentence, span))]
    wanted = wanted[:_MOST_IDENTIFIERS]
    results = await asyncio.gather(*(identified(turn.netbox, span.text, places) for span, places in wanted))
    changed = [
        replace(span, entries=found.entries, code=found.field, shared=found.shared)
        for (span, _), found in zip(wanted, results, strict=True)
        if found.entries or found.shared
    ]
    return sentence.having(changed) if changed else None


def _candidates(sentence: Sentence) -> list[Span]:
    tokens, found = sentence.tokens, []
    for match in _BRACKETED_VERSION.finditer(sentence.text):  # 15.2(7)E
        inside = [index for index, token in enumerate(tokens) if match.start() <= token.start < match.end()]
        found += [Span(inside[0], inside[-1] + 1, match[0], match[0].lower(), "identifier")] if inside else []
    for span in sentence.spans:
        if span.names or span.cued or span.ports:
            continue
        if span.shape == "number" and span.start and as_number(text := sentence.typed(span.start - 1, span.end)):
            found.append(Span(span.start - 1, span.end, text, text.lower(), "identifier"))
        elif span.shape == "number" or (span in sentence.unknown and span.shape in ("identifier", "text")):
            found += [] if looks_like_port(span.text) else [span]
    return found


def _places(turn: Turn, sentence: Sentence, span: Span) -> list[Place]:
    """A field's name before it says where to look. A number means too much else to be looked for without one."""
    nouns = {before.noun for before in sentence.ending_at(span.start) if before.noun and not before.plural}
    of_plugins = [
        each for each in places_in_plugins(turn.netbox.schema, turn.directory) if not nouns or each[0] in nouns
    ]
    places = [*places_for(turn.netbox.schema, span.text), *of_plugins]
    said = {name for before in sentence.ending_at(span.start) for name in before.fields}
    if "part_number" in said:
        said.add("part_id")
    if in_the_field := [place for place in places if place[1] in said]:
        return in_the_field
    is_a_lone_number = len(sentence.tokens) == 1 and len(span.text) > 3
    return places if span.shape != "number" or is_a_lone_number else []


def lone_code(sentence: Sentence) -> str | None:
    """The message's words, if they are just a reference such as `INC0042`, `case 7731` or `desk 2-204`."""
    opening = _ASKS_WHAT_IT_IS.match(" ".join(token.key for token in sentence.tokens))
    start = len(opening[0].split()) if opening else 0
    tokens = sentence.tokens[start:]
    spans = [span for span in sentence.spans if span.start >= start]
    codes = [token.text for token in tokens if re.search(r"\d", token.text) and len(token.text) > 2]
    has_a_number = bool(codes) and not any(map(looks_like_port, codes))
    is_plain = not any(token.key in FUNCTION_WORDS or token.shape == "mark" for token in tokens)
    is_unexplained = not any(span.noun or span.roles or span.entries or span.fields or span.ports for span in spans)
    if has_a_number and is_plain and is_unexplained and len(tokens) <= _LONGEST_CODE:
        return " ".join(token.text for token in tokens)
    return None
