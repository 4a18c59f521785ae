"""Going down, being cut off and losing redundancy, as questions on the sample. Dublin holds the services."""

from tests.reports.edited_sample import labels

PE1, PE2 = "pe1.dub.halyard.example", "pe2.dub.halyard.example"
PROD, TEST = "app1.prod.halyard.example", "app1.test.halyard.example"
MONTREAL = {"mtl-edge-01", "mtl-sw-01", "mtl-sw-02", "mtl-ap-01", "mtl-ap-02"}


def effects(reply):
    return {row.object.label: row.cells["Effect"].text for row in reply.rows}


async def check(assistant, cases):
    for question, objects, words in cases:
        reply = await assistant.ask(question, rows=50)
        assert (reply.kind, words in reply.headline) == ("answer", True), reply.text
        assert objects in (None, labels(reply)), question


async def test_the_headline_answers_the_loss_that_was_asked_and_hides_no_other(assistant):
    await check(
        assistant,
        [
            ("which devices lose connectivity if NL-WAN-20115 fails?", MONTREAL, "; Montréal is cut off."),
            ("which devices go down if NL-WAN-20115 fails?", set(), "no device goes down, but Montréal is cut off"),
            ("which sites go dark if NL-WAN-20115 fails", {"Montréal"}, "Montréal is cut off (5 devices)."),
            ("which sites go down if KF-EPL-3310 fails?", set(), "no site goes down."),
            ("which sites go down if chi-fw-01 fails?", set(), "but at Chicago 5 devices and 4 VMs are cut off."),
            ("what happens if KF-EPL-3310 fails?", None, "nothing goes down; "),
            ("which devices go down if ams-pdu-03 fails?", {"ams-backup-01"}, "goes down."),
            ("what loses redundancy if ams-leaf-01 fails", None, "lose redundancy; ams-backup-01 is cut off."),
            ("which tenants are affected if chi-fw-01 fails?", {"Platform", "Back Office", "Logistics"}, "cut off"),
            ("which servers go down if ams-leaf-01 fails", {"ams-backup-01"}, "ams-backup-01"),
            ("what if NL-WAN-20116 and NL-WAN-20115 fail together", None, "Montréal is cut off"),
            ("what breaks if ams-pdu-03 and NL-WAN-20115 fail", None, "(5 devices), and ams-backup-01 goes down."),
        ],
    )


async def test_a_router_takes_its_vpns_with_it_and_leaves_a_shared_vip(assistant):
    found = effects(await assistant.ask(f"what depends on {PE2}", rows=50))
    assert (found["TW-EVPL-01"], found["10.60.21.1"]) == ("goes down", "loses redundancy")
    assert "Tidewater Seafoods" in labels(await assistant.ask(f"which customers are affected if {PE2} fails"))


async def test_a_chassis_takes_its_blades_and_what_they_serve(assistant):
    found = effects(await assistant.ask("what depends on dub-encl-01", rows=50))
    down = {name for name, effect in found.items() if effect == "goes down"}
    assert down == {PROD, TEST, "dub-test-gre", f"mqtt on {PROD}", f"syslog on {PROD}", "203.0.113.10"}


async def test_a_lag_outlives_a_member_and_a_subinterface_takes_nothing_of_its_parent(assistant):
    member = await assistant.ask(f"what depends on {PE1} xe-1/0/1", rows=50)
    assert "nothing goes down" in member.headline
    assert effects(member)[f"{PE1} ae1"] == "loses redundancy"
    assert effects(await assistant.ask(f"what depends on {PE1} ae1", rows=50))[f"{PE1} ae1.710"] == "goes down"
    await check(assistant, [(f"what depends on {PE1} ae1.710", set(), "Tidewater Seafoods loses that service")])


async def test_a_line_card_or_an_optic_takes_its_ports(assistant):
    for subject in (f"line card FPC 1 on {PE1}", "AD1712LR55"):  # the second is an optic's serial
        await check(assistant, [(f"what breaks if {subject} fails", None, "Dublin is cut off")])


async def test_a_stack_fails_whole_by_its_name_or_its_masters_and_is_no_way_out(assistant):
    by_name, by_master, by_member = [
        await assistant.ask(f"what depends on {name}", rows=50) for name in ("dub-stack", "dub-tor-1", "dub-tor-2")
    ]
    assert effects(by_master) == effects(by_name)
    assert (effects(by_name)[PROD], effects(by_member)[PROD]) == ("cut off, no link left", "loses redundancy")
    [alone] = [action for action in by_master.actions if action.label == "Only the master"]
    assert TEST not in labels(await assistant.press(by_master.button(alone)))
    assert effects(await assistant.ask("what depends on CU-DIA-5120", rows=50))["dub-tor-2"] == "cut off"


async def test_the_users_of_a_vlan_or_a_vrf_are_listed(assistant):
    used = await assistant.ask("is anything using vlan 220?", rows=50)
    assert {"dub-tor-1 Port-channel1", "dub-tor-1 GigabitEthernet1/0/2", "dub-encl-01", "10.60.22.0/24"} <= labels(used)
    unused = await assistant.ask("is anything using vlan 230?")
    assert unused.headline == "NetBox records nothing that uses VLAN 230 (DUB-LEGACY)."
    assert "A trunk that allows all VLANs is not counted" in unused.text
    assert f"{PE1} ae1.710" in labels(await assistant.ask("what depends on vrf TW-L3"))


async def test_a_planned_cable_is_no_link_to_lose_and_an_all_clear_names_what_was_not_followed(assistant):
    reply = await assistant.ask("what depends on ams-esx-04 eno2")
    assert (reply.rows, reply.headline.endswith("nothing goes down.")) == ([], True)
    assert all(words in reply.text for words in ("Not counted as a link", "not routing"))


async def test_sites_that_keep_only_the_internet_between_them_are_named(assistant):
    parted, joined = [await assistant.ask(f"what depends on {name}") for name in ("KF-WAVE-2208", "ams-spine-01")]
    assert "No recorded link is left between ams-edge-01 and chi-edge-01" in parted.text
    assert "No recorded link is left" not in joined.text


async def test_a_providers_planned_circuit_does_not_go_down_with_it(assistant):
    circuits = labels(await assistant.ask("which circuits are affected if Northlight Telecom fails"))
    assert ("NL-WAN-20115" in circuits, "NL-WAN-20117" in circuits) == (True, False)
