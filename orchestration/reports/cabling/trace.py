"""The far end of a port, and what a cable, circuit or panel port joins."""

from dataclasses import dataclass

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.objects.cells import cell, full_label, label, nested_ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CABLE, CIRCUIT, DEVICE, FEED, INTERFACE, PROVIDER_NETWORK, TERMINATION
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import ENDPOINTS, PASS_THROUGH, CableMap, Hop, Node, Path
from orchestration.reports.cabling.path_text import (
    UNSEEN,
    far_cell,
    far_end,
    names,
    nodes_cell,
    sentence_case,
    stop,
    via,
)
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, choice, link_to, none_match, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import check_size
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.steps import Ref, card_plan, report_plan
from orchestration.text.wording import capitalised, counted, listed


@dataclass(frozen=True)
class Side:
    """One direction from something in the middle of a path."""

    title: str
    paths: list[Path]
    ends: list[Node]
    text: str


async def trace(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    await check_size(turn.netbox, selections)
    cable_map = CableMap(Reader(turn.netbox))
    found = await gathered(cable_map.find(one.type, one.params, required=True) for one in selections)
    asked = list(dict.fromkeys(node for nodes in found for node in nodes))
    if not asked:
        raise none_match(turn.netbox, selections)
    subjects = await cable_map.physical(asked)
    paths = await cable_map.paths(node for node in subjects if node.type in ENDPOINTS)
    middles = await sides_of(cable_map, [node for node in subjects if node.type not in ENDPOINTS])

    if len(subjects) > 1:
        reply = _table(turn.netbox, paths, middles)
    elif paths:
        reply = await _from_port(cable_map, paths[0])
    else:
        reply = await _from_middle(cable_map, subjects[0], middles[subjects[0]])
    if len(asked) == 1 and subjects != asked and len(paths) > 1 and all(path.ends for path in paths):
        reply.headline = _bundle_sentence(asked[0], paths)
    elif len(asked) == 1 and subjects != asked:
        reply.notes.insert(0, f"{asked[0].name} has no cable of its own; it runs over {names(subjects)}.")
    reply.reading, reply.link = reading(selections, "cable path"), link_to(turn.netbox, selections)
    return reply


def _bundle_sentence(port: Node, members: list[Path]) -> str:
    """A LAG's far end is the LAG that its members' far ends are in, where one is recorded."""
    far = (end.item.get("lag") or end.item for path in members for end in path.ends)
    ends = listed(dict.fromkeys(map(full_label, far)), most=4)
    live = sum(not path.is_planned for path in members)
    planned = f" and {counted(len(members) - live, 'planned one')}" if live < len(members) else ""
    return f"{port.name} goes to {ends}, over {counted(live, 'link')}{planned}."


def port_sentence(path: Path) -> str:
    """What is at the other end of a port, far end first."""
    port = path.origin.name
    match path.state:
        case "complete":
            through = f", through {passed}" if (passed := via(path)) else ""
            if path.idle_cables or path.is_planned:
                through += f", but {path_text.cautions(path)[0]}"
            return f"{names(path.ends)} {'is' if len(path.ends) == 1 else 'are'} the far end of {port}{through}."
        case "uncabled" if path.origin.item.get("mark_connected"):
            return f"{port} is marked as connected, but NetBox records no cable or far end."
        case "uncabled":
            return f"{port} has no cable in NetBox."
        case "split":
            return f"{port} has no single far end: its path splits at {stop(path)}."
        case "hidden":
            return f"{port} is cabled to {far_end(path)}."
        case _ if path.circuits and path.last and path.last[0].type == TERMINATION:
            return f"{port} leads to {stop(path)}, so the path is incomplete."
        case _:
            return f"{port} has no recorded far end: its path is incomplete and stops at {stop(path)}."


async def _from_port(cable_map: CableMap, path: Path) -> Reply:
    netbox = cable_map.reader.netbox
    if path.has_gap and path.ends:
        await cable_map.fill_gap(path)
    headline = sentence_case(port_sentence(path))
    reply = Reply(headline=headline, notes=path_text.caution_notes([path], said=headline))
    facts = {"Path": Cell(text=str(path.state))} if path.state in ("complete", "incomplete", "split") else {}
    if path.has_gap:
        if path.ends:
            reply.notes.append("I can't show the hops in between.")
    elif len(path.hops) > 1:
        reply.rows = _hop_rows(netbox, path.hops)
    elif path.hops and path.hops[0].cable:
        facts["Cable"] = path_text.cable_cell(netbox, path.hops[0])
    if path.ends:
        facts = {"Far end": nodes_cell(netbox, path.ends), **await _whereabouts(cable_map, path.ends), **facts}
    if path.state == "split":
        strand_ends = [end for branch in await cable_map.outward([path.origin]) for end in branch.ends]
        if strand_ends:
            reply.notes.append(f"Its strands go on to {names(strand_ends)}.")
    reply.sections = [Section(facts=facts)] if facts else []
    far = _devices(netbox, path.ends) or [circuit.ref for circuit in path.circuits]
    reply.subjects = [*far, *(end.ref for end in path.ends), path.origin.ref, *_devices(netbox, [path.origin])]
    reply.actions = [Action(label=target.label, plan=card_plan(target)) for target in far[:2]]
    if path.origin.linked:
        reply.actions.append(Action(label="Impact", plan=report_plan("impact", path.origin.ref)))
    return reply


async def _whereabouts(cable_map: CableMap, ends: list[Node]) -> dict[str, Cell]:
    if len(ends) > 1 or not ends[0].device_id:
        return {}
    found = await cable_map.reader.extra(DEVICE, {"id": [str(ends[0].device_id)]}, "site", "rack", "position", "status")
    if not found:
        return {}
    device = found[0]
    facts = {"Where": Cell(text=path_text.whereabouts(device))}
    if choice(device, "status") != "active":
        facts["Device status"] = cell(cable_map.reader.netbox, device["status"])
    return facts


async def sides_of(cable_map: CableMap, subjects: list[Node]) -> dict[Node, list[Side]]:
    """Where each cable, circuit, circuit termination or panel port leads, in both directions."""
    ends = await cable_map.ends_of(subjects)
    ports = [node for node in subjects if node.type in PASS_THROUGH]
    terminations = [end for node in subjects if node.type == CIRCUIT for side in ends[node] for end in side or ()]
    cabled = [end for node in subjects if node.type == CABLE for side in ends[node] for end in side or ()]
    outward = _by_origin(await cable_map.outward([*ports, *terminations]))
    inward = _by_origin(await cable_map.inward([*ports, *(end for end in cabled if end.type in PASS_THROUGH)]))

    sides = {}
    for node in subjects:
        if node.type in PASS_THROUGH:
            sides[node] = [_side("Its cable", outward[node]), _side("Other side", inward[node])]
        elif node.type == CIRCUIT:
            sides[node] = [_circuit_side(name, side, outward) for name, side in zip("AZ", ends[node], strict=True)]
        else:
            sides[node] = [_cable_side(name, side, inward) for name, side in zip("AB", ends[node], strict=True)]
    return sides


def _by_origin(paths: list[Path]) -> dict[Node, list[Path]]:
    grouped: dict[Node, list[Path]] = {}
    for path in paths:
        grouped.setdefault(path.origin, []).append(path)
    return grouped


def _side(title: str, paths: list[Path]) -> Side:
    ends = [end for path in paths for end in path.ends]
    return Side(title, paths, ends, names(ends) if ends else far_end(paths[0]))


def _circuit_side(letter: str, terminations: list[Node] | None, outward: dict[Node, list[Path]]) -> Side:
    title = f"Side {letter}"
    if not terminations:
        return Side(title, [], [], UNSEEN if terminations is None else "not recorded")
    side, place = _side(title, outward[terminations[0]]), terminations[0].place
    if place and "/provider-networks/" in place["url"]:
        network = Node(PROVIDER_NETWORK, place["id"], place)
        return Side(title, [], [network], network.name)
    return Side(title, side.paths, side.ends, side.text + (f" at {label(place)}" if place else ""))


def _cable_side(letter: str, ports: list[Node] | None, inward: dict[Node, list[Path]]) -> Side:
    title = f"End {letter}"
    if not ports:
        return Side(title, [], [], UNSEEN if ports is None else "nothing")
    if ports[0].type not in PASS_THROUGH:
        return Side(title, [], ports, names(ports))
    side = _side(title, [path for port in ports for path in inward[port]])
    panel = "" if ports[0].type == TERMINATION else "panel port "
    if side.ends:
        onward = f"on to {side.text}"
    else:
        onward = UNSEEN if side.paths[0].state == "hidden" else "no far end recorded"
    return Side(title, side.paths, side.ends, f"{panel}{names(ports)} ({onward})")


def middle_sentence(subject: Node, sides: list[Side]) -> str:
    first, second = sides
    name = _title(subject)
    if subject.type == CABLE:
        return f"{name} connects {first.text} to {second.text}."
    if first.ends and second.ends:
        return f"{name} joins {first.text} to {second.text}."
    if subject.type == CIRCUIT:
        known, other = (first, second) if first.ends else (second, first)
        if known.ends:
            return f"{name} lands on {known.text}; {other.title.replace('Side', 'side')}: {other.text}."
        return f"{name} reaches no port that I can name; side A: {first.text}; side Z: {second.text}."
    return f"{name} is on no complete path that I can see (by its cable: {first.text}; other side: {second.text})."


async def _from_middle(cable_map: CableMap, subject: Node, sides: list[Side]) -> Reply:
    netbox = cable_map.reader.netbox
    paths = [path for side in sides for path in side.paths]
    ends = [end for side in sides for end in side.ends]
    reply = Reply(headline=middle_sentence(subject, sides), notes=path_text.caution_notes(paths))
    if subject.type in (CABLE, CIRCUIT):
        facts = {"Status": cell(netbox, subject.item["status"])}
        if subject.type == CABLE:
            facts["Cable"] = path_text.cable_cell(netbox, Hop([], subject, []))
        reply.sections = [Section(facts=facts)]
    hops_in_headline = 1 if subject.type == CIRCUIT else 0  # the headline covers the cable at each end of a circuit
    if any(len(side.paths) > 1 for side in sides):
        origins = list(dict.fromkeys(path.origin for path in paths))
        links = path_text.each_once(await cable_map.crossing(origins))
        devices = [listed(dict.fromkeys(one.label for one in _devices(netbox, side.ends))) for side in sides]
        reach = f", between {devices[0]} on one side and {devices[1]} on the other" if all(devices) else ""
        reply.headline = f"{_title(subject)} carries {counted(len(links), 'link')}{reach}."
        reply.rows = [_path_row(netbox, path) for path in links]
    elif any(len(path.hops) > hops_in_headline for path in paths):
        whole = await cable_map.paths([end for end in ends if end.type in ENDPOINTS][:1])
        reply.rows = _hop_rows(netbox, [hop for path in whole or paths for hop in path.hops])
    devices_reached = _devices(netbox, ends)
    reply.subjects = [subject.ref, *devices_reached, *(end.ref for end in ends[:2])]
    reply.actions = [Action(label=device.label, plan=card_plan(device)) for device in devices_reached[:3]]
    reply.actions.append(Action(label="Impact", plan=report_plan("impact", subject.ref)))
    return reply


def _title(subject: Node) -> str:
    if subject.type == CIRCUIT:
        return capitalised(path_text.circuit_name(subject))
    return f"Cable {label(subject.item)}" if subject.type == CABLE else sentence_case(subject.name)


def _table(netbox: NetBox, paths: list[Path], middles: dict[Node, list[Side]]) -> Reply:
    rows = [_path_row(netbox, path) for path in paths]
    for node, (first, second) in middles.items():
        cells = {"Name": ref_cell(netbox, node.ref), "One end": Cell(text=first.text)}
        rows.append(Row(object=node.ref, cells={**cells, "Other end": Cell(text=second.text)}))
    states = [path.state for path in paths]
    states += ["complete" if all(side.ends for side in sides) else "incomplete" for sides in middles.values()]
    tally = listed(f"{states.count(state):,} {state}" for state in dict.fromkeys(states))
    headline = f"{counted(len(rows), 'path')}: {tally.replace('hidden', 'hidden from this token')}."
    if len(rows) <= 3 and not middles:
        headline = sentence_case("; ".join(port_sentence(path).removesuffix(".") for path in paths)) + "."
    notes = path_text.caution_notes(paths, said=headline)
    return Reply(headline=headline, rows=without_empty_columns(rows), total=len(rows), notes=notes)


def _path_row(netbox: NetBox, path: Path) -> Row:
    cells = {"Port": ref_cell(netbox, path.origin.ref), "Far end": far_cell(netbox, path)}
    return Row(object=path.origin.ref, cells={**cells, "Path": Cell(text=str(path.state)), "Via": Cell(text=via(path))})


def _hop_rows(netbox: NetBox, hops: list[Hop]) -> list[Row]:
    return [
        Row(
            cells={
                "From": nodes_cell(netbox, hop.near),
                "Cable": path_text.cable_cell(netbox, hop),
                "To": nodes_cell(netbox, hop.far),
            }
        )
        for hop in hops
    ]


def _devices(netbox: NetBox, ports: list[Node]) -> list[Ref]:
    devices = (nested_ref(netbox, port.item["device"]) for port in ports if port.device_id)
    return list(dict.fromkeys(device for device in devices if device))


def _unless_more_is_meant(args: Arguments, situation: Situation) -> Arguments | None:
    """Where a circuit lands is its site, and what is on a feed is all that it powers."""
    return None if args.get("of_a_port") and situation.subject_type in (CIRCUIT, FEED) else {}


TRACE = ReportSpec(
    name="trace",
    summary="The far end of ports or power feeds, through panels and circuits; what a cable or circuit joins.",
    run=trace,
    subjects=frozenset({*ENDPOINTS, *PASS_THROUGH, CABLE, CIRCUIT}),
    button=Button("Trace", [INTERFACE, CABLE, CIRCUIT, FEED]),
    phrasing=Phrasing(
        title="trace",
        words={
            "end": "(other|far|remote) (end|side)",
            "far": "what|where|<which> <far_noun> [(and|/) <far_noun>]",
            "far_noun": "device|box|switch|router|server|host|circuit|cable|[device|router|server] <port>",
            "ends": "go|goes|go to|goes to|run to|runs to|connect|connect to|connects to|plug into|lead|lead to|end up|"
            "end up on|join|come in on|come in|hand off to",
        },
        frames=[
            "(trace|follow) [cable|path] [from|on|of|for] {subject} "
            "[for me|end to end|hop by hop|through patch panels]",
            "[cable] (path|trace) (of|for|from|on) {subject}",
            "{subject:object} (trace|path|peer|<end>)",
            "[what is|who is] [on|at] <end> [of [cable (on|in|from)] {subject}]",
            "(peer|neighbor|neighbour|endpoints|both ends|two ends) [of|for|on] {subject}",
            "what is (on|at) (each end|both ends) of {subject}",
            "<far> is {subject} <linked> [to|into|on]",
            "<far> {subject} (is <linked> (to|into)|<ends>)",
            "<far> does {subject} <ends>",
            "(to|with|into|on) <far> (is {subject} <linked>|does {subject} (land|terminate))",
            "{subject:object} (lands|terminates) on <far>",
            "<far> (is <linked>|connects|plugs) (to|into|on|in) {subject}",
            "<which> <far_noun> is on {subject}",
            "what is on {subject:object} {of_a_port=true}",
            "<which> <far_noun> [(and|/) <far_noun>] does {subject} (land|terminate) on",
            "where does {subject} (land|terminate) {of_a_port=true}",
            "{subject:object} (goes|connects|connect|is <linked>) [to|into] <far>",
            "trace",
        ],
        guesses={
            "trace {named}": "trace|path|cable|cabled|connected|connect|connects|plugged|plug|plugs|patched|goes|go|"
            "end|side|peer|link|linked|hooked|wired|lands|land|terminate|terminates|attached|lead|leads|neighbor|neighbour|follow|port"
        },
        examples=["trace {port}", "what's on the other end of {port}?"],
        finish=_unless_more_is_meant,
    ),
)
