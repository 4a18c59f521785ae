"""What an older release does in another way, or not at all."""

from collections.abc import Iterator

from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import Object, ObjectType, Schema
from orchestration.netbox.schema.versions.releases import NEWEST_SHAPES, is_before

_MAC = "dcim.macaddress"
_INTERFACES = ("dcim.interface", "virtualization.vminterface")


def macs_are_objects(schema: Schema) -> bool:
    """Before 4.2, an interface has one MAC, in a field of its own."""
    return _MAC in schema.types


def mac_types(schema: Schema) -> tuple[str, ...]:
    """The types whose `mac_address` fields hold all the MACs."""
    return (_MAC,) if macs_are_objects(schema) else _INTERFACES


def fills_its_prefix(ip_range: Object) -> bool:
    """Before 4.3, a prefix counts each range in it as used, and offers none of its addresses. The range itself does."""
    return "mark_populated" not in ip_range


def knows_its_front_ports(rear_port: Object) -> bool:
    """Before 4.5, only a front port records the mapping."""
    return "front_ports" in rear_port


def later_types(schema: Schema) -> Iterator[ObjectType]:
    """The types of 4.7 that this NetBox does not record in any way."""
    return (each for name, each in _newest_types(schema).items() if name not in schema.types and name != _MAC)


def later_fields(schema: Schema, type_name: str) -> list[str]:
    """The fields that a type has in 4.7, and not in this NetBox."""
    newest = _newest_types(schema).get(type_name)
    return [name for name in newest.fields if name not in schema.types[type_name].fields] if newest else []


def _newest_types(schema: Schema) -> dict[str, ObjectType]:
    return bundled_schema().types if is_before(schema.version, NEWEST_SHAPES) else {}
