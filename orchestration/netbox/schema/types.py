"""What one NetBox holds: its object types, their fields and their filters."""

from dataclasses import dataclass, field
from typing import Any, Literal

Object = dict[str, Any]  # as NetBox's REST API returns it, less secrets
Params = dict[str, list[str]]  # filter name, with any lookup, to its values

Kind = Literal["text", "number", "boolean", "date", "datetime", "choice", "object", "objects", "json"]

CUSTOM_FIELD = "extras.customfield"
CHOICE_SET = "extras.customfieldchoiceset"
CHANGES = "core.objectchange"


@dataclass(frozen=True)
class FieldSpec:
    kind: Kind
    related: str | None = None  # the type of an object field; None if it can be of several types
    choices: dict[str, str] = field(default_factory=dict)  # stored value to label


@dataclass(frozen=True)
class FilterSpec:
    kind: Kind
    lookups: frozenset[str] = frozenset()  # n, ic, empty, gte...
    choices: dict[str, str] = field(default_factory=dict)
    many: bool = True  # False when a repeated key would keep only its last value
    loose: bool = False  # NetBox matches any part of the text, so the client checks for equality
    unsound: frozenset[str] = frozenset()  # lookups that this NetBox gets wrong, so the client applies them
    sent_as: dict[str, str] = field(default_factory=dict)  # a value, and what this NetBox wants in its place


@dataclass(frozen=True)
class CustomField:
    name: str
    label: str
    spec: FieldSpec


@dataclass(frozen=True)
class ObjectType:
    name: str  # dcim.device
    endpoint: str  # dcim/devices
    singular: str  # device; IP address
    plural: str
    fields: dict[str, FieldSpec]
    filters: dict[str, FilterSpec]  # by name without a lookup: site, site_id, status, cf_owner
    custom_fields: dict[str, CustomField] = field(default_factory=dict)

    def filter_for(self, key: str) -> FilterSpec:
        """The filter behind a checked key such as `name__ic`."""
        return self.filters.get(key) or self.filters[key.partition("__")[0]]


@dataclass(frozen=True)
class Schema:
    version: str  # empty if the MCP server does not tell
    types: dict[str, ObjectType]
    live: bool = True  # False for the bundled snapshot, which this NetBox may differ from


@dataclass(frozen=True)
class Page:
    count: int  # of all matches, not only of those on this page
    objects: list[Object]
