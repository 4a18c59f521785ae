"""A `Reply` as a Slack message. Pure functions: whatever the reply holds, the result is within Slack's limits."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

from bot.layout import filled_cells, remarks, rows_shown
from bot.slack.blocks import Json, Line, context, is_link, person, plain, rich_text, section, words
from bot.slack.controls import Controls
from bot.slack.phone import first_screen_first
from bot.slack.text import escaped
from orchestration.reply import Cell, Reply, Section
from orchestration.text.wording import counted, figure, shortened

T = TypeVar("T")

PAGE_ROWS = 10
PREFACE, HEADLINE, PROGRESS = "preface", "headline", "progress"  # how those blocks' ids start

_MOST_JSON = 12_000  # Slack has refused blocks of about 13,200 characters
_MOST_CELL_TEXT = 10_000
_MOST_TEXT = 3_000
_BOLD_UP_TO = 120
_BAR_WIDTH = 10
_CHART_FROM, _CHART_POINTS, _CHART_LABEL = 6, 12, 20
_NOTHING = "–"
_CUT_NOTICE = "This is too long for one message. The whole answer follows as a file."


@dataclass(frozen=True)
class Content:
    """One form of a message. Beside blocks, the text is for notifications and screen readers."""

    text: str
    blocks: list[Json]
    whole: bool = True  # False if part of the reply is left out

    @property
    def body(self) -> Json:
        # `parse` stops Slack from making links of NetBox's text.
        manner = {"parse": "none", "unfurl_links": False, "unfurl_media": False}
        return {"text": self.text, "blocks": self.blocks} | manner


@dataclass(frozen=True)
class _Room:
    text: int  # characters of a fact, line or note
    cell: int
    lines: int  # of one list
    rows: int
    columns: int
    linked_columns: int
    options: int


# Tried in turn. Links go first, then text, then columns; a page of rows survives them all.
_ROOMS = (
    _Room(text=2000, cell=200, lines=40, rows=50, columns=20, linked_columns=20, options=100),
    _Room(text=2000, cell=120, lines=40, rows=50, columns=20, linked_columns=1, options=60),
    _Room(text=1000, cell=60, lines=25, rows=25, columns=12, linked_columns=1, options=40),
    _Room(text=300, cell=40, lines=12, rows=PAGE_ROWS, columns=8, linked_columns=1, options=15),
    _Room(text=150, cell=30, lines=5, rows=PAGE_ROWS, columns=4, linked_columns=0, options=5),
)


def render(reply: Reply, topic: str = "", preface: Json | None = None, *, markable: bool = False) -> list[Content]:
    """The forms to offer Slack, richest first. The last is bare text."""
    lead = [preface | {"block_id": f"{PREFACE}:{reply.id}"}] if preface else []
    full = full_text(reply)
    is_whole = len(escaped(full)) <= _MOST_TEXT
    text = full if is_whole else f"{_fitted(full, _MOST_TEXT - 100)}\n{_CUT_NOTICE}"
    summary = escaped(_fitted(reply.text, _MOST_TEXT)) or _NOTHING
    controls = Controls(reply, topic)
    markable = markable and bool(reply.id) and reply.kind not in ("clarify", "error")
    thumbs, plain_thumbs = ([controls.thumbs()], [controls.plain_thumbs()]) if markable else ([], [])
    forms = []
    for room in _ROOMS:
        layout = _Layout(reply, room)
        buttons = controls.blocks(room.options)
        blocks = lead + layout.blocks(buttons, controls.choices_left_out(room.options)) + thumbs
        if _fits(blocks):
            # Tables, charts and thumbs are the newest blocks, so the second form keeps the buttons without them.
            simpler = [section(text), *buttons, *plain_thumbs]
            forms = [Content(summary, blocks, layout.whole), Content(summary, simpler, is_whole)]
            break
    # In a code block Slack reads no emphasis into a name, and no emoji into a MAC address.
    return [*forms, Content("```" + escaped(text).replace("`", "'") + "```", [], is_whole)]


def full_text(reply: Reply) -> str:
    """All of a reply, rows included."""
    rows = [" · ".join(f"{name}: {cell.text}" for name, cell in row.cells.items() if cell.text) for row in reply.rows]
    options = [f"• {label}" for label in reply.options]
    return (
        "\n".join(filter(None, [reply.text, *remarks(reply), rows_shown(reply, len(rows)), *rows, *options]))
        or _NOTHING
    )


def notice(text: str) -> Content:
    return Content(escaped(text), [section(text)])


def asked(user: str, question: str) -> Json:
    """The preface of an answer whose question Slack does not show."""
    return rich_text([[person(user), words(" asked: "), words(shortened(question, 500), "italic")]])


def working(note: str) -> Content:
    text = shortened(note, 200)
    return Content(escaped(text), [context(plain(text)) | {"block_id": PROGRESS}])


def heading(blocks: list[Json]) -> list[Json]:
    """A message's preface and headline."""
    return [block for block in blocks if block.get("block_id", "").startswith((PREFACE, HEADLINE))]


