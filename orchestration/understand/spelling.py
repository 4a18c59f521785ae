"""Slips in ordinary words. A word with a digit is an identifier, and is never put right."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestration.conversation.turn import Turn
from orchestration.objects.type_names import ROLE
from orchestration.understand.spans import Sentence, Span
from orchestration.understand.tokens import Token
from orchestration.understand.vocabulary import plural_of, vocabulary_of

# Too short to be told from other words by distance, so only a dropped letter is forgiven.
_SHORT = "what whats which where have many how just with show list count does from rack racks site free next".split()
_REAL_SHORT_WORDS = frozenset("hat here wit sit fee net ext may man any rom doe lit cont hats".split())
_TEXTED = {
    "n": "and",
    "r": "are",
    "ur": "your",
    "wot": "what",
    "wut": "what",
    "teh": "the",
    "hte": "the",
    "abt": "about",
}
_NAMED_IN_WORDS = ("dcim.site", "tenancy.tenant", "dcim.manufacturer", "circuits.provider")
_SHORTEST_WORD = 5
_SHORTEST_NAME = 7


def respelt(turn: Turn, tokens: list[Token], sentence: Sentence) -> list[Token] | None:
    """The tokens with each slip put right, if there is one."""
    fixes = {
        span.text: fixed
        for span in sentence
        if span.is_unknown and span.shape == "word" and not _is_given_as_a_name(sentence, span)
        if (fixed := _ordinary(turn, span, first=span is sentence[0]) or _part_of_a_name(turn, span.key))
    }
    return [Token(fixes[t.text], fixes[t.text], "word") if t.text in fixes else t for t in tokens] if fixes else None


def _is_given_as_a_name(sentence: Sentence, span: Span) -> bool:
    before = sentence.beside(span, -1)
    return before.has("named") or before.key in ("by", "made by", "did")


def _ordinary(turn: Turn, span: Span, *, first: bool) -> str | None:
    word = span.key
    if span.text[0].isupper() and not first:
        return None
    if word in _TEXTED:
        return _TEXTED[word]
    if len(word) < _SHORTEST_WORD:
        longer = [known for known in _SHORT if len(known) > len(word) > 1 and word not in _REAL_SHORT_WORDS]
        return _only_one(_one_slip_from(word, longer))
    roles = {word for role in turn.directory.entries(ROLE) for word in role.words}
    close = _one_slip_from(word, [*vocabulary_of(turn.netbox.schema).spellings, *roles, *map(plural_of, roles)])
    close = {known for known in close if not _differ_in_ending(word, known)}
    return _only_one({known for known in close if known.endswith("s") == word.endswith("s")} or close)


def _part_of_a_name(turn: Turn, word: str) -> str | None:
    if len(word) < _SHORTEST_NAME:
        return None
    known = {part for name in _NAMED_IN_WORDS for entry in turn.directory.entries(name) for part in entry.words}
    return _only_one(_one_slip_from(word, (part for part in known if part.isalpha())))


def _one_slip_from(word: str, known: Iterable[str]) -> set[str]:
    close = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=1, limit=4)
    return {other for other, _, _ in close if other[0] == word[0]}


def _differ_in_ending(one: str, other: str) -> bool:
    """Another ending makes another word: "routed" is no slip for "router"."""
    return one[:-1] in (other, other[:-1]) or one == other[:-1]


def _only_one(words: set[str]) -> str | None:
    return next(iter(words)) if len(words) == 1 else None
