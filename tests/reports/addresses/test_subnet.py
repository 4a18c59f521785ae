import pytest

from orchestration.errors import Refused
from orchestration.reports.addresses.subnet import SUBNET


async def subnet(prefix, **args):
    return await SUBNET.run(None, [], SUBNET.args(prefix=prefix, **args))


@pytest.mark.parametrize(
    ("prefix", "says"),
    [
        ("/22", "A /22 has 1,022 usable hosts (1,024 addresses), mask 255.255.252.0."),
        ("255.255.252.0", "A /22 has 1,022 usable hosts"),
        ("/31", "2 usable hosts"),
        ("32", "1 usable host (1 address)"),
        ("/48", "/64s: 65,536"),
        ("2001:DB8::/127", "2001:db8::/127 has 2 addresses"),
    ],
)
async def test_the_size_of_a_subnet(prefix, says):
    assert says in (await subnet(prefix)).text


@pytest.mark.parametrize(
    "prefix",
    ["10.1.2.3/22", " 10.1.2.3 / 22 ", "10.1.2.3 255.255.252.0", "10.1.0.0 Mask 255.255.252.0", "10.1.0.0 0.0.3.255"],
)
async def test_every_way_of_writing_a_mask_gives_the_same_range(prefix):
    facts = (await subnet(prefix)).sections[0].facts

    assert facts["Usable hosts"].text == "10.1.0.1 to 10.1.3.254"
    assert facts["Broadcast"].text == "10.1.3.255"


async def test_splitting_by_length_or_into_parts():
    by_length, into_three = await subnet("10.0.0.0/22", split=24), await subnet("10.0.0.0/22", parts=3)

    assert [row.cells["Subnet"].text for row in by_length.rows] == [f"10.0.{third}.0/24" for third in range(4)]
    assert into_three.rows == by_length.rows
    assert "powers of two" in into_three.notes[0]


async def test_a_length_that_only_ipv6_has_is_ipv6(assistant):
    for question, headline in {
        "split ::/0 into /128s": f"::/0 splits into {2**128:,} /128s.",
        "how many /48s in a /32": "An IPv6 /32 splits into 65,536 /48s.",
        "how many /24s in a /22": "A /22 splits into 4 /24s, each with 254 usable hosts.",
    }.items():
        assert (await assistant.ask(question)).headline == headline


async def test_a_huge_split_is_counted_and_not_listed():
    reply = await subnet("2001:db8::/32", split=64)

    assert "4,294,967,296 /64s" in reply.headline
    assert not reply.rows
    assert "2001:db8:ffff:ffff::/64" in reply.notes[0]


@pytest.mark.parametrize(
    ("other", "headline"),
    [
        ("10.0.3.0/24", "Yes, they overlap: 10.0.3.0/24 lies inside 10.0.0.0/22."),
        ("10.0.0.0/8", "Yes, they overlap: 10.0.0.0/22 lies inside 10.0.0.0/8."),
        ("10.0.3.7", "Yes, they overlap: 10.0.3.7 lies inside 10.0.0.0/22."),
        ("10.0.4.0/24", "No, 10.0.4.0/24 and 10.0.0.0/22 do not overlap."),
        ("::/0", "No, 10.0.0.0/22 and ::/0 do not overlap."),
    ],
)
async def test_overlap(other, headline):
    assert (await subnet("10.0.0.0/22", overlaps=other)).headline == headline


@pytest.mark.parametrize(
    ("prefix", "args", "cause"),
    [
        ("/129", {}, "can't read"),
        ("10.0.0.0 255.0.255.0", {}, "can't read"),
        ("10.0.0.0/24", {"split": 16}, "from /24 to /32"),
        ("10.0.0.0/24", {"parts": 512}, "from /24 to /32"),
        ("/24", {"overlaps": "10.0.0.0/8"}, "two whole prefixes"),
    ],
)
async def test_what_cannot_be_computed_is_refused_with_the_cause(prefix, args, cause):
    with pytest.raises(Refused, match=cause):
        await subnet(prefix, **args)
