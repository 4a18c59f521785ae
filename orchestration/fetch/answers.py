"""The answer to a fetch step: a list, a ranking, a count, a sum, groups, or one object."""

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.fetch.buttons import list_actions, reshaped, settled_fields
from orchestration.fetch.cards import answer_card
from orchestration.fetch.facts import answer_facts
from orchestration.fetch.grouping import answer_average_size, answer_groups
from orchestration.fetch.ordering import sorted_page
from orchestration.fetch.ranking import is_ranking, ranking_headline
from orchestration.fetch.tally import numbers_in
from orchestration.fetch.units import amount_of, common_unit, with_units
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType, Page
from orchestration.objects.attributes import expand, expand_visible, paths_of, spoken, title_of, value_of
from orchestration.objects.cells import count_of
from orchestration.objects.listing import (
    distinct_names,
    fuller_facts,
    has_own_name,
    list_fields,
    object_rows,
    usual_columns,
)
from orchestration.objects.reading import describe, read_order
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Reply, Row
from orchestration.steps import Fetch, Filter, Plan, Ref
from orchestration.text.wording import listed, sentence

_NAMED_IN_HEADLINE = 4
_LONGEST_NAMING = 140
_TELLS_APART = ("device", "virtual_machine", "site", "vrf")


async def answer_fetch(
    turn: Turn, plan: Plan, step: Fetch, selection: Selection, rows: int, groups: Selection | None
) -> Reply:
    """`groups` are those that a grouped answer covers even when they are empty."""
    netbox = turn.netbox
    if step.show == "count":
        total = await netbox.count(step.type, selection.params)
        reply = Reply(headline=sentence(describe(netbox.schema, step, total, plan.steps)), total=total)
        reply.actions = [Action(label="List them", plan=reshaped(plan, show="list"))] if total else []
    elif step.show == "group":
        reply = await answer_groups(turn, plan, step, selection, groups)
    elif step.show == "sum" and step.group_by:
        reply = await answer_average_size(turn, plan, step, selection, groups)
    elif step.show == "sum":
        reply = await _answer_sum(turn, plan, step, selection)
    elif is_ranking(netbox.schema, step):
        reply = await _answer_ranking(turn, plan, step, selection, rows)
    elif step.show == "one" and len(selection.refs) == 1:
        reply = await _answer_one(turn, step, selection)
    else:
        reply = await _answer_list(turn, plan, step, selection, rows)
    reply.reading = reply.reading or selection.reading
    reply.link = reply.link or netbox.list_link(step.type, selection.params)
    named = [v for each in step.filters if not each.negate and len(each.values) == 1 for v in each.values]
    reply.subjects += [value for value in named if isinstance(value, Ref)]
    return reply


def columns_for(object_type: ObjectType, step: Fetch) -> list[str]:
    """Those that answer come first: what was asked for, sorted by or compared. What every row shares comes last."""
    sorted_by = [name for name in with_units(object_type, [k.removeprefix("-") for k in step.order]) if name != "id"]
    if step.fields:
        context = [name for name in _TELLS_APART if name in object_type.fields][:1]
        return fuller_facts(object_type, [*step.fields, *sorted_by, *context])
    compared = with_units(object_type, [each.field for each in step.filters if _needs_showing(each)])
    answering = [name for name in [*sorted_by, *compared] if paths_of(object_type, name)]
    usual, shared = usual_columns(object_type), settled_fields(step)
    if not has_own_name(object_type):  # its first column stands for the name
        answering.insert(0, usual[0])
    return fuller_facts(object_type, [*answering, *sorted(usual, key=lambda name: name in shared)])


def _needs_showing(condition: Filter) -> bool:
    """Whether the rows would leave a reader guessing at the value that the filter tested."""
    if condition.op == "empty":
        return condition.negate
    is_one_value = condition.op == "is" and len(condition.values) == 1 and not condition.negate
    return condition.field != "id" and (condition.field.startswith("cf_") or not is_one_value)


async def _answer_one(turn: Turn, step: Fetch, selection: Selection) -> Reply:
    [target] = selection.refs
    answer = answer_facts(turn, target, step.fields) if step.fields else answer_card(turn, target)
    try:
        return await answer
    except NotFound as error:
        raise NotFound(f"{target.label} is no longer in NetBox.") from error


