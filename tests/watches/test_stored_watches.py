"""Watches that a released version stored go on. scripts/freeze_watches.py wrote the files."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from orchestration.netbox.client.gateway import Gateway
from orchestration.objects.type_names import CIRCUIT
from orchestration.state.sqlite_file import FILE_NAME
from orchestration.state.store import FORMAT
from scripts.freeze_state import FOLDER, SCOPE
from scripts.freeze_watches import UNSENT, WISHES
from tests.watches.watching import watched_sample


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
async def test_each_kind_goes_on_and_an_unsent_post_is_made(number, tmp_path, monkeypatch):
    monkeypatch.setattr(Gateway, "scope_of", lambda *_: SCOPE)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.executescript((FOLDER / f"{number}-watches.sql").read_text(encoding="utf-8"))
    async with watched_sample(tmp_path) as (slack, sample, settings), slack.running(settings):
        slack.now += timedelta(days=400)
        sample.update("KF-WAVE-2208", CIRCUIT, termination_date=(slack.now + timedelta(days=30)).date().isoformat())
        await slack.wait()  # the sample may have been recorded anew, with other ids in its log
        sample.update("ams-fw-01", status="offline")
        await slack.wait()
        assert len(await slack.registry.listings()) == len(WISHES)
    expected = (UNSENT, "status: Active → Offline", "ams-fw-01 entered the result", "KF-WAVE-2208")
    assert [sum(part in message.text for message in slack.messages) for part in expected] == [1, 1, 1, 1]
