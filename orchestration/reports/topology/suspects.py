"""What lies upstream of several devices, and which of them the failure of each such thing would take."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from orchestration.objects.cells import ref
from orchestration.objects.type_names import DEVICE, FEED, PANEL, POWER_PORT, PROVIDER, RACK, STACK, VM
from orchestration.reports.cabling.cable_paths import PANEL_PORTS, Node, Path
from orchestration.reports.impact.network import is_management
from orchestration.reports.impact.reach import find_reach
from orchestration.reports.kit.reader import id_of, numbers
from orchestration.reports.topology.hierarchy import Hierarchy
from orchestration.reports.topology.places import Place
from orchestration.steps import Ref

MOST_TRIED = 100
_LAST = 99  # hops: a rack or a whole provider is the least likely cause


@dataclass
class Suspect:
    ref: Ref
    kind: str  # how they rely on it: "network", "power", "host"
    hops: float = 0  # from the farthest of them
    above: set[Ref] = field(default_factory=set)  # the subjects that it is upstream of
    behind: set[Ref] = field(default_factory=set)  # those that it bears on at one remove, as their switch's PDU does
    down: set[int] = field(default_factory=set)  # the devices that it stands for
    failed: set[Node] = field(default_factory=set)  # the circuits and feeds that it stands for
    takes: set[Ref] = field(default_factory=set)  # the subjects that go down or are cut off if it alone fails


class Inquiry:
    """Each failure is tried by the impact engine's rules on one `Network`, so that the cabling is read once."""

    def __init__(self, hierarchy: Hierarchy, places: Sequence[Place]) -> None:
        self._hierarchy, self._wiring, self._network = hierarchy, hierarchy.wiring, hierarchy.wiring.network
        self._places = places
        self._supplies: dict[int, list[Path]] = {}
        self._suspects: dict[Ref, Suspect] = {}
        self._touches: dict[int, tuple[set[Node], set[int | None]]] = {}  # the ports and devices on its links
        self.is_complete = True

    async def run(self) -> list[Suspect]:
        """Those that two or more share, the likeliest first."""
        await self._read_supplies()
        await self._find_racks()
        for place in self._places:
            self._find_holders(place)
            self._find_in_network(place)
        shared = sorted((one for one in self._suspects.values() if len(one.above | one.behind) > 1), key=_likeliest)
        self.is_complete = len(shared) <= MOST_TRIED
        for suspect in (tried := shared[:MOST_TRIED]):
            suspect.takes = await self._taken_by(suspect)
            await asyncio.sleep(0)  # with everything read, nothing else here lets another question run
        return sorted((one for one in tried if len(one.above) > 1 or len(one.takes) > 1), key=_likeliest)

    def is_fed(self, place: Place) -> bool:
        return any(self._supplies.get(number) for device in place.devices for number in self._with_chassis(device))

    def _with_chassis(self, number: int) -> list[int]:
        chassis = id_of(self._network.devices.get(number, {}).get("parent_device"))
        return [number, chassis] if chassis else [number]

    async def _read_supplies(self) -> bool:
        """Of every device whose links are known, and of their PDUs. False if all were known."""
        network, known = self._network, len(self._supplies)
        while True:
            sources = (end.device_id for paths in self._supplies.values() for path in paths for end in path.ends)
            devices = (number for device in network.links for number in self._with_chassis(device))
            if not (new := {*devices, *filter(None, sources)} - self._supplies.keys()):
                return len(self._supplies) > known
            await network.read_devices(new)
            found = await network.paths_by_device(await network.cable_map.ports_of(new, POWER_PORT))
            self._supplies |= {number: found.get(number, []) for number in new}

    def _add(self, target: Ref, kind: str, hops: float, place: Place, *, is_direct: bool = True) -> Suspect:
        suspect = self._suspects.setdefault(target, Suspect(target, kind))
        if place.subject not in suspect.above | suspect.behind:
            suspect.hops = max(suspect.hops, hops)
        (suspect.above if is_direct else suspect.behind).add(place.subject)
        return suspect

    def _add_device(self, number: int, kind: str, hops: float, place: Place, *, is_direct: bool = True) -> None:
        if device := self._network.devices.get(number):
            self._add(ref(DEVICE, device), kind, hops, place, is_direct=is_direct).down.add(number)

    async def _find_racks(self) -> None:
        racks = defaultdict(set)
        for device in await self._network.reader.lookup(DEVICE, {"id": numbers(self._supplies)}, "rack"):
            if device["rack"]:
                racks[ref(RACK, device["rack"])].add(device["id"])
        for rack, held in racks.items():
            for place in (one for one in self._places if one.devices & held):
                self._add(rack, "rack", _LAST, place).down |= held

    def _find_holders(self, place: Place) -> None:
        for device in place.devices:
            if place.subject.type == VM:
                self._add_device(device, "host", 0, place)
            for number in self._with_chassis(device):
                if number != device:
                    self._add_device(number, "chassis", 0.5, place)
                self._find_supplies(number, 1, place)

    def _find_supplies(self, device_id: int, hops: float, place: Place, *, is_direct: bool = True) -> None:
        queue, seen = [(device_id, hops)], {device_id}
        for number, distance in queue:
            for end in (end for path in self._network.loss(self._supplies.get(number, ())).kept for end in path.ends):
                if end.type == FEED:
                    for step, source in enumerate((end.ref, ref(PANEL, end.item["power_panel"]))):
                        self._add(source, "power", distance + step, place, is_direct=is_direct).failed.add(end)
                elif end.device_id and end.device_id not in seen:
                    self._add_device(end.device_id, "power", distance, place, is_direct=is_direct)
                    queue.append((end.device_id, distance + 1))
                    seen.add(end.device_id)

    def _find_in_network(self, place: Place) -> None:
        hierarchy = self._hierarchy
        upstream = hierarchy.upstream(place.vertices)
        # With no circuit to go by, any neighbour may be the one above.
        adrift = place.vertices - hierarchy.depth.keys()
        upstream = {other: 1 for vertex in adrift for other in hierarchy.working[vertex]} | upstream
        for vertex, hops in upstream.items():
            for other in upstream.keys() & set(hierarchy.working[vertex]):
                for link in (one for one in hierarchy.links(vertex, other) if one.is_usable and one.near == vertex):
                    self._find_on_path(link.path, hops + 1, place)
            for number in self._wiring.members(vertex):
                self._add(vertex, "network", hops, place).down.add(number)
                if vertex.type == STACK:
                    self._add_device(number, "network", hops - 0.5, place, is_direct=False)
                if number not in place.devices:
                    self._find_supplies(number, hops + 1, place, is_direct=False)

    def _find_on_path(self, path: Path, hops: int, place: Place) -> None:
        for panel in (node.item["device"] for node in path.nodes if node.type in PANEL_PORTS):
            self._add(ref(DEVICE, panel), "patch panel", hops + 0.5, place).down.add(panel["id"])
        for circuit in path.circuits:
            self._add(circuit.ref, "network", hops, place).failed.add(circuit)
            provider = self._add(ref(PROVIDER, circuit.item["provider"]), "network", _LAST, place)
            provider.failed |= {one for one in self._circuits() if id_of(one.item["provider"]) == provider.ref.id}
        for end in path.ends if path.circuits else ():
            if end.device_id:
                self._add_device(end.device_id, "network", hops + 1, place)

    def _circuits(self) -> Iterator[Node]:
        return (circuit for paths in self._network.links.values() for path in paths for circuit in path.circuits)

    async def _taken_by(self, suspect: Suspect) -> set[Ref]:
        network = self._network
        try:
            while True:
                network.down, network.failed = set(suspect.down), set(suspect.failed)
                self._follow_power()
                hit = {number for number in self._near_the_failure() if network.link_loss(number).lost}
                cut_off = (await find_reach(network, hit)).cut_off
                # The search may have gone on to devices that this failure also leaves without power.
                if not await self._read_supplies():
                    break
            lost = network.down | cut_off
            return {place.subject for place in self._places if all(self._is_lost(one, lost) for one in place.devices)}
        finally:
            network.down, network.failed = set(), set()

    def _near_the_failure(self) -> set[int]:
        """The running devices with a link that touches something dead. To judge every link each time is too slow."""
        network = self._network
        for number in network.links.keys() - self._touches.keys():
            nodes = {node for path in network.links[number] for node in path.nodes}
            self._touches[number] = nodes, {node.device_id for node in nodes}
        near = (
            number
            for number, (nodes, devices) in self._touches.items()
            if not (nodes.isdisjoint(network.failed) and devices.isdisjoint(network.down))
        )
        return {member for number in near for member in network.stack_of(number)} - network.down

    def _follow_power(self) -> None:
        """`Outage` follows outlets down to their loads. With the supplies at hand, this comes to the same."""
        network = self._network
        outlets = {end for paths in self._supplies.values() for path in paths for end in path.ends if end.device_id}
        while True:
            losses = {number: network.loss(paths) for number, paths in self._supplies.items()}
            dead_inlets = {path.origin.id for loss in losses.values() for path in loss.lost}
            failed = {outlet for outlet in outlets if id_of(outlet.item.get("power_port")) in dead_inlets}
            down = {number for number, loss in losses.items() if loss.lost and not loss.kept}
            down |= {number for number in losses if network.down.intersection(self._with_chassis(number))}
            if down <= network.down and failed <= network.failed:
                return
            network.down |= down
            network.failed |= failed

    def _is_lost(self, number: int, lost: set[int]) -> bool:
        """A blade with no cable of its own uses its chassis's, unless those are for management."""
        links, chassis = self._network.links, self._with_chassis(number)[-1]
        uses_chassis = not links[number] and not all(is_management(path.origin) for path in links.get(chassis, ()))
        return number in lost or (uses_chassis and chassis in lost)


def _likeliest(suspect: Suspect) -> tuple[int, int, float, str]:
    return -len(suspect.takes), -len(suspect.above | suspect.takes), suspect.hops, suspect.ref.label.casefold()
