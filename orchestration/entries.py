"""A named object as the directory knows it: what it is called, and what tells it from its namesakes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from orchestration.cells import label, nested_ref
from orchestration.netbox.client import NetBox
from orchestration.netbox.schema import Object
from orchestration.steps import Ref
from orchestration.wording import fold

_ALIAS_FIELDS = ("slug", "facility", "part_number")
_CONTEXT_FIELDS = ("vrf", "site", "scope", "cluster", "location", "rack", "group", "manufacturer", "provider", "tenant")
_PART_OF_FIELDS = ("device", "virtual_machine", "power_panel")
_SCOPES = (
    "dcim.region dcim.sitegroup dcim.site dcim.location dcim.rack dcim.rackgroup "
    "virtualization.cluster virtualization.clustergroup"
).split()
_MAIN_CONTEXT = {"dcim.devicetype": "manufacturer", "circuits.circuit": "provider"}
_UNIQUELY_NAMED = ("dcim.site", "tenancy.tenant")
_NAME_FIELD = {
    "dcim.devicetype": "model",
    "dcim.moduletype": "model",
    "dcim.racktype": "model",
    "dcim.cable": "label",
    "dcim.macaddress": "mac_address",
    "circuits.circuit": "cid",
    "circuits.virtualcircuit": "cid",
    "wireless.wirelesslan": "ssid",
    "ipam.prefix": "prefix",
    "ipam.aggregate": "prefix",
    "ipam.ipaddress": "address",
    "ipam.asn": "asn",
    "users.user": "username",
}


@dataclass(frozen=True)
class Entry:
    ref: Ref
    context: dict[str, Ref] = field(default_factory=dict, compare=False)  # its site, VRF, tenant..., by field
    aliases: tuple[str, ...] = field(default=(), compare=False)  # slug, facility, part number

    @property
    def type(self) -> str:
        return self.ref.type

    @cached_property
    def words(self) -> tuple[str, ...]:
        return words_of(self.ref.label)

    @property
    def qualified(self) -> str:
        """`A01 (Lisbon)`."""
        place = self.context.get(_MAIN_CONTEXT.get(self.type, "")) or next(iter(self.context.values()), None)
        return f"{self.ref.label} ({place.label})" if place and self.type not in _UNIQUELY_NAMED else self.ref.label


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """The words of a name, without case, accents or punctuation."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"['’]s\b|['’]", "", fold(text))))


def name_field(object_type: str) -> str:
    return _NAME_FIELD.get(object_type, "name")


def entry_fields(netbox: NetBox, object_type: str) -> list[str]:
    """The fields that `entry_of` reads."""
    wanted = ("display", name_field(object_type), *_ALIAS_FIELDS, *_CONTEXT_FIELDS, *_PART_OF_FIELDS)
    return [name for name in wanted if name in netbox.schema.types[object_type].fields]


def context_types(netbox: NetBox, object_type: str) -> set[str]:
    """The types that an entry's context can name. Moving one of those moves what it holds, and logs only itself."""
    fields = netbox.schema.types[object_type].fields
    specs = [fields[name] for name in (*_CONTEXT_FIELDS, *_PART_OF_FIELDS) if name in fields]
    return {name for spec in specs for name in ([spec.related] if spec.related else _SCOPES)}


def entry_of(netbox: NetBox, object_type: str, item: Object) -> Entry:
    nested = {name: item.get(name) for name in (*_CONTEXT_FIELDS, *_PART_OF_FIELDS)}
    context = {
        name: ref for name, value in nested.items() if isinstance(value, dict) and (ref := nested_ref(netbox, value))
    }
    aliases = tuple(item[name] for name in _ALIAS_FIELDS if item.get(name))
    return Entry(Ref(type=object_type, id=item["id"], label=label(item)), context, aliases)


def distinct_labels(netbox: NetBox, entries: Sequence[Entry]) -> list[str]:
    """A label for each entry, with as much context as it takes to tell them apart."""
    mixed = len({entry.type for entry in entries}) > 1
    labels = [f"{netbox.schema.types[e.type].singular} {e.qualified}" if mixed else e.qualified for e in entries]
    for detail in ("rack", "location", "tenant", "id"):
        repeated = {text for text, count in Counter(labels).items() if count > 1}
        for index, entry in enumerate(entries):
            if labels[index] in repeated and detail == "id":
                labels[index] += f" #{entry.ref.id}"
            elif labels[index] in repeated and len({e.context.get(detail) for e in entries}) > 1:
                labels[index] += f" · {entry.context[detail].label}" if detail in entry.context else ""
    return labels
