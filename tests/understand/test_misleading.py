"""Sentences and threads that invite a plausible wrong answer. The true ones come from the tables in scripts/sample.

Those whose answer depends on the date are in plans.txt.
"""

import pytest

from tests.truth import Truth, numbered

pytestmark = pytest.mark.asyncio(loop_scope="module")

MONTREALS_UPS = Truth(headline=["Montréal", "EA19120F69"], never=["EAF4F4439C"])
# The third place is shared by the four with 16 GB.
MOST_MEMORY = ["metrics-01", "billing-01", "payroll-01", *numbered("tracking-api-", 1, 3)]

ANSWERED = {
    "which ip should I use in 10.20.10.0/24": Truth(headline=["free", "10.20.10.2/24"], never=["10.20.10.11/24"]),
    "which ports can I use on ams-leaf-01": Truth(total=20, shows=["Ethernet10"], never=["Ethernet1", "Ethernet25"]),
    "how many access points are running in Malmö": Truth(total=2),
    "how many devices with status ≠ active": Truth(total=5),
    "circuits at both Amsterdam and Chicago": Truth(objects=["KF-WAVE-2208"]),
    "next 3 free vlan ids above 100 in AMS VLANs": Truth(headline=["101", "102", "103"], never=["104"]),
    "where can I put a 50W 2U server in Chicago > Server": Truth(shows=["R201", "2U", "50 W"], never=["50U", "2 W"]),
    "what percentage of devices are in Amsterdam": Truth(headline=["44.8%"]),
    "do we have any switches in stock?": Truth(objects=["ams-leaf-05"]),
    "how many devices are tagged runbook": Truth(kind="not_found", headline=["tag", "runbook"]),
    "which vms have ipv6": Truth(objects=["tracking-web-01"]),
    "how many servers do we have": Truth(total=11),
    "how many leafs": Truth(total=7),
    "which vm has the most ram": Truth(objects=["metrics-01"]),
    "top 3 vms by ram": Truth(objects=MOST_MEMORY),
    "which site has the fewest devices": Truth(groups={"Lisbon": 0}),
    "average ram of vms": Truth(headline=["16,725.33"]),  # 196 GB over 12
    "racks with more than 5 devices": Truth(objects=["R101", "R102", "R103", "R201", "R301", "CAB1"]),
    "prefixes matching 10.20.*.*": Truth(total=7, shows=["10.20.0.0/16", "10.20.255.0/31"], never=["10.21.0.0/16"]),
    "next free ip in Amsterdam > 10.20.10.0/24": Truth(headline=["10.20.10.2/24"]),
    "previous serial of ams-leaf-01": Truth(headline=["ARA2D82CC7"]),
    "when did mal-ap-03 go offline": Truth(total=1, headline=["femke", "mal-ap-03", "Offline"]),
    "ams-esx-01 > how many vms?": Truth(total=2),
    "ams-db-01 > which rack?": Truth(headline=["R102"]),
    "ams-db-01 > which rack? > what model is it?": Truth(headline=["ams-db-01", "PowerEdge R760"]),
    "Chicago > any offline devices?": Truth(objects=[]),
    "ams-leaf-01 > is it under warranty?": Truth(headline=["2029-03-31"]),
    "how many devices are active > how many are offline": Truth(total=2),
    "how many devices in amsterdam > how many are in chicago": Truth(total=12),
    "devices in amsterdam > only juniper > only arista": Truth(total=7),
    "how many leaf switches are active > which ones are not active": Truth(objects=["ams-leaf-05"]),
    "total vcpus of vms > per cluster": Truth(shows=["ams-compute", "46"]),
    "which vm has the most ram > which one has the least ram": Truth(objects=["dns-01", "dns-02", "sandbox-01"]),
    "devices whose warranty ends between January and June 2029": Truth(shows=["2029-01-01", "ams-leaf-01"]),
    "prefixes in the global table": Truth(shows=["10.20.0.0/16"], never=["192.168.50.0/24"]),
    "which vms live in Amsterdam": Truth(total=8),
    "is ams-esx-01 in the same rack as ams-esx-03": Truth(headline=["No"]),
    "next free /26 in 10.20.0.0/16 > and a /23": Truth(headline=["10.20.2.0/23"]),
    "what's on ams-leaf-01 Ethernet25": Truth(headline=["ams-spine-01 Ethernet1"]),
    "ams-leaf-05 is active or not? Please confirm.": Truth(headline=["Inventory"]),
    "devices whose status is anything other than active": Truth(total=5),
    "are there any sites that don't even have devices? which ones": Truth(objects=["Lisbon"]),
    "vlans in amsterdam with no ports": Truth(objects=["Mgmt"]),
    "what is racked in Malmö": Truth(never=numbered("mal-ap-", 1, 4), shows=["mal-sw-01"]),
    "serial of ups-01 > monteral": MONTREALS_UPS,
    "serial of ups-01 > not malmo": MONTREALS_UPS,
    "serial of ups-01 > both": Truth(shows=["EA19120F69", "EAF4F4439C"]),
    "serial of ups-01 > Malmö > no, montreal": MONTREALS_UPS,
    "where can I put a 2U server in R102? > Server > 800 W": Truth(shows=["R102", "2U", "800 W"]),
}


