import asyncio
import unicodedata

import pytest

from bot.sample.server import RUNBOOKS
from orchestration.runbooks import library
from orchestration.runbooks.library import Runbooks
from orchestration.runbooks.passages import passages_of
from orchestration.state.store import open_store
from tests.planner.scripted import HARD, button, run

ALERT = "%LINK-3-UPDOWN: mal-sw-02 Interface Gi1/0/1, changed state to down"
FAILOVER = """# Fail over the Zürich firewall

Do this in a window.

## Switch

```sh
# not a heading
request failover
```

## Roll back

Run it again.
"""


@pytest.fixture
async def contents(sample_settings):
    async with open_store(sample_settings) as store:
        yield lambda folder: Runbooks(folder, store, "any").matcher()


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "runbooks").mkdir()
    return path


async def found_for(matcher, question):
    return await matcher.for_question(question, None, lambda word: word.lower() in ("amsterdam", "geneva", "zürich"))


async def test_a_question_gets_only_a_passage_that_is_about_it(contents):
    matcher = await contents(RUNBOOKS)
    expected = {
        "how do we replace a failed switch?": "Replace a failed switch",
        "HOW DO I REPLACE SWITCHES": "Replace a failed switch",
        "what's the procedure for an RMA of ams-leaf-01": "Replace a failed switch",
        "how do we decommission a router": "Decommission a device",
        "how do we open a ticket with the carrier": "Carrier outage › Open a ticket with the carrier",
        "how do we escalate a carrier outage": "Carrier outage › Escalate",
        "runbook for interface down": "Interface down",
        "runbook for InstanceDown": "Host down or unreachable",
        "how do we replace a firewall?": "Replace a failed switch",
        "how do I swap a dead switch in Amsterdam": "Replace a failed switch",
        "how do we retire a load balancer": "Decommission a device",
        "how do we troubleshoot an interface down alert": "Interface down",
        "how do we rack a new server?": None,
        "how do we replace a cable?": None,
        "how do we replace a failed switch fan": None,
        "how do we decommission a circuit": None,
        "runbook for a firewall": None,
        "how do we replace a failed PSU": None,
        "how do we upgrade the firmware on a switch": None,
        "how do we order lunch": None,
        "how do we": None,
        'how do we "NEAR(a* OR title:^': None,
    }
    found = {question: (await found_for(matcher, question)).passage for question in expected}
    assert {question: passage and passage.title for question, passage in found.items()} == expected


async def test_only_a_title_that_shares_the_task_is_near(contents):
    matcher = await contents(RUNBOOKS)
    near = [(await found_for(matcher, f"how do we {task}")).near for task in ("replace a PSU", "rack a new server")]
    assert [[one.source for one in own] for own in near] == [["replace-a-switch.md"], []]


async def test_a_runbook_for_another_place_is_only_near(contents, folder):
    (folder / "failover.md").write_text(FAILOVER)
    found = await found_for(await contents(folder), "how do we fail over the Geneva firewall")
    assert (found.passage, [one.title for one in found.near]) == (None, ["Fail over the Zürich firewall"])


async def test_an_alert_finds_the_runbook_that_names_it_or_none(contents):
    matcher = await contents(RUNBOOKS)
    expected = {
        ALERT: "interface-down.md",
        "[FIRING:1] InstanceDown instance=10.20.10.11:9100 severity=critical": "host-down.md",
        "[FIRING:1] BGPSessionDown ams-edge-01": "carrier-outage.md",
        "Problem: Interface Et3 link down on ams-leaf-01": "interface-down.md",
        "ams-esx-04 is down": "host-down.md",
        "PROBLEM: ams-leaf-01 Et3 down": "interface-down.md",
        "PROBLEM: ams-edge-01 tunnel 7 is down": None,
        "Problem: High CPU on switch ams-leaf-01": None,
    }
    found = {alert: (await matcher.for_alert(alert, None, "")).passage for alert in expected}
    assert {alert: passage and passage.source for alert, passage in found.items()} == expected


@pytest.mark.parametrize(
    "saved",
    [
        FAILOVER.encode("utf-8-sig"),
        FAILOVER.replace("\n", "\r\n").encode(),
        FAILOVER.replace("\n", "  \n").encode(),
        unicodedata.normalize("NFD", FAILOVER).encode(),
        FAILOVER.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        f"\n\n{FAILOVER}".encode(),
        f"---\nowner: noc\n---\n<!-- draft -->\n{FAILOVER}".encode(),
        FAILOVER.replace("# Fail over the Zürich firewall", "Fail over the Zürich firewall\n===").encode(),
    ],
)
async def test_a_file_reads_the_same_however_it_was_saved(contents, folder, saved):
    (folder / "Fail Over.MD").write_bytes(saved)
    passage = (await found_for(await contents(folder), "how do we fail over the zurich firewall")).passage
    clean = passages_of("Fail Over.MD", FAILOVER)[0]
    assert (passage.title, passage.text) == ("Fail over the Zürich firewall", clean.text)


