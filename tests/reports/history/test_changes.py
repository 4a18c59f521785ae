from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from orchestration.errors import Refused, TooManyRows
from orchestration.reports.history import changes
from orchestration.reports.history.changes import CHANGES
from orchestration.reports.history.journal import JOURNAL
from orchestration.reports.kit import subjects
from orchestration.reports.records.summary import SUMMARY
from tests.reports.edited_sample import column, everything_in, hide_device, item, limit_rights


def ago(**age):
    return (datetime.now(UTC) - timedelta(**age)).isoformat()


def newest_change(**fields):
    """Rewrite the latest change, which updated ams-edge-01."""
    return lambda recording: recording.objects["core.objectchange"][0].update(fields)


async def of_device(reports, name, **args):
    return await reports.run(CHANGES, await reports.named("dcim.device", name=name), **args)


async def test_a_change_gives_who_and_each_field_with_names_for_ids(on_sample):
    reply = await of_device(on_sample, "ams-leaf-05")
    assert reply.headline.startswith("femke updated device ams-leaf-05")
    assert all(words in reply.headline for words in ("→ R103", "→ Cage 7"))
    assert [row.object.type for row in reply.rows] == ["core.objectchange"]


async def test_times_are_in_the_askers_zone(on_edited):
    reports = await on_edited(newest_change(time="2031-03-03T23:30:00Z"))
    now = datetime(2031, 3, 5, tzinfo=ZoneInfo("Asia/Tokyo"))
    reply = await reports.run(CHANGES, now=now, since="2031-03-04T08:00:00")
    assert column(reply, "When") == ["Tue 4 Mar 08:30 JST"]
    assert (await reports.run(CHANGES, now=now, since="2031-03-04T09:00:00")).total == 0


async def test_a_devices_changes_include_its_ports(on_sample):
    reply = await of_device(on_sample, "ams-leaf-03")
    assert column(reply, "Object") == ["ams-leaf-03 Ethernet24"]
    assert "enabled: yes → no" in reply.headline


async def test_a_site_covers_what_is_at_it_and_what_was_deleted_from_it(on_sample):
    malmo, montreal = [await on_sample.named("dcim.site", name=name) for name in ("Malmö", "Montréal")]
    assert {"mal-ap-03", "mal-ap-04"} <= set(column(await on_sample.run(CHANGES, malmo), "Object"))
    assert column(await on_sample.run(CHANGES, montreal, action="delete"), "Object") == ["mtl-ap-04"]
    assert (await on_sample.run(CHANGES, malmo, action="delete")).total == 0


async def test_a_place_covers_the_addresses_in_its_prefixes_and_what_has_moved_out(on_sample):
    async def changed(kind, **params):
        return column(await on_sample.run(CHANGES, await on_sample.named(kind, **params), since=ago(days=7)), "Object")

    assert "10.20.10.14/24" in await changed("dcim.site", name="Amsterdam")
    assert "10.20.10.14/24" not in await changed("dcim.site", name="Chicago")
    assert await changed("ipam.prefix", prefix="10.20.10.0/24") == ["10.20.10.14/24"]
    assert await changed("dcim.rack", name="R104") == ["ams-leaf-05"]


@pytest.mark.parametrize(("vrf", "is_there"), [(None, True), (999, False)])
async def test_a_deleted_address_was_at_the_site_whose_prefix_holds_it_in_its_vrf(on_edited, vrf, is_there):
    gone = {"changed_object_type": "ipam.ipaddress", "changed_object_id": 9999, "changed_object": None}
    deletion = newest_change(
        **gone,
        action={"value": "delete", "label": "Deleted"},
        object_repr="10.20.10.99/24",
        prechange_data={"address": "10.20.10.99/24", "vrf": vrf},
        postchange_data=None,
    )
    reports = await on_edited(deletion)
    reply = await reports.run(CHANGES, await reports.named("dcim.site", name="Amsterdam"))
    assert ("10.20.10.99/24" in column(reply, "Object")) == is_there


