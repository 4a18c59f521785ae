"""Checks that a fetch's parts fit together. A part that was silently ignored would answer another question."""

from collections.abc import Mapping

from orchestration.errors import Refused
from orchestration.fetch.grouping import group_type
from orchestration.netbox.schema.types import Schema
from orchestration.objects.attributes import fields_for, spoken
from orchestration.objects.reading import kind_of
from orchestration.steps import Column, Fetch, Step, inputs_of
from orchestration.text.wording import listed


def check_form(schema: Schema, step: Fetch, earlier: Mapping[str, Step]) -> None:
    """Raises `Refused` with what would work."""
    object_type = schema.types.get(step.type)
    if object_type is None:
        app = step.type.partition(".")[0]
        nearby = [name for name in schema.types if name.startswith(app)] or schema.types
        raise Refused(f"This NetBox has no type “{step.type}”. It has {listed(nearby, most=60)}.")
    _check_shape(step)
    sorted_by = [key.removeprefix("-") for key in step.order] if step.show in ("list", "one") else []
    fields_for(object_type, [*step.fields, *sorted_by, *([step.group_by] if step.group_by else [])])
    for name in step.fields if step.show in ("sum", "group") else ():
        if kind_of(schema, object_type, name) != "number":
            raise Refused(f"{spoken(object_type, name)} is not a number, so it cannot be added up.")
    _check_inputs(schema, step, earlier)


def _check_shape(step: Fetch) -> None:
    if step.show == "sum" and step.group_by:
        if step.fields or not step.average:
            raise Refused("For a figure per group use `show: group`. A sum with `group_by` is the `average` size.")
    elif (step.show == "group") != bool(step.group_by) or (step.show == "sum" and not step.fields):
        raise Refused("A grouped answer needs `group_by` and `show: group`; a sum needs `fields`.")
    elif step.average and not (step.show in ("sum", "group") and step.fields):
        raise Refused("An average needs `fields`, and `show: sum` or `show: group`.")
    if step.fewest and step.show != "group":
        raise Refused("`fewest` ranks groups. To rank objects, use `order` and `limit`.")
    if step.show in ("share", "all"):
        if not step.among or not step.filters or step.limit:
            raise Refused(f"`show: {step.show}` needs `among` for the whole, `filters` to test, and no `limit`.")
    elif step.among and not step.group_by:
        raise Refused("`among` needs `group_by`, `show: share` or `show: all`.")


def _check_inputs(schema: Schema, step: Fetch, earlier: Mapping[str, Step]) -> None:
    for source in (earlier[name] for name in inputs_of(step)):
        if isinstance(source, Fetch) and (source.show in ("share", "all") or (source.group_by and source.limit)):
            raise Refused(f"A later step cannot use “{source.id}”, which has `show: {source.show}`.")
    for value in (value for each in step.filters for value in each.values):
        if isinstance(value, Column) and value.at_least > 1 and not isinstance(earlier[value.step], Fetch):
            raise Refused("`at_least` counts the objects of a fetch only.")
    if step.among:
        wanted, source = group_type(schema, step) if step.group_by else step.type, earlier[step.among]
        if wanted is None:
            raise Refused(f"`among` chooses groups that are objects, and those of “{step.group_by}” are not.")
        if not isinstance(source, Fetch) or source.type != wanted:
            raise Refused(f"`among` must be a fetch of {wanted}.")
