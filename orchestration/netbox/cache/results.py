"""Keeps results, in this process and in the store, within NETBOX_BOT_CACHE_MB. Others judge whether they still hold."""

import asyncio
import struct
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from orchestration.errors import StoreError
from orchestration.netbox.cache.changelog import AsOf
from orchestration.single_flight import SingleFlight
from orchestration.state.store import Store

PREFIX = "cache:1:"
LONGEST_LIFETIME = 3600
SHORTEST_STORED = 10  # an entry that lives for less is not worth a write
MOST_IN_PROCESS = 24 * 2**20
_OVERHEAD = 400  # bytes for an entry's key and bookkeeping
_HEADER = struct.Struct("!qd")
_MOMENT = struct.Struct("!d")
_RIGHTS_KEPT_SECONDS = 30 * 86_400


@dataclass(slots=True)
class CachedResult:
    as_of: AsOf
    body: bytes

    @property
    def size(self) -> int:
        return len(self.body) + _OVERHEAD


class Cache:
    def __init__(self, store: Store, megabytes: int) -> None:
        self._store = store
        self._budget = megabytes * 2**20
        self._recent = LRUCache[str, CachedResult](
            min(self._budget, MOST_IN_PROCESS), getsizeof=lambda entry: entry.size
        )
        self._loads = SingleFlight[CachedResult]()
        self._writes: set[asyncio.Task[None]] = set()

    async def get(self, key: str) -> CachedResult | None:
        if key in self._recent:
            return self._recent[key]
        with suppress(StoreError):  # NetBox can still answer
            if self._budget and (stored := await self._store.get(PREFIX + key)):
                return self._keep(key, CachedResult(AsOf(*_HEADER.unpack_from(stored)), stored[_HEADER.size :]))
        return None

    def put(self, key: str, entry: CachedResult, lifetime: float) -> None:
        """Returns at once: the answer does not wait for the store."""
        if len(entry.body) < self._budget // 8:
            self._keep(key, entry)
            if lifetime >= SHORTEST_STORED:
                write = asyncio.create_task(self._write(key, entry, lifetime))
                self._writes.add(write)
                write.add_done_callback(self._writes.discard)

    async def once(self, key: str, load: Callable[[], Coroutine[Any, Any, CachedResult]]) -> CachedResult:
        """Identical calls that overlap share one request."""
        return await self._loads.run(load, key)

    async def rights_held_since(self, scope: str, digest: bytes) -> float | None:
        """The Unix time since which no process has seen this token with other rights. None without the store."""
        key = f"{PREFIX}rights:{scope}"
        with suppress(StoreError):
            if self._budget:
                stored = await self._store.get(key)
                if stored is None or not stored.endswith(digest):
                    stored = _MOMENT.pack(time.time()) + digest
                    await self._store.put(key, stored, ttl=_RIGHTS_KEPT_SECONDS)
                return float(_MOMENT.unpack_from(stored)[0])
        return None

    async def close(self) -> None:
        await self._loads.close()
        await asyncio.gather(*self._writes, return_exceptions=True)

    def _keep(self, key: str, entry: CachedResult) -> CachedResult:
        """Keep the newer of `entry` and what is held already, and return it."""
        held = self._recent.pop(key, None)
        if held and held.as_of.read_at > entry.as_of.read_at:
            entry = held
        if entry.size <= self._recent.maxsize:
            self._recent[key] = entry
        return entry

    async def _write(self, key: str, entry: CachedResult, lifetime: float) -> None:
        # No entry outlives the next period, so half the budget for each period bounds all replicas together.
        spent_key = f"{PREFIX}spent:{int(time.time() // LONGEST_LIFETIME)}"
        with suppress(StoreError):
            spent = await self._store.increment(spent_key, entry.size, ttl=LONGEST_LIFETIME)
            if spent <= self._budget // 2:
                header = _HEADER.pack(entry.as_of.change, entry.as_of.read_at)
                await self._store.put(PREFIX + key, header + entry.body, ttl=lifetime)
            else:
                await self._store.delete(PREFIX + key)
