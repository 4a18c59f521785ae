"""What holds for any plugin, shown on one that the bot has never met."""

import pytest
from aiohttp import web

from orchestration.assistant import open_assistant
from orchestration.errors import Refused
from orchestration.netbox import retry
from orchestration.netbox.client.gateway import open_gateway
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import open_store
from orchestration.steps import Ref, card_plan
from tests.netbox.standin import TOKEN
from tests.plugins.estate import APPS, KITS, SECRET, TYPES, with_plugins

KIT, APP = "netbox_depot.kit", "netbox_custom_objects.table1model"


@pytest.fixture
async def standin():
    async with with_plugins().serving() as serving:
        yield serving


@pytest.fixture
def settings(standin):
    return Settings(netbox_url=standin.url, netbox_token=TOKEN, http_port=0)


@pytest.fixture
async def bot(settings):
    async with open_assistant(settings) as assistant:
        yield assistant


@pytest.fixture
async def gateway(settings):
    async with open_store(settings) as store, open_gateway(settings, store) as opened:
        yield opened


async def test_rows_decide_where_a_filter_is_listed_and_ignored(gateway):
    netbox = await gateway.open(Principal())

    async def ids(params, **more):
        return [item["id"] for item in (await netbox.page(KIT, params, fields=["name"], **more)).objects]

    assert await netbox.count(KIT, {"status": ["lent"]}) == 2
    assert await ids({"device_id": ["2"]}) == [2]
    assert await ids({"device_id": ["null"]}) == [3]
    assert await ids({"device_id__n": ["2"], "serial__isw": ["kx"]}) == [1, 3]
    assert await ids({"warranty_end__lt": ["2031-01-01"]}) == [2]
    assert await ids({"status": ["lent"]}, limit=1, offset=1) == [2]
    assert await ids({}, order=["warranty_end"]) == [2, 1, 3]
    assert (await netbox.get(KIT, 3))["serial"] == "KX300"
    assert netbox.list_link(KIT, {"status": ["lent"]}) is None


async def test_what_cannot_be_checked_is_declined(gateway):
    netbox = await gateway.open(Principal())
    with pytest.raises(Refused, match="cannot filter kits by “on_loan”"):
        await netbox.count(KIT, {"on_loan": ["true"]})
    with pytest.raises(Refused, match="needs 3 kits where my limit is 2"):
        await netbox.few(KIT, {"status": ["stored"]}, fields=[], most=2)


async def test_a_type_has_one_name_whatever_its_routes(gateway):
    netbox = await gateway.open(Principal())
    assert [name for name in netbox.schema.types if name.endswith(("kit", "device"))] == ["dcim.device", KIT]
    assert netbox.type_of({"url": "/api/plugins/depot/kit/1/"}) == KIT


async def test_a_button_that_was_stored_under_a_types_earlier_name_still_works(bot, monkeypatch):
    stored = card_plan(Ref(type="depot.kit", id=1, label="loan-7"))
    monkeypatch.setattr("orchestration.fetch.facts.card_plan", lambda _: stored)
    reply = await bot.ask("serial of loan-7", thread="a")
    assert reply.actions[0].plan == stored
    assert (await bot.press(reply.button(reply.actions[0]), thread="a")).headline == "loan-7: lent kit."


async def test_no_secret_is_read_or_can_be_searched_for(standin, gateway):
    snapshot = {"name": "loan-7", "unlock_pin": SECRET, "code_word": SECRET, "not_in_the_api": SECRET}
    standin.log_change(KIT, 1, snapshot, snapshot)
    netbox = await gateway.open(Principal())
    read = [await netbox.get(kind, 1) for kind in (KIT, APP, "netbox_custom_objects.customobjecttype")]
    read += await netbox.all("core.objectchange", {}, fields=["prechange_data", "postchange_data"])
    assert "loan-7" in str(read[-1])
    assert SECRET not in str(read)
    assert await netbox.count(APP, {"q": [SECRET]}) == 0


async def test_custom_objects_that_are_named_by_a_secret_are_left_out(standin, gateway):
    standin.tables[TYPES][0]["display_expression"] = "{{ db_password }}"
    assert APP not in (await gateway.open(Principal())).schema.types


