"""NetBox's filters over the recorded objects. One that no rule covers is refused, never ignored."""

import operator
import re
from collections.abc import Callable
from datetime import UTC, datetime
from ipaddress import ip_interface
from typing import Any

from bot.sample.recording import Recording
from bot.sample.search import SEARCHED, mentions
from bot.sample.values import host, inside, network, walk
from orchestration.netbox.schema.types import FilterSpec, Object, ObjectType

Test = Callable[[Object], bool]

# What a filter's values name, where no field of the same name says so.
RELATED = {
    "asn": "ipam.asn",
    "available_at_site": "dcim.site",
    "available_on_device": "dcim.device",
    "available_on_virtualmachine": "virtualization.virtualmachine",
    "cluster": "virtualization.cluster",
    "cluster_type": "virtualization.clustertype",
    "contact": "tenancy.contact",
    "contact_role": "tenancy.contactrole",
    "device": "dcim.device",
    "device_role": "dcim.devicerole",
    "device_type": "dcim.devicetype",
    "exporting_l2vpn": "vpn.l2vpn",
    "exporting_vrf": "ipam.vrf",
    "fhrpgroup": "ipam.fhrpgroup",
    "importing_l2vpn": "vpn.l2vpn",
    "importing_vrf": "ipam.vrf",
    "l2vpn": "vpn.l2vpn",
    "location": "dcim.location",
    "manufacturer": "dcim.manufacturer",
    "parent_bay": "dcim.devicebay",
    "present_in_vrf": "ipam.vrf",
    "provider": "circuits.provider",
    "provider_network": "circuits.providernetwork",
    "rack": "dcim.rack",
    "region": "dcim.region",
    "related_to_site": "dcim.site",
    "service": "ipam.service",
    "site": "dcim.site",
    "site_group": "dcim.sitegroup",
    "tag": "extras.tag",
    "tenant": "tenancy.tenant",
    "tenant_group": "tenancy.tenantgroup",
    "virtual_chassis": "dcim.virtualchassis",
    "virtual_chassis_member": "dcim.device",
    "virtual_chassis_member_or_master": "dcim.device",
    "virtual_machine": "virtualization.virtualmachine",
    "vlan_group": "ipam.vlangroup",
}
# Where a filter looks, unless in the field of its own name.
PATHS = {
    "created_after": "created",
    "created_before": "created",
    "created_by_id": "created_by",
    "depth": "_depth",
    "front_port_id": "front_ports.front_port",
    "ip_address_id": "ipaddresses.id",
    "mac_address": "mac_address mac_addresses.mac_address",
    "mask_length": "prefix address",
    "model": "model device_type.slug",
    "port": "port_mappings",
    "rear_port_id": "rear_ports.rear_port",
    "related_object_id": "prechange_data.device postchange_data.device",
    "tag": "tags.slug",
    "tag_id": "tags.id",
    "time_after": "time",
    "time_before": "time",
    "vlan": "untagged_vlan.vid tagged_vlans.vid",
    "vlan_id": "vlan.id untagged_vlan.id tagged_vlans.id",
    "vlan_vid": "vlan.vid",
}
CONTENT_TYPES = ("object_type", "scope_type", "termination_type")
LACKING = "The sample estate does not have this filter. A real NetBox does."
PORT_FILTER = re.compile(r"(\w*(?:interface|port)|circuittermination|power(?:feed|outlet))_id")
ON_PORTS = ("dcim.cable", "dcim.macaddress", "ipam.ipaddress", "vpn.l2vpntermination", "vpn.tunneltermination")
CASELESS = {"dcim.device": "name serial", "dcim.rack": "serial", "virtualization.virtualmachine": "name serial"}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "": operator.eq,
    "ie": lambda held, given: held.lower() == given.lower(),
    "ic": lambda held, given: given.lower() in held.lower(),
    "isw": lambda held, given: held.lower().startswith(given.lower()),
    "iew": lambda held, given: held.lower().endswith(given.lower()),
    "regex": lambda held, given: bool(re.search(given, held)),
    "iregex": lambda held, given: bool(re.search(given, held, re.IGNORECASE)),
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
CONTAINMENT: dict[tuple[str, str], Callable[[Object, str], bool]] = {
    ("ipam.ipaddress", "address"): lambda item, text: _is_address(item["address"], text),
    ("ipam.ipaddress", "parent"): lambda item, text: inside(host(item["address"]), text),
    ("ipam.iprange", "parent"): lambda item, text: all(inside(host(end), text) for end in _ends(item)),
    ("ipam.iprange", "contains"): lambda item, text: _in_range(item, text),
    ("ipam.aggregate", "prefix"): lambda item, text: network(item["prefix"]) == network(text),
    ("ipam.prefix", "prefix"): lambda item, text: network(item["prefix"]) == network(text),
    ("ipam.prefix", "within_include"): lambda item, text: inside(item["prefix"], text),
    ("ipam.prefix", "within"): lambda item, text: inside(item["prefix"], text, strictly=True),
    ("ipam.prefix", "contains"): lambda item, text: inside(text, item["prefix"], strictly="/" not in text),
    ("ipam.service", "port_mappings"): lambda item, text: text.lower() in item["port_mappings"],
    ("ipam.vlangroup", "contains_vid"): lambda item, text: any(a <= int(text) <= z for a, z in item["vid_ranges"]),
}


