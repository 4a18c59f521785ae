"""Which way is up. NetBox does not say, so it follows from roles and from the distance to a circuit."""

import math
from functools import lru_cache

import networkx as nx

from orchestration.names.roles import reaches
from orchestration.objects.cells import label
from orchestration.objects.type_names import CIRCUIT
from orchestration.reports.impact.network import is_management
from orchestration.reports.impact.reach import MOST_STEPS
from orchestration.reports.topology.wiring import Link, Wiring, in_order
from orchestration.steps import Ref
from orchestration.text.wording import words_of

OUTSIDE, ROUTER, FIREWALL, CORE, DISTRIBUTION, ACCESS, EDGE = range(7)


class Hierarchy:
    """What has been read, as a graph of devices, stacks and circuits. It does not go on past a circuit."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.graph = nx.Graph()  # every link
        self.working = nx.DiGraph()  # from each vertex to those that can carry its traffic
        self.graph.add_nodes_from(map(wiring.vertex, wiring.network.links))
        links = list(wiring.links())
        with_data = {link.near for link in links if link.is_usable and not is_management(link.path.origin)}
        for link in links:
            if (far := beyond(link)) and far != link.near:
                self.graph.add_edge(link.near, far)
                self.graph.edges[link.near, far].setdefault("links", []).append(link)
                # A management port counts only for a device that has no other, such as a PDU.
                is_fallback = is_management(link.path.origin) and link.near in with_data
                if link.is_usable and not is_fallback and self._carries(link):
                    self.working.add_edge(link.near, far)
        self.working.add_nodes_from(self.graph)
        circuits = [vertex for vertex in self.working if vertex.type == CIRCUIT and self.working.in_degree(vertex)]
        layers = nx.bfs_layers(self.working.reverse(copy=False), circuits)
        self.depth: dict[Ref, int] = {vertex: hops for hops, layer in enumerate(layers) for vertex in layer}
        self.tier: dict[Ref, int] = {}
        for vertex in [*self.depth, *(vertex for vertex in self.graph if vertex not in self.depth)]:
            self.tier[vertex] = self._tier_of(vertex)

    def _carries(self, link: Link) -> bool:
        return link.is_way_out if link.path.circuits else any(map(self.wiring.network.forwards, link.path.ends))

    def _tier_of(self, vertex: Ref) -> int:
        """A device whose role says nothing ranks with the one that it hangs on."""
        if vertex.type == CIRCUIT:
            return OUTSIDE
        if not self.wiring.forwards(vertex):
            return EDGE
        if (tier := tier_of_role(self.role(vertex))) is not None:
            return tier
        if self.graph.degree(vertex) <= 1 and self.depth.get(vertex) != 1:
            return EDGE
        return max(ROUTER, min((self.tier[other] for other in self.nearer(vertex)), default=ACCESS))

    def role(self, vertex: Ref) -> str:
        members = self.wiring.members(vertex)
        return label(self.wiring.network.devices[members[0]]["role"]) if members else ""

    def links(self, one: Ref, other: Ref) -> list[Link]:
        return list(self.graph.edges[one, other]["links"])

    def nearer(self, vertex: Ref) -> list[Ref]:
        """The next hops of its shortest ways to a circuit."""
        own = self.depth.get(vertex, math.inf)
        return in_order(other for other in self.working[vertex] if self.depth.get(other, math.inf) < own)

    def higher(self, vertex: Ref) -> list[Ref]:
        """Its neighbours of a higher tier, less any that hang on it alone, as a firewall may on a leaf."""
        above = (other for other in self.working[vertex] if self.tier[other] < self.tier[vertex])
        return in_order(other for other in above if not (vertex in self.depth and self._hangs_on(other, vertex)))

    def _hangs_on(self, other: Ref, vertex: Ref) -> bool:
        return list(self.working[other]) == [vertex] and self.tier[vertex] != EDGE

    def upstream(self, starts: set[Ref] | frozenset[Ref]) -> dict[Ref, int]:
        """All that lies above them or on their shortest ways out, themselves included, by hops."""
        upward = nx.DiGraph()
        upward.add_nodes_from(starts)
        queue = list(starts)
        for vertex in queue:
            above = {*self.higher(vertex), *self.nearer(vertex)}
            queue += above - set(upward)
            upward.add_edges_from((vertex, other) for other in above)
        return {vertex: hops for hops, layer in enumerate(nx.bfs_layers(upward, list(starts))) for vertex in layer}


def beyond(link: Link) -> Ref | None:
    """Both ends of a chain of circuits must name the same one."""
    return min(link.path.circuits, key=lambda circuit: circuit.id).ref if link.path.circuits else link.far


async def climb(wiring: Wiring, starts: set[Ref]) -> tuple[Hierarchy, bool]:
    """Reads outwards until the ways from `starts` to a circuit are known. False if a limit came first."""
    for _ in range(MOST_STEPS):
        hierarchy = Hierarchy(wiring)
        known = starts & set(hierarchy.graph)
        wanted = {*starts, *hierarchy.upstream(known)}
        for depth in {hierarchy.depth.get(vertex, math.inf) for vertex in known}:
            alike = [vertex for vertex in known if hierarchy.depth.get(vertex, math.inf) == depth]
            layers = enumerate(nx.bfs_layers(hierarchy.working, alike))
            wanted |= {vertex for hops, layer in layers if hops < depth for vertex in layer}
        if not (unread := wiring.unread(wanted)):
            return hierarchy, True
        if not await wiring.read(unread):
            break
    return Hierarchy(wiring), False


@lru_cache(maxsize=1024)
def tier_of_role(role: str) -> int | None:
    words = set(words_of(role))
    if reaches(("router",), role):
        return ROUTER
    if reaches(("firewall",), role):
        return FIREWALL
    if reaches(("ap",), role):
        return EDGE
    if words & {"core", "spine"}:
        return CORE
    if words & {"distribution", "dist", "aggregation", "agg"}:
        return DISTRIBUTION
    return ACCESS if reaches(("switch",), role) else None
