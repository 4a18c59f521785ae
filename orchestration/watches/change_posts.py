"""Entries of the change log as one short message: who changed what, from what to what."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES, Object
from orchestration.objects.cells import count_of
from orchestration.reply import Action, Reply, Section
from orchestration.reports.history.change_fields import Edit
from orchestration.reports.history.change_text import DONE, changed_object, edits_text, name_of, type_name
from orchestration.reports.history.log_entries import NAMELESS, WHY_NAMELESS
from orchestration.reports.history.periods import Period
from orchestration.reports.kit.reader import choice
from orchestration.steps import Fetch, Filter, Plan, Ref, Report, card_plan, list_plan
from orchestration.text.wording import counted, listed, shortened

_MOST_GROUPS = 5
_MOST_LINES = 5
_MOST_EDITS = 8
_LONGEST_REMARK = 200

Edits = dict[int, list[Edit]]  # by the change's id


def change_post(turn: Turn, changes: Sequence[Object], edits: Edits) -> Reply:
    """`changes` come oldest first. The reply's plan is what a follow-up means by "it" or "those"."""
    netbox, groups = turn.netbox, _grouped(changes, edits)
    sections = [_section(netbox, group, edits) for group in groups[:_MOST_GROUPS]]
    if rest := sum(map(len, groups[_MOST_GROUPS:])):
        sections.append(Section(lines=[f"and {counted(rest, 'more change')}"]))
    reply = Reply(headline=f"{counted(len(changes), 'change')}, by {listed(authors_of(changes), most=4)}.")
    if len(groups) == 1:
        reply.headline, sections[0].title = f"{sections[0].title}.", ""
    reply.sections = [section for section in sections if section.title or section.lines]
    if any(change["object_repr"] == NAMELESS for change in changes):
        reply.notes.append(WHY_NAMELESS)
    first, last = (Period(turn.now).stamp(change["time"]) for change in (changes[0], changes[-1]))
    reply.reading = f"change log · {first}" + (f" to {last}" if last != first else "")

    changed = list(dict.fromkeys(filter(None, map(changed_object, changes))))
    entries = Fetch(id="entries", type=CHANGES, filters=[Filter(field="id", values=[each["id"] for each in changes])])
    listing = Plan(steps=[entries, Report(name="changes", of=[entries.id])])
    reply.plan, reply.subjects = plan_about(changed) or listing, changed if len(changed) == 1 else []
    reply.actions = [Action(label=each.label, plan=card_plan(each)) for each in changed] if len(changed) <= 2 else []
    if len(changes) == 1:
        reply.link = netbox.link(CHANGES, changes[0]["id"])
    else:
        reply.actions.insert(0, Action(label="List them", plan=listing))
    return reply


def plan_about(objects: Sequence[Ref]) -> Plan | None:
    """The card of one object, or the list of several of a type."""
    if len({each.type for each in objects}) != 1:
        return None
    return list_plan(objects[0].type, Filter(field="id", values=[*objects])) if objects[1:] else card_plan(objects[0])


def authors_of(changes: Sequence[Object]) -> list[str]:
    return list(dict.fromkeys(change["user_name"] or "an unknown user" for change in changes))


def _grouped(changes: Sequence[Object], edits: Edits) -> list[list[Object]]:
    """By who did what to which type, and why. A bulk edit is a group of its own, so that it hides no single one."""

    def likenesses(change: Object) -> list[Hashable]:
        """The closest first: the same new values, the same fields, or just the same deed."""
        deed = change["user_name"], choice(change, "action"), change["changed_object_type"], change.get("message")
        own = edits[change["id"]]
        return [(deed, tuple((e.field, e.after) for e in own)), (deed, tuple(e.field for e in own)), deed]

    shared_by = Counter(each for change in changes for each in set(likenesses(change)))
    groups = defaultdict(list)
    for change in changes:
        *close, deed = likenesses(change)
        groups[next((each for each in close if shared_by[each] > _MOST_LINES), deed)].append(change)
    return sorted(groups.values(), key=len) if len(groups) > _MOST_GROUPS else list(groups.values())


def _section(netbox: NetBox, group: Sequence[Object], edits: Edits) -> Section:
    first, action = group[0], str(choice(group[0], "action"))
    names = list({change["changed_object_id"]: name_of(change) for change in group}.values())
    what = f"{type_name(netbox, first)} {names[0]}"
    if names[1:]:
        known = netbox.schema.types.get(first["changed_object_type"])
        what = count_of(len(names), known) if known else counted(len(names), type_name(netbox, first))
    if action == "update":
        lines = _updates(group, edits, names)
    elif any(change.get("entry") for change in group):
        lines = at_most([f"“{shortened(change.get('entry', ''), _LONGEST_REMARK)}”" for change in group], _MOST_LINES)
    else:
        lines = [listed(names, most=_MOST_LINES)] if names[1:] and NAMELESS not in names else []
    if first.get("message"):
        lines.append(f"Why: {shortened(' '.join(first['message'].split()), _LONGEST_REMARK)}")
    return Section(title=f"{authors_of(group)[0]} {DONE[action]} {what}", lines=lines)


def _updates(group: Sequence[Object], edits: Edits, names: Sequence[str]) -> list[str]:
    if not names[1:]:
        own = [[edit.text for edit in edits[each["id"]]] or [edits_text(each, [])] for each in group]
        return at_most([line for lines in own for line in lines], _MOST_EDITS)
    shared = _shared_edits(group, edits)
    fields = {edit.field for edit in shared}
    further = {each["id"]: [edit for edit in edits[each["id"]] if edit.field not in fields] for each in group}
    lines = at_most([edit.text for edit in shared], _MOST_EDITS)
    if shared:
        lines.append(f"On {listed(names, most=_MOST_LINES)}")
    apart = [each for each in group if further[each["id"]] or not shared]
    return lines + at_most([f"{name_of(e)} · {edits_text(e, further[e['id']], 3)}" for e in apart], _MOST_LINES)


def _shared_edits(group: Sequence[Object], edits: Edits) -> list[Edit]:
    """Those that every change made. If there are too many to list, the values before may differ."""
    shared = []
    for edit in edits[group[0]["id"]]:
        alike = [e for each in group for e in edits[each["id"]] if (e.field, e.after) == (edit.field, edit.after)]
        earlier = {each.before for each in alike}
        if len(alike) == len(group) and len(earlier) == 1:
            shared.append(edit)
        elif len(alike) == len(group) > _MOST_LINES:
            shared.append(Edit(edit.field, f"({len(earlier):,} different values)", edit.after, edit.stored))
    return shared


def at_most(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[: most - 1], f"and {len(lines) - most + 1:,} more"]
