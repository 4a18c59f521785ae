"""What frames make of words: names, sets of things, and whole readings. Nothing here has asked NetBox yet."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal, TypeVar

from orchestration.names.entries import Entry
from orchestration.netbox.schema.types import Params
from orchestration.steps import Column, Fetch, Filter, Operator, Plan, Ref, Report, Value
from orchestration.understand.words.spans import Span

T = TypeVar("T")


@dataclass(frozen=True)
class Name:
    """Words that name an object, with every object that they could name."""

    text: str
    entries: tuple[Entry, ...] = ()
    partial: tuple[Entry, ...] = ()  # meant only where no entry fits
    together: bool = False  # all of them are meant, so there is nothing to choose
    cued: bool = field(default=False, compare=False)  # a noun said its type
    sought: tuple[str, ...] = ()  # the types that it could be of, if nothing bears it
    absence: str = ""  # what to say then, if a near name is not to be offered
    code: str = field(default="", compare=False)  # the field that it was found by, such as `serial`

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys([*(entry.type for entry in (*self.entries, *self.partial)), *self.sought]))

    @property
    def found(self) -> tuple[Entry, ...]:
        return self.entries or self.partial

    @property
    def doubt(self) -> int:
        """A whole name goes before part of one, and both before a name that nothing bears."""
        return 0 if self.entries else 1 if self.partial else 2

    def of_type(self, kind: str) -> "Name":
        entries = tuple(entry for entry in self.entries if entry.type == kind)
        partial = () if entries else tuple(entry for entry in self.partial if entry.type == kind)
        return replace(self, entries=entries, partial=partial, sought=(kind,) if kind in self.sought else ())


def name_of(*refs: Ref) -> Name:
    """Objects that the thread has settled already."""
    return Name(", ".join(ref.label for ref in refs), tuple(map(Entry, refs)), together=True, cued=True)


@dataclass(frozen=True)
class Linked:
    """One column of other things, as the values of a test: the hosts of these VMs."""

    things: "Things"
    column: str = "id"
    at_least: int = 1


@dataclass(frozen=True)
class Test:
    """A `Filter` whose names are not settled yet."""

    field: str
    values: tuple[bool | int | float | str | Name | Linked, ...] = ()
    op: Operator = "is"
    negate: bool = False
    rivals: tuple["Test", ...] = ()  # the same name taken as another type: a tag and a tenant may share one
    checked: bool = False  # the words mean this only if some object passes it
    inherited: bool = False
    doubtful: bool = False  # the words may well mean something that the grammar cannot say
    with_and: bool = dataclasses.field(default=False, compare=False)  # its values were joined by "and"


ANYWHERE = Test("")  # "in total": selects nothing, but keeps the thread's subject out


@dataclass(frozen=True)
class Things:
    """A noun phrase: objects of one type, by name or by tests.

    Its `origin` limits where it may stand: "juniper" alone is no list, and "the rack of sw01" is a fact.
    """

    type: str
    tests: tuple[Test, ...] = ()
    named: tuple[Name, ...] = ()
    plural: bool = field(default=True, compare=False)
    origin: Literal["noun", "name", "kind", "fact", "thread"] = field(default="noun", compare=False)
    article: str = field(default="", compare=False)  # "a", "any" or "all"
    joined: str = field(default="", compare=False)  # "and", "or" or "both", between its names
    word: Span | None = field(default=None, compare=False)  # its noun
    doubtful: bool = False  # the words may well mean other things

    def also(self, *tests: Test) -> "Things":
        return replace(self, tests=(*self.tests, *tests))


Evidence = tuple[tuple[str, Params], ...]  # queries that must each find something, or the words meant something else


@dataclass(frozen=True)
class Query:
    things: Things
    form: Mapping[str, Any] = field(default_factory=dict)  # the fields of `Fetch` that say how to answer
    among: Things | None = None
    evidence: Evidence = ()
    doubtful: bool = False


@dataclass(frozen=True)
class Run:
    report: str
    subjects: tuple[Things, ...] = ()
    args: Mapping[str, Any] = field(default_factory=dict)  # a `Name` stands for its object's id
    rows: Things | None = None  # tests on the objects that the report lists
    evidence: Evidence = ()
    doubtful: bool = False


def is_a_guess(reading: Query | Run) -> bool:
    """Whether it may only be offered as a button, even if it is the only reading."""
    return (
        reading.doubtful
        or any(part.doubtful for part in parts(reading, Test))
        or any(part.doubtful for part in parts(reading, Things))
    )


def parts(meaning: object, kind: type[T]) -> Iterator[T]:
    """Everything of one class within a meaning."""
    if isinstance(meaning, kind):
        yield meaning
    if isinstance(meaning, tuple | Mapping):
        for member in meaning.values() if isinstance(meaning, Mapping) else meaning:
            yield from parts(member, kind)
    elif is_dataclass(meaning) and not isinstance(meaning, Name | Span):
        for each in fields(meaning):
            yield from parts(getattr(meaning, each.name), kind)


class _Unsayable(Exception):
    """A model's plan holds a step that the grammar has no meaning for."""


def recalled(plan: Plan | None) -> Query | Run | None:
    """A stored plan as a reading again, for a follow-up to build on."""
    if plan is None:
        return None
    steps, answer = {step.id: step for step in plan.steps}, plan.answer

    def things(step_id: str) -> Things:
        step = steps[step_id]
        if not isinstance(step, Fetch) or (step.limit and step is not answer):
            raise _Unsayable
        match step.filters:
            case [Filter(field="id", negate=False, values=values)] if refs := _only_refs(values):
                return Things(step.type, named=(name_of(*refs),), plural=len(refs) > 1, origin="thread")
        return Things(step.type, tuple(map(test, step.filters)), origin="thread")

    def test(condition: Filter) -> Test:
        refs = _only_refs(condition.values)
        values = (name_of(*refs),) if refs else tuple(map(value, condition.values))
        return Test(condition.field, values, condition.op, condition.negate, inherited=condition.inherited)

    def value(stored: Value) -> bool | int | float | str | Linked:
        if isinstance(stored, Column):
            return Linked(things(stored.step), stored.column, stored.at_least)
        if not isinstance(stored, bool | int | float | str):
            raise _Unsayable
        return stored

    try:
        if isinstance(answer, Report):
            return Run(answer.name, tuple(map(things, answer.of)), answer.args)
        subject = things(answer.id)
        assert isinstance(answer, Fetch)
        form = answer.model_dump(exclude={"id", "type", "filters", "among"}, exclude_defaults=True)
        return Query(subject, form, things(answer.among) if answer.among else None)
    except _Unsayable:
        return None


def _only_refs(values: Sequence[Value]) -> list[Ref]:
    refs = [value for value in values if isinstance(value, Ref)]
    return refs if len(refs) == len(values) else []
