"""A named object as the directory knows it: what it is called, and what tells it from its namesakes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.cells import label, nested_ref
from orchestration.objects.type_names import name_field
from orchestration.steps import Ref
from orchestration.text.wording import words_of

_ALIAS_FIELDS = ("slug", "facility", "part_number")
_CONTEXT_FIELDS = ("vrf", "site", "scope", "cluster", "location", "rack", "group", "manufacturer", "provider", "tenant")
_PART_OF_FIELDS = ("device", "virtual_machine", "power_panel", "virtual_chassis", "master")
_SCOPES = (
    "dcim.region dcim.sitegroup dcim.site dcim.location dcim.rack dcim.rackgroup "
    "virtualization.cluster virtualization.clustergroup"
).split()
_MAIN_CONTEXT = {"dcim.devicetype": "manufacturer", "circuits.circuit": "provider"}
_UNIQUELY_NAMED = ("dcim.site", "tenancy.tenant")


@dataclass(frozen=True)
class Entry:
    ref: Ref
    context: dict[str, Ref] = field(default_factory=dict, compare=False)  # its site, VRF, tenant..., by field
    aliases: tuple[str, ...] = field(default=(), compare=False)  # slug, facility, part number
    codes: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # each alias, after its field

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


def entry_fields(netbox: NetBox, object_type: str) -> list[str]:
    """The fields that `entry_of` reads."""
    wanted: tuple[str, ...] = ("display", name_field(object_type), *_ALIAS_FIELDS, *_CONTEXT_FIELDS, *_PART_OF_FIELDS)
    described = netbox.schema.types[object_type]
    if described.plugin:
        wanted = tuple(dict.fromkeys([*wanted, *described.plugin.identifiers, *_plugin_parent(netbox, described)]))
    return [name for name in wanted if name in described.fields]


def _plugin_parent(netbox: NetBox, object_type: ObjectType) -> list[str]:
    """The first link to another of a plugin's objects, which most often tells namesakes apart: a zone's view."""
    if not object_type.plugin:
        return []
    related = {name: netbox.schema.types.get(spec.related or "") for name, spec in object_type.fields.items()}
    return [
        name for name, each in related.items() if each and each.plugin and object_type.fields[name].kind == "object"
    ][:1]


def context_types(netbox: NetBox, object_type: str) -> set[str]:
    """The types that an entry's context can name. Moving one of those moves what it holds, and logs only itself."""
    fields = netbox.schema.types[object_type].fields
    specs = [fields[name] for name in (*_CONTEXT_FIELDS, *_PART_OF_FIELDS) if name in fields]
    return {name for spec in specs for name in ([spec.related] if spec.related else _SCOPES)}


def entry_of(netbox: NetBox, object_type: str, item: Object) -> Entry:
    described = netbox.schema.types[object_type]
    nested = {name: item.get(name) for name in (*_CONTEXT_FIELDS, *_PART_OF_FIELDS, *_plugin_parent(netbox, described))}
    context = {
        name: ref for name, value in nested.items() if isinstance(value, dict) and (ref := nested_ref(netbox, value))
    }
    naming = described.plugin.identifiers if described.plugin else _ALIAS_FIELDS
    codes = tuple((name, str(item[name])) for name in naming if item.get(name))
    aliases = tuple(value for _, value in codes)
    return Entry(Ref(type=object_type, id=item["id"], label=label(item)), context, aliases, codes)


def distinct_labels(netbox: NetBox, entries: Sequence[Entry]) -> list[str]:
    """A label for each entry, with as much context as it takes to tell them apart."""
    mixed = len({entry.type for entry in entries}) > 1
    labels = [f"{netbox.schema.types[e.type].singular} {e.qualified}" if mixed else e.qualified for e in entries]
    for detail in ("rack", "location", "tenant", "id"):
        repeated = {text for text, count in Counter(labels).items() if count > 1}
        for index, entry in enumerate(entries):
            if labels[index] not in repeated:
                continue
            if detail == "id":
                labels[index] += f" #{entry.ref.id}"
            elif detail in entry.context and len({other.context.get(detail) for other in entries}) > 1:
                labels[index] += f" · {entry.context[detail].label}"
    return labels
