"""Results as the model sees them: counts and a few rows, never the bulk."""

import asyncio
import json

from orchestration.compute.tables import column_name, object_id
from orchestration.conversation.turn import Turn
from orchestration.execution.execute import Execution
from orchestration.reply import Reply, Row
from orchestration.steps import Plan, inputs_of
from orchestration.text.wording import shortened

_MOST_ROWS = 12
_MOST_STEPS = 4
_LONGEST_CELL = 120
_LONGEST_TEXT = 2_000
_LONGEST_ROWS = 3_000


async def preview(turn: Turn, plan: Plan) -> str:
    """The results of the steps that no other step uses, as JSON."""
    used = {name for step in plan.steps for name in inputs_of(step)}
    ends = [step for step in plan.steps if step.id not in used][-_MOST_STEPS:]
    replies = await asyncio.gather(
        *(Execution(turn, Plan(steps=plan.steps[: plan.steps.index(step) + 1])).answer(_MOST_ROWS) for step in ends)
    )
    glimpse = _glimpse if turn.settings.model_sees_rows else _size
    shown = {step.id: glimpse(reply) for step, reply in zip(ends, replies, strict=True)}
    return json.dumps(shown, ensure_ascii=False)


def _size(reply: Reply) -> dict[str, object]:
    """Not even the columns, because those of a comparison are names."""
    return {"total": reply.total, "rows": "withheld"}


def _glimpse(reply: Reply) -> dict[str, object]:
    rows = [_row(row) for row in reply.rows]
    while len(json.dumps(rows, ensure_ascii=False)) > _LONGEST_ROWS:
        rows.pop()
    text = reply.model_copy(update={"link": None, "actions": []}).text
    glimpse: dict[str, object] = {"text": shortened(text, _LONGEST_TEXT)}
    if reply.rows:
        total = reply.total or len(reply.rows)
        glimpse |= {"rows": rows, "rows_shown": "all" if len(rows) >= total else f"only {len(rows)} of {total}"}
    return glimpse


def _row(row: Row) -> dict[str, str]:
    cells = {column_name(title): shortened(cell.text, _LONGEST_CELL) for title, cell in row.cells.items()}
    return cells | ({"id": object_id(row.object)} if row.object else {})
