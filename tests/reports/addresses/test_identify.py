from dataclasses import replace

import pytest

from orchestration.errors import NotFound, Refused
from orchestration.netbox.schema.types import Schema
from orchestration.reports.addresses.identify import IDENTIFY
from tests.reports.edited_sample import column, forbid, limit_rights


def facts(reply, index=0):
    return {name: cell.text for name, cell in reply.sections[index].facts.items()}


async def test_an_address_gives_its_holder_and_all_around_it(on_sample):
    reply = await on_sample.run(IDENTIFY, address="10.20.10.11")
    expected = {"Interface": "eno1", "VRF": "Global", "Prefix": "10.20.10.0/24", "VLAN": "Hosts (110)"}

    assert reply.headline == "10.20.10.11 is on ams-db-01 eno1 at Amsterdam (global table)."
    assert facts(reply).items() >= expected.items()
    assert (reply.subjects[0].type, reply.subjects[0].label) == ("dcim.device", "ams-db-01")


async def test_every_spelling_finds_the_same_holder(on_sample):
    spellings = ["2001:0DB8:0020:0010:0:0:0:11", "[2001:db8:20:10::11]", "2001:db8:20:10::11%eth0", "10.20.10.11/24"]
    for text in [*spellings, "10.20.10.11/32", "0000.5e00.53a3", "00-00-5E-00-53-A3", "0:0:5e:0:53:a3"]:
        assert "is on ams-db-01 eno1" in (await on_sample.run(IDENTIFY, address=text)).headline, text


async def test_a_vms_address_names_the_vm_first_and_its_host(on_sample):
    reply = await on_sample.run(IDENTIFY, address="10.20.20.11")

    assert (reply.subjects[0].type, reply.subjects[0].label) == ("virtualization.virtualmachine", "tracking-web-01")
    assert facts(reply)["Host"] == "ams-esx-01"


async def test_every_vrfs_holder_is_given_unless_one_vrf_is_named(on_sample):
    both = await on_sample.run(IDENTIFY, address="192.168.50.1")
    one = await on_sample.run(IDENTIFY, await on_sample.named("ipam.vrf", name="Visitors"), address="192.168.50.1")

    assert {facts(both, index)["VRF"]: facts(both, index)["Site"] for index in (0, 1)} == {
        "Visitors": "Montréal",
        "Telematics": "Malmö",
    }
    assert "Telematics" not in one.text


async def test_an_unrecorded_address_gets_its_innermost_prefix_and_is_not_passed_off_as_free(on_sample):
    in_range = await on_sample.run(IDENTIFY, address="10.22.40.60")
    broadcast = await on_sample.run(IDENTIFY, address="10.22.40.255")
    managed_elsewhere = await on_sample.run(IDENTIFY, address="10.20.64.9")

    assert "in an IP range of 10.22.40.0/24" in in_range.headline
    assert "Desk DHCP" in in_range.notes[0]
    assert "not a usable host" in broadcast.notes[0]
    assert "marked utilized" in managed_elsewhere.notes[0]


async def test_a_partial_address_lists_what_is_inside_and_a_cidr_is_a_prefix(on_sample):
    partial = await on_sample.run(IDENTIFY, address="10.20.10.*")
    prefixes = await on_sample.run(IDENTIFY, address="10.22.x.x", lead="prefix")
    cidr = await on_sample.run(IDENTIFY, address="10.20.10.0/24")

    assert partial.total == len(partial.rows) == 6
    assert all(text.startswith("10.20.10.") for text in column(partial, "Address"))
    assert "10.22.40.0/24" in column(prefixes, "Prefix")
    assert facts(cidr)["VLAN"] == "Hosts (110)"


async def test_unknown_and_malformed_addresses_are_told_apart(on_sample):
    for text in ("100.100.100.100", "100.100.*.*", "02:00:00:00:00:99"):
        with pytest.raises(NotFound, match="I found no"):
            await on_sample.run(IDENTIFY, address=text)
    with pytest.raises(Refused, match="is not an IP address"):
        await on_sample.run(IDENTIFY, address="10.20.10.256")


async def test_a_mac_gives_its_switch_port_also_where_macs_are_not_objects(on_sample):
    turn = await on_sample.turn()
    types = {name: kind for name, kind in turn.netbox.schema.types.items() if name != "dcim.macaddress"}
    older = replace(turn, netbox=(await on_sample.turn()).netbox)
    older.netbox.schema = Schema("4.1.0", types)

    for each in (turn, older):
        reply = await IDENTIFY.run(each, [], IDENTIFY.args(address="00:00:5e:00:53:a3"))
        assert facts(reply)["Connected to"] == "ams-leaf-01 Ethernet3"


async def test_a_forbidden_side_lookup_leaves_the_answer_and_adds_a_note(on_edited):
    reports = await on_edited(forbid("ipam.prefix", "dcim.macaddress"))
    reply = await reports.run(IDENTIFY, address="10.20.10.11")

    assert "ams-db-01" in reply.headline
    assert "Prefix" not in facts(reply)
    assert reply.notes[0] == "This token may not read prefixes, so they are left out."
    assert "ams-db-01" in (await reports.run(IDENTIFY, address="0000.5e00.53a3")).headline


async def test_a_hidden_address_is_not_called_absent(on_edited):
    def hide_address(recording):
        limit_rights(recording)
        addresses = recording.objects["ipam.ipaddress"]
        addresses[:] = [one for one in addresses if one["address"] != "172.31.9.9/24"]

    reports = await on_edited(hide_address)
    with pytest.raises(NotFound, match="this token can see"):
        await reports.run(IDENTIFY, address="172.31.9.9")
    assert "ams-db-01" in (await reports.run(IDENTIFY, address="10.20.10.11")).headline


@pytest.mark.lab
async def test_another_tenants_address_stays_unseen_and_is_not_called_absent(on_one_tenant):
    with pytest.raises(NotFound, match="this token can see"):
        await on_one_tenant.run(IDENTIFY, address="10.60.1.3")
    assert "dmi01-stamford-rtr01" in (await on_one_tenant.run(IDENTIFY, address="10.112.164.1")).headline
