"""The filter that ties one noun to another: VMs to their hosts, or sites to the devices at them."""

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.relations import FILTER_TYPES, link_field
from orchestration.steps import Column, Fetch, Filter
from orchestration.understand.spans import Declined

# An object points only at its nearest region or location, which would leave the parents out.
_HIERARCHIES = ("dcim.region", "dcim.sitegroup", "dcim.location", "tenancy.tenantgroup")


def link_filter(schema: Schema, outer: ObjectType, inner: Fetch) -> Filter:
    if inner.type == outer.name:
        return Filter(field="id", values=[Column(step=inner.id)])
    back = _fact_pointing_at(schema, inner.type, outer.name)
    if not is_reverse(schema, outer, inner.type):
        return Filter(field=str(link_field(schema, outer, inner.type)), values=[Column(step=inner.id)])
    if back and outer.name not in _HIERARCHIES:
        return Filter(field="id", values=[Column(step=inner.id, column=back)])
    raise Declined([], f"I can't tell how {outer.plural} relate to {schema.types[inner.type].plural}.")


def is_reverse(schema: Schema, outer: ObjectType, inner: str) -> bool:
    """Whether the inner objects point at the outer ones, and not the other way round."""
    forward = link_field(schema, outer, inner)
    return not forward or (forward not in outer.fields and bool(_fact_pointing_at(schema, inner, outer.name)))


def _fact_pointing_at(schema: Schema, source: str, target: str) -> str | None:
    object_type = schema.types[source]
    names = [*object_type.fields, *(name for name in FILTER_TYPES if paths_of(object_type, name))]
    specs = ((name, spec_of(schema, object_type, name)) for name in names)
    return next((name for name, spec in specs if spec and spec.related == target), None)
