"""The replies that come with a picture: of a place, of a device's neighbourhood, and of an impact."""

from collections import Counter, defaultdict

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.objects.cells import dig, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, ROLE
from orchestration.reply import Action, Cell, Diagram, Mark, Reply, Row
from orchestration.reports.impact import wording
from orchestration.reports.impact.assess import Impact, assess
from orchestration.reports.impact.effects import Effect, Severity
from orchestration.reports.impact.network import Network
from orchestration.reports.impact.outage import Outage
from orchestration.reports.impact.question import ImpactArgs, headline
from orchestration.reports.impact.reach import MOST_EXPLORED
from orchestration.reports.kit.reader import Reader, id_of, link_to, none_match, numbers, reading
from orchestration.reports.kit.subjects import HOLDERS, named
from orchestration.reports.topology.hierarchy import Hierarchy, beyond, climb
from orchestration.reports.topology.places import places_of
from orchestration.reports.topology.sketch import MOST_BOXES, MOST_LINES, Sketch
from orchestration.reports.topology.wiring import Wiring, in_order, title
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import HEDGE, capitalised, counted, listed

_MARKS: dict[Severity, Mark] = {
    Severity.DOWN: "goes down",
    Severity.CUT_OFF: "cut off",
    Severity.REDUNDANCY: "loses redundancy",
}
_MOST_SUBJECTS = 3  # that buttons and follow-ups carry
_MOST_AREAS = 20
_CUT_SHORT = f"The ways to a circuit are not all drawn: I read the links of at most {MOST_EXPLORED} devices."
_MERGED = "Like devices share a box. A line stands for a link of at least one, and none is drawn within a box."


async def diagram(turn: Turn, selections: list[Selection]) -> Reply:
    netbox, wiring = turn.netbox, Wiring(Network(Reader(turn.netbox)))
    is_an_area = selections[0].type in HOLDERS
    places = await places_of(wiring, selections, most=_MOST_AREAS if is_an_area else MOST_EXPLORED)
    subjects = [place.subject for place in places]
    name = title(subjects[0]) if len(subjects) == 1 else named(netbox, subjects)
    own = {vertex for place in places for vertex in place.vertices}
    hierarchy, is_complete = await climb(wiring, own)
    cabled = {vertex for vertex in own if hierarchy.graph[vertex]}
    reply = Reply(
        headline=f"NetBox records no network link {'in' if is_an_area else 'for'} {name} that I can draw.",
        total=0,
        notes=[place.note for place in places if place.note and len(places) == 1],
        reading=reading(selections, "diagram"),
        link=link_to(netbox, selections),
        subjects=subjects[:_MOST_SUBJECTS],
    )
    if loose := [link.path.origin.name for link in wiring.links() if link.near in own and not beyond(link)]:
        reply.notes.append(f"Not drawn, as I can't name the far end: {listed(loose, most=4)}.")
    if not cabled:
        return reply
    if bare := [vertex.label for vertex in in_order(own - cabled)]:
        reply.notes.append(f"Not drawn, with no network link that I can follow: {listed(bare, most=5)}.")

    sketch = Sketch(hierarchy, cabled | {other for vertex in cabled for other in hierarchy.graph[vertex]})
    if is_an_area:
        reply.headline = f"The picture shows the network of {name} and what it links to: {_contents(sketch)}."
    else:
        sketch.marks = dict.fromkeys(cabled, "subject")
        sketch.vertices |= hierarchy.upstream(cabled).keys()
        reply.headline = f"The picture shows {name} with all neighbours and what lies upstream: {_contents(sketch)}."
        reply.notes += [] if is_complete else [_CUT_SHORT]
        if len(subjects) == 1:
            reply.actions = [Action(label="If it fails", plan=report_plan("impact_diagram", *subjects))]
    devices = sorted(filter(wiring.members, in_order(sketch.vertices)), key=hierarchy.tier.__getitem__)
    reply.rows = [_links_row(hierarchy, vertex, sketch.vertices) for vertex in devices]
    reply.total = len(reply.rows)
    is_partial = netbox.gaps.refused or netbox.gaps.partial
    caption = "Recorded network cabling" + (f", {HEDGE}" if is_partial else "")
    return await _with_picture(
        reply, sketch, name if name == subjects[0].label or subjects[1:] else capitalised(name), caption
    )


def _contents(sketch: Sketch) -> str:
    devices = counted(sum(len(sketch.hierarchy.wiring.members(vertex)) for vertex in sketch.vertices), "device")
    circuits = sum(vertex.type == CIRCUIT for vertex in sketch.vertices)
    return f"{devices} and {counted(circuits, 'circuit')}" if circuits else devices


