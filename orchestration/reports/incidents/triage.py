"""From a pasted alert to one short card: what is lost, whom to call, and what has changed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, NotFound, TooManyRows
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, INTERFACE, VM
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.reports.cabling import path_text
from orchestration.reports.history.changes import recent
from orchestration.reports.history.journal import newest_lines
from orchestration.reports.history.periods import Period
from orchestration.reports.impact.assess import SUBJECTS, Impact, assess, selections_of
from orchestration.reports.impact.effects import Severity
from orchestration.reports.impact.wording import lesser_losses, what_is_lost
from orchestration.reports.incidents.alert_facts import MOST_SHOWN, alert_facts
from orchestration.reports.incidents.alert_objects import AlertObjects, find_objects
from orchestration.reports.kit.deletions import deletion_of
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.reader import Reader, lines_or
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import named, without_owners
from orchestration.reports.records.contact_search import whom_to_call
from orchestration.steps import Ref, card_plan, report_plan
from orchestration.text.wording import capitalised, listed

_MOST_LINES = 2  # of changes, and of journal entries
_MOST_NAMED = 5
_RECENT = timedelta(days=7)


class TriageArgs(Args):
    text: str = Field(description="the alert, word for word")


@dataclass
class Outcome:
    """What follows if the alert's subjects are down."""

    headline: str
    facts: dict[str, Cell] = field(default_factory=dict)
    circuits: Sequence[Ref] = ()  # those that it interrupts
    carriers: Sequence[Ref] = ()
    caveats: Sequence[str] = ()


