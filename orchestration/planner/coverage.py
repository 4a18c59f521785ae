"""Checks a model's plan against the question: it uses what the question says, and adds no name of its own.

The check knows words, not meanings. It errs towards doubt, which costs a second call and at worst a click.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from orchestration.compute.tables import object_id
from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.names.index import CATEGORIES
from orchestration.objects.relations import related_type
from orchestration.objects.type_names import DEVICE
from orchestration.planner.contents import Contents, text_in
from orchestration.planner.situation import Situation
from orchestration.planner.written_steps import is_from_the_thread
from orchestration.steps import Fetch, Filter, Name, Ref, Step
from orchestration.text.wording import fold, words_of
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.words.spans import LITERALS, Span
from orchestration.understand.words.tokens import PAUSE
from orchestration.understand.words.vocabulary import BARE_CHOICES, FLAGS, choice_values

_NEGATIONS = frozenset(
    "not no non none neither nor never without missing lack lacks lacking except excluding exclude excluded besides "
    "outside ignore ignoring minus !=".split()
)
# These may negate, but as often they do not.
_MAY_NEGATE = frozenset("out other apart aside but drop skip hide remove omit off else rest only away bar less".split())
_NO_CONDITION = re.compile(
    r"\b(i|we) (\w+ )?(not|no|never)\b|\b(not|no|never) (,|sure|idea|worries|mind|rush|problem|clue)|\bor not\b|\bno$"
)
_RANKINGS = frozenset(
    "most fewest least oldest newest biggest largest smallest highest lowest longest shortest latest earliest".split()
)
_POINTERS = frozenset("it its those them they their these".split())
_ASKING = frozenset("which what many list count".split())
_TICKET = re.compile(r"(inc|chg|crq|req|ritm|tkt|case|ticket)[-#]?\d+")
_SURELY_A_PERIOD = re.compile(r"\d|\b(last|past|previous|since|before|after|ago|yesterday|overnight)\b")
_UNIT_STEPS = (1, 1e3, 1e6, 1024, 1024**2, 1e-2, 1e-3)  # a plan has NetBox's unit, and the question its own


class Coverage:
    def __init__(self, turn: Turn, situation: Situation, steps: Sequence[Step], learnt: str = "") -> None:
        """`learnt` is what the dialogue has added: results, and the person's choices."""
        self._schema, self._directory = turn.netbox.schema, turn.directory
        self._situation, self._sentence = situation, situation.sentence
        self._keys = [token.key for token in self._sentence.tokens]
        self._said = f"{situation.said} {fold(learnt)}"
        self._plan = Contents(steps)
        self._used = [span for span in self._sentence.spans if self._uses(span)]
        self._covered = {index for span in self._used for index in range(span.start, span.end)}

    def left_out(self) -> list[str]:
        """The words that the plan does without, as they were typed."""
        loose = [span for span in self._sentence.spans if self._covered.isdisjoint(range(span.start, span.end))]
        spans = [span for span in loose if self._must_be_used(span)]
        spans += [span for span in self._used if self._loses_its_negation(span)]
        widest = [span for span in spans if not any(_lies_in(span, other) for other in spans)]
        return list(dict.fromkeys(span.text for span in sorted(widest, key=lambda span: span.start)))

    def added(self) -> list[str]:
        """What the plan asks for and nobody did, as the model wrote it."""
        filters = [each for step in self._plan.fetches if not is_from_the_thread(step) for each in step.filters]
        added = [
            object_id(value) if isinstance(value, Ref) else text_in(value)
            for step in self._plan.fetches
            if not is_from_the_thread(step)
            for each in step.filters
            for value in each.values
            if self._is_invented(step, each, value)
        ]
        says_no = bool((_NEGATIONS | _MAY_NEGATE) & set(self._keys)) or self._has_spare_words or self._has_a_past
        if not says_no and any(each.negate and any(self._is_in(span, each) for span in self._used) for each in filters):
            added.append("negate")
        return list(dict.fromkeys(added))

    # What the plan uses

    def _uses(self, span: Span) -> bool:
        plan = self._plan
        return (
            self._is_among(span, plan.values)
            or self._describes_a_named_object(span)
            or self._uses_choice(span)
            or self._uses_number(span)
            or self._uses_period(span)
            or self._uses_noun(span)
            or any(_leaf(field) in plan.paths for field in span.fields)
        )

    def _is_among(self, span: Span, values: Sequence[object]) -> bool:
        entries = _entries(span)
        if any(isinstance(value, Ref) and _is_one_of(value, entries) for value in values):
            return True
        if span.key in FUNCTION_WORDS:
            return False
        spellings = [span.text, span.value, *(name for each in entries for name in (each.ref.label, *each.aliases))]
        is_code = span.shape not in ("word", "number")
        held = [text_in(value) or (fold(value.label) if isinstance(value, Ref) else "") for value in values]
        return any(_holds(text, spelling, is_code) for text in held if text for spelling in spellings if spelling)

    def _describes_a_named_object(self, span: Span) -> bool:
        """The site in "R1 at Lisbon" and the role in "switch sw1" need no filter, once the object is picked."""
        for other in self._sentence.spans:
            things = [entry for entry in _entries(other) if entry.type not in CATEGORIES]
            if other is span or not things or not self._is_among(other, self._plan.values):
                continue
            picked = [entry for entry in things if (entry.type, entry.ref.id) in self._plan.refs]
            places = [ref for entry in picked or things[:1] * (len(things) == 1) for ref in entry.context.values()]
            is_beside = not span.plural and (span.end == other.start or span.start == other.end)
            is_a_kind = all(entry.type in CATEGORIES for entry in _entries(span)) and bool(_entries(span))
            if any(_is_one_of(ref, _entries(span)) for ref in places) or (is_beside and is_a_kind):
                return True
        return False

    def _uses_choice(self, span: Span) -> bool:
        for field, values in self._choices(span):
            filters = [each for each in self._plan.filters if _leaf(each.field) == _leaf(field)]
            wanted = {fold(str(value)) for value in values}
            is_chosen = any(wanted & {fold(str(value)) for value in each.values} for each in filters)
            # "Not active" may be written as the other statuses, and "is it active?" by showing the status.
            is_told = _leaf(field) in self._plan.paths and (not filters or self._follows_a_negation(span))
            if is_chosen or is_told or (span.key in FLAGS and filters):
                return True
        return False

    def _choices(self, span: Span) -> Iterator[tuple[str, Sequence[object]]]:
        """Each field of the plan's sets of objects that the words are a value of."""
        sets = [step for step in self._plan.fetches if not _picks_by_name(step) and step.type in self._schema.types]
        for kind in (self._schema.types[step.type] for step in sets if span.choice):
            for field in (*BARE_CHOICES, *(f"cf_{name}" for name in kind.custom_fields)):
                if values := choice_values(kind, field, span.key):
                    yield field, values
            field, implied, _ = FLAGS.get(span.key, ("", (), False))
            if field in kind.fields or field in kind.filters:
                yield field, implied or ()

    def _uses_number(self, span: Span) -> bool:
        if span.amount is None:
            return False
        number = span.amount.number
        # "More than 5" is "at least 6".
        meant = {number - 1, number + 1} | {number * step for step in (_UNIT_STEPS if span.amount.unit else (1,))}
        return bool(meant & self._plan.numbers)

    def _uses_period(self, span: Span) -> bool:
        bounds = [moment for period in span.periods for moment in (period.start, period.end) if moment]
        is_vague = bool(re.search("last (week|month)", span.key))  # the past days, or the calendar's
        slack = timedelta(days=31 if is_vague else 1.5)
        written = [moment for text in self._plan.texts if (moment := _moment(text))]
        by_sql = bool(bounds) and bool(re.search(r"date|julianday|strftime", self._plan.sql, re.IGNORECASE))
        return by_sql or any(abs(moment - bound) <= slack for moment in written for bound in bounds)

    def _uses_noun(self, span: Span) -> bool:
        if span.noun is None:
            return False
        word, fetches = span.key.split()[-1].removesuffix("s").removesuffix("e"), self._plan.fetches
        kinds = [self._schema.types[step.type] for step in fetches if step.type in self._schema.types]
        related = {related_type(kind, path) for kind in kinds for path in self._plan.paths}
        names = [*(step.type for step in fetches), *self._plan.paths]
        return span.noun in {*related, *names} or any(word in name for name in names)

    # What it must use

    def _must_be_used(self, span: Span) -> bool:
        sentence, plan = self._sentence, self._plan
        if span.periods:
            takes_a_period = any(step.name in ("changes", "journal") for step in plan.reports)
            return takes_a_period or (not plan.reports and bool(_SURELY_A_PERIOD.search(span.key)))
        if span.key in _NEGATIONS:
            return self._is_a_condition(span.start) and not plan.negates and not self._chose_the_rest
        if span.key in _RANKINGS:
            return self._keys[span.start - 1] != "at" and not plan.ranks
        if span.key in _POINTERS:
            return self._drops_the_subject(span)
        if span.amount:
            return span.key != "one"
        if span.roles:  # beside a report, a role mostly tells what is passed on the way
            lists_devices = any(step.type == DEVICE and not _picks_by_name(step) for step in plan.fetches)
            return lists_devices if plan.reports or not span.plural else True
        if span.noun:
            return not plan.reports and (span.plural or self._is_asked_for(span))
        if span.choice and any(self._choices(span)):
            return span.key not in FUNCTION_WORDS and not (span.key in FLAGS and sentence.is_ordinary(span))
        if span.fields:
            return self._shows_other_facts
        if span.names or span.ports:
            return not sentence.is_ordinary(span)
        if span.shape in (*LITERALS, "identifier", "length", "pattern", "text"):
            return not _TICKET.fullmatch(span.key)
        return span in sentence.unknown and self._is_a_place_or_label(span)

    def _is_a_condition(self, index: int) -> bool:
        return not _NO_CONDITION.search(" ".join(self._keys[max(index - 2, 0) : index + 2]))

    @property
    def _chose_the_rest(self) -> bool:
        """ "Not active" as a list of the other statuses."""
        negated = (span for span in self._used if span.choice and self._follows_a_negation(span))
        return any(not self._is_among(span, self._plan.values) for span in negated)

    def _drops_the_subject(self, span: Span) -> bool:
        """A pointing word before any noun or name means what the thread was about."""
        focus, plan = self._situation.focus, self._plan
        earlier = Contents(focus.plan.steps if focus.plan else [])
        meant = earlier.refs | {(ref.type, ref.id) for ref in (*focus.subjects, *focus.alert)}
        names = earlier.texts | {fold(ref.label) for ref in focus.subjects}
        has_its_own = any(each.end <= span.start and (each.noun or _entries(each)) for each in self._sentence.spans)
        is_kept = any(map(is_from_the_thread, plan.steps)) or meant & plan.refs or names & plan.texts
        names_an_earlier_one = any(text in self._said and text not in fold(self._situation.text) for text in plan.texts)
        return bool(meant or names) and not (has_its_own or is_kept or names_an_earlier_one)

    def _is_asked_for(self, span: Span) -> bool:
        return span.start > 0 and self._keys[span.start - 1] in _ASKING and not span.fields

    @property
    def _shows_other_facts(self) -> bool:
        answer = self._plan.steps[-1]
        return isinstance(answer, Fetch) and bool(answer.fields) and not any(span.fields for span in self._used)

    def _is_a_place_or_label(self, span: Span) -> bool:
        """A name that NetBox lacks must lead to "not found", and not to an answer about everything."""
        before = self._keys[span.start - 1] if span.start else ""
        ends_the_clause = self._keys[span.end : span.end + 1] in ([], [PAUSE])
        is_a_place = before in ("in", "at") and (span.text[0].isupper() or ends_the_clause)
        return span.shape == "word" and (is_a_place or before in ("tagged", "named", "called"))

    # Negations

    def _loses_its_negation(self, span: Span) -> bool:
        answer = self._plan.steps[-1]
        holding = [each for each in answer.filters if self._is_in(span, each)] if isinstance(answer, Fetch) else []
        is_asserted = bool(holding) and not any(each.negate or each.op != "is" for each in holding)
        return is_asserted and span.key not in FLAGS and self._follows_a_negation(span)

    def _follows_a_negation(self, span: Span) -> bool:
        index = span.start - 1
        while index >= 0 and self._keys[index] in ("in", "at", "on", "a", "an", "for", "tagged", "marked", "status"):
            index -= 1
        return index >= 0 and self._keys[index] in _NEGATIONS - {"excluded"} and self._is_a_condition(index)

    def _is_in(self, span: Span, condition: Filter) -> bool:
        return self._is_among(span, condition.values)

    # What it adds

    def _is_invented(self, step: Fetch, condition: Filter, value: object) -> bool:
        kind = self._schema.types.get(step.type)
        related = value.type if isinstance(value, Ref) else kind and related_type(kind, condition.field)
        is_a_name = isinstance(value, Ref | Name | str) and condition.op == "is" and related
        if not (is_a_name or (condition.field == "status" and text_in(value))) or self._was_mentioned(value):
            return False
        if condition.field == "status" and any(span.choice for span in self._used):
            return False
        # A word that code does not know may stand for a status or a category, as "dead" and "Swiss" do.
        return not (self._has_spare_words and (not is_a_name or related in CATEGORIES))

    def _was_mentioned(self, value: object) -> bool:
        focus = self._situation.focus
        earlier = Contents(focus.plan.steps if focus.plan else [])
        if any(self._is_among(span, [value]) for span in self._used):
            return True
        if isinstance(value, Ref):
            known = earlier.refs | {(ref.type, ref.id) for ref in (*focus.subjects, *focus.alert)}
            return (value.type, value.id) in known or _holds(self._said, value.label, is_code=False)
        return _holds(self._said, text_in(value), is_code=False)

    @property
    def _has_spare_words(self) -> bool:
        spare = [*self._sentence.unknown, *(span for span in self._sentence.spans if span.key in FLAGS)]
        return any(span.shape == "word" and span.start not in self._covered for span in spare)

    @property
    def _has_a_past(self) -> bool:
        """A follow-up may keep the last question's negation, and a flag such as "inactive" has its own."""
        return self._situation.focus.plan is not None or any(span.key in FLAGS for span in self._used)


def _entries(span: Span) -> tuple[Entry, ...]:
    return (*span.names, *span.roles, *span.ports, *span.cued)


def _is_one_of(ref: Ref, entries: Sequence[Entry]) -> bool:
    return any((entry.type, entry.ref.id) == (ref.type, ref.id) for entry in entries)


def _holds(text: str, part: str, is_code: bool) -> bool:
    """As whole words, whatever the punctuation. A code may also be a part, or be spelt without its separators."""
    words, wanted = words_of(text), words_of(part)
    if is_code and len("".join(wanted)) > 3 and "".join(wanted) in "".join(words):
        return True
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(words)} "


def _picks_by_name(step: Fetch) -> bool:
    return any(
        each.field == "id" and isinstance(value, Ref | Name | str) for each in step.filters for value in each.values
    )


def _lies_in(span: Span, other: Span) -> bool:
    return other is not span and other.start <= span.start and span.end <= other.end


def _leaf(path: str) -> str:
    return path.rpartition(".")[2].removeprefix("cf_")


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
