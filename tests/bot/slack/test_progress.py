"""Slow work shows progress, its answer is a new message, and the progress never stays behind."""

import math
from contextlib import suppress

import pytest

from bot.slack import progress
from bot.slack.service import running_bot
from bot.slack_standin import BOT, CHANNEL, TEAM, USER, Message
from orchestration.errors import StoreError
from orchestration.queueing import inbox
from tests.bot.slack.driving import PATIENCE, Office, hold, office, shown

COUNT = "how many devices?"
SET_STATUS = "assistant.threads.setStatus"


@pytest.fixture(autouse=True)
def no_waiting(no_progress, monkeypatch):
    monkeypatch.setattr(progress, "AFTER_SECONDS", 0.01)
    monkeypatch.setattr(inbox, "RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(inbox, "POLL_SECONDS", 0.02)


def notes(slack):
    return [message for message in slack.messages if message.user == BOT and not message.is_answer]


def assert_only_the_answer_is_left(slack, sample):
    (answer,) = [message for message in slack.messages if message.user == BOT]
    assert (str(len(sample.devices)) in shown(answer), answer.edits, slack.statuses) == (True, 0, {})


@pytest.mark.parametrize("way", ["mention", "dm"])
async def test_progress_is_the_threads_status(sample, monkeypatch, way):
    async with office(sample.settings) as slack:
        release = hold(monkeypatch, slack)
        question = await getattr(slack, way)(COUNT)
        assert list(await slack.wait_for(lambda: slack.statuses)) == [question.place]
        release.set()
        await slack.idle()
        assert slack.api.calls["chat.postMessage"] == 1
        assert_only_the_answer_is_left(slack, sample)


@pytest.mark.parametrize("way", ["mention", "command"])
async def test_without_a_status_a_note_is_posted_and_deleted_even_if_slack_stumbles(sample, monkeypatch, way):
    async with office(sample.settings) as slack:
        slack.api.fail(SET_STATUS, "method_deprecated", math.inf)
        slack.api.fail("chat.delete", "internal_error")
        release = hold(monkeypatch, slack)
        await getattr(slack, way)(COUNT)
        await slack.wait_for(lambda: notes(slack))
        release.set()
        await slack.idle()
        assert_only_the_answer_is_left(slack, sample)


@pytest.mark.parametrize("way", ["mention", "command"])
async def test_private_work_leaves_neither_note_nor_status(sample, monkeypatch, way):
    async with office(sample.settings) as slack:
        slack.api.fail("conversations.info", "channel_not_found", math.inf)  # makes every answer private
        release = hold(monkeypatch, slack)
        await getattr(slack, way)(COUNT)
        with suppress(TimeoutError):
            await slack.wait_for(lambda: slack.statuses or slack.messages[1:], PATIENCE if way == "mention" else 0.2)
        release.set()
        await slack.idle()
        assert_only_the_answer_is_left(slack, sample)
        assert slack.messages[-1].visible_to == USER


@pytest.mark.parametrize("has_status", [True, False])
async def test_progress_goes_after_a_crash_and_a_restart(sample, monkeypatch, has_status):
    monkeypatch.setattr(inbox, "LEASE_SECONDS", 0.2)
    monkeypatch.setattr(inbox, "STOP_MARGIN_SECONDS", -sample.settings.turn_seconds)  # work in hand is cut off
    async with Office() as slack:
        settings = slack.settings(sample.settings)
        slack.api.fail(SET_STATUS, "method_deprecated", 0 if has_status else math.inf)
        async with running_bot(settings) as slack.bot:
            hold(monkeypatch, slack)
            await slack.mention(COUNT)
            await slack.wait_for(lambda: slack.statuses or notes(slack))
        assert slack.statuses or notes(slack)
        monkeypatch.setattr(inbox, "LEASE_SECONDS", PATIENCE)
        monkeypatch.setattr(progress, "AFTER_SECONDS", PATIENCE)
        slack.api.fail("chat.postMessage", "restricted_action")  # so no reply in the thread clears the status
        async with running_bot(settings) as slack.bot:
            await slack.idle()
        assert_only_the_answer_is_left(slack, sample)


async def test_a_note_posted_while_the_store_is_away_is_not_left_behind(sample, monkeypatch):
    async with office(sample.settings) as slack:
        slack.api.fail(SET_STATUS, "method_deprecated", math.inf)
        store, release = slack.bot.assistant.store, hold(monkeypatch, slack)
        put, refused = store.put, []

        async def away_for_slack(key, value, *, ttl):
            if key.startswith("slack:") and len(refused) < 2:  # the note's record, and then the thread's
                refused.append(key)
                release.set()
                raise StoreError("down")
            await put(key, value, ttl=ttl)

        monkeypatch.setattr(store, "put", away_for_slack)
        await slack.outcome(slack.mention(COUNT))
        assert len(refused) == 2
        assert_only_the_answer_is_left(slack, sample)


async def test_a_command_that_an_older_version_had_posted_gives_way_to_its_answer(sample):
    async with office(sample.settings) as slack:
        ts = slack.post(Message(CHANNEL, BOT, "Looking in NetBox…")).ts
        place = {"team": TEAM, "channel": CHANNEL, "topic": ts, "root": ts, "placeholder": ts}
        await slack.bot.inbox.accept("command:1:asked", ts, place | {"kind": "ask", "user": USER, "text": COUNT})
        await slack.idle()
        assert_only_the_answer_is_left(slack, sample)
        assert slack.messages[0].thread_ts is None
