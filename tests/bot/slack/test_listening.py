"""Which messages the bot hears, and what it keeps of them."""

import logging

import structlog

from bot.slack_standin import BOT, USER, User
from tests.bot.slack.driving import office, shown, stored_bytes


async def test_peoples_talk_gets_no_answer_and_leaves_no_trace(sample, caplog):
    caplog.set_level(logging.DEBUG)
    async with office(sample.settings) as slack:
        sam = slack.add_user(User("U0SAM", "sam"))
        answer = await slack.answer(slack.mention(sample.device["name"]))
        with structlog.testing.capture_logs() as logs:
            elsewhere = await slack.say("unheard-1 how many devices are there?")
            await slack.say("unheard-2 which rack is it in?", under=elsewhere)
            await slack.say("@sam unheard-3 which rack is it in?", under=answer)
            assert not await slack.outcome(slack.say("thanks, I will drive over after lunch", user=sam, under=answer))
        assert b"unheard" not in stored_bytes(sample.settings)
    assert "unheard" not in f"{logs} {caplog.text}"
    assert "lunch" not in f"{logs} {caplog.text}"


async def test_only_the_last_askers_next_message_may_go_to_the_model(sample, monkeypatch):
    async with office(sample.settings) as slack:
        sam, offered = slack.add_user(User("U0SAM", "sam")), []

        async def overhear(text, *, use_model, **_):
            offered.append((text, use_model))

        monkeypatch.setattr(slack.bot.assistant, "overhear", overhear)
        question = await slack.mention("how many sites?")
        for text, user in [
            ("next", USER),
            ("later", USER),
            ("@netbox how many racks?", USER),
            ("someone else", sam),
            ("@netbox how many devices?", USER),
            ("@sam look", USER),
            ("after talk", USER),
        ]:
            await slack.say(text, user=user, under=question)
        await slack.idle()
    assert offered == [("next", True), ("later", False), ("someone else", False), ("after talk", False)]


async def test_an_unreadable_alert_is_owned_up_to(sample):
    async with office(sample.settings) as slack:
        slack.api.fail("conversations.replies", "missing_scope")
        answer = await slack.answer(slack.mention("", under=await slack.say("something is down")))
        assert "could not read the first message" in shown(answer)


async def test_other_bots_get_no_answer(sample):
    async with office(sample.settings) as slack:
        echo = slack.add_user(User("U0ECHO", "echo", "bot"))
        assert not await slack.outcome(slack.mention("how many devices?", user=echo))


async def test_the_askers_time_zone_reaches_the_turn(sample, monkeypatch):
    async with office(sample.settings) as slack:
        gateway, zones = slack.bot.assistant.gateway, {}

        def open_and_note(principal, *args, real=gateway.open, **kwargs):
            zones[principal.user] = principal.timezone
            return real(principal, *args, **kwargs)

        monkeypatch.setattr(gateway, "open", open_and_note)
        for user, zone in (("U0KEI", "Asia/Tokyo"), ("U0ODD", "Mars/Olympus")):
            await slack.answer(slack.dm("how many sites?", user=slack.add_user(User(user, user, timezone=zone))))
    assert (zones["U0KEI"], zones["U0ODD"]) == ("Asia/Tokyo", None)


async def test_an_overlong_question_is_refused(sample):
    async with office(sample.settings) as slack:
        answer = await slack.answer(slack.mention("sw " * 10_000))
        assert answer.user == BOT
        assert "8,000" in shown(answer)


async def test_the_last_askers_question_gets_a_reply_without_a_model(sample):
    async with office(sample.settings) as slack:
        answer = await slack.answer(slack.mention("list devices"))
        assert "I can't tell" in shown(await slack.answer(slack.say("can you zorble those devices?", under=answer)))


async def test_a_follow_up_over_the_limit_is_refused_but_talk_is_not(sample):
    async with office(sample.settings, user_questions_per_hour=1) as slack:
        answer = await slack.answer(slack.mention("list devices"))
        assert "limit of 1 question" in shown(await slack.answer(slack.say("how many of those?", under=answer)))
        assert not await slack.outcome(slack.say("thanks", under=answer))


async def test_a_reply_that_settles_nothing_gets_the_options_again(sample):
    device = sample.namesakes[0]
    async with office(sample.settings) as slack:
        question = await slack.answer(slack.mention(f"where is {device['name']}?"))
        *_, again = await slack.outcome(slack.say("the big one", under=question))
        chosen = next(label for label in slack.labels(again.blocks) if device["site"]["name"] in label)
        assert "still open" in shown(again)
        *_, answer = await slack.outcome(slack.click(again, chosen))
        assert device["site"]["name"] in shown(answer)
