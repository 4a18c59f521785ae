"""How a plugin's objects are tied to others, as far as the schema tells."""

import re
from dataclasses import dataclass

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE, LOCATION, RACK, VM

ITSELF = "id"
# The types that pass a fact on to a plugin's objects that point at them.
PASS_ON = {
    "site": (DEVICE, VM, RACK, LOCATION),
    "manufacturer": (DEVICE_TYPE, "dcim.moduletype", "dcim.racktype"),
}
_HOLDS_AN_ADDRESS = re.compile(r"^value$|(^|_)(ip|ip_address|ipv[46]|host)$")
_NO_LINKS = ("extras.tag", "users.owner")


@dataclass(frozen=True)
class Route:
    """The objects of `via` whose `near` is a given object lead, by `far`, to the wanted ones."""

    via: str
    near: str
    far: str


def links(object_type: ObjectType, target: str) -> list[str]:
    """The fields and custom fields that point at objects of `target`."""
    own = [name for name, spec in object_type.fields.items() if spec.related == target]
    custom = [f"cf_{name}" for name, each in object_type.custom_fields.items() if each.spec.related == target]
    return [] if target in _NO_LINKS else [*own, *custom]


def address_fields(object_type: ObjectType) -> list[str]:
    """The fields in which a plugin may keep an IP address as text."""
    texts = [name for name, spec in object_type.fields.items() if spec.kind == "text"] if object_type.plugin else []
    return list(filter(_HOLDS_AN_ADDRESS.search, texts))


def is_only_a_link(object_type: ObjectType) -> bool:
    """A type whose objects have no name exists to tie others together, as an assignment does."""
    return object_type.plugin is not None and not object_type.plugin.identifiers


def _is_named(field: str, noun: str) -> bool:
    return field.replace("_", "") == noun.lower().replace(" ", "")


def routes(schema: Schema, wanted: str, given: str) -> list[Route]:
    """Every way from objects of one type to those of another, if either is a plugin's."""
    ends = [schema.types.get(wanted), schema.types.get(given)]
    if wanted == given or not (ends[0] and ends[1]) or not (ends[0].plugin or ends[1].plugin):
        return []
    direct = [Route(wanted, name, ITSELF) for name in links(ends[0], given)]
    direct += [Route(given, ITSELF, name) for name in links(ends[1], wanted)]
    # A zone's name servers are those in its list of that name, whatever else points at one.
    lists = [each for each in direct if _is_named(each.near, ends[1].plural) or _is_named(each.far, ends[0].plural)]
    return (
        lists[:1]
        or direct
        or [
            Route(via.name, near, far)
            for via in filter(is_only_a_link, schema.types.values())
            for near in links(via, given)
            for far in links(via, wanted)
        ]
    )
