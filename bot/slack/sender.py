"""Gets a message to Slack: in the right place, in the richest form that Slack accepts."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import structlog

from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from bot.slack.blocks import Json
from bot.slack.render import Content
from bot.slack.request import Request
from bot.slack.text import escaped

_BAD_CONTENT = ("invalid_blocks", "invalid_arguments", "invalid_attachments", "invalid_payload", "msg_", "no_text")

Route = Callable[[Json], Awaitable[None]]

log = structlog.get_logger()


def is_about_content(refusal: SlackRefused) -> bool:
    """Whether a simpler form of the message may be taken."""
    return refusal.code.startswith(_BAD_CONTENT)


class Posted(NamedTuple):
    channel: str
    ts: str


class Sender:
    def __init__(self, api: SlackApi, request: Request) -> None:
        self._api, self._request = api, request
        self.private = request.private  # others must not see what is sent
        self.posted: Posted | None = None  # the last message that all can see

    async def send(self, forms: Sequence[Content]) -> Content | None:
        """As a new message, since an edit notifies nobody. To the asker alone if the bot may not post there."""
        return await self._deliver(forms, [] if self.private else [self._post], self._private_routes())

    async def whisper(self, forms: Sequence[Content]) -> Content | None:
        """To the asker alone. In a direct message that is an ordinary reply, which lasts."""
        if self._request.direct and not self._request.source:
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
                await self._replace_ephemeral(content.body)
            else:
                await self._api.web.chat_update(channel=request.channel, ts=ts, **content.body)

    async def upload(self, name: str, content: bytes, comment: str) -> None:
        """Slack has no ephemeral files, so a private one goes to the asker's direct messages."""
        request, web = self._request, self._api.web
        with slack_errors():
            if self.private:
                posted = await web.chat_postMessage(channel=request.user, **Content(escaped(comment), []).body)
                await web.files_upload_v2(channel=posted["channel"], filename=name, content=content)
                return
            channel, root = self.posted if self.posted and not request.root else (request.channel, request.root)
            await web.files_upload_v2(
                channel=channel,
                thread_ts=root or None,
                filename=name,
                content=content,
                initial_comment=escaped(comment),
            )

    async def _deliver(self, forms: Sequence[Content], *routes: list[Route]) -> Content | None:
        """The form that was sent. Raises `SlackError` if a later attempt may do better."""
        for route in [route for group in routes for route in group]:
            for form in forms:
                try:
                    with slack_errors():
                        await route(form.body)
                except SlackRefused as refusal:
                    log.warning("slack_refused", code=refusal.code, route=route.__name__)
                    if not is_about_content(refusal):
                        break
                else:
                    return form
        log.error("answer_undeliverable")
        return None

    def _private_routes(self) -> list[Route]:
        if not self._request.response_url:
            return [self._post_ephemeral, self._post_direct]
        if self._request.in_thread:  # a `response_url` cannot put an ephemeral message in a thread
            return [self._post_ephemeral, self._respond, self._post_direct]
        return [self._respond, self._post_ephemeral, self._post_direct]

    async def _post(self, body: Json) -> None:
        request = self._request
        sent = await self._api.web.chat_postMessage(channel=request.channel, thread_ts=request.root or None, **body)
        self.posted = Posted(sent["channel"], sent["ts"])

    async def _replace_source(self, body: Json) -> None:
        await self._api.web.chat_update(channel=self._request.channel, ts=self._request.source, **body)

    async def _replace_ephemeral(self, body: Json) -> None:
        await self._api.respond(self._request.response_url, body | {"replace_original": True})

    async def _respond(self, body: Json) -> None:
        manner = {"response_type": "ephemeral", "replace_original": False}
        await self._api.respond(self._request.response_url, body | manner)

    async def _post_ephemeral(self, body: Json) -> None:
        request = self._request
        # An ephemeral message does not start a thread: put in one that has no replies, it is never seen.
        thread_ts = request.root if request.in_thread else None
        await self._api.web.chat_postEphemeral(channel=request.channel, user=request.user, thread_ts=thread_ts, **body)

    async def _post_direct(self, body: Json) -> None:
        await self._api.web.chat_postMessage(channel=self._request.user, **body)
