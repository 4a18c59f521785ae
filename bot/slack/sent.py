"""What Slack has accepted for one request so far, stored for whoever takes the job over."""

from typing import Literal

import structlog
from pydantic import BaseModel
from tenacity import AsyncRetrying, RetryError, retry_if_exception_type, stop_after_attempt, wait_fixed

from bot.slack.request import Request
from orchestration.errors import StoreError
from orchestration.queueing.inbox import REMEMBER_SECONDS
from orchestration.state.store import Store

_TRIES, _PAUSE_SECONDS = 60, 0.5

log = structlog.get_logger()


class _Record(BaseModel):
    format: Literal[1] = 1
    channel: str
    placeholder: str  # the ts of a note of progress
    done: bool = False  # the answer is out


class Sent:
    def __init__(self, store: Store, event_id: str, request: Request) -> None:
        self._store, self._key = store, f"slack:sent:{event_id}"
        self.record = _Record(channel=request.channel, placeholder=request.placeholder)

    async def load(self) -> None:
        if stored := await self._store.get(self._key):
            self.record = _Record.model_validate_json(stored)

    async def save(self) -> None:
        await self._store.put(self._key, self.record.model_dump_json().encode(), ttl=REMEMBER_SECONDS)

    async def finish(self) -> None:
        """Record that the answer is out. Failing would post it again, so a restart of the store is waited out."""
        self.record.done = True
        patiently = AsyncRetrying(
            retry=retry_if_exception_type(StoreError), stop=stop_after_attempt(_TRIES), wait=wait_fixed(_PAUSE_SECONDS)
        )
        try:
            await patiently(self.save)
        except RetryError:
            log.error("answer_not_recorded")
