"""What is sent to a model: the schema, the prompt and its size, and what is kept from it."""

import json
import re

import jsonschema
import pytest

from orchestration.llm.endpoint import CHARACTERS_PER_TOKEN, LIST_PRICES
from orchestration.planner.dialogue import Dialogue
from orchestration.planner.examples import JOINS, examples_of
from orchestration.planner.moves import choices
from orchestration.planner.prompt import FIXED
from orchestration.reports.catalog import REPORTS
from tests.fixtures.plans import Plans
from tests.planner.scripted import DEVICE, HARD, call, column, fetch, report, run, sql, where

SCHEMA = choices(has_looked=True).as_schema()["response_format"]["json_schema"]["schema"]
MANY_TYPES = (
    "zorble the vlans, prefixes, circuits, racks, tenants, cables, clusters, vms and power feeds of ams-leaf-01"
)


def parts(schema, level=0):
    level += schema.get("type") == "object"
    yield schema, level
    for part in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ):
        yield from parts(part, level)


def test_the_schema_keeps_to_what_the_strictest_server_takes():
    found = list(parts(SCHEMA))
    objects = [part for part, _ in found if part.get("type") == "object"]
    keywords = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum"}
    assert {keyword for part, _ in found for keyword in part} <= keywords
    assert objects[0] is SCHEMA
    assert all(each["required"] == [*each["properties"]] and each["additionalProperties"] is False for each in objects)
    assert sum(len(each["properties"]) for each in objects) <= 100
    assert max(level for _, level in found) <= 5


@pytest.mark.asyncio(loop_scope="module")
async def test_every_report_has_a_whole_example_that_fits_the_schema(planning):
    turn = await Plans(planning.assistant.gateway, planning.assistant.settings).turn()
    await turn.directory.load()
    worked = {name: examples_of(turn, spec) for name, spec in REPORTS.items() if spec.phrasing.examples}
    assert not [name for name, examples in worked.items() if not examples]
    every = "\n".join([FIXED, *JOINS, *(example for examples in worked.values() for example in examples)])
    replies = [json.loads(line) for line in every.splitlines() if line.startswith('{"reply"')]
    assert len(replies) > len(worked)
    validator = jsonschema.Draft202012Validator(SCHEMA)
    assert [reply for reply in replies if not validator.is_valid(reply)] == []


async def test_the_fixed_part_comes_first_and_then_only_what_is_likely(bot, model):
    await bot.ask("zorble what breaks if ams-leaf-01 dies")
    assert model.instructions.startswith(FIXED)
    assert ("\nimpact[" in model.instructions, "Q: what depends on sw-x1" in model.instructions) == (True, True)
    assert "\nfree_vlans[" not in model.instructions
    await bot.ask(MANY_TYPES)
    assert model.requests[0]["response_format"] == model.requests[1]["response_format"]
    tokens = len(json.dumps(model.requests[1])) / CHARACTERS_PER_TOKEN
    per_input, per_output = LIST_PRICES["gpt-6-luna"]
    assert tokens * per_input + 500 * per_output < 0.001 * 1e6


async def test_a_whole_dialogue_fits_a_small_context_and_keeps_the_named_objects_type(open_bot, model):
    bot = await open_bot(model_context_tokens=4096)
    for _ in range(10):
        await bot.ask("interfaces on ams-leaf-01")
    model.will(*[call("describe", types=["dcim.interface", "dcim.cable"]), run(fetch("a", DEVICE), look=True)] * 2)
    await bot.ask(MANY_TYPES)
    assert len(model.requests) == 5
    for request in model.requests:
        characters = sum(len(message["content"]) for message in request["messages"])
        assert characters / 3 + request["max_completion_tokens"] <= 4096
        assert "\ndcim.device: " in request["messages"][0]["content"]
        assert request["messages"][1]["content"].endswith(MANY_TYPES)


async def test_no_name_that_was_not_typed_reaches_a_model_that_may_not_see_rows(open_bot, model, plans):
    bot = await open_bot(model_sees_rows=False)
    typed = ["which devices are offline?", "where is the first one?", "serial of ups-01", "who has 10.20.10.11"]
    for question in typed:
        reply = await bot.ask(question)
        await bot.press(reply.button(reply.actions[0]))
        await bot.ask(HARD)
    await bot.ask("devices in rack R102")
    sites = fetch("sites", "dcim.site", limit=2)
    for steps in (
        [fetch("a", DEVICE, where("site", column("those")))],
        [fetch("a", DEVICE, where("site", "dcim.device:1"))],
        [sites, report("summary", "sites"), sql("SELECT nothing FROM r")],
        [sites, report("summary", "sites"), fetch("a", DEVICE, where("id", column("r", "nothing")))],
        [fetch("racks", "dcim.rack"), report("elevation", "racks")],
    ):
        model.will(run(*steps, look=True), run(sites, report("summary", "sites"), look=True))
        await bot.ask(HARD)
    sent = " ".join(message["content"].removeprefix(FIXED) for each in model.requests for message in each["messages"])
    turn = await plans.turn()
    names = {entry.ref.label for index in (await turn.directory.load()).values() for entry in index.entries}
    # Some names are words that the instructions use too: a role is called Server.
    telling = {name for name in names if not (name.isalpha() and name.lower() in sent.replace(name, ""))}
    leaked = {name for name in telling if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", sent)}
    assert leaked - {"ups-01", "R102"} == set()
    assert ("Refused" in sent, "withheld" in sent, {"Chicago", "mal-ap-03"} <= telling) == (True, True, True)


@pytest.mark.parametrize("answered", [False, True])
def test_a_dialogue_that_was_stored_with_function_calls_goes_on(answered):
    function = {"name": "ask", "arguments": '{"question": "Which?", "options": ["a", "b"]}'}
    messages = [
        {"role": "system", "content": "Plan."},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "call1", "type": "function", "function": function}],
        },
        *[{"role": "tool", "tool_call_id": "call1", "content": "The person chose: a"}] * answered,
    ]
    stored = {"fallback": {"headline": "I can't tell."}, "keeps_focus": True, "messages": messages}
    opened = Dialogue.model_validate(stored).messages
    assert [message["role"] for message in opened] == ["system", "assistant", "user"][: len(messages)]
    assert json.loads(opened[1]["content"]) == {"reply": {"do": "ask", "question": "Which?", "options": ["a", "b"]}}
