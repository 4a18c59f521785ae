"""Cards and tables show what matters for the type."""

import re

import pytest

from orchestration.errors import Forbidden
from orchestration.netbox.schema.types import FieldSpec, ObjectType
from orchestration.objects import gateways
from orchestration.objects.attributes import HIDDEN
from orchestration.objects.cells import text_of
from orchestration.objects.description import plain_fields
from orchestration.objects.type_names import ADDRESS, DEVICE, INTERFACE, PREFIX
from orchestration.steps import Fetch, card_plan
from tests.fixtures.plans import names, where

PE1, PE2, APP = "pe1.dub.halyard.example", "pe2.dub.halyard.example", "app1.prod.halyard.example"
JSON_OR_BARE_ID = re.compile(r'[{}]|\["|(^|, )#\d+$')

# type, the object's name, and some facts of its card
CARDS = [
    (INTERFACE, f"{PE1} ae1", {"Members": "xe-1/0/1, xe-1/0/2", "Subinterfaces": "ae1.210, ae1.700, ae1.710"}),
    (INTERFACE, "dub-tor-1 Port-channel1", {"Tagged VLANs": "DUB-APP (210), DUB-OOB (220)"}),
    (INTERFACE, f"{PE1} ae1.700", {"Parent": "ae1", "L2VPN": "TW-EVPL-01"}),
    (INTERFACE, f"{PE1} xe-1/0/0", {"Optic": "Xcvr 1/0/0 (740-031981, 10GBASE-LR, serial AD1712LR55)"}),
    (INTERFACE, "app1.test.halyard.example eno1", {"MAC addresses": "00:00:5E:00:12:AB"}),
    (DEVICE, PE1, {"Modules": "MPC7E-10G (FPC 1)", "Firmware": "22.4R3-S2"}),
    (DEVICE, "dub-tor-2", {"Stack": "dub-stack", "Stack members": "dub-tor-1, dub-tor-2"}),
    (DEVICE, "dub-encl-01", {"In its bays": f"{APP} (Bay 1), app1.test.halyard.example (Bay 2)"}),
    (DEVICE, APP, {"Installed in": "dub-encl-01 Bay 1"}),
    ("vpn.l2vpn", "TW-EVPL-01", {"Ends": f"{PE1} ae1.700, {PE2} xe-1/0/1.700", "Tenant": "Tidewater Seafoods"}),
    (
        "vpn.tunnel",
        "dub-test-gre",
        {
            "Ends": f"{PE1} gr-0/0/0 (Hub, outside 10.60.21.2/24), "
            "app1.test.halyard.example gre0 (Spoke, outside 10.60.21.12/24)"
        },
    ),
    (ADDRESS, "10.60.21.1/24", {"Routers": f"{PE1} ae1.210 (priority 200), {PE2} xe-1/0/1.210 (priority 100)"}),
    (ADDRESS, "203.0.113.10/27", {"NAT inside": "10.60.21.11/24", "Inside holder": f"{APP} eno1"}),
    (PREFIX, "10.20.10.0/24", {"Gateway": "10.20.10.1/24 (VRRP)", "VLAN": "Hosts (110)"}),
    (PREFIX, "10.21.0.0/24", {"Gateway": "10.21.0.1/24 (described as “Gateway”)"}),
    (PREFIX, "10.20.0.0/16", {"Gateway": None}),  # those of its children are not its own
    ("ipam.service", "mqtt", {"Host": APP, "Ports": "tcp/1883, tcp/8883"}),
    ("ipam.vlangroup", "AMS VLANs", {"VLAN IDs": "10–199"}),
    ("ipam.routetarget", "64500:7102", {"Imported by VRFs": "TW-L3", "Exported by VRFs": None}),
    ("ipam.asn", "AS64500", {"ASN": "64500", "Sites": "Amsterdam"}),
    ("circuits.circuit", "CU-DIA-5120", {"Z side": "Curlew Core", "Cabled to": f"{PE1} xe-1/0/0"}),
    ("dcim.rackreservation", "R103 U20–U23", {"Units": "U20–U23"}),
]


def facts(reply):
    return {title: cell.text for section in reply.sections for title, cell in section.facts.items()}


def menu(reply, name):
    return [action.label for action in reply.actions if action.menu == name]


async def card_of(plans, kind, name):
    narrowed = [where("name", name.split()[-1])] if kind == INTERFACE else []
    [row] = [row for row in (await plans.run(Fetch(type=kind, filters=narrowed))).rows if row.object.label == name]
    return await plans.answer(card_plan(row.object))


async def test_a_card_holds_what_matters_for_its_type(plans):
    for kind, name, expected in CARDS:
        shown = facts(await card_of(plans, kind, name))
        assert {title: shown.get(title) for title in expected} == expected, name


