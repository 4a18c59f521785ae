"""Counts or sums per group, by the cheapest route that is still exact."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.fetch.buttons import narrowed_plan
from orchestration.names.entries import distinct_labels
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import expand, fields_for, spec_of, spoken, value_of
from orchestration.objects.cells import label, nested_ref, text_of
from orchestration.objects.reading import describe
from orchestration.objects.relations import filter_name, related_type
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import name_field
from orchestration.reply import NO_GROUP, Action, Reply
from orchestration.steps import Fetch, Filter, Plan, Ref
from orchestration.text.wording import counted, figure, listed

_CHEAP_TO_SCAN = 2_000
_MOST_COUNT_REQUESTS = 40
_MOST_IN_MENU = 50
# NetBox's own counts of these include no descendants, so they add up.
_FLAT_COUNTERS = ("dcim.site", "dcim.rack", "dcim.devicetype", "tenancy.tenant", "virtualization.cluster")


@dataclass(frozen=True)
class Choice:
    value: str | bool
    label: str


Group = Ref | Choice | None
Tally = dict[Group, float]


async def answer_groups(turn: Turn, plan: Plan, step: Fetch, selection: Selection) -> Reply:
    netbox, field = turn.netbox, step.group_by or ""
    object_type = netbox.schema.types[step.type]
    summed = step.fields[0] if step.fields else None
    total = await netbox.count(step.type, selection.params)
    tally = None
    if total > _CHEAP_TO_SCAN and not summed:
        tally = await _from_own_counts(netbox, object_type, field, selection, total)
        tally = tally or await _from_count_requests(turn, object_type, field, selection, total)
    tally = tally or await _from_scan(netbox, object_type, field, summed, selection)

    labels = await _labels(turn, [group for group in tally if tally[group] or summed])
    ranked = sorted(labels, key=lambda group: (-tally[group], labels[group]))
    by = spoken(object_type, field)
    what = f"{spoken(object_type, summed)} of " if summed else ""
    reply = Reply(
        headline=f"{what}{describe(netbox.schema, step, total)}, by {by}.",
        total=total,
        reading=f"{selection.reading} · {what and 'sum of ' + what.removesuffix('of ')}by {by}",
    )
    if step.limit and (named := [group for group in ranked if group]):
        cutoff = tally[named[min(step.limit, len(named)) - 1]]
        ranked = [group for group in named if tally[group] >= cutoff]  # a tie is not broken by chance
        leaders = [group for group in ranked if tally[group] == tally[ranked[0]]]
        most = f"{'has' if len(leaders) == 1 else 'each have'} the most {what}{object_type.plural}"
        reply.headline = f"{listed(labels[group] for group in leaders)} {most}: {figure(tally[leaders[0]])}."
        reply.subjects = [group for group in leaders if isinstance(group, Ref) and len(leaders) == 1]
        if tally.get(None):
            reply.notes.append(f"{figure(tally[None])} with no {by} are left out of the ranking.")
    if not summed and sum(tally.values()) > total:
        reply.notes.append(f"Some {object_type.plural} count in more than one of the {counted(len(labels), 'group')}.")
    reply.groups = {labels[group]: int(tally[group]) if tally[group] % 1 == 0 else tally[group] for group in ranked}
    reply.actions = [
        Action(label=labels[group], menu="Show one group", plan=narrowed_plan(plan, _filter_for(field, group)))
        for group in ranked[:_MOST_IN_MENU]
        if "." not in field and (group is None or field in object_type.fields or filter_name(object_type, field))
    ]
    return reply


async def _from_own_counts(
    netbox: NetBox, object_type: ObjectType, field: str, selection: Selection, total: int
) -> Tally | None:
    """NetBox's `*_count` fields take no filter and ignore permissions, so they serve only where neither matters."""
    related, counter = related_type(object_type, field), f"{object_type.name.partition('.')[2]}_count"
    if selection.params or field not in object_type.fields or related not in _FLAT_COUNTERS:
        return None
    if counter not in netbox.schema.types[related].fields:
        return None
    owners = await netbox.all(related, {}, fields=[name_field(related), counter])
    tally: Tally = {Ref(type=related, id=owner["id"], label=label(owner)): owner[counter] for owner in owners}
    # Counts that add up to what the token can list hide nothing either.
    if sum(tally.values()) == total or (await netbox.sees_all(object_type.name) and await netbox.sees_all(related)):
        return _with_remainder(tally, total)
    return None


