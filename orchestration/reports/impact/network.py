"""Devices and their links, read as they are needed, and which of the links a failure leaves."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from orchestration.names.roles import reaches
from orchestration.netbox.schema.types import Object
from orchestration.objects import assemblies
from orchestration.objects.cells import dig, label
from orchestration.objects.type_names import DEVICE, INTERFACE
from orchestration.reports.cabling.cable_paths import PANEL_PORTS, CableMap, Node, Path
from orchestration.reports.kit.reader import Reader, choice, id_of, numbers

DEVICE_FIELDS = (*assemblies.DEVICE_FIELDS, "status", "role", "site", "tenant", "cluster", "power_port_count")
_OUT_OF_SERVICE = {"offline", "failed", "planned", "inventory", "provisioning", "decommissioned"}
_SMALL_SITE = 50  # devices
_END_SYSTEMS = (("server",), ("storage",))


@dataclass(frozen=True)
class Loss:
    """One device's supplies or links."""

    lost: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    idle: list[Path] = field(default_factory=list)  # no fallback: uncabled, planned, disabled or for management

    @property
    def is_of_management(self) -> bool:
        return bool(self.lost) and all(is_management(path.origin) for path in self.lost)


class Network:
    """Devices are given by their ids. With nothing in `down` and `failed`, it is the network as recorded."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.cable_map = CableMap(reader)
        self.devices: dict[int, Object] = {}
        self.links: dict[int, list[Path]] = {}
        self.down: set[int] = set()
        self.failed: set[Node] = set()
        self._stacks: dict[int | None, list[int]] = {}
        self._sites_tried: set[int | None] = set()
        self._live_splits: set[Node] = set()  # ports on a trunk of which some strand leads on

    def add(self, devices: Iterable[Object]) -> None:
        self.devices |= {device["id"]: device for device in devices}

    async def read_devices(self, device_ids: Iterable[int | None]) -> None:
        if new := {number for number in device_ids if number and number not in self.devices}:
            self.add(await self.reader.optional(DEVICE, {"id": numbers(new)}, *DEVICE_FIELDS))

    async def read_stacks(self, device_ids: Iterable[int]) -> None:
        stacks = {dig(self.devices.get(number), "virtual_chassis.id") for number in device_ids} - self._stacks.keys()
        members = await assemblies.members_of(self.reader.netbox, stacks, *DEVICE_FIELDS)
        self.add(members)
        for member in members:
            self._stacks.setdefault(id_of(member["virtual_chassis"]), []).append(member["id"])

    async def read_links(self, device_ids: set[int]) -> None:
        """The links of the devices, and of the other members of their stacks."""
        await self.read_devices(device_ids)
        await self.read_stacks(device_ids)
        unread = {member for number in device_ids for member in self.stack_of(number)} - self.links.keys()
        found = await self.paths_by_device(await self.cable_map.ports_of(unread, INTERFACE))
        self.links |= {number: found.get(number, []) for number in unread}

    async def at_small_sites(self, device_ids: set[int]) -> set[int]:
        """The devices that share a small site with these. To read them at once is quicker than hop by hop."""
        sites = {dig(self.devices.get(number), "site.id") for number in device_ids} - self._sites_tried
        self._sites_tried |= sites
        params = {"site_id": numbers(filter(None, sites))}
        if not params["site_id"]:
            return set()
        page = await self.reader.netbox.page(DEVICE, params, fields=DEVICE_FIELDS, limit=_SMALL_SITE)
        self.add(page.objects)
        return {device["id"] for device in page.objects} if page.count <= _SMALL_SITE else set()

    async def paths_by_device(self, ports: list[Node]) -> dict[int, list[Path]]:
        # Each port names its far end already, so the devices need not wait for the walk.
        paths, _ = await asyncio.gather(
            self.cable_map.paths(ports), self.read_devices([*(port.device_id for port in ports), *far_devices(ports)])
        )
        strands = await self.cable_map.outward(path.origin for path in paths if path.state == "split")
        self._live_splits |= {strand.origin for strand in strands if strand.state != "incomplete" or strand.circuits}
        grouped = defaultdict(list)
        for path in paths:
            if path.origin.device_id in self.devices:
                grouped[path.origin.item["device"]["id"]].append(path)
        return grouped

    def stack_of(self, device_id: int) -> list[int]:
        """The devices that forward as one with it, itself included. Few record the cables between them."""
        return self._stacks.get(dig(self.devices.get(device_id), "virtual_chassis.id")) or [device_id]

    def is_end_system(self, device_id: int) -> bool:
        """A server with two uplinks does not carry traffic from one switch to the other."""
        if not (device := self.devices.get(device_id)):
            return False
        return bool(device["cluster"]) or is_end_role(label(device["role"]))

    def forwards(self, port: Node) -> bool:
        """Whether what enters a device by this port can leave it by another."""
        return bool(port.device_id and not is_management(port) and not self.is_end_system(port.device_id))

    def link_loss(self, device_id: int) -> Loss:
        """A stack's member loses the links of members that are down, and keeps those of the others."""
        loss = self.loss(path for member in self.stack_of(device_id) for path in self.links.get(member, ()))
        own = [path for path in loss.lost if path.origin.device_id in (device_id, *self.down)]
        return Loss(own, loss.kept, loss.idle)

    def loss(self, paths: Iterable[Path]) -> Loss:
        loss = Loss()
        untouched = []
        for path in paths:
            if not self.is_broken(path):
                untouched.append(path)
            elif path.is_link:
                loss.lost.append(path)
        # A management port is no fallback for a data link.
        has_data_links = any(not is_management(path.origin) for path in loss.lost)
        for path in untouched:
            if self._works(path) and not (has_data_links and is_management(path.origin)):
                loss.kept.append(path)
            else:
                loss.idle.append(path)
        return loss

    def is_broken(self, path: Path) -> bool:
        """A port that several devices share, as blades do, keeps its link while one of them is up."""
        on_the_way = path.nodes - set(path.ends)
        return any(map(self.is_dead, on_the_way)) or (bool(path.ends) and all(map(self.is_dead, path.ends)))

    def is_dead(self, node: Node) -> bool:
        return node in self.failed or node.device_id in self.down

    def _works(self, path: Path) -> bool:
        if path.state == "uncabled":
            return path.is_link
        if path.state == "split" and path.origin not in self._live_splits:
            return False
        ends_in_circuit = path.circuits and not any(node.type in PANEL_PORTS for node in path.last)
        if path.idle_cables or (path.state == "incomplete" and not ends_in_circuit):
            return False
        has_live_end = not path.ends or any(map(self._is_live, path.ends))
        return has_live_end and all(in_service(node.item) for node in (path.origin, *path.circuits))

    def _is_live(self, end: Node) -> bool:
        return in_service(end.item) and in_service(self.devices.get(end.device_id or 0, {}))


def far_devices(ports: Iterable[Node]) -> set[int]:
    ends = (end for port in ports for end in port.item.get("connected_endpoints") or ())
    return {end["device"]["id"] for end in ends if end.get("device")}


def in_service(item: Object) -> bool:
    return bool(item.get("enabled", True)) and choice(item, "status") not in _OUT_OF_SERVICE


def is_end_role(role: str) -> bool:
    return any(reaches(kind, role) for kind in _END_SYSTEMS)


def is_management(port: Node) -> bool:
    return bool(port.item.get("mgmt_only"))
