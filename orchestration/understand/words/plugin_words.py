"""The words for plugins' types and fields, kept apart from the built-in ones so that neither hides the other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from cachetools import LRUCache, cached

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.understand.words.tokens import phrase_key
from orchestration.understand.words.vocabulary import (
    Vocabulary,
    built_from,
    plural_of,
    term_ended_by,
    vocabulary_of,
)

Noun = tuple[str, bool]  # a type, and whether the word is plural

_ORDINARY = ("list", "lists", "page", "pages", "field", "fields", "object", "objects")
# What engineers call a type, by its own noun.
_ALSO_CALLED = {"bgp session": ("bgp peer", "bgp neighbor", "bgp neighbour", "bgp peering")}
_ENDS = ("end", "end date", "expiration", "expiration date", "expiry", "expiry date", "expires", "valid until")


@dataclass(frozen=True)
class PluginWords:
    nouns: Mapping[str, list[Noun]]
    every: Vocabulary  # the built-in words with the plugins' fields and choices, but without their nouns

    def vocabulary(self, meanings: Mapping[str, Noun]) -> Vocabulary:
        return replace(self.every, types={**self.every.types, **meanings})


@cached(LRUCache(maxsize=64), key=id)
def _built(schema: Schema) -> tuple[Schema, PluginWords | None]:
    types = [each for each in schema.types.values() if each.plugin]
    return schema, PluginWords(_nouns(schema, types), _with_fields(schema, types)) if types else None


def plugin_words_of(schema: Schema) -> PluginWords | None:
    return _built(schema)[1]


def certain_noun(schema: Schema, object_type: ObjectType, *, plural: bool = True) -> str:
    """A type's noun, after its plugin's name if it can mean something else too."""
    noun, words = object_type.plural if plural else object_type.singular, plugin_words_of(schema)
    key = phrase_key(noun)
    if object_type.plugin and words and (vocabulary_of(schema).knows(key) or words.nouns.get(key, [])[1:]):
        return f"{object_type.plugin.name} {noun}"
    return noun


def _nouns(schema: Schema, types: list[ObjectType]) -> dict[str, list[Noun]]:
    whole: dict[str, dict[str, bool]] = defaultdict(dict)
    shortened: dict[str, dict[str, bool]] = defaultdict(dict)
    for each in types:
        for word, plural in _whole_nouns(each):
            whole[word].setdefault(each.name, plural)
        for word, plural in _shortened_nouns(each):
            shortened[word].setdefault(each.name, plural)
    built_in = vocabulary_of(schema)
    # "Contacts" are no registration contacts, whereas "contracts" can only be support contracts.
    free = {word: found for word, found in shortened.items() if not built_in.knows(word) and word not in _ORDINARY}
    return {word: list(found.items()) for word, found in (free | whole).items() if word}


def _whole_nouns(object_type: ObjectType) -> Iterator[tuple[str, bool]]:
    assert object_type.plugin
    plugin = phrase_key(object_type.plugin.name)
    for noun, plural in ((object_type.plural, True), (object_type.singular, False)):
        key = phrase_key(noun)
        bare = key.removeprefix(f"{plugin} ")
        for word in (key, key.replace(" ", ""), f"{plugin} {bare}"):
            yield word, plural
        if object_type.plugin.shares_its_noun:
            yield bare, plural
        for word in _ALSO_CALLED.get(phrase_key(object_type.singular), ()):
            yield (plural_of(word) if plural else word), plural


def _shortened_nouns(object_type: ObjectType) -> Iterator[tuple[str, bool]]:
    assert object_type.plugin
    for noun, plural in ((object_type.plural, True), (object_type.singular, False)):
        words = phrase_key(noun).split()
        for ending in (" ".join(words[start:]) for start in range(1, len(words))):
            yield ending, plural
            yield f"{phrase_key(object_type.plugin.name)} {ending}", plural


def _with_fields(schema: Schema, types: list[ObjectType]) -> Vocabulary:
    vocabulary = built_from(schema, with_plugins=True)

    def add(word: str, name: str) -> None:
        for form in (word, plural_of(word)):
            vocabulary.fields[form] = list(dict.fromkeys([*vocabulary.fields.get(form, ()), name]))

    for each in types:
        assert each.plugin
        for name, spec in each.fields.items():
            word = phrase_key(name)
            if spec.kind == "objects":
                add(re.sub("ies$", "y", word).removesuffix("s"), name)
            if name == "value" and "fqdn" in each.fields:
                for form in ("ip", "ip address", "address"):
                    add(form, name)
            if name in each.plugin.labels:
                add(phrase_key(each.plugin.labels[name]), name)
            if name in each.plugin.narrowed:
                add(phrase_key(each.plugin.narrowed[name]), name)
            if spec.related == "ipam.asn" and word.endswith(" as"):
                add(f"{word}n", name)
            if spec.related == "ipam.ipaddress" and word.endswith(" address"):
                add(word.replace(" address", " ip"), name)
            if spec.kind == "date":
                add(f"{word} date", name)
                term = f"{phrase_key(each.singular)} term" if word in _ENDS else term_ended_by(word)
                if term:
                    vocabulary.terms[term] = name
                    for form in _ENDS if word in _ENDS else (f"end of {term}", *(f"{term} {end}" for end in _ENDS)):
                        add(form, name)
    return vocabulary
