"""The store in a SQLite file, which the processes of one machine may share."""

import math
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from sqlite3 import Connection
from time import time

from orchestration.state.sqlite_file import Database, open_database
from orchestration.state.store import Claim, Receipt, Store, Window

_PROBE = "probe"


def _push(db: Connection, event_id: str, thread: str, payload: bytes, limit: float, remember: float) -> Receipt:
    known = """SELECT 1 FROM seen WHERE event_id = :id AND expires > :now
               UNION ALL SELECT 1 FROM events WHERE event_id = :id"""
    if db.execute(known, {"id": event_id, "now": time()}).fetchone():
        return "duplicate"
    if db.execute("SELECT count(*) FROM events").fetchone()[0] >= limit:
        return "full"
    db.execute("REPLACE INTO seen VALUES (?, ?)", (event_id, time() + remember))
    db.execute("INSERT INTO events (event_id, thread, payload) VALUES (?, ?, ?)", (event_id, thread, payload))
    db.execute("INSERT OR IGNORE INTO threads VALUES (?, ?, NULL)", (thread, time()))
    return "queued"


def _claim(db: Connection, thread: str, owner: str, lease: float) -> Claim:
    db.execute("UPDATE threads SET due = ?, owner = ? WHERE thread = ?", (time() + lease, owner, thread))
    [(event_id, payload, attempt, releases)] = db.execute(
        """UPDATE events SET attempt = attempt + 1
           WHERE position = (SELECT min(position) FROM events WHERE thread = ?)
           RETURNING event_id, payload, attempt, releases""",
        (thread,),
    )
    return Claim(event_id, thread, payload, owner, attempt, releases)


def _free(db: Connection, claim: Claim, delay: float) -> bool:
    freed = db.execute(
        """UPDATE threads SET due = ?, owner = NULL
           WHERE thread = ? AND owner = ? AND EXISTS (SELECT 1 FROM events WHERE event_id = ?)""",
        (time() + delay, claim.thread, claim.owner, claim.event_id),
    )
    return freed.rowcount == 1


def _finish(db: Connection, claim: Claim) -> None:
    if _free(db, claim, delay=0):
        db.execute("DELETE FROM events WHERE event_id = ?", (claim.event_id,))
        if not db.execute("SELECT 1 FROM events WHERE thread = ?", (claim.thread,)).fetchone():
            db.execute("DELETE FROM threads WHERE thread = ?", (claim.thread,))


def _pass_a_question(db: Connection) -> None:
    """Through the queue, and every other table that a question needs."""
    _push(db, _PROBE, _PROBE, b"", math.inf, 0)
    _finish(db, _claim(db, _PROBE, _PROBE, 0))
    db.execute("REPLACE INTO windows VALUES (?, ?, 0)", (_PROBE, _PROBE))
    db.execute("INSERT INTO entries VALUES (?, 0, ?)", (_PROBE, b""))


