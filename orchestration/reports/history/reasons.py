"""Why something is down, as far as the records say: who set its status, with what message, and the notes on it."""

import asyncio
from dataclasses import dataclass

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import text_of
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Reply, Section
from orchestration.reports.history.changes import last_change_of
from orchestration.reports.history.journal import newest_lines
from orchestration.reports.history.periods import Period
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.reader import Reader, choice, lines_or, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import AROUND, by_type, named
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import shortened

_MOST_EXPLAINED = 5
_MOST_ENTRIES = 3
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class State:
    """An object's status, or whether it is enabled."""

    of: Ref
    item: Object

    @property
    def field(self) -> str:
        return "status" if "status" in self.item else "enabled"

    @property
    def is_in_service(self) -> bool:
        return choice(self.item, "status") == "active" if self.field == "status" else self.item.get("enabled", True)

    @property
    def clause(self) -> str:
        state = text_of(self.item["status"]) if self.field == "status" else "disabled"
        return f"{self.of.label} is recorded as {state}"


async def out_of_service(reader: Reader, objects: list[Ref]) -> list[State]:
    """Those that NetBox does not record as active or enabled, in the order given."""
    ids = by_type(objects)
    fields = ("status", "enabled", "description", "comments")
    found = await gathered(reader.extra(kind, {"id": numbers(own)}, *fields) for kind, own in ids.items())
    items = {(kind, item["id"]): item for kind, own in zip(ids, found, strict=True) for item in own}
    states = (State(one, items[one.type, one.id]) for one in objects if (one.type, one.id) in items)
    return [state for state in states if not state.is_in_service]


async def _reasons(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    reader, period = Reader(turn.netbox), Period(turn.now)
    subjects = await reader.refs(selections)
    states = (await out_of_service(reader, subjects))[:_MOST_EXPLAINED]
    explained, journal = await asyncio.gather(
        gathered(_explained(turn, state, period) for state in states),
        lines_or(newest_lines(turn.netbox, subjects, period, _MOST_ENTRIES), "the journal", "No entry."),
    )
    headline = (
        f"I can't tell why: NetBox holds no live state, and records {named(turn.netbox, subjects)} as in service."
    )
    lines = [line for own in explained for line in own]
    return Reply(
        headline=lines[0] if lines else headline,
        sections=[*([Section(lines=lines[1:])] if lines[1:] else []), Section(title="Journal", lines=journal)],
        reading=reading(selections, "status, with its last change and the journal"),
        link=link_to(turn.netbox, selections),
        subjects=subjects,
        actions=[Action(label=name.title(), plan=report_plan(name, *subjects)) for name in ("changes", "journal")],
    )


async def _explained(turn: Turn, state: State, period: Period) -> list[str]:
    async def setting() -> list[str]:
        if (change := await last_change_of(turn, state.of, state.field)) is None:
            return []
        why = f": “{_short(change['message'])}”" if change.get("message") else ", with no message."
        return [f"{change['user_name']} set that on {period.stamp(change['time'])}{why}"]

    [who] = await lines_or(setting(), "the change log", "the change log does not say since when.")
    texts = {name.title(): state.item.get(name) for name in ("description", "comments")}
    return [f"{state.clause}; {who}", *(f"{title}: {_short(text)}" for title, text in texts.items() if text)]


def _short(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_TEXT)


REASONS = ReportSpec(
    name="reasons",
    summary="Why an object is offline or disabled: who set that and with what message, and its journal.",
    run=_reasons,
    subjects=frozenset(AROUND),
    phrasing=Phrasing(
        title="why is",
        words={"down": "[marked [as]|set to] (down|offline|failed|disabled|shut|unreachable|not active|inactive)"},
        frames=[
            "why (is {subject:object} [still] <down>|did {subject:object} (go (down|offline)|fail))",
            "(why|[what is|any] [likely|root] cause|what caused (it|this|that)|why did (it|this|that) happen) "
            "{under_an_alert=true}",
        ],
        examples=["why is {device} down?"],
        takes_around=AROUND,
    ),
)
