import pytest

from orchestration.errors import Forbidden, Refused, TooManyRows
from orchestration.reports.cabling.neighbours import NEIGHBOURS
from orchestration.reports.history.changes import CHANGES
from orchestration.reports.impact.report import IMPACT
from orchestration.reports.kit import subjects
from orchestration.reports.records.contacts import CONTACTS
from tests.reports.edited_sample import everything_in, forbid, hide_device, item, labels

DEVICE, VM, CIRCUIT = "dcim.device", "virtualization.virtualmachine", "circuits.circuit"


async def impact(reports, name, object_type=DEVICE, **args):
    field = "cid" if object_type == CIRCUIT else "name"
    return await reports.run(IMPACT, await reports.named(object_type, **{field: name}), **args)


def with_effect(reply, effect):
    return {row.object.label for row in reply.rows if row.cells["Effect"].text == effect}


async def test_losing_the_only_link_is_told_from_losing_one_of_two(on_sample):
    reply = await impact(on_sample, "chi-leaf-01")
    assert with_effect(reply, "cut off, no link left") == {"chi-db-01"}
    assert with_effect(reply, "loses redundancy") == {"chi-esx-01", "chi-esx-02"}
    assert with_effect(reply, "loses a link") == {"chi-fw-01"}  # it is upstream, and relies on no leaf


async def test_a_planned_cable_is_no_fallback_and_the_hosts_vms_follow(on_sample):
    reply = await impact(on_sample, "ams-leaf-03", only=VM)
    assert (labels(reply), reply.total) == ({"payroll-01", "tracking-api-02"}, 2)
    assert "Not counted as a fallback: ams-esx-04 eno2" in reply.text


async def test_a_management_link_is_no_fallback(on_sample):
    assert labels(await impact(on_sample, "ams-leaf-01", only=DEVICE, loses="network")) == {"ams-backup-01"}


async def test_power_is_followed_from_the_feed_through_the_pdu(on_sample):
    reply = await impact(on_sample, "R102-A", "dcim.powerfeed")
    assert with_effect(reply, "goes down") == {"ams-pdu-03", "ams-backup-01"}
    assert "ams-esx-01" in with_effect(reply, "loses redundancy")
    assert "A further power port on ams-backup-01 has no cable recorded" in reply.text


async def test_two_failures_together_take_down_what_survives_either(on_sample):
    both = on_sample.where("dcim.powerfeed", name=["R102-A", "R102-B"])
    reply = await on_sample.run(IMPACT, both, only=VM, loses="power")
    assert labels(reply) == {"billing-01", "dns-01", "tracking-api-01", "tracking-web-01"}


async def test_a_supply_from_a_pdu_that_is_offline_is_no_fallback(on_edited):
    def switch_off(recording):
        item(recording, DEVICE, "ams-pdu-04")["status"] = {"value": "offline", "label": "Offline"}

    assert "ams-esx-01" in with_effect(await impact(await on_edited(switch_off), "ams-pdu-03"), "goes down")


async def test_links_that_lead_only_downstream_do_not_pass_for_redundancy(on_sample):
    reply = await impact(on_sample, "chi-fw-01")
    assert with_effect(reply, "cut off") >= {"chi-leaf-01", "chi-leaf-02", "chi-esx-01", "chi-db-01"}
    assert "5 devices are cut off" in (await impact(on_sample, "chi-fw-01", only=VM)).headline


async def test_a_sites_only_circuit_cuts_it_off_and_one_of_two_does_not(on_sample):
    only = await impact(on_sample, "NL-WAN-20115", CIRCUIT)
    assert "mtl-sw-02" in with_effect(only, "cut off")
    assert all(words in only.text for words in ("Montréal", "Back Office", "Northlight Desk"))
    assert labels(await impact(on_sample, "NL-WAN-20116", CIRCUIT)) == {"mal-edge-01"}


async def test_a_patch_panel_takes_the_links_through_it(on_sample):
    reply = await impact(on_sample, "mtl-pp-01")
    assert with_effect(reply, "cut off, no link left") == {"mtl-ap-01", "mtl-ap-02"}


async def test_a_site_takes_its_devices_vms_and_circuits_in_few_requests(on_sample):
    reply = await impact(on_sample, "Amsterdam", "dcim.site")
    assert len(with_effect(reply, "goes down")) > 30
    assert {"KF-WAVE-2208", "chi-edge-01", "billing-01"} <= labels(reply)
    assert on_sample.netbox.calls < 50


async def test_vms_with_no_recorded_host_are_named_as_unknown(on_edited):
    def unpin(recording):
        item(recording, VM, "tracking-web-01")["device"] = None

    reply = await impact(await on_edited(unpin), "ams-esx-01", only=VM)
    assert labels(reply) == {"tracking-api-01"}
    assert "No host is recorded for tracking-web-01" in reply.text


async def test_a_circuit_with_no_cable_is_called_harmless_only_if_it_is_not_yet_in_place(on_sample, on_edited):
    def activate(recording):
        [circuit] = [one for one in recording.objects[CIRCUIT] if one["cid"] == "NL-WAN-20117"]
        circuit["status"] = {"value": "active", "label": "Active"}

    assert (await impact(on_sample, "NL-WAN-20117", CIRCUIT)).headline.endswith("nothing goes down.")
    reply = await impact(await on_edited(activate), "NL-WAN-20117", CIRCUIT)
    assert reply.headline.endswith("nothing that I can follow goes down.")
    assert "I can't tell what relies on that" in reply.text


@pytest.mark.parametrize(("only", "expected"), [("dcim.site", {"Chicago"}), (CIRCUIT, set())])
async def test_only_gives_just_that_type(on_sample, only, expected):
    assert labels(await impact(on_sample, "chi-leaf-01", only=only)) == expected


async def test_a_type_that_impact_cannot_list_is_refused(on_sample):
    with pytest.raises(Refused, match="I can list the affected devices"):
        await impact(on_sample, "chi-leaf-01", only="dcim.rack")


@pytest.mark.parametrize("report", [IMPACT, NEIGHBOURS, CHANGES, CONTACTS], ids=lambda report: report.name)
async def test_too_many_subjects_are_refused_before_any_work(on_sample, monkeypatch, report):
    monkeypatch.setattr(subjects, "MOST_SUBJECTS", 10)
    with pytest.raises(TooManyRows):
        await on_sample.run(report, on_sample.where(DEVICE, status="active"))
    assert on_sample.netbox.calls == 1


async def test_a_hidden_dependant_stays_unseen(on_edited):
    reply = await impact(await on_edited(hide_device("chi-db-01")), "chi-leaf-01")
    assert "chi-db-01" not in everything_in(reply)
    assert all(words in reply.text for words in ("can't name the far end", "chi-leaf-01 Ethernet3", "token can see"))


async def test_forbidden_vms_are_not_passed_off_as_none(on_edited):
    reports = await on_edited(forbid(VM, "tenancy.contactassignment"))
    with pytest.raises(Forbidden):
        await impact(reports, "ams-esx-01", only=VM)
    reply = await impact(reports, "ams-esx-01")
    assert "ams-leaf-01" in labels(reply)
    assert reply.headline.startswith("Partial answer, as this token may not read virtual machines: ")
    assert "may not read virtual machines and contact assignments" in reply.text
