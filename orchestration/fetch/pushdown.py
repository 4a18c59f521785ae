"""Filters into NetBox's own parameters. What NetBox cannot filter by becomes a list of ids."""

import asyncio
import operator
from collections.abc import Callable, Sequence
from typing import Any

from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import FilterSpec, ObjectType, Params
from orchestration.objects.attributes import expand, fields_for, paths_of, value_of
from orchestration.objects.cells import label
from orchestration.objects.relations import FILTER_TYPES, PLACES, carriers, filter_name, related_type
from orchestration.objects.type_names import VLAN, VLAN_GROUP
from orchestration.objects.vlan_places import by_scope, through_groups
from orchestration.steps import COMPARISONS, Filter, Ref
from orchestration.text.addresses import mac_parts
from orchestration.text.moments import moment_in
from orchestration.text.wording import capitalised, fold, listed

_LOOKUPS = {"contains": "ic", "starts": "isw", "ends": "iew", "gt": "gt", "gte": "gte", "lt": "lt", "lte": "lte"}
_Test = Callable[[Any, Any], bool]
_ORDERINGS: dict[str, _Test] = {
    "is": operator.eq,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_TEXT_TESTS: dict[str, _Test] = {"contains": operator.contains, "starts": str.startswith, "ends": str.endswith}
_HAS_FILTERS = {"primary_ip": "has_primary_ip", "oob_ip": "has_oob_ip", "assigned_object": "assigned"}


async def push_down(
    netbox: NetBox, object_type: ObjectType, filters: Sequence[Filter], within: Params | None = None
) -> Params:
    """The parameters that select what `within` and all of `filters` match. Names and columns are resolved already."""
    params: Params = dict(within or {})
    indirect = []
    if object_type.name == VLAN:
        filters = await asyncio.gather(*(through_groups(netbox, each) for each in filters))
    if object_type.name == VLAN_GROUP:
        filters = await asyncio.gather(*(by_scope(netbox, each) for each in filters))
    if "tag" in object_type.filters and not filter_name(object_type, "tag"):
        filters = [await _tags_by_slug(netbox, each) for each in filters]
    for each in map(_as_stored, filters):
        if each.op != "empty" and not each.values:  # an earlier step found nothing
            if each.negate:
                continue
            return {"id": []}
        direct = None if _may_be_passed_on(netbox, object_type, each) else as_params(object_type, each)
        if direct is None or _clashes(params, direct):
            indirect.append(each)
        else:
            params |= {key: list(dict.fromkeys([*params.get(key, []), *values])) for key, values in direct.items()}
    for each in indirect:
        ids = await _matching_ids(netbox, object_type, each.model_copy(update={"negate": False}), params)
        if each.negate:
            params["id__n"] = [*params.get("id__n", []), *ids]
        else:
            params["id"] = sorted(set(ids).intersection(params.get("id", ids)), key=int)
    return {key: values for key, values in params.items() if values or not key.endswith("__n")}


def netbox_can_apply(object_type: ObjectType, condition: Filter) -> bool:
    """Whether NetBox applies the condition itself, so that no objects have to be read for it."""
    return as_params(object_type, condition) is not None


async def _tags_by_slug(netbox: NetBox, condition: Filter) -> Filter:
    ids = [_text(value) for value in condition.values if isinstance(value, Ref | int)]
    if condition.field != "tag" or not ids:
        return condition
    tags = await netbox.all(FILTER_TYPES["tag"], {"id": ids}, fields=["slug"])
    return condition.model_copy(update={"values": [tag["slug"] for tag in tags]})


def _may_be_passed_on(netbox: NetBox, object_type: ObjectType, condition: Filter) -> bool:
    """A plugin's own field for a place is often left blank where the object's device has one."""
    is_a_place = condition.field in PLACES and condition.op == "is" and object_type.plugin is not None
    return is_a_place and bool(carriers(netbox.schema, object_type, condition.field))


def _as_stored(condition: Filter) -> Filter:
    """NetBox compares part of a MAC as text, in its own spelling."""
    if condition.field != "mac_address" or condition.op not in _TEXT_TESTS:
        return condition
    values = [part for value in condition.values for part in mac_parts(str(value), condition.op) or [str(value)]]
    return condition.model_copy(update={"values": values})


def _clashes(params: Params, more: Params) -> bool:
    """NetBox reads a repeated key as OR, which is what exclusions need and other filters do not."""
    return any(key in params and params[key] != values and not key.endswith("__n") for key, values in more.items())


def as_params(object_type: ObjectType, condition: Filter) -> Params | None:
    """The condition as NetBox's own parameters, if it has any that mean the same."""
    if condition.op == "empty":
        return _direct_empty(object_type, condition.field, condition.negate)
    field, negate = condition.field, condition.negate
    by_id = filter_name(object_type, field)
    are_ids = all(isinstance(value, Ref | int) for value in condition.values)
    name = by_id if by_id and are_ids and condition.op == "is" else field
    spec = object_type.filters.get(name)
    if spec is None or _would_misread(spec, condition):
        return None

    values = [_text(value) for value in condition.values]
    takes_ids = name != field or field == "id" or field.startswith("cf_")
    if not takes_ids and any(isinstance(value, Ref) for value in condition.values):
        # Of the filters without `_id`, only one that `filter_name` vouches for takes objects.
        return {_key(name, "n" if negate else ""): values} if by_id and "n" in spec.lookups else None

    can_ignore_case = spec.kind == "text" and "ie" in spec.lookups and not by_id
    lookup = _LOOKUPS.get(condition.op, "ie" if can_ignore_case else "")
    if negate:
        lookup = f"n{lookup}"
    if lookup and lookup not in spec.lookups:
        return None
    return {_key(name, lookup): values}


def _direct_empty(object_type: ObjectType, field: str, negate: bool) -> Params | None:
    filters = object_type.filters
    has_filter = _HAS_FILTERS.get(field)
    if has_filter and has_filter in filters:
        return {has_filter: [_text(negate)]}
    if by_id := filter_name(object_type, field):
        takes_null = field in object_type.fields and field != "tags" and "n" in filters[by_id].lookups
        return {_key(by_id, "n" if negate else ""): ["null"]} if takes_null else None
    if field in filters and "empty" in filters[field].lookups:
        return {f"{field}__empty": [_text(not negate)]}
    return None


def _would_misread(spec: FilterSpec, condition: Filter) -> bool:
    values = condition.values
    if len(values) > 1 and (condition.field == "tag" or not spec.many or condition.op in COMPARISONS):
        return True  # it would want all of them, or keep only the last
    if spec.kind == "boolean" and condition.negate:
        return True  # the opposite value would lose the objects that have none
    if spec.kind == "datetime" and condition.field.startswith("cf_"):
        return True  # stored as text, and so compared without regard to its time zone
    return any(isinstance(value, float) and not value.is_integer() for value in values)  # most take whole numbers only


def _key(name: str, lookup: str) -> str:
    return f"{name}__{lookup}" if lookup else name


async def _matching_ids(netbox: NetBox, object_type: ObjectType, condition: Filter, within: Params) -> list[str]:
    """The ids that one filter matches. `within` only spares work."""
    alternatives = [condition.model_copy(update={"values": [value]}) for value in condition.values]
    if (direct := as_params(object_type, condition)) is not None:
        queries = [direct]
        if _may_be_passed_on(netbox, object_type, condition):
            routes = carriers(netbox.schema, object_type, condition.field)
            passed_on = await asyncio.gather(*(_through_parent(netbox, condition, *route) for route in routes))
            queries += [query | {f"{condition.field}_id": ["null"]} for query in passed_on]
    elif alternatives and all(as_params(object_type, each) for each in alternatives):
        queries = [as_params(object_type, each) or {} for each in alternatives]
    elif condition.op == "is" and (routes := carriers(netbox.schema, object_type, condition.field)):
        queries = await asyncio.gather(*(_through_parent(netbox, condition, *route) for route in routes))
    else:
        return await _checked_here(netbox, object_type, condition, within)
    found = await asyncio.gather(*(netbox.all(object_type.name, within | query, fields=["id"]) for query in queries))
    return list({str(item["id"]) for items in found for item in items})


async def _through_parent(netbox: NetBox, condition: Filter, parent: str, parent_type: str, field: str) -> Params:
    onward = [condition.model_copy(update={"field": field})]
    params = await push_down(netbox, netbox.schema.types[parent_type], onward)
    return {f"{parent}_id": [str(item["id"]) for item in await netbox.all(parent_type, params, fields=["id"])]}


async def _checked_here(netbox: NetBox, object_type: ObjectType, condition: Filter, within: Params) -> list[str]:
    field = "tags" if condition.field == "tag" else condition.field
    if not paths_of(object_type, field):
        known = sorted({name.removesuffix("_id") for name in object_type.filters})
        raise Refused(
            f"{capitalised(object_type.plural)} cannot be filtered by “{field}”. Try {listed(known, 'or', 80)}."
        )
    if condition.op == "is" and related_type(object_type, field) in ("dcim.region", "dcim.sitegroup"):
        raise Refused(f"NetBox cannot find {object_type.plural} by {field}. Ask by site instead.")
    items = await netbox.all(object_type.name, within, fields=fields_for(object_type, [field]))
    expanded = netbox.lane.paced(await expand(netbox, object_type, items, [field]))
    return [str(item["id"]) async for item in expanded if _holds(condition, value_of(netbox, object_type, item, field))]


def _holds(condition: Filter, value: Any) -> bool:
    members = [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "", {})]
    if condition.op == "empty":
        return not members
    return any(_compares(member, condition.op, wanted) for member in members for wanted in condition.values)


def _compares(value: Any, op: str, wanted: object) -> bool:
    if isinstance(wanted, Ref):
        return isinstance(value, dict) and value.get("id") == wanted.id
    if isinstance(value, dict):
        names = [value["value"], value["label"]] if "value" in value else [label(value)]
        return any(_compares(name, op, wanted) for name in names)
    if op in _ORDERINGS and (held := moment_in(value)) and (given := moment_in(wanted)):
        return _ORDERINGS[op](held, given)
    if op in _ORDERINGS and isinstance(value, int | float) and not isinstance(value, bool):
        try:
            return _ORDERINGS[op](value, float(_text(wanted)))
        except ValueError as error:
            raise Refused(f"“{wanted}” is not a number.") from error
    return (_TEXT_TESTS | _ORDERINGS)[op](fold(_text(value)), fold(_text(wanted)))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value.id if isinstance(value, Ref) else value)
