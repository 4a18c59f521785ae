"""The assistant gives the same answers from the stand-in as from a real NetBox that holds the same estate."""

from pathlib import Path

import pytest

from orchestration.assistant import open_assistant
from tests.comparing import differences
from tests.true_answers import TRUE_ANSWERS

LINES = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
THREADS = [line.split(" > ") for line in LINES if not line.startswith("#")]


def test_every_thread_has_a_true_answer():
    """tests/understand/test_documented.py holds the stand-in to them."""
    assert [messages for messages in THREADS if " > ".join(messages) not in TRUE_ANSWERS] == []


@pytest.mark.lab
async def test_answers_equal_those_from_a_real_netbox(sample_settings, real_settings, tmp_path):
    # Its own state, or the two assistants would continue each other's threads.
    alike = {"runbooks_dir": sample_settings.runbooks_dir, "state_dir": tmp_path / "real"}
    real_settings = real_settings.model_copy(update=alike)
    async with open_assistant(sample_settings) as on_sample, open_assistant(real_settings) as on_real:
        found = await differences(on_sample, on_real, THREADS)
    assert not found, "\n".join(found)
