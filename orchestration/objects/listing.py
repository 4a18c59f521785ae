"""Objects as table rows: the columns that an engineer expects of each type."""

import re
from collections import defaultdict
from collections.abc import Sequence

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.attributes import fact_cell, facts_in, fields_for, paths_of, spoken, title_of
from orchestration.objects.cells import full_label
from orchestration.objects.description import plain_columns
from orchestration.objects.descriptions import description_of
from orchestration.objects.type_names import name_field
from orchestration.reply import Cell, Row
from orchestration.steps import Ref
from orchestration.text.wording import shortened

_FACT_IN_NAME = re.compile(r"\{(.+?)\}")
_PLACE_TITLES = ("Site", "Scope", "VRF", "Device", "VM", "Host")
_LONGEST_DETAIL = 60


def usual_columns(object_type: ObjectType) -> list[str]:
    """The columns after the name."""
    return facts_in(object_type, description_of(object_type.name).columns or " ".join(plain_columns(object_type)))


def fuller_facts(object_type: ObjectType, names: Sequence[str]) -> list[str]:
    """`names`, with all of a port's MAC addresses for just its primary one, and the like."""
    fuller = {
        name: other for name, other in description_of(object_type.name).fuller.items() if paths_of(object_type, other)
    }
    return list(dict.fromkeys(fuller.get(name, name) for name in names))


def has_own_name(object_type: ObjectType) -> bool:
    return name_field(object_type.name) in object_type.fields


def list_fields(object_type: ObjectType, columns: Sequence[str] | None = None) -> list[str]:
    """The fields that `object_rows` and `whole_name` read."""
    naming = [name_field(object_type.name)] if has_own_name(object_type) else []
    naming += _facts_in_name(object_type)
    naming += [
        name for name in ("display", "fqdn") if name in object_type.fields and (object_type.plugin or not naming)
    ]
    return fields_for(object_type, [*naming, *(usual_columns(object_type) if columns is None else columns)])


def whole_name(netbox: NetBox, object_type: ObjectType, item: Object) -> str:
    """An object's name with its device's, or what it is if it has none."""
    called = description_of(object_type.name).called
    if item.get(name_field(object_type.name)) or not called:
        return full_label(item)

    def fact(slot: re.Match[str]) -> str:
        texts = (fact_cell(netbox, object_type, item, name).text for name in facts_in(object_type, slot[1]))
        return next(texts, "") or "nothing"

    return _FACT_IN_NAME.sub(fact, called)


def object_rows(
    netbox: NetBox, object_type: ObjectType, items: Sequence[Object], columns: Sequence[str] | None = None
) -> list[Row]:
    own = name_field(object_type.name)
    names = usual_columns(object_type) if columns is None else columns
    titles = {name: title_of(object_type, name) for name in names if name != own}
    in_name = _facts_in_name(object_type)
    columns_name_it = bool(in_name) and titles.keys() >= set(in_name)
    rows = []
    for item in items:
        name = whole_name(netbox, object_type, item)
        if item.get(own):
            cells = {title_of(object_type, own): Cell(text=str(item[own]))}
        elif has_own_name(object_type):
            cells = {
                title_of(object_type, own): Cell(text=f"no {spoken(object_type, own)}" if columns_name_it else name)
            }
        else:
            cells = {} if columns_name_it else {"Name": Cell(text=name)}
        cells |= {title: fact_cell(netbox, object_type, item, field) for field, title in titles.items()}
        next(iter(cells.values())).link = netbox.link(object_type.name, item["id"])
        rows.append(Row(object=Ref(type=object_type.name, id=item["id"], label=name), cells=cells))
    return rows


def distinct_names(rows: Sequence[Row]) -> list[str]:
    """A name for the object of each row, with what tells it from a namesake: `ups-01 (Lisbon)`."""
    namesakes: dict[str, dict[Ref, Row]] = defaultdict(dict)
    for row in rows:
        if row.object:
            namesakes[row.object.label].setdefault(row.object, row)
    names: dict[Ref | None, str] = {}
    for name, alike in namesakes.items():
        details = _differences(alike)
        names |= {target: f"{name} ({details[target]})" if len(alike) > 1 else name for target in alike}
    return [names.get(row.object, "") for row in rows]


def _differences(alike: dict[Ref, Row]) -> dict[Ref, str]:
    titles = dict.fromkeys(title for row in alike.values() for title in row.cells)
    for title in sorted(titles, key=lambda title: title not in _PLACE_TITLES):
        texts = {target: row.cells[title].text if title in row.cells else "" for target, row in alike.items()}
        if len(set(texts.values())) == len(alike):
            return {target: shortened(text, _LONGEST_DETAIL) or f"no {title}" for target, text in texts.items()}
    return {target: f"id {target.id}" for target in alike}


def _facts_in_name(object_type: ObjectType) -> list[str]:
    return facts_in(object_type, " ".join(_FACT_IN_NAME.findall(description_of(object_type.name).called)))
