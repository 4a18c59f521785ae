"""Where the records end, said only where that bears on this outage."""

from collections.abc import Iterable, Iterator, Sequence

from orchestration.objects.cells import label, text_of
from orchestration.objects.type_names import FEED, INTERFACE
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Path
from orchestration.reports.impact.effects import Effect, Severity
from orchestration.reports.impact.network import is_management
from orchestration.reports.impact.outage import Outage
from orchestration.reports.kit.reader import choice
from orchestration.text.wording import listed

_MOST_NAMED = 4


def gaps(outage: Outage, devices: Sequence[Effect]) -> Iterator[str]:
    """Reasons why more may be lost than was found."""
    network = outage.network
    if outage.unplaced_vms:
        vms = _few(map(label, outage.unplaced_vms))
        yield f"No host is recorded for {vms} in the same cluster, so I can't tell whether they are affected."
    in_use = {circuit for path in outage.broken for circuit in path.circuits}
    sources = [node for node in network.failed if node.type == FEED and not node.linked]
    sources += [node for node in outage.circuits if node not in in_use and choice(node.item, "status") == "active"]
    if portless := [*(node.ref for node in sources), *outage.portless]:
        yield f"I found no cabled port behind {_few(one.label for one in portless)}, so I can't tell what relies on that."
    links = [path for path in outage.broken if path.is_link]
    if loose := [path.origin for path in links if not path.ends and not path.circuits]:
        yield f"I can't name the far end of {_few(port.name for port in loose)}."
    asked = [path.origin for path in outage.broken if path.origin.ref in outage.subjects and not path.is_link]
    physical = [
        port for port in asked if port.type == INTERFACE and choice(port.item, "type") not in ("lag", "virtual")
    ]
    if bare := [port.name for port in physical if not port.linked]:
        yield f"No cable is recorded on {_few(bare)}, so I can't tell what is plugged in there."
    if network.down and not (outage.broken or outage.power):
        yield f"No cable is recorded on {_few(label(network.devices[number]) for number in network.down)}."
    weakened = [one.ref for one in devices if one.severity == Severity.REDUNDANCY and one.ref.id in outage.reach.unsure]
    if outage.reach.blind:
        ports = _few(port.name for port in outage.reach.blind)
        yield f"The only way out may be through {ports}, whose far end I can't name."
    elif weakened:
        yield f"I found no way from {_few(one.label for one in weakened)} to a circuit, so the links left may lead nowhere."


def remarks(outage: Outage) -> Iterator[str]:
    """Reasons why less may be lost, and what was left out on purpose."""
    devices = outage.network.devices
    yield from (unit.note for unit in outage.stacks if unit.note)
    if spare := [n for n in outage.unpowered if any(path.state == "uncabled" for path in outage.power[n].idle)]:
        names = _few(label(devices[number]) for number in spare)
        yield f"A further power port on {names} has no cable recorded, so it may be fed after all."
    last = [loss for loss in outage.power.values() if not loss.kept]
    last += [loss for number, loss in outage.links.items() if number in outage.reach.cut_off]
    if idle := [path for loss in last for path in loss.idle if path.state != "uncabled" and _could_lead_out(path)]:
        yield f"Not counted as a fallback: {_few(f'{path.origin.name} ({_idle_because(path)})' for path in idle)}."
    planned = (path for path in outage.broken if path.is_planned)
    if reasons := [reason for path in planned for reason in path_text.cautions(path)]:
        yield f"Not counted as a link: {_few(reasons)}."
    in_use = {circuit for path in outage.broken for circuit in path.circuits}
    for circuit in outage.circuits:
        if circuit.ref in outage.subjects and circuit not in in_use and choice(circuit.item, "status") != "active":
            yield f"Circuit {circuit.ref.label} is {text_of(circuit.item['status']).lower()}, and no port is cabled to it."


def _could_lead_out(path: Path) -> bool:
    """A link to a host that is offline was never a candidate."""
    return bool(
        path.origin.type != INTERFACE or not path.ends or path_text.cautions(path) or is_management(path.origin)
    )


def _idle_because(path: Path) -> str:
    if is_management(path.origin):
        return "management only"
    return next(iter(path_text.cautions(path)), "its far end is out of service" if path.ends else "a dead end")


def _few(names: Iterable[str]) -> str:
    return listed(sorted(set(names)), most=_MOST_NAMED)
