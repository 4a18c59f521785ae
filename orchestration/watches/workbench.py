"""The watches that the running replica holds in memory, and how one of them is changed."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Protocol

import structlog
from pydantic import ValidationError

from orchestration.conversation.turn import Turn
from orchestration.errors import StoreError
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.telemetry import metrics
from orchestration.text.moments import Clock
from orchestration.watches.registry import Registry, Superseded
from orchestration.watches.troubles import note_failure
from orchestration.watches.watch import Post, Watch

# Losing these in a crash only repeats a look that found nothing to post.
_REPEATABLE = {"cursor": None, "due": None}

log = structlog.get_logger()


class Host(Protocol):
    """What watches need of the chat service and its access rules."""

    async def reader_for(self, watch: Watch) -> Principal:
        """Whose token looks at the change log. It is cheap and checks no rule, so nothing may be posted on it."""

    async def principal_for(self, watch: Watch) -> Principal:
        """Raises `BotError` unless the rules allow the watch as they stand now."""

    def scope_of(self, principal: Principal) -> str: ...

    async def open_turn(self, principal: Principal) -> Turn: ...

    async def send(self, watch: Watch, post: Post, principal: Principal | None) -> str:
        """The message's id. A post with `tried_at` is looked for first. A notice has no principal."""


class Allowance:
    """The requests that the runs of all watches share. A run may overdraw it, and the next ones then wait."""

    def __init__(self, per_minute: int, clock: Clock) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._left, self._as_of = float(per_minute), clock()

    def is_left(self) -> bool:
        now = self._clock()
        earned = max(0, (now - self._as_of).total_seconds()) * self._per_minute / 60
        self._left, self._as_of = min(self._left + earned, self._per_minute), now
        return self._left > 0

    def spend(self, requests: int) -> None:
        self._left -= requests


class Workbench:
    def __init__(self, store: Store, settings: Settings, clock: Clock) -> None:
        self.registry = Registry(store, settings)
        self.allowance = Allowance(settings.watch_requests_per_minute, clock)
        self.watches: dict[str, Watch] = {}
        self._seconds, self._clock = settings.export_seconds, clock
        self._busy: set[str] = set()
        self._unreadable: set[str] = set()

    async def load(self, ids: Collection[str]) -> None:
        """Bring the set of watches into line with the index."""
        for stopped in self.watches.keys() - ids:
            self._drop(stopped)
        for new in set(ids) - self.watches.keys() - self._busy - self._unreadable:
            try:
                watch = await self.registry.load(new)
            except ValidationError:  # a newer version may have written it
                log.error("watch_unreadable", watch=new)
                self._unreadable.add(new)
                continue
            if watch:
                self.watches[new] = watch
            else:  # a crash came between the two steps of stopping it
                await self.registry.remove(new)

    def clear(self) -> None:
        for watch_id in list(self.watches):
            self._drop(watch_id)

    def free(self) -> list[Watch]:
        """Those that are neither being worked on nor waiting to be heard."""
        return [each for each in self.watches.values() if not (each.id in self._busy or each.outbox or each.has_ended)]

    async def attempt(self, watch_id: str, work: Callable[[Watch], Awaitable[None]]) -> None:
        """Let `work` change a copy of the watch, unless it is busy. If the work fails, only the failure is kept."""
        if watch_id in self._busy or watch_id not in self.watches:
            return
        self._busy.add(watch_id)
        try:
            with structlog.contextvars.bound_contextvars(correlation_id=watch_id):
                await self._attempt(watch_id, work)
        except Superseded:
            self._drop(watch_id)
        except StoreError:
            self._drop(watch_id)  # what was stored is no longer known
            raise
        finally:
            self._busy.remove(watch_id)

    async def fail(self, watch_id: str, error: Exception) -> None:
        async def fail_now(_: Watch) -> None:
            raise error

        if watch_id in self.watches and self.watches[watch_id].may_run(self._clock()):
            await self.attempt(watch_id, fail_now)

    async def keep(self, watch: Watch) -> None:
        """Raises `Superseded`."""
        if (before := self.watches.get(watch.id)) is None:
            raise Superseded
        if before.model_copy(update=_REPEATABLE) != watch.model_copy(update=_REPEATABLE):
            await self.registry.save(watch)
        self.watches[watch.id] = watch.draft()

    async def _attempt(self, watch_id: str, work: Callable[[Watch], Awaitable[None]]) -> None:
        watch = self.watches[watch_id].draft()
        try:
            async with asyncio.timeout(self._seconds):
                await work(watch)
        except (Superseded, StoreError):
            raise
        except Exception as error:
            metrics.WATCH_FAILURES.inc()
            watch = self.watches.get(watch_id, watch).draft()
            note_failure(watch, error, self._clock())
        await self.keep(watch)

    def _drop(self, watch_id: str) -> None:
        self.watches.pop(watch_id, None)
        self.registry.forget(watch_id)
