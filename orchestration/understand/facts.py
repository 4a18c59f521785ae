"""Which facts a question asks for: "serial and rack" are two, "the serial of its host" is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.type_names import SITE, VM
from orchestration.understand.conditions import field_on
from orchestration.understand.spans import Declined, Span


@dataclass(frozen=True)
class AskedFact:
    span: Span
    listed: bool  # "and" or a comma stands before it
    adjacent: bool  # the fact before stands right before it, as in "host serial"


def facts_asked(schema: Schema, object_type: ObjectType, asked: Sequence[AskedFact]) -> list[str]:
    spans = [each.span for each in asked]
    unlisted = [each for each in asked[1:] if not each.listed]
    if len(spans) == 2 and unlisted:
        owner, fact = spans if unlisted[0].adjacent else reversed(spans)
        if chained := _through(schema, object_type, owner, fact):
            return [chained]
        if not unlisted[0].adjacent:
            raise Declined(span.text for span in spans)
    names = [field_on(object_type, span) for span in spans]
    # In a run such as "serial model rack", no fact may belong to the one before, as in "host serial model".
    in_doubt = len(spans) > 2 and any(
        not each.listed and (not each.adjacent or _through(schema, object_type, before.span, each.span))
        for before, each in pairwise(asked)
    )
    if not all(names) or in_doubt:
        raise Declined([span.text for span, name in zip(spans, names, strict=True) if not name] or [spans[-1].text])
    return [name for name in names if name]


def place_facts(object_type: ObjectType) -> list[str]:
    """What answers "where"."""
    wanted = {SITE: ["region", "physical_address"], VM: ["site", "cluster", "device", "rack"]}
    names = wanted.get(object_type.name, ["site", "location", "rack", "position", "device"])
    if not (found := [name for name in names if paths_of(object_type, name)]):
        raise Declined(["where"])
    return found


def _through(schema: Schema, object_type: ObjectType, owner: Span, fact: Span) -> str | None:
    name = field_on(object_type, owner)
    spec = spec_of(schema, object_type, name) if name else None
    if not spec or spec.related not in schema.types or not (onward := field_on(schema.types[spec.related], fact)):
        return None
    paths = paths_of(schema.types[spec.related], onward)
    return f"{name}.{paths[0]}" if len(paths) == 1 else None
