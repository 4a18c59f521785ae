"""Which of a device's ports are free."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import label
from orchestration.reports.kit.reader import Reader, choice, ids

PortKind = Literal["interface", "outlet", "console", "front", "power", "slot"]


@dataclass(frozen=True)
class PortType:
    name: str
    noun: str
    counter: str  # the device's field that counts them
    params: Params = field(default_factory=dict)


INTERFACES = PortType("dcim.interface", "physical interface", "interface_count", {"kind": ["physical"]})
OUTLETS = PortType("dcim.poweroutlet", "power outlet", "power_outlet_count")
_FRONT = PortType("dcim.frontport", "front port", "front_port_count")
_CONSOLE_SERVER = PortType("dcim.consoleserverport", "console server port", "console_server_port_count")
_CONSOLE = PortType("dcim.consoleport", "console port", "console_port_count")
_POWER = PortType("dcim.powerport", "power port", "power_port_count")
_DEVICE_BAYS = PortType("dcim.devicebay", "device bay", "device_bay_count")
_MODULE_BAYS = PortType("dcim.modulebay", "module bay", "module_bay_count")
BAYS = (_DEVICE_BAYS, _MODULE_BAYS)

# People say "ports" of a patch panel and a PDU too.
_MEANINGS: dict[PortKind, tuple[PortType, ...]] = {
    "interface": (INTERFACES, _FRONT, OUTLETS, _CONSOLE_SERVER),
    "outlet": (OUTLETS,),
    "console": (_CONSOLE_SERVER, _CONSOLE),
    "front": (_FRONT,),
    "power": (OUTLETS, _POWER),
    "slot": BAYS,
}
PORT_FIELDS = ("name", "type", "description", "enabled", "mgmt_only", "status", "lag")
DEVICE_FIELDS = ("name", "site", *dict.fromkeys(one.counter for each in _MEANINGS.values() for one in each))
_TAKEN_BY = ("cable", "mark_connected", "wireless_link", "installed_device", "installed_module")


def port_type(kind: PortKind, devices: Sequence[Object]) -> PortType:
    """The meaning of `kind` that the devices have most of: a console server has a management interface too."""
    meanings = _MEANINGS[kind]
    if len(devices) > 1:  # switches and their patch panels together are asked for the switches' ports
        return next((one for one in meanings if any(device[one.counter] for device in devices)), meanings[0])
    return max(meanings, key=lambda one: sum(device[one.counter] for device in devices))


async def load_ports(reader: Reader, kind: PortType, devices: Sequence[Object], *fields: str) -> list[Object]:
    params = {"device_id": ids(devices), **kind.params}
    return await reader.every(kind.name, params, "device", *_TAKEN_BY, *fields)


def is_free(port: Object) -> bool:
    return not any(port.get(name) for name in _TAKEN_BY)


def caveat(port: Object) -> str:
    """Why a free port may not suit."""
    state = choice(port, "status") or ("enabled" if port.get("enabled", True) else "disabled")
    reasons = [] if state == "enabled" else [state]
    if port.get("mgmt_only"):
        reasons.append("management only")
    if port.get("lag"):
        reasons.append(f"in LAG {label(port['lag'])}")
    return ", ".join(reasons)
