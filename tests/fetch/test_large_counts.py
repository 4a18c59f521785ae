"""Counts by group and "with no" questions on many objects. The sample is made to pass for a large estate."""

import pytest
from pydantic import SecretStr

from orchestration.fetch import columns, tally
from orchestration.netbox.client.gateway import open_gateway
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.type_names import CIRCUIT, DEVICE, INTERFACE, PREFIX, SITE
from orchestration.state.store import open_store
from orchestration.steps import Column, Fetch
from tests.fixtures.plans import Plans, names, where

PAGE = 10


def shrink_pages(monkeypatch):
    monkeypatch.setattr(tally, "_PAGE", PAGE)
    monkeypatch.setattr(tally, "_CHEAP_TO_SCAN", 2 * PAGE)
    monkeypatch.setattr(columns, "_READ_AT_ONCE", PAGE)


@pytest.fixture
def listed(monkeypatch):
    """The type of each object that NetBox was made to list."""
    types, fetch = [], NetBox._fetch

    async def watched(netbox, query, limit, offset):
        page = await fetch(netbox, query, limit, offset)
        types.extend([query.type.name] * len(page.objects))
        return page

    monkeypatch.setattr(NetBox, "_fetch", watched)
    return types


def grouped(kind, by, *filters):
    return Fetch(type=kind, show="group", group_by=by, filters=list(filters))


def with_no(kind, parts, column):
    return Fetch(id="parts", type=parts), Fetch(
        type=kind, filters=[where("id", Column(step="parts", column=column), negate=True)]
    )


async def test_counting_gives_the_groups_that_listing_does(plans, monkeypatch):
    steps = [
        *(grouped(DEVICE, by) for by in ("status", "role", "tenant", "rack", "location", "tags", "manufacturer")),
        grouped(DEVICE, "custom_fields.support_plan"),
        grouped(DEVICE, "site", where("site", "Chicago", negate=True)),
        grouped(DEVICE, "status", where("status", "active", "offline")),
        grouped(INTERFACE, "enabled"),
        grouped(INTERFACE, "mode"),
        grouped(PREFIX, "site"),
        grouped(CIRCUIT, "site"),
    ]
    by_listing = [(await plans.run(step)).groups for step in steps]

    shrink_pages(monkeypatch)

    assert [(await plans.run(step)).groups for step in steps] == by_listing


async def test_large_groups_are_counted_and_not_listed(plans, listed, monkeypatch):
    shrink_pages(monkeypatch)

    reply = await plans.run(grouped(INTERFACE, "type"))

    assert sum(reply.groups.values()) == reply.total > 500
    assert listed.count(INTERFACE) < reply.total / 4


async def test_places_with_no_devices_are_found_without_listing_the_devices(plans, listed, monkeypatch):
    shrink_pages(monkeypatch)
    await (await plans.turn()).directory.load()
    listed.clear()

    assert names(await plans.run(*with_no(SITE, DEVICE, "site"))) == ["Lisbon"]
    assert listed.count(DEVICE) == PAGE


async def test_devices_with_no_interfaces_are_found_without_listing_any(plans, listed):
    assert (await plans.run(*with_no(DEVICE, INTERFACE, "device"))).total == 17
    assert INTERFACE not in listed


@pytest.mark.lab
@pytest.mark.parametrize("token", ["NETBOX_TOKEN", "LAB_TOKEN_ONE_TENANT"])
async def test_a_real_netbox_counts_as_it_lists(lab, lab_settings, token, monkeypatch):
    """Its own counts take in the devices that a token may not see."""
    settings = lab_settings.model_copy(update={"netbox_token": SecretStr(lab[token])})
    async with open_store(settings) as store, open_gateway(settings, store) as gateway:
        plans = Plans(gateway, settings)

        async def answers():
            groups = [(await plans.run(grouped(DEVICE, by))).groups for by in ("site", "role", "tenant")]
            return groups, names(await plans.run(*with_no(SITE, DEVICE, "site")))

        by_listing = await answers()
        shrink_pages(monkeypatch)
        assert await answers() == by_listing
