"""From what fails to everything that it affects."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from orchestration.errors import Refused, TooManyRows
from orchestration.objects.assemblies import Unit
from orchestration.objects.attachments import attached, in_words, unread
from orchestration.objects.cells import dig
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, PROVIDER, SITE, TENANT, VM
from orchestration.reports.impact import caveats, equipment
from orchestration.reports.impact.effects import NO_LINK, Effect, Severity, owners_of
from orchestration.reports.impact.network import in_service
from orchestration.reports.impact.outage import CAN_FAIL, Outage
from orchestration.reports.impact.ports import find_stopped, on_interfaces
from orchestration.reports.impact.services import on_services
from orchestration.reports.impact.uses import CAN_BE_USED, Uses
from orchestration.reports.kit.reader import Reader, numbers
from orchestration.reports.kit.subjects import check_size
from orchestration.steps import Ref

SUBJECTS = CAN_FAIL | CAN_BE_USED


@dataclass
class Impact:
    subjects: list[Ref]  # empty if the selections match nothing
    own: list[Effect]  # on the subjects themselves
    effects: list[Effect]  # on all else, worst first
    is_usage: bool = False  # the subjects are VLANs, VRFs or the like, and `effects` are their users
    stacks: Sequence[Unit] = ()  # the subjects that stand for a whole stack
    lost_sites: dict[Ref, Severity] = field(default_factory=dict)  # down, or left with no circuit
    gaps: list[str] = field(default_factory=list)  # why more may be lost than was found
    remarks: list[str] = field(default_factory=list)
    tied: str = ""  # the plugins' objects that point at the subjects or at what is lost, in words
    outage: Outage | None = None  # none for usage

    @property
    def caveats(self) -> list[str]:
        return [*self.gaps, *self.remarks]

    @property
    def listed(self) -> list[Effect]:
        return [effect for effect in self.effects if not effect.is_detail]

    @property
    def has_losses(self) -> bool:
        return any(effect.is_loss for effect in self.listed)

    @property
    def circuits(self) -> list[Ref]:
        return [effect.ref for effect in (*self.own, *self.effects) if effect.ref.type == CIRCUIT]

    @property
    def sites(self) -> list[Ref]:
        return list(self.by_owner(SITE))

    @property
    def tenants(self) -> list[Ref]:
        return list(self.by_owner(TENANT))

    @property
    def providers(self) -> list[Ref]:
        return list(self.by_owner(PROVIDER))

    def by_owner(self, kind: str) -> dict[Ref, list[Effect]]:
        """The effects by their site, tenant, VRF or VLAN, the worst hit first.

        A tenant is not affected merely because its switch loses the link to another tenant's host.
        """
        effects = [*self.effects, *self.own]
        if kind in (SITE, TENANT) and not self.is_usage:
            effects = [*(one for one in self.listed if one.severity != Severity.TOUCHED or kind == SITE), *self.own]
        grouped: dict[Ref, list[Effect]] = {}
        for effect in sorted(effects, key=lambda one: one.severity):
            for owner in (one for one in effect.owners if one.type == kind):
                grouped.setdefault(owner, []).append(effect)
        return grouped


def selections_of(subjects: Iterable[Ref]) -> list[Selection]:
    grouped: dict[str, list[Ref]] = {}
    for one in subjects:
        grouped.setdefault(one.type, []).append(one)
    return [Selection(kind, {"id": numbers(one.id for one in own)}, refs=tuple(own)) for kind, own in grouped.items()]


async def assess(reader: Reader, selections: Sequence[Selection], *, whole_stacks: bool = True) -> Impact:
    """All of `selections` fail together. A named master stands for its stack, unless `whole_stacks` is false."""
    if any(selection.type in CAN_BE_USED for selection in selections):
        return await _usage(reader, selections)
    outage = Outage(reader)
    await outage.work_out(selections, whole_stacks=whole_stacks)
    devices, vms, circuits = equipment.on_devices(outage), equipment.on_vms(outage), equipment.on_circuits(outage)
    gaps = list(caveats.gaps(outage))
    above, lost_sites = await asyncio.gather(_above_cabling(outage, devices, vms, gaps), _lost_sites(outage))
    named = {(one.type, one.id) for one in (*outage.subjects, *(m for unit in outage.stacks for m in unit.members))}
    effects = _in_order([*devices, *vms, *circuits, *above])
    lost = [effect.ref for effect in effects if effect.is_loss]
    tied = await attached(reader.netbox, list(dict.fromkeys([*outage.subjects, *lost])))
    if tied_objects := in_words(tied):
        gaps.append(f"Tied to what fails, with an effect that I can't tell: {tied_objects}.")
    gaps += unread(tied)
    return Impact(
        subjects=outage.subjects,
        own=[effect for effect in effects if (effect.ref.type, effect.ref.id) in named],
        effects=[effect for effect in effects if (effect.ref.type, effect.ref.id) not in named],
        stacks=outage.stacks,
        lost_sites=lost_sites,
        gaps=gaps,
        remarks=list(caveats.remarks(outage)),
        tied=tied_objects,
        outage=outage,
    )


async def _usage(reader: Reader, selections: Sequence[Selection]) -> Impact:
    if any(selection.type in CAN_FAIL for selection in selections):
        raise Refused("I can't put hardware and VLANs, VRFs or VPNs in one answer. Ask about one kind at a time.")
    await check_size(reader.netbox, selections)
    uses = Uses(reader)
    await uses.work_out(selections)
    subjects = [effect.ref for effect in uses.own]
    tied = await attached(reader.netbox, subjects)
    gaps = list(unread(tied))
    return Impact(subjects, uses.own, _in_order(uses.effects), is_usage=True, gaps=gaps, tied=in_words(tied))


async def _above_cabling(outage: Outage, devices: list[Effect], vms: list[Effect], gaps: list[str]) -> list[Effect]:
    def lost(effects: list[Effect]) -> dict[int, Severity]:
        return {effect.ref.id: effect.severity for effect in effects if effect.is_loss}

    try:
        stopped = await find_stopped(outage, lost(devices), lost(vms))
        ports, services = await asyncio.gather(on_interfaces(outage, stopped), on_services(outage.reader, stopped))
    except TooManyRows:
        gaps.append("There is too much here to follow subinterfaces, VPNs, VIPs and services, so they are left out.")
        return []
    return [*services, *ports]


async def _lost_sites(outage: Outage) -> dict[Ref, Severity]:
    """The sites that failed, and those that lose their last circuit."""
    netbox, network = outage.reader.netbox, outage.network
    lost = {site: Severity.DOWN for site in outage.subjects if site.type == SITE}
    gone = network.down | outage.reach.cut_off
    hit = {dig(network.devices[number], "site.id") for number in gone}
    # A device that keeps a way out shows that its site has one, perhaps over a campus's own fibre.
    hit -= {dig(network.devices[number], "site.id") for number in outage.links.keys() - gone}
    landings = dict.fromkeys(one for circuit in outage.circuits for one in owners_of(netbox, circuit.item))
    at_risk = [one for one in landings if one.type == SITE and one.id in hit and one not in lost]
    others = await network.cable_map.find(CIRCUIT, {"site_id": numbers(site.id for site in at_risk)})
    working = [circuit for circuit in others if circuit not in outage.circuits and in_service(circuit.item)]
    served = {one for circuit in working for one in owners_of(netbox, circuit.item)}
    return lost | {site: Severity.CUT_OFF for site in at_risk if site not in served}


def _in_order(effects: list[Effect]) -> list[Effect]:
    kinds = list(dict.fromkeys([DEVICE, VM, *(effect.ref.type for effect in effects)]))

    def place(effect: Effect) -> tuple[bool, bool, Severity, int, bool, str]:
        weight = (not effect.is_loss, effect.is_minor, effect.severity)
        return *weight, kinds.index(effect.ref.type), effect.wording != NO_LINK, effect.ref.label.casefold()

    return sorted(effects, key=place)