async def _from_count_requests(
    turn: Turn, object_type: ObjectType, field: str, selection: Selection, total: int
) -> Tally | None:
    netbox = turn.netbox
    spec, by_id = spec_of(netbox.schema, object_type, field), filter_name(object_type, field)
    queries: dict[Group, dict[str, list[str]]] = {}
    if spec and spec.kind == "choice" and field in object_type.filters and field not in selection.params:
        queries = {Choice(value, name): {field: [value]} for value, name in spec.choices.items()}
    elif spec and spec.kind == "object" and spec.related and by_id and by_id not in selection.params:
        fields = [
            name for name in (name_field(spec.related), "parent") if name in netbox.schema.types[spec.related].fields
        ]
        try:
            page = await netbox.page(spec.related, {}, fields=fields, limit=_MOST_COUNT_REQUESTS)
        except Forbidden:
            return None
        # A filter on a nested role or region takes in its descendants, which a group must not.
        flat = not any(owner.get("parent") for owner in page.objects)
        if flat and page.count == len(page.objects) and await netbox.sees_all(spec.related):
            queries = {
                Ref(type=spec.related, id=o["id"], label=label(o)): {by_id: [str(o["id"])]} for o in page.objects
            }
    if not 0 < len(queries) <= _MOST_COUNT_REQUESTS:
        return None
    counts = await asyncio.gather(
        *(netbox.count(object_type.name, selection.params | each) for each in queries.values())
    )
    return _with_remainder(dict(zip(queries, counts, strict=True)), total)


def _with_remainder(tally: Tally, total: int) -> Tally | None:
    remainder = total - sum(tally.values())
    return tally | {None: remainder} if remainder >= 0 else None


async def _from_scan(
    netbox: NetBox, object_type: ObjectType, field: str, summed: str | None, selection: Selection
) -> Tally:
    names = [field, *([summed] if summed else [])]
    tally: Tally = defaultdict(float)
    async for items in netbox.pages(object_type.name, selection.params, fields=fields_for(object_type, names)):
        for item in await expand(netbox, object_type, items, names):
            value = value_of(netbox, object_type, item, field)
            amount = float(value_of(netbox, object_type, item, summed) or 0) if summed else 1
            for member in (value or [None]) if isinstance(value, list) else [value]:
                tally[group_of(netbox, member)] += amount
    return tally


def group_of(netbox: NetBox, value: Any) -> Group:
    if isinstance(value, dict) and "id" in value:
        return nested_ref(netbox, value)
    if value is None or value == "":
        return None
    stored = value["value"] if isinstance(value, dict) and "value" in value else value
    return Choice(stored if isinstance(stored, bool) else text_of(stored), text_of(value))


async def _labels(turn: Turn, groups: list[Group]) -> dict[Group, str]:
    labels = {group: group.label if group else NO_GROUP for group in groups}
    repeated = {text for text, count in Counter(labels.values()).items() if count > 1}
    namesakes = [group for group in groups if isinstance(group, Ref) and group.label in repeated]
    for object_type in {group.type for group in namesakes}:
        refs = [group for group in namesakes if group.type == object_type]
        entries = await turn.directory.by_ref(refs)
        labels |= dict(zip(refs, distinct_labels(turn.netbox, entries), strict=True))
    return labels


def _filter_for(field: str, group: Group) -> Filter:
    if group is None:
        return Filter(field=field, op="empty")
    return Filter(field=field, values=[group if isinstance(group, Ref) else group.value])
