"""From the identifiers in an alert to NetBox's objects. A near name never counts, and namesakes are asked about."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass, field

from orchestration.conversation.turn import Option, Turn
from orchestration.errors import OverLimit
from orchestration.fetch.cards import card_fields
from orchestration.names.entries import Entry, distinct_labels
from orchestration.names.identifiers import identified
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.assemblies import members_of, port_holders
from orchestration.objects.cells import dig, full_label, label, nested_ref, ref
from orchestration.objects.type_names import (
    ADDRESS,
    CIRCUIT,
    DEVICE,
    INTERFACE,
    SITE,
    STACK,
    TERMINATION,
    VM,
    VM_INTERFACE,
)
from orchestration.reports.cabling.cable_paths import CableMap, Path
from orchestration.reports.kit.reader import Reader, numbers
from orchestration.reports.kit.subjects import by_type
from orchestration.steps import Ref
from orchestration.text.alerts import MAX_CHARACTERS, Mention, mentions, phrases
from orchestration.text.ports import port_matches
from orchestration.text.wording import fold, words_of

_MOST_MENTIONS = 200
_MOST_CROSS_CONNECTS = 5  # each costs a request
_NAMED = (DEVICE, STACK, VM, CIRCUIT)
_PORTS = {DEVICE: (INTERFACE, "device"), VM: (VM_INTERFACE, "virtual_machine")}


@dataclass
class AlertObjects:
    subjects: list[Ref] = field(default_factory=list)  # what the alert is about
    others: list[Ref] = field(default_factory=list)  # also named in it, such as a BGP peer
    ports: dict[Ref, Ref] = field(default_factory=dict)  # to its device or VM
    missing: list[str] = field(default_factory=list)
    # The alert labels some hosts as its own, and NetBox has none of them. `missing` then starts with one.
    lacks_host: bool = False
    notes: list[str] = field(default_factory=list)  # how an identifier was read, where that is not plain
    lacking_ports: list[Ref] = field(default_factory=list)  # hosts on which it names a port that NetBox lacks
    members: list[Ref] = field(default_factory=list)  # of the stacks that it names
    paths: list[Path] = field(default_factory=list)  # from its ports
    far_ends: dict[Ref, Ref] = field(default_factory=dict)  # the ports that those lead to, each to its device

    def add_port(self, port: Object) -> None:
        kind = DEVICE if "device" in port else VM
        port_type, owner = _PORTS[kind]
        self.ports[Ref(type=port_type, id=port["id"], label=full_label(port))] = ref(kind, port[owner])

    @property
    def named(self) -> list[Ref]:
        """What "it" means under the alert, most salient first."""
        return [*self.subjects, *self.ports]

    @property
    def circuits(self) -> list[Ref]:
        """Those that it names, and those that its ports' links run over."""
        passed = (circuit.ref for path in self.paths for circuit in path.circuits)
        return list(dict.fromkeys([*(one for one in self.subjects if one.type == CIRCUIT), *passed]))

    @property
    def around(self) -> list[Ref]:
        """The cause of an alert is often at the other end of its link, or on the way there."""
        nearby = dict.fromkeys([*self.circuits, *self.far_ends.values(), *self.far_ends, *self.members, *self.others])
        return [one for one in nearby if one not in self.named]


