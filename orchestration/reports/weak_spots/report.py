"""The reply to "weak spots at X", and to a question about one kind of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pydantic import Field, JsonValue

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused, TooManyRows
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.objects.cells import cell, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, RACK, SITE, STACK
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.kit.phrasing import Button
from orchestration.reports.kit.reader import Reader, ids, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import MOST_SUBJECTS
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.weak_spots.checks import CHECKS, IN_THE_OVERVIEW, Check, CheckName
from orchestration.reports.weak_spots.findings import Finding, Findings, Verdict
from orchestration.reports.weak_spots.phrasing import PHRASING
from orchestration.reports.weak_spots.scope import MOST_RECORDS, SUBJECTS, Scope, scope_of
from orchestration.steps import Fetch, Filter, Plan, Ref, Report
from orchestration.text.wording import capitalised, counted, listed

_MOST_REASONS = 3
_MOST_NAMED = 4
_CHECKS_AT_ONCE = 3
_SLOW = "it reads every device, so ask for it by itself"
_VERBS = {"be": ("is", "are"), "have": ("has", "have")}

PlanMaker = Callable[..., Plan]


class WeakSpotArgs(Args):
    check: CheckName | None = None
    hosts: bool = Field(False, description="only servers, storage and devices in a cluster")
    unknown: bool = Field(False, description="list those for which the records do not say")


async def _weak_spots(turn: Turn, selections: list[Selection], args: WeakSpotArgs) -> Reply:
    reader = Reader(turn.netbox)
    scope = await scope_of(reader, selections, only_hosts=args.hosts)
    plan = await _plans(reader, selections)
    if args.check:
        reply = await _one_check(scope, args, args.check, plan)
    else:
        reply = await _overview(scope, plan)
    title = CHECKS[args.check].title if args.check else ""
    parts = [title, "hosts only" if args.hosts else "", "can't tell" if args.unknown else ""]
    reply.reading = reading(selections, "weak spots", *parts)
    reply.subjects = reply.subjects or [one for selection in selections for one in selection.refs]
    return reply


async def _plans(reader: Reader, selections: Sequence[Selection]) -> PlanMaker | None:
    """Makes plans for other questions about the same subjects. None if those are too many for a button to carry."""
    if all(not selection.params for selection in selections):
        return partial(_plan, [Fetch(id="subject", type=one.type) for one in selections[:1]])
    counts = [len(one.refs) or await reader.netbox.count(one.type, one.params) for one in selections]
    if not 0 < sum(counts) <= MOST_SUBJECTS:
        return None
    named = Filter(field="id", values=[*await reader.refs(selections)])
    return partial(_plan, [Fetch(id="subject", type=selections[0].type, filters=[named])])


def _plan(fetches: list[Fetch], **args: JsonValue) -> Plan:
    given = {name: value for name, value in args.items() if value}
    return Plan(steps=[*fetches, Report(name="weak_spots", of=[fetch.id for fetch in fetches], args=given)])


async def _one_check(scope: Scope, args: WeakSpotArgs, name: CheckName, plan: PlanMaker | None) -> Reply:
    netbox, check = scope.reader.netbox, CHECKS[name]
    if not scope.covers(check.type):
        kinds = netbox.schema.types
        about, given = kinds[check.type].plural, kinds[scope.type or SITE].plural
        raise Refused(
            f"“{capitalised(check.title)}” is a check of {about}, and does not apply to {given}. Name a site."
        )
    findings = await check.find(scope)
    noun = check.noun or ("host" if args.hosts and check.type == DEVICE else netbox.schema.types[check.type].singular)
    weak, unknown = findings.that_are(Verdict.WEAK), findings.that_are(Verdict.UNKNOWN)
    shown = unknown if args.unknown else weak
    reply = Reply(headline=_headline(check, noun, findings), rows=_rows(netbox, shown), total=len(shown))
    if args.unknown:
        reply.headline = f"{counted(len(unknown) + findings.unread, noun)} can't be judged for “{check.title}”."
        reply.notes = [f"{_unread(check, findings)}. Ask about one site to list them."] if findings.unread else []
    elif scope.is_named and scope.type == check.type and len(findings.each) == 1 and not check.noun:
        reply.headline = _of_one(check, findings.each[0])
    elif lines := list(_unknown_lines(check, findings)):
        reply.sections = [Section(title="Can't tell", lines=lines)]
    reply.notes += findings.notes
    if findings.idle:
        reply.notes.append(f"Left out as not in service: {counted(findings.idle, noun)}.")
    if shown and not check.noun:
        reply.link = netbox.list_link(check.type, {"id": ids({"id": one.ref.id} for one in shown)})
    reply.subjects = [shown[0].ref] if len(shown) == 1 else []
    if plan and unknown and not args.unknown and findings.each[1:]:
        reply.actions.append(Action(label="Can't tell", plan=plan(check=name, hosts=args.hosts, unknown=True)))
    if plan:
        reply.actions.append(Action(label="All weak spots", plan=plan(hosts=args.hosts and scope.type == DEVICE)))
    return reply


def _headline(check: Check, noun: str, findings: Findings) -> str:
    weak, sound, unknown = _tally(findings)
    singular, plural = _VERBS[check.verb]
    if not weak + sound:
        if unknown:
            return f"I can't tell: the records don't say for {'any of ' * (unknown > 1)}{counted(unknown, noun)}."
        return f"I found no {noun}s to check for “{check.title}”."
    rest = f"; for {unknown:,} more I can't tell" if unknown else ""
    if weak:
        return f"{weak:,} of {counted(weak + sound, noun)} {singular if weak == 1 else plural} {check.weak}{rest}."
    if sound == 1:
        return f"1 {noun} {singular} {check.sound}{rest}."
    return f"None of {counted(sound, noun)} {singular} {check.weak}{rest}."


def _tally(findings: Findings) -> tuple[int, int, int]:
    weak, sound, unknown = (len(findings.that_are(one)) for one in (Verdict.WEAK, Verdict.SOUND, Verdict.UNKNOWN))
    return weak, sound, unknown + findings.unread


def _of_one(check: Check, finding: Finding) -> str:
    name, verb = finding.ref.label, _VERBS[check.verb][0]
    if finding.verdict == Verdict.UNKNOWN:
        return f"I can't tell whether {name} {verb} {check.weak}: {finding.why}."
    return f"{name} {verb} {check.weak if finding.verdict == Verdict.WEAK else check.sound}: {finding.why}."


def _unknown_lines(check: Check, findings: Findings) -> Iterator[str]:
    """The commonest reasons, each with a few names."""
    by_reason: dict[str, list[Ref]] = defaultdict(list)
    for finding in findings.that_are(Verdict.UNKNOWN):
        by_reason[finding.why].append(finding.ref)
    reasons = sorted(by_reason.items(), key=lambda pair: -len(pair[1]))
    if findings.unread:
        yield f"{_unread(check, findings)}."
    for why, refs in reasons[:_MOST_REASONS]:
        yield f"{listed((one.label for one in refs), most=_MOST_NAMED)}: {why}."
    if others := sum(len(refs) for _, refs in reasons[_MOST_REASONS:]):
        yield f"{others:,} more, for other reasons."


def _unread(check: Check, findings: Findings) -> str:
    return f"No {check.lacking} is recorded on {counted(findings.unread, 'device')}"


def _rows(netbox: NetBox, findings: Sequence[Finding]) -> list[Row]:
    rows = []
    for finding in findings:
        cells = {"Name": ref_cell(netbox, finding.ref), "Why": Cell(text=finding.why)}
        cells |= {
            capitalised(name): cell(netbox, (finding.device or {}).get(name)) for name in ("role", "site", "rack")
        }
        rows.append(Row(object=finding.ref, cells=cells))
    return without_empty_columns(rows)


async def _overview(scope: Scope, plan: PlanMaker | None) -> Reply:
    # Nearly every access point and branch router has one uplink, and those would bury the hosts.
    of_hosts = scope if scope.type in (DEVICE, STACK) else scope.of_hosts
    names = [name for name in IN_THE_OVERVIEW if scope.covers(CHECKS[name].type)]
    first: list[CheckName] = [name for name in names if name != "single_homed"]
    results = dict(zip(first, await gathered((_attempt(name, scope) for name in first), _CHECKS_AT_ONCE), strict=True))
    if "single_homed" in names:  # last, when the check of MTUs has read the links for it
        results["single_homed"] = await _attempt("single_homed", of_hosts)
    facts, actions, tallies = {}, [], []
    for name in names:
        result, own = results[name], of_hosts if name == "single_homed" else scope
        title = capitalised(CHECKS[name].title) + (" hosts" if own is not scope else "")
        asking = partial(plan, check=name, hosts=own.only_hosts) if plan else None
        if isinstance(result, str):
            facts[title] = Cell(text=f"not checked: {result}")
            actions += [Action(label=title, plan=asking())] if asking and result == _SLOW else []
            continue
        tallies.append(tally := _tally(result))
        facts[title] = Cell(text=_in_figures(*tally))
        if asking and tally[0]:
            actions.append(Action(label=title, plan=asking()))
        if asking and result.that_are(Verdict.UNKNOWN):
            actions.append(Action(label=title, plan=asking(unknown=True), menu="Can't tell"))
    return Reply(headline=_summary(tallies, len(names)), sections=[Section(facts=facts)], actions=actions)


async def _attempt(name: CheckName, scope: Scope) -> Findings | str:
    """The findings, or why there are none."""
    try:
        if name == "duplicate_serials" and await scope.count(DEVICE) > MOST_RECORDS:
            return _SLOW
        return await CHECKS[name].find(scope)
    except Forbidden:
        return "this token may not read what it needs"
    except TooManyRows as error:
        return f"it needs {error.count:,} records, and my limit is {error.limit:,}"


def _in_figures(weak: int, sound: int, unknown: int) -> str:
    parts = [
        f"{weak or 'none'} of {weak + sound:,}" if weak + sound else "",
        f"can't tell for {unknown:,}" * bool(unknown),
    ]
    return "; ".join(filter(None, parts)) or "none recorded to check"


def _summary(tallies: list[tuple[int, int, int]], checks: int) -> str:
    found, blind = sum(bool(weak) for weak, _, _ in tallies), sum(bool(unknown) for _, _, unknown in tallies)
    skipped = f"; {checks - len(tallies)} more could not be run" if len(tallies) < checks else ""
    if not any(weak + sound for weak, sound, _ in tallies):
        return f"I can't tell: the records give these checks nothing to go on{skipped}."
    if blind and not found:
        share = f"{blind} of {counted(len(tallies), 'check')}"
        return f"I can't tell: I found no weak spot, but the records leave gaps in {share}{skipped}."
    gaps = f"; the records leave gaps in {blind}" if blind else ""
    return f"{found or 'None'} of {counted(len(tallies), 'check')} found weak spots{gaps}{skipped}."


WEAK_SPOTS = ReportSpec(
    name="weak_spots",
    summary="Missing redundancy in power, uplinks, circuits and consoles; MTU mismatches, uncabled circuits and "
    "duplicate serials: one check, or the counts of all.",
    run=_weak_spots,
    args=WeakSpotArgs,
    subjects=SUBJECTS,
    needs_subject=False,
    button=Button("Weak spots", [SITE, RACK]),
    phrasing=PHRASING,
)
