"""How often a person and a thread may ask, counted over all replicas."""

import math

from orchestration.errors import OverLimit
from orchestration.settings import Settings
from orchestration.state.store import Store, Window
from orchestration.telemetry import metrics
from orchestration.text.wording import counted


class RateLimits:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._hourly = settings.user_questions_per_hour
        self._per_minute = settings.thread_questions_per_minute

    async def admit(self, user: str, thread: str, event_id: str) -> None:
        """Count a question, or raise `OverLimit`. A refused question is not counted, and a replayed one only once."""
        windows = [Window(f"user:{user}", self._hourly, 3600), Window(f"thread:{thread}", self._per_minute, 60)]
        user_wait, thread_wait = await self._store.admit(event_id, windows)
        if user_wait > thread_wait:
            metrics.RATE_LIMITED.labels("user").inc()
            limit = counted(self._hourly, "question")
            raise OverLimit(f"You have reached the limit of {limit} an hour. Try again in {_duration(user_wait)}.")
        if thread_wait:
            metrics.RATE_LIMITED.labels("thread").inc()
            limit = counted(self._per_minute, "question")
            raise OverLimit(
                f"This thread has reached the limit of {limit} a minute. Try again in {_duration(thread_wait)}."
            )


def _duration(seconds: float) -> str:
    return counted(math.ceil(seconds), "second") if seconds <= 90 else counted(math.ceil(seconds / 60), "minute")
