"""The objects that a report is about, and the objects that stand for them in the change log and the journal."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import ip_interface, ip_network

from orchestration.errors import Forbidden, TooManyRows
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Params
from orchestration.objects.cells import count_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    ADDRESS,
    CABLE,
    CIRCUIT,
    CLUSTER,
    DEVICE,
    FEED,
    INTERFACE,
    LOCATION,
    PANEL,
    PREFIX,
    RACK,
    SITE,
    STACK,
    TENANT,
    VLAN,
    VM,
    VM_INTERFACE,
)
from orchestration.objects.vlan_places import groups_at
from orchestration.reports.kit.reader import id_of, numbers
from orchestration.steps import Ref
from orchestration.text.wording import counted, listed

MOST_SUBJECTS = 2_000

# The filter that finds what each kind of holder holds.
HOLDERS = {
    SITE: "site_id",
    LOCATION: "location_id",
    RACK: "rack_id",
    TENANT: "tenant_id",
    CLUSTER: "cluster_id",
    "dcim.region": "region_id",
    "dcim.sitegroup": "site_group_id",
}
CONTENTS = (SITE, LOCATION, RACK, DEVICE, VM, CLUSTER, PREFIX, VLAN, ADDRESS, CIRCUIT, CABLE, PANEL, FEED)
# What may lie around an alert's subjects, and explain it.
AROUND = (DEVICE, STACK, VM, INTERFACE, CIRCUIT)
_PARTS = {
    DEVICE: ("device_id", (INTERFACE, ADDRESS, CABLE)),
    VM: ("virtual_machine_id", (VM_INTERFACE, ADDRESS)),
    INTERFACE: ("interface_id", (CABLE,)),
}

Ids = dict[str, set[int]]  # by type
# From a type to the ids of its objects that the log mentions, or None if the log alone cannot tell.
Logged = Callable[[str], Awaitable[set[int] | None]]


async def check_size(netbox: NetBox, selections: Sequence[Selection]) -> None:
    """Refuse, before any real work, a selection that would keep NetBox busy for minutes."""
    for selection in selections:
        if not selection.refs and (count := await netbox.count(selection.type, selection.params)) > MOST_SUBJECTS:
            raise TooManyRows(netbox.schema.types[selection.type].plural, count, MOST_SUBJECTS)


def without_owners(subjects: Sequence[Ref]) -> list[Ref]:
    """A device that is named together with one of its ports only says whose port that is."""
    ports = [one.label for one in subjects if one.type in (INTERFACE, VM_INTERFACE)]
    owners = [one for one in subjects if one.type in (DEVICE, VM)] if ports else []
    named_by_a_port = {one for one in owners if any(port.startswith(f"{one.label} ") for port in ports)}
    return [one for one in subjects if one not in named_by_a_port]


def named(netbox: NetBox, subjects: Sequence[Ref]) -> str:
    """Their names if they are few, else their number."""
    subjects = without_owners(subjects)
    if len(subjects) <= 3:
        return listed(one.label for one in subjects)
    types = {one.type for one in subjects}
    if len(types) > 1:
        return counted(len(subjects), "object")
    return count_of(len(subjects), netbox.schema.types[types.pop()])


def by_type(subjects: Sequence[Ref]) -> Ids:
    ids: Ids = defaultdict(set)
    for one in subjects:
        ids[one.type].add(one.id)
    return ids


class Reach:
    """The subjects, what is at or in them, and their interfaces, addresses and cables.

    Where a type has too many objects to read, only those that the log mentions are kept. `logged` finds them.
    """

    def __init__(self, netbox: NetBox, subjects: Sequence[Ref], logged: Logged) -> None:
        self.netbox = netbox
        self.ids = by_type(subjects)
        self._without_parts = by_type(list(set(subjects) - set(without_owners(subjects))))
        self._named_prefixes = {one.id for one in subjects if one.type == PREFIX}
        self._logged = logged
        self.holders = {kind: set(own) for kind, own in self.ids.items() if kind in HOLDERS}
        self._prefixes: dict[int | None, set[str]] = defaultdict(set)  # by VRF

    def with_parts(self, kind: str) -> set[int]:
        """A device that was named with one of its ports does not bring its other ports along."""
        return self.ids.get(kind, set()) - self._without_parts[kind]

    async def add_contents(self) -> None:
        wanted = [
            (kind, HOLDERS[holder], own) for holder, own in self.holders.items() for kind in CONTENTS if kind != holder
        ]
        if stacks := self.ids.get(STACK):
            wanted.append((DEVICE, "virtual_chassis_id", stacks))
        await gathered(self._add(kind, {name: numbers(own)}) for kind, name, own in wanted)
        if sites := self.holders.get(SITE):
            await self._add(VLAN, {"group_id": await groups_at(self.netbox, "site", numbers(sites))})

    async def add_addresses(self) -> None:
        """Those inside the prefixes that were named, or that are at a named place."""
        filters = self.netbox.schema.types[PREFIX].filters
        asked = [{HOLDERS[kind]: numbers(own)} for kind, own in self.holders.items() if HOLDERS[kind] in filters]
        if self._named_prefixes:
            asked.append({"id": numbers(self._named_prefixes)})
        try:
            found = await gathered(self.netbox.all(PREFIX, params, fields=["prefix", "vrf"]) for params in asked)
        except Forbidden:
            return
        for item in (item for own in found for item in own):
            self._prefixes[id_of(item["vrf"])].add(item["prefix"])
        await gathered(
            self._add(ADDRESS, {"parent": sorted(own), "vrf_id": [str(vrf or "null")]})
            for vrf, own in self._prefixes.items()
        )

    @property
    def has_prefixes(self) -> bool:
        return bool(self._prefixes)

    def holds_address(self, address: str, vrf: int | None) -> bool:
        host = ip_interface(address).ip
        return any(host in ip_network(prefix) for prefix in self._prefixes.get(vrf, ()))

    async def add_parts(self) -> None:
        # A site's cables are among its contents, and its interfaces' changes are filed under their devices.
        await gathered(
            (
                self._add(part, {name: numbers(self.with_parts(kind))})
                for kind, (name, parts) in _PARTS.items()
                for part in parts
                if self.with_parts(kind) and (part == ADDRESS or not self.holders)
            )
        )

    async def _add(self, kind: str, params: Params) -> None:
        object_type = self.netbox.schema.types[kind]
        if not params.keys() <= object_type.filters.keys():
            return
        try:
            page = await self.netbox.page(kind, params, fields=(), limit=MOST_SUBJECTS)
        except Forbidden:
            return
        items = page.objects
        if page.count > MOST_SUBJECTS:
            if (logged := await self._logged(kind)) is None:
                raise TooManyRows(object_type.plural, page.count, MOST_SUBJECTS)
            items = await self.netbox.all(kind, {**params, "id": numbers(logged)}, fields=())
        self.ids[kind] |= {item["id"] for item in items}
