"""What a turn ends in. Every string is plain text: Slack, the terminal and JSON each render and escape it."""

from typing import Any, Literal

from pydantic import BaseModel

from orchestration.steps import Plan, Ref

Kind = Literal["answer", "clarify", "not_found", "refusal", "unsure", "error"]
Planner = Literal["rules", "model", "button"]
Mark = Literal["subject", "fails", "goes down", "cut off", "partly lost", "loses redundancy", "loses a supply"]
LineStyle = Literal["link", "management", "idle", "lost"]
NO_GROUP = "(none)"
MOST_SUGGESTIONS = 3


class Cell(BaseModel):
    text: str  # empty when NetBox records nothing
    link: str | None = None
    number: int | float | None = None  # the figure behind the text, for alignment, CSV and compute


class Row(BaseModel):
    object: Ref | None = None
    cells: dict[str, Cell]


class Section(BaseModel):
    """Part of a card: labelled facts, then lines of text."""

    title: str = ""
    facts: dict[str, Cell] = {}
    lines: list[str] = []


class Bar(BaseModel):
    label: str
    percent: float
    detail: str = ""  # "105 of 254 addresses"


class Slot(BaseModel):
    """Something that takes up rack units."""

    label: str
    position: float  # its lowest unit
    height: float
    faces: list[Literal["front", "rear"]]
    colour: str = ""  # six hex digits
    reserved: bool = False


class Elevation(BaseModel):
    """A rack, for drawing. The reply holds the same facts as text."""

    rack: str
    units: int
    starting_unit: int = 1
    descending: bool = False
    slots: list[Slot]


class Box(BaseModel):
    """A device, a stack or a circuit; or several that are alike."""

    names: list[str]
    row: int  # from the top
    detail: str = ""
    colour: str = ""  # six hex digits
    mark: Mark | None = None
    is_circuit: bool = False


class Line(BaseModel):
    ends: tuple[int, int]  # positions in `Diagram.boxes`
    style: LineStyle = "link"
    count: int = 1  # of parallel links


class Diagram(BaseModel):
    """A part of the network, for drawing."""

    title: str
    caption: str
    boxes: list[Box]
    lines: list[Line]


class Action(BaseModel):
    """A button, or an entry of the menu named by `menu`.

    run      answer `plan` in a new message       page    answer `plan` in place of this message
    export   send all of `plan`'s rows as CSV     ask     put `text` as if it had been typed
    choose   settle the pending question          link    open `text`, a URL
    show     reveal `text`                        watch   start the watch whose terms are `text`
    unwatch  stop the watch whose id is `text`

    suggest  a guess at what was meant. `label` and `text` are the question in words, and pressing it asks that
             question: by running `plan` if there is one, else by putting `text` as if it had been typed
    """

    label: str
    kind: Literal["run", "page", "export", "ask", "choose", "link", "show", "suggest", "watch", "unwatch"] = "run"
    plan: Plan | None = None
    text: str = ""
    menu: str = ""

    @property
    def as_said(self) -> str:
        """A press, as the thread's history and the audit log record it."""
        if self.kind == "suggest":
            return self.label
        return f"[{self.menu}: {self.label}]" if self.menu else f"[{self.label}]"


def suggestion(question: str, plan: Plan | None = None) -> Action:
    return Action(label=question, kind="suggest", text=question, plan=plan)


class Usage(BaseModel):
    planner: Planner = "rules"
    model_calls: int = 0
    tool_calls: int = 0
    tokens: int = 0
    ms: int = 0
    cache_hits: int = 0
    dollars: float = 0


class Reply(BaseModel):
    kind: Kind = "answer"
    headline: str  # the answer itself, in one line
    sections: list[Section] = []
    bars: list[Bar] = []
    groups: dict[str, int | float] | None = None
    elevation: Elevation | None = None
    diagram: Diagram | None = None
    rows: list[Row] = []
    offset: int = 0  # of the first row, in the whole result
    total: int | None = None
    notes: list[str] = []  # caveats that a reader must not miss
    reading: str = ""  # what was asked of NetBox: "devices · status offline"
    link: str | None = None  # the same objects in NetBox
    actions: list[Action] = []
    subjects: list[Ref] = []  # what "it" means after this reply, most salient first
    members: list[Ref] = []  # what "those" means, if not the objects of the rows. All are of one type
    alerted: list[Ref] = []  # all that an alert named
    around: list[Ref] = []  # what lies next to those: far ends, circuits and peers
    takes_number: bool = False  # the question asks for a number, so a typed one is no option's position

    # The assistant fills in the rest.
    id: str = ""
    plan: Plan | None = None
    age_seconds: float | None = None  # set when the data came from the cache
    usage: Usage = Usage()

    @property
    def options(self) -> list[str]:
        return [action.label for action in self.actions if action.kind == "choose"]

    @property
    def suggestions(self) -> list[str]:
        """The guesses of an unsure reply, best first."""
        labels = [action.label for action in self.actions if action.kind == "suggest" and self.kind == "unsure"]
        return list(dict.fromkeys(labels))[:MOST_SUGGESTIONS]

    @property
    def questions_to_try(self) -> list[str]:
        """Guesses, then examples, each once."""
        examples = [action.label for action in self.actions if action.kind == "ask"]
        return list(dict.fromkeys([*self.suggestions, *examples]))

    def button(self, action: Action) -> str:
        """The reference that a button carries, for `Assistant.press`."""
        return f"{self.id}:{self.actions.index(action)}"

    @property
    def buttons(self) -> dict[str, Action]:
        """Every action, by its reference."""
        return {f"{self.id}:{index}": action for index, action in enumerate(self.actions)}

    @property
    def text(self) -> str:
        """All that a person sees besides the rows."""
        lines = [self.headline]
        for section in self.sections:
            facts = [f"{name}: {cell.text}" for name, cell in section.facts.items()]
            lines += [section.title, *facts, *section.lines]
        lines += [f"{bar.label}: {bar.percent:.1f}% {bar.detail}".rstrip() for bar in self.bars]
        lines += [f"{label}: {figure:,}" for label, figure in (self.groups or {}).items()]
        lines += [*self.notes, self.reading, self.link or ""]
        lines += [f"{action.label}: {action.text}" for action in self.actions if action.kind == "link"]
        if self.questions_to_try:
            lines.append("Try: " + " · ".join(self.questions_to_try))
        return "\n".join(line for line in lines if line)

    def to_json(self) -> dict[str, Any]:
        """The reply as `ask --json` and `chat --json` print it."""
        return {
            "kind": self.kind,
            "text": self.text,
            "total": self.total,
            "rows": [
                {
                    "object": f"{row.object.type}:{row.object.id}" if row.object else None,
                    "cells": {name: cell.text for name, cell in row.cells.items()},
                }
                for row in self.rows
            ],
            "groups": self.groups,
            "options": self.options,
            "suggestions": self.suggestions,
            "usage": self.usage.model_dump(include={"planner", "model_calls", "tool_calls", "tokens", "ms"}),
        }
