"""Every figure of the sample, worked out from scripts/sample by the rules of docs/capacity.md.

test_capacity_equals_netbox.py holds the same reports to a real NetBox's own figures.
"""

import pytest

from orchestration.reports.capacity.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.capacity.free_units import FREE_UNITS
from orchestration.reports.capacity.free_vlans import FREE_VLANS
from orchestration.reports.capacity.utilisation import UTILISATION
from tests.reports.edited_sample import column

# name, used, out of
PREFIXES = [
    ("10.20.0.0/16", 3 * 256 + 8 + 4096 + 2, 2**16),
    ("10.20.0.0/24", 21, 254),
    ("10.20.10.0/24", 5, 254),  # the VRRP address counts once
    ("10.20.20.0/24", 8, 254),
    ("10.20.30.0/29", 5, 6),
    ("10.20.64.0/20", 4094, 4094),  # marked utilized
    ("10.20.255.0/31", 2, 2),
    ("10.21.0.0/16", 3 * 256, 2**16),
    ("10.21.0.0/24", 9, 254),
    ("10.21.10.0/24", 1, 254),
    ("10.21.20.0/24", 3, 254),
    ("10.22.0.0/16", 2 * 256, 2**16),
    ("10.22.0.0/24", 5, 254),
    ("10.22.40.0/24", 200, 254),  # a range marked utilized
    ("10.23.0.0/16", 2 * 256, 2**16),
    ("10.23.0.0/24", 6, 254),
    ("10.23.50.0/24", 0, 254),  # a plain range counts for nothing
    ("10.24.0.0/16", 0, 2**16 - 2),
    ("10.60.0.0/16", 3 * 256, 2**16),  # without its child in a VRF
    ("10.60.0.0/24", 1, 254),
    ("10.60.10.0/24", 0, 254),  # only a container counts its child prefixes
    ("10.60.10.0/25", 126, 126),  # marked utilized
    ("10.60.21.0/24", 5, 254),
    ("10.60.22.0/24", 4, 254),
    ("192.168.50.0/24", 1, 254),  # Visitors
    ("192.168.50.0/24", 2, 254),  # Telematics, where the duplicate counts once
    ("198.51.100.0/28", 2, 16),  # a pool
    ("203.0.113.0/27", 2, 30),
    ("2001:db8:20::/48", 2, 2**16),  # in /64s
    ("2001:db8:20:10::/64", 2, 2**64),
    ("2001:db8:20:20::/64", 1, 2**64),
]
AGGREGATES = [("10.16.0.0/12", 5, 16), ("198.51.100.0/24", 16, 256), ("2001:db8::/32", 1, 2**16)]
VLAN_GROUPS = [
    ("AMS VLANs", 4, 190),
    ("CHI VLANs", 3, 190),
    ("MTL VLANs", 3, 190),
    ("MAL VLANs", 2, 190),
    ("DUB VLANs", 3, 100),
]
RACKS = [
    ("R101", 9, 42),
    ("R102", 9, 42),
    ("R103", 9 + 4, 42),  # with its reservation
    ("R104", 0, 42),
    ("R201", 10, 42),
    ("R301", 22, 42),
    ("CAB1", 6, 12),
    ("CAB1", 7, 8),
]
# Watts. A feed gives 80% of its volts times its amps, and an A feed also carries the devices with one supply.
FEEDS = [
    ("R101-A", 1040 + 240 + 30, 2944),
    ("R101-B", 1040, 2944),
    ("R102-A", 1860 + 600, 2944),
    ("R102-B", 1860, 2944),
    ("R103-A", 2310, 5888),
    ("R103-B", 2310, 5888),
    ("R201-A", 2190 + 240, 4992),
    ("R201-B", 2190, 4992),
    ("CAB1-A", 540, 1840),
]
POWERED_RACKS = [
    ("R101", 2350, 5888),
    ("R102", 4320, 5888),
    ("R103", 4620, 11776),
    ("R201", 4620, 9984),
    ("CAB1", 540, 1840),
]


def figures(reply, name, part="text"):
    return sorted((row.object.label, getattr(row.cells[name], part)) for row in reply.rows)


