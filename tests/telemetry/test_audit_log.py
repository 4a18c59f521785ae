import csv
import io
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from structlog.testing import capture_logs

from orchestration.errors import StoreError
from orchestration.reply import Usage
from orchestration.state import sqlite_store
from orchestration.steps import Filter, list_plan
from orchestration.telemetry.audit_log import audit_records, write_csv, write_json_lines
from orchestration.text.masking import masked

HEX_TOKEN = "0123456789abcdef" * 2 + "01234567"


async def exported(store, write):
    output = io.StringIO(newline="")
    write(await audit_records(store, datetime.now(UTC) - timedelta(days=2)), output)
    return output.getvalue()


async def test_a_record_says_who_asked_what_where_and_how_it_ended(store, record):
    plan = list_plan("dcim.device", Filter(field="status", values=["offline"]))
    await record("offline in Zürich?", plan=plan, total=2, usage=Usage(ms=84))
    line = json.loads(await exported(store, write_json_lines))
    assert datetime.fromisoformat(line.pop("time")).tzinfo == UTC
    assert line.pop("usage")["ms"] == 84
    assert line == {
        "correlation_id": "c0ffee",
        "user": "U1",
        "channel": "C1",
        "thread": "T1:C1:1.0",
        "private": False,
        "question": "offline in Zürich?",
        "steps": [{"kind": "fetch", "type": "dcim.device", "filters": [{"field": "status", "values": ["offline"]}]}],
        "outcome": "answer",
        "total": 2,
    }


async def test_older_records_are_left_out_on_request(store, record):
    await record("earlier")
    since = datetime.now().astimezone()
    await record("later")
    assert [each.question for each in await audit_records(store, since)] == ["later"]


@pytest.mark.parametrize(("days", "is_kept"), [(89.9, True), (91, False)])
async def test_records_expire_within_a_day_of_the_retention(store, record, monkeypatch, days, is_kept):
    await record()
    monkeypatch.setattr(sqlite_store, "time", lambda: time.time() + days * 86_400)
    assert bool(await exported(store, write_json_lines)) == is_kept


async def test_a_pasted_token_is_masked_in_the_question_and_the_steps(store, record):
    await record(f"find {HEX_TOKEN}", plan=list_plan("dcim.device", Filter(field="serial", values=[HEX_TOKEN])))
    text = await exported(store, write_json_lines)
    assert HEX_TOKEN not in text
    assert text.count("[masked]") == 2


async def test_a_huge_or_broken_question_is_still_recorded(store, record):
    await record("half an emoji \ud83d " + "word " * 100_000)
    question = json.loads(await exported(store, write_json_lines))["question"]
    assert question.startswith("half an emoji")
    assert len(question) == 8000


async def test_csv_keeps_questions_as_text(store, record):
    for question in ("=1+1", 'two\r\nlines, "quoted"'):
        await record(question, usage=Usage(tokens=7))
    rows = list(csv.DictReader(io.StringIO(await exported(store, write_csv), newline="")))
    assert [(row["question"], row["tokens"]) for row in rows] == [("'=1+1", "7"), ('two\r\nlines, "quoted"', "7")]


async def test_a_record_that_cannot_be_stored_goes_to_the_log(store, record, monkeypatch):
    async def fail(*_, **__):
        raise StoreError("away")

    monkeypatch.setattr(store, "append", fail)
    with capture_logs() as logs:
        await record("kept after all")
    assert (logs[-1]["event"], logs[-1]["record"]["question"]) == ("audit_not_stored", "kept after all")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Token {HEX_TOKEN}.", "Token [masked]."),
        (f"NETBOX_TOKEN=nbt_Ab3dEf6hIj9l.{'Zz' * 20}", "NETBOX_TOKEN=[masked]"),
        ("`xoxb-1-2-abcdef` and xapp-1-A0-abcdef", "`[masked]` and [masked]"),
        (f"sk-proj-{'aB_' * 20}", "[masked]"),
        ("Authorization: Bearer abc.def-ghi_jkl/mno=", "Authorization: Bearer [masked]"),
        ("redis://:p@ss@cache:6379/0", "redis://[masked]@cache:6379/0"),
        ("wss://slack.example/link/?ticket=12-ab&app_id=1", "wss://slack.example/link/?ticket=[masked]&app_id=1"),
        ("https://hooks.slack.com/actions/T1/2/abc", "https://hooks.slack.com/[masked]"),
    ],
)
def test_tokens_are_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "sk-bratislava-sw01",
        "sk-bratislava-dc1-row04-rack12-leaf-sw01",
        "xapp-server01 and xapp-prod-01.example.net",
        "serial FOC1234X0AB, MAC 00:1a:2b:3c:4d:5e, 2001:db8::1",
        "https://netbox.example:8443/dcim/devices/?q=a@b",
        "<http://sw01.example:8080|sw01> <@U123>",
        "which bearer circuits-in-amsterdam are down?",
    ],
)
def test_names_and_addresses_are_not_masked(text):
    assert masked(text) == text