class SqliteQueue:
    """A thread's `due` is when it may next be claimed: on arrival, after a delay, or when its lease runs out."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def push(self, event_id: str, thread: str, payload: bytes, *, limit: int, remember: float) -> Receipt:
        return await self._database.transaction(lambda db: _push(db, event_id, thread, payload, limit, remember))

    async def claim(self, owner: str, count: int, *, lease: float) -> list[Claim]:
        def work(db: Connection) -> list[Claim]:
            due = db.execute("SELECT thread FROM threads WHERE due <= ? ORDER BY due LIMIT ?", (time(), count))
            return [_claim(db, thread, owner, lease) for (thread,) in due.fetchall()]

        return await self._database.transaction(work)

    async def renew(self, owner: str, threads: Collection[str], *, lease: float) -> set[str]:
        extend = "UPDATE threads SET due = ? WHERE thread = ? AND owner = ?"
        return await self._database.transaction(
            lambda db: {thread for thread in threads if db.execute(extend, (time() + lease, thread, owner)).rowcount}
        )

    async def finish(self, claim: Claim) -> None:
        await self._database.transaction(lambda db: _finish(db, claim))

    async def release(self, claim: Claim, *, delay: float) -> None:
        def work(db: Connection) -> None:
            if _free(db, claim, delay):
                db.execute("UPDATE events SET releases = releases + 1 WHERE event_id = ?", (claim.event_id,))

        await self._database.transaction(work)

    async def size(self) -> int:
        [(count,)] = await self._database.rows("SELECT count(*) FROM events")
        return int(count)


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.queue = SqliteQueue(database)

    async def get(self, key: str) -> bytes | None:
        found = await self._database.rows("SELECT value FROM items WHERE key = ? AND expires > ?", key, time())
        return found[0][0] if found else None

    async def put(self, key: str, value: bytes, *, ttl: float | None) -> None:
        expires = math.inf if ttl is None else time() + ttl
        await self._database.rows("REPLACE INTO items VALUES (?, ?, ?)", key, expires, value)

    async def add(self, key: str, value: bytes, *, ttl: float) -> bool:
        statement = """INSERT INTO items VALUES (?, ?, ?) ON CONFLICT (key)
                       DO UPDATE SET expires = excluded.expires, value = excluded.value WHERE expires <= ?
                       RETURNING 1"""
        return bool(await self._database.rows(statement, key, time() + ttl, value, time()))

    async def swap(self, key: str, expected: bytes | None, value: bytes, *, ttl: float | None) -> bool:
        def work(db: Connection) -> bool:
            found = db.execute("SELECT value FROM items WHERE key = ? AND expires > ?", (key, time())).fetchone()
            if (found[0] if found else None) not in (expected, value):
                return False
            db.execute("REPLACE INTO items VALUES (?, ?, ?)", (key, math.inf if ttl is None else time() + ttl, value))
            return True

        return await self._database.transaction(work)

    async def delete(self, key: str) -> None:
        await self._database.rows("DELETE FROM items WHERE key = ?", key)

    async def increment(self, key: str, amount: int, *, ttl: float) -> int:
        def work(db: Connection) -> int:
            found = db.execute("SELECT expires, value FROM items WHERE key = ? AND expires > ?", (key, time()))
            expires, before = found.fetchone() or (time() + ttl, b"0")
            total = int(before) + amount
            db.execute("REPLACE INTO items VALUES (?, ?, ?)", (key, expires, b"%d" % total))
            return total

        return await self._database.transaction(work)

    async def append(self, log: str, entry: bytes, *, until: float) -> None:
        await self._database.rows("INSERT INTO entries VALUES (?, ?, ?)", log, until, entry)

    async def entries(self, log: str) -> list[bytes]:
        statement = "SELECT value FROM entries WHERE log = ? AND expires > ? ORDER BY rowid"
        return [value for (value,) in await self._database.rows(statement, log, time())]

    async def admit(self, member: str, windows: Sequence[Window]) -> list[float]:
        def wait_for(db: Connection, window: Window, now: float) -> float:
            db.execute("DELETE FROM windows WHERE key = ? AND expires <= ?", (window.key, now))
            if db.execute("SELECT 1 FROM windows WHERE key = ? AND member = ?", (window.key, member)).fetchone():
                return 0
            blocker = db.execute(
                "SELECT expires FROM windows WHERE key = ? ORDER BY expires DESC LIMIT 1 OFFSET ?",
                (window.key, window.limit - 1),
            ).fetchone()
            return blocker[0] - now if blocker else 0

        def work(db: Connection) -> list[float]:
            now = time()
            waits = [wait_for(db, window, now) for window in windows]
            if not any(waits):
                places = [(window.key, member, now + window.seconds) for window in windows]
                db.executemany("INSERT OR IGNORE INTO windows VALUES (?, ?, ?)", places)
            return waits

        return await self._database.transaction(work)

    async def ping(self, *, thorough: bool = False) -> None:
        await self.put("ping", b"", ttl=1)  # a full or read-only disk still serves reads
        await self._database.rehearse(_pass_a_question)
        if thorough:
            await self._database.check_pages()


@asynccontextmanager
async def open_sqlite(folder: Path) -> AsyncIterator[Store]:
    async with open_database(folder) as database:
        yield SqliteStore(database)
