"""What a device is cabled to."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.assemblies import Unit, units_of
from orchestration.objects.cells import cell, label, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    CONSOLE_PORT,
    CONSOLE_SERVER_PORT,
    DEVICE,
    INTERFACE,
    OUTLET,
    POWER_PORT,
    ROLE,
    STACK,
)
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import PANEL_PORTS, CableMap, Node, Path
from orchestration.reports.cabling.path_text import circuit_name, far_cell, nodes_cell, via
from orchestration.reports.cabling.trace import port_sentence
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, IdOf, ReportSpec
from orchestration.reports.kit.subjects import check_size
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.kit.units import title_of, units_in
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

Medium = Literal["network", "power", "console"]
Side = Literal["supply", "load"]
_SIDES = {"supply": (POWER_PORT,), "load": (OUTLET,)}
_PORTS: dict[Medium, tuple[str, ...]] = {
    "network": (INTERFACE,),
    "power": (POWER_PORT, OUTLET),
    "console": (CONSOLE_PORT, CONSOLE_SERVER_PORT),
}
_RELATIONS = {
    "linked to": (INTERFACE,),
    "powered by": (POWER_PORT,),
    "powering": (OUTLET,),
    "linked by console to": _PORTS["console"],
}
_MOST_NAMED = 5
_MEDIUM = {port_type: medium for medium, types in _PORTS.items() for port_type in types}


class NeighboursArgs(Args):
    medium: Medium | None = None
    peer: Annotated[int | None, IdOf(DEVICE)] = Field(None, description="a device: only the links to that device")
    devices: bool = Field(False, description="list the devices at the far ends, not the links")
    roles: Annotated[list[int], IdOf(ROLE)] = Field([], description="only far devices with one of these roles")
    side: Side | None = Field(None, description="of power links: supply is what feeds it, load is what it feeds")


async def neighbours(turn: Turn, selections: list[Selection], args: NeighboursArgs) -> Reply:
    netbox = turn.netbox
    await check_size(netbox, selections)
    reader = Reader(netbox)
    cable_map = CableMap(reader)
    units = await units_in(reader, selections)
    types = _SIDES[args.side] if args.side else _PORTS[args.medium] if args.medium else tuple(_MEDIUM)
    own, ports, notes = await _ports_of(cable_map, units, types)
    paths = path_text.each_once(await cable_map.paths(port for port in ports if port.type in types))
    patched = await cable_map.crossing([port for port in ports if port.type in PANEL_PORTS])
    patched = [path for path in path_text.each_once(patched) if path.origin.type in types and path not in paths]

    name = title_of(units)
    kind = f"{args.medium} link" if args.medium else "link"
    links = [*paths, *patched]
    far: dict[int, Object] = {}
    if args.devices or args.roles:
        params = {"id": numbers(number for path in links for number in _far_devices(path, own))}
        params |= {"role_id": numbers(args.roles)} if args.roles else {}
        far = {one["id"]: one for one in await reader.every(DEVICE, params, "name", "display", "role", "site")}
        paths = [path for path in paths if _far_devices(path, own) & far.keys()]
        patched = [path for path in patched if _far_devices(path, own) & far.keys()]
        links = [*paths, *patched]
    if args.peer is not None:
        peers = await units_of(netbox, [Ref(type=DEVICE, id=args.peer, label="")])
        peer_ids = {member.id for unit in peers for member in unit.members}
        links = [path for path in links if peer_ids & _devices_on(path)]
        headline = _between(name, title_of(peers) or "that device", links, kind)
    elif not links:
        if args.roles:
            towards = "to such a device from"
        else:
            towards = "to a device from" if args.devices else "for"
        headline = f"NetBox records no {kind}s {towards} {name}."
    elif len(paths) == len(links) == 1 and not notes:
        headline = path_text.sentence_case(port_sentence(paths[0]))
    else:
        headline = _overview(name, paths, patched, kind, plural=len(units) > 1)

    if args.devices:
        to_each = ((one, [path for path in links if one["id"] in _far_devices(path, own)]) for one in far.values())
        rows = [_device_row(netbox, device, its_links) for device, its_links in to_each if its_links]
    else:
        rows = [_row(netbox, path, own if len(own) == 1 else set(), show_medium=not args.medium) for path in links]
    roles = listed(dict.fromkeys(label(one["role"]) for one in far.values()), "or") if args.roles else ""
    reply = Reply(
        headline=headline,
        rows=without_empty_columns(rows),
        total=len(rows),
        notes=[*notes, *path_text.caution_notes(links, said=headline)],
        reading=reading(selections, f"{kind}s", roles and f"to role {roles}"),
        link=link_to(netbox, selections),
    )
    if len(units) == 1:
        reply.subjects = [units[0].named]
        reply.actions = _actions(units[0].named, {_MEDIUM[path.origin.type] for path in links})
        if args.peer is not None and not links and args.medium in (None, "network") and peers:
            plan = report_plan("path", units[0].named, peers[0].stack or peers[0].members[0])
            reply.actions.insert(0, Action(label="Path over several hops", plan=plan))
    return reply


async def _ports_of(
    cable_map: CableMap, units: list[Unit], types: tuple[str, ...]
) -> tuple[set[int], list[Node], list[str]]:
    """The devices that the units come to, their cabled ports, and notes on devices that were not named."""
    own = {device.id for unit in units for device in (*unit.members, *unit.blades)}
    ports = await cable_map.ports_of(own, *types, *PANEL_PORTS)
    notes = [unit.note for unit in units if unit.note]
    if len(units) == 1 and (chassis := units[0].chassis) and not ports:
        own, ports = {chassis.id}, await cable_map.ports_of([chassis.id], *types)
        notes += [f"{units[0].title} has no such cable of its own, so these are {chassis.label}'s."] if ports else []
    return own, ports, notes


def _far_devices(path: Path, own: set[int]) -> set[int]:
    """For a link through one of our panels, the devices at both ends."""
    ports = path.ends if path.origin.device_id in own else [path.origin, *path.ends]
    return {port.device_id for port in ports if port.device_id}


def _device_row(netbox: NetBox, device: Object, links: list[Path]) -> Row:
    target, ports = ref(DEVICE, device), [port for path in links for port in (path.origin, *path.ends)]
    cells = {
        "Device": ref_cell(netbox, target),
        "Its ports": Cell(text=listed(label(port.item) for port in ports if port.device_id == target.id)),
        "Linked to": Cell(text=path_text.names(port for port in ports if port.device_id != target.id)),
        "Role": cell(netbox, device["role"]),
        "Site": cell(netbox, device["site"]),
    }
    return Row(object=target, cells=cells)


def _devices_on(path: Path) -> set[int | None]:
    return {node.device_id for node in path.nodes}


def _neighbours_on(path: Path) -> list[str]:
    if path.ends:
        return [label(end.item["device"]) if end.device_id else end.name for end in path.ends]
    return [circuit_name(circuit) for circuit in path.circuits[-1:]]


def _overview(name: str, paths: list[Path], patched: list[Path], kind: str, *, plural: bool) -> str:
    be, have = ("are", "have") if plural else ("is", "has")
    live = [path for path in paths if not path.is_planned]
    relations = []
    for relation, types in _RELATIONS.items():
        if found := Counter(one for path in live if path.origin.type in types for one in _neighbours_on(path)):
            each = (f"{one} ({count} links)" if count > 1 else one for one, count in found.items())
            relations.append(f"{relation} {listed(each, most=_MOST_NAMED)}")
    clauses = [f"{be} {', and '.join(relations)}"] if relations else []
    if planned := len(paths) - len(live):
        clauses.append(f"{have} {counted(planned, f'planned {kind}')}")
    if loose := sum(not _neighbours_on(path) for path in live):
        clauses.append(f"{have} {counted(loose, kind)} with no far end that I can name")
    if patched:
        users = [label(port.item["device"]) for path in patched for port in (path.origin, *path.ends) if port.device_id]
        verb = "pass" if plural else "passes"
        clauses.append(
            f"{verb} through {counted(len(patched), kind)}, of {listed(dict.fromkeys(users), most=_MOST_NAMED)}"
        )
    return f"{path_text.sentence_case(name)} {'; '.join(clauses)}."


def _between(name: str, peer: str, links: list[Path], kind: str) -> str:
    if not links:
        return f"NetBox records no direct {kind} between {name} and {peer}."
    live = [path for path in links if not path.is_planned]
    shared = counted(len(live), kind) if live else f"only {counted(len(links), f'planned {kind}')}"
    pairs = listed((f"{path.origin.name} to {path_text.far_end(path)}" for path in live or links), most=3)
    return f"{path_text.sentence_case(name)} and {peer} share {shared}: {pairs}."


def _row(netbox: NetBox, path: Path, implied: set[int], *, show_medium: bool) -> Row:
    port = nodes_cell(netbox, [path.origin])
    if path.origin.device_id in implied:
        port.text = label(path.origin.item)
    cells = {"Far end": far_cell(netbox, path), "Port": port}
    cells["LAG"] = Cell(text=label(lag) if (lag := path.origin.item.get("lag")) else "")
    if show_medium:
        cells["Medium"] = Cell(text=_MEDIUM[path.origin.type])
    cells["Cable"] = path_text.cable_cell(netbox, path.hops[0]) if path.hops else Cell(text="")
    cells["Via"] = Cell(text=via(path) if path.ends else "")
    return Row(object=path.origin.ref, cells=cells)


def _actions(device: Ref, media: set[Medium]) -> list[Action]:
    narrower = sorted(media) if len(media) > 1 else []
    return [
        Action(label="Impact", plan=report_plan("impact", device)),
        *(Action(label=f"Only {medium}", plan=report_plan("neighbours", device, medium=medium)) for medium in narrower),
    ]


NEIGHBOURS = ReportSpec(
    name="neighbours",
    summary="Every cabled port of a device with its far end; for a patch panel, the links that run through it.",
    run=neighbours,
    args=NeighboursArgs,
    subjects=frozenset({DEVICE, STACK}),
    button=Button("Neighbours", [DEVICE, STACK]),
    phrasing=Phrasing(
        title="neighbours of",
        words={
            "medium": "[network {medium=network}|power {medium=power}|console {medium=console}]",
            "feeding": "{medium=power} {side=supply}",
            "fed": "{medium=power} {side=load} {devices=true} {having=dcim.poweroutlet}",
            "neighbours": "neighbours|neighbors|neighbour|neighbor|connections|links|cabling",
            "far": "what|where|how|<which> (devices {devices=true}|{roles} {devices=true}|device|"
            "(switch port|switchport|switch ports|switch and port) {medium=network})",
        },
        frames=[
            "<medium> <neighbours> [(of|for|on|from) {subject}]",
            "{subject:object} <medium> <neighbours>",
            "<far> <be> {subject:object} <linked> [to|into]",
            "<far> {subject:object} (is <linked>|connects) (to|into)",
            "<far> (<be> <linked>|connect|connects|plugs) (to|into) {subject:object}",
            "(everything|devices {devices=true}|{roles} {devices=true}) <linked> (to|into) {subject:object}",
            "(to|with|into) <far> is {subject:object} <linked>",
            "{subject:object} (is <linked>|connects) (to|into) <far>",
            "<far> does {subject:object} (connect to|plug into)",
            "<which> (switch port|switchport|switch ports) is {subject:object} (on|in) {medium=network}",
            "<which> {roles} is {subject:object} on {devices=true}",
            "(links|cables|cabling|connections) between {subject:object} and {peer:device}",
            "[how] (is {subject:object} <linked> to {peer:device}|are {subject:object} and {peer:device} <linked>)",
            "what (powers|feeds|is (powering|feeding)) {subject:object} <feeding>",
            "what does {subject:object} (power|feed) <fed>",
            "<which> {roles} is {subject:object} (drawing|getting) [its] power from <feeding> {devices=true}",
            "(where does {subject:object} (get|draw) [its] power [from]|how is {subject:object} powered) <feeding>",
            "(what is|<which> devices are) (powered|fed) (by|from) {subject:object} <fed>",
            "<which> ({roles} {devices=true}|outlets|outlet|feed|feeds) (power|powers|feed|feeds) {subject:object} "
            "<feeding>",
            "(console [server|access|line] (for|of|on|to) {subject:object}|{subject:object} console [server]|"
            "<which> console (server|server port) is {subject:object} (on|<linked> to)|"
            "where is console (for|of) {subject:object}|how (do|can) (i|we) console (into|to) {subject:object}) "
            "{medium=console}",
            "what is on {subject:object} <fed>",
        ],
        follow_ups=["[<which>|any] {roles} {devices=true}"],
        guesses={
            "what is connected to {named}": "connected|connect|connects|connections|plugged|plug|cabled|cabling|"
            "patched|wired|neighbours|neighbors|neighbour|neighbor|peers|links|link|linked|uplink|uplinks|hooked|attached|circuits|switch|port",
            "what powers {named}": "power|powers|powered|pdu|pdus|outlet|fed|feeds|feeding",
        },
        examples=["what is connected to {device}?", "what powers {device}?"],
        # "Which switch, then?" after a question about one peer is no longer about that peer.
        finish=lambda args, situation: None if "peer" in situation.earlier else args,
    ),
)
