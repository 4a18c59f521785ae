"""Marking an answer right or wrong, and what admins then see."""

from bot.slack_standin import USER, User
from tests.bot.slack.driving import audited, office, shown

SAM = User("U0SAM", "sam")


async def marks(slack):
    return [(record.user, record.mark, record.question) for record in await audited(slack) if record.mark]


async def test_a_second_persons_mark_is_audited_with_the_question_and_shown_to_admins_alone(sample):
    question = f"serial of {sample.device['name']}"
    async with office(sample.settings, admins={USER}) as slack:
        answer = await slack.answer(slack.mention(question))
        thanks = await slack.answer(slack.click(answer, "Wrong", user=slack.add_user(SAM)))
        assert (thanks.visible_to, thanks.thread_ts, answer.edits) == (SAM.id, answer.thread_ts, 0)
        turn, mark = await audited(slack)
        assert (mark.user, mark.mark, mark.question) == (SAM.id, "wrong", question)
        assert (mark.reading, mark.steps, mark.correlation_id) == (turn.reading, turn.steps, turn.correlation_id)
        assert turn.reading in shown(answer)

        stats = await slack.answer(slack.command("stats"))
        assert stats.visible_to == USER
        assert f"Marked wrong: 1\n• “{question}”: read as {turn.reading}" in stats.text
        assert stats.text.startswith("1 question from 1 person")
        assert question not in shown(await slack.answer(slack.command("stats", user=SAM.id)))


async def test_a_choice_a_page_and_a_private_answer_can_be_marked(sample):
    device = sample.namesakes[0]
    where, site = f"where is {device['name']}?", device["site"]["name"]
    async with office(sample.settings) as slack:
        _, chosen = await slack.outcome(slack.say(site, under=await slack.answer(slack.command(where))))
        page = await slack.answer(slack.click(await slack.answer(slack.dm("list devices")), "Next"))
        private = await slack.answer(slack.command("private devices that flibber"))
        for message in (chosen, page, private):
            await slack.answer(slack.click(message, "Right"))
        questions = [f"{where} → {site}", "[Next]", "devices that flibber"]
        assert await marks(slack) == [(USER, "right", question) for question in questions]


async def test_where_slack_refuses_its_thumbs_plain_buttons_mark(sample):
    async with office(sample.settings) as slack:
        slack.api.unsupported_blocks = {"context_actions"}
        await slack.answer(slack.click(await slack.answer(slack.mention("how many sites?")), "Wrong"))
        assert await marks(slack) == [(USER, "wrong", "how many sites?")]


async def test_an_answer_that_has_left_the_log_cannot_be_marked(sample):
    async with office(sample.settings) as slack:
        answer = await slack.answer(slack.mention("how many sites?"))
        answer.blocks[-1]["elements"][0]["negative_button"]["value"] = "wrong:" + "0" * 24
        assert "no longer" in shown(await slack.answer(slack.click(answer, "Wrong")))
        assert not await marks(slack)
