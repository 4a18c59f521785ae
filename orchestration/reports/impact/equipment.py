"""An outage's effects on devices, VMs and circuits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref
from orchestration.objects.type_names import CONSOLE_PORT, DEVICE, VM
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Path
from orchestration.reports.impact.effects import NO_LINK, Effect, Severity, effect_on
from orchestration.reports.impact.network import Loss, is_management
from orchestration.reports.impact.outage import Outage
from orchestration.reports.impact.reach import leads_out
from orchestration.reports.kit.reader import choice, id_of
from orchestration.text.wording import counted, listed

_MOST_ENDS = 3

Finding = tuple[Severity, str, str]  # with why, and a wording in place of the severity's own


def on_devices(outage: Outage) -> list[Effect]:
    """The failed devices themselves are among them."""
    network = outage.network
    consoles = defaultdict(list)
    for path in outage.broken:
        if path.origin.type == CONSOLE_PORT and path.is_link:
            consoles[path.origin.item["device"]["id"]].append(path)
    effects = []
    for number in network.down | outage.reach.cut_off | outage.power.keys() | outage.links.keys() | consoles.keys():
        device = network.devices.get(number) or consoles[number][0].origin.item["device"]
        findings = sorted(_findings(outage, number, consoles[number]), key=lambda finding: finding[0])
        severity, _, wording = findings[0]
        why = "; ".join(why for level, why, _ in findings if level == severity)
        effects.append(effect_on(outage.reader.netbox, ref(DEVICE, device), device, severity, why, wording))
    return effects


def _findings(outage: Outage, number: int, consoles: list[Path]) -> Iterator[Finding]:
    supply, links = outage.power.get(number), outage.links.get(number)
    if number in outage.network.down:
        why = outage.housed.get(number) or (f"loses its only power, from {_ends(supply.lost)}" if supply else "")
        yield Severity.DOWN, why, ""
        return
    if supply:
        yield Severity.REDUNDANCY, f"loses power from {_ends(supply.lost)}, keeps {_ends(supply.kept)}", ""
    if number in outage.reach.cut_off:
        yield _cut_off(outage, number, links)
    elif links:
        yield _still_linked(outage, number, links)
    if consoles:
        yield Severity.TOUCHED, f"console on {_ends(consoles)}", "loses console access"


def _cut_off(outage: Outage, number: int, loss: Loss | None) -> Finding:
    network = outage.network
    if loss and loss.kept:
        return Severity.CUT_OFF, f"loses {_ends(loss.lost)}; no other link leads to a circuit", ""
    if loss:
        is_on_poe = any(choice(path.origin.item, "poe_mode") == "pd" for path in loss.lost)
        if is_on_poe and not network.devices[number]["power_port_count"]:
            return Severity.DOWN, f"loses its link and PoE, from {_ends(loss.lost)}", ""
        return Severity.CUT_OFF, f"loses {_ends(loss.lost)}", NO_LINK
    peers = {_short_end(path) for path in network.link_loss(number).kept}
    if not peers and (chassis := network.devices[number]["parent_device"]):
        return Severity.CUT_OFF, f"in {label(chassis)}", ""
    return Severity.CUT_OFF, f"behind {peers.pop()}" if len(peers) == 1 else "no link leads to a circuit any more", ""


def _still_linked(outage: Outage, number: int, loss: Loss) -> Finding:
    network, stack = outage.network, outage.network.stack_of(number)
    if loss.is_of_management and not any(is_management(path.origin) for path in loss.kept):
        return Severity.TOUCHED, f"to {_ends(loss.lost)}", "loses its management link"
    if network.is_end_system(number):
        return Severity.REDUNDANCY, f"loses {_ends(loss.lost)}, keeps {_ends(loss.kept)}", ""
    # Of a switch's many links, only those that lead out can stand in for each other.
    lost = [path for path in loss.lost if leads_out(network, [path], stack)]
    kept = [path for path in loss.kept if leads_out(network, [path], stack, still=True)]
    if lost and number not in outage.reach.unsure:
        return Severity.REDUNDANCY, f"loses {_ends(lost)}, keeps {_ends(kept or loss.kept)}", ""
    why = f"to {_ends(loss.lost)}" + (f"; keeps {_ends(loss.kept)}" if number in outage.reach.unsure else "")
    return Severity.TOUCHED, why, "loses a link"


def _ends(paths: Iterable[Path]) -> str:
    ports = defaultdict(list)
    for path in paths:
        ports[_short_end(path)].append(label(path.origin.item))
    each = (f"{end} ({', '.join(own) if len(own) < 3 else counted(len(own), 'port')})" for end, own in ports.items())
    return listed(each, most=_MOST_ENDS)


def _short_end(path: Path) -> str:
    if path.ends and path.ends[0].device_id:
        return listed(dict.fromkeys(label(end.item["device"]) for end in path.ends), most=_MOST_ENDS)
    if path.state == "uncabled":
        return "an unrecorded far end"
    return f"circuit {label(path.circuits[-1].item)}" if path.circuits else path_text.far_end(path)


def on_vms(outage: Outage) -> list[Effect]:
    network = outage.network

    def effect(vm: Object, is_down: bool) -> Effect:
        why = f"runs on {label(vm['device'])}" if vm["device"] else "its host is not recorded"
        return effect_on(outage.reader.netbox, ref(VM, vm), vm, Severity.DOWN if is_down else Severity.CUT_OFF, why)

    def has_a_running_host(vm: Object) -> bool:
        if vm["device"]:
            return id_of(vm["device"]) not in network.down
        return id_of(vm["cluster"]) in {id_of(network.devices[number]["cluster"]) for number in outage.reach.cut_off}

    failed = [effect(vm, True) for vm in {vm["id"]: vm for vm in outage.failed_vms}.values()]
    return failed + [effect(vm, not has_a_running_host(vm)) for vm in outage.hosted_vms]


def on_circuits(outage: Outage) -> list[Effect]:
    effects = []
    for circuit in (one for one in outage.circuits if not one.is_planned or one.ref in outage.subjects):
        ports = (path.origin for path in outage.broken if circuit in path.circuits)
        landing = path_text.names(ports)
        why = label(circuit.item["provider"]) + (f", on {landing}" if landing else "")
        effects.append(effect_on(outage.reader.netbox, circuit.ref, circuit.item, Severity.DOWN, why))
    return effects
