"""Each person's share of a replica's workers."""

import asyncio

from orchestration.errors import Postponed
from orchestration.state.store import Claim

# A person gets another worker only while this many are free for each that they hold. Of 32 workers, one person gets 8,
# and the last few go only to people who have none.
_FREE_FOR_EACH_HELD = 3


class Shares:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._people: dict[Claim, str] = {}  # by job, for those that have a share
        self._waiting: dict[Claim, tuple[str, asyncio.Event]] = {}

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def take(self, job: Claim, person: str) -> None:
        """Raises `Postponed` if the person has had their share."""
        if job not in self._people and not self._has_room(person):
            raise Postponed(person)
        self._people[job] = person

    async def wait(self, job: Claim, person: str) -> bool:
        """Until the job has its share. False if it is sent away first."""
        self._waiting[job] = person, (called := asyncio.Event())
        await called.wait()
        return job in self._people

    def call_up(self, most: int) -> int:
        """Give shares to waiting jobs, and say how many. The newest is likeliest to be awaited, so it goes first."""
        called = 0
        for job, (person, event) in reversed(list(self._waiting.items())):
            if called < most and self._has_room(person):
                del self._waiting[job]
                self._people[job] = person
                event.set()
                called += 1
        return called

    def send_away(self) -> None:
        while self._waiting:
            _, (_, event) = self._waiting.popitem()
            event.set()

    def give_back(self, job: Claim) -> None:
        self._people.pop(job, None)
        self._waiting.pop(job, None)

    def _has_room(self, person: str) -> bool:
        held = list(self._people.values()).count(person)
        return not held or held * _FREE_FOR_EACH_HELD < self._workers - len(self._people)
