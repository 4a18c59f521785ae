"""The arithmetic on runs, against the same sums done one number at a time."""

import random
from ipaddress import ip_network

import pytest

from orchestration.objects.type_names import AGGREGATE, PREFIX, RANGE
from orchestration.reports.addresses.ip_numbers import address_of, covering, network_around, number_of, run_of
from orchestration.reports.addresses.ip_space import AddressSpace, Block
from orchestration.reports.kit import runs
from orchestration.text.addresses import parse_mac, parse_partial

SEEDS = range(60)
VRFS = [None, {"id": 1, "name": "blue"}]


def numbers(runs):
    return {number for first, last in runs for number in range(first, last + 1)}


def random_runs(rng, top=200):
    starts = [rng.randrange(top) for _ in range(rng.randrange(12))]
    return [(start, start + rng.randrange(20)) for start in starts]


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_agree_with_sets(seed):
    rng = random.Random(seed)
    taken, bounds, block = random_runs(rng), (rng.randrange(60), rng.randrange(60, 220)), 2 ** rng.randrange(5)
    free, expected = runs.gaps(bounds, taken), numbers([bounds]) - numbers(taken)
    aligned = [
        start for start in sorted(expected) if start % block == 0 and set(range(start, start + block)) <= expected
    ]

    assert numbers(free) == expected
    assert free == runs.merged(free)
    assert runs.size(taken) == len(numbers(taken))
    assert {number for number in range(250) if runs.contains(free, number)} == expected
    assert runs.lowest(free, 5, block) == aligned[:5]
    assert runs.block_count(free, block) == len(aligned)


def random_estate(rng):
    root = ip_network(rng.choice(["10.0.0.0/25", "0.0.0.0/25", "2001:db8::/121", "::/121"]))
    hosts = list(root)

    def prefix():
        length = rng.randint(root.prefixlen, root.max_prefixlen)
        return {
            "prefix": str(ip_network((rng.choice(hosts), length), strict=False)),
            "vrf": rng.choice(VRFS),
            "status": {"value": rng.choice(["active", "active", "container"])},
            "is_pool": rng.random() < 0.3,
            "mark_utilized": rng.random() < 0.1,
        }

    def ip_range():
        start = rng.randrange(len(hosts) - 12)
        ends = {"start_address": f"{hosts[start]}/24", "end_address": f"{hosts[start + rng.randrange(12)]}/24"}
        return ends | {
            "vrf": rng.choice(VRFS),
            "mark_utilized": rng.random() < 0.5,
            "mark_populated": rng.random() < 0.5,
        }

    addresses = [{"address": f"{rng.choice(hosts)}/{rng.randint(8, 32)}", "vrf": rng.choice(VRFS)} for _ in range(60)]
    return addresses, [ip_range() for _ in range(4)], [prefix() for _ in range(12)]


@pytest.mark.parametrize("seed", SEEDS)
def test_prefix_figures_follow_netboxs_rules_host_by_host(seed):
    addresses, ranges, prefixes = random_estate(random.Random(seed))
    space = AddressSpace(addresses, ranges, prefixes)
    for prefix in prefixes:
        network, vrf, container = ip_network(prefix["prefix"]), prefix["vrf"], prefix["status"]["value"] == "container"
        inside = {number_of(str(host)) for host in network}
        hosts = inside if prefix["is_pool"] else {number_of(str(host)) for host in network.hosts()}
        recorded = {number_of(one["address"]) for one in addresses if one["vrf"] == vrf or (container and not vrf)}
        own_ranges = [(one, numbers([Block(RANGE, one).run])) for one in ranges if one["vrf"] == vrf]
        populated, utilized = (
            {number for one, held in own_ranges if one[flag] and held <= inside for number in held}
            for flag in ("mark_populated", "mark_utilized")
        )
        children = [numbers([run_of(one["prefix"])]) for one in prefixes if one["vrf"] == vrf]
        carved = {number for child in children if child < inside for number in child}
        size = len(inside if container or network.version == 6 else hosts)
        used = size if prefix["mark_utilized"] else len(carved if container else (recorded & inside) | utilized)
        block = Block(PREFIX, prefix)

        assert numbers(space.free_addresses(block)) == hosts - recorded - populated
        assert numbers(space.free_blocks(block)) == inside - carved
        assert (space.use(block).used, space.use(block).size) == (min(used, size), size)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_few_networks_cover_any_scatter_of_both_families(seed):
    rng = random.Random(seed)
    families = [(rng.getrandbits(32), rng.randint(8, 32)), (rng.getrandbits(127) | 1 << 127, rng.randint(16, 128))]
    networks = [
        ip_network((start ^ rng.getrandbits(rng.randint(1, 30)), length), strict=False)
        for start, length in rng.choices(families, k=rng.randint(1, 30))
    ]
    covers = covering(map(run_of, networks))

    assert len(covers) <= 3
    assert all(sum(runs.holds(run_of(cover), run_of(one)) for cover in covers) == 1 for one in networks)
    assert all(network_around(run_of(one)) == one for one in networks)


