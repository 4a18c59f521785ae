"""A diagram as a PNG. A mark is told by its words as well as by its colour."""

import io
import math
from dataclasses import dataclass
from itertools import pairwise

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.diagram.layout import Layout, Spot, lay_out
from bot.drawing import FAINT, FONT, INK, NO_COLOUR, PAPER, fitted, mixed
from orchestration.reply import Box, Diagram, Line, LineStyle, Mark

_SCALE = 2  # drawn larger and then reduced, since Pillow does not smooth lines
_MARGIN, _LEAST_WIDTH, _ROW_GAP = 40, 760, 62
_NARROWEST, _WIDEST, _PADDING = 130, 250, 14
_NAME, _DETAIL, _TITLE, _CAPTION = 26, 20, 38, 25  # type sizes
_NAME_HEIGHT, _DETAIL_HEIGHT, _CAPTION_HEIGHT = 31, 25, 33
_MOST_NAMES, _MOST_LOST_NAMES, _MOST_CAPTION_LINES = 5, 10, 4
_STEP = 4  # between the points that dashes are cut from
_RED, _STEEL = "#c62828", "#66727f"

Point = tuple[float, float]


@dataclass(frozen=True)
class _Look:
    fill: str
    edge: str
    ink: str


_LOST, _WEAKENED = _Look("#fde0dd", _RED, "#8e1b1b"), _Look("#fff4d6", "#d9a21b", "#6b4e00")
_MARKS: dict[Mark, _Look] = {
    "subject": _Look(INK, INK, "white"),
    "fails": _Look("#7f1313", "#4d0a0a", "white"),
    "goes down": _Look(_RED, "#8e1b1b", "white"),
    "cut off": _LOST,
    "partly lost": _LOST,
    "loses redundancy": _WEAKENED,
    "loses a supply": _WEAKENED,
}
_PLAIN = _Look("white", "#aab4c0", INK)
# Colour, dashes, and the legend's words.
_LINES: dict[LineStyle, tuple[str, tuple[int, int], str]] = {
    "link": (_STEEL, (1, 0), "link"),
    "management": ("#3f8fc4", (1, 2), "management"),
    "idle": ("#aab4c0", (3, 2), "not in service"),
    "lost": (_RED, (3, 2), "lost"),
}


class _Canvas:
    """Takes the picture's final units."""

    def __init__(self, width: float, height: float) -> None:
        self.image = Image.new("RGB", (round(width) * _SCALE, round(height) * _SCALE), PAPER)
        self._draw = ImageDraw.Draw(self.image)

    def text(self, at: Point, text: str, size: int, ink: str, room: float, anchor: str = "mm") -> None:
        font = _font(size * _SCALE)
        self._draw.text((at[0] * _SCALE, at[1] * _SCALE), fitted(text, font, round(room * _SCALE)), ink, font, anchor)

    def plate(self, middle: Point, size: Point, radius: float, fill: str, edge: str) -> None:
        corners = [(middle[axis] + side * size[axis] / 2) * _SCALE for side in (-1, 1) for axis in (0, 1)]
        self._draw.rounded_rectangle(corners, radius * _SCALE, fill, edge, 2 * _SCALE)

    def stroke(self, points: list[Point], style: LineStyle) -> None:
        colour, (on, off), _ = _LINES[style]
        steps = [(x * _SCALE, y * _SCALE) for x, y in _evenly(points)]
        for start in range(0, len(steps), on + off) if off else [0]:
            self._draw.line(steps[start : start + on + 1] if off else steps, colour, 3 * _SCALE, "curve")


