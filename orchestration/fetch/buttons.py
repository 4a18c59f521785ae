"""The buttons under an answer. Each is a stored plan, so none needs a model."""

from typing import Any

from orchestration.netbox.client.netbox import NetBox, Page
from orchestration.netbox.schema.types import Schema
from orchestration.objects.attributes import spoken
from orchestration.objects.cells import nested_ref, text_of
from orchestration.objects.relations import filter_name, link_field
from orchestration.reply import Action, Reply
from orchestration.steps import Fetch, Filter, Plan, Ref, card_plan, list_plan, report_plan
from orchestration.text.wording import capitalised

_DIMENSIONS = ("status", "role", "site", "type", "provider", "cluster", "manufacturer", "platform", "tenant", "vrf")
_MOST_IN_MENU = 20
_RELATED = "Related"

# The first two reports of a type are buttons; the rest share a menu with the related types.
_REPORTS = {
    "dcim.device": "neighbours impact changes contacts free_ports journal",
    "dcim.interface": "trace impact changes",
    "dcim.cable": "trace impact changes",
    "dcim.site": "summary contacts changes audit",
    "dcim.rack": "elevation utilisation summary free_units impact changes",
    "dcim.powerfeed": "utilisation impact trace changes",
    "dcim.powerpanel": "impact changes",
    "tenancy.tenant": "summary contacts changes",
    "circuits.circuit": "trace impact contacts changes journal",
    "ipam.prefix": "utilisation free_addresses free_prefixes changes",
    "ipam.iprange": "utilisation free_addresses changes",
    "ipam.aggregate": "utilisation free_prefixes changes",
    "ipam.vlangroup": "utilisation free_vlans changes",
}
_REPORT_LABELS = {
    "free_addresses": "Next free address",
    "free_prefixes": "Free prefixes",
    "free_vlans": "Next free VLAN",
    "free_units": "Free units",
    "free_ports": "Free ports",
    "impact": "What depends on it",
}
_PARTS = {
    "dcim.device": "dcim.interface ipam.ipaddress virtualization.virtualmachine dcim.module",
    "virtualization.virtualmachine": "virtualization.vminterface ipam.ipaddress",
    "virtualization.cluster": "virtualization.virtualmachine dcim.device",
    "dcim.interface": "ipam.ipaddress",
    "dcim.site": "dcim.device dcim.rack ipam.prefix ipam.vlan circuits.circuit virtualization.virtualmachine",
    "dcim.region": "dcim.site dcim.device",
    "dcim.rack": "dcim.device dcim.powerfeed",
    "dcim.powerpanel": "dcim.powerfeed",
    "tenancy.tenant": "dcim.site dcim.device ipam.prefix circuits.circuit virtualization.virtualmachine",
    "circuits.provider": "circuits.circuit",
    "ipam.vrf": "ipam.prefix ipam.ipaddress",
    "ipam.vlan": "ipam.prefix dcim.interface",
    "ipam.vlangroup": "ipam.vlan",
    "ipam.role": "ipam.prefix ipam.vlan",
}


def reshaped(plan: Plan, **changes: Any) -> Plan:
    """`plan` from its first row, with its answering fetch shown another way."""
    plain = {"group_by": None, "limit": None} | changes
    return Plan(steps=[*plan.steps[:-1], plan.answer.model_copy(update=plain)])


def narrowed_plan(plan: Plan, condition: Filter) -> Plan:
    assert isinstance(plan.answer, Fetch)
    return reshaped(plan, show="list", filters=[*plan.answer.filters, condition])


def object_actions(schema: Schema, target: Ref) -> list[Action]:
    actions = [
        Action(label=_REPORT_LABELS.get(name, capitalised(name)), plan=report_plan(name, target))
        for name in _REPORTS.get(target.type, "changes").split()
    ]
    parts = [
        Action(label=capitalised(part.plural), plan=list_plan(part.name, Filter(field=field, values=[target])))
        for name in _PARTS.get(target.type, "dcim.device").split()
        if (part := schema.types.get(name)) and (field := link_field(schema, part, target.type))
    ]
    ordered = [*actions[:2], *parts, *actions[2:]]
    return [*ordered[:3], *(action.model_copy(update={"menu": _RELATED}) for action in ordered[3:])]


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
