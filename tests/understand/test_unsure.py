"""What holds for every reply that says "I can't tell"."""

import re

import pytest

from tests.truth import holds

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Each message, with the names in it that NetBox knows.
UNSURE = {
    "haunted devices in Chicago": ["Chicago"],
    "how many devcies are not active": [],
    "hw many racks in amstredam?": [],
    "haunted leafs": [],
    "how chunky is billing-01": ["billing-01"],
    "is billing-01 chattier than payroll-01?": ["billing-01", "payroll-01"],
    "seriel of ams-leaf-01": ["ams-leaf-01"],
    "what isn't wobbly in Malmö": ["Malmö"],
    "devices in Chicago -pci": ["Chicago", "pci"],
    "devices in Chicago or offline": ["Chicago"],
    "all devices except routers in Chicago": ["Chicago"],
    "juniper routers and arista switches": ["juniper", "arista"],
    "how many devices can rack R102 hold": ["R102"],
    "how many devices out of Amsterdam": ["Amsterdam"],
    "list the switches in Amsterdam. I want the oldest.": ["Amsterdam"],
    "what was affected by ams-pdu-03 last week": ["ams-pdu-03"],
    "which arista switches would you retire first?": ["arista"],
    "why is 10.20.10.11 so chatty": ["10.20.10.11"],
    "the courier lost AR7Q2K9X41 somewhere": ["AR7Q2K9X41"],
    "grumble ams-leaf-01 Ethernet25 grumble": ["ams-leaf-01"],
    "is KF-WAVE-2208 worth the money?": ["KF-WAVE-2208"],
    "vms with oodles of ram in ams-compute": ["ams-compute"],
    "ams-esx-01 > how many haunted vms?": [],
    "Chicago > any wobbly offline devices?": [],
    "access points > only the haunted offline ones": [],
}


def answer_of(reply):
    return reply.kind, reply.headline, reply.total, reply.groups, [row.object for row in reply.rows]


@pytest.mark.parametrize("thread", UNSURE)
async def test_it_offers_at_most_three_and_quotes_only_typed_words_that_are_no_name(converse, thread):
    turns = thread.split(" > ")
    reply = await converse(*turns)
    quoted = re.findall("“(.+?)”", reply.headline)

    assert reply.kind == "unsure", reply.text
    assert 1 <= len(reply.actions) <= 3
    assert [words for words in quoted if words not in turns[-1]] == []
    assert [name for name in UNSURE[thread] for words in quoted if holds(words, name)] == []


@pytest.mark.parametrize("thread", UNSURE)
async def test_a_label_typed_as_a_question_gives_what_its_button_does(chat, converse, thread):
    turns = thread.split(" > ")
    unsure = await chat.say(*turns)

    assert unsure.suggestions
    for label in unsure.suggestions:
        pressed, typed = await chat.press(unsure, label), await converse(*turns, label)
        assert typed.kind == "answer", (label, typed.text)
        assert answer_of(typed) == answer_of(pressed), label


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("billing-01", "billing-01"),
        ("AMS-LEAF-01", "ams-leaf-01"),
        ("AR7Q2K9X41", "ams-leaf-01"),
        ("10.20.10.11", "ams-db-01"),
        ("00:00:5E:00:53:A3", "ams-db-01"),
        ("ams-edge-01.halyard.example", "ams-edge-01"),
        ("10.20.30.0/29", "10.20.30.0/29"),
        ("KF-WAVE-2208", "KF-WAVE-2208"),
        ("R102", "R102"),
        ("Lisbon", "Lisbon"),
    ],
)
@pytest.mark.parametrize("message", ["why does {} grumble so", "count offline vms and sites by status, {} grumbled"])
async def test_a_known_object_is_always_on_offer(chat, message, typed, name):
    answers = await chat.suggested_answers(message.format(typed))

    assert any(holds(answer.headline, name) for answer in answers), [answer.headline for answer in answers]
