"""Where in the cabling a subject is: a VM is at its host, and a blade with no cable at its chassis."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestration.errors import Refused, TooManyRows
from orchestration.netbox.client.paging import gathered
from orchestration.objects import assemblies
from orchestration.objects.cells import label
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, STACK, VM
from orchestration.reports.impact.network import DEVICE_FIELDS
from orchestration.reports.impact.reach import MOST_EXPLORED
from orchestration.reports.kit.reader import id_of, none_match
from orchestration.reports.kit.subjects import HOLDERS
from orchestration.reports.topology.wiring import Wiring, title
from orchestration.steps import Ref


@dataclass(frozen=True)
class Place:
    subject: Ref
    devices: frozenset[int]  # the device itself, a VM's host, a stack's members, or all that a site holds
    vertices: frozenset[Ref]  # whose cables are its own
    note: str = ""  # if those are another's

    @property
    def title(self) -> str:
        return title(self.subject)


async def places_of(wiring: Wiring, selections: Sequence[Selection], *, most: int) -> list[Place]:
    """One for each subject, in order, with its links read."""
    network = wiring.network
    netbox = network.reader.netbox
    for selection in (one for one in selections if not one.refs):
        if (count := await netbox.count(selection.type, selection.params)) > most:
            raise TooManyRows(netbox.schema.types[selection.type].plural, count, most)
    subjects = await network.reader.refs(selections)
    if len(subjects) > most:
        raise TooManyRows(netbox.schema.types[subjects[0].type].plural, len(subjects), most)
    await network.read_devices(one.id for one in subjects if one.type == DEVICE)
    held = await gathered(_devices_of(wiring, one) for one in subjects)
    if any(one.type == DEVICE and not own for one, own in zip(subjects, held, strict=True)):
        raise none_match(netbox, selections)  # a button can outlive its device
    devices = {number for own in held for number in own}
    if not await wiring.read(devices):
        raise TooManyRows("devices", len(devices), MOST_EXPLORED)
    if chassis := set(filter(None, (_cabled_through(wiring, number) for number in devices))):
        await network.read_links(chassis)
    return [_place(wiring, one, own) for one, own in zip(subjects, held, strict=True)]


async def _devices_of(wiring: Wiring, subject: Ref) -> frozenset[int]:
    network, reader = wiring.network, wiring.network.reader
    if subject.type == DEVICE:
        return frozenset({subject.id} & network.devices.keys())
    if subject.type == VM:
        hosts = [id_of(vm["device"]) for vm in await reader.lookup(VM, {"id": [str(subject.id)]}, "device")]
        await network.read_devices(hosts)
        if not (seen := frozenset(number for number in hosts if number and number in network.devices)):
            cause = "This token can't see the host of" if any(hosts) else "NetBox records no host for"
            raise Refused(f"{cause} {subject.label}, so I can't tell where it is cabled.")
        return seen
    if subject.type == STACK:
        devices = await assemblies.members_of(reader.netbox, [subject.id], *DEVICE_FIELDS)
    else:
        params = {HOLDERS[subject.type]: [str(subject.id)]}
        if (count := await reader.netbox.count(DEVICE, params)) > MOST_EXPLORED:
            size = f"{subject.label} has {count:,} devices, and my limit is {MOST_EXPLORED}."
            raise Refused(f"{size} Name a location, rack or device in it.")
        devices = await reader.every(DEVICE, params, *DEVICE_FIELDS)
    network.add(devices)
    return frozenset(device["id"] for device in devices)


def _cabled_through(wiring: Wiring, number: int) -> int | None:
    network = wiring.network
    return None if network.links[number] else id_of(network.devices[number]["parent_device"])


def _place(wiring: Wiring, subject: Ref, devices: frozenset[int]) -> Place:
    vertices = frozenset(map(wiring.vertex, devices))
    if subject.type not in (DEVICE, VM):
        return Place(subject, devices, vertices)
    [number] = devices
    name = label(wiring.network.devices[number])
    notes = [f"{subject.label} runs on {name}."] if subject.type == VM else []
    if (chassis := _cabled_through(wiring, number)) and chassis in wiring.network.devices:
        vertices = frozenset([wiring.vertex(chassis)])
        notes.append(f"{name} has no cable of its own, so this uses those of {wiring.vertex(chassis).label}.")
    elif (stack := wiring.vertex(number)).type == STACK:
        notes.append(f"{name} is in {title(stack)}, which counts as one switch.")
    return Place(subject, devices, vertices, " ".join(notes))
