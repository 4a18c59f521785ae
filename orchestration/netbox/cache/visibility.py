"""Which types a token is known to view in full. NetBox does not say, so this is deduced from its permissions."""

from dataclasses import dataclass

from orchestration.netbox.schema.types import Object, Schema

_ON_EVERY_TYPE = {"id", "url", "display", "display_url", "q"}


@dataclass(frozen=True)
class Visibility:
    whole: frozenset[str] = frozenset()  # the token views every object of these types
    all_or_none: frozenset[str] = frozenset()  # `whole`, and the types of which it views every object or none


def deduce_visibility(schema: Schema, own: list[Object], everyone: list[Object] | None) -> Visibility:
    """`own` are the user's direct permissions, which NetBox lists without their constraints.

    `everyone` are all permissions with their constraints, if the token may list them.
    """
    constraints = {permission["id"]: permission["constraints"] for permission in everyone or []}

    def may_be_constrained(permission: Object) -> bool:
        if permission["id"] in constraints:
            return bool(constraints[permission["id"]])
        return _constrainable(schema, permission["object_types"])

    whole = frozenset(
        name
        for permission in filter(_grants_view, own)
        if not may_be_constrained(permission)
        for name in permission["object_types"]
    )
    if everyone is None:
        return Visibility(whole, whole)
    limited = {
        name for entry in filter(_grants_view, everyone) if entry["constraints"] for name in entry["object_types"]
    }
    return Visibility(whole, whole | (schema.types.keys() - limited))


def _grants_view(permission: Object) -> bool:
    return bool(permission["enabled"]) and "view" in permission["actions"]


def _constrainable(schema: Schema, names: list[str]) -> bool:
    """A constraint must be valid on every type of its permission, so types with nothing in common can have none."""
    types = [schema.types[name] for name in names if name in schema.types]
    attributes = [{*object_type.fields, *object_type.filters} - _ON_EVERY_TYPE for object_type in types]
    return not attributes or bool(set.intersection(*attributes))
