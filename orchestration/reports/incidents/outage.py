"""What stops when something fails, as far as the recorded cables and hosts tell (docs/dependencies.md)."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import dig, label, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    CABLE,
    CIRCUIT,
    CONSOLE_PORT,
    CONSOLE_SERVER_PORT,
    DEVICE,
    FEED,
    INTERFACE,
    LOCATION,
    OUTLET,
    PANEL,
    POWER_PORT,
    PROVIDER,
    RACK,
    SITE,
    VM,
)
from orchestration.reports.cabling.cable_paths import ENDPOINTS, PANEL_PORTS, PASS_THROUGH, CableMap, Node, Path
from orchestration.reports.kit.reader import Reader, choice, id_of, ids, numbers
from orchestration.reports.kit.subjects import check_size
from orchestration.steps import Ref

# What fails with each kind of holder, by the filter that finds it.
_HELD = {
    SITE: ("site_id", (DEVICE, FEED, CIRCUIT, VM)),
    LOCATION: ("location_id", (DEVICE,)),
    RACK: ("rack_id", (DEVICE,)),
    PANEL: ("power_panel_id", (FEED,)),
    PROVIDER: ("provider_id", (CIRCUIT,)),
}
SUBJECTS = frozenset({DEVICE, CABLE, CIRCUIT, *ENDPOINTS, *PASS_THROUGH, *_HELD})
_MOST_EXPLORED = 300  # devices, in search of a way out to a circuit
_MOST_STEPS = 8
_OUT_OF_SERVICE = {"offline", "failed", "planned", "inventory", "provisioning", "decommissioned"}
_DEVICE_FIELDS = ("name", "display", "status", "site", "rack", "tenant", "cluster", "virtual_chassis", "parent_device")
_VM_FIELDS = ("name", "status", "site", "tenant", "cluster", "device")


@dataclass(frozen=True)
class Loss:
    """One device's supplies or links."""

    lost: list[Path]
    kept: list[Path]
    idle: list[Path]  # untouched, but no fallback: uncabled, planned, disabled, for management or a dead end


