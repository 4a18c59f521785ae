"""The same question without what it took from the thread."""

from orchestration.reports.catalog import REPORTS
from orchestration.steps import Fetch, Plan, Report, Step, needed_for


def inherits(plan: Plan) -> bool:
    return any(each.inherited for step in plan.steps if isinstance(step, Fetch) for each in step.filters)


def widened(plan: Plan) -> Plan | None:
    """`plan` less its inherited filters. None if it has none, or makes no sense without them."""
    if not inherits(plan):
        return None
    steps: list[Step] = []
    emptied: set[str] = set()
    for step in plan.steps:
        if isinstance(step, Fetch):
            typed = [each for each in step.filters if not each.inherited]
            if step.filters and not typed:
                emptied.add(step.id)
            steps.append(step.model_copy(update={"filters": typed}))
        elif isinstance(step, Report) and emptied.intersection(step.of):
            if REPORTS[step.name].needs_subject:
                return None
            steps.append(step.model_copy(update={"of": [name for name in step.of if name not in emptied]}))
        else:
            steps.append(step)
    answer = plan.answer
    # One object's facts need the object, and a share needs something to test.
    if isinstance(answer, Fetch) and answer.id in emptied and answer.show in ("one", "share", "all"):
        return None
    return Plan(steps=needed_for(steps, answer.id), by_model=plan.by_model)
