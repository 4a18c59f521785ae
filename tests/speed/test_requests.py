"""How many requests a question costs when devices are too many to index."""

import pytest

from orchestration import name_index


@pytest.fixture
async def ask(assistant, monkeypatch):
    monkeypatch.setattr(name_index, "_MOST_THINGS", 50)
    await assistant.warm_up()
    return assistant.ask


@pytest.mark.parametrize(
    "question", ["show ams-db-01", "which site is ams-db-01 in?", "serial of ams-db-01", "primary IP of ams-db-01"]
)
async def test_a_named_device_costs_one_request(ask, question):
    reply = await ask(question)
    assert (reply.kind, reply.usage.tool_calls) == ("answer", 1)


async def test_a_card_from_the_name_lookup_equals_one_fetched_by_id(assistant, ask):
    card, fact = await ask("show ams-db-01"), await ask("serial of ams-db-01")
    by_id = await assistant.press(fact.button(fact.actions[0]))
    assert by_id.usage.tool_calls == 1
    assert by_id.text == card.text
