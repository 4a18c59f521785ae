"""Runs the real bot against the Slack stand-in."""

import asyncio
import csv
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp

from bot.slack.service import running_bot
from bot.slack_standin import BOT, SlackStandIn
from bot.slack_standin.workspace import nodes
from orchestration.settings import Settings
from orchestration.telemetry.audit_log import audit_records

PATIENCE = 60  # seconds; a cold NetBox takes a while to describe itself


@dataclass
class Estate:
    """A NetBox, and facts read straight from its API."""

    settings: Settings
    devices: list[dict]

    @property
    def device(self):
        """One with a name of its own, a serial and a rack."""
        return next(d for d in self.devices if self._names[d["name"]] == 1 and d["name"] and d["serial"] and d["rack"])

    @property
    def namesakes(self):
        name = next(name for name, count in self._names.items() if name and count == 2)
        return [device for device in self.devices if device["name"] == name]

    @property
    def _names(self):
        return Counter(device["name"] for device in self.devices)


async def read_estate(settings):
    headers = {"Authorization": f"Bearer {settings.netbox_token.get_secret_value()}"}
    url = f"{settings.netbox_url}/api/dcim/devices/?limit=1000&fields=id,name,serial,rack,site,tenant"
    async with aiohttp.ClientSession(headers=headers) as session, session.get(url) as response:
        return Estate(settings, (await response.json())["results"])


class Office(SlackStandIn):
    bot = None

    async def idle(self):
        """Wait until the bot has dealt with everything sent so far."""
        async with asyncio.timeout(PATIENCE):
            while await self._is_busy():  # noqa: ASYNC110 - the inbox announces nothing
                await asyncio.sleep(0.01)

    async def _is_busy(self):
        return not all(each.settled.is_set() for each in self.sockets.deliveries) or await self.bot.inbox.backlog()

    async def outcome(self, deed):
        """The bot's messages that `deed` leads to, new or edited."""
        started = time.monotonic()
        await deed
        await self.idle()
        return [message for message in self.messages if message.user == BOT and message.changed_at > started]

    async def answer(self, deed):
        (message,) = await self.outcome(deed)
        return message


@asynccontextmanager
async def office(settings, **changes):
    async with Office() as slack, running_bot(slack.settings(settings.model_copy(update=changes))) as slack.bot:
        await slack.connected()
        yield slack


async def audited(slack):
    return await audit_records(slack.bot.assistant.store, datetime.now(UTC) - timedelta(hours=1))


def hold(monkeypatch, slack):
    """Make every question wait, until the event that this returns is set."""
    release, real = asyncio.Event(), slack.bot.assistant.ask

    async def ask(text, **arguments):
        await release.wait()
        return await real(text, **arguments)

    monkeypatch.setattr(slack.bot.assistant, "ask", ask)
    return release


def shown(blocks):
    """The text in some blocks, or in a message's."""
    found = nodes(getattr(blocks, "blocks", blocks))
    return "\n".join(node["text"] for node in found if isinstance(node.get("text"), str))


def first_column(message):
    (table,) = [block for block in message.blocks if block["type"] == "table"]
    return [shown(row[0]) for row in table["rows"][1:]]


def menu(message, name):
    """The labels of one menu."""
    (found,) = [node for node in nodes(message.blocks) if node.get("placeholder", {}).get("text") == name]
    return SlackStandIn.labels(found["options"])


def csv_rows(slack, message):
    return list(csv.DictReader(slack.files[message.files[0]].content.decode("utf-8-sig").splitlines(keepends=True)))


def stored_bytes(settings):
    return b"".join(file.read_bytes() for file in settings.state_dir.rglob("*") if file.is_file())
