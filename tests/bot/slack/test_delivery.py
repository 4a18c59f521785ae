"""Nothing lost: one answer for each acknowledged question, whatever Slack or the store does."""

import asyncio
import math
import os
import signal
import sys

import aiohttp
import pytest
from pydantic import SecretStr

from bot.slack import connection
from bot.slack.sent import Sent
from bot.slack.service import run_until_signalled, running_bot
from bot.slack_standin import BOT, USER, SlackStandIn
from orchestration.errors import BotError, SettingsError, StoreError
from orchestration.queueing import inbox
from orchestration.reply import Reply, Section
from tests.bot.slack.driving import PATIENCE, Office, hold, office, shown

COUNT = "how many devices?"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(inbox, "POLL_SECONDS", 0.02)


def fail_once(monkeypatch, owner, name, error):
    real = getattr(owner, name)

    async def failing(*_, **__):
        monkeypatch.setattr(owner, name, real)
        raise error

    monkeypatch.setattr(owner, name, failing)


@pytest.mark.parametrize("error", ["ratelimited", "rate_limited", "internal_error"])
async def test_a_failed_post_is_sent_again(sample, error):
    async with office(sample.settings) as slack:
        slack.api.retry_after = 0
        slack.api.fail("chat.postMessage", error)
        assert str(len(sample.devices)) in shown(await slack.answer(slack.mention(COUNT)))


async def test_a_job_that_fails_after_its_post_does_not_post_again(sample, monkeypatch):
    async with office(sample.settings) as slack:
        real = Sent.finish

        async def finish_and_fail(self):
            await real(self)
            raise RuntimeError

        monkeypatch.setattr(Sent, "finish", finish_and_fail)
        assert len(await slack.outcome(slack.mention(COUNT))) == 1


async def test_rejected_blocks_fall_back_to_buttons_and_then_to_text(sample):
    async with office(sample.settings) as slack:
        slack.api.unsupported_blocks = {"table"}
        answer = await slack.answer(slack.mention("list devices"))
        assert "Next" in slack.labels(answer.blocks)
        slack.api.unsupported_blocks = {"actions"}
        bare = await slack.answer(slack.mention("list devices"))
        assert not bare.blocks
        assert all(f"1–10 of {len(sample.devices)}\nName: " in text for text in (shown(answer), bare.text))


async def test_an_answer_too_long_for_slack_follows_as_a_file(sample, monkeypatch):
    async with office(sample.settings) as slack:

        async def ask(*_, **__):
            return Reply(headline="Long.", sections=[Section(lines=[f"line {n}" for n in range(500)])])

        monkeypatch.setattr(slack.bot.assistant, "ask", ask)
        answer, upload = await slack.outcome(slack.mention(COUNT))
        assert "as a file" in shown(answer)
        assert b"line 499" in slack.files[upload.files[0]].content


async def test_an_answer_that_cannot_be_posted_reaches_the_asker(sample):
    async with office(sample.settings) as slack:
        slack.api.fail("chat.postMessage", "restricted_action")
        answer = await slack.answer(slack.mention(COUNT))
        assert (answer.visible_to, str(len(sample.devices)) in shown(answer)) == (USER, True)


async def test_a_failing_response_url_has_another_route(sample):
    async with office(sample.settings) as slack:
        slack.api.fail("response_url", "internal_error", math.inf)
        answer = await slack.answer(slack.command(f"private {COUNT}"))
        assert (answer.visible_to, str(len(sample.devices)) in shown(answer)) == (USER, True)


async def test_a_page_that_slack_fails_to_update_is_tried_again_in_place(sample):
    async with office(sample.settings) as slack:
        page = await slack.answer(slack.mention("list devices"))
        slack.api.fail("chat.update", "update_failed")
        assert await slack.answer(slack.click(page, "Next")) is page
        assert "11–20" in shown(page)


async def test_a_question_that_keeps_failing_ends_in_an_apology(sample, monkeypatch):
    async with office(sample.settings) as slack:

        async def ask(*_, **__):
            raise RuntimeError

        monkeypatch.setattr(slack.bot.assistant, "ask", ask)
        for deed in (slack.mention(COUNT), slack.command(COUNT)):
            assert "Sorry" in shown(await slack.answer(deed))


async def test_a_message_is_not_acknowledged_until_it_is_stored(sample, monkeypatch):
    async with office(sample.settings) as slack:
        slack.sockets.ack_timeout, slack.sockets.retry_delays = 0.3, (0,) * 100
        fail_once(monkeypatch, slack.bot.inbox, "accept", StoreError("down"))
        assert str(len(sample.devices)) in shown(await slack.answer(slack.dm(COUNT)))
        assert slack.sockets.deliveries[0].attempts > 1


async def test_a_command_that_cannot_be_stored_is_owned_up_to(sample, monkeypatch):
    async with office(sample.settings) as slack:
        fail_once(monkeypatch, slack.bot.inbox, "accept", StoreError("down"))
        await slack.command(COUNT)
        (notice,) = await slack.wait_for(lambda: slack.messages)
        assert (notice.visible_to, "Try again" in notice.text) == (USER, True)


