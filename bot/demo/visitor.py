"""What the person at the demo page sees of the Slack stand-in, and does in it."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Base64Bytes, BaseModel, Field

from bot.sample.edits import with_update
from bot.sample.server import RecordedApi
from bot.slack.service import Bot
from bot.slack_standin import BOT, CHANNEL, USER, Message, SlackStandIn, User
from bot.slack_standin.rewriting import escaped
from orchestration.objects.links import is_one_link
from orchestration.objects.type_names import DEVICE
from orchestration.principal import Principal
from orchestration.watches.offer import EXAMPLES as WATCHES

MONITOR = User("U0MONITOR", "monitoring", "bot")
LONGEST_MESSAGE = 40_000  # Slack's own limit


class Say(BaseModel):
    kind: Literal["say"]
    text: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    direct: bool = False
    thread: str | None = None


class Attach(BaseModel):
    kind: Literal["attach"]
    name: str = Field(min_length=1, max_length=255)
    content: Base64Bytes
    text: str = Field("", max_length=LONGEST_MESSAGE)
    direct: bool = False
    thread: str | None = None


class Press(BaseModel):
    kind: Literal["press"]
    message: str | None  # its ts; None is the Home tab
    action_id: str
    value: str | None = None


class OpenHome(BaseModel):
    kind: Literal["home"]
    tab: Literal["home", "messages"] = "home"


class RaiseAlert(BaseModel):
    kind: Literal["alert"]


class EditNetBox(BaseModel):
    kind: Literal["edit"]


Act = Annotated[Say | Attach | Press | OpenHome | RaiseAlert | EditNetBox, Field(discriminator="kind")]


def sample_tour() -> dict[str, Any]:
    """Example questions and an alert, in the sample estate's names."""
    return tomllib.loads(files("bot.demo").joinpath("sample_tour.toml").read_text(encoding="utf-8"))


class Visitor:
    def __init__(self, slack: SlackStandIn, bot: Bot, sample_api: RecordedApi | None) -> None:
        self.slack = slack
        self.assistant = assistant = bot.assistant
        self.sample = sample = sample_api is not None
        self._sample_api, self._watcher = sample_api, bot.watcher
        self._tour = sample_tour() if sample else {}
        self._address = assistant.settings.public_url or assistant.settings.netbox_url or ""
        slack.add_user(MONITOR)
        slack.unfurl_domains.update(filter(None, [urlsplit(self._address).hostname]))

    @property
    def estate(self) -> str:
        if self.sample:
            return "the sample estate, a made-up company"
        return f"your NetBox at {self._address}" if self._address else "your NetBox, through its MCP server"

    def introduction(self) -> dict[str, Any]:
        return {"estate": self.estate, "sample": self.sample, "model": self.assistant.settings.has_model}

    async def examples(self) -> dict[str, list[str]]:
        """Questions to click, by heading. This waits for NetBox, since help uses its names."""
        reply = await self.assistant.ask("help", thread="demo:examples", principal=Principal(USER))
        questions = [action.text for action in reply.actions if action.kind == "ask"]
        tour = self._tour.get("examples", {})
        further = {heading: [text for text in group if text not in questions] for heading, group in tour.items()}
        if self.sample:
            further["A pasted link"] = [self._address + self._tour["link"]]
        watches = [*self._tour.get("watches", WATCHES), "/netbox watches"]
        return {"Start here": questions, "Watches": watches, **further, "Commands": ["/netbox", "/netbox stats"]}

    def view(self) -> dict[str, Any]:
        return {
            "users": {user.id: {"name": user.name, "app": user.kind == "bot"} for user in self.slack.users.values()},
            "channels": {channel.id: channel.name for channel in self.slack.channels.values()},
            "messages": [self._shown(message) for message in self.slack.messages],
            "statuses": {root: status for (_, root), status in self.slack.statuses.items()},
            "home": self.slack.homes.get(USER, {}).get("blocks", []),
        }

    async def act(self, act: Act) -> None:
        """Raises `LookupError` if what is acted on is gone."""
        match act:
            case Say():
                await self._say(act)
            case Attach():
                await self._attach(act)
            case Press():
                await self.slack.interact(self._message(act.message) if act.message else None, act.action_id, act.value)
            case OpenHome():
                await self.slack.open_home(tab=act.tab)
            case RaiseAlert():
                alert = self.slack.send(Message(CHANNEL, MONITOR.id, escaped(self._tour["alert"]["text"])))
                await self.slack.mention(self._tour["alert"]["question"], under=alert)
            case EditNetBox():
                self._edit_the_sample()

    def _edit_the_sample(self) -> None:
        """Set one device offline, or active again. A real NetBox is never written to."""
        if (api := self._sample_api) is None:
            raise LookupError
        edit = self._tour["edit"]
        device = next(each for each in api.recording.objects[DEVICE] if each["name"] == edit["device"])
        status = "offline" if device["status"]["value"] == "active" else "active"
        api.recording = with_update(api.recording, DEVICE, device["id"], edit["user"], status=status)
        said = f"I have set {edit['device']} to {status} in NetBox. A watch that covers it will post in a few seconds."
        self.slack.send(Message(CHANNEL, self.slack.add_user(User("U0COLLEAGUE", edit["user"])), said))
        self._watcher.look_soon()

    async def _say(self, act: Say) -> None:
        channel = self.slack.dm_channel() if act.direct else CHANNEL
        under = self._message(act.thread) if act.thread else None
        command, _, rest = " ".join(act.text.split(maxsplit=1)).partition(" ")
        if command.lower() == "/netbox" and not under:
            await self.slack.command(rest, channel=channel)
            return
        # Nobody else is here to talk to, so add the mention wherever Slack would need one.
        listening = act.direct or (under and any(message.user == BOT for message in self.slack.thread(under)))
        is_a_link = is_one_link(act.text, self.assistant.settings)
        send = self.slack.say if listening or is_a_link or "@netbox" in act.text else self.slack.mention
        await send(act.text, channel=channel, under=under)

    async def _attach(self, act: Attach) -> None:
        channel = self.slack.dm_channel() if act.direct else CHANNEL
        typed = act.text if act.direct or "@netbox" in act.text else f"@netbox {act.text}".strip()
        under = self._message(act.thread) if act.thread else None
        await self.slack.attach(act.name, act.content, typed, channel=channel, under=under)

    def _message(self, ts: str) -> Message:
        return {message.ts: message for message in self.slack.messages}[ts]

    def _shown(self, message: Message) -> dict[str, Any]:
        attached = [self.slack.files[file_id] for file_id in message.files]
        return {
            "ts": message.ts,
            "root": message.root,
            "edits": message.edits + len(message.unfurls),
            "user": message.user,
            "direct": message.channel != CHANNEL,
            "ephemeral": bool(message.visible_to),
            "text": message.text,
            "blocks": message.blocks,
            "unfurls": list(message.unfurls.values()),
            "files": [{"id": f.id, "name": f.name, "bytes": len(f.content), "alt": f.alt_text} for f in attached],
        }