async def test_no_table_or_card_of_any_type_holds_json_or_a_bare_id_and_every_tab_opens(plans):
    types = [name for name in (await plans.turn()).netbox.schema.types if not name.startswith(("core.", "users."))]
    seen = 0
    for kind in types:
        try:
            table = await plans.run(Fetch(type=kind, order=["-id"], limit=5))
        except Forbidden:
            continue
        if not table.rows:
            continue
        seen += 1
        card = await plans.answer(card_plan(table.rows[0].object))
        cells = [cell.text for row in table.rows for cell in row.cells.values()]
        texts = [*cells, *names(table), *facts(card).values(), card.headline.partition(":")[0]]
        assert [text for text in texts if JSON_OR_BARE_ID.search(text)] == [], kind
        for tab in card.actions:
            if len(tab.plan.steps) == 1:  # a report has its own tests
                assert (await plans.answer(tab.plan, rows=1)).kind == "answer"
    assert seen >= 60


async def test_tabs_lead_to_what_belongs_to_an_object_and_leave_out_what_it_cannot_have(plans):
    lag, router = await card_of(plans, INTERFACE, f"{PE1} ae1"), await card_of(plans, DEVICE, PE1)
    container, active = await card_of(plans, PREFIX, "10.60.0.0/16"), await card_of(plans, PREFIX, "10.60.21.0/24")

    assert names(await plans.press(lag, "Members")) == [f"{PE1} xe-1/0/1", f"{PE1} xe-1/0/2"]
    assert names(await plans.press(router, "Modules")) == [f"MPC7E-10G in {PE1} FPC 1"]
    assert "Power outlets" not in menu(router, "Related")
    assert "10.60.0.0/24" in names(await plans.press(container, "Child prefixes"))  # in a VRF
    assert (await plans.press(active, "IP addresses")).total == 5


async def test_a_fact_that_the_token_may_not_reach_is_not_shown_as_absent(plans, monkeypatch):
    async def refused(*_):
        raise Forbidden("no")

    monkeypatch.setattr(gateways.Gateways, "find", refused)
    shown = facts(await card_of(plans, PREFIX, "10.20.10.0/24"))

    assert (shown["Gateway"], shown["VLAN"]) == (HIDDEN, "Hosts (110)")


@pytest.mark.parametrize(
    ("description", "is_gateway"),
    [("Gateway", True), ("VLAN 20 gw", True), ("default gateway", True), ("Payment gateway", False), ("gwen", False)],
)
def test_only_a_description_of_the_subnets_own_gateway_counts(description, is_gateway):
    assert bool(gateways._mark({"description": description, "assigned_object_type": None})) == is_gateway


def test_a_type_with_no_description_shows_its_links_and_not_their_plumbing():
    kinds = {"device": "object", "device_type": "object", "owner_object": "json", "owner_object_type": "text"}
    kinds |= {"owner_object_id": "number", "settings": "json", "port_count": "number"}
    fields = {name: FieldSpec(kind) for name, kind in kinds.items()}
    asset = ObjectType("stock.asset", "plugins/stock/assets", "asset", "assets", fields, {})

    assert plain_fields(asset) == ["device", "device_type", "owner_object"]


def test_a_json_custom_field_reads_as_text():
    assert text_of({"bgp": {"asn": 65000}, "ntp": ["a", "b"]}) == "bgp: (asn: 65000); ntp: a, b"


async def test_a_long_fact_is_cut_on_the_card_and_whole_behind_a_button(plans, monkeypatch):
    monkeypatch.setattr("orchestration.fetch.cards.LONGEST_FACT", 20)
    monkeypatch.setattr("orchestration.fetch.facts.LONGEST_FACT", 20)
    card = await card_of(plans, INTERFACE, f"{PE1} ae1")
    whole = await plans.press(card, "Subinterfaces in full")

    assert facts(card)["Subinterfaces"] == "ae1.210, ae1.700, a…"
    assert (whole.headline, whole.sections[0].lines) == (f"Subinterfaces of {PE1} ae1:", ["ae1.210, ae1.700, ae1.710"])


async def test_a_table_leads_with_what_was_compared_and_ends_with_what_all_rows_share(plans):
    filters = [where("status", "active"), where("cf_warranty_ends", "2027-01-01", op="lt")]
    titles = list((await plans.run(Fetch(type=DEVICE, filters=filters))).rows[0].cells)

    assert (titles[:2], titles[-1]) == (["Name", "Warranty ends"], "Status")


async def test_namesakes_are_told_apart(plans):
    reply = await plans.run(Fetch(type=DEVICE, filters=[where("role", "UPS")]))

    assert reply.headline == "2 UPS devices: ups-01 (Montréal) and ups-01 (Malmö)."
    assert menu(reply, "Details") == ["ups-01 (Montréal)", "ups-01 (Malmö)"]


async def test_narrow_down_offers_the_values_of_the_whole_result(plans):
    first_page = await plans.run(Fetch(type=DEVICE), rows=3)

    assert {"Site: Malmö", "Site: Dublin", "Status: Staged", "Role: UPS"} <= set(menu(first_page, "Narrow down"))
    assert (await plans.press(first_page, "Site: Malmö")).total == 10


async def test_too_many_values_to_offer_are_one_entry_away(plans):
    interfaces = await plans.run(Fetch(type=INTERFACE), rows=3)
    by_type = await plans.press(interfaces, "Type…")

    assert names(await plans.press(by_type, "Link Aggregation Group (LAG)")) == [
        "dub-tor-1 Port-channel1",
        f"{PE1} ae1",
    ]
