import pytest

from orchestration.errors import NotFound
from orchestration.reports.cabling.cable_paths import ENDPOINTS, CableMap
from orchestration.reports.cabling.neighbours import NEIGHBOURS
from orchestration.reports.cabling.trace import TRACE
from orchestration.reports.kit.reader import Reader
from tests.reports.edited_sample import column, everything_in, forbid, hide_device


async def trace(reports, device, name, object_type="dcim.interface"):
    return await reports.run(TRACE, await reports.named(object_type, device=device, name=name))


async def neighbours(reports, name, **args):
    return await reports.run(NEIGHBOURS, await reports.named("dcim.device", name=name), **args)


async def assert_paths_equal_netboxs(reports, object_type, **params):
    netbox = (await reports.turn()).netbox
    cable_map = CableMap(Reader(netbox))
    ports = await cable_map.find(object_type, reports.where(object_type, cabled="true", **params).params)
    assert ports
    for path in await cable_map.paths(ports):
        segments = await netbox.trace(*path.origin.key)
        theirs = [
            (cable_map.keys_of(near), cable["id"], cable_map.keys_of(far)) for near, cable, far in segments if cable
        ]
        ours = [([n.key for n in hop.near], hop.cable.id, [n.key for n in hop.far]) for hop in path.hops]
        assert (ours, path.has_gap) == (theirs, False), path.origin.name


@pytest.mark.parametrize("object_type", ENDPOINTS)
async def test_every_path_in_the_sample_equals_netboxs_own_trace(on_sample, object_type):
    await assert_paths_equal_netboxs(on_sample, object_type)


@pytest.mark.lab
async def test_paths_through_the_labs_panels_and_circuits_equal_netboxs_own_trace(on_lab):
    await assert_paths_equal_netboxs(on_lab, "dcim.interface", device=["ncsu-coreswitch2", "dmi01-akron-rtr01"])


async def test_the_far_end_comes_first_and_the_panels_are_hops(on_sample):
    reply = await trace(on_sample, "ams-leaf-01", "Ethernet25")
    assert reply.headline.startswith("ams-spine-01 Ethernet1 is the far end of ams-leaf-01 Ethernet25, through panel")
    assert column(reply, "To") == ["ams-pp-02 Front 1", "ams-pp-01 MPO1", "ams-spine-01 Ethernet1"]
    assert reply.subjects[0].label == "ams-spine-01"


@pytest.mark.parametrize(
    ("device", "port", "words"),
    [
        ("ams-leaf-01", "Ethernet10", "has no cable"),
        ("ams-leaf-03", "Ethernet24", "no recorded far end: its path is incomplete and stops at panel port ams-pp-01"),
        ("chi-edge-01", "xe-0/1/0", "BF-IPT-7731 (Bluefin Networks), whose other side is not recorded"),
        ("chi-leaf-01", "Ethernet26", "no single far end: its path splits at panel port chi-pp-01 MPO1"),
        ("ams-edge-01", "xe-0/1/0", "Provider network Northlight Backbone is the far end"),
        ("ams-esx-04", "eno2", "is planned"),
    ],
)
async def test_each_kind_of_path_is_told_apart(on_sample, device, port, words):
    assert words in (await trace(on_sample, device, port)).headline


async def test_a_circuit_names_the_device_and_port_at_each_side(on_sample):
    reply = await on_sample.run(TRACE, await on_sample.named("circuits.circuit", cid="KF-WAVE-2208"))
    assert "ams-edge-01 xe-0/1/1 at Amsterdam to chi-edge-01 xe-0/1/1 at Chicago" in reply.headline


async def test_a_patch_cable_is_followed_beyond_its_panel(on_sample):
    [port] = await on_sample.objects("dcim.interface", "cable", device="ams-leaf-01", name="Ethernet25")
    reply = await on_sample.run(TRACE, await on_sample.named("dcim.cable", id=port["cable"]["id"]))
    assert "Ethernet25 to panel port ams-pp-02 Front 1 (on to ams-spine-01 Ethernet1)" in reply.headline


async def test_a_trunk_lists_each_link_in_it_once(on_sample):
    reply = await trace(on_sample, "ams-pp-01", "MPO2", "dcim.rearport")
    assert sorted(column(reply, "Path")) == ["complete"] * 4 + ["incomplete"]


async def test_many_ports_take_a_few_requests(on_sample):
    reply = await on_sample.run(TRACE, on_sample.where("dcim.interface", cabled="true"))
    assert reply.total == len(reply.rows) > 100
    assert on_sample.netbox.calls < 20


