"""Turns, buttons and stored state, through the documented entry point."""

import asyncio
import csv
import io

import pytest
from pydantic import SecretStr

from orchestration.assistant import open_assistant
from orchestration.errors import TooManyRows
from orchestration.principal import Principal
from orchestration.text.masking import safe_cell


def button(reply, label):
    return reply.button(next(action for action in reply.actions if action.label == label))


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.redis)])
def stored_settings(request, sample_settings):
    if request.param == "sqlite":
        return sample_settings
    return sample_settings.model_copy(update={"redis_url": SecretStr(request.getfixturevalue("redis_url"))})


async def test_a_thread_and_its_pending_buttons_survive_a_restart(stored_settings):
    async with open_assistant(stored_settings) as first:
        question = await first.ask("status of ups-01")

    async with open_assistant(stored_settings) as second:
        answer = await second.press(button(question, "ups-01 (Malmö)"))
        follow_up = await second.ask("which site is it at?")

    assert answer.headline.startswith("Status of ups-01 (Malmö)")
    assert follow_up.headline.endswith(": Malmö")


async def test_an_old_button_never_answers_a_newer_question(assistant):
    old = await assistant.ask("status of ups-01")
    new = await assistant.ask("what's in rack CAB1?")

    assert (await assistant.press(button(old, "ups-01 (Malmö)"))).kind == "refusal"
    assert (await assistant.press(button(new, "CAB1 (Malmö)"))).kind == "answer"
    assert (await assistant.press(button(new, "CAB1 (Montréal)"))).kind == "refusal"


async def test_a_redelivered_event_gets_the_stored_reply_and_does_not_run_again(assistant):
    await assistant.ask("access points")
    first = await assistant.ask("drop the offline ones", event_id="e2")
    again = await assistant.ask("drop the offline ones", event_id="e2")

    assert (again.id, again.text, again.rows) == (first.id, first.text, first.rows)
    assert again.usage.tool_calls == again.usage.cache_hits == 0


async def test_two_quick_messages_are_answered_in_order(assistant):
    _, second = await asyncio.gather(assistant.ask("access points"), assistant.ask("only the offline ones"))

    assert second.total == 2


async def test_paging_visits_every_row_once(assistant):
    reply = await assistant.ask("devices in Amsterdam", rows=12)
    seen = [row.object for row in reply.rows]
    while any(action.label == "Next" for action in reply.actions):
        reply = await assistant.press(button(reply, "Next"), rows=12)
        seen += [row.object for row in reply.rows]

    assert len(seen) == len(set(seen)) == 30
    assert (await assistant.press(button(reply, "Previous"), rows=12)).offset == 12


@pytest.mark.parametrize(
    "question",
    ["ams-leaf-01", "Chicago", "rack R102", "10.20.10.0/24", "KF-WAVE-2208", "billing-01", "ams-leaf-01 Et25",
     "feed R102-A", "firewalls", "circuits", "vms by cluster", "devices by vendor"],
)  # fmt: skip
async def test_every_button_leads_to_an_answer(assistant, question):
    reply = await assistant.ask(question)
    buttons = [action for action in reply.actions if action.kind == "run"]
    outcomes = {action.label: await assistant.press(reply.button(action)) for action in buttons}

    assert len(outcomes) >= 2
    assert {label: each.headline for label, each in outcomes.items() if each.kind != "answer"} == {}


async def test_the_csv_holds_the_whole_result(assistant):
    file = await assistant.export(button(await assistant.ask("devices", rows=10), "CSV"))
    rows = list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"))))

    assert (file.name, file.rows, len(rows)) == ("devices.csv", 67, 67)
    assert sum(row["Site"] == "Montréal" for row in rows) == 8


async def test_an_export_past_its_budget_is_refused_and_not_cut(sample_settings):
    async with open_assistant(sample_settings.model_copy(update={"export_rows": 50})) as assistant:
        with pytest.raises(TooManyRows, match="67 devices"):
            await assistant.export(button(await assistant.ask("devices", rows=10), "CSV"))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_no_csv_cell_runs_as_a_formula(text):
    assert safe_cell(text) == "'" + text


async def test_a_thread_and_its_buttons_do_not_pass_to_another_token(assistant):
    other = Principal(token=SecretStr("b" * 40))
    card = await assistant.ask("ams-leaf-01")

    assert (await assistant.press(button(card, "Neighbours"), principal=other)).kind == "refusal"
    assert (await assistant.ask("what's its serial?", principal=other)).kind == "unsure"


async def test_netbox_being_down_is_an_error_and_never_an_empty_answer(sample_settings, free_port):
    async with open_assistant(
        sample_settings.model_copy(update={"netbox_url": f"http://127.0.0.1:{free_port}"})
    ) as bot:
        reply = await bot.ask("which devices are offline?")

    assert (reply.kind, reply.total) == ("error", None)
    assert "NETBOX_URL" in reply.text


async def test_a_turn_that_runs_out_of_time_says_so(sample_settings):
    async with open_assistant(sample_settings.model_copy(update={"turn_seconds": 1e-6})) as assistant:
        reply = await assistant.ask("which devices are offline?")

    assert reply.kind == "error"
    assert "ran out of time" in reply.headline


@pytest.mark.parametrize(
    ("message", "answered"),
    [("which rack is it in?", True), ("only ams-leaf-02 is left", False), ("I'll take a look", False),
     ("ams-leaf-01 is broken again", False), ("lunch?", False), ("thanks", False)],
)  # fmt: skip
async def test_peoples_talk_in_the_thread_gets_no_reply(assistant, message, answered):
    await assistant.ask("ams-leaf-01")

    reply = await assistant.overhear(message, thread="default", principal=Principal(), event_id="e")

    assert (reply is not None) is answered


@pytest.mark.parametrize("question", ["which region is ams-db-01 in?", "who has 10.20.10.11?"])
async def test_a_public_url_changes_the_links_and_no_fact(sample_settings, assistant, tmp_path, question):
    public = {"public_url": "https://netbox.example.com", "state_dir": tmp_path / "public"}
    async with open_assistant(sample_settings.model_copy(update=public)) as behind_a_proxy:
        reply = await behind_a_proxy.ask(question)
    usual = await assistant.ask(question)
    assert reply.text == usual.text.replace(sample_settings.netbox_url, public["public_url"])
    assert "records no" not in reply.text
