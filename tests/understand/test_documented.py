import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")

PAGE = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
EXAMPLES = PAGE[PAGE.index("## One object") : PAGE.index("## How words are read")].replace("`reset`", "")
CONVERSATIONS = [re.findall(r"`([^`]+)`", turns) for turns in re.findall(r"`[^`]+`(?: → `[^`]+`)*", EXAMPLES)]


@pytest.mark.parametrize("turns", CONVERSATIONS, ids=" / ".join)
async def test_every_documented_example_works(converse, turns):
    reply = await converse(*turns)

    if turns[0].startswith(("set ", "add ")):
        assert (reply.kind, [action.kind for action in reply.actions]) == ("refusal", ["link"])
    else:
        assert reply.kind == ("clarify" if turns[0].startswith("where can I put") else "answer"), reply.text
        assert reply.usage.model_calls == 0


async def test_help_offers_only_questions_that_work(converse):
    offered = [action.text for action in (await converse("help")).actions]

    assert len(offered) >= 5
    assert {(await converse(question)).kind for question in offered} == {"answer"}
