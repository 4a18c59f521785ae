"""Questions that a sentence may have meant, best first. Each is only text, which must then be read with certainty."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, permutations, product

from orchestration.objects.type_names import DEVICE
from orchestration.reports.catalog import REPORTS
from orchestration.text.wording import listed
from orchestration.understand.combining import Condition, narrowed, negated
from orchestration.understand.context import Context
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.frames.facts import as_things
from orchestration.understand.meanings import Name, Things, parts
from orchestration.understand.patterns import Parser
from orchestration.understand.suggestions.labels import say
from orchestration.understand.words.spans import Sentence
from orchestration.understand.words.tokens import PAUSE

NEGATIONS = (
    "not",
    "no",
    "without",
    "missing",
    "lacking",
    "lack",
    "lacks",
    "never",
    "except",
    "empty",
    "blank",
    "-",
    "!",
    "but",
    "out",
    "ignore",
    "excluding",
    "bar",
    "none",
)
_ASKS = "what which who whose where when how is are do does can could any need show list give tell".split()
_COUNTING = "how many|count|number|total|tally|headcount|amount|how much|many"
_MOST = "most|biggest|largest|highest|top|max|beefiest|heaviest|greatest|busiest"
_LEAST = "least|fewest|smallest|lowest|min"
# A question, and the words that suggest it: one of each group, with & between the groups.
_QUERIES = {
    "{fields} of {subject}": "",
    "name of {named}": "called|named|name",
    "{set}": "",
    "{named}": "",
    "where is {subject}": "where|whereabouts|located|locate|find|physically|lives|live|sitting|sit|racked",
    "who owns {subject}": "own|owns|belong|belongs|whose",
    "who makes {subject}": "makes|made",
    "model of {subject}": "kind|sort|type",
    "platform of {subject}": "running|runs",
    "when does {subject} expire": "expire|expires|end|ends|run out|runs out|until|covered",
    "what is in {named}": "in|inside|at|contents & what|everything|anything|stuff|contents|inventory",
    "what is on {named}": "on|hosts|hosting|runs & what|everything|anything|stuff",
    "gateway of {named}": "gateway|gw",
    "how many {set}": _COUNTING,
    "{set} by {field}": "by|per|each|breakdown|break|split|across|distribution|distributed|spread|grouped|group",
    "total {field} of {subject}": "total|sum|altogether|combined|add|how much|overall|together",
    "average {field} of {set}": "average|avg|mean|typical",
    "top 1 {set} by {field}": _MOST,
    "top {number} {set} by {field}": _MOST,
    "bottom 1 {set} by {field}": _LEAST,
    "which {noun} has the most {set}": _MOST,
    "which {noun} has the fewest {set}": _LEAST,
    "{set} sorted by {field}": "sorted|sort|order|ordered|rank|ranked",
    "{set} sorted by created": "oldest|earliest",
    "{set} sorted by created descending": "newest|latest",
}
_POINTER = re.compile(
    r"\b(?:it|(?:that|this)(?: (?:one|site|rack|row|device|box|switch|router|server|host|vm|circuit|address|ip|"
    r"subnet|prefix|port|cable|cluster|tenant|feed))?)\b",
    re.IGNORECASE,
)
_PLACE_POINTER = re.compile(r"(?<!is )(?<!are )\b(?:in there|there|here|on site)\b", re.IGNORECASE)
_OWN_WORDS = 1.5  # a question in the person's own words is likelier than one put together from pieces
_MOST_PIECES = 6
_MOST_CLAUSES = 5


@dataclass(frozen=True)
class Piece:
    """Part of a guess, and the tokens that it accounts for."""

    text: str
    covered: frozenset[int]
    things: Things | None = None
    bonus: float = 0


def guesses(context: Context) -> list[Piece]:
    sentence = context.sentence
    pieces, weights = _Pieces(context), _weights(sentence)
    found = [*_shortened(sentence), *_with_names_put_in(sentence, pieces.named), *pieces.filling(_QUERIES, None)]
    for spec in REPORTS.values():
        fitting = None if spec.subjects is None else {*spec.subjects, *spec.phrasing.stand_ins}
        found += pieces.filling(spec.phrasing.guesses, fitting)
    found.sort(key=lambda guess: len(guess.text) / 500 - guess.bonus - sum(weights[index] for index in guess.covered))
    return _distinct(found)


def _distinct(found: Iterable[Piece]) -> list[Piece]:
    first: dict[str, Piece] = {}
    for guess in found:
        first.setdefault(guess.text, guess)
    return list(first.values())


def clauses(sentence: Sentence) -> list[range]:
    pauses = [index for index, token in enumerate(sentence.tokens) if token.key == PAUSE]
    return [range(start + 1, end) for start, end in pairwise([-1, *pauses, len(sentence.tokens)]) if end > start + 1]


def _asking(sentence: Sentence) -> list[range]:
    """The clauses that ask something, as against those that give the background."""

    def asks(clause: range) -> bool:
        keys = [sentence.tokens[index].key for index in clause if sentence.tokens[index].key not in ("and", "so", "i")]
        ends_in_a_question_mark = sentence.text[sentence.tokens[clause[-1]].end :].lstrip().startswith("?")
        return ends_in_a_question_mark or any(key in _ASKS for key in keys[:1]) or any(key in _ASKS[:6] for key in keys)

    return [clause for clause in clauses(sentence) if asks(clause)] or clauses(sentence)


def _weights(sentence: Sentence) -> list[float]:
    """What it is worth to account for each token. Apart from names, words outside the question count for little."""
    weights = [0.1 if token.key in _FILLERS else 1.5 for token in sentence.tokens]
    names: set[int] = set()
    for span in sentence.unknown:
        weights[span.start] = 3 if span.shape == "identifier" else 0.8
    for span in sorted(sentence.spans, key=lambda span: span.end - span.start):
        if span.is_meaningful:
            places = range(span.start, span.end)
            is_a_name = (span.names or span.ports or span.value) and not span.is_vocabulary and not span.amount
            names.update(places if is_a_name else ())
            weights[span.start : span.end] = [(4 if is_a_name else 2) / len(places)] * len(places)
    asking = {index for clause in _asking(sentence) for index in clause}
    return [weight * (1 if i in asking else 0.7 if i in names else 0.2) for i, weight in enumerate(weights)]


_FILLERS = frozenset(
    "a an any all some and or but in at on of for from to by with is are was were be am do does did has have had i me "
    "my we us you it its this that these those they them their there here what which can could will would should so "
    "as need want show list give tell get know see just got ,".split()
)


def _shortened(sentence: Sentence) -> Iterator[Piece]:
    """The person's own words, less some clauses, or less the unknown words."""
    every = clauses(sentence)
    unknown = {span.start for span in sentence.unknown if span.shape in ("word", "mark")}
    sizes = range(1, len(every) + 1) if len(every) <= _MOST_CLAUSES else [1]
    for chosen in (each for size in sizes for each in combinations(every, size)):
        for left_out in dict.fromkeys([frozenset[int](), frozenset(unknown)]):
            kept = [[index for index in clause if index not in left_out] for clause in chosen]
            covered = frozenset(index for clause in kept for index in clause)
            if all(kept) and len(covered) < sum(map(len, every)):
                bonus = _OWN_WORDS if any(clause in chosen for clause in _asking(sentence)) else 0
                yield Piece(", ".join(_typed(sentence, clause) for clause in kept), covered, bonus=bonus)


