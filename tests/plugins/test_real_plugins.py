"""netbox-bgp, netbox-plugin-dns, netbox-lifecycle, netbox-inventory and netbox-custom-objects, on the lab."""

import json

import httpx2
import pytest
import pytest_asyncio

from orchestration.assistant import open_assistant
from orchestration.settings import Settings

pytestmark = [pytest.mark.lab, pytest.mark.asyncio(loop_scope="module")]

ROUTER = "dmi01-akron-rtr01"
# A thread's turns, and words of its last reply.
FACTS = {
    "SC-1001": f"Device: {ROUTER}",
    "PO-7781": "Assets: spare-rtr-1, spare-rtr-2 and spare-rtr-3",
    "dunder.example": "dunder.example: active zone.",
    "FGL99X001": "spare-rtr-1: stored asset.",
    "asset tag AT-9002": "spare-rtr-2: stored asset.",
    "65101:100": "customer routes",
    "dna advantage": "DNA Advantage: license.",
    "Payroll": "Payroll: application.",
    ROUTER: "BGP session: akron-to-level3\nSupport contract: SC-1001",
    f"{ROUTER} > its contract > when does it expire": "2027-01-31",
    f"end of sale for {ROUTER}": "2025-06-30",
    "what does www.dunder.example resolve to": "203.0.113.202",
    "who has 203.0.113.202": "2 BGP sessions (akron-to-level3 and albany-to-level3) and 1 record",
    "what depends on dmi01-albany-rtr01": "1 BGP session (albany-to-level3)",
    "changes to bgp sessions": "4 changes to BGP sessions",
    "history of Payroll": "2 changes to Payroll",
    "search for customer routes": "community 65101:100",
    "how many assets > inventory assets": "3 assets.",
    "how many assets > devices": "90 devices.",
    "vendors > lifecycle vendors": "SmartCare",
    "ISR 1111-8P": "End of sale: 2025-06-30\nEnd of support: 2027-06-30",
    "which devices are end of sale": "13 matching devices.",
    "devices with no contracts": "89 devices with no support contracts.",
    "supplier of FGL99X001": ": CDW.",
    "ip of www.dunder.example": "203.0.113.202",
    "dns name of 203.0.113.202": "DNS has 1 record (www.dunder.example [A])",
    "how many contacts": "5 contacts.",
}
# A question, the API's list that it is about, and which of those rows answer it.
LISTS = [
    ("which bgp sessions are down", "bgp/session", lambda row: row["status"]["value"] == "offline"),
    (f"bgp sessions on {ROUTER}", "bgp/session", lambda row: row["device"]["name"] == ROUTER),
    ("bgp sessions in Ohio", "bgp/session", lambda row: row["site"]["name"] == "DM-Akron"),
    ("bgp sessions with AS65102", "bgp/session", lambda row: row["remote_as"]["asn"] == 65102),
    ("bgp sessions with local as 65102", "bgp/session", lambda row: row["local_as"]["asn"] == 65102),
    (f"bgp peers of {ROUTER}", "bgp/session", lambda row: row["device"]["name"] == ROUTER),
    ("ipv6 prefix lists", "bgp/prefix-list", lambda row: row["family"] == "ipv6"),
    ("sessions with no peer group", "bgp/session", lambda row: not row["peer_group"]),
    ("records in zone lab.example", "netbox-dns/records", lambda row: row["zone"]["name"] == "lab.example"),
    ("cname records", "netbox-dns/records", lambda row: row["type"] == "CNAME"),
    ("dns records for 203.0.113.203", "netbox-dns/records", lambda row: row["value"] == "203.0.113.203"),
    ("contracts expiring before 2028-01-01", "lifecycle/supportcontract", lambda row: row["end"] < "2028"),
    ("contracts with no devices", "lifecycle/supportcontract", lambda row: row["contract_id"] == "SC-1002"),
    ("assets from CDW", "inventory/assets", lambda row: row["purchase"]["supplier"]["name"] == "CDW"),
    ("applications named payroll", "custom-objects/applications", lambda row: row["name"] == "Payroll"),
]


@pytest.fixture(scope="module")
def url(lab):
    if "LAB_PLUGINS_URL" not in lab:
        pytest.skip("the lab's plugins estate is not running")
    return lab["LAB_PLUGINS_URL"]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def bot(lab, url, tmp_path_factory):
    state = tmp_path_factory.mktemp("plugins")
    settings = Settings(netbox_url=url, netbox_token=lab["NETBOX_TOKEN"], state_dir=state, http_port=0, _env_file=None)
    async with open_assistant(settings) as assistant:
        await assistant.ask("how many sites", thread="start")  # waits for the schema
        yield assistant


@pytest.mark.parametrize(("turns", "expected"), FACTS.items())
async def test_objects_have_cards_relations_and_history(bot, turns, expected):
    for text in turns.split(" > "):
        reply = await bot.ask(text, thread=turns)
    assert reply.kind == "answer"
    assert expected in reply.text


@pytest.mark.parametrize(("question", "route", "fits"), LISTS, ids=[each[0] for each in LISTS])
async def test_a_list_holds_what_the_api_does(bot, lab, url, question, route, fits):
    async with httpx2.AsyncClient(headers={"Authorization": f"Token {lab['LAB_TOKEN_V1']}"}, trust_env=False) as http:
        rows = (await http.get(f"{url}/api/plugins/{route}/", timeout=60)).json()["results"]
    reply = await bot.ask(question, thread=question)
    assert reply.kind == "answer"
    assert {row.object.id for row in reply.rows} == {row["id"] for row in rows if fits(row)}


async def test_a_plugins_noun_does_not_hide_the_built_in_words(bot):
    reply = await bot.ask("give me the prefix list", thread="list")
    assert {"prefixes", "prefix lists"} <= set(reply.to_json()["suggestions"])


async def test_a_custom_field_does_not_hide_a_plugins_date_or_type(bot):
    labels = (await bot.ask(f"end of support of {ROUTER}", thread="date")).to_json()["suggestions"]
    assert len(labels) == 2
    assert "2027-06-30" in (await bot.press_suggestion(labels[0], thread="date")).headline
    reply = await bot.ask("devices without a support contract", thread="type")
    assert "Devices with no support contracts" in reply.to_json()["options"]


@pytest.mark.parametrize("question", ["Webshop", "applications", "history of Payroll", "db_password", "what changed?"])
async def test_no_secret_leaves(bot, question):
    reply = await bot.ask(question, thread=f"secret {question}", rows=100)
    assert reply.kind == "answer"
    assert "LAB-SECRET" not in json.dumps(reply.to_json())


@pytest.mark.parametrize("name", ["akron-to-level3", "SC-1001", "REG-1", "Payroll"])
async def test_a_link_leads_to_a_page_that_exists(bot, name):
    reply = await bot.ask(name, thread=f"link {name}")
    async with httpx2.AsyncClient(trust_env=False) as http:
        assert (await http.get(reply.link, timeout=60)).status_code in (302, 403)  # both ask for a login
