"""The words of a question that a model's plan may not do without."""

import re

from orchestration.objects.type_names import DEVICE, SITE, TENANT
from orchestration.planner.contents import picks_by_name
from orchestration.planner.coverage import NEGATIONS, Coverage, entries_of, is_among
from orchestration.planner.written_steps import is_from_the_thread
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Fetch
from orchestration.text.wording import fold
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.words.spans import LITERALS, Span
from orchestration.understand.words.tokens import PAUSE
from orchestration.understand.words.vocabulary import FLAGS

_RANKINGS = frozenset(
    "most fewest least oldest newest biggest largest smallest highest lowest longest shortest latest earliest".split()
)
_POINTERS = frozenset("it its those them they their these".split())
_ASKING = frozenset("which what many list count".split())
_KINDS_OF_LOSS = frozenset("power powered fed dark isolated unreachable disconnected redundancy".split())
_TICKET = re.compile(r"(inc|chg|crq|req|ritm|tkt|case|ticket)[-#]?\d+")
_SURELY_A_PERIOD = re.compile(r"\d|\b(last|past|previous|since|before|after|ago|yesterday|overnight)\b")


def left_out(coverage: Coverage) -> list[str]:
    """As they were typed."""
    spans = [span for span in coverage.unused if _is_needed(coverage, span)]
    spans += [span for span in coverage.used if _loses_its_negation(coverage, span)]
    widest = [span for span in spans if not any(_lies_in(span, other) for other in spans)]
    return list(dict.fromkeys(span.text for span in sorted(widest, key=lambda span: span.start)))


def partly_named(coverage: Coverage) -> list[str]:
    """The words that the plan takes for part of a name. If it then finds nothing, they may have meant another thing."""
    loose = (span for span in coverage.used if not span.entries and not span.roles)
    return [
        span.text
        for span in loose
        if any(
            entry.type not in (SITE, TENANT) and (entry.type, entry.ref.id) in coverage.plan.refs
            for entry in span.partial
        )
    ]


def left_to_a_report(coverage: Coverage) -> dict[str, str]:
    """The type of each "which VMs" that no step names, by its words. Only the report's rows can show that it is met."""
    asked = (span for span in coverage.unused if span.start and coverage.keys[span.start - 1] in ("which", "what"))
    kinds = {span.text: span.noun for span in asked if span.noun and (span.plural or not span.fields)}
    return kinds if coverage.plan.reports else {}


def _is_needed(coverage: Coverage, span: Span) -> bool:
    sentence, plan = coverage.sentence, coverage.plan
    before = coverage.keys[span.start - 1] if span.start else ""
    if span.periods:  # "if it fails on Saturday" has no use for one
        takes_a_period = any("since" in REPORTS[step.name].args.model_fields for step in plan.reports)
        return takes_a_period or (not plan.reports and bool(_SURELY_A_PERIOD.search(span.key)))
    if span.key in NEGATIONS:
        return coverage.negates_a_condition(span.start) and not plan.negates and not _chooses_the_rest(coverage)
    if span.key in _RANKINGS:
        return before != "at" and not plan.ranks
    if span.key in _POINTERS:
        return _drops_the_subject(coverage, span)
    if span.key in _KINDS_OF_LOSS and _blurs_the_losses(coverage):
        return True
    if span.amount:
        return span.key != "one"
    if span.roles:  # one switch, or any beside a report, may only tell what is passed on the way
        lists_devices = any(step.type == DEVICE and not picks_by_name(step) for step in plan.fetches)
        return lists_devices or (span.plural and not plan.reports)
    if span.noun:
        return not plan.reports and (span.plural or (before in _ASKING and not span.fields))
    if any(coverage.choices(span)):
        return span.key not in FUNCTION_WORDS and not (span.key in FLAGS and sentence.is_ordinary(span))
    if span.fields:
        return _shows_other_facts(coverage)
    if span.names or span.ports:
        return not sentence.is_ordinary(span)
    if span.shape in (*LITERALS, "identifier", "length", "pattern", "text"):
        return not _TICKET.fullmatch(span.key)
    # A name that NetBox lacks must lead to "not found", and not to an answer about everything.
    ends_the_clause = coverage.keys[span.end : span.end + 1] in ([], [PAUSE])
    is_a_place = before in ("in", "at") and (span.text[0].isupper() or ends_the_clause)
    return span in sentence.unknown and span.shape == "word" and (is_a_place or before in ("tagged", "named", "called"))


def _chooses_the_rest(coverage: Coverage) -> bool:
    """Whether the plan says "not active" by listing the other statuses."""
    negated = (span for span in coverage.used if span.choice and coverage.follows_a_negation(span))
    return any(not is_among(span, coverage.plan.values) for span in negated)


def _drops_the_subject(coverage: Coverage, pointer: Span) -> bool:
    """A pointing word before any noun or name means what the thread was about."""
    situation, plan = coverage.situation, coverage.plan
    if not situation.focus.subjects and not situation.focus.plan:
        return False
    if any(span.end <= pointer.start and (span.noun or entries_of(span)) for span in coverage.sentence.spans):
        return False
    from_earlier = [text for text in plan.texts if text in coverage.said and text not in fold(situation.text)]
    is_a_follow_up = bool(plan.reports and situation.last_plan.reports and not situation.last_plan.fetches)
    return not (
        any(map(is_from_the_thread, plan.steps)) or situation.discussed & plan.refs or from_earlier or is_a_follow_up
    )


def _blurs_the_losses(coverage: Coverage) -> bool:
    """An impact says of each row whether it goes down or is only cut off. A step that builds on the rows does not."""
    earlier = (step for step in coverage.plan.reports if step is not coverage.plan.steps[-1])
    return any(step.name == "impact" and not step.args.get("loses") for step in earlier)


def _shows_other_facts(coverage: Coverage) -> bool:
    answer = coverage.plan.steps[-1]
    return isinstance(answer, Fetch) and bool(answer.fields) and not any(span.fields for span in coverage.used)


def _loses_its_negation(coverage: Coverage, span: Span) -> bool:
    """Only the last step's filters can be judged: an earlier one may find what a later one leaves out."""
    answer = coverage.plan.steps[-1]
    if span.key in FLAGS or not isinstance(answer, Fetch) or not coverage.follows_a_negation(span):
        return False
    holding = [each for each in coverage.plan.filters if is_among(span, each.values)]
    is_asserted = any(each in answer.filters and each.op == "is" for each in holding)
    return is_asserted and not any(each.negate for each in holding)


def _lies_in(span: Span, other: Span) -> bool:
    return other is not span and other.start <= span.start and span.end <= other.end
