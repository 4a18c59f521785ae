"""The reply to "what depends on it?", whole or for one type of object or one kind of loss."""

from collections.abc import Sequence

from pydantic import JsonValue

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    CABLE,
    CIRCUIT,
    CONTACT,
    DEVICE,
    FEED,
    INTERFACE,
    MODULE,
    PANEL,
    RACK,
    SITE,
    STACK,
    TENANT,
    VLAN,
    VM,
    VRF,
)
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.impact.assess import SUBJECTS, Impact, assess
from orchestration.reports.impact.effects import NO_LINK, Effect, Severity
from orchestration.reports.impact.phrasing import PHRASING
from orchestration.reports.impact.question import ImpactArgs, answering, headline
from orchestration.reports.impact.wording import NOUNS, in_short, lesser_of
from orchestration.reports.kit.phrasing import Button
from orchestration.reports.kit.reader import Reader, link_to, none_match, reading
from orchestration.reports.kit.spec import ReportSpec
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.records.contact_search import assigned, contact_lines
from orchestration.reports.records.contacts import contact_row
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import listed

_MOST_SUBJECTS = 3  # that buttons and follow-ups carry
_FOLLOWED = (
    "I followed power, cables, VMs, subinterfaces, VPNs, VIPs and services, "
    "but not routing, wireless clients, or who relies on a service or a controller."
)
_WITH_A_BUTTON = (DEVICE, STACK, MODULE, INTERFACE, CABLE, CIRCUIT, RACK, FEED, PANEL, VLAN, VRF)


