"""Which of a device's ports are free."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from orchestration.netbox.schema.types import Object, Params
from orchestration.reports.kit.reader import Reader, choice, ids

PortKind = Literal["interface", "outlet", "console", "front"]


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

# People say "ports" of a patch panel and a PDU too.
_MEANINGS: dict[PortKind, tuple[PortType, ...]] = {
    "interface": (INTERFACES, _FRONT, OUTLETS, _CONSOLE_SERVER),
    "outlet": (OUTLETS,),
    "console": (_CONSOLE_SERVER, _CONSOLE),
    "front": (_FRONT,),
}
PORT_FIELDS = ("name", "type", "description", "enabled", "mgmt_only", "status")
DEVICE_FIELDS = ("name", "site", *(one.counter for one in (*_MEANINGS["interface"], _CONSOLE)))


def port_type(kind: PortKind, devices: Sequence[Object]) -> PortType:
    """The meaning of `kind` that the devices have most of: a console server has a management interface too."""
    meanings = _MEANINGS[kind]
    if len(devices) > 1:  # switches and their patch panels together are asked for the switches' ports
        return next((one for one in meanings if any(device[one.counter] for device in devices)), meanings[0])
    return max(meanings, key=lambda one: sum(device[one.counter] for device in devices))


async def load_ports(reader: Reader, kind: PortType, devices: Sequence[Object], *fields: str) -> list[Object]:
    params = {"device_id": ids(devices), **kind.params}
    return await reader.every(kind.name, params, "device", "cable", "mark_connected", *fields)


def is_free(port: Object) -> bool:
    return not (port["cable"] or port["mark_connected"])


def caveat(port: Object) -> str:
    """Why a free port may not suit."""
    state = choice(port, "status") or ("enabled" if port.get("enabled", True) else "disabled")
    reasons = [] if state == "enabled" else [state]
    if port.get("mgmt_only"):
        reasons.append("management only")
    return ", ".join(reasons)
