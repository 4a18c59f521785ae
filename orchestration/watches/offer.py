"""The reply to a wish: how its question was read, what would be posted, and the button that starts it."""

import asyncio
from datetime import UTC

from orchestration.conversation.turn import Option, Turn
from orchestration.errors import NotFound, OverLimit, Refused, TooManyRows
from orchestration.execution.execute import Execution
from orchestration.execution.widening import inherits
from orchestration.netbox.schema.types import CHANGES
from orchestration.objects.reading import INHERITED
from orchestration.objects.type_names import LOCATION, SITE
from orchestration.principal import TERMINAL
from orchestration.reply import Action, Reply, Section
from orchestration.reports.history.periods import Period
from orchestration.reports.lists.lookup import LOOKUP, LookupArgs
from orchestration.reports.lists.matching import as_objects, match_items
from orchestration.settings import variable
from orchestration.steps import Call, Fetch, Plan, Report
from orchestration.text.moments import moment_in
from orchestration.text.wording import capitalised, counted, listed, shortened
from orchestration.watches.batch import Batch
from orchestration.watches.change_posts import change_post
from orchestration.watches.dates import anchors_of, dates_move, has_dates, periods_in, spans_its_period, with_its_period
from orchestration.watches.feeds import members_of, named_in
from orchestration.watches.results import is_a_set, whole_answer
from orchestration.watches.runs import BLIND_REST, can_follow_the_log, plan_at, rest_after, runs_from_the_last_post
from orchestration.watches.schedule import Schedule
from orchestration.watches.watch import Terms
from orchestration.watches.wish import Wish

START = "Start watching"
EXAMPLES = ("watch prefixes over 80% full", "watch changes", "every Monday at 9 post devices without a serial")
_LONGEST_TITLE = 200
_PREVIEW_ROWS = 5
EXAMPLE_SECONDS = 5  # to find the latest change at a place, which takes a request for each type
_NEVER = {
    "help": "Help does not change with NetBox",
    "subnet": "That is arithmetic, which does not change with NetBox",
    "runbook": "A runbook is not kept in NetBox",
    "triage": "An alert is over once it is dealt with. Name its device or circuit instead",
}
_BAD_DATES = (
    "I can't tell how that question's dates should move from one run to the next. "
    "Say it whole, with a period such as “in the next 90 days”, “yesterday” or “since 2027-03-01”."
)


def about_watches(turn: Turn) -> Reply:
    """For a wish with no question, and for the list where there is none."""
    if turn.principal.channel == TERMINAL:
        return Reply(kind="refusal", headline="Watches run only in Slack. There, /netbox watches lists them.")
    return Reply(
        headline="Say what to watch: any question that I can answer. /netbox watches lists the running ones.",
        actions=[Action(label=text, kind="ask", text=text) for text in EXAMPLES],
    )


def as_wishes(turn: Turn, wish: Wish, reply: Reply) -> Reply:
    """`reply` with its guesses as guesses at the wish."""
    actions = []
    for action in reply.actions:
        if action.kind in ("suggest", "ask") and reply.kind == "unsure":
            text, plan = with_its_period(turn, action.text, wish.question), action.plan
            label = action.label if text == action.text else text
            # Dates are traced to their words, so a guess is read again when pressed, unless it is one of
            # several readings of the same words.
            if plan and has_dates(plan) and not (text != action.text and spans_its_period(turn, plan, text)):
                plan = None
            action = action.model_copy(update={"label": wish.about(label), "text": wish.about(text), "plan": plan})
        actions.append(action)
    return reply.model_copy(update={"actions": actions})


async def offer(turn: Turn, wish: Wish, plan: Plan, *, is_follow_up: bool) -> Reply:
    """A wish that cannot be kept gets a refusal with the reason. A question that fails raises, as it would alone."""
    if not wish.timing:
        plan = await _objects_of_a_list(turn, plan) or plan
    try:
        terms = _terms(turn, wish, plan)
    except Refused as error:
        return Reply(kind="refusal", headline=str(error))
    previews = {"changes": _of_changes, "result": _of_result, "schedule": _of_schedule}
    promise, reply = await previews[terms.mode](turn, terms)
    # The words alone would not say what is watched, or would name a period that does not apply.
    needs_reading = wish.points_back or is_follow_up or inherits(plan) or (terms.mode == "changes" and has_dates(plan))
    if terms.mode == "changes" and (title := _plain_title(terms.plan)):
        terms.title = title
    elif needs_reading and reply.reading and not terms.anchors:
        terms.title = shortened(reply.reading.replace(f" ({INHERITED})", ""), _LONGEST_TITLE)
    if turn.principal.channel == TERMINAL:
        reply.headline = f"Nothing was started: watches run only in Slack. There I would {promise}."
        reply.actions = []
    else:
        reply.headline = f"In {'our direct messages' if turn.principal.private else 'this channel'}, I can {promise}."
        reply.actions = [Action(label=START, kind="watch", text=terms.model_dump_json())]
    return reply


