"""The names of one small type, searchable in memory."""

from collections import defaultdict
from dataclasses import dataclass, field

from pydantic import BaseModel

from orchestration.errors import Forbidden, NetBoxError, Refused, TooManyRows
from orchestration.names.entries import Entry, context_types, entry_fields, entry_of
from orchestration.names.spellings import short_host_names, squeezed
from orchestration.netbox.cache.changelog import AsOf
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, Schema
from orchestration.objects.type_names import name_field
from orchestration.text.wording import fold, words_of

# What other objects are sorted by. An estate has few of each, and people use their names as ordinary words.
CATEGORIES = (
    "dcim.site",
    "dcim.region",
    "dcim.sitegroup",
    "dcim.location",
    "dcim.devicerole",
    "dcim.manufacturer",
    "dcim.devicetype",
    "dcim.platform",
    "dcim.rackrole",
    "dcim.inventoryitemrole",
    "tenancy.tenant",
    "tenancy.tenantgroup",
    "tenancy.contactrole",
    "tenancy.contactgroup",
    "extras.tag",
    "virtualization.cluster",
    "virtualization.clustergroup",
    "virtualization.clustertype",
    "ipam.vrf",
    "ipam.role",
    "ipam.vlangroup",
    "circuits.provider",
    "circuits.circuittype",
    "circuits.providernetwork",
)
# Indexed while the estate has few of them, else looked up live.
THINGS = (
    "dcim.device",
    "virtualization.virtualmachine",
    "dcim.virtualchassis",
    "dcim.rack",
    "circuits.circuit",
    "ipam.vlan",
    "dcim.powerfeed",
    "dcim.powerpanel",
    "tenancy.contact",
    "wireless.wirelesslan",
)
HOSTS = ("dcim.device", "virtualization.virtualmachine")
_MOST_CATEGORIES = 10_000
_MOST_THINGS = 2_000


class Names(BaseModel):
    """What NetBox gave for a type, as it is stored."""

    as_of: AsOf
    complete: bool = True  # False for a type too large to hold
    forbidden: bool = False
    objects: list[Object] = []


@dataclass
class TypeIndex:
    as_of: AsOf
    sources: frozenset[str]  # the types whose edits can alter it
    complete: bool
    forbidden: bool
    entries: list[Entry] = field(default_factory=list)
    by_name: dict[tuple[str, ...], list[Entry]] = field(default_factory=lambda: defaultdict(list))
    by_loose_name: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    by_word: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for key in {words_of(name) for name in (entry.ref.label, *entry.aliases)}:
            self.by_name[key].append(entry)
        for loose in loose_names(entry):
            self.by_loose_name[loose].append(entry)
        for word in set(searchable_words(entry)):
            self.by_word[word].append(entry)


def indexed_types(schema: Schema) -> list[str]:
    own = [name for name in (*CATEGORIES, *THINGS) if name in schema.types]
    return [*own, *(each.name for each in schema.types.values() if each.plugin)]


def loose_names(entry: Entry) -> set[str]:
    short = short_host_names(entry.ref.label) if entry.type in HOSTS else []
    return {squeezed(name) for name in (entry.ref.label, *entry.aliases, *short)}


def searchable_words(entry: Entry) -> list[str]:
    """The words by which part of a name may be typed. A site also goes by its code's letters: `lis` for LIS1."""
    words = list(words_of(entry.ref.label))
    words += [word[:-2] + "s" for word in fold(entry.ref.label).split() if word.endswith(("'s", "’s"))]
    if entry.type == "dcim.site":
        codes = (words_of(alias)[0].rstrip("0123456789") for alias in entry.aliases if words_of(alias))
        words += [code for code in codes if len(code) > 2 and code not in words]
        words += [
            squeezed(part) for part in entry.ref.label.split() if squeezed(part) not in words
        ]  # br17 for BR-17 York
    return words


async def read_names(netbox: NetBox, object_type: str, *, was_small: bool) -> Names:
    """Of too many categories the first are kept; of too many things, none. `was_small` spares counting them first."""
    is_a_category = object_type in CATEGORIES
    most = _MOST_CATEGORIES if is_a_category else _MOST_THINGS
    names = Names(as_of=netbox.changes.now(), complete=False)
    try:
        count = None if was_small or is_a_category else await netbox.count(object_type, {})
        if count == 0 and object_type not in THINGS:  # most of a plugin's types are unused
            names.complete = True
        elif count is None or count <= most:
            page = await netbox.page(object_type, {}, fields=entry_fields(netbox, object_type), limit=most)
            names.complete = page.count <= most
            names.objects = page.objects if names.complete or is_a_category else []
    except Forbidden:
        names.complete = names.forbidden = True
    except TooManyRows:
        pass
    except (NetBoxError, Refused):
        # A broken plugin must not stop every question. Its objects are looked up live, and fail only there.
        if not netbox.schema.types[object_type].plugin:
            raise
    if netbox.age_seconds is not None:
        names.as_of.read_at = netbox.changes.now().read_at - netbox.age_seconds
    return names


def indexed(netbox: NetBox, object_type: str, names: Names) -> TypeIndex:
    # A type that is looked up live has nothing here to alter.
    is_held = bool(names.objects) or (names.complete and not names.forbidden)
    sources = frozenset({object_type, *context_types(netbox, object_type)} if is_held else ())
    index = TypeIndex(names.as_of, sources, names.complete, names.forbidden)
    for item in names.objects:
        if item.get(name_field(object_type)) or netbox.schema.types[object_type].plugin:
            index.add(entry_of(netbox, object_type, item))
    return index
