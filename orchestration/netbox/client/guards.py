"""Checks of filters, fields and orderings. NetBox ignores what it does not know, and answers another question."""

import ipaddress
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from rapidfuzz import fuzz, process

from orchestration.errors import Refused
from orchestration.netbox.schema.redaction import is_hidden, is_secret
from orchestration.netbox.schema.types import CHANGES, FilterSpec, ObjectType, Params, Schema
from orchestration.text.wording import fold, listed, shortened

LONGEST_VALUE = 250
_BOOLEANS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?")
_PARTIAL_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){1,2}\.?")
_COMPARISONS = {"gt", "gte", "lt", "lte", "before", "after"}
_LEAST_VALUES = {"date": "0001-01-01", "number": f"-{10**17}"}
_WHOLE_VALUE_LOOKUPS = {"", "n", "any", *_COMPARISONS}
_ADDRESS_TYPES = {"ipam.aggregate", "ipam.ipaddress", "ipam.iprange", "ipam.prefix"}
_ADDRESS_FILTERS = {
    "address",
    "contains",
    "end_address",
    "parent",
    "prefix",
    "start_address",
    "within",
    "within_include",
}
_CONTENT_TYPE_FILTER = re.compile(r"(.*object|scope|termination(_[ab])?|interface|component|member)_type")
# Computed after the query, so NetBox ignores them as orderings although they look like columns.
_UNSORTABLE = {"family", "primary_ip", "parent_device", "l2vpn_termination", "children", "action_is_available"}
_UNSORTABLE_ON = {
    "dcim.interface": "mac_address",
    "dcim.rackreservation": "unit_count",
    "extras.customfieldchoiceset": "choices_count",
    "extras.taggeditem": "object_type",
    "ipam.asnrange": "asn_count",
    "ipam.service": "protocol",
    "ipam.servicetemplate": "protocol",
    "virtualization.vminterface": "mac_address",
}
_SORTABLE_WITHOUT_FILTER = {"id", "comments", "utilization", "allocated_vcpus", "allocated_memory", "allocated_disk"}


def check_type(schema: Schema, name: str) -> ObjectType:
    if name in schema.types:
        return schema.types[name]
    if is_hidden(name):
        raise Refused(f"I never read {name}: it holds secrets. Look in NetBox itself.")
    raise Refused(f"NetBox has no object type {_quoted(name)}.{_suggestion(name, schema.types)}")


def check_fields(object_type: ObjectType, fields: Iterable[str]) -> list[str]:
    """The fields to ask for, in a stable order. `url` is not one: the client makes it, faster than NetBox does."""
    wanted = {"id", *fields} - {"url"}
    for name in sorted(wanted - object_type.fields.keys()):
        _refuse_secret(object_type, name)
        raise Refused(
            f"There is no field {_quoted(name)} on {object_type.plural}.{_suggestion(name, object_type.fields)}"
        )
    if object_type.name == CHANGES and wanted & {"prechange_data", "postchange_data", "object_repr", "changed_object"}:
        wanted.add("changed_object_type")  # decides which parts of a snapshot are secret
    return sorted(wanted)


def sortable(object_type: ObjectType, name: str) -> bool:
    spec = object_type.fields.get(name)
    if spec is None or spec.kind in ("objects", "json"):
        return False
    if object_type.plugin:  # its rows are sorted here
        return True
    if name in _UNSORTABLE or name == _UNSORTABLE_ON.get(object_type.name):
        return False
    if name in _SORTABLE_WITHOUT_FILTER:
        return True
    if spec.kind == "object":
        return spec.related is not None and f"{name}_id" in object_type.filters
    return name in object_type.filters or name.endswith("_count") or spec.kind in ("date", "datetime")


def takes_object_types(object_type: ObjectType, key: str) -> bool:
    """Whether the filter's values are names such as dcim.device."""
    return object_type.filter_for(key).kind == "text" and bool(_CONTENT_TYPE_FILTER.fullmatch(key.partition("__")[0]))


def check_order(object_type: ObjectType, order: Sequence[str]) -> list[str]:
    """`order` with a tie-break, without which NetBox repeats and skips rows from page to page."""
    names = [key.removeprefix("-") for key in order]
    for name in names:
        _refuse_secret(object_type, name)
        if not sortable(object_type, name):
            options = [field for field in object_type.fields if sortable(object_type, field)]
            raise Refused(
                f"NetBox cannot sort {object_type.plural} by {_quoted(name)}. It can by {listed(options, 'or', 30)}."
            )
    if not order or "id" in names:
        return list(order)
    return [*order, "-id" if order[-1].startswith("-") else "id"]


