"""Finishes an answer: its paging, its age and the buttons that every answer gets."""

from orchestration.conversation.turn import Turn
from orchestration.execution.trail import trail_action
from orchestration.execution.widening import inherits, widened
from orchestration.fetch.buttons import row_actions
from orchestration.objects.reading import INHERITED
from orchestration.reply import Action, Reply
from orchestration.steps import Plan

_WORTH_MENTIONING_SECONDS = 1


def compose(turn: Turn, plan: Plan, reply: Reply, page_size: int, has_more: bool) -> Reply:
    plan = plan.model_copy(update={"fresh": False})
    paging = row_actions(reply, plan, page_size) if reply.rows or reply.offset else []
    if not has_more:
        paging = [action for action in paging if not (action.plan and action.plan.offset > reply.offset)]
    turning = [action for action in paging if action.kind == "page"]
    actions = [*turning, *reply.actions, *(action for action in paging if action.kind != "page")]
    if wider := widened(plan):
        actions.insert(0, Action(label="In all of NetBox", plan=wider))
    if inherits(plan) and INHERITED not in reply.reading:  # a card or a report words its own reading
        reply = reply.model_copy(update={"reading": " · ".join(filter(None, [reply.reading, f"subject {INHERITED}"]))})
    if reply.groups and len(reply.groups) > page_size and not reply.rows:
        actions.append(Action(label="CSV", kind="export", plan=plan))
    if plan.by_model:
        actions.append(trail_action(turn.netbox.schema, plan))
    age = turn.netbox.age_seconds
    cached = age is not None and age >= _WORTH_MENTIONING_SECONDS
    if cached:
        actions.append(Action(label="Refresh", kind="page", plan=plan.model_copy(update={"fresh": True})))
    return reply.model_copy(update={"actions": actions, "plan": plan, "age_seconds": age if cached else None})
