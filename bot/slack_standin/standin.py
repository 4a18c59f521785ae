"""What people do in the stand-in's workspace, and the server that tells the app about it."""

import uuid
from collections.abc import Sequence
from typing import Literal, Self

from aiohttp import web
from pydantic import SecretStr

from bot.slack_standin.rewriting import escaped, rewritten
from bot.slack_standin.sockets import Delivery, Sockets
from bot.slack_standin.web_api import WebApi
from bot.slack_standin.workspace import APP, BOT, CHANNEL, TEAM, USER, File, Json, Message, Workspace, nodes
from orchestration.settings import Settings

_COMPOSER = "COMPOSER"  # the channel of a draft
_MESSAGE_EVENTS = {
    "public": ("channel", "channels:history"),
    "private": ("group", "groups:history"),
    "im": ("im", "im:history"),
    "mpim": ("mpim", "mpim:history"),
}


class SlackStandIn(Workspace):
    """A message is on its way when its method returns. Commands and clicks wait for the app's acknowledgement."""

    def __init__(self) -> None:
        super().__init__()
        self.sockets = Sockets(self.notify)
        self.api = WebApi(self, self.announce, self.sockets.ticket)
        app = web.Application(client_max_size=2**30)
        app.add_routes([web.get(self.api.socket_path, self.sockets.serve), *self.api.routes()])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.api.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.sockets.close()
        await self._runner.cleanup()

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point a bot in another process here."""
        tokens = {"SLACK_BOT_TOKEN": self.api.bot_token, "SLACK_APP_TOKEN": self.api.app_token}
        return {"SLACK_API_URL": f"{self.api.url}/api/"} | tokens

    def settings(self, base: Settings) -> Settings:
        tokens = {"slack_bot_token": SecretStr(self.api.bot_token), "slack_app_token": SecretStr(self.api.app_token)}
        return base.model_copy(update={"slack_api_url": self.environment["SLACK_API_URL"], **tokens})

    async def connected(self, count: int = 1, timeout: float = 30) -> None:
        await self.wait_for(lambda: len(self.sockets.connections) >= count, timeout)

    async def say(
        self, typed: str, *, user: str = USER, channel: str = CHANNEL, under: Message | None = None
    ) -> Message:
        """Type a message, in the channel or in the thread of `under`. `@netbox` mentions the app."""
        text, blocks = rewritten(typed, self.users.values())
        place, thread_ts = (under.channel, under.root) if under else (channel, None)
        return self.send(Message(place, user, text, thread_ts=thread_ts, blocks=blocks))

    async def mention(
        self, typed: str, *, user: str = USER, channel: str = CHANNEL, under: Message | None = None
    ) -> Message:
        return await self.say(f"@{self.users[BOT].name} {typed}".strip(), user=user, channel=channel, under=under)

    async def attach(
        self, name: str, content: bytes, typed: str, *, channel: str = CHANNEL, under: Message | None = None
    ) -> Message:
        """Send a file, with a message as `say` takes it."""
        file = File(f"F{uuid.uuid4().hex.upper()}", name, content)
        self.files[file.id] = file
        text, blocks = rewritten(typed, self.users.values())
        place, thread_ts = (under.channel, under.root) if under else (channel, None)
        return self.send(Message(place, USER, text, thread_ts=thread_ts, blocks=blocks, files=[file.id]))

    async def dm(self, typed: str, *, user: str = USER) -> Message:
        return await self.say(typed, user=user, channel=self.dm_channel(user))

    def send(self, message: Message) -> Message:
        """Post a message exactly as given, such as a monitoring bot's alert with its attachments."""
        self.announce(self.post(message))
        return message

    def announce(self, message: Message, edited: bool = False) -> None:
        """Send the events for a message. Calling this again is a duplicate delivery."""
        channel = self.channels[message.channel]
        if message.user != BOT:
            self._share_links(message)
        if not channel.has_bot:
            return
        channel_type, scope = _MESSAGE_EVENTS[channel.kind]
        place = {"channel": channel.id, "event_ts": message.ts}
        shape = self.wire(message) | ({"edited": {"user": message.user, "ts": self.next_ts()}} if edited else {})
        if f"<@{BOT}>" in message.text and channel.kind != "im" and "app_mentions:read" in self.api.scopes:
            self._event(shape | place | {"type": "app_mention"}, message)
        if message.files:
            shape["subtype"] = "file_share"
        if edited:
            shape = {"type": "message", "subtype": "message_changed", "message": shape, "ts": self.next_ts()}
        if scope in self.api.scopes:
            self._event(shape | place | {"channel_type": channel_type}, message)

    async def draft(self, typed: str, *, user: str = USER) -> None:
        """Type into the composer, and do not send it."""
        draft_id = uuid.uuid4().hex
        self._share_links(Message(_COMPOSER, user, rewritten(typed, self.users.values())[0], ts=draft_id))

    async def command(self, typed: str = "", *, user: str = USER, channel: str = CHANNEL) -> Delivery:
        """Type `/netbox` and then `typed`."""
        payload = {"command": "/netbox", "text": escaped(typed), "api_app_id": APP, "team_id": TEAM, "user_id": user}
        payload |= {"channel_id": channel, "channel_name": self.channels[channel].name}
        payload |= {"response_url": self.api.response_url(channel, user), "trigger_id": self.api.trigger_id(user)}
        delivery = await self._acknowledged("slash_commands", payload)
        if shown := delivery.response:
            self.post(Message(channel, BOT, shown.get("text", ""), blocks=shown.get("blocks", []), visible_to=user))
        return delivery

    async def click(self, message: Message | None, label: str, *, user: str = USER) -> Delivery:
        """Press the button, thumb or menu entry that reads `label`. No message stands for App Home."""
        blocks = message.blocks if message else self.homes[user]["blocks"]
        for block in blocks:
            for element in nodes(block):
                for choice in _choices(element):
                    if choice["text"]["text"] == label:
                        return await self.interact(message, element["action_id"], choice.get("value"), user=user)
        raise LookupError(f"No {label!r} among {self.labels(blocks)}")

    async def interact(
        self, message: Message | None, action_id: str, value: str | None = None, *, user: str = USER
    ) -> Delivery:
        """Press a button by its `action_id`, or pick the option with `value` from a menu."""
        blocks = message.blocks if message else self.homes[user]["blocks"]
        payload: Json = self._interaction("block_actions", user)
        payload |= {"actions": [self._action(blocks, action_id, value)]}
        if message is None:
            return await self._acknowledged(
                "interactive", payload | {"container": {"type": "view"}, "view": self.homes[user]}
            )
        container = {"type": "message", "message_ts": message.ts, "channel_id": message.channel}
        payload["container"] = container | {"is_ephemeral": bool(message.visible_to)}
        if message.thread_ts:
            payload["container"]["thread_ts"] = message.thread_ts
        if not message.visible_to:
            payload["message"] = self.wire(message)
        payload["response_url"] = self.api.response_url(message.channel, user, message)
        return await self._acknowledged("interactive", payload | {"channel": {"id": message.channel}})

    async def shortcut(self, message: Message, callback_id: str = "look_up", *, user: str = USER) -> Delivery:
        """Run a message shortcut."""
        payload = self._interaction("message_action", user) | {"callback_id": callback_id, "action_ts": self.next_ts()}
        payload |= {"channel": {"id": message.channel}, "message": self.wire(message), "message_ts": message.ts}
        payload["response_url"] = self.api.response_url(message.channel, user)
        return await self._acknowledged("interactive", payload)

    async def submit(self, *typed: str, user: str = USER) -> Delivery:
        """Fill in the open modal's inputs, in order, and submit it."""
        view = self.modals[user]
        inputs = [block for block in view["blocks"] if block["type"] == "input"]
        values = {
            block["block_id"]: {block["element"]["action_id"]: {"type": block["element"]["type"], "value": value}}
            for block, value in zip(inputs, typed, strict=True)
        }
        payload = self._interaction("view_submission", user) | {"view": view | {"state": {"values": values}}}
        delivery = await self._acknowledged("interactive", payload)
        if delivery.ack_seconds is not None and not delivery.response:
            del self.modals[user]
            self.notify()
        elif delivery.response and delivery.response["response_action"] == "update" and self.modals[user] is view:
            self.api.show_modal(user, delivery.response["view"], view["id"])
        return delivery

    async def open_home(self, *, user: str = USER, tab: Literal["home", "messages"] = "home") -> Delivery:
        """Open one of the app's tabs. The Home tab's view arrives in `homes`."""
        event = {"type": "app_home_opened", "user": user, "channel": self.dm_channel(user), "tab": tab}
        return self._event(event | {"event_ts": self.next_ts()})

    async def reply_to(self, message: Message, timeout: float = 10) -> Message:
        """The app's first answer in the thread after `message`. Notes of progress do not count."""
        return await self.wait_for(
            lambda: next((m for m in self.thread(message) if m.is_answer and m.ts > message.ts), None), timeout, message
        )

    @staticmethod
    def labels(blocks: Sequence[Json]) -> list[str]:
        """What the buttons and menu entries read."""
        return [
            n["text"]["text"] for n in nodes(list(blocks)) if n.get("type") == "button" or n.keys() == {"text", "value"}
        ]

    def _action(self, blocks: Sequence[Json], action_id: str, value: str | None) -> Json:
        for index, block in enumerate(blocks):
            for element in nodes(block):
                if element.get("action_id") == action_id:
                    action: Json = {
                        key: element[key] for key in element.keys() & {"type", "action_id", "text", "value"}
                    }
                    if element["type"] != "button":
                        chosen = {choice["value"]: choice for choice in _choices(element)}[value]
                        action |= {"selected_option": chosen} if "options" in element else chosen
                    return action | {"block_id": block.get("block_id", str(index)), "action_ts": self.next_ts()}
        raise LookupError(f"No element has the action_id {action_id!r}")

    def _share_links(self, message: Message) -> None:
        """Slack tells the app of links in any conversation, whether or not the app is in it."""
        if "links:read" not in self.api.scopes or not (links := self.app_links(message.text)):
            return
        is_draft = message.channel == _COMPOSER
        event: Json = {"type": "link_shared", "user": message.user, "links": links, "event_ts": self.next_ts()}
        event |= {"channel": message.channel, "message_ts": message.ts, "unfurl_id": uuid.uuid4().hex}
        event["source"] = "composer" if is_draft else "conversations_history"
        event["is_bot_user_member"] = is_draft or self.channels[message.channel].has_bot
        self._event(event | ({"thread_ts": message.thread_ts} if message.thread_ts else {}))

    def _interaction(self, kind: str, user: str) -> Json:
        who = {"user": {"id": user, "team_id": self.users[user].team}, "team": {"id": TEAM}}
        return {"type": kind, "api_app_id": APP, "trigger_id": self.api.trigger_id(user)} | who

    def _event(self, event: Json, message: Message | None = None) -> Delivery:
        payload: Json = {"type": "event_callback", "team_id": TEAM, "api_app_id": APP, "event": event}
        payload |= {"event_id": f"Ev{uuid.uuid4().hex[:10]}", "event_time": int(float(event["event_ts"]))}
        payload |= {"authorizations": [{"team_id": TEAM, "user_id": BOT, "is_bot": True}]}
        channel = self.channels.get(event["channel"])
        payload["is_ext_shared_channel"] = bool(channel and channel.shared)
        return self.sockets.send(Delivery("events_api", payload, message))

    async def _acknowledged(self, kind: str, payload: Json) -> Delivery:
        delivery = self.sockets.send(Delivery(kind, payload))
        await delivery.settled.wait()
        return delivery


def _choices(element: Json) -> list[Json]:
    """What can be pressed in an element, each with its `text` and `value`."""
    match element.get("type"):
        case "button":
            return [element]
        case "feedback_buttons":
            return [element["positive_button"], element["negative_button"]]
        case _:
            return list(element.get("options", []))
