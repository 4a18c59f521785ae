"""The tests that tie a plugin's objects to others, in either direction."""

from collections.abc import Callable, Iterable, Iterator

from orchestration.netbox.schema.types import FieldSpec, ObjectType, Schema
from orchestration.objects.plugin_links import ITSELF, Route, address_fields, is_only_a_link, links, routes
from orchestration.objects.type_names import ADDRESS, DEVICE, DEVICE_TYPE, MODULE
from orchestration.understand.combining import Tests
from orchestration.understand.context import Context
from orchestration.understand.meanings import Linked, Name, Test, Things


def tied_to(schema: Schema, kind: str, others: Things, at_least: int = 1) -> Test | None:
    """Objects of `kind` that any route ties to `others`: a session's ASN may be its local or its remote one."""
    found = routes(schema, kind, others.type)
    if found and kind == ADDRESS and "value" in address_fields(schema.types[others.type]):
        return None  # a DNS record holds its address as text, and its link to IPAM is mostly blank
    if not found and kind == DEVICE and others.type in schema.types and is_only_a_link(schema.types[others.type]):
        of_models = tied_to(schema, DEVICE_TYPE, others) if at_least == 1 else None
        return of_models and Test("device_type", (Linked(Things(DEVICE_TYPE, (of_models,), origin="fact")),))
    if not found and others.type == DEVICE and is_only_a_link(schema.types[kind]):
        # What is recorded for a model, such as its end of support, holds for each device of that model.
        models = Things(DEVICE_TYPE, (Test("id", (Linked(others, "device_type"),)),), origin="fact")
        return tied_to(schema, kind, models, at_least)
    between = None if found else _between(schema, kind, others.type) or _between(schema, others.type, kind)
    if between and at_least == 1:
        test = tied_to(schema, between, others)
        return tied_to(schema, kind, Things(between, (test,), origin="fact")) if test else None
    if not found or (at_least > 1 and (found[1:] or found[0].far == ITSELF)):
        return None
    if len(found) == 1 and found[0].far == ITSELF:
        return _pointing(found[0], others)
    return Test("id", tuple(Linked(_along(route, others), _column(route.far), at_least) for route in found))


def types_tied_to(schema: Schema, kind: str, name: Name) -> list[str]:
    """Those of a name's types that go with any preposition: the schema says what is tied to what, but not how."""
    return [each for each in name.types if tied_to(schema, kind, Things(each))]


def records_in_use(context: Context) -> list[ObjectType]:
    """The plugins' types, less those that are known to have no objects."""
    types = context.schema.types.values()
    return [each for each in types if each.plugin and not context.turn.directory.has_none(each.name)]


def says_what_ends(field: str) -> bool:
    """A bare "end" or "expiration date" does not say whose."""
    return "_" in field and field != "end_date" and "expir" not in field.partition("_")[0]


def by_a_records_date(
    context: Context, things: Things, field: str, tests_of: Callable[[Things, str, FieldSpec], Iterable[Tests]]
) -> Iterator[Tests]:
    """Hardware is out of warranty when its asset is, and past its end of sale when its model's record is."""
    terms = [term for term, name in context.sentence.vocabulary.terms.items() if name == field]
    # "With a support contract" is about that type, and not about an end of support.
    is_in_a_noun = any(span.noun and span.key.split()[0] in terms for span in context.sentence.spans)
    if not terms or is_in_a_noun or not says_what_ends(field):
        return
    for record in records_in_use(context):
        is_of_a_model = things.type in (DEVICE_TYPE, "dcim.moduletype") and is_only_a_link(record)
        if field in record.fields and (things.type in (DEVICE, MODULE) or is_of_a_model):
            for tests in tests_of(Things(record.name), field, record.fields[field]):
                if test := tied_to(context.schema, things.type, Things(record.name, tests, origin="fact")):
                    yield (test,)


def _between(schema: Schema, kind: str, target: str) -> str | None:
    """The one type by which a plugin's objects lead to others of its own: an asset's supplier is its purchase's."""
    if kind == target or not all(each in schema.types and schema.types[each].plugin for each in (kind, target)):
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
