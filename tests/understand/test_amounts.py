import pytest

from orchestration.understand.words.amounts import PERCENT, RACK_UNITS, WATTS, Amount, amount_of
from orchestration.understand.words.tokens import tokenise


def amount(text):
    return amount_of(tokenise(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("16", Amount(16)),
        ("twelve", Amount(12)),
        ("1,000 W", Amount(1000, "w")),
        ("16GB", Amount(16, "gb")),
        ("1.5 kW", Amount(1.5, "kw")),
        ("two rack units", Amount(2, "rack units")),
        ("80%", Amount(80, "%")),
        ("10Gbit/s", Amount(10, "gbit/s")),
    ],
)
def test_a_number_is_read_with_its_unit(text, expected):
    assert amount(text) == expected


@pytest.mark.parametrize("text", ["many", "16 racks", "16xyz", "R102", "10.20.0.1", "16GB GB", "-5"])
def test_anything_else_is_no_amount(text):
    assert amount(text) is None


@pytest.mark.parametrize(
    ("text", "field", "stored"),
    [
        ("16 GB", "memory", [16_384]),
        ("0.5 GB", "memory", [512]),
        ("1 TB", "memory", [1_048_576]),
        ("100 GB", "disk", [100_000, 102_400]),
        ("500 MB", "disk", [500]),
        ("10G", "speed", [10_000_000]),
        ("2.5 Gbps", "commit_rate", [2_500_000]),
        ("100M", "port_speed", [100_000]),
        ("1.2 kW", "allocated_draw", [1200]),
        ("42U", "u_height", [42]),
        ("42", "u_height", [42]),
        ("9000", "mtu", [9000]),
    ],
)
def test_an_amount_is_converted_to_what_netbox_stores(text, field, stored):
    assert amount(text).stored_as(field) == stored


@pytest.mark.parametrize(
    ("text", "field"),
    [("16", "memory"), ("100", "disk"), ("10", "speed"), ("16 W", "memory"), ("4 GB", "vcpus"), ("3", "length")],
)
def test_a_missing_or_unfitting_unit_is_never_guessed(text, field):
    assert amount(text).stored_as(field) == []


def test_an_amount_fits_only_the_scale_of_its_unit():
    assert [amount("2 kW").measured_in(scale) for scale in (WATTS, RACK_UNITS, PERCENT)] == [2000, None, None]
