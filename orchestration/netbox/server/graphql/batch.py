"""Sends the lists that one token wants at the same moment as one query, since a request costs more than a list."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from orchestration.errors import BotError
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.graphql.table import Listing, NeedsRest
from orchestration.netbox.server.rest import RestApi
from orchestration.netbox.server.tools import PAGE_SIZE

MOST_ALIASES = 10  # NetBox's GRAPHQL_MAX_ALIASES, by default
GATHERING_SECONDS = 0.001


class Failed(NeedsRest):
    """NetBox did not run the query, or not all of it."""


class _Error(BaseModel):
    message: str
    path: list[str | int] = []


class Reply(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[_Error] = []


@dataclass(frozen=True)
class ListQuery:
    name: str
    filter_type: str
    condition: dict[str, Any]
    selection: str = "id"
    pagination: dict[str, int] = field(default_factory=lambda: {"start": 0, "limit": PAGE_SIZE})  # start: by id

    @classmethod
    def of(cls, listing: Listing, condition: dict[str, Any], selection: str = "id", **pagination: int) -> Self:
        return cls(listing.name, listing.filter_type, condition, selection, *([pagination] if pagination else []))

    @cached_property
    def key(self) -> bytes:
        return to_json([self.name, self.condition, self.selection, self.pagination])


@dataclass(eq=False)
class _Wish:
    """Lists that stay in one query, so that the same permissions apply to them."""

    lists: Sequence[ListQuery]
    rows: asyncio.Future[list[list[Object]]] = field(default_factory=asyncio.Future)


class Batcher:
    def __init__(self, api: RestApi) -> None:
        self._api = api
        self._gathering: dict[str | None, list[_Wish]] = {}  # by token
        self._sending: set[asyncio.Task[None]] = set()

    async def read(self, token: str | None, lists: Sequence[ListQuery], *, alone: bool = False) -> list[list[Object]]:
        """The rows of each list, or `Failed`. A heavy list goes `alone`, so that no other waits for it."""
        wish = _Wish(lists)
        if alone:
            await self._send(token, [wish])
        elif token in self._gathering:
            self._gathering[token].append(wish)
        else:
            self._gathering[token] = [wish]
            task = asyncio.create_task(self._send_gathered(token))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)
        return await wish.rows

    async def _send_gathered(self, token: str | None) -> None:
        wishes, known = self._gathering[token], 0
        while known < len(wishes) <= MOST_ALIASES:
            known = len(wishes)
            await asyncio.sleep(GATHERING_SECONDS)
        del self._gathering[token]
        await asyncio.gather(*(self._send(token, part) for part in _within_the_limit(wishes)))

    async def _send(self, token: str | None, wishes: list[_Wish]) -> None:
        lists = _distinct(wishes)
        names = dict(zip(lists, _reply_names(list(lists.values())), strict=True))
        try:
            reply = Reply.model_validate_json(await self._api.query(*_document(lists, names), token=token))
        except (BotError, ValidationError) as error:
            reply = Reply(errors=[_Error(message=str(error) if isinstance(error, BotError) else "It is not GraphQL.")])
        errors, data = reply.errors, reply.data or {}
        # One list that fails takes the others with it, so those are sent again.
        blamed = {error.path[0] for error in errors if error.path} & set(names.values())
        innocent = []
        for wish in (wish for wish in wishes if not wish.rows.done()):  # else its caller has given up
            own = [names[each.key] for each in wish.lists]
            if not errors and all(isinstance(data.get(name), list) for name in own):
                wish.rows.set_result([data[name] for name in own])
            elif blamed and blamed.isdisjoint(own):
                innocent.append(wish)
            else:
                wish.rows.set_exception(Failed(errors[0].message if errors else "The reply had no data."))
        if innocent:
            await self._send(token, innocent)


def _distinct(wishes: list[_Wish]) -> dict[bytes, ListQuery]:
    return {each.key: each for wish in wishes for each in wish.lists}


def _within_the_limit(wishes: list[_Wish]) -> list[list[_Wish]]:
    parts: list[list[_Wish]] = [[]]
    for wish in wishes:
        names = [each.name for each in _distinct([*parts[-1], wish]).values()]
        if parts[-1] and len(names) - len(set(names)) > MOST_ALIASES:
            parts.append([])
        parts[-1].append(wish)
    return parts


def _reply_names(lists: list[ListQuery]) -> list[str]:
    """A list's own name, and an alias only where that is taken."""
    uses, names = Counter[str](), []
    for each in lists:
        names.append(f"{each.name}_{uses[each.name]}" if uses[each.name] else each.name)
        uses[each.name] += 1
    return names


def _document(lists: dict[bytes, ListQuery], names: dict[bytes, str]) -> tuple[str, dict[str, Any]]:
    """The query's text is made from the table alone. All that a person typed goes in its variables."""
    declarations, fields, variables = [], [], {}
    for key, each in lists.items():
        name = names[key]
        alias = "" if name == each.name else f"{name}:"
        pagination = ",".join(f"{word}:{number:d}" for word, number in each.pagination.items())
        declarations.append(f"${name}:{each.filter_type}")
        fields.append(f"{alias}{each.name}(filters:${name},pagination:{{{pagination}}}){{{each.selection}}}")
        variables[name] = each.condition or None
    return f"query({','.join(declarations)}){{{' '.join(fields)}}}", variables
