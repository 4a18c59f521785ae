"""“How I got this”: a model's steps in words."""

import json
from collections.abc import Sequence

from orchestration.netbox.schema.types import Schema
from orchestration.objects.reading import read_fetch
from orchestration.reply import Action
from orchestration.steps import Call, Compute, Fetch, Plan, Report, Step
from orchestration.text.wording import listed

_SHAPES = {"count": "Count", "sum": "Add up", "group": "Group", "share": "Share of", "all": "Check for all"}


def trail_action(schema: Schema, plan: Plan) -> Action:
    places = {step.id: f"step {number}" for number, step in enumerate(plan.steps, 1)}
    lines = [f"{number}. {_in_words(schema, step, places)}" for number, step in enumerate(plan.steps, 1)]
    return Action(
        label="How I got this", kind="show", text="\n".join(["A model chose these steps, and code ran them.", *lines])
    )


def in_words(schema: Schema, plan: Plan) -> str:
    """All of a plan in one line, for a button."""
    said: dict[str, str] = {}
    for step in plan.steps:
        if isinstance(step, Fetch) and step is not plan.answer:
            said[step.id] = read_fetch(schema, step, said)
        else:
            said[step.id] = _in_words(schema, step, said)
    return said[plan.answer.id]


def _in_words(schema: Schema, step: Step, places: dict[str, str]) -> str:
    match step:
        case Fetch():
            shape = "Average" if step.average else _SHAPES.get(step.show, "Fetch")
            details: dict[str, Sequence[object]] = {
                "fields": step.fields,
                "by": [step.group_by],
                "order": step.order,
                "fewest" if step.fewest else "first": [step.limit],
                "among": [places[step.among]] if step.among and not step.group_by else [],
            }
            said = [f"{name} {listed(map(str, values), most=20)}" for name, values in details.items() if any(values)]
            return " · ".join([f"{shape} {read_fetch(schema, step, places)}", *said])
        case Report():
            subjects = f" on {listed(places[name] for name in step.of)}" if step.of else ""
            return " · ".join([f"Run the {step.name} report{subjects}", *(f"{k} {v}" for k, v in step.args.items())])
        case Compute():
            tables = listed(f"{table} is {places[name]}" for table, name in step.tables.items())
            return f"Compute, where {tables}: {' '.join(step.sql.split())}"
        case Call():
            return f"Call {step.tool} with {json.dumps(step.arguments, ensure_ascii=False)}"
