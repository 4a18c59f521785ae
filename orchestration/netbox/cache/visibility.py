"""Which types a token is known to view in full. NetBox does not say, so this is deduced from its permissions."""

import hashlib
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from orchestration.netbox.schema.permissions import grants_view
from orchestration.netbox.schema.types import Object, Schema

_ON_EVERY_TYPE = {"id", "url", "display", "display_url", "q"}


@dataclass(frozen=True)
class Visibility:
    whole: frozenset[str] = frozenset()  # the token views every object of these types
    all_or_none: frozenset[str] = frozenset()  # `whole`, and the types of which it views every object or none


@dataclass(frozen=True)
class Rights:
    """All that NetBox tells a token about permissions."""

    own: list[Object]  # the user's direct permissions, which NetBox lists without their constraints
    groups: list[int]  # the user's
    everyone: list[Object] | None  # all permissions with their constraints, if the token may list them

    @property
    def digest(self) -> bytes:
        """Differs after any change that NetBox shows. It logs none of them."""

        def summary(permissions: list[Object]) -> list[Any]:
            return sorted(
                (
                    each["id"],
                    sorted(each["object_types"]),
                    each.get("constraints"),
                    _ids(each, "users"),
                    _ids(each, "groups"),
                )
                for each in filter(grants_view, permissions)
            )

        everyone = None if self.everyone is None else summary(self.everyone)
        return hashlib.sha256(to_json([summary(self.own), sorted(self.groups), everyone])).digest()


def deduce_visibility(schema: Schema, rights: Rights) -> Visibility:
    everyone = rights.everyone
    constraints = {permission["id"]: permission["constraints"] for permission in everyone or []}
    of_groups = [permission for permission in everyone or [] if set(_ids(permission, "groups")) & set(rights.groups)]

    def may_be_constrained(permission: Object) -> bool:
        if permission["id"] in constraints:
            return bool(constraints[permission["id"]])
        return _constrainable(schema, permission["object_types"])

    whole = frozenset(
        name
        for permission in filter(grants_view, [*rights.own, *of_groups])
        if not may_be_constrained(permission)
        for name in permission["object_types"]
    )
    if everyone is None:
        return Visibility(whole, whole)
    limited = {
        name for entry in filter(grants_view, everyone) if entry["constraints"] for name in entry["object_types"]
    }
    return Visibility(whole, whole | (schema.types.keys() - limited))


def _ids(permission: Object, holders: str) -> list[int]:
    return sorted(holder["id"] for holder in permission.get(holders, []))


def _constrainable(schema: Schema, names: list[str]) -> bool:
    """A constraint must be valid on every type of its permission, so types with nothing in common can have none."""
    types = [schema.types[name] for name in names if name in schema.types]
    attributes = [{*object_type.fields, *object_type.filters} - _ON_EVERY_TYPE for object_type in types]
    return not attributes or bool(set.intersection(*attributes))
