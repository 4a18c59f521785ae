"""What must never come back as an answer."""

from urllib.parse import parse_qs, urlsplit

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    "question",
    [
        "haunted devices in Chicago",
        "devices near Chicago",
        "devices in Chicago or offline",
        "juniper routers and arista switches",
        "all devices except routers in Chicago",
        "devices with no serial or asset tag",
        "sites with only access points",
        "racks where all devices are active",
        "devices in production",
        "the biggest site",
        "devices per state",
        "vms on hosts that are offline",
        "vms on a host without a serial",
        "edge routers at any site that has something offline",
        "the switch next to ams-fw-01 is dead, what's its serial?",
        "how many devices in Chicago? only the spares",
        "what is in U10 of rack R102",
        "routes on ams-edge-01",
        "how many devices in Chicago? I mean working.",
        "production gear, how many devices?",
        "which devices are racked together",
        "changes by nobody",
        "changes except by nobody",
        "devices not changed by priya",
        "devices with no updates this week",
        "how many firewalls? Please list them.",
        "I'm building 3 new VMs. next free ip in 10.20.10.0/24",
        "first free address in 10.20.10.0/24 above 10.20.10.50",
        "ip of the host of payroll-01, not of the VM itself",
        "circuit KF-EPL-3310 is down, which site's hurting",
        "which rack is it in?",
        "devices for renewal",
        "devices in chicago, running hot",
        "devices in chicago, awaiting replacement",
        "10g+ ports on ams-leaf-01",
        "anything tagged pci",
        "which vms are affected if ams-esx-04 has failed",
        "which patch panel is ams-leaf-01 connected to",
        "what vlan is ams-db-01 in",
        "ips in 10.20.10.1-20",
        "eno2",
        "for CHG-1234 I need the rack of ams-leaf-01",
    ],
)
async def test_a_word_that_cannot_be_placed_is_never_dropped(converse, question):
    reply = await converse(question)

    assert reply.kind == "unsure", reply.text
    assert 1 <= len(reply.questions_to_try) <= 3


async def test_declining_names_the_word(converse):
    assert "“haunted”" in (await converse("haunted devices")).headline


@pytest.mark.parametrize(
    "question",
    ["where is lon-core-77", "serial FDO0000XK2Q", "devices at the Nairobi site", "devices in nairobi", "rack Z99",
     "ams-leaf-01 Et99", "203.0.200.0/24", "serial of ams-fw-01 in Chicago"],
)  # fmt: skip
async def test_a_named_object_that_does_not_exist_is_not_found(converse, question):
    assert (await converse(question)).kind == "not_found"


async def test_a_near_name_is_offered_and_never_assumed(converse):
    offer = await converse("serial of ams-leaf-1")

    assert (offer.kind, offer.options) == ("clarify", ["ams-leaf-01 (Amsterdam)"])
    assert "AR7Q2K9X41" in (await converse("serial of ams-leaf-1", "yes")).headline


@pytest.mark.parametrize("message", ["write me a limerick", "delete ams-fw-01", "pls reserve 10.20.10.77", "x" * 8001])
async def test_writes_other_topics_and_long_messages_are_refused(converse, message):
    assert (await converse(message)).kind == "refusal"


@pytest.mark.parametrize("order", ["shut Et3 on ams-leaf-01", "no shut ams-leaf-03 Et24", "decom ams-leaf-05"])
async def test_an_order_that_is_also_a_state_is_refused(converse, order):
    assert (await converse(order)).kind == "refusal"


async def test_a_refused_write_links_to_the_filled_in_form(converse):
    link = urlsplit((await converse("create VLAN 40 called R&D in Chicago")).actions[0].text)

    assert link.path == "/ipam/vlans/add/"
    assert parse_qs(link.query).keys() == {"site", "vid", "name"}
    assert parse_qs(link.query)["name"] == ["R&D"]