def draw_diagram(diagram: Diagram) -> bytes:
    has_impact = any(box.mark not in (None, "subject") for box in diagram.boxes)
    layout = lay_out(diagram, [_width(box) for box in diagram.boxes])
    width = max(layout.width, _LEAST_WIDTH) + 2 * _MARGIN
    caption = _wrapped(diagram.caption, width - 2 * _MARGIN)
    top = 106 + len(caption) * _CAPTION_HEIGHT
    bands = _bands(diagram, layout, top)
    for spot in (spot for row in layout.rows for spot in row):
        spot.x += (width - layout.width) / 2
    styles = [style for style in _LINES if any(line.style == style for line in diagram.lines)]
    legend = styles if set(styles) - {"link"} else []
    bottom = max(end for _, end in bands.values()) + _MARGIN
    canvas = _Canvas(width, bottom + (44 if legend else 0))

    canvas.text((_MARGIN, 52), diagram.title, _TITLE, INK, width - 2 * _MARGIN, "lm")
    for index, text in enumerate(caption):
        canvas.text((_MARGIN, 98 + index * _CAPTION_HEIGHT), text, _CAPTION, FAINT, width - 2 * _MARGIN, "lm")
    courses = [_course(diagram, layout, route, bands) for route in layout.routes]
    drawn = sorted(zip(diagram.lines, courses, strict=True), key=lambda pair: pair[0].style == "lost")
    for line, course in drawn:
        canvas.stroke(course, line.style)
    for line, course in drawn:
        _draw_count(canvas, line, course)
    for spot in (spot for row in layout.rows for spot in row):
        if spot.box is not None:
            _draw_box(canvas, diagram.boxes[spot.box], spot, bands[spot.row][0], in_colour=not has_impact)
    _draw_legend(canvas, legend, bottom + 8)
    output = io.BytesIO()
    canvas.image.reduce(_SCALE).save(output, "PNG")
    return output.getvalue()


def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, size)


def _names(box: Box) -> list[str]:
    most = _MOST_LOST_NAMES if box.mark in ("fails", "goes down", "cut off") else _MOST_NAMES
    if len(box.names) <= most:
        return box.names
    return [*box.names[: most - 1], f"and {len(box.names) - most + 1:,} more"]


def _details(box: Box) -> list[str]:
    return [text for text in (None if box.mark == "subject" else box.mark, box.detail) if text]


def _width(box: Box) -> float:
    texts = [*((name, _font(_NAME)) for name in _names(box)), *((text, _font(_DETAIL)) for text in _details(box))]
    longest = max(font.getlength(fitted(text, font, _WIDEST)) for text, font in texts)
    return min(max(longest + 2 * _PADDING + 4, _NARROWEST), _WIDEST)


def _height(box: Box) -> float:
    return len(_names(box)) * _NAME_HEIGHT + len(_details(box)) * _DETAIL_HEIGHT + 18


def _bands(diagram: Diagram, layout: Layout, top: float) -> dict[int, tuple[float, float]]:
    """Each row's top and bottom. A gap that many lines cross is taller."""
    bands: dict[int, tuple[float, float]] = {}
    for row in layout.rows:
        top += _ROW_GAP / 3 if _has_arch(row) and not bands else 0
        bottom = top + max(_height(diagram.boxes[spot.box]) for spot in row if spot.box is not None)
        bands[row[0].row] = top, bottom
        top = bottom + _ROW_GAP + min(3 * sum(len(spot.below) for spot in row), _ROW_GAP)
    return bands


def _has_arch(row: list[Spot]) -> bool:
    return any(abs(row.index(other) - index) > 1 for index, spot in enumerate(row) for other in spot.beside)


def _course(diagram: Diagram, layout: Layout, route: list[Spot], bands: dict[int, tuple[float, float]]) -> list[Point]:
    first, last = route[0], route[-1]
    assert first.box is not None
    top = bands[first.row][0]
    if first.row == last.row:
        left, right = sorted(route, key=lambda spot: spot.x)
        row = next(row for row in layout.rows if left in row)
        if any(spot.box is not None for spot in row[row.index(left) + 1 : row.index(right)]):
            start, end = left.x + left.width / 3, right.x - right.width / 3
            return [
                (start + (end - start) * step / 24, top - 30 * math.sin(math.pi * step / 24) ** 0.5)
                for step in range(25)
            ]
        return [(left.x + left.width / 2, top + 36), (right.x - right.width / 2, top + 36)]
    points = [(_socket(first, route[1], first.below), top + _height(diagram.boxes[first.box]))]
    for upper, lower in pairwise(route):
        below_the_row = points[-1][0], bands[upper.row][1]
        points += _curve(below_the_row, (_socket(lower, upper, lower.above), bands[lower.row][0]))
    return points


