"""The names and identifiers of plugins' objects. They are added to what else a word means, and take nothing away."""

from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.objects.cells import objects_in
from orchestration.objects.plugin_links import links
from orchestration.text.wording import words_of
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.identifying import with_identifiers
from orchestration.understand.words.plugin_words import plugin_words_of
from orchestration.understand.words.spans import LITERALS, LONGEST_PHRASE, Sentence, Span

_MOST_COMPARED = 10


async def with_plugin_names(turn: Turn, sentence: Sentence) -> Sentence:
    if not (found := plugin_names_in(turn, sentence)):
        return sentence
    if any(not _follows_its_noun(sentence, start, entries) for (start, _), entries in found.items()):
        # These wait until nothing else explains a word, which a plugin's name must not prevent.
        sentence = await with_identifiers(turn, sentence) or sentence
    spans = {(span.start, span.end): span for span in sentence.spans}
    changed = []
    for (start, end), entries in found.items():
        key = " ".join(token.key for token in sentence.tokens[start:end])
        span = spans.get((start, end)) or Span(start, end, sentence.typed(start, end), key)
        changed.append(await _with(turn, sentence, span, entries))
    return sentence.having(changed)


def plugin_names_in(turn: Turn, sentence: Sentence) -> dict[tuple[int, int], list[Entry]]:
    """By the first token of each name and the one after its last."""
    types = [each.name for each in turn.netbox.schema.types.values() if each.plugin and each.plugin.identifiers]
    tokens, found = sentence.tokens, {}
    for start in range(len(tokens)) if types else ():
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(tokens)) + 1):
            if "mark" not in (tokens[start].shape, tokens[end - 1].shape):
                text = " ".join(token.text for token in tokens[start:end])
                found[start, end] = turn.directory.exact(text, types)
    for span in sentence.unknown if types else ():
        if span.shape == "identifier" and not found.get((span.start, span.end)):
            found[span.start, span.end] = turn.directory.loosely(span.text, types)
    return {place: entries for place, entries in found.items() if entries}


def _follows_its_noun(sentence: Sentence, start: int, entries: Sequence[Entry]) -> bool:
    return any(span.noun == entry.type for span in sentence.ending_at(start) for entry in entries)


async def _with(turn: Turn, sentence: Sentence, span: Span, entries: Sequence[Entry]) -> Span:
    keys = [token.key for token in sentence.tokens[span.start : span.end]]
    is_ordinary = span.is_vocabulary or sentence.is_ordinary(span) or all(key in FUNCTION_WORDS for key in keys)
    words = plugin_words_of(turn.netbox.schema)
    is_ordinary |= words is not None and span.key in words.nouns
    is_a_value = span.shape in LITERALS or span.periods or (span.amount and len(span.key) < 5)
    said = {name for before in sentence.ending_at(span.start) for name in before.fields} & {"serial", "asset_tag"}
    codes = {entry: _field_holding(entry, span.text) for entry in entries}
    plain = [] if is_ordinary or is_a_value else [entry for entry in entries if not said or codes[entry] in said]
    everything = [*span.entries, *plain]
    plain = [entry for entry in plain if not await _gives_way(turn, entry, codes[entry], everything)]
    code = next((codes[entry] for entry in plain if codes[entry] != "name"), "")
    return replace(
        span,
        entries=tuple(dict.fromkeys([*span.entries, *plain])),
        cued=tuple(dict.fromkeys([*span.cued, *(entry for entry in entries if entry not in plain)])),
        code=span.code or code,
    )


def _field_holding(entry: Entry, text: str) -> str:
    return next((field for field, value in entry.codes if words_of(value) == words_of(text)), "name")


async def _gives_way(turn: Turn, entry: Entry, code: str, namesakes: Sequence[Entry]) -> bool:
    """An asset that bears the name of its own device is not meant without its noun. The device's card shows it."""
    object_type = turn.netbox.schema.types[entry.type]
    others = [other for other in namesakes if other.type != entry.type]
    if others and code == "name" and "fqdn" in object_type.fields:
        return True  # that is only the first part of its name
    fields = {name: other.type for other in others for name in links(object_type, other.type)}
    fields = {name: kind for name, kind in fields.items() if name in object_type.fields}
    fields = {name: kind for name, kind in fields.items() if object_type.fields[name].kind == "object"}
    if not fields or len(namesakes) > _MOST_COMPARED:
        return False
    items = await turn.netbox.all(entry.type, {"id": [str(entry.ref.id)]}, fields=fields)
    pointed_at = {
        (kind, each["id"]) for item in items for name, kind in fields.items() for each in objects_in(item[name])
    }
    return any((other.type, other.ref.id) in pointed_at for other in others)
