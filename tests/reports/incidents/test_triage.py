import pytest

from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import Forbidden, NotFound, OverLimit
from orchestration.reports.incidents.alert_objects import find_objects
from orchestration.reports.incidents.triage import TRIAGE
from orchestration.reports.kit.reader import Reader
from tests.reports.edited_sample import everything_in, forbid, hide_device

PORT_DOWN = (
    "Mar  3 11:02:13 ams-leaf-01 Ebra: %LINEPROTO-5-UPDOWN: Line protocol on Interface Et4, changed state to down"
)


async def subjects(reports, text):
    turn = await reports.turn()
    alert = await find_objects(turn, Reader(turn.netbox), text)
    return [one.label for one in (*alert.named, *alert.others)]


async def test_a_port_alert_gives_the_whole_card(on_sample):
    reply = await on_sample.run(TRIAGE, text=PORT_DOWN)
    assert reply.headline == "ams-backup-01 is cut off if ams-leaf-01 Ethernet4 is down."
    assert reply.sections[0].lines[0].startswith("Femke de Wit (On-site): +31 20 555")
    for words in ("R102", "ams-backup-01 eno1", "→ AR7Q2K9X41", "Chassis swapped"):
        assert words in reply.text
    assert "ams-esx-01" not in reply.text  # it hangs off another port
    assert {"Trace", "Impact", "Changes", "Journal", "Contacts"} <= {action.label for action in reply.actions}


async def test_the_far_ends_status_and_history_are_on_the_card(on_sample):
    reply = await on_sample.run(TRIAGE, text="%LINK-3-UPDOWN: mal-sw-02 Interface Gi1/0/1, changed state to down")
    assert "mal-ap-03 eth0 · recorded as Offline" in reply.text
    assert "forklift" in reply.text


@pytest.mark.parametrize(
    ("text", "opening", "shown"),
    [
        ("PROBLEM: chi-db-01 is unreachable", "Nothing goes down", ["+1 312 555 0117"]),
        ("PROBLEM: mtl-edge-01 is unreachable", "Montréal is cut off", ["mtl-sw-02", "Élodie", "+44 20 7946 0321"]),
        (
            "PROBLEM: ams-edge-01 xe-0/1/1 link down",
            "Only circuit KF-WAVE-2208 goes down",
            ["lose redundancy", "No contact is recorded for Kestrel Fibre", "Kestrel will move this wave"],
        ),
        ("Problem: Unavailable by ICMP ping on dub-stack", "L2VPN TW-EVPL-01", ["Tidewater Seafoods"]),
    ],
)
async def test_a_card_opens_with_what_is_lost_and_has_the_carrier_of_a_circuit(on_sample, text, opening, shown):
    reply = await on_sample.run(TRIAGE, text=text)
    assert reply.headline.startswith(opening)
    assert [words for words in shown if words not in reply.text] == []


async def test_a_circuit_id_with_spaces_in_it_is_found(on_edited):
    def rename(recording):
        [circuit] = [one for one in recording.objects["circuits.circuit"] if one["cid"] == "NL-WAN-20115"]
        circuit["cid"] = "NL 0113 496"

    assert await subjects(await on_edited(rename), "We have detected a fault on nl 0113 496.") == ["NL 0113 496"]


async def test_a_deleted_host_is_said_to_be(on_sample):
    with pytest.raises(NotFound, match="marcus deleted it"):
        await on_sample.run(TRIAGE, text="Host: mtl-ap-04")


async def test_changes_older_than_a_week_are_left_out(on_sample):
    assert (
        "No changes in the last 7 days." in (await on_sample.run(TRIAGE, text="PROBLEM: chi-db-01 is unreachable")).text
    )


