"""The reply to "what depends on it?", whole or for one type of object or one kind of loss."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects import type_names as types
from orchestration.objects.cells import ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CONTACT, DEVICE, SITE, TENANT, VLAN, VM, VRF
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.impact.assess import SUBJECTS, Impact, assess
from orchestration.reports.impact.effects import Effect, Severity
from orchestration.reports.impact.phrasing import PHRASING
from orchestration.reports.impact.wording import NOUNS, VERBS, all_clear, lesser_losses, losses, things, what_is_lost
from orchestration.reports.kit.phrasing import Button
from orchestration.reports.kit.reader import Reader, link_to, none_match, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import named
from orchestration.reports.records.contacts import assigned, contact_lines, contact_row
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import capitalised, counted, listed

Loses = Literal["power", "service", "network", "redundancy"]
_ASKED: dict[Loses | None, Severity] = {
    "power": Severity.DOWN,
    "service": Severity.DOWN,
    "network": Severity.CUT_OFF,
    "redundancy": Severity.REDUNDANCY,
}
_OWNERS = (SITE, TENANT, VRF, VLAN)
_SAID_WITHOUT_TYPE = (DEVICE, types.INTERFACE, types.PROVIDER, types.MODULE_BAY)
_MOST_SUBJECTS = 3  # that buttons and follow-ups carry
_MOST_NAMED = 5
_FOLLOWED = (
    "I followed power, cables, VMs, subinterfaces, VPNs, VIPs and services. "
    "I did not follow routing, wireless clients, or who calls a service or a controller: NetBox does not record those."
)


class ImpactArgs(Args):
    only: str | None = Field(
        None, description="list just the affected objects of one type, such as dcim.device or tenancy.tenant"
    )
    loses: Loses | None = Field(None, description="service: goes down; network: is cut off; power: goes dark")
    alone: bool = Field(False, description="a stack's master fails without the other members")


async def _impact(turn: Turn, selections: list[Selection], args: ImpactArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    if args.only not in (None, *NOUNS):
        kinds = listed((plural for _, plural in NOUNS.values()), "or", most=len(NOUNS))
        raise Refused(f"I can list the affected {kinds}, but not {args.only}.")
    impact = await assess(reader, selections, whole_stacks=not args.alone)
    if not impact.subjects:
        raise none_match(netbox, selections)
    shown = _asked_for(impact, args)
    hit = [effect.ref for effect in impact.listed if effect.is_loss and effect.ref.type in (DEVICE, VM, types.CIRCUIT)]
    people = await assigned(reader, [*impact.subjects, *hit, *impact.providers, *impact.sites, *impact.tenants])

    if args.only == CONTACT:
        rows = list({one.ref: contact_row(netbox, one) for one in people}.values())
    else:
        rows = _rows(netbox, shown, args, is_usage=impact.is_usage)
    if args.only and not rows and args.only in netbox.schema.types and not await netbox.sees_all(args.only):
        await netbox.count(args.only, {"id": ["0"]})  # a forbidden type raises, and so is not reported as none
    found = [row.object for row in rows if row.object]
    facts = _facts(netbox, impact, args)
    reply = Reply(
        headline=_usage(netbox, impact, args, found)
        if impact.is_usage
        else _headline(netbox, impact, args, shown, found),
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
    return reader.finished(reply)


def _asked_for(impact: Impact, args: ImpactArgs) -> list[Effect]:
    wanted = _ASKED.get(args.loses)
    if args.only in _OWNERS:
        effects = [_on_owner(impact, owner, own) for owner, own in impact.by_owner(args.only).items()]
        # A site or a tenant has lost its service whether its things are down or out of reach.
        is_about_losses = wanted in (Severity.DOWN, Severity.CUT_OFF)
        return [one for one in effects if wanted in (None, one.severity) or (is_about_losses and one.is_loss)]
    effects = [effect for effect in impact.effects if effect.ref.type == args.only] if args.only else impact.listed
    if args.loses == "power":
        effects = [effect for effect in effects if effect.ref.type in (DEVICE, VM)]
    return [effect for effect in effects if wanted in (None, effect.severity) or impact.is_usage]


def _on_owner(impact: Impact, owner: Ref, own: list[Effect]) -> Effect:
    """What its things suffer, as one effect on a site, a tenant, a VRF or a VLAN."""
    worst = own[0].severity
    through = things([effect.ref for effect in own if effect.severity == worst or effect.is_loss])
    if impact.is_usage:
        return Effect(owner, worst, through)
    if owner in impact.lost_sites:
        return Effect(owner, impact.lost_sites[owner], through)
    if owner.type == SITE and own[0].is_loss:
        hosts_lost = any(one.is_loss and one.ref.type in (DEVICE, VM) for one in own)
        return Effect(owner, Severity.REDUNDANCY, through, wording="partly hit" if hosts_lost else "")
    if worst == Severity.TOUCHED:
        return Effect(owner, worst, through, wording=own[0].wording)
    return Effect(
        owner,
        worst,
        through,
        wording="loses service" if own[0].is_loss and owner.type == TENANT else "loses ports" if own[0].is_loss else "",
    )


def _subject(netbox: NetBox, impact: Impact) -> str:
    titles = {unit.named: unit.title for unit in impact.stacks}
    subjects = [one.model_copy(update={"label": titles.get(one, one.label)}) for one in impact.subjects]
    kinds = {one.type for one in subjects}
    if len(kinds) > 1 or titles or len(subjects) > _MOST_SUBJECTS or subjects[0].type in _SAID_WITHOUT_TYPE:
        return named(netbox, subjects)
    kind = netbox.schema.types[subjects[0].type]
    singular, plural = NOUNS.get(kind.name, (kind.singular, kind.plural))
    return f"{plural if len(subjects) > 1 else singular} {named(netbox, subjects)}"


def _headline(netbox: NetBox, impact: Impact, args: ImpactArgs, shown: list[Effect], found: list[Ref]) -> str:
    opening = f"If {_subject(netbox, impact)} {'fails' if len(impact.subjects) == 1 else 'fail'}"
    if not (args.only or args.loses):
        lesser = [] if losses(impact, impact.listed) else lesser_losses(impact)[:1]
        return f"{opening}, {'; '.join([what_is_lost(impact), *lesser])}."
    answer = _answer(args, shown, found)
    if others := losses(impact, [effect for effect in impact.listed if effect not in shown]):
        return f"{opening}, {answer}{'; ' if found else ', but '}{others}."
    if any(effect.is_loss for effect in shown) or (
        not found and _ASKED.get(args.loses) == Severity.DOWN and not impact.gaps
    ):
        return f"{opening}, {answer}."
    return f"{opening}, {answer}, and {all_clear(impact)}."


def _answer(args: ImpactArgs, shown: list[Effect], found: list[Ref]) -> str:
    """The answer to just what was asked."""
    severities = {effect.severity for effect in shown} or {_ASKED.get(args.loses)}
    severity = severities.pop() if len(severities) == 1 else None
    verbs = ("is affected", "are affected")
    if args.loses == "power" and args.only != VM:
        verbs = (
            ("loses all power", "lose all power") if all(one.type == DEVICE for one in found) else VERBS[Severity.DOWN]
        )
    elif severity in VERBS and (args.only not in _OWNERS or (args.only == SITE and args.loses)):
        verbs = VERBS[severity]
    elif args.only == TENANT and args.loses:
        verbs = VERBS[Severity.REDUNDANCY] if args.loses == "redundancy" else ("loses service", "lose service")
    if not found:
        return f"no {NOUNS[args.only][0]} {verbs[0]}" if args.only else f"nothing {verbs[0]}"
    verb = verbs[len(found) > 1]
    if not args.only:
        return f"{things(found)} {verb}"
    names = f" ({listed(one.label for one in found)})" if len(found) <= _MOST_NAMED else ""
    return f"{counted(len(found), *NOUNS[args.only])}{names} {verb}"


def _usage(netbox: NetBox, impact: Impact, args: ImpactArgs, found: list[Ref]) -> str:
    subject, be = capitalised(_subject(netbox, impact)), "is" if len(impact.subjects) == 1 else "are"
    if args.only:
        names = f": {listed(one.label for one in found)}" if 0 < len(found) <= _MOST_NAMED else ""
        return f"{subject} {be} used by {counted(len(found), *NOUNS[args.only]) if found else f'no {NOUNS[args.only][0]}'}{names}."
    if not found:
        return f"NetBox records nothing that uses {_subject(netbox, impact)}."
    return f"{subject} {be} in use, by {things(found, most=0)}."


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
    filled = {title for row in rows for title, cell in row.cells.items() if cell.text}
    return [Row(object=row.object, cells={k: cell for k, cell in row.cells.items() if k in filled}) for row in rows]


def _names_cell(netbox: NetBox, owners: list[Ref]) -> Cell:
    return ref_cell(netbox, owners[0]) if len(owners) == 1 else Cell(text=listed(one.label for one in owners))


def _facts(netbox: NetBox, impact: Impact, args: ImpactArgs) -> dict[str, Cell]:
    facts = {}
    if not impact.is_usage:
        is_in_headline = not (args.only or args.loses or losses(impact, impact.listed))
        if lesser := lesser_losses(impact)[is_in_headline:]:
            facts["Also"] = Cell(text="; ".join(lesser))
    for title, kind in (("Tenants", TENANT), ("Sites", SITE)):
        if (owners := list(impact.by_owner(kind))) and args.only != kind:
            facts[title] = _names_cell(netbox, owners)
    return facts


def _notes(impact: Impact) -> list[str]:
    if impact.is_usage:
        if any(one.type == VLAN for one in impact.subjects):
            return ["A trunk that allows all VLANs is not counted, nor is anything that NetBox does not record."]
        return [] if impact.effects else ["I looked at interfaces, prefixes and addresses, but not at routing."]
    severities = {effect.severity for effect in impact.listed}
    if not any(effect.is_loss for effect in impact.listed):
        return [*impact.caveats, _FOLLOWED]
    notes = impact.caveats
    if any(effect.ref.type == VM and effect.severity == Severity.DOWN for effect in impact.effects):
        notes.append("NetBox does not record whether VMs restart on another host.")
    return notes


def _actions(impact: Impact, args: ImpactArgs) -> list[Action]:
    if len(subjects := impact.subjects) > _MOST_SUBJECTS:
        return []

    def narrowed(label: str, **changes: str | bool) -> Action:
        return Action(
            label=label, plan=report_plan("impact", *subjects, **({"alone": True} if args.alone else {}) | changes)
        )

    actions, kinds = [], {effect.ref.type for effect in impact.listed}
    if args.only or args.loses:
        actions.append(narrowed("Whole impact"))
    elif VM in kinds and len(kinds) > 1:
        actions.append(narrowed("Only VMs", only=VM))
    if len(impact.tenants) > 1 and args.only != TENANT:
        actions.append(narrowed("By tenant", only=TENANT))
    if any(unit.note for unit in impact.stacks):
        actions.append(narrowed("Only the master", alone=True))
    if subjects[0].type in (DEVICE, types.STACK):
        actions.append(Action(label="Neighbours", plan=report_plan("neighbours", subjects[0])))
    return [*actions, Action(label="Recent changes", plan=report_plan("changes", *subjects))]


IMPACT = ReportSpec(
    name="impact",
    summary="What goes down, is cut off or loses redundancy if these fail together; what uses a VLAN, VRF or VPN.",
    run=_impact,
    args=ImpactArgs,
    subjects=SUBJECTS,
    button=Button(
        "What depends on it",
        [
            DEVICE,
            types.STACK,
            types.MODULE,
            types.INTERFACE,
            types.CABLE,
            types.CIRCUIT,
            types.RACK,
            types.FEED,
            types.PANEL,
            VLAN,
            VRF,
        ],
    ),
    phrasing=PHRASING,
)
