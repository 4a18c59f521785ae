import pytest

from orchestration.errors import Forbidden, TooManyRows
from orchestration.reports.impact.report import IMPACT
from orchestration.reports.weak_spots.report import WEAK_SPOTS
from orchestration.steps import named_objects
from tests.reports.edited_sample import column, everything_in, forbid, hide_device, item, labels

DEVICE, INTERFACE, POWER_PORT = "dcim.device", "dcim.interface", "dcim.powerport"
CIRCUIT, TERMINATION = "circuits.circuit", "circuits.circuittermination"
PLANNED = {"value": "planned", "label": "Planned"}


def whys(reply):
    return dict(zip(column(reply, "Name"), column(reply, "Why"), strict=True))


def counts(reply):
    return {name: cell.text for name, cell in reply.sections[0].facts.items()}


def nested(record):
    return {field: record[field] for field in ("id", "url", "display", "name", "device") if field in record}


def by_id(recording, object_type, number):
    return next(one for one in recording.objects[object_type] if one["id"] == number)


def circuit(recording, cid):
    return next(one for one in recording.objects[CIRCUIT] if one["cid"] == cid)


def end_of(recording, cid, site):
    ends = (one for one in recording.objects[TERMINATION] if one["circuit"]["cid"] == cid)
    return next(end for end in ends if end["termination"]["name"] == site)


def replug(port, far):
    port["link_peers"] = port["connected_endpoints"] = [nested(far)]
    far.update(cable=port["cable"], link_peers=[nested(port)], connected_endpoints=[nested(port)])


def unplug(*ports):
    for port in ports:
        port.update(cable=None, link_peers=[], connected_endpoints=None)


def plant_power_faults(recording):
    """ams-db-01 has both cords on ams-pdu-03, both feeds of R103 are on one panel, and chi-pdu-02 has no feed."""
    spare = next(
        one
        for one in recording.objects["dcim.poweroutlet"]
        if one["device"]["name"] == "ams-pdu-03" and not one["cable"]
    )
    replug(item(recording, POWER_PORT, "PSU2", "ams-db-01"), spare)
    first, second = (item(recording, "dcim.powerfeed", name) for name in ("R103-A", "R103-B"))
    second["power_panel"] = first["power_panel"]
    unplug(*(one for one in recording.objects[POWER_PORT] if one["device"]["name"] == "chi-pdu-02"))


def plant_link_faults(recording):
    """ams-esx-01 has both links on ams-leaf-01. Two links have MTUs that differ, one of them by way of a LAG."""
    replug(item(recording, INTERFACE, "eno2", "ams-esx-01"), item(recording, INTERFACE, "Ethernet10", "ams-leaf-01"))
    unplug(item(recording, INTERFACE, "Ethernet1", "ams-leaf-02"))
    for name, device, mtu in (
        ("Ethernet25", "ams-leaf-01", 9214),
        ("Ethernet1", "ams-spine-01", 1500),
        ("eno1", "ams-esx-02", 9000),
        ("ae1", "pe1.dub.halyard.example", 9192),
        ("TenGigabitEthernet1/1/1", "dub-tor-1", 1500),
        ("TenGigabitEthernet2/1/1", "dub-tor-2", 9192),
    ):
        item(recording, INTERFACE, name, device)["mtu"] = mtu


def plant_circuit_faults(recording):
    """Malmö's second circuit is planned, Amsterdam's are all one carrier's, and two ends lose their cables."""
    circuit(recording, "KF-EPL-3310")["status"] = PLANNED
    for cid in ("KF-WAVE-2208", "BF-IPT-7730"):
        circuit(recording, cid)["provider"] = circuit(recording, "NL-IPT-10041")["provider"]
    unplug(end_of(recording, "NL-WAN-20115", "Montréal"))
    by_id(recording, "dcim.cable", end_of(recording, "BF-IPT-7731", "Chicago")["cable"]["id"])["status"] = PLANNED


