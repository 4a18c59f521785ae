"""Whose request goes to NetBox next, so that one person's heavy questions never hold up another's.

NetBox has few workers, and a page of 1,000 objects keeps one busy for up to seconds. A request that has been sent
cannot be overtaken there, so heavy ones wait here. The bot's own CPU is shared out too, as it has one event loop.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

SCAN_ROWS, SCAN_READS = 2_000, 60  # a turn that has had this many of either is a scan from then on
CROWD_REQUESTS = 3  # at once, of a person with several such turns
WORK_SECONDS, REST_SECONDS = 0.02, 0.01  # of the CPU: for long loops, and then for everything else
_ROWS_WORTH_A_REST = 500


@dataclass(eq=False)
class _Read:
    lane: "Lane"
    is_of_scan: bool
    may_go: asyncio.Event = field(default_factory=asyncio.Event)


class Traffic:
    def __init__(self, most_at_once: int) -> None:
        self.most_at_once = most_at_once
        self._waiting: list[_Read] = []
        self._going: list[_Read] = []
        self._numbers = count()
        self._last_served: dict[str, int] = {}  # by person
        self._resting = asyncio.Lock()
        self._threads: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()  # by person

    def lane(self, person: str) -> "Lane":
        return Lane(self, person, next(self._numbers))

    async def rest(self) -> None:
        """One at a time, or each long loop would work through the rests of the others."""
        async with self._resting:
            await asyncio.sleep(REST_SECONDS)

    def thread_of(self, person: str) -> asyncio.Lock:
        return self._threads.setdefault(person, asyncio.Lock())

    @asynccontextmanager
    async def place_for(self, read: _Read) -> AsyncIterator[None]:
        self._waiting.append(read)
        try:
            self._move_on(read.lane)
            await read.may_go.wait()
            yield
        finally:
            (self._going if read.may_go.is_set() else self._waiting).remove(read)
            self._move_on(read.lane)

    def _move_on(self, changed: "Lane") -> None:
        wanting = {read.lane for read in (*self._waiting, *self._going)}
        while ready := [read for read in self._waiting if self._has_room(read, wanting)]:
            read = min(ready, key=self._rank)
            self._waiting.remove(read)
            self._going.append(read)
            self._last_served[read.lane.person] = next(self._numbers)
            read.may_go.set()
        held_up = {read.lane for read in self._waiting} - {read.lane for read in self._going}
        for lane in (*wanting, changed):
            lane.set_held_up(lane in held_up)
        if not wanting:
            self._last_served.clear()

    def _has_room(self, read: _Read, wanting: set["Lane"]) -> bool:
        person, going = read.lane.person, self._going
        own = sum(other.lane.person == person for other in going)
        if not own and not read.is_of_scan:
            return True
        if len(going) >= self.most_at_once:
            return False
        if own >= CROWD_REQUESTS and sum(lane.person == person for lane in wanting) > 1:
            return False
        if read.is_of_scan and len(wanting) > 1:  # two pages at once could occupy all of a small NetBox's workers
            return not any(other.is_of_scan for other in going)
        return True

    def _rank(self, read: _Read) -> tuple[int, ...]:
        """People take turns. A person's scans go oldest first, so that each ends in its usual time."""
        person = read.lane.person
        own = sum(other.lane.person == person for other in self._going)
        return own, self._last_served.get(person, -1), read.lane.number if read.is_of_scan else -1


class Lane:
    """One turn's way to NetBox."""

    def __init__(self, traffic: Traffic, person: str, number: int) -> None:
        self.person, self.number = person, number
        self.rows = 0  # read so far
        self._traffic = traffic
        self._reads = 0
        self._held_up_since: float | None = None
        self._seconds_held_up = 0.0
        self._limit: tuple[asyncio.Timeout, float, float] | None = None

    @property
    def is_scan(self) -> bool:
        return self.rows >= SCAN_ROWS or self._reads >= SCAN_READS

    def aside(self) -> "Lane":
        """For reads that everybody's questions wait for, such as the name index's: nothing holds these up."""
        return Traffic(self._traffic.most_at_once).lane(self.person)

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[None]:
        read = _Read(self, self.is_scan)
        self._reads += 1
        async with self._traffic.place_for(read):
            yield

    async def received(self, rows: int) -> None:
        self.rows += rows
        if self.is_scan and rows >= _ROWS_WORTH_A_REST:  # from the cache, pages would come without a break
            await self._traffic.rest()

    async def paced(self, items: Iterable[T]) -> AsyncIterator[T]:
        """For a loop over what may be a whole estate. A short one never waits."""
        rested = time.monotonic()
        for item in items:
            yield item
            if time.monotonic() - rested > WORK_SECONDS:
                await self._traffic.rest()
                rested = time.monotonic()

    async def in_thread(self, work: Callable[[], T]) -> T:
        """One at a time for each person, because the process has few threads, and DNS lookups need them too."""
        async with self._traffic.thread_of(self.person):
            return await asyncio.to_thread(work)

    @asynccontextmanager
    async def until(self, deadline: float, *, latest: float) -> AsyncIterator[None]:
        """Raises `TimeoutError`. The clock stops while the turn waits for others, but never goes past `latest`."""
        async with asyncio.timeout(None) as timeout:
            self._limit = timeout, deadline, max(deadline, latest)
            self._set_timeout()
            try:
                yield
            finally:
                self._limit = None

    def set_held_up(self, is_held_up: bool) -> None:
        since, now = self._held_up_since, asyncio.get_running_loop().time()
        if is_held_up != (since is not None):
            self._seconds_held_up += 0 if since is None else now - since
            self._held_up_since = now if is_held_up else None
            self._set_timeout()

    def _set_timeout(self) -> None:
        if self._limit and not self._limit[0].expired():
            timeout, deadline, latest = self._limit
            is_running = self._held_up_since is None
            timeout.reschedule(min(deadline + self._seconds_held_up, latest) if is_running else latest)