async def _objects_of_a_list(turn: Turn, plan: Plan) -> Plan | None:
    """`watch sw1, sw2, sw3` is about every change to them, and not just about the columns of their rows."""
    step = plan.answer
    if isinstance(step, Report) and step.name == LOOKUP.name and step.args.keys() <= {"items", "source"}:
        return as_objects(await match_items(turn, LookupArgs.model_validate(step.args).items))
    return None


def _terms(turn: Turn, wish: Wish, plan: Plan) -> Terms:
    plan = Plan(steps=plan.steps, by_model=plan.by_model)
    zone, step = turn.principal.timezone or turn.settings.timezone, plan.answer
    schedule = _schedule(turn, wish.timing.readings(zone)) if wish.timing else None
    name = step.name if isinstance(step, Report) else ""
    if name in _NEVER:
        raise Refused(f"I can't watch that. {_NEVER[name]}.")
    if not schedule and (name == "health" or any(isinstance(each, Call) for each in plan.steps)):
        raise Refused("I can't watch that: NetBox's change log would not tell me when it changes. Use “every …”.")
    title = shortened(" ".join(wish.question.split()).rstrip("?!. "), _LONGEST_TITLE)
    terms = Terms(mode="schedule" if schedule else "result", title=title, plan=plan, zone=zone, choices=turn.choices)
    if schedule:
        terms.schedule, terms.zone = schedule, schedule.zone
    elif feed := _as_changes(turn, plan):
        if has_dates(plan) and periods_in(turn, wish.question):
            raise Refused("A watch of changes runs from now until someone stops it, so leave the period out.")
        terms.mode, terms.plan = "changes", feed
    if (anchors := anchors_of(turn, terms.plan, wish.question)) is None:
        raise Refused(_BAD_DATES)
    terms.anchors = anchors
    return terms


def _schedule(turn: Turn, readings: list[Schedule]) -> Schedule:
    by_text = {each.text.removesuffix(f" ({each.zone})"): each for each in readings}
    if len(by_text) == 1:
        return readings[0]
    options = [Option(label=capitalised(text), value=text, aliases=_aliases(each)) for text, each in by_text.items()]
    return by_text[turn.choose("schedule", "Which time do you mean?", options, remember=False)]


def _aliases(schedule: Schedule) -> list[str]:
    """For a typed "5pm" or "in the morning"."""
    last = schedule.times[-1]
    half, *parts = ("am", "morning") if last.hour < 12 else ("pm", "afternoon", "evening")
    return [half, f"{last.hour % 12 or 12}{half}", f"{last.hour % 12 or 12} {half}", *parts]


def _plain_title(feed: Plan) -> str:
    """For a watch of every change to some named objects, or to anything."""
    named = named_in(feed)
    if named is None or (isinstance(feed.answer, Report) and any(feed.answer.args.values())):
        return ""
    if not named:
        return "all changes"
    preposition = "at" if all(each.type in (SITE, LOCATION) for each in named) else "to"
    return shortened(f"changes {preposition} {listed((each.label for each in named), most=4)}", _LONGEST_TITLE)


def _as_changes(turn: Turn, plan: Plan) -> Plan | None:
    """The plan as a question about each new change, if it asks for changes or just names objects."""
    *earlier, step = plan.steps
    if isinstance(step, Fetch) and not step.fields and step.show in ("one", "list"):
        subject = step.model_copy(update={"id": "subject"})
        feed = Plan(steps=[*earlier, subject, Report(name="changes", of=[subject.id])], by_model=plan.by_model)
        return feed if named_in(feed) else None
    if not isinstance(step, Report) or step.name != "changes" or step.args.get("count") or step.args.get("group_by"):
        return None
    if (until := moment_in(step.args.get("until"))) and until <= turn.now:
        raise Refused("That period is over, so nothing more can change in it. Leave it out, or use “every …”.")
    args = {name: value for name, value in step.args.items() if name not in ("since", "until", "last")}
    if len(earlier) == 1 and isinstance(every := earlier[0], Fetch) and not every.filters:
        return Plan(steps=[Report(name="changes", args={"object_type": every.type} | args)], by_model=plan.by_model)
    return Plan(steps=[*earlier, step.model_copy(update={"args": args})], by_model=plan.by_model)