async def test_a_deletion_places_what_others_did_to_the_object_before(on_edited):
    gone = {"changed_object_type": "ipam.ipaddress", "changed_object_id": 9999, "changed_object": None}
    snapshot = {"address": "10.20.10.99/24", "vrf": None}

    def created_then_deleted(recording):
        deletion, creation = recording.objects["core.objectchange"][:2]
        deletion.update(gone, action={"value": "delete", "label": "Deleted"}, prechange_data=snapshot)
        creation.update(gone, action={"value": "create", "label": "Created"}, prechange_data=None)
        creation.update(object_repr=snapshot["address"], user_name="olga")

    reports = await on_edited(created_then_deleted)
    reply = await reports.run(CHANGES, await reports.named("dcim.site", name="Amsterdam"), user="olga")
    assert column(reply, "Object") == ["10.20.10.99/24"]


async def test_a_deleted_device_is_found_by_its_short_host_name(on_edited):
    gone = {"changed_object_type": "dcim.device", "changed_object_id": 9999, "changed_object": None}
    deletion = newest_change(**gone, action={"value": "delete", "label": "Deleted"}, object_repr="sw9.lis.example.net")
    reports = await on_edited(deletion)

    assert column(await reports.run(CHANGES, name="sw9.lis"), "Object") == ["sw9.lis.example.net"]
    assert not (await reports.run(CHANGES, name="sw9.li")).rows


async def test_who_and_why_lead_the_table(on_edited):
    reply = await (await on_edited(newest_change(message="CHG-17"))).run(CHANGES, last=2)
    assert list(reply.rows[0].cells)[:3] == ["Who", "Object", "Why"]
    assert column(reply, "Why") == ["CHG-17", ""]


@pytest.mark.parametrize(
    ("args", "objects"),
    [
        ({"field": "Serial"}, ["ams-leaf-01"]),
        ({"name": "MTL-AP-04"}, ["mtl-ap-04"]),
        ({"name": "10.20.10.14"}, ["10.20.10.14/24"]),
        ({"name": "10.20.10.1"}, []),
        ({"value": "OFFLINE"}, ["mal-ap-03"]),
        ({"field": "tenant", "value": "back office"}, ["chi-db-01"]),
        ({"user": "Priya", "action": "create"}, ["10.20.10.14/24"]),
        ({"object_type": "dcim.device", "last": 2}, ["ams-edge-01", "mal-ap-03"]),
        ({"since": ago(hours=6), "until": ago(hours=1)}, ["mal-ap-03", "ams-leaf-03 Ethernet24"]),
    ],
)
async def test_each_qualifier_narrows_the_rows(on_sample, args, objects):
    reply = await on_sample.run(CHANGES, **args)
    assert (column(reply, "Object"), reply.total) == (objects, len(objects))


async def test_who_created_a_device_is_answered_by_the_device_not_its_ports(on_sample):
    assert (await of_device(on_sample, "mal-ap-04", action="create")).headline.startswith("femke created device")


async def test_a_new_journal_entry_is_shown_by_its_object_and_words(on_sample):
    reply = await on_sample.run(CHANGES, object_type="extras.journalentry", last=1)
    assert reply.headline.startswith("femke created journal entry for mal-ap-03")
    assert "forklift" in column(reply, "Change")[0]


async def test_a_site_with_too_many_cables_to_list_is_answered_from_the_logs_side(on_edited, monkeypatch):
    def change_a_cable(recording):
        [cable] = [one for one in recording.objects["dcim.cable"] if one["label"] == "C1001"]
        changed = {"changed_object_type": "dcim.cable", "changed_object_id": cable["id"], "changed_object": cable}
        newest_change(**changed, object_repr="C1001")(recording)

    monkeypatch.setattr(subjects, "MOST_SUBJECTS", 30)
    reports = await on_edited(change_a_cable)
    amsterdam, chicago = [await reports.named("dcim.site", name=name) for name in ("Amsterdam", "Chicago")]
    assert column(await reports.run(CHANGES, amsterdam), "Object")[0] == "C1001"
    assert "C1001" not in column(await reports.run(CHANGES, chicago), "Object")
    monkeypatch.setattr(subjects, "MOST_SUBJECTS", 3)
    assert (await reports.run(JOURNAL, amsterdam)).total == 3


async def test_a_scope_in_a_snapshot_is_shown_by_name(on_edited):
    def give_a_prefix_to_lisbon(recording):
        change = recording.objects["core.objectchange"][-1]  # the creation of 10.24.0.0/16
        [site_type] = [one["id"] for one in recording.objects["core.objecttype"] if one["model"] == "site"]
        scope = {"scope_type": site_type, "scope_id": item(recording, "dcim.site", "Lisbon")["id"]}
        change["action"] = {"value": "update", "label": "Updated"}
        change["prechange_data"] = change["postchange_data"]
        change["postchange_data"] = change["prechange_data"] | scope

    reports = await on_edited(give_a_prefix_to_lisbon)
    assert column(await reports.run(CHANGES, field="scope"), "Change") == ["scope: (none) → Lisbon"]


