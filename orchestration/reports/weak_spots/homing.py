"""Devices that one neighbour or one circuit joins to the network."""

from collections import defaultdict
from collections.abc import Iterable

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, label, ref
from orchestration.objects.type_names import DEVICE, INTERFACE
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import Network, is_management
from orchestration.reports.impact.reach import MOST_EXPLORED, MOST_STEPS, is_blind, is_way_out
from orchestration.reports.kit.reader import numbers
from orchestration.reports.weak_spots.findings import Finding, Findings, Judgement, Verdict, unusable
from orchestration.reports.weak_spots.scope import MOST_RECORDS, Scope
from orchestration.steps import Ref
from orchestration.text.wording import listed

Homes = dict[Ref, list[Path]]  # links by the neighbour or circuit that they lead to; by their own port if unknown


class _Uplinks:
    """Which of a device's links lead on to a circuit, by the rules of `impact.reach`."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._peers: dict[int, set[int]] = {}  # that carry traffic on
        self._at_a_circuit: set[int] = set()
        self._blind: set[int] = set()  # with a link to something unknown

    def links(self, device_id: int) -> list[Path]:
        """The usable data links of its whole stack, other than those within the stack."""
        stack = self.network.stack_of(device_id)
        kept = (path for path in self.network.link_loss(device_id).kept if not is_management(path.origin))
        return [path for path in kept if not any(end.device_id in stack for end in path.ends)]

    def homes(self, device_id: int) -> Homes:
        """A link to a host, or to a desk, is no way into the network."""
        homes = defaultdict(list)
        for path in self.links(device_id):
            if onward := self._onward([path]):
                for end in onward:
                    homes[ref(DEVICE, end.item["device"])].append(path)
            elif is_way_out(self.network, path):
                homes[path.circuits[0].ref].append(path)
            elif not path.ends and (is_blind(path) or self.network.is_end_system(device_id)):
                homes[path.origin.ref].append(path)
        return homes

    def _onward(self, paths: Iterable[Path]) -> list[Node]:
        return [end for path in paths for end in path.ends if self.network.forwards(end)]

    async def explore(self, starts: set[int]) -> None:
        """Reads outwards as far as the circuits. What lies past the limits stays unknown."""
        network, most = self.network, len(self.network.links) + MOST_EXPLORED
        for _ in range(MOST_STEPS):
            reached = self._note(starts)
            params = {"device_id": numbers(reached), "occupied": ["true"]}
            if not reached or len(network.links) + len(reached) > most:
                return
            if await network.reader.netbox.count(INTERFACE, params) > MOST_RECORDS:
                return
            await network.read_links(reached | await network.at_small_sites(reached))
            starts = reached
        self._note(starts)

    def _note(self, starts: set[int]) -> set[int]:
        """Takes in the links that are read, and returns the devices that they reach whose links are not."""
        queue, unread = list(starts), set()
        for number in queue:
            if number not in self.network.links:
                unread.add(number)
            elif number not in self._peers:
                links = self.links(number)
                inland = [path for path in links if not is_way_out(self.network, path)]
                self._at_a_circuit |= {number} if len(inland) < len(links) else set()
                self._blind |= {number} if any(map(is_blind, inland)) else set()
                self._peers[number] = {end.item["device"]["id"] for end in self._onward(inland)}
                queue += self._peers[number]
        return unread

    def leads_out(self, device_id: int, home: Ref, paths: list[Path]) -> bool | None:
        """Without coming back through the device. None if the records or the search end first."""
        if any(is_way_out(self.network, path) for path in paths):
            return True
        if home.type != DEVICE:
            return None
        seen, queue = {home.id, *self.network.stack_of(device_id)}, [home.id]
        for number in queue:
            if number in self._at_a_circuit:
                return True
            queue += (new := self._peers.get(number, set()) - seen)
            seen |= new
        return None if any(number in self._blind or number not in self._peers for number in queue) else False


async def single_homed(scope: Scope) -> Findings:
    devices, network = await scope.devices(INTERFACE), scope.network
    network.add(devices.in_use)
    # Panels and plain PDUs have no interfaces, and need none.
    wired = [one for one in devices.in_use if scope.singles_out(DEVICE, "role_id") or not _is_passive(one)]
    chassis: dict[int, int] = {one["id"]: number for one in wired if (number := dig(one, "parent_device.id"))}
    await network.read_links({*(device["id"] for device in wired), *chassis.values()})
    # A blade with no cable of its own uses its chassis's.
    holders: dict[int, int] = {device["id"]: device["id"] for device in wired}
    holders |= {blade: parent for blade, parent in chassis.items() if not network.links[blade]}
    uplinks = _Uplinks(network)
    homes = {number: uplinks.homes(number) for number in set(holders.values())}
    await uplinks.explore({number for number, own in homes.items() if own and not _is_plain(uplinks, number, own)})

    findings, on_one_stack = Findings(unread=devices.unread, idle=devices.idle), []
    for device in wired:
        holder = holders[device["id"]]
        verdict, why = _judged(uplinks, holder, homes[holder])
        where = "" if holder == device["id"] else f"in {label(device['parent_device'])}: "
        findings.each.append(Finding(ref(DEVICE, device), verdict, where + why, device))
        if verdict == Verdict.SOUND and (stack := _only_stack(network, homes[holder])):
            on_one_stack.append(f"{label(device)} (on {stack})")
    if on_one_stack:
        names = listed(on_one_stack, most=4)
        findings.notes.append(f"On several members of one stack, and so cut off only if all of it fails: {names}.")
    return findings


def _is_passive(device: Object) -> bool:
    return not device["interface_count"] and bool(device["rear_port_count"] or device["power_outlet_count"])


def _is_plain(uplinks: _Uplinks, number: int, homes: Homes) -> bool:
    """Whether it is single-homed wherever that link leads. A switch's one neighbour may instead hang on it."""
    if len(homes) != 1:
        return False
    [paths] = homes.values()
    return uplinks.network.is_end_system(number) or len(paths) == len(uplinks.links(number))


