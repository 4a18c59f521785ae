"""One person's heavy questions leave NetBox room for everybody else's."""

import asyncio
import threading
from contextlib import AsyncExitStack

import pytest

from orchestration.fetch import ordering
from orchestration.netbox.client import traffic
from orchestration.netbox.client.traffic import CROWD_REQUESTS, SCAN_ROWS, Traffic
from orchestration.principal import Principal
from tests.netbox.standin import device


class Reads:
    """Each stays under way until it is ended."""

    def __init__(self):
        self.traffic, self.going, self._tasks = Traffic(10), [], {}

    def lane(self, person, *, scan=False):
        lane = self.traffic.lane(person)
        lane.rows = SCAN_ROWS * scan
        return lane

    async def start(self, lane, *names):
        async def read(name):
            async with lane.reading():
                self.going.append(name)
                await asyncio.Event().wait()

        self._tasks |= {name: asyncio.create_task(read(name)) for name in names}
        await settled()

    async def end(self, *names):
        for name in names or list(self._tasks):
            self._tasks.pop(name).cancel()
            self.going = [other for other in self.going if other != name]
        await settled()


async def settled():
    for _ in range(5):
        await asyncio.sleep(0)


@pytest.fixture
async def reads():
    yield (reads := Reads())
    await reads.end()


async def test_a_lookup_passes_32_scans_of_which_netbox_gets_few_requests(standin, gateway_to):
    standin.tables["dcim/devices"] = [device(id) for id in range(1, 101)]
    standin.max_page_size = 40
    held, is_busy, release = [], asyncio.Event(), asyncio.Event()

    async def hold_scans(request):
        if "id__n" in request.query:
            held.append(request)
            is_busy.set()
            await release.wait()

    standin.intercept = hold_scans
    async with gateway_to(standin.url) as gateway, asyncio.timeout(10):
        turns = [await gateway.open(Principal("heavy")) for _ in range(32)]
        scans = asyncio.gather(
            *(each.all("dcim.device", {"id__n": [n + 1]}, fields=[]) for n, each in enumerate(turns))
        )
        await is_busy.wait()
        assert await (await gateway.open(Principal("light"))).count("dcim.site", {}) == 3
        assert len(held) <= CROWD_REQUESTS
        release.set()
        assert [len(rows) for rows in await scans] == [99] * 32


async def test_a_turn_becomes_a_scan_by_its_rows_or_by_its_requests(standin, gateway_to, monkeypatch):
    monkeypatch.setattr(traffic, "SCAN_ROWS", 6)
    monkeypatch.setattr(traffic, "SCAN_READS", 3)
    async with gateway_to(standin.url) as gateway:
        many_rows, many_requests = [await gateway.open(Principal()) for _ in range(2)]
        assert not many_rows.lane.is_scan
        await many_rows.all("dcim.device", {}, fields=[])
        for _ in range(3):
            await many_requests.count("dcim.device", {})
        assert (many_rows.lane.is_scan, many_requests.lane.is_scan) == (True, True)


async def test_a_scan_slows_down_only_while_something_else_wants_netbox(reads):
    scan = reads.lane("ann", scan=True)
    await reads.start(scan, "a1", "a2", "a3")
    await reads.start(reads.lane("bob"), "lookup")
    assert reads.going == ["a1", "a2", "a3", "lookup"]
    await reads.start(scan, "a4", "a5")
    await reads.end("a1", "a2")
    assert reads.going == ["a3", "lookup"]
    await reads.end("lookup")
    assert reads.going == ["a3", "a4", "a5"]


async def test_people_take_turns_and_each_ones_oldest_scan_goes_first(reads):
    older, newer, other = (reads.lane(person, scan=True) for person in ("ann", "ann", "bob"))
    await reads.start(newer, "new1")
    await reads.start(older, "old1", "old2")
    await reads.start(newer, "new2")
    await reads.start(other, "bob1", "bob2")
    order = []
    while reads.going:
        assert len(reads.going) == 1
        order.append(reads.going[0])
        await reads.end(order[-1])
    assert order == ["new1", "bob1", "old1", "bob2", "old2", "new2"]


async def test_a_persons_own_lookup_passes_their_scans(reads):
    lanes = [reads.lane("ann", scan=True) for _ in range(5)]
    for number, lane in enumerate(lanes):
        await reads.start(lane, number)
    await reads.start(reads.lane("ann"), "lookup")
    assert "lookup" in reads.going


async def test_the_clock_stops_while_a_turn_waits_for_others_but_not_for_ever(reads, monkeypatch):
    loop = asyncio.get_running_loop()
    now = loop.time()

    async def pass_time(seconds):
        nonlocal now
        now += seconds
        await settled()

    async def turn(deadline, latest):
        lane = reads.lane("ann", scan=True)
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(lane.until(now + deadline, latest=now + latest))
            await stack.enter_async_context(lane.reading())
            await asyncio.Event().wait()

    with monkeypatch.context() as patch:
        patch.setattr(loop, "time", lambda: now)
        await reads.start(reads.lane("ann", scan=True), "a1", "a2")
        patient, overdue = asyncio.create_task(turn(45, 300)), asyncio.create_task(turn(45, 90))
        await settled()
        await pass_time(100)
        assert (patient.done(), type(overdue.exception())) == (False, TimeoutError)
        await reads.end()
        await pass_time(44)
        assert not patient.done()
        await pass_time(2)
        assert isinstance(patient.exception(), TimeoutError)


async def test_other_work_goes_on_while_a_whole_estate_is_sorted(standin, netbox, monkeypatch):
    monkeypatch.setattr(traffic, "WORK_SECONDS", -1)
    monkeypatch.setattr(traffic, "REST_SECONDS", 0)
    steps = []

    def key_of(*_):
        steps.append("sort")
        asyncio.get_running_loop().call_soon(steps.append, "other")

    monkeypatch.setattr(ordering, "_key_of", key_of)
    await ordering.sorted_here(netbox, netbox.schema.types["dcim.device"], {}, ["site"])
    assert steps == ["sort", "other"] * 6


async def test_a_person_has_one_thread_at_a_time(reads):
    release, ran = threading.Event(), []
    held = [asyncio.create_task(reads.lane("ann").in_thread(lambda: ran.append(release.wait(10)))) for _ in range(40)]
    await settled()
    await reads.lane("bob").in_thread(lambda: ran.append("bob"))
    release.set()
    await asyncio.gather(*held)
    assert ran == ["bob", *[True] * 40]
