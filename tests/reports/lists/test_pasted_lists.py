"""Lists as people paste them, on the sample estate."""

import csv

import pytest

from tests.reports.edited_sample import column

pytestmark = pytest.mark.asyncio(loop_scope="module")

ITEMS = ["ams-fw-01", "ar7q2k9x41", "0000.5e00.53a3", "nowhere-01", "KF-WAVE-2208", "pe1.dub", "ams-fw-01"]
OBJECTS = ["ams-fw-01", "ams-leaf-01", "ams-db-01", "", "KF-WAVE-2208", "pe1.dub.halyard.example", "ams-fw-01"]
FORMS = {
    "lines": "\n".join(ITEMS),
    "windows lines": "\r\n\r\n".join(ITEMS),
    "commas": ",".join(ITEMS),
    "a sentence": f"hi, can you look up {', '.join(ITEMS[:-1])} and {ITEMS[-1]} please?",
    "spaces": " ".join(ITEMS),
    "bullets": "what are these?\n" + "\n".join(f"• {item}" for item in ITEMS),
    "numbers": "\n".join(f"{number}. {item}" for number, item in enumerate(ITEMS, 1)),
    "a code block": "check these ```" + "\n".join(ITEMS) + "```",
    "a script's output": repr(ITEMS),
    "a question below": "\n".join([*ITEMS, "what are these?", "thanks"]),
    "a spreadsheet's rows": "look these up\n" + "\n".join(f"{item}\tAmsterdam\tchecked" for item in ITEMS),
    "a heading": "\n".join(["Hostname", *ITEMS]),
}


@pytest.mark.parametrize("form", FORMS)
async def test_each_item_gets_its_row_in_order(converse, form):
    reply = await converse(FORMS[form])

    assert (column(reply, "Item"), column(reply, "Object")) == (ITEMS, OBJECTS)
    assert column(reply, "Result") == ["found" if name else "not found" for name in OBJECTS]
    assert "Not found: nowhere-01." in reply.notes


async def test_an_item_matches_as_it_does_by_itself(converse):
    items = ["AMS FW 01", "00-00-5E-00-53-A3", "00005e0053a3", "00 00 5e 00 53 a3", "ams-edge-01.halyard.example"]
    reply = await converse("\n".join(items))

    assert column(reply, "Object") == ["ams-fw-01", "ams-db-01", "ams-db-01", "ams-db-01", "ams-edge-01"]


async def test_namesakes_share_a_row_and_none_is_picked(converse):
    reply = await converse("ups-01\n192.168.50.20\nams-fw-01")

    assert column(reply, "Result") == ["2 matches", "2 matches", "found"]
    assert sorted(column(reply, "Site")[0].split("; ")) == ["Malmö", "Montréal"]
    assert [bool(row.object) for row in reply.rows] == [False, False, True]


async def test_what_was_not_sought_is_no_miss(converse):
    odd = ["ams-leaf-01 Ethernet25", "1.23457E+11", "10.20.10.300", "vlan 10", "ams-*", "ams-fw-01 (old)", "null"]
    reply = await converse("\n".join(["look up these:", "ams-fw-01", *odd, "ams-fw-02"]))

    assert column(reply, "Result") == ["found", *["not checked"] * len(odd), "found"]


async def test_a_miss_says_what_is_near(converse):
    reply = await converse("10.20.10.200\n10.23.50.120\nams-fw-01.corp.example")

    assert column(reply, "Result") == ["not found"] * 3
    prefix, ip_range, host = column(reply, "Detail")
    assert ("10.20.10.0/24" in prefix, "IP range" in ip_range, host) == (True, True, "similar: ams-fw-01 (Amsterdam)")


async def test_follow_ups_keep_the_list(chat):
    reply = await chat.say("where are ams-fw-01, nowhere-01 and ams-leaf-01?", "their serials")
    assert (column(reply, "Rack"), column(reply, "Serial")) == (["R101", "", "R102"], ["FO2BD5A104", "", "AR7Q2K9X41"])
    assert column(await chat.say("only the misses"), "Item") == ["nowhere-01"]
    assert (await chat.say("whole list")).total == 3


