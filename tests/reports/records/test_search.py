import pytest

from orchestration.errors import Forbidden, Refused
from orchestration.names import index
from orchestration.reports.kit.deletions import deletion_of
from orchestration.reports.records import search
from orchestration.reports.records.search import SEARCH
from tests.reports.edited_sample import column, forbid, hide_device, item


def write_a_ticket(recording):
    item(recording, "dcim.device", "ams-db-01")["comments"] = "Fan noise. " * 30 + "See RMA #7731."
    item(recording, "dcim.device", "ams-db-02")["comments"] = "RMA 77310"
    entry = recording.objects["extras.journalentry"][0]
    firewall = item(recording, "dcim.device", "chi-fw-01")
    entry["comments"] = "Opened rma 7731"
    entry["assigned_object"] = {name: firewall[name] for name in ("id", "url", "name")}


async def test_all_the_words_are_found_in_one_field_and_shown_in_their_context(on_edited):
    reports = await on_edited(write_a_ticket)
    reply = await reports.run(SEARCH, text="RMA 7731")

    assert [row.object.label for row in reply.rows] == ["ams-db-01", "chi-fw-01"]
    assert reply.rows[0].cells["Text"].text.endswith("See RMA #7731.")
    assert list(column(await reports.run(SEARCH, text="7731", journal_only=True), "Text")) == ["Opened rma 7731"]


async def test_a_search_shows_nothing_hidden_and_names_what_it_may_not_read(on_edited):
    reports = await on_edited(write_a_ticket, hide_device("chi-fw-01"), hide_device("ams-db-01"), forbid("ipam.vlan"))

    with pytest.raises(Forbidden, match="This token may not read VLANs"):
        await reports.run(SEARCH, text="RMA 7731")
    assert await deletion_of(await reports.turn(), "mtl-ap-04") is None


async def test_a_search_states_its_limits(on_sample, monkeypatch):
    monkeypatch.setattr(search, "_MOST_PER_TYPE", 2)

    assert "There may be more" in (await on_sample.run(SEARCH, text="leaf")).notes[0]
    with pytest.raises(Refused, match="2 to 100 characters"):
        await on_sample.run(SEARCH, text="x" * 101)


async def test_a_short_host_name_is_found_where_devices_are_too_many_to_index(on_sample, monkeypatch):
    monkeypatch.setattr(index, "_MOST_THINGS", 5)
    found = await (await on_sample.turn()).directory.find_all(["PE1.dub", "app1", "pe", "pe1.du"], ["dcim.device"])

    assert {text: len(entries) for text, entries in found.items()} == {"PE1.dub": 1, "app1": 2, "pe": 0, "pe1.du": 0}
