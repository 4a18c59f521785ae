"""What a thread is talking about: what "it", "those" and "same for" refer to."""

from collections.abc import Iterable

from pydantic import BaseModel

from orchestration.objects.type_names import CIRCUIT
from orchestration.reply import Reply
from orchestration.steps import Fetch, Filter, Plan, Ref, Report, members, needed_for

_MOST_SUBJECTS = 8
_KINDS = ("role", "type", "device_type", "manufacturer", "platform", "tag")


class Focus(BaseModel):
    plan: Plan | None = None  # the last question
    those: Plan | None = None  # ends in a fetch of the last set of objects
    subjects: list[Ref] = []  # most salient first
    alert: list[Ref] = []  # all that an alert named, until someone names another object
    around: list[Ref] = []  # what lies next to those: far ends, circuits and peers
    alert_text: str = ""  # of the thread's last alert, even once the thread has left it

    @property
    def those_type(self) -> str | None:
        return self.those.answer.type if self.those and isinstance(self.those.answer, Fetch) else None

    @property
    def named(self) -> list[Ref]:
        """The objects that the last question named as its subject."""
        fetches = [step for step in self.plan.steps if isinstance(step, Fetch)] if self.plan else []
        ids = [each for step in fetches for each in step.filters if each.field == "id" and not each.negate]
        return [value for each in ids for value in each.values if isinstance(value, Ref)]

    def under_alert(self, text: str, named: list[Ref], around: list[Ref]) -> "Focus":
        """The focus once an alert has been found above the thread, which may have gone on without it."""
        if self.plan is None:
            return Focus(subjects=named, alert=named, around=around, alert_text=text)
        joined = self.model_copy(update={"alert": named, "around": around, "alert_text": text})
        return joined if joined.stays_with_alert(self.plan) else self.model_copy(update={"alert_text": text})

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
        if reply.alerted:
            focus.alert, focus.around = reply.alerted, reply.around
        elif self.stays_with_alert(plan):
            focus.alert, focus.around = self.alert, self.around
        focus.alert_text = self.alert_text
        if reply.alerted and isinstance(plan.answer, Report):
            focus.alert_text = str(plan.answer.args["text"])
        return focus

    def stays_with_alert(self, plan: Plan) -> bool:
        """Whether a question names no other subject. A role or a vendor is none."""
        fetches = [step for step in plan.steps if isinstance(step, Fetch)]
        filters = [each for step in fetches for each in step.filters if each.field not in _KINDS]
        named = [value for each in filters for value in each.values if isinstance(value, Ref)]
        args = plan.answer.args if isinstance(plan.answer, Report) else {}
        is_another_alert = args.get("text", self.alert_text) != self.alert_text
        return self.is_about_alert(named) and not (is_another_alert or args.keys() & {"address", "name", "items"})

    def is_about_alert(self, named: Iterable[Ref]) -> bool:
        """A port's circuit belongs to the alert. So does its far end, unless that is named by itself."""
        circuits = [ref for ref in self.around if ref.type == CIRCUIT]
        keys, own = _keys(named), _keys([*self.alert, *circuits])
        return bool(self.alert) and keys <= (own | _keys(self.around) if keys & own else own)


def _keys(refs: Iterable[Ref]) -> set[tuple[str, int]]:
    return {(ref.type, ref.id) for ref in refs}


def _those(plan: Plan, reply: Reply) -> Plan | None:
    step = plan.answer
    if isinstance(step, Fetch) and step.show == "all" and not reply.rows:  # there are no exceptions to speak of
        return Plan(steps=needed_for(plan.steps, str(step.among)))
    if isinstance(step, Fetch) and not step.limit:
        return plan if step.show == "one" else members(plan)
    refs = [row.object for row in reply.rows if row.object]
    whole = len(refs) == len(reply.rows) == (len(refs) if reply.total is None else reply.total)
    if reply.members:
        refs, whole = reply.members, True
    if refs and whole and len({ref.type for ref in refs}) == 1:
        return Plan(steps=[Fetch(type=refs[0].type, filters=[Filter(field="id", values=[*refs])])])
    return None
