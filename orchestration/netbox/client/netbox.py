"""NetBox as one turn sees it. Every call is checked, then goes through MCP."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any
from urllib.parse import urlencode

from orchestration.errors import Forbidden, NotFound, Refused
from orchestration.netbox.cache.changelog import ChangeLog
from orchestration.netbox.cache.freshness import Freshness
from orchestration.netbox.cache.staleness import Provenance
from orchestration.netbox.client.checking import CheckingPager
from orchestration.netbox.client.gaps import Gaps
from orchestration.netbox.client.guards import check_fields, check_order, check_params, check_type
from orchestration.netbox.client.paging import URL_BUDGET, Pager, Query, expressible
from orchestration.netbox.client.token_session import TokenSession
from orchestration.netbox.client.traffic import Lane
from orchestration.netbox.client.urls import OBJECT_URL
from orchestration.netbox.schema.types import CHOICE_SET, Object, Page, Params


class NetBox:
    def __init__(
        self, session: TokenSession, lane: Lane, progress: Callable[[str], None] | None = None, fresh: bool = False
    ) -> None:
        self.schema = session.schema
        self.unread_definitions = session.unread_definitions
        self.scope = session.scope
        self.web_root = session.web_root
        self.progress: Callable[[str], None] = progress or (lambda _: None)
        self.fresh = fresh
        self.lane = lane
        self.calls = 0
        self.cache_hits = 0
        self.age_seconds: float | None = None
        self.gaps = Gaps()
        self._session = session
        self._remembered: dict[tuple[str, str], Object] = {}
        self._pager = session.pager(self._fetch, lambda text: self.progress(text))

    async def page(
        self,
        type: str,
        params: Params,
        *,
        fields: Iterable[str],
        order: Sequence[str] = (),
        limit: int = 50,
        offset: int = 0,
    ) -> Page:
        if limit < 0 or offset < 0:
            raise Refused("A limit or an offset cannot be negative.")
        return await self._pager_for(type).page(self._query(type, params, fields, order), limit, offset)

    async def count(self, type: str, params: Params) -> int:
        return (await self.page(type, params, fields=(), limit=0)).count

    async def all(
        self, type: str, params: Params, *, fields: Iterable[str], order: Sequence[str] = (), fresh: bool = False
    ) -> list[Object]:
        """Every match, or `TooManyRows`. Never a part."""
        return await self._pager_for(type).all(self._query(type, params, fields, order, cached=not fresh))

    async def few(self, type: str, params: Params, *, fields: Iterable[str], most: int) -> list[Object]:
        """`all` of a plugin's type, unless more than `most` rows would have to be checked."""
        return await CheckingPager(self._pager, most).all(self._query(type, params, fields, ()))

    async def pages(
        self, type: str, params: Params, *, fields: Iterable[str], order: Sequence[str] = ()
    ) -> AsyncIterator[list[Object]]:
        """What `all` returns, a page at a time. Rows that an edit moved during the walk come last."""
        async for objects, _ in self._pager_for(type).pages(self._query(type, params, fields, order)):
            yield objects

    async def get(self, type: str, id: int, *, fields: Iterable[str] = ()) -> Object:
        """No `fields` means all of them."""
        object_type = check_type(self.schema, type)
        fields = list(fields) or object_type.fields
        if "id" in object_type.filters:
            found = (await self.page(type, {"id": [str(id)]}, fields=fields, limit=1)).objects
        else:
            found = [item for item in await self.all(type, {}, fields=fields) if item["id"] == id]
        if not found:
            raise NotFound(f"NetBox has no {object_type.singular} with id {id}, or this token cannot see it.")
        return found[0]

    async def trace(self, type: str, id: int) -> list[Any]:
        """NetBox's `trace/`, or `paths/` for panel ports and circuit terminations."""
        object_type = check_type(self.schema, type)
        if "link_peers" not in object_type.fields and type != "circuits.virtualcircuittermination":
            raise Refused(f"NetBox traces ports, power feeds and circuit terminations, not {object_type.plural}.")
        self._require("netbox_trace", "trace cables")
        arguments = {"object_type": type, "object_id": id}
        provenance = Provenance(object_type, ["link_peers"], [])
        return list(await self._read(provenance, ["trace", id], lambda: self._session.call("netbox_trace", arguments)))

    async def status(self) -> Object:
        self._require("netbox_get_status", "report NetBox's version and health")
        self.calls += 1
        return dict(await self._session.call("netbox_get_status", {}))

    async def sees_all(self, type: str) -> bool:
        """True only if the token is known to view every object of the type."""
        visibility = self._session.visibility
        if type in visibility.all_or_none - visibility.whole:
            try:
                await self.count(type, {"id": ["0"]})
            except Forbidden:
                return False
        return type in visibility.all_or_none

    async def depends_on(self, type: str) -> None:
        """Note that the headline holds only if the token sees every object of the type."""
        self.gaps.decisive.add(type)
        if not await self.sees_all(type):
            self.gaps.doubted.add(type)

    def looked_among(self, type: str) -> None:
        """Note a search of a type that the token may read, though perhaps not in full."""
        if type not in self._session.visibility.all_or_none:
            self.gaps.doubted.add(type)

    def needs_definitions(self, type: str) -> None:
        """Note that the answer draws on custom fields or their choice sets. The schema has none that are forbidden."""
        if type in self.unread_definitions:
            self.gaps.refuse(type)

    @property
    def rights(self) -> str:
        """A digest of all that NetBox shows the token of permissions."""
        return self._session.rights.hex()

    def remember(self, type: str, objects: Iterable[Object]) -> None:
        """For the rest of the turn, reading one of these by its id costs no request if it has the fields."""
        for item in objects:
            key = type, str(item["id"])
            self._remembered[key] = self._remembered.get(key, {}) | item

    def aside(self) -> "NetBox":
        """The same token's NetBox, for reads whose age, progress and gaps are not the answer's."""
        return NetBox(self._session, self.lane.aside())

    @property
    def changes(self) -> ChangeLog:
        return self._session.log

    @property
    def freshness(self) -> Freshness:
        return self._session.freshness

    def type_of(self, nested: Object) -> str | None:
        match = OBJECT_URL.search(str(nested.get("url", "")))
        return self._session.types_by_endpoint.get(match[1]) if match else None

    def link(self, type: str, id: int) -> str | None:
        listing = self._listing(type)
        return listing and f"{listing}{id}/"

    def list_link(self, type: str, params: Params) -> str | None:
        """None when NetBox's web page would not show the same objects."""
        if not (listing := self._listing(type)) or (params and self.schema.types[type].plugin):
            return None
        try:
            query = self._query(type, params, (), ())
        except Refused:
            return None
        search = urlencode(query.sent_params(), doseq=True)
        is_expressible = all(values and expressible(query, key) for key, values in query.params.items())
        if len(search) > URL_BUDGET or not is_expressible:
            return None
        if not self._session.any_tag and any(key.endswith("__any") for key in params):
            return None
        return f"{listing}{'?' if search else ''}{search}"

    def _listing(self, type: str) -> str | None:
        if not self.web_root or type not in self.schema.types:
            return None
        object_type = self.schema.types[type]
        path = object_type.plugin.page if object_type.plugin else object_type.endpoint
        return f"{self.web_root}/{path.replace('/object-changes', '/changelog')}/"

    def _pager_for(self, type: str) -> Pager | CheckingPager:
        return CheckingPager(self._pager) if check_type(self.schema, type).plugin else self._pager

    def _query(
        self, type: str, params: Params, fields: Iterable[str], order: Sequence[str], cached: bool = True
    ) -> Query:
        object_type = check_type(self.schema, type)
        order = check_order(object_type, order)
        # NetBox fails when it sorts by a count that is not among the fields.
        fields = check_fields(object_type, [*fields, *(key.removeprefix("-") for key in order)])
        return Query(object_type, check_params(self.schema, object_type, params), fields, order, cached)

    async def _fetch(self, query: Query, limit: int, offset: int) -> Page:
        if not offset and (item := self._recalled(query)):
            return Page(1, [item])
        params = {key: sorted(values) for key, values in query.params.items()}
        provenance = Provenance(query.type, query.fields, [*params, *query.order])
        page = await self._read(
            provenance,
            [params, query.order, limit, offset, self.web_root] if query.cached else None,
            lambda: self._session.objects(query, limit, offset),
        )
        if any(key.startswith("cf_") and query.type.filter_for(key).kind == "choice" for key in params):
            self.needs_definitions(CHOICE_SET)  # NetBox finds nothing for a choice's label, and does not complain
        if "id" not in params or page["count"] < len(set(params["id"])):  # else all that was asked for is here
            self.looked_among(query.type.name)
        await self.lane.received(len(page["results"]))
        return Page(page["count"], page["results"])

    def _recalled(self, query: Query) -> Object | None:
        if self.fresh or not query.cached or list(query.params) != ["id"] or len(query.params["id"]) != 1:
            return None
        item, wanted = self._remembered.get((query.type.name, query.params["id"][0]), {}), ["url", *query.fields]
        return {name: item[name] for name in wanted} if item.keys() >= set(wanted) else None

    async def _read(self, provenance: Provenance, request: list[Any] | None, load: Callable[[], Awaitable[Any]]) -> Any:
        """`request` tells this call from others with the same provenance; None keeps it out of the cache."""
        object_type = provenance.type

        async def counted() -> Any:
            self.calls += 1
            return await load()

        try:
            # Around the cache too, so that no turn joins a request that is still waiting in another's lane.
            async with self.lane.reading():
                if request is None:
                    return await counted()
                data, age = await self._session.cached(provenance, request, counted, fresh=self.fresh)
        except Forbidden as error:
            # The official server reports a bad token and a missing permission alike.
            doubt = (
                " If all types are denied, check the MCP server's own token." if self._session.tools.external else ""
            )
            refusal = Forbidden(
                f"The NetBox token may not view {object_type.plural}. "
                f"Ask a NetBox admin for the view permission on {object_type.name}.{doubt}"
            )
            self.gaps.refusals.append((object_type.name, refusal))
            raise refusal from error
        if age is not None:
            self.cache_hits += 1
            self.age_seconds = max(age, self.age_seconds or 0)
        return data

    def _require(self, tool: str, purpose: str) -> None:
        if tool not in self._session.tools.names:
            raise Refused(f"The external MCP server cannot {purpose}. The bot's built-in server can.")