async def find_objects(turn: Turn, reader: Reader, text: str) -> AlertObjects:
    if len(text) > MAX_CHARACTERS:
        raise OverLimit(f"That alert is longer than my limit of {MAX_CHARACTERS:,} characters. Paste just its start.")
    found = [one for one in mentions(text) if one.text.isprintable()]
    if len({one.text for one in found}) > _MOST_MENTIONS:
        raise OverLimit(f"That text holds over {_MOST_MENTIONS} possible identifiers. Paste one alert at a time.")
    await turn.directory.load()
    found = _with_wordy_names(turn, text, found)
    alert = AlertObjects()
    hosts = [one for one in found if one.kind != "port"]
    candidates = await _candidates(turn, reader, hosts)
    certain = {own[0].ref for own in candidates.values() if len(own) == 1}
    chosen = {}
    for written, own in candidates.items():
        if own:
            chosen[written] = _settle(turn, text, written, own, certain, alert.notes)
    # A word shaped like a name that was found is most likely another of its kind.
    shapes = set(map(_shape, chosen))
    likely = [one for one in hosts if one.sure or one.kind == "address" or _shape(one.text) in shapes]
    unknown = [one for one in likely if one.text not in chosen]
    if unknown or not chosen:
        turn.directory.found_none_among(_NAMED)
    alert.missing = [one.text for one in sorted(unknown, key=lambda one: not one.sure)]

    # The labelled hosts are the alert's own; then come names in its prose, and then addresses.
    tiers = (
        [one for one in hosts if one.sure],
        [one for one in hosts if one.kind == "name" and one.text in chosen],
        [one for one in hosts if one.kind == "address"],
    )
    leading = next((tier for tier in tiers if any(one.text in chosen for one in tier)), [])
    alert.lacks_host = bool(tiers[0]) and leading is not tiers[0]
    circuits = [one for one in chosen.values() if one.type == CIRCUIT]
    alert.subjects = list(dict.fromkeys([*(chosen[one.text] for one in leading if one.text in chosen), *circuits]))
    alert.others = [one for one in dict.fromkeys(chosen.values()) if one not in alert.subjects]

    owners = ([one for one in tier if chosen.get(one.text) not in circuits] for tier in tiers)
    await _find_ports(turn, reader, found, next(filter(None, owners), []), chosen, alert)
    alert.missing = list(dict.fromkeys(alert.missing))
    stacks = [one.id for one in alert.subjects if one.type == STACK]
    members, _ = await asyncio.gather(members_of(turn.netbox, stacks, "name"), _follow_ports(reader, alert))
    alert.members = [ref(DEVICE, member) for member in members]
    return alert


def _with_wordy_names(turn: Turn, text: str, found: list[Mention]) -> list[Mention]:
    """A name with spaces in it, or with no digit, has no shape to be found by. So the known names are sought."""
    has_a_name = any(one.kind != "port" for one in found)
    for phrase in phrases(text):
        # An ordinary word may well be some host's name, so it counts only where nothing else could.
        is_telling = " " in phrase.text and any(map(str.isdigit, phrase.text))
        if (is_telling or not has_a_name) and _exactly(phrase.text, turn.directory.exact(phrase.text, _NAMED)):
            pieces = phrase.text.split()
            found = [phrase, *(one for one in found if one.line != phrase.line or one.text not in pieces)]
    return found


def _shown(object_type: ObjectType) -> list[str]:
    """All that the card and its impact read of a host, so that finding it is the only request for it."""
    return [*card_fields(object_type), *object_type.fields.keys() & {"primary_ip"}]


def _exactly(name: str, entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if fold(entry.ref.label) == fold(name)]


async def _follow_ports(reader: Reader, alert: AlertObjects) -> None:
    cable_map = CableMap(reader)
    ports = await cable_map.load((port.type, port.id) for port in alert.ports if port.type == INTERFACE)
    alert.paths = await cable_map.paths(await cable_map.physical(ports))
    ends = (end for path in alert.paths for end in path.ends if end.device_id)
    alert.far_ends = {end.ref: ref(DEVICE, end.item["device"]) for end in ends}


