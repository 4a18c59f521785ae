"""Consoles that lead nowhere, and links whose ends disagree."""

from orchestration.names.roles import reaches
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref
from orchestration.objects.type_names import CONSOLE_PORT, DEVICE, INTERFACE
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import Loss, Network
from orchestration.reports.kit.reader import id_of, ids, numbers
from orchestration.reports.weak_spots.findings import Finding, Findings, Judgement, Verdict, unusable
from orchestration.reports.weak_spots.scope import Scope

_USUALLY_WITH_A_CONSOLE = (("switch",), ("router",), ("firewall",), ("load", "balancer"), ("wireless", "controller"))


async def no_console(scope: Scope) -> Findings:
    devices, network = await scope.devices(CONSOLE_PORT, even_uncabled=True), Network(scope.reader)
    network.add(devices.in_use)
    wanting = [device for device in devices.in_use if scope.singles_out(DEVICE, "role_id") or _needs_one(device)]
    await network.read_stacks(device["id"] for device in wanting)
    members = {member for device in wanting for member in network.stack_of(device["id"])}
    paths = await network.paths_by_device(await network.cable_map.find(CONSOLE_PORT, {"device_id": numbers(members)}))
    consoles = {
        device["id"]: network.loss(path for member in network.stack_of(device["id"]) for path in paths.get(member, ()))
        for device in wanting
    }
    recording = {device["site"]["id"] for device in wanting if consoles[device["id"]].kept}
    in_doubt = [one["site"] for one in wanting if consoles[one["id"]].idle and one["site"]["id"] not in recording]
    recording |= await _sites_with_console_cables(scope, ids(in_doubt))
    findings = [
        Finding(ref(DEVICE, one), *_by_console(consoles[one["id"]], one["site"]["id"] in recording), one)
        for one in wanting
    ]
    return Findings(findings, devices.unread, devices.idle)


def _needs_one(device: Object) -> bool:
    return device["console_port_count"] or any(reaches(kind, label(device["role"])) for kind in _USUALLY_WITH_A_CONSOLE)


async def _sites_with_console_cables(scope: Scope, site_ids: list[str]) -> set[int]:
    params = {"site_id": site_ids, "occupied": ["true"]}
    await scope.require(CONSOLE_PORT, params)
    ports = await scope.reader.every(CONSOLE_PORT, params, "device")
    devices = await scope.reader.every(DEVICE, {"id": ids(port["device"] for port in ports)}, "site")
    return {device["site"]["id"] for device in devices}


def _by_console(consoles: Loss, does_its_site_record_any: bool) -> Judgement:
    if consoles.kept:
        return Verdict.SOUND, f"{consoles.kept[0].origin.name} to {path_text.far_end(consoles.kept[0])}"
    if not consoles.idle:
        return Verdict.UNKNOWN, "no console port is recorded"
    if not does_its_site_record_any:
        return Verdict.UNKNOWN, "no console cable is recorded at the whole site"
    return Verdict.WEAK, unusable(consoles.idle)


async def mtu_mismatches(scope: Scope) -> Findings:
    devices, network = await scope.devices(INTERFACE), scope.network
    network.add(devices.in_use)
    await network.read_links({device["id"] for device in devices.in_use})
    links: dict[frozenset[Node], tuple[Path, Node]] = {}  # each once, though both ends may be in the scope
    idle: set[frozenset[Node]] = set()
    for loss in (network.loss(network.links[device["id"]]) for device in devices.in_use):
        idle |= {frozenset([path.origin, *path.ends]) for path in loss.idle if path.ends}
        for path in loss.kept:
            for end in (end for end in path.ends if end.type == INTERFACE):
                links.setdefault(frozenset([path.origin, end]), (path, end))
    lag_ids = {id_of(port.item["lag"]) for both in links for port in both if not port.item["mtu"]}
    lags = {lag.id: lag for lag in await network.cable_map.load((INTERFACE, one) for one in filter(None, lag_ids))}

    findings = Findings(idle=len(idle))
    for path, end in links.values():
        (near, near_text), (far, far_text) = _mtu(path.origin, lags), _mtu(end, lags)
        verdict = Verdict.UNKNOWN if not (near and far) else Verdict.SOUND if near == far else Verdict.WEAK
        over = f", over {via}" if (via := path_text.via(path)) else ""
        why = f"{near_text} here, {far_text} on {end.name}{over}" if near or far else "neither end has an MTU recorded"
        findings.each.append(Finding(path.origin.ref, verdict, why, network.devices[path.origin.item["device"]["id"]]))
    if findings.that_are(Verdict.WEAK):
        findings.notes.append("These are the figures in NetBox. Vendors differ in which headers an MTU includes.")
    return findings


def _mtu(port: Node, lags: dict[int, Node]) -> tuple[int | None, str]:
    """A member with none of its own has its LAG's."""
    if mtu := port.item["mtu"]:
        return mtu, str(mtu)
    lag = lags.get(id_of(port.item["lag"]) or 0)
    return (lag.item["mtu"], f"{lag.item['mtu']} (of {label(lag.item)})") if lag and lag.item["mtu"] else (None, "none")
