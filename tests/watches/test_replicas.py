"""Two real processes on SQLite and on a real Redis, killed at the worst moment."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from benchmarks.redis_server import RedisServer
from benchmarks.replica import Replica
from tests.watches.watching import SAM, watched_sample

PATIENCE = 90


@pytest.mark.redis
async def test_each_post_is_made_once_when_the_replicas_are_killed(tmp_path_factory):
    async with asyncio.TaskGroup() as both:  # side by side, since each mostly waits for the dead replica's lease
        both.create_task(kill_and_restart(tmp_path_factory.mktemp("sqlite"), with_redis=False))
        both.create_task(kill_and_restart(tmp_path_factory.mktemp("redis"), with_redis=True))


async def kill_and_restart(tmp_path, with_redis):
    async with AsyncExitStack() as stack:
        slack, sample, settings = await stack.enter_async_context(watched_sample(tmp_path))
        servers = [await stack.enter_async_context(RedisServer(tmp_path))] if with_redis else []
        environment = slack.environment | {"NETBOX_URL": settings.netbox_url, "NETBOX_TOKEN": "any"}
        if with_redis:
            environment["REDIS_URL"] = servers[0].url
        replicas = [await stack.enter_async_context(Replica(tmp_path, environment)) for _ in range(2)]
        await asyncio.gather(*(each.ready() for each in replicas))

        def saying(words):
            return [message for message in slack.messages if words in message.text]

        for wish in ("watch changes at Amsterdam", "watch offline devices"):
            offer = await slack.reply_to(await slack.mention(wish), PATIENCE)
            await slack.click(offer, "Start watching", user=SAM)
            await slack.reply_to(offer, PATIENCE)

        # Slack has taken both posts, and the replica dies before it hears so.
        slack.api.reply_seconds["chat.postMessage"] = PATIENCE
        sample.update("ams-fw-01", status="offline")
        await slack.wait_for(lambda: saying("device ams-fw-01") and saying("ams-fw-01 entered"), PATIENCE)
        await asyncio.gather(*(each.kill() for each in (*replicas, *servers)))
        slack.api.reply_seconds.clear()

        sample.update("ams-fw-02", status="offline")
        await asyncio.gather(*(each.start() for each in servers))
        await asyncio.gather(*(each.start() for each in replicas))
        await slack.wait_for(lambda: saying("device ams-fw-02") and saying("ams-fw-02 entered"), PATIENCE)

        [post] = saying("device ams-fw-01")
        assert "R101" in (await slack.reply_to(await slack.say("which rack is it in?", under=post), PATIENCE)).text
        assert await asyncio.gather(*(each.stop() for each in replicas)) == [0, 0]
    assert len([message for message in slack.messages if message.is_answer and not message.thread_ts]) == 4