class Unserved(Exception):
    """The message says why the sample cannot apply a filter or an ordering."""


def _is_own_value(object_type: ObjectType, name: str) -> bool:
    """A provider network's service_id is its own text, and an ASN's asn its own number."""
    return name in object_type.fields and (name.endswith("_id") or name == "asn")


def related_type(object_type: ObjectType, name: str) -> str | None:
    """The type of the objects that a filter's values name."""
    stem = name.removesuffix("_id")
    if _is_own_value(object_type, name):
        return None
    if stem == "ancestor":
        return object_type.name
    field = object_type.fields.get(stem) or object_type.fields.get(f"{stem}s")
    return field.related if field and field.related else RELATED.get(stem)


def own_relations(object_type: ObjectType, name: str) -> list[str]:
    """The object's own field, if any, that holds what an `_id` filter asks about."""
    stem = name.removesuffix("_id")
    fields = [field for field in (stem, f"{stem}s") if field in object_type.fields and stem != name]
    return [field for field in fields if object_type.fields[field].related]


def matcher(recording: Recording, object_type: ObjectType, key: str, values: list[str]) -> Test:
    name, _, lookup = key.partition("__")
    spec = object_type.filters.get(name) or _custom_filter(recording, object_type, name)
    if spec is None or (lookup and lookup not in spec.lookups) or "" in values:
        raise Unserved("No such filter, or no value.")
    if spec.choices and lookup != "empty":
        _require(set(values) <= {*spec.choices, "null"})
    if name.endswith(CONTENT_TYPES) and lookup:
        raise Unserved(LACKING)  # NetBox itself drops the negation from some of these
    if not recording.objects[object_type.name]:
        return lambda _: False
    negated = lookup.startswith("n")
    if name.endswith(("_after", "_before")):
        lookup = "gte" if name.endswith("_after") else "lte"
    needs_all = name in ("tag", "tag_id") and lookup != "any"  # other filters match any one of their values
    lookup = "" if lookup == "any" else lookup.removeprefix("n")
    tests = [_test(recording, object_type, name, lookup, spec, text) for text in (values if spec.many else values[-1:])]
    if negated:
        return lambda item: not any(test(item) for test in tests)
    if needs_all:
        return lambda item: all(test(item) for test in tests)
    return lambda item: any(test(item) for test in tests)


def _test(recording: Recording, object_type: ObjectType, name: str, lookup: str, spec: FilterSpec, text: str) -> Test:
    recorded = recording.matches[object_type.name]
    related = recording.objects.get(related_type(object_type, name) or "")
    if name in recorded and not lookup and not _is_own_value(object_type, name):
        _require(text in recorded[name])
        ids = set(recorded[name][text])
        return lambda item: item["id"] in ids
    if related is not None and f"{name}_id" in object_type.filters and name not in PATHS and not lookup:
        by_id = object_type.filters[f"{name}_id"]
        named = (
            ["null"] if text == "null" else [str(other["id"]) for other in related if _key(object_type, other) == text]
        )
        _require(bool(named))
        tests = [_test(recording, object_type, f"{name}_id", "", by_id, other) for other in named]
        return lambda item: any(test(item) for test in tests)
    if related is not None and own_relations(object_type, name):
        _require(text in ("null", *(str(other["id"]) for other in related)))
    if (rule := CONTAINMENT.get((object_type.name, name))) and not lookup:
        return lambda item: rule(item, text)
    if name == "q" and object_type.name in SEARCHED:
        return lambda item: mentions(object_type.name, item, text.strip().lower())
    if (port := PORT_FILTER.fullmatch(name)) and object_type.name in ON_PORTS:
        return lambda item: (port[1], text) in _ports(item)
    return _field_test(object_type, name, lookup, spec, text)


