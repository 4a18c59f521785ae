"""Rows as a CSV file that a spreadsheet opens as text."""

import csv
import io
from collections.abc import AsyncIterator
from dataclasses import dataclass

from orchestration.objects.cells import text_of
from orchestration.reply import Cell, Row
from orchestration.text.masking import safe_cell


@dataclass(frozen=True)
class CsvFile:
    name: str
    content: bytes
    rows: int
    notes: tuple[str, ...] = ()  # what the file leaves out, to be shown beside it


async def csv_file(name: str, batches: AsyncIterator[list[Row]]) -> CsvFile:
    """The first batch's rows give the columns."""
    text, count = io.StringIO(), 0
    writer, columns = csv.writer(text), []
    async for rows in batches:
        if not count:
            columns = list(dict.fromkeys(column for row in rows for column in row.cells))
            writer.writerow(map(safe_cell, columns))
        writer.writerows([_written(row.cells.get(column)) for column in columns] for row in rows)
        count += len(rows)
    # Excel reads accents wrongly without the byte order mark.
    return CsvFile(f"{name}.csv", text.getvalue().encode("utf-8-sig"), count)


def _written(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return safe_cell(cell.text) if cell.number is None else text_of(cell.number)