def test_a_comment_in_a_code_block_is_no_heading_and_a_file_without_one_goes_by_its_name():
    assert [each.headings[1:] for each in passages_of("a.md", FAILOVER)] == [(), ("Switch",), ("Roll back",)]
    assert passages_of("ops/renew_certificates.md", "Run certbot.")[0].title == "renew certificates"


async def test_the_answer_gives_its_source_follows_edits_and_names_unread_files(open_bot, folder):
    bot = await open_bot(runbooks_dir=folder, openai_base_url=None)
    question = "how do we fail over the zurich firewall?"
    assert (await bot.ask(question)).kind == "not_found"
    (folder / "failover.md").write_text(FAILOVER)
    (folder / "old.md").write_bytes(FAILOVER.encode("utf-16"))
    reply = await bot.ask(question)
    assert ("request failover" in reply.text, reply.reading) == (True, "runbook · failover.md")
    assert "old.md is not UTF-8 text" in reply.text
    missed = await bot.ask("how do we order lunch?")
    assert (await bot.press(button(missed, "Fail over the Zürich firewall"))).reading == reply.reading


async def test_an_edit_is_read_once_and_alone_however_many_alerts_wait(sample_settings, folder, monkeypatch):
    read = []
    monkeypatch.setattr(library, "passages_of", lambda name, text: read.append(name) or passages_of(name, text))
    for number in range(30):
        (folder / f"{number}.md").write_text(f"# Task {number}\nDo it.")
    async with open_store(sample_settings) as store:
        runbooks = Runbooks(folder, store, "any")
        await runbooks.matcher()
        (folder / "7.md").write_text("# Fans\nFor the FanFailed alert: swap the tray.")
        (folder / "8.md").unlink()
        read.clear()
        matchers = await asyncio.gather(*(runbooks.matcher() for _ in range(5)))
    assert (read, len(set(matchers)), len(runbooks.contents.passages)) == (["7.md"], 1, 29)
    assert (await matchers[0].for_alert("FanFailed on sw1", None, "")).passage.source == "7.md"


async def test_a_card_that_could_not_wait_for_the_runbooks_says_so_and_has_a_button(open_bot, monkeypatch):
    bot = await open_bot(openai_base_url=None)
    monkeypatch.setattr("orchestration.reports.incidents.runbook._MODEL_SECONDS", 0)
    card = await bot.ask(ALERT)
    assert "not finished searching the runbooks" in card.text
    assert "reseat the cable" in (await bot.press(button(card, "Runbook"))).text


async def test_without_a_folder_the_reply_names_the_setting(open_bot, model):
    model.will(run({"report": "runbook", "args": {"query": "replace a switch"}}))
    reply = await (await open_bot(runbooks_dir=None)).ask(HARD)
    assert (reply.kind, "NETBOX_BOT_RUNBOOKS_DIR" in reply.headline) == ("not_found", True)


async def test_meaning_offers_what_words_miss_and_each_version_is_embedded_once(open_bot, model, folder):
    model.topics = [("certificate", "tls"), ("toner",), ("lunch",)]
    (folder / "a.md").write_text("# Renew a certificate\nRun certbot.")
    (folder / "b.md").write_text("# Change the toner\nOpen the lid.")
    for _ in range(2):
        bot = await open_bot(runbooks_dir=folder)
        offer = await bot.ask("how do we fix expired TLS?")
        assert (offer.kind, "certbot" in offer.text) == ("not_found", False)
        assert "certbot" in (await bot.press(offer.button(offer.actions[0]))).text
    (folder / "b.md").write_text("# Change the toner\nOpen the other lid.")
    assert (await bot.ask("how do we order lunch?")).kind == "not_found"
    assert [sum(word in text for text in model.embedded) for word in ("certbot", "toner")] == [1, 2]


async def test_a_triage_card_gets_its_runbook_and_a_checked_suggestion(bot, model):
    model.will({"content": "Reseat the cable at mal-ap-03. Then reboot core-99."})
    reply = await bot.ask(ALERT)
    runbook, suggestion = reply.sections[-2:]
    assert runbook.lines == ["Runbook: Interface down (interface-down.md)"]
    assert "reseat the cable" in (await bot.press(button(reply, "Runbook"))).text
    assert (suggestion.title.startswith("Suggestion"), suggestion.lines) == (True, ["Reseat the cable at mal-ap-03."])
    assert (reply.usage.planner, reply.usage.model_calls) == ("rules", 1)


async def test_a_triage_card_needs_neither_the_model_nor_the_folder(open_bot, free_port, tmp_path):
    bot = await open_bot(openai_base_url=f"http://127.0.0.1:{free_port}/v1", runbooks_dir=tmp_path / "gone")
    reply = await bot.ask(ALERT)
    assert (reply.kind, "mal-ap-03" in reply.text, "Suggestion" in reply.text) == ("answer", True, False)
    assert "could not look for a runbook" in reply.text
