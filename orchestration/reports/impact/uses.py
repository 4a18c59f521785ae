"""What uses a VLAN, a VRF, a VPN or a VIP. These do not fail as hardware does, so their users are only listed."""

import asyncio
from collections.abc import Sequence

from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, full_label, label, nested_ref, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    ADDRESS,
    DEVICE,
    FHRP_GROUP,
    INTERFACE,
    L2VPN,
    PREFIX,
    RANGE,
    VLAN,
    VM,
    VM_INTERFACE,
    VRF,
    WIRELESS_LAN,
)
from orchestration.reports.impact.effects import Effect, Severity, effect_on
from orchestration.reports.impact.services import OVERLAYS, ends_of, matching_any
from orchestration.reports.kit.reader import Reader, id_of, ids, numbers
from orchestration.steps import Ref
from orchestration.text.wording import counted, listed

CAN_BE_USED = frozenset({VLAN, VRF, PREFIX, *OVERLAYS})
_KINDS = (DEVICE, VM, INTERFACE, VM_INTERFACE, WIRELESS_LAN, VLAN, PREFIX, RANGE, ADDRESS, L2VPN)
_PORT_FIELDS = ("name", "device", "virtual_machine", "untagged_vlan", "connected_endpoints", "type")
_ADDRESS_FIELDS = ("address", "vrf", "tenant", "status", "assigned_object")
_PREFIX_FIELDS = ("prefix", "vrf", "tenant")
_SUBJECT_FIELDS = ("name", "vid", "cid", "display", "site", "l2vpn_termination", *_PREFIX_FIELDS)


