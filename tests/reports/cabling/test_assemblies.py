"""A stack, a chassis and a LAG as one thing each, on the sample's Dublin."""

from orchestration.reports.cabling.neighbours import NEIGHBOURS
from orchestration.reports.history.journal import JOURNAL
from tests.reports.edited_sample import column, item, labels

PE1 = "pe1.dub.halyard.example"
BLADES = {"app1.prod.halyard.example", "app1.test.halyard.example"}
FREE = {"GigabitEthernet1/0/3", "GigabitEthernet2/0/3"}


async def test_the_parts_of_a_whole_are_listed(assistant):
    for question, expected in {
        "members of dub-tor-2": {"dub-tor-1", "dub-tor-2"},
        "serial of dub-stack": {"dub-tor-1", "dub-tor-2"},
        "blades in dub-encl-01": BLADES,
        "devices in dub-encl-01": BLADES,
        f"interfaces in lag ae1 on {PE1}": {"xe-1/0/1", "xe-1/0/2"},
        "members of Po1 on dub-stack": {"TenGigabitEthernet1/1/1", "TenGigabitEthernet2/1/1"},
        f"subinterfaces of ae1 on {PE1}": {"ae1.210", "ae1.700", "ae1.710"},
        "free ports on dub-stack": FREE,
        "free ports on dub-tor-1": FREE,
        "free ports on dub-tor-2": {"GigabitEthernet2/0/3"},
        "free slots in dub-encl-01": {"3"},
    }.items():
        reply = await assistant.ask(question)
        assert {name.split()[-1] for name in labels(reply)} == expected, question


async def test_a_console_servers_console_ports_are_those_that_it_serves(assistant):
    reply = await assistant.ask("free console ports on ams-con-01")
    assert {row.object.type for row in reply.rows} == {"dcim.consoleserverport"}


async def test_a_port_is_found_on_whichever_member_has_it(assistant):
    for owner in ("dub-stack", "dub-tor-1"):
        assert (await assistant.ask(f"trace {owner} Gi2/0/2")).headline.startswith("app1.test.halyard.example eno1")
    assert (await assistant.ask("trace dub-stack Gi3/0/2")).kind == "not_found"
    assert (await assistant.ask("how many interfaces on dub-tor-1")).total == 11


async def test_a_stack_has_its_members_links_a_chassis_its_blades_and_a_lag_one_far_end(assistant):
    stack, chassis = [await assistant.ask(f"what is connected to {name}") for name in ("dub-tor-1", "dub-encl-01")]
    assert (stack.total, chassis.total) == (7, 4)
    assert (await assistant.ask("trace dub-stack Po1")).headline.endswith(f"goes to {PE1} ae1, over 2 links.")


async def test_what_powers_a_pdu_is_not_what_it_powers(assistant):
    assert column(await assistant.ask("what powers ams-pdu-03"), "Far end") == ["power feed R102-A"]
    assert "R102-A" not in (await assistant.ask("what does ams-pdu-03 power")).text


async def test_a_blade_with_no_cable_has_the_links_of_its_chassis(on_edited):
    def uncable(recording):
        for port in recording.objects["dcim.interface"]:
            if port["device"]["name"] == "app1.test.halyard.example":
                port["device"] = item(recording, "dcim.interface", "mgmt", "dub-encl-01")["device"]

    reports = await on_edited(uncable)
    reply = await reports.run(NEIGHBOURS, await reports.named("dcim.device", name="app1.test.halyard.example"))
    assert "these are dub-encl-01's" in reply.text


async def test_a_stacks_journal_holds_its_members_entries(on_edited):
    def move_an_entry(recording):
        entry = next(
            one for one in recording.objects["extras.journalentry"] if one["assigned_object_type"] == "dcim.device"
        )
        member = item(recording, "dcim.device", "dub-tor-2")
        entry |= {"assigned_object_id": member["id"], "assigned_object": member}

    reports = await on_edited(move_an_entry)
    reply = await reports.run(JOURNAL, await reports.named("dcim.virtualchassis", name="dub-stack"))
    assert "dub-tor-2" in reply.model_dump_json()
