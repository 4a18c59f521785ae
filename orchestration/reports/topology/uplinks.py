"""The reply to "uplinks of X"."""

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import label
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import PROVIDER_NETWORK
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.cabling import path_text
from orchestration.reports.impact.network import Network
from orchestration.reports.kit.reader import Reader, link_to, reading
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.topology.hierarchy import EDGE, Hierarchy, beyond, climb, tier_of_role
from orchestration.reports.topology.places import Place, places_of
from orchestration.reports.topology.wiring import Link, Wiring, in_order, title
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

_MOST_SUBJECTS = 50
_MOST_NAMED = 4
_RULE = (
    "NetBox does not mark uplinks. These lead to a circuit or a higher role, or else are the shortest way to a circuit."
)


async def uplinks(turn: Turn, selections: list[Selection]) -> Reply:
    netbox, wiring = turn.netbox, Wiring(Network(Reader(turn.netbox)))
    places = await places_of(wiring, selections, most=_MOST_SUBJECTS)
    vertices = list(dict.fromkeys(vertex for place in places for vertex in place.vertices))
    hierarchy, _ = await climb(wiring, set(vertices))
    own = [link for link in wiring.links() if link.near in vertices]
    found = [link for vertex in vertices for link in _upward(hierarchy, vertex, own)]
    idle = [link for link in own if not link.is_usable and _points_up(hierarchy, link)]
    notes = [place.note for place in places if place.note]
    if cautions := wiring.cautions(link.path for link in idle):
        ports = path_text.names(link.path.origin for link in idle)
        notes.append(f"Not counted: {ports}, since {listed(cautions)}.")
    if blind := [link.path.origin for link in own if link.is_usable and not beyond(link)]:
        notes.append(f"I can't name the far end of {path_text.names(blind)}.")
    if found and (without := in_order(set(vertices) - {link.near for link in found})):
        notes.append(f"I found none for {listed(map(title, without))}.")
    reply = Reply(
        headline=_headline(hierarchy, places, found, has_links=bool(own)),
        rows=without_empty_columns([_row(netbox, hierarchy, link) for link in found]),
        total=len(found) if found or not own else None,
        notes=[*notes, _RULE] if found else notes,
        reading=reading(selections, "uplinks"),
        link=link_to(netbox, selections),
    )
    if len(places) == 1:
        reply.subjects = [places[0].subject]
        buttons = {"All links": "neighbours", "Diagram": "diagram"}
        reply.actions = [Action(label=text, plan=report_plan(name, *reply.subjects)) for text, name in buttons.items()]
    return reply


def _upward(hierarchy: Hierarchy, vertex: Ref, links: list[Link]) -> list[Link]:
    above = hierarchy.higher(vertex) or hierarchy.nearer(vertex)
    found = [link for link in links if link.near == vertex and link.is_usable and beyond(link) in above]
    found = [link for link in found if not _is_a_circuit_down(hierarchy, link)]
    return [link for link in found if not link.is_management] or found


def _is_a_circuit_down(hierarchy: Hierarchy, link: Link) -> bool:
    """A campus records its fibre from the core to each building as a circuit."""
    far_tier = tier_of_role(hierarchy.role(link.far)) if link.far and link.path.circuits else None
    return far_tier is not None and far_tier > hierarchy.tier[link.near]


def _target(link: Link) -> Ref | None:
    """The device at the far end if there is one, else the circuit."""
    return link.far if link.far and link.far.type != PROVIDER_NETWORK else beyond(link)


def _points_up(hierarchy: Hierarchy, link: Link) -> bool:
    far, own = beyond(link), hierarchy.tier[link.near]
    return far is not None and (own == EDGE or hierarchy.tier[far] < own)


def _headline(hierarchy: Hierarchy, places: list[Place], found: list[Link], *, has_links: bool) -> str:
    name = listed(place.title for place in places) if len(places) <= 3 else counted(len(places), "device")
    if not has_links:
        return f"NetBox records no network cable on {name}, and so no uplink."
    if not found:
        return f"I can't tell the uplinks of {name}: I found no usable link to a higher role, or towards a way out."
    targets: list[Ref] = list(dict.fromkeys(filter(None, map(_target, found))))
    has = "has" if len(places) == 1 else "have"
    to = listed(map(title, targets), most=_MOST_NAMED)
    if all(hierarchy.tier[far] > hierarchy.tier[link.near] for link in found if (far := beyond(link))):
        return path_text.sentence_case(f"{name} {has} no uplink to a higher role; the shortest way out is by {to}.")
    return path_text.sentence_case(f"{name} {has} {counted(len(found), 'uplink')}, to {to}.")


def _row(netbox: NetBox, hierarchy: Hierarchy, link: Link) -> Row:
    path, far = link.path, link.far
    cells = {
        "Port": path_text.nodes_cell(netbox, [path.origin]),
        "Far end": path_text.far_cell(netbox, path),
        "Role": Cell(text=hierarchy.role(far) if far else ""),
        "LAG": Cell(text=label(lag) if (lag := path.origin.item.get("lag")) else ""),
        "Via": Cell(text=path_text.via(path) if path.ends else ""),
    }
    return Row(object=path.origin.ref, cells=cells)
