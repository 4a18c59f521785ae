"""A watch that cannot run says so once, posts nothing false, and catches up."""

import asyncio
import math

import pytest
from pydantic import SecretStr

from bot.slack_standin import CHANNEL, USER, Channel
from orchestration.netbox.schema.types import CHANGES
from orchestration.objects.type_names import ADDRESS, DEVICE
from tests.watches.watching import SAM, watched_sample

pytestmark = pytest.mark.asyncio(loop_scope="module")


def headlines(posts):
    return [post.text.splitlines()[1].partition(".")[0] for post in posts]


async def test_a_forbidden_type_pauses_a_result_once_and_nothing_leaves_it(slack, sample):
    await slack.start("watch offline devices")
    allowed = sample.recording.forbidden
    sample.change(forbidden=[*allowed, DEVICE])
    sample.update("chi-fw-01", status="offline")
    [notice] = await slack.wait(120)
    assert "This watch is paused" in notice.text and "may not view devices" in notice.text
    assert await slack.jump(hours=5) == []
    assert "Paused: " in str((await slack.answer(slack.command("watches"))).blocks)

    sample.change(forbidden=allowed)
    assert headlines(await slack.jump(minutes=5)) == ["This watch runs again", "chi-fw-01 entered the result"]


async def test_a_report_that_loses_one_of_its_sources_is_paused_too(slack, sample):
    await slack.start("watch what depends on ams-leaf-01")
    await slack.start("watch prefixes over 1% full")
    allowed = sample.recording.forbidden
    sample.change(forbidden=[*allowed, ADDRESS, "virtualization.virtualmachine", "dcim.interface"])
    sample.update("ams-leaf-01", position=1)
    posts = await slack.wait(200)
    sample.change(forbidden=allowed)
    assert headlines(posts) == ["This watch is paused"] * 2


async def test_an_object_that_is_hidden_is_not_said_to_have_left(slack, sample):
    await slack.start("watch firewalls")
    hidden = sample.find("ams-fw-02")
    objects = sample.recording.objects
    sample.change(objects=objects | {DEVICE: [each for each in objects[DEVICE] if each is not hidden]})
    sample.update("ams-fw-01", position=2)
    [post] = await slack.wait()
    assert "can no longer see 1 object" in post.text and "left" not in post.text


async def test_a_short_outage_is_no_news_and_a_long_one_is_told_once(slack, sample):
    await slack.start("watch ams-db-02")
    for minutes, said in ((2, []), (20, ["This watch is paused", "This watch runs again"])):
        sample.is_down = True
        sample.update("ams-db-02", description=f"during {minutes} minutes")
        posts = [*await slack.wait(10, step=10), *await slack.wait(minutes * 60, step=minutes * 60)]
        sample.is_down = False
        posts += await slack.wait(60)
        assert headlines(posts) == [*said, "femke updated device ams-db-02"]


async def test_a_token_without_the_change_log_still_watches_results_slowly(tmp_path):
    async with watched_sample(tmp_path) as (slack, sample, settings):
        sample.change(forbidden=[*sample.recording.forbidden, CHANGES])
        async with slack.running(settings, cache_mb=0):
            assert "may not view" in (await slack.answer(slack.mention("watch ams-fw-01"))).text
            assert "only every 5 minutes" in (await slack.answer(slack.mention("watch offline devices"))).text
            await slack.start("watch offline devices")
            sample.update("ams-fw-01", status="offline")
            assert headlines(await slack.jump(minutes=5)) == ["ams-fw-01 entered the result"]


async def test_a_token_that_cannot_prove_its_rights_hears_of_a_deletion_without_the_name(tmp_path):
    async with watched_sample(tmp_path) as (slack, sample, settings):
        sample.change(replies=sample.recording.replies | {"authentication-check": {"permissions": []}})
        async with slack.running(settings):
            await slack.start("watch changes at Malmö")
            sample.delete("mal-ap-04")
            sample.delete("chi-esx-03")
            [post] = await slack.wait()
    assert "marcus deleted device (name withheld)." in post.text and "mal-ap-04" not in str(post.blocks)


async def test_the_access_rules_apply_as_they_stand_at_each_run(slack, sample, monkeypatch):
    channel = slack.add_channel(Channel("C0SOON", "soon-shared"))
    await slack.start("watch ams-esx-01", channel=channel)
    slack.channels[channel].shared = True
    sample.update("ams-esx-01", description="internal")
    [notice] = await slack.wait(400, step=10)
    assert "access rules no longer" in notice.text and "internal" not in notice.text
    slack.channels[channel].shared = False
    assert "internal" in (await slack.jump(minutes=5))[-1].text

    monkeypatch.setattr(slack.bot.assistant.settings, "allowed_users", frozenset({SAM}))
    sample.update("ams-esx-01", description="after its owner lost access")
    assert headlines(await slack.wait(60)) == ["This watch is paused"]
    await slack.jump(days=31)
    assert await slack.registry.listings() == []


async def test_a_watch_tells_its_owner_when_its_channel_is_left_or_archived(slack, sample):
    channel = slack.add_channel(Channel("C0OLD", "old"))
    await slack.start("watch ams-esx-02", channel=channel)
    slack.channels[channel].has_bot = False
    sample.update("ams-esx-02", description="unheard")
    [left] = await slack.wait(60)
    slack.channels[channel].archived = True
    [ended] = await slack.jump(minutes=5)
    assert left.channel == ended.channel == slack.dm_channel(USER)
    assert "Invite me again" in left.text and "has ended. Its channel is archived" in ended.text
    assert await slack.registry.listings() == []


async def test_a_post_waits_out_slack_and_falls_back_to_simpler_blocks(slack, sample):
    await slack.start("watch ams-esx-03")
    slack.api.fail("chat.postMessage", "internal_error", math.inf)
    sample.update("ams-esx-03", description="patient")
    assert await slack.wait(60) == []
    slack.api.fail("chat.postMessage", "invalid_blocks", 1)
    [post] = await slack.wait(60)
    assert "patient" in post.text and "Stop" in slack.labels(post.blocks)


async def test_a_restart_posts_once_what_was_in_flight_and_what_happened_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.slack.watch_host._HISTORY_PAGE", 1)
    async with watched_sample(tmp_path) as (slack, sample, settings):
        async with slack.running(settings):
            await slack.start("watch ams-fw-01")
            await slack.start("watch offline devices")
            sample.update("ams-fw-01", description="in flight")
            slack.api.reply_seconds["chat.postMessage"] = 60
            waiting = asyncio.create_task(slack.wait())
            await slack.wait_for(lambda: "in flight" in slack.messages[-1].text)
            waiting.cancel()
        slack.api.reply_seconds.clear()
        await slack.say("a later message")
        sample.update("ams-fw-01", status="offline")

        async with slack.running(settings):
            await slack.wait(60)
            sample.update("ams-fw-02", status="offline")
        # What was read with one token is not compared with what another sees.
        async with slack.running(settings, channel_tokens={CHANNEL: SecretStr("another")}):
            [restarted] = await slack.wait(60)
    texts = [message.text for message in slack.messages]
    once = ("→ in flight", "status: Active → Offline", "ams-fw-01 entered the result")
    assert [sum(part in text for text in texts) for part in once] == [1, 1, 1]
    assert "I start again from here" in restarted.text
