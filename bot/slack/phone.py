"""Orders a message's blocks so that what one acts on is in a phone's first screen."""

import math
from collections.abc import Sequence

from bot.slack.blocks import Json

_LINES_ABOVE_BUTTONS = 19  # a small phone shows about 24 lines of a message
_LINE_WIDTH, _CELL_WIDTH = 38, 30  # characters
_ROW_PADDING = 0.3  # lines


def first_screen_first(
    headline: Json, details: Sequence[list[Json]], caveats: list[Json], buttons: list[Json]
) -> list[Json]:
    """The headline, the details that fit, the caveats and the buttons, and then the other details."""
    above, below = [headline], list(details)
    while below and _height([*above, *below[0], *caveats]) <= _LINES_ABOVE_BUTTONS:
        above += below.pop(0)
    return [*above, *caveats, *buttons, *(block for detail in below for block in detail)]


def _height(blocks: list[Json]) -> float:
    """In lines, roughly."""
    return sum(map(_lines_of, blocks))


def _lines_of(block: Json) -> float:
    match block:
        case {"type": "table", "rows": rows}:
            return sum(max(_wrapped(cell, _CELL_WIDTH) for cell in row) + _ROW_PADDING for row in rows)
        case {"type": "data_visualization", "chart": chart}:
            return len(chart["axis_config"]["categories"]) + 2
        case {"type": "rich_text"}:
            return _wrapped(block, _LINE_WIDTH)
        case _:
            return 1


def _wrapped(text_or_cell: Json, width: int) -> int:
    elements = text_or_cell["elements"][0]["elements"] if "elements" in text_or_cell else [text_or_cell]
    text = "".join(element.get("text", "") for element in elements)
    return sum(math.ceil(len(line) / width) or 1 for line in text.split("\n"))