class Outage:
    """Call `work_out`, then read the attributes. Devices are given by their ids."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.subjects: list[Ref] = []
        self.devices: dict[int, Object] = {}
        self.down: set[int] = set()
        self.housed: dict[int, str] = {}  # down with the rack, site or chassis that holds it
        self.power: dict[int, Loss] = {}
        self.network: dict[int, Loss] = {}
        self.cut_off: set[int] = set()  # still linked, but no longer to any circuit
        self.consoles: list[Path] = []
        self.broken: list[Path] = []
        self.failed: set[Node] = set()
        self.vms: list[Object] = []
        self.stranded_vms: list[Object] = []  # still running, on a host that is cut off
        self.unplaced_vms: list[Object] = []  # no host is recorded, and their cluster keeps one
        self._cable_map = CableMap(reader)
        self._live_splits: set[Node] = set()  # ports on a trunk of which some strand leads on
        self._links: dict[int, list[Path]] = {}

    @property
    def unpowered(self) -> set[int]:
        """The devices that lose their last supply."""
        return {number for number, loss in self.power.items() if not loss.kept}

    @property
    def isolated(self) -> set[int]:
        """The devices that lose their last link."""
        return {number for number, loss in self.network.items() if not loss.kept}

    @property
    def circuits(self) -> list[Node]:
        on_broken_paths = (circuit for path in self.broken for circuit in path.circuits)
        return sorted({*on_broken_paths, *(node for node in self.failed if node.type == CIRCUIT)}, key=_by_name)

    @property
    def uncabled(self) -> list[Node]:
        """The failed feeds and circuits that lead to no recorded port."""
        in_use = {circuit for path in self.broken for circuit in path.circuits}
        feeds = [node for node in self.failed if node.type == FEED and not node.linked]
        return sorted(feeds, key=_by_name) + [circuit for circuit in self.circuits if circuit not in in_use]

    async def work_out(self, selections: Sequence[Selection]) -> None:
        await check_size(self.reader.netbox, selections)
        await gathered(map(self._fail, selections))
        ends = await self._cable_map.ends_of(sorted(self.failed, key=_by_name))
        self.failed |= {port for both in ends.values() for end in both for port in end or ()}
        await self._follow_power()
        self.reader.netbox.progress("Following cables")
        await self._follow_links()
        await self._find_cut_off()
        await self._find_vms()

    async def _fail(self, selection: Selection) -> None:
        kind = selection.type
        if kind == DEVICE:
            devices = await self.reader.subjects([selection], *_DEVICE_FIELDS)
            self._take_down(devices)
            self.subjects += [ref(DEVICE, device) for device in devices]
        elif kind in _HELD:
            holders = await self.reader.subjects([selection], "name")
            self.subjects += [ref(kind, holder) for holder in holders]
            name, types = _HELD[kind]
            await gathered(self._fail_held(kind, held, {name: ids(holders)}) for held in types)
        else:
            nodes = await self._cable_map.find(kind, selection.params, required=True)
            self.subjects += [node.ref for node in nodes]
            self.failed.update(await self._cable_map.physical(nodes))

    async def _fail_held(self, holder: str, kind: str, params: Params) -> None:
        netbox = self.reader.netbox
        if kind == DEVICE:
            await check_size(netbox, [Selection(DEVICE, params)])
            devices = await self.reader.every(DEVICE, params, *_DEVICE_FIELDS)
            self._take_down(devices)
            self.housed |= {device["id"]: f"in the {netbox.schema.types[holder].singular}" for device in devices}
        elif kind == VM:
            self.vms += await self.reader.optional(VM, params, *_VM_FIELDS)
        else:
            self.failed.update(await self._cable_map.find(kind, params))

    def _take_down(self, devices: list[Object]) -> None:
        self.devices |= {device["id"]: device for device in devices}
        self.down |= {device["id"] for device in devices}

    async def _read_devices(self, device_ids: Iterable[int | None]) -> None:
        if new := {number for number in device_ids if number and number not in self.devices}:
            found = await self.reader.optional(DEVICE, {"id": numbers(new)}, *_DEVICE_FIELDS)
            self.devices |= {device["id"]: device for device in found}

    async def _paths_by_device(self, ports: list[Node]) -> dict[int, list[Path]]:
        # Each port names its far end already, so the devices need not wait for the walk.
        far_ends = (dig(end, "device.id") for port in ports for end in port.item.get("connected_endpoints") or ())
        paths, _ = await asyncio.gather(
            self._cable_map.paths(ports), self._read_devices([*(port.device_id for port in ports), *far_ends])
        )
        strands = await self._cable_map.outward(path.origin for path in paths if path.state == "split")
        self._live_splits |= {strand.origin for strand in strands if strand.state != "incomplete" or strand.circuits}
        grouped = defaultdict(list)
        for path in paths:
            if path.origin.device_id in self.devices:
                grouped[path.origin.item["device"]["id"]].append(path)
        return grouped

    async def _follow_power(self) -> None:
        """One round for each tier of PDUs. A device is judged again whenever a further source fails."""
        supplies: dict[int, list[Path]] = {}
        outlets: dict[int | None, list[Node]] = defaultdict(list)
        followed_ports: set[Node] = set()
        followed_devices: set[int] = set()
        while True:
            newly_down = self.down - followed_devices
            unread = (newly_down | self.power.keys()) - outlets.keys()
            found, blades = await asyncio.gather(self._cable_map.ports_of(unread, OUTLET), self._in_bays(newly_down))
            followed_devices |= newly_down
            outlets.update({number: [] for number in unread})
            for outlet in found:
                outlets[outlet.device_id].append(outlet)
            dead_inlets = {path.origin.id for loss in self.power.values() for path in loss.lost}
            self.failed |= {
                outlet
                for device_id, own in outlets.items()
                for outlet in own
                if device_id in self.down or id_of(outlet.item["power_port"]) in dead_inlets
            }
            ports = {node for node in self.failed if node.type in (FEED, OUTLET, POWER_PORT)} - followed_ports
            if not ports and not blades:
                return
            followed_ports |= ports
            inlets = (
                self._cable_map.keys_of(port.item["connected_endpoints"]) for port in ports if port.type != POWER_PORT
            )
            fed = [*ports, *await self._cable_map.load(key for keys in inlets for key in keys)]
            new = {port.item["device"]["id"] for port in fed if port.type == POWER_PORT} - supplies.keys() - self.down
            supplies |= await self._paths_by_device(await self._cable_map.find(POWER_PORT, {"device_id": numbers(new)}))
            losses = {number: self._loss(paths) for number, paths in supplies.items() if number not in self.down}
            self.power |= {number: loss for number, loss in losses.items() if loss.lost}
            self.down |= self.unpowered

    async def _in_bays(self, parents: set[int]) -> list[Object]:
        if not parents or "parent_device_id" not in self.reader.netbox.schema.types[DEVICE].filters:
            return []
        children = await self.reader.every(DEVICE, {"parent_device_id": numbers(parents)}, *_DEVICE_FIELDS)
        children = [child for child in children if child["id"] not in self.down]
        self._take_down(children)
        self.housed |= {child["id"]: f"in chassis {label(child['parent_device'])}" for child in children}
        return children

    async def _follow_links(self) -> None:
        ports = await self._cable_map.ports_of(self.down, INTERFACE, CONSOLE_SERVER_PORT, *PANEL_PORTS)
        signal = (INTERFACE, CONSOLE_PORT, CONSOLE_SERVER_PORT, *PASS_THROUGH)
        ports += sorted((node for node in self.failed if node.type in signal), key=_by_name)
        self.broken = [path for path in await self._cable_map.crossing(ports) if path.state != "uncabled"]
        self.failed |= {end for path in self.broken if path.has_gap for end in path.ends}
        surviving = [path for path in self.broken if path.origin.device_id not in self.down]
        self.consoles = [path for path in surviving if path.origin.type == CONSOLE_PORT]
        touched = {path.origin.item["device"]["id"] for path in surviving if path.origin.type == INTERFACE}
        await self._read_links(touched)
        losses = {number: self._loss(self._links[number]) for number in touched}
        self.network = {number: loss for number, loss in losses.items() if loss.lost}

    async def _read_links(self, device_ids: set[int]) -> None:
        found = await self._paths_by_device(await self._cable_map.ports_of(device_ids, INTERFACE))
        self._links |= {number: found.get(number, []) for number in device_ids}

    def _loss(self, paths: list[Path]) -> Loss:
        loss = Loss([], [], [])
        untouched = []
        for path in paths:
            if path.state != "uncabled" and self._is_broken(path):
                loss.lost.append(path)
            else:
                untouched.append(path)
        # A management port is a fallback only for another management port.
        lost_only_management = bool(loss.lost) and all(path.origin.item.get("mgmt_only") for path in loss.lost)
        for path in untouched:
            if self._works(path) and (lost_only_management or not path.origin.item.get("mgmt_only")):
                loss.kept.append(path)
            else:
                loss.idle.append(path)
        return loss

    def _is_broken(self, path: Path) -> bool:
        return any(node in self.failed or node.device_id in self.down for node in path.nodes)

    def _works(self, path: Path) -> bool:
        if path.state == "uncabled":
            return bool(path.origin.item.get("mark_connected"))
        if path.state == "split" and path.origin not in self._live_splits:
            return False
        ends_in_circuit = path.circuits and not any(node.type in PANEL_PORTS for node in path.last)
        leads_on = path.state != "incomplete" or ends_in_circuit
        items = [node.item for node in (path.origin, *path.ends, *path.circuits)]
        items += [self.devices[end.device_id] for end in path.ends if end.device_id in self.devices]
        in_service = all(item.get("enabled", True) and choice(item, "status") not in _OUT_OF_SERVICE for item in items)
        return bool(leads_on and in_service and not path.idle_cables)

    async def _find_cut_off(self) -> None:
        """Devices whose remaining links lead only to each other. Where the search gives up, nothing is claimed."""
        pending = self.network.keys() - self.isolated
        had_way_out = any(path.circuits for path in self.broken)
        settled: set[int] = set()
        closed: set[int] = set()
        for _ in range(_MOST_STEPS):
            unread: set[int] = set()
            waiting: set[int] = set()
            while pending := pending - settled - waiting:
                start = min(pending)
                members, hosts, way_out = self._still_reached(start)
                if not way_out and (missing := members - self._links.keys()):
                    unread |= missing
                    waiting.add(start)
                    continue
                had_way_out |= way_out
                settled |= {start} if self._is_host(start) else members
                if not way_out:
                    closed |= members
                    pending |= hosts
            if not unread or len(self._links) + len(unread) > _MOST_EXPLORED:
                break
            await self._read_links(unread)
            pending = waiting
        self.cut_off = closed if had_way_out else set()

    def _still_reached(self, start: int) -> tuple[set[int], set[int], bool]:
        """The devices that `start` still reaches, the hosts at their edge, and whether one may lead further."""
        members, queue = {start}, [start]
        hosts: set[int] = set()
        for number in queue:
            if number not in self.devices or self.devices[number]["virtual_chassis"]:
                return members, hosts, True
            for path in self._loss(self._links.get(number, [])).kept:
                if path.circuits or not path.ends:
                    return members, hosts, True
                for peer in {end.device_id for end in path.ends if end.device_id} - members:
                    if self._is_host(peer):
                        hosts.add(peer)
                    else:
                        members.add(peer)
                        queue.append(peer)
        return members, hosts, False

    def _is_host(self, device_id: int) -> bool:
        """A host with two uplinks does not carry traffic from one switch to the other."""
        return bool(self.devices.get(device_id, {}).get("cluster"))

    async def _find_vms(self) -> None:
        lost = self.down | self.isolated
        clusters = {"cluster_id": ids(filter(None, (self.devices[number]["cluster"] for number in lost)))}
        on_hosts = {"device_id": numbers(lost | self.cut_off)}
        hosted = await self.reader.optional(VM, on_hosts, *_VM_FIELDS) if lost or self.cut_off else []
        self.stranded_vms = [vm for vm in hosted if id_of(vm["device"]) not in lost]
        placed = [vm for vm in hosted if id_of(vm["device"]) in lost]
        if clusters["cluster_id"]:
            unplaced, hosts = await asyncio.gather(
                self.reader.optional(VM, {**clusters, "device_id": ["null"]}, *_VM_FIELDS),
                self.reader.every(DEVICE, clusters, "cluster", "status"),
            )
            standing = [
                host for host in hosts if host["id"] not in lost and choice(host, "status") not in _OUT_OF_SERVICE
            ]
            still_up = {id_of(host["cluster"]) for host in standing}
            placed += [vm for vm in unplaced if id_of(vm["cluster"]) not in still_up]
            self.unplaced_vms = [vm for vm in unplaced if id_of(vm["cluster"]) in still_up]
        self.vms = sorted({vm["id"]: vm for vm in (*self.vms, *placed)}.values(), key=label)


def _by_name(node: Node) -> tuple[str, int]:
    return node.name, node.id
