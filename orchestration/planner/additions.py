"""What a model's plan asks for and nobody did. A small model copies names and conditions from the examples."""

from orchestration.compute.tables import object_id
from orchestration.names.index import CATEGORIES
from orchestration.objects.relations import related_type
from orchestration.planner.contents import text_in
from orchestration.planner.coverage import NEGATIONS, Coverage, holds, is_among
from orchestration.planner.written_steps import is_from_the_thread
from orchestration.steps import Fetch, Filter, Ref, Value
from orchestration.understand.words.vocabulary import FLAGS

# These may negate, but as often they do not.
_MAY_NEGATE = frozenset("out other apart aside but drop skip hide remove omit off else rest only away bar less".split())


def added(coverage: Coverage) -> list[str]:
    """As the model wrote it."""
    own = [(step, each) for step in coverage.plan.fetches if not is_from_the_thread(step) for each in step.filters]
    invented = [
        object_id(value) if isinstance(value, Ref) else text_in(value)
        for step, each in own
        for value in each.values
        if _is_invented(coverage, step, each, value)
    ]
    negates_a_word = any(each.negate and is_among(span, each.values) for _, each in own for span in coverage.used)
    if negates_a_word and not _may_negate(coverage):
        invented.append("negate")
    return list(dict.fromkeys(invented))


def _is_invented(coverage: Coverage, step: Fetch, condition: Filter, value: Value) -> bool:
    if condition.op != "is" or not (isinstance(value, Ref) or text_in(value)) or _was_mentioned(coverage, value):
        return False
    kind = coverage.schema.types.get(step.type)
    named = value.type if isinstance(value, Ref) else kind and related_type(kind, condition.field)
    # A word that code does not know may stand for a status or a category, as "dead" and "Swiss" do.
    if condition.field == "status":
        return not _has_spare_words(coverage) and not any(span.choice for span in coverage.used)
    return bool(named) and not (named in CATEGORIES and _has_spare_words(coverage))


def _was_mentioned(coverage: Coverage, value: Value) -> bool:
    if any(is_among(span, [value]) for span in coverage.used):
        return True
    if isinstance(value, Ref):
        return (value.type, value.id) in coverage.situation.discussed or holds(coverage.said, value.label)
    return holds(coverage.said, text_in(value))


def _has_spare_words(coverage: Coverage) -> bool:
    return any(
        span.shape == "word" and (span in coverage.sentence.unknown or span.key in FLAGS) for span in coverage.unused
    )


def _may_negate(coverage: Coverage) -> bool:
    """A follow-up may keep the last question's negation, and a word such as "inactive" has its own."""
    has_the_word = not (NEGATIONS | _MAY_NEGATE).isdisjoint(coverage.keys)
    is_implied = coverage.situation.focus.plan is not None or any(span.key in FLAGS for span in coverage.used)
    return has_the_word or is_implied or _has_spare_words(coverage)
