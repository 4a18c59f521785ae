"""Group messages, the first visit, and an app that lacks the optional scopes."""

from bot.doctor.checkup import examine, require_ready
from bot.slack.scopes import OPTIONAL_SCOPES
from bot.slack.service import running_bot
from bot.slack_standin import USER, Channel, User
from tests.bot.slack.driving import Office, office, shown

GROUP = Channel("C0GROUP", "mpdm-alex--sam--netbox-1", "mpim")
SAM = User("U0SAM", "sam")


async def test_a_group_message_is_answered_openly_and_takes_a_second_persons_follow_up(sample):
    device = sample.device
    async with office(sample.settings) as slack:
        assert not await slack.outcome(slack.say("how many devices?", channel=slack.add_channel(GROUP)))
        answer = await slack.answer(slack.mention(device["name"], channel=GROUP.id))
        follow_up = await slack.answer(slack.say("what is its serial?", user=slack.add_user(SAM), under=answer))
        assert (answer.visible_to, follow_up.visible_to, "mpim" in answer.text) == (None, None, False)
        assert device["serial"] in shown(follow_up)


async def test_a_first_visit_shows_what_to_ask_once(sample):
    async with Office() as slack:
        settings = slack.settings(sample.settings)
        async with running_bot(settings) as slack.bot:
            await slack.open_home(tab="messages")
            await slack.outcome(slack.open_home(tab="messages"))
            (welcome,) = slack.messages
            assert (welcome.channel, welcome.thread_ts) == (slack.dm_channel(), None)
            answer = await slack.answer(slack.click(welcome, slack.labels(welcome.blocks)[0]))
            assert (answer.thread_ts, "Open in NetBox" in shown(answer)) == (welcome.ts, True)
        for message in (answer, welcome):
            slack.delete(message)
        async with running_bot(settings) as slack.bot:
            assert not await slack.outcome(slack.open_home(tab="messages"))


async def test_an_old_hand_gets_no_welcome_and_a_guest_no_examples(sample):
    async with office(sample.settings) as slack:
        await slack.answer(slack.dm("how many sites?"))
        assert not await slack.outcome(slack.open_home(tab="messages"))
        guest = slack.add_user(User("U0GUEST", "g", "guest"))
        refusal = await slack.answer(slack.open_home(user=guest, tab="messages"))
        assert ("guests" in shown(refusal), slack.labels(refusal.blocks)) == (True, [])
        assert not await slack.outcome(slack.open_home(user=guest, tab="messages"))


async def test_an_app_without_the_optional_scopes_starts_answers_and_says_what_to_add(sample):
    async with Office() as slack:
        slack.api.scopes -= set(OPTIONAL_SCOPES)
        settings = slack.settings(sample.settings)
        await require_ready(settings)
        warnings = " ".join(text for state, text in (await examine(settings))["Slack bot"] if state == "warning")
        async with running_bot(settings) as slack.bot:
            in_group = await slack.answer(slack.mention("how many devices?", channel=slack.add_channel(GROUP)))
            linked = await slack.answer(slack.mention(f"{settings.netbox_url}/dcim/devices/1/"))
            await slack.outcome(slack.open_home())
    assert (in_group.visible_to, str(len(sample.devices)) in shown(in_group)) == (USER, True)
    assert "mpim:history, mpim:read and the event message.mpim" in shown(in_group)
    assert "links:read, links:write and the event link_shared" in shown(linked)
    assert all(scope in warnings and scope in shown(slack.homes[USER]) for scope in OPTIONAL_SCOPES)
