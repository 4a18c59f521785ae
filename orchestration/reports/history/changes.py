"""Who changed what, and when."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.guards import check_fields, check_type
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.schema.types import CHANGES as CHANGE
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, JOURNAL_ENTRY, VM
from orchestration.reply import NO_GROUP, Action, Reply
from orchestration.reports.history.change_fields import Edit, EditReader, field_names
from orchestration.reports.history.change_text import DONE, change_rows, changed_object, deed, line, type_name
from orchestration.reports.history.changes_phrasing import CHANGES_PHRASING
from orchestration.reports.history.journal import read_entries
from orchestration.reports.history.log_entries import (
    BRIEF,
    NAMELESS,
    WHOLE,
    WHY_NAMELESS,
    FoundChanges,
    departed_from,
    newest_first,
    queries,
    read_changes,
)
from orchestration.reports.history.periods import Period, PeriodArgs
from orchestration.reports.kit.deletions import is_logged_name
from orchestration.reports.kit.phrasing import Button
from orchestration.reports.kit.reader import Reader, choice, numbers, reading
from orchestration.reports.kit.spec import ReportSpec
from orchestration.reports.kit.subjects import HOLDERS, Reach, check_size, named
from orchestration.steps import Ref, card_plan, report_plan
from orchestration.text.wording import counted, fold, hedged, listed

MOST_LISTED = 1_000  # each brings two whole snapshots
_USUAL_RETENTION = timedelta(days=90)
_NOUNS = {"create": "creation", "update": "update", "delete": "deletion", None: "change"}

ChangeAction = Literal["create", "update", "delete"]


class ChangesArgs(PeriodArgs):
    action: ChangeAction | None = None
    except_action: ChangeAction | None = None
    except_user: str | None = None
    object_type: str | None = Field(None, description="such as dcim.device")
    name: str | None = Field(None, description="the name or address of an object that may have been deleted")
    field: str | None = Field(None, description="only changes to this field")
    value: str | None = Field(None, description="only changes that set this new value")
    last: int | None = Field(None, gt=0, le=MOST_LISTED, description="only the newest N")
    group_by: Literal["user", "action", "type"] | None = None
    count: bool = False


async def changes(turn: Turn, selections: list[Selection], args: ChangesArgs) -> Reply:
    netbox, period = turn.netbox, Period.of(args, turn.now)
    entries: Params = {}  # a watch's post lists the very entries that it is about
    if len(selections) == 1 and selections[0].type == CHANGE:
        selections, entries = [], selections[0].params
    if len(selections) == 1 and not selections[0].params and not args.object_type:
        selections, args = [], args.model_copy(update={"object_type": selections[0].type})
    _check(netbox, args)
    await check_size(netbox, selections)
    subjects = await Reader(netbox).refs(selections)
    params = entries | period.params("time")
    narrowing = {"user_name__ie": args.user, "action": args.action, "object_repr__isw": args.name}
    narrowing |= {"user_name__nie": args.except_user, "action__n": args.except_action}
    params |= {name: [value] for name, value in narrowing.items() if value}
    reach = await _reach_of(netbox, subjects, params) if subjects else None
    found, edits = await _find(turn, reach, params, args)

    about = _about(netbox, subjects, reach, args, period)
    reply = Reply(headline=_headline(netbox, found, edits, args, about, period), notes=found.notes, total=found.count)
    if args.action == "create" and len(subjects) == 1 and subjects[0].type not in HOLDERS and not _is_tally(args):
        # A new device brings its ports along, but the question is about the device.
        for change in (one for one in found.changes if one["changed_object_type"] == subjects[0].type):
            reply.headline = f"{deed(netbox, change, period)}."
    if found.whole or args.last:
        reply.total = len(found.changes)
    if args.group_by:
        reply.groups = dict(Counter(_group(netbox, change, args.group_by) for change in found.changes).most_common())
    elif not args.count:
        reply.rows = change_rows(netbox, found.changes, edits, period)
    reply.notes += _limits(found, args, period)
    reply.reading = reading(selections, "change log", *_qualifiers(netbox, args, period))
    if not reach and not (args.field or args.value or args.name):
        reply.link = netbox.list_link(CHANGE, queries(None, params, args.object_type)[0])
    elif len(subjects) == 1 and not (reach and reach.holders):
        page = netbox.link(subjects[0].type, subjects[0].id)
        reply.link = f"{page}changelog/" if page and netbox.schema.types[subjects[0].type].has_web_pages else None
    changed = list(dict.fromkeys(one for change in found.changes if (one := changed_object(change))))
    reply.subjects = subjects[:3] or (changed if len(changed) == 1 else [])
    reply.actions = [] if entries else _actions(subjects, changed, args, len(found.changes))
    return reply


def _is_tally(args: ChangesArgs) -> bool:
    return bool(args.count or args.group_by)


def _check(netbox: NetBox, args: ChangesArgs) -> None:
    types = [check_type(netbox.schema, args.object_type)] if args.object_type else netbox.schema.types.values()
    if not args.field:
        return
    names = set(field_names(args.field))
    if any(is_secret(args.object_type or "", name) for name in names):
        raise Refused(f"I never read “{args.field}”: it can hold secrets. Look in NetBox's own change log.")
    if not any(names & {*one.fields, *one.custom_fields} for one in types):
        if args.object_type:
            check_fields(netbox.schema.types[args.object_type], names)
        raise Refused(f"I know no field “{args.field}” in NetBox. Ask for the changes without naming a field.")


async def recent(turn: Turn, subjects: list[Ref], period: Period, most: int) -> list[str]:
    """The subjects' newest changes in a period as lines for a card, with a last line for the rest."""
    args, params = ChangesArgs(last=most + 1), period.params("time")
    found, edits = await _find(turn, await _reach_of(turn.netbox, subjects, params), params, args)
    lines = [line(turn.netbox, change, edits[change["id"]], period) for change in found.changes[:most]]
    if len(found.changes) > most:
        lines.append("and earlier changes")
    return lines


