"""Reading for a report that counts what is free or missing, where a hidden object would change the answer."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence

from orchestration.errors import Forbidden, NotFound, Refused, TooManyRows
from orchestration.names.entries import entry_fields
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import full_label
from orchestration.objects.selection import Selection
from orchestration.steps import Ref
from orchestration.text.wording import listed


class Reader:
    """Tells the turn's gaps which types decide the headline, and which add only a detail."""

    def __init__(self, netbox: NetBox, *, fresh: bool = False) -> None:
        self.netbox = netbox
        self._fresh = fresh

    async def lookup(self, object_type: str, params: Params, *fields: str) -> list[Object]:
        """Objects that describe the answer. Fields that this version of NetBox lacks are left out."""
        known = [name for name in fields if name in self.netbox.schema.types[object_type].fields]
        return await self.netbox.all(object_type, params, fields=known, fresh=self._fresh)

    async def every(self, object_type: str, params: Params, *fields: str) -> list[Object]:
        """Objects that the answer needs all of."""
        if not all(params.values()):  # matches nothing, whatever the token
            return []
        objects, _ = await asyncio.gather(
            self.lookup(object_type, params, *fields), self.netbox.depends_on(object_type)
        )
        return objects

    async def optional(self, object_type: str, params: Params, *fields: str) -> list[Object]:
        """As `every`, but a type that the token may not read gives a note in place of an error."""
        try:
            return await self.every(object_type, params, *fields)
        except Forbidden:
            return []

    async def extra(self, object_type: str, params: Params, *fields: str) -> list[Object]:
        """As `lookup`, for a detail that the answer holds without."""
        try:
            return await self.lookup(object_type, params, *fields)
        except Forbidden:
            return []

    async def subjects(self, selections: Sequence[Selection], *fields: str) -> list[Object]:
        """The objects of selections of one type, each once."""
        found = await gathered(self._selected(selection, *fields) for selection in selections)
        return list({item["id"]: item for items in found for item in items}.values())

    async def refs(self, selections: Sequence[Selection], object_type: str | None = None) -> list[Ref]:
        """The selected objects, each once; with `object_type`, only those of that type.

        Raises NotFound if there are such selections and they match nothing.
        """
        wanted = [selection for selection in selections if object_type in (None, selection.type)]
        found = await gathered(map(self._selected_refs, wanted))
        targets = list(dict.fromkeys(target for own in found for target in own))
        if wanted and not targets:
            raise none_match(self.netbox, wanted)
        return targets

    async def _selected(self, selection: Selection, *fields: str) -> list[Object]:
        # A hidden object could match a filter, but cannot be one of those that were named.
        read = self.lookup if selection.refs else self.every
        return await read(selection.type, selection.params, *fields)

    async def _selected_refs(self, selection: Selection) -> list[Ref]:
        if selection.refs:  # named objects cost no request
            return list(selection.refs)
        items = await self._selected(selection, *entry_fields(self.netbox, selection.type))
        return [Ref(type=selection.type, id=item["id"], label=full_label(item)) for item in items]


async def lines_or(lines: Awaitable[list[str]], what: str, none: str) -> list[str]:
    """One part of a card. A part that can't be read says why, so that the rest of the card still stands."""
    try:
        with excusing_refusal():
            return await lines or [none]
    except TooManyRows:
        return [f"There is too much here for me to go through {what}."]
    return [f"This token may not read {what}."]


def numbers(ids: Iterable[int]) -> list[str]:
    """Ids as a filter's values, in one order so that the cache knows the query again."""
    return [str(number) for number in sorted(set(ids))]


def ids(objects: Iterable[Object]) -> list[str]:
    return numbers(item["id"] for item in objects)


def id_of(nested: Object | None) -> int | None:
    return nested["id"] if nested else None


def choice(item: Object, field: str) -> str | None:
    """The stored value of a choice field."""
    return item[field]["value"] if item.get(field) else None


def type_of_all(netbox: NetBox, selections: Sequence[Selection]) -> str:
    types = sorted({selection.type for selection in selections})
    if len(types) > 1:
        plurals = listed(netbox.schema.types[name].plural for name in types)
        raise Refused(f"I can't put {plurals} in one answer. Ask about one kind at a time.")
    return types[0]


def none_match(netbox: NetBox, selections: Sequence[Selection]) -> NotFound:
    plural = netbox.schema.types[selections[0].type].plural
    return NotFound(f"I found no {plural} for: {reading(selections) or plural}.")


def reading(selections: Sequence[Selection], *parts: str) -> str:
    """How the question was read: the report's title, which is the first part, its subjects, then the other parts."""
    title, details = parts[:1], parts[1:]
    subjects = [selection.reading for selection in selections]
    if len(selections) > 1 and all(selection.refs for selection in selections):
        subjects = [listed(one.label for selection in selections for one in selection.refs)]
    return " · ".join(part for part in [*title, *subjects, *details] if part)


def link_to(netbox: NetBox, selections: Sequence[Selection]) -> str | None:
    """The page of a single subject, or the list page of a single selection."""
    if len(selections) != 1:
        return None
    only = selections[0]
    return netbox.link(only.type, only.refs[0].id) if len(only.refs) == 1 else netbox.list_link(only.type, only.params)


def ref_ids(targets: Iterable[Ref]) -> list[str]:
    return [str(target.id) for target in targets]
