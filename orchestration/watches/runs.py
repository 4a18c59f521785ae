"""One run of a watch. It changes the watch that it is given, and leaves what is to be said in its outbox."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from orchestration.conversation.disclosure import disclosed
from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.execution.compose import compose
from orchestration.execution.execute import Execution
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES
from orchestration.reply import Action, Reply, Section
from orchestration.reports.history.periods import Period
from orchestration.steps import Plan, Report
from orchestration.text.wording import counted, listed
from orchestration.watches.dates import moved
from orchestration.watches.feeds import members_of
from orchestration.watches.log_cursor import cursor_at_end
from orchestration.watches.result_posts import result_post
from orchestration.watches.results import Snapshot, snapshot_of, whole_answer
from orchestration.watches.watch import Terms, Watch

BLIND_REST = timedelta(minutes=5)  # between checks of a result, where the change log cannot be read
_PAGE_ROWS = 10
_REST_PER_REQUEST = timedelta(seconds=2)
_LATE = timedelta(minutes=10)


def rest_after(requests: int) -> timedelta:
    """Keeps a costly watch on a busy NetBox from using what all watches share."""
    return requests * _REST_PER_REQUEST


async def can_follow_the_log(netbox: NetBox) -> bool:
    with suppress(Forbidden, Refused):
        await netbox.aside().count(CHANGES, {"id": ["0"]})
        return True
    return False


def runs_from_the_last_post(terms: Terms) -> bool:
    """A scheduled question about the past that names no period would otherwise repeat itself."""
    step = terms.plan.answer
    if not isinstance(step, Report) or step.name not in ("changes", "journal"):
        return False
    return not any(map(step.args.get, ("since", "until", "last")))


def plan_at(terms: Terms, moment: datetime, since: datetime | None = None) -> Plan:
    plan = moved(terms.plan, terms.anchors, terms.local(moment))
    if since and runs_from_the_last_post(terms) and isinstance(plan.answer, Report):
        plan.answer.args |= {"since": since.isoformat(), "until": moment.isoformat()}
    return plan


def dates_have_moved(watch: Watch, now: datetime) -> bool:
    """Since the last run. A period of hours moves all the time, and is followed by the hour."""
    terms = watch.terms
    earlier, later = (terms.local(each).replace(minute=0, second=0, microsecond=0) for each in (watch.last_run, now))
    try:
        return bool(terms.anchors) and plan_at(terms, earlier) != plan_at(terms, later)
    except Refused:  # the run says why
        return True


async def begin(turn: Turn, watch: Watch) -> None:
    """Take the state of NetBox that later runs are compared with."""
    if watch.terms.schedule:
        watch.due = watch.terms.schedule.after(watch.last_run)
        return
    if watch.terms.mode == "changes":
        watch.cursor = await cursor_at_end(turn.netbox)
    await run(turn, watch)


async def run(turn: Turn, watch: Watch) -> None:
    turn.choices = watch.terms.choices
    await turn.directory.load()
    runs = {"changes": _check_subjects, "result": _compare, "schedule": _post_on_time}
    await runs[watch.terms.mode](turn, watch)


async def _check_subjects(turn: Turn, watch: Watch) -> None:
    """A watch of changes to something that the token no longer sees would otherwise just stay quiet."""
    members = await members_of(turn, plan_at(watch.terms, turn.now))
    # One that has just left is kept until the entry that says so has been read.
    watch.members = list(dict.fromkeys([*watch.members, *members]))
    watch.last_run, watch.due = turn.now.astimezone(UTC), None


async def _compare(turn: Turn, watch: Watch) -> None:
    if watch.cursor is None and await can_follow_the_log(turn.netbox):
        # The log comes first, so that an edit made meanwhile is looked at rather than lost.
        watch.cursor = await cursor_at_end(turn.netbox)
        await turn.netbox.changes.catch_up(within=0)
    plan = plan_at(watch.terms, turn.now)
    reply = await whole_answer(turn, plan)
    before, now = watch.snapshot, snapshot_of(turn, plan, reply)
    if before and (post := await _news(turn, plan, reply, before, now)):
        watch.owe(disclosed(turn, post), turn.now, scope=turn.netbox.scope)
    watch.snapshot, watch.last_run, watch.due = now, turn.now.astimezone(UTC), None


async def _news(turn: Turn, plan: Plan, reply: Reply, before: Snapshot, now: Snapshot) -> Reply | None:
    """A difference that may come from the token's rights is never posted as a change in NetBox."""
    if (before.items, before.gist) == (now.items, now.gist):
        return None
    has_only_grown = not now.gist and before.items.keys() <= now.items.keys()
    if before.scope == now.scope and (lost := set(now.refused) - set(before.refused)) and not has_only_grown:
        plurals = listed(sorted(turn.netbox.schema.types[name].plural for name in lost))
        raise Forbidden(f"This token may no longer read {plurals}. A NetBox admin can grant the view permission.")
    if before.scope != now.scope or (before.rights != now.rights and (before.is_partial or now.is_partial)):
        return _fresh_start(plan, reply)
    return await result_post(turn, plan, reply, before, now)


def _fresh_start(plan: Plan, reply: Reply) -> Reply:
    return Reply(
        headline="What this watch's token may see has changed, so I start again from here.",
        sections=[Section(lines=[f"Now: {reply.headline}"])],
        reading=reply.reading,
        link=reply.link,
        actions=[Action(label="Whole result", plan=plan)],
        plan=plan,
    )


async def _post_on_time(turn: Turn, watch: Watch) -> None:
    """After downtime there is one post, for the latest time that was missed."""
    terms, now = watch.terms, turn.now.astimezone(UTC)
    assert terms.schedule is not None and watch.due is not None
    due, skipped = watch.due, 0
    while (following := terms.schedule.after(due)) <= now:
        due, skipped = following, skipped + 1
    plan = plan_at(terms, due, since=watch.last_run)
    execution = Execution(turn, plan)
    reply = await execution.answer(_PAGE_ROWS)
    if now - due > _LATE or skipped:
        earlier = f" It also stands for {counted(skipped, 'earlier post')}." if skipped else ""
        reply.notes.append(f"This was due on {Period(turn.now).stamp(due)}, when I could not post it.{earlier}")
    reply = compose(turn, plan, reply, _PAGE_ROWS, execution.has_more)
    watch.owe(disclosed(turn, reply), now, scope=turn.netbox.scope)
    watch.last_run, watch.due = due, following
