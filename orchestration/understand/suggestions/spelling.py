"""Slips in ordinary words, put right for a suggestion. A word with a digit is an identifier, and is never respelt."""

from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestration.conversation.turn import Turn
from orchestration.objects.type_names import PROVIDER, ROLE, SITE, TENANT
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.words.spans import Sentence, Span
from orchestration.understand.words.vocabulary import FLAGS, plural_of, vocabulary_of

_NAMED_IN_WORDS = (SITE, TENANT, "dcim.manufacturer", PROVIDER, "dcim.region")
_SHORTEST = 4
# Texting, and looser words for things that the grammar knows.
_MEANT = {
    "n": "and",
    "r": "are",
    "ur": "your",
    "wot": "what",
    "wat": "what",
    "wut": "what",
    "hw": "how",
    "teh": "the",
    "abt": "about",
    "nxt": "next",
    "chg": "change",
    "firmware": "platform",
    "software": "platform",
    "version": "platform",
    "client": "tenant",
    "broken": "failed",
    "dead": "down",
    "faulty": "failed",
    "supplier": "vendor",
    "links": "circuits",
    "lines": "circuits",
    "line": "circuit",
    "cores": "vcpus",
    "wifi": "wireless",
    "spares": "in stock devices",
    "offices": "sites",
    "datacenters": "sites",
    "branches": "sites",
    "locations": "sites",
    "nodes": "devices",
}


def respelt(turn: Turn, sentence: Sentence) -> dict[Span, str]:
    """What each unknown word was probably meant to be."""
    unknown = [span for span in sentence.unknown if span.shape == "word"]
    if not unknown:
        return {}
    vocabulary = vocabulary_of(turn.netbox.schema)
    roles = {word for role in turn.directory.entries(ROLE) for word in role.words}
    names = {word for kind in _NAMED_IN_WORDS for entry in turn.directory.entries(kind) for word in entry.words}
    phrases = (*GRAMMAR.words, *vocabulary.types, *vocabulary.fields, *FLAGS, *roles, *map(plural_of, roles), *names)
    known = {word for phrase in (*phrases, *vocabulary.choices) for word in phrase.split() if word.isalpha()}
    fixes = {span: _MEANT.get(span.key) or _nearest(span.key, known) for span in unknown}
    return {span: word for span, word in fixes.items() if word}


def _nearest(word: str, known: Collection[str]) -> str | None:
    if len(word) < _SHORTEST or word in known:
        return None
    close = [each for each, _, _ in process.extract(word, sorted(known), scorer=OSA.distance, score_cutoff=1, limit=6)]
    # Another ending makes another word: "routed" is no slip for "router".
    close = [each for each in close if each[0] == word[0] and len(each) >= _SHORTEST and each[:-1] != word[:-1]]
    close = [each for each in close if each.endswith("s") == word.endswith("s")] or close
    return max(close, key=lambda each: sorted(each) == sorted(word)) if close else None
