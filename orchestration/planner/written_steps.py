"""Steps as a model writes them, into the steps that the executor runs, and back."""

import re
from collections.abc import Callable, Sequence

from pydantic import JsonValue, TypeAdapter, ValidationError

from orchestration.compute.sql import words_in
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.schema.types import CHANGES
from orchestration.planner.fetch_checks import check_fetch, checked_path
from orchestration.planner.moves import Written, problems_in, written_fields
from orchestration.planner.spelling import respelt
from orchestration.reports.catalog import REPORTS
from orchestration.steps import (
    Column,
    Compute,
    Fetch,
    Filter,
    Name,
    Ref,
    Report,
    Step,
    Value,
    fetch_ref,
    inputs_of,
    members,
)
from orchestration.text.wording import listed
from orchestration.understand.lookups import look_up_addresses
from orchestration.understand.readings import sentence_of

THOSE = "those"
_EARLIER = "earlier "

_STEP: TypeAdapter[Step] = TypeAdapter(Step)
_OBJECT_ID = re.compile(r"([a-z_]+\.[a-z0-9_]+):(\d{1,18})(?: .*)?")  # the context gives a name after the id


async def read_steps(turn: Turn, written: Sequence[Written], earlier: Sequence[Step]) -> list[Step]:
    """`earlier`, less any that are written anew, then `written`. Raises `Refused` with what to change."""
    steps = list(earlier)
    for index, fields in enumerate(written, 1):
        step = _parse(turn, fields, f"step{len(earlier) + index}")
        if isinstance(step, Fetch):
            step.filters = [await _with_objects(turn, each) for each in step.filters]
            step = check_fetch(turn.netbox.schema, step)
            steps += _changed_objects(step, steps)
            _check_columns(turn, step, steps)
        elif isinstance(step, Compute):
            used = words_in(step.sql)
            step.tables = {each.id: each.id for each in steps if each.id.lower() in used and each.id != step.id}
        elif isinstance(step, Report):
            if step.name not in REPORTS:
                raise Refused(f"There is no report “{step.name}”. There are {listed(REPORTS, most=50)}.")
            step.args = {name: await _argument(turn, step, name, value) for name, value in step.args.items()}
            unknown = [name for name in dict.fromkeys(step.of) if all(each.id != name for each in steps)]
            steps += [await _subject(turn, step, name) for name in unknown]
        _check_inputs(step, steps)
        steps = [*_without(steps, step.id), step]
    return steps


def as_written(step: Step, named: Callable[[Ref], str]) -> Written:
    """With every field, as the strict schema makes a model write it."""

    def value_of(value: Value) -> JsonValue:
        if isinstance(value, Ref | Name):
            return named(value) if isinstance(value, Ref) else value.name
        return value.model_dump() if isinstance(value, Column) else value

    if isinstance(step, Report):
        args = [{"name": name, "value": value} for name, value in step.args.items()]
        return {"id": step.id, "report": step.name, "of": step.of, "args": args}
    written = step.model_dump(include=set(written_fields(type(step))))
    if isinstance(step, Fetch):
        written["filters"] = [
            each.model_dump(include=set(written_fields(Filter))) | {"values": list(map(value_of, each.values))}
            for each in step.filters
        ]
    return written


def those_steps(focus: Focus) -> list[Step]:
    """The thread's last set of objects as the step `those`, after its inputs under ids that no model would pick."""
    if focus.those is None:
        return []
    steps = members(focus.those).steps
    names = {step.id: f"{_EARLIER}{index}" for index, step in enumerate(steps, 1)}
    *inputs, last = (_renamed(step, names) for step in steps)
    return [*inputs, last.model_copy(update={"id": THOSE})]


def is_from_the_thread(step: Step) -> bool:
    return step.id == THOSE or step.id.startswith(_EARLIER)


def _parse(turn: Turn, written: Written, default_id: str) -> Step:
    fields = respelt(turn.netbox.schema, written, default_id)
    try:
        step = _STEP.validate_python(fields)
    except ValidationError as error:
        raise Refused(f"Step “{fields['id']}” is malformed. {problems_in(error)}") from error
    # A reference carries the label that the reading shows, so it must come from NetBox.
    if isinstance(step, Fetch) and any(isinstance(value, Ref) for each in step.filters for value in each.values):
        raise Refused('Write an object as its name, or as an id such as "dcim.site:3".')
    return step


