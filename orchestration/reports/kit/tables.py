"""Tables that fit a phone."""

from collections.abc import Sequence

from orchestration.reply import Row


def without_empty_columns(rows: Sequence[Row]) -> list[Row]:
    filled = {title for row in rows for title, cell in row.cells.items() if cell.text}
    return [
        Row(object=row.object, cells={title: cell for title, cell in row.cells.items() if title in filled})
        for row in rows
    ]
