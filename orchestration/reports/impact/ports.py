"""The interfaces that stop in an outage: ports, the LAGs over them, and the subinterfaces of both."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, full_label, label
from orchestration.objects.type_names import ADDRESS, INTERFACE, SITE, VLAN, VRF
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Path
from orchestration.reports.impact.effects import Effect, Severity, owners_of, refs_of
from orchestration.reports.impact.outage import Outage
from orchestration.reports.kit.reader import id_of, ids, numbers
from orchestration.steps import Ref
from orchestration.text.wording import listed

_FIELDS = ("name", "device", "parent", "lag", "mgmt_only", "vrf", "untagged_vlan", "tagged_vlans")
_ADDRESS_FIELDS = ("address", "role", "status", "tenant", "vrf", "assigned_object", "nat_outside")


@dataclass
class Stopped:
    """What the services above the cabling stand on, and no longer can."""

    devices: Mapping[int, Severity]  # those that are down or cut off
    vms: Mapping[int, Severity]
    interfaces: dict[int, Object] = field(default_factory=dict)  # all that were read, by id
    dead: dict[int, str] = field(default_factory=dict)  # interfaces, with why
    thinned: dict[int, str] = field(default_factory=dict)  # LAGs that keep a member, with what they lose
    spared: set[int] = field(default_factory=set)  # virtual ones that live on in another member of their stack
    addresses: list[Object] = field(default_factory=list)  # on any interface that is dead or cut off

    @property
    def device_ids(self) -> list[str]:
        """The devices on which something stops."""
        return numbers([*self.devices, *(self.interfaces[number]["device"]["id"] for number in self.dead)])

    def fate(self, port: Object | None) -> Severity | None:
        """Of a device's or a VM's interface; None if it goes on working."""
        if vm_id := dig(port, "virtual_machine.id"):
            return self.vms.get(vm_id)
        if not port or "device" not in port:
            return None
        if port["id"] in self.dead:
            return Severity.DOWN
        return None if port["id"] in self.spared else self.devices.get(port["device"]["id"])


async def find_stopped(outage: Outage, devices: Mapping[int, Severity], vms: Mapping[int, Severity]) -> Stopped:
    reader, network = outage.reader, outage.network
    stopped = Stopped(devices, vms)
    paths = [path for path in outage.broken if path.origin.type == INTERFACE]
    paths = [path for path in paths if path.is_link or path.origin in network.failed]
    # A stack's LAGs and VLAN interfaces are recorded on one member, whichever their ports are on.
    involved = {member for path in paths for member in network.stack_of(path.origin.item["device"]["id"])}
    involved |= devices.keys()
    physical, virtual, on_devices, on_vms = await asyncio.gather(
        reader.optional(INTERFACE, {"id": numbers(path.origin.id for path in paths)}, *_FIELDS),
        reader.optional(INTERFACE, {"device_id": numbers(involved), "kind": ["virtual"]}, *_FIELDS),
        reader.optional(ADDRESS, {"device_id": numbers(involved)}, *_ADDRESS_FIELDS),
        reader.optional(ADDRESS, {"virtual_machine_id": numbers(vms)}, *_ADDRESS_FIELDS),
    )
    stopped.interfaces = {item["id"]: item for item in (*physical, *virtual)}
    for path in (path for path in paths if path.origin.id in stopped.interfaces):
        stopped.dead[path.origin.id] = f"to {path_text.far_end(path)}" if path.origin.linked else ""
    for item in virtual:
        members = set(network.stack_of(item["device"]["id"]))
        if members <= network.down:
            stopped.dead.setdefault(item["id"], "")
        elif members - devices.keys():
            stopped.spared.add(item["id"])
    _judge_lags(outage, stopped)
    _follow_subinterfaces(stopped)
    stopped.addresses = [item for item in (*on_devices, *on_vms) if stopped.fate(item["assigned_object"]) is not None]
    return stopped


def _judge_lags(outage: Outage, stopped: Stopped) -> None:
    lost = defaultdict(list)
    for member in (stopped.interfaces[number] for number in stopped.dead):
        if member["lag"] and member["lag"]["id"] in stopped.interfaces.keys() - stopped.dead.keys():
            lost[member["lag"]["id"]].append(label(member))
    for lag_id, members in lost.items():
        links = outage.network.link_loss(stopped.interfaces[lag_id]["device"]["id"]).kept
        if kept := [label(path.origin.item) for path in links if id_of(path.origin.item["lag"]) == lag_id]:
            stopped.thinned[lag_id] = f"loses {listed(members)}, keeps {listed(kept)}"
        else:
            stopped.dead[lag_id] = f"no member left: loses {listed(members)}"


def _follow_subinterfaces(stopped: Stopped) -> None:
    while found := {
        number: f"runs over {label(item['parent'])}"
        for number, item in stopped.interfaces.items()
        if number not in stopped.dead and id_of(item["parent"]) in stopped.dead
    }:
        stopped.dead |= found


async def on_interfaces(outage: Outage, stopped: Stopped) -> list[Effect]:
    """A port is a mere detail of its link, unless it is a subinterface, in a VRF, or another tenant's."""
    netbox, devices = outage.reader.netbox, outage.network.devices
    items = [stopped.interfaces[number] for number in (*stopped.dead, *stopped.thinned)]
    # What a VLAN's tenant loses on a link to a known device is told of that device.
    to_devices = {path.origin.id for path in outage.broken if path.origin.type == INTERFACE and _reaches_device(path)}
    bundled = {id_of(stopped.interfaces[number]["lag"]) for number in to_devices & stopped.interfaces.keys()}
    handed_off = {item["id"]: _vlans(item) for item in items if item["id"] not in to_devices | bundled}
    vlan_tenants, vrf_tenants = await asyncio.gather(
        _tenants(outage, VLAN, [vlan for vlans in handed_off.values() for vlan in vlans]),
        _tenants(outage, VRF, [item["vrf"] for item in (*items, *stopped.addresses) if item["vrf"]]),
    )
    addresses = defaultdict(list)
    for address in stopped.addresses:
        if "device" in address["assigned_object"]:
            addresses[address["assigned_object"]["id"]].append(address)
    effects = []
    for item in items:
        number, of_device = item["id"], owners_of(netbox, devices.get(item["device"]["id"], {}))
        vrf = item["vrf"] or next((one["vrf"] for one in addresses[number] if one["vrf"]), None)
        nested = [vrf_tenants.get(id_of(vrf)), *(address["tenant"] for address in addresses[number])]
        nested += [vlan_tenants.get(vlan["id"]) for vlan in handed_off.get(number, ())]
        tenants = refs_of(netbox, nested)
        serves_another = any(tenant not in of_device for tenant in tenants)
        matters = not item["mgmt_only"] and bool(item["parent"] or item["vrf"] or serves_another)
        why = stopped.thinned.get(number) or stopped.dead[number]
        effects.append(
            Effect(
                Ref(type=INTERFACE, id=number, label=full_label(item)),
                Severity.REDUNDANCY if number in stopped.thinned else Severity.DOWN,
                "; ".join(filter(None, [f"in VRF {label(vrf)}" if vrf else "", why, _carrying(item)])),
                (*(one for one in of_device if one.type == SITE), *tenants, *refs_of(netbox, [vrf, *_vlans(item)])),
                is_detail=not (matters or number in stopped.thinned),
            )
        )
    return effects


def _reaches_device(path: Path) -> bool:
    return any(end.device_id for end in path.ends)


def _vlans(interface: Object) -> list[Object]:
    return [vlan for vlan in (interface["untagged_vlan"], *interface["tagged_vlans"]) if vlan]


def _carrying(interface: Object) -> str:
    vids = [str(vlan["vid"]) for vlan in _vlans(interface)]
    return f"carries VLAN {listed(vids, most=4)}" if vids else ""


async def _tenants(outage: Outage, kind: str, nested: list[Object]) -> dict[int | None, Object | None]:
    return {item["id"]: item["tenant"] for item in await outage.reader.optional(kind, {"id": ids(nested)}, "tenant")}
