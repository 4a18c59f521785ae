"""The buttons under an answer. Each is a stored plan, so none needs a model."""

from typing import Any

from orchestration.conversation.turn import Turn
from orchestration.fetch.group_names import group_labels
from orchestration.fetch.tally import Group, filter_for, groups_in
from orchestration.netbox.schema.types import Page
from orchestration.objects.attributes import spoken
from orchestration.objects.listing import distinct_names
from orchestration.objects.relations import filter_name
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE
from orchestration.reply import Action, Reply
from orchestration.steps import Column, Fetch, Filter, Plan, card_plan
from orchestration.text.wording import capitalised, fold

_DIMENSIONS = ("status", "role", "site", "type", "provider", "cluster", "manufacturer", "platform", "tenant", "vrf")
_NARROW = "Narrow down"
_MOST_IN_MENU = 20
_MOST_NARROWINGS = 40
_CHEAP_TO_READ_WHOLE = 500


def reshaped(plan: Plan, **changes: Any) -> Plan:
    """`plan` from its first row, with its answering fetch shown another way."""
    plain = {"group_by": None, "limit": None} | changes
    return Plan(steps=[*plan.steps[:-1], plan.answer.model_copy(update=plain)])


def narrowed_plan(plan: Plan, condition: Filter) -> Plan:
    assert isinstance(plan.answer, Fetch)
    return reshaped(plan, show="list", filters=[*plan.answer.filters, condition])


def settled_fields(step: Fetch) -> set[str]:
    """The fields that the step holds to one value."""
    single = (each for each in step.filters if len(each.values) == 1 and not isinstance(each.values[0], Column))
    return {each.field for each in single if each.op == "is" and not each.negate}


async def list_actions(turn: Turn, plan: Plan, step: Fetch, selection: Selection, page: Page) -> list[Action]:
    """Ways to narrow a list down, and to summarise it."""
    if step.limit:
        return []
    object_type = turn.netbox.schema.types[step.type]
    dimensions = [
        name
        for name in _DIMENSIONS
        if name in object_type.fields or (step.type == DEVICE and filter_name(object_type, name))
        if name not in settled_fields(step)
    ]
    summaries = {name: reshaped(plan, show="group", group_by=name, fields=[]) for name in dimensions}
    shown = [name for name in dimensions if any(name in item for item in page.objects)]
    values = await _values_in_whole(turn, selection, page, shown)
    # Where there are too many values to offer, one entry leads to all of them.
    while sum(map(len, values.values())) + len(shown) > _MOST_NARROWINGS:
        del values[max(values, key=lambda name: len(values[name]))]
    actions = []
    for name in shown:
        title = capitalised(spoken(object_type, name))
        if name not in values:
            actions.append(Action(label=f"{title}…", menu=_NARROW, plan=summaries[name]))
        elif len(values[name]) > 1:
            labels = await group_labels(turn, values[name])
            actions += [
                Action(
                    label=f"{title}: {labels[group]}", menu=_NARROW, plan=narrowed_plan(plan, filter_for(name, group))
                )
                for group in sorted(labels, key=lambda group: (group is None, fold(labels[group])))
            ]
    return actions + [
        Action(label=f"By {spoken(object_type, name)}", menu="Summary", plan=summaries[name]) for name in dimensions
    ]


async def _values_in_whole(turn: Turn, whole: Selection, page: Page, fields: list[str]) -> dict[str, list[Group]]:
    """The values of each field in the whole result; nothing if reading that would hold the answer up."""
    if not fields or page.count > min(_CHEAP_TO_READ_WHOLE, turn.settings.export_rows):
        return {}
    netbox, is_whole = turn.netbox, page.count == len(page.objects)
    items = page.objects if is_whole else await netbox.all(whole.type, whole.params, fields=fields)
    return {
        name: list(dict.fromkeys(group for item in items for group in groups_in(netbox, item[name]))) for name in fields
    }


def row_actions(reply: Reply, plan: Plan, page_size: int) -> list[Action]:
    """Paging, a row's details and the CSV, for any answer with rows."""
    actions = []
    if reply.offset:
        previous = plan.model_copy(update={"offset": max(0, reply.offset - page_size)})
        actions.append(Action(label="Previous", kind="page", plan=previous))
    if (end := reply.offset + len(reply.rows)) < (reply.total or 0):
        actions.append(Action(label="Next", kind="page", plan=plan.model_copy(update={"offset": end})))
    rows = [row for row in reply.rows if row.object][:_MOST_IN_MENU]
    targets = {row.object: name for row, name in zip(rows, distinct_names(rows), strict=True) if row.object}
    actions += [
        Action(label=name, menu="Details" if len(targets) > 1 else "", plan=card_plan(target))
        for target, name in targets.items()
        if not target.type.startswith(("core.", "extras."))
    ]
    if max(len(reply.rows), reply.total or 0) > 1:
        actions.append(Action(label="CSV", kind="export", plan=plan.model_copy(update={"offset": 0})))
    return actions
