"""The plan loop, from a question to its reply, on the sample estate."""

import json

import pytest

from orchestration.conversation.history import History
from orchestration.principal import Principal
from orchestration.reply import Reply
from tests.planner.scripted import DEVICE, HARD, VM, button, call, column, fetch, names, run, sql, where

OFFLINE = fetch("offline", DEVICE, where("status", "offline"))


async def test_a_declined_question_is_answered_in_one_small_call(bot, model):
    hosts = fetch("hosts", DEVICE, where("id", "ams-esx-04"))
    model.will(run(hosts, fetch("vms", VM, where("device", column("hosts")))))
    reply = await bot.ask(f"{HARD} on ams-esx-04")
    assert names(reply) == ["payroll-01", "tracking-api-02"]
    assert (reply.usage.planner, reply.usage.model_calls, reply.usage.tokens) == ("model", 1, 1100)
    assert reply.usage.dollars == pytest.approx(0.00015)
    [request] = model.requests
    assert {"temperature", "max_tokens"}.isdisjoint(request)
    trail = await bot.press(button(reply, "How I got this"))
    assert "1. Fetch devices · ams-esx-04" in trail.text


async def test_a_question_that_the_grammar_reads_costs_no_call(bot, model):
    reply = await bot.ask("which devices are offline?")
    assert (reply.total, reply.usage.planner, model.requests) == (2, "rules", [])


async def test_recognised_names_come_with_ids_but_namesakes_are_left_to_the_person(bot, model):
    await bot.ask("zorble ams-db-01 and ups-01")
    known = json.loads(model.last_told.splitlines()[0].removeprefix("Context: "))["words_that_match_names"]
    assert known["ups-01"] == ["2 of dcim.device: pass the name"]
    model.will(run({"id": "r", "report": "contacts", "of": [known["ams-db-01"][0].split()[0]]}))
    assert "Priya Raman" in (await bot.ask(HARD)).text


async def test_a_refused_step_is_repaired_and_the_second_failure_goes_to_the_larger_model(bot, model):
    wrong = run(fetch("a", DEVICE, where("colour", "red")))
    model.will(wrong, wrong, run(OFFLINE))
    reply = await bot.ask(HARD)
    assert reply.total == 2
    assert "cannot be filtered by “colour”" in model.last_told
    assert [each["model"] for each in model.requests] == ["gpt-6-luna", "gpt-6-luna", "gpt-6.1-terra"]


async def test_steps_that_would_give_a_false_answer_are_sent_back(bot, model):
    mistakes = {
        "no field “sttus”": [fetch("a", VM, where("device.sttus", "active"))],
        "cannot be “down”": [fetch("a", VM, where("device.status", "down"))],
        "would miss what is nested": [fetch("a", DEVICE, where("rack.site.region", "EMEA"))],
        "bare number": [fetch("a", "ipam.prefix", where("vlan", 10))],
        "no object dcim.site:999": [fetch("a", DEVICE, where("site", "dcim.site:999"))],
        "Write an object as": [fetch("a", DEVICE, where("site", {"type": "dcim.site", "id": 1, "label": "Mars"}))],
        "does not use offline": [OFFLINE, fetch("b", VM)],
        "no rows for a later step": [{"id": "r", "report": "health"}, fetch("b", DEVICE, where("id", column("r")))],
        "figures of “top”": [
            fetch("top", DEVICE, group_by="site", limit=1),
            fetch("b", VM, where("site", column("top", "site"))),
        ],
        "covers every match": [fetch("a", VM, fields=["vcpus"], order=["-vcpus"], limit=3, show="sum")],
        "one number to add up": [fetch("a", VM, fields=["status"], group_by="cluster")],
        "several types": [fetch("a", "ipam.prefix", where("scope", "Chicago"))],
        "malformed": [fetch("a", DEVICE, show="chart")],
    }
    for complaint, steps in mistakes.items():
        model.will(run(*steps))
        assert (await bot.ask(HARD)).kind == "unsure"
        assert complaint in model.last_told


async def test_other_spellings_of_a_step_mean_what_the_model_meant(bot, model):
    model.will(run(fetch("a", DEVICE, where("serial", False, op="empty"), show="count")))
    assert (await bot.ask(HARD)).total == 63
    model.will(run(fetch("a", DEVICE, order=["-position"], limit=1, fields=["position"])))
    assert (await bot.ask(HARD)).rows[0].cells["Position"].text
    model.will(run(fetch("a", "ipam.ipaddress", {"field": "id", "values": "10.20.10.11"}, fields="device")))
    assert "ams-db-01" in (await bot.ask(f"{HARD} 10.20.10.11")).headline


async def test_a_name_that_nothing_bears_is_not_found(bot, model):
    model.will(run(fetch("a", DEVICE, where("site", "Atlantis"))))
    reply = await bot.ask(f"{HARD} in Atlantis")
    assert "I found no site “Atlantis”" in reply.text
    assert reply.kind == ("unsure" if reply.suggestions else "not_found")


async def test_a_clarification_resumes_on_another_replica_without_another_call(bot, open_bot, model):
    model.will(run(fetch("a", DEVICE, where("id", "ups-01"), fields=["site"], show="one")))
    asked = await bot.ask(f"{HARD} ups-01")
    assert asked.options == ["ups-01 (Malmö)", "ups-01 (Montréal)", "Both"]
    reply = await (await open_bot()).ask("malmo")
    assert "Malmö" in reply.headline
    assert (len(model.requests), reply.usage.planner) == (1, "model")


