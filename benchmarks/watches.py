"""Counts the requests that one watch and 200 watches make of a NetBox, while it is idle and while it is edited.

    NETBOX_URL=... NETBOX_TOKEN=... NETBOX_WRITE_TOKEN=... python -m benchmarks.watches

It edits devices, and then puts their values back, so use a copy. docs/watches.md has the method and the figures.
"""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from pydantic import SecretStr

from benchmarks.netbox_proxy import NetBoxProxy
from benchmarks.speed.direct import DEVICES, SITES, open_direct
from bot.slack.service import Bot, running_bot
from bot.slack_standin import CHANNEL, Message, SlackStandIn, User
from bot.start import configure_logging
from orchestration.netbox.client import token_session
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.rest import authorization
from orchestration.objects.type_names import DEVICE, PREFIX, SITE
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.steps import Fetch, Filter, Plan, Ref, Report, list_plan, report_plan
from orchestration.watches import runs, watcher
from orchestration.watches.registry import Registry
from orchestration.watches.watch import Terms, Watch

SITES_WATCHED = 50
PHASE_SECONDS = 90
EDITS = 3
BULK = 250


@dataclass
class Side:
    """A bot, with its own Slack and its own way to NetBox."""

    slack: SlackStandIn
    netbox: NetBoxProxy
    bot: Bot

    async def watch(self, terms: Terms, number: int) -> None:
        """What Start watching does. The preview before it is an ordinary question, and is left out."""
        assistant, user = self.bot.assistant, self.slack.add_user(User(f"U{number:06}", f"person{number}"))
        watch = Watch(id=str(number), terms=terms, channel=CHANNEL, owner=user, last_run=assistant.clock())
        await runs.begin(await assistant.unattended_turn(Principal()), watch)
        await Registry(assistant.store, assistant.settings).add(watch)

    def posts_since(self, moment: float) -> list[Message]:
        return [each for each in self.slack.messages if each.is_answer and each.changed_at > moment]


def four_watches(device: Object) -> list[Terms]:
    """Of a device, and of the changes, the offline devices and the full prefixes at its site."""
    site = Ref(type=SITE, id=device["site"]["id"], label=device["site"]["name"])
    at_site = Filter(field="site", values=[site])
    prefixes = Fetch(id="prefixes", type=PREFIX, filters=[at_site])
    subjects = [site, Ref(type=DEVICE, id=device["id"], label=device["name"])]
    results = [
        list_plan(DEVICE, at_site, Filter(field="status", values=["offline"])),
        Plan(steps=[prefixes, Report(name="utilisation", of=[prefixes.id], args={"above": 80})]),
    ]
    return [
        *(Terms(mode="changes", title=each.label, plan=report_plan("changes", each), zone="UTC") for each in subjects),
        *(Terms(mode="result", title=site.label, plan=plan, zone="UTC") for plan in results),
    ]


def estate_wide(device: Object) -> Terms:
    """The worst case: every edit to a device may bear on it, and it shares no request with another watch."""
    others = Filter(field="name", values=[device["name"]], negate=True)
    plan = list_plan(DEVICE, Filter(field="status", values=["offline"]), others)
    return Terms(mode="result", title=f"offline devices but {device['name']}", plan=plan, zone="UTC")


async def open_side(stack: AsyncExitStack, url: str, token: str) -> Side:
    slack, netbox = await stack.enter_async_context(SlackStandIn()), await stack.enter_async_context(NetBoxProxy(url))
    folder = Path(stack.enter_context(TemporaryDirectory()))
    settings = Settings.model_construct(netbox_url=netbox.url, netbox_token=SecretStr(token), state_dir=folder)
    bot = await stack.enter_async_context(running_bot(slack.settings(settings)))
    await bot.assistant.warm_up()
    await slack.connected()
    return Side(slack, netbox, bot)


async def measure(sides: dict[str, Side], edits: Awaitable[list[float]]) -> dict[str, object]:
    """`edits` gives the times at which NetBox had taken each."""
    began, before = time.monotonic(), {name: side.netbox.requests for name, side in sides.items()}
    edited, _ = await asyncio.gather(edits, asyncio.sleep(PHASE_SECONDS))
    figures: dict[str, object] = {"seconds": round(time.monotonic() - began)}
    for name, side in sides.items():
        posts = [each.changed_at for each in side.posts_since(began)]
        waits = [post - max(each for each in [began, *edited] if each < post) for post in posts]
        requests = side.netbox.requests - before[name]
        figures[name] = {"requests": requests, "posts": len(posts), "slowest_seconds": round(max(waits, default=0))}
    return figures


async def run(url: str, token: str, write_token: str) -> dict[str, object]:
    # After a question the cache polls the change log for five minutes, which would flatter the ratio.
    token_session.ACTIVE_SECONDS = 0
    watcher.SWEEP_AFTER *= 0  # as if the watches were old enough for their routine checks
    async with AsyncExitStack() as stack:
        direct = await stack.enter_async_context(open_direct(url, token))
        headers = {"Authorization": authorization(write_token)}
        writer = await stack.enter_async_context(aiohttp.ClientSession(headers=headers, raise_for_status=True))
        sites = (await direct.get(SITES, fields="id,name", ordering="-id", limit=SITES_WATCHED))["results"]
        query = {"fields": "id,name,site,description", "status": "active", "limit": BULK}
        devices = [(await direct.get(DEVICES, site_id=site["id"], **query))["results"] for site in sites]
        firsts, bulk = [own[0] for own in devices], [each for own in devices for each in own][:BULK]

        async def patch(changes: Sequence[Object]) -> list[float]:
            if changes:
                (await writer.patch(f"{direct.url}/api/{DEVICES}/", json=changes)).release()
            return [time.monotonic()]

        async def one_by_one() -> list[float]:
            times = []
            for device in firsts[:EDITS]:
                times += await patch([{"id": device["id"], "status": "offline"}])
                await asyncio.sleep(PHASE_SECONDS / (EDITS + 1))
            return times

        many = [terms for device in firsts for terms in four_watches(device)]
        watched = {"one": many[:1], "200": many, "200 estate-wide": [estate_wide(each) for each in bulk[: len(many)]]}
        sides = {name: await open_side(stack, url, token) for name in watched}
        for name, own in watched.items():
            await gathered(map(sides[name].watch, own, range(len(own))), at_once=3)
        try:
            return {
                "idle": await measure(sides, patch([])),
                "single edits": await measure(sides, one_by_one()),
                "bulk edit": await measure(sides, patch([{"id": each["id"], "description": "bulk"} for each in bulk])),
            }
        finally:
            edited = {each["id"]: each["description"] for each in [*firsts[:EDITS], *bulk]}
            await patch([{"id": key, "status": "active", "description": text} for key, text in edited.items()])


if __name__ == "__main__":
    given = [os.environ.get(name, "") for name in ("NETBOX_URL", "NETBOX_TOKEN", "NETBOX_WRITE_TOKEN")]
    if not all(given):
        raise SystemExit("Set NETBOX_URL, NETBOX_TOKEN and NETBOX_WRITE_TOKEN.")
    configure_logging(Settings.model_construct(log_level="warning"))
    print(json.dumps(asyncio.run(run(*given)), indent=2))
