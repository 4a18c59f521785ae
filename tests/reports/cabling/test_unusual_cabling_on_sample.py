"""The cases of test_unusual_cabling.py, made by editing the sample, so that they need no NetBox."""

from orchestration.reports.cabling.trace import TRACE
from orchestration.reports.impact.report import IMPACT
from tests.reports.edited_sample import column, item, labels

INTERFACE, FRONT_PORT = "dcim.interface", "dcim.frontport"


def nested(record):
    return {field: record[field] for field in ("id", "url", "display", "name", "device") if field in record}


def swap_strands(recording):
    """The trunk from ams-pp-02 crosses strands 1 and 5, and ams-pp-01 is mapped to match. No far end changes."""
    swapped = {1: 5, 5: 1}
    for mapping in item(recording, "dcim.rearport", "MPO1", "ams-pp-01")["front_ports"]:
        mapping["position"] = swapped.get(mapping["position"], mapping["position"])
    for old, new in swapped.items():
        item(recording, FRONT_PORT, f"Front {old}", "ams-pp-01")["rear_ports"][0]["rear_port_position"] = new


def bundle_uplinks(recording):
    """The uncabled Ethernet10 of ams-leaf-01 becomes a LAG of its two uplinks."""
    lag = item(recording, INTERFACE, "Ethernet10", "ams-leaf-01")
    lag.update(name="Po1", display="Po1", type={"value": "lag", "label": "Link Aggregation Group (LAG)"})
    for name in ("Ethernet25", "Ethernet26"):
        item(recording, INTERFACE, name, "ams-leaf-01")["lag"] = nested(lag)


def merge_pdus(recording):
    """ams-pdu-03 takes over the inlet and the outlets of ams-pdu-04, and so has two inlets."""
    pdu = nested(item(recording, "dcim.device", "ams-pdu-03"))
    for object_type in ("dcim.powerport", "dcim.poweroutlet", "dcim.powerfeed"):
        for port in recording.objects[object_type]:
            for mention in (port, *port["link_peers"], *(port["connected_endpoints"] or ())):
                if mention.get("device", {}).get("name") == "ams-pdu-04":
                    mention["device"] = pdu


async def test_a_trunk_that_swaps_strands_is_traced_as_netbox_traces_it(on_edited):
    reports = await on_edited(swap_strands)
    reply = await reports.run(TRACE, await reports.named(INTERFACE, device="ams-leaf-01", name="Ethernet25"))

    assert reply.headline.startswith("ams-spine-01 Ethernet1 is the far end")
    assert column(reply, "To") == ["ams-pp-02 Front 1", "ams-pp-01 MPO1", "ams-spine-01 Ethernet1"]


async def test_a_panel_port_behind_a_swapping_trunk_takes_both_ends_of_its_link(on_edited):
    reports = await on_edited(swap_strands)
    port = await reports.named(FRONT_PORT, device="ams-pp-02", name="Front 1")

    assert labels(await reports.run(IMPACT, port)) == {"ams-leaf-01", "ams-spine-01"}


async def test_a_lag_is_traced_by_its_members(on_edited):
    reports = await on_edited(bundle_uplinks)
    reply = await reports.run(TRACE, await reports.named(INTERFACE, device="ams-leaf-01", name="Po1"))

    assert column(reply, "Far end") == ["ams-spine-01 Ethernet1", "ams-spine-02 Ethernet1"]


async def test_one_inlet_of_a_pdu_takes_its_own_outlets(on_edited):
    reports = await on_edited(merge_pdus)
    first, second = [await reports.named("dcim.powerfeed", name=name) for name in ("R102-A", "R102-B")]

    # ams-backup-01 has one supply, on an outlet of the first inlet.
    assert labels(await reports.run(IMPACT, first, loses="power")) == {"ams-backup-01"}
    assert labels(await reports.run(IMPACT, second, loses="power")) == set()
