"""Filters in words, so that a reader can check what was asked of NetBox."""

from collections.abc import Mapping, Sequence

from orchestration.netbox.schema.types import Kind, ObjectType, Schema
from orchestration.objects.attributes import paths_of, spec_of, spoken, with_unit
from orchestration.objects.plugin_links import is_only_a_link
from orchestration.objects.relations import carriers, filter_name, link_field
from orchestration.steps import Column, Fetch, Filter, Ref, Step, Value
from orchestration.text.moments import moment_in, read_moment
from orchestration.text.wording import listed

INHERITED = "from this thread"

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
_TIME_OPERATORS = {"gt": "after ", "gte": "on or after ", "lt": "before ", "lte": "on or before "}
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


def describe(schema: Schema, step: Fetch, count: int, earlier: Sequence[Step] = ()) -> str:
    """`2 offline Router devices (no serial) at Lisbon`, or `2 matching devices` where that would not read well."""
    amount = f"{count:,}" if count else "No"
    return f"{amount} {noun_phrase(schema, step, earlier, plural=count != 1)}"


def noun_phrase(schema: Schema, step: Fetch, earlier: Sequence[Step] = (), *, plural: bool = True) -> str:
    """`describe` without the number. `earlier` holds the steps that this one uses."""
    object_type = schema.types[step.type]
    noun = object_type.plural if plural else object_type.singular
    phrase = _noun_phrase(schema, step, earlier, noun)
    return phrase if phrase and len(phrase) <= _LONGEST_DESCRIPTION else f"matching {noun}"


def _noun_phrase(schema: Schema, step: Fetch, earlier: Sequence[Step], noun: str) -> str | None:
    object_type = schema.types[step.type]
    kinds: list[str] = []
    remarks: list[str] = []
    places: list[str] = []
    links: list[str] = []
    for each in step.conditions:
        names = _names(each)
        if any(isinstance(value, Column) for value in each.values):
            if (link := _link(schema, object_type, each, earlier)) is None:
                return None
            links.append(link)
        elif each.field == "id" and not each.negate and names:
            continue
        elif each.field == "role" and len(names) == 1 and not each.negate:
            kinds.append(names[0])
        elif (status := _status(each)) and not each.negate:
            kinds.insert(0, status)
        elif place := _place(each):
            repeats = any(place.split()[0] == earlier.split()[0] == "at" for earlier in places)
            places.append(f"and {place}" if places and (each.field == "tag" or repeats) else place)
        else:
            remarks.append(read_filter(schema, object_type, each, {}))
    aside = f"({', '.join(remarks)})" if remarks else ""
    return " ".join(filter(None, [*kinds, noun, aside, *places, " and ".join(links)]))


def predicate(schema: Schema, step: Fetch, earlier: Sequence[Step], *, plural: bool) -> str:
    """A step's filters as the rest of a sentence: `are active and have no serial`."""
    object_type = schema.types[step.type]
    be, have, meet = ("are", "have", "meet") if plural else ("is", "has", "meets")
    parts = []
    for each in step.filters:
        name, names = spoken(object_type, each.field), _names(each)
        if any(isinstance(value, Column) for value in each.values):
            link = _link(schema, object_type, each, earlier)
            if link is None:
                return f"{meet} the conditions"
            parts.append(f"{have} {link.removeprefix('with ')}" if link.startswith("with ") else f"{be} {link}")
        elif each.op == "empty" and each.field in _PRESENCE:
            parts.append(f"{be} {read_filter(schema, object_type, each, {})}")
        elif each.op == "empty" and paths_of(object_type, each.field):
            parts.append(f"{have} {name} recorded" if each.negate else f"{have} no {name} recorded")
        elif status := _status(each):
            parts.append(f"{be} {_negated(status, each)}")
        elif each.field != "tenant" and (place := _place(each)):
            parts.append(f"{be} {place}")
        elif each.op == "is" and each.field != "id" and names and not each.negate:
            parts.append(f"{have} the {name} {listed(names, 'or', 4)}")
        else:
            parts.append(f"{meet} the condition “{read_filter(schema, object_type, each, {})}”")
    return listed(parts)


def _names(condition: Filter) -> list[str]:
    return [value.label for value in condition.values if isinstance(value, Ref)]


def _negated(words: str, condition: Filter) -> str:
    return f"not {words}" if condition.negate else words


def _status(condition: Filter) -> str | None:
    are_words = all(isinstance(value, str) for value in condition.values)
    if condition.field == "status" and condition.op == "is" and are_words:
        return listed(map(str, condition.values), "or")
    return None


def _place(condition: Filter) -> str | None:
    """`at Lisbon`, `not tagged pci`."""
    if condition.op == "is" and condition.field in _PREPOSITIONS and (names := _names(condition)):
        return _negated(f"{_PREPOSITIONS[condition.field]} {listed(names, 'or', 4)}", condition)
    return None


def _link(schema: Schema, object_type: ObjectType, condition: Filter, earlier: Sequence[Step]) -> str | None:
    """`with at least 6 devices`, `at planned sites`. None unless a few words say all that the earlier step did."""
    column = condition.values[0]
    if len(condition.values) > 1 or condition.op != "is" or not isinstance(column, Column):
        return None
    source = next((step for step in earlier if step.id == column.step), None)
    if not isinstance(source, Fetch) or source.limit or any(each.field == "id" for each in source.filters):
        return None
    source_type, name = schema.types[source.type], column.column.removesuffix(".id")
    if condition.field == "id" and column.at_least == 1 and (tie := _tie(schema, source, negate=condition.negate)):
        return tie
    if condition.field == "id" and name == link_field(schema, source_type, object_type.name):
        just_one = condition.negate and column.at_least == 2
        owned = _noun_phrase(schema, source, earlier, source_type.singular if just_one else source_type.plural)
        return owned and f"with {_how_many(column, condition.negate)}{owned}"
    if name == "id" and condition.field in _PREPOSITIONS and condition.field not in ("tag", "vrf"):
        owners = _noun_phrase(schema, source, earlier, source_type.plural)
        return owners and _negated(f"{_PREPOSITIONS[condition.field]} {owners}", condition)
    return None


