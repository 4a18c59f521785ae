"""The grammar by itself, at a fixed moment, and its plans as one line each."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import NotFound, OverLimit, Refused
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Column, Fetch, Name, Ref
from orchestration.understand.meanings import Name as TypedName
from orchestration.understand.meanings import parts
from orchestration.understand.readings import plans_of, readings_of, sentence_of

NOW = datetime(2026, 11, 18, 10, 30, tzinfo=ZoneInfo("America/Chicago"))  # a Wednesday, six hours behind UTC

_NAMES = {
    "device": "ams-leaf-01",
    "other_device": "chi-leaf-01",
    "port": "ams-leaf-01 Ethernet25",
    "site": "Chicago",
    "rack": "R102",
    "prefix": "10.20.10.0/24",
    "container": "10.20.0.0/16",
    "address": "10.20.10.11",
}
REPORT_EXAMPLES = {
    example.format_map(_NAMES): name for name, report in REPORTS.items() for example in report.phrasing.examples
}

_PAGE = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
_EXAMPLES = _PAGE[_PAGE.index("## One object") : _PAGE.index("## How words are read")].replace("`reset`", "")
DOCUMENTED_THREADS = [re.findall(r"`([^`]+)`", turns) for turns in re.findall(r"`[^`]+`(?: → `[^`]+`)*", _EXAMPLES)]

_TABLE = Path(__file__).with_name("plans.txt").read_text(encoding="utf-8")
PLANS = dict(line.split(" → ") for line in _TABLE.splitlines() if line and not line.startswith("#"))

_SIGNS = {"is": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


async def certain_plan(turn, text, focus=None):
    """The one plan that accounts for every word, or None. It works out no suggestions, which take far longer."""
    turn, focus = replace(turn, choices={}), focus or Focus()
    try:
        readings = await readings_of(turn, await sentence_of(turn, text, focus), focus)
        if any(name.sought for name in parts(tuple(readings), TypedName)):
            return None
        planned = await plans_of(turn, readings)
    except (NeedsChoice, NotFound, OverLimit, Refused):
        return None
    return planned[0].plan if len(planned) == 1 else None


def written(plan):
    """`count device(site=Chicago, not status=active)`. A step that another one uses stands in its place."""
    return _step(plan.answer, {step.id: step for step in plan.steps})


def _step(step, steps):
    if not isinstance(step, Fetch):
        subjects = [_step(steps[name], steps).removeprefix("one ") for name in step.of]
        return f"{step.name}[{', '.join([*subjects, *(f'{k}={v}' for k, v in sorted(step.args.items()))])}]"
    filters = ", ".join(_filter(each, steps) for each in step.filters)
    words = [
        step.show != "list" and step.show,
        step.type.partition(".")[2] + (f"({filters})" if filters else ""),
        step.average and "average",
        step.fields and f"of {','.join(step.fields)}",
        step.group_by and f"by {step.group_by}",
        step.among and f"among {_step(steps[step.among], steps)}",
        step.order and f"order {','.join(step.order)}",
        step.fewest and "fewest",
        step.limit and f"limit {step.limit}",
    ]
    return " ".join(filter(None, words))


def _filter(condition, steps):
    values = "|".join(_value(value, steps) for value in condition.values)
    test = f"{condition.field}{_SIGNS.get(condition.op, f' {condition.op} ')}{values}".strip()
    return ("not " if condition.negate else "") + test + (" inherited" if condition.inherited else "")


def _value(value, steps):
    if isinstance(value, Column):
        times = f" {value.at_least}+ times" if value.at_least > 1 else ""
        return f"{{{value.column} of {_step(steps[value.step], steps)}{times}}}"
    return value.label if isinstance(value, Ref) else value.name if isinstance(value, Name) else str(value)
