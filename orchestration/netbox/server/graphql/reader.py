"""A page of objects through GraphQL, just as REST would give it, or nothing."""

import asyncio
import json
import time
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Self

import structlog
from cachetools import TTLCache
from pydantic_core import to_json

from orchestration.errors import BotError
from orchestration.netbox.schema.permissions import grants_view
from orchestration.netbox.schema.types import Object, Params
from orchestration.netbox.server.graphql.batch import Batcher, Failed, ListQuery
from orchestration.netbox.server.graphql.doubts import SURELY_WHOLE
from orchestration.netbox.server.graphql.filters import Condition, condition_for, ids_to_exist
from orchestration.netbox.server.graphql.rows import Rows, Vocabulary, selection
from orchestration.netbox.server.graphql.table import Listing, NeedsRest, table
from orchestration.netbox.server.rest import RestApi
from orchestration.single_flight import SingleFlight

log = structlog.get_logger()

MOST_COUNTED = 300  # by listing their ids. REST counts more than these sooner
REST_SECONDS = 300  # for a kind of request, after GraphQL was tried for it in vain
_MOST_REMEMBERED = 1000
_NOT_FILTERS = ("fields", "limit", "offset", "ordering")


class _InVain(NeedsRest):
    """The next request of this kind would most likely end the same way."""


@dataclass(frozen=True)
class _Request:
    token: str | None
    type: str
    params: Params
    fields: list[str]
    limit: int
    offset: int
    is_by_id: bool
    began: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, token: str | None, object_type: str, query: dict[str, Any]) -> Self:
        params = {
            key: list(map(str, values)) if isinstance(values, list) else [str(values)]
            for key, values in query.items()
            if key not in _NOT_FILTERS
        }
        ordering, offset = query.get("ordering"), query.get("offset", 0)
        if "fields" not in query or "limit" not in query:
            raise NeedsRest("all fields")
        if ordering and (ordering != "id" or offset):
            raise NeedsRest("an ordering")
        return cls(token, object_type, params, query["fields"].split(","), query["limit"], offset, bool(ordering))

    @property
    def kind(self) -> tuple[Any, ...]:
        return self.token, self.type, *sorted(self.params), "fields", *self.fields

    @property
    def is_heavy(self) -> bool:
        """A later page of a long list, or a search by patterns, which no index serves."""
        return self.offset > 0 or any(key.endswith("__iregex") for key in self.params)

    @property
    def listing(self) -> Listing:
        return table().listing(self.type)

    @cached_property
    def condition(self) -> Condition:
        return condition_for(self.type, self.params)

    def rows(self, selected: str, limit: int) -> ListQuery:
        place = {"start": 0} if self.is_by_id else {"offset": self.offset}
        return ListQuery.of(self.listing, self.condition, selected, **place, limit=limit)

    def ids(self, offset: int, limit: int) -> ListQuery:
        return ListQuery.of(self.listing, self.condition, offset=offset, limit=limit)


