"""Answers about a part of a whole: what share meets some conditions, and whether all of it does."""

from collections.abc import Mapping

from orchestration.conversation.turn import Turn
from orchestration.netbox.schema.types import Schema
from orchestration.objects.attributes import paths_of
from orchestration.objects.listing import distinct_names, usual_columns
from orchestration.objects.reading import describe, noun_phrase, predicate, read_conditions
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Reply
from orchestration.steps import Fetch, Plan, Ref, members
from orchestration.text.wording import counted, figure, listed

_NAMED_IN_HEADLINE = 5


def exceptions_step(schema: Schema, plan: Plan) -> Fetch:
    """The last step of `members(plan)`, with columns that show why each object is an exception."""
    step, listing = plan.answer, members(plan).answer
    assert isinstance(step, Fetch)
    assert isinstance(listing, Fetch)
    object_type = schema.types[step.type]
    tested = ["tags" if each.field == "tag" else each.field for each in step.filters if each.field != "id"]
    shown = [name for name in tested if paths_of(object_type, name)]
    return listing.model_copy(update={"fields": [*shown, *(step.fields or usual_columns(object_type))]})


async def answer_part(turn: Turn, plan: Plan, whole: Selection, found: Reply, readings: Mapping[str, str]) -> Reply:
    """`found` answers `members(plan)`: it counts the matches of a share, or lists the exceptions to `all`."""
    netbox, schema, step = turn.netbox, turn.netbox.schema, plan.answer
    assert isinstance(step, Fetch)
    [source] = [each for each in plan.steps if each.id == step.among and isinstance(each, Fetch)]
    size, count = await netbox.count(whole.type, whole.params), found.total or 0
    matching = count if step.show == "share" else size - count

    conditions = ", ".join(read_conditions(schema, step, readings))
    question = f"share that match: {conditions}" if step.show == "share" else f"whether all match: {conditions}"
    reply = Reply(headline="", total=count, notes=found.notes, reading=f"{whole.reading} · {question}", link=found.link)
    reply.subjects = list(whole.refs) or _named_in(source) + _named_in(step)
    whole_words = describe(schema, source, size, plan.steps)
    holds = predicate(schema, step, plan.steps, plural=matching != 1)
    only = whole.refs[0].label if whole.refs else f"the only {noun_phrase(schema, source, plan.steps, plural=False)}"

    if not size:
        unanswered = "there is no share to give" if step.show == "share" else "the answer is neither yes nor no"
        reply.headline = f"There are no {noun_phrase(schema, source, plan.steps)}, so {unanswered}."
    elif step.show == "share":
        reply.headline = f"{matching:,} of {whole_words} ({_percent(matching, size)}) {holds}."
        reply.actions = [Action(label="List them", plan=members(plan))] if matching else []
    elif matching == size:
        reply.headline = f"Yes: {only} {holds}." if size == 1 else f"Yes: all {whole_words} {holds}."
        reply.total, reply.link = size, netbox.list_link(whole.type, whole.params)
        everything = Plan(steps=plan.steps[: plan.steps.index(source) + 1])
        reply.actions = [Action(label="List them", plan=members(everything))]
    else:
        exceptions = [row.object for row in found.rows if row.object]
        ending = f"with {counted(count, 'exception')}"
        if len(exceptions) == count <= _NAMED_IN_HEADLINE:
            ending = f"but not {listed(distinct_names(found.rows), 'or')}"
        reply.headline = f"No: {matching:,} of {whole_words} {holds}, {ending}."
        if size == 1 and len(step.filters) == 1:
            failed = step.filters[0].model_copy(update={"negate": not step.filters[0].negate})
            fails = predicate(schema, step.model_copy(update={"filters": [failed]}), plan.steps, plural=False)
            reply.headline = f"No: {only} {fails}."
        reply.rows, reply.offset = found.rows, plan.offset
        reply.subjects = [*exceptions, *reply.subjects] if count == 1 else reply.subjects
    return reply


def _named_in(step: Fetch) -> list[Ref]:
    values = [each.values[0] for each in step.filters if len(each.values) == 1 and not each.negate]
    return [value for value in values if isinstance(value, Ref)]


def _percent(part: int, whole: int) -> str:
    """Never rounded to none or to all."""
    percent = round(100 * part / whole, 1)
    if part and percent == 0:
        return "under 0.1%"
    if part < whole and percent == 100:
        return "over 99.9%"
    return f"{figure(percent)}%"
