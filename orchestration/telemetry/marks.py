"""People's verdicts on answers. A mark is an audit record: the marked turn's, with who marked it and when."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from orchestration.reply import Usage
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.telemetry.audit_log import AuditRecord, Mark, append_record, records_by_day

_BEFORE_POSTING = timedelta(hours=2)  # longer than an answer can wait for Slack


async def record_mark(
    store: Store, settings: Settings, reply_id: str, posted_at: datetime, user: str, mark: Mark
) -> bool:
    """False if the log no longer has the turn that gave this reply."""
    async for records in records_by_day(store, posted_at - _BEFORE_POSTING):
        turns = [record for record in records if record.mark is None]
        for index, turn in enumerate(turns):
            if reply_id.startswith(turn.correlation_id):
                question = _whole_question(turn, turns[:index])
                verdict = {"time": datetime.now(UTC), "user": user, "mark": mark, "usage": Usage()}
                await append_record(store, settings, turn.model_copy(update=verdict | {"question": question}))
                return True
    return False


def _whole_question(turn: AuditRecord, earlier: Sequence[AuditRecord]) -> str:
    """A choice says little without the question that led to it: "where is sw1? → the second"."""
    said = [turn.question]
    for before in reversed([record for record in earlier if record.thread == turn.thread]):
        if before.outcome != "clarify":
            break
        said.insert(0, before.question)
    return " → ".join(said)
