"""The shortest chains of links between two places, found by reading outwards from both."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum

import networkx as nx

from orchestration.objects.type_names import CIRCUIT, PROVIDER_NETWORK
from orchestration.reports.cabling.cable_paths import Path
from orchestration.reports.impact.network import is_management
from orchestration.reports.impact.reach import MOST_EXPLORED, MOST_STEPS, is_blind
from orchestration.reports.topology.places import Place
from orchestration.reports.topology.wiring import Link, Wiring, in_order
from orchestration.steps import Ref


class Over(IntEnum):
    """What a path may use. Each is tried only if those before it gave none, and includes them."""

    DATA_LINKS = 0
    PROVIDER_NETWORKS = 1
    MANAGEMENT_PORTS = 2  # of the two ends: nothing passes through one
    IDLE_LINKS = 3


@dataclass
class Route:
    vertices: list[Ref]
    hops: list[list[Link]]  # the parallel links of each
    count: int  # of equally short routes, this one included
    choices: list[list[Ref]]  # at each step, the vertices that any of those takes
    over: Over


@dataclass
class Outcome:
    route: Route | None = None
    is_cut_short: bool = False  # a limit ended a search, so a route, or a better one, may have been missed
    blind: list[Path] = field(default_factory=list)  # where the records end, if they do on both sides


class Search:
    def __init__(self, wiring: Wiring, start: Place, goal: Place) -> None:
        self._wiring = wiring
        self._sides = start.vertices, goal.vertices
        self._ends = start.vertices | goal.vertices
        self._opened: set[Ref] = set()  # provider networks whose circuits have been followed
        self._rounds = 0

    async def run(self) -> Outcome:
        is_cut_short = False
        for over in Over:
            graph, is_complete = await self._explored(over)
            is_cut_short |= not is_complete
            if route := self._shortest(graph, over):
                return Outcome(route, is_cut_short)
        blind = [self._blind_ends(graph, side) for side in self._sides]
        is_sealed = any(
            not ends and not self._frontier(self._distances(graph, side))[1]
            for side, ends in zip(self._sides, blind, strict=True)
        )
        return Outcome(None, not is_complete, [] if is_sealed else [path for ends in blind for path in ends])

    async def _explored(self, over: Over) -> tuple[nx.Graph, bool]:
        """Reads until every shortest route is known, or one side has nowhere left to go."""
        while True:
            graph = self._graph(over)
            from_start, from_goal = (self._distances(graph, side) for side in self._sides)
            (start_radius, near_start), (goal_radius, near_goal) = self._frontier(from_start), self._frontier(from_goal)
            length = min((from_start[end] for end in self._sides[1] if end in from_start), default=math.inf)
            if length <= start_radius + goal_radius:
                return graph, True
            smaller = min(near_start, near_goal, key=len)
            if self._rounds >= MOST_STEPS or not (
                await self._read(near_start | near_goal) or await self._read(smaller)
            ):
                return graph, False
            self._rounds += 1

    def _graph(self, over: Over) -> nx.Graph:
        graph = nx.Graph()
        graph.add_nodes_from(self._ends)
        for link in self._wiring.links():
            if link.far and link.far != link.near and self._may_use(link, link.far, over):
                graph.add_edge(link.near, link.far)
                graph.edges[link.near, link.far].setdefault("links", []).append(link)
        return graph

    def _may_use(self, link: Link, far: Ref, over: Over) -> bool:
        if far.type == PROVIDER_NETWORK and over < Over.PROVIDER_NETWORKS:
            return False
        for vertex, ports in ((link.near, [link.path.origin]), (far, link.path.ends)):
            is_managed = any(map(is_management, ports))
            if vertex in self._ends:
                if is_managed and over < Over.MANAGEMENT_PORTS:
                    return False
            elif is_managed or not self._wiring.forwards(vertex):
                return False
        # People ask most about the way to a device that is down, so the ends may have any status.
        is_up = link.near in self._ends or self._wiring.is_up(link.path.origin)
        return over == Over.IDLE_LINKS or (link.is_usable and is_up)

    @staticmethod
    def _distances(graph: nx.Graph, side: frozenset[Ref]) -> dict[Ref, int]:
        return {vertex: hops for hops, layer in enumerate(nx.bfs_layers(graph, list(side))) for vertex in layer}

    def _frontier(self, distances: dict[Ref, int]) -> tuple[float, set[Ref]]:
        """The nearest vertices whose links are unread, and how far they are."""
        unread = {
            vertex: hops
            for vertex, hops in distances.items()
            if self._wiring.unread([vertex]) or (vertex.type == PROVIDER_NETWORK and vertex not in self._opened)
        }
        radius = min(unread.values(), default=math.inf)
        return radius, {vertex for vertex, hops in unread.items() if hops == radius}

    async def _read(self, vertices: set[Ref]) -> bool:
        network = self._wiring.network
        devices = self._wiring.unread(vertices)
        if clouds := {vertex for vertex in vertices if vertex.type == PROVIDER_NETWORK}:
            params = {"provider_network_id": sorted(str(cloud.id) for cloud in clouds)}
            if await network.reader.netbox.count(CIRCUIT, params) > MOST_EXPLORED:
                return False
            sides = await network.cable_map.ends_of(await network.cable_map.find(CIRCUIT, params))
            paths = await network.cable_map.outward(
                end for both in sides.values() for side in both for end in side or ()
            )
            devices |= {end.device_id for path in paths for end in path.ends if end.device_id}
        if has_read := await self._wiring.read(devices):
            self._opened |= clouds
        return has_read

    def _shortest(self, graph: nx.Graph, over: Over) -> Route | None:
        from_start, from_goal = (self._distances(graph, side) for side in self._sides)
        if not (both := from_start.keys() & from_goal.keys()):
            return None
        length = min(from_start[vertex] + from_goal[vertex] for vertex in both)
        choices = [
            in_order(vertex for vertex in both if (from_start[vertex], from_goal[vertex]) == (step, length - step))
            for step in range(length + 1)
        ]
        # Counted and not listed: a fabric has too many.
        ways = defaultdict(int, dict.fromkeys(choices[0], 1))
        vertices, hops = [choices[0][0]], []
        for layer in choices[1:]:
            ways = defaultdict(int, {vertex: sum(ways[other] for other in graph[vertex]) for vertex in layer})
            vertices.append(next(vertex for vertex in layer if graph.has_edge(vertices[-1], vertex)))
            hops.append(graph.edges[vertices[-2], vertices[-1]]["links"])
        return Route(vertices, hops, sum(ways.values()), choices, over)

    def _blind_ends(self, graph: nx.Graph, side: frozenset[Ref]) -> list[Path]:
        """Links that may lead anywhere."""
        reached = self._distances(graph, side)
        return [
            link.path
            for link in self._wiring.links()
            if link.near in reached
            and link.is_usable
            and (is_blind(link.path) or link.path.state == "hidden" or (link.far and link.far.type == PROVIDER_NETWORK))
        ]
