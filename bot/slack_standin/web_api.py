"""The Web API methods that the bot calls, with `response_url` and file uploads."""

import asyncio
import json
import random
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from bot.slack.scopes import OPTIONAL_SCOPES, SCOPES
from bot.slack_standin.block_kit import Rejected, check_blocks, check_view
from bot.slack_standin.workspace import BOT, BOT_ID, TEAM, Channel, File, Json, Message, Workspace

_SCOPE_PREFIXES = {"public": "channels", "private": "groups", "im": "im", "mpim": "mpim"}


@dataclass
class _Failure:
    error: str
    times: float


@dataclass
class _ResponseUrl:
    """What a `response_url` leads to."""

    channel: str
    user: str
    source: Message | None
    expires: float
    uses_left: int = 5


class WebApi:
    def __init__(
        self, workspace: Workspace, announce: Callable[[Message, bool], None], ticket: Callable[[], str]
    ) -> None:
        self.url = ""
        # Unguessable, because the demo can put a real NetBox behind this server.
        self.bot_token, self.app_token = f"xoxb-{uuid.uuid4().hex}", f"xapp-{uuid.uuid4().hex}"
        self.socket_path = f"/socket/{uuid.uuid4().hex}"
        self.scopes = {*SCOPES, *OPTIONAL_SCOPES}  # what the app was granted
        self.calls: Counter[str] = Counter()  # by method
        self.rejections: list[str] = []  # "method: error", for every call refused other than on request
        self.unsupported_blocks: set[str] = set()  # block types to reject
        self.throttled_share = 0.0  # of chat.* calls, answered with 429 at random
        self.retry_after = 1
        self.reply_seconds: dict[str, float] = {}  # by method: the call takes effect at once, and is answered late
        self._workspace = workspace
        self._announce = announce
        self._ticket = ticket
        self._failures: dict[str, _Failure] = {}
        self._response_urls: dict[str, _ResponseUrl] = {}
        self._triggers: dict[str, tuple[str, float]] = {}
        self._methods: dict[str, tuple[str | None, Callable[[Json], Json]]] = {
            "apps.connections.open": (None, self._open_connection),
            "assistant.threads.setStatus": ("chat:write", self._set_status),
            "auth.test": (None, self._auth_test),
            "chat.delete": ("chat:write", self._delete),
            "chat.postEphemeral": ("chat:write", self._post_ephemeral),
            "chat.postMessage": ("chat:write", self._post_message),
            "chat.unfurl": ("links:write", self._unfurl),
            "chat.update": ("chat:write", self._update),
            "conversations.history": (None, self._history),
            "conversations.info": (None, self._channel_info),
            "conversations.replies": (None, self._replies),
            "files.completeUploadExternal": ("files:write", self._complete_upload),
            "files.getUploadURLExternal": ("files:write", self._start_upload),
            "files.info": ("files:read", self._file_info),
            "usergroups.users.list": ("usergroups:read", self._group_members),
            "users.info": ("users:read", self._user_info),
            "views.open": (None, self._open_view),
            "views.publish": (None, self._publish_view),
            "views.update": (None, self._update_view),
        }

    def fail(self, method: str, error: str = "ratelimited", times: float = 1) -> None:
        """Answer the next calls of `method` with `error`. `ratelimited` is a 429; `times` may be `math.inf`, or 0."""
        self._failures[method] = _Failure(error, times)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/api/{method}", self._serve_method),
            web.post("/respond/{id}", self._serve_response_url),
            web.post("/upload/{id}", self._serve_upload),
            web.get("/files-pri/{id}/download", self._serve_download),
        ]

    def response_url(self, channel: str, user: str, source: Message | None = None) -> str:
        key = uuid.uuid4().hex
        self._response_urls[key] = _ResponseUrl(channel, user, source, time.monotonic() + 1800)
        return f"{self.url}/respond/{key}"

    def trigger_id(self, user: str) -> str:
        key = f"{self._workspace.next_ts()}.{uuid.uuid4().hex[:12]}"
        self._triggers[key] = (user, time.monotonic() + 3)
        return key

    async def _serve_method(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        self.calls[method] += 1
        if error := self._injected(method):
            self._workspace.notify()
            status = 429 if error == "ratelimited" else 200
            headers = {"Retry-After": str(self.retry_after)}
            return web.json_response({"ok": False, "error": error}, status=status, headers=headers)
        try:
            result = {"ok": True} | self._call(method, request.headers.get("Authorization", ""), arguments)
        except Rejected as rejection:
            self.rejections.append(f"{method}: {rejection}")
            result = {"ok": False, "error": rejection.error, "response_metadata": {"messages": [rejection.detail]}}
        if method in self.reply_seconds:
            await asyncio.sleep(self.reply_seconds[method])
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _injected(self, method: str) -> str | None:
        if (failure := self._failures.get(method)) and failure.times > 0:
            failure.times -= 1
            return failure.error
        return "ratelimited" if method.startswith("chat.") and random.random() < self.throttled_share else None

    def _call(self, method: str, authorization: str, arguments: Json) -> Json:
        if method not in self._methods:
            raise Rejected("unknown_method")
        token = authorization.removeprefix("Bearer ") or arguments.get("token")
        if token != (self.app_token if method == "apps.connections.open" else self.bot_token):
            raise Rejected("not_allowed_token_type" if token in (self.app_token, self.bot_token) else "invalid_auth")
        scope, handler = self._methods[method]
        if scope:
            self._need(scope)
        for name in ("blocks", "files", "unfurls", "view"):
            if isinstance(arguments.get(name), str):
                arguments[name] = json.loads(arguments[name])
        try:
            return handler(arguments)
        except KeyError as missing:
            raise Rejected("invalid_arguments", f"missing required field: {missing}") from missing

    def _need(self, scope: str) -> None:
        if scope not in self.scopes:
            raise Rejected("missing_scope", scope)

    def _visible(self, channel_id: str) -> Channel:
        channel = self._workspace.channels.get(channel_id)
        if channel is None or not (channel.has_bot or channel.kind == "public"):
            raise Rejected("channel_not_found")
        return channel

    def _joined(self, channel_id: str) -> Channel:
        if not (channel := self._visible(channel_id)).has_bot:
            raise Rejected("not_in_channel")
        return channel

    def _content(self, arguments: Json) -> tuple[str, list[Json]]:
        text, blocks = arguments.get("text") or "", arguments.get("blocks") or []
        if not (text or blocks):
            raise Rejected("no_text")
        check_blocks(blocks)
        if unsupported := self.unsupported_blocks & {block["type"] for block in blocks}:
            raise Rejected("invalid_blocks", f"unsupported type: {min(unsupported)}")
        return text[:40_000], blocks

    def _post(self, channel: str, arguments: Json, visible_to: str | None = None) -> Message:
        if self._workspace.channels[channel].archived:
            raise Rejected("is_archived")
        text, blocks = self._content(arguments)
        thread = self._workspace.thread_at(channel, arguments.get("thread_ts") or "")
        # Slack posts to the channel itself when `thread_ts` names no thread.
        message = Message(channel, BOT, text, thread_ts=thread[0].root if thread else None, blocks=blocks)
        message.visible_to = visible_to
        self._workspace.post(message)
        if not visible_to:
            self._workspace.set_status(message, "")
            self._announce(message, False)
        return message

    def _own_message(self, arguments: Json, refusal: str) -> Message:
        message = self._workspace.find(self._visible(arguments["channel"]).id, arguments["ts"])
        if message is None or message.visible_to:
            raise Rejected("message_not_found")
        if message.user != BOT:
            raise Rejected(refusal)
        return message

    def _open_connection(self, _: Json) -> Json:
        return {"url": f"{self.url.replace('http', 'ws')}{self.socket_path}?ticket={self._ticket()}"}

    def _auth_test(self, _: Json) -> Json:
        return {"team": "Stand-in", "team_id": TEAM, "user": "netbox", "user_id": BOT, "bot_id": BOT_ID}

    def _post_message(self, arguments: Json) -> Json:
        target = arguments["channel"]
        channel = self._workspace.dm_channel(target) if target in self._workspace.users else self._joined(target).id
        message = self._post(channel, arguments)
        return {"channel": channel, "ts": message.ts}

    def _post_ephemeral(self, arguments: Json) -> Json:
        if arguments["user"] not in self._workspace.users:
            raise Rejected("user_not_in_channel")
        return {"message_ts": self._post(self._joined(arguments["channel"]).id, arguments, arguments["user"]).ts}

    def _update(self, arguments: Json) -> Json:
        message = self._own_message(arguments, "cant_update_message")
        text, blocks = self._content(arguments)
        if len(text) > 4000:
            raise Rejected("msg_too_long")
        self._workspace.edit(message, text, blocks)
        self._announce(message, True)
        return {"channel": message.channel, "ts": message.ts}

    def _delete(self, arguments: Json) -> Json:
        self._workspace.delete(self._own_message(arguments, "cant_delete_message"))
        return {}

    def _set_status(self, arguments: Json) -> Json:
        thread = self._workspace.thread_at(self._joined(arguments["channel_id"]).id, arguments["thread_ts"])
        if not thread:
            raise Rejected("invalid_thread_ts")
        if len(arguments.get("loading_messages", [])) > 10:
            raise Rejected("invalid_arguments", "more than 10 loading_messages")
        self._workspace.set_status(thread[0], arguments["status"])
        return {}

    def _unfurl(self, arguments: Json) -> Json:
        if (message := self._workspace.find(arguments["channel"], arguments["ts"])) is None:
            raise Rejected("cannot_find_message")
        if not arguments["unfurls"].keys() <= {link["url"] for link in self._workspace.app_links(message.text)}:
            raise Rejected("cannot_unfurl_message")
        unfurls = {url: unfurl["blocks"] for url, unfurl in arguments["unfurls"].items()}
        for blocks in unfurls.values():
            check_blocks(blocks, "unfurl")
        message.unfurls |= unfurls
        self._workspace.notify(message)
        return {}

    def _channel_info(self, arguments: Json) -> Json:
        channel = self._visible(arguments["channel"])
        self._need(f"{_SCOPE_PREFIXES[channel.kind]}:read")
        kinds = {"is_private": channel.kind != "public", "is_im": channel.kind == "im"}
        kinds["is_mpim"] = channel.kind == "mpim"
        flags = {"is_member": channel.has_bot, "is_shared": channel.shared, "is_ext_shared": channel.shared}
        flags["is_archived"] = channel.archived
        return {"channel": {"id": channel.id, "name": channel.name} | kinds | flags}

    def _readable(self, channel_id: str) -> Channel:
        channel = self._joined(channel_id)
        self._need(f"{_SCOPE_PREFIXES[channel.kind]}:history")
        return channel

    def _page(self, messages: list[Message], limit: int) -> Json:
        return {"messages": [self._workspace.wire(m) for m in messages[:limit]], "has_more": len(messages) > limit}

    def _history(self, arguments: Json) -> Json:
        channel = self._readable(arguments["channel"])
        roots = [m for m in self._workspace.messages if m.channel == channel.id and not (m.thread_ts or m.visible_to)]
        newest_first = [m for m in reversed(roots) if float(m.ts) > float(arguments.get("oldest", 0))]
        start, limit = int(arguments.get("cursor") or 0), int(arguments.get("limit", 100))
        page = self._page(newest_first[start:], limit)
        return page | {"response_metadata": {"next_cursor": str(start + limit) if page["has_more"] else ""}}

    def _replies(self, arguments: Json) -> Json:
        channel = self._readable(arguments["channel"])
        thread = [m for m in self._workspace.thread_at(channel.id, arguments["ts"]) if not m.visible_to]
        if not thread:
            raise Rejected("thread_not_found")
        return self._page(thread, int(arguments.get("limit", 1000)))

    def _user_info(self, arguments: Json) -> Json:
        if (user := self._workspace.users.get(arguments["user"])) is None:
            raise Rejected("user_not_found")
        kinds = {"is_restricted": user.kind == "guest", "is_ultra_restricted": False, "is_bot": user.kind == "bot"}
        return {"user": {"id": user.id, "team_id": user.team, "name": user.name, "tz": user.timezone} | kinds}

    def _group_members(self, arguments: Json) -> Json:
        if arguments["usergroup"] not in self._workspace.groups:
            raise Rejected("no_such_subteam")
        return {"users": self._workspace.groups[arguments["usergroup"]]}

    def _start_upload(self, arguments: Json) -> Json:
        if int(arguments["length"]) < 1:
            raise Rejected("missing_argument", "length must be above 0")
        file = File(f"F{uuid.uuid4().hex.upper()}", arguments["filename"], alt_text=arguments.get("alt_txt", ""))
        self._workspace.files[file.id] = file
        return {"file_id": file.id, "upload_url": f"{self.url}/upload/{file.id}"}

    async def _serve_upload(self, request: web.Request) -> web.Response:
        if (file := self._workspace.files.get(request.match_info["id"])) is None or file.content:
            raise web.HTTPNotFound
        file.content = await request.read()
        return web.Response(text=f"OK - {len(file.content)}")

    def _file_info(self, arguments: Json) -> Json:
        if (file := self._workspace.files.get(arguments["file"])) is None:
            raise Rejected("file_not_found")
        return {"file": file.described | {"url_private_download": f"{self.url}/files-pri/{file.id}/download"}}

    async def _serve_download(self, request: web.Request) -> web.Response:
        self.calls["download"] += 1
        is_allowed = request.headers.get("Authorization") == f"Bearer {self.bot_token}" and "files:read" in self.scopes
        if not is_allowed or self._injected("download"):
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")  # with a 200
        if (file := self._workspace.files.get(request.match_info["id"])) is None:
            raise web.HTTPNotFound
        return web.Response(body=file.content, content_type=file.described["mimetype"])

    def _complete_upload(self, arguments: Json) -> Json:
        channel = self._joined(arguments["channel_id"])
        for entry in arguments["files"]:
            if (file := self._workspace.files.get(entry["id"])) is None or not file.content:
                raise Rejected("file_not_found")
            file.title = entry.get("title") or file.name
        ids = [entry["id"] for entry in arguments["files"]]
        comment = arguments.get("initial_comment", "")
        self._workspace.post(Message(channel.id, BOT, comment, thread_ts=arguments.get("thread_ts"), files=ids))
        return {"files": [{"id": file_id} for file_id in ids]}

    def _open_view(self, arguments: Json) -> Json:
        user, expires = self._triggers.pop(arguments["trigger_id"], ("", 0))
        if time.monotonic() > expires:
            raise Rejected("expired_trigger_id")
        return self.show_modal(user, arguments["view"], f"V{uuid.uuid4().hex[:10].upper()}")

    def _update_view(self, arguments: Json) -> Json:
        for user, modal in self._workspace.modals.items():
            if modal["id"] == arguments["view_id"]:
                return self.show_modal(user, arguments["view"], modal["id"])
        raise Rejected("not_found")

    def show_modal(self, user: str, view: Json, view_id: str) -> Json:
        check_view(view, "modal")
        self._workspace.modals[user] = view | {"id": view_id}
        self._workspace.notify()
        return {"view": self._workspace.modals[user]}

    def _publish_view(self, arguments: Json) -> Json:
        check_view(arguments["view"], "home")
        self._workspace.homes[arguments["user_id"]] = arguments["view"]
        self._workspace.notify()
        return {"view": arguments["view"]}

    async def _serve_response_url(self, request: web.Request) -> web.Response:
        self.calls["response_url"] += 1
        if error := self._injected("response_url"):
            status = 429 if error == "ratelimited" else 500
            return web.Response(text=error, status=status, headers={"Retry-After": str(self.retry_after)})
        try:
            self._respond(self._response_urls.get(request.match_info["id"]), await request.json())
        except Rejected as rejection:
            self.rejections.append(f"response_url: {rejection}")
            return web.Response(text=rejection.error, status=404 if rejection.error.endswith("_url") else 400)
        return web.Response(text="ok")

    def _respond(self, target: _ResponseUrl | None, body: Json) -> None:
        if target is None or time.monotonic() > target.expires:
            raise Rejected("expired_url")
        if not target.uses_left:
            raise Rejected("used_url")
        target.uses_left -= 1
        if target.source and body.get("replace_original", True):
            self._workspace.edit(target.source, *self._content(body))
        elif body.get("response_type") == "in_channel":
            self._post(target.channel, body)
        else:
            self._post(target.channel, body | {"thread_ts": None}, target.user)
