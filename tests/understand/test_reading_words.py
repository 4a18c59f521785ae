from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from orchestration.text.ports import port_matches
from orchestration.understand.words.times import period_at
from orchestration.understand.words.tokens import tokenise

ZONE = ZoneInfo("America/Chicago")
FRIDAY = datetime(2026, 12, 25, 3, 30, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("since monday", (2026, 12, 21), None),
        ("yesterday", (2026, 12, 24), (2026, 12, 25)),
        ("in the last 24 hours", (2026, 12, 24, 3, 30), None),
        ("past two weeks", (2026, 12, 11, 3, 30), None),
        ("last month", (2026, 11, 1), (2026, 12, 1)),
        ("since 30 dec", (2025, 12, 30), None),
    ],
)
def test_a_period_is_in_the_askers_time_zone(words, since, until):
    expected = (datetime(*since, tzinfo=ZONE), until and datetime(*until, tzinfo=ZONE))

    assert period_at(words.split(), FRIDAY) == (len(words.split()), expected)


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
