"""Watches of the change log: which new entries are theirs, and the post about those."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from orchestration.conversation.disclosure import disclosed
from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.execution.execute import Execution
from orchestration.netbox.schema.types import Object
from orchestration.objects.selection import Selection
from orchestration.reply import Reply
from orchestration.reports.history.changes import ChangesArgs, fits
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import choice
from orchestration.reports.kit.subjects import check_size, without_owners
from orchestration.steps import Fetch, Plan, Ref, Report
from orchestration.text.wording import listed
from orchestration.watches.batch import Batch
from orchestration.watches.change_posts import Edits, change_post
from orchestration.watches.log_cursor import MOST_AT_ONCE
from orchestration.watches.placing import Key, key_of
from orchestration.watches.watch import Burst, Watch

QUIET = timedelta(seconds=4)  # edits that follow each other more closely are posted together
BURST_FROM = 10  # changes in one post
_BURST_OPEN = timedelta(minutes=1)


def named_in(plan: Plan) -> list[Ref] | None:
    """The subjects of a watch of changes. None if they are whatever meets some condition."""
    refs = []
    for step in plan.steps[:-1]:
        if not isinstance(step, Fetch) or len(step.filters) != 1:
            return None
        [only] = step.filters
        if (only.field, only.op, only.negate) != ("id", "is", False):
            return None
        refs += [value for value in only.values if isinstance(value, Ref)]
    return without_owners(refs) if refs or len(plan.steps) == 1 else None


async def members_of(turn: Turn, plan: Plan) -> list[Key]:
    """The subjects that exist now. Raises `NotFound` if they were named, and none can be seen."""
    assert isinstance(plan.answer, Report)
    execution, named = Execution(turn, plan), named_in(plan)
    selections = [each for name in plan.answer.of if isinstance(each := await execution.result(name), Selection)]
    await check_size(turn.netbox, selections)
    members = [
        (each.type, item["id"])
        for each in selections
        for item in await turn.netbox.all(each.type, each.params, fields=())
    ]
    if named and not members:
        raise NotFound(f"I no longer find {listed(each.label for each in named)}: deleted, or hidden from this token.")
    return members


async def changes_for(watch: Watch, batch: Batch, ids: Collection[int], subjects: Collection[Key]) -> list[Object]:
    """Those of `ids` that the watch asks for, oldest first. A plan without subjects asks about all of NetBox."""
    report = watch.terms.plan.answer
    assert isinstance(report, Report)
    changes, args = await batch.changes(ids), ChangesArgs.model_validate(report.args)
    if report.of:
        places = await batch.places()
        changes = [change for change in changes if not places[change["id"]].isdisjoint(subjects)]
    edits = await batch.edits() if changes else {}
    return [change for change in changes if fits(change, edits[change["id"]], args)]


def burst_ids(watch: Watch, now: datetime) -> list[int]:
    """The changes of the latest post, while more can be added to it."""
    burst = watch.burst
    if not (burst and burst.message and now < burst.until and runs.size(burst.ids) < MOST_AT_ONCE):
        return []
    return [each for first, last in burst.ids for each in range(first, last + 1)]


async def post_changes(watch: Watch, batch: Batch, changes: list[Object]) -> None:
    """A script that is still at work brings its earlier post up to date, so that it makes one message."""
    turn, edits, replaces = replace(batch.turn, now=watch.terms.local(batch.turn.now)), await batch.edits(), ""
    earlier = await batch.changes(burst_ids(watch, turn.now))
    if watch.burst and earlier and _goes_on(earlier, changes, edits):
        changes, replaces = sorted([*earlier, *changes], key=lambda change: change["id"]), watch.burst.message
    reply = disclosed(turn, change_post(turn, changes, edits))
    watch.owe(reply, turn.now, scope=turn.netbox.scope, replaces=replaces)
    watch.burst = None
    if len(changes) >= BURST_FROM:
        ids = runs.merged((change["id"], change["id"]) for change in changes)
        watch.burst = Burst(ids=ids, until=turn.now + _BURST_OPEN)
    _end_if_all_are_gone(watch, changes, reply)


def _goes_on(earlier: list[Object], later: list[Object], edits: Edits) -> bool:
    """An edit of a message notifies nobody, so it must bring only more of the same, made without a pause."""
    pause = datetime.fromisoformat(later[0]["time"]) - datetime.fromisoformat(earlier[-1]["time"])
    return pause < QUIET and _deeds(later, edits) <= _deeds(earlier, edits)


def _deeds(changes: list[Object], edits: Edits) -> set[tuple[str | None, ...]]:
    """Who did what to which field of which type."""
    return {
        (change["user_name"], choice(change, "action"), change["changed_object_type"], field)
        for change in changes
        for field in [edit.field for edit in edits[change["id"]]] or [""]
    }


def _end_if_all_are_gone(watch: Watch, changes: list[Object], reply: Reply) -> None:
    deleted = {key_of(change) for change in changes if choice(change, "action") == "delete"}
    if named_in(watch.terms.plan):
        watch.members = [each for each in watch.members if each not in deleted]
        if not watch.members:
            watch.has_ended = True
            reply.notes.append("There is nothing left to watch, so this watch has ended.")