async def _subject(turn: Turn, step: Report, text: str) -> Fetch:
    """A fetch of what a report's subject names. Namesakes stay a name, so that `resolve` asks the person."""
    if target := await _object(turn, text):
        return fetch_ref(target, text)
    subjects = REPORTS[step.name].subjects
    found = [ref for ref in await _called(turn, text) if subjects is None or ref.type in subjects]
    if len({ref.type for ref in found}) != 1:
        raise Refused(f"“{text}” is no earlier step, and not one object that this report takes. Fetch it first.")
    named = Filter(field="id", values=[Name(name=text) if found[1:] else found[0]])
    return Fetch(id=text, type=found[0].type, filters=[named], show="one")


async def _argument(turn: Turn, step: Report, name: str, value: JsonValue) -> JsonValue:
    """Some arguments are the bare ids of objects of one type. A model knows an object by its name or its whole id."""
    spec = REPORTS[step.name]
    if not (wanted := spec.id_type(name)):
        return value
    ids: list[JsonValue] = []
    for text in map(str, value if isinstance(value, list) else [value]):
        target = await _object(turn, f"{wanted}:{text}" if text.isdigit() else text)
        found = [ref for ref in ([target] if target else await _called(turn, text)) if ref.type == wanted]
        if not found:
            raise Refused(f"The argument {name} takes a {wanted}, and “{text}” is none.")
        ids += [ref.id for ref in found]
    return ids if isinstance(spec.args.model_fields[name].default, list) or ids[1:] else next(iter(ids), None)


async def _called(turn: Turn, text: str) -> list[Ref]:
    """What the grammar would take `text` to name: a device, a role, a prefix, or a port after its device."""
    sentence = await look_up_addresses(turn, await sentence_of(turn, text, Focus()))
    last = sentence.ending_at(len(sentence.tokens))
    whole = [entry for span in last if span.start == 0 for entry in span.entries or span.roles or span.partial]
    return list(dict.fromkeys(entry.ref for entry in whole or [port for span in last for port in span.ports]))


def _changed_objects(step: Fetch, earlier: Sequence[Step]) -> list[Step]:
    """The rows of the `changes` report are changes. For their objects, a step between the two reads each change's."""
    logs = {each.id for each in earlier if isinstance(each, Report) and each.name == "changes"}
    between: list[Step] = []
    for value in _columns(step) if step.type != CHANGES else ():
        if value.step in logs and value.column in ("id", "object", "changed_object"):
            in_the_log = Filter(field="id", values=[Column(step=value.step)])
            between.append(Fetch(id=f"{value.step} for {step.id}", type=CHANGES, filters=[in_the_log]))
            value.step, value.column = between[-1].id, "changed_object"
    return [each for each in between if each not in earlier]


def _check_inputs(step: Step, earlier: Sequence[Step]) -> None:
    """A later step gets a fetch's objects, which is not what a model that grouped them expects."""
    for source in earlier:
        if source.id in inputs_of(step) and isinstance(source, Fetch) and source.show not in ("list", "one"):
            raise Refused(f"A later step cannot use the figures of “{source.id}”. Drop its `show`, and group in SQL.")


def _check_columns(turn: Turn, step: Fetch, earlier: Sequence[Step]) -> None:
    schema = turn.netbox.schema
    sources = {each.id: schema.types.get(each.type) for each in earlier if isinstance(each, Fetch)}
    for value in _columns(step):
        if source := sources.get(value.step):
            value.column = checked_path(schema, source, value.column)


def _columns(step: Fetch) -> list[Column]:
    return [value for each in step.filters for value in each.values if isinstance(value, Column)]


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
        step.among = step.among and names[step.among]
    elif isinstance(step, Report):
        step.of = [names[name] for name in step.of]
    elif isinstance(step, Compute):
        step.tables = {table: names[name] for table, name in step.tables.items()}
    return step
