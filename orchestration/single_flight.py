"""Does a piece of work once, however many callers want it at the same time."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SingleFlight(Generic[T]):
    """At most one task for each key. Nothing is kept once a task has ended."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[T]] = {}

    def start(self, work: Callable[[], Coroutine[Any, Any, T]], key: str = "") -> asyncio.Task[T]:
        """Start `work` in the background, unless a task with this key is running already."""

        def forget(task: asyncio.Task[T]) -> None:
            if self._tasks.get(key) is task:
                del self._tasks[key]
            if not task.cancelled():
                task.exception()  # every caller may have given up, and asyncio warns of an unread failure

        # An ended task stays until its callback runs. Awaiting it never yields, so a caller's loop would spin.
        if key not in self._tasks or self._tasks[key].done():
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(forget)
        return self._tasks[key]

    async def run(self, work: Callable[[], Coroutine[Any, Any, T]], key: str = "") -> T:
        """As `start`, then wait for the result. A caller who gives up leaves the task running for the others."""
        return await asyncio.shield(self.start(work, key))

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