def plant_serials(recording):
    item(recording, DEVICE, "chi-leaf-01")["serial"] = item(recording, DEVICE, "ams-leaf-05")["serial"].lower()
    item(recording, DEVICE, "ams-fw-01")["serial"] = item(recording, DEVICE, "ams-fw-02")["serial"] = "N/A"


async def test_cords_are_followed_to_the_pdu_or_panel_that_they_share(on_edited):
    reports = await on_edited(plant_power_faults)
    reply = await reports.run(WEAK_SPOTS, check="shared_power")
    unknown = await reports.run(WEAK_SPOTS, check="shared_power", unknown=True)
    either = await reports.run(WEAK_SPOTS, check="no_redundant_power", hosts=True)

    in_r103 = {"ams-leaf-03", "ams-leaf-04", "ams-esx-03", "ams-esx-04", "ams-db-02", "ams-nas-01"}
    assert labels(reply) == {"ams-db-01", *in_r103}
    assert whys(reply)["ams-db-01"].startswith("all on ams-pdu-03")
    assert whys(reply)["ams-db-02"].startswith("all on panel AMS-PWR-A")
    assert whys(unknown)["chi-esx-01"] == "I can't follow every cord to a feed"
    assert {"ams-db-01", "ams-backup-01"} <= labels(either)
    pdu = await reports.named(DEVICE, name="ams-pdu-03")
    assert labels(await reports.run(IMPACT, pdu, loses="power")) == {"ams-db-01", "ams-backup-01"}


async def test_links_are_judged_through_panels_and_lags(on_edited):
    reports = await on_edited(plant_link_faults)
    homing = await reports.run(WEAK_SPOTS, check="single_homed", hosts=True)
    mtus = await reports.run(WEAK_SPOTS, check="mtu_mismatch")

    assert whys(homing)["ams-esx-01"] == "only eno1 and eno2 to ams-leaf-01"
    assert whys(mtus) == {
        "ams-leaf-01 Ethernet25": "9214 here, 1500 on ams-spine-01 Ethernet1, over panel ams-pp-02 and panel ams-pp-01",
        "dub-tor-1 TenGigabitEthernet1/1/1": "1500 here, 9192 (of ae1) on pe1.dub.halyard.example xe-1/0/1",
    }
    assert mtus.headline.startswith("2 of 4 links have")


async def test_single_homed_devices_are_those_that_a_neighbour_cuts_off(on_sample):
    homing = await on_sample.run(WEAK_SPOTS, on_sample.where(DEVICE), check="single_homed")

    for neighbour in ("ams-leaf-03", "dub-tor-2", "mal-sw-01"):
        impact = await on_sample.run(IMPACT, await on_sample.named(DEVICE, name=neighbour), only=DEVICE)
        direct = {name for name, why in whys(impact).items() if why.startswith("loses") and "keeps" not in why}
        hanging = {name for name, why in whys(homing).items() if f"to {neighbour}" in why}
        assert hanging == direct - {"mal-ap-03", "mal-ap-04"} != set(), neighbour
    assert "ams-oob-01" not in labels(homing)  # its one neighbour hangs on it
    assert "app1.prod.halyard.example (on dub-stack)" in homing.text


async def test_only_circuits_in_service_with_a_usable_link_are_a_fallback(on_edited):
    reports = await on_edited(plant_circuit_faults)
    circuits = await reports.run(WEAK_SPOTS, check="one_circuit")
    carriers = await reports.run(WEAK_SPOTS, check="one_carrier")
    uncabled = await reports.run(WEAK_SPOTS, check="uncabled_circuits")

    assert labels(circuits) == {"Dublin", "Malmö", "Montréal"}
    assert "KF-EPL-3310 is planned" in whys(circuits)["Malmö"]
    assert "Chicago: I find no usable link over BF-IPT-7731" in circuits.text
    assert labels(carriers) == labels(circuits) | {"Amsterdam"}
    assert whys(uncabled) == {
        "BF-IPT-7731": "side A at Chicago has only a planned cable",
        "NL-WAN-20115": "side A at Montréal has no cable",
    }


