"""The reply to "path from A to B"."""

from itertools import pairwise

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.objects.cells import ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import PROVIDER_NETWORK
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.cabling import path_text
from orchestration.reports.impact.network import Network
from orchestration.reports.impact.reach import MOST_EXPLORED, MOST_STEPS
from orchestration.reports.kit.reader import Reader
from orchestration.reports.kit.subjects import check_size
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.topology.places import Place, places_of
from orchestration.reports.topology.routes import Outcome, Over, Route, Search
from orchestration.reports.topology.wiring import Link, Wiring, title
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

_NOT_ROUTING = "This is the recorded cabling, not routing: traffic may take another way."
_LIMIT = f"my limit of {MOST_EXPLORED} devices or {MOST_STEPS} hops from each end"
_LONGEST_HEADLINE = 190
_MOST_NAMED = 4
_MOST_STOPS = 6


async def path_between(turn: Turn, selections: list[Selection]) -> Reply:
    wiring = Wiring(Network(Reader(turn.netbox)))
    await check_size(turn.netbox, selections)
    if len(await wiring.network.reader.refs(selections)) != 2:
        raise Refused("A path needs two different ends. Ask: path from A to B.")
    start, goal = await places_of(wiring, selections, most=2)
    if shared := start.vertices & goal.vertices:
        where = listed(sorted(map(title, shared)), most=3)
        reply = Reply(headline=f"There is no path to follow: {start.title} and {goal.title} already meet at {where}.")
    else:
        turn.netbox.progress("Following cables")
        outcome = await Search(wiring, start, goal).run()
        reply = _found(wiring, start, goal, outcome) if outcome.route else _not_found(wiring, start, goal, outcome)
    reply.notes += [place.note for place in (start, goal) if place.note]
    reply.reading = f"cabled path · from {start.title} to {goal.title}"
    reply.subjects = [start.subject, goal.subject]
    return reply


def _found(wiring: Wiring, start: Place, goal: Place, outcome: Outcome) -> Reply:
    route = outcome.route
    assert route
    rows = [
        _row(wiring, near, far, links) for (near, far), links in zip(pairwise(route.vertices), route.hops, strict=True)
    ]
    notes = [_NOT_ROUTING]
    if outcome.is_cut_short:
        notes.append(f"I stopped at {_LIMIT}, so there may be a better path, or more of them.")
    if clouds := [vertex.label for vertex in route.vertices if vertex.type == PROVIDER_NETWORK]:
        notes.append(f"NetBox does not record whether {listed(clouds)} carries traffic between these circuits.")
    if any(link.is_management for links in route.hops for link in links):
        notes.append("It uses a management port, since I found no path over data ports.")
    if cautions := wiring.cautions(link.path for links in route.hops for link in links):
        notes.append(f"In NetBox, {listed(cautions)}.")
    facts = _equal_paths(route)
    on_all = [layer[0] for layer in route.choices[1:-1] if len(layer) == 1]
    return Reply(
        headline=_headline(start, goal, outcome, route),
        sections=[Section(facts=facts)] if facts else [],
        rows=without_empty_columns(rows),
        total=len(rows),
        notes=notes,
        actions=[
            Action(label=vertex.label, plan=report_plan("impact", vertex), menu="Impact of")
            for vertex in on_all or route.vertices[1:-1]
        ],
    )


def _headline(start: Place, goal: Place, outcome: Outcome, route: Route) -> str:
    ends, hops = f"from {start.title} to {goal.title}", counted(len(route.hops), "hop")
    if outcome.is_cut_short:
        opening = f"One cabled path {ends} has {hops}"
    elif route.over == Over.IDLE_LINKS:
        opening = f"No usable path is recorded {ends}, but one that is not in service has {hops}"
    else:
        opening = f"The shortest cabled path {ends} has {hops}"
    if len(route.hops) == 1:
        passed = listed(dict.fromkeys(filter(None, (path_text.via(link.path) for link in route.hops[0]))), "or")
    else:
        passed = listed(map(title, route.vertices[1:-1]))
    others = f"; {counted(route.count - 1, 'other is', 'others are')} as short" if route.count > 1 else ""
    in_full = f"{opening}, through {passed}{others}."
    return in_full if passed and len(in_full) <= _LONGEST_HEADLINE else f"{opening}{others}."


def _equal_paths(route: Route) -> dict[str, Cell]:
    if route.count == 1:
        return {}
    steps = [listed(map(title, layer), "or", _MOST_NAMED) for layer in route.choices]
    return {f"{route.count:,} equal paths": Cell(text=" → ".join(steps))}


def _row(wiring: Wiring, near: Ref, far: Ref, links: list[Link]) -> Row:
    netbox, paths = wiring.network.reader.netbox, path_text.each_once(link.path for link in links)
    ends = dict.fromkeys(port for path in paths for port in (path.origin, *path.ends))
    # A port that blades share has ends on other devices too.
    ports = {vertex: [port for port in ends if port.device_id in wiring.members(vertex)] for vertex in (near, far)}
    cells = {
        "From": path_text.nodes_cell(netbox, ports[near]) if ports[near] else ref_cell(netbox, near),
        "To": path_text.nodes_cell(netbox, ports[far]) if ports[far] else ref_cell(netbox, far),
        "Via": Cell(text="; ".join(dict.fromkeys(filter(None, map(path_text.via, paths))))),
    }
    return Row(cells=cells)


def _not_found(wiring: Wiring, start: Place, goal: Place, outcome: Outcome) -> Reply:
    ends = f"from {start.title} to {goal.title}"
    if outcome.is_cut_short:
        return Reply(kind="refusal", headline=f"I can't tell whether there is a path {ends}: I stopped at {_LIMIT}.")
    if outcome.blind:
        stops = list(dict.fromkeys(f"{path.origin.name} → {path_text.far_end(path)}" for path in outcome.blind))
        if len(stops) > _MOST_STOPS:
            stops[_MOST_STOPS - 1 :] = [f"and {len(stops) - _MOST_STOPS + 1:,} more"]
        return Reply(
            headline=f"I can't tell whether there is a path {ends}: the recorded cabling ends before they meet.",
            sections=[Section(title="Where it ends", lines=stops)],
        )
    cabled = {link.near for link in wiring.links()}
    if bare := [place.title for place in (start, goal) if not place.vertices & cabled]:
        return Reply(
            headline=f"NetBox records no path {ends}: it has no network cable on {listed(bare, 'or')}.", total=0
        )
    note = "I followed every recorded link, but not through servers or management ports, nor over tunnels."
    return Reply(headline=f"NetBox records no cabled path {ends}.", total=0, notes=[note])
