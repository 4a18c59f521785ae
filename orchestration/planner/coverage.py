"""Which of a question's words a model's plan uses. `omissions` and `additions` judge the plan by that.

The check knows words, not meanings. It errs towards doubt, which costs a second call and at worst a click.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from orchestration.names.entries import Entry
from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.types import Schema
from orchestration.objects.relations import related_type
from orchestration.planner.contents import Contents, leaf, picks_by_name, text_in
from orchestration.planner.situation import Situation
from orchestration.steps import Ref, Step
from orchestration.text.wording import fold, words_of
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.words.spans import Span
from orchestration.understand.words.vocabulary import BARE_CHOICES, FLAGS, choice_values

NEGATIONS = frozenset(
    "not no non none neither nor never without missing lack lacks lacking except excluding exclude excluded besides "
    "outside ignore ignoring minus !=".split()
)
_NO_CONDITION = re.compile(
    r"\b(i|we) (\w+ )?(not|no|never)\b|\b(not|no|never) (,|sure|idea|worries|mind|rush|problem|clue)|\bor not\b|\bno$"
)
_BETWEEN_NOT_AND_ITS_WORD = ("in", "at", "on", "a", "an", "for", "tagged", "marked", "status")
_UNIT_STEPS = (1, 1e3, 1e6, 1024, 1024**2, 1e-2, 1e-3)  # a plan has NetBox's unit, and the question its own


class Coverage:
    def __init__(self, schema: Schema, situation: Situation, steps: Sequence[Step], learnt: str = "") -> None:
        """`learnt` is what the dialogue has added: results, and the person's choices."""
        self.schema, self.situation, self.sentence = schema, situation, situation.sentence
        self.keys = [token.key for token in self.sentence.tokens]
        self.said = f"{situation.said} {fold(learnt)}"
        self.plan = Contents(steps)
        self.used = [span for span in self.sentence.spans if self._uses(span)]
        covered = {index for span in self.used for index in range(span.start, span.end)}
        self.unused = [span for span in self.sentence.spans if covered.isdisjoint(range(span.start, span.end))]

    def choices(self, span: Span) -> Iterator[tuple[str, Sequence[object]]]:
        """Each field of the plan's sets of objects that the words are a value of."""
        sets = [step for step in self.plan.fetches if not picks_by_name(step) and step.type in self.schema.types]
        for kind in (self.schema.types[step.type] for step in sets if span.choice):
            for field in (*BARE_CHOICES, *(f"cf_{name}" for name in kind.custom_fields)):
                if values := choice_values(kind, field, span.key):
                    yield field, values
            field, implied, _ = FLAGS.get(span.key, ("", (), False))
            if field in kind.fields or field in kind.filters:
                yield field, implied or ()

    def negates_a_condition(self, index: int) -> bool:
        """The "not" of "I am not sure" does not."""
        around = " ".join(self.keys[max(index - 2, 0) : index + 2])
        return self.keys[index] in NEGATIONS and not _NO_CONDITION.search(around)

    def follows_a_negation(self, span: Span) -> bool:
        index = span.start - 1
        while index >= 0 and self.keys[index] in _BETWEEN_NOT_AND_ITS_WORD:
            index -= 1
        return index >= 0 and self.keys[index] != "excluded" and self.negates_a_condition(index)

    def _uses(self, span: Span) -> bool:
        return (
            is_among(span, self.plan.values)
            or self._describes_a_named_object(span)
            or self._uses_choice(span)
            or self._uses_number(span)
            or self._uses_period(span)
            or self._uses_noun(span)
            or any(leaf(field) in self.plan.paths for field in span.fields)
        )

    def _describes_a_named_object(self, span: Span) -> bool:
        """The site in "R1 at Lisbon" and the role in "switch sw1" need no filter, once the object is picked."""
        meanings = entries_of(span)
        is_a_kind = not span.plural and all(entry.type in CATEGORIES for entry in meanings)
        for other in self.sentence.spans if meanings else ():
            things = [entry for entry in entries_of(other) if entry.type not in CATEGORIES]
            if other is span or not things or not is_among(other, self.plan.values):
                continue
            # A name that several objects bear says nothing of which one is meant, but an id does.
            picked = [entry for entry in things if len(things) == 1 or (entry.type, entry.ref.id) in self.plan.refs]
            is_its_place = any(_is_one_of(ref, meanings) for entry in picked for ref in entry.context.values())
            is_beside = span.end == other.start or span.start == other.end
            if is_its_place or (is_beside and is_a_kind):
                return True
        return False

    def _uses_choice(self, span: Span) -> bool:
        for field, values in self.choices(span):
            filters = [each for each in self.plan.filters if leaf(each.field) == leaf(field)]
            given = {fold(str(value)) for each in filters for value in each.values}
            is_chosen = any(fold(str(value)) in given for value in values)
            # "Not active" may be written as the other statuses, and "is it active?" by showing the status.
            is_told = leaf(field) in self.plan.paths and (not filters or self.follows_a_negation(span))
            if is_chosen or is_told or (span.key in FLAGS and filters):
                return True
        return False

    def _uses_number(self, span: Span) -> bool:
        if span.shape == "length":
            return float(span.key.strip("/")) in self.plan.numbers
        if span.amount is None:
            return False
        number = span.amount.number
        scaled = {number * step for step in (_UNIT_STEPS if span.amount.unit else (1,))}
        return bool({number - 1, number + 1, *scaled} & self.plan.numbers)  # "more than 5" is "at least 6"

    def _uses_period(self, span: Span) -> bool:
        bounds = [moment for period in span.periods for moment in (period.start, period.end) if moment]
        is_vague = bool(re.search("last (week|month)", span.key))  # the past days, or the calendar's
        slack = timedelta(days=31 if is_vague else 1.5)
        written = [moment for text in self.plan.texts if (moment := _moment(text))]
        by_sql = bool(bounds) and bool(re.search(r"date|julianday|strftime", self.plan.sql, re.IGNORECASE))
        return by_sql or any(abs(moment - bound) <= slack for moment in written for bound in bounds)

    def _uses_noun(self, span: Span) -> bool:
        """By its type, or by the word itself: "ports" may be front ports."""
        if span.noun is None:
            return False
        plan, stem = self.plan, span.key.split()[-1].removesuffix("s").removesuffix("e")
        kinds = [self.schema.types[step.type] for step in plan.fetches if step.type in self.schema.types]
        related = {related_type(kind, path) for kind in kinds for path in plan.paths}
        names = [*(step.type for step in plan.fetches), *plan.paths]
        return span.noun in {*related, *names, *plan.texts} or any(stem in name for name in names)


def is_among(span: Span, values: Sequence[object]) -> bool:
    """Whether one of a plan's values is what the words name, or holds them."""
    entries = entries_of(span)
    if any(isinstance(value, Ref) and _is_one_of(value, entries) for value in values):
        return True
    if span.key in FUNCTION_WORDS:
        return False
    spellings = [span.text, span.value, *(name for each in entries for name in (each.ref.label, *each.aliases))]
    held = [value.label if isinstance(value, Ref) else text_in(value) for value in values]
    is_code = span.shape not in ("word", "number")
    return any(holds(text, spelling, is_code=is_code) for text in held for spelling in spellings)


def entries_of(span: Span) -> tuple[Entry, ...]:
    return (*span.names, *span.roles, *span.ports, *span.cued)


def holds(text: str, part: str, *, is_code: bool = False) -> bool:
    """As whole words, whatever the punctuation. A code may also be a part, or be spelt without its separators."""
    words, wanted = words_of(text), words_of(part)
    if is_code and len("".join(wanted)) > 3 and "".join(wanted) in "".join(words):
        return True
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(words)} "


def _is_one_of(ref: Ref, entries: Sequence[Entry]) -> bool:
    return any((entry.type, entry.ref.id) == (ref.type, ref.id) for entry in entries)


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
