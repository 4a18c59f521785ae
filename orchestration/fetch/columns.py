"""The values that a fetch's objects have for one fact, for a later step to filter by."""

from collections import Counter

from orchestration.fetch.nesting import nesting_of
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.attributes import expand, fields_for, value_of
from orchestration.objects.cells import nested_ref, ref
from orchestration.objects.selection import Selection
from orchestration.steps import Ref, Value

Counts = dict[Value, float]


async def value_counts(netbox: NetBox, source: Selection, name: str) -> Counts:
    """Each value, with the number of objects that have it."""
    object_type = netbox.schema.types[source.type]
    items = await netbox.all(source.type, source.params, fields=fields_for(object_type, [name]))
    if name == "id":
        return {ref(source.type, item): 1 for item in items}
    counts: Counter[Value] = Counter()
    async for item in netbox.lane.paced(await expand(netbox, object_type, items, [name])):
        value = value_of(netbox, object_type, item, name)
        held = value if isinstance(value, list) else [value]
        plain = [(each.get("value") or nested_ref(netbox, each)) if isinstance(each, dict) else each for each in held]
        counts.update(each for each in dict.fromkeys(plain) if each not in (None, ""))
    return dict(counts)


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
