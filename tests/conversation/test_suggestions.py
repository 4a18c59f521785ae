"""An unsure reply's guesses, with a grammar that is unsure of one fixed message."""

import json
from datetime import UTC, datetime

import pytest
from aiohttp import web
from rich.console import Console

from bot.terminal.chat import Conversation
from bot.terminal.json_lines import _answer
from bot.terminal.screen import Screen
from orchestration import graph
from orchestration.assistant import open_assistant
from orchestration.conversation.turn import Unsure
from orchestration.reply import Action, Reply, suggestion
from orchestration.steps import Filter, list_plan
from orchestration.telemetry.audit_log import audit_records
from tests.bot.slack.driving import office, shown
from tests.planner.scripted import DEVICE, button, call, fetch, run, where

VAGUE = "zorble"
RACKS = "list the racks"
SITES = "list every one of the sites that this NetBox records, whatever their status, region or tenant may be"
OFFLINE = "offline devices"
GUESSES = [RACKS, SITES, OFFLINE]


@pytest.fixture(autouse=True)
def unsure_grammar(monkeypatch):
    async def read(turn, text, focus, quoted, real=graph.read_question):
        if text != VAGUE:
            return await real(turn, text, focus, quoted)
        await turn.directory.load()
        offline = list_plan(DEVICE, Filter(field="status", values=["offline"]))
        guesses = [suggestion(RACKS), suggestion(SITES, list_plan("dcim.site")), suggestion(OFFLINE, offline)]
        example = Action(label=RACKS, kind="ask", text=RACKS)
        raise Unsure(Reply(kind="unsure", headline="I can't tell.", actions=[*guesses, example]), keeps_focus=False)

    monkeypatch.setattr(graph, "read_question", read)


async def test_the_guesses_are_in_the_json_and_once_in_the_text(assistant):
    reply = await assistant.ask(VAGUE)

    assert reply.to_json()["suggestions"] == GUESSES
    assert reply.text.count(RACKS) == 1
    assert reply.model_copy(update={"kind": "answer"}).to_json()["suggestions"] == []


async def test_each_stays_pressable_and_the_thread_goes_on_from_the_last(assistant):
    unsure = await assistant.ask(VAGUE)
    racks, sites = [await assistant.press(button(unsure, label)) for label in (RACKS, SITES)]

    assert ({row.object.type for row in racks.rows}, sites.total) == ({"dcim.rack"}, 6)
    assert (await assistant.ask("how many of those?")).total == 6
    records = await audit_records(assistant.store, datetime(2020, 1, 1, tzinfo=UTC))
    assert [record.question for record in records][:3] == [VAGUE, RACKS, SITES]


async def test_a_json_line_presses_a_suggestion_of_its_own_thread(assistant):
    async def send(**line):
        return await _answer(assistant, json.dumps(line))

    await send(thread="a", text=VAGUE)
    await send(thread="a", suggestion=RACKS)

    assert (await send(thread="a", suggestion=SITES)).total == 6
    for thread, label in [("a", "list the moons"), ("b", SITES)]:
        unknown = await send(thread=thread, suggestion=label)
        assert (unknown.kind, unknown.headline) == ("error", f"I have made no suggestion “{label}” in this thread.")
    assert "both" in (await send(text=VAGUE, suggestion=SITES)).headline


async def test_the_terminal_keeps_the_guesses_on_offer(assistant):
    console = Console(record=True)
    conversation = Conversation(assistant, Screen(console))
    await conversation.take(VAGUE)
    assert f"[2] {SITES}" in console.export_text()
    await conversation.take("1")

    await conversation.take(next(key for key, (action, _) in conversation.buttons.items() if action.label == SITES))

    assert "6 sites" in console.export_text()


async def test_slack_shows_a_long_guess_whole_and_counts_a_press_as_a_question(sample_settings):
    async with office(sample_settings, user_questions_per_hour=2) as slack:
        unsure = await slack.answer(slack.mention(VAGUE))
        buttons = {block["text"]["text"]: block["accessory"] for block in unsure.blocks if "accessory" in block}
        answer, refusal = [
            await slack.answer(slack.interact(unsure, buttons[label]["action_id"], None)) for label in (SITES, OFFLINE)
        ]

    assert "6 sites" in shown(answer)
    assert SITES in shown(answer)
    assert "limit of 2 questions" in shown(refusal)


async def refuse(request):
    raise web.HTTPBadRequest


@pytest.mark.parametrize(
    "replies",
    [
        [refuse],
        [{"content": "no idea"}],
        [call("decline", why="unclear", say="It is not clear.")],
        [call("decline", why="off_topic")],
        [run(fetch("d", DEVICE, where("site", "Atlantis")))],
    ],
    ids=["fails", "prose", "unclear", "off topic", "names nothing"],
)
async def test_the_guesses_outlast_a_model_that_does_no_better(sample_settings, model, model_url, replies):
    model.will(*replies)
    async with open_assistant(sample_settings.model_copy(update={"openai_base_url": model_url})) as assistant:
        reply = await assistant.ask(VAGUE)
        calls = len(model.requests)
        pressed = await assistant.press_suggestion(SITES)

    assert (reply.suggestions, calls > 0) == (GUESSES, True)
    assert (pressed.total, len(model.requests)) == (6, calls)