def check_params(schema: Schema, object_type: ObjectType, params: Params) -> Params:
    """`params` as NetBox must get them to mean what they say."""
    checked: Params = {}
    for key, values in sorted(params.items()):
        name, lookup, spec = _filter(object_type, key)
        if not values and lookup.startswith("n"):
            continue  # nothing to exclude
        values = list(dict.fromkeys(_value(schema, object_type, key, spec, str(value)) for value in values))
        if len(values) > 1 and (lookup in _COMPARISONS or lookup == "empty" or spec.kind == "boolean"):
            raise Refused(f"The filter {key} takes one value, not {len(values)}.")
        field = object_type.fields.get(name)
        misses_null = bool(spec.unsound) or (field is not None and field.kind != "object")
        if "null" in values and lookup in ("", "n") and misses_null and "empty" in spec.lookups:
            # A blank text is not null, nor is a custom field that was never set, so NetBox would find nothing.
            if len(values) > 1 or f"{name}__empty" in params or f"{name}__empty" in checked:
                raise Refused(f"The filter {key} cannot mix null with other values. Use {name}__empty by itself.")
            key, values = f"{name}__empty", ["false" if lookup else "true"]
        elif name == "name" and lookup in ("", "n") and f"{lookup}ie" in spec.lookups:
            # NetBox ignores the case of some types' names and not of others'.
            key = key if f"name__{lookup}ie" in params else f"name__{lookup}ie"
        elif name.startswith("cf_") and lookup in ("lt", "lte") and "empty" in spec.lookups:
            # Custom fields are JSON, where a stored null is less than any date or number.
            if "empty" in spec.unsound and spec.kind in _LEAST_VALUES:
                checked.setdefault(f"{name}__gte", [_LEAST_VALUES[spec.kind]])
            else:
                checked.setdefault(f"{name}__empty", ["false"])
        checked[key] = values
    return checked


def _filter(object_type: ObjectType, key: str) -> tuple[str, str, FilterSpec]:
    _refuse_secret(object_type, key)
    if key in object_type.filters:
        return key, "", object_type.filters[key]
    name, _, lookup = key.partition("__")
    spec = object_type.filters.get(name)
    if spec is None and name.startswith("cf_"):
        known = [other for other in object_type.filters if other.startswith("cf_")]
        advice = f"Use {listed(known, 'or')}." if known else "The token must be able to view custom fields."
        raise Refused(f"I know no custom field {_quoted(name[3:])} by which to filter {object_type.plural}. {advice}")
    if spec is None:
        raise Refused(
            f"NetBox cannot filter {object_type.plural} by {_quoted(name)}.{_suggestion(name, object_type.filters)}"
        )
    if lookup not in spec.lookups:
        forms = listed([name, *(f"{name}__{known}" for known in sorted(spec.lookups))], "or", 20)
        raise Refused(f"NetBox has no filter {_quoted(key)} on {object_type.plural}. Use {forms}; it takes no joins.")
    return name, lookup, spec


def _value(schema: Schema, object_type: ObjectType, key: str, spec: FilterSpec, value: str) -> str:
    name, _, lookup = key.partition("__")
    value = value.strip()

    def needs(what: str) -> Refused:
        return Refused(f"The filter {key} on {object_type.plural} needs {what}, not {_quoted(value)}.")

    if not value or len(value) > LONGEST_VALUE or not value.replace("\xa0", " ").isprintable():
        raise needs(f"a value of 1 to {LONGEST_VALUE} printable characters")
    if lookup == "empty" or spec.kind == "boolean":
        if value.lower() not in _BOOLEANS:
            raise needs("true or false")
        return _BOOLEANS[value.lower()]
    if lookup in ("regex", "iregex"):
        try:
            re.compile(value)
        except re.error as error:
            raise needs(f"a regular expression ({error.msg})") from error
    if lookup not in _WHOLE_VALUE_LOOKUPS:
        return value
    if object_type.name in _ADDRESS_TYPES and name in _ADDRESS_FILTERS:
        try:
            ipaddress.ip_interface(value)
        except ValueError as error:
            raise needs("a whole IP address or prefix") from error
    elif object_type.name in _ADDRESS_TYPES and name == "q" and _PARTIAL_ADDRESS.fullmatch(value):
        raise Refused(
            f"A text search for {value} also matches unrelated addresses. "
            "Filter by a prefix instead: parent for addresses and ranges, within_include for prefixes."
        )
    elif value == "null" and lookup not in _COMPARISONS:
        pass
    elif spec.choices and value not in spec.choices:
        for stored, label in spec.choices.items():
            if fold(value) in (fold(stored), fold(label)):
                return stored
        # The snapshot cannot know an admin's own statuses, and NetBox rejects a wrong one itself.
        if schema.live or name != "status":
            raise needs(listed(_nearest(value, spec.choices, 12), "or", 12))
    elif spec.kind == "number":
        if not _NUMBER.fullmatch(value) or ("." in value and (name == "id" or name.endswith("_id"))):
            raise needs("a number")
    elif spec.kind in ("date", "datetime"):
        try:
            return (date if spec.kind == "date" else datetime).fromisoformat(value).isoformat()
        except ValueError as error:
            raise needs("a date such as 2030-01-31") from error
    elif takes_object_types(object_type, key):
        if value.lower() not in schema.types:
            raise needs("an object type such as dcim.device")
        return value.lower()
    return value


def _refuse_secret(object_type: ObjectType, name: str) -> None:
    if is_secret(object_type.name, name):
        raise Refused(f"I never read, filter or sort by {_quoted(name)}: it can hold secrets. Look in NetBox itself.")


def _nearest(typed: str, names: Iterable[str], most: int, cutoff: int = 0) -> list[str]:
    matches = process.extract(typed[:80], list(names), scorer=fuzz.WRatio, limit=most, score_cutoff=cutoff)
    return [match[0] for match in matches]


def _suggestion(typed: str, names: Iterable[str]) -> str:
    nearest = _nearest(typed, names, 5, cutoff=70)
    return f" Did you mean {listed(nearest, 'or')}?" if nearest else ""


def _quoted(text: str) -> str:
    return f"“{shortened(text, 60)}”"
