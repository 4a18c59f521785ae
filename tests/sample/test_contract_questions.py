"""The assistant gives the same answers from the stand-in as from a real NetBox that holds the same estate."""

from difflib import unified_diff
from itertools import islice
from pathlib import Path

import pytest

from orchestration.assistant import open_assistant

LINES = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
THREADS = [line.split(" > ") for line in LINES if not line.startswith("#")]


async def converse(assistant, messages):
    """Each reply as text, less what differs from one run or server to the next."""
    replies = [await assistant.ask(message, thread=messages[0]) for message in messages]
    shown = [reply.model_dump_json(exclude={"id", "usage", "age_seconds"}, indent=1) for reply in replies]
    return [text.replace(assistant.settings.netbox_url, "") for text in shown]


async def test_the_sample_answers_every_question(assistant):
    unanswered = {}
    for messages in THREADS:
        for message in messages:
            reply = await assistant.ask(message, thread=messages[0])
            if reply.kind in ("error", "unsure") or "sample estate" in reply.text:
                unanswered[message] = reply.text
    assert unanswered == {}


@pytest.mark.lab
async def test_answers_equal_those_from_a_real_netbox(sample_settings, real_settings):
    real_settings = real_settings.model_copy(update={"runbooks_dir": sample_settings.runbooks_dir})
    async with open_assistant(sample_settings) as on_sample, open_assistant(real_settings) as on_real:
        differences = []
        for messages in THREADS:
            ours, theirs = await converse(on_sample, messages), await converse(on_real, messages)
            lines = unified_diff(
                "\n".join(ours).splitlines(), "\n".join(theirs).splitlines(), messages[0], "NetBox", n=0
            )
            differences += islice(lines, 12)
    assert not differences, "\n".join(differences)