async def last_change_of(turn: Turn, subject: Ref, field: str) -> Object | None:
    params = {"changed_object_type": [subject.type], "changed_object_id": [str(subject.id)]}
    found, _ = await _find(turn, None, params, ChangesArgs(field=field, last=1))
    return next(iter(found.changes), None)


async def _reach_of(netbox: NetBox, subjects: list[Ref], params: Params) -> Reach:
    async def logged(kind: str) -> set[int] | None:
        if kind in (DEVICE, VM):  # the log does not say whose a changed port is
            return None
        found = await netbox.all(CHANGE, {**params, "changed_object_type": [kind]}, fields=["changed_object_id"])
        return {change["changed_object_id"] for change in found}

    reach = Reach(netbox, subjects, logged)
    await asyncio.gather(reach.add_contents(), reach.add_addresses())
    await reach.add_parts()
    return reach


async def _find(
    turn: Turn, reach: Reach | None, params: Params, args: ChangesArgs
) -> tuple[FoundChanges, dict[int, list[Edit]]]:
    by_field, tallied = bool(args.field or args.value), _is_tally(args)
    if by_field:
        params = {"action": ["update"], **params}
    filtered_here = by_field or bool(args.name)  # NetBox cannot apply these, so every candidate is read
    if filtered_here:
        limit = None
    elif args.last:
        limit = args.last + 20  # some of the newest may be hidden from this token
    else:
        limit = None if tallied else MOST_LISTED
    fields = BRIEF if tallied and not filtered_here else WHOLE
    found, others = await asyncio.gather(
        read_changes(turn, queries(reach, params, args.object_type), fields, limit),
        departed_from(turn, reach, params, args.object_type),
    )
    for other in others:
        merged = newest_first([*found.changes, *other.changes])
        found.changes = merged if found.whole else merged[: len(found.changes)]
        found.notes += other.notes
        found.withheld |= other.withheld
    if args.name:
        found.withheld |= any(change["object_repr"] == NAMELESS for change in found.changes)
        found.changes = [change for change in found.changes if is_logged_name(args.name, change["object_repr"])]
    if args.last and not by_field:
        found.changes = found.changes[: args.last]
    if not tallied:
        await name_entries(turn, found.changes)
    detailed = [one for one in found.changes if by_field or (not tallied and choice(one, "action") == "update")]
    edits = await EditReader(turn.netbox).of(detailed)
    if by_field:
        for change in found.changes:
            edits[change["id"]].sort(key=lambda edit: not _is_asked(edit, args))
        matching = [change for change in found.changes if any(_is_asked(one, args) for one in edits[change["id"]])]
        found.changes = matching[: args.last]
    return found, edits


async def name_entries(turn: Turn, changes: list[Object]) -> None:
    """The log calls a journal entry by its date. What it is on, and what it says, tell more."""
    of_entries = [
        change for change in changes if change["changed_object_type"] == JOURNAL_ENTRY and change["changed_object"]
    ]
    wanted = {"id": numbers(change["changed_object_id"] for change in of_entries)}
    with suppress(Forbidden):
        entries = {entry.item["id"]: entry for entry in await read_entries(turn.netbox, [wanted], Period(turn.now))}
        for change in of_entries:
            if entry := entries.get(change["changed_object_id"]):
                change["object_repr"] = f"for {text_of(entry.item['assigned_object'])}"
                change["entry"] = entry.words


def fits(change: Object, edits: list[Edit], args: ChangesArgs) -> bool:
    """Whether an entry that has been read already is of the kind asked for, whatever its time and place."""
    action, user = choice(change, "action"), fold(change["user_name"])
    return (
        args.action in (None, action)
        and args.except_action != action
        and args.object_type in (None, change["changed_object_type"])
        and (not args.user or fold(args.user) == user)
        and (not args.except_user or fold(args.except_user) != user)
        and (not args.name or is_logged_name(args.name, change["object_repr"]))
        and (not (args.field or args.value) or any(_is_asked(edit, args) for edit in edits))
    )


