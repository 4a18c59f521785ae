from tests.bot.slack.driving import first_column, office, shown
from tests.planner.scripted import DEVICE, HARD, call, fetch, run, sql


async def test_a_model_planned_answer_is_marked_on_every_page_and_shows_its_steps(sample_settings, model, model_url):
    model.will(run(fetch("d", DEVICE), sql("SELECT id, interface_count FROM d ORDER BY 2 DESC, name")))
    async with office(sample_settings, openai_base_url=model_url) as slack:
        page = await slack.answer(slack.mention(HARD))
        first = first_column(page)
        assert "Planned by a model" in shown(page)
        page = await slack.answer(slack.click(page, "Next"))
        assert set(first_column(page)).isdisjoint(first)
        assert "Planned by a model" in shown(page)
        assert "2. Compute, where d is step 1" in shown(await slack.answer(slack.click(page, "How I got this")))
    assert len(model.requests) == 1


async def test_the_last_asker_gets_a_reply_though_the_model_declines(sample_settings, model, model_url):
    model.will(call("decline", why="off_topic"))
    async with office(sample_settings, openai_base_url=model_url) as slack:
        question = await slack.mention("which devices are offline?")
        await slack.idle()
        reply = await slack.answer(slack.say("can anyone zorble those devices?", under=question))
    assert "I can't tell" in shown(reply)
    assert len(model.requests) == 1


async def test_a_runbook_arrives_with_its_steps_and_source(sample_settings):
    async with office(sample_settings) as slack:
        text = shown(await slack.answer(slack.mention("how do we replace a failed switch?")))
    assert "Connect the uplinks first" in text
    assert "replace-a-switch.md" in text
