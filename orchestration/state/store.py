"""The one interface to stored state. Times are in seconds, and every method raises `StoreError` on failure."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Literal, NamedTuple, Protocol

from orchestration.errors import StoreError
from orchestration.settings import Settings

FORMAT = 1

Receipt = Literal["queued", "duplicate", "full"]


class Window(NamedTuple):
    """At most `limit` members within any `seconds`."""

    key: str
    limit: int
    seconds: float


class Claim(NamedTuple):
    """The oldest event of a thread, whose queue `owner` has leased."""

    event_id: str
    thread: str
    payload: bytes
    owner: str
    attempt: int  # claims so far, this one included
    releases: int  # earlier claims that were handed back; the others ended with their process


class Queue(Protocol):
    """Events in order of arrival within each thread. One owner at a time leases a thread."""

    async def push(self, event_id: str, thread: str, payload: bytes, *, limit: int, remember: float) -> Receipt:
        """An id is a duplicate while it is queued, and for `remember` seconds after its arrival."""

    async def claim(self, owner: str, count: int, *, lease: float) -> list[Claim]:
        """Lease up to `count` threads that are free or whose lease has run out, the longest waiting first."""

    async def renew(self, owner: str, threads: Collection[str], *, lease: float) -> set[str]:
        """Extend leases, and return the threads that `owner` still holds."""

    async def finish(self, claim: Claim) -> None:
        """Delete the event and free its thread, unless the lease has passed to another owner."""

    async def release(self, claim: Claim, *, delay: float) -> None:
        """Keep the event and free its thread after `delay`, unless the lease has passed to another owner."""

    async def size(self) -> int:
        """Events that are waiting or being worked on."""


class Store(Protocol):
    @property
    def queue(self) -> Queue: ...

    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes, *, ttl: float | None) -> None:
        """Without `ttl`, the value stays until it is deleted."""

    async def add(self, key: str, value: bytes, *, ttl: float) -> bool:
        """Put the value only if the key is absent, and say whether it was."""

    async def swap(self, key: str, expected: bytes | None, value: bytes, *, ttl: float | None) -> bool:
        """Put the value only if the key holds `expected` or that value already. None expects an absent key."""

    async def delete(self, key: str) -> None: ...

    async def increment(self, key: str, amount: int, *, ttl: float) -> int:
        """Add to a counter and return the sum. `ttl` runs from the first increment."""

    async def append(self, log: str, entry: bytes, *, until: float) -> None:
        """Add to a log that is removed at the Unix time `until`, which all its entries share."""

    async def entries(self, log: str) -> list[bytes]: ...

    async def admit(self, member: str, windows: Sequence[Window]) -> list[float]:
        """The wait for room in each window. If all are zero, `member` is now counted in each of them, once."""

    async def ping(self, *, thorough: bool = False) -> None:
        """Write a value, and pass an event through the queue unseen. `thorough` may read the whole store for damage."""


def require_known_format(found: int, place: str) -> None:
    if found > FORMAT:
        raise StoreError(
            f"The state in {place} has format {found}, and this netbox-bot reads format {FORMAT}. "
            "Upgrade netbox-bot, or give it an empty store."
        )


def open_store(settings: Settings) -> AbstractAsyncContextManager[Store]:
    """Redis if `REDIS_URL` is set, else SQLite in the state folder."""
    # Imported here because the back ends import this module, and redis takes 0.3 s to load.
    if settings.redis_url:
        from orchestration.state.redis_store import open_redis

        return open_redis(settings.redis_url.get_secret_value())
    from orchestration.state.sqlite_store import open_sqlite

    return open_sqlite(settings.state_dir)