def _shape(name: str) -> str:
    """`a-a9` for `core-sw01`."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", name))


async def _candidates(turn: Turn, reader: Reader, hosts: list[Mention]) -> dict[str, list[Entry]]:
    """For each identifier as written, the objects that bear it."""
    names = {one.text: one.host for one in hosts if one.kind == "name"}
    addresses = sorted({one.text for one in hosts if one.kind == "address"})
    domain_names = sorted(name for name, host in names.items() if name != host)
    fields = ("address", "dns_name", "vrf", "assigned_object")
    by_name, by_address, by_domain = await asyncio.gather(
        turn.directory.find_all(sorted({*names, *names.values()}), _NAMED, _shown),
        reader.optional(ADDRESS, {"address": addresses}, *fields),
        reader.optional(ADDRESS, {"dns_name__ie": domain_names}, *fields),
    )
    holders = await _holders(turn, [*by_address, *by_domain])

    def exactly(name: str) -> list[Entry]:
        return _exactly(name, by_name[name])

    def shortened(name: str) -> list[Entry]:
        return [entry for entry in by_name[name] if fold(entry.ref.label).startswith(f"{fold(name)}.")]

    candidates = {}
    for one in hosts:
        if one.kind == "address":
            own = [holders[item["id"]] for item in by_address if item["address"].partition("/")[0] == one.text]
        else:
            in_dns = [holders[item["id"]] for item in by_domain if fold(item["dns_name"]) == fold(one.text)]
            held = [entry for entry in in_dns if entry.type != ADDRESS]
            own = exactly(one.text) or held or shortened(one.text) or exactly(one.host) or in_dns
        # A stack is often named after its master, and either then means the same.
        candidates[one.text] = list(dict.fromkeys([entry for entry in own if entry.type != STACK] or own))
    return candidates if any(candidates.values()) else await _by_cross_connect(turn, list(names))


async def _by_cross_connect(turn: Turn, names: list[str]) -> dict[str, list[Entry]]:
    """A data centre's notice knows a circuit only by its cross-connect."""
    names = names[:_MOST_CROSS_CONNECTS]
    found = await gathered(identified(turn.netbox, name, [(TERMINATION, "xconnect_id")]) for name in names)
    return {name: list(own.entries) for name, own in zip(names, found, strict=True)}


async def _holders(turn: Turn, addresses: list[Object]) -> dict[int, Entry]:
    """By the address's id: its device or VM, or the address itself if the token sees none."""
    netbox = turn.netbox
    owners = {}
    for item in addresses:
        nested = dig(item, "assigned_object.device") or dig(item, "assigned_object.virtual_machine")
        if owner := nested and nested_ref(netbox, nested):
            owners[item["id"]] = owner
    wanted = {kind: numbers(one.id for one in owners.values() if one.type == kind) for kind in _PORTS}
    found = await gathered(turn.directory.where(kind, {"id": ids}) for kind, ids in wanted.items())
    entries = {(entry.type, entry.ref.id): entry for own in found for entry in own}
    holders = {}
    for item in addresses:
        owner, vrf = owners.get(item["id"]), item["vrf"] and nested_ref(netbox, item["vrf"])
        itself = Entry(ref(ADDRESS, item), {"vrf": vrf} if vrf else {})
        holders[item["id"]] = entries.get((owner.type, owner.id), itself) if owner else itself
    return holders


def _settle(turn: Turn, text: str, written: str, own: list[Entry], certain: set[Ref], notes: list[str]) -> Ref:
    """The one meant, by the rest of the alert or else by asking."""
    fitting = own
    if len(own) > 1:
        fitting = [entry for entry in own if entry.ref in certain] or [e for e in own if _site_named(turn, text, e)]
    if len(fitting) != 1:
        options = [
            Option(label=name, value=f"{entry.type}:{entry.ref.id}")
            for entry, name in zip(own, distinct_labels(turn.netbox, own), strict=True)
        ]
        picked = turn.choose(f"alert:{fold(written)}", f"Which {written} is the alert about?", options)
        return next(entry.ref for entry, option in zip(own, options, strict=True) if option.value == picked)
    entry = fitting[0]
    if len(own) > 1:
        notes.append(f"NetBox has {len(own)} of {written}. The rest of the alert points to {entry.qualified}.")
    elif entry.type != ADDRESS and not f"{fold(entry.ref.label)}.".startswith(f"{fold(written)}."):
        notes.append(f"{written} is {entry.ref.label} in NetBox.")
    return entry.ref


