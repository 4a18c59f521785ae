"""What each item of a list stands for. It looks where a single lookup does, in the same order, for all at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.names.entries import Entry, entry_of
from orchestration.names.identifiers import Place, bearers, code_places, places_for, places_in_plugins
from orchestration.names.index import HOSTS, THINGS
from orchestration.names.spellings import short_host_names
from orchestration.netbox.client.guards import LONGEST_VALUE
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import CUSTOM_FIELD, Object
from orchestration.netbox.schema.versions.features import mac_types
from orchestration.objects.cells import label, nested_ref, ref
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    DEVICE,
    INTERFACE,
    MAC,
    PREFIX,
    STACK,
    VLAN,
    VM_INTERFACE,
)
from orchestration.reports.addresses.holders import Holder, find_holders, holders_of, interfaces_with
from orchestration.reports.addresses.ip_space import vrf_phrase
from orchestration.reports.kit.reader import Reader, choice
from orchestration.steps import Filter, Plan, Ref, list_plan
from orchestration.text.addresses import is_a_network, parse_interface, parse_mac

_ADDRESS_FIELDS = ("address", "vrf", "status", "assigned_object", "nat_inside")
_AT_ONCE = 3


@dataclass(frozen=True)
class Match:
    entry: Entry  # for an address or a MAC, the device or VM that holds it
    field: str = ""  # by which it was found, if not by its name
    detail: str = ""
    through: tuple[Ref, ...] = ()  # the address and the interface that led to it


@dataclass
class Item:
    text: str
    matches: list[Match] = field(default_factory=list)
    sought: set[str] = field(default_factory=set)  # the types that it was looked for in
    similar: list[Entry] = field(default_factory=list)  # never a match

    @property
    def can_be_sought(self) -> bool:
        """NetBox takes `null` to mean every object that has no value."""
        return 0 < len(self.text) <= LONGEST_VALUE and self.text.isprintable() and self.text != "null"


async def match_items(turn: Turn, texts: Sequence[str]) -> list[Item]:
    """An item for each text, in order."""
    items = {text: Item(text) for text in texts}
    await _Matcher(turn).match([item for item in items.values() if item.can_be_sought])
    return [items[text] for text in texts]


def as_objects(items: Sequence[Item]) -> Plan | None:
    """A fetch of the items, if each is itself one object, and all are of one type."""
    if any(len(item.matches) != 1 or item.matches[0].through for item in items):
        return None
    objects = list(dict.fromkeys(item.matches[0].entry.ref for item in items))
    is_of_one_type = len({each.type for each in objects}) == 1
    return list_plan(objects[0].type, Filter(field="id", values=[*objects])) if is_of_one_type else None


class _Matcher:
    def __init__(self, turn: Turn) -> None:
        self._netbox, self._directory, self._reader = turn.netbox, turn.directory, Reader(turn.netbox)

    async def match(self, items: Sequence[Item]) -> None:
        addresses = [item for item in items if parse_interface(item.text)]
        # Twelve bare digits may as well be a serial.
        others = [
            item
            for item in items
            if not parse_interface(item.text) and (item.text.isalnum() or not parse_mac(item.text))
        ]
        await gathered([self._addresses(addresses), self._prefixes(addresses), self._names_and_codes(others, items)])

    async def _names_and_codes(self, others: Sequence[Item], items: Sequence[Item]) -> None:
        netbox, schema = self._netbox, self._netbox.schema
        loaded = await self._directory.load()
        indexes = {name: index for name, index in loaded.items() if not schema.types[name].plugin}
        held = [name for name, index in indexes.items() if index.complete and name not in (*HOSTS, VLAN)]
        await self._names(others, [*HOSTS, *held])
        await self._codes(_open(others), lambda text: code_places(schema, text)[0])
        await self._macs([item for item in _open(items) if parse_mac(item.text)])
        await self._names(_open(others), [name for name in indexes if name not in (*HOSTS, *held)])
        await self._codes(_open(others), lambda text: code_places(schema, text)[1])
        await self._names(_open(others), [name for name in loaded if name not in indexes and loaded[name].complete])
        if rest := _open(others):
            in_plugins = places_in_plugins(schema, self._directory)
            netbox.needs_definitions(CUSTOM_FIELD)
            await self._codes(rest, lambda text: [*places_for(schema, text), *in_plugins])
            for item in rest:
                item.sought.add(CUSTOM_FIELD)
        await self._hosts_without_their_domain(_open(others))
        if _open(others):
            self._directory.found_none_among(loaded)

    async def _names(self, items: Sequence[Item], types: Sequence[str]) -> None:
        found = await self._directory.find_all([item.text for item in items], types, most=None)
        for item in items:
            entries = found[item.text]
            if any(entry.type == DEVICE for entry in entries):  # a stack often has its master's name
                entries = [entry for entry in entries if entry.type != STACK]
            item.matches = [Match(entry) for entry in dict.fromkeys(entries)]
            item.sought.update(types)

    async def _hosts_without_their_domain(self, items: Sequence[Item]) -> None:
        short = {item.text: names[0] for item in items if (names := short_host_names(item.text))}
        found = await self._directory.find_all(list(dict.fromkeys(short.values())), HOSTS, most=None)
        for item in items:
            item.similar = found.get(short.get(item.text, ""), [])

    async def _codes(self, items: Sequence[Item], places_of: Callable[[str], Sequence[Place]]) -> None:
        wanted: dict[Place, list[Item]] = defaultdict(list)
        for item in items:
            for place in places_of(item.text):
                wanted[place].append(item)
                item.sought.add(place[0])
        await gathered((self._in_place(place, each) for place, each in wanted.items()), _AT_ONCE)
        for item in items:  # a device's serial may be its asset tag too
            item.matches = sorted(
                {(match.entry, match.through): match for match in item.matches}.values(),
                key=lambda match: (match.entry.type not in THINGS, match.entry.type, match.entry.ref.id),
            )

    async def _in_place(self, place: Place, items: Sequence[Item]) -> None:
        kind, name = place
        found = await bearers(self._netbox, place, [item.text for item in items])
        held: dict[int, Match] = {}
        if kind == ADDRESS:  # a DNS name stands for its address
            ids = [str(entry.ref.id) for entries in found.values() for entry in entries]
            held = await self._holders(await self._reader.extra(ADDRESS, {"id": ids}, *_ADDRESS_FIELDS), named=True)
        for item in items:
            item.matches += [replace(held.get(entry.ref.id, Match(entry)), field=name) for entry in found[item.text]]

    async def _addresses(self, items: Sequence[Item]) -> None:
        hosts = [(item, str(typed.ip)) for item in items if (typed := parse_interface(item.text))]
        records = await self._reader.extra(ADDRESS, {"address": [host for _, host in hosts]}, *_ADDRESS_FIELDS)
        matches, by_host = await self._holders(records), defaultdict(list)
        for record in records:
            by_host[str((typed := parse_interface(record["address"])) and typed.ip)].append(record)
        for item, host in hosts:
            if not is_a_network(item.text):
                item.matches = [matches[record["id"]] for record in by_host[host]]
                item.sought.add(ADDRESS)

    async def _prefixes(self, items: Sequence[Item]) -> None:
        networks = [(item, str(parse_interface(item.text))) for item in items if is_a_network(item.text)]
        for kind in (PREFIX, AGGREGATE):
            networks = [(item, network) for item, network in networks if not item.matches]
            entries = await self._directory.where(kind, {"prefix": [network for _, network in networks]}, most=None)
            for item, network in networks:
                item.matches = [Match(entry, detail=_vrf_of(entry)) for entry in entries if entry.ref.label == network]
                item.sought.add(kind)

    async def _holders(self, records: Sequence[Object], *, named: bool = False) -> dict[int, Match]:
        """By the address's id. `named`: the item was not the address itself, so the detail gives it."""
        matches = {}
        for record, holder in zip(records, await holders_of(self._reader, records), strict=True):
            details = [
                record["address"] if named else "",
                f"NAT for {label(holder.inside)}" if holder.inside else "",
                _port_of(holder),
                vrf_phrase(record) if record["vrf"] else "",
                f"address {record['status']['label'].lower()}" if choice(record, "status") != "active" else "",
            ]
            matches[record["id"]] = self._held(holder, ref(ADDRESS, record), details)
        return matches

    async def _macs(self, items: Sequence[Item]) -> None:
        macs = [(item, mac) for item in items if (mac := parse_mac(item.text))]
        try:
            found = await interfaces_with(self._reader, [mac for _, mac in macs])
        except Forbidden:
            found = []
        holders = await find_holders(self._reader, [port for _, port, _ in found])
        by_mac = defaultdict(list)
        for (mac, _, record), holder in zip(found, holders, strict=True):
            by_mac[mac].append(self._held(holder, ref(MAC, record) if record else None, [_port_of(holder)]))
        for item, mac in macs:
            item.matches = by_mac[mac]
            item.sought.update(mac_types(self._netbox.schema), (INTERFACE, VM_INTERFACE))

    def _held(self, holder: Holder, record: Ref | None, details: Iterable[str]) -> Match:
        part = holder.part or {}
        owner = nested_ref(self._netbox, part.get("device") or part.get("virtual_machine") or {})
        subject, *through = [each for each in (owner, record, nested_ref(self._netbox, part)) if each]
        entry = entry_of(self._netbox, subject.type, holder.record) if holder.record else Entry(subject)
        return Match(replace(entry, ref=subject), detail=", ".join(filter(None, details)), through=tuple(through))


def _open(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if not item.matches]


def _port_of(holder: Holder) -> str:
    if not holder.part:
        return "unassigned"
    is_a_port = holder.part.get("device") or holder.part.get("virtual_machine")
    return f"on {label(holder.part) if is_a_port else holder.phrase}"


def _vrf_of(entry: Entry) -> str:
    return f"VRF {entry.context['vrf'].label}" if "vrf" in entry.context else ""
