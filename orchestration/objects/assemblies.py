"""What NetBox records in pieces and an engineer treats as one thing.

A stack is its members, a chassis holds its blades, a line card its ports, and a LAG runs over its members.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import dig, ref
from orchestration.objects.type_names import DEVICE, INVENTORY_ITEM, MODULE, MODULE_BAY, STACK
from orchestration.steps import Ref

PLUG_INS = (MODULE, MODULE_BAY, INVENTORY_ITEM)
DEVICE_FIELDS = ("name", "display", "virtual_chassis", "parent_device", "device_bay_count")


@dataclass(frozen=True)
class Unit:
    """What one name stands for."""

    named: Ref  # a device or a stack
    members: list[Ref]  # a stack's devices, or else the device itself
    stack: Ref | None = None  # set if `members` are a whole stack
    blades: Sequence[Ref] = ()
    chassis: Ref | None = None  # set if the device is a blade

    @property
    def title(self) -> str:
        return f"stack {self.stack.label}" if self.stack else self.members[0].label

    @property
    def note(self) -> str:
        """Why the answer covers more than was named, if it does."""
        if not self.stack or self.named.type == STACK:
            return ""
        return f"{self.named.label} is the master of {self.title}, so this covers all {len(self.members)} members."


async def units_of(netbox: NetBox, named: Sequence[Ref], *, from_any_member: bool = False) -> list[Unit]:
    """A unit for each device and stack. A master stands for its stack, unless another member is named beside it."""
    found = await _read(netbox, DEVICE, {"id": _ids(one.id for one in named if one.type == DEVICE)}, *DEVICE_FIELDS)
    devices = {device["id"]: device for device in found}
    stack_ids = [dig(device, "virtual_chassis.id") for device in found]
    standing_for = {
        device["id"]: ref(STACK, stack)
        for device in found
        if (stack := device["virtual_chassis"])
        and (from_any_member or (dig(stack, "master.id") == device["id"] and stack_ids.count(stack["id"]) == 1))
    }
    stacks = [*standing_for.values(), *(one for one in named if one.type == STACK)]
    members, blades = await gathered(
        [members_of(netbox, (stack.id for stack in stacks), *DEVICE_FIELDS), blades_of(netbox, found, *DEVICE_FIELDS)]
    )
    units = []
    for one in named:
        if stack := one if one.type == STACK else standing_for.get(one.id) if one.type == DEVICE else None:
            own = [ref(DEVICE, member) for member in members if member["virtual_chassis"]["id"] == stack.id]
            units.append(Unit(one, own, stack))
        elif one.type == DEVICE and one.id in devices:
            held = [ref(DEVICE, blade) for blade in blades if blade["parent_device"]["id"] == one.id]
            chassis = devices[one.id]["parent_device"]
            itself = ref(DEVICE, devices[one.id])
            units.append(Unit(one, [itself], blades=held, chassis=ref(DEVICE, chassis) if chassis else None))
    return units


async def port_holders(netbox: NetBox, named: Sequence[Ref]) -> dict[Ref, list[Ref]]:
    """For each device and stack, the devices on which a port that is said to be its own may be."""
    return {unit.named: unit.members for unit in await units_of(netbox, named, from_any_member=True)}


async def members_of(netbox: NetBox, stack_ids: Iterable[int], *fields: str) -> list[Object]:
    return await _read(netbox, DEVICE, {"virtual_chassis_id": _ids(stack_ids)}, *fields)


async def blades_of(netbox: NetBox, devices: Iterable[Object], *fields: str) -> list[Object]:
    """The devices in the bays of these, which were read with `DEVICE_FIELDS`."""
    parents = _ids(device["id"] for device in devices if device["device_bay_count"])
    if "parent_device_id" in netbox.schema.types[DEVICE].filters:
        return await _read(netbox, DEVICE, {"parent_device_id": parents}, *fields)
    bays = await _read(netbox, "dcim.devicebay", {"device_id": parents}, "installed_device")
    return await _read(netbox, DEVICE, {"id": _ids(dig(bay, "installed_device.id") for bay in bays)}, *fields)


async def ports_on(netbox: NetBox, kind: str, items: Sequence[Object], types: Sequence[str]) -> dict[str, Params]:
    """By port type, the filter for the ports of line cards, of the cards in bays, or that optics are plugged into."""
    if kind == INVENTORY_ITEM:
        return {
            port_type: {"id": _ids(one["component_id"] for one in items if one["component_type"] == port_type)}
            for port_type in types
        }
    cards = {one["id"] if kind == MODULE else dig(one, "installed_module.id") for one in items}
    inner = cards
    while inner and "module_id" in netbox.schema.types[MODULE_BAY].filters:  # a card can hold cards
        bays = await _read(netbox, MODULE_BAY, {"module_id": _ids(inner)}, "installed_module")
        inner = {dig(bay, "installed_module.id") for bay in bays} - cards
        cards = cards | inner
    known = netbox.schema.types
    return {port_type: {"module_id": _ids(cards)} for port_type in types if "module_id" in known[port_type].filters}


def _ids(numbers: Iterable[int | None]) -> list[str]:
    return [str(number) for number in sorted(set(filter(None, numbers)))]


async def _read(netbox: NetBox, object_type: str, params: Params, *fields: str) -> list[Object]:
    return await netbox.all(object_type, params, fields=fields) if all(params.values()) else []