def _judged(uplinks: _Uplinks, number: int, homes: Homes) -> Judgement:
    network = uplinks.network
    idle = [path for path in network.link_loss(number).idle if not is_management(path.origin)]
    if not homes:
        if uplinks.links(number):
            return Verdict.UNKNOWN, "no uplink is recorded"
        return Verdict.UNKNOWN, unusable(idle) or "no data cable is recorded"
    if _is_plain(uplinks, number, homes):
        return Verdict.WEAK, "; ".join(filter(None, [f"only {_described(homes)}", unusable(idle)]))
    leading = {home: uplinks.leads_out(number, home, paths) for home, paths in homes.items()}
    out = {home: homes[home] for home, leads in leading.items() if leads}
    if len(out) > 1:
        return Verdict.SOUND, _described(out)
    if out and None not in leading.values():
        return Verdict.WEAK, f"only {_described(out)}; no other link leads to a circuit"
    if not network.is_end_system(number):
        return Verdict.UNKNOWN, "I can't tell which links are uplinks"
    if sum(home.type == DEVICE for home in homes) > 1:
        return Verdict.SOUND, _described(homes)
    return Verdict.UNKNOWN, "I can't name the far end of every link"


def _described(homes: Homes) -> str:
    def one(home: Ref, paths: list[Path]) -> str:
        ports = listed(dict.fromkeys(label(path.origin.item) for path in paths), most=4)
        if home.type == INTERFACE:
            return f"{ports}, whose far end I can't name"
        return f"{ports} to {home.label if home.type == DEVICE else path_text.circuit_name(paths[0].circuits[0])}"

    return listed((one(home, paths) for home, paths in homes.items()), most=4)


def _only_stack(network: Network, homes: Homes) -> str | None:
    devices = (network.devices.get(home.id) if home.type == DEVICE else None for home in homes)
    stacks = [dig(device, "virtual_chassis") for device in devices]
    return label(stacks[0]) if all(stacks) and len({stack["id"] for stack in stacks}) == 1 else None
