"""Rows as a CSV file that a spreadsheet opens as text."""

import csv
import io
from dataclasses import dataclass

from orchestration.reply import Row

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class CsvFile:
    name: str
    content: bytes
    rows: int


def safe_cell(text: str) -> str:
    return "'" + text if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_file(name: str, rows: list[Row]) -> CsvFile:
    columns = list(dict.fromkeys(column for row in rows for column in row.cells))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writerow({column: safe_cell(column) for column in columns})
    for row in rows:
        writer.writerow({column: safe_cell(cell.text) for column, cell in row.cells.items()})
    # Excel reads accents wrongly without the byte order mark.
    return CsvFile(f"{name}.csv", text.getvalue().encode("utf-8-sig"), len(rows))
