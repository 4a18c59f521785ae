"""A NetBox as an expert's script reads it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from orchestration.netbox.client.paging import PAGES_AT_ONCE
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.rest import authorization
from orchestration.netbox.server.tools import PAGE_SIZE

DEVICES, SITES, ADDRESSES, PREFIXES = "dcim/devices", "dcim/sites", "ipam/ip-addresses", "ipam/prefixes"


class NoGraphQL(Exception):
    """It is off, or this release has other filters."""


class Direct:
    """Plain requests on a kept connection, with nothing done to a reply but parsing it."""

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

    async def query(self, lists: str) -> Any:
        query = {"query": f"{{{lists}}}"}
        async with self._session.post(f"{self.url}/graphql/", json=query, raise_for_status=False) as reply:
            body = await reply.json() if reply.ok else {"errors": reply.status}
        if "errors" in body:
            raise NoGraphQL(body["errors"])
        return body["data"]

    async def walk_graphql(self, name: str, selection: str, count: int) -> None:
        """As `walk`. It is told the `count`, which GraphQL does not give."""
        slots = asyncio.Semaphore(PAGES_AT_ONCE)

        async def page(offset: int) -> None:
            async with slots:
                await self.query(f"{name}(pagination:{{offset:{offset},limit:{PAGE_SIZE}}}){{{selection}}}")

        await asyncio.gather(*map(page, range(0, count, PAGE_SIZE)))

    async def edit(self, endpoint: str, object_id: int, values: Object) -> None:
        async with self._session.patch(f"{self.url}/api/{endpoint}/{object_id}/", json=values):
            pass


@asynccontextmanager
async def open_direct(url: str, token: str) -> AsyncIterator[Direct]:
    headers = {"Authorization": authorization(token)}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
        yield Direct(session, url)