@pytest.mark.parametrize(
    ("kind", "args", "truth"),
    [
        ("ipam.prefix", {}, PREFIXES),
        ("ipam.iprange", {}, [("10.22.40.50 to 10.22.40.249", 200, 200), ("10.23.50.100 to 10.23.50.149", 0, 50)]),
        ("ipam.aggregate", {}, AGGREGATES),
        ("ipam.vlangroup", {}, VLAN_GROUPS),
        ("dcim.rack", {}, RACKS),
        ("dcim.rack", {"measure": "power"}, POWERED_RACKS),
        ("dcim.powerfeed", {}, FEEDS),
    ],
)
async def test_every_percentage_is_true_and_takes_few_requests(on_sample, kind, args, truth):
    reply = await on_sample.run(UTILISATION, on_sample.where(kind), **args)
    # NetBox's pages round a half upwards, and Python to the even digit.
    percentages = [(name, f"{100 * used / size + 1e-9:.1f}%") for name, used, size in truth]

    assert figures(reply, "Utilisation") == sorted(percentages)
    assert on_sample.netbox.calls <= 8


@pytest.mark.parametrize(
    ("report", "kind", "truth"), [(UTILISATION, "dcim.powerfeed", FEEDS), (FREE_UNITS, "dcim.rack", RACKS)]
)
async def test_free_watts_and_units_are_what_is_not_used(on_sample, report, kind, truth):
    reply = await on_sample.run(report, on_sample.where(kind))

    assert figures(reply, "Free", "number") == sorted((name, size - used) for name, used, size in truth)


async def test_several_prefixes_and_ranges_each_give_their_count_and_next_address(on_sample):
    truth = {
        "10.20.0.0/24": ("233", "10.20.0.2"),
        "10.20.255.0/31": ("0", ""),
        "10.21.0.0/16": ("65,521", "10.21.0.2"),  # a container loses its 13 addresses, not its prefixes
        "10.22.40.0/24": ("54", "10.22.40.1"),
        "198.51.100.0/28": ("14", "198.51.100.0"),
        "2001:db8:20:10::/64": (f"{2**64 - 3:,}", "2001:db8:20:10::1"),  # ::0 is the routers' anycast address
    }
    prefixes = await on_sample.run(FREE_ADDRESSES, on_sample.where("ipam.prefix", prefix=list(truth)), lead="count")
    ranges = await on_sample.run(FREE_ADDRESSES, on_sample.where("ipam.iprange"), lead="count")

    assert {row.object.label: (row.cells["Free"].text, row.cells["Next"].text) for row in prefixes.rows} == truth
    assert (column(ranges, "Free"), column(ranges, "Next")) == (["0", "50"], ["", "10.23.50.100"])


@pytest.mark.parametrize(
    ("kind", "prefix", "blocks"),
    [
        ("ipam.aggregate", "10.16.0.0/12", "10.16.0.0/14 10.25.0.0/16 10.26.0.0/15 10.28.0.0/14"),
        (
            "ipam.prefix",
            "10.22.0.0/16",
            "10.22.1.0/24 10.22.2.0/23 10.22.4.0/22 10.22.8.0/21 10.22.16.0/20 10.22.32.0/21 "
            "10.22.41.0/24 10.22.42.0/23 10.22.44.0/22 10.22.48.0/20 10.22.64.0/18 10.22.128.0/17",
        ),
    ],
)
async def test_free_blocks_are_the_fewest_that_fill_the_gaps(on_sample, kind, prefix, blocks):
    reply = await on_sample.run(FREE_PREFIXES, await on_sample.named(kind, prefix=prefix))

    assert column(reply, "Block") == blocks.split()


async def test_the_next_vlan_id_of_every_group_is_the_lowest_that_is_free(on_sample):
    for name, *_ in VLAN_GROUPS:
        reply = await on_sample.run(FREE_VLANS, await on_sample.named("ipam.vlangroup", name=name))

        assert reply.headline.endswith(" is 200." if name == "DUB VLANs" else " is 11.")
