import pytest

from orchestration.errors import OverLimit
from orchestration.queueing.limits import RateLimits
from orchestration.settings import Settings


async def test_a_persons_limit_spans_threads_and_replicas_and_says_when_to_try_again(store, other_store, settings):
    replicas = [RateLimits(store, settings), RateLimits(other_store, settings)]
    for number in range(100):
        await replicas[number % 2].admit("U1", f"thread {number}", f"event {number}")
    with pytest.raises(OverLimit, match=r"100 questions an hour\. Try again in 60 minutes\."):
        await replicas[0].admit("U1", "new thread", "one too many")
    await replicas[0].admit("U2", "new thread", "someone else")


async def test_a_threads_limit_spans_people(store, settings):
    limits = RateLimits(store, settings)
    for number in range(20):
        await limits.admit(f"U{number}", "thread", f"event {number}")
    with pytest.raises(OverLimit, match=r"20 questions a minute\. Try again in \d+ seconds\."):
        await limits.admit("U99", "thread", "one too many")


async def test_replayed_and_refused_questions_use_up_nothing(store):
    limits = RateLimits(store, Settings(user_questions_per_hour=2, thread_questions_per_minute=1))
    for _ in range(3):
        await limits.admit("U1", "busy", "replayed")
    with pytest.raises(OverLimit, match="This thread"):
        await limits.admit("U1", "busy", "refused")
    await limits.admit("U1", "quiet", "second")
    with pytest.raises(OverLimit, match="an hour"):  # both are full, and this is the longer wait
        await limits.admit("U1", "quiet", "third")
