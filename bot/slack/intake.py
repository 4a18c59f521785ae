"""The Bolt app. Each listener puts a `Request` in the inbox, and only then is Slack's payload acknowledged."""

import asyncio
import re
from collections import deque
from collections.abc import Coroutine
from typing import Any, Literal
from weakref import WeakValueDictionary

import structlog
from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult

from bot.slack.api import SlackApi, library_log
from bot.slack.attachments import possible_lists
from bot.slack.blocks import Json, person, rich_text, words
from bot.slack.controls import MARK, topic_of
from bot.slack.home import was_welcomed
from bot.slack.home_view import HOME_ACTION
from bot.slack.login import LOGIN_FORM, Login, checking
from bot.slack.render import asked, heading, notice
from bot.slack.request import Request
from bot.slack.sender import Sender
from bot.slack.text import mentioned, message_text, typed_text
from bot.slack.threads import Threads
from bot.slack.unfurls import MOST_LINKS
from bot.slack.watch_blocks import HOME, MORE, STOP
from orchestration.errors import BotError, StoreError
from orchestration.objects.links import links_in
from orchestration.queueing.inbox import Inbox
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.text.masking import MASK, masked

DOUBLE_CLICK_SECONDS = 3.0
PAGE_TURN_SECONDS = 0.7  # longer than a double click, and shorter than a look at the new page
_OTHER_REPLICA_SECONDS = 0.3
_LAST_RETRY = "3"
_PEOPLES_SUBTYPES = (None, "thread_broadcast", "file_share")
_PRIVATE = re.compile(r"private(?:ly)?\b[:,]?(?:\s+|$)", re.IGNORECASE)
_BUSY = "I have too many questions waiting, and could not take this one. Ask again in a minute."
_NOT_STORED = "I cannot reach my own store, so I could not take this. Try again in a minute."
_TYPED_TOKEN = "I did not keep that token. Type it only in the form that /netbox login opens."
_KEYWORDS: dict[str, Literal["stats", "logout"]] = {"stats": "stats", "logout": "logout", "log out": "logout"}

log = structlog.get_logger()


