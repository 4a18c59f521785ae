import asyncio
import sys
from collections import defaultdict

import pytest
from structlog.testing import capture_logs

from benchmarks.redis_server import RedisServer
from orchestration.queueing.inbox import MOST_CRASHES, RETRY_SECONDS, Inbox, Job
from orchestration.settings import Settings
from orchestration.state.store import open_store

ATTEMPTS = len(RETRY_SECONDS) + 1
PATIENCE = sum(RETRY_SECONDS)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.POLL_SECONDS", 0.01)
    monkeypatch.setattr("orchestration.queueing.inbox.RETRY_SECONDS", (0,) * len(RETRY_SECONDS))


@pytest.fixture(autouse=True)
def logs():
    """Unconfigured, structlog takes a third of a second to draw each traceback."""
    with capture_logs() as logs:
        yield logs


@pytest.fixture
def inbox(store, settings):
    return Inbox(store, settings)


class Handler:
    """Notes its jobs. Each waits for `proceed`, and the first `failures` attempts at the event "bad" raise."""

    def __init__(self, failures=0, *, held=False):
        self.jobs, self.finished, self.failures = [], [], failures
        self.started, self.proceed, self.cancelled = asyncio.Event(), asyncio.Event(), asyncio.Event()
        if not held:
            self.proceed.set()

    async def __call__(self, job):
        self.jobs.append(job)
        self.started.set()
        try:
            await self.proceed.wait()
        except asyncio.CancelledError:
            self.cancelled.set()
            raise
        if job.event_id == "bad" and job.attempt <= self.failures:
            raise ConnectionError
        self.finished.append(job.event_id)


async def soon(event):
    await asyncio.wait_for(event.wait(), 20)


async def drained(inbox):
    async with asyncio.timeout(20):
        while await inbox.backlog():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def work_off(inbox, handle, give_up=None):
    async with inbox.working(handle, give_up or Handler()):
        await drained(inbox)


async def test_an_event_accepted_before_a_restart_is_handled_after_it(settings):
    payload = {"text": "Zürich \ud83d", "blocks": [1, None]}
    async with open_store(settings) as store:
        await Inbox(store, settings).accept("event", "thread", payload)
    async with open_store(settings) as store:
        await work_off(Inbox(store, settings), handle := Handler())
    assert handle.jobs == [Job("event", "thread", payload, attempt=1)]


async def test_a_duplicate_is_handled_once_even_after_completion(inbox):
    assert [await inbox.accept("event", "thread", {}) for _ in range(2)] == ["queued", "duplicate"]
    await work_off(inbox, handle := Handler())
    assert await inbox.accept("event", "thread", {}) == "duplicate"
    assert (handle.finished, await inbox.backlog()) == (["event"], 0)


async def test_the_backlog_is_bounded(store):
    inbox = Inbox(store, Settings(max_backlog=2))
    assert [await inbox.accept(name, name, {}) for name in "abc"] == ["queued", "queued", "full"]


