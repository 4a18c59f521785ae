from datetime import timedelta

from orchestration.objects.type_names import CIRCUIT
from tests.planner.scripted import DEVICE, HARD, fetch, run, sql, where
from tests.watches.watching import watched_sample


async def test_a_models_plan_runs_without_it_and_its_dates_must_come_from_the_question(tmp_path, model, model_url):
    async with (
        watched_sample(tmp_path) as (slack, sample, settings),
        slack.running(settings, openai_base_url=model_url),
    ):
        model.will(run(fetch("d", DEVICE), sql("SELECT id, name FROM d WHERE length(serial) = 2")))
        await slack.start(f"watch {HARD}")
        assert "watch zorble" not in str(model.requests)

        last_day = (slack.now + timedelta(days=30)).date()
        ending = run(fetch("c", CIRCUIT, where("termination_date", str(last_day), op="lte")))
        model.will(ending)
        assert "how that question's dates should move" in (await slack.answer(slack.mention(f"watch {HARD} soon"))).text
        model.will(ending)
        await slack.start(f"watch {HARD} in the next 30 days")
        asked = len(model.requests)

        sample.update("ams-fw-01", serial="XY")
        sample.update("KF-WAVE-2208", CIRCUIT, termination_date=str(last_day + timedelta(days=1)))
        [post] = await slack.wait()
        assert "ams-fw-01" in post.text
        [post] = await slack.jump(days=1)
        assert "KF-WAVE-2208 entered" in post.text
    assert len(model.requests) == asked
