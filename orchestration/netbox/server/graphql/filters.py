"""REST's filters in GraphQL's terms. Whatever is not known to select the same objects raises `NeedsRest`."""

import ipaddress
import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from orchestration.netbox.schema.types import Params
from orchestration.netbox.server.graphql.table import Filter, NeedsRest, table

Condition = dict[str, Any]

MOST_ALTERNATIVES = 25  # GraphQL nests each inside the last
EXISTS = {"id": {"gt": 0}}
_ID = re.compile(r"[0-9]{1,18}")
_MOMENT_IN_UTC = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?\+00:00")
_TEXT_LOOKUPS = {"ie": "i_exact", "ic": "i_contains", "isw": "i_starts_with", "iew": "i_ends_with", "iregex": "i_regex"}
_COMPARISONS = ("gt", "gte", "lt", "lte")
# An object that matches by both of its ends would be listed twice.
_BY_AN_END = {
    ("circuits.circuit", "site_id"): Filter("relation", ["terminations", "site"], "dcim.site", ""),
    ("dcim.cable", "device_id"): Filter("relation", ["terminations", "device"], "dcim.device", ""),
}
_WITH_OCCUPIED = "consoleport consoleserverport frontport interface powerfeed poweroutlet powerport rearport".split()


def condition_for(object_type: str, params: Params) -> Condition:
    found = all_of([_condition(object_type, key, values) for key, values in params.items()])
    return found | {"DISTINCT": True} if any((object_type, key) in _BY_AN_END for key in params) else found


def ids_to_exist(object_type: str, params: Params) -> list[tuple[str, list[str]]]:
    """The objects that the filters name, by type. REST refuses a filter on one that is gone; GraphQL finds nothing."""
    specs = ((_filter(object_type, key.partition("__")[0]), values) for key, values in params.items())
    return [(spec.detail, sorted(set(values))) for spec, values in specs if spec and spec.kind == "relation"]


def any_of(conditions: Sequence[Condition]) -> Condition:
    if len(conditions) > MOST_ALTERNATIVES:
        raise NeedsRest("too many alternatives")
    return reduce(lambda rest, each: {**each, "OR": rest}, reversed(conditions))


def all_of(conditions: Sequence[Condition]) -> Condition:
    """An OR takes in all that stands beside it, so two negations serve as its brackets."""
    bracketed = [{"NOT": {"NOT": each}} if "OR" in each else each for each in conditions[:-1]]
    return reduce(lambda rest, each: {**each, "AND": rest}, bracketed, conditions[-1]) if conditions else {}


def _filter(object_type: str, name: str) -> Filter | None:
    return _BY_AN_END.get((object_type, name)) or table().listing(object_type).filters.get(name)


def _condition(object_type: str, key: str, values: list[str]) -> Condition:
    # REST trims a value, ignores an empty one, and gives "null" a meaning of its own.
    if not values or any(not value or value != value.strip() or value == "null" for value in values):
        raise NeedsRest(f"a value of {key}")
    if written := _BY_HAND.get((object_type, key)):
        return written(values)
    name, _, lookup = key.partition("__")
    spec = _filter(object_type, name)
    if spec is None or (lookup and lookup not in spec.lookups.split()):
        raise NeedsRest(f"the filter {key}")
    is_negated = lookup.startswith("n")
    if is_negated and spec.kind == "type_name":
        raise NeedsRest("a lookup that REST offers and does not negate")
    if not lookup and spec.kind == "text":
        lookup = spec.detail
    tests = _tests(spec, lookup.removeprefix("n"), values)
    found = any_of([reduce(lambda inner, step: {step: inner}, reversed(spec.path), test) for test in tests])
    return {"NOT": found} if is_negated else found


