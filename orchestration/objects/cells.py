"""NetBox's values as labels, references and cells."""

from typing import Any

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.reply import Cell
from orchestration.steps import Ref
from orchestration.text.wording import counted, figure

_NAME_FIELDS = ("name", "address", "prefix", "cid", "model", "ssid", "mac_address", "label", "username")
_OWNER_FIELDS = ("device", "virtual_machine")
_REMARK = "_remark"


def label(item: Object) -> str:
    """An object's own name. NetBox's `display` adds asset tags and labels, so it is the last resort."""
    if item.get("fqdn"):  # then the name is only its first part
        return str(item.get("display") or item["fqdn"])
    for name in _NAME_FIELDS:
        if item.get(name):
            return str(item[name])
    if item.get("asn"):
        return f"AS{item['asn']}"
    display = str(item.get("display") or f"#{item.get('id')}")
    return display.removesuffix(f" ({item['id']})") if "/dcim/modules/" in item.get("url", "") else display


def full_label(item: Object) -> str:
    """The label, after its device's or VM's where the object is part of one: `sw01 Ethernet1`."""
    if item.keys().isdisjoint(_OWNER_FIELDS):
        return label(item)
    owners = [label(item[name]) for name in _OWNER_FIELDS if isinstance(item.get(name), dict)]
    url = item.get("url", "")
    is_part = "/virtual-machines/" not in url and "/api/plugins/" not in url and "vcpus" not in item
    return " ".join([*owners[:1], label(item)]) if is_part else label(item)


def ref(object_type: str, item: Object) -> Ref:
    return Ref(type=object_type, id=item["id"], label=label(item))


def nested_ref(netbox: NetBox, item: Object) -> Ref | None:
    """A reference to an object nested in another, whose type only its `url` gives."""
    object_type = netbox.type_of(item)
    return Ref(type=object_type, id=item["id"], label=full_label(item)) if object_type else None


def ref_cell(netbox: NetBox, target: Ref) -> Cell:
    return Cell(text=target.label, link=netbox.link(target.type, target.id))


def with_remark(item: Object, remark: str) -> Object:
    """An object that is shown with a few words in brackets after its name."""
    return item | {_REMARK: remark} if remark else item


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
        case {"object_type": _, "object": target}:  # a cable's end
            return text_of(target)
        case {"id": _}:
            return f"{full_label(value)} ({value[_REMARK]})" if _REMARK in value else full_label(value)
        case dict():
            return "; ".join(f"{key}: {_bracketed(each)}" for key, each in value.items())
        case _:
            return str(value)


def _bracketed(value: Any) -> str:
    return f"({text_of(value)})" if isinstance(value, dict) and "id" not in value else text_of(value)


def cell(netbox: NetBox, value: Any) -> Cell:
    """Any field's value, linked if it is one object."""
    match value:
        case [only] | {"object_type": _, "object": only} if isinstance(only, dict):
            return cell(netbox, only)
        case {"id": _} if target := nested_ref(netbox, value):
            return Cell(text=text_of(value), link=netbox.link(target.type, target.id))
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


def objects_in(value: Any) -> list[Object]:
    """A field's nested objects, whether it holds one, several or none."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def count_of(count: int, object_type: ObjectType) -> str:
    return counted(count, object_type.singular, object_type.plural)