def test_the_two_families_never_share_a_number():
    assert number_of("::1") != number_of("0.0.0.1")
    assert str(address_of(number_of("::1/128"))) == "::1"
    assert covering([run_of("0.0.0.0/0"), run_of("::/0")]) == ["0.0.0.0/0", "::/0"]


def test_a_48_is_counted_without_being_walked():
    prefix = {"prefix": "2001:db8::/48", "vrf": None, "status": {"value": "container"}}
    child = {"prefix": "2001:db8::/64", "vrf": None, "status": {"value": "active"}}
    free = AddressSpace(prefixes=[child]).free_blocks(Block(PREFIX, prefix))

    assert runs.block_count(free, 1) == 2**80 - 2**64
    assert str(address_of(runs.lowest(free, 1, 2**64)[0])) == "2001:db8:0:1::"


def test_an_aggregate_is_filled_by_a_prefix_of_its_own_size_in_any_vrf():
    space = AddressSpace(prefixes=[{"prefix": "10.0.0.0/8", "vrf": VRFS[1]}])

    assert space.use(Block(AGGREGATE, {"prefix": "10.0.0.0/8"})).free == 0


def test_before_the_populated_flag_every_range_is_taken_and_used():
    old_range = {"start_address": "10.0.0.1/24", "end_address": "10.0.0.10/24", "vrf": None, "mark_utilized": False}
    space, block = AddressSpace(ranges=[old_range]), Block(PREFIX, {"prefix": "10.0.0.0/24", "vrf": None})

    assert (space.use(block).used, runs.size(space.free_addresses(block))) == (10, 244)
    assert runs.size(space.free_addresses(Block(RANGE, old_range))) == 10


@pytest.mark.parametrize(
    "text",
    [
        "00:1c:73:0b:32:06",
        "00-1C-73-0B-32-06",
        "001c.730b.3206",
        "001c-730b-3206",
        "001c73-0b3206",
        "001C730B3206",
        "0:1c:73:b:32:6",
        " 00 1c 73 0b 32 06\n",
    ],
)
def test_every_usual_spelling_of_a_mac_is_the_same_mac(text):
    assert parse_mac(text) == "00:1C:73:0B:32:06"


@pytest.mark.parametrize(
    "text", ["", "00:1c:73:0b:32", "00:1c-73:0b:32:06", "2001:db8::1", "10.20.30.40", "001c.730b.32g6"]
)
def test_other_text_is_no_mac(text):
    assert parse_mac(text) is None


@pytest.mark.parametrize(
    ("text", "cidr"),
    [
        ("10.200.*.*", "10.200.0.0/16"),
        ("10.200.X.x", "10.200.0.0/16"),
        ("10.200.*", "10.200.0.0/16"),
        ("10.*.*.*", "10.0.0.0/8"),
        ("10.200.3.xxx", "10.200.3.0/24"),
        ("10.*.3.*", None),
        ("10.256.*.*", None),
        ("10.1.2.*.*", None),
        ("10.200.3.4", None),
    ],
)
def test_a_partial_address_is_a_prefix(text, cidr):
    assert parse_partial(text) == cidr
