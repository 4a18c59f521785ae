"""Turns a request from the inbox into its answer in Slack."""

import asyncio
import time
from typing import TypedDict

import structlog

from bot.slack.access import Access, Denied
from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from bot.slack.home import home_view
from bot.slack.render import PAGE_ROWS, PREFACE, Content, asked, full_text, heading, notice, render, settled
from bot.slack.request import Request
from bot.slack.sender import Sender
from bot.slack.text import mentioned, message_text
from bot.slack.threads import OpenQuestion, ThreadNote, Threads
from orchestration.assistant import Assistant
from orchestration.conversation.answering import is_worded_as_question
from orchestration.errors import BadToken, BotError, OverLimit, StoreError
from orchestration.principal import Principal
from orchestration.queueing.inbox import Inbox, Job
from orchestration.queueing.limits import RateLimits
from orchestration.reply import Reply
from orchestration.state.vault import TokenVault
from orchestration.telemetry.audit_log import record_turn
from orchestration.telemetry.stats import stats_reply
from orchestration.text.masking import masked
from orchestration.text.wording import counted

BUSY = "I have too many questions waiting, and could not take this one. Ask again in a minute."
_APOLOGY = "Sorry, I kept failing on this and have given up. Ask again, and if it fails again give an admin this id: "
_EXPIRED = "That button has expired. Ask the question again."
_UNREAD = "I could not read the first message of this thread. Paste it if the question is about it."

log = structlog.get_logger()


class _TurnArguments(TypedDict):
    thread: str
    principal: Principal
    event_id: str
    rows: int


class Responder:
    def __init__(
        self, api: SlackApi, assistant: Assistant, inbox: Inbox, access: Access, threads: Threads, vault: TokenVault
    ) -> None:
        self.api, self.assistant, self.inbox = api, assistant, inbox
        self.access, self.threads, self.vault = access, threads, vault
        self.limits = RateLimits(assistant.store, assistant.settings)

    async def handle(self, job: Job) -> None:
        exchange = _Exchange(self, job)
        if job.attempt == 1 or not await exchange.sender.resume():
            try:
                await exchange.answer()
            except Exception:
                await exchange.sender.abandon()
                raise

    async def give_up(self, job: Job) -> None:
        exchange = _Exchange(self, job)
        if not await exchange.sender.resume():
            await exchange.apologise()