def _links_row(hierarchy: Hierarchy, vertex: Ref, drawn: set[Ref]) -> Row:
    others = in_order(drawn.intersection(hierarchy.graph[vertex]))
    cells = {
        "Device": ref_cell(hierarchy.wiring.network.reader.netbox, vertex),
        "Role": Cell(text=hierarchy.role(vertex)),
        "Cabled to": Cell(text=listed(map(title, others))),
    }
    return Row(object=vertex, cells=cells)


async def impact_diagram(turn: Turn, selections: list[Selection], *, alone: bool) -> Reply:
    netbox = turn.netbox
    impact = await assess(Reader(netbox), selections, whole_stacks=not alone)
    if not impact.subjects or not impact.outage:
        raise none_match(netbox, selections)
    wiring = Wiring(impact.outage.network)
    every = (*impact.own, *impact.effects)
    effects = [one for one in every if one.ref.type == DEVICE and one.severity in _MARKS]
    if not await wiring.read({one.ref.id for one in effects}):
        raise Refused(f"That is too much to draw: it reaches over {MOST_EXPLORED} devices. Ask what depends on it.")
    marks, remarks = _marks(wiring, impact, impact.outage, effects)
    # Every device that loses a link is drawn too, and for each host the switch that it keeps.
    lost = [link for link in wiring.links() if link.is_usable and wiring.network.is_broken(link.path)]
    ends = (end for link in lost if not link.is_management for end in (link.near, beyond(link)) if end)
    starts = {*(wiring.vertex(one.ref.id) for one in effects), *ends}
    hierarchy, is_complete = await climb(wiring, starts)
    reply = Reply(
        headline=headline(netbox, impact, ImpactArgs(), impact.listed, []),
        notes=[*impact.caveats, *([] if is_complete else [_CUT_SHORT])],
        reading=reading(selections, "picture of the impact"),
        link=link_to(netbox, selections),
        subjects=impact.subjects[:_MOST_SUBJECTS],
    )
    if len(impact.subjects) <= _MOST_SUBJECTS:
        reply.actions = [Action(label="As a list", plan=report_plan("impact", *impact.subjects, alone=alone))]
    if not starts:
        reply.notes.append("I found no device that is affected, so there is nothing to draw.")
        return reply
    outcome = wording.in_short(impact)
    heading = reply.headline.removesuffix(f", {outcome}.")
    # A picture is passed on without the message beside it.
    has_gaps = impact.gaps or netbox.gaps.refused or netbox.gaps.partial
    caption = f"{outcome}." + (" The records have gaps: more may be lost." if has_gaps else "")
    guests = Counter(id_of(vm["device"]) for vm in impact.outage.hosted_vms)
    sketch = Sketch(hierarchy, set(hierarchy.upstream(starts)), marks, remarks, guests)
    return await _with_picture(reply, sketch, heading, caption)


def _marks(
    wiring: Wiring, impact: Impact, outage: Outage, effects: list[Effect]
) -> tuple[dict[Ref, Mark], dict[Ref, str]]:
    """Each vertex's mark, and what to add in words."""
    by_vertex = defaultdict(list)
    for effect in effects:
        by_vertex[wiring.vertex(effect.ref.id)].append(effect)
    failing = {(one.ref.type, one.ref.id) for one in impact.own}
    marks: dict[Ref, Mark] = {one: "fails" if (CIRCUIT, one.id) in failing else "goes down" for one in impact.circuits}
    remarks: dict[Ref, str] = {}
    for vertex, own in by_vertex.items():
        lost, members = [one.ref for one in own if one.is_loss], wiring.members(vertex)
        if 0 < len(lost) < len(members):
            marks[vertex], remarks[vertex] = "partly lost", listed((one.label for one in lost), most=2)
            continue
        is_the_cause = all((DEVICE, one.ref.id) in failing for one in own)
        marks[vertex] = "fails" if is_the_cause else _MARKS[max(one.severity for one in own)]
        if not lost and outage.power.keys() & members:
            remarks[vertex] = "and a link" if outage.links.keys() & members else ""
            marks[vertex] = "loses a supply"
    return marks, remarks


async def _with_picture(reply: Reply, sketch: Sketch, heading: str, caption: str) -> Reply:
    wiring = sketch.hierarchy.wiring
    network = wiring.network
    roles = {dig(network.devices[number], "role.id") for vertex in sketch.vertices for number in wiring.members(vertex)}
    found = await network.reader.extra(ROLE, {"id": numbers(roles)}, "color")
    sketch.colours = {role["id"]: role["color"] for role in found}
    if not (drawn := sketch.draw()):
        raise Refused(
            f"That is too much for one picture: even grouped, it needs over {MOST_BOXES} boxes or {MOST_LINES} lines. "
            "Ask for a diagram of one location, rack or device."
        )
    reply.diagram = Diagram(title=heading, caption=caption, boxes=drawn[0], lines=drawn[1])
    reply.notes += [_MERGED] if sketch.is_merged else []
    return reply
