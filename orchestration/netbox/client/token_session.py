"""NetBox as one token sees it: its schema, its permissions and what has changed. Outlives a turn."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import structlog
from pydantic import SecretStr
from pydantic_core import from_json, to_json

from orchestration.errors import BotError, Forbidden, NotFound, Refused
from orchestration.netbox.cache.changelog import ChangeLog
from orchestration.netbox.cache.freshness import PERMISSION_SECONDS, Freshness
from orchestration.netbox.cache.results import Cache, CachedResult
from orchestration.netbox.cache.staleness import Dependencies, Provenance
from orchestration.netbox.cache.visibility import Rights, Visibility, deduce_visibility
from orchestration.netbox.client.guards import check_params
from orchestration.netbox.client.paging import Pager, Query
from orchestration.netbox.client.probes import FilterProbes
from orchestration.netbox.client.tool_calls import Capabilities, Tools
from orchestration.netbox.client.urls import rebase_nested
from orchestration.netbox.schema import custom_objects
from orchestration.netbox.schema.custom_fields import with_custom_fields
from orchestration.netbox.schema.plugins import with_plugin_types
from orchestration.netbox.schema.redaction import keep_to_the_api
from orchestration.netbox.schema.types import (
    CHANGES,
    CHOICE_SET,
    CUSTOM_FIELD,
    Object,
    ObjectType,
    Page,
    Params,
    Schema,
)
from orchestration.netbox.schema.versions.fields import fields_to_send, modernise
from orchestration.netbox.schema.versions.schemas import OBJECT_TYPES, needs_type_ids, with_sound_filters
from orchestration.settings import Settings
from orchestration.single_flight import SingleFlight

log = structlog.get_logger()

POLL_SECONDS = 2.5
ACTIVE_SECONDS = 300  # polling stops this long after a token's last use
SCHEMA_SECONDS = 120
RIGHTS_SECONDS = 30  # between looks at permissions and custom fields, while the token is in use
MOST_DEFINITIONS = 100_000
_DEFINITIONS = {
    CUSTOM_FIELD: [
        "name",
        "label",
        "type",
        "object_types",
        "related_object_type",
        "choice_set",
        "filter_logic",
    ],
    CHOICE_SET: ["base_choices", "extra_choices"],
    "users.objectpermission": ["enabled", "actions", "object_types", "constraints", "users", "groups"],
    custom_objects.DEFINITIONS: custom_objects.DEFINITION_FIELDS,
}
_REDEFINING = {*_DEFINITIONS, custom_objects.FIELD_DEFINITIONS}


class TokenSession:
    schema: Schema
    types_by_endpoint: dict[str, str]
    any_tag: bool
    unread_definitions: set[str]  # custom fields and their choice sets, if the token may not read them
    freshness: Freshness
    _offered: Capabilities
    _capabilities: Capabilities
    _dependencies: Dependencies

    def __init__(self, settings: Settings, tools: Tools, cache: Cache, token: SecretStr | None, scope: str) -> None:
        self.tools = tools
        self.scope = scope
        self.web_root = settings.public_url or settings.netbox_url
        self.used = self._polling_asked = time.monotonic()
        self._most_rows = settings.export_rows
        self._cache = cache
        self._token = token
        self.log = ChangeLog(self._newest_changes)
        self._probes = FilterProbes(self._count)
        self.visibility = Visibility()
        self._schema_sources: list[Any] = []
        self._object_types: list[Object] | None = None
        self.rights = b""
        self._discovered = self._refreshed = float("-inf")
        self._refreshed_at_change = -1
        self._refresh_lock = asyncio.Lock()
        self._background = SingleFlight[None]()

    async def wake(self, *, polling: bool = True) -> None:
        """Load what a turn needs at first or after a pause, and keep it current for as long as turns keep coming.

        Work that comes round all day, such as a watch's, goes without `polling`, which would then never stop.
        """
        self.used = time.monotonic()
        if self.used - self._refreshed > PERMISSION_SECONDS:
            # A turn that runs out of time leaves the schema's download running for the next one.
            await self._background.run(self._refresh_if_due, "refresh")
        if polling:
            self._polling_asked = self.used
            self._background.start(self._poll, "poll")
        elif self.used - self._discovered > SCHEMA_SECONDS:
            self._background.start(self._discover, "discover")

    async def close(self) -> None:
        await self._background.close()
        await self.log.close()

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        return await self.tools.call(tool, arguments, self._token)

    def pager(self, fetch: Callable[[Query, int, int], Awaitable[Page]], progress: Callable[[str], None]) -> Pager:
        return Pager(self.schema, fetch, self.tools.page_size, self._most_rows, self.any_tag, progress)

    async def objects(self, query: Query, limit: int, offset: int) -> Any:
        """One page from NetBox, in the shape of 4.7."""
        if custom := {key: values for key, values in query.params.items() if key.startswith("cf_")}:
            # NetBox would ignore the filter of a custom field that has just been deleted.
            await self.log.catch_up()
            await self._refresh_if_due()
            check_params(self.schema, self.schema.types[query.type.name], custom)
        fields = fields_to_send(self.schema.version, query.type, query.fields)
        if "primary_ip" in fields:  # alone, it costs NetBox a query for each object: four times as long
            fields = sorted({*fields, "primary_ip4", "primary_ip6"})
        try:
            if self._capabilities.unverified:
                await self._probes.check(query)
            page = await self._list(query.type.name, query.sent_params(), fields, limit, offset, query.order)
        except NotFound as error:
            raise Refused(f"This NetBox does not serve {query.type.plural}. It may be too old for them.") from error
        modernise(self.schema.version, query.type, query.fields, page["results"])
        root = self.web_root or ""
        for item in page["results"]:
            item["url"] = f"{root}/api/{query.type.endpoint}/{item['id']}/"
            rebase_nested(item, root)
            if query.type.name == CHANGES:
                keep_to_the_api(self.schema, item)
        return page

    async def cached(
        self, provenance: Provenance, request: list[Any], load: Callable[[], Awaitable[Any]], *, fresh: bool
    ) -> tuple[Any, float | None]:
        """A result, and its age if it came from the cache. Only a hit waits for a look at the change log."""
        digest = hashlib.sha256(to_json([provenance.type.name, provenance.fields, request])).hexdigest()
        key = f"{self.scope}:{digest[:32]}"

        async def read() -> CachedResult:
            entry = CachedResult(self.log.now(), to_json(await load()))
            self._cache.put(key, entry, self.freshness.lifetime(provenance.type.name))
            return entry

        entry = None if fresh else await self._cache.get(key)
        if entry and await self.freshness.still_true(entry.as_of, provenance, entry.body):
            return from_json(entry.body), entry.as_of.age
        entry = await read() if fresh else await self._cache.once(key, read)
        return from_json(entry.body), None

    async def _poll(self) -> None:
        structlog.contextvars.clear_contextvars()  # it serves all turns, not the one that started it
        while time.monotonic() - self._polling_asked < ACTIVE_SECONDS:
            try:
                await self.log.catch_up(within=POLL_SECONDS)
                await self._refresh_if_due()
                if time.monotonic() - self._discovered > SCHEMA_SECONDS:
                    await self._discover()
            except BotError as error:
                log.debug("netbox_poll_failed", error=str(error))
            await asyncio.sleep(POLL_SECONDS)

    async def _refresh_if_due(self) -> None:
        async with self._refresh_lock:
            since = self._refreshed_at_change
            redefined = self.log.floor > since or any(
                change.id > since and change.type in _REDEFINING for change in self.log.changes
            )
            if (redefined and self.log.readable) or time.monotonic() - self._refreshed > RIGHTS_SECONDS:
                await self._refresh()

    async def _discover(self) -> None:
        """What the server offers. The next refresh takes it up."""
        self._offered = await self.tools.capabilities(self._token)
        self._discovered = time.monotonic()

    async def _refresh(self) -> None:
        if not self._schema_sources:
            await self._discover()
        started, capabilities = time.monotonic(), self._offered
        self.log.readable = True  # the permission may have been granted since
        await self.log.catch_up()
        change = self.log.newest
        own, custom_fields, choice_sets, everyone, custom_types = await asyncio.gather(
            self._own_permissions(), *(self._definitions(capabilities.schema, *each) for each in _DEFINITIONS.items())
        )
        if needs_type_ids(capabilities.schema) and not (self._object_types and capabilities is self._capabilities):
            self._object_types = await self._definitions(capabilities.schema, OBJECT_TYPES, ["app_label", "model"])
        rights = Rights(own.get("results", []), own.get("groups", []), everyone)
        await self._doubt_what_other_rights_read(rights.digest)
        self._capabilities = capabilities
        # The same Schema object is kept while nothing changes, so that what others derive from it stays valid.
        if (
            sources := [capabilities, custom_fields, choice_sets, custom_types, self._object_types]
        ) != self._schema_sources:
            schema = custom_objects.with_custom_objects(capabilities.schema, custom_types or [], choice_sets or [])
            schema = with_custom_fields(schema, custom_fields or [], choice_sets or [])
            self.schema = with_plugin_types(with_sound_filters(schema, self._object_types or []))
            self.types_by_endpoint = {path: name for name, each in self.schema.types.items() for path in each.routes}
            self.any_tag = capabilities.any_tag
            self._dependencies = Dependencies(self.schema)
            self._schema_sources = sources
        read = {CUSTOM_FIELD: custom_fields, CHOICE_SET: choice_sets}
        self.unread_definitions = {name for name in read if read[name] is None and name in self.schema.types}
        self.visibility = deduce_visibility(self.schema, rights)
        self.freshness = Freshness(self.log, self._dependencies, self.visibility)
        self._refreshed, self._refreshed_at_change = started, change

    async def _doubt_what_other_rights_read(self, digest: bytes) -> None:
        since = await self._cache.rights_held_since(self.scope, digest)
        if since is not None:
            self.log.doubt_before(since)
        if digest != self.rights and (self.rights or since is None):
            self.log.doubt_before(time.time())
        self.rights = digest

    async def _own_permissions(self) -> Any:
        if "netbox_get_permissions" in self.tools.names:
            with suppress(Forbidden, NotFound):
                return await self.call("netbox_get_permissions", {})
        return {}

    async def _definitions(self, schema: Schema, type: str, fields: list[str]) -> list[Object] | None:
        """All objects of a type that describes NetBox itself, or None if the token may not list them."""

        async def fetch(query: Query, limit: int, offset: int) -> Page:
            page = await self._list(type, query.params, query.fields, limit, offset, query.order)
            return Page(page["count"], page["results"])

        if type in schema.types:
            pager = Pager(schema, fetch, self.tools.page_size, MOST_DEFINITIONS, False, lambda _: None)
            with suppress(Forbidden, NotFound, Refused):
                return await pager.all(Query(schema.types[type], {}, ["id", *fields], ["id"]))
        return None

    async def _newest_changes(self, params: Params, fields: list[str], limit: int) -> Any:
        return await self._list(CHANGES, params, fields, min(limit, self.tools.page_size), 0, ["-id"])

    async def _count(self, object_type: ObjectType, params: Params) -> int:
        return int((await self._list(object_type.name, params, ["id"], 1, 0, []))["count"])

    async def _list(
        self, type: str, params: Params, fields: list[str], limit: int, offset: int, order: list[str]
    ) -> Any:
        arguments = {"object_type": type, "filters": params, "fields": fields, "limit": limit, "offset": offset}
        return await self.call("netbox_get_objects", {**arguments, "ordering": ",".join(order) or None})
