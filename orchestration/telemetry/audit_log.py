"""The audit log: who asked what, where, which steps ran and how it ended. It holds no answers."""

import csv
import json
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, date, datetime, time, timedelta
from operator import not_
from typing import Literal, TextIO

import structlog
from pydantic import BaseModel, Field, JsonValue

from orchestration.errors import StoreError
from orchestration.principal import Principal
from orchestration.reply import Kind, Reply, Usage
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.telemetry import metrics
from orchestration.text.masking import masked, masked_json, safe_cell
from orchestration.text.wording import shortened

LONGEST_QUESTION = 8000

Mark = Literal["right", "wrong"]

log = structlog.get_logger()


class AuditRecord(BaseModel):
    time: datetime
    correlation_id: str
    user: str
    channel: str
    thread: str
    private: bool
    question: str
    steps: list[JsonValue]
    outcome: Kind
    total: int | None
    usage: Usage
    reading: str = Field("", exclude_if=not_)
    mark: Mark | None = Field(None, exclude_if=not_)  # then the record is no turn, but `user`'s verdict on one


def _log_of(day: date) -> str:
    """Each UTC day has its own log, which expires whole."""
    return f"audit:{day}"


async def record_turn(
    store: Store,
    settings: Settings,
    *,
    principal: Principal,
    thread: str,
    question: str,
    reply: Reply,
    correlation_id: str,
) -> None:
    """Count, log and audit a turn. If the store is away, the record goes to the process's log instead."""
    metrics.count_turn(reply)
    log.info("turn", correlation_id=correlation_id, outcome=reply.kind, **reply.usage.model_dump())
    steps = reply.plan.steps if reply.plan else []
    record = AuditRecord(
        time=datetime.now(UTC),
        correlation_id=correlation_id,
        user=principal.user,
        channel=principal.channel,
        thread=thread,
        private=principal.private,
        question=shortened(masked(question[: 2 * LONGEST_QUESTION]), LONGEST_QUESTION),
        steps=[{"kind": step.kind, **masked_json(step.model_dump(exclude_defaults=True))} for step in steps],
        outcome=reply.kind,
        total=reply.total,
        usage=reply.usage,
        reading=masked(reply.reading),
    )
    try:
        await append_record(store, settings, record)
    except StoreError as error:
        log.error("audit_not_stored", error=str(error), record=json.loads(_entry(record)))


async def append_record(store: Store, settings: Settings, record: AuditRecord) -> None:
    until = datetime.combine(record.time, time(), UTC) + timedelta(days=1 + settings.audit_days)
    await store.append(_log_of(record.time.date()), _entry(record), until=until.timestamp())


def _entry(record: AuditRecord) -> bytes:
    return json.dumps(record.model_dump(), default=str, ensure_ascii=False).encode(errors="replace")


async def audit_records(store: Store, since: datetime) -> list[AuditRecord]:
    """The records from `since` on, oldest first. A time without a zone is the machine's local time."""
    return [record async for records in records_by_day(store, since) for record in records]


async def records_by_day(store: Store, since: datetime) -> AsyncIterator[list[AuditRecord]]:
    since = since.astimezone(UTC)
    for day in range(since.toordinal(), datetime.now(UTC).toordinal() + 1):
        records = map(AuditRecord.model_validate_json, await store.entries(_log_of(date.fromordinal(day))))
        yield [record for record in records if record.time >= since]


def write_json_lines(records: Iterable[AuditRecord], output: TextIO) -> None:
    output.writelines(record.model_dump_json() + "\n" for record in records)


def write_csv(records: Iterable[AuditRecord], output: TextIO) -> None:
    columns = list(AuditRecord.model_fields)
    usage = columns.index("usage")
    columns[usage : usage + 1] = Usage.model_fields
    writer = csv.writer(output)
    writer.writerow(columns)
    for record in records:
        values = record.model_dump(mode="json") | record.usage.model_dump()
        values["steps"] = json.dumps(record.steps, ensure_ascii=False)
        writer.writerow(safe_cell(value) if isinstance(value, str) else value for value in map(values.get, columns))
