"""The buttons under one object's card: the reports that apply to it, and the objects that it holds."""

from orchestration.netbox.schema.types import Schema
from orchestration.objects.relations import link_field
from orchestration.reply import Action
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Filter, Ref, list_plan, report_plan
from orchestration.text.wording import capitalised

_RELATED = "Related"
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


def card_buttons(schema: Schema, target: Ref) -> list[Action]:
    """The first two reports and the first list are buttons. The rest share a menu."""
    reports = [
        Action(label=spec.button.label, plan=report_plan(spec.name, target))
        for spec in REPORTS.values()
        if spec.button and (spec.button.on is None or target.type in spec.button.on)
    ]
    lists = [
        Action(label=capitalised(part.plural), plan=list_plan(part.name, Filter(field=field, values=[target])))
        for name in _PARTS.get(target.type, "dcim.device").split()
        if (part := schema.types.get(name)) and (field := link_field(schema, part, target.type))
    ]
    ordered = [*reports[:2], *lists, *reports[2:]]
    return [*ordered[:3], *(action.model_copy(update={"menu": _RELATED}) for action in ordered[3:])]
