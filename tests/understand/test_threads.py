"""What a thread is about, and which of its messages are for the bot."""

import pytest

from orchestration.principal import Principal
from tests.truth import Truth

pytestmark = pytest.mark.asyncio(loop_scope="module")

TWO_CIRCUITS = "[FIRING:2] CircuitDown circuits NL-WAN-20116 and NL-WAN-20115 severity=critical"
ONE_PORT = "03:00:01 ams-leaf-03 %LINEPROTO-5-UPDOWN: Line protocol on Interface Ethernet3, changed state to down"
DISABLED_PORT = ONE_PORT.replace("Ethernet3", "Ethernet24")
NOTICE = "Maintenance notice: circuits NL-WAN-20116 and NL-WAN-20115 will be down on Friday"
WIDEN = "In all of NetBox"

MONTREAL_CUT_OFF = Truth(shows=["NL-WAN-20115", "NL-WAN-20116", "mtl-edge-01", "cut off"])
ONLY_THAT_PORT = Truth(headline=["Ethernet3"], objects=["ams-db-02", "ams-leaf-03"])


@pytest.mark.parametrize(
    ("alert", "questions", "truth"),
    [
        (TWO_CIRCUITS, ["what is affected?"], MONTREAL_CUT_OFF),
        (TWO_CIRCUITS, ["whom do I call?"], Truth(shows=["Northlight Desk"])),
        (TWO_CIRCUITS, ["whom do I call?", "what changed lately?", "what else is affected?"], MONTREAL_CUT_OFF),
        (ONE_PORT, ["what is affected?"], ONLY_THAT_PORT),
        (ONE_PORT, ["which rack is it in?"], Truth(headline=["R103"])),
        (ONE_PORT, ["which rack is it in?", "what is affected?"], ONLY_THAT_PORT),
        (DISABLED_PORT, ["what changed lately?"], Truth(total=1, shows=["Ethernet24"], never=["mal-ap-03"])),
        (
            ONE_PORT,
            ["ams-esx-04", "what is affected?"],
            Truth(headline=["payroll-01"], never=["ams-leaf-03 Ethernet3"]),
        ),
        (TWO_CIRCUITS, ["ams-leaf-01", "what changed lately?"], Truth(shows=["AR7Q2K9X41"], never=["NL-WAN-20115"])),
    ],
)
@pytest.mark.parametrize("pasted", [True, False], ids=["pasted", "typed under it"])
async def test_follow_ups_are_about_all_that_an_alert_named_until_another_is(chat, alert, questions, truth, pasted):
    truth.check(await (chat.say(alert, *questions) if pasted else chat.say(*questions, quoted=alert)))


CARRIERS_PORT = "%LINK-3-UPDOWN: mtl-edge-01 Interface Gi0/0/0, changed state to down"
ACCESS_PORT = "%LINK-3-UPDOWN: mal-sw-02 Interface Gi1/0/1, changed state to down"


@pytest.mark.parametrize(
    ("alert", "question", "truth"),
    [
        (CARRIERS_PORT, "who should I page?", Truth(headline=["+44 20 7946 0321"], shows=["Élodie Gagnon"])),
        (CARRIERS_PORT, "who is on site?", Truth(objects=["Élodie Gagnon"])),
        (CARRIERS_PORT, "which circuit?", Truth(headline=["NL-WAN-20115", "Northlight Telecom"])),
        (CARRIERS_PORT, "is there a runbook?", Truth(headline=["Interface down"], shows=["reseat the cable"])),
        (CARRIERS_PORT, "what do I do now?", Truth(headline=["Interface down"])),
        (ACCESS_PORT, "who changed it?", Truth(shows=["mal-ap-03", "femke"], never=["ams-edge-01"])),
        (ACCESS_PORT, "why is it down?", Truth(headline=["mal-ap-03", "Offline", "femke"], shows=["forklift"])),
        (ACCESS_PORT, "any notes?", Truth(total=1, shows=["forklift"])),
        (NOTICE, "what depends on them?", MONTREAL_CUT_OFF),
        (NOTICE, "is there a runbook?", Truth(headline=["Carrier outage"])),
        (ONE_PORT, "did anything change?", Truth(total=0, never=["Ethernet24"])),
    ],
)
async def test_anyone_may_ask_about_an_alert_without_a_mention(chat, alert, question, truth):
    await chat.say(alert)
    how = {"thread": chat.thread, "principal": Principal(), "event_id": question, "expected": False}

    truth.check(await chat.assistant.overhear(question, **how))


