"""Rankings and sorted lists."""

import pytest

from orchestration.errors import Refused
from orchestration.fetch import ordering
from orchestration.fetch.units import comparable
from orchestration.objects.type_names import DEVICE, VM
from orchestration.steps import Column, Fetch
from tests.fixtures.plans import names, where


async def test_the_leader_is_named_with_its_value_and_asked_fields(plans):
    reply = await plans.run(Fetch(type=VM, order=["-memory"], limit=1, fields=["vcpus"]))

    assert reply.headline == "Highest memory among virtual machines: metrics-01, with 65,536 MB (64 GiB)."
    assert reply.rows[0].cells["vCPUs"].number == 8
    assert [each.label for each in reply.subjects] == ["metrics-01"]


async def test_a_tie_at_the_cut_is_kept_on_every_page_and_in_the_csv(plans):
    expected = ["metrics-01", "billing-01", "payroll-01", "tracking-api-01", "tracking-api-02", "tracking-api-03"]

    first = await plans.run(Fetch(type=VM, order=["-memory"], limit=3), rows=4)
    second = await plans.press(first, "Next", rows=4)

    assert names(first) + names(second) == expected
    assert (first.total, second.headline) == (6, first.headline)
    assert first.notes == ["The last place is tied, so 6 virtual machines are kept."]
    assert [row["Name"] for row in await plans.csv(first)] == expected


@pytest.mark.parametrize(
    ("key", "total", "ending", "left_out"),
    [
        ("cf_warranty_ends", 6, "each on 2026-06-30.", "25 devices with no warranty ends"),
        ("-cf_warranty_ends", 7, "each on 2030-01-31.", "25 devices with no warranty ends"),
        ("-position", 5, "each with U42.", "19 devices with no position"),
    ],
)
async def test_objects_with_no_value_are_left_out_and_counted(plans, key, total, ending, left_out):
    reply = await plans.run(Fetch(type=DEVICE, order=[key], limit=1))

    assert reply.total == len(reply.rows) == total
    assert reply.headline.endswith(ending)
    assert reply.notes == [f"{total} devices share first place.", f"Left out of the ranking: {left_out} recorded."]


async def test_a_fact_a_hop_away_is_ranked(plans):
    reply = await plans.run(Fetch(type=DEVICE, filters=[where("site", "Chicago")], order=["-u_height"], limit=1))

    assert reply.headline == "Highest height among devices at Chicago: chi-db-01, with 2U."


async def test_with_no_values_there_is_no_leader(plans):
    reply = await plans.run(Fetch(type="dcim.cable", order=["-length"], limit=1))

    assert (reply.total, reply.headline) == (0, "No cables with length recorded, so there is nothing to rank.")


async def test_a_ranking_feeds_a_later_step_with_its_ties(plans):
    smallest = Fetch(id="smallest", type=VM, order=["memory"], limit=1)
    clusters = Fetch(type="virtualization.cluster", filters=[where("id", Column(step="smallest", column="cluster"))])

    reply = await plans.run(smallest, clusters)

    assert names(reply) == ["ams-compute", "chi-compute"]
    assert reply.notes == ["3 virtual machines share first place."]


@pytest.mark.parametrize(
    ("key", "title", "empty"),
    [
        ("-position", "Position", 19),
        ("position", "Position", 19),
        ("serial", "Serial", 4),
        ("-cf_warranty_ends", "Warranty ends", 25),
        ("-rack", "Rack", 8),
    ],
)
async def test_pages_and_csv_share_one_order_with_empties_last(plans, key, title, empty):
    first = await plans.run(Fetch(type=DEVICE, order=[key]), rows=25)
    second = await plans.press(first, "Next", rows=25)
    third = await plans.press(second, "Next", rows=25)

    rows = [*first.rows, *second.rows, *third.rows]
    values = [row.cells[title].number or row.cells[title].text for row in rows]
    assert len({row.object.id for row in rows}) == 67
    assert values[-empty:] == [""] * empty
    assert all(values[:-empty])
    if key != "serial":  # whose order is the database's
        assert values[:-empty] == sorted(values[:-empty], reverse=key.startswith("-"))
    assert [row["Name"] for row in await plans.csv(first)] == [row.cells["Name"].text for row in rows]


async def test_a_long_list_is_left_for_netbox_to_sort(plans, monkeypatch):
    monkeypatch.setattr(ordering, "_CHEAP_TO_SORT", 10)
    monkeypatch.delattr(ordering, "sorted_here")

    reply = await plans.run(Fetch(type=DEVICE, order=["-position", "name"]))

    assert names(reply)[:4] == ["ams-pp-01", "ams-pp-02", "ams-pp-03", "chi-pp-01"]


async def test_the_order_is_stated(plans):
    reply = await plans.run(Fetch(type="circuits.circuit", order=["-commit_rate"]))

    assert reply.headline == "9 circuits, by commit rate, highest first."
    assert reply.reading == "circuits · by commit rate, highest first"


async def test_a_limit_on_an_order_of_text_is_the_start_of_the_list(plans):
    reply = await plans.run(Fetch(type=VM, order=["name"], limit=2))

    assert reply.headline == "The first 2 of 12 virtual machines, by name."
    assert names(reply) == ["billing-01", "dns-01"]


async def test_an_unknown_order_is_refused(plans):
    with pytest.raises(Refused, match="no field “colour”"):
        await plans.run(Fetch(type=VM, order=["colour"]))


def test_lengths_are_compared_in_one_unit():
    assert comparable(50, "cm") < comparable(3, "ft") < comparable(1, "m") == comparable(100, "cm")
