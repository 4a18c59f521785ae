import pytest

from orchestration.errors import Forbidden, Refused
from orchestration.reports.records.contacts import CONTACTS
from orchestration.reports.records.summary import SUMMARY
from tests.reports.edited_sample import column, forbid, hide_device, item


async def contacts(reports, name, **args):
    return await reports.run(CONTACTS, await reports.named("dcim.device", name=name), **args)


async def test_an_objects_own_contacts_come_alone(on_sample):
    reply = await contacts(on_sample, "ams-db-01")
    assert (column(reply, "Name"), reply.notes) == (["Priya Raman"], [])
    assert "+31 20 555 0142" in reply.text  # she has no phone number


async def test_the_sites_and_tenants_contacts_stand_in_and_are_said_to(on_sample):
    reply = await contacts(on_sample, "ams-db-02")
    assert reply.headline.startswith("Femke de Wit (On-site): +31 20 555 0142")
    assert "no contact of its own, so I give those of site Amsterdam and tenant Logistics" in reply.text


async def test_a_circuit_falls_back_on_its_provider_and_a_port_on_its_device(on_sample):
    circuit = await on_sample.named("circuits.circuit", cid="NL-WAN-20115")
    assert column(await on_sample.run(CONTACTS, circuit), "Name")[0] == "Northlight Desk"
    port = await on_sample.named("dcim.interface", device="ams-db-01", name="eno1")
    assert column(await on_sample.run(CONTACTS, port), "Name")[0] == "Priya Raman"


async def test_a_port_on_a_circuit_leads_to_the_carriers_desk_and_a_device_does_when_asked(on_sample):
    port = await on_sample.named("dcim.interface", device="mtl-edge-01", name="GigabitEthernet0/0/0")
    assert column(await on_sample.run(CONTACTS, port), "Name") == ["Northlight Desk", "Élodie Gagnon"]
    assert column(await contacts(on_sample, "mtl-edge-01", role="carrier"), "Name") == ["Northlight Desk"]


async def test_a_site_with_no_contact_has_those_of_the_regions_above_it(on_edited):
    def assign_to_a_wider_region(recording):
        region = item(recording, "dcim.region", item(recording, "dcim.site", "Malmö")["region"]["name"])
        assignments = recording.objects["tenancy.contactassignment"]
        [of_site] = [one for one in assignments if one["object"].get("name") == "Montréal"]
        assignments[:] = [of_site | {"object_type": "dcim.region", "object_id": region["parent"]["id"]}]

    reply = await contacts(await on_edited(assign_to_a_wider_region), "mal-edge-01")
    assert (column(reply, "Name"), "those of region" in reply.text) == (["Élodie Gagnon"], True)


async def test_a_phone_number_comes_from_someone_who_has_one(on_sample):
    reply = await contacts(on_sample, "ams-db-01", detail="phone")
    assert "+31 20 555 0142" in reply.headline
    assert "no contact of its own with a phone number" in reply.text


async def test_a_role_is_never_answered_with_another(on_sample):
    assert column(await contacts(on_sample, "chi-fw-01", role="ESCALATION"), "Name") == ["Halyard NOC"]
    none = await contacts(on_sample, "chi-fw-01", role="billing")
    assert (none.total, "no billing contact" in none.headline, "Halyard NOC" in none.text) == (0, True, True)


async def test_forbidden_contacts_are_not_passed_off_as_none(on_edited):
    with pytest.raises(Forbidden):
        await contacts(await on_edited(forbid("tenancy.contactassignment")), "ams-db-01")


async def test_a_site_card_counts_what_is_there_and_leads_into_it(on_sample):
    reply = await on_sample.run(SUMMARY, await on_sample.named("dcim.site", name="Chicago"))
    assert reply.headline.startswith("Site Chicago has 12 devices, 1 rack, 4 virtual machines, 2 circuits")
    assert all(words in reply.text for words in ("chi-esx-03 (planned)", "Marcus Oyelaran", "Hypervisor (3)"))
    assert [bar.label for bar in reply.bars] == ["Rack space", "Power"]
    assert {"Devices (12)", "Circuits (2)", "Changes"} <= {action.label for action in reply.actions}


async def test_two_sites_stand_side_by_side(on_sample):
    reply = await on_sample.run(SUMMARY, on_sample.where("dcim.site", name=["Malmö", "Lisbon"]))
    devices = reply.rows[0].cells
    assert (devices["Item"].text, devices["Malmö"].number, devices["Lisbon"].number) == ("Devices", 10, 0)


async def test_racks_of_one_name_get_a_column_each(on_sample):
    reply = await on_sample.run(SUMMARY, on_sample.where("dcim.rack", name="CAB1"))
    assert len(reply.rows[0].cells) == 3


async def test_more_than_fit_side_by_side_is_refused(on_sample):
    with pytest.raises(Refused, match="at most 4"):
        await on_sample.run(SUMMARY, on_sample.where("dcim.site"))


async def test_a_card_counts_only_what_the_token_sees(on_edited):
    reports = await on_edited(hide_device("chi-db-01"), forbid("circuits.circuit", "tenancy.contactassignment"))
    reply = await reports.run(SUMMARY, await reports.named("dcim.site", name="Chicago"))
    assert "11 devices" in reply.headline
    assert all(words in reply.text for words in ("may not read circuits", "may not read contacts"))
