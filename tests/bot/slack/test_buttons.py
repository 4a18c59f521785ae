"""Buttons that are private, pressed twice, stale, or cannot be honoured."""

import asyncio

from bot.slack import intake
from bot.slack.service import running_bot
from bot.slack_standin import USER, Channel, User
from tests.bot.slack.driving import Office, csv_rows, office, shown

SAM = User("U0SAM", "sam")


async def test_a_choice_can_be_made_in_private(sample):
    device = sample.namesakes[0]
    async with office(sample.settings) as slack:
        elsewhere = slack.add_channel(Channel("D0PAIR", "directmessage", "im", has_bot=False))
        message = await slack.say(f"where is {device['name']}?", channel=elsewhere)
        for deed in (slack.command(f"private {message.text}"), slack.command(message.text, channel=elsewhere)):
            question = await slack.answer(deed)
            chosen = next(label for label in slack.labels(question.blocks) if device["site"]["name"] in label)
            settled, answer = await slack.outcome(slack.click(question, chosen))
            assert (settled, answer.visible_to) == (question, USER)
            assert device["site"]["name"] in shown(answer)


async def test_a_double_click_counts_once(sample):
    async with office(sample.settings) as slack:
        page = await slack.answer(slack.mention("list devices"))
        twice = asyncio.gather(slack.click(page, "By site"), slack.click(page, "By site"))
        assert len(await slack.outcome(twice)) == 1


async def test_a_second_click_that_falls_on_the_new_page_counts_once_but_another_persons_counts(sample, monkeypatch):
    monkeypatch.setattr(intake, "PAGE_TURN_SECONDS", 3600)
    async with office(sample.settings) as slack:
        page = await slack.answer(slack.mention("list devices"))
        await slack.answer(slack.click(page, "Next"))
        assert slack.labels(page.blocks)[:2] == ["Next", "Previous"]
        assert not await slack.outcome(slack.click(page, "Next"))
        assert "21–30" in shown(await slack.answer(slack.click(page, "Next", user=slack.add_user(SAM))))


async def test_a_second_person_presses_a_commands_button_and_follows_up(sample):
    device = sample.namesakes[0]
    async with office(sample.settings) as slack:
        question = await slack.answer(slack.command(f"where is {device['name']}?"))
        chosen = next(label for label in slack.labels(question.blocks) if device["site"]["name"] in label)
        _, answer = await slack.outcome(slack.click(question, chosen, user=slack.add_user(SAM)))
        assert (answer.thread_ts, SAM.id in str(question.blocks)) == (question.ts, True)
        follow_up = await slack.answer(slack.say("what is its serial?", user=SAM.id, under=question))
        assert device["serial"] in shown(follow_up)


async def test_a_private_word_after_a_click_stays_in_the_thread(sample):
    async with office(sample.settings) as slack:
        page = await slack.answer(slack.mention("list devices"))
        guest = slack.add_user(User("U0GUEST", "g", "guest"))
        refusal = await slack.answer(slack.click(page, "Next", user=guest))
        assert (refusal.visible_to, refusal.thread_ts) == (guest, page.thread_ts)


async def test_buttons_survive_a_restart_and_expire_without_harm(sample, tmp_path):
    async with Office() as slack:
        settings = slack.settings(sample.settings)
        async with running_bot(settings) as slack.bot:
            page = await slack.answer(slack.mention("list devices"))
        async with running_bot(settings) as slack.bot:
            assert "11–20" in shown(await slack.answer(slack.click(page, "Next")))
        async with running_bot(settings.model_copy(update={"state_dir": tmp_path / "empty"})) as slack.bot:
            notice = await slack.answer(slack.click(page, "Next"))
        assert notice.visible_to == USER
        assert "expired" in shown(notice)
        assert "11–20" in shown(page)


async def test_a_private_export_goes_to_the_askers_direct_messages(sample):
    async with office(sample.settings) as slack:
        page = await slack.answer(slack.command("private list devices"))
        sent = await slack.outcome(slack.click(page, "CSV"))
        assert all(message.visible_to == USER or message.channel == slack.dm_channel() for message in sent)
        assert len(csv_rows(slack, next(message for message in sent if message.files))) == len(sample.devices)


async def test_an_export_that_cannot_be_made_or_sent_says_why(sample):
    async with office(sample.settings, export_rows=500) as slack:
        page = await slack.answer(slack.mention("list interfaces"))
        assert "limit is 500" in shown(await slack.answer(slack.click(page, "CSV")))
    async with office(sample.settings) as slack:
        slack.api.scopes.remove("files:write")
        page = await slack.answer(slack.mention("list devices"))
        assert "missing_scope" in shown(await slack.answer(slack.click(page, "CSV")))
