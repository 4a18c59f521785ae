"""What any released version stored opens whole. scripts/freeze_state.py wrote the files."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from orchestration.assistant import open_assistant
from orchestration.netbox.client.gateway import Gateway
from orchestration.state.sqlite_file import FILE_NAME
from orchestration.state.store import FORMAT, open_store
from orchestration.state.vault import TokenVault
from orchestration.telemetry.audit_log import audit_records
from scripts.freeze_state import FOLDER, KEY, SCOPE, THREADS
from tests.bot.slack.driving import office, shown


@pytest.fixture(params=range(1, FORMAT + 1))
def settings(request, sample_settings, monkeypatch):
    monkeypatch.setattr(Gateway, "scope_of", lambda *_: SCOPE)
    sample_settings.state_dir.mkdir()
    with closing(sqlite3.connect(sample_settings.state_dir / FILE_NAME)) as database:
        database.executescript((FOLDER / f"{request.param}.sql").read_text(encoding="utf-8"))
    return sample_settings.model_copy(update={"encryption_key": KEY})


async def test_threads_go_on_where_they_were(settings):
    async with open_assistant(settings) as assistant:
        assert "ams-fw-01" in (await assistant.ask("which rack is it in?", thread="about one")).headline
        settled = await assistant.ask("the one in Malmö", thread="asked back")
    assert (settled.kind, "ups-01 (Malmö)" in settled.headline) == ("answer", True)


async def test_posted_buttons_still_work(settings):
    with closing(sqlite3.connect(settings.state_dir / FILE_NAME)) as database:
        posted = [
            key.removeprefix("buttons:")
            for (key,) in database.execute("SELECT key FROM items WHERE key GLOB 'buttons:*' ORDER BY rowid")
        ]
    first_buttons = {thread: f"{reply_id}:0" for thread, reply_id in zip(THREADS, posted, strict=True)}
    async with open_assistant(settings) as assistant:
        replies = [await assistant.press(button, thread=thread, rows=10) for thread, button in first_buttons.items()]
    neighbours, choice, next_page = replies
    assert [reply.kind for reply in replies] == ["answer"] * 3
    assert ("links" in neighbours.reading, "ups-01" in choice.headline, next_page.offset) == (True, True, 10)


async def test_linked_tokens_and_the_audit_log_are_read(settings):
    async with open_store(settings) as store:
        token = await TokenVault(store, settings).token_of("U0ALEX")
        records = await audit_records(store, datetime(2026, 12, 1, tzinfo=UTC))
    assert token.get_secret_value() == "a linked token"
    assert [record.question for record in records] == list(THREADS.values())


async def test_a_waiting_question_is_answered(settings):
    async with office(settings) as slack:
        await slack.idle()
        [answer] = slack.messages
    assert "6 sites" in shown(answer)


async def test_a_stored_question_takes_a_slip_and_a_correction(settings):
    async with open_assistant(settings) as assistant:
        texts = ["the big one", "monteral", "no, the other"]
        still_open, settled, corrected = [await assistant.ask(text, thread="asked back") for text in texts]
    assert still_open.options == ["ups-01 (Malmö)", "ups-01 (Montréal)"]
    assert ("ups-01 (Montréal)" in settled.headline, "ups-01 (Malmö)" in corrected.headline) == (True, True)
