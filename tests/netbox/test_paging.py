"""A list is whole, whatever its length, the length of its filters, or the edits made while it is read."""

import asyncio

import pytest
from aiohttp import web

from orchestration.errors import NetBoxError, NotFound, Refused, TooManyRows
from tests.netbox.standin import custom_field, device, nested


def ids(objects):
    return [item["id"] for item in objects]


@pytest.fixture
def devices(standin):
    standin.max_page_size = 40
    standin.tables["dcim/devices"] = [device(id) for id in range(1, 201)]
    return standin.tables["dcim/devices"]


async def test_all_reads_every_page_in_order_with_progress(devices, netbox):
    said = []
    netbox.progress = said.append
    assert ids(await netbox.all("dcim.device", {}, fields=["name"])) == ids(devices)
    assert netbox.calls == 6
    assert said[-1] == "Read 196 of 200 devices"


async def test_pages_yields_a_page_at_a_time(devices, netbox):
    assert [len(page) async for page in netbox.pages("dcim.device", {}, fields=[])] == [40, 39, 39, 39, 39, 4]


@pytest.mark.parametrize(("limit", "offset"), [(0, 0), (10, 195), (95, 30), (5000, 0), (10, 300)])
async def test_a_page_has_any_limit_and_the_whole_count(devices, netbox, limit, offset):
    page = await netbox.page("dcim.device", {}, fields=[], limit=limit, offset=offset)
    assert (page.count, ids(page.objects)) == (200, ids(devices[offset : offset + limit]))


async def test_too_many_rows_is_known_after_one_request(devices, standin, connect):
    async with connect(standin.url, export_rows=150) as netbox:
        with pytest.raises(TooManyRows, match="200 devices"):
            await netbox.all("dcim.device", {}, fields=[])
        assert netbox.calls == 1


@pytest.fixture
def deleted_midway(devices, standin):
    async def delete_the_first(request):
        if int(request.query.get("offset", 0)) and len(devices) == 200:
            del devices[0]

    standin.intercept = delete_the_first


async def test_a_deletion_during_the_walk_hides_no_other_row(deleted_midway, netbox):
    assert ids(await netbox.all("dcim.device", {}, fields=[], order=["id"])) == list(range(1, 201))


async def test_a_deletion_during_a_long_page_hides_no_other_row(deleted_midway, netbox):
    page = await netbox.page("dcim.device", {}, fields=[], limit=100)
    assert (page.count, ids(page.objects)) == (199, list(range(2, 102)))


@pytest.mark.parametrize("at", [1, 100, 190])
@pytest.mark.parametrize(("deleted", "added"), [(0, 200), (0, 120), (199, 0), (60, 170)])
async def test_a_deletion_with_an_addition_hides_no_other_row(devices, standin, netbox, at, deleted, added):
    untouched = set(ids(devices)) - {devices[deleted]["id"]}

    async def swap(request):
        if int(request.query.get("offset", 0)) >= at and 999 not in ids(devices):
            del devices[deleted]
            devices.insert(added, device(999))

    standin.intercept = swap
    found = ids(await netbox.all("dcim.device", {}, fields=[]))
    assert untouched <= set(found)
    assert len(found) == len(set(found))


async def test_pages_that_fall_short_of_the_count_are_an_error(standin, netbox):
    async def always_the_same(request):
        if "devices" in request.path:
            return web.json_response({"count": 3, "results": [{"id": 1}]})
        return None

    standin.intercept = always_the_same
    with pytest.raises(NetBoxError, match="do not add up"):
        await netbox.all("dcim.device", {}, fields=[])


async def test_long_lists_of_ids_are_split_and_merged_in_order(devices, netbox):
    wanted = [str(id) for id in (*range(1, 51), *range(100_000, 100_900), *range(151, 201))]
    assert await netbox.count("dcim.device", {"id": wanted}) == 100
    page = await netbox.page("dcim.device", {"id": wanted}, fields=["name"], order=["-id"], limit=4, offset=48)
    assert (page.count, ids(page.objects)) == (100, [152, 151, 50, 49])
    assert ids(await netbox.all("dcim.device", {"id__n": wanted}, fields=[])) == list(range(51, 151))


