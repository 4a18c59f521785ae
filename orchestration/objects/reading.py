"""Filters in words, so that a reader can check what was asked of NetBox."""

from collections.abc import Mapping

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import spec_of, spoken, with_unit
from orchestration.objects.relations import carriers, filter_name
from orchestration.steps import Column, Fetch, Filter, Ref, Value
from orchestration.text.wording import listed

_OPERATORS = {
    "is": ("", "not "),
    "contains": ("contains ", "does not contain "),
    "starts": ("starts with ", "does not start with "),
    "ends": ("ends with ", "does not end with "),
    "gt": ("> ", "not > "),
    "gte": ("≥ ", "not ≥ "),
    "lt": ("< ", "not < "),
    "lte": ("≤ ", "not ≤ "),
}
_FILTER_WORDS = {"parent": "in", "within": "inside", "within_include": "in", "ancestor": "in", "q": "matching"}
_PREPOSITIONS = {
    **dict.fromkeys(["region", "site_group", "location", "rack", "cluster", "cluster_group", "parent"], "in"),
    **dict.fromkeys(["device", "virtual_machine"], "on"),
    "site": "at",
    "tenant": "of",
    "provider": "from",
    "manufacturer": "from",
    "tag": "tagged",
    "vrf": "in VRF",
}
_PRESENCE = {"assigned_object": ("unassigned", "assigned")}
_LONGEST_DESCRIPTION = 110


def describe(schema: Schema, step: Fetch, count: int) -> str:
    """`2 offline Router devices (no serial) at Lisbon`, or `2 matching devices` where that would not read well."""
    object_type = schema.types[step.type]
    noun = object_type.singular if count == 1 else object_type.plural
    amount, kind = f"{count:,}" if count else "No", ""
    places: list[str] = []
    others: list[str] = []
    for each in step.filters:
        names = [value.label for value in each.values if isinstance(value, Ref)]
        if each.field == "id" and not each.negate and names:
            continue
        if each.field == "role" and len(names) == 1 and not each.negate:
            kind += f"{names[0]} "
        elif each.field == "status" and not each.negate and all(isinstance(value, str) for value in each.values):
            kind = f"{listed(map(str, each.values), 'or')} {kind}"
        elif each.op == "is" and each.field in _PREPOSITIONS and names:
            joined = "and " if places and each.field == "tag" else ""
            places.append(f"{joined}{'not ' * each.negate}{_PREPOSITIONS[each.field]} {listed(names, 'or', 4)}")
        else:
            others.append(read_filter(schema, object_type, each, {}))
    phrase = " ".join([f"{amount} {kind}{noun}" + (f" ({', '.join(others)})" if others else ""), *places])
    chained = any(isinstance(value, Column) for each in step.filters for value in each.values)
    if chained or len(phrase) > _LONGEST_DESCRIPTION:
        return f"{amount} matching {noun}"
    return phrase


def read_fetch(schema: Schema, step: Fetch, earlier: Mapping[str, str]) -> str:
    """`devices · site Lisbon · status offline`. `earlier` holds the readings of the steps that this one uses."""
    object_type = schema.types[step.type]
    return " · ".join([object_type.plural, *(read_filter(schema, object_type, each, earlier) for each in step.filters)])


def read_filter(schema: Schema, object_type: ObjectType, condition: Filter, earlier: Mapping[str, str]) -> str:
    field, negate = condition.field, condition.negate
    name = spoken(object_type, field)
    if condition.op == "empty":
        return _PRESENCE.get(field, (f"no {name}", f"with {name}"))[negate]
    if len(condition.values) == 1 and isinstance(flag := condition.values[0], bool):
        return name if flag != negate else f"not {name}"
    values = listed(
        dict.fromkeys(_read_value(schema, object_type, field, v, earlier) for v in condition.values), "or", 6
    )
    operator = _OPERATORS[condition.op][negate]
    if field == "id" and isinstance(source := condition.values[0], Column) and source.column != "id":
        members = earlier.get(source.step, source.step)
        return f"{'without' if negate else 'with'} {f'({members})' if ' · ' in members else members}"
    if field == "id" and condition.op == "is" and not all(isinstance(value, int) for value in condition.values):
        return operator + values
    if field in _FILTER_WORDS and field not in object_type.fields:
        return f"{operator}{_FILTER_WORDS[field]} {values}"
    if not filter_name(object_type, field) and (routes := carriers(schema, object_type, field)):
        parents = listed((spoken(object_type, parent) for parent, _, _ in routes), "or")
        return f"{'not ' * negate}on a {parents} with {name} {values}"
    return f"{name} {operator}{values}"


def _read_value(schema: Schema, object_type: ObjectType, field: str, value: Value, earlier: Mapping[str, str]) -> str:
    if isinstance(value, Ref):
        return value.label
    if isinstance(value, Column):
        source = f"({earlier.get(value.step, value.step)})"
        column = value.column.removesuffix(".id").replace("_", " ")
        return f"among {source}" if column == "id" else f"the {column} of {source}"
    spec = spec_of(schema, object_type, field)
    choices = spec.choices if spec else {}
    if isinstance(value, int | float):
        return with_unit(schema, field, value)
    return str(value) if field == "status" else choices.get(str(value), str(value))
