from datetime import UTC, datetime

from orchestration.reply import Usage
from orchestration.settings import Settings
from orchestration.telemetry.marks import record_mark
from orchestration.telemetry.stats import stats_reply


async def test_no_questions_is_said_plainly(store):
    assert (await stats_reply(store, Settings())).text == "No questions in the last 7 days."
    assert (await stats_reply(store, Settings(audit_days=1))).text == "No questions in the last day."


async def test_stats_add_up_outcomes_speed_and_cost(store, record):
    await record(usage=Usage(ms=10))
    await record(usage=Usage(ms=20, planner="button"))
    await record(usage=Usage(ms=30), kind="error")
    await record(usage=Usage(ms=2000, planner="model", tokens=1500, dollars=0.25), user="U2")
    reply = await stats_reply(store, Settings())
    assert reply.headline == "4 questions from 2 people in the last 7 days."
    assert "declined" not in reply.text
    assert set(reply.text.splitlines()) >= {
        "Answered: 3 (75%)",
        "Failed: 1 (25%)",
        "By the model: 1 (25%)",
        "Median: 20 ms",
        "95th percentile: 2,000 ms",
        "Model tokens: 1,500",
        "Estimated model cost: $0.25",
    }


async def test_the_most_frequent_misunderstood_questions_come_first(store, record):
    for question in ["Is  ZÜRICH happy?", "is zurich happy", *(f"riddle {number}" for number in range(12))]:
        await record(question, kind="unsure")
    for _ in range(3):
        await record("understood")
    *questions, advice = (await stats_reply(store, Settings())).sections[0].lines
    assert questions[:2] == ["• “is zurich happy” (2 times)", "• “riddle 11”"]
    assert (len(questions), "NETBOX_BOT_ALIASES" in advice) == (10, True)


async def test_unknown_names_count_as_declined_and_a_changed_mark_counts_once(store, record):
    await record("where is the mothership?", kind="not_found")
    for user, mark in [("U1", "right"), ("U1", "wrong"), ("U2", "wrong")]:
        assert await record_mark(store, Settings(), "c0ffee", datetime.now(UTC), user, mark)
    reply = await stats_reply(store, Settings())
    assert [(part.title, part.lines[0]) for part in reply.sections[:2]] == [
        ("Marked wrong: 2", "• “where is the mothership?” (2 times): not found"),
        ("Most often declined", "• “where is the mothership?”"),
    ]