async def test_new_work_does_not_wait_for_a_poll(inbox, monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.POLL_SECONDS", 3600)
    async with inbox.working(handle := Handler(), Handler()):
        await asyncio.sleep(0.05)
        await inbox.accept("first", "thread", {})
        await inbox.accept("second", "thread", {})
        await drained(inbox)
    assert handle.finished == ["first", "second"]


async def test_replicas_share_threads_and_keep_each_in_order(store, other_store):
    inboxes = [Inbox(each, Settings(workers=2)) for each in (store, other_store)]
    steps, in_hand, most = defaultdict(list), [0, 0], [0, 0]

    def replica(index):
        async def handle(job):
            in_hand[index] += 1
            most[index] = max(most[index], in_hand[index])
            steps[job.thread].append(job.payload["number"])
            await asyncio.sleep(0.005)
            steps[job.thread].append(job.payload["number"])
            in_hand[index] -= 1

        return work_off(inboxes[index], handle)

    for number in range(5):
        for thread in "abcdef":
            await inboxes[number % 2].accept(f"{thread}{number}", thread, {"number": number})
    await asyncio.gather(replica(0), replica(1))
    assert steps == {thread: [0, 0, 1, 1, 2, 2, 3, 3, 4, 4] for thread in "abcdef"}
    assert most == [2, 2]


async def test_a_long_turn_keeps_its_lease(inbox, other_store, monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.LEASE_SECONDS", 0.2)
    monkeypatch.setattr("orchestration.queueing.inbox.RENEW_SECONDS", 0)
    await inbox.accept("event", "thread", {})
    async with inbox.working(handle := Handler(held=True), Handler()):
        await soon(handle.started)
        await asyncio.sleep(0.3)
        monkeypatch.setattr(
            "orchestration.queueing.inbox.LEASE_SECONDS", 600
        )  # so that a pause of the machine cannot fail the test
        await asyncio.sleep(0.1)
        taken = await other_store.queue.claim("rival", 1, lease=600)
        handle.proceed.set()
    assert (taken, len(handle.jobs), await inbox.backlog()) == ([], 1, 0)


async def test_a_dead_replicas_job_is_taken_over(inbox, other_store):
    await inbox.accept("event", "thread", {})
    await other_store.queue.claim("dead", 1, lease=0.05)
    await work_off(inbox, handle := Handler())
    assert [job.attempt for job in handle.jobs] == [2]


async def test_a_replica_that_stood_still_drops_what_was_taken_over(inbox, other_store, monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.LEASE_SECONDS", 0)
    monkeypatch.setattr("orchestration.queueing.inbox.RENEW_SECONDS", 0)
    await inbox.accept("event", "thread", {})
    async with inbox.working(handle := Handler(held=True), Handler()):
        await soon(handle.started)
        while not await other_store.queue.claim("rival", 1, lease=600):
            pass
        await soon(handle.cancelled)
    assert (len(handle.jobs), await inbox.backlog()) == (1, 1)


async def test_retries_outlast_an_outage_of_a_minute(inbox):
    assert PATIENCE > 60
    await inbox.accept("bad", "thread", {})
    await inbox.accept("next", "thread", {})
    await work_off(inbox, handle := Handler(failures=ATTEMPTS - 1), give_up := Handler())
    assert (handle.finished, give_up.jobs) == (["bad", "next"], [])


async def test_a_job_that_keeps_failing_is_given_up_and_its_thread_goes_on(inbox):
    await inbox.accept("bad", "thread", {})
    await inbox.accept("next", "thread", {})
    await work_off(inbox, handle := Handler(failures=1000), give_up := Handler())
    assert handle.finished == ["next"]
    assert [(job.event_id, job.attempt) for job in give_up.jobs] == [("bad", ATTEMPTS)]


async def test_a_job_that_hangs_is_given_up(store):
    inbox = Inbox(store, Settings(turn_seconds=0.005, export_seconds=0.005))
    await inbox.accept("event", "thread", {})
    await work_off(inbox, Handler(held=True), give_up := Handler())
    assert give_up.finished == ["event"]


async def test_an_outage_that_stops_the_apology_too_ends_in_the_answer(inbox):
    await inbox.accept("bad", "thread", {})
    await work_off(inbox, handle := Handler(failures=20), give_up := Handler(failures=20))
    assert (handle.finished, give_up.finished) == (["bad"], [])


async def test_a_job_whose_apology_never_arrives_is_dropped(inbox, monkeypatch, logs):
    monkeypatch.setattr("orchestration.queueing.inbox.MOST_FAILURES", 12)
    await inbox.accept("bad", "thread", {})
    await work_off(inbox, handle := Handler(failures=1000), Handler(failures=1000))
    assert (len(handle.jobs), logs[-1]["event"]) == (13, "job_dropped")


async def test_a_job_that_no_process_survives_is_dropped_unopened(inbox, store):
    await inbox.accept("event", "thread", {})
    while [claim.attempt for claim in await store.queue.claim("dead", 1, lease=0)] != [MOST_CRASHES]:
        pass
    await work_off(inbox, handle := Handler(), give_up := Handler())
    assert handle.jobs == give_up.jobs == []


REPLICA = """
import asyncio, os
from orchestration.settings import Settings
from orchestration.queueing import inbox
from orchestration.state.store import open_store

async def handle(job):
    await asyncio.sleep(0.02 if job.event_id == "deadly" else 0.2)
    if job.event_id == "deadly":
        os._exit(1)
    print("answered", job.event_id, flush=True)

async def give_up(job):
    print("gave up", job.event_id, flush=True)

async def main():
    inbox.LEASE_SECONDS = 0.01
    async with open_store(Settings()) as store:
        replica = inbox.Inbox(store, Settings())
        for name in ("deadly", "bystander"):
            await replica.accept(name, name, {})
        async with replica.working(handle, give_up):
            await asyncio.sleep(0.01)

asyncio.run(main())
"""


async def test_a_job_that_keeps_killing_its_process_is_given_up_and_bystanders_are_answered():
    deaths, said = 0, []
    for _ in range(8):
        replica = await asyncio.create_subprocess_exec(sys.executable, "-c", REPLICA, stdout=asyncio.subprocess.PIPE)
        said += (await replica.communicate())[0].decode().splitlines()
        if replica.returncode == 0:
            break
        deaths += 1
    assert deaths == 4
    assert {line for line in said if line.startswith(("answered", "gave up"))} == {
        "answered bystander",
        "gave up deadly",
    }


async def test_stopping_finishes_the_turn_in_hand_and_leaves_the_rest(inbox):
    await inbox.accept("in hand", "thread", {})
    await inbox.accept("waiting", "thread", {})
    async with inbox.working(handle := Handler(held=True), Handler()):
        await soon(handle.started)
        asyncio.get_running_loop().call_later(0.05, handle.proceed.set)
    assert (handle.finished, await inbox.backlog()) == (["in hand"], 1)


async def test_stopping_leaves_an_overlong_job_to_another_replica(store, monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.STOP_MARGIN_SECONDS", 0)
    inbox = Inbox(store, Settings(turn_seconds=0.05))
    await inbox.accept("export", "thread", {})
    async with inbox.working(handle := Handler(held=True), Handler()):
        await soon(handle.started)
    assert handle.cancelled.is_set()
    assert await inbox.backlog() == 1


@pytest.mark.redis
async def test_a_redis_outage_longer_than_the_lease_neither_loses_nor_repeats_a_job(tmp_path, monkeypatch):
    monkeypatch.setattr("orchestration.queueing.inbox.LEASE_SECONDS", 0.5)
    monkeypatch.setattr("orchestration.queueing.inbox.RENEW_SECONDS", 0.2)
    async with RedisServer(tmp_path) as redis, open_store(settings := Settings(redis_url=redis.url)) as store:
        inbox, rival, handle = Inbox(store, settings), Inbox(store, settings), Handler(held=True)
        await inbox.accept("in hand", "thread", {})
        await inbox.accept("waiting", "thread", {})
        async with inbox.working(handle, Handler()), rival.working(handle, Handler()):
            await soon(handle.started)
            await redis.kill()
            handle.proceed.set()
            await asyncio.sleep(0.7)
            await redis.start()
            await drained(inbox)
    assert [(job.event_id, job.attempt) for job in handle.jobs] == [("in hand", 1), ("waiting", 1)]
