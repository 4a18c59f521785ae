"""A repeat costs no request, and an edit shows within five seconds."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from aiohttp import web
from pydantic import SecretStr

from orchestration.errors import BadToken, Refused, Unreachable
from orchestration.principal import Principal
from tests.netbox.standin import VIEW_EVERYTHING, custom_field, device

pytestmark = pytest.mark.usefixtures("clock")


async def names(netbox, **params):
    return [item["name"] for item in await netbox.all("dcim.device", params, fields=["name", "site", "description"])]


async def test_a_repeat_is_served_with_its_age_whatever_the_order_of_its_values(standin, netbox, clock):
    first = await names(netbox, id=["1", "2"], site_id=["2", "3"])
    assert netbox.age_seconds is None
    clock.advance(100)
    assert await names(netbox, site_id=["3", "2"], id=["2", "1"]) == first == ["sw1", "sw2"]
    assert (netbox.calls, netbox.cache_hits, round(netbox.age_seconds)) == (1, 1, 100)


async def test_a_caller_cannot_alter_what_is_cached(netbox):
    (await netbox.get("dcim.device", 1))["name"] = "altered"
    assert (await netbox.get("dcim.device", 1))["name"] == "sw1"


async def test_identical_calls_in_flight_are_made_once_even_if_the_first_caller_leaves(standin, netbox):
    arrived, go_on = asyncio.Event(), asyncio.Event()

    async def hold(request):
        if "devices" in request.path:
            arrived.set()
            await go_on.wait()

    standin.intercept = hold
    first = asyncio.create_task(netbox.count("dcim.device", {}))
    await arrived.wait()
    others = asyncio.gather(*(netbox.count("dcim.device", {}) for _ in range(20)))
    first.cancel()
    go_on.set()
    assert await others == [6] * 20
    assert len(standin.asked("dcim/devices")) == 1


async def test_fresh_reads_live_and_renews_the_cache(standin, netbox):
    await names(netbox)
    standin.tables["dcim/devices"] = [device(9)]
    assert len(await netbox.all("dcim.device", {}, fields=["name", "site", "description"], fresh=True)) == 1
    netbox.fresh = True
    assert await names(netbox) == ["sw9"]
    netbox.fresh = False
    assert (await names(netbox), netbox.cache_hits) == (["sw9"], 1)


async def test_an_edit_shows_within_five_seconds(standin, netbox, clock):
    await names(netbox, id=["1"])
    standin.edit("dcim.device", 1, name="renamed")
    clock.advance(5)
    assert await names(netbox, id=["1"]) == ["renamed"]


READINGS = {
    "device 1": ("dcim.device", {"id": ["1"]}, ["name", "site"]),
    "device 2": ("dcim.device", {"id": ["2"]}, ["name", "site"]),
    "offline devices": ("dcim.device", {"status": ["offline"]}, ["name"]),
    "search": ("dcim.device", {"q": ["nothing"]}, ["name"]),
    "site names": ("dcim.site", {}, ["name"]),
    "site counts": ("dcim.site", {}, ["device_count"]),
}


@pytest.mark.parametrize(
    ("type", "values", "kept"),
    [
        ("dcim.device", {"description": "x"}, {"device 2", "offline devices", "site names", "site counts"}),
        ("dcim.device", {"status": "offline"}, {"device 2", "site names", "site counts"}),
        ("dcim.device", {"name": "x"}, {"site names"}),
        ("dcim.site", {"description": "x"}, {"device 1", "device 2", "offline devices"}),
        ("dcim.site", {"name": "x"}, set()),
        ("dcim.rack", {"site": 2}, {"site names"}),
    ],
)
async def test_an_edit_drops_only_what_it_can_have_altered(standin, netbox, clock, type, values, kept):
    async def served_from_cache():
        served = set()
        for label, (read, params, fields) in READINGS.items():
            hits = netbox.cache_hits
            await netbox.all(read, params, fields=fields)
            served |= {label} if netbox.cache_hits > hits else set()
        return served

    standin.tables["dcim/racks"] = [{"id": 1, "site": 1}]
    assert await served_from_cache() == set()
    standin.edit(type, 1, **values)
    clock.advance(5)
    assert await served_from_cache() == kept
    assert await served_from_cache() == set(READINGS)


async def test_an_edit_to_a_nested_object_drops_the_result_that_shows_it(standin, netbox, clock):
    await names(netbox, id=["3"])
    standin.edit("dcim.site", 1, description="moved")
    clock.advance(5)
    await names(netbox, id=["3"])
    assert netbox.cache_hits == 0


@pytest.mark.parametrize("change_ids", [[150], range(300, 1400)], ids=["committed late", "a flood"])
async def test_changes_that_cannot_be_listed_drop_everything(standin, netbox, clock, change_ids):
    standin.log_change("ipam.vlan", 1, None, {"vid": 1}, id=200)
    clock.advance(5)
    await netbox.changes.catch_up()
    await netbox.count("dcim.site", {})
    for id in change_ids:
        standin.log_change("ipam.vlan", 2, None, {"vid": 2}, id=id)
    clock.advance(5)
    await netbox.count("dcim.site", {})
    assert netbox.cache_hits == 0


async def test_a_burst_of_changes_drops_only_the_types_that_it_touches(standin, netbox, clock):
    await names(netbox)
    await netbox.all("dcim.site", {}, fields=["name"])
    for _ in range(150):
        standin.log_change("dcim.device", 1, {"name": "a"}, {"name": "b"})
    clock.advance(5)
    await names(netbox)
    assert netbox.cache_hits == 0
    await netbox.all("dcim.site", {}, fields=["name"])
    assert netbox.cache_hits == 1


@pytest.mark.parametrize(
    ("permissions", "forbidden", "lifetime"),
    [([VIEW_EVERYTHING], set(), 600), (None, set(), 55), (None, {"core/object-changes"}, 4)],
    ids=["sees all changes", "may not see all", "sees none"],
)
async def test_the_lifetime_depends_on_what_the_token_sees(standin, connect, clock, permissions, forbidden, lifetime):
    standin.permissions = permissions
    standin.forbidden |= forbidden
    async with connect(standin.url) as netbox:
        await names(netbox)
        standin.tables["dcim/devices"] = []  # as a direct write to the database does, this logs nothing
        clock.advance(lifetime - 1)
        assert len(await names(netbox)) == 6
        clock.advance(2)
        assert await names(netbox) == []


@pytest.mark.parametrize(
    ("own", "constraints", "expected"),
    [
        (["dcim.device", "core.objectchange", "extras.tag"], "unlisted", True),
        (["dcim.device", "dcim.rack"], "unlisted", False),
        (["dcim.device"], None, True),
        ([], None, True),
        (["dcim.device"], {"tenant": 1}, False),
    ],
)
async def test_seeing_all_is_claimed_only_when_no_constraint_can_apply(standin, connect, own, constraints, expected):
    standin.permissions = [VIEW_EVERYTHING | {"object_types": own}] if own else []
    if constraints != "unlisted":
        standin.forbidden = {"dcim/sites"}
        everyone = VIEW_EVERYTHING | {"object_types": ["dcim.device"], "constraints": constraints}
        standin.tables["users/permissions"] = [everyone]
    async with connect(standin.url) as netbox:
        assert await netbox.sees_all("dcim.device") is expected
        assert not await netbox.sees_all("dcim.site")


@pytest.mark.parametrize(("status", "error"), [(503, Unreachable), (401, BadToken)])
async def test_nothing_old_is_served_once_netbox_is_down_or_the_token_revoked(standin, netbox, clock, status, error):
    async def failing(request):
        return web.Response(status=status)

    await names(netbox)
    standin.intercept = failing
    clock.advance(5)
    with pytest.raises(error):
        await names(netbox)


async def test_a_deleted_custom_field_is_no_longer_a_filter(standin, connect, clock):
    standin.tables["extras/custom-fields"] = [custom_field(1, "team", "text")]
    async with connect(standin.url) as netbox:
        assert await netbox.count("dcim.device", {"cf_team": ["ops"]}) == 0
        standin.tables["extras/custom-fields"] = []
        standin.log_change("extras.customfield", 1, {"name": "team"}, None)
        clock.advance(5)
        with pytest.raises(Refused, match="custom field"):
            await netbox.count("dcim.device", {"cf_team": ["ops"]})


async def test_tokens_share_nothing(standin, gateway_to):
    standin.tokens.add("Token other")
    async with gateway_to(standin.url) as gateway:
        for principal in (Principal(), Principal(token=SecretStr("other"))):
            netbox = await gateway.open(principal)
            await names(netbox)
            assert netbox.cache_hits == 0


async def test_another_process_uses_the_stored_result_unless_netbox_has_changed(standin, connect):
    hits = []
    for edit in (False, False, True):
        if edit:
            standin.edit("dcim.device", 1, name="renamed")
        async with connect(standin.url) as netbox:
            await names(netbox)
            hits.append(netbox.cache_hits)
    assert hits == [0, 1, 0]


async def test_the_cache_stays_within_its_size(standin, connect, tmp_path):
    standin.tables["dcim/devices"] = [device(id, description="x" * 100_000) for id in range(1, 31)]
    async with connect(standin.url, cache_mb=1) as netbox:
        for id in [*range(1, 31), 30]:
            await names(netbox, id=[str(id)])
        assert netbox.cache_hits == 1
        await names(netbox, id=["15"])
        assert netbox.cache_hits == 1
    (database,) = (path for path in (tmp_path / "state").iterdir() if path.suffix in (".db", ".sqlite", ".sqlite3"))
    with closing(sqlite3.connect(database)) as db:
        assert 100_000 < db.execute("SELECT sum(length(value)) FROM items").fetchone()[0] <= 2**20
