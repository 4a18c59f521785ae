"""Which of REST's fields and filters GraphQL has too, as scripts/graphql_table.py found in one release of NetBox."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

TABLE = Path(__file__).with_name("table.json")


class NeedsRest(Exception):
    """GraphQL cannot be shown to give what REST would. The message says why, for the log."""


class Field(NamedTuple):
    kind: str  # rows.py reads each kind
    detail: Any = None  # a relation's shape, or the columns that the value is made from
    key: str | None = None  # of a relation, GraphQL's filter on it


class Filter(NamedTuple):
    kind: str  # filters.py writes each kind
    path: list[str]  # GraphQL's keys, from the object to the column
    detail: Any  # a relation's type, a choice's enum, or the lookup that a text's bare name stands for
    lookups: str


@dataclass(frozen=True)
class Shape:
    """One way in which REST shows a type: whole, or with a few fields inside another object."""

    type: str
    fields: dict[str, Field | None]  # None where GraphQL cannot give it


@dataclass(frozen=True)
class Listing:
    name: str  # device_list
    filter_type: str  # DeviceFilter
    shape: Shape
    filters: dict[str, Filter]


@dataclass(frozen=True)
class Table:
    version: str
    listings: dict[str, Listing]  # by type
    shapes: dict[str, Shape]
    enums: dict[str, dict[str, str]]  # a stored value to its name in GraphQL

    def listing(self, object_type: str) -> Listing:
        if object_type not in self.listings:
            raise NeedsRest(f"no list of {object_type}")
        return self.listings[object_type]


@cache
def table() -> Table:
    stored = json.loads(TABLE.read_bytes())
    shapes = {
        name: Shape(shape["type"], {field: entry and Field(*entry) for field, entry in shape["fields"].items()})
        for name, shape in stored["shapes"].items()
    }
    listings = {
        name: Listing(
            entry["list"],
            entry["filter_type"],
            shapes[entry["shape"]],
            {key: Filter(*each) for key, each in entry["filters"].items()},
        )
        for name, entry in stored["types"].items()
    }
    return Table(stored["version"], listings, shapes, stored["enums"])
