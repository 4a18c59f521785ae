"""The notation of frames, on grammars of a few words."""

import pytest

from orchestration.errors import OverLimit
from orchestration.understand.patterns import Grammar, Parser
from orchestration.understand.words.spans import Sentence, Span
from orchestration.understand.words.tokens import tokenise


def parser(grammar, text):
    tokens = tokenise(text)
    spans = [Span(at, at + 1, token.text, token.key, token.shape) for at, token in enumerate(tokens)]
    return Parser(grammar, Sentence(text, tokens, spans, frozenset(grammar.words)), None)


def grammar_of(*patterns, named=None):
    """Its rule `top` gives the slots that were filled."""
    grammar = Grammar()
    grammar.name(be="is|are")
    grammar.frame("number", "{span}")(lambda _, span: [int(span.text)] if span.shape == "number" else [])
    grammar.frame("top", *patterns, named=named)(lambda _, **slots: [slots])
    return grammar


def meanings(pattern, text, **named):
    return parser(grammar_of(pattern, named=named), text).whole("top")


@pytest.mark.parametrize(
    ("pattern", "read", "unread"),
    [
        ("how many", ["how many", "HOW  Many"], ["how", "many how", "how so many", "how many now", "so how many", ""]),
        ("(a|b c) d", ["a d", "b c d"], ["b d", "a c d", "d"]),
        ("a [b|c] d", ["a d", "a b d", "a c d"], ["a b c d"]),
        ("a (b)*", ["a", "a b b b"], ["b"]),
        ("a (b c)+", ["a b c", "a b c b c"], ["a", "a b c b"]),
        ("a , b", ["a, b", "a; b", "a - b", "a? b"], ["a b", "a -b"]),
        ("it <be> up", ["it is up", "it are up"], ["it be up", 'it "is" up']),
    ],
)
def test_a_pattern_takes_its_words_and_skips_none(pattern, read, unread):
    assert [text for text in [*read, *unread] if meanings(pattern, text)] == read


@pytest.mark.parametrize(
    ("pattern", "text", "slots"),
    [
        ("top {number}", "top 3", {"number": 3}),
        ("{low:number} to {high:number}", "2 to 5", {"low": 2, "high": 5}),
        ("({+each:number})+", "3 1 3", {"each": (3, 1, 3)}),
        ("({number})+", "3 3", {"number": 3}),
        ("go {a=count} {b=-1} {c=true} {d=}", "go", {"a": "count", "b": -1, "c": True, "d": ""}),
        ("up {way=up}|down {way=down}", "down", {"way": "down"}),
        ("({height:number} u|{watts:number} w)+", "50 w 2 u", {"height": 2, "watts": 50}),
    ],
)
def test_slots_reach_the_frame_by_name(pattern, text, slots):
    assert meanings(pattern, text) == [slots]


def test_a_slot_cannot_hold_two_values():
    assert meanings("({height:number} u)+", "2 u 4 u") == []


def test_a_rule_may_turn_its_words_down():
    assert meanings("top {number}", "top three") == []


def test_every_distinct_meaning_is_found_once_in_any_order_of_frames():
    patterns = ["{a:number}", "{b:number}", "[the] {a:number}"]

    for ordered in (patterns, patterns[::-1]):
        assert sorted(parser(grammar_of(*ordered), "3").whole("top"), key=str) == [{"a": 3}, {"b": 3}]


def test_a_frames_own_name_hides_the_grammars():
    assert [bool(meanings("<be>", text, be="was")) for text in ("was", "is")] == [True, False]


def test_a_part_of_a_sentence_can_be_read():
    reading = parser(grammar_of("a [b]"), "a b a")

    assert sorted(end for end, _ in reading.read("top", 0)) == [1, 2]
    assert (reading.whole("top"), reading.whole("top", 2)) == ([], [{}])


def test_the_grammar_knows_the_words_of_its_frames():
    assert grammar_of("how many {number} [<be>]").words == {"how", "many", "is", "are"}


def test_a_sentence_with_too_many_readings_is_given_up():
    with pytest.raises(OverLimit):
        meanings("({+a:number}|{+b:number})+", "1 " * 40)
