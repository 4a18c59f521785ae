"""What follows from the fields of a plugin's type: its identifiers, its links, and the filters that can be checked."""

import re
from collections import Counter
from dataclasses import replace

from orchestration.netbox.schema.types import (
    ORDERED_LOOKUPS,
    TEXT_LOOKUPS,
    FieldSpec,
    FilterSpec,
    Kind,
    ObjectType,
    Plugin,
    Schema,
)

_IDENTIFIER = re.compile(r"name|fqdn|slug|model|sku|cid|serial|asset_tag|(\w+_)?(number|code)|\w+_id")
_NOT_IDENTIFIERS = re.compile(r".*(postal|zip|country|phone|fax|colou?r).*")
_NOT_FILTERED = ("url", "display_url", "custom_fields")
_LOOKUPS: dict[Kind, frozenset[str]] = {
    "text": TEXT_LOOKUPS,
    "choice": frozenset({"n", "empty"}),
    "boolean": frozenset({"empty"}),
    "number": ORDERED_LOOKUPS,
    "date": ORDERED_LOOKUPS,
    "datetime": ORDERED_LOOKUPS,
}


def with_plugin_types(schema: Schema) -> Schema:
    """Comes last, after custom fields and custom objects."""
    nouns = Counter(each.singular.casefold() for each in schema.types.values())
    types = dict(schema.types)
    for object_type in schema.types.values():
        if plugin := object_type.plugin:
            links = _generic_links(schema, object_type)
            fields = object_type.fields | {name: spec for name, (_, spec) in links.items()}
            plugin = replace(
                plugin,
                listed=object_type.filters,
                identifiers=tuple(dict.fromkeys([*_identifiers(object_type), *plugin.identifiers])),
                narrowed=plugin.narrowed | {name: stem for name, (stem, _) in links.items()},
            )
            whole = replace(object_type, fields=fields, plugin=plugin)
            whole = replace(whole, filters=_checkable_filters(whole))
            types[whole.name] = _told_apart(whole, plugin) if nouns[whole.singular.casefold()] > 1 else whole
    return replace(schema, types=types)


def generic_links(object_type: ObjectType) -> list[str]:
    """The links to an object of any type, each kept as a type and an id: `assigned_object`."""
    stems = (name.removesuffix("_id") for name in object_type.fields if name.endswith("_id"))
    return [stem for stem in stems if f"{stem}_type" in object_type.fields]


def _told_apart(object_type: ObjectType, plugin: Plugin) -> ObjectType:
    singular, plural = (f"{plugin.name} {noun}" for noun in (object_type.singular, object_type.plural))
    return replace(object_type, singular=singular, plural=plural, plugin=replace(plugin, shares_its_noun=True))


def _identifiers(object_type: ObjectType) -> list[str]:
    texts = [name for name, spec in object_type.fields.items() if spec.kind == "text"]
    found = [name for name in texts if _IDENTIFIER.fullmatch(name) and not _NOT_IDENTIFIERS.fullmatch(name)]
    return found or [name for name in texts if name == "value"]


def _generic_links(schema: Schema, object_type: ObjectType) -> dict[str, tuple[str, FieldSpec]]:
    """A field for each type that a generic link can lead to. Only filters such as `device_type_id` tell which."""
    stems = generic_links(object_type)
    if len(stems) != 1:
        return {}
    by_model = {name.partition(".")[2]: name for name, each in schema.types.items() if not each.plugin}
    names = (key.removesuffix("_id") for key in object_type.filters if key.endswith("_id"))
    return {
        name: (stems[0], FieldSpec("object", target))
        for name in names
        if name not in object_type.fields and (target := by_model.get(name.replace("_", "")))
        if not target.startswith(("core.", "extras.", "users."))
    }


def _checkable_filters(object_type: ObjectType) -> dict[str, FilterSpec]:
    """A filter for each field, whether the plugin has one or not, and for nothing else: only those can be checked."""
    specs = {name: spec for name, spec in object_type.fields.items() if name not in _NOT_FILTERED}
    specs |= {f"cf_{name}": custom.spec for name, custom in object_type.custom_fields.items()}
    filters = {"q": FilterSpec("text", many=False)}
    for name, spec in specs.items():
        if name == "tags":
            filters["tag"] = FilterSpec("text", frozenset({"n", "any"}))
            filters["tag_id"] = FilterSpec("number", frozenset({"n", "any"}))
        elif spec.kind in _LOOKUPS:
            filters[name] = FilterSpec(spec.kind, _LOOKUPS[spec.kind], spec.choices)
        elif spec.related:
            filters[name if name.startswith("cf_") else f"{name}_id"] = FilterSpec("number", frozenset({"n", "empty"}))
    return filters