class _Exchange:
    """One request, from the access check to the last upload."""

    def __init__(self, bot: Responder, job: Job) -> None:
        self._bot, self._assistant, self._event_id = bot, bot.assistant, job.event_id
        self._request = Request.model_validate(job.payload)
        self._topic = self._request.topic
        self._principal = Principal(self._request.user, self._request.channel, self._request.private)
        self.sender = Sender(bot.api, bot.assistant.store, job.event_id, self._request)

    async def answer(self) -> None:
        kind = self._request.kind
        handlers = {
            "ask": self._ask,
            "overhear": self._overhear,
            "command": self._command,
            "click": self._click,
            "home": self._home,
            "stats": self._stats,
            "logout": self._logout,
        }
        try:
            # Whoever has lost access may still take their token back. `_overhear` checks for itself, in silence.
            if kind not in ("logout", "overhear"):
                await self._authorise()
            await handlers[kind]()
        except (Denied, BadToken) as error:
            await self._deny(error)
        except OverLimit as error:
            await self._audit(refusal := Reply(kind="refusal", headline=str(error)))
            await self._tell(refusal, quietly=kind in ("command", "click"))

    async def apologise(self) -> None:
        request = self._request
        if request.kind != "home" and (request.kind != "overhear" or request.text):
            apology = Reply(kind="error", headline=_APOLOGY + self._event_id)
            await self._tell(apology, quietly=request.kind == "overhear")

    async def _authorise(self) -> None:
        request = self._request
        self._principal = await self._bot.access.principal(request)
        self._keep_private(request.private or (self._principal.private and not request.direct))

    def _keep_private(self, private: bool) -> None:
        self.sender.private = private
        # What one person asks unseen must not become the thread's "it". A private message's button names its own topic.
        if private and not (self._request.source and self._request.private) and "/" not in self._topic:
            self._topic += f"/{self._request.user}"

    @property
    def _conversation(self) -> str:
        return self._request.conversation(self._topic)

    @property
    def _turn(self) -> _TurnArguments:
        return {
            "thread": self._conversation,
            "principal": self._principal,
            "event_id": self._event_id,
            "rows": PAGE_ROWS,
        }

    async def _deny(self, error: BotError) -> None:
        request, threads = self._request, self._bot.threads
        await self._audit(refusal := Reply(kind="refusal", headline=str(error)))
        if request.kind == "home":
            await self._publish(refusal)
            return
        if request.kind == "ask" and (note := await threads.note(request.thread)) and note.answered_at is None:
            await threads.leave(request.thread)
        await self._tell(refusal, quietly=True)

    async def _command(self) -> None:
        request = self._request
        await self._admit()
        if self.sender.private or (opened := await self.sender.open_thread()) is None:
            self._keep_private(True)
            await self._ask()
            return
        # The question now has a thread, and waits in that thread's queue so that follow-ups come after it.
        channel, ts = opened
        place = {"channel": channel, "topic": ts, "root": ts, "placeholder": ts}
        question = request.model_copy(update={"kind": "ask", **place})
        await self._bot.threads.join(question.thread, began_with_question=True)
        if await self._bot.inbox.accept(f"{self._event_id}:asked", question.thread, question.model_dump()) == "full":
            await self._tell(Reply(kind="refusal", headline=BUSY))

    async def _ask(self) -> None:
        request = self._request
        if not request.placeholder:  # else it was counted as a command
            await self._admit()
        note = await self._bot.threads.note(request.thread) or ThreadNote()
        async with self.sender.progress() as progress:
            first = await self._first_message() if request.in_thread and not note.began_with_question else ""
            reply = await self._assistant.ask(
                request.text, progress=progress, quoted=request.quoted or first or "", **self._turn
            )
        if first is None:
            reply = reply.model_copy(update={"notes": [*reply.notes, _UNREAD]})
        await self._show(reply, note)

    async def _first_message(self) -> str | None:
        """The text that the thread began with, unless the bot wrote it or was asked in it. None if it is unreadable."""
        request, api = self._request, self._bot.api
        if request.quoted:
            return ""
        try:
            with slack_errors():
                thread = await api.impatient.conversations_replies(channel=request.channel, ts=request.root, limit=1)
        except SlackError as error:
            log.warning("thread_unreadable", error=str(error))
            return None
        first = thread["messages"][0]
        return (
            "" if api.me.user in {first.get("user"), *mentioned(first.get("text", ""))} else masked(message_text(first))
        )

    async def _overhear(self) -> None:
        request, threads = self._request, self._bot.threads
        note = await threads.note(request.thread)
        if note is None or note.answered_at is None:
            return
        try:
            reply = await self._follow_up(note) if request.text else None
        except (Denied, BadToken):
            if note.expects(request.user) and is_worded_as_question(request.text):
                raise
            reply = None  # it may be people's talk, so not even a refusal is due
        if reply:
            await self._show(reply, note)
            return
        await threads.keep(request.thread, note.model_copy(update={"last_asker": ""}))
        await self.sender.finish()

    async def _follow_up(self, note: ThreadNote) -> Reply | None:
        request = self._request
        await self._authorise()
        expected = note.expects(request.user)
        async with self.sender.progress("") as progress:
            return await self._assistant.overhear(
                request.text,
                progress=progress,
                expected=expected,
                use_model=expected and note.is_recent(request.sent_at),
                admit=self._admit,
                **self._turn,
            )

    async def _click(self) -> None:
        request = self._request
        if (action := await self._assistant.action(request.text, self._principal)) is None:
            await self._tell(Reply(kind="refusal", headline=_EXPIRED), quietly=True)
            return
        if action.kind in ("run", "ask", "suggest", "export"):  # the others continue a question that was counted
            await self._admit()
        if action.kind == "export":
            await self._export()
            return
        async with self.sender.progress() as progress:
            reply = await self._assistant.press(request.text, progress=progress, **self._turn)
        is_stale = action.kind == "choose" and reply.kind == "refusal" and reply.plan is None
        if is_stale or (action.kind == "page" and reply.kind != "answer"):
            await self._tell(reply, quietly=True)  # the message that others are reading stays as it is
        elif action.kind == "page":
            preface = next((block for block in request.source_blocks if block["block_id"].startswith(PREFACE)), None)
            sent = await self.sender.replace_source(render(reply, self._topic, preface))
            await self.sender.finish()
            await self._attach(reply, sent)
        else:
            note = await self._bot.threads.note(request.thread) or ThreadNote()
            if action.kind == "choose":
                await self.sender.amend(
                    request.source, settled(request.source_blocks, request.user, "chose", action.label)
                )
                note.open_question = None
            elif action.kind == "suggest":  # its button stays, so the answer says which guess it is for
                request.preface = asked(request.user, action.label)
            await self._show(reply, note)

    async def _export(self) -> None:
        try:
            async with self.sender.progress("Collecting the rows…") as progress:
                file = await self._assistant.export(
                    self._request.text, thread=self._conversation, principal=self._principal, progress=progress
                )
            await self.sender.upload(file.name, file.content, f"{counted(file.rows, 'row')} as CSV")
        except SlackRefused as error:
            problem = f"Slack would not take the file ({error.code}). An admin can check with netbox-bot doctor."
            await self._tell(Reply(kind="error", headline=problem))
            return
        except (SlackError, StoreError):
            raise
        except BotError as error:
            await self._tell(Reply(kind="error", headline=str(error)))
            return
        if self.sender.private:
            await self.sender.send([notice("I sent you the file in a direct message.")])
        await self.sender.finish()

    async def _home(self) -> None:
        reply = await self._assistant.ask("help", thread=self._conversation, principal=self._principal)
        await self._publish(reply)

    async def _publish(self, reply: Reply) -> None:
        view = home_view(reply, can_log_in=bool(self._assistant.settings.encryption_key))
        try:
            with slack_errors():
                await self._bot.api.web.views_publish(user_id=self._request.user, view=view)
        except SlackRefused as error:
            log.error("home_refused", code=error.code)

    async def _stats(self) -> None:
        await self._tell(await stats_reply(self._assistant.store, self._assistant.settings))

    async def _logout(self) -> None:
        was_linked = await self._bot.vault.unlink(self._request.user)
        outcome = "I have deleted your NetBox token. It stays valid until you revoke it in NetBox."
        await self._tell(Reply(headline=outcome if was_linked else "You had no NetBox token linked."))

    async def _admit(self) -> None:
        await self._bot.limits.admit(self._request.user, self._request.thread, self._event_id)

    async def _audit(self, reply: Reply) -> None:
        """For a refusal that never reached the assistant, which records its own turns."""
        request = self._request
        await record_turn(
            self._assistant.store,
            self._assistant.settings,
            principal=self._principal,
            thread=self._conversation,
            question=request.text or request.kind,
            reply=reply,
            correlation_id=self._event_id,
        )

    async def _tell(self, reply: Reply, *, quietly: bool = False) -> None:
        """Send a reply that is no part of the conversation."""
        forms = render(reply, self._topic, self._request.preface)
        await (self.sender.whisper(forms) if quietly else self.sender.send(forms))
        await self.sender.finish()

    async def _show(self, reply: Reply, note: ThreadNote) -> None:
        request = self._request
        note = note.model_copy(update={"answered_at": time.time(), "last_asker": request.user})
        if request.root:  # before the post, after which the job is never replayed
            await self._bot.threads.keep(request.thread, note)
        sent = await self.sender.send(render(reply, self._topic, request.preface))
        await self.sender.finish()
        if sent and self.sender.posted and request.root:
            await self._track_question(reply, sent, note)
        await self._attach(reply, sent)

    async def _track_question(self, reply: Reply, sent: Content, note: ThreadNote) -> None:
        """Take the buttons off a clarification that a typed message has settled or replaced, and note a new one."""
        request, question = self._request, note.open_question
        if question and request.kind != "click" and reply.kind != "error":
            await self.sender.amend(question.ts, settled(question.heading, request.user, "replied", request.text))
            question = None
        if reply.kind == "clarify":
            question = OpenQuestion(ts=self.sender.posted, heading=heading(sent.blocks))
        if question != note.open_question:
            await self._bot.threads.keep(request.thread, note.model_copy(update={"open_question": question}))

    async def _attach(self, reply: Reply, sent: Content | None) -> None:
        try:
            if sent and not sent.whole:
                await self.sender.upload("answer.txt", full_text(reply).encode(), "The whole answer")
            if sent and reply.elevation:
                from bot.rack_picture import draw_elevation  # Pillow is slow to load, and seldom needed

                picture = await asyncio.to_thread(draw_elevation, reply.elevation)
                await self.sender.upload("rack.png", picture, f"Elevation of {reply.elevation.rack}")
        except SlackError as error:
            await self.sender.send([notice(f"I could not attach the file. {error}")])
