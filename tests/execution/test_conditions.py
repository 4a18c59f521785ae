"""Conditions that rest on an earlier step, on a date, or on the thread."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from orchestration.errors import Refused
from orchestration.execution.widening import widened
from orchestration.objects.type_names import DEVICE, RACK, SITE, VM
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Column, Fetch, Plan, Report
from tests.fixtures.plans import names, where

DEVICES = Fetch(id="devices", type=DEVICE)
FROM_THREAD = where("site", "Chicago", inherited=True)


def count(*filters):
    return Fetch(type=DEVICE, show="count", filters=filters)


@pytest.mark.parametrize(
    ("negate", "headline"),
    [
        (False, "3 racks with at least 10 devices: R101, R103 and R201."),
        (True, "5 racks with at most 9 devices."),
    ],
)
async def test_values_that_occur_often_enough(plans, negate, headline):
    busy = where("id", Column(step="devices", column="rack", at_least=10), negate=negate)

    reply = await plans.run(DEVICES, Fetch(type=RACK, filters=[busy]))

    assert reply.headline == headline
    assert reply.reading == f"racks · with {'at most 9' if negate else 'at least 10'} devices"


async def test_a_region_counts_what_is_in_the_regions_inside_it(plans):
    def regions(at_least, negate):
        column = Column(step="devices", column="region", at_least=at_least)
        return Fetch(type="dcim.region", filters=[where("id", column, negate=negate)])

    assert set(names(await plans.run(DEVICES, regions(15, False)))) == {"Americas", "EMEA", "Benelux"}
    assert names(await plans.run(DEVICES, regions(1, True))) == ["Iberia"]


@pytest.mark.parametrize("field", ["id", "site", "tags", "serial", "status", "cf_support_plan", "u_height"])
async def test_an_empty_column_matches_nothing_and_everything_when_negated(plans, field):
    nothing = Fetch(id="none", type=DEVICE, filters=[where("site", "Lisbon")])
    column = Column(step="none", column=field)

    assert (await plans.run(nothing, count(where(field, column)))).total == 0
    assert (await plans.run(nothing, count(where(field, column, negate=True)))).total == 67


async def test_a_chained_headline_says_what_the_earlier_step_chose(plans):
    sites = Fetch(id="sites", type=SITE, filters=[where("region", "Americas")])

    reply = await plans.run(sites, count(where("site", Column(step="sites"))))

    assert reply.headline == "20 devices at sites in Americas."


async def test_no_value_is_never_before_a_date(plans):
    before = where("cf_warranty_ends", "2027-06-01T09:00:00+02:00", op="lt")

    not_before = await plans.run(count(before.model_copy(update={"negate": True})))

    assert (await plans.run(count(before))).total == 6
    assert (await plans.run(count(where("cf_warranty_ends", op="empty"), before))).total == 0
    assert not_before.total == 61
    assert not_before.notes == ["This includes 25 devices with no warranty ends recorded."]


async def newest_device_created(plans):
    [row] = (await plans.run(Fetch(type=DEVICE, order=["-created"], limit=1))).rows
    return datetime.fromisoformat(row.cells["Created"].text)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_a_day_is_the_whole_of_the_askers_day(plans, zone):
    day = (await newest_device_created(plans)).astimezone(ZoneInfo(zone)).date().isoformat()
    expected = {("is", False): 1, ("is", True): 66, ("lte", False): 67, ("lt", False): 66, ("gt", False): 0}

    for (op, negate), total in expected.items():
        assert (await plans.run(count(where("created", day, op=op, negate=negate)), zone=zone)).total == total


async def test_moments_are_compared_across_offsets_and_read_plainly(plans):
    earlier = (await newest_device_created(plans) - timedelta(minutes=5)).astimezone(timezone(timedelta(hours=9)))

    direct = await plans.run(count(where("created", earlier.isoformat(), op="gt")))
    ports = Fetch(type="dcim.interface", filters=[where("device.created", earlier.isoformat(), op="gt")])

    assert direct.total == 1
    assert direct.reading == f"devices · created after {earlier:%Y-%m-%d %H:%M} UTC+09:00"
    assert {row.cells["Device"].text for row in (await plans.run(ports)).rows} == {"mal-ap-04"}


async def test_an_inherited_condition_is_marked_and_can_be_dropped(plans):
    reply = await plans.run(count(FROM_THREAD, where("role", "Firewall")))

    assert (reply.total, reply.reading) == (1, "devices · site Chicago (from this thread) · role Firewall")
    assert reply.actions[0].label == "In all of NetBox"
    assert (await plans.press(reply, "In all of NetBox")).total == 3


def test_a_report_is_widened_only_if_it_needs_no_subject():
    subject = Fetch(id="subject", type=DEVICE, filters=[FROM_THREAD])

    assert (REPORTS["changes"].needs_subject, REPORTS["impact"].needs_subject) == (False, True)
    assert widened(Plan(steps=[subject, Report(name="changes", of=["subject"])])).steps == [Report(name="changes")]
    assert widened(Plan(steps=[subject, Report(name="impact", of=["subject"])])) is None


async def test_one_objects_fact_is_marked_but_not_widened(plans):
    its = where("id", "ams-fw-01", inherited=True)

    reply = await plans.run(Fetch(type=DEVICE, show="one", fields=["serial"], filters=[its]))

    assert reply.reading == "device ams-fw-01 · serial · subject from this thread"
    assert "In all of NetBox" not in [action.label for action in reply.actions]


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"show": "share", "filters": [FROM_THREAD]}, "needs `among`"),
        ({"show": "all", "among": "devices", "filters": [FROM_THREAD]}, "fetch of virtualization.virtualmachine"),
        ({"show": "group", "group_by": "site", "among": "devices"}, "fetch of dcim.site"),
        ({"among": "devices"}, "`among` needs"),
        ({"fewest": True}, "ranks groups"),
        ({"show": "count", "average": True}, "average needs"),
        ({"show": "sum", "fields": ["name"]}, "not a number"),
    ],
)
async def test_a_part_that_would_be_ignored_is_refused(plans, parts, reason):
    with pytest.raises(Refused, match=reason):
        await plans.run(DEVICES, Fetch(type=VM, **parts))
