"""The answer to a fetch step: a list, a count, a sum, groups, or one object."""

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound, Refused
from orchestration.fetch.buttons import list_actions, reshaped
from orchestration.fetch.cards import answer_card, answer_facts
from orchestration.fetch.grouping import answer_groups
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import expand, paths_of, spec_of, spoken, title_of, value_of, with_unit
from orchestration.objects.cells import count_of
from orchestration.objects.listing import list_fields, object_rows, usual_columns
from orchestration.objects.reading import describe
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Reply, Row
from orchestration.steps import Fetch, Plan, Ref
from orchestration.text.wording import listed, sentence, token_caveat

_NAMED_IN_HEADLINE = 4
_TELLS_APART = ("device", "virtual_machine", "site", "vrf")


async def answer_fetch(turn: Turn, plan: Plan, step: Fetch, selection: Selection, rows: int) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[step.type]
    if step.show == "count":
        total = await netbox.count(step.type, selection.params)
        reply = Reply(headline=sentence(describe(netbox.schema, step, total)), total=total)
        reply.actions = [Action(label="List them", plan=reshaped(plan, show="list"))] if total else []
    elif step.show == "group":
        reply = await answer_groups(turn, plan, step, selection)
    elif step.show == "sum":
        reply = await _answer_sum(turn, step, selection)
    elif step.show == "one" and len(selection.refs) == 1:
        reply = await _answer_one(turn, step, selection)
    else:
        reply = await _answer_list(turn, plan, step, selection, rows)
    if turn.principal.token and not selection.refs and not await netbox.sees_all(step.type):
        reply.notes.append(token_caveat(object_type.plural))
    reply.reading = reply.reading or selection.reading
    reply.link = reply.link or netbox.list_link(step.type, selection.params)
    named = [v for each in step.filters if not each.negate and len(each.values) == 1 for v in each.values]
    reply.subjects += [value for value in named if isinstance(value, Ref)]
    return reply


def columns_for(object_type: ObjectType, step: Fetch) -> list[str]:
    """The asked-for fields, else the usual ones and those that the question compares or sorts by."""
    if step.fields:
        context = [name for name in _TELLS_APART if name in object_type.fields][:1]
        return list(dict.fromkeys([*step.fields, *context]))
    compared = [
        each.field for each in step.filters if each.op != "empty" and (each.op != "is" or each.field[:3] == "cf_")
    ]
    extra = [name for name in [*compared, *(key.lstrip("-") for key in step.order)] if paths_of(object_type, name)]
    return list(dict.fromkeys([*usual_columns(object_type), *(name for name in extra if name != "id")]))


async def _answer_one(turn: Turn, step: Fetch, selection: Selection) -> Reply:
    [target] = selection.refs
    answer = answer_facts(turn, target, step.fields) if step.fields else answer_card(turn, target)
    try:
        return await answer
    except NotFound as error:
        raise NotFound(f"{target.label} is no longer in NetBox.") from error


async def _answer_list(turn: Turn, plan: Plan, step: Fetch, selection: Selection, most: int) -> Reply:
    netbox, offset = turn.netbox, plan.offset
    object_type = netbox.schema.types[step.type]
    columns = columns_for(object_type, step)
    size = max(1, min(most, step.limit - offset)) if step.limit else most
    fields = list_fields(object_type, columns)
    page = await netbox.page(step.type, selection.params, fields=fields, order=step.order, limit=size, offset=offset)
    rows = object_rows(netbox, object_type, await expand(netbox, object_type, page.objects, columns), columns)
    total = min(page.count, step.limit or page.count)
    only = rows[0].object if page.count == 1 and rows else None
    if only and step.fields:
        reply = await answer_facts(turn, only, step.fields)
        return reply.model_copy(update={"rows": rows, "total": 1, "reading": ""})

    headline = describe(netbox.schema, step, page.count)
    if total < page.count:
        order = listed(
            f"{spoken(object_type, k.lstrip('-'))}{', highest first' * k.startswith('-')}" for k in step.order
        )
        headline = f"The first {total:,} of {headline}" + (f", by {order}" if order else "")
    elif 0 < total == len(rows) <= _NAMED_IN_HEADLINE:
        asked = title_of(object_type, step.fields[0]) if step.fields else ""
        headline += ": " + listed(_named(row, asked) for row in rows)
    reply = Reply(headline=sentence(headline), rows=rows, offset=offset, total=total, subjects=[only] if only else [])
    reply.actions = list_actions(netbox, plan, step, page) if total > 1 else []
    return reply


def _named(row: Row, asked: str) -> str:
    name = row.object.label if row.object else ""
    return f"{name} ({row.cells[asked].text or 'none'})" if asked in row.cells else name


async def _answer_sum(turn: Turn, step: Fetch, selection: Selection) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[step.type]
    for name in step.fields:
        if (spec := spec_of(netbox.schema, object_type, name)) and spec.kind != "number":
            raise Refused(f"{spoken(object_type, name)} is not a number, so it cannot be added up.")
    items = await netbox.all(step.type, selection.params, fields=list_fields(object_type, step.fields))
    items = await expand(netbox, object_type, items, step.fields)
    sums, notes = [], []
    for name in step.fields:
        values = [value for item in items if (value := value_of(netbox, object_type, item, name)) is not None]
        sums.append(f"{spoken(object_type, name)} {with_unit(netbox.schema, name, round(sum(map(float, values)), 2))}")
        if unrecorded := len(items) - len(values):
            notes.append(f"No {spoken(object_type, name)} recorded for {count_of(unrecorded, object_type)}.")
    return Reply(headline=f"Total {listed(sums)}, over {describe(netbox.schema, step, len(items))}.", notes=notes)