async def test_a_serial_is_compared_with_all_others_but_a_placeholder_with_none(on_edited):
    reports = await on_edited(plant_serials)
    everywhere = await reports.run(WEAK_SPOTS, check="duplicate_serials")
    in_chicago = await reports.run(
        WEAK_SPOTS, await reports.named("dcim.site", name="Chicago"), check="duplicate_serials"
    )

    assert labels(everywhere) == {"ams-leaf-05", "chi-leaf-01"}
    assert "ams-fw-01 and ams-fw-02: “N/A” is no serial" in everywhere.text
    assert labels(in_chicago) == {"chi-leaf-01"}
    assert whys(in_chicago)["chi-leaf-01"].endswith("as on ams-leaf-05 (Amsterdam)")


async def test_what_is_not_recorded_is_neither_weak_nor_sound(on_sample):
    dublin, lisbon = [await on_sample.named("dcim.site", name=name) for name in ("Dublin", "Lisbon")]
    power = await on_sample.run(WEAK_SPOTS, dublin, check="single_corded")

    assert (power.total, power.headline) == (0, "I can't tell: the records don't say for any of 7 devices.")
    assert (await on_sample.run(WEAK_SPOTS, lisbon)).headline.startswith("I can't tell")


async def test_the_buttons_lead_from_a_site_to_its_hosts_and_back(on_sample):
    chicago = await on_sample.named("dcim.site", name="Chicago")
    hosts = next(one for one in (await on_sample.run(WEAK_SPOTS, chicago)).actions if one.label == "Single-homed hosts")
    reply = await on_sample.run(WEAK_SPOTS, chicago, **hosts.plan.answer.args)
    back = next(one for one in reply.actions if one.label == "All weak spots")

    assert labels(reply) == {"chi-db-01"}
    assert (named_objects(back.plan.steps[0]), back.plan.answer.args) == (chicago.refs, {})


async def test_a_large_scope_gives_the_same_findings_or_a_refusal(on_sample, monkeypatch):
    checks = ("single_corded", "single_homed", "no_console")
    whole = [labels(await on_sample.run(WEAK_SPOTS, check=check)) for check in checks]
    monkeypatch.setattr("orchestration.reports.weak_spots.scope.MOST_SUBJECTS", 10)
    replies = [await on_sample.run(WEAK_SPOTS, check=check) for check in checks]

    assert list(map(labels, replies)) == whole
    assert "No console port is recorded on 59 devices" in replies[2].text

    monkeypatch.setattr("orchestration.reports.weak_spots.scope.MOST_RECORDS", 20)
    with pytest.raises(TooManyRows):
        await on_sample.run(WEAK_SPOTS, check="single_corded")
    overview = counts(await on_sample.run(WEAK_SPOTS))
    assert (overview["Single-corded"][:11], overview["One circuit"]) == ("not checked", "2 of 5")


async def test_what_the_token_cannot_see_is_not_called_missing(on_edited):
    reports = await on_edited(forbid(POWER_PORT), hide_device("ams-leaf-02"))
    with pytest.raises(Forbidden):
        await reports.run(WEAK_SPOTS, check="single_corded")
    overview = await reports.run(WEAK_SPOTS, await reports.named("dcim.rack", name="R102"))
    host = await reports.run(WEAK_SPOTS, await reports.named(DEVICE, name="ams-esx-01"), check="single_homed")

    assert counts(overview)["Single-corded"] == "not checked: this token may not read what it needs"
    assert "I can't tell whether ams-esx-01 is single-homed" in host.headline
    assert "ams-leaf-02" not in everything_in(host)


@pytest.mark.lab
async def test_the_overview_of_a_real_netbox(on_lab):
    overview = counts(await on_lab.run(WEAK_SPOTS, await on_lab.named("dcim.site", name="Zürich DC1")))

    assert overview["Single-corded"] == "7 of 7"
    assert overview["Single-homed hosts"] == "1 of 3"
    assert overview["One circuit"] == "1 of 1"
