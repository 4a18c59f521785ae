"""Says so when a question fails because it is about something that came with a later NetBox."""

from collections.abc import Iterator

from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.netbox.schema.versions.features import later_fields, later_types
from orchestration.objects.attributes import paths_of, spoken
from orchestration.objects.relations import link_field
from orchestration.understand.words.spans import Sentence
from orchestration.understand.words.tokens import phrase_key
from orchestration.understand.words.vocabulary import BARE_CHOICES, choice_values, vocabulary_of


def what_it_lacks(schema: Schema, sentence: Sentence) -> str | None:
    """Such as `NetBox 4.0.11 has no virtual circuits`."""
    lack = next(_lacks(schema, sentence), None)
    return lack and f"NetBox {schema.version} {lack}"


def _lacks(schema: Schema, sentence: Sentence) -> Iterator[str]:
    for later in later_types(schema):
        # "Owners" are also tenants.
        words = {phrase_key(later.singular), phrase_key(later.plural)} - vocabulary_of(schema).fields.keys()
        if sentence.says(*words):
            yield f"has no {later.plural}"
    nouns = [span.noun for span in sentence.spans if span.noun]
    named = [entry.type for span in sentence.spans for entry in span.entries]
    for subject in dict.fromkeys(nouns or named):
        if fields := later_fields(schema, subject):
            own, newest = schema.types[subject], bundled_schema().types[subject]
            for name in fields:
                if _asks_for(sentence, own, newest, name):
                    yield f"gives no {spoken(newest, name)} for {own.plural}"
            for target in named:
                if link_field(bundled_schema(), newest, target) and not link_field(schema, own, target):
                    yield f"cannot find {own.plural} by {schema.types[target].singular}"


def _asks_for(sentence: Sentence, own: ObjectType, newest: ObjectType, field: str) -> bool:
    """By a word that means no field of this NetBox's, or by one of its values."""
    meanings = vocabulary_of(bundled_schema()).fields
    for phrase in (phrase for starting_here in sentence.phrases for phrase in starting_here):
        names = meanings.get(phrase, [])
        if field in names and not any(paths_of(own, name) for name in names):
            return True
        if field in BARE_CHOICES and choice_values(newest, field, phrase):
            return True
    return False