async def triage(turn: Turn, _: list[Selection], args: TriageArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    alert = await find_objects(turn, reader, args.text)
    if not alert.subjects:
        raise NotFound(await _nothing_found(turn, alert))

    async def outcome_and_people() -> tuple[Outcome, Section]:
        outcome = await _outcome(reader, alert)
        return outcome, await whom_to_call(reader, without_owners(alert.named), carriers=outcome.carriers)

    (outcome, people), facts, past = await asyncio.gather(
        outcome_and_people(), alert_facts(reader, alert), _history(turn, alert)
    )
    around = [one for one in dict.fromkeys([*alert.around, *outcome.circuits]) if one not in alert.named]
    notes = [*outcome.caveats, *alert.notes, *path_text.caution_notes(alert.paths)]
    if unshown := [*alert.subjects, *alert.others][MOST_SHOWN:]:
        notes.append(f"Also in the alert: {listed(one.label for one in unshown)}.")
    if alert.missing:
        where = "in what this token can see" if netbox.gaps.refused or netbox.gaps.partial else "in NetBox"
        notes.append(f"Not found {where}: {listed(alert.missing)}.")
    return Reply(
        headline=outcome.headline,
        sections=[people, past, Section(facts=facts | outcome.facts)],
        notes=notes,
        reading=f"alert · {listed(one.label for one in without_owners(alert.named))}",
        link=netbox.link(alert.subjects[0].type, alert.subjects[0].id),
        subjects=[*alert.named, *alert.far_ends.values()],
        alerted=alert.named,
        around=around,
        actions=_actions(alert, around),
    )


async def _nothing_found(turn: Turn, alert: AlertObjects) -> str:
    if alert.missing and (deletion := await deletion_of(turn, alert.missing[0])):
        return deletion
    if alert.missing:
        return f"Nothing in that alert is in NetBox: I looked for {listed(alert.missing)}."
    return "I found no host, address or circuit id in that text that NetBox knows. Name the device and I'll look it up."


def _failing(alert: AlertObjects) -> list[Ref]:
    """An alert about a port is not about the whole of its device, even if NetBox lacks that port."""
    return [one for one in without_owners(alert.named) if one.type in SUBJECTS and one not in alert.lacking_ports]


async def _outcome(reader: Reader, alert: AlertObjects) -> Outcome:
    netbox, failing = reader.netbox, _failing(alert)
    if alert.lacks_host or not failing:
        return Outcome(f"I can't tell what is lost: {_why_unknown(netbox, alert)}.")
    try:
        impact = await assess(reader, selections_of(failing))
    except Forbidden:
        return Outcome("I can't tell what is lost: this token may not read the cabling.")
    except TooManyRows:
        return Outcome("I can't tell what is lost: there is too much here for me to go through.")
    headline = _headline(netbox, impact, failing)
    return Outcome(headline, _beyond(headline, impact), impact.circuits[:MOST_SHOWN], impact.providers, impact.gaps)


def _beyond(headline: str, impact: Impact) -> dict[str, Cell]:
    """What the headline has no room for: the hosts that it only counts, lost redundancy, and whose they are."""
    texts = {}
    for title, severity in (("Down", Severity.DOWN), ("Cut off", Severity.CUT_OFF)):
        hosts = [one.ref.label for one in impact.listed if one.severity == severity and one.ref.type in (DEVICE, VM)]
        if not all(name in headline for name in hosts):
            texts[title] = listed(hosts, most=_MOST_NAMED)
    if any(one.severity == Severity.REDUNDANCY for one in impact.listed):
        texts["Also"] = lesser_losses(impact)[0]
    if tenants := [one.label for one in impact.tenants]:
        texts["Tenants" if tenants[1:] else "Tenant"] = listed(tenants, most=_MOST_NAMED)
    return {title: Cell(text=text) for title, text in texts.items()}


def _headline(netbox: NetBox, impact: Impact, failing: list[Ref]) -> str:
    """An alert does not prove that its subject is down, so the loss comes first and its condition after."""
    stacks = {unit.named: unit.named.model_copy(update={"label": unit.title}) for unit in impact.stacks}
    subject = named(netbox, [stacks.get(one, one) for one in failing])
    lost, lost_types = what_is_lost(impact), {one.ref.type for one in impact.listed if one.is_loss}
    if not lost_types and all(one.type in (DEVICE, VM) for one in failing):
        return f"{capitalised(lost)} with {subject}."
    if lost_types == {CIRCUIT} and not (impact.gaps or impact.lost_sites):
        lost = f"only {lost}"
    if not any(lost.startswith(one.ref.label) for one in impact.effects):  # a name keeps its case
        lost = capitalised(lost)
    return f"{lost}{',' if ', and ' in lost else ''} if {subject} {'is' if len(failing) == 1 else 'are'} down."


def _why_unknown(netbox: NetBox, alert: AlertObjects) -> str:
    if alert.lacks_host:
        return f"{alert.missing[0]} is not in NetBox"
    if alert.lacking_ports:
        return f"NetBox has no such port on {named(netbox, alert.lacking_ports)}"
    return f"I see no device or VM that has {named(netbox, alert.subjects)}"


async def _history(turn: Turn, alert: AlertObjects) -> Section:
    # To the hour, so that the cache can serve the same alert when it fires again.
    week = Period(turn.now, (turn.now - _RECENT).replace(minute=0, second=0, microsecond=0))
    objects = [*alert.named, *alert.around]

    async def entries() -> list[str]:
        # A carrier announces its work weeks ahead, so a circuit's journal counts whatever its age.
        of_circuits, of_others = await asyncio.gather(
            newest_lines(turn.netbox, alert.circuits, Period(turn.now), _MOST_LINES),
            newest_lines(turn.netbox, [one for one in objects if one.type != CIRCUIT], week, _MOST_LINES),
        )
        return [f"Journal: {line}" for line in (*of_circuits, *of_others)]

    changes, journal = await asyncio.gather(
        lines_or(recent(turn, objects, week, _MOST_LINES), "the change log", "No changes in the last 7 days."),
        lines_or(entries(), "the journal", ""),
    )
    return Section(title="Lately", lines=[*filter(None, journal), *changes])


def _actions(alert: AlertObjects, around: list[Ref]) -> list[Action]:
    first, failing = alert.subjects[0], _failing(alert)
    circuits = [one for one in around if one.type == CIRCUIT]
    actions = [Action(label="Impact", plan=report_plan("impact", *failing))] if failing else []
    actions += [
        Action(label="Contacts", plan=report_plan("contacts", *alert.named, *circuits)),
        Action(label="Changes", plan=report_plan("changes", *alert.named, *around)),
        Action(label="Journal", plan=report_plan("journal", *alert.named, *around)),
    ]
    if traceable := [one for one in failing if one.type in (INTERFACE, CIRCUIT)][:MOST_SHOWN]:
        actions.append(Action(label="Trace", plan=report_plan("trace", *traceable)))
    elif first.type == DEVICE:
        actions.append(Action(label="Neighbours", plan=report_plan("neighbours", first)))
    objects = dict.fromkeys([*alert.subjects, *alert.far_ends.values(), *alert.circuits, *alert.others])
    return actions + [Action(label=one.label, menu="Details", plan=card_plan(one)) for one in objects]


TRIAGE = ReportSpec(
    name="triage",
    summary="Context for a pasted alert or carrier notice: what it names, far ends, dependants, changes, contacts.",
    run=triage,
    args=TriageArgs,
    needs_subject=False,
    phrasing=Phrasing(
        words={
            "things": "[host|node|device|circuit|interface|port|link] {alerting}+ ((on|and|,) {alerting}+)*",
            "dead": "down|unreachable|flapping|dead|not responding",
        },
        frames=[
            "<things> ((is|are|seems|looks|keeps|went|just went|has gone) <dead> [again]|unreachable|flapping|"
            "not responding|died) {whole_message=text}",
            "(alert|alarm) <things> <dead> {whole_message=text}",
            "((link|port|interface|host|circuit|bgp) (down|flapping) on|triage) <things> {whole_message=text}",
        ],
        guesses={"triage {named}": "down|unreachable|flapping|alert|alarm|alerting|critical|outage|fault|incident"},
        examples=["{device} is down"],
        finish=lambda args, _: {"text": args["text"]},
    ),
)
