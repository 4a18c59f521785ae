"""Adds custom fields to a schema. NetBox's OpenAPI document leaves them out."""

import operator
from collections.abc import Callable
from dataclasses import replace

from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.schema.types import (
    ORDERED_LOOKUPS,
    TEXT_LOOKUPS,
    CustomField,
    FieldSpec,
    FilterSpec,
    Kind,
    Object,
    Schema,
)
from orchestration.text.wording import capitalised

KINDS: dict[str, Kind] = {
    "text": "text",
    "longtext": "text",
    "url": "text",
    "integer": "number",
    "decimal": "number",
    "boolean": "boolean",
    "date": "date",
    "datetime": "datetime",
    "select": "choice",
    "multiselect": "choice",
    "object": "object",
    "multiobject": "objects",
}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "": operator.eq,
    "ie": operator.eq,
    "ic": operator.contains,
    "isw": str.startswith,
    "iew": str.endswith,
}


def choices_by_set(choice_sets: list[Object]) -> dict[int, dict[str, str]]:
    # A set built on base choices (airports, countries) does not list them, so its values go unchecked.
    return {
        entry["id"]: {str(value): str(label) for value, label in entry["extra_choices"] or []}
        for entry in choice_sets
        if not entry.get("base_choices")
    }


def with_custom_fields(schema: Schema, definitions: list[Object], choice_sets: list[Object]) -> Schema:
    types, choices = dict(schema.types), choices_by_set(choice_sets)
    for definition in definitions:
        name = definition["name"]
        if is_secret("", name):
            continue
        spec = FieldSpec(
            KINDS.get(definition["type"]["value"], "json"),
            definition.get("related_object_type"),
            choices.get((definition.get("choice_set") or {}).get("id", 0), {}),
        )
        custom = CustomField(name, definition.get("label") or capitalised(name.replace("_", " ")), spec)
        filter_ = _filter(definition, spec)
        for owner in filter(None, map(types.get, definition["object_types"])):
            types[owner.name] = replace(
                owner,
                custom_fields={**owner.custom_fields, name: custom},
                filters={**owner.filters, f"cf_{name}": filter_} if filter_ else owner.filters,
            )
    return replace(schema, types=types)


def _filter(definition: Object, spec: FieldSpec) -> FilterSpec | None:
    logic = definition["filter_logic"]["value"]
    if logic == "disabled" or spec.kind == "json":
        return None
    if spec.kind == "boolean":
        return FilterSpec("boolean", many=False)
    if spec.kind == "text":
        return FilterSpec("text", TEXT_LOOKUPS, loose=logic == "loose")
    if spec.kind == "choice":
        lookups = TEXT_LOOKUPS if definition["type"]["value"] == "select" else frozenset({"n", "empty"})
        return FilterSpec("choice", lookups, spec.choices)
    if spec.kind in ("object", "objects"):
        return FilterSpec("number", frozenset({"n", "empty"} if spec.kind == "object" else ()))
    return FilterSpec(spec.kind, ORDERED_LOOKUPS)


def text_matches(text: str | None, lookup: str, values: list[str]) -> bool:
    """A text lookup, for the loose custom fields on which NetBox has only a substring match."""
    if lookup == "empty":
        return (text in (None, "", [])) == (values == ["true"])
    test = _TEXT_TESTS[lookup.removeprefix("n")]
    found = any(test(text.casefold(), value.casefold()) for value in values) if text else "null" in values
    return not found if lookup.startswith("n") else found