class Intake:
    def __init__(
        self, api: SlackApi, store: Store, inbox: Inbox, threads: Threads, login: Login, settings: Settings
    ) -> None:
        self._api, self._store, self._inbox, self._threads, self._login = api, store, inbox, threads, login
        self._settings = settings
        self._thread_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._just_stored: deque[str] = deque(maxlen=100)  # spares the store a mention's second event
        self._background: set[asyncio.Task[None]] = set()

        # Bolt's default calls auth.test on the first event, and acknowledges that event unheard if the call fails.
        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(enterprise_id=api.me.enterprise, team_id=api.me.team, bot_user_id=api.me.user)

        self.app = AsyncApp(
            name=library_log.name,  # Bolt names its loggers after the app
            client=api.web,
            logger=library_log,
            authorize=authorize,
            process_before_response=True,
            request_verification_enabled=False,  # the socket is authenticated, and its payloads are not signed
        )
        self.app.event("app_mention")(self._on_message)
        self.app.event("message")(self._on_message)
        self.app.event("app_home_opened")(self._on_home)
        self.app.event("link_shared")(self._on_links)
        self.app.command(re.compile(".*"))(self._on_command)  # an admin may have renamed it
        self.app.action(re.compile(".*"))(self._on_action)
        self.app.message_shortcut("look_up")(self._on_shortcut)
        self.app.view_submission(LOGIN_FORM)(self._on_login)

    async def drain(self) -> None:
        await asyncio.gather(*self._background)

    async def _on_message(self, body: Json, event: Json, req: AsyncBoltRequest) -> BoltResponse | None:
        if (request := self._message_request(body, event)) is None:
            return None
        # A mention arrives as two events, and again when edited. All have its ts.
        event_id = f"{request.kind}:{request.channel}:{event['ts']}"
        # Of the two, only the `app_mention` event reports a failure, so that the person hears of it once.
        is_twin = request.kind == "ask" and event["type"] == "message" and not request.direct
        try:
            taken = await self._take_message(event_id, request, event.get("parent_user_id") == self._api.me.user)
        except StoreError as error:
            log.warning("event_not_stored", error=str(error))
            if request.kind == "ask" and not is_twin and req.headers.get("x-slack-retry-num") == [_LAST_RETRY]:
                self._tell(request, _NOT_STORED)
            return BoltResponse(status=503)  # no acknowledgement, so Slack sends it again
        if not taken and not is_twin and (request.kind == "ask" or request.text):
            self._tell(request, _BUSY)
        return None

    def _message_request(self, body: Json, event: Json) -> Request | None:
        if event.get("subtype") not in _PEOPLES_SUBTYPES or event.get("bot_id") or not event.get("user"):
            return None
        markup, bot = event.get("text") or "", self._api.me.user
        people = mentioned(markup)
        is_asked = bot in people or event.get("channel_type") == "im"
        root = event.get("thread_ts") or event["ts"]
        if not is_asked and root == event["ts"]:
            return None
        forwarded = [part for part in event.get("attachments", []) if part.get("is_share") or part.get("is_msg_unfurl")]
        return Request(
            kind="ask" if is_asked else "overhear",
            team=self._api.me.team,
            channel=event["channel"],
            user=event["user"],
            topic=root,
            root=root,
            in_thread=root != event["ts"],
            shared=bool(body.get("is_ext_shared_channel")),
            # Words addressed to someone else are people's talk: only the fact of them is kept.
            text=masked(typed_text(markup, bot)) if is_asked or not people else "",
            quoted=masked(message_text({"attachments": forwarded})) if is_asked else "",
            files=possible_lists(event) if is_asked else [],
            sent_at=float(event["ts"]),
        )

    async def _take_message(self, event_id: str, request: Request, under_own_message: bool) -> bool:
        """False if the inbox is full."""
        outcome = await self._offer_message(event_id, request, under_own_message)
        if outcome == "not ours" and self._settings.redis_url:
            # The mention just before this message may have gone to another replica.
            await asyncio.sleep(_OTHER_REPLICA_SECONDS)
            outcome = await self._offer_message(event_id, request, under_own_message)
        return outcome != "full"

    async def _offer_message(
        self, event_id: str, request: Request, under_own_message: bool
    ) -> Literal["stored", "full", "not ours"]:
        async with self._thread_locks.setdefault(request.thread, asyncio.Lock()):  # keeps the order of arrival
            if event_id in self._just_stored:
                return "stored"
            if request.kind == "ask":
                await self._threads.join(request.thread, began_with_question=not request.in_thread)
            elif not (under_own_message or await self._threads.note(request.thread)):
                return "not ours"
            if not await self._accept(event_id, request):
                return "full"
            self._just_stored.append(event_id)
            return "stored"

    async def _on_home(self, event: Json) -> None:
        user, team = event["user"], self._api.me.team
        if event.get("tab") == "home":
            request = Request(kind="home", team=team, channel=user, user=user, topic="home")
        elif event.get("tab") == "messages" and not await was_welcomed(self._store, user):
            request = Request(kind="welcome", team=team, channel=event["channel"], user=user, topic="welcome")
        else:
            return
        await self._accept(f"{request.kind}:{user}:{event['event_ts']}", request)

    async def _on_links(self, body: Json, event: Json) -> None:
        # A draft has no channel yet, so no access rule can apply; Slack tells of its links again once it is sent.
        # Slack also tells of links where the bot is not, such as between two people.
        if event.get("source") == "composer" or not event.get("is_bot_user_member"):
            return
        if not (links := links_in(" ".join(link["url"] for link in event["links"]), self._settings)):
            return
        request = Request(
            kind="unfurl",
            team=self._api.me.team,
            channel=event["channel"],
            user=event["user"],
            topic=f"links-{event['message_ts']}",
            shared=bool(body.get("is_ext_shared_channel")),
            text=masked(" ".join(links[:MOST_LINKS])),
            source=event["message_ts"],
        )
        await self._accept(f"unfurl:{request.channel}:{event['event_ts']}", request)

    async def _on_command(self, ack: AsyncAck, command: Json) -> None:
        text = masked(typed_text(command.get("text") or "", self._api.me.user))
        wants_privacy = bool(_PRIVATE.match(text))
        question = _PRIVATE.sub("", text, count=1) if wants_privacy else text
        keyword, trigger = question.lower(), command["trigger_id"]
        request = Request(
            kind=_KEYWORDS.get(keyword, "command"),
            team=self._api.me.team,
            channel=command["channel_id"],
            user=command["user_id"],
            topic=trigger,
            private=True,
            response_url=command["response_url"],
            text=question or "help",
        )
        if keyword in ("login", "log in") or (keyword.startswith("log") and MASK in keyword):
            self._run(self._offer_login(request, trigger))
            await ack(_TYPED_TOKEN if MASK in keyword else "")
            return
        if request.kind == "command" and keyword not in ("", "help"):
            request.private, request.preface = wants_privacy, asked(request.user, question)
        await self._take(f"command:{trigger}", request)
        await ack()

    async def _on_action(self, ack: AsyncAck, body: Json, action: Json) -> None:
        action_id, user = action["action_id"], body["user"]["id"]
        kind = action_id.partition(":")[0]
        value = action.get("value") or (action.get("selected_option") or {}).get("value", "")
        event_id = f"click:{user}:{action['action_ts']}"
        if kind == HOME_ACTION:
            where = {"team": self._api.me.team, "channel": user, "user": user, "topic": action["action_ts"]}
            request = Request(kind="command", text=value, preface=asked(user, value), **where)
            await self._take(event_id, request, action_id=action_id)
        elif kind in (STOP, MORE):
            request = self._watch_request(body, action, value).model_copy(update={"kind": kind})
            await self._take(event_id, request, action_id=action_id)
        elif value:  # a link has none, and needs only the acknowledgement
            request = self._click_request(body, value, topic_of(action["block_id"]), is_mark=kind == MARK)
            # An export can take minutes, and must not hold up the thread's questions.
            await self._take(event_id, request, action_id=action_id, queue="/export" if kind == "export" else "")
        await ack()

    def _watch_request(self, body: Json, action: Json, value: str) -> Request:
        topic, user = topic_of(action["block_id"]), body["user"]["id"]
        if topic == HOME:  # which is in no channel
            return Request(kind="home", team=self._api.me.team, channel=user, user=user, topic=topic, text=value)
        return self._click_request(body, value, topic, is_mark=False)

    def _click_request(self, body: Json, button: str, topic: str, *, is_mark: bool) -> Request:
        container, message = body["container"], body.get("message") or {}
        is_ephemeral = bool(container.get("is_ephemeral"))
        thread_ts = container.get("thread_ts") or message.get("thread_ts")
        return Request(
            kind="mark" if is_mark else "click",
            team=self._api.me.team,
            channel=container["channel_id"],
            user=body["user"]["id"],
            topic=topic,
            root=thread_ts or ("" if is_ephemeral else container["message_ts"]),
            in_thread=thread_ts not in (None, container["message_ts"]),
            private=is_ephemeral,
            response_url=body.get("response_url") or "",
            text=button,
            source=container["message_ts"],
            source_blocks=heading(message.get("blocks", [])),
        )

    async def _on_shortcut(self, ack: AsyncAck, shortcut: Json) -> None:
        message, user = shortcut["message"], shortcut["user"]["id"]
        root = message.get("thread_ts") or message["ts"]
        request = Request(
            kind="ask",
            team=self._api.me.team,
            channel=shortcut["channel"]["id"],
            user=user,
            topic=root,
            root=root,
            in_thread=root != message["ts"],
            response_url=shortcut["response_url"],
            quoted=masked(message_text(message)),
            preface=rich_text([[person(user), words(" looked this up")]]),
        )
        if request.quoted:
            await self._take(f"shortcut:{shortcut['trigger_id']}", request)
        else:
            self._tell(request.model_copy(update={"private": True}), "That message has no text to look up.")
        await ack()

    async def _on_login(self, ack: AsyncAck, body: Json, view: Json) -> None:
        self._run(self._login.complete(body["user"]["id"], view))
        await ack(response_action="update", view=checking())

    async def _offer_login(self, request: Request, trigger_id: str) -> None:
        try:
            await self._login.offer(request.user, trigger_id)
        except BotError as error:
            self._tell(request, str(error))

    async def _take(self, event_id: str, request: Request, *, action_id: str = "", queue: str = "") -> None:
        """For what Slack does not send again: if it cannot be stored, the person is told."""
        try:
            if action_id and await self._is_double_click(request, action_id):
                return
            if request.kind == "ask":
                await self._threads.join(request.thread, began_with_question=False)
            problem = "" if await self._accept(event_id, request, queue) else _BUSY
        except StoreError as error:
            log.warning("event_not_stored", error=str(error))
            problem = _NOT_STORED
        if problem:
            self._tell(request.model_copy(update={"private": True}), problem)

    async def _is_double_click(self, request: Request, action_id: str) -> bool:
        is_first = await self._store.add(f"slack:click:{request.user}:{request.text}", b"", ttl=DOUBLE_CLICK_SECONDS)
        if is_first and action_id.startswith("page:"):
            # The first click may have turned the page already, so that the second falls on the new page's button.
            spot = f"{request.channel}:{request.source}:{action_id}"
            is_first = await self._store.add(f"slack:click:{request.user}:{spot}", b"", ttl=PAGE_TURN_SECONDS)
        return not is_first

    async def _accept(self, event_id: str, request: Request, queue: str = "") -> bool:
        payload = request.model_dump(exclude_defaults=True) | {"format": request.format}
        return await self._inbox.accept(event_id, request.thread + queue, payload) != "full"

    def _tell(self, request: Request, text: str) -> None:
        sender = Sender(self._api, request)
        self._run(sender.whisper([notice(text)]) if request.kind == "overhear" else sender.send([notice(text)]))

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        """Do something without holding up the acknowledgement."""

        async def logged() -> None:
            try:
                await work
            except Exception:
                log.exception("errand_failed")

        task = asyncio.create_task(logged())
        self._background.add(task)
        task.add_done_callback(self._background.discard)