async def test_a_carriers_notice_is_weighed_with_all_its_circuits_down(on_sample):
    notice = "Planned maintenance\r\nCircuit ID: nl-wan-20116\r\nCircuit ID: KF-EPL-3310\r\nCircuit ID: KF-EPL-3311"
    reply = await on_sample.run(TRIAGE, text=notice)
    assert all(words in reply.text for words in ("Malmö is cut off", "mal-edge-01", "Northlight Desk"))
    assert "Not found in NetBox: KF-EPL-3311." in reply.notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[FIRING:1] NodeDown instance=10.20.20.11:9100", ["tracking-web-01"]),
        ('[FIRING:1] NodeDown instance="[2001:DB8:20:10:0::11]:9100"', ["ams-db-01"]),
        ("Host: AMS-EDGE-01.halyard.example", ["ams-edge-01"]),
        ("Host: mal-ap-04.wifi.halyard.example", ["mal-ap-04"]),
        ("Alert for device mtl-sw-01 - Port down\nifName = Gi1/0/2", ["mtl-sw-01", "mtl-sw-01 GigabitEthernet1/0/2"]),
        ("Host: ams-edge-01\nifName xe-0/1/1.0", ["ams-edge-01", "ams-edge-01 xe-0/1/1"]),
        ("Dear customer, we have detected a fault on QS4-XC-0917.", ["CU-DIA-5120"]),
        ("Host: pe1.dub", ["pe1.dub.halyard.example"]),
        ("Host: dub-stack\nifName: Gi2/0/1", ["dub-tor-2", "dub-tor-2 GigabitEthernet2/0/1"]),
        ("Host: ups-01\nLocation: Malmo", ["ups-01"]),
        (
            'ifAlias="to chi-esx-01" ifName=Et1 instance=10.21.0.13:9116',
            ["chi-leaf-01", "chi-leaf-01 Ethernet1", "chi-esx-01"],
        ),
    ],
)
async def test_hosts_addresses_and_short_port_names_are_resolved(on_sample, text, expected):
    assert await subjects(on_sample, text) == expected


@pytest.mark.parametrize("host", ["ams-leaf-06", "ams-leaf-1", "ams_leaf_01", "10.20.0.199"])
async def test_a_near_identifier_is_never_taken(on_sample, host):
    with pytest.raises(NotFound, match=host):
        await on_sample.run(TRIAGE, text=f"[FIRING:1] NodeDown instance={host}:9100")


async def test_an_unlabelled_id_shaped_like_a_known_one_is_said_to_be_missing(on_sample):
    reply = await on_sample.run(TRIAGE, text="A fibre cut takes out KF-WAVE-2208 and KF-EPL-3399 (ticket INC4471).")
    assert "Not found in NetBox: KF-EPL-3399." in reply.notes


async def test_an_unknown_port_is_said_to_be_missing(on_sample):
    reply = await on_sample.run(TRIAGE, text=PORT_DOWN.replace("Et4", "Et44"))
    assert "Not found in NetBox: port Et44 on ams-leaf-01." in reply.notes
    assert reply.headline.startswith("I can't tell what is lost")  # and not what the whole switch would lose


async def test_an_unknown_hosts_port_is_not_given_to_its_peer(on_sample):
    reply = await on_sample.run(TRIAGE, text="Host: lis-sw-01\nInterface Et1 (to ams-leaf-01): Link down")
    assert reply.headline == "I can't tell what is lost: lis-sw-01 is not in NetBox."
    assert "Ethernet1" not in reply.text


async def test_namesakes_are_asked_about(on_sample):
    with pytest.raises(NeedsChoice) as asked:
        await on_sample.run(TRIAGE, text="PROBLEM: ups-01 is on battery")
    question = asked.value.question
    [malmo] = [option for option in question.options if "Malmö" in option.label]
    reply = await on_sample.run(TRIAGE, text="PROBLEM: ups-01 is on battery", choices={question.key: malmo.value})
    assert reply.headline.startswith("Malmö is cut off")


async def test_an_oversized_alert_is_refused_at_once(on_sample):
    with pytest.raises(OverLimit, match="20,000"):
        await on_sample.run(TRIAGE, text=PORT_DOWN * 200)
    assert on_sample.netbox.calls == 0


async def test_parts_that_the_token_may_not_read_say_so(on_edited):
    types = ("core.objectchange", "extras.journalentry", "tenancy.contactassignment", "dcim.cable")
    reply = await (await on_edited(forbid(*types))).run(TRIAGE, text=PORT_DOWN)
    assert all(f"may not read {what}" in reply.text for what in ("the change log", "the journal", "contacts"))
    assert "No changes" not in reply.text


async def test_a_host_that_the_token_may_not_read_is_not_called_absent(on_edited):
    with pytest.raises(Forbidden, match="may not read devices"):
        await (await on_edited(forbid("dcim.device"))).run(TRIAGE, text=PORT_DOWN)


async def test_a_hidden_device_is_not_revealed_by_its_address(on_edited):
    reply = await (await on_edited(hide_device("ams-edge-01"))).run(TRIAGE, text="[FIRING] instance=10.20.0.11:9100")
    assert reply.subjects[0].type == "ipam.ipaddress"
    assert "MX204" not in everything_in(reply)
