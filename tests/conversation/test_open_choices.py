"""Open choices, corrections and older buttons, through the assistant on the sample estate."""

import pytest

from orchestration.principal import Principal
from orchestration.steps import Fetch, Filter, Name, Plan
from tests.planner.scripted import DEVICE, button

NAMESAKES = "serial of ups-01"
MALMO, MONTREAL = "Serial of ups-01 (Malmö)", "Serial of ups-01 (Montréal)"


async def said(assistant, *messages):
    return [await assistant.ask(message, rows=10) for message in messages][-1]


async def overheard(assistant, text, **how):
    return await assistant.overhear(text, thread="default", principal=Principal(), event_id=text, **how)


@pytest.mark.parametrize("text", ["monteral", "not malmo"])
async def test_a_slip_or_a_negation_settles_the_choice(assistant, text):
    assert (await said(assistant, NAMESAKES, text)).headline.startswith(MONTREAL)


async def test_both_gives_the_fact_for_each(assistant, monkeypatch):
    async def read(*_):
        named = Filter(field="id", values=[Name(name="ups-01")])
        return Plan(steps=[Fetch(type=DEVICE, filters=[named], fields=["serial"], show="one")])

    monkeypatch.setattr("orchestration.graph.read_question", read)
    reply = await said(assistant, NAMESAKES, "both")

    assert sorted(row.cells["Site"].text for row in reply.rows) == ["Malmö", "Montréal"]
    assert all("Serial" in row.cells for row in reply.rows)


async def test_both_says_why_where_only_one_can_be_meant(assistant):
    reply = await said(assistant, "ups-01", "both")

    assert (reply.kind, "only one at a time" in reply.headline) == ("clarify", True)


async def test_a_reply_that_settles_nothing_leaves_the_choice_open(assistant):
    asked = await said(assistant, "devices in Amsterdam", NAMESAKES)
    other_names = ["Chicago", "the one in chicago", "what about Chicago?", "chicgao", "R102", "xyz-99", "ups-01"]
    for text in [*other_names, "the big one", "offline", "only the active one", "7", "no", "ok", "dunno"]:
        for reply in [await assistant.ask(text), await overheard(assistant, text, expected=True)]:
            assert (text, reply.options, "still open" in reply.headline) == (text, asked.options, True)

    assert (await assistant.press(button(asked, "ups-01 (Malmö)"))).headline.startswith(MALMO)


async def test_talk_gets_no_reply_while_a_choice_is_open(assistant):
    await assistant.ask(NAMESAKES)

    assert await overheard(assistant, "the big one") is None
    assert await overheard(assistant, "let me check", expected=True) is None
    assert (await overheard(assistant, "malmo")).headline.startswith(MALMO)


@pytest.mark.parametrize(("text", "total"), [("how many sites?", 6), ("list devices", 67), ("cancel", None)])
async def test_a_new_question_or_cancel_closes_the_choice(assistant, text, total):
    asked = await assistant.ask(NAMESAKES)
    reply = await assistant.ask(text)

    assert (reply.kind, reply.total) == ("answer", total)
    assert (await assistant.press(button(asked, "ups-01 (Malmö)"))).kind == "refusal"


@pytest.mark.parametrize("text", ["no, montreal", "no, the other", "I meant the one in Montréal"])
async def test_a_correction_answers_again_and_replaces_the_remembered_choice(assistant, text):
    await said(assistant, NAMESAKES, "Malmö")

    assert (await overheard(assistant, text, expected=True)).headline.startswith(MONTREAL)
    assert (await assistant.ask("which site is it at?")).headline.endswith(": Montréal")
    assert (await assistant.ask(NAMESAKES)).headline.startswith(MONTREAL)


async def test_a_choice_can_be_corrected_only_right_after_it(assistant):
    reply = await said(assistant, NAMESAKES, "Malmö", "how many sites?", "no, the other")

    assert "ups-01" not in reply.headline


async def test_a_longer_choice_narrows_and_its_correction_asks_again(assistant):
    asked = await assistant.ask("where can I put a 2U server?")
    first, second, *_ = asked.options

    assert (await assistant.ask(f"not {first}")).options == asked.options[1:]
    await assistant.ask(second)
    assert (await assistant.ask("no, the other")).options == [label for label in asked.options if label != second]


@pytest.mark.parametrize(("typed", "read"), [("800 W", "800 W"), ("2", "2 W"), ("0.3kW", "300 W")])
async def test_any_typed_power_is_taken(assistant, typed, read):
    asked = await said(assistant, "where can I put a 2U server in R102?", "Server")
    reply = await overheard(assistant, typed)

    assert asked.takes_number
    assert (reply.kind, read in reply.reading) == ("answer", True)


async def test_any_typed_height_is_taken(assistant):
    reply = await said(assistant, "where can I put a server in R102?", "Server", "3U", "skip")

    assert (reply.kind, "3U" in reply.reading.replace(" ", "")) == ("answer", True)


@pytest.mark.parametrize("label", ["Next", "By site"])
async def test_a_button_on_an_older_reply_changes_neither_subject_nor_open_question(assistant, label):
    older = await said(assistant, "list devices")
    await assistant.ask("ams-fw-01")
    assert (await assistant.press(button(older, label), rows=10)).kind == "answer"
    assert "ams-fw-01" in (await assistant.ask("what is its serial?")).headline

    await assistant.ask(NAMESAKES)
    assert (await assistant.press(button(older, label), rows=10)).kind == "answer"
    assert (await assistant.ask("malmo")).headline.startswith(MALMO)


async def test_a_button_on_the_newest_reply_moves_the_subject(assistant):
    older = await said(assistant, "how many sites?")
    await assistant.ask("ams-fw-01")
    newest = await assistant.press(button(older, "List them"))
    moves = next(action for action in newest.actions if action.kind == "run")

    await assistant.press(newest.button(moves))

    assert "ams-fw-01" not in (await assistant.ask("what is its serial?")).headline
