import pytest

from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import Refused
from orchestration.reports.capacity.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.capacity.free_ports import FREE_PORTS
from orchestration.reports.capacity.free_units import FREE_UNITS
from orchestration.reports.capacity.free_vlans import FREE_VLANS
from orchestration.reports.kit.offers import NOT_RESERVED
from tests.reports.edited_sample import column


async def in_prefix(reports, report, cidr, **args):
    return await reports.run(report, await reports.named("ipam.prefix", prefix=cidr), **args)


async def test_free_addresses_pass_over_a_populated_range_and_are_read_live(on_sample):
    await in_prefix(on_sample, FREE_ADDRESSES, "10.22.40.0/24")
    reply = await in_prefix(on_sample, FREE_ADDRESSES, "10.22.40.0/24", count=50)

    assert column(reply, "Address")[-2:] == ["10.22.40.49/24", "10.22.40.250/24"]
    assert "global table" in reply.headline
    assert "often the gateway" in reply.text
    assert NOT_RESERVED in reply.notes
    assert on_sample.netbox.cache_hits == 0


async def test_fewer_free_than_wanted_none_free_and_a_pool(on_sample):
    few = await in_prefix(on_sample, FREE_ADDRESSES, "10.20.30.0/29", count=3)
    none = await in_prefix(on_sample, FREE_ADDRESSES, "10.20.255.0/31")
    pool = await in_prefix(on_sample, FREE_ADDRESSES, "198.51.100.0/28", lead="count")

    assert few.headline == "Only 1 address is free in 10.20.30.0/29 (global table): 10.20.30.6/29."
    assert none.headline.startswith("There is no free address")
    assert pool.headline.startswith("14 of 16 addresses are free")


async def test_a_container_and_a_prefix_marked_utilized_warn_in_the_headline_and_offer_no_form(on_sample):
    for cidr, warning in (("10.20.0.0/16", "container"), ("10.20.64.0/20", "marked utilized")):
        reply = await in_prefix(on_sample, FREE_ADDRESSES, cidr)

        assert warning in reply.headline
        assert warning in reply.notes[0]
        assert "link" not in {action.kind for action in reply.actions}


async def test_a_prefix_in_two_vrfs_is_asked_about_and_the_answer_names_the_vrf(on_sample):
    both = on_sample.where("ipam.prefix", prefix="192.168.50.0/24")
    with pytest.raises(NeedsChoice) as asked:
        await on_sample.run(FREE_ADDRESSES, both)
    question = asked.value.question
    [visitors] = [option for option in question.options if "VRF Visitors" in option.label]
    reply = await on_sample.run(FREE_ADDRESSES, both, choices={question.key: visitors.value})

    assert reply.headline == "The next free address in 192.168.50.0/24 (VRF Visitors) is 192.168.50.2/24."


async def test_the_next_prefixes_of_a_size_are_aligned(on_sample):
    two = await in_prefix(on_sample, FREE_PREFIXES, "10.20.0.0/16", length=24, count=2)
    aligned = await in_prefix(on_sample, FREE_PREFIXES, "10.20.0.0/16", length=22)
    too_big = await in_prefix(on_sample, FREE_PREFIXES, "10.20.0.0/16", length=17)

    assert two.headline.endswith("are 10.20.1.0/24 and 10.20.2.0/24.")
    assert aligned.headline.endswith("is 10.20.4.0/22.")
    assert too_big.headline.startswith("There is no free /17")
    assert "Largest free block: 10.20.128.0/18" in too_big.text
    with pytest.raises(Refused, match="A /8 cannot be taken out of"):
        await in_prefix(on_sample, FREE_PREFIXES, "10.20.0.0/16", length=8)


async def test_a_free_block_that_holds_addresses_is_flagged(on_sample):
    reply = await in_prefix(on_sample, FREE_PREFIXES, "10.20.10.0/24", length=25)

    assert "not a container" in reply.text
    assert "already holds 5 addresses, starting at 10.20.10.1" in reply.text


async def test_vlan_ids_keep_to_the_groups_range(on_sample):
    group = await on_sample.named("ipam.vlangroup", name="AMS VLANs")
    at_site = await on_sample.run(FREE_VLANS, await on_sample.named("dcim.site", name="Amsterdam"), count=2)

    assert at_site.headline.endswith("(VLAN group AMS VLANs) are 11 and 12.")
    assert (await on_sample.run(FREE_VLANS, group, above=109)).headline.endswith("is 111.")
    assert (await on_sample.run(FREE_VLANS, group, above=199)).headline.startswith("There is no free VLAN id")


async def test_contiguous_units_stop_at_a_reservation(on_sample):
    rack = await on_sample.named("dcim.rack", name="R103")
    site = await on_sample.run(FREE_UNITS, await on_sample.named("dcim.site", name="Amsterdam"), height=30)

    assert (await on_sample.run(FREE_UNITS, rack, height=8)).headline.endswith("within U12–U19 and U24–U39.")
    assert "no room for 17U: its longest free run is 16U" in (await on_sample.run(FREE_UNITS, rack, height=17)).headline
    assert (site.total, column(site, "Rack")) == (1, ["R104"])


async def test_free_ports_are_exactly_netboxs_unoccupied_ones(on_sample):
    for name, port, object_type, params in (
        ("ams-leaf-01", "interface", "dcim.interface", {"kind": "physical"}),
        ("ams-pp-01", "interface", "dcim.frontport", {}),
        ("ams-pdu-05", "outlet", "dcim.poweroutlet", {}),
        ("ams-con-01", "console", "dcim.consoleserverport", {}),
    ):
        device = await on_sample.named("dcim.device", name=name)
        ports = await on_sample.objects(object_type, device_id=device.refs[0].id, **params)
        expected = [(object_type, one["id"]) for one in ports if not one["_occupied"]]
        listing = await on_sample.run(FREE_PORTS, device, port=port)
        count = await on_sample.run(FREE_PORTS, device, port=port, lead="count")

        assert [(row.object.type, row.object.id) for row in listing.rows] == expected != []
        assert (count.total, count.rows) == (len(expected), [])
