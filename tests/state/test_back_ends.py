"""What is particular to SQLite or to Redis."""

import asyncio
import sqlite3
import stat
import time
from contextlib import closing

import pytest
from redis.asyncio import Redis

from benchmarks.redis_server import RedisServer
from benchmarks.redis_server import free_port as any_free_port
from orchestration.errors import SettingsError, StoreError
from orchestration.settings import Settings
from orchestration.state import sqlite_file
from orchestration.state.store import Window, open_store


@pytest.fixture
def path():
    return Settings().state_dir / sqlite_file.FILE_NAME


async def open_and_close(settings):
    async with open_store(settings) as store:
        await store.ping()


async def store_what_will_go(store):
    await store.put("key", b"PRIVATE" * 5000, ttl=0.05)
    await store.increment("PRIVATE", 1, ttl=0.05)
    await store.append("log", b"PRIVATE", until=time.time() + 0.05)
    await store.admit("PRIVATE", [Window("window", 1, 0.05)])
    await store.queue.push("PRIVATE", "thread", b"PRIVATE", limit=1, remember=0.05)
    await store.queue.release(*await store.queue.claim("owner", 1, lease=600), delay=0)
    await store.queue.finish(*await store.queue.claim("owner", 1, lease=600))
    await asyncio.sleep(0.1)


async def test_state_files_are_private(path):
    async with open_store(Settings()):
        assert [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()] == [0o600] * 3
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


async def test_expired_and_finished_data_leaves_the_disk_while_the_bot_runs(path):
    async with open_store(Settings()) as store:
        await store.put("stays", b"KEPT", ttl=None)
        await store_what_will_go(store)
        await open_and_close(Settings())  # which sweeps, as the first does at intervals
        on_disk = b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert b"KEPT" in on_disk
    assert b"PRIVATE" not in on_disk


async def test_a_write_waits_for_another_process_without_stopping_the_event_loop(path):
    async with open_store(Settings()) as store:
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            asyncio.get_running_loop().call_later(0.05, other.commit)
            assert await store.increment("counter", 1, ttl=600) == 1


async def test_a_file_that_stays_locked_is_reported(path, monkeypatch):
    async with open_store(Settings()) as store:
        monkeypatch.setattr(sqlite_file, "LOCK_WAIT_SECONDS", 0.01)
        with closing(sqlite3.connect(path)) as other, pytest.raises(StoreError, match="locked") as raised:
            other.execute("BEGIN IMMEDIATE")
            await store.ping()
    assert str(path.parent) not in str(raised.value)


@pytest.mark.parametrize("table", ["events", "threads", "seen", "windows", "entries", "items"])
async def test_a_damaged_table_fails_the_ping(path, table):
    await open_and_close(Settings())
    with closing(sqlite3.connect(path)) as file:
        [(page,)] = file.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
        [(size,)] = file.execute("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(StoreError, match="malformed"):
        await open_and_close(Settings())


async def test_a_thorough_ping_finds_damage_that_a_new_question_does_not_meet(path):
    async with open_store(Settings()) as store:
        for number in range(20):
            await store.put(f"key {number}", b"%02d" % number * 1000, ttl=None)
    content = bytearray(path.read_bytes())
    start = content.index(b"05" * 1000) // 4096 * 4096
    content[start : start + 4096] = b"\xff" * 4096
    path.write_bytes(content)
    async with open_store(Settings()) as store:
        await store.ping()
        with pytest.raises(StoreError, match="malformed"):
            await store.ping(thorough=True)


async def test_a_ping_leaves_the_queue_as_it_was(store):
    await store.queue.push("event", "thread", b"", limit=1, remember=600)
    await store.ping(thorough=True)
    [claim] = await store.queue.claim("owner", 10, lease=600)
    assert (claim.event_id, claim.attempt, await store.queue.size()) == ("event", 1, 1)


async def test_a_file_of_a_newer_format_is_refused(path):
    await open_and_close(Settings())
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (1,)
        file.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match=r"has format 2, .* Upgrade netbox-bot"):
        await open_and_close(Settings())


async def test_a_damaged_file_is_named(path):
    path.parent.mkdir()
    path.write_text("not a database, " * 100)
    with pytest.raises(StoreError, match=r"state\.sqlite3: file is not a database"):
        await open_and_close(Settings())


async def test_an_unusable_folder_names_the_setting(path):
    path.parent.write_text("a file in the way")
    with pytest.raises(StoreError, match="NETBOX_BOT_STATE_DIR"):
        await open_and_close(Settings())


async def test_an_absent_redis_is_reported_without_its_password(free_port):
    with pytest.raises(StoreError, match="cannot reach Redis") as raised:
        await open_and_close(Settings(redis_url=f"redis://:hunter2@127.0.0.1:{free_port}/0"))
    assert "hunter2" not in str(raised.value)


async def test_a_redis_address_without_a_scheme_is_explained():
    with pytest.raises(SettingsError, match="REDIS_URL must look like redis://"):
        await open_and_close(Settings(redis_url="127.0.0.1:1"))


@pytest.mark.redis
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("SET netbox-bot:format 2", r"has format 2, .* Upgrade netbox-bot"),
        ("CONFIG SET requirepass secret", "refused my user name or password"),
        ("CONFIG SET maxmemory 1", "maxmemory"),
        ("SET netbox-bot:queue:owners text", "WRONGTYPE"),
        ("ACL SETUSER default -@scripting", "refused a command"),
    ],
)
async def test_a_redis_that_cannot_be_used_says_why(redis_url, command, message):
    async with Redis.from_url(redis_url) as redis:
        await redis.execute_command(*command.split())
    with pytest.raises(StoreError, match=message):
        await open_and_close(Settings(redis_url=redis_url))


@pytest.mark.redis
async def test_expired_and_finished_data_leaves_redis(redis_url):
    async with open_store(Settings(redis_url=redis_url)) as store, Redis.from_url(redis_url) as redis:
        await store_what_will_go(store)
        assert await redis.keys() == [b"netbox-bot:format"]
        await store.ping()
        assert await redis.keys("*queue*") == []


@pytest.mark.redis
@pytest.mark.parametrize("has_every_slot", [True, False])
async def test_a_redis_in_cluster_mode_is_named(tmp_path, has_every_slot):
    cluster = ("--cluster-enabled", "yes", "--cluster-port", str(any_free_port()))
    async with RedisServer(tmp_path, *cluster) as server, Redis.from_url(server.url) as redis:
        if has_every_slot:
            await redis.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            while b"cluster_state:ok" not in await redis.execute_command("CLUSTER", "INFO"):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        with pytest.raises(StoreError, match="cluster mode"):
            await open_and_close(Settings(redis_url=server.url))


@pytest.mark.redis
async def test_a_connection_that_redis_closed_is_replaced_unnoticed(redis_url):
    async with open_store(Settings(redis_url=redis_url)) as store, Redis.from_url(redis_url) as redis:
        assert await redis.client_kill_filter(_type="normal") == 1
        assert await store.increment("counter", 1, ttl=600) == 1