class Uses:
    """Call `work_out`, then read `own` and `effects`."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.own: list[Effect] = []  # the subjects themselves, for their tenants
        self._found: dict[Ref, Effect] = {}
        self._hosts: dict[Ref, list[str]] = {}  # the devices and VMs on it, each with how

    @property
    def effects(self) -> list[Effect]:
        """In one order, whichever request was answered first."""
        return sorted(self._found.values(), key=lambda effect: (_KINDS.index(effect.ref.type), effect.ref.id))

    async def work_out(self, selections: Sequence[Selection]) -> None:
        for selection in selections:
            kind = selection.type
            items = await self.reader.subjects([selection], *_SUBJECT_FIELDS)
            self.own += [effect_on(self.reader.netbox, _subject(kind, one), one, Severity.TOUCHED) for one in items]
            if kind == VLAN:
                await gathered(map(self._vlan, items))
            elif kind == VRF:
                await self._vrfs(ids(items))
            elif kind == PREFIX:
                await gathered(map(self._addresses_in, items))
            else:
                await self._overlays(kind, ids(items))
        await gathered(map(self._read_hosts, (DEVICE, VM)))

    async def _vlan(self, vlan: Object) -> None:
        reader, params = self.reader, {"vlan_id": [str(vlan["id"])]}
        ports, vm_ports, prefixes, ssids, inner = await asyncio.gather(
            reader.optional(INTERFACE, params, *_PORT_FIELDS),
            reader.optional(VM_INTERFACE, params, *_PORT_FIELDS),
            reader.optional(PREFIX, params, *_PREFIX_FIELDS),
            reader.optional(WIRELESS_LAN, params, "ssid", "tenant"),
            matching_any(reader, VLAN, {"qinq_svlan_id": params["vlan_id"]}, "name", "vid", "tenant"),
        )
        for kind, items in ((INTERFACE, ports), (VM_INTERFACE, vm_ports)):
            for port in items:
                self._add_port(kind, port, "untagged" if id_of(port["untagged_vlan"]) == vlan["id"] else "tagged")
        for item in ssids:
            self._add(ref(WIRELESS_LAN, item), item, "bridged to it")
        for item in inner:
            self._add(_subject(VLAN, item), item, "carried inside it")
        vpns, *_ = await asyncio.gather(
            reader.optional(L2VPN, {"id": ids(filter(None, [dig(vlan, "l2vpn_termination.l2vpn")]))}, "name", "tenant"),
            self._behind(ports),
            gathered(map(self._prefix, prefixes)),
        )
        for item in vpns:
            self._add(ref(L2VPN, item), item, "extends it")

    async def _behind(self, ports: list[Object]) -> None:
        """The devices that are cabled to the ports, or to the members of those that are LAGs."""
        lags = {"lag_id": ids(port for port in ports if dig(port, "type.value") == "lag")}
        for port in (*ports, *await self.reader.optional(INTERFACE, lags, *_PORT_FIELDS)):
            for end in port["connected_endpoints"] or ():
                self._note_host(end, f"cabled to {full_label(port)}")

    async def _vrfs(self, vrf_ids: list[str]) -> None:
        reader, params = self.reader, {"vrf_id": vrf_ids}
        ports, vm_ports, prefixes, ranges, addresses = await asyncio.gather(
            reader.optional(INTERFACE, params, *_PORT_FIELDS),
            reader.optional(VM_INTERFACE, params, *_PORT_FIELDS),
            reader.optional(PREFIX, params, *_PREFIX_FIELDS),
            reader.optional(RANGE, params, "display", "tenant"),
            reader.optional(ADDRESS, params, *_ADDRESS_FIELDS),
        )
        for kind, items in ((INTERFACE, ports), (VM_INTERFACE, vm_ports)):
            for port in items:
                self._add_port(kind, port, "in the VRF")
        for kind, items in ((PREFIX, prefixes), (RANGE, ranges)):
            for item in items:
                self._add(ref(kind, item), item, "in the VRF")
        self._add_addresses(addresses)

    async def _prefix(self, prefix: Object) -> None:
        addresses = await self._addresses_in(prefix)
        self._add(ref(PREFIX, prefix), prefix, f"holds {counted(len(addresses), 'address', 'addresses')}")

    async def _addresses_in(self, prefix: Object) -> list[Object]:
        params = {"parent": [prefix["prefix"]], "vrf_id": [str(id_of(prefix["vrf"]) or "null")]}
        self._add_addresses(addresses := await self.reader.optional(ADDRESS, params, *_ADDRESS_FIELDS))
        return addresses

    def _add_addresses(self, addresses: list[Object]) -> None:
        for item in addresses:
            holder = item["assigned_object"]
            self._add(ref(ADDRESS, item), item, f"on {full_label(holder)}" if holder else "on no interface")
            if holder:
                self._note_host(holder, f"{label(item)} on {label(holder)}")

    async def _overlays(self, kind: str, wholes: list[str]) -> None:
        for end in await ends_of(self.reader, kind, wholes):
            port = end[OVERLAYS[kind].port]
            if port and (port_type := self.reader.netbox.type_of(port)):
                self._add_port(port_type, port, "holds it" if kind == FHRP_GROUP else "one of its ends")

    def _add_port(self, kind: str, port: Object, how: str) -> None:
        self._add(Ref(type=kind, id=port["id"], label=full_label(port)), {}, how)
        self._note_host(port, label(port))

    def _add(self, target: Ref, item: Object, how: str) -> None:
        self._found[target] = effect_on(self.reader.netbox, target, item, Severity.TOUCHED, how)

    def _note_host(self, port: Object, how: str) -> None:
        nested = port.get("device") or port.get("virtual_machine")
        if nested and (host := nested_ref(self.reader.netbox, nested)):
            self._hosts.setdefault(host, []).append(how)

    async def _read_hosts(self, kind: str) -> None:
        """Other records name a host whether or not the token may see it, so only those that it can list are kept."""
        hosts = {host.id: host for host in self._hosts if host.type == kind}
        for item in await self.reader.optional(kind, {"id": numbers(hosts)}, "site", "tenant", "status"):
            host = hosts[item["id"]]
            self._add(host, item, listed(sorted(set(self._hosts[host])), most=3))


def _subject(kind: str, item: Object) -> Ref:
    return Ref(type=kind, id=item["id"], label=f"{item['vid']} ({label(item)})" if kind == VLAN else label(item))
