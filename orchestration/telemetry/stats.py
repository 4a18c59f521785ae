"""What admins see of the past week. It comes from the audit log, so it covers every replica.

It shows what was asked, and never by whom or where.
"""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta

from orchestration.reply import Cell, Reply, Section
from orchestration.settings import Settings, variable
from orchestration.state.store import Store
from orchestration.telemetry.audit_log import AuditRecord, Mark, audit_records
from orchestration.text.wording import counted, figure, fold, shortened

DAYS = 7
MOST_QUESTIONS = 10
MOST_RIGHT = 3
LONGEST_QUESTION = 150

_OUTCOMES: dict[str, str] = {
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
    logged = await audit_records(store, datetime.now(UTC) - timedelta(days=days))
    period = "in the last day" if days == 1 else f"in the last {figure(days)} days"
    turns = [record for record in logged if record.mark is None]
    # A person who changes their mind counts once.
    marks = list({(record.correlation_id, record.user): record for record in logged if record.mark}.values())
    marked = [*_marked(marks, "wrong", MOST_QUESTIONS), *_marked(marks, "right", MOST_RIGHT)]
    if not turns:
        return Reply(headline=f"No questions {period}.", sections=marked)
    people = counted(len({turn.user for turn in turns}), "person", "people")
    outcomes = Counter[str](turn.outcome for turn in turns)
    planners = Counter[str](turn.usage.planner for turn in turns)
    return Reply(
        headline=f"{counted(len(turns), 'question')} from {people} {period}.",
        sections=[
            *marked,
            *_declined(turns),
            _section("Outcome", _shares(outcomes, _OUTCOMES)),
            _section("Planned", _shares(planners, _PLANNERS)),
            _section("Speed and cost", _speed_and_cost(turns) | {"Backlog now": figure(await store.queue.size())}),
        ],
    )


def _section(title: str, facts: dict[str, str]) -> Section:
    return Section(title=title, facts={name: Cell(text=text) for name, text in facts.items()})


def _shares(counts: Counter[str], labels: dict[str, str]) -> dict[str, str]:
    return {
        label: f"{counts[key]:,} ({counts[key] / counts.total():.0%})" for key, label in labels.items() if counts[key]
    }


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


def _marked(marks: list[AuditRecord], mark: Mark, most: int) -> list[Section]:
    groups = _alike([record for record in marks if record.mark == mark])
    lines = [f"{_question(group)}: {_as_read(group[0])}" for group in groups[:most]]
    if len(groups) > most:
        lines.append(f"… and {len(groups) - most:,} more, in netbox-bot audit")
    return [Section(title=f"Marked {mark}: {sum(map(len, groups)):,}", lines=lines)] if groups else []


def _declined(turns: list[AuditRecord]) -> list[Section]:
    """A name that NetBox does not know counts too: it may be the team's word for something that it does."""
    typed = [turn for turn in turns if turn.usage.planner != "button"]
    groups = _alike([turn for turn in typed if turn.outcome in ("unsure", "not_found")])
    lines = [*map(_question, groups[:MOST_QUESTIONS]), f"Add your team's own words to {variable('aliases')}."]
    return [Section(title="Most often declined", lines=lines)] if groups else []


def _alike(records: list[AuditRecord]) -> list[list[AuditRecord]]:
    """The most frequent first, then the newest. Case, accents, spacing and the final mark make no difference."""
    groups: dict[tuple[str, str], list[AuditRecord]] = {}
    for record in reversed(records):
        groups.setdefault((fold(record.question).rstrip("?!. "), record.reading), []).append(record)
    return sorted(groups.values(), key=len, reverse=True)


def _question(alike: list[AuditRecord]) -> str:
    times = f" ({len(alike):,} times)" if len(alike) > 1 else ""
    return f"• “{_one_line(alike[0].question)}”{times}"


def _as_read(record: AuditRecord) -> str:
    return f"read as {_one_line(record.reading)}" if record.reading else _OUTCOMES[record.outcome].lower()


def _one_line(text: str) -> str:
    return shortened(" ".join(text.split()), LONGEST_QUESTION)
