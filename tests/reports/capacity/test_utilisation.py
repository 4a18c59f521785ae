import pytest

from orchestration.errors import Forbidden, Refused, TooManyRows
from orchestration.reports.capacity.elevation import ELEVATION
from orchestration.reports.capacity.utilisation import UTILISATION
from tests.reports.edited_sample import column, everything_in, forbid, hide_device


async def test_one_prefix_gives_the_percentage_with_both_amounts_and_a_bar(on_sample):
    prefix = await on_sample.named("ipam.prefix", prefix="10.20.30.0/29")
    used, free = await on_sample.run(UTILISATION, prefix), await on_sample.run(UTILISATION, prefix, lead="free")

    assert used.headline == "10.20.30.0/29 (global table) is 83.3% used: 5 of 6 addresses, with 1 free."
    assert free.headline.startswith("10.20.30.0/29 (global table) has 1 address free")
    assert [bar.percent for bar in used.bars] == [83.3]
    assert used.notes == []


async def test_a_rack_shows_space_and_power_and_counts_its_reservation(on_sample):
    reply = await on_sample.run(UTILISATION, await on_sample.named("dcim.rack", name="R103"))

    assert {bar.label: bar.percent for bar in reply.bars} == {"Units": 31.0, "Power": 39.2}
    assert "4U reserved" in reply.notes[0]


async def test_a_ranking_holds_just_the_rows_asked_for_and_owns_up_to_ties(on_sample):
    prefixes = on_sample.where("ipam.prefix")
    top = await on_sample.run(UTILISATION, prefixes, order="fullest", limit=1)
    calls = on_sample.netbox.calls
    over = await on_sample.run(UTILISATION, prefixes, above=80, below=100)

    assert (top.total, column(top, "Utilisation")) == (1, ["100.0%"])
    assert "tied with 2 more" in top.headline
    assert calls <= 6
    assert (over.total, column(over, "Prefix")) == (1, ["10.20.30.0/29"])


async def test_an_ipv6_size_is_written_short_and_fits_a_float(on_sample):
    reply = await on_sample.run(UTILISATION, on_sample.where("ipam.prefix", within="2001:db8:20::/48"))

    assert set(column(reply, "Size")) == {"1.84×10^19"}
    assert isinstance(reply.rows[0].cells["Size"].number, float)


async def test_bounds_are_strict(on_sample):
    racks = on_sample.where("dcim.rack")

    assert column(await on_sample.run(UTILISATION, racks, above=50), "Site") == ["Malmö", "Dublin"]
    assert column(await on_sample.run(UTILISATION, racks, free_above=33), "Rack") == ["R104"]
    assert (await on_sample.run(UTILISATION, racks, free_below=1)).total == 0


async def test_power_is_ranked_by_share_or_by_watts_and_racks_without_a_feed_are_left_out(on_sample):
    racks = on_sample.where("dcim.rack")
    by_share = await on_sample.run(UTILISATION, racks, measure="power", order="fullest", limit=1)
    most_free = await on_sample.run(UTILISATION, racks, measure="power", order="emptiest", lead="free", limit=1)
    unfed = await on_sample.run(UTILISATION, await on_sample.named("dcim.rack", name="R104"), measure="power")

    assert (column(by_share, "Rack"), column(most_free, "Rack")) == (["R102"], ["R103"])
    assert "Left out: 3 racks with no power feed." in by_share.notes
    assert "no power feed" in unfed.headline
    assert not unfed.bars


async def test_a_site_stands_for_its_racks_and_a_device_for_its_ports(on_sample):
    site = await on_sample.run(UTILISATION, await on_sample.named("dcim.site", name="Amsterdam"))
    switch = await on_sample.run(UTILISATION, await on_sample.named("dcim.device", name="ams-leaf-01"))

    assert sorted(column(site, "Rack")) == ["R101", "R102", "R103", "R104"]
    assert site.headline.startswith("31 of 168 units used (18.5%) across 4 racks")
    assert "7 of 27 physical interfaces" in switch.headline


async def test_a_measure_that_does_not_apply_is_refused(on_sample):
    with pytest.raises(Refused, match="but not power"):
        await on_sample.run(UTILISATION, on_sample.where("ipam.prefix"), measure="power")


async def test_past_the_budget_no_part_is_passed_off_as_the_whole(open_reports, sample_settings):
    reports = await open_reports(sample_settings.model_copy(update={"export_rows": 40}))

    with pytest.raises(TooManyRows, match="IP addresses"):
        await reports.run(UTILISATION, reports.where("ipam.prefix"), order="fullest")


async def test_a_hidden_device_stays_unseen_and_the_figure_says_what_it_covers(on_edited):
    reports = await on_edited(hide_device("ams-leaf-03"))
    rack = await reports.named("dcim.rack", name="R103")

    for reply in [await reports.run(report, rack) for report in (UTILISATION, ELEVATION)]:
        assert "ams-leaf-03" not in everything_in(reply)
        assert any("that this token can see" in note for note in reply.notes)


async def test_forbidden_reservations_and_power_degrade_with_notes(on_edited):
    reports = await on_edited(forbid("dcim.rackreservation", "dcim.powerfeed"))
    reply = await reports.run(UTILISATION, await reports.named("dcim.rack", name="R103"))

    assert reply.headline.startswith("Partial answer, as this token may not read power feeds or rack reservations")
    assert all(words in reply.text for words in ("may not read", "rack reservations", "Power is left out"))


async def test_without_device_heights_no_unit_is_called_free(on_edited):
    reports = await on_edited(forbid("dcim.devicetype"))
    rack = await reports.named("dcim.rack", name="R103")
    picture = await reports.run(ELEVATION, rack)

    assert "free" not in picture.headline
    assert "Heights are unknown" in picture.text
    with pytest.raises(Forbidden, match="device types"):
        await reports.run(UTILISATION, rack)


async def test_an_elevation_has_the_same_facts_in_text_and_for_the_picture(on_sample):
    reply = await on_sample.run(ELEVATION, await on_sample.named("dcim.rack", name="R103"))
    slots = {slot.label: slot for slot in reply.elevation.slots}
    reservation = slots.pop("Storage expansion")

    assert (reservation.position, reservation.height, reservation.reserved) == (20, 4, True)
    assert "Reserved: U20–U23 (Storage expansion)" in reply.text
    assert column(reply, "Units")[:2] == ["U42", "U41"]
    assert set(column(reply, "Device")) - slots.keys() == {"ams-leaf-05", "ams-pdu-05", "ams-pdu-06"}
    assert all(len(slot.colour) == 6 for slot in slots.values())
