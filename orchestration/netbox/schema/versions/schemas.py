"""Makes an older release's schema read as that of 4.7, and marks the filters that it offers and gets wrong."""

from dataclasses import replace
from typing import Any

from orchestration.netbox.schema.types import CHANGES, FilterSpec, Object, ObjectType, Schema
from orchestration.netbox.schema.versions.fields import field_in_gigabytes, modern_fields
from orchestration.netbox.schema.versions.releases import (
    EMPTY_CUSTOM_FIELDS_FOUND,
    UNSET_CUSTOM_FIELDS_NEGATED,
    may_be_before,
)

OBJECT_TYPES = "core.objecttype"
_RENAMED = {"extras.objectchange": CHANGES, "extras.objecttype": OBJECT_TYPES}


def with_modern_type_names(condensed: dict[str, Any]) -> dict[str, Any]:
    """Where a release serves a type under both names, the newer one is kept."""
    types = condensed["types"]
    moved = {_RENAMED[name]: entry for name, entry in types.items() if name in _RENAMED}
    return condensed | {"types": moved | {name: entry for name, entry in types.items() if name not in _RENAMED}}


def modern_schema(schema: Schema) -> Schema:
    types = {
        name: replace(each, fields=modern_fields(each), filters=_modern_filters(schema.version, each))
        for name, each in schema.types.items()
    }
    return replace(schema, types=types)


def _modern_filters(version: str, object_type: ObjectType) -> dict[str, FilterSpec]:
    filters = dict(object_type.filters)
    for key in filters.keys() & {"tag", "tag_id"}:
        if "n" in filters[key].lookups:
            filters[key] = replace(filters[key], lookups=filters[key].lookups | {"any"})
    if size := field_in_gigabytes(version, object_type.name):
        filters.pop(size, None)  # it would compare megabytes with gigabytes
    return filters


def needs_type_ids(schema: Schema) -> bool:
    return any(map(_filters_by_type_id, schema.types.values()))


def with_sound_filters(schema: Schema, object_types: list[Object]) -> Schema:
    """For a schema that has its custom fields. `object_types` are NetBox's own, if `needs_type_ids`."""
    type_ids = {f"{item['app_label']}.{item['model']}": str(item["id"]) for item in object_types}
    type_ids |= {new: type_ids[old] for old, new in _RENAMED.items() if old in type_ids and new not in type_ids}
    types = {}
    for name, object_type in schema.types.items():
        filters = dict(object_type.filters)
        for key in _filters_by_type_id(object_type):
            spec = filters.pop(key)
            if type_ids:
                filters[key] = replace(spec, kind="text", sent_as=type_ids)
        for key in filters.keys() & {f"cf_{custom}" for custom in object_type.custom_fields}:
            filters[key] = replace(filters[key], unsound=_unsound_on_custom_fields(schema.version, filters[key]))
        types[name] = replace(object_type, filters=filters)
    return replace(schema, types=types)


def _filters_by_type_id(object_type: ObjectType) -> list[str]:
    """Those that take a name such as dcim.device in 4.7, and its number in this release."""
    return [key for key, spec in object_type.filters.items() if key.endswith("_object_type") and spec.kind == "number"]


def _unsound_on_custom_fields(version: str, spec: FilterSpec) -> frozenset[str]:
    unsound: set[str] = set()
    if may_be_before(version, EMPTY_CUSTOM_FIELDS_FOUND):
        unsound.add("empty")  # it matches nothing, or is rejected
    if may_be_before(version, UNSET_CUSTOM_FIELDS_NEGATED):
        unsound |= {lookup for lookup in spec.lookups if lookup.startswith("n")}  # they drop objects with no value
    return frozenset(unsound)
