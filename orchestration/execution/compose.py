"""Finishes an answer: its paging, its age and the buttons that every answer gets."""

from orchestration.conversation.turn import Turn
from orchestration.execution.trail import trail_action
from orchestration.fetch.buttons import row_actions
from orchestration.reply import Action, Reply
from orchestration.steps import Plan

_WORTH_MENTIONING_SECONDS = 1


def compose(turn: Turn, plan: Plan, reply: Reply, page_size: int, has_more: bool) -> Reply:
    plan = plan.model_copy(update={"fresh": False})
    paging = row_actions(reply, plan, page_size) if reply.rows or reply.offset else []
    paging = [a for a in paging if has_more or not (a.plan and a.plan.offset > reply.offset)]
    actions = [*(a for a in paging if a.kind == "page"), *reply.actions, *(a for a in paging if a.kind != "page")]
    if reply.groups and len(reply.groups) > page_size and not reply.rows:
        actions.append(Action(label="CSV", kind="export", plan=plan))
    if plan.by_model:
        actions.append(trail_action(turn.netbox.schema, plan))
    age = turn.netbox.age_seconds
    cached = age is not None and age >= _WORTH_MENTIONING_SECONDS
    if cached:
        actions.append(Action(label="Refresh", kind="page", plan=plan.model_copy(update={"fresh": True})))
    return reply.model_copy(update={"actions": actions, "plan": plan, "age_seconds": age if cached else None})