def settled(question: list[Json], user: str, verb: str, answer: str) -> Content:
    """A clarification's heading, with what became of it in place of its buttons."""
    answer = shortened(answer, 200)
    kept = [{key: value for key, value in block.items() if key != "block_id"} for block in question]
    outcome = rich_text([[person(user), words(f" {verb} "), words(answer, "bold")]])
    return Content(escaped(f"Settled: {answer}"), [*kept, outcome])


class _Layout:
    """The blocks of one reply in a given room. Whatever it leaves out, it says so."""

    def __init__(self, reply: Reply, room: _Room) -> None:
        self._reply, self._room = reply, room
        self.whole = True

    def blocks(self, buttons: list[Json], choices_left_out: int) -> list[Json]:
        reply, room = self._reply, self._room
        cards = [self._card(part) for part in self._first(reply.sections, room.lines)]
        headline = self._headline()
        texts = [rich_text(lines) for lines in [*cards, self._bars()] if lines]
        details = [[block] for block in [*texts, *self._groups()]]
        if table := self._table():
            details.append(table)
        notes = [self._clipped(note) for note in self._first(reply.notes, room.lines) if note]
        if choices_left_out:
            notes.append(f"The menu leaves out {counted(choices_left_out, 'choice')}. You can also type yours.")
        footer = self._footer()
        if not self.whole:
            notes.append(_CUT_NOTICE)
        caveats = [rich_text([words(f"ℹ️ {note}")] for note in notes)] if notes else []
        blocks = first_screen_first(headline, details, caveats, buttons)
        return [*blocks, context(*footer)] if footer else blocks

    def _first(self, items: Sequence[T], most: int) -> Sequence[T]:
        self.whole &= len(items) <= most
        return items[:most]

    def _clipped(self, text: str) -> str:
        self.whole &= len(text) <= self._room.text
        return shortened(text, self._room.text)

    def _headline(self) -> Json:
        kind, text = self._reply.kind, self._clipped(self._reply.headline) or _NOTHING
        style = "bold" if kind in ("answer", "clarify") and len(text) <= _BOLD_UP_TO else ""
        line = [words(f"⚠️ {text}" if kind == "error" else text, style)]
        return rich_text([line]) | {"block_id": f"{HEADLINE}:{self._reply.id}"}

    def _card(self, part: Section) -> list[Line]:
        lines = [[words(self._clipped(part.title), "bold")]] if part.title else []
        for name, cell in self._first(list(part.facts.items()), self._room.lines):
            link = cell.link if self._room.linked_columns else None
            lines.append([words(self._clipped(name) + ": "), words(self._clipped(cell.text) or _NOTHING, link=link)])
        return lines + [[words(self._clipped(line))] for line in self._first(part.lines, self._room.lines) if line]

    def _bars(self) -> list[Line]:
        return [
            _bar(
                bar.percent / 100,
                f"{bar.percent:.1f}%",
                self._clipped(" · ".join(filter(None, [bar.label, bar.detail]))),
            )
            for bar in self._first(self._reply.bars, self._room.lines)
        ]

    def _groups(self) -> list[Json]:
        """A chart and the groups that it leaves out, or else a bar of text for each group."""
        groups = self._reply.groups or {}
        if charted := _charted(groups):
            others = self._first([label for label in groups if label not in charted], self._room.lines)
            lines = [[words(self._clipped(_with_figure(label, groups[label])))] for label in others]
            return [_chart(charted, len(groups)), *([rich_text(lines)] if lines else [])]
        largest = max(groups.values(), default=0)
        bars = [
            _bar(number / largest if largest > 0 else 0, figure(number), self._clipped(label))
            for label, number in self._first(list(groups.items()), self._room.lines)
        ]
        return [rich_text(bars)] if bars else []

    def _table(self) -> list[Json]:
        rows = self._first(self._reply.rows, self._room.rows)
        names = self._first(list(dict.fromkeys(name for row in rows for name in row.cells)), self._room.columns)
        if not names:
            return []
        grid = [[row.cells.get(name, Cell(text="")) for name in names] for row in rows]
        numeric = [
            all(cell.number is not None for cell in column if cell.text) and any(cell.text for cell in column)
            for column in zip(*grid, strict=True)
        ]
        table = {
            "type": "table",
            "column_settings": [{"align": "right"} if is_number else {"is_wrapped": True} for is_number in numeric],
            "rows": [self._row(cells) for cells in [[Cell(text=name) for name in names], *grid]],
        }
        position = rows_shown(self._reply, len(rows))
        return [table, context(plain(position))] if position else [table]

    def _row(self, cells: list[Cell]) -> list[Json]:
        row = []
        for index, cell in enumerate(cells):
            text = shortened(" ".join(cell.text.split()), self._room.cell) or _NOTHING
            is_linked = is_link(cell.link) and index < self._room.linked_columns
            row.append(rich_text([[words(text, link=cell.link)]]) if is_linked else {"type": "raw_text", "text": text})
        return row

    def _footer(self) -> list[Json]:
        reply = self._reply
        elements = [plain(text) for text in [self._clipped(reply.reading), *remarks(reply)] if text]
        if reply.link and is_link(reply.link):
            address = escaped(quote(reply.link, safe=":/?#[]@&=+,;%"))
            if len(address) < _MOST_TEXT - 20:
                elements.append({"type": "mrkdwn", "text": f"<{address}|Open in NetBox>", "verbatim": True})
        return elements


