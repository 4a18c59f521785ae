"""Filters into NetBox's own parameters. What NetBox cannot filter by becomes a list of ids."""

import asyncio
import operator
from collections.abc import Callable, Sequence
from typing import Any

from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType, Params
from orchestration.objects.attributes import expand, fields_for, paths_of, value_of
from orchestration.objects.cells import label
from orchestration.objects.relations import carriers, filter_name, related_type
from orchestration.steps import Filter, Ref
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


async def push_down(netbox: NetBox, object_type: ObjectType, filters: Sequence[Filter]) -> Params:
    """The parameters that select what all of `filters` match. Their names and columns are resolved already."""
    params: Params = {}
    indirect = []
    for each in filters:
        direct = _direct(object_type, each)
        # NetBox reads a repeated key as OR, which is what exclusions need and other filters do not.
        if direct is None or any(key in params and not key.endswith("__n") for key in direct):
            indirect.append(each)
        else:
            params |= {key: params.get(key, []) + values for key, values in direct.items()}
    for each in indirect:
        ids = await _matching_ids(netbox, object_type, each.model_copy(update={"negate": False}), params)
        if each.negate:
            params["id__n"] = [*params.get("id__n", []), *ids]
        else:
            params["id"] = sorted(set(ids).intersection(params.get("id", ids)), key=int)
    return {key: values for key, values in params.items() if values or not key.endswith("__n")}


def _direct(object_type: ObjectType, condition: Filter) -> Params | None:
    field, negate, filters = condition.field, condition.negate, object_type.filters
    by_id = filter_name(object_type, field)
    if condition.op == "empty":
        if (has := _HAS_FILTERS.get(field)) in filters:
            return {str(has): [_text(negate)]}
        if by_id and field in object_type.fields and "n" in filters[by_id].lookups and field != "tags":
            return {by_id + "__n" * negate: ["null"]}
        usable = field in filters and not by_id and "empty" in filters[field].lookups
        return {f"{field}__empty": [_text(not negate)]} if usable else None

    values = [_text(value) for value in condition.values]
    are_ids = all(isinstance(value, Ref | int) for value in condition.values)
    name = by_id if by_id and are_ids and condition.op == "is" else field
    spec = filters.get(name)
    if spec is None or (len(values) > 1 and (field == "tag" or not spec.many)):
        return None
    if spec.kind == "boolean" and negate:
        return None  # the opposite value would lose the objects that have none
    if (
        name == field
        and field != "id"
        and not field.startswith("cf_")
        and any(isinstance(v, Ref) for v in condition.values)
    ):
        return {name + "__n" * negate: values} if by_id and "n" in spec.lookups else None
    lookup = _LOOKUPS.get(condition.op, "ie" if spec.kind == "text" and "ie" in spec.lookups and not by_id else "")
    lookup = "n" + lookup if negate else lookup
    return {f"{name}__{lookup}" if lookup else name: values} if not lookup or lookup in spec.lookups else None


async def _matching_ids(netbox: NetBox, object_type: ObjectType, condition: Filter, within: Params) -> list[str]:
    """The ids that one filter matches. `within` only spares work."""
    alternatives = [condition.model_copy(update={"values": [value]}) for value in condition.values]
    if (direct := _direct(object_type, condition)) is not None:
        queries = [direct]
    elif alternatives and all(_direct(object_type, each) for each in alternatives):
        queries = [_direct(object_type, each) or {} for each in alternatives]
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
    items = await expand(netbox, object_type, items, [field])
    return [str(item["id"]) for item in items if _holds(condition, value_of(netbox, object_type, item, field))]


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
    if isinstance(value, int | float) and not isinstance(value, bool) and op not in ("contains", "starts", "ends"):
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
