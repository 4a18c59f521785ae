"""Events that were acknowledged and are owed an answer, and the workers that give it."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import structlog
from tenacity import AsyncRetrying, retry_if_exception_type, wait_fixed

from orchestration.errors import Postponed, StoreError
from orchestration.queueing.shares import Shares
from orchestration.settings import Settings
from orchestration.state.store import Claim, Receipt, Store
from orchestration.telemetry import metrics

REMEMBER_SECONDS = 2 * 86_400  # Slack can redeliver an event for a day
LEASE_SECONDS = 15.0
RENEW_SECONDS = 3.0
POLL_SECONDS = 0.5  # for retries and other replicas' work; what this process accepts starts at once
RETRY_SECONDS: tuple[float, ...] = (1, 2, 4, 8, 15, 15, 15, 15)  # together longer than an outage of a minute
MOST_FAILURES = 240  # about an hour in which not even the apology could be sent
CRASHES_TO_SUSPECT = 2  # a job that was in hand at this many crashes may be their cause
CRASHES_ALONE = 2  # a suspect that crashes this often gets the apology in place of an answer
MOST_CRASHES = 20  # then even its apology is taken to crash the process, and the job is dropped
STOP_MARGIN_SECONDS = 5.0

log = structlog.get_logger()


@dataclass(frozen=True)
class Job:
    event_id: str
    thread: str
    payload: dict[str, Any]
    attempt: int  # from 1; above that, an earlier attempt may have done part of the work
    # Called with the asker, before any work that may be long. Raises `Postponed`.
    take_share: Callable[[str], None] = field(default=lambda _: None, compare=False)


Handler = Callable[[Job], Awaitable[object]]


class Inbox:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._wake = asyncio.Event()
        self._workers: _Workers | None = None

    @property
    def is_taking_work(self) -> bool:
        """Whether this replica's last look at the queue succeeded."""
        return self._workers is not None and self._workers.is_taking_work

    async def accept(self, event_id: str, thread: str, payload: dict[str, Any]) -> Receipt:
        """Store an event. Acknowledge it only once this has returned."""
        receipt = await self._store.queue.push(
            event_id, thread, json.dumps(payload).encode(), limit=self._settings.max_backlog, remember=REMEMBER_SECONDS
        )
        metrics.EVENTS.labels(receipt).inc()
        self._wake.set()
        return receipt

    async def backlog(self) -> int:
        """Events that are waiting or being answered, over all replicas."""
        return await self._store.queue.size()

    @asynccontextmanager
    async def working(self, handle: Handler, give_up: Handler) -> AsyncIterator[None]:
        """Pass jobs to `handle`, again if it raises, and to `give_up` if it keeps raising or ending its process."""
        self._workers = workers = _Workers(self._store, self._settings, self._wake, handle, give_up)
        dispatcher = asyncio.create_task(workers.dispatch())
        try:
            yield
        finally:
            workers.stop()
            await dispatcher


