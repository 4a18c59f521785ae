"""Turns one checked query into as many requests as NetBox needs for it, and their pages into one true result."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlencode

from orchestration.errors import NetBoxError, Refused, TooManyRows
from orchestration.netbox.schema import Object, ObjectType, Page, Params, Schema

T = TypeVar("T")

URL_BUDGET = 3600  # Gunicorn takes a request line of 4,094 bytes
PAGES_AT_ONCE = 3  # leaves NetBox's workers, and our ten slots, some room for other questions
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

    def ids_only(self) -> "Query":
        return replace(self, fields=sorted({"id", *(key.removeprefix("-") for key in self.order)}))


async def gathered(calls: Iterable[Awaitable[T]], at_once: int = 10) -> list[T]:
    """Results in order. The first failure is raised as itself, and the calls not yet made never are."""
    pending = enumerate(calls)
    results: dict[int, T] = {}

    async def work() -> None:
        for index, call in pending:
            results[index] = await call

    workers = [asyncio.ensure_future(work()) for _ in range(at_once)]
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
    progress: Callable[[str], None]

    async def page(self, query: Query, limit: int, offset: int) -> Page:
        if not all(query.params.values()):
            return Page(0, [])
        key = _awkward_key(query)
        if key is None:
            return await self._slice(query, limit, offset)
        if not (query.order and limit) and self._disjoint(query.type, key):
            pages = await gathered(self.page(part, limit and limit + offset, 0) for part in _parts(query, key))
            objects = [item for page in pages for item in page.objects]
            return Page(sum(page.count for page in pages), objects[offset : offset + limit])
        matches = await self.all(query.ids_only())
        ids = [item["id"] for item in matches[offset : offset + limit]]
        rows = await self.all(replace(query, params={"id": [str(id_) for id_ in ids]}, order=[]))
        by_id = {item["id"]: item for item in rows}
        return Page(len(matches), [by_id[id_] for id_ in ids if id_ in by_id])

    async def all(self, query: Query) -> list[Object]:
        if not all(query.params.values()):
            return []
        key = _awkward_key(query)
        if key is None:
            return await self._walk(query)
        if key.endswith("__n"):
            rest = query.without(key)
            excluded = set(query.params[key])
            if key != "id__n":
                positive = replace(rest, order=[]).ids_only().where(key.removesuffix("__n"), query.params[key])
                excluded = {str(item["id"]) for item in await self.all(positive)}
            return [item for item in await self.all(rest) if str(item["id"]) not in excluded]

        merged: dict[int, Object] = {}

        async def collect(part: Query) -> list[Object]:
            objects = await self.all(part)
            merged.update((item["id"], item) for item in objects)
            if len(merged) > self.most_rows:
                raise TooManyRows(query.type.plural, len(merged), self.most_rows)
            return objects

        parts = await gathered(map(collect, _parts(query, key)), PAGES_AT_ONCE)
        return _sorted(list({item["id"]: item for part in parts for item in part}.values()), query.order)

    async def _slice(self, query: Query, limit: int, offset: int) -> Page:
        first = await self.fetch(query, max(1, min(limit, self.page_size)), offset)
        wanted = max(0, min(limit, first.count - offset))
        if len(first.objects) >= wanted:
            return Page(first.count, first.objects[:wanted])
        if wanted > self.most_rows:
            raise TooManyRows(query.type.plural, wanted, self.most_rows)
        objects, steady = await self._remainder(query, first, offset, wanted)
        if not steady:
            objects = await self._walk_by_id(query, objects if offset == 0 else [])
            return Page(len(objects), objects[offset : offset + limit])
        return Page(first.count, objects)

    async def _walk(self, query: Query) -> list[Object]:
        first = await self.fetch(query, self.page_size, 0)
        if first.count > self.most_rows:
            raise TooManyRows(query.type.plural, first.count, self.most_rows)
        if len(first.objects) >= first.count:
            return first.objects
        objects, steady = await self._remainder(query, first, 0, first.count)
        return objects if steady else await self._walk_by_id(query, objects)

    async def _remainder(self, query: Query, first: Page, offset: int, wanted: int) -> tuple[list[Object], bool]:
        """`wanted` objects from `offset` on, and whether the pages fitted together."""
        size = len(first.objects)  # NetBox's MAX_PAGE_SIZE can be lower than ours
        if not size:
            return [], False
        query = replace(query, cached=query.cached and wanted * len(query.fields) <= MOST_CELLS_CACHED)
        read = size

        async def next_page(start: int) -> Page:
            nonlocal read
            page = await self.fetch(query, min(size, wanted - start), offset + start)
            read += len(page.objects)
            self.progress(f"Read {read:,} of {wanted:,} {query.type.plural}")
            return page

        pages = [first, *await gathered(map(next_page, range(size, wanted, size)), PAGES_AT_ONCE)]
        objects = [item for page in pages for item in page.objects]
        same_count = all(page.count == first.count for page in pages)
        return objects, same_count and len({item["id"] for item in objects}) == wanted

    async def _walk_by_id(self, query: Query, earlier: list[Object]) -> list[Object]:
        """Slower than offsets, but an edit made meanwhile cannot shift a row out of sight."""
        if "id" not in query.type.filters:
            raise NetBoxError(f"The {query.type.plural} changed while I read them. Ask again.")
        step = replace(query, order=["id"], cached=False)
        objects: list[Object] = []
        while True:
            page = await self.fetch(step, self.page_size, 0)
            if len(objects) + page.count > self.most_rows:
                raise TooManyRows(query.type.plural, len(objects) + page.count, self.most_rows)
            if page.count and (not page.objects or (objects and page.objects[0]["id"] <= objects[-1]["id"])):
                raise NetBoxError(f"NetBox's pages of {query.type.plural} do not add up to its count. Ask again.")
            objects += page.objects
            self.progress(f"Read {len(objects):,} {query.type.plural} again, as they were being edited")
            if len(page.objects) >= page.count:
                break
            step = step.where("id__gt", [str(objects[-1]["id"])])
        rank = {item["id"]: index for index, item in enumerate(earlier)}
        return _sorted(sorted(objects, key=lambda item: rank.get(item["id"], len(earlier))), query.order)

    def _disjoint(self, object_type: ObjectType, key: str) -> bool:
        """Whether no object can match two values of this filter, so that counts add up."""
        field = object_type.fields.get(key.removesuffix("_id"))
        related = self.schema.types.get(field.related or "") if field and field.kind == "object" else None
        return key == "id" or (key.endswith("_id") and related is not None and "_depth" not in related.fields)


def _awkward_key(query: Query) -> str | None:
    """A filter whose values do not fit in one request."""
    for key, values in query.params.items():
        if len(values) > 1 and not _takes_many(query.type, key):
            return key
    if _url_length(query) <= URL_BUDGET:
        return None
    return max(query.params, key=lambda key: len(urlencode({key: query.params[key]}, doseq=True)), default=None)


def _takes_many(object_type: ObjectType, key: str) -> bool:
    return (object_type.filters.get(key) or object_type.filters[key.partition("__")[0]]).many


def _url_length(query: Query) -> int:
    return len(urlencode({**query.params, "fields": ",".join(query.fields + query.order)}, doseq=True))


def _parts(query: Query, key: str) -> list[Query]:
    """Queries whose union is `query`."""
    values = query.params[key]
    if len(values) < 2 or key in ("tag", "tag_id") or key.partition("__")[2].startswith("n"):
        raise Refused(f"The filter {key} has more values than NetBox takes in one request. Use fewer.")
    if not _takes_many(query.type, key):
        return [query.where(key, [value]) for value in values]
    # With a second long list there is no room yet: halve this one, and the other is split in its turn.
    room = URL_BUDGET - _url_length(query.without(key))
    if room < URL_BUDGET // 4:
        return [query.where(key, values[: len(values) // 2]), query.where(key, values[len(values) // 2 :])]
    size = max(1, room // (len(key) + 2 + max(len(quote_plus(value)) for value in values)))
    return [query.where(key, values[start : start + size]) for start in range(0, len(values), size)]


def _sorted(objects: list[Object], order: list[str]) -> list[Object]:
    for key in reversed(order):
        name = key.removeprefix("-")
        objects.sort(key=lambda item: _sort_key(name, item.get(name)), reverse=key.startswith("-"))  # noqa: B023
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
