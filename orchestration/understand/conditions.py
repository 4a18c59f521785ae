"""One condition on a type: a choice, a flag, a field with its value, or a pattern."""

import re
from datetime import date, timedelta

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.type_names import ADDRESS, name_field
from orchestration.steps import Filter, Operator, Value
from orchestration.understand.spans import Declined, Sentence, Span
from orchestration.understand.tokens import phrase_key
from orchestration.understand.vocabulary import BARE_CHOICES, FLAGS, choice_values

COMPARISONS: tuple[Operator, ...] = ("gt", "gte", "lt", "lte")
_PATTERNS: tuple[Operator, ...] = ("contains", "starts", "ends")
_UNITS = {"memory": {"mb": 1, "gb": 1024, "tb": 1024**2}, "commit_rate": {"mbps": 1_000, "gbps": 1_000_000}}
_IN_PREFIX = {ADDRESS: "parent", "ipam.iprange": "parent", "ipam.prefix": "within"}


def field_on(object_type: ObjectType, span: Span) -> str | None:
    """The field of this type that a word names."""
    if object_type.name == ADDRESS and span.type == ADDRESS:
        return "address"
    found = [name for name in span.fields if paths_of(object_type, name)]
    if span.key in ("name", "names") and not found:
        return name_field(object_type.name)
    return next(iter(found), None)


def choice_filters(object_type: ObjectType, span: Span, field: str | None = None) -> list[Filter]:
    """`offline`, `offline or failed`, `disabled`: a value whose field goes without saying."""
    keys = [each.key for each in (span, *span.others)]
    custom = [f"cf_{name}" for name in object_type.custom_fields]
    for name in [field] if field else [*BARE_CHOICES, *custom]:
        values = [choice_values(object_type, name, key) for key in keys]
        if all(values):
            return [Filter(field=name, values=[value for each in values for value in each])]
    if span.has("version") and "family" in object_type.filters and not field and not span.others:
        return [Filter(field="family", values=[int(span.key[-1])])]
    if span.key not in FLAGS or span.others or field not in (None, FLAGS[span.key][0]):
        return []
    name, flagged, negate = FLAGS[span.key]
    if flagged is None:
        return [Filter(field=name, op="empty", negate=negate)] if name in object_type.fields else []
    if name == "status":
        flagged = tuple(value for value in flagged if choice_values(object_type, name, str(value)))
    if not flagged or name not in object_type.filters:
        return []
    # A virtual interface takes no cable, so it is never a free port.
    physical = [Filter(field="kind", values=["physical"])] if "kind" in object_type.filters else []
    return [Filter(field=name, values=list(flagged), negate=negate), *(physical if name == "occupied" else ())]


def plain_choice(object_type: ObjectType, span: Span) -> tuple[str, str] | None:
    """The field and the one stored value that a word such as `offline` stands for."""
    match choice_filters(object_type, span):
        case [Filter(field=field, values=[str(value)], negate=False)]:
            return field, value
    return None


def negated(condition: Filter) -> Filter:
    if condition.values in ([True], [False]) and isinstance(condition.values[0], bool) and condition.field[:3] != "cf_":
        return condition.model_copy(update={"values": [not condition.values[0]]})
    return condition.model_copy(update={"negate": not condition.negate})


def inside_filter(object_type: ObjectType, span: Span) -> Filter | None:
    """`addresses in 10.0.0.0/24`, `/24 prefixes`."""
    if span.shape == "length" and "mask_length" in object_type.filters:
        return Filter(field="mask_length", values=[int(span.value)])
    if span.shape in ("prefix", "partial") and object_type.name in _IN_PREFIX:
        field = "within_include" if span.shape == "partial" and object_type.name == "ipam.prefix" else None
        return Filter(field=field or _IN_PREFIX[object_type.name], values=[span.value])
    return None


def take_valued(schema: Schema, object_type: ObjectType, rest: Sentence) -> list[Filter] | None:
    """The condition that `rest` begins with, if it has a literal value; takes its spans."""
    for reader in (_field_then_value, _number_then_field, _name_pattern):
        scratch = Sentence(rest)
        if filters := reader(schema, object_type, scratch):
            rest[:] = scratch
            return filters
    return None


def _field_then_value(schema: Schema, object_type: ObjectType, rest: Sentence) -> list[Filter] | None:
    if "mask_length" in rest[0].fields and "mask_length" in object_type.filters:
        del rest[0]
        return _compared("mask_length", rest)
    field = field_on(object_type, rest[0])
    spec = spec_of(schema, object_type, field) if field else None
    if not field or not spec or (spec.kind == "text" and rest.beside(rest[0], 1).key == "of"):
        return None
    del rest[0]
    negate = False
    while (
        rest
        and (rest[0].has("is", "filler", "not", "except") or rest[0].key in ("of", "that", "which"))
        and not rest[0].has("blank")
    ):
        negate ^= rest.pop(0).has("not", "except")
    if not rest:
        return None
    if rest[0].has("blank") and not (rest[0].has("not") and len(rest) > 1 and not rest[1].is_idle):
        del rest[0]
        return [Filter(field=field, op="empty", negate=negate)]
    if rest[0].has("filled") and negate:
        del rest[0]
        return [Filter(field=field, op="empty")]
    if spec.kind in ("date", "datetime"):
        filters = _dated(field, rest)
    elif spec.kind == "number":
        filters = _compared(field, rest)
    elif spec.choices:
        filters = choice_filters(object_type, rest.pop(0), field)
    elif spec.kind == "boolean" and rest[0].key in ("true", "false", "yes"):
        filters = [Filter(field=field, values=[rest.pop(0).key != "false"])]
    else:
        filters = _matched(field, rest, is_text=spec.kind == "text")
    if filters and negate:
        return [negated(filters[0])] if len(filters) == 1 else None
    return filters


