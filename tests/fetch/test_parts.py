"""Shares, and questions of whether all objects meet a condition."""

import pytest

from orchestration.objects.type_names import DEVICE, VM
from orchestration.steps import Fetch, members
from tests.fixtures.plans import names, where

ACTIVE = where("status", "active")
HAS_SERIAL = where("serial", op="empty", negate=True)
NOT_ACTIVE = ["ams-leaf-05", "chi-esx-03", "mal-ap-03", "mal-ap-04", "mtl-ap-03"]


def part(show, whole, *filters):
    return Fetch(id="whole", type=DEVICE, filters=whole), Fetch(type=DEVICE, show=show, among="whole", filters=filters)


@pytest.mark.parametrize(
    ("whole", "condition", "headline"),
    [
        ([], where("site", "Amsterdam"), "30 of 67 devices (44.8%) are at Amsterdam."),
        ([], where("role", "Firewall"), "3 of 67 devices (4.5%) have the role Firewall."),
        ([where("site", "Chicago")], where("site", "Amsterdam"), "0 of 12 devices at Chicago (0%) are at Amsterdam."),
        (
            [where("site", "Amsterdam")],
            where("serial", op="empty"),
            "1 of 30 devices at Amsterdam (3.3%) has no serial recorded.",
        ),
        ([where("site", "Lisbon")], ACTIVE, "There are no devices at Lisbon, so there is no share to give."),
    ],
)
async def test_a_share(plans, whole, condition, headline):
    assert (await plans.run(*part("share", whole, condition))).headline == headline


async def test_a_share_lists_its_matches(plans):
    reply = await plans.run(*part("share", [where("site", "Malmö")], where("status", "offline")))

    assert reply.total == 1
    assert names(await plans.press(reply, "List them")) == ["mal-ap-03"]


async def test_yes(plans):
    reply = await plans.run(*part("all", [where("role", "Firewall")], ACTIVE))

    assert (reply.headline, reply.total, reply.rows) == ("Yes: all 3 Firewall devices are active.", 3, [])
    assert names(await plans.press(reply, "List them")) == ["ams-fw-01", "ams-fw-02", "chi-fw-01"]


async def test_no_lists_the_exceptions(plans):
    reply = await plans.run(*part("all", [], ACTIVE))

    assert reply.headline.startswith("No: 62 of 67 devices are active, but not ams-leaf-05,")
    assert (reply.total, names(reply)) == (5, NOT_ACTIVE)
    assert names(await plans.answer(members(reply.plan))) == NOT_ACTIVE


async def test_an_exception_fails_any_one_condition_on_every_page_and_in_the_csv(plans):
    first = await plans.run(*part("all", [], ACTIVE, HAS_SERIAL), rows=4)
    second = await plans.press(first, "Next", rows=4)

    assert first.headline == second.headline
    assert first.headline == "No: 60 of 67 devices are active and have serial recorded, with 7 exceptions."
    assert (len(first.rows), len(second.rows)) == (4, 3)
    assert {*names(first), *names(second)} > {*NOT_ACTIVE, "ams-backup-01"}
    assert "Next" not in [action.label for action in second.actions]
    exported = await plans.csv(first)
    assert [row["Name"] for row in exported] == [row.cells["Name"].text for row in first.rows + second.rows]
    assert all(row["Status"] != "Active" or not row["Serial"] for row in exported)


@pytest.mark.parametrize(
    ("name", "headline"), [("ams-fw-01", "Yes: ams-fw-01 is active."), ("mtl-ap-03", "No: mtl-ap-03 is not active.")]
)
async def test_one_named_object(plans, name, headline):
    assert (await plans.run(*part("all", [where("id", name)], ACTIVE))).headline == headline


async def test_an_empty_whole_is_neither_yes_nor_no(plans):
    reply = await plans.run(*part("all", [where("site", "Lisbon")], ACTIVE))

    assert reply.headline == "There are no devices at Lisbon, so the answer is neither yes nor no."


async def test_a_ranking_can_be_the_whole(plans):
    biggest = Fetch(id="whole", type=VM, order=["-memory"], limit=3)

    reply = await plans.run(biggest, Fetch(type=VM, show="all", among="whole", filters=[where("vcpus", 8)]))

    assert reply.headline.startswith("No: 5 of 6 ")
    assert names(reply) == ["payroll-01"]