async def _impact(turn: Turn, selections: list[Selection], args: ImpactArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    if args.only not in (None, *NOUNS):
        kinds = listed((plural for _, plural in NOUNS.values()), "or", most=len(NOUNS))
        raise Refused(f"I can list the affected {kinds}, but not {args.only}.")
    impact = await assess(reader, selections, whole_stacks=not args.alone)
    if not impact.subjects:
        raise none_match(netbox, selections)
    shown = answering(impact, args)
    hit = [effect.ref for effect in impact.listed if effect.is_loss and effect.ref.type in (DEVICE, VM, CIRCUIT)]
    # A site or a tenant that loses nothing has no need of a call.
    owners = [*impact.sites, *impact.tenants] if impact.has_losses or args.only == CONTACT else []
    people = await assigned(reader, [*impact.subjects, *hit, *impact.providers, *owners])

    if args.only == CONTACT:
        rows = list({one.ref: contact_row(netbox, one) for one in people}.values())
    else:
        rows = _rows(netbox, shown, args, is_usage=impact.is_usage)
    if args.only and not rows and args.only in netbox.schema.types and not await netbox.sees_all(args.only):
        await netbox.count(args.only, {"id": ["0"]})  # a forbidden type raises, and so is not reported as none
    found = [row.object for row in rows if row.object]
    facts = _facts(netbox, impact, args, shown)
    reply = Reply(
        headline=headline(netbox, impact, args, shown, found),
        sections=[Section(facts=facts)] if facts else [],
        rows=rows,
        total=len(rows),
        notes=_notes(impact),
        reading=reading(selections, "impact", f"loses {args.loses}" if args.loses else ""),
        link=link_to(netbox, selections),
        subjects=impact.subjects[:_MOST_SUBJECTS],
        actions=_actions(impact, args),
    )
    if args.only != CONTACT and not impact.is_usage and (lines := contact_lines(people)):
        reply.sections.append(Section(title="Contacts", lines=lines))
    return reply


def _rows(netbox: NetBox, effects: Sequence[Effect], args: ImpactArgs, *, is_usage: bool) -> list[Row]:
    rows = []
    for effect in effects:
        cells = {"Name": ref_cell(netbox, effect.ref)}
        if not is_usage:
            cells["Effect"] = Cell(text=effect.text)
        cells["How" if is_usage else "Why"] = Cell(text=effect.why)
        if not args.only:
            cells["Type"] = Cell(text=NOUNS[effect.ref.type][0])
        for title, kind in (("Tenant", TENANT), ("Site", SITE)):
            cells[title] = _names_cell(netbox, [one for one in effect.owners if one.type == kind])
        rows.append(Row(object=effect.ref, cells=cells))
    return without_empty_columns(rows)


def _names_cell(netbox: NetBox, owners: list[Ref]) -> Cell:
    return ref_cell(netbox, owners[0]) if len(owners) == 1 else Cell(text=listed(one.label for one in owners))


def _facts(netbox: NetBox, impact: Impact, args: ImpactArgs, shown: list[Effect]) -> dict[str, Cell]:
    facts = {} if impact.is_usage else _left_out(impact, args, shown)
    for title, kind in (("Tenants", TENANT), ("Sites", SITE)):
        if (owners := list(impact.by_owner(kind))) and (args.only != kind or (impact.has_losses and not shown)):
            facts[title] = _names_cell(netbox, owners)
    return facts


def _left_out(impact: Impact, args: ImpactArgs, shown: list[Effect]) -> dict[str, Cell]:
    """What the headline has no room for."""
    hosts = [effect for effect in impact.effects if effect.ref.type in (DEVICE, VM)]
    cut_off = [effect for effect in hosts if effect.severity == Severity.CUT_OFF]
    unlinked = [effect for effect in cut_off if effect.wording == NO_LINK]
    facts = {}
    if args.loses in ("power", "service") and args.only in (None, DEVICE, VM):
        facts["Cut off"] = listed(effect.ref.label for effect in cut_off)
    if len(unlinked) < sum(effect.ref.type == DEVICE for effect in cut_off):
        facts["No link left"] = listed(effect.ref.label for effect in unlinked)
    if args.only or args.loses:
        lesser = lesser_of([effect for effect in impact.listed if effect not in shown])
    else:
        lesser = [clause for clause in lesser_of(impact.listed) if clause not in in_short(impact)]
    facts["Also"] = "; ".join(lesser)
    return {title: Cell(text=text) for title, text in facts.items() if text}


def _notes(impact: Impact) -> list[str]:
    if impact.is_usage and any(one.type == VLAN for one in impact.subjects):
        looked = "I looked at ports, prefixes, wireless LANs and L2VPNs. A trunk that allows all VLANs is not counted."
        return [*impact.gaps, looked]
    if impact.is_usage:
        looked = "I looked at interfaces, prefixes and addresses, but not at routing."
        return impact.gaps if impact.effects else [*impact.gaps, looked]
    if not impact.has_losses:
        return [*impact.caveats, _FOLLOWED]
    if any(effect.ref.type == VM and effect.severity == Severity.DOWN for effect in impact.effects):
        return [*impact.caveats, "NetBox does not record whether VMs restart on another host."]
    return impact.caveats


def _actions(impact: Impact, args: ImpactArgs) -> list[Action]:
    if len(subjects := impact.subjects) > _MOST_SUBJECTS:
        return []
    views: dict[str, dict[str, JsonValue]] = {}
    kinds = {effect.ref.type for effect in impact.listed}
    if args.only or args.loses:
        views["Whole impact"] = {}
    elif VM in kinds and len(kinds) > 1:
        views["Only VMs"] = {"only": VM}
    if len(impact.tenants) > 1 and args.only != TENANT:
        views["By tenant"] = {"only": TENANT}
    if any(unit.note for unit in impact.stacks):
        views["Only the master"] = {"alone": True}
    kept: dict[str, JsonValue] = {"alone": True} if args.alone else {}
    actions = [Action(label=name, plan=report_plan("impact", *subjects, **kept | view)) for name, view in views.items()]
    if not impact.is_usage and DEVICE in kinds:
        actions.insert(0, Action(label="Picture", plan=report_plan("impact_diagram", *subjects, **kept)))
    if subjects[0].type in (DEVICE, STACK):
        actions.append(Action(label="Neighbours", plan=report_plan("neighbours", subjects[0])))
    return [*actions, Action(label="Recent changes", plan=report_plan("changes", *subjects))]


IMPACT = ReportSpec(
    name="impact",
    summary="What goes down, is cut off or loses redundancy if these fail together; what uses a VLAN, VRF or VPN.",
    run=_impact,
    args=ImpactArgs,
    subjects=SUBJECTS,
    button=Button("What depends on it", _WITH_A_BUTTON),
    phrasing=PHRASING,
)
