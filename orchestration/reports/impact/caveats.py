"""Where the records end, said only where that bears on this outage."""

from collections.abc import Iterable, Iterator

from orchestration.objects.cells import label, ref, text_of
from orchestration.objects.type_names import DEVICE, FEED, INTERFACE
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import is_management
from orchestration.reports.impact.outage import Outage
from orchestration.steps import Ref
from orchestration.text.wording import listed

_MOST_NAMED = 4


def gaps(outage: Outage) -> Iterator[str]:
    """Reasons why more may be lost than was found."""
    network = outage.network
    if outage.unplaced_vms:
        vms = _few(map(label, outage.unplaced_vms))
        yield f"No host is recorded for {vms} in the same cluster, so I can't tell whether they are affected."
    if uncabled := _few(one.label for one in _uncabled(outage)):
        yield f"No cable is recorded on {uncabled}, so I can't tell what relies on that."
    if portless := _few(one.label for one in outage.portless):
        yield f"No port is recorded on {portless}, so I can't tell what relies on that."
    if loose := [path.origin for path in outage.broken if path.is_link and not path.ends and not path.circuits]:
        yield f"I can't name the far end of {_few(port.name for port in loose)}."
    if blind := _few(port.name for port in outage.reach.blind):
        yield f"The only way out may be through {blind}, whose far end I can't name."
    elif adrift := _few(label(network.devices[number]) for number in _adrift(outage)):
        yield f"I found no way from {adrift} to a circuit, so I can't tell where the remaining links lead."


def _uncabled(outage: Outage) -> list[Ref]:
    """What failed, and would have a cable if it were in use."""
    network = outage.network
    if network.down and not (outage.broken or outage.power):
        return [ref(DEVICE, network.devices[number]) for number in network.down]
    feeds = [node for node in network.failed if node.type == FEED]
    ports = [node for node in network.failed if node.ref in outage.subjects and node.is_physical_port]
    bare = [node for node in (*feeds, *ports) if not (node.linked or node.item.get("mark_connected"))]
    return [node.ref for node in (*bare, *_unlanded(outage)) if not node.is_planned]


def _unlanded(outage: Outage) -> list[Node]:
    """The failed circuits that lead to no recorded port."""
    landed = {circuit for path in outage.broken for circuit in path.circuits}
    return [circuit for circuit in outage.circuits if circuit not in landed]


def _adrift(outage: Outage) -> set[int]:
    """Switches that the failure may have parted from the rest, in an estate that records no way out to check by."""
    network = outage.network
    switches = {
        number
        for number, loss in outage.links.items()
        if not network.is_end_system(number) and any(network.forwards(end) for path in loss.lost for end in path.ends)
    }
    return switches & outage.reach.unsure if len(switches) > 1 else set()


def remarks(outage: Outage) -> Iterator[str]:
    """What else bears on the answer: why less may be lost, and what was left out on purpose."""
    devices = outage.network.devices
    yield from (unit.note for unit in outage.stacks if unit.note)
    if parted := _few(label(devices[number]) for number in outage.reach.parted):
        yield f"No recorded link is left between {parted}: traffic between them needs a route through a provider."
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
    for circuit in _unlanded(outage):
        if circuit.is_planned:
            yield f"Circuit {circuit.ref.label} is {text_of(circuit.item['status']).lower()} and has no cable."


def _could_lead_out(path: Path) -> bool:
    """A link to a host that is offline was never a candidate."""
    leads_to_a_host = path.origin.type == INTERFACE and path.ends and not is_management(path.origin)
    return not leads_to_a_host or bool(path_text.cautions(path))


def _idle_because(path: Path) -> str:
    if is_management(path.origin):
        return "management only"
    return next(iter(path_text.cautions(path)), "its far end is out of service" if path.ends else "a dead end")


def _few(names: Iterable[str]) -> str:
    return listed(sorted(set(names)), most=_MOST_NAMED)