async def test_objects_are_found_and_tied_both_ways(bot):
    for number, (question, expected) in enumerate(
        {
            "KX100": "loan-7: lent kit.",
            "serial kx300": "sw3: stored kit.",
            "order desk": "Order Desk: app.",
            "how many depot kits are lent": "2 lent kits.",
            "apps on sw1": "Order Desk",
            "apps on sw2": "No apps",
            "devices of Order Desk": ": sw1.",
            "devices with no apps": "sw2 and sw3",
            "warranty end of sw1": "2031-05-01",
            "sw1": "Service plan: SP-77\nBGP session: east\nKit: loan-7\nApp: Order Desk",
            "sp77": "SP-77: service plan.",
            "plans of sw1": "1 service plan tied to sw1: SP-77.",
            "devices with no plans": "2 devices with no service plans",
            "OX-1": "End of sale: 2020-02-02\nEnd of support: 2035-05-05",
            "which devices are end of sale": "1 matching device: sw1.",
            "devices with warranty end before 2031-01-01": ": sw2.",
            "bgp peers of sw2": ": west.",
            "ipv4 bgp sessions": ": east.",
            "ip of www.depot.test": ": 192.0.2.9",
            "dns name of 192.0.2.9": "but DNS has 1 record (www.depot.test).",
        }.items()
    ):
        reply = await bot.ask(question, thread=str(number))
        assert reply.kind == "answer" and expected in reply.text, (question, reply.text)


async def test_where_a_built_in_word_and_a_plugins_both_fit_the_person_says_once(bot):
    assert (await bot.ask("how many kits", thread="a")).to_json()["options"] == ["Devices", "Depot kits"]
    assert (await bot.ask("depot kits", thread="a")).headline == "3 kits."
    assert (await bot.ask("list kits", thread="a")).headline.startswith("3 kits")
    assert (await bot.ask("lent kits", thread="b")).headline.startswith("2 lent kits")


async def test_a_custom_field_does_not_hide_a_plugins_date_of_the_same_name(bot):
    labels = (await bot.ask("end of support of sw1", thread="a")).to_json()["suggestions"]
    dates = [(await bot.press_suggestion(label, thread="a")).headline[-10:] for label in labels]
    assert sorted(dates) == ["2033-03-03", "2035-05-05"]
    assert (await bot.ask("devices out of support", thread="b")).kind == "clarify"


async def test_a_plugins_name_alone_suggests_its_types(bot):
    assert "BGP sessions" in (await bot.ask("depot", thread="a")).to_json()["suggestions"]


async def test_no_form_is_promised_where_a_plugins_pages_were_not_found(bot):
    reply = await bot.ask("delete SP-77", thread="a")
    assert reply.kind == "refusal"
    assert [action.label for action in reply.actions] == ["Open NetBox"]
    assert "where this plugin keeps its pages" in reply.text


async def test_a_namesake_is_asked_about_unless_it_is_the_objects_own_record(bot):
    assert (await bot.ask("sw2", thread="a")).link.endswith("/dcim/devices/2/")
    assert (await bot.ask("sw3", thread="b")).kind == "clarify"


async def test_a_type_too_large_for_the_index_is_looked_up(bot, monkeypatch):
    monkeypatch.setattr("orchestration.names.index._MOST_THINGS", 2)
    assert (await bot.ask("serial KX300", thread="a")).headline == "sw3: stored kit."


async def test_a_forbidden_plugin_is_not_reported_as_absent(standin, bot):
    standin.forbidden |= {KITS, APPS}
    reply = await bot.ask("serial KX100", thread="a")
    assert reply.kind == "error"
    assert "may not read apps or kits" in reply.headline


async def test_a_broken_plugin_stops_only_what_needs_it(standin, bot, monkeypatch):
    async def failing(request):
        return web.Response(status=500) if request.match_info["path"] == KITS else None

    monkeypatch.setattr(retry, "RETRY_PAUSES", (0, 0))
    standin.intercept = failing
    assert "Kits: unknown: the plugin failed to answer" in (await bot.ask("sw1", thread="a")).text
    assert (await bot.ask("serial KX100", thread="b")).kind == "error"
