"""The store in plain Redis 7, for several replicas. Each call is one round trip, and leases go by Redis's clock."""

import math
import re
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from typing import Any, cast

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AskError, AuthenticationError, ClusterError, RedisError, ResponseError
from redis.exceptions import ConnectionError as Disconnected

from orchestration.errors import SettingsError, StoreError
from orchestration.state.store import FORMAT, Claim, Receipt, Store, Window, require_known_format

PREFIX = "netbox-bot:"
_OF_A_CLUSTER = re.compile("cluster|same slot", re.IGNORECASE)

# Every script starts with this. `due` scores each thread by when it may next be claimed: on arrival, after a delay,
# or when its lease runs out. The shebang makes a Redis that is out of memory refuse a script whole.
_PRELUDE = f"""#!lua
local call, prefix = redis.call, '{PREFIX}'
local clock = call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
local due, owners = prefix .. 'queue:due', prefix .. 'queue:owners'
local payloads, attempts, releases = prefix .. 'queue:payloads', prefix .. 'queue:attempts', prefix .. 'queue:releases'
local function events(thread) return prefix .. 'queue:thread:' .. thread end
local function free(id, thread, owner, delay)
  if call('HGET', owners, thread) ~= owner or call('LINDEX', events(thread), 0) ~= id then return false end
  call('HDEL', owners, thread)
  call('ZADD', due, now + delay, thread)
  return true
end
"""
_PUSH = """
local id, thread, payload, limit, remember = unpack(ARGV)
local seen = prefix .. 'queue:seen:' .. id
if call('EXISTS', seen) + call('HEXISTS', payloads, id) > 0 then return 'duplicate' end
if call('HLEN', payloads) >= tonumber(limit) then return 'full' end
call('SET', seen, '', 'PX', remember)
call('HSET', payloads, id, payload)
call('RPUSH', events(thread), id)
call('ZADD', due, 'NX', now, thread)
return 'queued'
"""
_CLAIM = """
local owner, count, lease = unpack(ARGV)
local claims = {}
for i, thread in ipairs(call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, count)) do
  local id = call('LINDEX', events(thread), 0)
  call('ZADD', due, now + lease, thread)
  call('HSET', owners, thread, owner)
  local attempt = call('HINCRBY', attempts, id, 1)
  claims[i] = {id, thread, call('HGET', payloads, id), attempt, tonumber(call('HGET', releases, id) or 0)}
end
return claims
"""
_RENEW = """
local owner, lease, held = ARGV[1], ARGV[2], {}
for i = 3, #ARGV do
  if call('HGET', owners, ARGV[i]) == owner then
    call('ZADD', due, now + lease, ARGV[i])
    table.insert(held, ARGV[i])
  end
end
return held
"""
_FINISH = """
local id, thread, owner = unpack(ARGV)
if not free(id, thread, owner, 0) then return end
for _, hash in ipairs({payloads, attempts, releases}) do call('HDEL', hash, id) end
call('LPOP', events(thread))
if call('EXISTS', events(thread)) == 0 then call('ZREM', due, thread) end
"""
_RELEASE = """
if free(unpack(ARGV)) then call('HINCRBY', releases, ARGV[1], 1) end
"""
# The queue's own scripts on its own keys, as one script, so that no worker sees the event. Redis undoes nothing after
# an error, so reads come first: they fail on any key that is damaged or not allowed.
_PROBE = f"""
local function push(ARGV) {_PUSH} end
local function claim(ARGV) {_CLAIM} end
local function finish(ARGV) {_FINISH} end
for _, hash in ipairs({{owners, payloads, attempts, releases}}) do call('HLEN', hash) end
call('ZCARD', due)
call('DEL', prefix .. 'queue:seen:probe')
push({{'probe', 'probe', '', math.huge, 1}})
call('ZADD', due, 0, 'probe')
claim({{'probe', 1, 0}})
finish({{'probe', 'probe', 'probe'}})
call('DEL', prefix .. 'queue:seen:probe')
"""
_SWAP = """
local key, value, ttl, expected = unpack(ARGV)
local found = call('GET', key) or nil
if found ~= expected and found ~= value then return 0 end
if ttl == '' then call('SET', key, value) else call('SET', key, value, 'PX', ttl) end
return 1
"""
_INCREMENT = """
local key, amount, ttl = unpack(ARGV)
local total = call('INCRBY', key, amount)
call('PEXPIRE', key, ttl, 'NX')
return total
"""
_APPEND = """
local key, entry, deadline = unpack(ARGV)
call('RPUSH', key, entry)
call('PEXPIREAT', key, deadline)
"""
_ADMIT = """
local member, waits, full = ARGV[1], {}, false
for i = 2, #ARGV, 3 do
  local key, place = ARGV[i], ARGV[i + 1] - 1
  call('ZREMRANGEBYSCORE', key, '-inf', now)
  local blocker = not call('ZSCORE', key, member) and call('ZRANGE', key, place, place, 'REV', 'WITHSCORES')[2]
  table.insert(waits, blocker and math.ceil(blocker - now) or 0)
  full = full or blocker
end
if full then return waits end
for i = 2, #ARGV, 3 do
  call('ZADD', ARGV[i], 'NX', now + ARGV[i + 2], member)
  call('PEXPIREAT', ARGV[i], math.ceil(call('ZRANGE', ARGV[i], -1, -1, 'WITHSCORES')[2]))
end
return waits
"""

Argument = str | bytes | int


