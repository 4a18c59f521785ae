"""Gets one request's answer to Slack: once, in the right place, in the richest form that Slack accepts."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Literal

import structlog
from pydantic import BaseModel
from tenacity import AsyncRetrying, RetryError, retry_if_exception_type, stop_after_attempt, wait_fixed

from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from bot.slack.blocks import Json
from bot.slack.render import Content, working
from bot.slack.request import Request
from bot.slack.text import escaped
from orchestration.errors import StoreError
from orchestration.queueing.inbox import REMEMBER_SECONDS
from orchestration.state.store import Store

PROGRESS_AFTER_SECONDS = 1.0
PROGRESS_EVERY_SECONDS = 3.0  # chat.update allows about 50 calls a minute
LOOKING = "Looking in NetBox…"
_RECORD_TRIES, _RECORD_PAUSE_SECONDS = 60, 0.5
_BAD_CONTENT = ("invalid_blocks", "invalid_arguments", "invalid_attachments", "invalid_payload", "msg_", "no_text")

Route = Callable[[Json], Awaitable[None]]

log = structlog.get_logger()


class _Record(BaseModel):
    """What Slack has accepted so far, for whoever takes the job over."""

    format: Literal[1] = 1
    channel: str
    placeholder: str
    done: bool = False


class Sender:
    def __init__(self, api: SlackApi, store: Store, event_id: str, request: Request) -> None:
        self._api, self._store, self._request = api, store, request
        self._key = f"slack:sent:{event_id}"
        self._record = _Record(channel=request.channel, placeholder=request.placeholder)
        self._is_note_recorded = True
        self.private = request.private  # others must not see what is sent
        self.posted = ""  # the ts of the answer, once it is in the thread for all to see

    async def resume(self) -> bool:
        """Pick up after an earlier attempt, and say whether it finished."""
        if stored := await self._store.get(self._key):
            self._record = _Record.model_validate_json(stored)
        return self._record.done

    async def send(self, forms: Sequence[Content]) -> Content | None:
        """To the thread. If that is private, or closed to the bot, then to the asker alone."""
        public = [self._replace_placeholder] if self._record.placeholder else []
        return await self._deliver(forms, [] if self.private else [*public, self._post], self._private_routes())

    async def whisper(self, forms: Sequence[Content]) -> Content | None:
        """To the asker alone. In a direct message that is an ordinary reply, which lasts."""
        if self._request.direct and self._request.kind != "click":
            return await self.send(forms)
        return await self._deliver(forms, self._private_routes())

    async def replace_source(self, forms: Sequence[Content]) -> Content | None:
        """In place of the message that was clicked."""
        if self._request.private:
            return await self._deliver(forms, [self._replace_ephemeral], self._private_routes())
        if self.private:
            return await self.whisper(forms)
        return await self._deliver(forms, [self._replace_source, self._post], self._private_routes())

    async def amend(self, ts: str, content: Content) -> None:
        """Change an earlier message of the bot's, if Slack lets us."""
        request = self._request
        with suppress(SlackError), slack_errors():
            if request.private and ts == request.source:
                await self._replace_ephemeral(_body(content))
            else:
                await self._api.web.chat_update(channel=request.channel, ts=ts, **_body(content))

    async def open_thread(self) -> tuple[str, str] | None:
        """Post a command's question, and give the channel and ts. None if the bot cannot post there."""
        if not self._record.placeholder:
            try:
                with slack_errors():
                    await self._post_placeholder(LOOKING, patient=True)
            except SlackRefused:
                return None
        return self._record.channel, self._record.placeholder

    async def upload(self, name: str, content: bytes, comment: str) -> None:
        """Slack has no ephemeral files, so a private one goes to the asker's direct messages."""
        request, web = self._request, self._api.web
        with slack_errors():
            if self.private:
                posted = await web.chat_postMessage(channel=request.user, **_body(Content(escaped(comment), [])))
                await web.files_upload_v2(channel=posted["channel"], filename=name, content=content)
            else:
                await web.files_upload_v2(
                    channel=request.channel,
                    thread_ts=request.root or None,
                    filename=name,
                    content=content,
                    initial_comment=escaped(comment),
                )

    async def finish(self) -> None:
        """Record that the answer is out, and remove a note of progress that it did not replace."""
        await self._remove_placeholder()
        self._record.placeholder, self._record.done = "", True
        # Failing here would post the answer again, so a restart of the store is waited out.
        patiently = AsyncRetrying(
            retry=retry_if_exception_type(StoreError),
            stop=stop_after_attempt(_RECORD_TRIES),
            wait=wait_fixed(_RECORD_PAUSE_SECONDS),
        )
        try:
            await patiently(self._save)
        except RetryError:
            log.error("answer_not_recorded")

    async def abandon(self) -> None:
        """After a failed attempt, remove a note of progress that the next attempt would not know of."""
        if not self._is_note_recorded:
            await self._remove_placeholder()

    @asynccontextmanager
    async def progress(self, note: str = LOOKING) -> AsyncIterator[Callable[[str], None]]:
        """Show the newest note while the block takes its time. With no first note, wait to be given one."""
        finished = asyncio.Event()

        def tell(newer: str) -> None:
            nonlocal note
            note = newer or note or LOOKING

        async def show() -> None:
            shown = LOOKING if self._record.placeholder else ""
            pause = PROGRESS_AFTER_SECONDS
            while not await _within(pause, finished):
                if note and note != shown:
                    shown = note
                    with suppress(SlackError), slack_errors():
                        await self._show_progress(shown)
                    if self.private:  # an ephemeral message cannot be edited
                        return
                    pause = PROGRESS_EVERY_SECONDS

        task = asyncio.create_task(show())
        try:
            yield tell
        finally:
            finished.set()
            await task  # a note on its way must land first, or nothing would replace it

    async def _show_progress(self, note: str) -> None:
        body = _body(working(note, self._request.preface))
        if self.private:
            await self._private_routes()[0](body)
        elif self._record.placeholder:
            await self._api.impatient.chat_update(channel=self._record.channel, ts=self._record.placeholder, **body)
        else:
            await self._post_placeholder(note, patient=False)

    async def _post_placeholder(self, note: str, *, patient: bool) -> None:
        request, client = self._request, self._api.web if patient else self._api.impatient
        body = _body(working(note, request.preface))
        posted = await client.chat_postMessage(channel=request.channel, thread_ts=request.root or None, **body)
        self._record.channel, self._record.placeholder = posted["channel"], posted["ts"]
        try:
            await self._save()
        except StoreError:
            self._is_note_recorded = False

    async def _remove_placeholder(self) -> None:
        if self._record.placeholder:
            with suppress(SlackError), slack_errors():
                await self._api.web.chat_delete(channel=self._record.channel, ts=self._record.placeholder)

    async def _save(self) -> None:
        await self._store.put(self._key, self._record.model_dump_json().encode(), ttl=REMEMBER_SECONDS)

    async def _deliver(self, forms: Sequence[Content], *routes: list[Route]) -> Content | None:
        """The form that was sent. Raises `SlackError` if a later attempt may do better."""
        for route in [route for group in routes for route in group]:
            for form in forms:
                try:
                    with slack_errors():
                        await route(_body(form))
                except SlackRefused as refusal:
                    log.warning("slack_refused", code=refusal.code, route=route.__name__)
                    if not refusal.code.startswith(_BAD_CONTENT):
                        break
                else:
                    return form
        log.error("answer_undeliverable")
        return None

    def _private_routes(self) -> list[Route]:
        responder: list[Route] = [self._respond] if self._request.response_url else []
        return [*responder, self._post_ephemeral, self._post_direct]

    @property
    def _visible_thread(self) -> Json:
        # An ephemeral message does not start a thread: put in one that has no replies, it is never seen.
        return {"thread_ts": self._request.root} if self._request.in_thread else {}

    async def _post(self, body: Json) -> None:
        request = self._request
        sent = await self._api.web.chat_postMessage(channel=request.channel, thread_ts=request.root or None, **body)
        self.posted = sent["ts"]

    async def _replace_placeholder(self, body: Json) -> None:
        await self._api.web.chat_update(channel=self._record.channel, ts=self._record.placeholder, **body)
        self.posted, self._record.placeholder = self._record.placeholder, ""

    async def _replace_source(self, body: Json) -> None:
        await self._api.web.chat_update(channel=self._request.channel, ts=self._request.source, **body)

    async def _replace_ephemeral(self, body: Json) -> None:
        await self._api.respond(self._request.response_url, body | {"replace_original": True})

    async def _respond(self, body: Json) -> None:
        manner = {"response_type": "ephemeral", "replace_original": False}
        await self._api.respond(self._request.response_url, body | manner | self._visible_thread)

    async def _post_ephemeral(self, body: Json) -> None:
        request = self._request
        await self._api.web.chat_postEphemeral(
            channel=request.channel, user=request.user, **body, **self._visible_thread
        )

    async def _post_direct(self, body: Json) -> None:
        await self._api.web.chat_postMessage(channel=self._request.user, **body)


def _body(content: Content) -> Json:
    # `parse` stops Slack from making links of NetBox's text.
    return {
        "text": content.text,
        "blocks": content.blocks,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
