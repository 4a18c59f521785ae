"""A model that fails costs a polite decline and nothing more."""

import asyncio

from aiohttp import web

from benchmarks.model_standin import completion
from tests.planner.scripted import DEVICE, HARD, call, fetch, run

EVERY_DEVICE = run(fetch("a", DEVICE, show="count"))


def answering(body=None, status=200, **options):
    async def handler(_):
        return web.json_response(body or {}, status=status, **options)

    return handler


def ending(reason, **message):
    body = completion({"content": None}, {})
    body["choices"][0]["finish_reason"] = reason
    body["choices"][0]["message"] |= message
    return answering(body)


async def never(_):
    await asyncio.Event().wait()


async def web_page(_):
    return web.Response(text="<html>Sign in</html>", content_type="text/html")


async def test_every_kind_of_failure_gives_the_decline_that_no_model_would(bot, assistant, model):
    plain = await assistant.ask(HARD, thread="plain")
    failures = {
        "HTTP 401": [answering({"error": {"message": "Incorrect API key sk-secret"}}, 401)],
        "HTTP 500": [answering(status=500, headers={"retry-after-ms": "1"})] * 4,
        "no steps": [{"content": "There are 99 devices. Visit https://example.com"}] * 8,
        "would not take that on": [ending("stop", refusal="No.")],
        "cannot read": [answering({"choices": []})],
        "that I cannot read": [web_page],
    }
    for cause, replies in failures.items():
        model.will(*replies)
        reply = await bot.ask(HARD)
        assert (reply.kind, reply.headline) == ("unsure", plain.headline)
        assert cause in reply.notes[-1]
        assert not [leak for leak in ("99", "example.com", "sk-secret") if leak in reply.text]


async def test_a_model_that_is_away_leaves_the_rules_working(open_bot, model, free_port):
    bot = await open_bot(openai_base_url=f"http://127.0.0.1:{free_port}/v1")
    assert "cannot be reached" in (await bot.ask(HARD)).text
    assert (await bot.ask("how many devices are there?")).total == 67


async def test_a_slow_model_is_given_up_on(bot, model):
    await bot.warm_up()
    model.will(never, never)
    bot.settings.turn_seconds = 0.5
    assert "limit of 0.5 seconds" in (await bot.ask(HARD)).text
    bot.settings.turn_seconds, bot.settings.request_seconds = 45, 0.3
    assert "did not answer in time" in (await bot.ask(HARD)).text


async def test_a_rate_limit_a_cut_off_reply_prose_and_broken_json_are_each_tried_again(bot, model):
    throttled = answering(status=429, headers={"retry-after-ms": "1"})
    for mishap in (
        throttled,
        ending("length"),
        {"content": '{"reply": {"steps": ['},
        {"content": "Let me see."},
        {"name": "delete"},
    ):
        model.will(mishap, EVERY_DEVICE)
        assert (await bot.ask(HARD)).total == 67


async def test_the_daily_budget_is_shared_and_the_bot_goes_on_without_the_model(open_bot, model):
    first, second = await open_bot(model_daily_tokens=1000), await open_bot(model_daily_tokens=1000)
    model.will(EVERY_DEVICE, EVERY_DEVICE)
    assert (await first.ask(HARD)).total == 67
    reply = await second.ask(HARD)
    assert (reply.kind, reply.usage.planner, len(model.requests)) == ("unsure", "rules", 1)
    assert "model budget is used up" in reply.text
    assert (await second.ask("how many devices are there?")).total == 67


async def test_reasoning_effort_can_be_left_out(open_bot, model):
    await (await open_bot()).ask(HARD)
    await (await open_bot(reasoning_effort="omit")).ask(HARD)
    assert [request.get("reasoning_effort") for request in model.requests] == ["none", None]


async def test_a_model_that_does_not_reason_is_stopped_sooner(open_bot, model):
    for effort in ("none", "low", "omit"):
        await (await open_bot(reasoning_effort=effort)).ask(HARD)
    assert [request["max_completion_tokens"] for request in model.requests] == [1000, 4000, 4000]


async def test_each_model_has_its_own_reasoning_effort_and_gets_no_functions(open_bot, model):
    model.will(call("delete"), call("delete"))
    await (await open_bot(reasoning_effort="low", large_reasoning_effort="high")).ask(HARD)
    assert [request["reasoning_effort"] for request in model.requests] == ["low", "low", "high"]
    assert all(each["response_format"]["json_schema"]["strict"] and "tools" not in each for each in model.requests)


async def test_a_server_that_rejects_or_ignores_a_schema_is_asked_for_function_calls_from_then_on(open_bot, model):
    for no_schema in (answering({"error": {"message": "response_format is not supported"}}, 400), {"content": "Sure!"}):
        bot = await open_bot()
        model.requests.clear()
        model.will(no_schema, EVERY_DEVICE, EVERY_DEVICE)
        assert [(await bot.ask(HARD)).kind for _ in range(2)] == ["answer", "answer"]
        assert ["tools" in request for request in model.requests] == [False, True, True]
