from orchestration.reports.records.audit import AUDIT
from tests.reports.edited_sample import column, forbid, hide_device, labels


def counts(reply):
    return {name: cell.text for name, cell in reply.sections[0].facts.items()}


async def test_each_check_finds_exactly_the_faults_of_the_sample(on_sample):
    for check, total, names in (
        ("duplicate_addresses", 2, {"192.168.50.20/24"}),
        ("addresses_outside_prefixes", 1, {"172.31.9.9/24"}),
        ("empty_sites", 1, {"Lisbon"}),
        ("empty_racks", 1, {"R104"}),
        ("duplicate_names", 2, {"ups-01"}),
    ):
        reply = await on_sample.run(AUDIT, check=check)

        assert (reply.total, labels(reply)) == (total, names), check


async def test_devices_missing_a_field_are_those_whose_field_is_empty(on_sample):
    devices = await on_sample.objects("dcim.device")
    for field in ("primary_ip", "serial", "rack"):
        reply = await on_sample.run(AUDIT, check=f"missing_{field}")

        assert {row.object.id for row in reply.rows} == {one["id"] for one in devices if not one[field]} != set()


async def test_a_site_narrows_every_check(on_sample):
    malmo, amsterdam = [await on_sample.named("dcim.site", name=name) for name in ("Malmö", "Amsterdam")]
    there, elsewhere = await on_sample.run(AUDIT, malmo), await on_sample.run(AUDIT, amsterdam)

    assert (counts(there)["Duplicate addresses"], counts(elsewhere)["Duplicate addresses"]) == ("2", "0")
    assert (counts(there)["Empty racks"], counts(elsewhere)["Empty racks"]) == ("0", "1")
    assert column(await on_sample.run(AUDIT, amsterdam, check="missing_serial"), "Name") == ["ams-backup-01"]


async def test_a_check_that_cannot_run_is_not_reported_as_clean(on_edited, open_reports, sample_settings):
    tight = await open_reports(sample_settings.model_copy(update={"export_rows": 70}))
    too_many = await tight.run(AUDIT)
    forbidden = await (await on_edited(forbid("ipam.prefix"))).run(AUDIT)

    assert counts(too_many)["Duplicate addresses"].startswith("not checked: it needs 88")
    assert counts(forbidden)["Addresses outside any prefix"].startswith("not checked")
    assert "1 more could not be run" in forbidden.headline


async def test_a_rack_of_hidden_devices_is_not_called_empty(on_edited, on_sample):
    [rack] = await on_sample.objects("dcim.rack", name="R102")
    inside = await on_sample.objects("dcim.device", "name", rack_id=rack["id"])
    reports = await on_edited(*(hide_device(device["name"]) for device in inside))

    assert labels(await reports.run(AUDIT, check="empty_racks")) == {"R104"}
