"""A NetBox as an expert's script reads it, and questions drawn from what it holds."""

import asyncio
import random
import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from bot.slack.render import PAGE_ROWS
from orchestration.netbox.client.paging import PAGES_AT_ONCE
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.rest import authorization
from orchestration.netbox.server.tools import PAGE_SIZE

DEVICES, SITES, ADDRESSES, PREFIXES = "dcim/devices", "dcim/sites", "ipam/ip-addresses", "ipam/prefixes"
LIST_FIELDS = "id,name,status,role,site,rack,device_type,primary_ip4,primary_ip6"  # primary_ip is slower
_CARD_FIELDS = f"{LIST_FIELDS},location,position,platform,serial,asset_tag,tenant,description,tags,custom_fields"
_ONE_WORD_WITH_A_DIGIT = re.compile(r"[a-z][\w-]*\d[\w-]*", re.IGNORECASE)


class Direct:
    """Plain REST on a kept connection, with nothing done to a reply but parsing it."""

    def __init__(self, session: aiohttp.ClientSession, url: str) -> None:
        self.url = url.rstrip("/")
        self._session = session

    async def get(self, endpoint: str, **query: Any) -> Any:
        async with self._session.get(f"{self.url}/api/{endpoint}/", params=query) as reply:
            return await reply.json()

    async def count(self, endpoint: str, **query: Any) -> int:
        return int((await self.get(endpoint, fields="id", limit=1, **query))["count"])

    async def walk(self, endpoint: str, fields: str) -> int:
        """Read every page, as many at a time as the bot does. Gives the number of objects."""
        first = await self.get(endpoint, fields=fields, limit=PAGE_SIZE)
        size, slots = len(first["results"]), asyncio.Semaphore(PAGES_AT_ONCE)

        async def page(offset: int) -> int:
            async with slots:
                return len((await self.get(endpoint, fields=fields, limit=size, offset=offset))["results"])

        return size + sum(await asyncio.gather(*map(page, range(size, first["count"], size or 1))))

    async def edit(self, endpoint: str, object_id: int, values: Object) -> None:
        async with self._session.patch(f"{self.url}/api/{endpoint}/{object_id}/", json=values):
            pass


@asynccontextmanager
async def open_direct(url: str, token: str) -> AsyncIterator[Direct]:
    headers = {"Authorization": authorization(token)}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
        yield Direct(session, url)


@dataclass(frozen=True)
class Question:
    text: str
    shows: str  # a true answer holds this
    endpoint: str = ""  # with `query`, the ideal request; it may use ids that the bot has to find
    query: dict[str, Any] = field(default_factory=dict)


PER_SITE = Question("how many devices per site?", "by site")


@dataclass(frozen=True)
class Estate:
    direct: Direct
    device_count: int
    devices: list[Object]
    sites: list[Object]
    addresses: list[Object]
    prefixes: list[Object]

    def lookups(self) -> dict[str, list[Question]]:
        """Questions that one request can answer, by kind. No two share an object and a kind of request."""
        return {
            "fact": [_fact(device) for device in self.devices[::2]],
            "card": [_card(device) for device in self.devices[1::2]],
            "address": [_address(address) for address in self.addresses],
            "count": [_count(site) for site in self.sites],
            "first page": [_first_page(site) for site in self.sites],
        }

    def reports(self) -> dict[str, list[Question]]:
        """Questions that no single request answers, half as many of each kind."""
        forms = {
            "prefix utilisation": ("how full is {prefix}?", self.prefixes[0::2]),
            "changes": ("what changed on {name}?", self.devices[2::4]),
            "neighbours": ("what is connected to {name}?", self.devices[0::4]),
            "site summary": ("summary of {name}", self.sites[0::2]),
            "impact": ("what depends on {name}?", self.devices[1::4]),
        }
        return {
            kind: [Question(form.format(**item), item.get("name") or item["prefix"]) for item in items]
            for kind, (form, items) in forms.items()
        }

    def everyday(self) -> list[Question]:
        """The lookups and the reports, shuffled."""
        questions = [question for kind in (self.lookups() | self.reports()).values() for question in kind]
        return random.Random(0).sample(questions, len(questions))


async def draw_estate(direct: Direct, size: int) -> Estate:
    """Up to `size` objects for each kind of question. The same NetBox gives the same ones."""
    devices = await _drawn(direct, DEVICES, "name", "site,description,asset_tag")
    sites = (await direct.get(SITES, fields="id,name,device_count", limit=PAGE_SIZE))["results"]
    sites = [site for site in sites if site["device_count"]]
    estate = Estate(
        direct,
        await direct.count(DEVICES),
        [device for device in devices if _ONE_WORD_WITH_A_DIGIT.fullmatch(device["name"])][: 2 * size],
        random.Random(0).sample(sites, min(size, len(sites))),
        (await _drawn(direct, ADDRESSES, "address", "status", assigned_to_interface="true"))[:size],
        (await _drawn(direct, PREFIXES, "prefix", "status"))[:size],
    )
    if not all(estate.lookups().values()):
        raise SystemExit(f"{direct.url} needs sites, devices with a digit in their name, and assigned IP addresses.")
    return estate


async def _drawn(direct: Direct, endpoint: str, key: str, more: str, **query: str) -> list[Object]:
    """Objects from all over the type, in random order, each the only one with its value of `key`."""
    chance, fields = random.Random(0), f"id,{key},{more}"
    offsets = range(0, await direct.count(endpoint, **query), 20)
    pages = [
        await direct.get(endpoint, fields=fields, limit=20, offset=offset, **query)
        for offset in chance.sample(offsets, min(4, len(offsets)))
    ]
    items = [item for page in pages for item in page["results"] if item[key]]
    if not items:
        return []
    namesakes = await direct.get(endpoint, fields=key, limit=PAGE_SIZE, **{key: [item[key] for item in items]})
    uses = Counter(item[key].lower() for item in namesakes["results"])
    return [item for item in chance.sample(items, len(items)) if uses[item[key].lower()] == 1]


def _fact(device: Object) -> Question:
    query = {"name": device["name"], "fields": "id,name,site"}
    return Question(f"which site is {device['name']} in?", device["site"]["name"], DEVICES, query)


def _card(device: Object) -> Question:
    query = {"name": device["name"], "fields": _CARD_FIELDS}
    return Question(f"show {device['name']}", device["site"]["name"], DEVICES, query)


def _address(address: Object) -> Question:
    host = address["address"].partition("/")[0]
    query = {"address": host, "fields": "id,address,vrf,status,dns_name,assigned_object"}
    return Question(f"who has {host}?", f"{host} is ", ADDRESSES, query)


def _count(site: Object) -> Question:
    query = {"site_id": site["id"], "fields": "id", "limit": 1}
    return Question(f"how many devices are at {site['name']}?", f"{site['device_count']:,} device", DEVICES, query)


def _first_page(site: Object) -> Question:
    query = {"site_id": site["id"], "fields": LIST_FIELDS, "limit": PAGE_ROWS}
    return Question(f"list the devices at {site['name']}", f"{site['device_count']:,} device", DEVICES, query)
