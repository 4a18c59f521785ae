"""Cable paths in words."""

from collections.abc import Iterable

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref_cell, text_of
from orchestration.objects.type_names import CABLE, TERMINATION
from orchestration.reply import Cell
from orchestration.reports.cabling.cable_paths import PANEL_PORTS, Hop, Node, Path
from orchestration.reports.kit.reader import choice
from orchestration.text.wording import capitalised, listed

UNSEEN = "something that this token can't see"


def names(nodes: Iterable[Node]) -> str:
    return listed(dict.fromkeys(node.name for node in nodes))


def nodes_cell(netbox: NetBox, nodes: list[Node]) -> Cell:
    link = ref_cell(netbox, nodes[0].ref).link if len(nodes) == 1 else None
    return Cell(text=names(nodes), link=link)


def circuit_name(circuit: Node) -> str:
    return f"circuit {label(circuit.item)} ({label(circuit.item['provider'])})"


def stop(path: Path) -> str:
    """Where an unfinished path stops, to follow "stops at"."""
    if not path.last:
        return "a point that NetBox does not name"
    port = path.last[0]
    if port.type == TERMINATION and path.circuits:
        if path.hops and port in path.hops[-1].far:
            return f"{circuit_name(path.circuits[-1])}, whose other side is not recorded"
        where = f" at {label(port.place)}" if port.place else ""
        if not port.linked:
            return f"{circuit_name(path.circuits[-1])}, whose other side{where} has no cable"
    if path.hops and not path.hops[-1].far:
        return f"{cable_name(path.hops[-1])}, whose other end is not attached"
    return f"{'panel port ' if port.type in PANEL_PORTS else ''}{names(path.last)}"


def far_end(path: Path) -> str:
    """The far end, or what is known in its place."""
    match path.state:
        case "complete":
            return names(path.last)
        case "uncabled":
            return "not recorded (marked connected)" if path.origin.item.get("mark_connected") else "no cable"
        case "hidden":
            return f"{circuit_name(path.circuits[-1])}, then {UNSEEN}" if path.circuits else UNSEEN
        case "split":
            return f"no single far end (splits at {stop(path)})"
        case _:
            at_circuit = path.circuits and any(port.type == TERMINATION for port in path.last)
            return stop(path) if at_circuit else f"no far end (stops at {stop(path)})"


def far_cell(netbox: NetBox, path: Path) -> Cell:
    return nodes_cell(netbox, path.ends) if path.ends else Cell(text=far_end(path))


def via(path: Path) -> str:
    """The panels and circuits on the way, in order."""
    circuits = {circuit.id: circuit for circuit in path.circuits}
    passed = []
    for port in (port for hop in path.hops for port in (*hop.near, *hop.far)):
        if port.type in PANEL_PORTS:
            passed.append(f"panel {label(port.item['device'])}")
        elif port.type == TERMINATION and port.item["circuit"]["id"] in circuits:
            passed.append(circuit_name(circuits[port.item["circuit"]["id"]]))
    return listed(dict.fromkeys(passed))


def cable_name(hop: Hop) -> str:
    if not hop.cable:
        return "a wireless link" if hop.near[0].item.get("wireless_link") else "a cable"
    return f"cable {label(hop.cable.item)}"


def cable_cell(netbox: NetBox, hop: Hop) -> Cell:
    if not hop.cable:
        return Cell(text=cable_name(hop).removeprefix("a "))
    cable = hop.cable.item
    length = f"{text_of(cable['length'])} {choice(cable, 'length_unit')}" if cable["length"] else ""
    status = "" if choice(cable, "status") == "connected" else text_of(cable["status"]).lower()
    kind = text_of(cable["type"])
    kind = netbox.schema.types[CABLE].fields["type"].choices.get(kind, kind)
    details = ", ".join(filter(None, [kind, length, status]))
    return Cell(text=label(cable) + (f" ({details})" if details else ""), link=netbox.link(*hop.cable.key))


def cautions(path: Path) -> list[str]:
    """Why a recorded path may carry nothing."""
    found = [f"cable {label(cable.item)} is {text_of(cable.item['status']).lower()}" for cable in path.idle_cables]
    found += [f"{port.name} is disabled" for port in (path.origin, *path.ends) if port.item.get("enabled") is False]
    return found + [
        f"circuit {label(circuit.item)} is {text_of(circuit.item['status']).lower()}"
        for circuit in path.circuits
        if choice(circuit.item, "status") != "active"
    ]


def each_once(paths: Iterable[Path]) -> list[Path]:
    """Without the second direction of a path that was walked from both ends."""
    unique: dict[frozenset[Node], Path] = {}
    for path in paths:
        unique.setdefault(frozenset([path.origin, *path.ends]), path)
    return list(unique.values())


def whereabouts(item: Object) -> str:
    """`Lisbon, A01, U12`."""
    unit = item.get("position") and f"U{text_of(item['position'])}"
    return ", ".join(filter(None, [text_of(item.get("site")), text_of(item.get("rack")), unit]))


def sentence_case(text: str) -> str:
    """A capital for our own words, never for a device's name."""
    return capitalised(text) if text.startswith(("power feed ", "provider network ", "circuit ", "stack ")) else text


def caution_notes(paths: Iterable[Path], said: str = "") -> list[str]:
    """Leaves out what a headline has `said`."""
    found = dict.fromkeys(caution for path in paths for caution in cautions(path) if caution not in said)
    return [f"In NetBox, {listed(found)}."] if found else []
