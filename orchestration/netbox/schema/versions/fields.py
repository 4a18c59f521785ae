"""Gives objects from older releases the fields that they have in 4.7, and takes away those that it has retired."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

from orchestration.netbox.schema.types import CHANGES, FieldSpec, Object, ObjectType
from orchestration.netbox.schema.versions.releases import DISK_IN_MEGABYTES, NEWEST_SHAPES, is_before, may_be_before

MEGABYTES_IN_A_GIGABYTE = 1000  # as NetBox's own upgrade converts them
_DISK_FIELDS = {"virtualization.virtualmachine": "disk", "virtualization.virtualdisk": "size"}
_TERMINATION = "circuits.circuittermination"


class Derived(NamedTuple):
    """A field of 4.7, and how to make it from older ones."""

    spec: FieldSpec | None  # None if it is that of its one source
    sources: tuple[str, ...]
    make: Callable[..., Any]
    retires_sources: bool = True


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


def _as_list(value: Any) -> list[Any]:
    return [value] if value else []


def _logged_name(display: str, type_name: str, action: Object, user: str) -> str:
    """`10.0.0.1/24` from "IPAM | IP address 10.0.0.1/24 deleted by ana".

    A type whose title is not its model's name, as in a translated NetBox, stays in front of the name.
    """
    title_and_name = display.split(" | ", 1)[-1].removesuffix(f" {action['label'].lower()} by {user}")
    words = title_and_name.split(" ")
    beginnings = enumerate(accumulate(word.lower() for word in words[:-1]), start=1)
    title_length = max((count for count, joined in beginnings if type_name.endswith(joined)), default=0)
    return " ".join(words[title_length:])


_SCOPE = _generic("scope", "scope_type", "scope_id", site="dcim.site")
_PORT_MAPPINGS = Derived(
    FieldSpec("json"),
    ("protocol", "ports"),
    lambda protocol, ports: [f"{protocol['value']}/{port}" for port in ports],
    retires_sources=False,
)
_MAC_ADDRESSES = Derived(FieldSpec("json"), ("mac_address",), _as_list, retires_sources=False)
_DERIVED: dict[str, dict[str, Derived]] = {
    "circuits.circuitgroupassignment": _generic("member", "member_type", "member_id", circuit="circuits.circuit"),
    _TERMINATION: _generic(
        "termination",
        "termination_type",
        "termination_id",
        site="dcim.site",
        provider_network="circuits.providernetwork",
    ),
    CHANGES: {
        "object_repr": Derived(
            FieldSpec("text"),
            ("display", "changed_object_type", "action", "user_name"),
            _logged_name,
            retires_sources=False,
        )
    },
    "dcim.frontport": {
        "positions": Derived(FieldSpec("number"), (), lambda: 1),
        "rear_ports": Derived(
            FieldSpec("json"),
            ("rear_port", "rear_port_position"),
            lambda port, position: [{"position": 1, "rear_port": port["id"], "rear_port_position": position}],
        ),
    },
    "dcim.interface": {"mac_addresses": _MAC_ADDRESSES},
    "dcim.rack": {"form_factor": Derived(None, ("type",), lambda value: value)},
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
    "tenancy.contact": {"groups": Derived(FieldSpec("objects", "tenancy.contactgroup"), ("group",), _as_list)},
    "virtualization.cluster": _SCOPE,
    "virtualization.vminterface": {"mac_addresses": _MAC_ADDRESSES},
}


def modern_fields(object_type: ObjectType) -> dict[str, FieldSpec]:
    own = object_type.fields
    lacking = {
        name: how
        for name, how in _DERIVED.get(object_type.name, {}).items()
        if name not in own and own.keys() >= set(how.sources)
    }
    retired = {source for how in lacking.values() if how.retires_sources for source in how.sources}
    kept = {name: spec for name, spec in own.items() if name not in retired}
    return kept | {name: how.spec or own[how.sources[0]] for name, how in lacking.items()}


def field_in_gigabytes(version: str, type_name: str) -> str | None:
    return _DISK_FIELDS.get(type_name) if is_before(version, DISK_IN_MEGABYTES) else None


def fields_to_send(version: str, object_type: ObjectType, fields: list[str]) -> list[str]:
    """`fields` and the older ones behind them. NetBox drops whichever it does not have."""
    derived = _DERIVED.get(object_type.name, {}) if may_be_before(version, NEWEST_SHAPES) else {}
    return sorted({*fields, *(source for name in fields if name in derived for source in derived[name].sources)})


def modernise(version: str, object_type: ObjectType, fields: list[str], objects: list[Object]) -> None:
    derived = {name: how for name, how in _DERIVED.get(object_type.name, {}).items() if name in fields}
    ends = [name for name in fields if object_type.fields[name].related == _TERMINATION]
    selects = [custom for custom in object_type.custom_fields.values() if custom.spec.kind == "choice"]
    has_gigabytes = is_before(version, DISK_IN_MEGABYTES)
    for item in objects:
        if derived:
            _derive(item, derived)
        for end in filter(None, map(item.get, ends)):
            _derive(end, _DERIVED[_TERMINATION])
        if has_gigabytes:
            _disk_to_megabytes(object_type.name, item)
        for custom in selects if "custom_fields" in item else ():
            if value := item["custom_fields"].get(custom.name):
                item["custom_fields"][custom.name] = _labelled(value, custom.spec.choices)


def _derive(item: Object, derived: dict[str, Derived]) -> None:
    lacking = {name: how for name, how in derived.items() if name not in item and item.keys() >= set(how.sources)}
    item |= {name: how.make(*(item[source] for source in how.sources)) for name, how in lacking.items()}
    for source in {source for how in lacking.values() if how.retires_sources for source in how.sources}:
        del item[source]


def _disk_to_megabytes(type_name: str, item: Object) -> None:
    if type_name == CHANGES:
        for snapshot in filter(None, map(item.get, ("prechange_data", "postchange_data"))):
            _disk_to_megabytes(item["changed_object_type"], snapshot)
    elif (field := _DISK_FIELDS.get(type_name)) and item.get(field):
        item[field] *= MEGABYTES_IN_A_GIGABYTE


def _labelled(value: Any, labels: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_labelled(one, labels) for one in value]
    return value if isinstance(value, dict) else {"value": value, "label": labels.get(value, value)}
