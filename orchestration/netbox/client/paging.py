"""Turns one checked query into as many requests as NetBox needs for it, and their pages into one true result."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, starmap
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlencode

from orchestration.errors import NetBoxError, Refused, TooManyRows
from orchestration.netbox.client.guards import takes_object_types
from orchestration.netbox.schema.custom_fields import text_matches
from orchestration.netbox.schema.types import Object, ObjectType, Page, Params, Schema

T = TypeVar("T")

URL_BUDGET = 3600  # Gunicorn takes a request line of 4,094 bytes
PAGES_AT_ONCE = 3  # of one list; traffic.py allows fewer while other questions want NetBox
_PAGES_AHEAD = 2 * PAGES_AT_ONCE  # so that one slow page does not leave NetBox idle
MOST_CELLS_CACHED = 200_000  # a longer walk would push everything else out of the cache


@dataclass(frozen=True)
class Query:
    type: ObjectType
    params: Params
    fields: list[str]
    order: list[str]
    cached: bool = True

    def where(self, key: str, values: list[str]) -> "Query":
        return replace(self, params={**self.params, key: values})

    def without(self, key: str) -> "Query":
        return replace(self, params={other: values for other, values in self.params.items() if other != key})

    def sent_params(self) -> Params:
        sent = {}
        for key, values in self.params.items():
            spec = self.type.filter_for(key)
            # A loose custom field takes no lookup: its bare name is the substring match.
            sent[key.removesuffix("__ic") if spec.loose else key] = [spec.sent_as.get(each, each) for each in values]
        return sent

    def ids_only(self) -> "Query":
        return replace(self, fields=sorted({"id", *(key.removeprefix("-") for key in self.order)}))


async def gathered(calls: Iterable[Awaitable[T]], at_once: int = 10) -> list[T]:
    """Results in order. The first failure is raised as itself, and the calls not yet made never are."""
    pending = enumerate(calls)
    results: dict[int, T] = {}

    async def work(first: tuple[int, Awaitable[T]]) -> None:
        for index, call in chain([first], pending):
            results[index] = await call

    firsts = list(islice(pending, at_once))
    if len(firsts) < 2 and at_once > 1:  # at most one call in all, which is usual and not worth a task
        return [await call for _, call in firsts]
    workers = [asyncio.ensure_future(work(first)) for first in firsts]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
    return [results[index] for index in range(len(results))]


@dataclass(frozen=True)
class Pager:
    schema: Schema
    fetch: Callable[[Query, int, int], Awaitable[Page]]  # one request: query, limit, offset
    page_size: int
    most_rows: int
    any_tag: bool  # whether the server takes tag__any
    progress: Callable[[str], None]

    async def page(self, query: Query, limit: int, offset: int) -> Page:
        if not all(query.params.values()):
            return Page(0, [])
        key = self._awkward_key(query)
        if key is None:
            if page := await self._slice(query, limit, offset):
                return page
            query = replace(query, cached=False)
        elif not (query.order and limit) and self._disjoint(query.type, key):
            needed = limit + offset if limit else 0  # a count needs no rows
            pages = await gathered(self.page(part, needed, 0) for part in _parts(query, key))
            objects = [item for page in pages for item in page.objects]
            return Page(sum(page.count for page in pages), objects[offset : offset + limit])
        matches = await self.all(query.ids_only())
        ids = [item["id"] for item in matches[offset : offset + limit]]
        rows = await self.all(replace(query, params={"id": [str(id_) for id_ in ids]}, order=[]))
        by_id = {item["id"]: item for item in rows}
        return Page(len(matches), [by_id[id_] for id_ in ids if id_ in by_id])

    async def all(self, query: Query) -> list[Object]:
        objects: list[Object] = []
        async for page, late in self.pages(query):
            objects = in_order(objects + page, query.order) if late else objects + page
        return objects

    async def pages(self, query: Query) -> AsyncIterator[tuple[list[Object], bool]]:
        """Every match once. The flag marks a last page of rows that an edit moved past the walk."""
        if not all(query.params.values()):
            return
        if key := self._awkward_key(query):
            yield await self._combined(query, key), False
            return
        first = await self.fetch(query, self.page_size, 0)
        self._within_limit(query, first.count)
        seen: set[int] = set()
        steady, before = True, first
        async with aclosing(self._onward(query, first, 0, first.count)) as pages:
            async for page in pages:
                steady, before = steady and (page is first or _follows(before, page)), page
                unseen = [item for item in page.objects if item["id"] not in seen]
                seen.update(item["id"] for item in unseen)
                yield unseen, False
        if not steady or len(seen) < first.count:
            missed = [str(id_) for id_ in await self._ids_by_cursor(query) if id_ not in seen]
            if missed and query.params == {"id": missed}:
                raise _inconsistent(query)
            if late := await self.all(replace(query, params={"id": missed}, cached=False)):
                yield late, True

    async def _slice(self, query: Query, limit: int, offset: int) -> Page | None:
        """None if an edit shifted the pages."""
        first = await self.fetch(query, max(1, min(limit, self.page_size)), offset)
        wanted = max(0, min(limit, first.count - offset))
        self._within_limit(query, wanted)
        pages = [page async for page in self._onward(query, first, offset, wanted)]
        objects = list({item["id"]: item for page in pages for item in page.objects}.values())
        steady = all(starmap(_follows, pairwise(pages))) and len(objects) >= wanted
        return Page(first.count, objects[:wanted]) if steady else None

    async def _onward(self, query: Query, first: Page, offset: int, wanted: int) -> AsyncGenerator[Page, None]:
        """`first`, then the later pages in order, read a few ahead. Each begins with the last row of the one before."""
        size = len(first.objects)  # NetBox's MAX_PAGE_SIZE can be lower than ours
        query = replace(query, cached=query.cached and wanted * len(query.fields) <= MOST_CELLS_CACHED)
        slots = asyncio.Semaphore(PAGES_AT_ONCE)

        async def fetch_from(start: int) -> Page:
            async with slots:
                return await self.fetch(query, min(size, wanted - start), offset + start)

        starts = range(size - 1, wanted - 1, size - 1) if size > 1 else ()
        fetches = (asyncio.create_task(fetch_from(start)) for start in starts)
        ahead = deque(islice(fetches, _PAGES_AHEAD))
        read = size
        try:
            yield first
            while ahead:
                self.progress(f"Read {read:,} of {wanted:,} {query.type.plural}")
                page = await ahead.popleft()
                ahead.extend(islice(fetches, 1))
                read += len(page.objects) - 1
                yield page
        finally:
            for fetch in ahead:
                fetch.cancel()
            await asyncio.gather(*ahead, return_exceptions=True)

    async def _ids_by_cursor(self, query: Query) -> list[int]:
        """Slower than offsets, but an edit made meanwhile cannot shift a row out of sight."""
        if "id" not in query.type.filters:
            raise _inconsistent(query)
        step = replace(query, fields=["id"], order=["id"], cached=False)
        ids: list[int] = []
        while True:
            page = await self.fetch(step, self.page_size, 0)
            self._within_limit(query, len(ids) + page.count)
            if page.count and (not page.objects or (ids and page.objects[0]["id"] <= ids[-1])):
                raise _inconsistent(query)
            ids += (item["id"] for item in page.objects)
            if len(page.objects) >= page.count:
                return ids
            step = step.where("id__gt", [str(ids[-1])])

    async def _combined(self, query: Query, key: str) -> list[Object]:
        """The matches of a query that NetBox cannot take in one piece, because of the filter `key`."""
        name, _, lookup = key.partition("__")
        values, rest = query.params[key], query.without(key)
        if _needs_comparing(query.type, key):
            if lookup in ("", "ie", "isw", "iew") and "null" not in values and f"{name}__ic" not in rest.params:
                rest = rest.where(f"{name}__ic", values)
            candidates = await self.all(replace(rest, fields=sorted({*query.fields, "custom_fields"})))
            return [item for item in candidates if text_matches(item["custom_fields"].get(name[3:]), lookup, values)]
        if lookup.startswith("n"):
            excluded = set(values)
            if key != "id__n":
                positive = f"{name}__{lookup[1:]}".removesuffix("__")
                matches = await self.all(replace(rest, order=[]).ids_only().where(positive, values))
                excluded = {str(item["id"]) for item in matches}
            return [item for item in await self.all(rest) if str(item["id"]) not in excluded]

        found: set[int] = set()

        async def collect(part: Query) -> list[Object]:
            objects = await self.all(part)
            found.update(item["id"] for item in objects)
            self._within_limit(query, len(found))
            return objects

        parts = await gathered(map(collect, _parts(query, key)), PAGES_AT_ONCE)
        return in_order(list({item["id"]: item for part in parts for item in part}.values()), query.order)

    def _within_limit(self, query: Query, count: int) -> None:
        if count > self.most_rows:
            raise TooManyRows(query.type.plural, count, self.most_rows)

    def _awkward_key(self, query: Query) -> str | None:
        """A filter that one request cannot express."""
        for key in query.params:
            if not expressible(query, key) or (key.endswith("__any") and not self.any_tag):
                return key
        if url_length(query) <= URL_BUDGET:
            return None
        return max(query.params, key=lambda key: len(urlencode({key: query.params[key]}, doseq=True)), default=None)

    def _disjoint(self, object_type: ObjectType, key: str) -> bool:
        """Whether no object can match two values of this filter, so that counts add up."""
        field = object_type.fields.get(key.removesuffix("_id"))
        related = self.schema.types.get(field.related or "") if field and field.kind == "object" else None
        return key == "id" or (key.endswith("_id") and related is not None and "_depth" not in related.fields)


def expressible(query: Query, key: str) -> bool:
    """Whether NetBox reads this filter's values as they are meant."""
    if key.endswith("__n") and takes_object_types(query.type, key):
        return False  # NetBox offers this lookup, but does not negate it
    if _is_unsound(query.type, key):
        return False
    if len(query.params[key]) > 1 and not query.type.filter_for(key).many:
        return False
    return not _needs_comparing(query.type, key)