def _tie(schema: Schema, source: Fetch, *, negate: bool) -> str | None:
    """What a plugin's assignments lead on to: `tied to SC-17`, `with no support contracts`."""
    via = schema.types[source.type]
    if not is_only_a_link(via) or len(source.filters) != 1:
        return None
    [only] = source.filters
    beyond = schema.types.get(via.fields[only.field].related or "") if only.field in via.fields else None
    if beyond and only.op == "empty" and only.negate:
        return f"with {'no ' if negate else ''}{beyond.plural}"
    if beyond and not only.negate and (names := _names(only)):
        return f"{'not ' if negate else ''}tied to {listed(names, 'or', 4)}"
    return None


def _how_many(column: Column, negate: bool) -> str:
    if column.at_least == 1:
        return "no " if negate else ""
    return f"at most {column.at_least - 1:,} " if negate else f"at least {column.at_least:,} "


def read_fetch(schema: Schema, step: Fetch, earlier: Mapping[str, str]) -> str:
    """`devices · site Lisbon · status offline`. `earlier` holds the readings of the steps that this one uses."""
    return " · ".join([schema.types[step.type].plural, *read_conditions(schema, step, earlier)])


def read_conditions(schema: Schema, step: Fetch, earlier: Mapping[str, str]) -> list[str]:
    readings = []
    for each in step.conditions:
        reading = read_filter(schema, schema.types[step.type], each, earlier)
        readings.append(f"{reading} ({INHERITED})" if each.inherited else reading)
    return readings


def read_order(schema: Schema, object_type: ObjectType, order: Sequence[str]) -> str:
    """`by memory, highest first`."""
    keys = []
    for key in order:
        name = spoken(object_type, key.removeprefix("-"))
        if first := extreme(schema, object_type, key):
            keys.append(f"{name}, {first} first")
        else:
            keys.append(f"{name}, in reverse" if key.startswith("-") else name)
    return "by " + ", then by ".join(keys)


def extreme(schema: Schema, object_type: ObjectType, key: str) -> str | None:
    """The word for what an order puts first, such as `highest`. None for an order of text."""
    kind = kind_of(schema, object_type, key.removeprefix("-"))
    if kind == "number":
        return "highest" if key.startswith("-") else "lowest"
    if kind in ("date", "datetime"):
        return "latest" if key.startswith("-") else "earliest"
    return None


def kind_of(schema: Schema, object_type: ObjectType, name: str) -> Kind | None:
    if name == "port_speed" and paths_of(object_type, name):
        return "number"  # the schema does not say what a circuit's ends hold
    spec = spec_of(schema, object_type, name) or object_type.filters.get(name)
    return spec.kind if spec else None


def read_filter(schema: Schema, object_type: ObjectType, condition: Filter, earlier: Mapping[str, str]) -> str:
    field, negate = condition.field, condition.negate
    name = spoken(object_type, field)
    if condition.op == "empty":
        absent, present = _PRESENCE.get(field, (f"no {name}", f"with {name}"))
        return present if negate else absent
    if len(condition.values) == 1 and isinstance(flag := condition.values[0], bool):
        return name if flag != negate else f"not {name}"
    if field == "id" and isinstance(source := condition.values[0], Column) and source.column != "id":
        owned = earlier.get(source.step, source.step)
        owned = f"({owned})" if " · " in owned else owned
        return f"without {owned}" if negate and source.at_least == 1 else f"with {_how_many(source, negate)}{owned}"

    values = listed(
        dict.fromkeys(_read_value(schema, object_type, field, v, earlier) for v in condition.values), "or", 6
    )
    operator = _operator(schema, object_type, condition)
    if field == "id" and condition.op == "is" and not all(isinstance(value, int) for value in condition.values):
        return operator + values
    if field in _FILTER_WORDS and field not in object_type.fields:
        return f"{operator}{_FILTER_WORDS[field]} {values}"
    if not filter_name(object_type, field) and (routes := carriers(schema, object_type, field)):
        parents = listed((spoken(object_type, parent) for parent, _, _ in routes), "or")
        return _negated(f"on a {parents} with {name} {values}", condition)
    return f"{name} {operator}{values}"


def _operator(schema: Schema, object_type: ObjectType, condition: Filter) -> str:
    if condition.op in _TIME_OPERATORS and kind_of(schema, object_type, condition.field) in ("date", "datetime"):
        return _negated(_TIME_OPERATORS[condition.op], condition)
    plain, negated = _OPERATORS[condition.op]
    return negated if condition.negate else plain


def _read_value(schema: Schema, object_type: ObjectType, field: str, value: Value, earlier: Mapping[str, str]) -> str:
    if isinstance(value, Ref):
        return value.label
    if isinstance(value, Column):
        source = f"({earlier.get(value.step, value.step)})"
        column = value.column.removesuffix(".id").replace("_", " ")
        if value.at_least > 1:
            return f"shared by at least {value.at_least:,} of {source}"
        return f"among {source}" if column == "id" else f"the {column} of {source}"
    if kind_of(schema, object_type, field) in ("date", "datetime") and (moment := moment_in(value)):
        return read_moment(moment)
    spec = spec_of(schema, object_type, field)
    choices = spec.choices if spec else {}
    if isinstance(value, int | float):
        return with_unit(field, value)
    return str(value) if field == "status" else choices.get(str(value), str(value))
