"""Chooses the boxes and lines of a picture, and their rows. `bot/diagram` gives them places and draws them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

import networkx as nx

from orchestration.objects.cells import dig, label, text_of
from orchestration.objects.type_names import CIRCUIT, STACK
from orchestration.reply import Box, Line, LineStyle, Mark
from orchestration.reports.cabling.cable_paths import Node
from orchestration.reports.kit.reader import choice
from orchestration.reports.topology.hierarchy import CORE, EDGE, Hierarchy, beyond, tier_of_role
from orchestration.reports.topology.wiring import Link, in_order
from orchestration.steps import Ref
from orchestration.text.wording import counted, listed

MOST_BOXES, MOST_LINES = 30, 50
_LONGEST_ROLES = 22  # characters that fit a box

Group = tuple[Ref, ...]


@dataclass
class Sketch:
    hierarchy: Hierarchy
    vertices: set[Ref]
    marks: Mapping[Ref, Mark] = field(default_factory=dict)
    remarks: Mapping[Ref, str] = field(default_factory=dict)  # in place of the role
    guests: Mapping[int | None, int] = field(default_factory=dict)  # by host, the VMs that are lost with it
    colours: Mapping[int, str] = field(default_factory=dict)  # by role
    is_merged: bool = False  # some line does not hold for every device in its boxes, or is within one

    def draw(self) -> tuple[list[Box], list[Line]] | None:
        """None if it is too much for one picture."""
        graph = self._graph()
        rows = self._rows(graph)
        # Each way to group is coarser than the last, and is taken if it leaves few enough boxes and lines.
        for groups, most_boxes, most_lines in (
            (_grouped({vertex: vertex for vertex in in_order(graph)}), 12, 16),
            (self._twins(graph, of_switches=False), MOST_BOXES, 36),
            (self._twins(graph, of_switches=True), MOST_BOXES, MOST_LINES),
            (self._by_role(graph, rows), MOST_BOXES, MOST_LINES),
        ):
            if len(groups) <= most_boxes and len(lines := self._lines(graph, groups)) <= most_lines:
                pairs = sum(len(groups[line.ends[0]]) * len(groups[line.ends[1]]) for line in lines)
                self.is_merged = pairs != graph.number_of_edges()
                names = _short_names(graph)
                return [self._box(group, rows[group[0]], names) for group in groups], lines
        return None

    def _graph(self) -> nx.Graph:
        """Management links would cross everything, so they are drawn only where they are the point."""
        whole = self.hierarchy.graph.subgraph(self.vertices)
        graph = nx.Graph()
        graph.add_nodes_from(in_order(self.vertices))
        for one, other, links in whole.edges(data="links"):
            if data := [link for link in links if not link.is_management]:
                graph.add_edge(one, other, links=data)
        bare = {vertex for vertex in graph if not graph[vertex] or self.marks.get(vertex) == "subject"}
        for one, other, links in whole.edges(data="links"):
            if not graph.has_edge(one, other) and (bare & {one, other} or self._style(links) == "lost"):
                graph.add_edge(one, other, links=links)
        return graph

    def _rows(self, graph: nx.Graph) -> dict[Ref, int]:
        """Each is one row under the lowest of those above it."""
        tier, depth = self.hierarchy.tier, self._hops_from_the_top(graph) | self.hierarchy.depth

        def rank(vertex: Ref) -> tuple[int, int]:
            has_one_above = any(tier[other] < tier[vertex] for other in graph[vertex])
            is_a_peer = has_one_above or tier_of_role(self.hierarchy.role(vertex)) == CORE
            return tier[vertex], 0 if is_a_peer else depth[vertex]

        ranks = {vertex: rank(vertex) for vertex in graph}
        rows: dict[Ref, int] = {}
        for level in sorted(set(ranks.values())):
            for peers in nx.connected_components(graph.subgraph(one for one in graph if ranks[one] == level)):
                if above := [rows[other] for vertex in peers for other in graph[vertex] if other in rows]:
                    rows |= dict.fromkeys(peers, max(above) + 1)
                else:  # beside others of its tier, or else under all so far
                    alike = [row for vertex, row in rows.items() if tier[vertex] == level[0]]
                    rows |= dict.fromkeys(peers, min(alike, default=max(rows.values(), default=-1) + 1))
        # What has nothing above it sits right over what it serves; what has no link goes last, unless it is the cause.
        for vertex in sorted(graph, key=lambda one: -rows[one]):
            if graph[vertex] and (nearest := min(rows[other] for other in graph[vertex])) > rows[vertex]:
                rows[vertex] = nearest - 1
        last = max((rows[vertex] for vertex in graph if graph[vertex]), default=-1) + 1
        apart = {vertex: -1 if self.marks.get(vertex) == "fails" else last for vertex in graph if not graph[vertex]}
        return rows | apart

    def _hops_from_the_top(self, graph: nx.Graph) -> dict[Ref, int]:
        """Where no circuit is recorded, the top is the best-linked of the highest role."""
        tops = []
        for part in nx.connected_components(graph):
            standing = {vertex: (self.hierarchy.tier[vertex], -graph.degree(vertex)) for vertex in part}
            best = min(standing.values())
            tops += [vertex for vertex in part if standing[vertex] == best]
        return {vertex: hops for hops, layer in enumerate(nx.bfs_layers(graph, tops), 1) for vertex in layer}

    def _twins(self, graph: nx.Graph, *, of_switches: bool) -> list[Group]:
        """Those with the same links and state. The link between a pair of switches does not set them apart."""
        tier, role = self.hierarchy.tier, self.hierarchy.role

        def key(vertex: Ref) -> Hashable:
            is_a_leaf = tier[vertex] == EDGE or graph.degree(vertex) <= 1
            others = [other for other in graph[vertex] if is_a_leaf or role(other) != role(vertex)]
            if vertex.type == CIRCUIT or not (is_a_leaf or (of_switches and others)):
                return vertex
            links = frozenset((other, self._style(graph[vertex][other]["links"])) for other in others)
            return links, tier[vertex], self.marks.get(vertex), self.remarks.get(vertex), self._status(vertex)

        return _grouped({vertex: key(vertex) for vertex in in_order(graph)})

    def _by_role(self, graph: nx.Graph, rows: dict[Ref, int]) -> list[Group]:
        numbers: dict[Hashable, int] = {}
        keys: dict[Ref, int] = {}
        for vertex in sorted(in_order(graph), key=rows.__getitem__):
            above = frozenset(keys[other] for other in graph[vertex] if rows[other] < rows[vertex])
            is_alone = not above and len([one for one in graph if rows[one] == rows[vertex]]) <= 4
            key = rows[vertex], above, self.hierarchy.role(vertex), self.marks.get(vertex), is_alone and vertex
            keys[vertex] = numbers.setdefault(key, len(numbers))
        return _grouped(keys)

    def _lines(self, graph: nx.Graph, groups: list[Group]) -> list[Line]:
        box_of = {vertex: index for index, group in enumerate(groups) for vertex in group}
        between: dict[tuple[int, int], list[list[Link]]] = defaultdict(list)
        for one, other, links in graph.edges(data="links"):
            first, second = sorted((box_of[one], box_of[other]))
            if first != second:
                between[first, second].append(links)
        lines = []
        for ends, edges in sorted(between.items()):
            links = [link for edge in edges for link in edge]
            style = self._style(links)
            counts = {self._count(edge, style) for edge in edges}
            lines.append(Line(ends=ends, style=style, count=counts.pop() if len(counts) == 1 else 1))
        return lines

    def _count(self, links: list[Link], style: LineStyle) -> int:
        """Of those that are as the line shows. Each may have been read from both ends."""
        return len({frozenset([link.path.origin, *link.path.ends]) for link in links if self._style([link]) == style})

    def _style(self, links: list[Link]) -> LineStyle:
        """The best of them."""
        wiring = self.hierarchy.wiring
        usable = [link for link in links if link.is_usable and wiring.is_up(link.path.origin)]
        if not (kept := [link for link in usable if not wiring.network.is_broken(link.path)]):
            return "lost" if usable else "idle"
        return "management" if all(link.is_management for link in kept) else "link"

    def _status(self, vertex: Ref) -> str:
        devices = (self.hierarchy.wiring.network.devices[number] for number in self.hierarchy.wiring.members(vertex))
        return _if_alike("" if choice(one, "status") == "active" else text_of(one["status"]).lower() for one in devices)

    def _box(self, group: Group, row: int, names: dict[Ref, str]) -> Box:
        first, wiring = group[0], self.hierarchy.wiring
        box = Box(names=[names[vertex] for vertex in group], row=row, mark=self.marks.get(first))
        if first.type == CIRCUIT:
            box.is_circuit = True
            box.detail = counted(len(group), "circuit") if group[1:] else self._where_to(first)
            return box
        roles = sorted(set(map(self.hierarchy.role, group)))
        what = listed(roles) if len(roles) == 1 or len(listed(roles)) <= _LONGEST_ROLES else ""
        if first.type == STACK and not group[1:]:
            what = f"stack of {len(wiring.members(first))}"
        remark = _if_alike(self.remarks.get(vertex, "") for vertex in group)
        if guests := sum(self.guests.get(number, 0) for vertex in group for number in wiring.members(vertex)):
            remark = remark or f"with {counted(guests, 'VM')}"
        box.detail = remark or _if_alike(map(self._status, group)) or what
        if len(roles) == 1 and (members := wiring.members(first)):  # a provider's network has none
            box.colour = self.colours.get(dig(wiring.network.devices[members[0]], "role.id"), "")
        return box

    def _where_to(self, vertex: Ref) -> str:
        """The far end, if that is not in the picture; else the provider."""
        links = [link for other in self.hierarchy.graph[vertex] for link in self.hierarchy.links(vertex, other)]
        own = [link for link in links if link.near in self.vertices and beyond(link) == vertex] or links
        circuit: Node = next(one for one in own[0].path.circuits if one.id == vertex.id)
        far = own[0].far
        return f"to {_host_name(far.label)}" if far and far not in self.vertices else label(circuit.item["provider"])


def _if_alike(texts: Iterable[str]) -> str:
    distinct = set(texts)
    return distinct.pop() if len(distinct) == 1 else ""


def _grouped(keys: Mapping[Ref, Hashable]) -> list[Group]:
    groups = defaultdict(list)
    for vertex, key in keys.items():
        groups[key].append(vertex)
    return [tuple(group) for group in groups.values()]


def _host_name(name: str) -> str:
    """`pe1.dub.example.net` as `pe1.dub`."""
    return re.sub(r"^([\w.-]+)\.[a-z][\w-]*\.[a-z]{2,}$", r"\1", name, flags=re.IGNORECASE)


def _short_names(vertices: Iterable[Ref]) -> dict[Ref, str]:
    """Without their domains, where that leaves them distinct."""
    short = {one: one.label if one.type == CIRCUIT else _host_name(one.label) for one in vertices}
    uses = Counter(short.values())
    return {vertex: name if uses[name] == 1 else vertex.label for vertex, name in short.items()}
