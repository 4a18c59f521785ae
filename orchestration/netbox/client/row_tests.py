"""NetBox's filters, applied to a row that has been read."""

import operator
from collections.abc import Callable
from typing import Any

from orchestration.netbox.schema.custom_fields import text_matches
from orchestration.netbox.schema.types import Kind, Object, ObjectType
from orchestration.text.moments import moment_in

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "": operator.eq,
    "any": operator.eq,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}


def searched_fields(object_type: ObjectType) -> list[str]:
    texts = (name for name, spec in object_type.fields.items() if spec.kind == "text")
    return [name for name in texts if name not in ("url", "display_url")]


def fields_behind(object_type: ObjectType, key: str) -> list[str]:
    """The fields that `passes` reads for this filter."""
    name = key.partition("__")[0]
    if name == "q":
        return searched_fields(object_type)
    if name.startswith("cf_"):
        return ["custom_fields"]
    if name in ("tag", "tag_id"):
        return ["tags"]
    return [name if name in object_type.fields else name.removesuffix("_id")]


def passes(object_type: ObjectType, item: Object, key: str, values: list[str]) -> bool:
    name, _, lookup = key.partition("__")
    held = _held(object_type, item, name)
    if lookup == "empty":
        return bool(held) == (values == ["false"])
    kind, plain = object_type.filter_for(key).kind, "ic" if name == "q" else lookup.removeprefix("n")
    found = [
        any(_matches(kind, one, plain, value) for one in held) or (value == "null" and not held) for value in values
    ]
    return (all(found) if key in ("tag", "tag_id") else any(found)) != lookup.startswith("n")


def _held(object_type: ObjectType, item: Object, name: str) -> list[Any]:
    """The plain values that a filter compares: an object's id, a choice's stored value."""
    if name.startswith("cf_"):
        values = [item["custom_fields"].get(name.removeprefix("cf_"))]
    else:
        values = [item[field] for field in fields_behind(object_type, name)]
    members = (each for value in values for each in (value if isinstance(value, list) else [value]))
    inner = "slug" if name == "tag" else "id"
    plain = (each.get(inner, each.get("value")) if isinstance(each, dict) else each for each in members)
    return [each for each in plain if each is not None and each != ""]


def _matches(kind: Kind, held: Any, lookup: str, wanted: str) -> bool:
    if lookup not in _COMPARISONS:
        return text_matches(str(held), lookup, [wanted])
    compare = _COMPARISONS[lookup]
    if wanted == "null":
        return False
    if kind == "boolean":
        return str(held).lower() == wanted
    if kind == "number":
        return compare(float(held), float(wanted))
    if kind == "datetime" and (moment := moment_in(held)):
        return compare(moment, moment_in(wanted))
    return compare(str(held), wanted)
