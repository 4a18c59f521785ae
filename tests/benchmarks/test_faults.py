import pytest

from benchmarks.faults import Question, Scale, judge, run
from bot.slack_standin import BOT, CHANNEL, USER, Message
from bot.slack_standin.workspace import Workspace


@pytest.mark.lab
@pytest.mark.redis
async def test_no_question_is_lost_when_a_replica_redis_netbox_and_slack_fail(lab, tmp_path):
    scale = Scale(threads=22, seconds=16, kills=1, outage_seconds=2)
    outcome = await run(lab["NETBOX_URL"], lab["NETBOX_TOKEN"], scale, tmp_path)
    assert outcome.passed, outcome
    assert outcome.acknowledged == 110
    assert outcome.log_lines["store_unavailable"]
    assert not any(lab["NETBOX_TOKEN"] in log.read_text() for log in tmp_path.glob("*.log"))


def test_the_fault_run_sees_each_kind_of_harm():
    slack, thread = Workspace(), []
    for device in ("sw1", "sw2", "sw3", "sw4", "sw5"):
        root = thread[0].message.ts if thread else None
        thread.append(Question(device, "Oslo", slack.post(Message(CHANNEL, USER, device, "", root, acknowledged=True))))
    for text in (
        "sw1 is in Oslo",
        "sw1 is in Oslo",
        "sw2 is in Rome",
        "NetBox is down",
        "sw4 is in Oslo",
        "sw9 is in Oslo",
    ):
        slack.post(Message(CHANNEL, BOT, text, thread_ts=root))
    outcome = judge([thread], slack.messages, {f"sw{number}" for number in range(10)})
    assert (outcome.answered_truly, outcome.told_of_a_failure) == (2, 1)
    harm = (outcome.unanswered, outcome.answered_twice, outcome.answered_wrongly, outcome.in_the_wrong_thread)
    assert harm == (1, 1, 1, 1)
    assert not outcome.passed
