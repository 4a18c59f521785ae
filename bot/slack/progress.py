"""Shows that slow work is going on: as the thread's status, or else as a note that is deleted afterwards."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from bot.slack.render import working
from bot.slack.request import Request
from bot.slack.sent import Sent
from orchestration.errors import StoreError
from orchestration.text.wording import shortened

AFTER_SECONDS = 1.0
EVERY_SECONDS = 3.0  # chat.update allows about 50 calls a minute
LOOKING = "Looking in NetBox…"
_STATUS = "is looking in NetBox…"  # Slack puts the bot's name before it
_LONGEST_DETAIL = 50


class Progress:
    def __init__(self, api: SlackApi, request: Request, sent: Sent, *, is_retry: bool) -> None:
        self._api, self._request, self._sent = api, request, sent
        self._has_thread = bool(request.root) and not request.private
        self._may_have_status = is_retry and self._has_thread  # from an attempt that died
        self._is_note_recorded = True

    @asynccontextmanager
    async def showing(self, note: str, *, private: bool) -> AsyncIterator[Callable[[str], None]]:
        """Show the newest note while the block takes its time. With no first note, wait to be given one."""
        finished = asyncio.Event()

        def tell(newer: str) -> None:
            nonlocal note
            note = newer or note or LOOKING

        async def show() -> None:
            shown, pause = "", AFTER_SECONDS
            while not await _within(pause, finished):
                if note != shown:
                    shown, pause = note, EVERY_SECONDS
                    await self._show(shown, private)

        task = asyncio.create_task(show())
        try:
            yield tell
        finally:
            finished.set()
            await task  # what is on its way must land first, or nothing would clear it

    async def clear(self) -> None:
        """Raises `SlackError` if the note is still there, and a later attempt may remove it."""
        request, record, web = self._request, self._sent.record, self._api.web
        if self._may_have_status:
            with suppress(SlackError), slack_errors():  # Slack itself drops a status after two minutes
                await web.assistant_threads_setStatus(channel_id=request.channel, thread_ts=request.root, status="")
        if record.placeholder:
            with suppress(SlackRefused), slack_errors():
                await web.chat_delete(channel=record.channel, ts=record.placeholder)

    async def abandon(self) -> None:
        """After a failed attempt, remove a note that the next attempt would not know of."""
        if not self._is_note_recorded:
            with suppress(SlackError):
                await self.clear()

    async def _show(self, note: str, private: bool) -> None:
        # An ephemeral message cannot be deleted, so private work gets at most a status that tells nothing.
        if await self._set_status(LOOKING if private else note) or private:
            return
        with suppress(SlackError), slack_errors():
            await self._write_note(note)

    async def _set_status(self, note: str) -> bool:
        if not self._has_thread or self._sent.record.placeholder:
            return False
        self._may_have_status = True
        try:
            with slack_errors():
                await self._api.impatient.assistant_threads_setStatus(
                    channel_id=self._request.channel,
                    thread_ts=self._request.root,
                    status=_STATUS,
                    loading_messages=[shortened(note, _LONGEST_DETAIL)],
                )
        except SlackError:
            return False
        return True

    async def _write_note(self, note: str) -> None:
        request, record, client = self._request, self._sent.record, self._api.impatient
        body = working(note).body
        if record.placeholder:
            await client.chat_update(channel=record.channel, ts=record.placeholder, **body)
            return
        posted = await client.chat_postMessage(channel=request.channel, thread_ts=request.root or None, **body)
        record.channel, record.placeholder = posted["channel"], posted["ts"]
        try:
            await self._sent.save()
        except StoreError:
            self._is_note_recorded = False


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
