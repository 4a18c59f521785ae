"""Rewrite the table of what NetBox's GraphQL API has in common with its REST API. Run it inside NetBox:

    netbox shell --command "import runpy; runpy.run_path('scripts/graphql_table.py', run_name='__main__')"

Neither API's own schema says that two fields or filters of one name mean the same, and many do not. So this pairs
them by the database column that each one reads. orchestration/netbox/server/graphql/table.py describes the result.
"""

import json
import re
from contextlib import suppress
from inspect import getsource
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import FieldDoesNotExist
from django.urls import NoReverseMatch, resolve, reverse
from graphql import get_named_type
from netbox.graphql.schema import schema
from utilities.api import get_serializer_for_model

TABLE = Path(__file__).parents[1] / "orchestration/netbox/server/graphql/table.json"
APPS = ("circuits", "dcim", "ipam", "tenancy", "virtualization", "vpn", "wireless")
FURTHER_TYPES = ("extras.journalentry", "extras.tag")

Entry = list[Any]

_COLUMNS = {
    **dict.fromkeys(("BigIntegerField", "IntegerField"), "number"),
    **dict.fromkeys(("BooleanField", "CharField", "DateField", "EmailField", "SlugField", "URLField"), "plain"),
    **dict.fromkeys(("IPAddressField", "IPNetworkField"), "plain"),
    "DecimalField": "decimal",
}
_LOOKUPS = ("n", "ie", "nie", "ic", "nic", "isw", "iew", "iregex", "gt", "gte", "lt", "lte")


def definition(part: Any) -> Any:
    return part.extensions["strawberry-definition"]


def model_of(graphql_type: Any) -> Any:
    return getattr(getattr(definition(graphql_type).origin, "__strawberry_django_definition__", None), "model", None)


LISTS = {
    model_of(get_named_type(field.type)): (name, field)
    for name, field in schema._schema.query_type.fields.items()
    if name.endswith("_list")
}


def is_wanted(model: Any) -> bool:
    return model in LISTS and (model._meta.app_label in APPS or model._meta.label_lower in FURTHER_TYPES)


def column(model: Any, name: str) -> Any:
    with suppress(FieldDoesNotExist):
        return model._meta.get_field(name)
    return None


def filter_type(model: Any) -> Any:
    argument = LISTS[model][1].args.get("filters") if model in LISTS else None
    return argument and get_named_type(argument.type)


def filter_path(model: Any, names: list[str]) -> tuple[list[str], Any, Any] | None:
    """The keys by which GraphQL filters on a column, the type that it takes there, and the column."""
    keys, taken, found = [], filter_type(model), None
    for name in names:
        found = model and column(model, name)
        if found is None:
            return None
        # A filter with a resolver of its own can mean anything.
        fitting = [
            key
            for key, each in getattr(taken, "fields", {}).items()
            if definition(each).python_name == found.name and not definition(each).base_resolver
        ]
        if not fitting:
            return None
        keys.append(fitting[0])
        taken, model = get_named_type(taken.fields[fitting[0]].type), found.related_model
    return keys, taken, found


def relation_filter(model: Any, name: str) -> str | None:
    found = filter_path(model, [name])
    return found[0][0] if found and "id" in getattr(found[1], "fields", {}) else None


