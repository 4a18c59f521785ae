"""An accepted question outlives any outage of the store, and the probes tell of one."""

import sqlite3
from contextlib import closing
from itertools import count

import pytest

from bot.slack_standin import BOT
from orchestration.errors import StoreError
from orchestration.queueing import inbox
from orchestration.state import sqlite_file
from tests.bot.slack.driving import audited, office, shown

WRITES_A_LOCK = 3  # a lock of 25 seconds outlasts about this many writes


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", (0,) * len(inbox.RETRY_SECONDS))
    monkeypatch.setattr(inbox, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(sqlite_file, "LOCK_WAIT_SECONDS", 0)
    monkeypatch.setattr("bot.slack.sent._PAUSE_SECONDS", 0)


class Lock:
    """Another process has the file locked for some of a turn's writes, from the one numbered `start`."""

    def __init__(self, monkeypatch, slack, length):
        self.start, self.writes, self._in_turn = None, 0, False
        assistant = slack.bot.assistant
        real_put, real_turn = assistant.store.put, assistant._turn

        async def put(key, value, *, ttl):
            if self._in_turn and self.start is not None and not key.startswith(("cache:", "names:")):
                self.writes += 1
                if self.start < self.writes <= self.start + length:
                    with closing(sqlite3.connect(assistant.settings.state_dir / sqlite_file.FILE_NAME)) as other:
                        other.execute("BEGIN IMMEDIATE")
                        await real_put(key, value, ttl=ttl)
            await real_put(key, value, ttl=ttl)

        async def turn(*arguments, **named):
            self._in_turn = True
            try:
                return await real_turn(*arguments, **named)
            finally:
                self._in_turn = False

        monkeypatch.setattr(assistant.store, "put", put)
        monkeypatch.setattr(assistant, "_turn", turn)

    def begin_at(self, start):
        self.start, self.writes = start, 0


@pytest.mark.parametrize("length", [1, WRITES_A_LOCK])
@pytest.mark.parametrize("way", ["mention", "follow-up", "choice"])
async def test_a_question_is_answered_once_wherever_in_its_turn_the_file_is_locked(sample, monkeypatch, way, length):
    device = sample.namesakes[0]
    site = device["site"]["name"]
    async with office(sample.settings) as slack:
        lock = Lock(monkeypatch, slack, length)
        for start in count():
            lock.begin_at(None)
            opening = await slack.answer(slack.mention(f"where is {device['name']}?" if way == "choice" else "sites"))
            before = len(slack.messages)
            lock.begin_at(start)
            if way == "choice":
                await slack.outcome(slack.click(opening, next(x for x in slack.labels(opening.blocks) if site in x)))
            else:
                send = slack.mention if way == "mention" else slack.say
                await slack.outcome(send(f"which devices are in {site}?", under=opening))
            [answer] = [shown(message) for message in slack.messages[before:] if message.user == BOT]
            assert (site in answer, "Which" in answer, "sqlite" in answer) == (True, False, False), start
            if lock.writes <= start:
                break
        assert start > 1
        assert len(await audited(slack)) == 2 * (start + 1)


async def test_a_bot_that_cannot_take_work_from_its_queue_is_not_ready(sample):
    async with office(sample.settings) as slack:
        assert await slack.bot.store_is_up()
        with closing(sqlite3.connect(sample.settings.state_dir / sqlite_file.FILE_NAME)) as file:
            file.execute("DROP TABLE events")
        with pytest.raises(StoreError, match="no such table"):
            await slack.bot.store_is_up()
