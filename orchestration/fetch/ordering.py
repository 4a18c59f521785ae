"""Objects in the order of any fact, with those that have no value last.

NetBox sorts where it can. It ignores an order by a custom field or a related object's fact, so those are sorted here.
"""

import ipaddress
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from orchestration.fetch.pushdown import netbox_can_apply, push_down
from orchestration.fetch.units import comparable, unit_field, unit_of, with_units
from orchestration.netbox.client.guards import sortable
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType, Page, Params
from orchestration.objects.attributes import expand, fields_for, value_of
from orchestration.objects.cells import text_of
from orchestration.objects.type_names import name_field
from orchestration.steps import Filter
from orchestration.text.moments import moment_in
from orchestration.text.wording import fold

_CHEAP_TO_SORT = 2_000
_IDS_AT_ONCE = 1_000

SortKey = tuple[Any, ...]


@dataclass(frozen=True)
class Place:
    """An object in a sorted list."""

    id: int
    keys: list[SortKey | None]  # one for each fact of the order; None where it has no value


async def sorted_page(
    netbox: NetBox,
    object_type: ObjectType,
    params: Params,
    order: Sequence[str],
    *,
    fields: Sequence[str],
    limit: int,
    offset: int = 0,
) -> Page:
    parts = await parts_for_netbox(netbox, object_type, params, order)
    if parts is None:
        places = await sorted_here(netbox, object_type, params, order)
        return Page(len(places), await _objects(netbox, object_type, places[offset : offset + limit], fields))
    count, order = 0, _then_by_name(object_type, order)
    objects: list[Object] = []
    for part in parts:
        room, start = limit - len(objects), max(0, offset - count)
        page = await netbox.page(object_type.name, part, fields=fields, order=order, limit=room, offset=start)
        count += page.count
        objects += page.objects
    return Page(count, objects)


async def sorted_pages(
    netbox: NetBox, object_type: ObjectType, params: Params, order: Sequence[str], *, fields: Sequence[str]
) -> AsyncIterator[list[Object]]:
    """Every match, in the order of `sorted_page`."""
    parts = await parts_for_netbox(netbox, object_type, params, order)
    if parts is None:
        places = await sorted_here(netbox, object_type, params, order)
        for start in range(0, len(places), _IDS_AT_ONCE):
            yield await _objects(netbox, object_type, places[start : start + _IDS_AT_ONCE], fields)
        return
    for part in parts:
        async for items in netbox.pages(object_type.name, part, fields=fields, order=_then_by_name(object_type, order)):
            if items:
                yield items


async def parts_for_netbox(
    netbox: NetBox, object_type: ObjectType, params: Params, order: Sequence[str]
) -> list[Params] | None:
    """The objects with a value, then any without, for NetBox to sort. None if it cannot.

    They are asked for apart because NetBox ranks "not recorded" above the highest number and below the first letter.
    """
    if not order:
        return [params]
    names = [key.removeprefix("-") for key in order]
    if not all(sortable(object_type, name) and not unit_field(object_type, name) for name in names):
        return None
    # NetBox sorts related objects in their own default order, racks by site first, which only a long list justifies.
    is_tidy = len(names) == 1 and object_type.fields[names[0]].kind not in ("object", "choice")
    if not is_tidy and await netbox.count(object_type.name, params) <= _CHEAP_TO_SORT:
        return None
    first = names[0]
    with_and_without = [Filter(field=first, op="empty", negate=True), Filter(field=first, op="empty")]
    if first != "id" and all(netbox_can_apply(object_type, each) for each in with_and_without):
        return [await push_down(netbox, object_type, [each], params) for each in with_and_without]
    always_set = first in ("id", "time", name_field(object_type.name)) or first.endswith("_count")
    return [params] if always_set else None


def _then_by_name(object_type: ObjectType, order: Sequence[str]) -> list[str]:
    name = name_field(object_type.name)
    is_settled = not order or any(key.removeprefix("-") in ("id", name) for key in order)
    return list(order) if is_settled or not sortable(object_type, name) else [*order, name]


async def sorted_here(netbox: NetBox, object_type: ObjectType, params: Params, order: Sequence[str]) -> list[Place]:
    """Ties stay in NetBox's default order."""
    names = with_units(object_type, [key.removeprefix("-") for key in order])
    items = await netbox.all(object_type.name, params, fields=fields_for(object_type, names))
    places = [
        Place(item["id"], [_key_of(netbox, object_type, item, key) for key in order])
        async for item in netbox.lane.paced(await expand(netbox, object_type, items, names))
    ]
    for index in reversed(range(len(order))):
        places = _sorted_by(places, index, descending=order[index].startswith("-"))
    return places


def _sorted_by(places: list[Place], index: int, *, descending: bool) -> list[Place]:
    valued = [place for place in places if place.keys[index] is not None]
    valued.sort(key=lambda place: place.keys[index] or (), reverse=descending)
    return valued + [place for place in places if place.keys[index] is None]


def _key_of(netbox: NetBox, object_type: ObjectType, item: Object, key: str) -> SortKey | None:
    """Of several values, the one that comes first counts."""
    name = key.removeprefix("-")
    value, unit = value_of(netbox, object_type, item, name), unit_of(netbox, object_type, item, name)
    keys = [_sort_key(each, unit) for each in (value if isinstance(value, list) else [value]) if text_of(each)]
    return max(keys, default=None) if key.startswith("-") else min(keys, default=None)


def _sort_key(value: Any, unit: str) -> SortKey:
    """The first member keeps values of different kinds apart."""
    if isinstance(value, int | float):
        return 0, comparable(value, unit)
    if moment := moment_in(value):
        return 1, moment
    text = text_of(value)
    try:
        address = ipaddress.ip_interface(text)
    except ValueError:
        # Ethernet2 comes before Ethernet10.
        return 3, [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", fold(text)))]
    return 2, address.version, int(address.ip), address.network.prefixlen


async def _objects(netbox: NetBox, object_type: ObjectType, places: list[Place], fields: Sequence[str]) -> list[Object]:
    items = await netbox.all(object_type.name, {"id": [str(place.id) for place in places]}, fields=fields)
    by_id = {item["id"]: item for item in items}
    return [by_id[place.id] for place in places if place.id in by_id]
