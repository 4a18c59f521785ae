"""Keeps each token's name indexes in step with NetBox, and makes a question wait only where it must."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

import structlog
from cachetools import LRUCache

from orchestration.errors import BotError, StoreError
from orchestration.names.index import Names, TypeIndex, indexed, indexed_types, read_names
from orchestration.netbox.cache.freshness import OLDEST_NAMES
from orchestration.netbox.client.netbox import NetBox
from orchestration.single_flight import SingleFlight
from orchestration.state.store import Store

RENEWAL_DELAY_SECONDS = 2.0  # the question that found names overdue gets NetBox first
_MOST_TOKENS = 32

log = structlog.get_logger()


@dataclass
class _TokenIndexes:
    """One token's indexes, so that a name never crosses from one token to another."""

    indexes: dict[str, TypeIndex] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class NameKeeper:
    """Only the names of `stored_scope`, the bot's own token, go to the store: that bounds their size."""

    def __init__(self, store: Store | None = None, stored_scope: str = "") -> None:
        self._store = store
        self._stored_scope = stored_scope
        self._by_token = LRUCache[str, _TokenIndexes](_MOST_TOKENS)
        self._renewals = SingleFlight[None]()

    async def indexes(
        self, netbox: NetBox, *, allow_overdue: bool = True, confirm: Collection[str] = ()
    ) -> dict[str, TypeIndex]:
        """By type. Overdue ones are read again in the background. Those in `confirm` hold under today's permissions."""
        held = self._by_token.setdefault(netbox.scope, _TokenIndexes())
        types = indexed_types(netbox.schema)
        async with held.lock:
            await netbox.changes.catch_up()
            if not held.indexes:
                await self._restore(netbox, held, types)
            standings = {
                name: netbox.freshness.of_names(index.as_of, name, index.sources)
                for name, index in held.indexes.items()
            }
            unconfirmed = [name for name in confirm if _needs_confirming(netbox, name, held.indexes.get(name))]
            usable = ("current", "overdue") if allow_overdue else ("current",)
            if needed := [name for name in types if standings.get(name) not in usable or name in unconfirmed]:
                netbox.calls += sum(await asyncio.gather(*(self._read(netbox, held, name) for name in needed)))
        overdue = [name for name in types if standings.get(name) == "overdue" and name not in needed]
        if allow_overdue and overdue:
            self._renewals.start(lambda: self._renew(netbox, held, overdue), netbox.scope)
        return {name: held.indexes[name] for name in types}

    async def close(self) -> None:
        await self._renewals.close()

    async def _renew(self, netbox: NetBox, held: _TokenIndexes, types: list[str]) -> None:
        structlog.contextvars.clear_contextvars()  # it outlives the turn that started it
        try:
            await asyncio.sleep(RENEWAL_DELAY_SECONDS)
            for name in types:  # one at a time, which leaves NetBox's other workers to the questions
                await self._read(netbox, held, name)
        except BotError as error:
            log.debug("names_not_renewed", error=str(error))

    async def _read(self, netbox: NetBox, held: _TokenIndexes, object_type: str) -> int:
        """Gives the number of requests. The index is kept even if another type fails."""
        reader, before = netbox.aside(), held.indexes.get(object_type)
        names = await read_names(reader, object_type, was_small=bool(before and before.complete))
        held.indexes[object_type] = indexed(netbox, object_type, names)
        if self._store and netbox.scope == self._stored_scope:
            with suppress(StoreError):  # NetBox can still answer
                await self._store.put(self._key(object_type), names.model_dump_json().encode(), ttl=OLDEST_NAMES)
        return reader.calls

    async def _restore(self, netbox: NetBox, held: _TokenIndexes, types: list[str]) -> None:
        if not self._store or netbox.scope != self._stored_scope:
            return
        with suppress(StoreError):
            stored = {name: await self._store.get(self._key(name)) for name in types}
            if found := {name: Names.model_validate_json(data) for name, data in stored.items() if data}:
                await netbox.changes.reach_back(min(names.as_of.change for names in found.values()))
                held.indexes |= {name: indexed(netbox, name, names) for name, names in found.items()}

    def _key(self, object_type: str) -> str:
        return f"names:1:{self._stored_scope}:{object_type}"


def _needs_confirming(netbox: NetBox, object_type: str, index: TypeIndex | None) -> bool:
    if index is None or not (index.complete or index.entries):  # such a type is looked up live
        return False
    return netbox.freshness.needs_confirming(index.as_of, object_type, was_forbidden=index.forbidden)
