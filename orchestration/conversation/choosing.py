"""Settling which object is meant, by asking once."""

from collections.abc import Sequence

from orchestration.conversation.turn import ALL, Option, Turn
from orchestration.errors import NoSuchWord, NotFound
from orchestration.names.entries import Entry, distinct_labels
from orchestration.text.wording import fold, hedged, listed

_MOST_OPTIONS = 100


def pick_one(turn: Turn, text: str, entries: Sequence[Entry]) -> Entry:
    return pick(turn, text, entries, allow_all=False)[0]


def pick(turn: Turn, text: str, entries: Sequence[Entry], *, allow_all: bool) -> list[Entry]:
    """The entry that `text` means, or all of them where that is a fair reading and the person says so."""
    if len(entries) == 1:
        return list(entries)
    options = _options(turn, entries[: _MOST_OPTIONS - 1])
    types = {entry.type for entry in entries}
    if allow_all and len(types) == 1 and len(entries) < _MOST_OPTIONS:
        options.append(Option(label="Both" if len(entries) == 2 else f"All {len(entries)}", value=ALL, aliases=["all"]))
    noun = turn.netbox.schema.types[entries[0].type].plural if len(types) == 1 else "objects"
    count = f"{len(entries):,}" if len(entries) < _MOST_OPTIONS else f"At least {_MOST_OPTIONS}"
    chosen = turn.choose(f"name:{fold(text)}", f"{count} {noun} match “{text}”. Which do you mean?", options)
    return [entry for entry in entries if chosen in (ALL, _value(entry))]


async def offer_near(turn: Turn, text: str, types: Sequence[str], noun: str = "", close: Sequence[Entry] = ()) -> Entry:
    """For a name that nothing bears: the near miss that the person confirms, else `NotFound`."""
    known = [turn.netbox.schema.types[name] for name in types if name in turn.netbox.schema.types]
    near = close or await turn.directory.near(text, types)
    turn.directory.found_none_among(types)
    missing = f"I found no {noun or listed((each.singular for each in known), 'or', 4)} “{text}” in NetBox."
    if not near:
        raise (NotFound if any(map(str.isdigit, text)) else NoSuchWord)(missing)
    if turn.netbox.gaps.refused or turn.netbox.gaps.partial:
        missing = hedged(missing)
    options = _options(turn, near)
    question = f"{missing} Did you mean {listed((option.label for option in options), 'or')}?"
    chosen = turn.choose(f"near:{fold(text)}", question, options)
    return next(entry for entry in near if _value(entry) == chosen)


def _options(turn: Turn, entries: Sequence[Entry]) -> list[Option]:
    options = []
    for entry, label in zip(entries, distinct_labels(turn.netbox, entries), strict=True):
        related = [entry, *map(turn.directory.entry, entry.context.values())]
        aliases = [name for each in related for name in (each.ref.label, *each.aliases)]
        options.append(Option(label=label, value=_value(entry), aliases=aliases))
    return sorted(options, key=lambda option: fold(option.label))


def _value(entry: Entry) -> str:
    return f"{entry.type}:{entry.ref.id}"
