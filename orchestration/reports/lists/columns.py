"""The facts about what a list's items matched, read once for each type."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Schema
from orchestration.objects.attributes import HIDDEN, expand_visible, fact_cell, fields_for, paths_of, title_of
from orchestration.objects.listing import fuller_facts
from orchestration.reply import Cell
from orchestration.reports.kit.reader import Reader, numbers
from orchestration.reports.lists.matching import Match
from orchestration.steps import Ref

OR = "|"  # between the fields that one word can mean: "ip" is a device's primary one, and an address's own
_NO_SUCH_FACT = "n/a"

_Source = tuple[Ref, str]  # an object, and one of its facts


@dataclass(frozen=True)
class Column:
    title: str
    cells: dict[Match, Cell]


async def columns_for(netbox: NetBox, matches: Sequence[Match], names: Sequence[str]) -> list[Column]:
    """A column for each name, each title once."""
    types = netbox.schema.types
    sources = [{match: _source(netbox.schema, match, name) for match in matches} for name in names]
    wanted: dict[str, set[_Source]] = defaultdict(set)
    for source in (source for column in sources for source in column.values() if source):
        wanted[source[0].type].add(source)
    cells = {
        source: cell
        for read in await gathered(_read(netbox, kind, each) for kind, each in wanted.items())
        for source, cell in read.items()
    }
    columns: dict[str, Column] = {}
    for name, column in zip(names, sources, strict=True):
        titles = sorted({title_of(types[target.type], fact) for target, fact in filter(None, column.values())})
        title = " / ".join(titles) or _title(netbox.schema, name)
        filled = {match: cells[source] if source else Cell(text=_NO_SUCH_FACT) for match, source in column.items()}
        columns.setdefault(title, Column(title, filled))
    return list(columns.values())


def _title(schema: Schema, name: str) -> str:
    facts = ((kind, fact) for fact in name.split(OR) for kind in schema.types.values() if paths_of(kind, fact))
    if not (found := next(facts, None)):
        raise Refused(f"Nothing in NetBox has a field “{name}”.")
    return title_of(*found)


def _source(schema: Schema, match: Match, name: str) -> _Source | None:
    """The object's own fact, else that of the address or the interface which led to it."""
    for target in (match.entry.ref, *match.through):
        for fact in name.split(OR):
            if paths_of(kind := schema.types[target.type], fact):
                return target, fuller_facts(kind, [fact])[0]
    return None


async def _read(netbox: NetBox, type_name: str, sources: set[_Source]) -> dict[_Source, Cell]:
    kind, facts = netbox.schema.types[type_name], sorted({fact for _, fact in sources})
    ids = numbers(target.id for target, _ in sources)
    items = await Reader(netbox).extra(type_name, {"id": ids}, *fields_for(kind, facts))
    by_id = {item["id"]: item for item in await expand_visible(netbox, kind, items, facts)}
    return {
        (target, fact): fact_cell(netbox, kind, by_id[target.id], fact) if target.id in by_id else Cell(text=HIDDEN)
        for target, fact in sources
    }
