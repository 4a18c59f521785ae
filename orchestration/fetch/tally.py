"""Counts or sums per group, by the cheapest route that is still exact."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from orchestration.fetch.units import common_unit, with_units
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import expand, fields_for, spec_of, value_of
from orchestration.objects.cells import label, nested_ref, text_of
from orchestration.objects.relations import filter_name, related_type
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import VLAN, name_field
from orchestration.steps import Ref

_CHEAP_TO_SCAN = 2_000
_MOST_COUNT_REQUESTS = 40
# NetBox's own counts of these include no descendants, so they add up.
_FLAT_COUNTERS = ("dcim.site", "dcim.rack", "dcim.devicetype", "tenancy.tenant", "virtualization.cluster")


@dataclass(frozen=True)
class Choice:
    value: str | bool
    label: str


Group = Ref | Choice | None
Tally = dict[Group, float]


@dataclass
class Sums:
    totals: Tally  # 0 for a group whose objects have no value
    counts: Tally  # of the values in each total
    unrecorded: int = 0  # objects with no value
    unit: str = ""  # where each object records its own


async def count_groups(netbox: NetBox, field: str, selection: Selection, total: int) -> Tally:
    object_type = netbox.schema.types[selection.type]
    if total > _CHEAP_TO_SCAN and (selection.type, field) != (VLAN, "site"):  # NetBox's counts leave out VLAN groups
        cheap = await _from_own_counts(netbox, object_type, field, selection, total)
        if cheap := cheap or await _from_count_requests(netbox, object_type, field, selection, total):
            return cheap
    tally: Tally = defaultdict(float)
    async for items in netbox.pages(selection.type, selection.params, fields=fields_for(object_type, [field])):
        for item in await expand(netbox, object_type, items, [field]):
            for group in groups_in(netbox, value_of(netbox, object_type, item, field)):
                tally[group] += 1
    return dict(tally)


async def sum_groups(netbox: NetBox, field: str, summed: str, selection: Selection) -> Sums:
    object_type = netbox.schema.types[selection.type]
    names = [field, *with_units(object_type, [summed])]
    items = await netbox.all(selection.type, selection.params, fields=fields_for(object_type, names))
    items = await expand(netbox, object_type, items, names)
    sums = Sums({}, {}, unit=common_unit(netbox, object_type, items, summed))
    async for item in netbox.lane.paced(items):
        numbers = numbers_in(value_of(netbox, object_type, item, summed))
        if not numbers:
            sums.unrecorded += 1
        for group in groups_in(netbox, value_of(netbox, object_type, item, field)):
            sums.totals[group] = sums.totals.get(group, 0) + sum(numbers)
            sums.counts[group] = sums.counts.get(group, 0) + len(numbers)
    return sums


def numbers_in(value: Any) -> list[float]:
    return [float(each) for each in (value if isinstance(value, list) else [value]) if each is not None]


def groups_in(netbox: NetBox, value: Any) -> list[Group]:
    """The groups that an object with this value belongs to, each once."""
    values = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(_group_of(netbox, each) for each in values)) or [None]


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
    netbox: NetBox, object_type: ObjectType, field: str, selection: Selection, total: int
) -> Tally | None:
    spec, by_id = spec_of(netbox.schema, object_type, field), filter_name(object_type, field)
    queries: dict[Group, dict[str, list[str]]] = {}
    if spec and spec.kind == "choice" and field in object_type.filters and field not in selection.params:
        queries = {Choice(value, name): {field: [value]} for value, name in spec.choices.items()}
    elif spec and spec.kind == "object" and spec.related and by_id and by_id not in selection.params:
        fields = [
            name for name in (name_field(spec.related), "parent") if name in netbox.schema.types[spec.related].fields
        ]
        page = None
        with excusing_refusal():  # the objects themselves name their groups
            page = await netbox.page(spec.related, {}, fields=fields, limit=_MOST_COUNT_REQUESTS)
        if page is None:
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


def _group_of(netbox: NetBox, value: Any) -> Group:
    if isinstance(value, dict) and "id" in value:
        return nested_ref(netbox, value)
    if value is None or value == "":
        return None
    stored = value["value"] if isinstance(value, dict) and "value" in value else value
    return Choice(stored if isinstance(stored, bool) else text_of(stored), text_of(value))