@pytest.mark.parametrize("thread", ANSWERED)
async def test_the_answer_is_true(converse, thread):
    ANSWERED[thread].check(await converse(*thread.split(" > ")))


@pytest.mark.parametrize(
    "thread",
    [
        "how many network devices in amsterdam",
        "how many switch ports in malmo",
        "free switch ports in R102",
        "disks in ams-nas-01",
        "total storage in amsterdam",
        "dell racks",
        "which hosts have the most ram",
        "offline and unracked devices",
        "which devices are offline and which have no rack",
        "which clusters host active and offline vms",
        "which patch panels have free ports",
        "which switches have ten free ports",
        "which sites have switches in all racks",
        "which device roles do we have everywhere",
        "which switches have empty slots",
        "devices with a warranty",
        "payroll-01 host ip",
        "host on ams-leaf-01 Ethernet1",
        "outlets for ams-db-01",
        "which devices have warranty in January 2028",
        "which manufacturers do we have outside Amsterdam",
        "how many Juniper models do we own",
        "a full inventory of Chicago",
        "which tenants have sites in EMEA but not in Americas",
        "what is deployed in Amsterdam",
        "how many racks have more than 8 devices > and how many have more than 3 devices",
        "how many devices in Amsterdam > how many are Juniper > and how many are firewalls",
        "which pdu powers ams-db-01 > what breaks if that pdu trips",
        "what did femke change > and not by femke",
        "prefixes in 10.21.0.0/16 > and in Amsterdam",
        "ams-leaf-01 Ethernet1 > serial of that server",
        "how many vms in Amsterdam, running or not",
        "could you pull the Amsterdam vms up",
        "serial of the firewall down in Chicago",
        "how many ATM circuits have we got",
        "which vms are on ams-pdu-03",
        "ams-db-01 > are the Chicago devices all in the same rack",
        "vms in chi-compute > which site has the most vms",
        "vms in chi-compute > vms starting with payroll",
        "which device is in rack R102 slot 6",
        "passive devices in Amsterdam",
        "which ports are open on 10.20.0.19",
        "list our vms down in Chicago",
        "changes in the last 30 days > only before yesterday",
        "are all leaf switches active > how many are there",
        "how many amps does R101-A use right now",
        "what happens if each leaf switch fails",
        "how many devices are active > how many of those are offline",
        "racks in amsterdam > how many racks are there in NetBox",
        "firewalls > how many interfaces are cabled",
        "is ams-db-01 connected to ams-leaf-01 > and ams-leaf-02",
        "is ams-leaf-01 in amsterdam > what about chicago",
        "next free ip in 10.20.10.0/24 > and the next one",
    ],
)
async def test_what_could_well_mean_something_else_is_not_answered(converse, thread):
    reply = await converse(*thread.split(" > "))

    assert reply.kind == "unsure", reply.text


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("how many devices can rack R102 hold", "hold"),
        ("how many devices are being installed", "being"),
        ("how many devices in the US?", "US"),
        ("how many devices out of Amsterdam", "out"),
        ("list the switches in Amsterdam. I want the oldest.", "oldest"),
        ("what was affected by ams-pdu-03 last week", "last week"),
        ("which arista switches would you retire first?", "retire"),
        ("what is 802.1Q", "802.1Q"),
    ],
)
async def test_the_word_that_changes_the_question_is_owned_up_to(converse, question, word):
    reply = await converse(question)

    assert (reply.kind, word in reply.headline) == ("unsure", True), reply.text


async def test_a_deep_nest_of_clauses_is_given_up(converse):
    reply = await converse("devices " + "in racks with devices " * 25)

    assert (reply.kind, "more than I can read" in reply.headline) == ("unsure", True)


async def test_descending_order_starts_with_the_highest(converse):
    reply = await converse("vms by ram descending")

    assert [row.object.label for row in reply.rows[:2]] == MOST_MEMORY[:2]
