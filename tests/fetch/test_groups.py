"""Averages, and rankings of groups."""

import pytest

from orchestration.fetch import tally
from orchestration.objects.type_names import DEVICE, INTERFACE, SITE, VM
from orchestration.steps import Fetch
from tests.fixtures.plans import names, where

ACTIVE_IN_EMEA = Fetch(id="sites", type=SITE, filters=[where("status", "active"), where("region", "EMEA")])


def devices_by(field, **more):
    return Fetch(type=DEVICE, show="group", group_by=field, **more)


async def test_an_average_of_fields(plans):
    reply = await plans.run(Fetch(type=VM, show="sum", fields=["memory", "vcpus"], average=True))

    assert reply.headline == "Average memory 16,725.33 MB and vCPUs 5.17, over 12 virtual machines."


async def test_an_average_covers_only_the_objects_with_a_value(plans):
    in_chicago = [where("site", "Chicago")]
    rows = (await plans.run(Fetch(type=DEVICE, filters=in_chicago, fields=["position"]))).rows
    positions = [row.cells["Position"].number for row in rows if row.cells["Position"].text]

    reply = await plans.run(Fetch(type=DEVICE, filters=in_chicago, show="sum", fields=["position"], average=True))

    assert f"U{round(sum(positions) / len(positions), 2):g} for the 9 with a value" in reply.headline
    assert reply.notes == ["No position recorded for 3 devices."]


async def test_nothing_has_no_average(plans):
    step = Fetch(type=VM, filters=[where("site", "Lisbon")], show="sum", fields=["memory"], average=True)

    assert (await plans.run(step)).headline == "No virtual machines at Lisbon, so there is no average."


async def test_an_average_for_each_group(plans):
    reply = await plans.run(Fetch(type=VM, show="group", group_by="cluster", fields=["vcpus"], average=True))

    assert reply.groups == {"ams-compute": 5.75, "chi-compute": 4}


async def test_the_average_size_of_a_group_counts_the_empty_ones(plans):
    average = Fetch(type=DEVICE, show="sum", group_by="site", average=True)

    everywhere = await plans.run(average)
    in_emea = await plans.run(ACTIVE_IN_EMEA, average.model_copy(update={"among": "sites"}))

    assert everywhere.headline == "Average number of devices per site: 11.17 (67 over 6 sites)."
    assert everywhere.notes == ["The average includes 1 with no devices."]
    assert in_emea.headline.endswith("per site: 15.67 (47 over 3 sites).")


@pytest.mark.parametrize("cheap_to_scan", [0, 2000])
async def test_fewest_includes_empty_groups(plans, monkeypatch, cheap_to_scan):
    monkeypatch.setattr(tally, "_CHEAP_TO_SCAN", cheap_to_scan)

    last = await plans.run(devices_by("site", fewest=True, limit=1))
    every = await plans.run(devices_by("site", fewest=True))

    assert last.headline == "Lisbon has the fewest devices: 0."
    assert list(every.groups.items()) == [
        ("Lisbon", 0),
        ("Dublin", 7),
        ("Montréal", 8),
        ("Malmö", 10),
        ("Chicago", 12),
        ("Amsterdam", 30),
    ]


async def test_only_the_chosen_groups_take_part(plans):
    reply = await plans.run(ACTIVE_IN_EMEA, devices_by("site", among="sites", fewest=True, limit=1))

    assert reply.headline == "Dublin has the fewest devices at active sites in EMEA: 7."
    assert len(names(await plans.press(reply, "Dublin"))) == 7


async def test_groups_that_the_filters_rule_out_are_not_counted_as_empty(plans):
    racks = await plans.run(devices_by("rack", filters=[where("site", "Amsterdam")], fewest=True))
    ports = Fetch(type=INTERFACE, filters=[where("device_role", "Firewall")], show="group", group_by="device")
    firewalls = await plans.run(ports.model_copy(update={"fewest": True}))

    assert racks.groups == {"R104": 0, "R102": 9, "R103": 10, "R101": 11}
    assert set(firewalls.groups) == {"ams-fw-01", "ams-fw-02", "chi-fw-01"}


async def test_a_region_that_holds_other_regions_is_not_empty(plans):
    continents = Fetch(id="regions", type="dcim.region", filters=[where("id", "EMEA", "Americas")])

    fewest = await plans.run(devices_by("region", fewest=True, limit=1))
    compared = await plans.run(continents, devices_by("region", among="regions"))

    assert fewest.groups == {"Iberia": 0}
    assert compared.groups == {"EMEA": 47, "Americas": 20}


async def test_a_top_three_names_all_three(plans):
    reply = await plans.run(devices_by("site", limit=3))

    assert reply.headline == "The most devices: Amsterdam with 30, Chicago with 12 and Malmö with 10."


async def test_tied_groups_are_all_kept(plans):
    reply = await plans.run(devices_by("rack", limit=1))

    assert reply.headline == "R101 and R201 each have the most devices: 11."
    assert reply.notes == ["Left out of the ranking: 8 devices with no rack."]
