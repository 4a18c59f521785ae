"""Whether a message's words are meant in their built-in sense or in a plugin's. Where both fit, the person says."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from orchestration.conversation.turn import Option, Turn
from orchestration.netbox.schema.types import Schema
from orchestration.text.wording import capitalised, listed
from orchestration.understand.meanings import Name, Query, Run, Things, parts
from orchestration.understand.plugin_names import plugin_names_in
from orchestration.understand.suggestions.labels import label_of
from orchestration.understand.tagger import tag
from orchestration.understand.words.plugin_words import Noun, PluginWords, certain_noun, plugin_words_of
from orchestration.understand.words.spans import Sentence

Readings = Sequence[Query | Run]
_MOST_SENSES = 6


@dataclass(frozen=True)
class _Sense:
    sentence: Sentence
    nouns: Mapping[str, Noun]  # the words that are taken as plugins' types
    readings: Readings

    @property
    def doubt(self) -> int:
        return max((name.doubt for name in parts(tuple(self.readings), Name)), default=0)


async def in_its_sense(
    turn: Turn,
    built_in: Sentence,
    look_up: Callable[[Sentence], Awaitable[Sentence]],
    read: Callable[[Sentence], Awaitable[Readings]],
    *,
    is_about_a_plugin: bool,
) -> Sentence:
    """The message, tagged in the one sense that fits and looked up. Raises `NeedsChoice`."""
    schema, words = turn.netbox.schema, plugin_words_of(turn.netbox.schema)
    if not words or not (is_about_a_plugin or _has_a_plugins_word(built_in, words) or plugin_names_in(turn, built_in)):
        return await look_up(built_in)
    senses, read_too = [], []
    for nouns in _ways_to_take(built_in, words):
        sentence = await look_up(tag(turn, built_in.text, words.vocabulary(nouns)))
        read_too = list(await read(sentence))
        senses.append(_Sense(sentence, nouns, [each for each in read_too if _involves_one(schema, each)]))
    plain = await look_up(built_in)
    own = _Sense(plain, {}, [each for each in await read(plain) if all(each not in one.readings for one in senses)])
    if not senses[0].nouns and senses[0].readings and all(each in read_too for each in own.readings):
        return senses[0].sentence  # it has every reading, so one choice among those will do
    is_spelt_out = any(each.readings and _names_the_plugin(schema, each, plain) for each in senses)
    fitting = _best(senses if is_spelt_out else [own, *senses])
    if fitting == [own] and _could_be_the_plugins(schema, own, senses[0]):
        fitting.append(senses[0])
    if len(fitting) > 1:
        return _chosen(turn, fitting).sentence
    if fitting:
        return fitting[0].sentence
    return senses[0].sentence if senses[0].nouns or is_about_a_plugin else plain  # for the best suggestions


def _has_a_plugins_word(sentence: Sentence, words: PluginWords) -> bool:
    known, every = sentence.vocabulary, words.every
    return any(
        key in words.nouns
        or every.fields.get(key) != known.fields.get(key)
        or every.terms.get(key) != known.terms.get(key)
        for phrases in sentence.phrases
        for key in phrases
    )


def _ways_to_take(sentence: Sentence, words: PluginWords) -> list[dict[str, Noun]]:
    """Each way to give the plugins' nouns in a sentence their meanings."""
    runs = [(key, start, end) for start, phrases in enumerate(sentence.phrases) for key, end in phrases.items()]
    runs = [run for run in runs if run[0] in words.nouns]
    outermost = [
        key for key, start, end in runs if not any(a <= start and end <= b and b - a > end - start for _, a, b in runs)
    ]
    keys = list(dict.fromkeys(outermost))
    # In "vendors with assets", one word may be the plugin's and the other not.
    meanings = [[*words.nouns[key], *([None] if keys[1:] and key in words.every.types else [])] for key in keys]
    ways = islice(product(*meanings), _MOST_SENSES)
    return [{key: noun for key, noun in zip(keys, way, strict=True) if noun} for way in ways]


def _involves_one(schema: Schema, reading: Query | Run) -> bool:
    kinds = [each.type for each in parts(reading, Things)]
    kinds += [kind for name in parts(reading, Name) for kind in name.types]
    kinds += [each for each in reading.args.values() if isinstance(each, str)] if isinstance(reading, Run) else []
    return any(kind in schema.types and schema.types[kind].plugin for kind in kinds)


def _names_the_plugin(schema: Schema, sense: _Sense, plain: Sentence) -> bool:
    """ "Inventory assets" are the plugin's, and no devices with that status."""
    plugins = {key: schema.types[kind].plugin for key, (kind, _) in sense.nouns.items()}
    return any(
        each and key.startswith(f"{each.name} ") and key not in plain.vocabulary.types for key, each in plugins.items()
    )


def _could_be_the_plugins(schema: Schema, own: _Sense, other: _Sense) -> bool:
    """ "Offline assets" may ask for a status that the plugin has another word for."""
    sets = [each for each in parts(tuple(own.readings), Things) if each.word and each.word.key in other.nouns]
    return any(
        all(test.field in schema.types[other.nouns[each.word.key][0]].fields for test in each.tests)
        for each in sets
        if each.word and each.tests
    )


def _best(senses: Sequence[_Sense]) -> list[_Sense]:
    """Those that read the message, each differently, with the best names."""
    fitting = [each for each in senses if each.readings]
    fitting = [each for each in fitting if each.doubt == min(other.doubt for other in fitting)]
    return [each for index, each in enumerate(fitting) if all(each.readings != one.readings for one in fitting[:index])]


def _chosen(turn: Turn, senses: Sequence[_Sense]) -> _Sense:
    keys = dict.fromkeys(key for each in senses for key in each.nouns)
    words = [key for key in keys if len({each.nouns.get(key) for each in senses}) > 1]
    values = [",".join(each.nouns.get(word, ("built-in",))[0] for word in words) for each in senses]
    by_value = {value if values.count(value) == 1 else f"{value}#{n}": senses[n] for n, value in enumerate(values)}
    options = [
        Option(label=capitalised(label), value=value)
        for label, value in zip(_labels(turn, senses, words), by_value, strict=True)
    ]
    what = listed(f"“{word}”" for word in words) or "That"
    question = f"{what} can mean more than one thing in this NetBox. Which do you mean?"
    key = f"sense:{' '.join(words) or senses[0].sentence.text}"
    return by_value[turn.choose(key, question, options, remember=bool(words))]


def _labels(turn: Turn, senses: Sequence[_Sense], words: Sequence[str]) -> list[str]:
    """The types, where each sense takes the words as types, and else the whole questions."""
    schema, nouns = (
        turn.netbox.schema,
        [[each.sentence.vocabulary.types.get(word) for word in words] for each in senses],
    )
    if words and all(map(all, nouns)):
        return [listed(certain_noun(schema, schema.types[noun[0]]) for noun in each if noun) for each in nouns]
    return [label_of(turn, each.readings[0]) for each in senses]
