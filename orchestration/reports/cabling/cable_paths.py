"""Follows cables through patch panels and circuits (docs/dependencies.md).

NetBox traces one port a request, and shows objects that the token may not list. This walks any number of paths in
step, a few requests a hop, and reads every object on the way with the token's own rights.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from orchestration.errors import Refused
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.netbox.schema.versions.features import knows_its_front_ports
from orchestration.objects.cells import full_label, label
from orchestration.objects.type_names import (
    CABLE,
    CIRCUIT,
    CONSOLE_PORT,
    CONSOLE_SERVER_PORT,
    FEED,
    FRONT_PORT,
    INTERFACE,
    OUTLET,
    POWER_PORT,
    PROVIDER_NETWORK,
    REAR_PORT,
    SITE,
    TERMINATION,
)
from orchestration.reports.kit.reader import Reader, choice, numbers
from orchestration.steps import Ref

PANEL_PORTS = (FRONT_PORT, REAR_PORT)
PASS_THROUGH = (*PANEL_PORTS, TERMINATION)
ENDPOINTS = (INTERFACE, CONSOLE_PORT, CONSOLE_SERVER_PORT, POWER_PORT, OUTLET, FEED)

_LINK = ("name", "device", "cable", "mark_connected", "link_peers")
_ENDPOINT = (*_LINK, "connected_endpoints")
_SETTINGS = ("mode", "poe_mode", "mtu")
_FIELDS = {
    INTERFACE: (*_ENDPOINT, "wireless_link", "enabled", "mgmt_only", "type", "parent", "lag", *_SETTINGS),
    OUTLET: (*_ENDPOINT, "power_port"),
    FEED: (*_ENDPOINT, "power_panel", "rack", "status"),
    FRONT_PORT: (*_LINK, "positions", "rear_ports"),
    REAR_PORT: (*_LINK, "positions", "front_ports"),
    TERMINATION: (*_LINK, "display", "circuit", "term_side", "termination"),
    CIRCUIT: ("cid", "provider", "status", "tenant", "termination_a", "termination_z"),
    CABLE: ("display", "label", "status", "type", "length", "length_unit"),
}
_NOT_IN_PLACE = ("planned", "provisioning", "decommissioned")
_MOST_HOPS = 40  # ends a loop of patch cables

Key = tuple[str, int]
State = Literal["uncabled", "complete", "incomplete", "split", "hidden"]


@dataclass(frozen=True)
class Node:
    """A port, feed, circuit termination, provider network, circuit or cable."""

    type: str
    id: int
    item: Object = field(compare=False)

    @property
    def key(self) -> Key:
        return self.type, self.id

    @property
    def name(self) -> str:
        if self.type == TERMINATION:
            return f"circuit {label(self.item['circuit'])} side {self.item['term_side']}"
        kind = {FEED: "power feed ", PROVIDER_NETWORK: "provider network "}.get(self.type, "")
        return kind + full_label(self.item)

    @property
    def ref(self) -> Ref:
        return Ref(type=self.type, id=self.id, label=full_label(self.item))

    @property
    def device_id(self) -> int | None:
        return self.item["device"]["id"] if self.item.get("device") else None

    @property
    def linked(self) -> bool:
        return bool(self.item.get("cable") or self.item.get("wireless_link"))

    @property
    def is_lag(self) -> bool:
        return self.type == INTERFACE and choice(self.item, "type") == "lag"

    @property
    def is_physical_port(self) -> bool:
        return bool(self.device_id) and choice(self.item, "type") not in ("lag", "virtual", "bridge")

    @property
    def is_planned(self) -> bool:
        return choice(self.item, "status") in _NOT_IN_PLACE

    @property
    def place(self) -> Object | None:
        """The site or provider network at which a circuit termination is."""
        return self.item.get("termination")


@dataclass(frozen=True)
class Hop:
    near: list[Node]
    cable: Node | None  # None if it is hidden, or the link is wireless
    far: list[Node]


@dataclass
class Path:
    origin: Node
    last: list[Node]  # where the walk stands; for a complete path, the far end
    state: State | None = None
    hops: list[Hop] = field(default_factory=list)
    circuits: list[Node] = field(default_factory=list)
    positions: list[list[int]] = field(default_factory=list)  # the strand taken in each trunk entered
    has_gap: bool = False  # the hops do not reach the far end that NetBox records

    @property
    def ends(self) -> list[Node]:
        return self.last if self.state == "complete" else []

    @property
    def nodes(self) -> set[Node]:
        on_the_way = (node for hop in self.hops for node in (*hop.near, hop.cable, *hop.far) if node)
        return {self.origin, *on_the_way, *self.circuits, *self.last}

    @property
    def idle_cables(self) -> list[Node]:
        return [hop.cable for hop in self.hops if hop.cable and choice(hop.cable.item, "status") != "connected"]

    @property
    def is_planned(self) -> bool:
        """Whether a cable or a circuit on it is not in place."""
        return any(node.is_planned for node in (*self.idle_cables, *self.circuits))

    @property
    def is_link(self) -> bool:
        return bool(self.origin.item.get("mark_connected")) if self.state == "uncabled" else not self.is_planned


class CableMap:
    """The cabling that one report has read so far, and the paths through it."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._nodes: dict[Key, Node | None] = {}
        self._in_use: dict[str, dict[Node, None]] = defaultdict(dict)  # ports, by type and as they were read
        self._devices_read: dict[str, set[int]] = defaultdict(set)  # by type of port

    async def find(self, object_type: str, params: Params, *, required: bool = False) -> list[Node]:
        if not all(params.values()):
            return []
        read = self.reader.lookup if required else self.reader.optional
        items = await read(object_type, params, *_FIELDS.get(object_type, (*_ENDPOINT, "display")))
        found = [Node(object_type, item["id"], item) for item in items]
        self._nodes.update({node.key: node for node in found})
        return found

    async def ports_of(self, device_ids: Iterable[int], *types: str) -> list[Node]:
        """The devices' ports that are in use."""
        wanted = set(device_ids)

        async def read(kind: str) -> None:
            params = {"device_id": numbers(wanted - self._devices_read[kind]), "occupied": ["true"]}
            found = await self.find(kind, params)
            self._in_use[kind] |= dict.fromkeys(found)
            self._devices_read[kind] |= wanted

        await gathered(map(read, types))
        return [port for kind in types for port in self._in_use[kind] if port.device_id in wanted]

    async def load(self, keys: Iterable[Key]) -> list[Node]:
        """Those of the objects that the token may see."""
        wanted = list(dict.fromkeys(keys))
        missing = defaultdict(list)
        for object_type, number in wanted:
            if (object_type, number) not in self._nodes:
                missing[object_type].append(str(number))
        await gathered(self.find(object_type, {"id": ids}) for object_type, ids in missing.items())
        return [node for key in wanted if (node := self._nodes.setdefault(key, None))]

    def keys_of(self, nested: Iterable[Object] | None) -> list[Key]:
        return [(kind, item["id"]) for item in nested or () if (kind := self.reader.netbox.type_of(item))]

    async def ends_of(self, subjects: Sequence[Node]) -> dict[Node, list[list[Node] | None]]:
        """What is attached to the two ends of each cable and circuit; None where the token may not see it."""
        cables = {node.id: node for node in subjects if node.type == CABLE}
        keys = {node: _terminations(node) for node in subjects if node.type == CIRCUIT}
        ends = ("a_terminations", "b_terminations")
        for cable in await self.reader.lookup(CABLE, {"id": numbers(cables)}, *ends):
            keys[cables[cable["id"]]] = [self.keys_of(one["object"] for one in cable[end]) for end in ends]
        await self.load(key for both in keys.values() for end in both for key in end)
        await self._infer_terminations([node for node in subjects if node.type == CIRCUIT])
        return {node: [self._attached(end) for end in both] for node, both in keys.items()}

    def _attached(self, end: list[Key]) -> list[Node] | None:
        """Empty if nothing is attached; None if something is, and the token may not see it."""
        if not end:
            return []
        return self._seen(end) or None

    async def _infer_terminations(self, circuits: list[Node]) -> None:
        """For a token that sees circuits and interfaces but not terminations, look from the interfaces' side."""
        ends = [end for circuit in circuits for side in "az" if (end := circuit.item[f"termination_{side}"])]
        places = {end["id"]: end["termination"] for end in ends if not self._seen([(TERMINATION, end["id"])])}
        sites = [number for kind, number in self.keys_of(filter(None, places.values())) if kind == SITE]
        for port in await self.find(INTERFACE, {"site_id": numbers(sites), "cabled": ["true"]}):
            for peer in port.item["link_peers"]:
                if "circuit" in peer and peer["id"] in places:
                    item = {**peer, "termination": places[peer["id"]], "link_peers": [port.item]}
                    self._nodes[TERMINATION, peer["id"]] = Node(TERMINATION, peer["id"], item)

    async def physical(self, ports: Sequence[Node]) -> list[Node]:
        """The ports, with a subinterface replaced by its parent and a LAG by its members."""
        children = [port for port in ports if port.item.get("parent") and not port.linked]
        parents = await self.load((INTERFACE, port.item["parent"]["id"]) for port in children)
        ports = [*(port for port in ports if port not in children), *parents] or ports
        members = await self.lag_members(ports)
        return list(dict.fromkeys([*(port for port in ports if not (members and port.is_lag)), *members]))

    async def lag_members(self, ports: Iterable[Node]) -> list[Node]:
        return await self.find(INTERFACE, {"lag_id": numbers(port.id for port in ports if port.is_lag)})

    async def paths(self, ports: Iterable[Node]) -> list[Path]:
        """The path from each endpoint, in order. Its far end is always the one that NetBox has worked out."""
        paths = await self._walk([Path(port, [port]) for port in ports], fan_out=False)
        recorded = [self.keys_of(path.origin.item.get("connected_endpoints")) for path in paths]
        await self.load(key for keys in recorded for key in keys)
        for path, keys in zip(paths, recorded, strict=True):
            if set(keys) != {end.key for end in path.ends}:
                ends = self._seen(keys)
                if ends:
                    path.state = "complete"
                else:
                    path.state = "hidden" if keys else "incomplete"
                path.last, path.has_gap = ends, True
        return paths

    async def outward(self, ports: Iterable[Node]) -> list[Path]:
        """The paths that leave by the ports' own cables: several for a port that carries several strands."""
        return await self._walk([Path(port, [port]) for port in ports], fan_out=True)

    async def inward(self, ports: Iterable[Node]) -> list[Path]:
        """The paths that leave by the other side of the ports' panel or circuit."""
        other_sides = await self._pass_through([Path(port, [port]) for port in ports], fan_out=True)
        return await self._walk(other_sides, fan_out=True)

    async def crossing(self, ports: Sequence[Node]) -> list[Path]:
        """The path from every endpoint that is one of the ports or runs through one."""
        passive = [port for port in ports if port.type in PASS_THROUGH]
        reached = [*await self.outward(ports), *await self.inward(passive)]
        ends = dict.fromkeys([*ports, *(end for path in reached for end in path.ends)])
        paths, wanted = await self.paths(end for end in ends if end.type in ENDPOINTS), set(ports)
        paths = [path for path in paths if path.nodes & wanted]
        # Where a trunk swaps strands, the walk misses an end that NetBox names.
        missed = dict.fromkeys(end for path in paths for end in path.ends if end.type in ENDPOINTS and end not in ends)
        return [*paths, *await self.paths(missed)]

    async def fill_gap(self, path: Path) -> None:
        """Take the hops from NetBox's own trace, which knows how breakout and trunk cables map their strands."""
        try:
            segments = await self.reader.netbox.trace(path.origin.type, path.origin.id)
        except Refused:
            return
        hops = []
        for near, cable, far in segments:
            groups = [self.keys_of(near), self.keys_of([cable] if cable else []), self.keys_of(far)]
            await self.load(key for keys in groups for key in keys)
            near_nodes, cables, far_nodes = map(self._seen, groups)
            if not near_nodes or not far_nodes:
                return
            hops.append(Hop(near_nodes, cables[0] if cables else None, far_nodes))
            if far_nodes == path.last:  # the trace goes on across bridged interfaces
                path.hops, path.has_gap = hops, False
                return

    def _seen(self, keys: Iterable[Key]) -> list[Node]:
        return [node for key in dict.fromkeys(keys) if (node := self._nodes.get(key))]

    async def _walk(self, paths: list[Path], *, fan_out: bool) -> list[Path]:
        while moving := [path for path in paths if not path.state]:
            await self.load(key for path in moving for port in path.last for key in self._beyond(port))
            for path in moving:
                self._cross_cable(path)
            paths = await self._pass_through(paths, fan_out)
        return paths

    def _beyond(self, port: Node) -> list[Key]:
        peers = port.item.get("link_peers") or []
        circuits = [peer["circuit"] for peer in peers if "circuit" in peer]
        return self.keys_of([*peers, *circuits, *filter(None, [port.item.get("cable")])])

    def _cross_cable(self, path: Path) -> None:
        near = [port for port in path.last if port.linked]
        if not near or len(path.hops) >= _MOST_HOPS:
            path.state = "uncabled" if path.last == [path.origin] and not path.hops else "incomplete"
            return
        peers = [peer for port in near for peer in port.item["link_peers"]]
        far = list(dict.fromkeys(node for peer in peers if (node := self._peer(peer))))
        cables = self._seen(self.keys_of(port.item["cable"] for port in near if port.item["cable"]))
        path.hops.append(Hop(near, cables[0] if cables else None, far))
        path.last = far or near
        if not far:
            path.state = "hidden" if peers else "incomplete"
        elif len({node.type for node in far}) > 1:
            path.state = "split"
        elif far[0].type not in PASS_THROUGH:
            path.state = "complete"

    def _peer(self, peer: Object) -> Node | None:
        found = self._seen(self.keys_of([peer]))
        if "circuit" not in peer:
            return found[0] if found else None
        if not self._seen(self.keys_of([peer["circuit"]])):
            return None
        # A circuit's own record shows its terminations, so whoever may see the circuit may know this much.
        outline = {name: peer[name] for name in ("id", "display", "circuit", "term_side")}
        return found[0] if found else Node(TERMINATION, peer["id"], outline)

    async def _pass_through(self, paths: list[Path], fan_out: bool) -> list[Path]:
        """Move the unfinished paths to the other side of their panel or circuit."""
        standing = [port for path in paths if not path.state for port in path.last]
        await self.load((CIRCUIT, port.item["circuit"]["id"]) for port in standing if port.type == TERMINATION)
        await self._map_old_rear_ports([port for port in standing if port.type == REAR_PORT])
        choices = [(path, [] if path.state else self._ways_on(path, fan_out)) for path in paths]
        await self.load(key for _, ways in choices for way in ways for key, _ in way)
        moved = []
        for path, ways in choices:
            # Of a trunk's strands, only those that are patched lead anywhere.
            used = [way for way in ways if len(ways) == 1 or any(port.linked for port in self._seen(dict(way)))]
            if used:
                moved += [self._moved(path, way) for way in used]
            else:
                moved.append(replace(path, state=path.state or "incomplete"))
        return moved

    def _ways_on(self, path: Path, fan_out: bool) -> list[list[tuple[Key, int]]]:
        """Each way is the ports that come next, with the position taken in each."""
        if path.last[0].type == TERMINATION:
            circuits = self._seen((CIRCUIT, port.item["circuit"]["id"]) for port in path.last)
            path.circuits = [*path.circuits, *circuits]
            others = {key for circuit in circuits for side in _terminations(circuit) for key in side}
            others -= {port.key for port in path.last}
            return [[(key, 1) for key in sorted(others)]] if others else []
        mapped = [mapping for port in path.last for mapping in _mappings(port)]
        if path.last[0].item.get("positions", 1) > 1:
            if path.positions:
                # Leave the trunk on the strand by which it was entered.
                taken, path.positions = path.positions[-1], path.positions[:-1]
                mapped = [mapping for mapping in mapped if mapping[0] in taken]
            elif fan_out:
                return [[(key, position)] for _, key, position in mapped]
            else:
                path.state = "split"
                return []
        return [[(key, position) for _, key, position in mapped]] if mapped else []

    def _moved(self, path: Path, way: list[tuple[Key, int]]) -> Path:
        ports = self._seen(key for key, _ in way)
        if not ports:
            return replace(path, state="hidden")
        onward = replace(path, last=ports, hops=list(path.hops))
        if any(port.item.get("positions", 1) > 1 for port in ports):
            onward.positions = [*path.positions, [position for _, position in way]]
        place = ports[0].place if ports[0].type == TERMINATION else None
        if place and self.reader.netbox.type_of(place) == PROVIDER_NETWORK:
            onward.last, onward.state = [Node(PROVIDER_NETWORK, place["id"], place)], "complete"
        return onward

    async def _map_old_rear_ports(self, ports: list[Node]) -> None:
        if unmapped := {port.id: port for port in ports if not knows_its_front_ports(port.item)}:
            fronts = await self.find(FRONT_PORT, {"rear_port_id": numbers(unmapped)})
            for port in (port for port in ports if port.id in unmapped):
                port.item["front_ports"] = [
                    {"position": mapping["rear_port_position"], "front_port": front.id, "front_port_position": 1}
                    for front in fronts
                    for mapping in front.item["rear_ports"]
                    if mapping["rear_port"] == port.id
                ]


def _terminations(circuit: Node) -> list[list[Key]]:
    return [[(TERMINATION, end["id"])] if (end := circuit.item[f"termination_{side}"]) else [] for side in "az"]


def _mappings(port: Node) -> list[tuple[int, Key, int]]:
    """A panel port's positions, each with the port and position behind it."""
    item = port.item
    other_type, other = (REAR_PORT, "rear_port") if port.type == FRONT_PORT else (FRONT_PORT, "front_port")
    return [(one["position"], (other_type, one[other]), one[f"{other}_position"]) for one in item[f"{other}s"]]