class Shapes:
    """Each way in which REST shows an object: whole, or with a few fields inside another."""

    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}

    def of(self, serializer: Any) -> str:
        """The name of the serializer's shape, in which a field that GraphQL cannot give is null."""
        model = serializer.Meta.model
        offered = get_named_type(LISTS[model][1].type).fields
        fields = {name: self._field(model, offered, name, field) for name, field in serializer.fields.items()}
        entry = {"type": model._meta.label_lower, "fields": fields}
        alike = [name for name, other in self.entries.items() if other["type"] == entry["type"]]
        name = next((name for name in alike if self.entries[name] == entry), f"{entry['type']} {len(alike) + 1}")
        self.entries[name] = entry
        return name

    def _field(self, model: Any, offered: dict[str, Any], name: str, field: Any) -> Entry | None:
        kind, stored = type(field).__name__, column(model, name)
        if name not in offered or stored is None:
            return _derived(model, offered, name)
        if name == "id":
            return ["number"]
        if kind in _COLUMNS and field.source == name and not definition(offered[name]).base_resolver:
            return [_COLUMNS[kind]]
        if kind == "ChoiceField":
            return ["choice" if type(field).__module__.startswith("netbox") else "plain"]
        related = get_named_type(offered[name].type)
        if kind == "ContentTypeField":
            return ["type_name"] if "app_label" in getattr(related, "fields", {}) else None
        if kind == "GFKSerializerField" and hasattr(related, "types"):
            return ["any", self._members(related), relation_filter(model, stored.ct_field)]
        if not is_wanted(stored.related_model) or model_of(related) is not stored.related_model:
            return None
        return self._relation(field, stored, relation_filter(model, name))

    def _members(self, union: Any) -> dict[str, str]:
        """The shapes of a union's types. GraphQL refuses a query in which fields of one name differ in type."""
        shapes, taken = {}, dict[str, str]()
        for member in (each for each in union.types if is_wanted(model_of(each))):
            shape = self.of(get_serializer_for_model(model_of(member))(nested=True))
            names = {*self.entries[shape]["fields"], *_columns_of_display(model_of(member))} & member.fields.keys()
            own = {name: str(member.fields[name].type) for name in names}
            if all(taken.get(name, own[name]) == own[name] for name in own):
                shapes[member.name], taken = shape, taken | own
        return shapes

    def _relation(self, field: Any, stored: Any, key: str | None) -> Entry | None:
        kind, is_many = type(field).__name__, stored.many_to_many or stored.one_to_many
        if (key is None and (is_many or stored.null)) or field.source != stored.name:
            return None  # nothing would tell a hidden object from none
        if kind == "PrimaryKeyRelatedField":
            return ["one_id", None, key]
        if kind == "ManyRelatedField" and hasattr(field.child_relation, "serializer"):
            inner = field.child_relation.serializer(nested=field.child_relation.nested)
        else:
            inner = getattr(field, "child", field)
        is_brief = hasattr(inner, "Meta") and (getattr(inner, "nested", False) or "Nested" in type(inner).__name__)
        return ["many" if is_many else "one", self.of(inner), key] if is_brief else None


def _derived(model: Any, offered: dict[str, Any], name: str) -> Entry | None:
    """A field that is no column."""
    if name == "display":
        return _display(model, offered)
    source = {"url": "id", "custom_fields": name, "primary_ip": "primary_ip4", "parent_device": "parent_bay"}.get(name)
    return [name] if source in offered else None


def _display(model: Any, offered: dict[str, Any]) -> Entry:
    returned = re.fullmatch(r"def __str__\(self\):\s+return (?:str\()?self\.(\w+)\)?", getsource(model.__str__).strip())
    if returned and returned[1] in offered and str(offered[returned[1]].type) == "String!":
        return ["copy", returned[1]]
    return ["display", [name for name in _columns_of_display(model) if name in offered]]


def _columns_of_display(model: Any) -> list[str]:
    """NetBox loads only the columns that a query selects, and makes one more query a row for any other."""
    used = {name for base in model.__mro__ for name in _names_in(vars(base).get("__str__"))}
    used |= {name for each in used for name in _names_in(getattr(getattr(model, each, None), "fget", None))}
    return sorted(name for name in used if (each := column(model, name)) and not each.is_relation)


def _names_in(function: Any) -> tuple[str, ...]:
    return tuple(function.__code__.co_names) if hasattr(function, "__code__") else ()


