"""Code mends the slips that have one meaning, and the model can say what the grammar can."""

import json

import pytest

from tests.planner.scripted import DEVICE, VM, call, column, fetch, report, run, sql, where

pytestmark = pytest.mark.asyncio(loop_scope="module")

PREFIX = "ipam.prefix"
STRICT_BLANKS = {
    "fields": [],
    "order": [],
    "limit": 0,
    "group_by": "",
    "among": None,
    "average": False,
    "fewest": False,
}

# What the grammar is asked for the true answer, and the steps of a model that spells them otherwise.
SLIPS = [
    ("offline devices", [fetch("a", DEVICE, {"field": "status", "value": "offline"})]),
    ("offline devices", [fetch("a", "device", where("status", "offline", op="eq"), **STRICT_BLANKS)]),
    ("offline devices", [{"type": "dcim/devices", "filters": {"status": "offline"}}]),
    ("devices that are not active", [fetch("a", "Devices", where("status", "active", op="!="))]),
    ("devices that are not active", [fetch("a", DEVICE, where("status__n", "active"))]),
    ("devices in Chicago", [fetch("a", DEVICE, where("site.name", "Chicago"))]),
    ("devices in EMEA", [fetch("a", DEVICE, where("site.region", "EMEA"))]),
    ("vms on Dell hosts", [fetch("a", VM, where("device.manufacturer", "Dell"))]),
    ("what is connected to ams-leaf-01", [report("neighbours", "ams-leaf-01")]),
    ("trace ams-leaf-01 Ethernet1", [report("trace", "ams-leaf-01 Ethernet1")]),
    ("next 3 free ips in 10.20.10.0/24", [report("free_addresses", "10.20.10.0/24", count=3)]),
    (
        "what share of devices are offline",
        [fetch("d", DEVICE), fetch("a", DEVICE, where("status", "offline"), show="share", among="d")],
    ),
]


@pytest.mark.parametrize(("question", "steps"), SLIPS)
async def test_a_slip_costs_no_second_call(planning, question, steps):
    true = await planning.ask(question)
    await planning.ask("reset")
    reply = await planning.ask(f"zorble: {question}", run(*steps))
    assert (true.usage.planner, reply.usage.model_calls) == ("rules", 1), planning.model.last_told
    assert (reply.kind, reply.total, [row.object for row in reply.rows]) == (
        "answer",
        true.total,
        [row.object for row in true.rows],
    )


async def test_a_strict_bound_on_a_filter_that_has_only_inclusive_ones(planning):
    longer = await planning.ask("zorble prefixes over 24", run(fetch("a", PREFIX, where("mask_length", 24, op="gt"))))
    lengths = [int(row.object.label.partition("/")[2]) for row in longer.rows]
    assert lengths and min(lengths) > 24


async def test_an_argument_takes_the_id_that_the_model_was_given_or_a_name(planning):
    question = "zorble the links of ams-leaf-01 to ams-esx-01"
    await planning.ask(question)
    known = planning.model.context["words_that_match_names"]
    for peer in (known["ams-esx-01"][0].split()[0], "ams-esx-01"):
        reply = await planning.ask(question, run(report("neighbours", "ams-leaf-01", peer=peer)))
        assert (reply.kind, reply.total, reply.usage.model_calls) == ("answer", 1, 1)


async def test_a_change_leads_to_the_changed_object(planning):
    changes = report("changes", object_type=DEVICE, field="status", value="offline") | {"id": "log"}
    reply = await planning.ask("zorble it all", run(changes, fetch("a", DEVICE, where("id", column("log")))))
    assert "mal-ap-03" in [row.object.label for row in reply.rows]
    assert {row.object.type for row in reply.rows} == {DEVICE}


async def test_an_object_with_two_matching_tags_counts_once(planning):
    true = await planning.ask("zorble pci or monitored", run(fetch("a", DEVICE, where("tag", "pci", "monitored"))))
    tagged = "FROM d WHERE tags IN ('pci', 'monitored')"
    for selected in ("count(*)", "id"):
        reply = await planning.ask(
            "zorble pci or monitored", run(fetch("d", DEVICE), sql(f"SELECT {selected} {tagged}"))
        )
        assert (reply.total, reply.usage.model_calls) == (true.total, 1)
    reply = await planning.ask("zorble", run(fetch("d", DEVICE), sql(f"SELECT sum(interface_count) {tagged}")))
    assert (reply.kind, "more than once" in planning.model.last_told) == ("unsure", True)


