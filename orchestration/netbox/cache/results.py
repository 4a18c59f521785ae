"""Keeps results, in this process and in the store, within NETBOX_BOT_CACHE_MB. Others judge whether they still hold."""

import asyncio
import struct
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from orchestration.errors import StoreError
from orchestration.netbox.cache.changelog import AsOf
from orchestration.state.store import Store

PREFIX = "cache:1:"
LONGEST_LIFETIME = 3600
SHORTEST_STORED = 10  # an entry that lives for less is not worth a write
MOST_IN_PROCESS = 24 * 2**20
_OVERHEAD = 400  # bytes for an entry's key and bookkeeping
_HEADER = struct.Struct("!qd")


@dataclass(slots=True)
class Entry:
    as_of: AsOf
    body: bytes


class Cache:
    def __init__(self, store: Store, megabytes: int) -> None:
        self._store = store
        self._budget = megabytes * 2**20
        self._recent: OrderedDict[str, Entry] = OrderedDict()
        self._size = 0
        self._flights: dict[str, asyncio.Task[Entry]] = {}
        self._writes: set[asyncio.Task[None]] = set()

    async def get(self, key: str) -> Entry | None:
        if key in self._recent:
            self._recent.move_to_end(key)
            return self._recent[key]
        with suppress(StoreError):  # NetBox can still answer
            if self._budget and (stored := await self._store.get(PREFIX + key)):
                return self._keep(key, Entry(AsOf(*_HEADER.unpack_from(stored)), stored[_HEADER.size :]))
        return None

    def put(self, key: str, entry: Entry, lifetime: float) -> None:
        """Returns at once: the answer does not wait for the store."""
        if len(entry.body) < self._budget // 8:
            self._keep(key, entry)
            if lifetime >= SHORTEST_STORED:
                write = asyncio.create_task(self._write(key, entry, lifetime))
                self._writes.add(write)
                write.add_done_callback(self._writes.discard)

    def once(self, key: str, load: Callable[[], Coroutine[Any, Any, Entry]]) -> Awaitable[Entry]:
        """Join an identical call in flight, or start one. It outlives a caller who gives up."""

        def landed(flight: asyncio.Task[Entry]) -> None:
            del self._flights[key]
            if not flight.cancelled():
                flight.exception()  # nobody may be left to retrieve it

        if key not in self._flights:
            self._flights[key] = asyncio.create_task(load())
            self._flights[key].add_done_callback(landed)
        return asyncio.shield(self._flights[key])

    async def close(self) -> None:
        for flight in self._flights.values():
            flight.cancel()
        await asyncio.gather(*self._flights.values(), *self._writes, return_exceptions=True)

    def _keep(self, key: str, entry: Entry) -> Entry:
        if replaced := self._recent.pop(key, None):
            self._size -= len(replaced.body) + _OVERHEAD
            entry = max(entry, replaced, key=lambda candidate: candidate.as_of.read_at)
        self._recent[key] = entry
        self._size += len(entry.body) + _OVERHEAD
        while self._size > min(self._budget, MOST_IN_PROCESS):
            self._size -= len(self._recent.popitem(last=False)[1].body) + _OVERHEAD
        return entry

    async def _write(self, key: str, entry: Entry, lifetime: float) -> None:
        # No entry outlives the next period, so half the budget for each period bounds all replicas together.
        spent_key = f"{PREFIX}spent:{int(time.time() // LONGEST_LIFETIME)}"
        with suppress(StoreError):
            spent = await self._store.increment(spent_key, len(entry.body) + _OVERHEAD, ttl=LONGEST_LIFETIME)
            if spent <= self._budget // 2:
                header = _HEADER.pack(entry.as_of.change, entry.as_of.read_at)
                await self._store.put(PREFIX + key, header + entry.body, ttl=lifetime)
            else:
                await self._store.delete(PREFIX + key)
