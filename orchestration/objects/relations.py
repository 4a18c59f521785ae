"""How objects of one type are found by an object of another."""

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.plugin_links import PASS_ON
from orchestration.objects.type_names import ADDRESS, DEVICE, INTERFACE, MODULE, SITE, VLAN_GROUP, VM

# NetBox's filter names for relations that are not, or not always, fields.
FILTER_TYPES = {
    "site": SITE,
    "region": "dcim.region",
    "site_group": "dcim.sitegroup",
    "location": "dcim.location",
    "rack": "dcim.rack",
    "device": DEVICE,
    "virtual_machine": VM,
    "virtual_chassis": "dcim.virtualchassis",
    "interface": "dcim.interface",
    "vminterface": "virtualization.vminterface",
    "device_role": "dcim.devicerole",
    "device_type": "dcim.devicetype",
    "manufacturer": "dcim.manufacturer",
    "tenant": "tenancy.tenant",
    "tenant_group": "tenancy.tenantgroup",
    "cluster": "virtualization.cluster",
    "cluster_group": "virtualization.clustergroup",
    "cluster_type": "virtualization.clustertype",
    "provider": "circuits.provider",
    "provider_network": "circuits.providernetwork",
    "vlan": "ipam.vlan",
    "tag": "extras.tag",
    "contact": "tenancy.contact",
}
PLACES = frozenset({"site", "region", "site_group", "location", "rack"})

# The objects that pass their place, tenant or kind on to their parts, where NetBox has no filter for it.
_CARRIERS: dict[str, tuple[tuple[str, ...], frozenset[str] | None]] = {
    ADDRESS: (("device", "virtual_machine"), None),
    "dcim.macaddress": (("device", "virtual_machine"), None),
    "ipam.service": (("device", "virtual_machine"), None),
    VM: (("device",), PLACES),
    "virtualization.vminterface": (("virtual_machine",), None),
    "virtualization.virtualdisk": (("virtual_machine",), None),
    "dcim.powerfeed": (("power_panel",), PLACES),
}
# Fields that point at a type without saying that the object belongs to it.
_NOT_BELONGING = frozenset({"qinq_svlan", "untagged_vlan", "tagged_vlans", "bridge", "default_platform", "master"})


def filter_name(object_type: ObjectType, field: str) -> str | None:
    """The filter that takes ids for a relation."""
    if f"{field}_id" in object_type.filters:
        return f"{field}_id"
    if field == "groups" and field in object_type.fields:
        return filter_name(object_type, "group")
    return field if field in ("id", "contact") and field in object_type.filters else None


def related_type(object_type: ObjectType, field: str) -> str | None:
    """The type that a filter's values name, if it is a relation."""
    if field in ("id", "ancestor"):
        return object_type.name
    if field.startswith("cf_") and (custom := object_type.custom_fields.get(field.removeprefix("cf_"))):
        return custom.spec.related
    spec = object_type.fields.get(field)
    if spec is None or (spec.kind == "object" and not spec.related):  # no field, or one that can be of several types
        return FILTER_TYPES.get(field)
    return spec.related


def link_field(schema: Schema, object_type: ObjectType, target: str) -> str | None:
    """The field of a `Filter` that selects objects of `object_type` by an object of type `target`."""
    if target == object_type.name:
        return "ancestor" if filter_name(object_type, "ancestor") else None
    own = [name for name, spec in object_type.fields.items() if spec.related == target and name not in _NOT_BELONGING]
    usual = [name for name, related in FILTER_TYPES.items() if related == target == related_type(object_type, name)]
    if target == "extras.tag":
        return "tag" if "tag" in object_type.filters else None
    if (object_type.name, target) == (VLAN_GROUP, SITE):
        return "site"  # by its scope
    direct = (name for name in (*own, *usual) if filter_name(object_type, name))
    return next(direct, None) or next((name for name in usual if carriers(schema, object_type, name)), None)


def _parents_of_a_plugins(schema: Schema, object_type: ObjectType, field: str) -> tuple[str, ...]:
    """Any of them can be missing: an asset is in a device, or else in a store room."""
    related = {name: schema.types.get(spec.related or "") for name, spec in object_type.fields.items()}
    if field == "manufacturer":
        return tuple(name for name, each in related.items() if each and field in each.fields)
    kinds = (SITE, *PASS_ON["site"], MODULE, INTERFACE) if field in PLACES else (DEVICE, VM)
    return tuple(name for name, each in related.items() if each and each.name in kinds)


def carriers(schema: Schema, object_type: ObjectType, field: str) -> list[tuple[str, str, str]]:
    """For a relation with no filter: each parent's field on this type, the parent's type, and the field there."""
    parents, passed_on = _CARRIERS.get(object_type.name, (("device",), None))
    if object_type.plugin:
        parents, passed_on = _parents_of_a_plugins(schema, object_type, field), None
    target = FILTER_TYPES.get(field)
    if not target or (passed_on and field not in passed_on) or object_type.name == DEVICE:
        return []
    routes = []
    for parent in parents:
        parent_type = related_type(object_type, parent) if filter_name(object_type, parent) else None
        if parent_type and parent_type != target and parent_type in schema.types:
            onward = link_field(schema, schema.types[parent_type], target)
            if onward:
                routes.append((parent, parent_type, onward))
    return routes
