"""A plan is held against its question."""

import pytest

from tests.planner.scripted import DEVICE, VM, column, fetch, report, run, sql, where

pytestmark = pytest.mark.asyncio(loop_scope="module")

OFFLINE, CHICAGO = where("status", "offline"), where("site", "Chicago")
DB = where("id", "ams-db-01")
EVERY_DEVICE = fetch("a", DEVICE)


def vms_on_hosts_hit(**args):
    hosts = report("impact", "ams-pdu-03", only=DEVICE, **args) | {"id": "hosts"}
    return [hosts, fetch("a", VM, where("device", column("hosts")))]


MISFITS = [
    ("offline juniper or arista devices in Chicago", [EVERY_DEVICE], "“offline”, “juniper”, “arista” and “Chicago”"),
    ("offline devices in Chicago", [fetch("a", DEVICE, CHICAGO, where("status", "planned"))], "out “offline”"),
    ("devices not in Chicago", [fetch("a", DEVICE, CHICAGO)], "“not” and “Chicago”"),
    ("devices not in Chicago with no serial", [fetch("a", DEVICE, CHICAGO, where("serial", op="empty"))], "“Chicago”"),
    ("vms with more than 8 vcpus", [fetch("a", VM, where("vcpus", 4, op="gt"))], "out “8”"),
    ("vms in Chicago", [fetch("a", DEVICE, CHICAGO)], "out “vms”"),
    ("firewalls in Chicago", [fetch("a", DEVICE, CHICAGO)], "out “firewalls”"),
    ("devices in Atlantis", [EVERY_DEVICE], "out “Atlantis”"),
    ("interfaces on foo-sw-99", [fetch("a", "dcim.interface")], "out “foo-sw-99”"),
    ("addresses in 10.20.10.0/24", [fetch("a", "ipam.ipaddress")], "out “10.20.10.0/24”"),
    ("serial of ams-db-01", [fetch("a", DEVICE, DB, fields=["status"], show="one")], "out “serial”"),
    ("the oldest devices", [EVERY_DEVICE], "out “oldest”"),
    ("changes since yesterday", [report("changes")], "out “since yesterday”"),
    ("changes since yesterday", [report("changes", since="2020-01-01")], "out “since yesterday”"),
    ("devices in Chicago", [fetch("a", DEVICE, CHICAGO, DB)], "adds “ams-db-01”"),
    ("vms on what is powered from ams-pdu-03", vms_on_hosts_hit(), "out “powered”"),
]
FITS = [
    ("devices that are not active", [fetch("a", DEVICE, where("status", "offline", "planned", "failed"))]),
    ("devices that are down", [fetch("a", DEVICE, OFFLINE)]),
    ("devices that are dead", [fetch("a", DEVICE, OFFLINE)]),
    ("vms with 16 GB or more", [fetch("a", VM, where("memory", 16384, op="gte"))]),
    ("I am not sure, for INC0012345 is ams-db-01 active", [fetch("a", DEVICE, DB, fields=["status"], show="one")]),
    ("the server ams-db-01 in Amsterdam", [fetch("a", DEVICE, DB, show="one")]),
    ("what depends on ams-leaf-01 on Saturday", [report("impact", "ams-leaf-01")]),
    ("vms on what is powered from ams-pdu-03", vms_on_hosts_hit(loses="power")),
    ("what changes were made to ams-leaf-01", [report("changes", "ams-leaf-01")]),
    ("which ports are spare on ams-leaf-01", [report("free_ports", "ams-leaf-01")]),
    ("which contacts has ams-leaf-01", [report("contacts", "ams-leaf-01")]),
    ("which vms suffer without ams-pdu-03", [report("impact", "ams-pdu-03", only=VM)]),
    ("vms on what is affected by ams-pdu-03", vms_on_hosts_hit()),
    (
        "devices in Chicago that are not active",
        [fetch("d", DEVICE, CHICAGO), sql("SELECT id FROM d WHERE status != 'active'")],
    ),
    (
        "racks with more than 5 devices",
        [fetch("d", DEVICE), fetch("a", "dcim.rack", where("id", column("d", "rack") | {"at_least": 6}))],
    ),
]


@pytest.mark.parametrize(("question", "steps", "complaint"), MISFITS)
async def test_a_plan_that_does_not_fit_goes_back_once_and_is_then_no_answer(planning, question, steps, complaint):
    reply = await planning.ask(f"zorble: {question}", run(*steps), run(*steps))
    assert complaint in planning.model.last_told
    assert (reply.kind, reply.total, reply.usage.model_calls) == ("unsure", None, 2)


@pytest.mark.parametrize(("question", "steps"), FITS)
async def test_a_plan_that_fits_in_other_words_is_answered_at_once(planning, question, steps):
    reply = await planning.ask(f"zorble: {question}", run(*steps))
    assert (reply.kind, reply.usage.model_calls) == ("answer", 1), planning.model.last_told


@pytest.mark.parametrize(
    ("noun", "kind"),
    [("vms", "unsure"), ("devices", "answer"), ("interfaces", "answer")],
)
async def test_a_report_is_an_answer_only_if_its_rows_give_the_kind_that_was_asked_for(planning, noun, kind):
    reply = await planning.ask(f"zorble: which {noun} hang off ams-leaf-01", run(report("neighbours", "ams-leaf-01")))
    assert (reply.kind, "lists no “vms”" in reply.headline) == (kind, kind == "unsure")


async def test_a_corrected_plan_is_an_answer(planning):
    corrected = run(fetch("a", DEVICE, OFFLINE, where("site", "Malmö")))
    reply = await planning.ask("zorble the offline devices in malmo", run(EVERY_DEVICE), corrected)
    assert (reply.kind, reply.total) == ("answer", 1)


async def test_a_plan_that_still_does_not_fit_is_a_button_that_says_what_it_asks(planning):
    partial = run(fetch("a", DEVICE, OFFLINE))
    unsure = await planning.ask("zorble the offline devices in malmo", partial, partial)
    assert "does without “malmo”" in unsure.headline
    assert unsure.suggestions[0] == "Fetch devices · status offline"
    assert (await planning.press(unsure, unsure.suggestions[0])).total == 2


async def test_a_follow_up_must_keep_what_it_points_at(planning):
    await planning.ask("devices in Chicago")
    everywhere, here = run(fetch("a", DEVICE, OFFLINE)), run(fetch("a", DEVICE, OFFLINE, where("id", column("those"))))
    reply = await planning.ask("zorble those that are offline", everywhere, here)
    assert "leaves out “those”" in planning.model.last_told
    assert (reply.kind, reply.total) == ("answer", 0)


async def test_a_misplaced_or_copied_name_is_never_reported_as_missing(planning):
    for slip in (where("site", "offline"), where("site", "Exampleton")):
        reply = await planning.ask("zorble the offline devices", run(fetch("a", DEVICE, OFFLINE, slip)))
        assert (reply.kind, "found no" in reply.text) == ("unsure", False)


async def test_nothing_found_by_part_of_a_name_is_a_button_and_not_an_answer(planning):
    question = "zorble the planned windows devices"
    await planning.ask(question)
    platform = planning.model.context["words_that_match_names"]["windows"][0]
    reply = await planning.ask(
        question, run(fetch("a", DEVICE, where("status", "planned"), where("platform", platform)))
    )
    assert (reply.kind, "takes “windows” for part of a name" in reply.headline) == ("unsure", True)