async def _of_changes(turn: Turn, terms: Terms) -> tuple[str, Reply]:
    *subjects, report = terms.plan.steps
    assert isinstance(report, Report)
    netbox = turn.netbox
    await netbox.count(CHANGES, {"id": ["0"]})  # a token that may not read the log is told so now
    await members_of(turn, terms.plan)
    latest = report.model_copy(update={"args": report.args | {"last": 1}})
    try:
        async with asyncio.timeout(EXAMPLE_SECONDS):
            found = await Execution(turn, Plan(steps=[*subjects, latest])).answer(1)
    except (TooManyRows, TimeoutError, NotFound):  # a place too large to search, or an empty set, can still be watched
        found = Reply(headline="", reading=f"change log · {terms.title}")
    reply = Reply(headline="", reading=found.reading.removesuffix(" · newest 1"), subjects=found.subjects)
    ids = [row.object.id for row in found.rows if row.object]
    batch = Batch(turn, ids, ())
    if changes := await batch.changes(ids):
        example = change_post(turn, changes, await batch.edits())
        lines = [example.headline, *(line for section in example.sections for line in section.lines)]
        reply.sections = [Section(title=f"The latest was on {Period(turn.now).stamp(changes[0]['time'])}", lines=lines)]
    else:
        reply.sections = [Section(lines=["Each post says who changed which field, from what to what."])]
    return (
        f"post {_plain_title(terms.plan) or 'such changes'} from now on, each within a minute",
        reply,
    )


async def _of_result(turn: Turn, terms: Terms) -> tuple[str, Reply]:
    netbox, most = turn.netbox, turn.settings.watch_requests_per_minute
    before = netbox.calls + netbox.cache_hits
    answer = await whole_answer(turn, terms.plan)
    if (cost := netbox.calls + netbox.cache_hits - before) > most:
        raise OverLimit(
            f"Each check of that takes {cost:,} requests to NetBox, and all watches share {most:,} a minute "
            f"({variable('watch_requests_per_minute')}). Narrow it down, or post it on a schedule."
        )
    reply = _as_it_stands(answer, "Now")
    if not await can_follow_the_log(netbox):
        minutes = counted(BLIND_REST.seconds // 60, "minute")
        reply.notes.append(f"This token may not read the change log, so I check only every {minutes}.")
    elif (rest := rest_after(cost).seconds) > 60:
        reply.notes.append(f"This is costly for NetBox, so I check it at most every {counted(rest, 'second')}.")
    reply.notes += _on_dates(turn, terms, "check")
    if _rests_on_a_status(terms.plan):
        reply.notes.append("This follows the status that is recorded in NetBox. I don't monitor the network.")
    if is_a_set(terms.plan) and (answer.rows or answer.total == 0):
        return "post what enters or leaves this result, and otherwise stay quiet", reply
    return "post when this answer changes, and otherwise stay quiet", reply


async def _of_schedule(turn: Turn, terms: Terms) -> tuple[str, Reply]:
    assert terms.schedule is not None
    now = turn.now.astimezone(UTC)
    first = terms.schedule.after(now)
    plan = plan_at(terms, now, since=now - (first - terms.schedule.before(first)))
    reply = _as_it_stands(await Execution(turn, plan).answer(_PREVIEW_ROWS), "As it would be now")
    reply.notes.append(f"The first post would be on {Period(terms.local(now)).stamp(first)}.")
    if runs_from_the_last_post(terms):
        reply.notes.append("Each post covers the time since the one before.")
    else:
        reply.notes += _on_dates(turn, terms, "post")
    # Early on a Monday, "this week" is a few hours, though the preview may show several days.
    if isinstance(step := plan_at(terms, first).answer, Report) and (since := moment_in(step.args.get("since"))):
        reply.notes.append(f"The first would go back to {Period(terms.local(now)).stamp(since)}.")
    return f"post this {terms.schedule.text}", reply


def _on_dates(turn: Turn, terms: Terms, run: str) -> list[str]:
    if not terms.anchors:
        return []
    if dates_move(terms.anchors, turn.now):
        return [f"Relative dates move with each {run}."]
    return ["These dates are fixed. For dates that move, say “in the next 90 days” or the like."]


def _rests_on_a_status(plan: Plan) -> bool:
    step = plan.answer
    return isinstance(step, Fetch) and "status" in (*step.fields, *(each.field for each in step.filters))


def _as_it_stands(answer: Reply, title: str) -> Reply:
    total = len(answer.rows) if answer.total is None and answer.rows else answer.total
    sections = [Section(title=title, lines=[answer.headline]), *answer.sections]
    update = {"sections": sections, "rows": answer.rows[:_PREVIEW_ROWS], "total": total, "elevation": None}
    return answer.model_copy(update=update)
