"""The Slack threads in which the bot listens for follow-ups."""

from typing import Literal

from pydantic import BaseModel

from bot.slack.blocks import Json
from orchestration.settings import Settings
from orchestration.state.store import Store

_UNANSWERED_SECONDS = 2 * 3600  # longer than a question can wait in the inbox
_RIGHT_AFTER_SECONDS = 600


class OpenQuestion(BaseModel):
    """A clarification whose buttons are still on show."""

    ts: str
    heading: list[Json]


class ThreadNote(BaseModel):
    format: Literal[1] = 1
    began_with_question: bool = False  # so its first message is not worth quoting
    conversation: str = ""  # set if it began before the thread did, as a command's does
    answered_at: float | None = None
    last_asker: str = ""  # empty once anyone has said something else
    open_question: OpenQuestion | None = None

    def expects(self, user: str) -> bool:
        """Whether `user` asked last, and nothing has been said since the bot's reply."""
        return user == self.last_asker

    def is_recent(self, sent_at: float) -> bool:
        return sent_at - (self.answered_at or 0) < _RIGHT_AFTER_SECONDS


class Threads:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._seconds = settings.thread_days * 86_400

    async def join(self, thread: str, *, began_with_question: bool) -> None:
        """Start listening when the question arrives, so that a follow-up sent before the answer is kept."""
        note = ThreadNote(began_with_question=began_with_question)
        await self._store.add(_key(thread), note.model_dump_json().encode(), ttl=_UNANSWERED_SECONDS)

    async def leave(self, thread: str) -> None:
        await self._store.delete(_key(thread))

    async def note(self, thread: str) -> ThreadNote | None:
        stored = await self._store.get(_key(thread))
        return ThreadNote.model_validate_json(stored) if stored else None

    async def keep(self, thread: str, note: ThreadNote) -> None:
        await self._store.put(_key(thread), note.model_dump_json().encode(), ttl=self._seconds)


def _key(thread: str) -> str:
    return f"slack:thread:{thread}"