async def test_no_matching_port_is_not_found(on_sample):
    with pytest.raises(NotFound):
        await on_sample.run(TRACE, on_sample.where("dcim.interface", name="no-such-port"))


async def test_neighbours_are_far_ends_and_can_be_narrowed(on_sample):
    network = await neighbours(on_sample, "ams-leaf-02", medium="network")
    assert "ams-spine-01" in network.headline
    assert "ams-pp" not in network.headline + "".join(column(network, "Far end"))
    assert column(await neighbours(on_sample, "ams-edge-01", medium="console"), "Far end") == ["ams-con-01 Port 1"]
    assert "powered by ams-pdu-03 and ams-pdu-04" in (await neighbours(on_sample, "ams-db-01")).headline
    [spine] = await on_sample.objects("dcim.device", "name", name="ams-spine-02")
    assert column(await neighbours(on_sample, "ams-leaf-02", peer=spine["id"]), "Port") == ["Ethernet26"]
    assert "no direct link" in (await neighbours(on_sample, "chi-db-01", peer=spine["id"])).headline


async def test_neighbours_can_be_the_far_devices_of_some_roles(on_sample):
    [spine] = await on_sample.objects("dcim.devicerole", "name", name="Spine Switch")
    reply = await neighbours(on_sample, "ams-leaf-02", devices=True, roles=[spine["id"]])
    assert ([row.object.label for row in reply.rows], reply.total) == (["ams-spine-01", "ams-spine-02"], 2)
    assert column(reply, "Linked to") == ["ams-leaf-02 Ethernet25", "ams-leaf-02 Ethernet26"]
    assert "ams-esx-01" not in reply.headline
    none = await neighbours(on_sample, "chi-db-01", devices=True, roles=[spine["id"]])
    assert (none.total, none.headline) == (0, "NetBox records no links to such a device from chi-db-01.")


async def test_a_panels_neighbours_are_the_links_through_it(on_sample):
    assert (await neighbours(on_sample, "ams-pp-02")).total == 4


async def test_a_hidden_far_end_stays_unseen(on_edited):
    reports = await on_edited(hide_device("ams-spine-01"))
    for reply in (await trace(reports, "ams-leaf-01", "Ethernet25"), await neighbours(reports, "ams-leaf-01")):
        assert "ams-spine-01" not in everything_in(reply)
        assert "this token can't see" in everything_in(reply)


async def test_hidden_panels_and_cables_stay_unseen_but_the_far_end_is_given(on_edited):
    reports = await on_edited(forbid("dcim.frontport", "dcim.rearport", "dcim.cable"))
    reply = await trace(reports, "ams-leaf-01", "Ethernet25")
    assert reply.headline.startswith("Partial answer")
    assert "ams-spine-01 Ethernet1 is the far end" in reply.headline
    assert "ams-pp" not in everything_in(reply)
    assert "C10" not in everything_in(reply)


async def test_a_circuits_ports_are_found_without_the_right_to_its_terminations(on_edited):
    reports = await on_edited(forbid("circuits.circuittermination"))
    reply = await reports.run(TRACE, await reports.named("circuits.circuit", cid="KF-WAVE-2208"))
    assert "ams-edge-01 xe-0/1/1 at Amsterdam to chi-edge-01 xe-0/1/1 at Chicago" in reply.headline


async def test_a_token_learns_its_circuit_but_not_a_forbidden_network_or_pdu(on_edited):
    circuit_ends = ("circuits.circuittermination", "circuits.providernetwork")
    reports = await on_edited(forbid(*circuit_ends, "dcim.powerport", "dcim.poweroutlet"))
    reply = await neighbours(reports, "mtl-edge-01")
    assert "mtl-sw-01" in reply.headline
    assert "NL-WAN-20115" in reply.headline
    assert "Northlight Backbone" not in everything_in(reply)
    assert "ups-01" not in everything_in(reply)
    assert any("may not read" in note for note in reply.notes)


@pytest.mark.lab
async def test_one_tenants_token_learns_its_circuit_but_not_the_providers_network(on_one_tenant):
    reply = await neighbours(on_one_tenant, "dmi01-akron-rtr01")
    assert "dmi01-akron-sw01" in reply.headline
    assert "KKDG4923" in reply.headline
    assert "MPLS" not in everything_in(reply)
    assert "pdu01" not in everything_in(reply)
    assert any("may not read" in note for note in reply.notes)