def _number_then_field(schema: Schema, object_type: ObjectType, rest: Sentence) -> list[Filter] | None:
    position = next((index for index, span in enumerate(rest[:6]) if span.fields and span.shape == "word"), 0)
    for field in rest[position].fields if position else ():
        spec = spec_of(schema, object_type, field)
        if spec and spec.kind == "number" and field != "position":
            amount = Sentence(span for span in rest[:position] if span.key != "of")
            del rest[: position + 1]
            if rest and field in rest[0].fields:  # "12U tall"
                del rest[0]
            amount += [rest.pop(0)] if rest and rest[0].has("or_more", "or_less") else []
            filters = _compared(field, amount)
            return None if amount else filters
    return None


def _compared(field: str, rest: Sentence) -> list[Filter] | None:
    op: Operator = next((name for name in COMPARISONS if rest and rest[0].has(name)), "is")
    if op != "is":
        del rest[0]
    if not rest or (number := rest.pop(0).number) is None:
        return None
    if rest and rest[0].key in _UNITS.get(field, {}):
        number *= _UNITS[field][rest.pop(0).key]
    elif field == "memory" and number < 512:
        raise Declined([f"{number:g}"], "Say whether that is MB or GB.")
    if op == "is" and rest and (rest[0].has("or_more", "or_less") or rest[0].key == "+"):
        op = "lte" if rest.pop(0).has("or_less") else "gte"
    return [Filter(field=field, op=op, values=[int(number) if number.is_integer() else number])]


def _dated(field: str, rest: Sentence) -> list[Filter] | None:
    side = rest.pop(0).key if rest[0].key in ("before", "after", "in", "during", "on") and len(rest) > 1 else "in"
    span = rest.pop(0)
    if span.shape == "number" and re.fullmatch(r"(19|20)\d\d", span.text):
        start, end = date(int(span.text), 1, 1), date(int(span.text) + 1, 1, 1)
    elif span.period and span.period[0] and span.period[1] and re.search(r"\d{4}|year", span.key):
        start, end = span.period[0].date(), span.period[1].date()
    else:
        return None
    bounds: dict[str, list[tuple[Operator, date]]] = {"before": [("lt", start)], "after": [("gte", end)]}
    within: list[tuple[Operator, date]] = [("gte", start), ("lte", end - timedelta(days=1))]
    return [Filter(field=field, op=op, values=[day.isoformat()]) for op, day in bounds.get(side, within)]


def _matched(field: str, rest: Sentence, *, is_text: bool) -> list[Filter] | None:
    op: Operator = next((name for name in _PATTERNS if rest[0].has(name)), "is")
    if op != "is":
        del rest[0]
    if not rest or not is_text:
        return None
    span = rest.pop(0)
    if span.shape == "pattern":
        return _glob(field, span.text) if op != "ends" else None
    raw = span.shape in ("text", "identifier", "number") or span.is_unknown or (field == "name" and span.names)
    # In "the serial of X", X names the subject and is no value.
    is_subject = span.recalled or (op == "is" and span.names and (field != "name" or span.cue))
    if not raw or span.shape == "mark" or is_subject:
        return None
    texts: list[Value] = [each.text for each in (span, *span.others)]
    return [Filter(field=field, op=op, values=texts)]


def _name_pattern(_: Schema, object_type: ObjectType, rest: Sentence) -> list[Filter] | None:
    field = name_field(object_type.name)
    if field not in object_type.fields or field in ("prefix", "address"):
        return None
    if "*" in rest[0].text and rest[0].shape != "mark":
        return _glob(field, rest.pop(0).text)
    if len(rest) > 1 and rest[1].has("in_name"):
        text = rest[0].text
        del rest[:2]
        return [Filter(field=field, op="contains", values=[text])]
    if named := rest[0].has("named"):
        del rest[0]
    if not rest or not (named or rest[0].has(*_PATTERNS)):
        return None
    if named and not rest[0].has(*_PATTERNS) and rest[0].shape != "pattern":
        span = rest.pop(0)
        return [Filter(field=field, values=[each.text for each in (span, *span.others)])]
    filters = _matched(field, rest, is_text=True)
    if rest and rest[0].has("in_name"):
        del rest[0]
    return filters


def _glob(field: str, pattern: str) -> list[Filter] | None:
    parts = pattern.split("*")
    middle = [part for part in parts[1:-1] if part]
    if len(middle) > 1 or (middle and (parts[0] or parts[-1])) or not phrase_key("".join(parts)):
        return None
    pieces: list[tuple[Operator, str]] = [("starts", parts[0]), ("contains", "".join(middle)), ("ends", parts[-1])]
    return [Filter(field=field, op=op, values=[text]) for op, text in pieces if text]
