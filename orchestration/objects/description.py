"""What can be said of a type, and what the schema says of one that nobody described."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestration.netbox.schema.types import ObjectType, Plugin
from orchestration.objects.held import Lookup
from orchestration.objects.type_names import name_field

_USUAL_COLUMNS = "device virtual_machine object assigned_object status type role site rack group tenant".split()
_MOST_COLUMNS = 5
_PLUMBING = frozenset(
    "id url display display_url slug created last_updated comments custom_fields color family children "
    "cable cable_end connected_endpoints_reachable request_id description tags".split()
)


@dataclass(frozen=True)
class Tab:
    """The objects of `type` that belong to an object, as on a tab of its page in NetBox."""

    type: str
    field: str = ""  # the filter that selects them, unless their usual link to the object does
    label: str = ""  # unless their plural says it
    counter: str = ""  # a field of the object that is 0 when there are none
    by: str = ""  # the object's field that the filter takes, unless it takes the object


@dataclass(frozen=True)
class Description:
    """Whatever is left out comes from the schema. A fact that this NetBox lacks is passed over."""

    columns: str = ""  # after the name
    card: str = ""  # most important first. The description, tags and custom fields follow
    where: str = "site location rack position device"  # the facts that say where an object is
    called: str = ""  # an object that has no name, with facts in braces
    titles: Mapping[str, str] = field(default_factory=dict)
    derived: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # paths; all that hold a value count
    held: Mapping[str, Lookup] = field(default_factory=dict)
    fuller: Mapping[str, str] = field(default_factory=dict)  # a field to show for another that can miss values
    otherwise: Mapping[str, str] = field(default_factory=dict)  # the fact to give where another is empty
    tabs: tuple[Tab | str, ...] | None = None  # a type's name stands for its plain tab


def plain_fields(object_type: ObjectType) -> list[str]:
    """The fields that mean something to a reader, in the schema's order."""
    own = name_field(object_type.name)
    return [name for name in object_type.fields if name != own and not _is_plumbing(object_type, name)]


def plain_columns(object_type: ObjectType) -> list[str]:
    usual = [name for name in _USUAL_COLUMNS if name in object_type.fields]
    others = [name for name in plain_fields(object_type) if name not in (*usual, "owner")]
    if object_type.plugin:
        return [*_telling(object_type, object_type.plugin, [*usual, *others])[: _MOST_COLUMNS + 1], "description"]
    return [*[*usual, *others][:_MOST_COLUMNS], "description"]


def _telling(object_type: ObjectType, plugin: Plugin, names: list[str]) -> list[str]:
    """A plugin's type has many links that are mostly blank, so what must be filled in comes first, and then dates."""
    shown_as_name = () if "name" in object_type.fields else plugin.identifiers[:1]
    names = [name for name in names if name not in shown_as_name]
    dates = [name for name in names if object_type.fields[name].kind == "date"]
    first = ["device", "status", *plugin.required, *plugin.narrowed, *plugin.identifiers, *dates]
    first.sort(key=lambda name: name in dates and "end" not in name)
    return [name for name in dict.fromkeys([*first, *names]) if name in names]


def _is_plumbing(object_type: ObjectType, name: str) -> bool:
    if object_type.plugin and name == "family":
        return False  # it has no address that would show it
    if name in _PLUMBING or name.startswith(("_", "count_")) or name.endswith(("_count", "_unit")):
        return True
    if object_type.plugin and name.removesuffix("_id").removesuffix("_type") in object_type.plugin.narrowed.values():
        return True  # a field for each type that it can lead to says the same
    fields = object_type.fields
    if fields[name].kind == "json":  # which is also what the schema makes of a link to an object of any type
        return f"{name}_type" not in fields and f"{name}_object_type" not in fields
    # `scope_type` and `scope_id` only spell out `scope`.
    stem, _, ending = name.rpartition("_")
    spells_out = ending in ("id", "type") and (stem in fields or stem.removesuffix("_object") in fields)
    return spells_out and fields[name].kind != "object"
