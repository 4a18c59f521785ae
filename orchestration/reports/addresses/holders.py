"""The device or VM behind an interface, and the holder of a MAC address."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from orchestration.errors import NotFound
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.netbox.schema.versions.features import macs_are_objects
from orchestration.objects.cells import cell, full_label, label, nested_ref, ref, ref_cell
from orchestration.objects.type_names import ADDRESS, DEVICE, FHRP_GROUP, INTERFACE, MAC, VM, VM_INTERFACE
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.reports.kit.reader import Reader, ids
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import listed

_MAC_FIELDS = ("mac_address", "mac_addresses")


def known(facts: dict[str, Cell]) -> dict[str, Cell]:
    return {name: value for name, value in facts.items() if value.text}


@dataclass(frozen=True)
class Holder:
    part: Object | None  # an interface or an FHRP group
    record: Object  # the device's or VM's own; empty if the token may not see it
    sharers: tuple[Object, ...] = ()  # the interfaces in its FHRP group, highest priority first
    inside: Object | None = None  # the NAT inside address through which it holds an outside one

    @property
    def _device(self) -> Object | None:
        return self.part and self.part.get("device")

    @property
    def _vm(self) -> Object | None:
        return self.part and self.part.get("virtual_machine")

    @property
    def site(self) -> Object | None:
        return self.record.get("site")

    @property
    def phrase(self) -> str:
        if not self.part:
            return ""
        if owner := self._device or self._vm:
            return f"{'VM ' if self._vm else ''}{label(owner)} {label(self.part)}"
        if self.sharers:
            return f"{listed(map(full_label, self.sharers), most=4)}, as their shared address"
        return f"FHRP group {label(self.part)}"

    @property
    def placed(self) -> str:
        return self.phrase + (f" at {label(self.site)}" if self.site else "")

    def refs(self, netbox: NetBox) -> list[Ref]:
        """The device or VM, then the interface."""
        routers = [port.get("device") or port.get("virtual_machine") for port in self.sharers]
        found = (nested_ref(netbox, item) for item in (self._device or self._vm, self.part, *routers) if item)
        return [target for target in found if target]

    def facts(self, netbox: NetBox) -> dict[str, Cell]:
        if not (self.part and (self._device or self._vm)):
            return {"FHRP group": cell(netbox, self.part)}
        return {
            "VM" if self._vm else "Device": cell(netbox, self._device or self._vm),
            "Interface": cell(netbox, self.part).model_copy(update={"text": label(self.part)}),
            "Rack": cell(netbox, self.record.get("rack")),
            "Host": cell(netbox, self.record.get("device")),
            "Cluster": cell(netbox, self.record.get("cluster")),
        }


async def find_holders(reader: Reader, parts: Sequence[Object | None]) -> list[Holder]:
    async def records(object_type: str, field: str, *fields: str) -> dict[str, Object]:
        owners = ids(part[field] for part in parts if part and part.get(field))
        return {item["url"]: item for item in await reader.extra(object_type, {"id": owners}, "site", *fields)}

    groups = [part for part in parts if part and reader.netbox.type_of(part) == FHRP_GROUP]
    devices, vms, assignments = await asyncio.gather(
        records(DEVICE, "device", "rack"),
        records(VM, "virtual_machine", "device", "cluster"),
        reader.extra(f"{FHRP_GROUP}assignment", {"group_id": ids(groups)}, "group", "interface", "priority"),
    )
    assignments = sorted(assignments, key=lambda one: -one["priority"])

    def holder(part: Object | None) -> Holder:
        if part and part in groups:
            return Holder(part, {}, tuple(one["interface"] for one in assignments if one["group"]["id"] == part["id"]))
        owner = part and (part.get("device") or part.get("virtual_machine"))
        return Holder(part, (devices | vms).get(owner["url"], {}) if owner else {})

    return list(map(holder, parts))


async def holders_of(reader: Reader, addresses: Sequence[Object]) -> list[Holder]:
    """An outside address that is on no interface is held by whatever holds its inside one."""
    wanted = [None if one["assigned_object"] else one["nat_inside"] for one in addresses]
    found = await reader.extra(ADDRESS, {"id": ids(filter(None, wanted))}, "address", "assigned_object")
    by_id = {item["id"]: item for item in found}
    insides = [by_id.get(one["id"]) if one else None for one in wanted]
    parts = [(inside or one)["assigned_object"] for one, inside in zip(addresses, insides, strict=True)]
    return [replace(holder, inside=one) for holder, one in zip(await find_holders(reader, parts), insides, strict=True)]


class MacUse(NamedTuple):
    mac: str
    port: Object | None  # None if the MAC is recorded and not assigned
    record: Object | None = None  # the MAC's own, where it has one


async def interfaces_with(reader: Reader, macs: Sequence[str]) -> list[MacUse]:
    wanted = {"mac_address": list(macs)}
    if macs_are_objects(reader.netbox.schema):
        with excusing_refusal():  # the interfaces' own filter finds it too, only slower
            records = await reader.lookup(MAC, wanted, "assigned_object", "mac_address")
            return [MacUse(record["mac_address"].upper(), record["assigned_object"], record) for record in records]
    physical, virtual = await asyncio.gather(
        reader.lookup(INTERFACE, wanted, "name", "device", *_MAC_FIELDS),
        reader.extra(VM_INTERFACE, wanted, "name", "virtual_machine", *_MAC_FIELDS),
    )
    uses = [MacUse(mac, port) for port in (*physical, *virtual) for mac in _macs_of(port) & set(macs)]
    if {use.mac for use in uses} != set(macs) and MAC in reader.netbox.schema.types:
        reader.netbox.gaps.refuse(MAC)  # it may be recorded and not assigned
    return uses


def _macs_of(port: Object) -> set[str]:
    return {str(each.get("mac_address")).upper() for each in (port, *(port.get("mac_addresses") or ()))}


async def identify_mac(reader: Reader, mac: str) -> Reply:
    netbox = reader.netbox
    if not (parts := [use.port for use in await interfaces_with(reader, [mac])]):
        await reader.netbox.depends_on(INTERFACE)
        raise NotFound(f"I found no MAC address {mac} in NetBox.")
    physical = ids(part for part in parts if part and "device" in part)
    virtual = ids(part for part in parts if part and "virtual_machine" in part)
    holders, cabled, *found = await asyncio.gather(
        find_holders(reader, parts),
        reader.extra(INTERFACE, {"id": physical}, "connected_endpoints"),
        reader.extra(ADDRESS, {"interface_id": physical}, "address", "assigned_object"),
        reader.extra(ADDRESS, {"vminterface_id": virtual}, "address", "assigned_object"),
    )
    far_ends = {interface["url"]: interface["connected_endpoints"] for interface in cabled}
    reply = Reply(headline=f"{mac} is recorded, but assigned to no interface.", reading=f"MAC address {mac}")
    for holder in holders:
        if not holder.part:
            continue
        own = [one for addresses in found for one in addresses if one["assigned_object"]["url"] == holder.part["url"]]
        facts = holder.facts(netbox) | {
            "Site": cell(netbox, holder.site),
            "IP address": ref_cell(netbox, ref(ADDRESS, own[0])) if len(own) == 1 else cell(netbox, own),
            "Connected to": cell(netbox, far_ends.get(holder.part["url"])),
        }
        reply.sections.append(Section(title=holder.phrase if len(holders) > 1 else "", facts=known(facts)))
        reply.subjects += holder.refs(netbox)
        reply.actions += [Action(label=owner.label, plan=card_plan(owner)) for owner in holder.refs(netbox)[:1]]
    if reply.subjects:
        reply.headline = f"{mac} is on {listed((holder.placed for holder in holders if holder.part), most=4)}."
        reply.link = netbox.link(reply.subjects[1].type, reply.subjects[1].id)
    return reply