def _tests(spec: Filter, lookup: str, values: list[str]) -> list[Any]:
    """What the column must pass, one way or another."""
    match spec.kind, lookup:
        case "text", "":
            return [{"in_list": values}]
        case "text", _ if lookup in _TEXT_LOOKUPS:
            return [{_TEXT_LOOKUPS[lookup]: value} for value in values]
        case "relation", "":
            return [{"id": {"in_list": _ids(values)}}]
        case "number", "":
            return [{"in_list": _ids(values)}]
        case "number", _ if lookup in _COMPARISONS:
            return [{lookup: value} for value in _ids(values)]
        case "integer", "":
            return [{"filter_lookup": {"in_list": [int(value) for value in _ids(values)]}}]
        case "single_id", "":
            return _ids(values)
        case "boolean", "":
            return [{"exact": _boolean(values)}]
        case "choice", "" if set(values) <= table().enums[spec.detail].keys():
            return [{"in_list": [table().enums[spec.detail][value] for value in values]}]
        case "type_name", "" if set(values) <= table().listings.keys():
            return [_type_named(value) for value in values]
    raise NeedsRest(f"a {spec.kind} filter with the lookup “{lookup}”, or its value")


def _type_named(name: str) -> Condition:
    app, _, model = name.partition(".")
    return {"app_label": {"exact": app}, "model": {"exact": model}}


def _ids(values: list[str]) -> list[str]:
    if not all(map(_ID.fullmatch, values)):
        raise NeedsRest("not a whole number")
    return values


def _boolean(values: list[str]) -> bool:
    if values not in (["true"], ["false"]):
        raise NeedsRest("neither true nor false")
    return values == ["true"]


# Filters that NetBox writes as code, which the table cannot pair.


def _networks(values: list[str], *, strict: bool = False) -> list[str]:
    """GraphQL drops a filter whose value it cannot read, and so gives every row."""
    if any("%" in value for value in values):
        raise NeedsRest("an address with a zone")
    try:
        return [str(ipaddress.ip_network(value, strict=strict)) for value in values]
    except ValueError as error:
        raise NeedsRest("not an address") from error


def _inside(values: list[str]) -> Condition:
    return {"parent": _networks(values)}


def _with_host(values: list[str]) -> Condition:
    if any("/" in value for value in values):
        raise NeedsRest("an address with a mask")
    return _inside(values)


def _around(values: list[str]) -> Condition:
    """REST keeps the last value, and with a mask it also finds that very prefix."""
    (network,) = _networks(values[-1:])
    return any_of([{"contains": [network]}, *([{"prefix": {"exact": network}}] if "/" in values[-1] else [])])


def _of_kind(values: list[str]) -> Condition:
    if values not in (["physical"], ["virtual"], ["wireless"]):
        raise NeedsRest("a kind of interface")
    return {"kind": f"KIND_{values[0].upper()}"}


def _created_since(values: list[str]) -> Condition:
    if len(values) > 1 or not _MOMENT_IN_UTC.fullmatch(values[0]):
        raise NeedsRest("a time that NetBox's own zone decides")
    return {"created": {"gte": values[0]}}


def _in_use(*links: str) -> Callable[[list[str]], Condition]:
    used = any_of([{"mark_connected": {"exact": True}}, *({link: EXISTS} for link in links)])
    return lambda values: used if _boolean(values) else {"NOT": used}


_BY_HAND: dict[tuple[str, str], Callable[[list[str]], Condition]] = {
    **{(f"dcim.{port}", "occupied"): _in_use("cable") for port in _WITH_OCCUPIED},
    ("dcim.interface", "occupied"): _in_use("cable", "wireless_link"),
    ("dcim.interface", "kind"): _of_kind,
    ("extras.journalentry", "created_after"): _created_since,
    ("ipam.ipaddress", "address"): _with_host,
    ("ipam.ipaddress", "parent"): _inside,
    ("ipam.iprange", "parent"): _inside,
    ("ipam.prefix", "contains"): _around,
    ("ipam.prefix", "prefix"): lambda values: {"prefix": {"in_list": _networks(values, strict=True)}},
}
