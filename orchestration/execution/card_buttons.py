"""The buttons under one object's card: the reports that apply to it, and the objects that it holds."""

from collections.abc import Sequence

from orchestration.reply import Action
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Ref, report_plan

_RELATED = "Related"


def card_buttons(target: Ref, own: Sequence[Action]) -> list[Action]:
    """The first two reports and the first of the card's `own` actions are buttons. The rest share a menu."""
    reports = [
        Action(label=spec.button.label, plan=report_plan(spec.name, target))
        for spec in REPORTS.values()
        if spec.button and (spec.button.on is None or target.type in spec.button.on)
    ]
    ordered = [*reports[:2], *own, *reports[2:]]
    return [*ordered[:3], *(action.model_copy(update={"menu": _RELATED}) for action in ordered[3:])]
