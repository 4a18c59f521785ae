import asyncio

import pytest

from orchestration.single_flight import SingleFlight


class Work:
    def __init__(self):
        self.runs = 0
        self.may_end = asyncio.Event()

    async def __call__(self):
        self.runs += 1
        await self.may_end.wait()
        return self.runs


async def test_callers_share_one_run_although_the_first_gives_up():
    flights, work = SingleFlight(), Work()
    first, second = (asyncio.create_task(flights.run(work)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    work.may_end.set()
    assert await second == 1
    assert await flights.run(work) == 2


async def test_other_keys_run_apart_and_closing_ends_them():
    flights, work = SingleFlight(), Work()
    tasks = [flights.start(work, key) for key in "aab"]
    await asyncio.sleep(0)
    await flights.close()
    assert work.runs == 2
    assert all(task.cancelled() for task in tasks)


async def test_a_failure_is_not_remembered():
    async def failing():
        raise LookupError

    flights, work = SingleFlight(), Work()
    with pytest.raises(LookupError):
        await flights.run(failing)
    work.may_end.set()
    assert await flights.run(work) == 1


async def test_a_caller_who_comes_just_as_a_run_has_ended_gets_a_new_run():
    flights, work = SingleFlight(), Work()
    work.may_end.set()
    first = flights.start(work)
    await asyncio.sleep(0)
    assert first.done()
    assert await flights.run(work) == 2
