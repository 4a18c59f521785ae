"""What comparisons need besides a filter: days set against moments, and a word on objects that have no value."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from orchestration.conversation.turn import Turn
from orchestration.fetch.pushdown import push_down
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType, Params
from orchestration.objects.attributes import paths_of, spoken
from orchestration.objects.cells import count_of
from orchestration.objects.reading import kind_of
from orchestration.steps import COMPARISONS, Filter, Value
from orchestration.text.moments import moment_in


async def in_moments(turn: Turn, object_type: ObjectType, condition: Filter) -> list[Filter]:
    """Filters that mean the same as `condition`, with days for a date and moments for a datetime.

    NetBox takes a day for its first instant, so that "created on Monday" would match nothing.
    """
    if condition.op not in ("is", *COMPARISONS):
        return [condition]
    kind = kind_of(turn.netbox.schema, object_type, condition.field)
    if kind == "date":
        return [condition.model_copy(update={"values": [_as_day(value) for value in condition.values]})]
    days = [day for value in condition.values if (day := _day_in(value))]
    if kind != "datetime" or not days or len(days) < len(condition.values):
        return [condition]

    def midnight(day: date, later: int = 0) -> str:
        return datetime.combine(day + timedelta(days=later), time(), turn.now.tzinfo).isoformat()

    if condition.op != "is":
        op, later = {"gte": ("gte", 0), "lt": ("lt", 0), "gt": ("gte", 1), "lte": ("lt", 1)}[condition.op]
        return [condition.model_copy(update={"op": op, "values": [midnight(day, later) for day in days]})]
    spans = [
        [
            Filter(field=condition.field, op="gte", values=[midnight(day)]),
            Filter(field=condition.field, op="lt", values=[midnight(day, 1)]),
        ]
        for day in days
    ]
    if len(spans) == 1 and not condition.negate:
        return spans[0]
    ids: list[Value] = []
    for span in spans:
        params = await push_down(turn.netbox, object_type, span)
        ids += [item["id"] for item in await turn.netbox.all(object_type.name, params, fields=["id"])]
    return [Filter(field="id", values=ids, negate=condition.negate)]


async def unrecorded_notes(
    netbox: NetBox, object_type: ObjectType, params: Params, filters: Sequence[Filter]
) -> list[str]:
    """An object with no value is "not less than 5" too, which a reader would not expect."""
    notes = []
    for each in filters:
        if each.negate and each.op in COMPARISONS and paths_of(object_type, each.field):
            without = await push_down(netbox, object_type, [Filter(field=each.field, op="empty")], params)
            if count := await netbox.count(object_type.name, without):
                fact = spoken(object_type, each.field)
                notes.append(f"This includes {count_of(count, object_type)} with no {fact} recorded.")
    return notes


def _as_day(value: Value) -> Value:
    moment = moment_in(value)
    return moment.date().isoformat() if moment else value


def _day_in(value: Value) -> date | None:
    try:
        return date.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return None
