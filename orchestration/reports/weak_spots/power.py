"""Devices that one cord, PDU, feed or panel keeps running."""

from collections.abc import Callable
from dataclasses import dataclass

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, label, ref
from orchestration.objects.type_names import DEVICE, FEED, PANEL, POWER_PORT
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import Loss, Network
from orchestration.reports.kit.reader import id_of, numbers
from orchestration.reports.weak_spots.findings import Finding, Findings, Judgement, Verdict, unusable
from orchestration.reports.weak_spots.scope import Scope
from orchestration.steps import Ref
from orchestration.text.wording import counted, listed

_NOUNS = {DEVICE: "", FEED: "feed ", PANEL: "panel "}


@dataclass(frozen=True)
class _Chain:
    sources: list[Ref]  # each would stop the supply by failing alone; the nearest first
    is_whole: bool  # it is recorded all the way to a feed


class _Power:
    """The supplies of some devices, and of the PDUs above them."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._paths: dict[int, list[Path]] = {}

    async def read(self, device_ids: set[int]) -> None:
        """One round for each tier of PDUs."""
        network = self.network
        while unread := device_ids - self._paths.keys():
            ports = await network.cable_map.find(POWER_PORT, {"device_id": numbers(unread)})
            found = await network.paths_by_device(ports)
            self._paths |= {number: found.get(number, []) for number in unread}
            device_ids = {end.device_id for own in found.values() for p in own for end in p.ends if end.device_id}

    def supplies(self, device_id: int) -> Loss:
        return self.network.loss(self._paths[device_id])

    def shared_by(self, paths: list[Path], below: frozenset[int] = frozenset()) -> _Chain:
        """What all of the supplies rest on. `below` ends a loop of PDUs."""
        chains = [self._above(end, below) for path in paths for end in path.ends]
        if not chains or not all(path.ends for path in paths):
            return _Chain([], is_whole=False)
        shared = [source for source in chains[0].sources if all(source in chain.sources for chain in chains)]
        return _Chain(shared, all(chain.is_whole for chain in chains))

    def _above(self, end: Node, below: frozenset[int]) -> _Chain:
        if end.type == FEED:
            return _Chain([ref(FEED, end.item), ref(PANEL, end.item["power_panel"])], is_whole=True)
        if not end.device_id or end.device_id in below:
            return _Chain([], is_whole=False)
        inlets = self.supplies(end.device_id).kept
        # An outlet that names its inlet stops with that one, whatever else feeds the PDU.
        own = [path for path in inlets if path.origin.id == id_of(end.item.get("power_port"))]
        chain = self.shared_by(own or inlets, below | {end.device_id})
        return _Chain([ref(DEVICE, end.item["device"]), *chain.sources], chain.is_whole)


async def single_corded(scope: Scope) -> Findings:
    return await _judged(scope, _by_cords)


async def shared_power(scope: Scope) -> Findings:
    return await _judged(scope, _by_sources)


async def no_redundant_power(scope: Scope) -> Findings:
    return await _judged(scope, lambda power, supplies: _by_sources(power, supplies) or _by_cords(power, supplies))


def _by_cords(_: _Power, supplies: Loss) -> Judgement:
    if len(supplies.kept) > 1:
        return Verdict.SOUND, _cords(supplies)
    return Verdict.WEAK, f"{_cords(supplies)}; {unusable(supplies.idle) or 'it has no other power port'}"


def _by_sources(power: _Power, supplies: Loss) -> Judgement | None:
    if len(supplies.kept) == 1:
        return None
    chain = power.shared_by(supplies.kept)
    if chain.sources:
        nearest = chain.sources[0]
        return Verdict.WEAK, f"all on {_NOUNS[nearest.type]}{nearest.label}: {_cords(supplies)}"
    if chain.is_whole:
        return Verdict.SOUND, _cords(supplies)
    return Verdict.UNKNOWN, "I can't follow every cord to a feed"


def _cords(supplies: Loss) -> str:
    return listed((f"{label(path.origin.item)} to {path_text.far_end(path)}" for path in supplies.kept), most=4)


async def _judged(scope: Scope, judge: Callable[[_Power, Loss], Judgement | None]) -> Findings:
    devices, network = await scope.devices(POWER_PORT), Network(scope.reader)
    network.add(devices.in_use)
    loads = [device for device in devices.in_use if scope.singles_out(DEVICE, "role_id") or _is_a_load(device)]
    power = _Power(network)
    await power.read({number for device in loads for number in (device["id"], _chassis(device)) if number})
    findings, one_cord = Findings(unread=devices.unread, idle=devices.idle), 0
    for device in loads:
        supplies = power.supplies(_chassis(device) or device["id"])
        if not (judgement := judge(power, supplies) if supplies.kept else (Verdict.UNKNOWN, _unfed(supplies))):
            one_cord += 1
            continue
        verdict, why = judgement
        where = f"in {label(device['parent_device'])}: " if _chassis(device) else ""
        findings.each.append(Finding(ref(DEVICE, device), verdict, where + why, device))
    if one_cord:
        findings.notes.append(f"Left out: {counted(one_cord, 'single-corded device')}.")
    return findings


def _is_a_load(device: Object) -> bool:
    """A PDU has one inlet by design, and a patch panel needs none."""
    is_a_panel = device["rear_port_count"] and not (device["interface_count"] or device["power_port_count"])
    return not (device["power_outlet_count"] or is_a_panel)


def _chassis(device: Object) -> int | None:
    """The device that powers it, if it is a blade with no power port."""
    return None if device["power_port_count"] else dig(device, "parent_device.id")


def _unfed(supplies: Loss) -> str:
    if cabled := [path for path in supplies.idle if path.state != "uncabled"]:
        return unusable(cabled)
    return "no power cable is recorded" if supplies.idle else "no power port is recorded"
