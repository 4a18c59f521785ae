from urllib.parse import parse_qsl, urlsplit

import pytest

from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import NotFound, Refused
from orchestration.reports.capacity.free_units import FREE_UNITS
from orchestration.reports.capacity.utilisation import UTILISATION
from orchestration.reports.placement.hints import next_name
from orchestration.reports.placement.proposal import PLACEMENT
from tests.netbox_forms import form_values


def proposed(reply):
    return {name: cell.text.partition(" — ")[0] for name, cell in reply.sections[0].facts.items()}


async def with_defaults(reports, *subjects, **args):
    """The reply after taking every default, and those defaults."""
    choices, taken = {}, []
    while True:
        try:
            return await reports.run(PLACEMENT, *subjects, choices=choices, **args), taken
        except NeedsChoice as asked:
            assert not asked.question.remember
            choices[asked.question.key] = asked.question.options[0].value
            taken.append(asked.question.options[0].label)


async def amsterdam_server(reports):
    return await reports.named("dcim.site", name="Amsterdam"), await reports.named("dcim.devicerole", name="Server")


async def test_it_asks_for_the_site_first_and_then_only_for_what_is_missing(on_sample):
    _, everything = await with_defaults(on_sample)
    _, nothing = await with_defaults(on_sample, *await amsterdam_server(on_sample), height=2, watts=600)

    assert everything[:3] == ["Amsterdam", "Hypervisor", "1U"]
    assert [label[-2:] for label in everything[3:]] == [" W"]
    assert nothing == []


async def test_the_proposal_has_each_part_and_the_rack_afterwards(on_sample):
    reply = await on_sample.run(PLACEMENT, *await amsterdam_server(on_sample), height=2, watts=600)
    expected = {"Rack": "R103", "Position": "U3–U4", "Name": "ams-db-03", "Management address": "10.20.0.2/24"}

    assert proposed(reply).items() >= expected.items()
    assert proposed(reply)["Switch ports"].count("Ethernet5") == 2
    assert all(" — " in reply.sections[0].facts[name].text for name in expected)
    assert [bar.detail for bar in reply.bars] == [
        "15 of 42 units used, 27U free",
        "2,910 of 5,888 W allocated, 2,978 W free",
        "2,910 of 5,888 W allocated, 2,978 W free",
    ]


async def test_one_feed_must_carry_the_whole_draw_and_each_rack_says_why_not(on_sample):
    reply = await on_sample.run(PLACEMENT, *await amsterdam_server(on_sample), height=2, watts=4000)

    assert reply.headline == "No rack at Amsterdam can take the 2U server at 4,000 W."
    assert [line.partition(":")[0] for line in reply.sections[0].lines[:4]] == ["R101", "R102", "R103", "R104"]
    assert "R104: status Planned." in reply.text


async def test_each_feed_that_it_would_use_is_checked(on_sample):
    subjects = await on_sample.named("dcim.rack", name="R102"), (await amsterdam_server(on_sample))[1]
    too_much, enough = [await on_sample.run(PLACEMENT, *subjects, height=2, watts=watts) for watts in (1000, 484)]

    assert "cannot take" in too_much.headline
    assert "feed R102-A has only 484 W to spare." in too_much.text
    assert [bar.label for bar in enough.bars[1:]] == ["Feed R102-A afterwards", "Feed R102-B afterwards"]


async def test_a_racked_device_with_no_position_is_a_caveat_but_an_upright_pdu_is_none(on_sample):
    rack = await on_sample.named("dcim.rack", name="R103")
    free = await on_sample.run(FREE_UNITS, rack)
    placed = await on_sample.run(PLACEMENT, rack, (await amsterdam_server(on_sample))[1], height=2, watts=100)

    for reply in (free, placed):
        assert "ams-leaf-05 (1U) is racked with no position" in reply.text
    assert "pdu" not in free.text
    site = await on_sample.run(UTILISATION, (await amsterdam_server(on_sample))[0], lead="free")
    assert "ams-leaf-05 (1U, in R103)" in site.text


async def test_what_the_records_cannot_support_is_left_out_and_said_so(on_sample):
    reply, taken = await with_defaults(on_sample, await on_sample.named("dcim.site", name="Montréal"), height=2)
    left_out = [line.partition(":")[0] for line in reply.sections[1].lines]

    assert taken == ["Server"]
    assert {"Name", "Device type", "Power check"} <= set(left_out)
    assert not proposed(reply).keys() & left_out
    assert "name=" not in reply.actions[0].text


async def test_a_site_without_racks_and_a_height_that_contradicts_the_model(on_sample):
    model = await on_sample.named("dcim.devicetype", model="PowerEdge R760")
    with pytest.raises(NotFound, match="no rack at Lisbon"):
        await on_sample.run(PLACEMENT, await on_sample.named("dcim.site", name="Lisbon"))
    with pytest.raises(Refused, match="as 2U"):
        await on_sample.run(PLACEMENT, *await amsterdam_server(on_sample), model, height=1)


@pytest.mark.parametrize(
    ("peers", "others", "name"),
    [
        (["dc1-esx01", "dc1-esx03"], [], "dc1-esx04"),
        (["web9.dc1.example"], [], "web10.dc1.example"),
        (["db-01", "db-02", "backup-07"], ["DB-05"], "db-06"),
        (["dc01-router", "10.0.0.1"], [], ""),
    ],
)
def test_a_name_continues_the_commonest_pattern_past_every_taken_one(peers, others, name):
    assert next_name(peers, [*peers, *others]).value == name


async def test_the_link_to_netboxs_form_carries_the_proposed_values(on_sample):
    reply = await on_sample.run(PLACEMENT, *await amsterdam_server(on_sample), height=2, watts=600)
    link = urlsplit(reply.actions[0].text)
    expected = {"name": "ams-db-03", "face": "front", "position": "3", "status": "planned"}
    for field, kind, params in [
        ("site", "dcim.site", {"name": "Amsterdam"}),
        ("location", "dcim.location", {"name": "Cage 7"}),
        ("rack", "dcim.rack", {"name": "R103"}),
        ("role", "dcim.devicerole", {"name": "Server"}),
        ("device_type", "dcim.devicetype", {"model": "PowerEdge R760"}),
    ]:
        expected[field] = str((await on_sample.named(kind, **params)).refs[0].id)

    assert (link.path, dict(parse_qsl(link.query))) == ("/dcim/devices/add/", expected)


@pytest.mark.lab
async def test_netboxs_own_form_shows_the_proposed_values(on_lab, lab):
    reply, _ = await with_defaults(on_lab, await on_lab.named("dcim.site", slug="zrh1"), height=2, watts=450)
    shown = await form_values(lab, reply.actions[0].text)
    expected = {
        "name": "zrh-esx04",
        "site": "Zürich DC1",
        "location": "Hall A",
        "rack": "A02",
        "face": "Front",
        "position": "U2",
        "status": "Planned",
        "role": "Hypervisor",
        "device_type": "PowerEdge R760",
    }

    assert {name: shown.get(name) for name in expected} == expected