def _needs_comparing(object_type: ObjectType, key: str) -> bool:
    """NetBox matches a loose custom field by any part of its text, so other lookups are applied here."""
    is_loose = object_type.filter_for(key).loose and not key.endswith("__ic")
    return is_loose or (key.endswith("__empty") and _is_unsound(object_type, key))


def _is_unsound(object_type: ObjectType, key: str) -> bool:
    return key.partition("__")[2] in object_type.filter_for(key).unsound


def _follows(before: Page, page: Page) -> bool:
    """Whether no row fell between two pages. The count alone would miss one deletion together with one addition."""
    ends = [item["id"] for item in (*before.objects[-1:], *page.objects[:1])]
    return page.count == before.count and len(ends) == 2 and ends[0] == ends[1]


def _inconsistent(query: Query) -> NetBoxError:
    return NetBoxError(f"NetBox's pages of {query.type.plural} do not add up to its own count. Ask again.")


def url_length(query: Query) -> int:
    return len(urlencode({**query.params, "fields": ",".join(query.fields + query.order)}, doseq=True))


def _parts(query: Query, key: str) -> list[Query]:
    """Queries whose union is `query`."""
    values = query.params[key]
    if key.endswith("__any"):
        name = key.removesuffix("__any")
        return [query.without(key).where(name, [*query.params.get(name, []), value]) for value in values]
    if len(values) < 2 or key in ("tag", "tag_id"):
        raise Refused(f"The filter {key} has more values than NetBox takes in one request. Use fewer.")
    if not query.type.filter_for(key).many:
        return [query.where(key, [value]) for value in values]
    # With a second long list there is no room yet: halve this one, and the other is split in its turn.
    room = URL_BUDGET - url_length(query.without(key))
    if room < URL_BUDGET // 4:
        return [query.where(key, values[: len(values) // 2]), query.where(key, values[len(values) // 2 :])]
    size = max(1, room // (len(key) + 2 + max(len(quote_plus(value)) for value in values)))
    return [query.where(key, values[start : start + size]) for start in range(0, len(values), size)]


def in_order(objects: list[Object], order: list[str]) -> list[Object]:
    for key in reversed(order):
        name = key.removeprefix("-")
        objects.sort(key=lambda item: _sort_key(name, item.get(name)), reverse=key.startswith("-"))
    return objects


def _sort_key(name: str, value: Any) -> tuple[Any, ...]:
    """As PostgreSQL sorts for NetBox: nulls last, and numbers inside text by their size."""
    if isinstance(value, dict):
        value = value.get("value", value.get("display"))
    if value is None:
        return (2,)
    if isinstance(value, int | float):
        return (0, value)
    if name in ("created", "last_updated", "time"):
        return (1, [value.removesuffix("Z")])
    return (1, [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(value).lower()))])
