"""Keeps each token's name indexes in step with NetBox, and makes a question wait only where it must."""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

from orchestration.errors import BotError, StoreError
from orchestration.names.index import CATEGORIES, THINGS, Names, TypeIndex, indexed, read_names
from orchestration.netbox.cache.freshness import OLDEST_NAMES
from orchestration.netbox.client.netbox import NetBox
from orchestration.state.store import Store

RENEWAL_DELAY_SECONDS = 2.0  # the question that found names overdue gets NetBox first
_MOST_TOKENS = 32

log = structlog.get_logger()


@dataclass
class _Shelf:
    """One token's indexes, so that a name never crosses from one token to another."""

    indexes: dict[str, TypeIndex] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class NameKeeper:
    """Only the names of `stored_scope`, the bot's own token, go to the store: that bounds their size."""

    def __init__(self, store: Store | None = None, stored_scope: str = "") -> None:
        self._store = store
        self._stored_scope = stored_scope
        self._shelves: OrderedDict[str, _Shelf] = OrderedDict()
        self._renewals: dict[str, asyncio.Task[None]] = {}

    async def indexes(self, netbox: NetBox, *, allow_overdue: bool = True) -> dict[str, TypeIndex]:
        """By type. Overdue ones are read again in the background."""
        shelf = self._shelf(netbox.scope)
        types = [name for name in (*CATEGORIES, *THINGS) if name in netbox.schema.types]
        async with shelf.lock:
            await netbox.changes.catch_up()
            if not shelf.indexes:
                await self._restore(netbox, shelf, types)
            standings = {
                name: netbox.freshness.of_names(index.as_of, name, index.sources)
                for name, index in shelf.indexes.items()
            }
            usable = ("current", "overdue") if allow_overdue else ("current",)
            if needed := [name for name in types if standings.get(name) not in usable]:
                netbox.calls += sum(await asyncio.gather(*(self._read(netbox, shelf, name) for name in needed)))
        overdue = [name for name in types if standings.get(name) == "overdue"]
        if allow_overdue and overdue and netbox.scope not in self._renewals:
            self._renewals[netbox.scope] = asyncio.create_task(self._renew(netbox, shelf, overdue))
        return {name: shelf.indexes[name] for name in types}

    async def close(self) -> None:
        for renewal in self._renewals.values():
            renewal.cancel()
        await asyncio.gather(*self._renewals.values(), return_exceptions=True)

    def _shelf(self, scope: str) -> _Shelf:
        shelf = self._shelves.setdefault(scope, _Shelf())
        self._shelves.move_to_end(scope)
        if len(self._shelves) > _MOST_TOKENS:
            self._shelves.popitem(last=False)
        return shelf

    async def _renew(self, netbox: NetBox, shelf: _Shelf, types: list[str]) -> None:
        structlog.contextvars.clear_contextvars()  # it outlives the turn that started it
        try:
            await asyncio.sleep(RENEWAL_DELAY_SECONDS)
            for name in types:  # one at a time, which leaves NetBox's other workers to the questions
                await self._read(netbox, shelf, name)
        except BotError as error:
            log.debug("names_not_renewed", error=str(error))
        finally:
            del self._renewals[netbox.scope]

    async def _read(self, netbox: NetBox, shelf: _Shelf, object_type: str) -> int:
        """Gives the number of requests. The index is kept even if another type fails."""
        reader, before = netbox.aside(), shelf.indexes.get(object_type)
        names = await read_names(reader, object_type, was_small=bool(before and before.complete))
        shelf.indexes[object_type] = indexed(netbox, object_type, names)
        if self._store and netbox.scope == self._stored_scope:
            with suppress(StoreError):  # NetBox can still answer
                await self._store.put(self._key(object_type), names.model_dump_json().encode(), ttl=OLDEST_NAMES)
        return reader.calls

    async def _restore(self, netbox: NetBox, shelf: _Shelf, types: list[str]) -> None:
        if not self._store or netbox.scope != self._stored_scope:
            return
        with suppress(StoreError):
            stored = {name: await self._store.get(self._key(name)) for name in types}
            if found := {name: Names.model_validate_json(data) for name, data in stored.items() if data}:
                await netbox.changes.reach_back(min(names.as_of.change for names in found.values()))
                shelf.indexes |= {name: indexed(netbox, name, names) for name, names in found.items()}

    def _key(self, object_type: str) -> str:
        return f"names:1:{self._stored_scope}:{object_type}"