class GraphQLReader:
    def __init__(self, api: RestApi, seconds: float) -> None:
        """`seconds` are for a page, with all its queries. REST has its own time after them."""
        self._seconds = seconds
        self.vocabulary: Vocabulary | None = None  # None while GraphQL is not to be used
        self._api = api
        self._batcher = Batcher(api)
        self._asking_permissions = SingleFlight[bytes]()
        self._for_rest = TTLCache[tuple[Any, ...], bool](_MOST_REMEMBERED, REST_SECONDS)
        self._settings_seen = TTLCache[str, bool](1, REST_SECONDS)
        self._counts = TTLCache[bytes, tuple[int, float]](_MOST_REMEMBERED, REST_SECONDS)  # each with when it was asked

    async def page(self, token: str | None, object_type: str, query: dict[str, Any]) -> bytes | None:
        """None if REST must be asked."""
        if self.vocabulary is None:
            return None
        try:
            request = _Request.of(token, object_type, query)
            if request.kind not in self._for_rest:
                return to_json(await self._in_time(request, self.vocabulary))
        except NeedsRest as reason:
            if isinstance(reason, _InVain | Failed):
                self._for_rest[request.kind] = True
            log.debug("graphql_not_used", type=object_type, reason=str(reason))
        return None

    async def _in_time(self, request: _Request, vocabulary: Vocabulary) -> Object:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._page(request, vocabulary)
        except TimeoutError as error:
            raise _InVain("no answer in time") from error

    async def _page(self, request: _Request, vocabulary: Vocabulary) -> Object:
        try:
            selected = selection(request.listing.shape, request.fields)
        except NeedsRest:
            # Fields do not matter where nothing matches, as with most kinds of port on a device.
            if not request.params or "id" in request.params or await self._rows(request, request.ids(0, 1)):
                raise
            return {"count": 0, "results": []}
        limit = max(request.limit, MOST_COUNTED) if selected == "id" else request.limit
        rows = await self._rows(request, request.rows(selected, limit))
        endpoint = vocabulary.endpoints[request.type]
        converter = Rows(vocabulary, prefers_ipv4=await self._prefers_ipv4(request, endpoint, rows))
        try:
            results = [converter.converted(request.listing.shape, request.fields, row) for row in rows[: request.limit]]
            checks = list(converter.doubts.checks({(request.type, row["id"]) for row in rows}))
        except NeedsRest as reason:
            if len(rows) < SURELY_WHOLE:
                raise
            raise _InVain(reason) from reason  # or each page of a long list would be read twice
        counting = asyncio.create_task(self._count(request, endpoint, len(rows), limit))
        try:
            count, _ = await asyncio.gather(counting, self._confirm(request, checks))
        finally:
            counting.cancel()
        return {"count": count, "results": results}

    async def _rows(self, request: _Request, wanted: ListQuery) -> list[Object]:
        """Where REST would refuse the request, GraphQL gives no rows. So the same query asks what would show that."""
        any_at_all = ListQuery.of(request.listing, {}, start=0, limit=1)
        named = ids_to_exist(request.type, request.params)
        lists = [ListQuery.of(table().listing(name), {"id": {"in_list": ids}}) for name, ids in named]
        rows, visible, *found = await self._batcher.read(
            request.token, [wanted, any_at_all, *lists], alone=request.is_heavy
        )
        if not visible and not await self._is_granted(request):
            raise _InVain("the type is empty or forbidden")
        if [len(each) for each in found] != [len(ids) for _, ids in named]:
            raise _InVain("a filter names an object that is gone or hidden")
        return rows

    async def _is_granted(self, request: _Request) -> bool:
        """For a type with no objects. NetBox tells only of the user's own permissions, not of a group's."""
        asking = partial(self._api.get, "authentication-check", token=request.token)
        try:
            user = json.loads(await self._asking_permissions.run(asking, repr(request.token)))
        except BotError:
            return False
        return any(request.type in each["object_types"] for each in filter(grants_view, user["permissions"]))

    async def _prefers_ipv4(self, request: _Request, endpoint: str, rows: list[Object]) -> bool:
        """NetBox's PREFER_IPV4 shows only in the `primary_ip` that REST gives an object with both kinds."""
        both = next((row for row in rows if row.get("primary_ip4") and row.get("primary_ip6")), None)
        if both is None or "primary_ip" not in request.fields:
            return False
        if (known := self._settings_seen.get("PREFER_IPV4")) is None:
            query = {"id": both["id"], "fields": "primary_ip"}
            match json.loads(await self._api.get(endpoint, query, token=request.token))["results"]:
                case [{"primary_ip": {"address": address}}]:
                    known = self._settings_seen["PREFER_IPV4"] = ":" not in address
                case _:
                    raise NeedsRest("an edit between two requests")
        return known

    async def _confirm(self, request: _Request, checks: list[tuple[ListQuery, int]]) -> None:
        if checks:
            found = await self._batcher.read(request.token, [each for each, _ in checks])
            if [len(rows) for rows in found] != [expected for _, expected in checks]:
                raise _InVain("the token may not view a linked object, or REST rewrites a custom field")

    async def _count(self, request: _Request, endpoint: str, rows: int, limit: int) -> int:
        """Of all matches. A GraphQL list carries no count, but one that has exactly one row left there ends there."""
        if request.offset and not rows:
            raise NeedsRest("an offset past the end")
        seen, key = request.offset + rows, to_json([request.token, request.type, request.params])
        if rows < min(limit, SURELY_WHOLE):
            return seen
        last, asked = self._counts.get(key, (None, 0.0))
        if last and asked >= request.began and rows == limit:  # for another page, while this one was being read
            return last
        guess, asked = seen if rows < limit else last, time.monotonic()
        if guess is None and seen < MOST_COUNTED:
            onward = await self._length(request, seen - 1, MOST_COUNTED)
            if 0 < onward < SURELY_WHOLE:
                return seen - 1 + onward
            guess = seen - 1 + onward if onward < MOST_COUNTED else None
        if not guess or await self._length(request, guess - 1, 2) != 1:
            query = {**request.params, "fields": "id", "limit": 1}
            guess = int(json.loads(await self._api.get(endpoint, query, token=request.token))["count"])
        self._counts[key] = guess, asked
        return guess

    async def _length(self, request: _Request, offset: int, limit: int) -> int:
        (rows,) = await self._batcher.read(request.token, [request.ids(offset, limit)])
        return len(rows)
