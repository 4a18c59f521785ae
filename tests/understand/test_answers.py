"""Questions against figures that docs/sample.md states."""

import re

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")


def names(reply):
    return {row.object.label for row in reply.rows}


@pytest.mark.parametrize(
    ("question", "total"),
    [
        ("how many devices?", 67),
        ("HOW MANY   DEVICES IN MONTREAL", 8),
        ("how many devices in malmo or montréal", 18),
        ("devices in EMEA", 47),
        ("how many devices outside amsterdam", 37),
        ("how many switches", 17),
        ("switches except in Amsterdam", 9),
        ("devices in Lisbon", 0),
        ("what's inside of rack R101", 11),
        ("how many racks are 12U tall", 1),
        ("hypervisors with no rack at active sites", 1),
        ("List the firewalls. I only need those in Chicago.", 1),
        ("named devices", 66),
        ("everything in Montréal but the access points", 5),
        ("quick sanity check: how many sites do we have", 6),
        ("which sites have firewalls", 2),
        ("how many devices in Malmö and Montréal together", 18),
        ("devices whose status is active", 62),
        ("equipments of Malmö and also of Montréal", 18),
        ("State the number of firewalls, excluding those in Chicago.", 2),
        ("how many vms are running?", 11),
        ("access points that are neither active nor staged", 2),
        ("non-juniper routers", 2),
        ("how many devices in Malmö? skip the access points", 6),
        ("devices matching ams-esx-*", 4),
        ("devices named ups-01", 2),
        ("routers, but only the cisco ones", 2),
        ("whats in malmo rack CAB1", 6),
        ("contents of rack R101", 11),
        ("num devices at chicago + malmo combined", 22),
        ("devices w/ no serial", 4),
        ("how many aps in malmo", 4),
        ("which circuits go to Malmö", 2),
        ("devices that are not cisco routers", 65),
        ("rack mounted devices", 59),  # all but the seven access points and chi-esx-03
        ("shut ports on ams-leaf-03", 1),
        ("doing an audit - how many devices in chicago", 12),
    ],
)
async def test_a_list_or_count_has_the_true_total(converse, question, total):
    assert (await converse(question)).total == total


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which devices are offline?", {"mtl-ap-03", "mal-ap-03"}),
        ("hypervisors without a serial", {"chi-esx-03"}),
        ("hypervisors that aren't in a rack", {"chi-esx-03"}),
        ("sites with no devices", {"Lisbon"}),
        ("sites with offline devices", {"Montréal", "Malmö"}),
        ("empty racks", {"R104"}),
        ("vms on ams-esx-04", {"tracking-api-02", "payroll-01"}),
        ("firewalls other than ams-fw-01", {"ams-fw-02", "chi-fw-01"}),
        # The one offline VM is on an active host, so the status must go to the hosts.
        ("offline vms on active hosts", {"sandbox-01"}),
        ("pci tagged vms", {"billing-01"}),
        ("vlans on ams-leaf-01", {"Hosts", "Apps", "NFS"}),
        ("what's running on ams-esx-04", {"tracking-api-02", "payroll-01"}),
        ("what switch is ams-db-01 on", {"ams-leaf-01", "ams-leaf-02"}),
        ("patching ams-esx-04, which active vms take a hit", {"tracking-api-02", "payroll-01"}),
        ("which offline vms are affected if ams-esx-04 is down", set()),
    ],
)
async def test_a_list_holds_exactly_the_matching_objects(converse, question, expected):
    reply = await converse(question)

    assert (reply.kind, names(reply)) == ("answer", expected)


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("serial of ams-leaf-01", "AR7Q2K9X41"),
        ("`AMS-LEAF-01`’s s/n?\r\n", "AR7Q2K9X41"),
        ("which host is payroll-01 on", "ams-esx-04"),
        ("vendor is asking about serial ar7q2k9x41, which box is that?", "ams-leaf-01"),
        ("circuit id for montreal", "NL-WAN-20115"),
        ("ip of ams-db-01 eno1", "10.20.10.11"),
        ("which rack is the device with ip 10.20.0.11 in", "ams-edge-01"),
        ("is mal-ap-03 active?", "Offline"),
        ("For the weekly report, ams-leaf-01 serial", "AR7Q2K9X41"),
        ("mgmt ip of ams-db-01", "10.20."),
        ("rack of ups-01 in Malmö", "(Malmö)"),
        ("name of vlan 10 in chicago", "Mgmt"),
        ("vlan number on 10.20.10.0/24", "110"),
        ("sticker says AR7Q2K9X41 what am i looking at", "ams-leaf-01"),
        ("ams-leaf-01 isn't responding, what rack is it in", "R102"),
        ("ams-leaf-01 rack/U", "U41"),
        ("ams-leaf-01 serial model rack", "R102"),
        ("what kind of switch is ams-leaf-01", "7020SR"),
        ("what's ams-edge-01 running", "Junos"),
        ("is ams-leaf-01 supposed to be up", "Status"),
        ("when does the warranty on ams-leaf-01 expire", "Warranty ends"),
        ("payroll-01 lives on which hypervisor", "ams-esx-04"),
        ("total vcpus in ams-compute", "8 virtual machines"),
        ("which switch port is ams-db-01 on", "ams-leaf-01"),
        ("what circuit is on ams-edge-01 xe-0/1/0", "NL-IPT-10041"),
        ("whats on feed R102-A", "ams-pdu-03"),
        ("what does ams-pdu-03 power", "ams-db-01"),
        ("about to swap ams-pdu-03 what goes off", "ams-backup-01"),
        ("how full is 10.23.50.100-149", "50 addresses"),
        ("10.23.50.100-10.23.50.149", "IP range"),
        ("next free ip in vlan 10 in chicago", "10.21.0.0/24"),
        ("I need an ip in 10.20.10.0/24", "next free address"),
        ("are all the devices in Chicago active?", "No: 11 of 12"),
        ("is there space in R102", "33U free"),
    ],
)
async def test_the_fact_asked_for_is_in_the_headline(converse, question, fact):
    assert fact in (await converse(question)).headline


