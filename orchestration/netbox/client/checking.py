"""Reads a plugin's objects. A plugin can list a filter and ignore it, so filters only spare work, and rows decide."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace

from orchestration.errors import Forbidden, Refused, TooManyRows
from orchestration.netbox.client.paging import URL_BUDGET, Pager, Query, in_order, url_length
from orchestration.netbox.client.row_tests import fields_behind, passes
from orchestration.netbox.schema.types import FilterSpec, Object, ObjectType, Page, Params

MOST_CHECKED = 20_000
_PARTS_OF_TEXT = ("", "ie", "ic", "isw", "iew")
_NARROWING = (*_PARTS_OF_TEXT, "gt", "gte", "lt", "lte")


class Unchecked(Refused):
    """There are too many rows to check."""


@dataclass(frozen=True)
class CheckingPager:
    """Stands in for a `Pager`."""

    pager: Pager
    most: int = MOST_CHECKED

    async def page(self, query: Query, limit: int, offset: int) -> Page:
        if not query.params and not query.order:
            page = await self.pager.page(_as_sent(query), limit, offset)
            return Page(page.count, _shown(query, await self._completed(query, page.objects)))
        objects = await self.all(query)
        return Page(len(objects), objects[offset : offset + limit])

    async def pages(self, query: Query) -> AsyncIterator[tuple[list[Object], bool]]:
        yield await self.all(query), False

    async def all(self, query: Query) -> list[Object]:
        if not all(query.params.values()):
            return []
        tested = [name for key in query.params for name in fields_behind(query.type, key)]
        wider = replace(query, fields=sorted({*query.fields, *tested}))
        is_limited = bool(query.params) and self.most < self.pager.most_rows
        try:
            rows = await (replace(self.pager, most_rows=self.most) if is_limited else self.pager).all(_as_sent(wider))
        except TooManyRows as error:
            if not is_limited:
                raise
            raise Unchecked(
                f"I can't tell: a plugin's filter can be ignored, so I check its rows, and this needs {error.count:,} "
                f"{query.type.plural} where my limit is {self.most:,}. Narrow it down."
            ) from error
        rows = await self._completed(wider, rows)
        if lacking := [name for name in tested if any(name not in row for row in rows)]:
            raise Refused(f"I can't tell: the plugin leaves “{lacking[0]}” out of its {query.type.plural}.")
        kept = [row for row in rows if all(passes(query.type, row, *each) for each in query.params.items())]
        return _shown(query, in_order(kept, query.order))

    async def _completed(self, query: Query, rows: list[Object]) -> list[Object]:
        """`rows` with the fields that stand for one type of a generic link."""
        assert query.type.plugin
        for name in query.type.plugin.narrowed.keys() & set(query.fields):
            stem, spec = query.type.plugin.narrowed[name], query.type.fields[name]
            target = self.pager.schema.types.get(spec.related or "")
            linked = await self._linked(target, stem, rows) if target else [[] for _ in rows]
            values = linked if spec.kind == "objects" else [next(iter(each), None) for each in linked]
            rows = [row | {name: value} for row, value in zip(rows, values, strict=True)]
        return rows

    async def _linked(self, target: ObjectType, stem: str, rows: list[Object]) -> list[list[Object]]:
        ids = [_ids_linked(target, stem, row) for row in rows]
        wanted = {"id": sorted({str(number) for each in ids for number in each})}
        query = Query(target, wanted, [name for name in ("display", "id", "name") if name in target.fields], [])
        named = {}
        with suppress(Forbidden):  # the link still holds, and shows as a number
            named = {item["id"]: item for item in await (self if target.plugin else self.pager).all(query)}
        return [[named.get(n, {"id": n, "url": f"/api/{target.endpoint}/{n}/"}) for n in each] for each in ids]


def _ids_linked(target: ObjectType, stem: str, row: Object) -> list[int]:
    if f"{stem}_type" in row:
        return [row[f"{stem}_id"]] if row[f"{stem}_type"] == target.name else []
    nested = row[stem] if isinstance(row[stem], list) else filter(None, [row[stem]])
    return [each["id"] for each in nested if each.get("_content_type") == target.name]


def _shown(query: Query, rows: list[Object]) -> list[Object]:
    """Just the fields that were asked for: a plugin may send others, and leave out those that it has no value for."""
    return [{name: row.get(name) for name in ("url", *query.fields)} for row in rows]


def _as_sent(query: Query) -> Query:
    """A query in the plugin's own terms that finds all of `query`'s matches, and perhaps more."""
    plugin, known = query.type.plugin, query.type.fields
    assert plugin
    stems = {plugin.narrowed[name] for name in query.fields if name in plugin.narrowed}
    behind = {name for stem in stems for name in (stem, f"{stem}_type", f"{stem}_id") if name in known}
    fields = sorted({*query.fields, *behind} - plugin.narrowed.keys())
    sent = Query(replace(query.type, filters=plugin.listed), {}, fields, [], query.cached)
    for key, values in query.params.items():
        wider = replace(sent, params=sent.params | _narrowing(query.type, plugin.listed, key, values))
        sent = wider if url_length(wider) <= URL_BUDGET or key == "id" else sent
    return sent


def _narrowing(object_type: ObjectType, listed: dict[str, FilterSpec], key: str, values: list[str]) -> Params:
    """Negations and tests for absence are never sent: where a plugin gets those wrong, it drops rows that match."""
    name, _, lookup = key.partition("__")
    spec = listed.get(name)
    if spec is None or lookup not in _NARROWING or "null" in values or (len(values) > 1 and not spec.many):
        return {}
    if spec.kind == "number" and not all(value.isdecimal() for value in values):
        return {}
    if not spec.loose and (not lookup or lookup in spec.lookups):
        return {key: values}
    is_text = object_type.filter_for(key).kind == "text" and lookup in _PARTS_OF_TEXT
    return {f"{name}__ic": values} if is_text and "ic" in spec.lookups else {}
