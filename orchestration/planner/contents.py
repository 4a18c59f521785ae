"""What a plan holds, whichever kinds of step it is made of."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from orchestration.reports.catalog import REPORTS
from orchestration.steps import Call, Column, Compute, Fetch, Filter, Name, Ref, Report, Step
from orchestration.text.wording import fold

_SQL_VALUE = re.compile(r"'((?:[^']|'')*)'|(?<![\w.])(\d+(?:\.\d+)?)")
_SQL_NEGATION = re.compile(r"\b(not|null|except|coalesce|ifnull)\b|!=|<>|= ?0\b|= ?''", re.IGNORECASE)


class Contents:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.fetches = [step for step in steps if isinstance(step, Fetch)]
        self.reports = [step for step in steps if isinstance(step, Report)]
        self.filters = [each for step in self.fetches for each in step.filters]
        self.sql = " ".join(step.sql for step in steps if isinstance(step, Compute))
        self.values = [value for step in steps for value in _values(step)]

    @cached_property
    def refs(self) -> set[tuple[str, int]]:
        return {(value.type, value.id) for value in self.values if isinstance(value, Ref)}

    @cached_property
    def texts(self) -> set[str]:
        """The names and other text, folded."""
        return {text for value in self.values if (text := text_in(value))}

    @cached_property
    def numbers(self) -> set[float]:
        written = (number for text in self.texts for number in re.findall(r"\d+(?:\.\d+)?", text))
        plain = (value for value in self.values if isinstance(value, int | float) and not isinstance(value, bool))
        return {*map(float, written), *map(float, plain)}

    @cached_property
    def paths(self) -> set[str]:
        """Each part of each field that is filtered, shown, sorted or joined by, and each word of the SQL."""
        columns = [value.column for value in self.values if isinstance(value, Column)]
        shown = [path for step in self.fetches for path in (*step.fields, *step.order, step.group_by or "")]
        paths = " ".join([*(each.field for each in self.filters), *columns, *shown, self.sql])
        return set(map(leaf, re.findall(r"\w+", paths.lower())))

    @property
    def negates(self) -> bool:
        """A report may: free, unused and cut off are all negations."""
        return bool(self.reports or any(map(_negates, self.filters)) or _SQL_NEGATION.search(self.sql))

    @property
    def ranks(self) -> bool:
        return bool(self.reports or self.sql or any(step.order or step.group_by for step in self.fetches))


def leaf(path: str) -> str:
    return path.rpartition(".")[2].removeprefix("cf_").removesuffix("_id")


def picks_by_name(step: Fetch) -> bool:
    ids = [value for each in step.filters if each.field == "id" and not each.negate for value in each.values]
    return any(isinstance(value, Ref | Name | str) for value in ids)


def text_in(value: object) -> str:
    text = value.name if isinstance(value, Name) else value
    return fold(text) if isinstance(text, str) else ""


def _negates(condition: Filter) -> bool:
    is_none = any(isinstance(value, int) and value == 0 for value in condition.values)  # false, or a count of 0
    return condition.negate or condition.op in ("empty", "lt", "lte") or is_none


def _values(step: Step) -> Iterator[object]:
    if isinstance(step, Fetch):
        values = [value for each in step.filters for value in each.values]
        yield from values
        yield from (value.at_least for value in values if isinstance(value, Column) and value.at_least > 1)
        yield step.limit
    elif isinstance(step, Compute):
        for text, number in _SQL_VALUE.findall(step.sql):
            is_an_id = re.fullmatch(r"([a-z_]+\.\w+):(\d+)", text)
            value = Ref(type=is_an_id[1], id=int(is_an_id[2]), label="") if is_an_id else text.strip("%")
            yield float(number) if number else value
    else:
        for name, given in (step.arguments if isinstance(step, Call) else step.args).items():
            kind = REPORTS[step.name].id_type(name) if isinstance(step, Report) else None
            for each in given if isinstance(given, list) else [given]:
                yield Ref(type=kind, id=each, label="") if kind and isinstance(each, int) else each
