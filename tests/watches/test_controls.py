"""Who may start, see and stop a watch."""

import pytest

from bot.slack_standin import CHANNEL, USER, Channel, User
from tests.bot.slack.driving import shown
from tests.watches.watching import SAM

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(autouse=True)
def no_double_clicks(monkeypatch):
    monkeypatch.setattr("bot.slack.intake.DOUBLE_CLICK_SECONDS", 0.001)


async def test_a_colleague_stops_a_watch_from_its_post_and_the_channel_is_told(slack, sample):
    await slack.start("watch ams-fw-01")
    sample.update("ams-fw-01", description="one")
    [post] = await slack.wait()
    told = await slack.answer(slack.click(post, "Stop", user=SAM))
    assert (told.channel, told.visible_to, told.text) == (CHANNEL, None, "Stopped. Watching: changes to ams-fw-01")
    assert SAM in str(told.blocks)
    sample.update("ams-fw-01", description="two")
    assert await slack.wait() == []
    again = await slack.answer(slack.click(post, "Stop"))
    assert (again.text, again.visible_to) == ("That watch is no longer running.", USER)


async def test_the_same_watch_in_other_words_is_not_started_twice(slack):
    await slack.start("watch circuits ending in the next 90 days")
    second = await slack.start("Please watch for circuits expiring in the next 90 days", user=SAM)
    assert second.text.startswith("That is running already") and second.visible_to == SAM
    assert len(await slack.registry.listings()) == 1


async def test_each_person_lists_this_channel_and_their_own_and_an_admin_all_but_direct_messages(slack):
    admin, other = slack.add_user(User("U0ADMIN", "admin")), slack.add_channel(Channel("C0OTHER", "other", "private"))
    await slack.start("watch ams-fw-01")
    await slack.start("watch ams-fw-02", channel=other)
    await slack.start("every day at 7 post offline devices", channel=slack.dm_channel())

    async def listed(user):
        listing = await slack.answer(slack.command("Watches", user=user))
        assert listing.visible_to == user
        return listing

    assert [slack.labels((await listed(user)).blocks).count("Stop") for user in (USER, SAM, admin)] == [3, 1, 2]
    assert "Next: " in shown(await listed(USER))
    for_admin = await listed(admin)
    await slack.outcome(slack.click(for_admin, "Stop", user=admin))
    assert for_admin.text == "1 watch.\nWatching: changes to ams-fw-02"

    await slack.outcome(slack.open_home())
    assert slack.labels(slack.homes[USER]["blocks"]).count("Stop") == 2
    [told] = await slack.outcome(slack.click(None, "Stop"))
    assert told.channel == other
    assert "ams-fw-02" not in shown(slack.homes[USER]["blocks"])
    assert "Every day at 07:00" in shown(await slack.answer(slack.mention("stop watching offline devices")))


async def test_a_long_list_has_pages_and_the_limits_hold(slack, sample, monkeypatch):
    settings = slack.bot.assistant.settings
    monkeypatch.setattr(settings, "user_watches", 13)
    monkeypatch.setattr(settings, "max_watches", 14)
    for hour in range(13):
        await slack.start(f"every day at {hour:02} post how many sites")
    assert "limit for one person" in (await slack.start("watch ams-fw-01")).text
    await slack.start("watch ams-fw-01", user=SAM)
    assert "NETBOX_BOT_MAX_WATCHES" in (await slack.start("watch ams-fw-02", user=SAM)).text
    listing = await slack.answer(slack.command("watches"))
    await slack.outcome(slack.click(listing, "2 more"))
    assert slack.labels(listing.blocks) == ["Stop", "Stop"]

    monkeypatch.setattr(settings, "watch_requests_per_minute", 2)
    assert "all watches share 2 a minute" in (await slack.answer(slack.mention("watch audit"))).text
    monkeypatch.setattr("orchestration.watches.results.MOST_ROWS", 50)
    assert "I can compare only 50" in (await slack.answer(slack.mention("watch devices"))).text


async def test_a_guest_may_not_stop_a_members_watch_but_an_owner_without_access_may(slack, monkeypatch):
    settings = slack.bot.assistant.settings
    confirmation = await slack.start("watch ams-fw-01")
    monkeypatch.setattr(settings, "allow_guests", True)
    guest = slack.add_user(User("U0GUEST", "guest", "guest"))
    refusal = await slack.answer(slack.click(confirmation, "Stop", user=guest))
    assert refusal.visible_to == guest and await slack.registry.listings()
    monkeypatch.setattr(settings, "allowed_users", frozenset({SAM}))
    await slack.outcome(slack.click(confirmation, "Stop"))
    assert not await slack.registry.listings()


async def test_a_watch_started_in_private_posts_in_direct_messages(slack, sample):
    offer = await slack.answer(slack.command("private watch ams-db-01"))
    assert "In our direct messages" in offer.text
    replies = await slack.outcome(slack.click(offer, "Start watching"))
    assert all(each.visible_to == USER or each.channel == slack.dm_channel() for each in replies)
    sample.update("ams-db-01", description="only for alex")
    [post] = await slack.wait()
    assert post.channel == slack.dm_channel()
    assert "No watches" in (await slack.answer(slack.command("watches", user=SAM))).text
