"""The assistant gives the same answers from the stand-in as from a real NetBox that holds the same estate."""

import asyncio
import re
from difflib import unified_diff
from itertools import islice
from pathlib import Path

import pytest

from orchestration.assistant import open_assistant
from orchestration.netbox.client.paging import gathered
from tests.true_answers import TRUE_ANSWERS

LINES = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
THREADS = [line.split(" > ") for line in LINES if not line.startswith("#")]
QUESTION_ID = re.compile(r"[0-9a-f]{32}:")


async def converse(assistant, messages):
    """The replies as lines of JSON, less what differs from one run, cache or server to the next."""
    lines = []
    for message in messages:
        reply = await assistant.ask(message, thread=messages[0])
        actions = [action for action in reply.actions if action.label != "Refresh"]
        shown = reply.model_copy(update={"actions": actions})
        text = shown.model_dump_json(exclude={"id", "usage", "age_seconds"}, indent=1)
        lines += QUESTION_ID.sub("", text.replace(assistant.settings.netbox_url, "")).splitlines()
    return lines


def test_every_thread_has_a_true_answer():
    """tests/understand/test_documented.py holds the stand-in to them."""
    assert [messages for messages in THREADS if " > ".join(messages) not in TRUE_ANSWERS] == []


@pytest.mark.lab
async def test_answers_equal_those_from_a_real_netbox(sample_settings, real_settings, tmp_path):
    # Its own state, or the two assistants would continue each other's threads.
    alike = {"runbooks_dir": sample_settings.runbooks_dir, "state_dir": tmp_path / "real"}
    real_settings = real_settings.model_copy(update=alike)
    async with open_assistant(sample_settings) as on_sample, open_assistant(real_settings) as on_real:

        async def difference(messages):
            ours, theirs = await asyncio.gather(converse(on_sample, messages), converse(on_real, messages))
            return "\n".join(islice(unified_diff(ours, theirs, messages[0], "NetBox", n=0, lineterm=""), 12))

        differences = list(filter(None, await gathered(map(difference, THREADS), 3)))
    assert not differences, "\n".join(differences)