class _Workers:
    def __init__(
        self, store: Store, settings: Settings, wake: asyncio.Event, handle: Handler, give_up: Handler
    ) -> None:
        self._store = store
        self._settings = settings
        self._wake = wake
        self._handle = handle
        self._give_up = give_up
        self._owner = uuid4().hex
        self._in_hand: dict[asyncio.Task[None], Claim] = {}
        self._shares = Shares(settings.workers)
        self.is_taking_work = True
        self._one_suspect = asyncio.Lock()
        self._stop_by: float | None = None
        self._renew_at = 0.0
        self._claim_from = 0.0

    def stop(self) -> None:
        self._stop_by = time.monotonic() + self._settings.turn_seconds + STOP_MARGIN_SECONDS
        self._wake.set()

    async def dispatch(self) -> None:
        try:
            while self._stop_by is None or (self._in_hand and time.monotonic() < self._stop_by):
                self._wake.clear()
                await self._tend_queue()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._wake.wait()
        finally:  # the leases of what is left run out, and another replica takes over
            self.is_taking_work = False
            for task in self._in_hand:
                task.cancel()
            await asyncio.gather(*self._in_hand, return_exceptions=True)

    async def _tend_queue(self) -> None:
        if self._stop_by is not None:
            self._shares.send_away()
        try:
            if time.monotonic() >= self._renew_at:
                await self._renew()
            if self._stop_by is None and time.monotonic() >= self._claim_from:
                await self._claim()
                self.is_taking_work = True
        except StoreError as error:
            self.is_taking_work = False
            if time.monotonic() >= self._claim_from:
                log.warning("store_unavailable", error=str(error))
            # Leases run out during an outage too. Living replicas get time to renew theirs before any is taken.
            self._renew_at = 0
            self._claim_from = time.monotonic() + RENEW_SECONDS

    async def _renew(self) -> None:
        if claims := dict(self._in_hand):
            threads = {claim.thread for claim in claims.values()}
            held = await self._store.queue.renew(self._owner, threads, lease=LEASE_SECONDS)
            for task, claim in claims.items():
                if claim.thread not in held:  # taken over while this process stood still, or just finished
                    task.cancel()
        metrics.BACKLOG.set(await self._store.queue.size())
        self._renew_at = time.monotonic() + RENEW_SECONDS

    async def _claim(self) -> None:
        # A job that waits for its share keeps its lease, and hence its place in its thread, but takes no worker.
        room = self._settings.workers - len(self._in_hand) + self._shares.waiting
        if (room := room - self._shares.call_up(room)) <= 0:
            return
        for claim in await self._store.queue.claim(self._owner, room, lease=LEASE_SECONDS):
            # A lease of this process's own can run out too, while its job is still going.
            if (claim.event_id, claim.releases) not in {(own.event_id, own.releases) for own in self._in_hand.values()}:
                task = asyncio.create_task(self._work(claim))
                self._in_hand[task] = claim
                task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._shares.give_back(self._in_hand.pop(task))
        self._wake.set()

    async def _work(self, claim: Claim) -> None:
        structlog.contextvars.bind_contextvars(event_id=claim.event_id, thread=claim.thread)
        outcome = await self._attempt_in_turn(claim)
        metrics.JOBS.labels(outcome).inc()
        delay = RETRY_SECONDS[min(claim.releases, len(RETRY_SECONDS) - 1)]
        # However long the store is away, it costs this job one attempt at most.
        until_stored = AsyncRetrying(retry=retry_if_exception_type(StoreError), wait=wait_fixed(POLL_SECONDS))
        if outcome == "retried":
            await until_stored(self._store.queue.release, claim, delay=delay)
        else:
            await until_stored(self._store.queue.finish, claim)

    async def _attempt_in_turn(self, claim: Claim) -> metrics.JobOutcome:
        try:
            return await self._attempt(claim)
        except Postponed as postponed:
            person = postponed.person
        self._wake.set()
        return await self._attempt(claim) if await self._shares.wait(claim, person) else "retried"

    async def _attempt(self, claim: Claim) -> metrics.JobOutcome:
        take_share = partial(self._shares.take, claim)
        job = Job(claim.event_id, claim.thread, json.loads(claim.payload), claim.attempt, take_share)
        if (crashes := claim.attempt - 1 - claim.releases) >= MOST_CRASHES:
            log.error("job_dropped", crashes=crashes)
            return "dropped"
        try:
            # The lease is renewed for as long as this runs, so a handler that hangs would block its thread for good.
            async with asyncio.timeout(self._settings.export_seconds + 2 * self._settings.turn_seconds):
                if await self._run(job, crashes):
                    return "done"
        except Postponed:
            raise
        except Exception:
            log.exception("job_failed", attempt=job.attempt)
            if claim.releases < len(RETRY_SECONDS):
                return "retried"
        try:
            await self._give_up(job)
        except Exception:
            # If the apology fails too, the fault is probably not this job's, and it may yet get its answer.
            log.exception("apology_failed", attempt=job.attempt)
            if claim.releases < MOST_FAILURES:
                return "retried"
            log.error("job_dropped", failures=claim.releases)
            return "dropped"
        log.error("job_given_up", attempt=job.attempt)
        return "given_up"

    async def _run(self, job: Job, crashes: int) -> bool:
        """Handle the job, unless it is known to end the process."""
        if crashes < CRASHES_TO_SUSPECT:
            await self._handle(job)
            return True
        # A crash ends every job in hand. To find its cause, suspects run one at a time, and each leaves a mark in the
        # store while it runs.
        mark = f"crashes:{job.event_id}"
        async with self._one_suspect:
            if await self._store.increment(mark, 1, ttl=REMEMBER_SECONDS) > CRASHES_ALONE:
                return False
            try:
                await self._handle(job)
            finally:
                with suppress(StoreError):
                    await self._store.delete(mark)
        return True