def _site_named(turn: Turn, text: str, entry: Entry) -> bool:
    if not (site := entry.context.get("site")) or site.type != SITE:
        return False
    words = f" {' '.join(words_of(text))} "
    # A code of two letters could be an ordinary word.
    spellings = [name for name in (site.label, *turn.directory.entry(site).aliases) if len(name) > 2]
    return any(f" {' '.join(words_of(name))} " in words for name in spellings)


async def _find_ports(
    turn: Turn, reader: Reader, found: list[Mention], owners: list[Mention], chosen: dict[str, Ref], alert: AlertObjects
) -> None:
    """A port belongs to the nearest host, and never to another one because NetBox lacks that host."""
    asked: dict[Ref, list[str]] = defaultdict(list)
    for port in (one for one in found if one.kind == "port"):
        nearest = _nearest(port, owners, found)
        host = chosen.get(nearest.text) if nearest else None
        if host and host.type in (*_PORTS, STACK):
            asked[host].append(port.text)
        else:
            alert.missing.append(f"a device for port {port.text}")
    ports = await _ports_of(reader, list(asked))
    for host, names in asked.items():
        for written in names:
            matches = (_port_named(turn, host, written, own) for own in ports[host])
            if match := next(filter(None, matches), None):
                alert.add_port(match)
            else:
                alert.missing.append(f"port {written} on {host.label}")
                alert.lacking_ports.append(host)
    # A stack reports every member's ports under one name. The subject is the member that has the port.
    stand_ins = set(asked) - {*alert.ports.values(), *alert.lacking_ports}
    subjects = (one for one in (*alert.subjects, *alert.ports.values()) if one not in stand_ins)
    alert.subjects = list(dict.fromkeys(subjects))


async def _ports_of(reader: Reader, hosts: list[Ref]) -> dict[Ref, list[list[Object]]]:
    """For each host, its own ports, and then those of each other member of its stack."""
    stacked = await port_holders(reader.netbox, hosts)
    holders = {host: sorted(stacked.get(host, [host]), key=lambda one: one.id != host.id) for host in hosts}
    ids = by_type([one for own in holders.values() for one in own])
    by_holder = defaultdict(list)
    for kind, own in ids.items():
        port_type, owner = _PORTS[kind]
        for port in await reader.optional(port_type, {f"{owner}_id": numbers(own)}, "name", owner):
            by_holder[kind, port[owner]["id"]].append(port)
    return {host: [by_holder[one.type, one.id] for one in own] for host, own in holders.items()}


def _nearest(port: Mention, hosts: list[Mention], in_order: list[Mention]) -> Mention | None:
    """The host on the nearest line. In a tie, one before the port beats one after it, and then the closer wins."""

    def distance(host: Mention) -> tuple[int, bool, int]:
        offset = in_order.index(host) - in_order.index(port)
        comes_after = offset > 0
        return abs(host.line - port.line), comes_after, abs(offset)

    return min(hosts, key=distance, default=None)


def _port_named(turn: Turn, host: Ref, written: str, ports: list[Object]) -> Object | None:
    # Junos reports a port's default logical unit, which few record.
    for name in dict.fromkeys([written, re.sub(r"\.0$", "", written)]):
        matches = [port for port in ports if fold(label(port)) == fold(name)]
        matches = matches or [port for port in ports if port_matches(name, label(port))]
        if len(matches) > 1:
            options = [Option(label=label(port), value=str(port["id"])) for port in matches]
            picked = turn.choose(f"alert:{host.id}:{fold(name)}", f"Which port of {host.label} is {name}?", options)
            matches = [port for port in matches if str(port["id"]) == picked]
        if matches:
            return matches[0]
    return None