async def test_json_with_thoughts_and_a_fence_around_it_is_read(planning):
    written = json.dumps({"reply": {"do": "run", "steps": [fetch("a", DEVICE, where("status", "offline"))]}})
    reply = await planning.ask("zorble", {"content": f"<think>{{hm}}</think>Here:\n```json\n{written}\n```"})
    assert (reply.total, reply.usage.model_calls) == (2, 1)


async def test_a_follow_up_to_a_report_is_shown_its_steps(planning):
    await planning.ask("next 3 free ips in 10.20.10.0/24")
    await planning.ask("zorble a couple more")
    last = planning.model.context["last_steps"]
    assert {"name": "count", "value": 3} in last[-1]["args"]
    assert "free_addresses[" in planning.model.instructions
    last[-1]["args"] = [{"name": "count", "value": 5}]
    assert "next 5 free addresses" in (await planning.ask("zorble 5 instead", run(*last))).headline


async def test_a_reworded_request_fills_a_form(planning):
    reply = await planning.ask("ams-db-01 is toast, flag it", call("form", request="set ams-db-01 status to failed"))
    assert (reply.kind, reply.actions[0].text.endswith("/edit/?status=failed")) == ("refusal", True)


@pytest.mark.parametrize(
    "request_",
    ["set ams-db-02 status to failed", "set ams-db-01 serial to ABC123", "move ams-db-01 to R102"],
    ids=["another object", "a value of its own", "part of the request"],
)
async def test_a_form_holds_only_what_the_person_said_and_all_of_it(planning, request_):
    reply = await planning.ask("ams-db-01 is toast, lug it over to R102 U20", call("form", request=request_))
    assert reply.kind == "refusal"
    assert not [action.text for action in reply.actions if "?" in action.text or "ams-db-02" in action.label]


async def test_a_refusal_that_rests_on_the_model_alone_says_so(planning):
    for verdict in (call("decline", why="write"), call("form", request="delete ams-leaf-01")):
        reply = await planning.ask("zorble the blarg", verdict)
        assert (reply.kind, reply.notes[-1].startswith("The model took that for a change.")) == ("refusal", True)


async def test_a_question_is_not_refused_as_a_write(planning):
    question = "which arista switches would you retire first?"
    for verdict in (call("decline", why="write"), call("form", request="delete ams-leaf-01")):
        assert (await planning.ask(question, verdict)).kind == "unsure"


@pytest.mark.parametrize(
    ("doubtful", "verdict"),
    [("devices in Nairobi", "not_found"), ("delete the noise and show devices", "refusal"), ("coffee", "refusal")],
)
async def test_a_doubtful_verdict_of_the_grammar_goes_to_the_model_and_stands_if_it_declines(
    planning, doubtful, verdict
):
    reply = await planning.ask(doubtful, call("decline", why="unclear"))
    assert (reply.kind, reply.usage.model_calls) == (verdict, 1)


async def test_an_order_that_the_model_answers_is_still_refused_and_the_answer_is_a_button(planning):
    order = "remove ams-db-01 from netbox, we sent it back"
    reply = await planning.ask(order, run(report("impact", "ams-db-01")))
    assert (reply.kind, reply.usage.model_calls, reply.actions[0].kind) == ("refusal", 1, "suggest")


async def test_a_certain_verdict_costs_no_call(planning):
    for certain in ("where is ams-foo-99", "set ams-db-01 to offline"):
        assert (await planning.ask(certain)).usage.model_calls == 0


async def test_what_can_be_read_as_a_question_is_not_refused_on_the_models_word(planning):
    reply = await planning.ask("seriel of the firewall in Chicago", call("decline", why="write"))

    assert (reply.kind, bool(reply.suggestions)) == ("unsure", True)
    assert "I only read NetBox" in reply.text