def _field_test(object_type: ObjectType, name: str, lookup: str, spec: FilterSpec, text: str) -> Test:
    field = object_type.fields.get(name)
    if name == "parent_id" and object_type.name == "dcim.inventoryitem":
        paths = ["parent"]  # which the API gives as a bare id
    elif name.startswith("cf_"):
        paths = [f"custom_fields.{name.removeprefix('cf_')}"]
    elif name in PATHS:
        paths = [path for path in PATHS[name].split() if path.partition(".")[0] in object_type.fields]
    elif field:
        paths = [] if field.kind in ("object", "objects", "json") else [name]
    else:
        paths = [f"{relation}.id" for relation in own_relations(object_type, name)]
    if not paths or lookup not in (*COMPARISONS, "empty"):
        raise Unserved(LACKING)

    def held(item: Object) -> list[Any]:
        values = [value for path in paths for value in walk(item, path)]
        return [value.partition("/")[2] for value in values] if name in ("mask_length", "port") else values

    if lookup == "empty":
        return lambda item: all(value == "" for value in held(item)) == _typed(text, "boolean")
    if text == "null" and not lookup:
        return lambda item: not held(item)
    if name == "mac_address" or name in CASELESS.get(object_type.name, "").split():
        lookup = lookup or "ie"
    elif name.startswith("cf_") and spec.kind == "text":
        lookup = lookup or "ic"  # NetBox's "loose" matching
    given = _typed(text, spec.kind)
    return lambda item: any(COMPARISONS[lookup](_typed(value, spec.kind), given) for value in held(item))


def _custom_filter(recording: Recording, object_type: ObjectType, name: str) -> FilterSpec | None:
    for field in recording.objects["extras.customfield"]:
        if name == f"cf_{field['name']}" and object_type.name in field["object_types"]:
            kind = field["type"]["value"]
            return FilterSpec("choice" if kind == "select" else kind, frozenset({*COMPARISONS, "n", "nic", "empty"}))
    return None


def _typed(value: object, kind: str) -> Any:
    text = str(value)
    if kind == "number":
        return float(text)
    if kind == "boolean":
        if text.lower() not in ("true", "false"):
            raise ValueError(text)
        return text.lower() == "true"
    if kind in ("date", "datetime"):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return text


def _require(known: bool) -> None:
    if not known:
        raise Unserved("Select a valid choice.")


def _key(filtered: ObjectType, related: Object) -> str:
    """What NetBox's filters call an object when they do not use its id."""
    if "model" in related and "device" in filtered.fields:
        return str(related["model"])
    return str(next((related[key] for key in ("slug", "rd", "name", "asn", "address") if key in related), None))


def _ports(item: Object) -> list[tuple[str, str]]:
    """The ports that a cable joins or that an address or a termination is on, as model and id."""
    ends = [*item.get("a_terminations", ()), *item.get("b_terminations", ())]
    pairs = [(end["object_type"], end["object_id"]) for end in ends]
    pairs += [(item.get(f"{end}_type") or "", item.get(f"{end}_id")) for end in ("assigned_object", "termination")]
    return [(kind.partition(".")[2], str(port_id)) for kind, port_id in pairs]


def _ends(address_range: Object) -> tuple[str, str]:
    return address_range["start_address"], address_range["end_address"]


def _is_address(address: str, text: str) -> bool:
    held, given = ip_interface(address), ip_interface(text)
    return held == given if "/" in text else held.ip == given.ip


def _in_range(address_range: Object, text: str) -> bool:
    # PostgreSQL compares the masks before the hosts, so NetBox finds only an address given with the range's mask.
    given, (first, last) = ip_interface(text), map(ip_interface, _ends(address_range))
    return given.network == first.network and int(first) <= int(given) <= int(last)