async def test_a_fact_of_a_related_object_is_not_taken_from_the_object_itself(converse):
    own, hosts = await converse("ip of payroll-01"), await converse("ip of payroll-01's host")

    assert hosts.headline.split()[-1] == (await converse("ip of ams-esx-04")).headline.split()[-1]
    assert hosts.headline.split()[-1] != own.headline.split()[-1]


async def test_groups_are_qualified_only_where_names_collide(converse):
    groups = (await converse("devices by rack")).groups

    assert {"R101", "CAB1 (Montréal)", "CAB1 (Malmö)", "(none)"} <= groups.keys()
    assert sum(groups.values()) == 67


async def test_a_ranking_names_the_leader(converse):
    assert (await converse("which site has the most devices?")).groups == {"Amsterdam": 30}


async def test_an_answer_shows_its_reading_and_links_to_the_same_objects(converse):
    reply = await converse("offline devices in Malmö")

    assert reply.reading == "devices · status offline · site Malmö"
    assert re.search(r"/dcim/devices/\?site_id=\d+&status=offline$", reply.link)


async def test_addresses_at_a_site_are_found_although_netbox_has_no_such_filter(converse):
    at_sites = [await converse(f"ip addresses at {site}") for site in ("Chicago", "Lisbon")]

    assert "10.20.10.11/24" not in names(at_sites[0])
    assert 0 < at_sites[0].total < 76
    assert at_sites[1].total == 0


@pytest.mark.parametrize(("only", "without"), [("changes by Priya", "by priya"), ("deletions", "deletions")])
async def test_changes_with_an_exception_are_all_the_others(converse, only, without):
    whole, part, rest = await converse("changes"), await converse(only), await converse(f"changes except {without}")

    assert 0 < part.total < whole.total
    assert rest.total == whole.total - part.total
    assert f"except {without}" in rest.reading
