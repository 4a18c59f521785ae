"""An answer reduced to what can be compared with the next one."""

import re
from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel

from orchestration.conversation.turn import Turn
from orchestration.errors import OverLimit
from orchestration.execution.execute import Execution
from orchestration.objects.listing import distinct_names
from orchestration.reply import Reply
from orchestration.steps import Fetch, Plan, Ref, Report
from orchestration.text.wording import figure

MOST_ROWS = 2_000
_THRESHOLDS = ("above", "below", "free_above", "free_below", "limit")
_MOMENT = re.compile(
    r"\d{4}-\d\d-\d\d(?: \d\d:\d\d \S+)?|[A-Z][a-z]{2} \d\d? [A-Z][a-z]{2}(?: \d{4})?(?: [\d:]{5} \w+)?"
)
_YEAR_OF_A_STAMP = re.compile(r"(?<=\d [A-Z][a-z]{2}) \d{4}(?= \d\d:)")  # it appears once the year is over


class Item(BaseModel):
    """A row, a fact, a figure or a line."""

    label: str
    object: Ref | None = None
    values: dict[str, str] = {}  # those that are compared, by column


class Snapshot(BaseModel):
    headline: str
    gist: str  # what of the headline is compared
    items: dict[str, Item]
    scope: str  # the token that it was read with
    refused: list[str]  # the types that the token could not read
    rights: str  # a digest of its permissions
    is_partial: bool  # it rests on a type that the token may see only in part


def is_a_set(plan: Plan) -> bool:
    """Whether the question asks which objects there are, and not about their values."""
    step = plan.answer
    if isinstance(step, Report):
        is_a_threshold = step.name == "utilisation" and any(step.args.get(name) is not None for name in _THRESHOLDS)
        return is_a_threshold or step.name in ("changes", "journal", "search")
    return isinstance(step, Fetch) and step.show == "list" and not step.fields


async def whole_answer(turn: Turn, plan: Plan) -> Reply:
    """Raises `OverLimit` unless it has every row, since one that is cut off would seem to have left."""
    reply = await Execution(turn, plan).answer(MOST_ROWS)
    if any(row.object for row in reply.rows) and (reply.total or 0) > len(reply.rows):
        raise OverLimit(
            f"That has {reply.total:,} rows, and I can compare only {len(reply.rows):,}. "
            "Narrow it down, watch how many there are, or post it on a schedule."
        )
    return reply


def snapshot_of(turn: Turn, plan: Plan, reply: Reply) -> Snapshot:
    has_rows_only = is_a_set(plan) and (bool(reply.rows) or reply.total == 0)
    items = dict(keyed_rows(reply))
    if has_rows_only:
        items = {key: item.model_copy(update={"values": {}}) for key, item in items.items()}
    elif not (items and isinstance(plan.answer, Fetch)):
        items |= _figures_and_lines(reply)
    # A moving period shows in the headline, and is no news.
    gist = _MOMENT.sub("", reply.headline) if _MOMENT.search(reply.reading) else _steady(reply.headline)
    gaps = turn.netbox.gaps
    return Snapshot(
        headline=reply.headline,
        gist="" if has_rows_only else gist,
        items=items,
        scope=turn.netbox.scope,
        refused=sorted(gaps.refused),
        rights=turn.netbox.rights,
        is_partial=bool(gaps.partial or gaps.refused),
    )


def keyed_rows(reply: Reply) -> Iterator[tuple[str, Item]]:
    """A row is known by its object, or by its first cell. Where several share that, by all of their cells."""
    rows = [row for row in reply.rows if row.cells]
    names = iter(distinct_names([row for row in rows if row.object]))
    labels = [next(names) if row.object else next(iter(row.cells.values())).text for row in rows]
    keys = [f"{r.object.type}:{r.object.id}" if r.object else label for r, label in zip(rows, labels, strict=True)]
    uses = Counter(keys)
    for row, label, key in zip(rows, labels, keys, strict=True):
        values = {name: _steady(cell.text) for name, cell in row.cells.items()}
        item = Item(label=label, object=row.object, values=values)
        yield key if uses[key] == 1 else f"{key} {list(values.values())}", item


def _figures_and_lines(reply: Reply) -> dict[str, Item]:
    items = {}
    for section in reply.sections:
        for name, cell in section.facts.items():
            items[f"fact {section.title} {name}"] = Item(label=name, values={"": _steady(cell.text)})
        items |= {f"line {_steady(line)}": Item(label=line) for line in section.lines}
    for bar in reply.bars:
        items[f"bar {bar.label}"] = Item(label=bar.label, values={"": f"{bar.percent:.1f}%"})
    for label, number in (reply.groups or {}).items():
        items[f"group {label}"] = Item(label=label, values={"": figure(number)})
    return items


def _steady(text: str) -> str:
    return _YEAR_OF_A_STAMP.sub("", text)
