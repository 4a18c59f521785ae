"""How an answer differs from the last one, as a short message."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES
from orchestration.reply import Action, Reply, Section
from orchestration.reports.history.change_fields import Edit
from orchestration.reports.kit.reader import numbers
from orchestration.steps import Plan, Ref, card_plan
from orchestration.text.wording import counted, listed, shortened
from orchestration.watches.change_posts import at_most, plan_about
from orchestration.watches.results import Item, Snapshot, keyed_rows

_MOST_LINES = 6
_MOST_DETAILS = 3
_MOST_NAMED = 2
_LONGEST_DETAIL = 80


async def result_post(turn: Turn, plan: Plan, reply: Reply, before: Snapshot, now: Snapshot) -> Reply | None:
    """None if nothing differs. `reply` is the answer that `now` was taken from."""
    rows = dict(keyed_rows(reply))
    new = [rows.get(key, item) for key, item in now.items.items() if key not in before.items]
    missing = [item for key, item in before.items.items() if key not in now.items]
    kept = [(before.items[key], item) for key, item in now.items.items() if key in before.items]
    altered = [_alteration(old, item) for old, item in kept if _edits(old, item)]
    if not (new or missing or altered) and before.gist == now.gist:
        return None

    deleted, hidden = await _fates(turn.netbox, [item.object for item in missing if item.object])
    gone = [item for item in missing if item.object not in hidden]
    parts = {
        "New": [_described(item) for item in new],
        "Gone": [f"{item.label} (deleted)" if item.object in deleted else _described(item) for item in gone],
        "Changed": altered,
    }
    sections = [Section(title=title, lines=at_most(lines, _MOST_LINES)) for title, lines in parts.items() if lines]
    post = Reply(headline=reply.headline, sections=sections, notes=reply.notes, reading=reply.reading, link=reply.link)
    if not (now.gist or before.gist):  # a set of objects
        post.headline = _movements(new, gone) or "I can no longer see part of this result."
        post.sections.append(Section(lines=[f"Now: {reply.headline}"]))
    elif not sections:
        post.sections = [Section(lines=[f"Before: {before.headline}"])]
    if hidden:
        unseen = counted(len(hidden), "object")
        post.notes = [f"This token can no longer see {unseen} of the result: hidden, or deleted.", *post.notes]

    moved = [item.object for item in [*new, *gone] if item.object and item.object not in deleted]
    post.plan = plan_about(moved) or plan
    post.subjects = moved if len(moved) == 1 else reply.subjects
    post.actions = [Action(label=each.label, plan=card_plan(each)) for each in moved if len(moved) <= _MOST_NAMED]
    post.actions.append(Action(label="Whole result", plan=plan))
    return post


def _movements(new: Sequence[Item], gone: Sequence[Item]) -> str:
    """`sw1 entered the result, and 12 left it.`"""
    entered, left = (
        listed(item.label for item in items) if len(items) <= _MOST_NAMED else f"{len(items):,}"
        for items in (new, gone)
    )
    if entered and left:
        return f"{entered} entered the result, and {left} left it."
    return f"{entered} entered the result." if entered else left and f"{left} left the result."


def _described(item: Item) -> str:
    if "" in item.values:
        return f"{item.label}: {item.values['']}"
    shown = {name: text for name, text in item.values.items() if text and not item.label.startswith(text)}
    details = [f"{name}: {text}" for name, text in list(shown.items())[:_MOST_DETAILS]]
    return " · ".join([item.label, *(shortened(" ".join(each.split()), _LONGEST_DETAIL) for each in details)])


def _edits(old: Item, new: Item) -> list[Edit]:
    """A report leaves out a column that is empty in every row."""
    pairs = {name: (old.values.get(name, ""), new.values.get(name, "")) for name in old.values | new.values}
    return [Edit(name or new.label, before, after, None) for name, (before, after) in pairs.items() if before != after]


def _alteration(old: Item, new: Item) -> str:
    edits = "; ".join(edit.text for edit in _edits(old, new)[:_MOST_DETAILS])
    return edits if "" in new.values else f"{new.label} · {edits}"


async def _fates(netbox: NetBox, missing: Sequence[Ref]) -> tuple[set[Ref], set[Ref]]:
    """Those that were deleted, and those that the token no longer sees for any other reason: they may not have left."""
    by_type: dict[str, dict[int, Ref]] = defaultdict(dict)
    for each in missing:
        by_type[each.type][each.id] = each
    deleted, hidden = set(), set()
    for object_type, unfound in by_type.items():
        if "id" not in netbox.schema.types[object_type].filters:
            continue
        for item in await netbox.all(object_type, {"id": numbers(unfound)}, fields=(), fresh=True):
            del unfound[item["id"]]
        asked = {"action": ["delete"], "changed_object_type": [object_type], "changed_object_id": numbers(unfound)}
        with suppress(Forbidden):
            logged = await netbox.aside().all(CHANGES, asked, fields=["changed_object_id"])
            deleted |= {unfound[entry["changed_object_id"]] for entry in logged}
        hidden |= set(unfound.values()) - deleted
    return deleted, hidden
