"""The buttons under an answer. Each is a stored plan, so none needs a model."""

from typing import Any

from orchestration.netbox.client.netbox import NetBox, Page
from orchestration.objects.attributes import spoken
from orchestration.objects.cells import nested_ref, text_of
from orchestration.objects.relations import filter_name
from orchestration.reply import Action, Reply
from orchestration.steps import Fetch, Filter, Plan, card_plan
from orchestration.text.wording import capitalised

_DIMENSIONS = ("status", "role", "site", "type", "provider", "cluster", "manufacturer", "platform", "tenant", "vrf")
_MOST_IN_MENU = 20


def reshaped(plan: Plan, **changes: Any) -> Plan:
    """`plan` from its first row, with its answering fetch shown another way."""
    plain = {"group_by": None, "limit": None} | changes
    return Plan(steps=[*plan.steps[:-1], plan.answer.model_copy(update=plain)])


def narrowed_plan(plan: Plan, condition: Filter) -> Plan:
    assert isinstance(plan.answer, Fetch)
    return reshaped(plan, show="list", filters=[*plan.answer.filters, condition])


def list_actions(netbox: NetBox, plan: Plan, step: Fetch, page: Page) -> list[Action]:
    """Ways to narrow a list down, drawn from the rows in hand, and to summarise it."""
    if step.limit:
        return []
    object_type = netbox.schema.types[step.type]
    settled = {each.field for each in step.filters if len(each.values) == 1 and not each.negate}
    dimensions = [name for name in _DIMENSIONS if name not in settled]
    narrowing: dict[str, Filter] = {}
    for name in dimensions:
        values = {text_of(item[name]): item[name] for item in page.objects if isinstance(item.get(name), dict)}
        for text, value in values.items() if len(values) > 1 or page.count > len(page.objects) else ():
            if chosen := value.get("value") or nested_ref(netbox, value):
                narrowing[f"{capitalised(spoken(object_type, name))}: {text}"] = Filter(field=name, values=[chosen])
    narrow = [
        Action(label=text, menu="Narrow down", plan=narrowed_plan(plan, condition))
        for text, condition in list(narrowing.items())[:_MOST_IN_MENU]
    ]
    return narrow + [
        Action(
            label=f"By {spoken(object_type, name)}",
            menu="Summary",
            plan=reshaped(plan, show="group", group_by=name, fields=[]),
        )
        for name in dimensions
        if name in object_type.fields or (step.type == "dcim.device" and filter_name(object_type, name))
    ]


def row_actions(reply: Reply, plan: Plan, page_size: int) -> list[Action]:
    """Paging, a row's details and the CSV, for any answer with rows."""
    actions = []
    if reply.offset:
        previous = plan.model_copy(update={"offset": max(0, reply.offset - page_size)})
        actions.append(Action(label="Previous", kind="page", plan=previous))
    if (end := reply.offset + len(reply.rows)) < (reply.total or 0):
        actions.append(Action(label="Next", kind="page", plan=plan.model_copy(update={"offset": end})))
    targets = dict.fromkeys(row.object for row in reply.rows[:_MOST_IN_MENU] if row.object)
    actions += [
        Action(label=target.label, menu="Details" if len(targets) > 1 else "", plan=card_plan(target))
        for target in targets
        if not target.type.startswith(("core.", "extras."))
    ]
    if max(len(reply.rows), reply.total or 0) > 1:
        actions.append(Action(label="CSV", kind="export", plan=plan.model_copy(update={"offset": 0})))
    return actions
