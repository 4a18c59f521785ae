"""Other ways to spell a step, into the one that the executor takes. A slip with one meaning costs no second call."""

import re
from typing import Any

from orchestration.errors import Refused
from orchestration.netbox.schema.types import Schema
from orchestration.planner.moves import Written
from orchestration.text.wording import fold
from orchestration.understand.words.tokens import phrase_key
from orchestration.understand.words.vocabulary import vocabulary_of

_KINDS = {"report": "report", "sql": "compute", "tool": "call", "type": "fetch"}
_LISTS = ("of", "fields", "order", "filters")
_FILTER_KEYS = {"value": "values", "operator": "op", "not": "negate"}
# Each operator as models and NetBox's lookups spell it, then the spellings of its opposite.
_OPERATORS = {
    "is": ("eq = == in equals exact ie", "ne != <> not n nie neq nin not_in is_not"),
    "contains": ("ic icontains like", "nic not_contains"),
    "starts": ("isw startswith starts_with", "nisw"),
    "ends": ("iew endswith ends_with", "niew"),
    "gt": ("> after", ""),
    "gte": (">= ge", ""),
    "lt": ("< before", ""),
    "lte": ("<= le", ""),
    "empty": ("null isnull is_null is_empty", "not_empty not_null exists"),
}
_SPELLINGS = {
    spelling: (op, is_opposite)
    for op, (same, opposite) in _OPERATORS.items()
    for is_opposite, spellings in ((False, f"{op} {same}"), (True, opposite))
    for spelling in spellings.split()
}


def respelt(schema: Schema, written: Written, default_id: str) -> Written:
    """The fields of the step that `written` means. Raises `Refused` if it is no step at all."""
    # Under a strict schema a model must write something for every field, also for those that it has no use for.
    fields = {"id": default_id} | {name: value for name, value in written.items() if value not in (None, "", 0, [])}
    kind = next((kind for key, kind in _KINDS.items() if key in fields), None)
    if kind is None:
        raise Refused("Each step needs one of `type`, `report`, `sql` and `tool`.")
    fields["id"] = str(fields["id"])
    if not re.fullmatch(r"[A-Za-z_]\w{0,39}", fields["id"], re.ASCII) or fields["id"].startswith("sqlite_"):
        raise Refused("A step's id must be a short word of letters, digits and underscores.")
    if kind == "fetch" and isinstance(filters := fields.get("filters"), dict) and "field" not in filters:
        fields["filters"] = [{"field": field, "values": values} for field, values in filters.items()]
    fields |= {name: [fields[name]] for name in _LISTS if isinstance(fields.get(name), str | dict)}
    fields |= {name: _mapping(fields[name]) for name in ("args", "arguments") if name in fields}
    if kind == "report":
        fields["name"] = fields.pop("report")
        fields.pop("type", None)
    elif kind == "fetch":
        fields["type"] = type_named(schema, str(fields["type"]))
        if "group_by" in fields and not (fields.get("show") == "sum" and "fields" not in fields):
            fields["show"] = "group"
        if isinstance(fields.get("filters"), list):
            fields["filters"] = [_filter(each) if isinstance(each, dict) else each for each in fields["filters"]]
    return fields | {"kind": kind}


def type_named(schema: Schema, text: str) -> str:
    """`dcim.device` for `device`, `Devices` and `dcim/devices`. `text` itself if no one type is called so."""
    if text in schema.types:
        return text
    words = phrase_key(re.split(r"[./]", text.strip("/"))[-1])
    by_model = [name for name in schema.types if name.partition(".")[2] == words.replace(" ", "")]
    by_word, _ = vocabulary_of(schema).types.get(words, (text, False))
    return by_model[0] if len(by_model) == 1 and by_word == text else by_word


def _mapping(arguments: Any) -> Any:
    if isinstance(arguments, list) and all(isinstance(each, dict) and "name" in each for each in arguments):
        arguments = {str(each["name"]): each.get("value") for each in arguments}
    if isinstance(arguments, dict):
        return {name: value for name, value in arguments.items() if value is not None}
    return arguments


def _filter(written: Written) -> Written:
    fields = {_FILTER_KEYS.get(key, key): value for key, value in written.items() if value is not None}
    if not isinstance(fields.get("values", []), list):
        fields["values"] = [fields["values"]]
    op = fold(str(fields.get("op", "is")))
    field, _, lookup = str(fields.get("field", "")).rpartition("__")
    if field and lookup in _SPELLINGS and op == "is":
        fields["field"], op = field, lookup
    if op in _SPELLINGS:
        fields["op"], is_opposite = _SPELLINGS[op]
        if is_opposite:  # with `negate` as well, the model said one thing twice
            fields["negate"] = True
    return fields
