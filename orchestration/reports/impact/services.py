"""An outage's effects above the cabling: L2VPNs, tunnels, virtual circuits, VIPs, NAT and services."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from orchestration.errors import Forbidden
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import dig, full_label, label
from orchestration.objects.type_names import ADDRESS, DEVICE, FHRP_GROUP, L2VPN, SERVICE, TUNNEL, VIRTUAL_CIRCUIT, VM
from orchestration.reports.impact.effects import PARTLY, Effect, Severity, effect_on
from orchestration.reports.impact.ports import Stopped
from orchestration.reports.kit.reader import Reader, choice, id_of, ids, numbers
from orchestration.steps import Ref
from orchestration.text.wording import listed

_SHARED_ROLES = ("vip", "anycast", "vrrp", "hsrp", "glbp", "carp")
_NOT_IN_USE = ("planned", "provisioning", "disabled", "decommissioned")
_MOST_ENDS = 3
_FEW = 100


@dataclass(frozen=True)
class Overlay:
    """Something that stands on several interfaces, and how NetBox records its ends."""

    ends: str  # their type
    whole: str  # an end's field for the thing itself
    port: str  # an end's field for its interface
    needs: int  # how many ends it takes to work

    @property
    def fields(self) -> tuple[str, ...]:
        return self.whole, self.port, "role", "outside_ip"


OVERLAYS = {
    L2VPN: Overlay("vpn.l2vpntermination", "l2vpn", "assigned_object", 2),
    TUNNEL: Overlay("vpn.tunneltermination", "tunnel", "termination", 2),
    VIRTUAL_CIRCUIT: Overlay("circuits.virtualcircuittermination", "virtual_circuit", "interface", 2),
    FHRP_GROUP: Overlay("ipam.fhrpgroupassignment", "group", "interface", 1),
}
_FIELDS = ("name", "cid", "display", "status", "tenant", "ip_addresses")


async def on_services(reader: Reader, stopped: Stopped) -> list[Effect]:
    on_hosts = {"device_id": stopped.device_ids, "virtual_machine_id": numbers(stopped.vms)}
    on_ports = {"interface_id": ids(port for port in stopped.interfaces.values() if stopped.fate(port) is not None)}
    holders = (address["assigned_object"] for address in stopped.addresses)
    on_vm_ports = {"vminterface_id": ids(port for port in holders if "virtual_machine" in port)}
    found = await asyncio.gather(
        _overlays(reader, stopped, L2VPN, on_hosts),
        _overlays(reader, stopped, FHRP_GROUP, on_hosts),
        _overlays(reader, stopped, TUNNEL, {**on_ports, **on_vm_ports, "outside_ip_id": ids(stopped.addresses)}),
        _overlays(reader, stopped, VIRTUAL_CIRCUIT, on_ports),
        _shared_addresses(reader, stopped),
        _services(reader, stopped, on_hosts),
    )
    return [*(effect for effects in found for effect in effects), *_outside_addresses(reader, stopped)]


async def matching_any(reader: Reader, kind: str, alternatives: Params, *fields: str) -> list[Object]:
    """The objects that meet one of the filters. A type or a filter that this NetBox lacks matches none."""
    known = reader.netbox.schema.types[kind].filters if kind in reader.netbox.schema.types else {}
    reads = (reader.optional(kind, {name: values}, *fields) for name, values in alternatives.items() if name in known)
    return list({item["id"]: item for items in await gathered(reads) for item in items}.values())


async def _including(reader: Reader, kind: str, alternatives: Params, *fields: str) -> list[Object]:
    """At least `matching_any`. Most estates have few of these, and then one cached request serves every outage."""
    netbox = reader.netbox
    if kind not in netbox.schema.types or not any(alternatives.values()):
        return []
    known = [name for name in fields if name in netbox.schema.types[kind].fields]
    with suppress(Forbidden):  # `matching_any` tells the gaps that it is decisive
        page = await netbox.page(kind, {}, fields=known, limit=_FEW)
        if page.count <= _FEW:
            await reader.netbox.depends_on(kind)
            return page.objects
    return await matching_any(reader, kind, alternatives, *fields)


async def ends_of(reader: Reader, kind: str, wholes: list[str]) -> list[Object]:
    overlay = OVERLAYS[kind]
    ends = await _including(reader, overlay.ends, {f"{overlay.whole}_id": wholes}, *overlay.fields)
    return [end for end in ends if str(end[overlay.whole]["id"]) in wholes]


async def _overlays(reader: Reader, stopped: Stopped, kind: str, alternatives: Params) -> list[Effect]:
    overlay = OVERLAYS[kind]
    outside = {address["id"]: stopped.fate(address["assigned_object"]) for address in stopped.addresses}

    def fate(end: Object) -> Severity | None:
        fates = (stopped.fate(end[overlay.port]), outside.get(dig(end, "outside_ip.id")))
        return min((one for one in fates if one is not None), default=None)

    near = await _including(reader, overlay.ends, alternatives, *overlay.fields)
    if not (wholes := ids(end[overlay.whole] for end in near if fate(end) is not None)):
        return []
    items, ends = await asyncio.gather(reader.optional(kind, {"id": wholes}, *_FIELDS), ends_of(reader, kind, wholes))
    effects = []
    for item in (item for item in items if choice(item, "status") not in _NOT_IN_USE):
        own = [end for end in ends if end[overlay.whole]["id"] == item["id"]]
        hubs = [end for end in own if choice(end, "role") == "hub"]
        has_no_hub = bool(hubs) and all(fate(hub) is not None for hub in hubs)
        fates = {full_label(end[overlay.port] or end): fate(end) for end in own}
        if verdict := _verdict(fates, len(own) if has_no_hub else overlay.needs):
            effects.append(effect_on(reader.netbox, _overlay_ref(kind, item), item, *verdict))
    return effects


def _overlay_ref(kind: str, item: Object) -> Ref:
    """An FHRP group is known by its address."""
    addresses = [_host(address) for address in item.get("ip_addresses") or ()]
    return Ref(type=kind, id=item["id"], label=", ".join(addresses) or label(item))


def _verdict(ends: Mapping[str, Severity | None], needs: int) -> tuple[Severity, str, str] | None:
    lost = [name for name, fate in ends.items() if fate is not None]
    kept = [name for name, fate in ends.items() if fate is None]
    if not lost:
        return None
    why = f"loses {listed(lost, most=_MOST_ENDS)}"
    if len(kept) >= needs:
        why += f", keeps {listed(kept, most=_MOST_ENDS)}"
        # The other routers take over a VIP, whereas nothing stands in for a customer's end of a VPN.
        return (Severity.REDUNDANCY, why, "") if needs == 1 else (Severity.CUT_OFF, why, PARTLY)
    if list(ends.values()).count(Severity.CUT_OFF) >= needs and not kept:
        return Severity.CUT_OFF, f"on {listed(lost, most=_MOST_ENDS)}", ""
    return Severity.DOWN, why + (f"; its other end is {listed(kept, most=_MOST_ENDS)}" if kept else ""), ""


async def _shared_addresses(reader: Reader, stopped: Stopped) -> list[Effect]:
    """VIPs that are recorded as one address on each of their holders."""
    shared = {_key(item): item for item in stopped.addresses if choice(item, "role") in _SHARED_ROLES}
    wanted = {"address": sorted(host for host, _ in shared)}
    holders: dict[tuple[str, int | None], list[Object]] = defaultdict(list)
    for twin in await reader.optional(ADDRESS, wanted, "address", "vrf", "assigned_object"):
        holders[_key(twin)] += filter(None, [twin["assigned_object"]])
    effects = []
    for key, item in shared.items():
        if verdict := _verdict({full_label(port): stopped.fate(port) for port in holders[key]}, 1):
            severity, why, _ = verdict
            effects.append(effect_on(reader.netbox, _address_ref(item), item, severity, f"VIP; {why}"))
    return effects


def _outside_addresses(reader: Reader, stopped: Stopped) -> Iterable[Effect]:
    for inside in stopped.addresses:
        why = f"NAT to {_host(inside)}, on {full_label(inside['assigned_object'])}"
        for outside in inside["nat_outside"]:
            fate = stopped.fate(inside["assigned_object"])
            yield effect_on(reader.netbox, _address_ref(outside), inside, fate or Severity.DOWN, why)


async def _services(reader: Reader, stopped: Stopped, on_hosts: Params) -> list[Effect]:
    lost_addresses = {address["id"] for address in stopped.addresses}
    effects = []
    for item in await _including(reader, SERVICE, on_hosts, "name", "parent", "port_mappings", "ipaddresses"):
        host = item["parent"]
        fate = {DEVICE: stopped.devices, VM: stopped.vms}.get(reader.netbox.type_of(host) or "", {}).get(host["id"])
        if fate is None and item["ipaddresses"] and lost_addresses.issuperset(one["id"] for one in item["ipaddresses"]):
            fate = Severity.CUT_OFF
        if fate is not None:
            target = Ref(type=SERVICE, id=item["id"], label=f"{label(item)} on {label(host)}")
            effects.append(Effect(target, fate, ", ".join(item["port_mappings"])))
    return effects


def _host(address: Object) -> str:
    return str(address["address"]).partition("/")[0]


def _key(address: Object) -> tuple[str, int | None]:
    return _host(address), id_of(address["vrf"])


def _address_ref(address: Object) -> Ref:
    return Ref(type=ADDRESS, id=address["id"], label=_host(address))
