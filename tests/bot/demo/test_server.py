import asyncio
import os
import subprocess
import sys

import aiohttp
import pytest
from pydantic import SecretStr
from yarl import URL

from bot.demo.launch import running_demo
from bot.demo.visitor import Say, sample_tour
from bot.slack_standin import SlackStandIn
from orchestration.reports.catalog import REPORTS
from orchestration.settings import Settings

QUESTION = {"kind": "say", "text": "how many sites are there?"}


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def own_demo(sample_settings):
    """A demo that takes the sample for the user's own NetBox."""
    async with running_demo(sample_settings, sample=False) as server:
        yield server


async def test_only_its_own_page_reaches_the_users_netbox(own_demo, http):
    url, slack = URL(own_demo.url), own_demo.visitor.slack
    refused = [
        http.get(url.with_path("/")),
        http.get(url.with_path("/guess/views")),
        http.get(url.with_path("/é/")),
        http.post(url.with_path("/acts"), json=QUESTION),
        http.get(url, headers={"Host": f"rebound.example:{url.port}"}),
        http.post(url / "acts", json=QUESTION, headers={"Origin": "https://other.example"}),
        http.post(url / "acts", json=QUESTION, headers={"Origin": "http://127.0.0.1:1"}),
        http.post(url / "acts", json=QUESTION, headers={"Origin": "null"}),
    ]
    assert [response.status for response in await asyncio.gather(*refused)] == [403] * len(refused)
    assert slack.messages == []

    assert (await http.post(url / "acts", json=QUESTION, headers={"Origin": str(url.origin())})).status == 204
    assert "6 sites" in (await slack.reply_to(slack.messages[0], timeout=30)).text


async def test_the_page_loads_nothing_from_elsewhere_and_cannot_be_framed(demo, http):
    headers = (await http.get(demo.url)).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Referrer-Policy"] == "same-origin"


async def test_the_sample_needs_no_secret(demo, http):
    assert str((await http.get(URL(demo.url).with_path("/"))).url) == demo.url


async def test_the_page_says_which_estate_it_shows(demo, own_demo, http, sample_settings):
    assert "sample estate" in (await (await http.get(f"{demo.url}introduction")).json())["estate"]
    assert sample_settings.netbox_url in (await (await http.get(f"{own_demo.url}introduction")).json())["estate"]
    assert list(await (await http.get(f"{own_demo.url}examples")).json()) == ["Start here", "Watches", "Commands"]


async def test_the_users_slack_redis_state_and_access_lists_are_left_alone(tmp_path, free_port):
    base = Settings(
        redis_url=f"redis://127.0.0.1:{free_port}",
        state_dir=tmp_path / "real",
        allowed_users="U1",
        allowed_channels="C1",
        require_login=True,
        channel_tokens={"C1": SecretStr("abc")},
    )
    async with SlackStandIn() as real, running_demo(real.settings(base), sample=True) as demo:
        slack, scratch = demo.visitor.slack, demo.visitor.assistant.settings.state_dir
        await demo.visitor.act(Say(**QUESTION))
        assert "6 sites" in (await slack.reply_to(slack.messages[0], timeout=30)).text
    assert not real.api.calls
    assert not base.state_dir.exists()
    assert not scratch.exists()


async def test_the_visitor_meets_no_rate_limit():
    async with running_demo(Settings(user_questions_per_hour=1, thread_questions_per_minute=1), sample=True) as demo:
        slack = demo.visitor.slack
        question = await slack.mention("help")
        await slack.reply_to(question, timeout=30)
        assert "sites" in (await slack.reply_to(await slack.mention(QUESTION["text"], under=question), timeout=30)).text


async def test_bad_requests_get_a_reason(demo, http):
    acts = f"{demo.url}acts"
    too_long = await http.post(acts, json={"kind": "say", "text": "x" * 40_001})
    assert (too_long.status, await too_long.text()) == (400, "Send 1 to 40,000 characters of text.")
    assert (await http.post(acts, data=b"\xff")).status == 400
    assert (await http.post(acts, json={"kind": "press", "message": "1.2", "action_id": "x"})).status == 410
    assert (await http.get(f"{demo.url}files/F1")).status == 404


async def test_every_example_is_answered_and_every_report_has_one(demo):
    assistant, tour = demo.visitor.assistant, sample_tour()
    questions = [text for group in (await demo.visitor.examples()).values() for text in group if text[0] != "/"]
    questions = [text for text in questions if "://" not in text]
    replies = {text: await assistant.ask(text, thread=text) for text in [*questions, "help"]}
    for text in questions:
        while replies[text].kind == "clarify":
            replies[text] = await assistant.ask(replies[text].options[0], thread=text)
    replies["alert"] = await assistant.ask(tour["alert"]["question"], thread="alert", quoted=tour["alert"]["text"])

    assert {text: reply.kind for text, reply in replies.items() if reply.kind != "answer"} == {}
    steps = [step for reply in replies.values() if reply.plan for step in reply.plan.steps]
    assert set(REPORTS) - {step.name for step in steps if step.kind == "report"} == set()


async def test_the_command_prints_its_address_works_behind_a_proxy_and_stops_cleanly(http, free_port):
    proxy = f"http://127.0.0.1:{free_port}"
    command = [sys.executable, "-m", "bot", "demo", "--no-browser"]
    environment = os.environ | {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    demo = await asyncio.create_subprocess_exec(
        *command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    try:
        async with asyncio.timeout(90):
            assert b"sample estate" in await demo.stdout.readline()
            url = (await demo.stdout.readline()).decode().strip()
            views = await http.get(f"{url}views")
            await http.post(f"{url}acts", json=QUESTION)
            async for view in views.content:
                if b"6 sites" in view or b"cannot reach" in view:
                    break
    finally:
        demo.terminate()
        _, errors = await demo.communicate()
    assert b"6 sites" in view
    assert (demo.returncode, errors) == (0, b"")
