"""What a thread is talking about: what "it", "those" and "same for" refer to."""

from pydantic import BaseModel

from orchestration.reply import Reply
from orchestration.steps import Fetch, Filter, Plan, Ref, members, needed_for

_MOST_SUBJECTS = 8
_KINDS = ("role", "type", "device_type", "manufacturer", "platform", "tag")


class Focus(BaseModel):
    plan: Plan | None = None  # the last question
    those: Plan | None = None  # ends in a fetch of the last set of objects
    subjects: list[Ref] = []  # most salient first
    alert: list[Ref] = []  # all that an alert named, until someone names another object

    @property
    def those_type(self) -> str | None:
        return self.those.answer.type if self.those and isinstance(self.those.answer, Fetch) else None

    @property
    def named(self) -> list[Ref]:
        """The objects that the last question named as its subject."""
        fetches = [step for step in self.plan.steps if isinstance(step, Fetch)] if self.plan else []
        ids = [each for step in fetches for each in step.filters if each.field == "id" and not each.negate]
        return [value for each in ids for value in each.values if isinstance(value, Ref)]

    def under_alert(self, named: list[Ref], *, is_new: bool) -> "Focus":
        """The focus for a message that was typed under an alert, or with one."""
        if is_new or not self.subjects:
            return Focus(subjects=named, alert=named)
        return self.model_copy(update={"alert": named}) if self._stays_with(named) else self

    def after(self, plan: Plan, reply: Reply) -> "Focus":
        distinct: dict[tuple[str, int], Ref] = {}
        for ref in reply.subjects:
            distinct.setdefault((ref.type, ref.id), ref)
        refs = list(distinct.values())
        plan = Plan(steps=plan.steps)
        # "Its serial?" about one row of a list leaves the list as "those".
        about_a_row = isinstance(plan.answer, Fetch) and plan.answer.show == "one" and refs[:1] == self.subjects[:1]
        focus = Focus(
            plan=plan, those=self.those if about_a_row else _those(plan, reply), subjects=refs[:_MOST_SUBJECTS]
        )
        focus.alert = reply.alerted or (self.alert if focus._stays_with(self.alert) else [])
        return focus

    def _stays_with(self, alert: list[Ref]) -> bool:
        """Whether the last question named nothing but these objects. A role or a vendor is no other subject."""
        fetches = [step for step in self.plan.steps if isinstance(step, Fetch)] if self.plan else []
        filters = [each for step in fetches for each in step.filters if each.field not in _KINDS]
        named = {(value.type, value.id) for each in filters for value in each.values if isinstance(value, Ref)}
        is_about_an_address = self.plan is not None and "address" in getattr(self.plan.answer, "args", {})
        return named <= {(ref.type, ref.id) for ref in alert} and not is_about_an_address


def _those(plan: Plan, reply: Reply) -> Plan | None:
    step = plan.answer
    if isinstance(step, Fetch) and step.show == "all" and not reply.rows:  # there are no exceptions to speak of
        return Plan(steps=needed_for(plan.steps, str(step.among)))
    if isinstance(step, Fetch) and not step.limit:
        return plan if step.show == "one" else members(plan)
    refs = [row.object for row in reply.rows if row.object]
    whole = len(refs) == len(reply.rows) == (len(refs) if reply.total is None else reply.total)
    if refs and whole and len({ref.type for ref in refs}) == 1:
        return Plan(steps=[Fetch(type=refs[0].type, filters=[Filter(field="id", values=[*refs])])])
    return None
