import subprocess
import sys

from orchestration.reports.topology.questions import PATH, UPLINKS
from tests.reports.edited_sample import column, everything_in, hide_device, item
from tests.reports.topology.fabric import HOST, LEAF, cabled, chain, fabric


async def test_paths_on_the_sample(on_sample, about):
    across = await about(on_sample, PATH, "mtl-ap-01", "chi-db-01")
    assert column(across, "Via")[0] == "panel mtl-pp-01"
    assert "KF-WAVE-2208" in column(across, "Via")[4]
    assert "does not record whether Northlight Backbone carries" in across.text

    # Two hops across the provider's network, and two over recorded circuits and cables.
    own_cabling = await about(on_sample, PATH, "mal-edge-01", "ams-edge-01")
    assert own_cabling.headline.endswith("2 hops, through ams-edge-02.")

    # The management switch joins these in two hops.
    assert "3 hops" in (await about(on_sample, PATH, "ams-edge-01", "ams-leaf-01")).headline
    assert "management port" in (await about(on_sample, PATH, "ams-con-01", "ams-leaf-01")).text

    stacked = await about(on_sample, PATH, "app1.test.halyard.example", "pe1.dub.halyard.example")
    assert stacked.headline.endswith("2 hops, through stack dub-stack.")
    assert "mal-ap-03 is offline" in (await about(on_sample, PATH, "mal-ap-01", "mal-ap-03")).text

    # Both lead to providers, whose networks may well be joined.
    unknown = await about(on_sample, PATH, "pe1.dub.halyard.example", "ams-db-01")
    assert unknown.headline.startswith("I can't tell")
    assert "Curlew Core" in unknown.text


async def test_no_path_is_said_only_after_a_whole_search(on_edited, about):
    through_a_host = cabled({"left": LEAF, "host": HOST, "right": LEAF}, [("left", "host"), ("host", "right")])
    reports = await on_edited(through_a_host, chain(60))

    assert (await about(reports, PATH, "left", "right")).headline == "NetBox records no cabled path from left to right."
    assert (await about(reports, PATH, "sw00", "sw08")).total == 8
    too_far = await about(reports, PATH, "sw00", "sw59")
    assert too_far.headline.startswith("I can't tell")
    assert "limit" in too_far.headline


async def test_equal_paths_are_counted(on_edited, about):
    reply = await about(await on_edited(fabric(4, 4, 1)), PATH, "host00-0", "host02-0")

    assert "15 others are as short" in reply.headline  # two leaves, four spines, two leaves
    assert "spine0, spine1, spine2 or spine3" in reply.text


async def test_a_hidden_device_is_neither_named_nor_taken_for_absent(on_edited, about):
    reply = await about(await on_edited(hide_device("chi-fw-01")), PATH, "chi-db-01", "chi-edge-01")

    assert "I can't tell" in reply.headline
    assert "chi-fw-01" not in everything_in(reply)


async def test_a_path_through_a_failed_device_is_not_called_usable(on_edited, about):
    def fail(recording):
        item(recording, "dcim.device", "chi-fw-01")["status"] = {"value": "failed", "label": "Failed"}

    reply = await about(await on_edited(fail), PATH, "chi-db-01", "chi-edge-01")

    assert reply.headline.startswith("No usable path")
    assert "chi-fw-01 is failed" in reply.text


async def test_uplinks(on_sample, about):
    async def far_ends(name):
        return [end.split()[0] for end in column(await about(on_sample, UPLINKS, name), "Far end")]

    assert await far_ends("ams-spine-01") == ["ams-fw-01"]
    assert await far_ends("mtl-sw-02") == ["mtl-sw-01"]  # of the same role, and nearer to the circuit
    assert await far_ends("mtl-sw-01") == ["mtl-edge-01"]
    assert await far_ends("ams-backup-01") == ["ams-leaf-01"]  # not its management link
    single = await about(on_sample, UPLINKS, "ams-esx-04")
    assert (single.total, "C1044 is planned" in single.text) == (1, True)
    assert (await about(on_sample, UPLINKS, "ams-oob-01")).headline.startswith("I can't tell")


async def test_a_circuit_to_a_lower_role_is_no_uplink(on_edited, about):
    def demote(recording):
        item(recording, "dcim.device", "chi-edge-01")["role"] = item(recording, "dcim.device", LEAF)["role"]

    reply = await about(await on_edited(demote), UPLINKS, "ams-edge-01")

    assert reply.headline == "ams-edge-01 has 1 uplink, to circuit NL-IPT-10041."


def test_the_graph_library_is_not_loaded_at_start():
    check = "import sys, orchestration.reports.catalog; sys.exit('networkx' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