@pytest.mark.parametrize("aside", ["trace it", "is ticket INC4471 related?", "is there a runbook?", "which circuit?"])
async def test_an_alert_outlasts_questions_that_name_no_other_subject(chat, aside):
    reply = await chat.say(f"whom do I call? {CARRIERS_PORT}", aside, "what else is affected?")

    Truth(headline=["mtl-edge-01 GigabitEthernet0/0/0", "cut off"]).check(reply)


async def test_a_fact_of_one_of_an_alerts_subjects_does_not_pass_for_all(chat):
    answers = await chat.suggested_answers("[FIRING:2] Down instance=ams-esx-04:9100 host=billing-01", "its status?")

    assert [reply.subjects[0].label for reply in answers] == ["ams-esx-04", "billing-01"]


async def test_a_wish_to_add_a_server_of_some_size_is_a_placement_and_no_write(chat):
    reply = await chat.say("I need to add a 2U 300W server in Chicago", "yes")

    Truth(headline=["R201", "U1–U2"]).check(reply)


async def test_stock_is_not_silently_sought_in_the_threads_rack(chat):
    answers = await chat.suggested_answers("R102", "any switches in stock?")

    assert [[row.object.label for row in reply.rows] for reply in answers] == [[], ["ams-leaf-05"]]


async def test_a_question_under_a_carriers_notice_is_about_each_circuit(chat):
    MONTREAL_CUT_OFF.check(await chat.say("what is affected?", quoted=NOTICE))


@pytest.mark.parametrize(
    ("subject", "question", "here", "everywhere"),
    [("ams-esx-01", "how many vms?", 2, 12), ("Chicago", "any offline devices?", 0, 2), ("Malmö", "racks?", 1, 8)],
)
async def test_an_inherited_subject_is_shown_and_a_button_widens_it(chat, subject, question, here, everywhere):
    narrow = await chat.say(subject, question)
    wide = await chat.press(narrow, WIDEN)

    assert (narrow.total, wide.total) == (here, everywhere)
    assert f"{subject} (from this thread)" in narrow.reading
    assert subject not in wide.reading


@pytest.mark.parametrize(
    ("question", "total"), [("how many vms in total?", 12), ("any vms anywhere?", 12), ("how many vms in Chicago?", 4)]
)
async def test_a_question_with_its_own_scope_inherits_nothing(chat, question, total):
    reply = await chat.say("ams-esx-01", question)

    assert reply.total == total
    assert WIDEN not in [action.label for action in reply.actions]


async def overheard(chat, text, *, last_asker):
    await chat.say("ams-leaf-01")
    return await chat.assistant.overhear(
        text, thread=chat.thread, principal=Principal(), event_id=text, expected=last_asker
    )


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("is it under warranty?", "answer"),
        ("what else is affected", "answer"),
        ("whom do I call", "answer"),
        ("serial", "answer"),
        ("is it haunted?", "unsure"),
        ("why does it grumble", "unsure"),
        ("zorble?", "unsure"),
        ("any devices in Nairobi?", "not_found"),
        ("serial of ups-01", "clarify"),
        ("set it to offline", "refusal"),
    ],
)
async def test_the_last_askers_question_always_gets_a_reply(chat, text, kind):
    reply = await overheard(chat, text, last_asker=True)

    assert (reply and reply.kind) == kind


@pytest.mark.parametrize(
    "text",
    [
        "thanks!",
        "ok",
        "on my way",
        "I will swap it after lunch",
        "we replaced that switch last year",
        "ams-leaf-01 was fine yesterday",
        "let me check the rack",
        "will do",
    ],
)
@pytest.mark.parametrize("last_asker", [True, False])
async def test_peoples_talk_gets_none(chat, text, last_asker):
    assert await overheard(chat, text, last_asker=last_asker) is None


@pytest.mark.parametrize("text", ["is it haunted?", "did you call them?", "anyone on site today?"])
async def test_another_persons_question_to_people_gets_none(chat, text):
    assert await overheard(chat, text, last_asker=False) is None