async def page_of_rows(
    netbox: NetBox, step: Fetch, selection: Selection, size: int, offset: int
) -> tuple[Page, list[Row]]:
    object_type = netbox.schema.types[step.type]
    columns = columns_for(object_type, step)
    fields = list_fields(object_type, columns)
    page = await sorted_page(
        netbox, object_type, selection.params, step.order, fields=fields, limit=size, offset=offset
    )
    items = await expand_visible(netbox, object_type, page.objects, columns)
    return page, object_rows(netbox, object_type, items, columns)


async def _answer_list(turn: Turn, plan: Plan, step: Fetch, selection: Selection, most: int) -> Reply:
    netbox, offset = turn.netbox, plan.offset
    object_type = netbox.schema.types[step.type]
    size = max(1, min(most, step.limit - offset)) if step.limit else most
    page, rows = await page_of_rows(netbox, step, selection, size, offset)
    total = min(page.count, step.limit or page.count)
    only = rows[0].object if page.count == 1 and rows else None
    if only and step.fields:
        reply = await answer_facts(turn, only, step.fields)
        return reply.model_copy(update={"rows": rows, "total": 1, "reading": ""})

    headline = describe(netbox.schema, step, page.count, plan.steps)
    if step.order and page.count > 1:
        headline += f", {read_order(netbox.schema, object_type, step.order)}"
    if total < page.count:
        headline = f"The first {total:,} of {headline}"
    elif 0 < total == len(rows) <= _NAMED_IN_HEADLINE:
        asked = title_of(object_type, columns_for(object_type, step)[0]) if step.fields else ""
        named = listed(_named(name, row, asked) for name, row in zip(distinct_names(rows), rows, strict=True))
        headline += f": {named}" if len(named) <= _LONGEST_NAMING else ""
    reply = Reply(headline=sentence(headline), rows=rows, offset=offset, total=total, subjects=[only] if only else [])
    reply.actions = await list_actions(turn, plan, step, selection, page) if total > 1 else []
    return reply


def _named(name: str, row: Row, asked: str) -> str:
    return f"{name} ({row.cells[asked].text or 'none'})" if asked in row.cells else name


async def _answer_ranking(turn: Turn, plan: Plan, step: Fetch, selection: Selection, most: int) -> Reply:
    """`selection` holds only the leaders."""
    page, rows = await page_of_rows(turn.netbox, step, selection, most, plan.offset)
    first_rows = (await page_of_rows(turn.netbox, step, selection, most, 0))[1] if plan.offset else rows
    headline = ranking_headline(turn, plan, step, first_rows, page.count)
    subjects = [row.object for row in rows if row.object] if page.count == 1 else []
    return Reply(headline=headline, rows=rows, offset=plan.offset, total=page.count, subjects=subjects)


async def _answer_sum(turn: Turn, plan: Plan, step: Fetch, selection: Selection) -> Reply:
    netbox, schema = turn.netbox, turn.netbox.schema
    object_type = schema.types[step.type]
    names = with_units(object_type, step.fields)
    items = await netbox.all(step.type, selection.params, fields=list_fields(object_type, names))
    items = await expand(netbox, object_type, items, names)
    objects = describe(schema, step, len(items), plan.steps)
    if not items:
        return Reply(headline=f"{objects}, so there is no {'average' if step.average else 'total'}.")

    figures, notes = [], []
    for name in step.fields:
        fact = spoken(object_type, name)
        held = [numbers_in(value_of(netbox, object_type, item, name)) async for item in netbox.lane.paced(items)]
        numbers = [number for each in held for number in each]
        if unrecorded := held.count([]):
            notes.append(f"No {fact} recorded for {count_of(unrecorded, object_type)}.")
        if not numbers:
            continue
        amount = sum(numbers) / len(numbers) if step.average else sum(numbers)
        figures.append(f"{fact} {amount_of(name, amount, common_unit(netbox, object_type, items, name))}")
        if step.average and unrecorded:
            figures[-1] += f" for the {len(items) - unrecorded:,} with a value"
    if not figures:
        facts = listed((spoken(object_type, name) for name in step.fields), "or")
        return Reply(headline=f"NetBox records no {facts} for {objects}.")
    return Reply(headline=f"{'Average' if step.average else 'Total'} {listed(figures)}, over {objects}.", notes=notes)
