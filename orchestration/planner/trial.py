"""One planning call that needs no NetBox, for `doctor`."""

from orchestration.llm.endpoint import Model
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.objects.type_names import RACK
from orchestration.planner.moves import Run, choices, move_of
from orchestration.planner.prompt import FIXED
from orchestration.planner.sheets import type_sheet
from orchestration.planner.spelling import type_named


async def plans_rightly(model: Model, *, large: bool) -> bool:
    """Raises `ModelError`, or `Refused` for a reply that is none of those that a model may give."""
    schema = bundled_schema()
    messages = [
        {"role": "system", "content": f"{FIXED}\n\nTypes:\n{type_sheet(schema.types[RACK], brief=True)}"},
        {"role": "user", "content": "Question: how many racks are there?"},
    ]
    completion = await model.choose(messages, choices(has_looked=False), large=large)
    if completion.truncated and completion.text.lstrip().startswith("{"):
        return False  # a plan without an end, which the bot would ask for again
    move = move_of(completion.choice)
    return isinstance(move, Run) and type_named(schema, str(move.steps[-1].get("type"))) == RACK
