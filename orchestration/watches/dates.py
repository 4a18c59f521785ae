"""Makes a stored plan's dates move. A plan holds dates, so each is traced back to the words that gave it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.steps import COMPARISONS, Compute, Fetch, Plan, Report
from orchestration.text.moments import moment_in
from orchestration.understand.tagger import LAST_PERIOD, tag
from orchestration.understand.words.spans import Span
from orchestration.understand.words.times import periods_of

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SPELT_OUT = re.compile(rf"since {_DAY.pattern} with [\w ]+ before {_DAY.pattern}")  # a period, in a guess's label
_A_LEAP_CYCLE = timedelta(days=4 * 365 + 1)
_CLOSE_ENOUGH = timedelta(seconds=90)  # a model is told the time to the minute

Edge = Literal["start", "end"]


class Anchor(BaseModel):
    """One edge of the period that `words` name."""

    words: str  # empty for the present moment
    edge: Edge = "start"
    which: int = 0  # of the periods that the words can mean
    rolling: bool = False
    days: int = 0  # the last day of a period is the one before its end

    def at(self, now: datetime) -> datetime:
        if not self.words:
            return now
        periods = periods_of(self.words, now, rolling=self.rolling)
        moment: datetime | None = getattr(periods[self.which], self.edge) if periods else None
        if moment is None:
            raise Refused(f"“{self.words}” names no period today.")
        return moment + timedelta(days=self.days)


def anchors_of(turn: Turn, plan: Plan, question: str) -> list[Anchor] | None:
    """One for each date of the plan, in order. None if the question does not account for them all."""
    if any(isinstance(step, Compute) and _DAY.search(step.sql) for step in plan.steps):
        return None
    rolling = turn.choices.get(LAST_PERIOD) == "rolling"
    named = [
        Anchor(words=span.key, edge=edge, which=which, rolling=rolling)
        for span in periods_in(turn, question)
        for which in (0, -1)
        for edge in ("start", "end")
        if getattr(span.periods[which], edge)
    ]
    anchors = []
    for holder, key, edge in _dates_in(plan):
        own, other = ([each for each in named if (each.edge == edge) == is_own] for is_own in (True, False))
        last_days = [each.model_copy(update={"days": -1}) for each in own if edge == "end"]
        candidates = [*own, Anchor(words=""), Anchor(words="today"), *other, *last_days]
        if not (anchor := next((each for each in candidates if _gives(each, holder[key], turn.now)), None)):
            return None
        anchors.append(anchor)
    return anchors


def periods_in(turn: Turn, question: str) -> list[Span]:
    """The longest first."""
    return sorted((span for span in tag(turn, question).spans if span.periods), key=lambda span: -len(span.key))


def with_its_period(turn: Turn, label: str, question: str) -> str:
    """A guess's label with the question's period in place of its two dates, which would never move."""
    if not (spelt := _SPELT_OUT.search(label)):
        return label
    first, last = map(date.fromisoformat, _DAY.findall(spelt[0]))
    sentence = tag(turn, question)
    for span in sorted(sentence.spans, key=lambda span: -len(span.key)):
        for period in span.periods:
            start, end = period.start, period.end
            if start and end and start.date() == first and (end.date() - last).days in (0, 1):
                return label.replace(spelt[0], sentence.typed(span.start, span.end))
    return label


def spans_its_period(turn: Turn, plan: Plan, question: str) -> bool:
    """Whether the plan's dates are just the two edges of a period that the question names."""
    anchors = anchors_of(turn, plan, question) or []
    return [each.edge for each in anchors] == ["start", "end"] and anchors[0].words == anchors[1].words


def dates_move(anchors: Sequence[Anchor], now: datetime) -> bool:
    return any(each.at(now) != each.at(now + _A_LEAP_CYCLE) for each in anchors)


def has_dates(plan: Plan) -> bool:
    return any(_dates_in(plan))


def moved(plan: Plan, anchors: Sequence[Anchor], now: datetime) -> Plan:
    """A copy of `plan` with the dates that its question would have at `now`."""
    plan = plan.model_copy(deep=True)
    for (holder, key, _), anchor in zip(_dates_in(plan), anchors, strict=True):
        moment = anchor.at(now)
        holder[key] = moment.date().isoformat() if _DAY.fullmatch(holder[key]) else moment.isoformat()
    return plan


def _dates_in(plan: Plan) -> Iterator[tuple[Any, int | str, Edge]]:
    """Each date's list or mapping, its place there, and which edge of a period it is likely to be."""
    for step in plan.steps:
        if isinstance(step, Report):
            if _is_date(step.args.get("since")):
                yield step.args, "since", "start"
            if _is_date(step.args.get("until")):
                yield step.args, "until", "end"
        for each in step.filters if isinstance(step, Fetch) else ():
            for index, value in enumerate(each.values):
                if each.op in ("is", *COMPARISONS) and _is_date(value):
                    yield each.values, index, "end" if each.op in ("lt", "lte") else "start"


def _is_date(value: object) -> bool:
    return isinstance(value, str) and bool(_DAY.fullmatch(value) or moment_in(value))


def _gives(anchor: Anchor, written: str, now: datetime) -> bool:
    moment = anchor.at(now)
    if _DAY.fullmatch(written):
        return moment.date().isoformat() == written
    given = datetime.fromisoformat(written)
    return abs(given.replace(tzinfo=given.tzinfo or now.tzinfo) - moment) < _CLOSE_ENOUGH
