"""What stops when something fails, as far as the recorded power, cables and hosts tell."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects import assemblies
from orchestration.objects.assemblies import PLUG_INS, Unit
from orchestration.objects.cells import dig, full_label, label, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    CABLE,
    CIRCUIT,
    CLUSTER,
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
    PROVIDER_NETWORK,
    RACK,
    SITE,
    STACK,
    VM,
)
from orchestration.reports.cabling.cable_paths import ENDPOINTS, PANEL_PORTS, PASS_THROUGH, Node, Path
from orchestration.reports.impact.network import DEVICE_FIELDS, Loss, Network, far_devices, in_service, is_management
from orchestration.reports.impact.reach import Reach, find_reach
from orchestration.reports.kit.reader import Reader, id_of, ids, numbers
from orchestration.reports.kit.subjects import check_size
from orchestration.steps import Ref

# What fails with each kind of holder, by the filter that finds it.
_HELD = {
    SITE: ("site_id", (DEVICE, FEED, CIRCUIT, VM)),
    LOCATION: ("location_id", (DEVICE,)),
    RACK: ("rack_id", (DEVICE,)),
    CLUSTER: ("cluster_id", (DEVICE, VM)),
    PANEL: ("power_panel_id", (FEED,)),
    PROVIDER: ("provider_id", (CIRCUIT,)),
    PROVIDER_NETWORK: ("provider_network_id", (CIRCUIT,)),
}
CAN_FAIL = frozenset({DEVICE, STACK, VM, CABLE, CIRCUIT, *ENDPOINTS, *PASS_THROUGH, *PLUG_INS, *_HELD})
_PLUGGED = (INTERFACE, POWER_PORT, *PANEL_PORTS)
_SIGNAL_PORTS = (INTERFACE, CONSOLE_SERVER_PORT, *PANEL_PORTS)
_PLUG_IN_FIELDS = ("name", "device", "module_bay", "installed_module", "component_type", "component_id")
_VM_FIELDS = ("name", "status", "site", "tenant", "cluster", "device")


class Outage:
    """Call `work_out`, then read the attributes. Devices are given by their ids."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.network = Network(reader)
        self.subjects: list[Ref] = []
        self.stacks: list[Unit] = []  # those that were named, or whose master was
        self.portless: list[Ref] = []  # failed line cards and optics that no port is recorded on
        self.housed: dict[int, str] = {}  # down with the rack, site or chassis that holds it
        self.power: dict[int, Loss] = {}
        self.links: dict[int, Loss] = {}
        self.reach = Reach()
        self.broken: list[Path] = []
        self.failed_vms: list[Object] = []  # named, or held by what was named
        self.hosted_vms: list[Object] = []  # on a host that is down or cut off, or in a cluster with no other
        self.unplaced_vms: list[Object] = []  # no host is recorded, and their cluster keeps one

    @property
    def unpowered(self) -> set[int]:
        """The devices that lose their last supply."""
        return {number for number, loss in self.power.items() if not loss.kept}

    @property
    def circuits(self) -> list[Node]:
        """Those that failed, and those whose path is broken."""
        on_broken_paths = (circuit for path in self.broken if path.is_link for circuit in path.circuits)
        return sorted({*on_broken_paths, *(node for node in self.network.failed if node.type == CIRCUIT)}, key=_by_name)

    async def work_out(self, selections: Sequence[Selection], *, whole_stacks: bool = True) -> None:
        """All of `selections` fail together."""
        network = self.network
        await check_size(self.reader.netbox, selections)
        self.subjects = list(dict.fromkeys(one for own in await gathered(map(self._fail, selections)) for one in own))
        named = {one for selection in selections for one in selection.refs} if whole_stacks else set()
        await self._fail_stacks([one for one in self.subjects if one.type == STACK or one in named])
        ends, _ = await asyncio.gather(
            network.cable_map.ends_of(sorted(network.failed, key=_by_name)),
            network.cable_map.ports_of(network.down, OUTLET, *_SIGNAL_PORTS),  # at once, for both steps below
        )
        network.failed |= {port for both in ends.values() for end in both for port in end or ()}
        await self._follow_power()
        self.reader.netbox.progress("Following cables")
        await self._follow_links()
        self.reach = await find_reach(network, set(self.links))
        await self._cut_off_blades()
        await self._find_vms()

    async def _fail(self, selection: Selection) -> list[Ref]:
        kind, cable_map = selection.type, self.network.cable_map
        if kind in PLUG_INS:
            return await self._fail_plug_ins(selection)
        if kind == DEVICE:
            self._take_down(items := await self.reader.subjects([selection], *DEVICE_FIELDS))
            self.reader.netbox.remember(DEVICE, items)
        elif kind == VM:
            self.failed_vms += (items := await self.reader.subjects([selection], *_VM_FIELDS))
        elif kind == STACK:
            items = await self.reader.subjects([selection], "name")
        elif kind in _HELD:
            items = await self.reader.subjects([selection], "name")
            name, types = _HELD[kind]
            await gathered(self._fail_held(kind, held, {name: ids(items)}) for held in types)
        else:
            nodes = await cable_map.find(kind, selection.params, required=True)
            self.network.failed.update([*nodes, *await cable_map.lag_members(nodes)])
            return [node.ref for node in nodes]
        return [ref(kind, item) for item in items]

    async def _fail_plug_ins(self, selection: Selection) -> list[Ref]:
        items = await self.reader.subjects([selection], *_PLUG_IN_FIELDS)
        filters = await assemblies.ports_on(self.reader.netbox, selection.type, items, _PLUGGED)
        found = await gathered(self.network.cable_map.find(kind, params) for kind, params in filters.items())
        self.network.failed.update(port for ports in found for port in ports)
        # A line card has no name of its own, and goes by its bay's.
        slots = ({**item, "name": item.get("name") or label(item["module_bay"])} for item in items)
        subjects = [Ref(type=selection.type, id=slot["id"], label=full_label(slot)) for slot in slots]
        self.portless += [] if any(found) else subjects
        return subjects

    async def _fail_held(self, holder: str, kind: str, params: Params) -> None:
        netbox = self.reader.netbox
        if kind == DEVICE:
            await check_size(netbox, [Selection(DEVICE, params)])
            devices = await self.reader.every(DEVICE, params, *DEVICE_FIELDS)
            self._take_down(devices)
            self.housed |= {device["id"]: f"in the {netbox.schema.types[holder].singular}" for device in devices}
        elif kind == VM:
            self.failed_vms += await self.reader.optional(VM, params, *_VM_FIELDS)
        else:
            self.network.failed.update(await self.network.cable_map.find(kind, params))

    async def _fail_stacks(self, named: list[Ref]) -> None:
        in_stacks = {number for number, device in self.network.devices.items() if device["virtual_chassis"]}
        stacked = [one for one in named if one.type == STACK or (one.type == DEVICE and one.id in in_stacks)]
        self.stacks = [unit for unit in await assemblies.units_of(self.reader.netbox, stacked) if unit.stack]
        members = {member.id for unit in self.stacks for member in unit.members}
        await self.network.read_devices(members)
        self.network.down |= members

    def _take_down(self, devices: list[Object]) -> None:
        self.network.add(devices)
        self.network.down |= {device["id"] for device in devices}

    async def _follow_power(self) -> None:
        """One round for each tier of PDUs. A device is judged again whenever a further source fails."""
        network, cable_map = self.network, self.network.cable_map
        supplies: dict[int, list[Path]] = {}
        outlets: dict[int | None, list[Node]] = defaultdict(list)
        followed_ports: set[Node] = set()
        followed_devices: set[int] = set()
        while True:
            newly_down = network.down - followed_devices
            unread = (newly_down | self.power.keys()) - outlets.keys()
            found, blades = await asyncio.gather(cable_map.ports_of(unread, OUTLET), self._fail_blades(newly_down))
            followed_devices |= newly_down
            outlets.update({number: [] for number in unread})
            for outlet in found:
                outlets[outlet.device_id].append(outlet)
            dead_inlets = {path.origin.id for loss in self.power.values() for path in loss.lost}
            network.failed |= {
                outlet
                for device_id, own in outlets.items()
                for outlet in own
                if device_id in network.down or id_of(outlet.item["power_port"]) in dead_inlets
            }
            ports = {node for node in network.failed if node.type in (FEED, OUTLET, POWER_PORT)} - followed_ports
            if not ports and not blades:
                return
            followed_ports |= ports
            inlets = (cable_map.keys_of(port.item["connected_endpoints"]) for port in ports if port.type != POWER_PORT)
            fed = [*ports, *await cable_map.load(key for keys in inlets for key in keys)]
            new = {port.item["device"]["id"] for port in fed if port.type == POWER_PORT}
            new -= supplies.keys() | network.down
            supplies |= await network.paths_by_device(await cable_map.find(POWER_PORT, {"device_id": numbers(new)}))
            losses = {number: network.loss(paths) for number, paths in supplies.items() if number not in network.down}
            self.power |= {number: loss for number, loss in losses.items() if loss.lost}
            network.down |= self.unpowered

    async def _blades(self, device_ids: set[int]) -> list[Object]:
        parents = (self.network.devices[number] for number in device_ids)
        blades = await assemblies.blades_of(self.reader.netbox, parents, *DEVICE_FIELDS)
        return [blade for blade in blades if blade["id"] not in self.network.down]

    async def _fail_blades(self, parents: set[int]) -> list[Object]:
        self._take_down(blades := await self._blades(parents))
        self.housed |= {blade["id"]: f"in {label(blade['parent_device'])}" for blade in blades}
        return blades

    async def _follow_links(self) -> None:
        network = self.network
        ports, _ = await asyncio.gather(
            network.cable_map.ports_of(network.down, *_SIGNAL_PORTS),
            network.read_stacks(network.down),
        )
        signal = (INTERFACE, CONSOLE_PORT, CONSOLE_SERVER_PORT, *PASS_THROUGH)
        ports += sorted((node for node in network.failed if node.type in signal), key=_by_name)
        # The neighbours' ports are all needed below. Read first, they spare the walk a request for the far ends.
        neighbours = far_devices(port for port in ports if port.type == INTERFACE)
        await network.read_devices(neighbours)
        await network.cable_map.ports_of(neighbours & network.devices.keys(), INTERFACE)
        paths = await network.cable_map.crossing(ports)
        # Where the walk could not reach the far end that NetBox names, that end fails with the near one.
        network.failed |= {end for path in paths if path.has_gap for end in path.ends}
        self.broken = [path for path in paths if network.is_broken(path)]
        data = [path for path in paths if path.origin.type == INTERFACE]
        network.links |= {number: [path for path in data if path.origin.device_id == number] for number in network.down}
        touched = {member for path in data for member in network.stack_of(path.origin.item["device"]["id"])}
        touched -= network.down
        await network.read_links(touched)
        losses = {number: network.link_loss(number) for number in touched}
        self.links = {number: loss for number, loss in losses.items() if loss.lost}

    async def _cut_off_blades(self) -> None:
        """A blade with no cable of its own uses its chassis's."""
        network = self.network
        uplinked = {n for n in self.reach.cut_off if not all(is_management(path.origin) for path in network.links[n])}
        network.add(blades := await self._blades(uplinked))
        await network.read_links({blade["id"] for blade in blades})
        self.reach.cut_off |= {blade["id"] for blade in blades if not network.links[blade["id"]]}

    async def _find_vms(self) -> None:
        lost = self.network.down | self.reach.cut_off
        clusters = {"cluster_id": ids(filter(None, (self.network.devices[number]["cluster"] for number in lost)))}
        hosted, unplaced, hosts = await asyncio.gather(
            self.reader.optional(VM, {"device_id": numbers(lost)}, *_VM_FIELDS),
            self.reader.optional(VM, {**clusters, "device_id": ["null"]}, *_VM_FIELDS),
            self.reader.every(DEVICE, clusters, "cluster", "status"),
        )
        still_up = {dig(host, "cluster.id") for host in hosts if host["id"] not in lost and in_service(host)}
        failed = {vm["id"] for vm in self.failed_vms}
        for vm in (vm for vm in (*hosted, *unplaced) if vm["id"] not in failed):
            may_live = not vm["device"] and id_of(vm["cluster"]) in still_up
            (self.unplaced_vms if may_live else self.hosted_vms).append(vm)


def _by_name(node: Node) -> tuple[str, int]:
    return node.name, node.id
