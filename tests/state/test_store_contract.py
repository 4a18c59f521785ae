"""What both back ends promise."""

import asyncio
import time

import pytest

from orchestration.state.store import Window

BRIEF = 0.05
LONG = 600


async def outlast_brief():
    await asyncio.sleep(BRIEF * 2)


async def push(store, event_id, thread, *, limit=100, remember=LONG):
    return await store.queue.push(event_id, thread, event_id.encode(), limit=limit, remember=remember)


async def claim(store, owner="a", *, count=10, lease=LONG):
    return await store.queue.claim(owner, count, lease=lease)


@pytest.mark.parametrize("value", [b"", b"\x00\xff\r\n", b"x" * 2_000_000], ids=["empty", "binary", "large"])
async def test_a_value_is_shared_until_it_is_deleted(store, other_store, value):
    assert await store.get("Zürich key") is None
    await store.put("Zürich key", b"replaced", ttl=LONG)
    await store.put("Zürich key", value, ttl=None)
    assert await other_store.get("Zürich key") == value
    await other_store.delete("Zürich key")
    assert await store.get("Zürich key") is None


async def test_what_has_expired_is_as_if_never_stored(store):
    await store.put("value", b"old", ttl=BRIEF)
    await store.add("once", b"old", ttl=BRIEF)
    await store.increment("counter", 5, ttl=BRIEF)
    await store.append("log", b"old", until=time.time() + BRIEF)
    await outlast_brief()
    assert await store.get("value") is None
    assert await store.add("once", b"new", ttl=LONG)
    assert await store.increment("counter", 1, ttl=LONG) == 1
    assert await store.entries("log") == []


async def test_one_of_many_adds_wins(store, other_store):
    stores = [store, other_store] * 10
    won = await asyncio.gather(*(each.add("key", b"%d" % index, ttl=LONG) for index, each in enumerate(stores)))
    assert won.count(True) == 1
    assert await store.get("key") == b"%d" % won.index(True)


async def test_one_of_many_swaps_wins_and_may_repeat_itself(store, other_store):
    assert not await store.swap("key", b"", b"first", ttl=None)
    assert await store.swap("key", None, b"", ttl=None)
    stores = [store, other_store] * 10
    won = await asyncio.gather(*(each.swap("key", b"", b"%d" % index, ttl=LONG) for index, each in enumerate(stores)))
    assert won.count(True) == 1
    assert not await store.swap("key", None, b"late", ttl=LONG)
    assert await store.swap("key", None, b"%d" % won.index(True), ttl=BRIEF)
    await outlast_brief()
    assert await other_store.swap("key", None, b"late", ttl=LONG)


async def test_no_increment_is_lost(store, other_store):
    await asyncio.gather(*(each.increment("counter", 3, ttl=LONG) for each in [store, other_store] * 100))
    assert await store.get("counter") == b"600"


async def test_a_later_increment_leaves_the_expiry_alone(store):
    await store.increment("counter", 1, ttl=LONG)
    await store.increment("counter", 1, ttl=BRIEF)
    await outlast_brief()
    assert await store.increment("counter", 0, ttl=LONG) == 2


async def test_a_log_keeps_its_order_and_its_repeats(store):
    for entry in (b"b", b"a", b"b"):
        await store.append("log", entry, until=time.time() + LONG)
    assert await store.entries("log") == [b"b", b"a", b"b"]
    assert await store.entries("another") == []


async def test_a_member_enters_all_windows_or_none(store):
    wide, narrow = Window("wide", 2, LONG), Window("narrow", 1, LONG)
    assert await store.admit("first", [wide, narrow]) == [0, 0]
    assert await store.admit("second", [wide, narrow]) == [0, pytest.approx(LONG, abs=30)]
    assert await store.admit("first", [wide, narrow]) == [0, 0]
    assert await store.admit("third", [wide]) == [0]


async def test_a_window_slides(store):
    await store.admit("stays", [Window("key", 2, LONG)])
    await store.admit("leaves", [Window("key", 2, BRIEF)])
    await outlast_brief()
    assert await store.admit("third", [Window("key", 2, LONG)]) == [0]
    assert await store.admit("fourth", [Window("key", 2, LONG)]) != [0]


async def test_a_thread_gives_out_one_event_at_a_time_in_order(store, other_store):
    for event_id, thread in [("z1", "z"), ("a1", "a"), ("z2", "z")]:
        assert await push(store, event_id, thread) == "queued"
    [first] = await claim(store, count=1)
    assert (first.event_id, first.thread, first.payload, first.attempt) == ("z1", "z", b"z1", 1)
    assert [each.event_id for each in await claim(other_store, "b")] == ["a1"]
    await push(store, "z3", "z")
    assert await claim(other_store, "b") == []
    await store.queue.finish(first)
    assert [each.event_id for each in await claim(other_store, "b")] == ["z2"]
    assert await store.queue.size() == 3


async def test_an_event_is_a_duplicate_while_queued_or_remembered(store):
    await push(store, "remembered", "a")
    await push(store, "forgotten", "b", remember=BRIEF)
    await outlast_brief()
    assert await push(store, "forgotten", "b") == "duplicate"
    for each in await claim(store):
        await store.queue.finish(each)
    assert await push(store, "remembered", "a") == "duplicate"
    assert await push(store, "forgotten", "b") == "queued"


async def test_a_full_queue_refuses_new_events_until_there_is_room(store):
    await push(store, "first", "a", limit=1)
    assert await push(store, "first", "a", limit=1) == "duplicate"
    assert await push(store, "second", "b", limit=1) == "full"
    await store.queue.finish(*await claim(store))
    assert await push(store, "second", "b", limit=1) == "queued"


async def test_a_lapsed_lease_passes_on_and_its_old_owner_loses_all_say(store):
    await push(store, "event", "thread")
    [old] = await claim(store, "a", lease=BRIEF)
    await outlast_brief()
    [new] = await claim(store, "b")
    assert (new.event_id, new.attempt, new.releases) == ("event", 2, 0)
    assert await store.queue.renew("a", ["thread"], lease=LONG) == set()
    await store.queue.release(old, delay=0)
    await store.queue.finish(old)
    assert await claim(store, "c") == []
    assert await store.queue.size() == 1


async def test_a_lapsed_lease_that_nobody_took_can_be_renewed(store):
    await push(store, "event", "thread")
    await claim(store, "a", lease=BRIEF)
    await outlast_brief()
    assert await store.queue.renew("a", ["thread", "unknown"], lease=LONG) == {"thread"}
    assert await claim(store, "b") == []


async def test_a_released_event_holds_up_its_thread_for_the_delay(store):
    await push(store, "first", "thread")
    await push(store, "second", "thread")
    await store.queue.release(*await claim(store), delay=0)
    [again] = await claim(store)
    assert (again.event_id, again.attempt, again.releases) == ("first", 2, 1)
    await store.queue.release(again, delay=LONG)
    assert await claim(store) == []


async def test_finishing_twice_spares_the_next_event(store):
    await push(store, "first", "thread")
    await push(store, "second", "thread")
    [first] = await claim(store)
    await store.queue.finish(first)
    await claim(store)
    await store.queue.finish(first)
    assert await store.queue.size() == 1
    assert await claim(store, "b") == []