def _is_asked(edit: Edit, args: ChangesArgs) -> bool:
    return (not args.field or edit.field in field_names(args.field)) and (not args.value or edit.sets(args.value))


def _qualifiers(netbox: NetBox, args: ChangesArgs, period: Period) -> list[str]:
    return [
        netbox.schema.types[args.object_type].plural if args.object_type else "",
        args.name or "",
        DONE.get(args.action or "", ""),
        " ".join(filter(None, [args.field, args.value and f"set to {args.value}"])),
        f"by {args.user}" if args.user else "",
        *_exceptions(args),
        period.text,
        f"newest {args.last}" if args.last else "",
    ]


def _about(netbox: NetBox, subjects: list[Ref], reach: Reach | None, args: ChangesArgs, period: Period) -> str:
    """What follows "3 changes"."""
    plural = netbox.schema.types[args.object_type].plural if args.object_type else ""
    preposition = "of" if args.action else "to"
    place = "for" if plural or (reach and reach.holders) else preposition
    parts = [
        plural and f"{preposition} {plural}",
        args.name and f"{place} {args.name}",
        subjects and f"{place} {named(netbox, subjects)}",
        f"that set {args.field or 'a field'} to {args.value}" if args.value else args.field and f"in {args.field}",
        args.user and f"by {args.user}",
        period.text,
        *(f"({exception})" for exception in _exceptions(args)),
    ]
    return "".join(f" {part}" for part in parts if part)


def _exceptions(args: ChangesArgs) -> list[str]:
    left_out = [args.except_action and f"{_NOUNS[args.except_action]}s", args.except_user and f"by {args.except_user}"]
    return [f"except {each}" for each in left_out if each]


def _headline(
    netbox: NetBox, found: FoundChanges, edits: dict[int, list[Edit]], args: ChangesArgs, about: str, period: Period
) -> str:
    noun, number = _NOUNS[args.action], len(found.changes)
    if not number:
        headline = f"The change log holds no {noun}{about}."
        return hedged(headline) if found.withheld else headline
    if _is_tally(args):
        grouping = f", by {args.group_by}" if args.group_by else ""
        return f"{counted(number, noun)}{about}{grouping}."
    newest = found.changes[0]
    in_full = line(netbox, newest, edits[newest["id"]], period)
    if number == 1:
        return f"{in_full}."
    if args.last:
        return f"The last {counted(number, noun)}{about}, by {_users(found)}."
    if not found.whole:
        total = f"{found.count:,}" if found.count else "more"
        return f"These are the newest {number:,} of {total} {noun}s{about}."
    if args.field or args.value:
        return f"{in_full}, the newest of {counted(number, noun)} like it."
    if args.name:
        return f"{deed(netbox, newest, period)}, the last of its {counted(number, noun)}."
    return f"{counted(number, noun)}{about}{'' if args.user else f', by {_users(found)}'}."


def _users(found: FoundChanges) -> str:
    return listed(dict.fromkeys(change["user_name"] or "an unknown user" for change in found.changes), most=4)


def _group(netbox: NetBox, change: Object, by: str) -> str:
    if by == "user":
        return change["user_name"] or NO_GROUP
    return change["action"]["label"] if by == "action" else type_name(netbox, change)


def _limits(found: FoundChanges, args: ChangesArgs, period: Period) -> list[str]:
    """What the change log cannot show."""
    notes = []
    if found.withheld:
        notes.append("Changes to objects that this token can't see, deleted ones among them, are left out.")
    if any(change.get("object_repr") == NAMELESS for change in found.changes):
        notes.append(WHY_NAMELESS)
    if not found.whole and not args.last:
        notes.append("For older ones, name a period, a user or an object.")
    if period.since:
        misses_older = period.now - period.since > _USUAL_RETENTION
    else:  # only "none" and a count claim to cover all time
        misses_older = not found.changes or _is_tally(args)
    if misses_older:
        notes.append("NetBox drops old changes, after 90 days unless it is set otherwise.")
    return notes


def _actions(subjects: list[Ref], changed: list[Ref], args: ChangesArgs, number: int) -> list[Action]:
    actions = [Action(label=one.label, plan=card_plan(one)) for one in changed] if len(changed) <= 2 else []
    if len(subjects) > 3 or args.name:  # one name's changes are few, and need no regrouping
        return actions
    same = args.model_dump(mode="json", exclude_defaults=True, exclude={"group_by", "count"})
    if number and _is_tally(args):
        actions.append(Action(label="List them", plan=report_plan("changes", *subjects, **same)))
    elif number > 3 and not args.user:
        actions.append(Action(label="By user", plan=report_plan("changes", *subjects, group_by="user", **same)))
    if subjects:
        actions.append(Action(label="Journal", plan=report_plan("journal", *subjects)))
    return actions


CHANGES = ReportSpec(
    name="changes",
    summary="The change log: who changed which field from what to what, and when. A site means everything at it.",
    run=changes,
    args=ChangesArgs,
    subjects=None,
    needs_subject=False,
    button=Button("Changes", None),
    phrasing=CHANGES_PHRASING,
)
