"""Adds the fields of custom object types to a schema. The OpenAPI document has only those that all of them share."""

import re
from dataclasses import replace

from orchestration.netbox.schema.custom_fields import KINDS, choices_by_set
from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.schema.types import FieldSpec, FilterSpec, Object, ObjectType, Schema

DEFINITIONS = "netbox_custom_objects.customobjecttype"
FIELD_DEFINITIONS = "netbox_custom_objects.customobjecttypefield"
DEFINITION_FIELDS = ["object_type_name", "display_expression", "fields"]


def with_custom_objects(schema: Schema, definitions: list[Object], choice_sets: list[Object]) -> Schema:
    types, choices = dict(schema.types), choices_by_set(choice_sets)
    for definition in definitions:
        object_type = types.pop(definition["object_type_name"], None)
        if object_type and not _is_shown_by_a_secret(object_type, definition):
            types[object_type.name] = _defined(object_type, definition["fields"], choices)
    return replace(schema, types=types, withheld=frozenset(schema.types.keys() - types.keys()))


def _is_shown_by_a_secret(object_type: ObjectType, definition: Object) -> bool:
    shown = re.findall(r"\w+", definition.get("display_expression") or "")
    shown += [field["name"] for field in definition["fields"] if field["primary"]]
    return any(is_secret(object_type.name, name) for name in shown)


def _defined(object_type: ObjectType, definitions: list[Object], choices: dict[int, dict[str, str]]) -> ObjectType:
    assert object_type.plugin
    fields, filters = dict(object_type.fields), {"id": FilterSpec("number"), "q": FilterSpec("text", many=False)}
    identifiers, labels, narrowed = [], {}, {}
    for field in sorted(definitions, key=lambda field: (field.get("weight", 0), field["id"])):
        name, kind = field["name"], KINDS.get(field["type"], "json")
        if is_secret(object_type.name, name) or is_secret(object_type.name, field["label"]):
            continue
        if field["type"] == "coordinates":
            fields |= dict.fromkeys([f"{name}_latitude", f"{name}_longitude"], FieldSpec("number"))
            continue
        related = field["related_object_type"]
        fields[name] = FieldSpec(kind, related and _type_name(related), choices.get(field["choice_set"], {}))
        for target in field.get("related_object_types") or ():
            fields[f"{name}_{target['model']}"] = FieldSpec(kind, _type_name(target))
            narrowed[f"{name}_{target['model']}"] = name
        if field["label"]:
            labels[name] = field["label"]
        if kind == "text" and (field["primary"] or field["unique"]):
            identifiers.append(name)
        if kind == "object" and related:
            filters[f"{name}_id"] = FilterSpec("number", many=False)
        elif kind == "text" and field["filter_logic"] == "loose":
            filters[name] = FilterSpec("text", frozenset({"ic"}), many=False, loose=True)
    plugin = replace(
        object_type.plugin, identifiers=(*identifiers, "display"), labels=labels, narrowed=narrowed, is_defined=True
    )
    return replace(object_type, fields=fields, filters=filters, plugin=plugin)


def _type_name(related: Object) -> str:
    return f"{related['app_label']}.{related['model']}"
