"""Checks a plan against this NetBox's schema and turns its names into objects."""

from collections.abc import Iterable, Sequence

from pydantic import ValidationError

from orchestration.conversation.choosing import offer_near, pick
from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.execution.forms import check_form
from orchestration.names.entries import Entry
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import CUSTOM, spec_of
from orchestration.objects.relations import related_type
from orchestration.objects.type_names import ADDRESS
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Fetch, Filter, Name, Plan, Ref, Report, Step, Value, inputs_of, named_objects
from orchestration.text.wording import fold, listed


async def resolve(turn: Turn, plan: Plan) -> Plan:
    """`plan` with a `Ref` for each name and NetBox's stored value for each choice."""
    plan = _under_netboxs_names(turn, plan)
    done: dict[str, Step] = {}
    for step in plan.steps:
        if step.id in done:
            raise Refused(f"Two steps have the id “{step.id}”.")
        if missing := [name for name in inputs_of(step) if name not in done]:
            raise Refused(f"Step “{step.id}” uses “{missing[0]}”, which is not an earlier step.")
        if isinstance(step, Report):
            _check_report(turn, step, [done[name] for name in step.of])
        elif isinstance(step, Fetch):
            check_form(turn.netbox.schema, step, done)
        done[step.id] = await _resolve_fetch(turn, step) if isinstance(step, Fetch) else step
        if isinstance(step, Report):  # it may never read its subject, and would then find nothing on a hidden one
            subjects = [ref for name in step.of for ref in named_objects(done[name])]
            await gathered(map(turn.directory.require_in_sight, subjects))
    return plan.model_copy(update={"steps": list(done.values())})


def _under_netboxs_names(turn: Turn, plan: Plan) -> Plan:
    types = turn.netbox.schema.types
    names = {each.plugin.alias: each.name for each in types.values() if each.plugin and each.plugin.alias not in types}
    if not any(isinstance(step, Fetch) and step.type in names for step in plan.steps):
        return plan
    stored = plan.model_dump_json()
    for alias, name in names.items():
        stored = stored.replace(f'"type":"{alias}"', f'"type":"{name}"')
    return Plan.model_validate_json(stored)


def narrowed(entries: Sequence[Entry], hints: Iterable[Ref]) -> list[Entry]:
    """Those of several namesakes that fit the other objects named beside them: the A01 at this site."""
    hints = list(hints)
    for hint_type in dict.fromkeys(hint.type for hint in hints):
        ids = {hint.id for hint in hints if hint.type == hint_type}
        fitting = [e for e in entries if any(ref.type == hint_type and ref.id in ids for ref in e.context.values())]
        entries = fitting or entries
    return list(entries)


def _check_report(turn: Turn, step: Report, subjects: list[Step]) -> None:
    spec = REPORTS.get(step.name)
    if spec is None:
        raise Refused(f"There is no report “{step.name}”. There are {listed(REPORTS, most=50)}.")
    try:
        spec.args.model_validate(step.args)
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise Refused(f"The arguments of the report “{step.name}” do not fit: {problems}.") from error
    types = turn.netbox.schema.types
    fitting = listed((types[name].plural for name in sorted(spec.subjects or ()) if name in types), "or", 20)
    if spec.needs_subject and not subjects:
        raise Refused(f"The report “{step.name}” needs {fitting or 'objects'} to work on.")
    for subject in subjects:
        if not isinstance(subject, Fetch) or (spec.subjects is not None and subject.type not in spec.subjects):
            raise Refused(f"The report “{step.name}” works on fetched {fitting or 'objects'} only.")


async def _resolve_fetch(turn: Turn, step: Fetch) -> Fetch:
    object_type = turn.netbox.schema.types[step.type]
    filters = [each.model_copy(update={"field": _base_name(object_type, each.field)}) for each in step.filters]
    if valueless := [each.field for each in filters if each.op != "empty" and not each.values]:
        raise Refused(f"The filter “{valueless[0]}” has no value.")
    values = [[await _candidates(turn, object_type, each, value) for value in each.values] for each in filters]
    hints = [
        hint
        for each, found in zip(filters, values, strict=True)
        for value in found
        if not each.negate and (hint := _settled(value))
    ]
    for each, found in zip(filters, values, strict=True):
        chosen: list[Value] = []
        for typed, value in zip(each.values, found, strict=True):
            if isinstance(value, list):
                text = typed.name if isinstance(typed, Name) else str(typed)
                allow_all = step.show != "one" or bool(step.fields)  # a fact can be given for each, a card cannot
                chosen += [entry.ref for entry in pick(turn, text, narrowed(value, hints), allow_all=allow_all)]
            else:
                chosen.append(value)
        each.values = chosen
    return step.model_copy(update={"filters": filters})


def _settled(value: Value | list[Entry]) -> Ref | None:
    if isinstance(value, list):
        return value[0].ref if len(value) == 1 else None
    return value if isinstance(value, Ref) else None


def _base_name(object_type: ObjectType, field: str) -> str:
    if field.startswith(CUSTOM):
        return "cf_" + field.removeprefix(CUSTOM)
    if field.endswith("_id") and field not in object_type.fields and related_type(object_type, field[:-3]):
        return field[:-3]
    return "tag" if field == "tags" else field


async def _candidates(turn: Turn, object_type: ObjectType, condition: Filter, value: Value) -> Value | list[Entry]:
    related = related_type(object_type, condition.field)
    if isinstance(value, Ref) and related not in (None, value.type):
        raise Refused(f"The filter “{condition.field}” takes {related}, and was given a {value.type}.")
    if isinstance(value, str) and related and condition.op == "is":
        value = Name(name=value)
    if isinstance(value, Name) and (target := related or value.type):
        return await _named(turn, value.name, target)
    if isinstance(value, Name | str) and condition.op == "is":
        text = value.name if isinstance(value, Name) else value
        spec = spec_of(turn.netbox.schema, object_type, condition.field) or object_type.filters.get(condition.field)
        choices = spec.choices if spec else {}
        return next((stored for stored, name in choices.items() if fold(text) in (fold(stored), fold(name))), text)
    return value.name if isinstance(value, Name) else value


async def _named(turn: Turn, text: str, object_type: str) -> list[Entry]:
    if found := await turn.directory.find(text, [object_type]):
        return found
    if object_type == ADDRESS and (found := await turn.directory.where(ADDRESS, {"address": [text]})):
        return found  # typed without its mask
    return await turn.directory.containing(text, [object_type]) or [await offer_near(turn, text, [object_type])]
