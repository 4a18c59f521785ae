"""Cases that the sample lacks, built in the lab's large estate and removed again."""

import pytest

from orchestration.errors import TooManyRows
from orchestration.reports.cabling.trace import TRACE
from orchestration.reports.history.changes import CHANGES
from orchestration.reports.impact.report import IMPACT
from orchestration.reports.records.summary import SUMMARY
from orchestration.settings import Settings
from tests.lab_builder import building
from tests.reports.edited_sample import column, labels

pytestmark = pytest.mark.lab
DEVICE = "dcim.device"


def build(lab):
    tag = lab.tag
    unique = {"name": tag, "slug": tag}
    [site], [role], [maker] = (lab.add(f"dcim/{kind}", unique) for kind in ("sites", "device-roles", "manufacturers"))
    roles = ({"model": f"{tag}{role}", "slug": f"{tag}{role}", "subdevice_role": role} for role in ("parent", "child"))
    parent, child = lab.add("dcim/device-types", *roles, manufacturer=maker, u_height=0)
    names = (f"{tag}-{name}" for name in ("switch", "host", "left", "right", "pdu"))
    switch, host, left, right, pdu = lab.named("dcim/devices", *names, site=site, role=role, device_type=parent)
    [blade] = lab.named("dcim/devices", f"{tag}-blade", site=site, role=role, device_type=child)
    lab.named("dcim/device-bays", "bay", device=host, installed_device=blade)

    # A LAG's two members cross a trunk that swaps strands, which only NetBox's cable profile records.
    [lag] = lab.named("dcim/interfaces", "Po1", device=switch, type="lag")
    members = lab.named("dcim/interfaces", "e1", "e2", device=switch, type="1000base-t", lag=lag)
    far = lab.named("dcim/interfaces", "f1", "f2", device=host, type="1000base-t")
    rears = []
    for panel, ports, positions in ((left, members, ((0, 1), (0, 3))), (right, far, ((0, 1), (1, 1)))):
        rears.append(lab.named("dcim/rear-ports", "r1", "r2", device=panel, type="mpo", positions=4))
        fronts = (
            {
                "name": f"p{number}",
                "rear_ports": [{"position": 1, "rear_port": rears[-1][rear], "rear_port_position": at}],
            }
            for number, (rear, at) in enumerate(positions)
        )
        for port, front in zip(ports, lab.add("dcim/front-ports", *fronts, device=panel, type="lc"), strict=True):
            lab.cable("interface", [port], "frontport", [front])
    lab.cable("rearport", rears[0], "rearport", rears[1], profile="trunk-2c4p-shuffle")

    # A PDU with two inlets, each with an outlet of its own.
    [panel] = lab.named("dcim/power-panels", tag, site=site)
    feeds = lab.named("dcim/power-feeds", f"{tag}-a", f"{tag}-b", power_panel=panel)
    inlets = lab.named("dcim/power-ports", "in-a", "in-b", device=pdu)
    outlets = lab.add("dcim/power-outlets", *({"name": f"o{one}", "power_port": one} for one in inlets), device=pdu)
    supplies = lab.add("dcim/power-ports", {"device": host}, {"device": switch}, name="psu")
    for feed, inlet, outlet, supply in zip(feeds, inlets, outlets, supplies, strict=True):
        lab.cable("powerfeed", [feed], "powerport", [inlet])
        lab.cable("poweroutlet", [outlet], "powerport", [supply])

    [prefix] = lab.add("ipam/prefixes", {"prefix": "203.0.113.248/30", "description": tag})
    lab.client.patch(f"ipam/prefixes/{prefix}/", json={"scope_type": "dcim.site", "scope_id": site}).raise_for_status()


@pytest.fixture(scope="module")
def tag(lab):
    with building(lab) as builder:
        build(builder)
        yield builder.tag


@pytest.fixture
async def on_large(open_reports, lab, tmp_path_factory):
    shared = tmp_path_factory.getbasetemp() / "large-estate"  # so that the schema is loaded once
    return await open_reports(
        Settings(netbox_url=lab["LAB_LARGE_URL"], netbox_token=lab["NETBOX_TOKEN"], state_dir=shared)
    )


async def test_a_trunk_that_swaps_strands_is_traced_as_netbox_traces_it(on_large, tag):
    reply = await on_large.run(TRACE, await on_large.named("dcim.interface", device=f"{tag}-switch", name="e2"))
    assert reply.headline.startswith(f"{tag}-host f2 is the far end")
    assert column(reply, "To") == [f"{tag}-left p1", f"{tag}-right r2", f"{tag}-host f2"]


async def test_a_lag_is_traced_by_its_members(on_large, tag):
    reply = await on_large.run(TRACE, await on_large.named("dcim.interface", device=f"{tag}-switch", name="Po1"))
    assert column(reply, "Far end") == [f"{tag}-host f1", f"{tag}-host f2"]


async def test_a_panel_behind_a_swapping_trunk_takes_every_link_with_it(on_large, tag):
    panel = await on_large.named(DEVICE, name=f"{tag}-right")
    cut_off = {f"{tag}-switch", f"{tag}-host", f"{tag}-blade"}  # the blade has only its chassis's cables
    assert labels(await on_large.run(IMPACT, panel, loses="network")) == cut_off


async def test_one_inlet_of_a_pdu_takes_its_own_outlets_and_a_chassis_its_blades(on_large, tag):
    feed = await on_large.named("dcim.powerfeed", name=f"{tag}-a")
    assert labels(await on_large.run(IMPACT, feed, loses="power")) == {f"{tag}-host", f"{tag}-blade"}


async def test_a_scope_in_a_snapshot_is_shown_by_name(on_large, tag):
    reply = await on_large.run(CHANGES, await on_large.named("dcim.site", name=tag), field="scope")
    assert column(reply, "Change") == [f"scope: (none) → {tag}"]


async def test_a_tenant_with_50000_devices_is_summarised_and_its_changes_refused(on_large):
    [device] = await on_large.objects(DEVICE, "tenant", name="st0001-sw01")
    tenant = await on_large.named("tenancy.tenant", id=device["tenant"]["id"])
    assert "50,000 devices" in (await on_large.run(SUMMARY, tenant)).headline
    with pytest.raises(TooManyRows):
        await on_large.run(CHANGES, tenant)
