"""One request in hand: who asks, in which conversation, and how a reply gets back to them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TypedDict

from bot.slack.access import Access
from bot.slack.api import SlackApi, SlackError
from bot.slack.progress import LOOKING, Progress
from bot.slack.render import PAGE_ROWS, Content, full_text, heading, notice, render, settled
from bot.slack.request import Request
from bot.slack.sender import Posted, Sender
from bot.slack.sent import Sent
from bot.slack.threads import OpenQuestion, ThreadNote, Threads
from orchestration.assistant import Assistant
from orchestration.principal import Principal
from orchestration.queueing.inbox import Job
from orchestration.queueing.limits import RateLimits
from orchestration.reply import Reply
from orchestration.state.vault import TokenVault
from orchestration.telemetry.audit_log import record_turn


@dataclass(frozen=True)
class Services:
    api: SlackApi
    assistant: Assistant
    access: Access
    threads: Threads
    vault: TokenVault
    limits: RateLimits


class _TurnArguments(TypedDict):
    thread: str
    principal: Principal
    event_id: str
    rows: int
    will_retry: bool


class Exchange:
    def __init__(self, services: Services, job: Job) -> None:
        self.services, self.assistant, self.event_id = services, services.assistant, job.event_id
        self.request = request = Request.model_validate(job.payload)
        self._job = job
        self.topic = request.topic
        self.principal = Principal(request.user, request.channel, request.private)
        self.note = ThreadNote()
        self.sender = Sender(services.api, request)
        self.sent = Sent(self.assistant.store, job.event_id, request)
        self.progress = Progress(services.api, request, self.sent, is_retry=job.attempt > 1)

    async def recall_thread(self) -> None:
        self.note = await self.services.threads.note(self.request.thread) or self.note

    async def authorise(self) -> None:
        """Raises `Denied`."""
        request = self.request
        self.principal = await self.services.access.principal(request)
        self.sender.private = request.private or (self.principal.private and not request.direct)
        # What one person asks unseen must not become the thread's "it". A private message's button names its own topic.
        if self.sender.private and not (request.source and request.private) and "/" not in self.topic:
            self.topic += f"/{request.user}"

    async def admit(self) -> None:
        """Count this as a question, and take its asker's share of the workers. Raises `OverLimit` or `Postponed`."""
        await self.services.limits.admit(self.request.user, self.request.thread, self.event_id)
        self.take_share()

    def take_share(self) -> None:
        """Raises `Postponed`, so nothing may have been done yet that must not be done twice."""
        self._job.take_share(self.request.user)

    @property
    def conversation(self) -> str:
        shared_topic, slash, user = self.topic.partition("/")
        return (self.note.conversation or self.request.conversation(shared_topic)) + slash + user

    @property
    def turn(self) -> _TurnArguments:
        return {
            "thread": self.conversation,
            "principal": self.principal,
            "event_id": self.event_id,
            "rows": PAGE_ROWS,
            "will_retry": True,
        }

    def working(self, note: str = LOOKING) -> AbstractAsyncContextManager[Callable[[str], None]]:
        return self.progress.showing(note, private=self.sender.private)

    async def audit(self, reply: Reply, *, question: str = "") -> None:
        """For what never reached the assistant, which records its own turns."""
        request = self.request
        await record_turn(
            self.assistant.store,
            self.assistant.settings,
            principal=self.principal,
            thread=self.conversation,
            question=question or request.text or request.kind,
            reply=reply,
            correlation_id=self.event_id,
        )

    async def tell(self, reply: Reply, *, quietly: bool = False) -> None:
        """Send a reply that is no part of the conversation."""
        forms = render(reply, self.topic, self.request.preface)
        sent = await (self.sender.whisper(forms) if quietly else self.sender.send(forms))
        await self.finish(reply, sent)

    async def show(self, reply: Reply, *, markable: bool = True) -> None:
        """Send the conversation's next reply, and listen for follow-ups to it."""
        request = self.request
        self.note = self.note.model_copy(update={"answered_at": time.time(), "last_asker": request.user})
        if request.root:  # before the post, after which the job is never replayed
            await self.services.threads.keep(request.thread, self.note)
        sent = await self.sender.send(render(reply, self.topic, request.preface, markable=markable))
        await self.sent.finish()
        if sent and self.sender.posted:
            await self._note_answer(reply, sent, self.sender.posted)
        await attach(self.sender, reply, sent)

    async def finish(self, reply: Reply, sent: Content | None) -> None:
        await self.sent.finish()
        await attach(self.sender, reply, sent)

    async def _note_answer(self, reply: Reply, sent: Content, posted: Posted) -> None:
        request, thread = self.request, self.request.thread
        note = self.note.model_copy(update={"open_question": await self._open_question(reply, sent, posted)})
        if not request.root:  # the answer begins a thread, which takes its conversation over
            thread = request.model_copy(update={"channel": posted.channel, "root": posted.ts}).thread
            note.conversation, note.began_with_question = self.conversation, True
        if note != self.note:
            await self.services.threads.keep(thread, note)

    async def _open_question(self, reply: Reply, sent: Content, posted: Posted) -> OpenQuestion | None:
        """The clarification that is open now. One that a typed message has settled or replaced loses its buttons."""
        request, question = self.request, self.note.open_question
        if question and request.kind != "click" and reply.kind != "error":
            await self.sender.amend(question.ts, settled(question.heading, request.user, "replied", request.text))
            question = None
        return OpenQuestion(ts=posted.ts, heading=heading(sent.blocks)) if reply.kind == "clarify" else question


async def attach(sender: Sender, reply: Reply, sent: Content | None) -> None:
    """The files that go with a message that has just been sent."""
    try:
        if sent and not sent.whole:
            await sender.upload("answer.txt", full_text(reply).encode(), "The whole answer")
        if sent and reply.elevation:
            from bot.rack_picture import draw_elevation  # Pillow is slow to load, and seldom needed

            picture = await asyncio.to_thread(draw_elevation, reply.elevation)
            await sender.upload("rack.png", picture, f"Elevation of {reply.elevation.rack}")
        if sent and reply.diagram:
            from bot.diagram.picture import draw_diagram

            picture = await asyncio.to_thread(draw_diagram, reply.diagram)
            await sender.upload("network.png", picture, reply.diagram.title)
    except SlackError as error:
        await sender.send([notice(f"I could not attach the file. {error}")])