async def test_overload_is_told_once_to_the_person_turned_away(sample, monkeypatch):
    async with office(sample.settings, max_backlog=1) as slack:
        release = hold(monkeypatch, slack)
        first = await slack.mention(COUNT)
        await slack.wait_for(lambda: first.acknowledged)
        second = await slack.mention(COUNT)
        assert "too many questions" in (await slack.reply_to(second)).text
        release.set()
        await slack.idle()
    assert [len(slack.thread(question)) for question in (first, second)] == [2, 2]


async def test_a_question_left_unanswered_is_answered_after_a_restart(sample):
    async with Office() as slack:
        settings = slack.settings(sample.settings)
        slack.api.fail("chat.postMessage", "internal_error", math.inf)
        async with running_bot(settings):
            question = await slack.mention(COUNT)
            await slack.wait_for(lambda: question.acknowledged)
        slack.api.fail("chat.postMessage", times=0)
        async with running_bot(settings) as slack.bot:
            await slack.idle()
        assert [str(len(sample.devices)) in shown(answer) for answer in slack.thread(question)[1:]] == [True]


@pytest.mark.parametrize("way", ["refresh", "drop"])
async def test_the_bot_reconnects(sample, way):
    async with office(sample.settings) as slack:
        await getattr(slack.sockets, way)()
        await slack.wait_for(lambda: slack.sockets.opened == 2, PATIENCE)
        assert (await slack.answer(slack.mention(COUNT))).user == BOT
        assert await slack.bot.socket_is_up()


async def test_a_failed_handshake_gets_a_new_url(sample, monkeypatch):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.05)
    async with SlackStandIn() as slack:
        slack.sockets.failing_handshakes = 1
        async with asyncio.timeout(PATIENCE), running_bot(slack.settings(sample.settings)):
            slack.sockets.failing_handshakes = 2
            await slack.sockets.refresh()
            await slack.wait_for(lambda: slack.sockets.opened >= 2, PATIENCE)
            assert slack.api.calls["apps.connections.open"] >= 5


@pytest.mark.parametrize("was_connected", [False, True])
async def test_a_bot_that_stays_deaf_exits(sample, monkeypatch, was_connected):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.02)
    monkeypatch.setattr(connection, "DEAF_SECONDS", PATIENCE if was_connected else 0.1)
    for process_wide in ("gc.freeze", "gc.set_threshold", "signal.signal"):
        monkeypatch.setattr(process_wide, lambda *_: None)
    async with SlackStandIn() as slack:
        slack.sockets.failing_handshakes = 0 if was_connected else math.inf
        process = asyncio.create_task(
            run_until_signalled(slack.settings(sample.settings).model_copy(update={"http_port": 0}))
        )
        if was_connected:
            await slack.connected()
            monkeypatch.setattr(connection, "DEAF_SECONDS", 0.1)
            slack.sockets.failing_handshakes = math.inf
            await slack.sockets.drop()
        with pytest.raises(BotError, match="no connection to Slack"):
            await asyncio.wait_for(process, PATIENCE)


@pytest.mark.redis
async def test_two_replicas_share_a_thread_in_order(sample, redis_url):
    device = sample.device
    async with (
        office(sample.settings, redis_url=SecretStr(redis_url)) as slack,
        running_bot(slack.bot.assistant.settings),
    ):
        await slack.connected(2)
        question = await slack.mention(f"serial of {device['name']}")
        first, second = await slack.outcome(slack.say("which rack is it in?", under=question))
        assert device["serial"] in shown(first.blocks[0])
        assert device["rack"]["name"] in shown(second.blocks[0])


@pytest.mark.parametrize("name", ["slack_bot_token", "slack_app_token"])
async def test_a_wrong_token_stops_the_start_and_is_named(sample, name):
    async with SlackStandIn() as slack:
        with pytest.raises(SettingsError, match=name.upper()):
            async with running_bot(slack.settings(sample.settings).model_copy(update={name: SecretStr("wrong")})):
                pass


async def test_a_process_reports_its_health_and_finishes_its_turn_on_sigterm(sample, free_port):
    settings = sample.settings
    async with SlackStandIn() as slack, aiohttp.ClientSession() as http:
        environment = os.environ | slack.environment | {"NETBOX_BOT_HTTP_PORT": str(free_port)}
        environment |= {"NETBOX_URL": settings.netbox_url, "NETBOX_TOKEN": settings.netbox_token.get_secret_value()}
        process = await asyncio.create_subprocess_exec(sys.executable, "-m", "bot", "run", env=environment)
        try:
            await slack.connected(timeout=PATIENCE)
            await slack.reply_to(await slack.mention(COUNT), PATIENCE)
            async with http.get(f"http://127.0.0.1:{free_port}/readyz") as response:
                assert response.status == 200

            slack.api.fail("chat.postMessage", "ratelimited")  # keeps the turn in hand for a second
            posts = slack.api.calls["chat.postMessage"]
            question = await slack.mention(COUNT)
            await slack.wait_for(lambda: slack.api.calls["chat.postMessage"] > posts, PATIENCE)
            process.send_signal(signal.SIGTERM)
            assert await asyncio.wait_for(process.wait(), PATIENCE) == 0
            assert [message.is_answer for message in slack.thread(question)] == [False, True]
        finally:
            if process.returncode is None:
                process.kill()
