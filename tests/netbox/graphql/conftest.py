import json
from contextlib import asynccontextmanager

import pytest

from orchestration.errors import BotError
from orchestration.netbox.server.rest import RestApi
from orchestration.netbox.server.source import NetBoxSource
from orchestration.settings import Settings


class BothWays:
    """The built-in server's source with GraphQL on, and with it off."""

    def __init__(self, by_graphql, by_rest, gets):
        self._by_graphql, self._by_rest, self._gets = by_graphql, by_rest, gets

    async def rest(self, object_type, fields, /, **query):
        return await self._page(self._by_rest, object_type, fields, query)

    async def compared(self, object_type, fields, /, **query):
        """The page or the error's name, which must be REST's, and whether GraphQL served it."""
        self._gets.clear()
        page = await self._page(self._by_graphql, object_type, fields, query)
        by_graphql = not any(sent.get("fields") == fields and "offset" in sent for sent in self._gets)
        assert page == await self.rest(object_type, fields, **query), (object_type, fields, query)
        return page, by_graphql

    async def _page(self, source, object_type, fields, query):
        try:
            body = await source.objects(None, object_type, {"fields": fields, "limit": 1000, "offset": 0} | query)
        except BotError as error:
            return type(error).__name__
        page = json.loads(body)
        return {"count": page["count"], "results": page["results"]}


@pytest.fixture
def both_ways(lab, lab_state, monkeypatch):
    monkeypatch.setattr("orchestration.netbox.server.graphql.reader.REST_SECONDS", 0)  # always try again

    @asynccontextmanager
    async def both_ways(url="NETBOX_URL", token=None):
        settings = Settings(netbox_url=lab[url], netbox_token=token or lab["NETBOX_TOKEN"], state_dir=lab_state)
        async with RestApi(settings) as api:
            gets, get = [], api.get
            api.get = lambda path, query=None, **more: gets.append(query or {}) or get(path, query, **more)
            off = settings.model_copy(update={"graphql": False})
            sources = [NetBoxSource(api, each, trimmed=True) for each in (settings, off)]
            for source in sources:
                await source.schema(None, None)
            yield BothWays(*sources, gets)

    return both_ways
