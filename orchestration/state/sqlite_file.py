"""The SQLite file: its tables, its transactions and its upkeep.

Transactions run on the event loop. With a write-ahead log they take a fraction of a millisecond and do not wait for
the disk, whereas a worker thread would queue for the GIL at every statement. What does wait for the disk is left to
`sweep`, which runs in a thread.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import structlog

from orchestration.errors import StoreError
from orchestration.state.store import FORMAT, require_known_format

FILE_NAME = "state.sqlite3"
LOCK_WAIT_SECONDS = 10.0
SWEEP_SECONDS = 2.0  # writers wait while the log is emptied, for longer the more it has grown

_SCHEMA = (
    "CREATE TABLE items (key TEXT PRIMARY KEY, expires REAL NOT NULL, value BLOB NOT NULL)",
    "CREATE INDEX items_by_expiry ON items (expires)",
    "CREATE TABLE entries (log TEXT NOT NULL, expires REAL NOT NULL, value BLOB NOT NULL)",
    "CREATE INDEX entries_by_log ON entries (log)",
    "CREATE INDEX entries_by_expiry ON entries (expires)",
    "CREATE TABLE windows (key TEXT, member TEXT, expires REAL NOT NULL, PRIMARY KEY (key, member)) WITHOUT ROWID",
    "CREATE TABLE seen (event_id TEXT PRIMARY KEY, expires REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX seen_by_expiry ON seen (expires)",
    "CREATE TABLE threads (thread TEXT PRIMARY KEY, due REAL NOT NULL, owner TEXT) WITHOUT ROWID",
    """CREATE TABLE events (position INTEGER PRIMARY KEY, event_id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL,
       attempt INTEGER NOT NULL DEFAULT 0, releases INTEGER NOT NULL DEFAULT 0, payload BLOB NOT NULL)""",
    "CREATE INDEX events_by_thread ON events (thread)",
    f"PRAGMA user_version = {FORMAT}",
)
_EXPIRING_TABLES = ("items", "entries", "windows", "seen")

T = TypeVar("T")
log = structlog.get_logger()


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path
        self.name = str(path)  # as errors give it

    async def rows(self, statement: str, *values: object) -> list[Any]:
        """Run one statement, as a transaction of its own."""
        return await self._when_unlocked(lambda: self._connection.execute(statement, values).fetchall())

    async def transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def attempt() -> T:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                return work(self._connection)

        return await self._when_unlocked(attempt)

    async def rehearse(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """A transaction that is rolled back, so that nobody sees it."""

        def undone(connection: sqlite3.Connection) -> None:
            work(connection)
            connection.rollback()

        await self.transaction(undone)

    async def check_pages(self) -> None:
        """Reads the whole file, in a thread."""

        def first_fault() -> str:
            with closing(sqlite3.connect(self._path)) as connection:
                return str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])

        try:
            if await asyncio.to_thread(first_fault) != "ok":
                raise sqlite3.DatabaseError("database disk image is malformed")
        except sqlite3.Error as error:
            raise _unusable(self.name, error) from error

    async def _when_unlocked(self, attempt: Callable[[], T]) -> T:
        """Wait for other processes here, because SQLite's own wait would stop the event loop."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                return attempt()
            except sqlite3.Error as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise _unusable(self.name, error) from error
            await asyncio.sleep(0.002)


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _unusable(path: Path | str, error: Exception) -> StoreError:
    cause = error.strerror if isinstance(error, OSError) else error
    return StoreError(
        f"I cannot use my state file {path}: {cause}. "
        "Check the file and the free space there, or set NETBOX_BOT_STATE_DIR to a folder that I can write to."
    )


def _connect(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # closing a file that this process has open elsewhere would drop SQLite's locks on it
            path.touch(mode=0o600)  # SQLite gives its side files the same mode
        return sqlite3.connect(path, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise _unusable(path, error) from error


def sweep(path: Path) -> None:
    """Erase what has expired, and empty the write-ahead log, which still holds what was deleted."""
    try:
        with closing(sqlite3.connect(path, timeout=0.05, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            for table in _EXPIRING_TABLES:
                connection.execute(f"DELETE FROM {table} WHERE expires <= ?", (time.time(),))
            for mode in ("PASSIVE", "PASSIVE", "TRUNCATE"):  # only the last holds up writers, so it is left little
                connection.execute(f"PRAGMA wal_checkpoint({mode})")
    except sqlite3.Error as error:
        if not _is_busy(error):
            log.warning("sweep_failed", error=str(error))


async def _sweep_until(closed: asyncio.Event, path: Path) -> None:
    """Sweep at intervals and once more at the end, so that a short-lived process does its share."""
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(closed.wait(), SWEEP_SECONDS)
        is_last = closed.is_set()
        await asyncio.to_thread(sweep, path)
        if is_last:
            return


@asynccontextmanager
async def open_database(folder: Path) -> AsyncIterator[Database]:
    path = folder / FILE_NAME

    def create_tables(connection: sqlite3.Connection) -> None:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        require_known_format(found, str(path))
        if not found:
            for statement in _SCHEMA:
                connection.execute(statement)

    with closing(_connect(path)) as connection:
        database = Database(connection, path)
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "wal_autocheckpoint = 0", "secure_delete = ON"):
            await database.rows(f"PRAGMA {pragma}")
        await database.transaction(create_tables)
        database.name = FILE_NAME  # from here on an error may reach people in Slack, who are shown no path
        closed = asyncio.Event()
        sweeper = asyncio.create_task(_sweep_until(closed, path))
        try:
            yield database
        finally:
            closed.set()
            await sweeper