def _bar(share: float, amount: str, label: str) -> Line:
    filled = filled_cells(share, _BAR_WIDTH)
    return [words("█" * filled + "░" * (_BAR_WIDTH - filled), "code"), words(f" {amount}  {label}")]


def _with_figure(label: str, number: float) -> str:
    return f"{label}: {figure(number)}"


def _charted(groups: dict[str, int | float]) -> dict[str, int | float]:
    """The largest groups, if there are enough for a chart and each label has room for its exact figure."""
    largest = dict(sorted(groups.items(), key=lambda group: -group[1])[:_CHART_POINTS])
    labels_fit = all(len(_with_figure(*group)) <= _CHART_LABEL for group in largest.items())
    return largest if len(largest) >= _CHART_FROM and labels_fit else {}


def _chart(charted: dict[str, int | float], of: int) -> Json:
    points = [{"label": _with_figure(label, number), "value": number} for label, number in charted.items()]
    axis = {"categories": [point["label"] for point in points]}
    title = f"The largest {len(points)} of {of:,}" if len(points) < of else "Largest first"
    chart = {"type": "bar", "series": [{"name": "Total", "data": points}], "axis_config": axis}
    return {"type": "data_visualization", "title": title, "chart": chart}


def _fits(blocks: list[Json]) -> bool:
    def size(value: object) -> int:  # in UTF-16 units, the larger of the ways Slack may count
        return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-16-le", "replace")) // 2

    cells = [cell for block in blocks for row in block.get("rows", []) for cell in row]
    cell_text = sum(len(cell.get("text") or cell["elements"][0]["elements"][0]["text"]) for cell in cells)
    return len(blocks) <= 50 and size(blocks) <= _MOST_JSON and cell_text <= _MOST_CELL_TEXT


def _fitted(text: str, most: int) -> str:
    """`text`, cut so that it has at most `most` characters once escaped."""
    room = most
    while (excess := len(escaped(cut := shortened(text, room))) - most) > 0:
        room -= excess // len("&amp;") + 1
    return cut
