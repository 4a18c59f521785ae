"""How many requests a question costs when devices are too many to index."""

import pytest

from orchestration.names import index
from orchestration.netbox.server.rest import RestApi
from orchestration.principal import Principal


@pytest.fixture
async def ask(assistant, monkeypatch):
    monkeypatch.setattr(index, "_MOST_THINGS", 50)
    await assistant.warm_up()
    return assistant.ask


@pytest.mark.parametrize(
    "question", ["show ams-db-01", "which site is ams-db-01 in?", "serial of ams-db-01", "primary IP of ams-db-01"]
)
async def test_a_named_device_costs_one_request(ask, question):
    reply = await ask(question)
    assert (reply.kind, reply.usage.tool_calls) == ("answer", 1)


@pytest.mark.parametrize(
    ("question", "endpoint"), [("how full is {prefix}?", "ipam/prefixes"), ("summary of {site}", "dcim/racks")]
)
async def test_a_report_does_not_read_again_what_it_has(ask, monkeypatch, assistant, question, endpoint):
    netbox = await assistant.gateway.open(Principal())
    [prefix] = (await netbox.page("ipam.prefix", {"status": ["active"]}, fields=["prefix"], limit=1)).objects
    [rack] = (await netbox.page("dcim.rack", {}, fields=["site"], limit=1)).objects
    paths, get = [], RestApi.get

    def recorded(self, path, *arguments, **options):
        paths.append(path)
        return get(self, path, *arguments, **options)

    monkeypatch.setattr(RestApi, "get", recorded)
    reply = await ask(question.format(prefix=prefix["prefix"], site=rack["site"]["name"]))
    assert (bool(reply.bars), paths.count(endpoint)) == (True, 1)


async def test_a_card_from_the_name_lookup_equals_one_fetched_by_id(assistant, ask):
    card, fact = await ask("show ams-db-01"), await ask("serial of ams-db-01")
    by_id = await assistant.press(fact.button(fact.actions[0]))
    assert by_id.usage.tool_calls == 1
    assert by_id.text == card.text
