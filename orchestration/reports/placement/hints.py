"""What a site's records suggest for a new device: its name, its management address and its switch ports."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, text_of
from orchestration.objects.type_names import POWER_PORT, PREFIX
from orchestration.reports.addresses.ip_numbers import address_of, number_of
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, Block, load_space
from orchestration.reports.capacity import port_use
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import Reader, choice, ids
from orchestration.text.wording import counted, fold, listed

_NUMBERED = re.compile(r"(?P<stem>[^.]*[^.0-9])(?P<number>[0-9]{1,6})(?P<domain>(?:\.[^0-9].*)?)")
_MANAGEMENT = re.compile(r"\b(management|mgmt|oob|out.of.band|ipmi|bmc)\b")
_SWITCH = re.compile(r"\b(switch|switches|leaf|tor)\b")
_UPSTREAM = re.compile(r"\b(core|spine|distribution|aggregation|kvm|transfer)\b")


@dataclass(frozen=True)
class Hint:
    value: str  # empty if the records support none
    reason: str


def next_name(peers: Iterable[str], taken: Iterable[str]) -> Hint:
    """The next number in the commonest pattern of `peers`. A gap is not reused: its name may live on elsewhere."""
    matches = [match for name in peers if (match := _NUMBERED.fullmatch(name))]
    if not matches:
        return Hint("", "no device of this role at the site has a numbered name to continue")
    patterns = Counter((match["stem"], match["domain"]) for match in matches)
    stem, domain = patterns.most_common(1)[0][0]
    alike = [match for name in taken if (match := _NUMBERED.fullmatch(name)) and fold(match["stem"]) == fold(stem)]
    alike += [match for match in matches if match["stem"] == stem]
    last = max(alike, key=lambda match: int(match["number"]))
    number = str(int(last["number"]) + 1).zfill(len(last["number"]))
    return Hint(f"{stem}{number}{domain}", f"it follows {last[0]}, and no device at the site has it")


async def management_address(reader: Reader, site: Object, peers: Sequence[Object]) -> Hint:
    found = await reader.every(
        PREFIX, {"site_id": ids([site]), "status": ["active"]}, *BLOCK_FIELDS[PREFIX], "role", "vlan"
    )
    theirs = [number_of(ip["address"]) for peer in peers if (ip := peer.get("oob_ip") or peer["primary_ip4"])]

    def for_management(block: Block) -> bool:
        words = fold(" ".join(text_of(block.item[name]) for name in ("role", "vlan", "description")))
        return bool(_MANAGEMENT.search(words))

    def peers_in(block: Block) -> int:
        return sum(runs.contains([block.run], host) for host in theirs)

    blocks = [Block(PREFIX, item) for item in found if not item["mark_utilized"]]
    blocks = list(filter(for_management, blocks)) or list(filter(peers_in, blocks))
    blocks.sort(key=lambda block: (-peers_in(block), block.network.version))  # most peers first, then IPv4
    if not blocks:
        return Hint("", "no prefix at the site is marked for management or holds its peers' addresses")
    space = await load_space(reader, hosts_of=blocks, children_of=blocks)
    for block in blocks:
        # Stricter than NetBox: every range and child prefix has some purpose, and the first host is often the gateway.
        aside = [one.run for one in [*space.ranges_in(block), *space.children(block)]]
        gateway = (block.hosts[0], block.hosts[0])
        if free := runs.gaps(block.hosts, [*space.hosts_in(block), *aside, gateway]):
            why = "the site's management prefix" if for_management(block) else "where its peers have theirs"
            return Hint(f"{address_of(free[0][0])}/{block.network.prefixlen}", f"free in {block.title}, {why}")
    return Hint("", f"no address is free in {listed(block.title for block in blocks)}")


def _named(device: Object) -> str:
    return str(device["name"] or f"unnamed device #{device['id']}")


def access_switches(devices: Iterable[Object]) -> list[Object]:
    """The active switches that a host would be cabled to, going by the names of their roles."""
    roles = [(device, fold(label(device["role"]))) for device in devices if choice(device, "status") == "active"]
    return [device for device, role in roles if _SWITCH.search(role) and not _UPSTREAM.search(role)]


async def switch_ports(reader: Reader, in_rack: Sequence[Object]) -> Hint:
    """One port on each of two switches."""
    switches = access_switches(in_rack)
    if not switches:
        return Hint("", "no active access or top-of-rack switch is recorded in the rack")
    ports = await port_use.load_ports(reader, port_use.INTERFACES, switches, *port_use.PORT_FIELDS, "lag")
    offers = []
    for switch in switches:
        own = [port for port in ports if port["device"]["id"] == switch["id"] and not port["mgmt_only"]]
        # The commonest type is that of the access ports, not of the uplinks or the stacking ports.
        usual = [kind for kind, _ in Counter(choice(port, "type") for port in own).most_common(1)]
        free = [port for port in own if port_use.is_free(port) and choice(port, "type") in usual]
        if spare := [port for port in free if port["enabled"] and not (port["description"] or port["lag"])]:
            offers.append(f"{_named(switch)} {label(spare[0])}, {text_of(spare[0]['type'])}")
    if not offers:
        return Hint("", f"no access port is spare on {listed(map(_named, switches))}")
    if len(offers) == 1:
        return Hint(offers[0], "enabled and uncabled; no second switch in the rack has one, so there is no redundancy")
    return Hint(listed(offers[:2]), "enabled and uncabled, on two switches in the rack")


async def outlets(reader: Reader, in_rack: Sequence[Object], feeds: Sequence[Object]) -> Hint:
    """On the PDUs of these feeds, if the cabling says which those are."""
    inlets = await reader.every(POWER_PORT, {"cable_id": ids(one["cable"] for one in feeds if one["cable"])}, "device")
    fed = {inlet["device"]["id"] for inlet in inlets}
    pdus = [device for device in in_rack if device["id"] in fed] or in_rack
    found = await port_use.load_ports(reader, port_use.OUTLETS, pdus, *port_use.PORT_FIELDS)
    free = [one for one in found if port_use.is_free(one) and not port_use.caveat(one)]
    firsts = {one["device"]["id"]: f"{label(one['device'])} {label(one)}" for one in reversed(free)}
    if not firsts:
        return Hint("", "none is free on its PDUs" if found else "no PDU is recorded in the rack")
    return Hint(
        listed(sorted(firsts.values())[:2]), f"{counted(len(free), 'outlet is', 'outlets are')} free on its PDUs"
    )
