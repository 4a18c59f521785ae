"""Who and what is in the stand-in's workspace."""

import asyncio
import html
import mimetypes
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

TEAM = "T0HOME"
APP = "A0NETBOX"
BOT = "U0NETBOX"
BOT_ID = "B0NETBOX"
USER = "U0ALEX"
CHANNEL = "C0NETOPS"


@dataclass
class User:
    id: str
    name: str
    kind: Literal["member", "guest", "external", "bot"] = "member"
    timezone: str = "UTC"

    @property
    def team(self) -> str:
        return "T0OTHER" if self.kind == "external" else TEAM


@dataclass
class Channel:
    id: str
    name: str
    kind: Literal["public", "private", "im", "mpim"] = "public"
    has_bot: bool = True
    shared: bool = False  # through Slack Connect
    archived: bool = False


@dataclass
class File:
    id: str
    name: str
    content: bytes = b""
    title: str = ""
    alt_text: str = ""

    @property
    def described(self) -> Json:
        mimetype = mimetypes.guess_type(self.name)[0] or "application/octet-stream"
        return {"id": self.id, "name": self.name, "mimetype": mimetype, "size": len(self.content), "mode": "hosted"}


@dataclass
class Message:
    channel: str
    user: str
    text: str  # as Slack holds it: escaped, with links and mentions in angle brackets
    ts: str = ""
    thread_ts: str | None = None
    blocks: list[Json] = field(default_factory=list)
    attachments: list[Json] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # keys of `Workspace.files`
    unfurls: dict[str, list[Json]] = field(default_factory=dict)  # a link in the text, to the app's blocks for it
    visible_to: str | None = None  # the one reader of an ephemeral message
    edits: int = 0
    changed_at: float = 0  # time.monotonic() of the post or the last edit
    acknowledged: bool = False  # the app has acknowledged an event for it

    @property
    def root(self) -> str:
        return self.thread_ts or self.ts

    @property
    def place(self) -> tuple[str, str]:
        return self.channel, self.root

    @property
    def is_answer(self) -> bool:
        """From the app, and not a note of progress."""
        in_progress = any(block.get("block_id", "").startswith("progress") for block in self.blocks)
        return self.user == BOT and not in_progress


def nodes(value: Any) -> Iterator[Json]:
    """Every object in a piece of JSON, outermost first."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from nodes(member)


def _host_of(url: str) -> str:
    return re.split(r"[/:?#]", url.partition("://")[2])[0].lower()


class Workspace:
    """Starts with one member (`USER`) and one public channel (`CHANNEL`) that the app is in."""

    def __init__(self) -> None:
        self.users = {USER: User(USER, "alex"), BOT: User(BOT, "netbox", "bot")}
        self.channels = {CHANNEL: Channel(CHANNEL, "netops")}
        self.groups: dict[str, list[str]] = {}  # user group id to its members
        self.messages: list[Message] = []  # oldest first, of all channels
        self.files: dict[str, File] = {}
        self.homes: dict[str, Json] = {}  # user id to the App Home view
        self.modals: dict[str, Json] = {}  # user id to the open modal
        self.statuses: dict[tuple[str, str], str] = {}  # a thread's `place`, to what the app says it is doing there
        self.unfurl_domains: set[str] = set()  # the app is told of links to these, and to their subdomains
        self.version = 0  # grows with every change
        self._threads: defaultdict[tuple[str, str], list[Message]] = defaultdict(list)
        self._changes: defaultdict[tuple[str, str] | None, asyncio.Event] = defaultdict(asyncio.Event)  # by thread
        self._last_microsecond = 0

    def add_user(self, user: User) -> str:
        self.users[user.id] = user
        return user.id

    def add_channel(self, channel: Channel) -> str:
        self.channels[channel.id] = channel
        return channel.id

    def dm_channel(self, user: str = USER) -> str:
        """The id of that person's conversation with the app."""
        return self.add_channel(Channel(f"D{user[1:]}", "directmessage", "im"))

    def thread(self, message: Message) -> list[Message]:
        """All of the thread that `message` starts or is in."""
        return self.thread_at(message.channel, message.root)

    def thread_at(self, channel: str, root: str) -> list[Message]:
        return list(self._threads.get((channel, root), []))

    def find(self, channel: str, ts: str) -> Message | None:
        return next((m for m in reversed(self.messages) if m.ts == ts and m.channel == channel), None)

    async def wait_for(
        self, condition: Callable[[], T | None], timeout: float | None = 10, beside: Message | None = None
    ) -> T:
        """The first true value of `condition`, tried after each change (in the thread `beside`), or `TimeoutError`."""
        async with asyncio.timeout(timeout):
            while not (value := condition()):
                await self._changes[beside.place if beside else None].wait()
            return value

    async def changed(self, version: int) -> int:
        """Wait until the workspace is newer than `version`; give the new one."""
        await self.wait_for(lambda: self.version > version, None)
        return self.version

    def notify(self, message: Message | None = None) -> None:
        self.version += 1
        for key in (None, message.place if message else None):
            if change := self._changes.pop(key, None):
                change.set()

    def set_status(self, root: Message, status: str) -> None:
        if status:
            self.statuses[root.place] = status
        else:
            self.statuses.pop(root.place, None)
        self.notify(root)

    def app_links(self, text: str) -> list[Json]:
        """The links in a message's text that the app may unfurl."""
        urls = dict.fromkeys(map(html.unescape, re.findall(r"<(https?://[^|>]+)", text)))
        return [
            {"domain": domain, "url": url}
            for url in urls
            for domain in self.unfurl_domains
            if f".{_host_of(url)}".endswith(f".{domain}")
        ]

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 1_000_000))

    def post(self, message: Message) -> Message:
        message.ts, message.changed_at = self.next_ts(), time.monotonic()
        self.messages.append(message)
        self._threads[message.place].append(message)
        self.notify(message)
        return message

    def edit(self, message: Message, text: str, blocks: list[Json]) -> None:
        message.text, message.blocks, message.changed_at = text, blocks, time.monotonic()
        message.edits += 1
        self.notify(message)

    def delete(self, message: Message) -> None:
        self.messages.remove(message)
        self._threads[message.place].remove(message)
        self.notify(message)

    def wire(self, message: Message) -> Json:
        """`message` as events and the Web API give it."""
        author = self.users[message.user]
        shape: Json = {"type": "message", "user": author.id, "team": author.team, "ts": message.ts}
        shape |= {"text": message.text, "blocks": message.blocks}
        if author.kind == "bot":
            shape["bot_id"] = f"B{author.id[1:]}"
        if message.attachments:
            shape["attachments"] = message.attachments
        if message.files:
            shape["files"] = [self.files[file_id].described for file_id in message.files]
        if message.thread_ts:
            shape |= {"thread_ts": message.thread_ts, "parent_user_id": self.thread(message)[0].user}
        return shape
