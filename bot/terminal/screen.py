"""A Reply in the terminal. Every string passes through `plain`, so none can act as markup or as an escape code."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby

from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from bot.layout import filled_cells, remarks, rows_shown
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.text.wording import figure

BAR_WIDTH = 20
PIPE_WIDTH = 1000  # keeps a row on one line, for grep
HEADLINE_STYLES = {"answer": "bold", "error": "bold red"}

# Control characters other than newline and tab, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, style: Style | str = "") -> Text:
    return Text(_UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n")), style)


class Screen:
    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console()
        if not self.console.is_terminal:
            self.console.width = PIPE_WIDTH

    def show(self, reply: Reply) -> None:
        self.console.print(plain(reply.headline, HEADLINE_STYLES.get(reply.kind, "bold yellow")))
        for part in _body(reply, self.console.width):
            self.console.print(Padding(part, (1, 0, 0, 2), expand=False))
        if reply.sections or reply.bars or reply.groups or reply.rows:
            self.console.print()
        for note in reply.notes:
            self.console.print(plain(note, "yellow"))
        self.hint(" · ".join(filter(None, [rows_shown(reply, len(reply.rows)), reply.reading, *remarks(reply)])))
        self.hint(reply.link or "")
        for action in reply.actions:
            if action.kind == "link" and action.text != reply.link:
                self.hint(f"{action.label}: {action.text}")

    def show_options(self, reply: Reply) -> None:
        if reply.takes_number:  # a position beside each would read as a number to type
            self.console.print(plain(" · ".join([*reply.options, "or type another number"])))
        else:
            self.show_numbered([action for action in reply.actions if action.kind == "choose"])

    def show_numbered(self, actions: list[Action]) -> None:
        """Each menu starts a line, with its name."""
        for menu, members in groupby(enumerate(actions, 1), key=lambda member: member[1].menu):
            entries = [Text.assemble((f"[{number}] ", "cyan"), plain(action.label)) for number, action in members]
            self.console.print(Columns([plain(f"{menu}:", "dim"), *entries] if menu else entries, padding=(0, 2)))

    def hint(self, text: str) -> None:
        if text:
            self.console.print(plain(text, "dim"), soft_wrap=True)  # a wrapped address could not be clicked

    @contextmanager
    def working(self, text: str = "Asking NetBox…") -> Iterator[Callable[[str], None]]:
        """Show a spinner, on standard error if that is a terminal. Yields the function that sets its text."""
        with Console(stderr=True).status(text) as status:
            yield lambda note: status.update(plain(note))


def _body(reply: Reply, width: int) -> Iterator[RenderableType]:
    yield from map(_section, reply.sections)
    if reply.bars:
        yield _bars([(bar.label, bar.percent / 100, f"{bar.percent:.1f}%", bar.detail) for bar in reply.bars])
    if reply.groups:
        largest = max(reply.groups.values()) or 1
        yield _bars([(label, value / largest, figure(value), "") for label, value in reply.groups.items()])
    if reply.rows:
        yield from _rows(reply.rows, width)


def _cell(cell: Cell) -> Text:
    return plain(cell.text or "–", Style(link=plain(cell.link).plain) if cell.link else "")


def _grid(columns: int) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(columns):
        grid.add_column(overflow="fold")  # a name cut short could be read as another name
    return grid


def _section(section: Section) -> Table:
    whole, facts = _grid(1), _grid(2)
    for name, cell in section.facts.items():
        facts.add_row(plain(name, "dim"), _cell(cell))
    if section.title:
        whole.add_row(plain(section.title, "bold"))
    if section.facts:
        whole.add_row(facts)
    for line in section.lines:
        whole.add_row(plain(line))
    return whole


def _bars(bars: list[tuple[str, float, str, str]]) -> Table:
    grid = _grid(4 if any(detail for *_, detail in bars) else 3)  # rich mismeasures an empty column
    grid.columns[2].justify = "right"
    for label, share, amount, detail in bars:
        filled = filled_cells(share, BAR_WIDTH)
        bar = Text.assemble(("█" * filled, "cyan"), ("·" * (BAR_WIDTH - filled), "dim"))
        grid.add_row(plain(label), bar, plain(amount), *([plain(detail, "dim")] if detail else []))
    return grid


def _rows(rows: list[Row], width: int) -> list[Table]:
    """One table, or a card for each row where the columns would be too narrow to read."""
    names = list(dict.fromkeys(name for row in rows for name in row.cells))
    columns = {name: [row.cells.get(name, Cell(text="")) for row in rows] for name in names}
    widths = _widths({name: [name, *(cell.text for cell in cells)] for name, cells in columns.items()}, width)
    if widths is None:
        return [_section(Section(facts={name: cell for name, cell in row.cells.items() if cell.text})) for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, cells in columns.items():
        is_figure = any(cell.number is not None for cell in cells)
        table.add_column(plain(name), justify="right" if is_figure else "left", overflow="fold", max_width=widths[name])
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(_cell, row))
    return [table]


def _widths(columns: dict[str, list[str]], room: int) -> dict[str, int] | None:
    """Widths that split no word, if there is room. Given only minimums, rich would crop the last columns."""
    widths = {name: max(map(cell_len, " ".join(texts).split()), default=1) for name, texts in columns.items()}
    wanted = {name: max(1, *map(cell_len, texts)) for name, texts in columns.items()}
    spare = room - sum(widths.values()) - 2 * len(columns)
    if spare < 0:
        return None
    for index, name in enumerate(sorted(columns, key=lambda name: wanted[name] - widths[name])):
        extra = min(wanted[name] - widths[name], spare // (len(columns) - index))
        widths[name] += extra
        spare -= extra
    return widths
