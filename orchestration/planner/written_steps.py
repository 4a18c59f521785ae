"""Steps as a model writes them, into the steps that the executor runs."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from orchestration.compute.sql import words_in
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.planner.fetch_checks import check_fetch, checked_path
from orchestration.steps import Column, Compute, Fetch, Filter, Ref, Report, Step, Value, fetch_ref, inputs_of, members

THOSE = "those"

_STEP: TypeAdapter[Step] = TypeAdapter(Step)
_KINDS = {"report": "report", "sql": "compute", "tool": "call", "type": "fetch"}
_OBJECT_ID = re.compile(r"([a-z_]+\.[a-z0-9_]+):(\d{1,18})")
_LISTS = ("of", "fields", "order", "filters")


async def read_steps(turn: Turn, written: Sequence[dict[str, Any]], earlier: Sequence[Step]) -> list[Step]:
    """`earlier`, less any that are written anew, then `written`. Raises `Refused` with what to change."""
    steps = list(earlier)
    for index, fields in enumerate(written, 1):
        step = _parse(fields, f"step{len(earlier) + index}")
        if isinstance(step, Fetch):
            step.filters = [await _with_objects(turn, each) for each in step.filters]
            step = check_fetch(turn.netbox.schema, step)
            _check_columns(turn, step, steps)
        elif isinstance(step, Compute):
            used = words_in(step.sql)
            step.tables = {each.id: each.id for each in steps if each.id.lower() in used and each.id != step.id}
        elif isinstance(step, Report):
            for name in step.of:
                if all(each.id != name for each in steps) and (target := await _object(turn, name)):
                    steps.append(fetch_ref(target, name))
        _check_inputs(step, steps)
        steps = [*_without(steps, step.id), step]
    return steps


def those_steps(focus: Focus) -> list[Step]:
    """The thread's last set of objects as the step `those`, after its inputs under ids that no model would pick."""
    if focus.those is None:
        return []
    steps = members(focus.those).steps
    names = {step.id: f"earlier {index}" for index, step in enumerate(steps, 1)}
    *inputs, last = (_renamed(step, names) for step in steps)
    return [*inputs, last.model_copy(update={"id": THOSE})]


def _parse(written: dict[str, Any], default_id: str) -> Step:
    fields = {"id": default_id} | {name: value for name, value in written.items() if value is not None}
    kind = next((kind for key, kind in _KINDS.items() if key in fields), None)
    if kind is None:
        raise Refused("Each step needs one of `type`, `report`, `sql` and `tool`.")
    if not re.fullmatch(r"[A-Za-z_]\w{0,39}", str(fields["id"]), re.ASCII) or str(fields["id"]).startswith("sqlite_"):
        raise Refused("A step's id must be a short word of letters, digits and underscores.")
    if kind == "report":
        fields["name"] = fields.pop("report")
        fields.pop("type", None)
    if kind == "fetch" and "group_by" in fields:
        fields["show"] = "group"
    fields |= {name: [fields[name]] for name in _LISTS if isinstance(fields.get(name), str | dict)}
    for each in fields["filters"] if isinstance(fields.get("filters"), list) else ():
        if isinstance(each, dict) and not isinstance(each.get("values", []), list):
            each["values"] = [] if each["values"] is None else [each["values"]]
    try:
        step = _STEP.validate_python(fields | {"kind": kind})
    except ValidationError as error:
        raise Refused(f"Step “{fields['id']}” is malformed. {problems_in(error)}") from error
    # A reference carries the label that the reading shows, so it must come from NetBox.
    if isinstance(step, Fetch) and any(isinstance(value, Ref) for each in step.filters for value in each.values):
        raise Refused('Write an object as its name, or as an id such as "dcim.site:3".')
    return step


def _check_inputs(step: Step, earlier: Sequence[Step]) -> None:
    """A later step gets a fetch's objects, which is not what a model that grouped or counted them expects."""
    for source in earlier:
        if source.id in inputs_of(step) and isinstance(source, Fetch) and source.show not in ("list", "one"):
            raise Refused(f"A later step cannot use the figures of “{source.id}”. Drop its `show`, and group in SQL.")


def _check_columns(turn: Turn, step: Fetch, earlier: Sequence[Step]) -> None:
    schema = turn.netbox.schema
    sources = {each.id: schema.types.get(each.type) for each in earlier if isinstance(each, Fetch)}
    for value in (value for each in step.filters for value in each.values):
        if isinstance(value, Column) and (source := sources.get(value.step)):
            value.column = checked_path(schema, source, value.column)


def problems_in(error: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:4])


async def _with_objects(turn: Turn, condition: Filter) -> Filter:
    values = [(isinstance(value, str) and await _object(turn, value)) or value for value in condition.values]
    return condition.model_copy(update={"values": values})


async def _object(turn: Turn, text: str) -> Ref | None:
    match = _OBJECT_ID.fullmatch(text)
    if match is None or match[1] not in turn.netbox.schema.types:
        return None
    indexed = [entry for entry in turn.directory.entries(match[1]) if entry.ref.id == int(match[2])]
    found = indexed or await turn.directory.where(match[1], {"id": [match[2]]})
    if not found:
        raise Refused(f"There is no object {text}. Use an id from the context or a result, or a name.")
    return found[0].ref


def _without(steps: Sequence[Step], step_id: str) -> list[Step]:
    """`steps` less one that is replaced, and those that rested on it."""
    gone, kept = {step_id}, []
    for step in steps:
        if step.id in gone or gone.intersection(inputs_of(step)):
            gone.add(step.id)
        else:
            kept.append(step)
    return kept


def _renamed(step: Step, names: dict[str, str]) -> Step:
    def value_of(value: Value) -> Value:
        return value.model_copy(update={"step": names[value.step]}) if isinstance(value, Column) else value

    step = step.model_copy(update={"id": names[step.id]})
    if isinstance(step, Fetch):
        step.filters = [each.model_copy(update={"values": list(map(value_of, each.values))}) for each in step.filters]
    elif isinstance(step, Report):
        step.of = [names[name] for name in step.of]
    elif isinstance(step, Compute):
        step.tables = {table: names[name] for table, name in step.tables.items()}
    return step