def _ms(seconds: float) -> int:
    return math.ceil(seconds * 1000)


class _Server:
    def __init__(self, client: Redis) -> None:
        self._client = client

    async def command(self, *words: Argument) -> Any:
        try:
            return await self._client.execute_command(*words)  # type: ignore[no-untyped-call]
        except AuthenticationError as error:
            raise StoreError("Redis refused my user name or password. Check REDIS_URL.") from error
        except ResponseError as error:
            if isinstance(error, ClusterError | AskError) or _OF_A_CLUSTER.search(str(error)):
                raise StoreError(
                    "Redis is in cluster mode, which I cannot use. Point REDIS_URL at a single Redis."
                ) from error
            raise StoreError(f"Redis refused a command ({error}). It must be a writable Redis 7 or later.") from error
        except (RedisError, OSError) as error:
            raise StoreError("I cannot reach Redis, where I keep my state. Check it and REDIS_URL.") from error

    async def script(self, body: str, *arguments: Argument) -> Any:
        # Sent whole each time, so that a restarted Redis needs no preparation. Redis keeps it compiled.
        return await self.command("EVAL", _PRELUDE + body, 0, *arguments)


class RedisQueue:
    def __init__(self, server: _Server) -> None:
        self._server = server

    async def push(self, event_id: str, thread: str, payload: bytes, *, limit: int, remember: float) -> Receipt:
        receipt = await self._server.script(_PUSH, event_id, thread, payload, limit, _ms(remember))
        return cast(Receipt, receipt.decode())

    async def claim(self, owner: str, count: int, *, lease: float) -> list[Claim]:
        return [
            Claim(event_id.decode(), thread.decode(), payload, owner, attempt, releases)
            for event_id, thread, payload, attempt, releases in await self._server.script(
                _CLAIM, owner, count, _ms(lease)
            )
        ]

    async def renew(self, owner: str, threads: Collection[str], *, lease: float) -> set[str]:
        return {thread.decode() for thread in await self._server.script(_RENEW, owner, _ms(lease), *threads)}

    async def finish(self, claim: Claim) -> None:
        await self._server.script(_FINISH, claim.event_id, claim.thread, claim.owner)

    async def release(self, claim: Claim, *, delay: float) -> None:
        await self._server.script(_RELEASE, claim.event_id, claim.thread, claim.owner, _ms(delay))

    async def size(self) -> int:
        return int(await self._server.command("HLEN", f"{PREFIX}queue:payloads"))


class RedisStore:
    def __init__(self, server: _Server) -> None:
        self._server = server
        self.queue = RedisQueue(server)

    async def get(self, key: str) -> bytes | None:
        return cast(bytes | None, await self._server.command("GET", f"{PREFIX}item:{key}"))

    async def put(self, key: str, value: bytes, *, ttl: float | None) -> None:
        expiry = () if ttl is None else ("PX", _ms(ttl))
        await self._server.command("SET", f"{PREFIX}item:{key}", value, *expiry)

    async def add(self, key: str, value: bytes, *, ttl: float) -> bool:
        return bool(await self._server.command("SET", f"{PREFIX}item:{key}", value, "NX", "PX", _ms(ttl)))

    async def swap(self, key: str, expected: bytes | None, value: bytes, *, ttl: float | None) -> bool:
        arguments: list[Argument] = [f"{PREFIX}item:{key}", value, "" if ttl is None else _ms(ttl)]
        return bool(await self._server.script(_SWAP, *arguments, *([] if expected is None else [expected])))

    async def delete(self, key: str) -> None:
        await self._server.command("DEL", f"{PREFIX}item:{key}")

    async def increment(self, key: str, amount: int, *, ttl: float) -> int:
        return int(await self._server.script(_INCREMENT, f"{PREFIX}item:{key}", amount, _ms(ttl)))

    async def append(self, log: str, entry: bytes, *, until: float) -> None:
        await self._server.script(_APPEND, f"{PREFIX}log:{log}", entry, _ms(until))

    async def entries(self, log: str) -> list[bytes]:
        return list(await self._server.command("LRANGE", f"{PREFIX}log:{log}", 0, -1))

    async def admit(self, member: str, windows: Sequence[Window]) -> list[float]:
        arguments: list[Argument] = [member]
        for window in windows:
            arguments += [f"{PREFIX}window:{window.key}", window.limit, _ms(window.seconds)]
        return [wait / 1000 for wait in await self._server.script(_ADMIT, *arguments)]

    async def ping(self, *, thorough: bool = False) -> None:
        await self.put("ping", b"", ttl=1)  # a full or read-only Redis still answers PING
        await self._server.script(_PROBE)


def _connections(url: str) -> BlockingConnectionPool:
    # One retry replaces a connection that a restart has closed. Longer outages are for the caller to sit out.
    retry = Retry(NoBackoff(), 1, supported_errors=(Disconnected,))
    try:
        return BlockingConnectionPool.from_url(url, protocol=2, retry=retry, timeout=5)
    except ValueError as error:
        raise SettingsError("REDIS_URL must look like redis://host:6379/0, or rediss:// for TLS.") from error


@asynccontextmanager
async def open_redis(url: str) -> AsyncIterator[Store]:
    async with Redis.from_pool(_connections(url)) as client:
        server = _Server(client)
        await server.command("SET", f"{PREFIX}format", FORMAT, "NX")
        require_known_format(int(await server.command("GET", f"{PREFIX}format")), "Redis")
        yield RedisStore(server)