def _with_names_put_in(sentence: Sentence, named: Sequence[Piece]) -> Iterator[Piece]:
    """The question itself, about something that another clause names: "I am at Lisbon. What is here?"."""
    for clause in _asking(sentence):
        words = _typed(sentence, clause)
        for name in (each for each in named if each.covered and each.covered.isdisjoint(clause)):
            texts = [
                name.text.join(_POINTER.split(words, maxsplit=1)),
                f"at {name.text}".join(_PLACE_POINTER.split(words, maxsplit=1)),
            ]
            for text in [text for text in texts if text != words] or [f"{name.text}: {words}"]:
                yield Piece(text, name.covered.union(clause), bonus=_OWN_WORDS)


def _typed(sentence: Sentence, indexes: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for index in indexes:
        if runs and runs[-1][-1] == index - 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    return " ".join(" ".join(sentence.typed(run[0], run[-1] + 1).split()) for run in runs)


class _Pieces:
    """Whatever the grammar can read anywhere in the sentence, in any order, as fillers for a question's blanks."""

    def __init__(self, context: Context) -> None:
        self._context, self._sentence = context, context.sentence
        self._parser = Parser(GRAMMAR, context.sentence, context)
        self.named = named = self._named()
        sets = self._sets()
        spans = context.sentence.spans
        self._by_blank = {
            "named": named,
            "set": sets,
            "subject": [*named, *sets],
            "field": [_of(span.text, span.start, span.end) for span in spans if span.fields],
            "noun": [_of(context.schema.types[s.noun].singular, s.start, s.end) for s in spans if s.noun],
            **{
                blank: self._as_typed(rule)
                for blank, rule in (("number", "integer"), ("period", "past"), ("roles", "roles"), ("user", "user"))
            },
            **{rule: self._as_typed(rule) for rule in ("length", "address", "block", "units", "watts", "contact_role")},
            **{rule: self._as_typed(rule) for rule in ("limits", "equipment", "adjective", "gone")},
        }
        after_a_noun = {span.end for span in spans if span.noun}  # "VLAN 99" is no amount
        self._by_blank["number"] = [each for each in self._by_blank["number"] if min(each.covered) not in after_a_noun]
        self._by_blank["user"] = [each for each in self._by_blank["user"] if self._could_be_a_person(each)]

    def filling(self, templates: Mapping[str, str], fitting: set[str] | None) -> Iterator[Piece]:
        for template, cues in templates.items():
            hits = [self._places(group.strip().split("|")) for group in cues.split("&") if group]
            if not all(hits):
                continue
            own_words = self._places(re.sub(r"\{\w+\}|[\[\]]", " ", template).split())
            blanks = [name for name in re.findall(r"\{(\w+)\}", template) if name != "fields"]
            optional = re.findall(r"\[[^\]]*\{(\w+)\}", template)
            choices = [[*self._fillers(name, fitting), *([None] if name in optional else [])] for name in blanks]
            for chosen in product(*choices):
                given = {name: piece for name, piece in zip(blanks, chosen, strict=True) if piece}
                if "{fields}" in template and not self._add_fields(given):
                    continue
                covered = [index for piece in given.values() for index in piece.covered]
                if len(set(covered)) == len(covered) and all(hit - set(covered) for hit in hits):
                    yield Piece(_filled(template, given), frozenset(covered).union(own_words, *hits))

    def _fillers(self, blank: str, fitting: set[str] | None) -> list[Piece]:
        pieces = self._by_blank[blank]
        return [
            each for each in pieces if not (fitting is not None and each.things and each.things.type not in fitting)
        ]

    def _add_fields(self, given: dict[str, Piece]) -> bool:
        subject = given["subject"]
        assert subject.things is not None
        spans = [s for s in self._sentence.spans if s.fields and subject.covered.isdisjoint(range(s.start, s.end))]
        spans = [
            span
            for span in spans
            if span.noun != subject.things.type and self._context.fields_named(subject.things, span)
        ]
        asking = {index for clause in _asking(self._sentence) for index in clause}
        spans = [span for span in spans if span.start in asking] or spans
        words = {self._context.fields_named(subject.things, span)[0]: span.text for span in spans}
        covered = frozenset(index for span in spans for index in range(span.start, span.end))
        given["fields"] = Piece(listed(words.values()), covered)
        return bool(spans)

    def _places(self, phrases: Sequence[str]) -> set[int]:
        found = enumerate(self._sentence.phrases)
        return {i for start, ends in found for phrase in phrases if phrase in ends for i in range(start, ends[phrase])}

    def _could_be_a_person(self, piece: Piece) -> bool:
        """A person may share a name with a tag or a site, but not with a word of the grammar."""
        return not any(self._sentence.is_ordinary(span) for span in self._sentence.starting_at[min(piece.covered)])

    def _everywhere(self, *rules: str) -> list[tuple[range, object]]:
        """Longest first."""
        starts = range(len(self._sentence.tokens))
        found = [
            (range(at, end), value) for rule in rules for at in starts for end, value in self._parser.read(rule, at)
        ]
        return sorted(found, key=lambda each: -len(each[0]))

    def _as_typed(self, rule: str) -> list[Piece]:
        places = dict.fromkeys(place for place, _ in self._everywhere(rule))
        outermost = [one for one in places if not any(set(one) < set(other) for other in places)]
        return [_of(self._sentence.typed(place.start, place.stop), place.start, place.stop) for place in outermost]

    def _piece(self, things: Things, covered: Iterable[int]) -> Piece:
        return Piece(say(self._context.turn, things), frozenset(covered), things)

    def _named(self) -> list[Piece]:
        found: list[tuple[Sequence[int], Things]] = [
            (place, things) for place, things in self._everywhere("named") if isinstance(things, Things)
        ]
        found = [*self._told_apart(found), *found]
        found.sort(key=lambda each: each[1].named[0].doubt)
        pieces = [self._piece(things, place) for place, things in found]
        it = self._context.topic.it
        pieces += [self._piece(things, ()) for things in as_things(it)] if it else []
        return _distinct(pieces)[: 2 * _MOST_PIECES]

    def _told_apart(self, named: Sequence[tuple[Sequence[int], Things]]) -> Iterator[tuple[Sequence[int], Things]]:
        """Namesakes, narrowed by a place that stands anywhere in the sentence."""
        for (place, things), (other_place, other) in permutations(named[: 2 * _MOST_PIECES], 2):
            name, refs = things.named[0], {entry.ref for entry in other.named[0].found}
            there = tuple(entry for entry in name.entries if refs & set(entry.context.values()))
            if 0 < len(there) < len(name.entries) and set(place).isdisjoint(other_place):
                yield [*place, *other_place], replace(things, named=(replace(name, entries=there),))

    def _sets(self) -> list[Piece]:
        heads = [(place, things) for place, things in self._everywhere("head") if isinstance(things, Things)]
        heads += [(range(0), things) for things in (self._context.topic.those, Things(DEVICE)) if things]
        conditions = self._conditions()
        pieces = []
        for place, head in heads[-2 * _MOST_PIECES :]:
            clause = next((each for each in clauses(self._sentence) if place and place.start in each), None)
            near = [each for each in conditions if clause and each[0][0] in clause]
            for usable in (conditions, near):
                things, covered = self._narrowed(replace(head, plural=True, word=None), set(place), usable)
                if covered:
                    pieces.append(self._piece(things, covered))
        return _distinct(sorted(pieces, key=lambda piece: -len(piece.covered)))[: 2 * _MOST_PIECES]

    def _conditions(self) -> list[tuple[Sequence[int], Condition]]:
        """A negation that nothing else accounts for goes with what follows it: "does not seem to have a serial"."""
        found: dict[str, list[tuple[range, Condition]]] = defaultdict(list)
        for rule in ("phrase", "predicate", "before", "having", "after"):
            found[rule] = [(place, value) for place, value in self._everywhere(rule) if callable(value)]
        denied = [
            ([at, *place], negated(condition))
            for at in sorted(self._places(NEGATIONS))
            for place, condition in (*found["having"], *found["phrase"], *found["before"])
            if 0 < place.start - at <= (5 if self._sentence.tokens[at].key == "not" else 2)
        ]
        whole = sorted(
            [*found["phrase"], *found["predicate"], *found["before"], *found["after"]], key=lambda each: -len(each[0])
        )
        with_a_negation = [each for each in whole if self._places(NEGATIONS) & set(each[0])]
        return [*with_a_negation, *denied, *whole]

    def _narrowed(
        self, things: Things, covered: set[int], conditions: Sequence[tuple[Sequence[int], Condition]]
    ) -> tuple[Things, set[int]]:
        for place, condition in conditions:
            found = (
                narrowed(self._context, replace(things, origin="kind"), [condition])
                if covered.isdisjoint(place)
                else []
            )
            if found and _is_plausible(found[0]):
                things, covered = found[0], covered | set(place)
        return replace(things, origin="noun"), covered


def _is_plausible(things: Things) -> bool:
    """No unknown word taken for a name or a value, and no field tested twice."""
    fields = [(test.field, test.op) for test in things.tests if test.field not in ("id", "tag")]
    has_a_stray_word = any(test.checked and isinstance(test.values[0], str) for test in things.tests)
    return not has_a_stray_word and len(set(fields)) == len(fields) and all(name.found for name in parts(things, Name))


def _of(text: str, start: int, end: int) -> Piece:
    return Piece(text, frozenset(range(start, end)))


def _filled(template: str, given: Mapping[str, Piece]) -> str:
    text = re.sub(r"\[([^\]]*\{(\w+)\}[^\]]*)\]", lambda part: part[1] if part[2] in given else "", template)
    return " ".join(re.sub(r"\{(\w+)\}", lambda blank: given[blank[1]].text, text).split())
