"""The tests that tie a plugin's objects to others, in either direction."""

from orchestration.netbox.schema.types import Schema
from orchestration.objects.plugin_links import ITSELF, Route, is_only_a_link, links, routes
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE
from orchestration.understand.meanings import Linked, Name, Test, Things


def tied_to(schema: Schema, kind: str, others: Things, at_least: int = 1) -> Test | None:
    """Objects of `kind` that any route ties to `others`: a session's ASN may be its local or its remote one."""
    found = routes(schema, kind, others.type)
    if not found and others.type == DEVICE and is_only_a_link(schema.types[kind]):
        # What is recorded for a model, such as its end of support, holds for each device of that model.
        models = Things(DEVICE_TYPE, (Test("id", (Linked(others, "device_type"),)),), origin="fact")
        return tied_to(schema, kind, models, at_least)
    if not found and at_least == 1 and (between := _between(schema, kind, others.type)):
        test = tied_to(schema, between, others)
        return tied_to(schema, kind, Things(between, (test,), origin="fact")) if test else None
    if not found or (at_least > 1 and (found[1:] or found[0].far == ITSELF)):
        return None
    if len(found) == 1 and found[0].far == ITSELF:
        return _pointing(found[0], others)
    return Test("id", tuple(Linked(_along(route, others), _column(route.far), at_least) for route in found))


def _between(schema: Schema, kind: str, target: str) -> str | None:
    """The one type by which a plugin's objects lead to others of its own: an asset's supplier is its purchase's."""
    if kind == target or not (schema.types[kind].plugin and target in schema.types and schema.types[target].plugin):
        return None
    parents = {spec.related for spec in schema.types[kind].fields.values() if spec.kind == "object"} - {kind}
    found = [
        each.name for each in schema.types.values() if each.name in parents and each.plugin and links(each, target)
    ]
    return found[0] if len(found) == 1 else None


def _along(route: Route, others: Things) -> Things:
    return others if route.near == ITSELF else Things(route.via, (_pointing(route, others),), origin="fact")


def _pointing(route: Route, others: Things) -> Test:
    if not others.named and not others.tests:
        return Test(route.near, op="empty", negate=True)
    values: tuple[Name | Linked, ...] = (Linked(others),) if others.tests else others.named
    return Test(route.near, values)


def _column(field: str) -> str:
    return f"custom_fields.{field.removeprefix('cf_')}" if field.startswith("cf_") else field