async def test_those_are_all_that_matched_and_not_just_the_first_page(chat):
    await chat.say("mal-ap-01\nnowhere-01\nmal-ap-02\nmal-ap-03", rows=2)

    assert column(await chat.say("which of those are offline?"), "Name") == ["mal-ap-03"]


async def test_another_question_about_a_list_leaves_no_item_out(chat):
    unsure = await chat.say("which of these are offline?\nmal-ap-03\nnowhere-01")

    assert (unsure.kind, "nowhere-01" in unsure.headline) == ("unsure", True)
    assert column(await chat.press(unsure, unsure.suggestions[0]), "Result") == ["found", "not found"]


async def test_a_list_among_unknown_words_is_offered_as_a_button(chat):
    unsure = await chat.say("Bob sent me a note from the DC\nAR7Q2K9X41\nFO2BD5A104")

    assert column(await chat.press(unsure, unsure.suggestions[0]), "Object") == ["ams-leaf-01", "ams-fw-01"]


async def test_numbers_are_no_list(converse):
    assert "item" not in (await converse("vlans 10, 20, 30, 40, 50, 60, 70, 80, 90, 120")).headline


async def test_a_watch_of_named_objects_follows_their_changes(converse):
    assert "changes to ams-fw-01, ams-fw-02" in (await converse("watch ams-fw-01, ams-fw-02, chi-fw-01")).headline
    assert "when this answer changes" in (await converse("watch ams-fw-01, ams-fw-02, nowhere-01")).headline


async def test_500_items_take_a_few_requests_and_fill_a_csv(chat):
    items = [f"2001:db8:aaaa:bbbb::{number:x}" for number in range(1, 499)] + ["ams-fw-01", "=cmd-1"]
    reply = await chat.say("\n".join(items), rows=10)
    [button] = [action for action in reply.actions if action.kind == "export"]
    file = await chat.assistant.export(reply.button(button))

    assert (reply.total, len(reply.rows)) == (500, 10)
    assert reply.usage.tool_calls < 80
    exported = [row["Item"] for row in csv.DictReader(file.content.decode("utf-8-sig").splitlines())]
    assert exported == [*items[:-1], "'=cmd-1"]


@pytest.mark.parametrize("count", [501, 2000])
async def test_more_items_are_refused_without_asking_netbox(converse, count):
    reply = await converse(", ".join(f"host-{number}" for number in range(count)))

    assert (reply.kind, reply.usage.tool_calls) == ("refusal", 0)
    assert f"{count:,} items" in reply.headline


async def test_long_prose_is_still_too_long(converse):
    assert "at most 8,000" in (await converse("it is down, and we do not know why. " * 300)).headline


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("[FIRING:3] InstanceDown\nams-fw-01\nams-fw-02\nams-leaf-01", "triage"),
        ("Planned maintenance\nAffected circuits:\nKF-WAVE-2208\nNL-WAN-20115", "triage"),
        ("impact of ams-fw-01, ams-fw-02, chi-fw-01", "impact"),
        ("vms on ams-esx-01, ams-esx-02, ams-esx-03", "virtualization.virtualmachine"),
        ("devices in R101, R102, R103", "dcim.device"),
    ],
)
async def test_alerts_and_other_questions_are_no_lookups(converse, text, step):
    answer = (await converse(text)).plan.answer

    assert (answer.name if answer.kind == "report" else answer.type) == step


@pytest.mark.parametrize("words", ["look up all except {}", "{} not in Amsterdam", "delete {}", "{} with their mood"])
async def test_no_word_around_a_list_is_dropped(converse, words):
    reply = await converse(words.format("ams-fw-01, ams-fw-02, chi-fw-01"))

    assert reply.kind != "answer" or reply.plan.answer.kind == "fetch"
