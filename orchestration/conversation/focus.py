"""What a thread is talking about: what "it", "those" and "same for" refer to."""

from pydantic import BaseModel

from orchestration.reply import Reply
from orchestration.steps import Fetch, Filter, Plan, Ref

_MOST_SUBJECTS = 8


class Focus(BaseModel):
    plan: Plan | None = None  # the last question
    those: Plan | None = None  # ends in a fetch of the last set of objects
    subjects: list[Ref] = []  # most salient first

    @property
    def those_type(self) -> str | None:
        return self.those.answer.type if self.those and isinstance(self.those.answer, Fetch) else None

    @property
    def named(self) -> list[Ref]:
        """The objects that the last question named as its subject."""
        fetches = [step for step in self.plan.steps if isinstance(step, Fetch)] if self.plan else []
        ids = [each for step in fetches for each in step.filters if each.field == "id" and not each.negate]
        return [value for each in ids for value in each.values if isinstance(value, Ref)]

    def after(self, plan: Plan, reply: Reply) -> "Focus":
        distinct: dict[tuple[str, int], Ref] = {}
        for ref in reply.subjects:
            distinct.setdefault((ref.type, ref.id), ref)
        refs = list(distinct.values())
        plan = Plan(steps=plan.steps)
        # "Its serial?" about one row of a list leaves the list as "those".
        about_a_row = isinstance(plan.answer, Fetch) and plan.answer.show == "one" and refs[:1] == self.subjects[:1]
        those = self.those if about_a_row else _those(plan, reply)
        return Focus(plan=plan, those=those, subjects=refs[:_MOST_SUBJECTS])


def _those(plan: Plan, reply: Reply) -> Plan | None:
    step = plan.answer
    if isinstance(step, Fetch) and not step.limit:
        return plan
    refs = [row.object for row in reply.rows if row.object]
    whole = len(refs) == len(reply.rows) == (len(refs) if reply.total is None else reply.total)
    if refs and whole and len({ref.type for ref in refs}) == 1:
        return Plan(steps=[Fetch(type=refs[0].type, filters=[Filter(field="id", values=[*refs])])])
    return None
