"""Conditions on a date: when something was added, and when a term ends."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time

from orchestration.netbox.schema.types import FieldSpec
from orchestration.objects.attributes import spec_of
from orchestration.understand.combining import Condition, Tests
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.values import Value
from orchestration.understand.meanings import Test, Things
from orchestration.understand.plugin_relating import by_a_records_date
from orchestration.understand.words.spans import Span
from orchestration.understand.words.times import Period


@frame("period", "{span} {which=0}")
@frame("coming_period", "{span} {which=-1}")
def _period(context: Context, span: Span, which: int) -> Iterator[Period]:
    if span.periods:
        period = span.periods[which]
        runs_until_now = period.end is None and not span.key.startswith("after")
        yield replace(period, end=context.turn.now) if runs_until_now else period


def _dated(field: str, spec: FieldSpec, period: Period) -> Iterator[Tests]:
    def written(moment: datetime) -> str:
        return moment.isoformat() if spec.kind == "datetime" else moment.date().isoformat()

    if spec.kind in ("date", "datetime"):
        tests = [Test(field, (written(period.start),), "gte")] if period.start else []
        if period.end:
            takes_its_day = spec.kind == "date" and period.end.time() != time()
            tests.append(Test(field, (written(period.end),), "lte" if takes_its_day else "lt"))
        yield tuple(tests)


@frame("value", "{span}")
def _date(context: Context, span: Span) -> Iterator[Value]:
    """ "In March" is the coming March of something that ends, and the last March of anything else."""

    def value(_: Things, field: str, spec: FieldSpec) -> Iterator[Tests]:
        is_an_end = field in ("termination_date", *context.sentence.vocabulary.terms.values())
        if _names_only_the_term(context, field):
            return  # "has support in May" is not "support ends in May"
        for period in _period(context, span, -1 if is_an_end else 0):
            yield from _dated(field, spec, period)

    if span.periods:
        yield value


@frame("term", "[vendor] {span} [contract|cover|coverage]")
def _term(context: Context, span: Span) -> Iterator[str]:
    terms = context.sentence.vocabulary.terms
    if field := terms.get(span.key) or next((name for name in span.fields if name in terms.values()), None):
        yield field


@frame(
    "phrase",
    "(expiring|ending|terminating) {period:coming_period}",
    "(going|running) out of {term} {period:coming_period}",
)
@frame(
    "phrase",
    "expired [{period}] {past=true}",
    "[already] (out of|past [their|its]) {term} {past=true}",
    "(under|in) {term} {past=}",
)
@frame("before", "expired {past=true}")
@frame(
    "verb", "(<expire>|terminate|terminates|((go|goes|run|runs) out of|reach|reaches) {term}) {period:coming_period}"
)
@frame("verb", "[has|have] <expired> [{period}] {past=true}")
@frame(
    "valued",
    "{term} [that|is] <expire> {period:coming_period}",
    "{term} [that|which] [has|is] [already] <expired> [{period}] {past=true}",
)
@frame("valued", "expired {term} {past=true}")
def _ending(
    context: Context, term: str | None = None, period: Period | None = None, past: str | bool | None = None
) -> Iterator[Condition]:
    """With no term named, each date on which something ends is a reading."""
    today = datetime.combine(context.turn.now.date(), time(), context.turn.now.tzinfo)
    when = period or (Period(None, today) if past else Period(today, None))
    if (
        past and period and (period.end is None or period.end > context.turn.now)
    ):  # "expired this year" has happened already
        when = replace(period, end=today)

    def condition(things: Things) -> Iterator[Tests]:
        for field in (
            [term] if term else ["termination_date", *dict.fromkeys(context.sentence.vocabulary.terms.values())]
        ):
            if spec := spec_of(context.schema, context.type_of(things), field):
                yield from _dated(field, spec, when)
            elif term:
                yield from by_a_records_date(context, things, term, lambda _, name, of: _dated(name, of, when))

    yield condition


@frame("noun_state", "[already] {span}")
def _ended(context: Context, span: Span) -> Iterator[Condition]:
    """`are end of sale`."""
    for term in _term(context, span) if span.key.startswith("end of ") else ():
        yield from _ending(context, term, past=True)


@frame("having", "[a|an] {term}")
def _covered(context: Context, term: str) -> Iterator[Condition]:
    """ "With a warranty" may mean one that still runs, besides one that is recorded."""
    if _names_only_the_term(context, term):
        yield from _ending(context, term)


def _names_only_the_term(context: Context, field: str) -> bool:
    """Whether the sentence says "warranty", and not "warranty end"."""
    terms = context.sentence.vocabulary.terms
    names_the_date = any(field in span.fields and span.key not in terms for span in context.sentence.spans)
    return field in terms.values() and not names_the_date


@frame("phrase", "(created|added) {field=created} {period}", "installed {field=install_date} {period}")
@frame("verb", "(was|were|got|<have> been) ((created|added) {field=created}|installed {field=install_date}) {period}")
def _begun(context: Context, field: str, period: Period) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        if spec := spec_of(context.schema, context.type_of(things), field):
            yield from _dated(field, spec, period)

    yield condition