async def test_two_long_lists_and_a_long_exclusion_work_together(devices, netbox):
    padding = [str(id) for id in range(100_000, 100_400)]
    params = {"id": ["1", "2", "3", "4", *padding], "site_id__n": [*padding, "2"]}
    assert ids(await netbox.all("dcim.device", params, fields=[])) == [2, 3]
    params = {"id": ["1", "2", "3", "4", *padding], "site_id": [*padding, "2"]}
    assert await netbox.count("dcim.device", params) == 2


async def test_several_values_of_a_single_valued_filter_are_alternatives(standin, netbox):
    standin.tables["dcim/devices"] = [device(1, face="front"), device(2, face="rear"), device(3, face="")]
    assert ids(await netbox.all("dcim.device", {"face": ["front", "rear"]}, fields=[])) == [1, 2]
    assert all(len(request.query.getall("face")) == 1 for request in standin.asked("dcim/devices"))


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("cf_team", "ops", [1]),
        ("cf_team__ic", "ops", [1, 2]),
        ("cf_team__isw", "net", [2]),
        ("cf_team__n", "ops", [2, 3]),
        ("cf_team__empty", "true", [3]),
        ("cf_team", "null", [3]),
    ],
)
async def test_a_loose_custom_field_matches_as_asked_not_by_substring(standin, connect, key, value, expected):
    standin.tables["extras/custom-fields"] = [custom_field(1, "team", "text", "loose")]
    teams = {1: "Ops", 2: "NetOps", 3: None}
    standin.tables["dcim/devices"] = [device(id, custom_fields={"team": team}) for id, team in teams.items()]
    async with connect(standin.url) as netbox:
        assert ids((await netbox.page("dcim.device", {key: [value]}, fields=[])).objects) == expected


async def test_a_custom_field_with_filtering_disabled_is_refused(standin, connect):
    standin.tables["extras/custom-fields"] = [custom_field(1, "team", "text", "disabled")]
    async with connect(standin.url) as netbox:
        assert "team" in netbox.schema.types["dcim.device"].custom_fields
        with pytest.raises(Refused, match="custom field"):
            await netbox.count("dcim.device", {"cf_team": ["ops"]})


async def test_calls_run_in_parallel_ten_at_most(standin, netbox):
    running, peak, full = 0, 0, asyncio.Event()

    async def hold(request):
        nonlocal running, peak
        running += 1
        peak = max(peak, running)
        if running == 10:
            asyncio.get_running_loop().call_later(0.05, full.set)
        await full.wait()
        running -= 1

    standin.intercept = hold
    await asyncio.gather(*(netbox.count("dcim.device", {"id": [str(id)]}) for id in range(25)))
    assert peak == 10


async def test_get_returns_every_field_or_says_that_there_is_no_such_object(netbox):
    found = await netbox.get("dcim.device", 2)
    assert (found["name"], netbox.type_of(found), netbox.type_of(found["site"])) == ("sw2", "dcim.device", "dcim.site")
    with pytest.raises(NotFound, match="no device with id 99"):
        await netbox.get("dcim.device", 99)


async def test_links_use_the_public_address_and_never_show_other_objects(standin, connect):
    async with connect(standin.url, public_url="https://netbox.example/nb/") as netbox:
        assert netbox.link("dcim.device", 5) == "https://netbox.example/nb/dcim/devices/5/"
        assert netbox.link("core.objectchange", 5) == "https://netbox.example/nb/core/changelog/5/"
        assert netbox.list_link("dcim.device", {"q": ["a&b"]}) == "https://netbox.example/nb/dcim/devices/?q=a%26b"
        for params in (
            {"id": []},
            {"nonsense": ["1"]},
            {"face": ["front", "rear"]},
            {"id": list(map(str, range(999)))},
        ):
            assert netbox.list_link("dcim.device", params) is None
        assert netbox.type_of(nested("dcim/no-such", 1, "x")) is None
