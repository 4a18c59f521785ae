"""Records that NetBox's own offers and filters overlook: marked children, other VRFs, NAT, and scoped VLAN groups."""

import pytest

from orchestration.execution.execute import Execution
from orchestration.reports.addresses.identify import IDENTIFY
from orchestration.reports.capacity.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.capacity.free_vlans import FREE_VLANS
from orchestration.steps import Column, Fetch, Filter, Plan, list_plan
from tests.reports.edited_sample import item


def nested(record):
    return {name: record[name] for name in ("id", "url", "display", "name", "address") if name in record}


def child(cidr, vrf=None, **values):
    def edit(recording):
        prefixes = recording.objects["ipam.prefix"]
        [like] = [one for one in prefixes if one["prefix"] == "10.20.10.0/24"]
        in_vrf = vrf and nested(item(recording, "ipam.vrf", vrf))
        prefixes.append(like | {"id": 9000 + len(prefixes), "prefix": cidr, "vrf": in_vrf} | values)

    return edit


async def test_no_offer_lies_in_a_child_that_is_marked_utilized_or_in_another_vrf(on_edited):
    reports = await on_edited(
        child("10.20.10.0/25", mark_utilized=True),
        child("10.20.10.128/26", "Visitors"),
        child("10.20.1.0/24", "Visitors"),
    )
    subnet = await reports.named("ipam.prefix", prefix="10.20.10.0/24")
    address = await reports.run(FREE_ADDRESSES, subnet)
    block = await reports.run(FREE_PREFIXES, await reports.named("ipam.prefix", prefix="10.20.0.0/16"), length=24)

    assert address.headline.endswith("is 10.20.10.192/24.")
    assert "Not offered, as marked utilized: 10.20.10.0/25 (global table)." in address.notes
    assert (await reports.run(FREE_ADDRESSES, subnet, lead="count")).text.count("but only 127 outside") == 1
    assert block.headline.endswith("is 10.20.2.0/24.")
    assert any("another VRF" in note and "10.20.1.0/24 (VRF Visitors)" in note for note in block.notes)


@pytest.mark.parametrize("on_a_port", [False, True])
async def test_an_outside_address_leads_to_the_holder_of_its_inside_one(on_edited, on_a_port):
    def edit(recording):
        addresses = recording.objects["ipam.ipaddress"]
        by_id = {one["id"]: one for one in addresses}
        inside, other = (by_id[item(recording, "dcim.device", name)["primary_ip4"]["id"]] for name in hosts)
        port = other["assigned_object"] if on_a_port else None
        addresses.append(
            inside | {"id": 9000, "address": "192.0.2.201/32", "assigned_object": port, "nat_inside": nested(inside)}
        )

    hosts = ("ams-db-01", "ams-fw-01")
    reply = await (await on_edited(edit)).run(IDENTIFY, address="192.0.2.201")

    assert ("ams-fw-01" if on_a_port else "ams-db-01") in reply.headline
    assert "ams-db-01" in reply.text


async def test_the_vlans_at_a_site_include_those_of_its_groups(on_edited):
    def edit(recording):
        rack = item(recording, "dcim.rack", "R102")
        groups, vlans = recording.objects["ipam.vlangroup"], recording.objects["ipam.vlan"]
        group = groups[0] | {"id": 9000, "name": "Rack", "scope_type": "dcim.rack", "scope": nested(rack)}
        groups.append(group | {"scope_id": rack["id"]})
        for vlan in vlans:
            vlan["site"] = None if vlan["group"] else vlan["site"]
        vlans.append(vlans[0] | {"id": 9000, "name": "In a rack", "vid": 11, "site": None, "group": nested(group)})

    reports = await on_edited(edit)

    async def answer(plan):
        return await Execution(await reports.turn(), plan).answer(100)

    site = await reports.named("dcim.site", name="Amsterdam")
    group = await reports.named("ipam.vlangroup", name="AMS VLANs")
    expected = len(await reports.objects("ipam.vlan", group_id=group.refs[0].id)) + 1
    there = await answer(list_plan("ipam.vlan", Filter(field="site", values=[*site.refs])))
    by_site = await answer(Plan(steps=[Fetch(type="ipam.vlan", show="group", group_by="site")]))
    has_none = Filter(field="id", values=[Column(step="vlans", column="site")], negate=True)
    without = await answer(
        Plan(steps=[Fetch(id="vlans", type="ipam.vlan"), Fetch(type="dcim.site", filters=[has_none])])
    )

    assert there.total == by_site.groups["Amsterdam"] == expected > 1
    assert "Amsterdam" not in {row.object.label for row in without.rows}
    assert (await reports.run(FREE_VLANS, site)).headline.endswith("is 12.")
