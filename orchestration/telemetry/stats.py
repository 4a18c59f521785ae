"""What admins see of the past week. It comes from the audit log, so it covers every replica."""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta

from orchestration.reply import Cell, Kind, Reply, Row, Section
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.telemetry.audit_log import AuditRecord, audit_records
from orchestration.text.wording import counted, figure, fold, shortened

DAYS = 7
MOST_QUESTIONS = 10
LONGEST_QUESTION = 200

_OUTCOMES: dict[Kind, str] = {
    "answer": "Answered",
    "clarify": "Asked back",
    "not_found": "Not found",
    "refusal": "Refused",
    "unsure": "Not understood",
    "error": "Failed",
}
_PLANNERS = {"rules": "By rules", "button": "By button", "model": "By the model"}


async def stats_reply(store: Store, settings: Settings) -> Reply:
    days = min(DAYS, settings.audit_days)
    records = await audit_records(store, datetime.now(UTC) - timedelta(days=days))
    period = "in the last day" if days == 1 else f"in the last {figure(days)} days"
    if not records:
        return Reply(headline=f"No questions {period}.")
    people = counted(len({record.user for record in records}), "person", "people")
    outcomes = Counter(record.outcome for record in records)
    planners = Counter[str](record.usage.planner for record in records)
    rows = _not_understood(records)
    return Reply(
        headline=f"{counted(len(records), 'question')} from {people} {period}.",
        sections=[
            _section("Outcome", {label: _share(outcomes[kind], len(records)) for kind, label in _OUTCOMES.items()}),
            _section("Planned", {label: _share(planners[name], len(records)) for name, label in _PLANNERS.items()}),
            _section("Speed and cost", _speed_and_cost(records) | {"Backlog now": figure(await store.queue.size())}),
        ],
        rows=rows,
        notes=["The table lists the most frequent questions that I did not understand."] if rows else [],
    )


def _section(title: str, facts: dict[str, str]) -> Section:
    return Section(title=title, facts={name: Cell(text=text) for name, text in facts.items()})


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})"


def _speed_and_cost(records: list[AuditRecord]) -> dict[str, str]:
    usages = [record.usage for record in records]
    times = sorted(usage.ms for usage in usages)
    return {
        "Median": f"{times[math.ceil(len(times) * 0.5) - 1]:,} ms",
        "95th percentile": f"{times[math.ceil(len(times) * 0.95) - 1]:,} ms",
        "Tool calls": figure(sum(usage.tool_calls for usage in usages)),
        "Cache hits": figure(sum(usage.cache_hits for usage in usages)),
        "Model tokens": figure(sum(usage.tokens for usage in usages)),
        "Estimated model cost": f"${sum(usage.dollars for usage in usages):,.2f}",
    }


def _not_understood(records: list[AuditRecord]) -> list[Row]:
    """Newest first among equals. Wordings that differ only in case, accents, spacing or the final mark are one."""
    wordings: dict[str, list[str]] = {}
    for record in reversed(records):
        if record.outcome == "unsure":
            wordings.setdefault(fold(record.question).rstrip("?!. "), []).append(record.question)
    return [
        Row(
            cells={
                "Not understood": Cell(text=shortened(" ".join(asked[0].split()), LONGEST_QUESTION)),
                "Times": Cell(text=figure(len(asked)), number=len(asked)),
            }
        )
        for asked in sorted(wordings.values(), key=len, reverse=True)[:MOST_QUESTIONS]
    ]