def _socket(spot: Spot, towards: Spot, among: list[Spot]) -> float:
    """Lines leave a box side by side, in the order of their far ends."""
    step = min(22, spot.width * 0.7 / len(among))
    return spot.x + step * (sorted(among, key=lambda one: one.x).index(towards) - (len(among) - 1) / 2)


def _curve(start: Point, end: Point) -> list[Point]:
    """Nearly straight, so that crossing lines stay easy to follow, and rounded at its ends."""
    (x, y), (across, down) = start, (end[0] - start[0], end[1] - start[1])
    shares = [step / 24 for step in range(25)]
    return [(x + across * t * t * (3 - 2 * t), y + down * (t + 0.5 * t * (1 - t) * (1 - 2 * t))) for t in shares]


def _evenly(points: list[Point]) -> list[Point]:
    """The same line as points one step apart, to cut dashes from."""
    spaced, ahead = [], 0.0
    for start, end in pairwise(points):
        length = math.dist(start, end)
        while ahead < length:
            share = ahead / length
            spaced.append((start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share))
            ahead += _STEP
        ahead -= length
    return [*spaced, points[-1]]


def _draw_count(canvas: _Canvas, line: Line, course: list[Point]) -> None:
    if line.count > 1:
        points, text = _evenly(course), f"×{line.count}"
        middle, colour = points[len(points) // 2], _LINES[line.style][0]
        canvas.plate(middle, (_font(_DETAIL).getlength(text) + 12, 26), 12, PAPER, colour)
        canvas.text(middle, text, _DETAIL, INK, _WIDEST)


def _draw_box(canvas: _Canvas, box: Box, spot: Spot, top: float, *, in_colour: bool) -> None:
    """Roles lose their colours in an impact, where a red role would pass for a loss."""
    look = _MARKS[box.mark] if box.mark else _PLAIN
    if in_colour and not (box.mark or box.is_circuit):
        colour = ImageColor.getrgb(f"#{box.colour or NO_COLOUR}")
        look = _Look(f"rgb{mixed(colour, 255, 0.82)}", f"rgb{mixed(colour, 0, 0.15)}", INK)
    height, room = _height(box), spot.width - 2 * _PADDING
    canvas.plate((spot.x, top + height / 2), (spot.width, height), 34 if box.is_circuit else 8, look.fill, look.edge)
    y = top + 9
    for name in _names(box):
        canvas.text((spot.x, y + _NAME_HEIGHT / 2), name, _NAME, look.ink, room)
        y += _NAME_HEIGHT
    for detail in _details(box):
        canvas.text((spot.x, y + _DETAIL_HEIGHT / 2), detail, _DETAIL, look.ink if box.mark else "#52606d", room)
        y += _DETAIL_HEIGHT


def _draw_legend(canvas: _Canvas, styles: list[LineStyle], y: float) -> None:
    x: float = _MARGIN
    for style in styles:
        words = _LINES[style][2]
        canvas.stroke([(x, y), (x + 52, y)], style)
        canvas.text((x + 62, y), words, _DETAIL, FAINT, _WIDEST, "lm")
        x += 62 + _font(_DETAIL).getlength(words) + 30


def _wrapped(text: str, room: float) -> list[str]:
    font, lines = _font(_CAPTION), [""]
    for word in text.split():
        if font.getlength(f"{lines[-1]} {word}") > room and len(lines) < _MOST_CAPTION_LINES:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines
