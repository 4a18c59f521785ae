"""A computed table as an answer, or as the values of a later step's filter."""

import re
from collections import Counter
from dataclasses import replace

from orchestration.compute.tables import Scalar, Table, column_name
from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.names.entries import distinct_labels
from orchestration.objects.cells import count_of, number_cell, ref_cell
from orchestration.reply import NO_GROUP, Cell, Reply, Row
from orchestration.steps import Compute, Ref, Value
from orchestration.text.wording import capitalised, counted, figure, listed, shortened

_NAMED_IN_HEADLINE = 4
_LONGEST_TITLE = 40
_LONGEST_HEADLINE = 200
_SELECTS_A_COUNT = re.compile(r"\s*select\s+count\([^()]*\)[\w\s]+\bfrom\b", re.IGNORECASE)


async def computed_reply(turn: Turn, step: Compute, table: Table) -> Reply:
    """All of the rows; the caller pages them."""
    kept = [index for index in range(len(table.columns)) if not _repeats_a_name(table, index)]
    table = replace(
        table, columns=[table.columns[i] for i in kept], rows=[[row[i] for i in kept] for row in table.rows]
    )
    is_one_count = len(table.rows) == 1 and len(table.columns) == 1 and _SELECTS_A_COUNT.match(step.sql)
    if step.show == "group":
        reply = await _groups(turn, table)
    elif step.show == "count" or is_one_count:
        reply = _count(turn, table)
    else:
        reply = await _rows(turn, table)
    return reply.model_copy(update={"reading": table.reading, "notes": table.notes})


def column_values(table: Table, column: str) -> list[Value]:
    names = [column_name(name) for name in table.columns]
    wanted = column_name(column)
    found = [name for name in (f"{wanted}_id", wanted) if name in names] or (names if len(names) == 1 else [])
    if not found:
        raise Refused(f"That result has no column “{column}”. It has {listed(table.columns, most=30)}.")
    values = dict.fromkeys(row[names.index(found[0])] for row in table.rows)
    return [table.refs.get(str(value), value) for value in values if value is not None]


def _count(turn: Turn, table: Table) -> Reply:
    if len(table.rows) == 1 and len(table.columns) == 1 and isinstance(total := table.rows[0][0], int):
        return Reply(headline=f"{_title(table, 0)}: {total:,}.", total=total)
    if any(isinstance(value, int | float) for row in table.rows for value in row):
        raise Refused("For `show: count`, select one count, or the ids to count. For figures, use `show: list`.")
    return Reply(headline=f"{_how_many(turn, table)}.", total=len(table.rows))


async def _groups(turn: Turn, table: Table) -> Reply:
    figures = [row[-1] or 0 for row in table.rows]
    if figures and (len(table.columns) != 2 or any(isinstance(value, str) for value in figures)):
        raise Refused("For `show: group`, select exactly two columns: the group, then its figure.")
    names = await _names(turn, table, 0)
    labels = [names.get(str(row[0])) or _cell(turn, table, 0, row[0]).text or NO_GROUP for row in table.rows]
    if len(set(labels)) < len(labels):
        raise Refused("Two rows have the same group. Group by the `_id` column and select that.")
    numbers = [int(value) if float(value).is_integer() else round(float(value), 2) for value in figures]
    headline = f"{_title(table, 1)} by {_title(table, 0).lower()}." if labels else "Nothing matches."
    return Reply(headline=headline, groups=dict(zip(labels, numbers, strict=True)))


async def _rows(turn: Turn, table: Table) -> Reply:
    own = _object_column(table)
    titles: dict[int, str] = {}
    for index in range(len(table.columns)):
        title = _title(table, index, turn)
        titles[index] = f"{title} {index + 1}" if title in titles.values() else title
    names = await _names(turn, table, own) if own is not None else {}
    rows = [
        Row(
            object=None if own is None else table.refs[str(row[own])],
            cells={title: _cell(turn, table, index, row[index]) for index, title in titles.items()},
        )
        for row in table.rows
    ]
    if own is not None:
        for row, values in zip(rows, table.rows, strict=True):
            row.cells[titles[own]].text = names[str(values[own])]
    if len(rows) == 1 and (own is None or len(titles) > 1):
        facts = " · ".join(f"{title}: {cell.text or 'none'}" for title, cell in rows[0].cells.items())
        headline = shortened(facts, _LONGEST_HEADLINE)
    elif own is not None and len(rows) <= _NAMED_IN_HEADLINE:
        headline = f"{_how_many(turn, table)}: {listed(names.values())}."
    else:
        headline = f"{_how_many(turn, table)}."
    if len(rows) == 1 and own is None and all(cell.number is not None for cell in rows[0].cells.values()):
        return Reply(headline=headline)
    subjects = [table.refs[str(value)] for value in table.rows[0] if value in table.refs] if len(rows) == 1 else []
    return Reply(headline=headline, rows=rows, total=len(rows), subjects=subjects)


def _how_many(turn: Turn, table: Table) -> str:
    own = _object_column(table)
    types = {table.refs[str(row[own])].type for row in table.rows} if own is not None else set()
    if len(types) == 1:
        return count_of(len(table.rows), turn.netbox.schema.types[types.pop()])
    return counted(len(table.rows), "result") if table.rows else "Nothing matches"


def _object_column(table: Table) -> int | None:
    """The first column in which each row has an object of its own."""
    for index in range(len(table.columns)):
        values = [row[index] for row in table.rows]
        if values and all(value in table.refs for value in values):
            return index if len(set(values)) == len(values) else None
    return None


def _repeats_a_name(table: Table, index: int) -> bool:
    """An id is shown as its object's name, so `id, name` needs one column."""

    def name_in(value: Scalar) -> Scalar:
        return table.refs[str(value)].label if value in table.refs else None

    return any(row[index] for row in table.rows) and any(
        all(name_in(row[other]) == row[index] for row in table.rows) for other in range(len(table.columns))
    )


async def _names(turn: Turn, table: Table, index: int) -> dict[str, str]:
    """The name of each object in a column, qualified where two share one."""
    refs = {str(row[index]): table.refs[str(row[index])] for row in table.rows if row[index] in table.refs}
    names = {key: ref.label for key, ref in refs.items()}
    counts = Counter(names.values())
    namesakes: dict[str, dict[str, Ref]] = {}
    for key, ref in refs.items():
        if counts[ref.label] > 1:
            namesakes.setdefault(ref.type, {})[key] = ref
    for group in namesakes.values():
        entries = await turn.directory.by_ref(list(group.values()))
        names |= dict(zip(group, distinct_labels(turn.netbox, entries), strict=True))
    return names


def _cell(turn: Turn, table: Table, index: int, value: Scalar) -> Cell:
    if target := table.refs.get(str(value)):
        return ref_cell(turn.netbox, target)
    if choice := table.labels.get((table.columns[index], value)):
        return Cell(text=choice)
    if isinstance(value, float):
        return number_cell(value)
    if isinstance(value, int):
        return Cell(text=str(value) if table.columns[index] in ("vid", "asn") else figure(value), number=value)
    return Cell(text=value or "")


def _title(table: Table, index: int, turn: Turn | None = None) -> str:
    name = table.columns[index]
    if name == "id" and turn and table.rows and (target := table.refs.get(str(table.rows[0][index]))):
        return capitalised(turn.netbox.schema.types[target.type].singular)
    words = re.findall(r"[^\W_]+", re.sub(r"\b\w+\.|_id\b|^cf_", "", "name" if name == "id" else name))
    return capitalised(shortened(" ".join(words), _LONGEST_TITLE)) or "Value"
