"""NetBox's values as labels, references and cells."""

import json
from typing import Any

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.reply import Cell
from orchestration.steps import Ref
from orchestration.text.wording import counted, figure

_NAME_FIELDS = ("name", "address", "prefix", "cid", "model", "ssid", "mac_address", "label", "username", "display")
_OWNER_FIELDS = ("device", "virtual_machine")


def label(item: Object) -> str:
    """An object's own name. NetBox's `display` adds asset tags and labels, so it is the last resort."""
    return next((str(item[name]) for name in _NAME_FIELDS if item.get(name)), f"#{item.get('id')}")


def full_label(item: Object) -> str:
    """The label, after its device's or VM's where the object is part of one: `sw01 Ethernet1`."""
    owners = [label(item[name]) for name in _OWNER_FIELDS if isinstance(item.get(name), dict)]
    is_part = "/virtual-machines/" not in item.get("url", "") and "vcpus" not in item
    return " ".join([*owners[:1], label(item)]) if is_part else label(item)


def ref(object_type: str, item: Object) -> Ref:
    return Ref(type=object_type, id=item["id"], label=label(item))


def nested_ref(netbox: NetBox, item: Object) -> Ref | None:
    """A reference to an object nested in another, whose type only its `url` gives."""
    object_type = netbox.type_of(item)
    return Ref(type=object_type, id=item["id"], label=full_label(item)) if object_type else None


def ref_cell(netbox: NetBox, target: Ref) -> Cell:
    return Cell(text=target.label, link=netbox.link(target.type, target.id))


def text_of(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return str(int(value) if value.is_integer() else value)
        case list():
            return ", ".join(map(text_of, value))
        case {"value": _, "label": choice}:
            return str(choice)
        case {"id": _}:
            return full_label(value)
        case dict():
            return json.dumps(value, ensure_ascii=False) if value else ""
        case _:
            return str(value)


def cell(netbox: NetBox, value: Any) -> Cell:
    """Any field's value, linked if it is an object."""
    if isinstance(value, dict) and "id" in value and (target := nested_ref(netbox, value)):
        return ref_cell(netbox, target)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return Cell(text=text_of(value), number=value if is_number else None)


def number_cell(number: float, unit: str = "") -> Cell:
    return Cell(text=figure(number) + unit, number=number)


def dig(item: Any, path: str) -> Any:
    """The value at a dotted path, or None. A list on the way gives a list."""
    for index, name in enumerate(names := path.split(".")):
        if isinstance(item, list):
            return [dig(member, ".".join(names[index:])) for member in item]
        item = item.get(name) if isinstance(item, dict) else None
    return item


def count_of(count: int, object_type: ObjectType) -> str:
    return counted(count, object_type.singular, object_type.plural)
