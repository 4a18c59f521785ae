"""Earlier results as SQL tables.

An object's id is text such as `dcim.site:3`. A join therefore never matches objects of different types, and a
result's cells can be told to be objects however the SELECT names them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product, zip_longest
from typing import Any

from orchestration.errors import NotFound, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.attributes import CUSTOM, expand, fields_for, flattened, paths_of, value_of
from orchestration.objects.cells import full_label, label, nested_ref, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import name_field
from orchestration.reply import Cell, Reply
from orchestration.steps import Ref
from orchestration.text.wording import fold

Scalar = str | int | float | None


@dataclass
class Table:
    columns: list[str]
    rows: list[Sequence[Scalar]] = field(default_factory=list)
    refs: dict[str, Ref] = field(default_factory=dict)  # the objects behind the ids in `rows`
    labels: dict[tuple[str, Scalar], str] = field(default_factory=dict)  # of a column's choices
    lists: set[str] = field(default_factory=set)  # the columns that give some object more than one row
    reading: str = ""
    notes: list[str] = field(default_factory=list)

    def id_of(self, target: Ref | None) -> str | None:
        """The object's id in SQL. The table remembers what it stands for."""
        if target is None:
            return None
        self.refs.setdefault(object_id(target), target)
        return object_id(target)


def object_id(target: Ref) -> str:
    return f"{target.type}:{target.id}"


def column_name(title: str) -> str:
    """`site.region` as `site_region`, `Free (U)` as `free_u`."""
    return "_".join(re.findall(r"[^\W_]+", fold(title.replace(CUSTOM, "cf_").replace("%", " percent"))))


async def selection_table(netbox: NetBox, selection: Selection, paths: Sequence[str]) -> Table:
    """Every object of a fetch. A fact with several values gives a row for each."""
    object_type = netbox.schema.types[selection.type]
    naming = [name for name in (name_field(selection.type), "display") if name in object_type.fields]
    owner = ["device"] if "device" in object_type.fields and selection.type.startswith("dcim.") else []
    by_head: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_head[path.partition(".")[0]].append(path)
    table = Table(columns_of([path for group in by_head.values() for path in group]), reading=selection.reading)

    wanted = [*naming, *owner, *fields_for(object_type, paths)]
    async for items in netbox.pages(selection.type, selection.params, fields=list(dict.fromkeys(wanted))):
        for item in await expand(netbox, object_type, items, paths):
            own = table.id_of(Ref(type=selection.type, id=item["id"], label=full_label(item)))
            name = label(item) if item.get(name_field(selection.type), True) else None
            parts = [list(_spread(netbox, table, object_type, item, group)) for group in by_head.values()]
            table.lists |= {
                column_name(group[0]) for group, part in zip(by_head.values(), parts, strict=True) if part[1:]
            }
            table.rows += [(own, name, *(value for part in row for value in part)) for row in product(*parts)]
    return table


def reply_table(reply: Reply) -> Table:
    """The rows or groups of a report or a tool."""
    require_whole(reply)
    if reply.groups and not reply.rows:
        return Table(["name", "figure"], list(reply.groups.items()), reading=reply.reading, notes=reply.notes)
    titles = {column_name(title): title for row in reply.rows for title in row.cells}
    if any(row.object for row in reply.rows):
        titles.pop("id", None)  # the objects' own ids take that column
    else:
        titles.pop("", None)
    adds_ids = "id" not in titles
    table = Table(["id", *titles] if adds_ids else list(titles), reading=reply.reading, notes=reply.notes)
    for row in reply.rows:
        cells = [row.cells.get(title, Cell(text="")) for title in titles.values()]
        values = tuple((cell.text or None) if cell.number is None else cell.number for cell in cells)
        table.rows.append((table.id_of(row.object), *values) if adds_ids else values)
    return table


def require_whole(reply: Reply) -> None:
    """A later step must not take missing rows for an empty result."""
    if reply.kind == "not_found":
        raise NotFound(reply.headline)
    if not reply.rows and not reply.groups and reply.total != 0:
        raise Refused("That result has no rows for a later step to use. Make it the answer, or look at it.")
    if reply.rows and (reply.total or 0) > len(reply.rows):
        raise Refused(f"That result holds only {len(reply.rows):,} of its {reply.total:,} rows. Narrow it down first.")


def possible_paths(object_type: ObjectType, fields: Sequence[str], words: Collection[str]) -> list[str]:
    """The facts that a statement may mean: the fetch's `fields`, and any of its own words that names one."""
    paths: dict[str, str] = {}
    for name in (*fields, *sorted(words)):
        known = (path for path in (name.removesuffix("_id"), name) if paths_of(object_type, path))
        if (path := next(known, "id")) not in ("id", "name"):
            paths.setdefault(column_name(path), path)
    return list(paths.values())


def columns_of(paths: Sequence[str]) -> list[str]:
    return ["id", "name", *(column_name(path) + end for path in paths for end in ("", "_id"))]


def _spread(netbox: NetBox, table: Table, kind: ObjectType, item: Object, paths: list[str]) -> Iterator[list[Scalar]]:
    """One part of a row for each value. Paths through the same list stay side by side."""
    for values in zip_longest(*(flattened(value_of(netbox, kind, item, path)) or [None] for path in paths)):
        yield [
            scalar for path, value in zip(paths, values, strict=True) for scalar in _pair(netbox, table, path, value)
        ]


def _pair(netbox: NetBox, table: Table, path: str, value: Any) -> tuple[Scalar, Scalar]:
    """A value, and its id if it is an object."""
    match value:
        case {"value": stored, "label": shown}:
            table.labels[column_name(path), stored] = shown
            return stored, None
        case {"id": _}:
            return label(value), table.id_of(nested_ref(netbox, value))
        case bool():
            table.labels[column_name(path), int(value)] = text_of(value)
            return int(value), None
        case int() | float():
            return value, None
        case _:
            return text_of(value) or None, None
