"""The check on a model's own words: a sentence with a name or number that the evidence lacks is dropped."""

import re
from collections.abc import Collection

from orchestration.netbox.schema.types import Schema
from orchestration.text.wording import fold

_MOST_SENTENCES = 3
_LONGEST_SENTENCE = 300
_WORD = re.compile(r"[^\W_]+(?:[-_./:@][^\W_]+)*")
_LINK = re.compile(r"://|www\.|[<>`]|(?<!\w)@\w")
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ALWAYS_KNOWN = frozenset({"i", "netbox", "ip", "ips", "vm", "vms", "vlan", "vlans", "vrf", "pdu", "pdus"})
# A sentence's first word has a capital anyway. Any other than these may be a name.
_OPENERS = frozenset(
    """a about after all also an and any are as ask at before both but by call can check compare confirm contact could
    did do does each either every first for from given has have here how however if in inspect is it its look most
    neither next no none not note nothing of on one only open or otherwise please review see should since so some start
    tell that the their then there these they this those to together try use verify was we what when where whether
    which while who with would yes you your""".split()
)


def supported(
    text: str, evidence: str, schema: Schema, names: Collection[str], *, opens_with_name: bool = True
) -> list[str]:
    """The sentences of `text` whose names, numbers and statuses are all in `evidence`, and that hold no link.

    `names` are the words of the estate's names, which are claims even in lower case.
    Without `opens_with_name`, as for advice, a capital on the first word does not make it a name.
    """
    known = {part for word in _words(fold(evidence)) for part in (word, *re.split(r"[/:]", word))} | _ALWAYS_KNOWN
    known |= {word for number, word in enumerate(_NUMBER_WORDS, 2) if str(number) in known}
    statuses = {
        value for each in schema.types.values() if "status" in each.fields for value in each.fields["status"].choices
    }
    sentences = re.split(r"(?<=[.!?])\s+", " ".join(text.split()))[:_MOST_SENTENCES]
    return [
        sentence
        for sentence in sentences
        if 0 < len(sentence) <= _LONGEST_SENTENCE and not _LINK.search(sentence)
        if all(known & _forms(word) for word in _claims(sentence, {*statuses, *names}, opens_with_name))
    ]


def _forms(word: str) -> set[str]:
    """A word, and what its singular or plural may be. A name with a digit has no other form."""
    word = fold(word)
    return {word, word.removesuffix("s"), word.removesuffix("es"), f"{word}s"} if word.isalpha() else {word}


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))


def _claims(sentence: str, telling: set[str], opens_with_name: bool) -> list[str]:
    words = _words(sentence)
    if words and (words[0].lower() in _OPENERS or not opens_with_name):
        words[0] = words[0].lower()
    plain = (word for word in words if word.islower() and word.replace("-", "").isalpha())
    ordinary = {word for word in plain if word in _OPENERS or not _forms(word) & {*telling, *_NUMBER_WORDS}}
    return [word for word in words if word not in ordinary]
