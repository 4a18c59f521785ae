"""The values that a fetch's objects have for one fact, for a later step to filter by."""

from collections import Counter
from collections.abc import Mapping

from orchestration.fetch.nesting import nesting_of
from orchestration.fetch.tally import Group, count_groups, tally_of
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import expand, fields_for, spec_of, value_of
from orchestration.objects.cells import nested_ref, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE
from orchestration.steps import Column, Filter, Ref, Value

Counts = dict[Value, float]
_READ_AT_ONCE = 1_000


async def value_counts(netbox: NetBox, source: Selection, name: str) -> Counts:
    """Each value, with the number of objects that have it."""
    object_type = netbox.schema.types[source.type]
    fields, spec = fields_for(object_type, [name]), spec_of(netbox.schema, object_type, name)
    if spec and spec.kind == "object":
        page = await netbox.page(source.type, source.params, fields=fields, limit=_READ_AT_ONCE)
        tally: Mapping[Group, float] = await tally_of(netbox, object_type, page.objects, name)
        if page.count > len(page.objects):
            tally = await count_groups(netbox, name, source, page.count)
        return {group: count for group, count in tally.items() if isinstance(group, Ref) and count}
    items = await netbox.all(source.type, source.params, fields=fields)
    if name == "id":
        return {ref(source.type, item): 1 for item in items}
    counts: Counter[Value] = Counter()
    async for item in netbox.lane.paced(await expand(netbox, object_type, items, [name])):
        value = value_of(netbox, object_type, item, name)
        held = value if isinstance(value, list) else [value]
        plain = [(each.get("value") or nested_ref(netbox, each)) if isinstance(each, dict) else each for each in held]
        counts.update(each for each in dict.fromkeys(plain) if each not in (None, ""))
    return dict(counts)


async def by_own_filter(netbox: NetBox, object_type: ObjectType, condition: Filter, source: Selection) -> Filter | None:
    """NetBox's filter for devices with or without any interfaces, or other parts, which spares reading those."""
    name = netbox.schema.types[source.type].endpoint.partition("/")[2].replace("-", "_")
    asked = [(each.column, each.at_least) if isinstance(each, Column) else each for each in condition.values]
    is_about_any = (condition.field, condition.op, asked) == ("id", "is", [("device", 1)])
    if not is_about_any or source.params or object_type.name != DEVICE or name not in object_type.filters:
        return None
    # The filter also finds parts that the token may not see.
    return Filter(field=name, values=[not condition.negate]) if await netbox.sees_all(source.type) else None


async def with_ancestors(netbox: NetBox, counts: Counts) -> Counts:
    """`counts`, where an object in a region also counts for each region around that one."""
    refs = {value.id: value for value in counts if isinstance(value, Ref)}
    types = {each.type for each in refs.values()}
    if len(types) != 1 or len(refs) != len(counts):
        return counts
    nesting = await nesting_of(netbox, netbox.schema.types[types.pop()])
    totals = nesting.rolled_up({each.id: counts[each] for each in refs.values()})
    known = nesting.parents | refs
    return {known[object_id]: total for object_id, total in totals.items()}
