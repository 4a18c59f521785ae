"""Follows NetBox's change log, as one token sees it."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from orchestration.errors import BadToken, NetBoxError, NotFound, Refused, Unreachable
from orchestration.netbox.cache.staleness import Change
from orchestration.netbox.schema.types import Params
from orchestration.single_flight import SingleFlight

TRUSTED_SECONDS = 4.0  # how long one look at the log vouches for the cache
MOST_DETAILED = 100  # of more changes at once, only the types are read
MOST_KEPT = 1000  # after more than this at once, everything counts as changed
MOST_COUNTED = 10_000
_OUTLINE = ["id", "changed_object_type", "changed_object_id"]
_DETAILS = [*_OUTLINE, "prechange_data", "postchange_data"]


@dataclass(slots=True)
class AsOf:
    change: int  # the newest change that something is known to reflect
    read_at: float  # Unix time

    @property
    def age(self) -> float:
        return max(0.0, time.time() - self.read_at)


class ChangeLog:
    """Holds every change with an id above `floor`, up to `newest`."""

    def __init__(self, newest_first: Callable[[Params, list[str], int], Awaitable[Any]]) -> None:
        self.readable = True
        self.newest = -1
        self.floor = 0
        self.doubt_until = 0.0  # results read before this Unix time may have missed a change, or a permission's
        self.changes: deque[Change] = deque()
        self._newest_first = newest_first  # filters, fields, limit
        self._anchor = 0  # only entries above it are counted, which keeps the look cheap on a long log
        self._count = 0
        self._looked = float("-inf")
        self._lock = asyncio.Lock()
        self._looks = SingleFlight[None]()

    def now(self) -> AsOf:
        """For what is about to be read."""
        return AsOf(self.newest, time.time())

    def since(self, as_of: AsOf) -> list[Change] | None:
        """The later changes, or None if some of them are not known."""
        if as_of.read_at <= self.doubt_until or not self.floor <= as_of.change <= self.newest:
            return None
        return list(takewhile(lambda change: change.id > as_of.change, reversed(self.changes)))

    def doubt_before(self, moment: float) -> None:
        """Nothing that was read before this Unix time may be used."""
        self.doubt_until = max(self.doubt_until, moment)

    async def reach_back(self, change: int) -> None:
        """Learn what happened between `change` and this process's first look, unless that is too much."""
        async with self._lock:
            if self.readable and 0 <= change < self.floor:
                page = await self._between(change, self.floor, _OUTLINE)
                if page["count"] == len(page["results"]):
                    self.changes.extendleft(map(Change.from_log, page["results"]))
                    self.floor = change

    async def catch_up(self, within: float = TRUSTED_SECONDS) -> None:
        """Look at the log unless that was done `within` so many seconds. Raises if NetBox is down."""
        oldest_trusted = time.monotonic() - within
        # A look that is under way may have started too early, and then a second one is needed.
        while self.readable and self._looked < oldest_trusted:
            await self._looks.run(self._look)

    async def close(self) -> None:
        await self._looks.close()

    async def _look(self) -> None:
        async with self._lock:
            started = time.monotonic()
            try:
                await self._read_new_changes()
            except (Unreachable, BadToken):
                self._looked = float("-inf")
                raise
            except (NetBoxError, NotFound, Refused):
                self.readable = False
            else:
                self._looked = started

    async def _read_new_changes(self) -> None:
        has_looked = self.newest >= 0
        page = await self._newest_first({"id__gt": [str(self._anchor)]} if has_looked else {}, ["id"], 1)
        newest = page["results"][0]["id"] if page["results"] else self._anchor
        added = page["count"] - self._count
        if has_looked and newest == self.newest and added == 0:
            return
        if has_looked and 0 < added <= MOST_KEPT and page["count"] < MOST_COUNTED:
            fields = _OUTLINE if added > MOST_DETAILED else _DETAILS
            entries = (await self._between(self.newest, newest, fields))["results"]
            # Fewer than the count grew by: a slow transaction has committed an id below one already seen.
            if len(entries) == added:
                self.changes.extend(map(Change.from_log, reversed(entries)))
                self.newest, self._count = newest, page["count"]
                while len(self.changes) > MOST_KEPT:
                    self.floor = self.changes.popleft().id
                return
        # What changed is not known, so start again from here.
        if has_looked:
            self.doubt_before(time.time())
        self.changes.clear()
        self.newest = self.floor = self._anchor = newest
        self._count = 0

    async def _between(self, after: int, last: int, fields: list[str]) -> Any:
        return await self._newest_first({"id__gt": [str(after)], "id__lte": [str(last)]}, fields, MOST_KEPT)