async def test_the_models_own_question_comes_as_buttons(bot, model):
    model.will(call("ask", question="Devices or VMs?", options=["Devices", "VMs"]), run(OFFLINE))
    asked = await bot.ask(HARD)
    assert (asked.kind, asked.options) == ("clarify", ["Devices", "VMs"])
    reply = await bot.press(button(asked, "Devices"))
    assert (reply.total, model.last_told) == (2, "The person chose: Devices")


async def test_after_a_look_only_sentences_that_the_results_bear_out_are_kept(bot, model):
    say = "Both mal-ap-03 and mtl-ap-03 are offline. Paris has lost 17. The rest have failed."
    model.will(run(OFFLINE, look=True), call("conclude", step="offline", say=say))
    reply = await bot.ask(HARD)
    assert reply.sections[0].lines == ["Both mal-ap-03 and mtl-ap-03 are offline."]
    assert reply.total == 2


async def test_a_name_in_lower_case_is_a_claim_too(bot, model):
    say = "All of them are cisco firewalls in chicago. Both are access points."
    model.will(run(OFFLINE, look=True), call("conclude", step="offline", say=say))
    assert (await bot.ask(HARD)).sections[0].lines == ["Both are access points."]


async def test_a_look_shows_a_count_and_a_few_rows(bot, model):
    model.will(run(fetch("ports", "dcim.interface"), OFFLINE, look=True))
    await bot.ask(HARD)
    seen = json.loads(model.last_told)
    assert seen["ports"]["rows_shown"] == "only 12 of 580"
    assert seen["offline"]["rows_shown"] == "all"


async def test_rule_and_model_turns_follow_each_other(bot, model):
    await bot.ask("hypervisors in Chicago")
    model.will(run(sql("SELECT id FROM those WHERE status = 'active'")))
    assert names(await bot.ask("zorble those")) == ["chi-esx-01", "chi-esx-02"]
    assert "hypervisors in Chicago" in model.last_told
    reply = await bot.ask("how many of those are active?")
    assert (reply.total, reply.usage.planner) == (2, "rules")
    await bot.ask("reset")
    await bot.ask(HARD)
    assert "Chicago" not in model.last_told


def test_history_keeps_twenty_messages_and_condenses_the_rest():
    history = History()
    for number in range(40):
        history = history.after(f"question {number}", Reply(headline="short"))
    assert (len(history.exchanges), history.condensed[-1]) == (10, "question 29")
    for _ in range(40):
        history = history.after("q" * 5000, Reply(headline="a" * 5000, reading="r" * 5000))
    assert len(json.dumps(history.for_model(True), ensure_ascii=False)) < 4 * 4_200


async def test_buttons_on_a_computed_answer_need_no_model(bot, assistant, model):
    model.will(run(fetch("d", DEVICE), sql("SELECT id, interface_count FROM d ORDER BY 2 DESC, name")))
    first = await bot.ask(HARD, rows=10)
    second = await assistant.press(button(first, "Next"), rows=10)
    assert (second.offset, second.total, len(second.rows)) == (10, 67, 10)
    assert {row.object for row in first.rows}.isdisjoint(row.object for row in second.rows)
    assert (await assistant.export(button(first, "CSV"))).rows == 67
    assert len(model.requests) == 1


async def test_the_limits_on_calls_and_steps_are_explained(bot, model):
    model.will(*[call("describe", types=["dcim.cable"])] * 7)
    reply = await bot.ask(HARD)
    assert (reply.kind, reply.usage.model_calls) == ("unsure", 6)
    assert "limit of 6 model calls" in reply.text
    assert "a_terminations" in model.last_told
    model.replies = [run(*(fetch(f"s{number}", DEVICE) for number in range(51)), look=True)]
    assert "limit of 50 steps" in (await bot.ask(HARD)).text


async def test_a_decline_says_what_would_work_but_never_a_fact_or_a_link(bot, model):
    say = "NetBox does not record uptime. It has been up 212 days. Log in at https://example.com/reset."
    model.will(call("decline", why="cannot", say=say), call("decline", why="write"))
    reply = await bot.ask(HARD)
    assert reply.headline == "I can't tell."
    assert reply.notes == ["The model's reason, which I have not checked: NetBox does not record uptime."]
    assert (await bot.ask(HARD)).kind == "refusal"


async def test_a_model_may_not_say_that_netbox_lacks_a_field_that_it_has(bot, model):
    model.will(call("decline", why="cannot", say="NetBox does not record the address."))
    reply = await bot.ask(f"{HARD} the street address")

    assert (reply.kind, reply.usage.model_calls, "does not record" in reply.text) == ("unsure", 1, False)


async def test_overheard_talk_reaches_no_model_and_leaves_no_trace(bot, model):
    await bot.ask("which devices are offline?")
    progress = []
    heard = {"thread": "default", "principal": Principal(), "progress": progress.append}
    assert await bot.overhear("can anyone zorble those devices?", event_id="1", **heard) is None
    assert (model.requests, progress) == ([], [])
    await bot.ask(HARD)
    assert "anyone" not in model.last_told
    assert '"those": "dcim.device"' in model.last_told


async def test_a_pasted_token_never_reaches_the_model(bot, model):
    await bot.ask(f"{HARD} with nbt_abc123.{'x' * 40}")
    assert "nbt_" not in json.dumps(model.requests)


async def test_a_question_with_two_whole_readings_is_left_to_the_person(bot, model):
    await bot.ask("R102")
    reply = await bot.ask("any switches in stock?")
    assert (reply.kind, len(reply.actions), model.requests) == ("unsure", 2, [])
