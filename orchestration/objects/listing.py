"""Objects as table rows: the columns that an engineer expects of each type."""

from collections.abc import Sequence

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.attributes import fact_cell, fields_for, paths_of, title_of
from orchestration.objects.cells import full_label, label
from orchestration.objects.type_names import name_field
from orchestration.reply import Cell, Row
from orchestration.steps import Ref

_COLUMNS = {
    "dcim.device": "status role site rack device_type primary_ip",
    "dcim.site": "status region tenant facility",
    "dcim.rack": "site location status role u_height",
    "dcim.interface": "device type enabled link_peers description",
    "dcim.cable": "a_terminations b_terminations type status",
    "dcim.devicetype": "manufacturer part_number u_height",
    "dcim.module": "device module_type status serial",
    "dcim.powerfeed": "power_panel rack status voltage amperage",
    "virtualization.virtualmachine": "status cluster device primary_ip vcpus memory",
    "virtualization.cluster": "type group status tenant",
    "ipam.ipaddress": "status vrf assigned_object dns_name",
    "ipam.prefix": "status vrf scope site vlan role description",
    "ipam.vlan": "vid status site group role",
    "circuits.circuit": "provider type status site commit_rate",
    "tenancy.contact": "title phone email",
}
_USUAL = "device virtual_machine object contact assigned_object status type role site rack group tenant description"
_MOST_COLUMNS = 5


def usual_columns(object_type: ObjectType) -> list[str]:
    """The columns after the name."""
    if object_type.name not in _COLUMNS:
        return [name for name in _USUAL.split() if name in object_type.fields][:_MOST_COLUMNS]
    names = [name for name in _COLUMNS[object_type.name].split() if paths_of(object_type, name)]
    if "scope" in names:  # it shows the site already
        return [name for name in names if name != "site"]
    return names


def list_fields(object_type: ObjectType, columns: Sequence[str] | None = None) -> list[str]:
    """The fields that `object_rows` reads."""
    own = name_field(object_type.name)
    naming = [name for name in (own, "display") if name in object_type.fields]
    if own != "label":  # only a label is so often blank that `display` is needed beside it
        naming = naming[:1]
    return fields_for(object_type, [*naming, *(usual_columns(object_type) if columns is None else columns)])


def object_rows(
    netbox: NetBox, object_type: ObjectType, items: Sequence[Object], columns: Sequence[str] | None = None
) -> list[Row]:
    own = name_field(object_type.name)
    heading = title_of(object_type, own) if own in object_type.fields else "Name"
    names = usual_columns(object_type) if columns is None else columns
    titles = {name: title_of(object_type, name) for name in names if name != own}
    rows = []
    for item in items:
        name = label(item) if item.get(own, True) or "display" in item else f"unnamed #{item['id']}"
        cells = {heading: Cell(text=name, link=netbox.link(object_type.name, item["id"]))}
        cells |= {title: fact_cell(netbox, object_type, item, field) for field, title in titles.items()}
        whole_name = full_label(item) if item.get(own) else name
        rows.append(Row(object=Ref(type=object_type.name, id=item["id"], label=whole_name), cells=cells))
    return rows
