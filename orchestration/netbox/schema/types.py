"""What one NetBox holds: its object types, their fields and their filters."""

from dataclasses import dataclass, field
from typing import Any, Literal

Object = dict[str, Any]  # as NetBox's REST API returns it, less secrets
Params = dict[str, list[str]]  # filter name, with any lookup, to its values

Kind = Literal["text", "number", "boolean", "date", "datetime", "choice", "object", "objects", "json"]

CUSTOM_FIELD = "extras.customfield"
CHOICE_SET = "extras.customfieldchoiceset"
CHANGES = "core.objectchange"

TEXT_LOOKUPS = frozenset({"n", "ic", "nic", "ie", "nie", "isw", "nisw", "iew", "niew", "empty"})
ORDERED_LOOKUPS = frozenset({"n", "lt", "lte", "gt", "gte", "empty"})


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
class Plugin:
    """What is known of a plugin's type besides its fields."""

    name: str  # the plugin's, as people say it: bgp, dns
    routes: tuple[str, ...] = ()  # every endpoint that serves the type
    page: str = ""  # the path of its web pages
    alias: str = ""  # the name made from its route, which a stored plan may use
    is_defined: bool = True  # False for a custom object type whose fields this token may not read
    shares_its_noun: bool = False  # with another type, so that the plugin's name stands before it
    listed: dict[str, FilterSpec] = field(default_factory=dict)  # the filters that the plugin claims to have
    identifiers: tuple[str, ...] = ()  # the fields that name an object
    required: tuple[str, ...] = ()  # the fields that every object has
    labels: dict[str, str] = field(default_factory=dict)  # of fields, where an admin gave any
    narrowed: dict[str, str] = field(default_factory=dict)  # a field for one type of a generic link, to that link


@dataclass(frozen=True)
class ObjectType:
    name: str  # dcim.device
    endpoint: str  # dcim/devices
    singular: str  # device; IP address
    plural: str
    fields: dict[str, FieldSpec]
    filters: dict[str, FilterSpec]  # by name without a lookup: site, site_id, status, cf_owner
    custom_fields: dict[str, CustomField] = field(default_factory=dict)
    plugin: Plugin | None = None

    @property
    def routes(self) -> tuple[str, ...]:
        return self.plugin.routes if self.plugin else (self.endpoint,)

    @property
    def has_web_pages(self) -> bool:
        """Where a plugin's pages were not found, links lead to its API, which has no forms and no change log."""
        return not (self.plugin and self.plugin.page.startswith("api/"))

    def filter_for(self, key: str) -> FilterSpec:
        """The filter behind a checked key such as `name__ic`."""
        return self.filters.get(key) or self.filters[key.partition("__")[0]]


@dataclass(frozen=True)
class Schema:
    version: str  # empty if the MCP server does not tell
    types: dict[str, ObjectType]
    live: bool = True  # False for the bundled snapshot, which this NetBox may differ from
    withheld: frozenset[str] = frozenset()  # types that are left out because their objects are named by a secret


@dataclass(frozen=True)
class Page:
    count: int  # of all matches, not only of those on this page
    objects: list[Object]
