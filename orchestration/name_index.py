"""The names of one token's small types, held in memory and reloaded when NetBox changes."""

import asyncio
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field

from orchestration.entries import Entry, entry_fields, entry_of, name_field, words_of
from orchestration.errors import Forbidden, TooManyRows
from orchestration.netbox.client import NetBox
from orchestration.wording import fold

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
    "tenancy.tenant",
    "tenancy.tenantgroup",
    "tenancy.contactrole",
    "extras.tag",
    "virtualization.cluster",
    "virtualization.clustergroup",
    "virtualization.clustertype",
    "ipam.vrf",
    "ipam.role",
    "ipam.vlangroup",
    "circuits.provider",
    "circuits.circuittype",
)
# Indexed while the estate has few of them, else looked up live.
THINGS = (
    "dcim.device",
    "virtualization.virtualmachine",
    "dcim.rack",
    "circuits.circuit",
    "ipam.vlan",
    "dcim.powerfeed",
    "dcim.powerpanel",
    "tenancy.contact",
    "wireless.wirelesslan",
)
_MOST_CATEGORIES = 10_000
_MOST_THINGS = 2_000
_MOST_TOKENS = 32


@dataclass
class TypeIndex:
    version: str
    complete: bool = True  # False for a type too large to hold
    forbidden: bool = False
    entries: list[Entry] = field(default_factory=list)
    by_name: dict[tuple[str, ...], list[Entry]] = field(default_factory=lambda: defaultdict(list))
    by_word: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for key in {words_of(name) for name in (entry.ref.label, *entry.aliases)}:
            self.by_name[key].append(entry)
        for word in set(searchable_words(entry)):
            self.by_word[word].append(entry)


def searchable_words(entry: Entry) -> list[str]:
    """The words by which part of a name may be typed. A site also goes by its code's letters: `lis` for LIS1."""
    words = list(words_of(entry.ref.label))
    words += [word[:-2] + "s" for word in fold(entry.ref.label).split() if word.endswith(("'s", "’s"))]
    if entry.type == "dcim.site":
        codes = (words_of(alias)[0].rstrip("0123456789") for alias in entry.aliases if words_of(alias))
        words += [code for code in codes if len(code) > 2 and code not in words]
    return words


class NameIndexes:
    """One index per token, so that a name never crosses from one to another."""

    def __init__(self) -> None:
        self._by_scope: OrderedDict[str, tuple[asyncio.Lock, dict[str, TypeIndex]]] = OrderedDict()

    async def current(self, netbox: NetBox) -> dict[str, TypeIndex]:
        lock, indexes = self._by_scope.setdefault(netbox.scope, (asyncio.Lock(), {}))
        self._by_scope.move_to_end(netbox.scope)
        if len(self._by_scope) > _MOST_TOKENS:
            self._by_scope.popitem(last=False)
        async with lock:
            types = [name for name in (*CATEGORIES, *THINGS) if name in netbox.schema.types]
            versions = {name: await netbox.version_of(name) for name in types}

            async def reload(name: str) -> None:
                indexes[name] = await _load(netbox, name, versions[name])  # kept even if another type fails

            await asyncio.gather(*(reload(t) for t in types if t not in indexes or indexes[t].version != versions[t]))
        return {name: indexes[name] for name in types}


async def _load(netbox: NetBox, object_type: str, version: str) -> TypeIndex:
    most = _MOST_THINGS if object_type in THINGS else _MOST_CATEGORIES
    try:
        if object_type in THINGS and await netbox.count(object_type, {}) > most:
            return TypeIndex(version, complete=False)
        page = await netbox.page(object_type, {}, fields=entry_fields(netbox, object_type), limit=most)
    except Forbidden:
        return TypeIndex(version, forbidden=True)
    except TooManyRows:
        return TypeIndex(version, complete=False)
    index = TypeIndex(version, complete=page.count <= most)
    for item in page.objects:
        if item.get(name_field(object_type)):
            index.add(entry_of(netbox, object_type, item))
    return index
