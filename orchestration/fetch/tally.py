"""Counts or sums per group, by the cheapest route that is still exact."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from orchestration.fetch.nesting import nesting_of
from orchestration.fetch.pushdown import as_params
from orchestration.fetch.units import common_unit, with_units
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, ObjectType, Params
from orchestration.objects.attributes import CUSTOM, expand, fields_for, paths_of, spec_of, value_of
from orchestration.objects.cells import label, nested_ref, text_of
from orchestration.objects.relations import related_type
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import VLAN, name_field
from orchestration.steps import Filter, Ref

_CHEAP_TO_SCAN = 2_000
_PAGE = 1_000  # objects that cost NetBox about as much to list as any number does to count
_COUNTS_IN_A_ROUND = 6
_SPARE_REQUESTS = 8  # spent on counting before it has to pay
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
    counted: Tally = {}
    rest = selection.params
    if total > _CHEAP_TO_SCAN and (selection.type, field) != (VLAN, "site"):  # NetBox's counts leave out VLAN groups
        if own := await _from_own_counts(netbox, object_type, field, selection, total):
            return own
        counted, rest = await _count_large_groups(netbox, object_type, field, selection.params, total)
    tally = Counter[Group]()
    async for items in netbox.pages(selection.type, rest, fields=fields_for(object_type, [field])):
        tally += await tally_of(netbox, object_type, items, field)
    return {**counted, **tally}


async def tally_of(netbox: NetBox, object_type: ObjectType, items: list[Object], field: str) -> Counter[Group]:
    values = (value_of(netbox, object_type, item, field) for item in await expand(netbox, object_type, items, [field]))
    return Counter(group for value in values for group in groups_in(netbox, value))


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
    owners = None
    with excusing_refusal():  # the objects themselves name their groups
        owners = await netbox.all(related, {}, fields=[name_field(related), counter])
    if owners is None:
        return None
    tally: Tally = {Ref(type=related, id=owner["id"], label=label(owner)): owner[counter] for owner in owners}
    ungrouped = total - sum(tally.values())
    if ungrouped > 0 and not (await netbox.sees_all(object_type.name) and await netbox.sees_all(related)):
        # Counts that add up to what the token can list hide nothing either.
        without = as_params(object_type, filter_for(field, None))
        if without is None or await netbox.count(object_type.name, without) != ungrouped:
            return None
    return tally | {None: ungrouped} if ungrouped >= 0 else None


async def _count_large_groups(
    netbox: NetBox, object_type: ObjectType, field: str, params: Params, total: int
) -> tuple[Tally, Params]:
    """The groups that NetBox counts in fewer requests than it lists them, and the filters for all other objects.

    Each round reads a page of the objects not yet counted, counts the commonest groups on it, and excludes those.
    """
    counted: Tally = {}
    rest, left, requests = params, total, 0
    parents = await _groups_with_groups_inside(netbox, object_type, field)
    fields = fields_for(object_type, [field])
    while parents is not None and left > _CHEAP_TO_SCAN and requests <= (total - left) / _PAGE + _SPARE_REQUESTS:
        page = await netbox.page(object_type.name, rest, fields=fields, order=["id"], limit=_PAGE)
        if page.count != left:
            break
        seen = await tally_of(netbox, object_type, page.objects, field)
        likely = [group for group, count in seen.most_common() if count * left >= _PAGE * len(page.objects)]
        leaves = (group for group in likely if not (isinstance(group, Ref) and group.id in parents))
        splits = {group: split for group in leaves if (split := _split(object_type, field, group, rest))}
        groups = list(splits)[:_COUNTS_IN_A_ROUND]
        if not groups:
            break
        counts = await gathered(netbox.count(object_type.name, splits[group][0]) for group in groups)
        for group, count in zip(groups, counts, strict=True):
            if split := _split(object_type, field, group, rest):
                counted[group], rest, left = count, split[1], left - count
        requests += 1 + len(groups)
    # An edit made meanwhile, or a filter that means something else, shows in the sum.
    if counted and await netbox.count(object_type.name, rest) != left:
        return {}, params
    return counted, rest


async def _groups_with_groups_inside(netbox: NetBox, object_type: ObjectType, field: str) -> set[int] | None:
    """A filter on one of these takes in its descendants, which a group must not. None if no filter is sure to fit."""
    spec, paths = spec_of(netbox.schema, object_type, field), paths_of(object_type, field)
    if not spec or spec.kind not in ("choice", "boolean", "object") or len(paths) != 1:
        return None
    head = object_type.fields.get(paths[0].partition(".")[0])
    if head and head.kind == "object" and not head.related:  # a prefix in a location is also at its site
        return None
    related = netbox.schema.types.get(spec.related or "")
    if related is None or "_depth" not in related.fields:
        return set()
    return set((await nesting_of(netbox, related)).parents) if await netbox.sees_all(related.name) else None


def _split(object_type: ObjectType, field: str, group: Group, params: Params) -> tuple[Params, Params] | None:
    """The filters for those of the objects that are in the group, and for the others. Some are known to be in it."""
    condition = filter_for(field.replace(CUSTOM, "cf_"), group)
    opposite = condition.model_copy(update={"negate": True})
    if isinstance(group, Choice) and isinstance(group.value, bool) and field in object_type.fields:
        opposite = condition.model_copy(update={"values": [not group.value]})
    inside, outside = as_params(object_type, condition), as_params(object_type, opposite)
    if inside is None or outside is None:
        return None
    excluding = {key: [*params.get(key, []), *values] for key, values in outside.items() if key.endswith("__n")}
    return params | inside, params | outside | excluding


def filter_for(by: str, group: Group) -> Filter:
    if group is None:
        return Filter(field=by, op="empty")
    return Filter(field=by, values=[group if isinstance(group, Ref) else group.value])


def _group_of(netbox: NetBox, value: Any) -> Group:
    if isinstance(value, dict) and "id" in value:
        return nested_ref(netbox, value)
    if value is None or value == "":
        return None
    stored = value["value"] if isinstance(value, dict) and "value" in value else value
    return Choice(stored if isinstance(stored, bool) else text_of(stored), text_of(value))