def filter_entry(model: Any, rest_filter: Any, enums: dict[str, dict[str, str]]) -> Entry | None:
    """Only for a filter that compares one column of the object, or of one object that it points at."""
    if rest_filter.method or rest_filter.exclude or rest_filter.lookup_expr not in ("exact", "iexact"):
        return None
    kind, names = type(rest_filter).__name__, rest_filter.field_name.split("__")
    if kind == "ModelMultipleChoiceFilter" and len(names) > 1 and names[-1] in ("id", "pk"):
        names.pop()
    steps = [filter_path(model, names[: length + 1]) for length in range(len(names))]
    if not (last := steps[-1]) or any(step[2].many_to_many or step[2].one_to_many for step in steps if step):
        return None
    keys, taken, stored = last
    if kind == "ModelMultipleChoiceFilter":
        by_id = rest_filter.extra.get("to_field_name", "id") in ("id", "pk") and is_wanted(stored.related_model)
        is_whole = not rest_filter.extra["queryset"].query.where
        related = stored.related_model._meta.label_lower if by_id else None
        return ["relation", keys, related] if by_id and is_whole and "id" in getattr(taken, "fields", {}) else None
    if kind in ("ContentTypeFilter", "MultiValueContentTypeFilter") and taken.name == "ContentTypeFilter":
        return ["type_name", keys, None]
    if kind == "MultipleChoiceFilter" and taken.name.endswith("EnumBaseFilterLookup"):
        enum = get_named_type(taken.fields["exact"].type)
        enums[enum.name] = {str(each.value): name for name, each in enum.values.items()}
        return ["choice", keys, enum.name]
    is_text = stored.get_internal_type() in ("CharField", "SlugField", "TextField") and taken.name == "StrFilterLookup"
    if kind == "MultiValueCharFilter" and is_text:
        return ["text", keys, "ie" if rest_filter.lookup_expr == "iexact" else ""]
    pairs = {
        ("BooleanFilter", "BoolFilterLookup"): "boolean",
        ("MultiValueNumberFilter", "IDComparisonFilterLookup"): "number",
        ("MultiValueNumberFilter", "IntegerLookup"): "integer",
        ("MultiValueNumberFilter", "ID"): "single_id",
    }
    return [pairs[kind, taken.name], keys, None] if (kind, taken.name) in pairs else None


def type_entry(model: Any, shapes: Shapes, enums: dict[str, dict[str, str]]) -> dict[str, Any] | None:
    try:
        view = resolve(reverse(f"{model._meta.app_label}-api:{model._meta.model_name}-list")).func.cls
    except NoReverseMatch:
        return None
    ours, theirs = view.queryset.query, model._default_manager.all().query
    is_in_one_order = (ours.order_by or model._meta.ordering) == (theirs.order_by or model._meta.ordering)
    if ours.where or not is_in_one_order or not filter_type(model):
        print(f"Left out {model._meta.label_lower}: its two lists differ.")
        return None
    known = view.filterset_class.get_filters()
    filters = {
        name: [*entry, " ".join(lookup for lookup in _LOOKUPS if f"{name}__{lookup}" in known)]
        for name, rest_filter in known.items()
        if "__" not in name and (entry := filter_entry(model, rest_filter, enums))
    }
    shape = shapes.of(view.serializer_class())
    return {"list": LISTS[model][0], "filter_type": filter_type(model).name, "shape": shape, "filters": filters}


def main() -> None:
    shapes, enums = Shapes(), dict[str, dict[str, str]]()
    models = filter(is_wanted, LISTS)
    types = {model._meta.label_lower: entry for model in models if (entry := type_entry(model, shapes, enums))}
    sections = {"types": types, "shapes": shapes.entries, "enums": enums}
    lines = [f'"version":"{settings.RELEASE.version}"']
    for title, section in sections.items():  # one entry a line, so that a new release gives a readable diff
        entries = (f'"{key}":{json.dumps(section[key], separators=(",", ":"))}' for key in sorted(section))
        lines.append(f'"{title}":{{\n' + ",\n".join(entries) + "\n}")
    TABLE.write_text("{" + ",\n".join(lines) + "}\n")
    print(f"Wrote {len(types)} types of NetBox {settings.RELEASE.version} to {TABLE}")


if __name__ == "__main__":
    main()