async def test_a_tenant_with_too_many_devices_is_summarised_and_its_changes_refused(on_sample, monkeypatch):
    monkeypatch.setattr(subjects, "MOST_SUBJECTS", 5)
    tenant = await on_sample.named("tenancy.tenant", name="Logistics")
    assert "9 devices" in (await on_sample.run(SUMMARY, tenant)).headline
    with pytest.raises(TooManyRows):
        await on_sample.run(CHANGES, tenant)


async def test_counts_and_groups_have_no_rows(on_sample):
    grouped = await on_sample.run(CHANGES, on_sample.where("dcim.device"), group_by="user", since=ago(days=7))
    assert (grouped.groups, grouped.rows) == ({"femke": 4, "marcus": 1}, [])
    assert (await on_sample.run(CHANGES, count=True, user="priya")).total == 2
    assert (await on_sample.run(CHANGES, count=True, name="mtl-ap-04")).total == 1


async def test_a_long_log_is_marked_as_a_part(on_sample, monkeypatch):
    monkeypatch.setattr(changes, "MOST_LISTED", 5)
    reply = await on_sample.run(CHANGES)
    assert reply.headline.startswith(f"These are the newest 5 of {reply.total} changes")
    assert reply.total > len(reply.rows)


async def test_retention_is_mentioned_only_when_the_period_may_pass_it(on_sample):
    assert "drops old changes" in (await of_device(on_sample, "chi-fw-01")).text
    assert "drops old changes" not in (await of_device(on_sample, "chi-fw-01", since=ago(days=7))).text


@pytest.mark.parametrize(
    "args", [{"field": "auth_psk"}, {"field": "mood"}, {"since": ago(days=1), "until": ago(days=2)}]
)
async def test_a_question_that_cannot_be_answered_is_refused(on_sample, args):
    with pytest.raises(Refused):
        await on_sample.run(CHANGES, **args)


async def test_secrets_and_free_form_data_in_snapshots_are_not_shown(on_edited):
    def snapshot(secret):
        custom = {"snmp_community": secret, "settings": {"innocent": secret}}
        return {"local_context_data": {"key": secret}, "custom_fields": custom, "interface_count": len(secret)}

    reports = await on_edited(newest_change(prechange_data=snapshot("hush-1"), postchange_data=snapshot("hush-22")))
    reply = await reports.run(CHANGES, last=1)
    assert "hush" not in everything_in(reply)
    assert column(reply, "Change") == ["settings: (data) → (data)"]


async def test_changes_and_notes_on_a_hidden_device_stay_unseen(on_edited):
    reports = await on_edited(hide_device("mal-ap-03"))
    log, journal = await reports.run(CHANGES), await reports.run(JOURNAL)
    assert "mal-ap-03" not in everything_in(log) + everything_in(journal)
    assert "forklift" not in everything_in(log) + everything_in(journal)
    assert "are left out" in log.text


async def test_a_deletion_is_counted_but_not_named_when_the_right_to_it_is_unknown(on_edited):
    reply = await (await on_edited(limit_rights)).run(CHANGES, action="delete", object_type="dcim.device")
    assert (reply.total, column(reply, "Who")) == (1, ["marcus"])
    assert "mtl-ap-04" not in everything_in(reply)


async def test_the_journal_gives_the_entry_and_its_author(on_sample):
    reply = await on_sample.run(JOURNAL, await on_sample.named("dcim.device", name="ams-leaf-01"))
    assert "Chassis swapped" in reply.headline
    assert (column(reply, "Who"), reply.rows[0].object.type) == (["femke"], "extras.journalentry")


async def test_the_journal_narrows_by_site_user_and_period(on_sample):
    amsterdam = await on_sample.named("dcim.site", name="Amsterdam")
    assert column(await on_sample.run(JOURNAL, amsterdam, user="Femke"), "Object") == ["ams-leaf-01", "Amsterdam"]
    assert column(await on_sample.run(JOURNAL, since=ago(days=1)), "Object") == ["mal-ap-03"]
