"""The replies that a model can give, and their JSON schemas, which are generated from the steps and the reports.

The schema keeps to what every strict server takes: closed objects with all fields required, `anyOf`, `enum` and no
other keyword, within 100 properties and five levels. It is the same for every question, so that providers cache it.
"""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from orchestration.errors import Refused
from orchestration.llm.choices import Choice, Choices, Json, closed
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Call, Compute, Fetch, Filter, Name, Ref, Report
from orchestration.text.wording import listed, shortened

# What code fills in itself.
_NOT_WRITTEN = {Fetch: {"kind"}, Filter: {"inherited"}, Compute: {"kind", "tables"}, Call: {"kind"}, Report: {"kind"}}
_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    NoneType: "null",
}
_ARGUMENT_VALUE = bool | float | str | list[str]

Written = dict[str, Any]  # a step as a model writes it


class Run(BaseModel):
    steps: Annotated[list[Written], BeforeValidator(lambda steps: [steps] if isinstance(steps, dict) else steps)] = (
        Field(min_length=1)
    )
    look: bool | None = False


class Conclude(BaseModel):
    step: str
    say: str | None = None


class Describe(BaseModel):
    types: list[str] = Field(min_length=1)


class Ask(BaseModel):
    question: str
    options: list[str] = Field(min_length=2, max_length=10)


class Form(BaseModel):
    request: str


class Decline(BaseModel):
    why: Literal["cannot", "write", "off_topic", "unclear"]
    say: str | None = None


Move = Run | Conclude | Describe | Ask | Form | Decline
_MOVES: dict[str, type[Move]] = {move.__name__.lower(): move for move in get_args(Move)}


def move_of(choice: Choice | None) -> Move:
    """Raises `Refused` with what to change."""
    if choice is None:
        raise Refused("That was not one JSON reply like those in the examples.")
    if choice.name not in _MOVES:
        raise Refused(f"“{shortened(choice.name, 40)}” is not one of {listed(_MOVES, 'or')}.")
    try:
        return _MOVES[choice.name].model_validate(choice.fields)
    except ValidationError as error:
        raise Refused(f"The reply is malformed. {problems_in(error)}") from error


def problems_in(error: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:4])


@cache
def choices(*, has_looked: bool) -> Choices:
    strict = {name: _fields(move) for name, move in _MOVES.items() if has_looked or move is not Conclude}
    loose = {name: {field: _plain(schema) for field, schema in fields.items()} for name, fields in strict.items()}
    loose["run"]["steps"] = {"type": "array", "items": {"type": "object", "additionalProperties": True}}
    return Choices(strict, loose)


def written_fields(model: type[BaseModel]) -> list[str]:
    return [name for name in model.model_fields if name not in _NOT_WRITTEN.get(model, ())]


def _plain(schema: Json) -> Json:
    """A function's argument is left out, where the schema's would be null."""
    plain: Json = schema["anyOf"][0] if "anyOf" in schema else schema
    return plain


def _fields(model: type[BaseModel]) -> dict[str, Json]:
    if model is Report:
        arguments = sorted({name for spec in REPORTS.values() for name in spec.args.model_fields})
        report = {"type": "string", "enum": list(REPORTS)}
        args = _pairs({"type": "string", "enum": arguments})
        return {"id": _schema(str), "report": report, "of": _schema(list[str]), "args": args}
    if model is Call:
        return {"id": _schema(str), "tool": _schema(str), "arguments": _pairs(_schema(str))}
    return {name: _schema(model.model_fields[name].annotation) for name in written_fields(model)}


def _pairs(name: Json) -> Json:
    """A strict schema has no open mapping."""
    return {"type": "array", "items": closed({"name": name, "value": _schema(_ARGUMENT_VALUE)})}


def _schema(annotation: Any) -> Json:
    origin, members = get_origin(annotation), get_args(annotation)
    if annotation == Written:
        return _schema(Fetch | Report | Compute | Call)
    if origin is Literal:
        return {"type": "string", "enum": list(members)}
    if origin is list:
        return {"type": "array", "items": _schema(members[0])}
    if origin in (Union, UnionType):
        # An object is written as text, its name or its id. A number covers the integers.
        kept = [each for each in members if each not in (Ref, Name) and not (each is int and float in members)]
        return {"anyOf": [_schema(each) for each in kept]}
    if annotation in _JSON_TYPES:
        return {"type": _JSON_TYPES[annotation]}
    return closed(_fields(annotation))
