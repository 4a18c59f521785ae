import pytest

from orchestration.text.ports import port_matches
from orchestration.understand.words.tokens import PAUSE, phrase_key, tokenise


def keys(text):
    return [token.key for token in tokenise(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What's in MALMÖ?", ["what", "is", "in", "malmo", PAUSE]),
        ("isn\u2019t arent", ["is", "not", "are", "not"]),
        ("it's its", ["it", "is", "its"]),
        ("we're were", ["we", "are", "were"]),
        ("sw01's rack", ["sw01", "rack"]),
        ("w/ a w/o b", ["with", "a", "without", "b"]),
        ("non-juniper pci-tagged", ["non", "juniper", "pci", "tagged"]),
        ("a & b + c", ["a", "and", "b", "and", "c"]),
        ("a; b - c\nd", ["a", PAUSE, "b", PAUSE, "c", PAUSE, "d"]),
        ("≠ <> != ≥ ≤ ==", ["!=", "!=", "!=", ">=", "<=", "="]),
        ("*bold* _italic_ `code` ze\u200bro", ["bold", "italic", "code", "zero"]),
        ("thanks :pray: :) 👍", ["thanks"]),
    ],
)
def test_spellings_of_one_thing_share_their_keys(text, expected):
    assert keys(text) == expected


@pytest.mark.parametrize(
    ("text", "mark"),
    [("a -pci", "-"), ("a !active", "!"), ("a ~struck~", "~"), ("a <5", "<"), ("a ❌", "❌"), ("a :x:", ":x:")],
)
def test_a_mark_that_may_be_a_condition_is_neither_dropped_nor_a_pause(text, mark):
    assert keys(text)[1] == mark


@pytest.mark.parametrize(
    ("typed", "shape"),
    [
        ("rack", "word"),
        ("Malmö", "word"),
        ("42", "number"),
        ("1,000", "number"),
        ("2.5", "number"),
        ("ams-leaf-01", "identifier"),
        ("xe-0/1/0.100", "identifier"),
        ("/24s", "length"),
        ("ams-*", "pattern"),
        ('"not in a rack"', "text"),
    ],
)
def test_a_token_has_the_shape_of_what_was_typed(typed, shape):
    assert [token.shape for token in tokenise(typed)] == [shape]


def test_stars_after_like_are_a_pattern_and_not_bold():
    assert [tokenise(text)[-1].shape for text in ("like *esx*", "list *esx*")] == ["pattern", "word"]


def test_the_parts_of_a_contraction_point_at_the_word_as_typed():
    text = "it isn't up"

    assert [text[token.start : token.end] for token in tokenise(text)] == ["it", "isn't", "isn't", "up"]


def test_a_phrase_is_looked_up_without_case_or_joining_marks():
    assert {phrase_key(text) for text in ("Cross-connect", "cross_connect", "cross  connect")} == {"cross connect"}


@pytest.mark.parametrize(
    ("typed", "shape", "value"),
    [
        ("2001:DB8:0:AB::1", "address", "2001:db8:0:ab::1"),
        ("10.0.0.7/24", "address", "10.0.0.7"),
        ("2001:db8::/32", "prefix", "2001:db8::/32"),
        ("10.200.*.*", "partial", "10.200.0.0/16"),
        ("00:1c:73:ab:32:06", "mac", "00:1C:73:AB:32:06"),
        ("“10.0.0.1”", "address", "10.0.0.1"),
    ],
)
def test_an_address_stays_one_token_inside_a_sentence(typed, shape, value):
    token = tokenise(f"who has {typed}?")[2]

    assert (token.shape, token.value) == (shape, value)


@pytest.mark.parametrize(
    ("typed", "name", "same"),
    [
        ("gi1/0/1", "GigabitEthernet1/0/1", True),
        ("TenGigE0/1", "TenGigabitEthernet0/1", True),
        ("Gi1/0/1", "GigabitEthernet1/0/10", False),
        ("Te1/1", "TwentyFiveGigE1/1", False),
    ],
)
def test_a_short_port_name_matches_only_its_own_port(typed, name, same):
    assert port_matches(typed, name) is same


def test_numbers_in_a_row_are_a_mac_only_if_the_message_says_so():
    assert [token.shape for token in tokenise("vlans 10 20 30 40 50 60")] == ["word", *["number"] * 6]
    assert tokenise("mac 10 20 30 40 50 60")[-1].value == "10:20:30:40:50:60"
