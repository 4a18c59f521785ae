"""The impact engine's links, as the edges of a graph in which a stack is one switch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from orchestration.objects.cells import label, ref, text_of
from orchestration.objects.type_names import CIRCUIT, DEVICE, FEED, PANEL, PROVIDER, PROVIDER_NETWORK, RACK, STACK
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import Network, in_service, is_management
from orchestration.reports.impact.reach import MOST_EXPLORED, is_way_out
from orchestration.steps import Ref

_NOUNS = {
    STACK: "stack",
    PROVIDER_NETWORK: "provider network",
    PROVIDER: "provider",
    CIRCUIT: "circuit",
    FEED: "feed",
    PANEL: "power panel",
    RACK: "rack",
}


@dataclass(frozen=True, eq=False)
class Link:
    """One path between two vertices: devices, stacks or a provider's network."""

    near: Ref
    far: Ref | None  # None if the records end first, or the token may not see it
    path: Path
    is_usable: bool  # before any failure, and whatever the status of the near device
    is_way_out: bool  # it runs over a circuit that the impact engine takes for one

    @property
    def is_management(self) -> bool:
        return any(map(is_management, (self.path.origin, *self.path.ends)))


class Wiring:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._stacks: dict[int, list[int]] = {}
        self._indexed = 0  # devices

    def vertex(self, device_id: int) -> Ref:
        device = self.network.devices[device_id]
        return ref(STACK, stack) if (stack := device["virtual_chassis"]) else ref(DEVICE, device)

    def members(self, vertex: Ref) -> list[int]:
        """Its devices, as far as they have been read."""
        if vertex.type != STACK:
            return [vertex.id] if vertex.type == DEVICE else []
        if self._indexed != len(devices := self.network.devices):
            self._stacks, self._indexed = {}, len(devices)
            for number in sorted(number for number, device in devices.items() if device["virtual_chassis"]):
                self._stacks.setdefault(devices[number]["virtual_chassis"]["id"], []).append(number)
        return self._stacks.get(vertex.id, [])

    def forwards(self, vertex: Ref) -> bool:
        return not any(map(self.network.is_end_system, self.members(vertex)))

    def unread(self, vertices: Iterable[Ref]) -> set[int]:
        return {number for vertex in vertices for number in self.members(vertex)} - self.network.links.keys()

    async def read(self, device_ids: set[int]) -> bool:
        """False, with nothing read, if that would pass the limit."""
        network = self.network
        if len(network.links.keys() | device_ids) > MOST_EXPLORED:
            return False
        with_their_sites = device_ids | await network.at_small_sites(device_ids)
        has_room = len(network.links.keys() | with_their_sites) <= MOST_EXPLORED
        await network.read_links(with_their_sites if has_room else device_ids)
        return True

    def links(self) -> Iterator[Link]:
        """All that has been read. A link between two devices that were both read comes once from each."""
        network = self.network
        for number, paths in sorted(network.links.items()):
            for path in paths:
                loss = network.loss([path])
                fars = list(dict.fromkeys(map(self._vertex_at, path.ends))) or [None]
                for far in fars:
                    yield Link(self.vertex(number), far, path, bool(loss.kept or loss.lost), is_way_out(network, path))

    def _vertex_at(self, end: Node) -> Ref | None:
        if end.device_id is None:
            return end.ref
        return self.vertex(end.device_id) if end.device_id in self.network.devices else None

    def is_up(self, port: Node) -> bool:
        return in_service(self.network.devices.get(port.device_id or 0, {}))

    def cautions(self, paths: Iterable[Path]) -> list[str]:
        """A note on why these may carry nothing."""
        found = []
        for path in paths:
            idle = [port.device_id for port in (path.origin, *path.ends) if port.device_id and not self.is_up(port)]
            devices = (self.network.devices[number] for number in idle)
            found += path_text.cautions(path)
            found += [f"{label(device)} is {text_of(device['status']).lower()}" for device in devices]
        return list(dict.fromkeys(found))


def title(vertex: Ref) -> str:
    return f"{_NOUNS[vertex.type]} {vertex.label}" if vertex.type in _NOUNS else vertex.label


def in_order(vertices: Iterable[Ref]) -> list[Ref]:
    return sorted(set(vertices), key=lambda vertex: (vertex.label.casefold(), vertex.type, vertex.id))
