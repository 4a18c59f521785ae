"""Gives objects from NetBox 4.0 to 4.6 the fields that they have in 4.7."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from orchestration.netbox.schema.types import FieldSpec, Object, ObjectType, Schema


class Derived(NamedTuple):
    """A field of 4.7, and how to make it from older ones."""

    spec: FieldSpec
    sources: tuple[str, ...]
    make: Callable[..., Any]


def _generic(name: str, type_field: str, id_field: str, **sources: str) -> dict[str, Derived]:
    """A link to an object of any type, which was once a field for each type."""

    def target(*values: Object | None) -> Object | None:
        return next(filter(None, values), None)

    def target_type(*values: Object | None) -> str | None:
        return next((type_ for type_, value in zip(sources.values(), values, strict=True) if value), None)

    return {
        name: Derived(FieldSpec("object"), tuple(sources), target),
        type_field: Derived(FieldSpec("text"), tuple(sources), target_type),
        id_field: Derived(FieldSpec("number"), tuple(sources), lambda *values: (target(*values) or {}).get("id")),
    }


_SCOPE = _generic("scope", "scope_type", "scope_id", site="dcim.site")
_PORT_MAPPINGS = Derived(
    FieldSpec("json"), ("protocol", "ports"), lambda protocol, ports: [f"{protocol['value']}/{port}" for port in ports]
)
_DERIVED: dict[str, dict[str, Derived]] = {
    "circuits.circuittermination": _generic(
        "termination",
        "termination_type",
        "termination_id",
        site="dcim.site",
        provider_network="circuits.providernetwork",
    ),
    "dcim.frontport": {
        "positions": Derived(FieldSpec("number"), (), lambda: 1),
        "rear_ports": Derived(
            FieldSpec("json"),
            ("rear_port", "rear_port_position"),
            lambda port, position: [{"position": 1, "rear_port": port["id"], "rear_port_position": position}],
        ),
    },
    "ipam.iprange": {"mark_populated": Derived(FieldSpec("boolean"), (), lambda: True)},
    "ipam.prefix": _SCOPE,
    "ipam.service": {
        **_generic(
            "parent",
            "parent_object_type",
            "parent_object_id",
            device="dcim.device",
            virtual_machine="virtualization.virtualmachine",
        ),
        "port_mappings": _PORT_MAPPINGS,
    },
    "ipam.servicetemplate": {"port_mappings": _PORT_MAPPINGS},
    "ipam.vlangroup": {"vid_ranges": Derived(FieldSpec("json"), ("min_vid", "max_vid"), lambda *ends: [list(ends)])},
    "tenancy.contact": {
        "groups": Derived(FieldSpec("objects", "tenancy.contactgroup"), ("group",), lambda one: [one] if one else [])
    },
    "virtualization.cluster": _SCOPE,
}
_GIGABYTES_IN_4_0 = {"virtualization.virtualmachine": "disk", "virtualization.virtualdisk": "size"}


def release(version: str) -> tuple[int, ...]:
    """(4, 7) for "4.7.3-Docker"; empty for an unknown version."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def modern_schema(schema: Schema) -> Schema:
    types = {}
    for name, object_type in schema.types.items():
        fields = {key: derived.spec for key, derived in _DERIVED.get(name, {}).items()} | object_type.fields
        filters = dict(object_type.filters)
        for key in filters.keys() & {"tag", "tag_id"}:
            if "n" in filters[key].lookups:
                filters[key] = replace(filters[key], lookups=filters[key].lookups | {"any"})
        if release(schema.version) == (4, 0):
            filters.pop(_GIGABYTES_IN_4_0.get(name, ""), None)  # it would compare megabytes with gigabytes
        types[name] = replace(object_type, fields=fields, filters=filters)
    return replace(schema, types=types)


def fields_to_send(version: str, object_type: ObjectType, fields: list[str]) -> list[str]:
    """`fields` and the older ones behind them. NetBox drops whichever it does not have."""
    derived = _DERIVED.get(object_type.name, {}) if release(version) < (4, 7) else {}
    return sorted({*fields, *(source for name in fields if name in derived for source in derived[name].sources)})


def modernise(version: str, object_type: ObjectType, fields: list[str], objects: list[Object]) -> None:
    derived = {name: how for name, how in _DERIVED.get(object_type.name, {}).items() if name in fields}
    size = _GIGABYTES_IN_4_0.get(object_type.name) if release(version) == (4, 0) else None
    selects = [custom for custom in object_type.custom_fields.values() if custom.spec.kind == "choice"]
    for item in objects:
        for name, how in derived.items():
            if name not in item and all(source in item for source in how.sources):
                item[name] = how.make(*(item[source] for source in how.sources))
        if size and item.get(size):
            item[size] *= 1000
        for custom in selects if "custom_fields" in item else ():
            if value := item["custom_fields"].get(custom.name):
                item["custom_fields"][custom.name] = _labelled(value, custom.spec.choices)


def _labelled(value: Any, labels: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_labelled(one, labels) for one in value]
    return value if isinstance(value, dict) else {"value": value, "label": labels.get(value, value)}
