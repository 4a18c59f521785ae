"""Every example of docs/questions.md has a true answer, and the bot gives every true answer with no model."""

import re

import pytest

from tests.true_answers import TRUE_ANSWERS
from tests.understand.reading import DOCUMENTED_THREADS

THREADS = [" > ".join(turns) for turns in DOCUMENTED_THREADS]
LONGEST_HEADLINE = 200  # five lines on a phone


def is_one_sentence(headline):
    """Quoted text is someone else's, and may be several."""
    own = re.sub(r"“[^”]*”", "“”", headline)
    return not re.search(r"[.?!]\s+\S|\n", own) and len(headline) <= LONGEST_HEADLINE


def test_every_documented_example_has_a_true_answer():
    assert len(THREADS) > 60
    assert [thread for thread in THREADS if thread not in TRUE_ANSWERS] == [], "Add these to tests/true_answers.py."


@pytest.mark.asyncio(loop_scope="module")
@pytest.mark.parametrize("thread", TRUE_ANSWERS)
async def test_the_answer_is_true(converse, thread):
    reply = await converse(*thread.split(" > "))

    TRUE_ANSWERS[thread].check(reply)
    assert reply.kind != "answer" or is_one_sentence(reply.headline), reply.headline
    assert reply.usage.model_calls == 0
    assert "sample estate" not in reply.text  # the stand-in's words for a request that it cannot serve


@pytest.mark.asyncio(loop_scope="module")
async def test_help_offers_only_questions_that_work(converse):
    offered = [action.text for action in (await converse("help")).actions]

    assert len(offered) >= 5
    assert {(await converse(question)).kind for question in offered} == {"answer"}
