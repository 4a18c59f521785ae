"""Which types a token is known to view in full. NetBox does not say, so this is deduced from its permissions."""

from dataclasses import dataclass

from orchestration.netbox.schema.types import Object, Schema

_ON_EVERY_TYPE = {"id", "url", "display", "display_url", "q"}


@dataclass(frozen=True)
class Access:
    whole: frozenset[str] = frozenset()  # the token views every object of these types
    all_or_none: frozenset[str] = frozenset()  # these too, and types that it views wholly if at all


def deduce_access(schema: Schema, own: list[Object], everyone: list[Object] | None) -> Access:
    """`own` are the user's direct permissions, which NetBox lists without their constraints.

    `everyone` are all permissions with their constraints, if the token may list them.
    """
    constraints = {permission["id"]: permission["constraints"] for permission in everyone or []}
    whole = frozenset(
        name
        for permission in filter(_grants_view, own)
        if not constraints.get(permission["id"], _constrainable(schema, permission["object_types"]))
        for name in permission["object_types"]
    )
    if everyone is None:
        return Access(whole, whole)
    limited = {
        name for entry in filter(_grants_view, everyone) if entry["constraints"] for name in entry["object_types"]
    }
    return Access(whole, whole | (schema.types.keys() - limited))


def _grants_view(permission: Object) -> bool:
    return bool(permission["enabled"]) and "view" in permission["actions"]


def _constrainable(schema: Schema, names: list[str]) -> bool:
    """A constraint must be valid on every type of its permission, so types with nothing in common can have none."""
    types = [schema.types[name] for name in names if name in schema.types]
    attributes = [{*object_type.fields, *object_type.filters} - _ON_EVERY_TYPE for object_type in types]
    return not attributes or bool(set.intersection(*attributes))
