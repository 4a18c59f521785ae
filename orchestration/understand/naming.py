"""Which objects a name stands for, as a question's subject or as a filter on its type."""

import asyncio
from collections.abc import Callable, Sequence

from orchestration.conversation.choosing import pick, pick_one
from orchestration.conversation.turn import Option, Turn
from orchestration.errors import NotFound
from orchestration.execution.resolve import narrowed
from orchestration.fetch.pushdown import push_down
from orchestration.names.entries import Entry
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.reading import read_filter
from orchestration.objects.relations import PLACES, filter_name, link_field
from orchestration.objects.type_names import ADDRESS, SITE
from orchestration.steps import Filter, Ref
from orchestration.text.wording import capitalised, fold, listed
from orchestration.understand.spans import Declined, Sentence, Span

# Several of these matching one word are a family, not a doubt: "switches", "Ubuntu".
_FAMILIES = ("dcim.devicerole", "dcim.platform", "dcim.devicetype")
_PLACING = (SITE, "ipam.vrf", "dcim.rack", "virtualization.cluster", "ipam.vlangroup", "tenancy.tenant")
_COMPARED_ROWS = 200


def hints_in(turn: Turn, sentence: Sentence) -> list[Ref]:
    """The objects in a sentence that may tell a namesake's place: the site in "rack A01 at Lisbon"."""
    hints = []
    for span in sentence:
        if span.recalled or span.others or sentence.beside(span, -1, "prep", "filler").has("not", "except"):
            continue
        for object_type in _PLACING:
            found = [entry for entry in span.names if entry.type == object_type]
            if len(found) > 1 and (chosen := turn.choices.get(f"name:{fold(span.text)}")):
                found = [entry for entry in found if f"{entry.type}:{entry.ref.id}" == chosen]
            hints += [found[0].ref] if len(found) == 1 else []
    return hints


def candidates(span: Span, fits: Callable[[Entry], object]) -> list[Entry]:
    """The best-matching objects of a span that fit: a whole name before a part, a pronoun's most salient."""
    exact = [entry for entry in span.entries if fits(entry)]
    if span.recalled:
        return exact[:1]
    if span.shape == "address":
        exact = [entry for entry in exact if entry.type == ADDRESS] or exact
    return exact or [entry for entry in span.partial if fits(entry)]


async def pick_subject(turn: Turn, span: Span, entries: list[Entry], filters: list[Filter], hints: list[Ref]) -> Entry:
    """The one object that a name and the conditions beside it mean."""
    unproven = [each for each in filters if not all(_proves(entry, each) for entry in narrowed(entries, hints))]
    entries = narrowed(entries, hints)
    if unproven:
        object_type = turn.netbox.schema.types[entries[0].type]
        among = Filter(field="id", values=[entry.ref for entry in entries if entry.type == object_type.name])
        params = await push_down(turn.netbox, object_type, [among, *filters])
        ids = {item["id"] for item in await turn.netbox.all(object_type.name, params, fields=["id"])}
        if not ids:
            others = listed(entry.qualified for entry in entries)
            # Only a place surely describes the object; other words may have been about something else.
            if not all(each.field in PLACES for each in filters):
                raise Declined([], f"I can't tell what that asks about {others}. Try one fact, such as its status.")
            wanted = listed(read_filter(turn.netbox.schema, object_type, each, {}) for each in filters)
            raise NotFound(f"I found no {object_type.singular} “{span.text}” with {wanted}. There is {others}.")
        entries = [entry for entry in entries if entry.ref.id in ids and entry.type == object_type.name]
    return pick_one(turn, span.text, entries)


def _proves(entry: Entry, condition: Filter) -> bool:
    return not condition.negate and any(ref in condition.values for ref in entry.context.values())


async def name_filter(
    turn: Turn, object_type: ObjectType, span: Span, hints: list[Ref], others: Sequence[Filter]
) -> Filter | None:
    """A name, or a list of names, as a filter on a type."""
    schema, is_bare = turn.netbox.schema, not span.cue and not span.recalled

    def field_for(entry: Entry) -> str | None:
        if entry.type == "ipam.vlan" and is_bare and not object_type.name.startswith("ipam."):
            return None  # VLANs have names such as Data and Voice, which elsewhere are ordinary words
        field = link_field(schema, object_type, entry.type)
        if entry.type == object_type.name and not span.recalled and not field:
            return "id"
        # A guess at a partial name is not carried through a second relation.
        guessed = entry in span.partial and entry.type not in (SITE, "tenancy.tenant")
        return None if not field or (guessed and not filter_name(object_type, field)) else field

    members = [span, *span.others]
    found = [candidates(member, field_for) for member in members]
    if any(entry.type == "ipam.vlan" for entry in found[0]) and is_bare and not span.others:
        found[0] += [entry for entry in span.partial if entry.type == "ipam.role" and field_for(entry)]
    kinds = [dict.fromkeys(entry.type for entry in entries) for entries in found]
    types = [name for name in kinds[0] if all(name in each for each in kinds)]

    readings = []
    for name in types:
        refs: dict[Ref, None] = {}
        for member, entries in zip(members, found, strict=True):
            entries = [entry for entry in entries if entry.type == name]
            entries = narrowed(entries, hints) if name not in _FAMILIES else entries
            if name not in _FAMILIES and (name != "ipam.vlan" or member.cue):
                entries = pick(turn, member.text, entries, allow_all=True)
            refs |= dict.fromkeys(entry.ref for entry in entries)
        readings.append(Filter(field=str(field_for(next(e for e in found[0] if e.type == name))), values=list(refs)))
    if readings and object_type.name == "ipam.prefix" and not span.cue and types[0] in ("ipam.role", "ipam.vlan"):
        readings += [Filter(field="description", values=[span.text])] if not span.others else []
    if len(readings) > 1:
        return await _settle_reading(turn, object_type, span, readings, others)
    return readings[0] if readings else None


async def _settle_reading(
    turn: Turn, object_type: ObjectType, span: Span, readings: list[Filter], others: Sequence[Filter]
) -> Filter:
    """Asks which of several types a name is, but only if that changes the answer."""

    async def result(reading: Filter) -> tuple[int, frozenset[int]]:
        params = await push_down(turn.netbox, object_type, [*others, reading])
        page = await turn.netbox.page(object_type.name, params, fields=["id"], limit=_COMPARED_ROWS)
        return page.count, frozenset(item["id"] for item in page.objects)

    results = await asyncio.gather(*map(result, readings))
    distinct = {found: reading for reading, found in reversed(list(zip(readings, results, strict=True))) if found[0]}
    if len(distinct) <= 1:
        return next(iter(distinct.values()), readings[0])
    by_field = {reading.field: reading for reading in distinct.values()}
    options = [
        Option(label=capitalised(read_filter(turn.netbox.schema, object_type, reading, {})), value=field)
        for field, reading in sorted(by_field.items())
    ]
    question = f"“{span.text}” can be read in {len(options)} ways, with different results. Which do you mean?"
    return by_field[turn.choose(f"reading:{object_type.name}:{fold(span.text)}", question, options)]


def nothing_recalled(span: Span) -> Declined:
    return Declined([], f"I can't tell what “{span.text}” refers to. Please name it.")
