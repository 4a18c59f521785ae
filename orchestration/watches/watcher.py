"""Runs all watches, on the one replica that holds the lease."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import uuid4

import structlog

from orchestration.errors import BotError, StoreError
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.telemetry import metrics
from orchestration.text.moments import Clock
from orchestration.watches import runs
from orchestration.watches.looks import Looks
from orchestration.watches.registry import Superseded
from orchestration.watches.troubles import TryLater, note_success
from orchestration.watches.watch import Watch
from orchestration.watches.workbench import Host, Workbench

TICK_SECONDS = 2.0
LEASE_SECONDS = 10.0
LOOK_EVERY = timedelta(seconds=10)
SWEEP_EVERY = timedelta(minutes=1)
SWEEP_AFTER = timedelta(minutes=15)
RESEND_AFTER = timedelta(seconds=10)
_RUNS_AT_ONCE = 2
_LEASE = "watches:lease"

log = structlog.get_logger()


class Watcher:
    def __init__(self, store: Store, settings: Settings, host: Host, clock: Clock) -> None:
        self._store, self._host, self._clock = store, host, clock
        self._bench = Workbench(store, settings, clock)
        self._looks = Looks(self._bench, host, clock)
        self._name = uuid4().hex.encode()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._ticking = asyncio.Lock()
        self._resend_at: dict[str, datetime] = {}
        self._look_at = self._sweep_at = clock()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Work that is cut short on leaving is taken up by whoever holds the lease next."""

        async def tick_on() -> None:
            while True:
                await self.tick()
                await asyncio.sleep(TICK_SECONDS)

        ticker = asyncio.create_task(tick_on())
        try:
            yield
        finally:
            ticker.cancel()
            await asyncio.gather(ticker, return_exceptions=True)
            if self._bench.watches:
                await self._stand_down()
                with suppress(StoreError):
                    await self._store.swap(_LEASE, self._name, b"", ttl=0.001)

    async def tick(self) -> None:
        """Start whatever is due. The work itself runs aside, so that nothing slow delays the lease."""
        async with self._ticking:
            try:
                async with asyncio.timeout(LEASE_SECONDS - 2 * TICK_SECONDS):
                    listings = await self._bench.registry.listings()
                    metrics.WATCHES.set(len(listings))
                    leads = bool(listings) and await self._store.swap(_LEASE, None, self._name, ttl=LEASE_SECONDS)
            except Exception as error:
                if self._bench.watches:
                    log.warning("watches_interrupted", error=str(error) or type(error).__name__)
                leads = False
            if leads:
                self._start("round", partial(self._round, [each.id for each in listings]))
            else:
                await self._stand_down()

    def look_soon(self) -> None:
        """At the next tick, for a caller who knows that NetBox has changed."""
        self._look_at = self._clock()

    async def idle(self) -> None:
        """Wait until all that was started has ended."""
        while self._tasks:
            await asyncio.wait(self._tasks.values())

    async def _stand_down(self) -> None:
        while tasks := list(self._tasks.values()):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._bench.clear()
        self.look_soon()

    def _start(self, key: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Unless the last task with this key is still running."""

        async def logged() -> None:
            try:
                await work()
            except StoreError as error:
                log.warning("watches_interrupted", error=str(error))
            except Exception:
                log.exception("watches_failed")

        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(logged())
            self._tasks[key].add_done_callback(lambda _: self._tasks.pop(key))

    async def _round(self, ids: list[str]) -> None:
        await self._bench.load(ids)
        now = self._clock()
        if now >= self._sweep_at:
            self._sweep_at = now + SWEEP_EVERY
            self._sweep(now)
        is_time_to_look = now >= self._look_at
        if is_time_to_look:
            self._look_at = now + LOOK_EVERY
        if is_time_to_look or self._looks.unsettled:
            for scope, (reader, members) in (await self._by_token()).items():
                if is_time_to_look or scope in self._looks.unsettled:
                    self._start(f"look {scope}", self._then_go_on(partial(self._looks.look, reader, members)))
        self._go_on()

    async def _by_token(self) -> dict[str, tuple[Principal, list[str]]]:
        readers, members, now = {}, defaultdict(list), self._clock()
        for watch in self._bench.free():
            if watch.terms.schedule or (watch.trouble and watch.terms.mode == "changes" and not watch.may_run(now)):
                continue
            try:
                reader = await self._host.reader_for(watch)
            except BotError as error:
                await self._bench.fail(watch.id, error)
                continue
            scope = self._host.scope_of(reader)
            readers[scope] = reader
            members[scope].append(watch.id)
        return {scope: (reader, members[scope]) for scope, reader in readers.items()}

    def _sweep(self, now: datetime) -> None:
        """For what the change log does not show: the passing of time, changed rights, and unlogged edits.

        One watch is checked at a time, so that the cost does not grow with their number.
        """
        resting = [each for each in self._bench.free() if not (each.due or each.trouble)]
        for watch in resting:
            if watch.terms.mode == "result" and runs.dates_have_moved(watch, now):
                watch.due = now
        stalest = min(resting, key=lambda watch: watch.last_run, default=None)
        if stalest and now - stalest.last_run >= SWEEP_AFTER:
            stalest.due = now

    def _then_go_on(self, work: Callable[[], Awaitable[None]]) -> Callable[[], Coroutine[Any, Any, None]]:
        async def both() -> None:
            await work()
            self._go_on()

        return both

    def _go_on(self) -> None:
        now = self._clock()
        self._resend_at = {key: moment for key, moment in self._resend_at.items() if moment > now}
        for watch in self._bench.watches.values():
            if watch.id not in self._resend_at and watch.has_mail(now):
                self._start(f"send {watch.id}", partial(self._bench.attempt, watch.id, self._send_all))
        for number in range(_RUNS_AT_ONCE if self._next_due() else 0):
            self._start(f"run {number}", self._run_what_is_due)

    def _next_due(self) -> Watch | None:
        now = self._clock()
        if not self._bench.allowance.is_left():
            return None
        # A watch of changes that is in trouble is tried again by a look.
        free = (each for each in self._bench.free() if not (each.trouble and each.terms.mode == "changes"))
        due = [each for each in free if each.due and each.due <= now and each.may_run(now)]
        return min(due, key=lambda watch: watch.due or now, default=None)

    async def _run_what_is_due(self) -> None:
        while watch := self._next_due():
            await self._bench.attempt(watch.id, self._run)
            self._go_on()

    async def _run(self, watch: Watch) -> None:
        turn = await self._host.open_turn(await self._host.principal_for(watch))
        try:
            await runs.run(turn, watch)
        finally:
            self._bench.allowance.spend(turn.netbox.calls)
        now = self._clock()
        note_success(watch, now)
        watch.not_before = now + runs.rest_after(turn.netbox.calls) if watch.terms.mode == "result" else None

    async def _send_all(self, watch: Watch) -> None:
        """The try is stored first, so that whoever finds it after a crash looks for the message before sending it."""
        while watch.outbox:
            post = watch.outbox[0]
            principal = await self._host.principal_for(watch) if post.scope else None
            if principal and self._host.scope_of(principal) != post.scope:
                log.warning("watch_post_dropped", watch=watch.id)  # its readers' token is now another
            else:
                watch.outbox[0] = post.model_copy(update={"tried_at": post.tried_at or time.time()})
                await self._bench.keep(watch)
                try:
                    message = await self._host.send(watch, post, principal)
                except TryLater:
                    self._resend_at[watch.id] = self._clock() + RESEND_AFTER
                    return
                metrics.WATCH_POSTS.inc()
                if post.scope and watch.burst:
                    watch.burst = watch.burst.model_copy(update={"message": message})
            del watch.outbox[0]
            if post.scope:
                note_success(watch, self._clock())
            await self._bench.keep(watch)
            if not watch.has_mail(self._clock()):
                break
        if watch.has_ended and not watch.outbox:
            await self._bench.registry.remove(watch.id)
            raise Superseded
