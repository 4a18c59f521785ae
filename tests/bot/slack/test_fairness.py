"""One person's questions never take the workers from another's, and limits come before the work."""

import asyncio

from bot.slack.service import running_bot
from bot.slack_standin import BOT, User
from orchestration.queueing import inbox
from tests.bot.slack.driving import PATIENCE, Office, office, shown

HEAVY, LIGHT = "list devices", "how many hosts in a /22?"


class Scans:
    """Holds each heavy question in its turn, until `release` is set."""

    def __init__(self, monkeypatch, slack):
        self.release, self.started, self._slack = asyncio.Event(), [], slack
        real = slack.bot.assistant.ask

        async def ask(text, **arguments):
            if text == HEAVY:
                self.started.append(arguments["event_id"])
                await self.release.wait()
            return await real(text, **arguments)

        monkeypatch.setattr(slack.bot.assistant, "ask", ask)

    async def send(self, count):
        questions = [await self._slack.mention(HEAVY) for _ in range(count)]
        await self._slack.wait_for(lambda: all(each.acknowledged for each in questions))
        return questions


def answers(slack, question):
    return [message for message in slack.thread(question) if message.user == BOT]


async def test_32_slow_questions_of_one_person_leave_workers_for_another_and_are_all_answered(sample, monkeypatch):
    async with office(sample.settings) as slack:
        scans, other = Scans(monkeypatch, slack), slack.add_user(User("U0OTHER", "other"))
        questions = await scans.send(32)
        try:
            assert "1,022" in shown(await slack.reply_to(await slack.mention(LIGHT, user=other), 10))
            assert len(scans.started) == 8
        finally:
            scans.release.set()
        await slack.idle()
    assert [len(answers(slack, question)) for question in questions] == [1] * 32


async def test_a_follow_up_waits_for_its_share_and_talk_and_refusals_do_not(sample, monkeypatch):
    async with office(sample.settings, workers=3, user_questions_per_hour=4) as slack:
        first, second = [await slack.answer(slack.mention("list sites")) for _ in range(2)]
        scans, other = Scans(monkeypatch, slack), slack.add_user(User("U0OTHER", "other"))
        await scans.send(1)
        try:
            follow_up = await slack.say("how many of those?", under=first)
            await slack.say("I will look into it later", under=second)
            assert "1,022" in shown(await slack.reply_to(await slack.mention(LIGHT, user=other, under=second), 10))
            assert "limit of 4" in shown(await slack.reply_to(await slack.mention(HEAVY), 10))
            assert len(answers(slack, follow_up)) == 1
        finally:
            scans.release.set()
        await slack.idle()
        assert len(answers(slack, follow_up)) == 2


async def test_a_stop_hands_waiting_questions_back(sample, monkeypatch):
    monkeypatch.setattr(inbox, "RETRY_SECONDS", (0, 0))
    async with Office() as slack:
        settings = slack.settings(sample.settings.model_copy(update={"workers": 2}))
        async with running_bot(settings) as slack.bot:
            await slack.connected()
            scans, other = Scans(monkeypatch, slack), slack.add_user(User("U0OTHER", "other"))
            questions = await scans.send(3)
            await slack.reply_to(await slack.mention(LIGHT, user=other), PATIENCE)
            stop = inbox._Workers.stop
            monkeypatch.setattr(inbox._Workers, "stop", lambda workers: (stop(workers), scans.release.set()))
        assert len(scans.started) == 1
        async with running_bot(settings) as slack.bot:
            await slack.idle()
    assert [len(answers(slack, question)) for question in questions] == [1] * 3


async def test_a_follow_up_over_the_limit_reads_nothing_for_its_answer(sample, monkeypatch):
    async with office(sample.settings, user_questions_per_hour=1) as slack:
        answer = await slack.answer(slack.mention("list sites"))
        read = []
        monkeypatch.setattr("orchestration.netbox.client.netbox.NetBox._read", lambda *what: read.append(what))
        assert "limit of 1 question" in shown(await slack.answer(slack.say("the 10 fullest prefixes?", under=answer)))
        assert read == []
