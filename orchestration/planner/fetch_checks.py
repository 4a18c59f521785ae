"""Checks on a model's fetch steps, for slips that would run without complaint and give a confident wrong answer."""

from orchestration.errors import Refused
from orchestration.netbox.schema.types import FieldSpec, ObjectType, Schema
from orchestration.objects.attributes import CUSTOM, fields_for, paths_of, spec_of
from orchestration.objects.relations import filter_name, related_type
from orchestration.steps import COMPARISONS, Fetch, Filter, Name
from orchestration.text.wording import fold, listed

_NESTED = {"dcim.region": "region", "dcim.sitegroup": "site_group", "dcim.location": "location"}
_SHORT_CUTS = ((["site"], "region"), (["device", "site"], "region"), (["device_type"], "manufacturer"))


def check_fetch(schema: Schema, step: Fetch) -> Fetch:
    """`step` with its paths in the executor's spelling. Raises `Refused` with what to write."""
    if (object_type := schema.types.get(step.type)) is None:
        return step  # `resolve` names the types that there are
    step = step.model_copy(
        update={
            "filters": [_checked_filter(schema, object_type, each) for each in step.filters],
            "fields": [checked_path(schema, object_type, path) for path in step.fields],
            "group_by": step.group_by and checked_path(schema, object_type, step.group_by),
        }
    )
    if step.show == "group":
        step.fields = [name for name in step.fields if name not in ("id", "name", step.group_by)]
        if step.fields[1:] or not all(_kind(schema, object_type, name) == "number" for name in step.fields):
            raise Refused("A grouped fetch takes no `fields`, or one number to add up.")
    if step.limit and step.show in ("count", "sum"):
        raise Refused("A count or a sum covers every match. For the first few, compute over a fetch with a limit.")
    return step


def _kind(schema: Schema, object_type: ObjectType, name: str) -> str | None:
    return spec.kind if (spec := spec_of(schema, object_type, name)) else None


def checked_path(schema: Schema, object_type: ObjectType, path: str) -> str:
    path = path.replace(".cf_", f".{CUSTOM}").removesuffix(".id")
    if path not in object_type.fields and paths_of(object_type, path.removesuffix("_id")):
        path = path.removesuffix("_id")  # as a relation's ids are called in SQL
    head, _, rest = path.partition(".")
    fields_for(object_type, [path])
    if not rest or path.startswith(CUSTOM):
        return path
    spec = spec_of(schema, object_type, head) or FieldSpec("json")
    if spec.kind == "choice" and rest in ("value", "label"):
        return head
    hop = rest.partition(".")[0]
    if related := schema.types.get(spec.related or ""):
        if hop not in related.fields and (routes := paths_of(related, rest)):
            if routes[1:]:
                raise Refused(f"Write {path} as {listed((f'{head}.{route}' for route in routes), 'or')}.")
            return f"{head}.{routes[0]}"
        return f"{head}.{checked_path(schema, related, rest)}"
    is_object = spec.kind in ("object", "objects", "json")
    if not is_object or not all(any(name in each.fields for each in schema.types.values()) for name in _hops(rest)):
        raise Refused(f"{path} leads nowhere: {head} has no “{rest}”.")
    return path


def _hops(path: str) -> list[str]:
    return path.partition(CUSTOM)[0].strip(".").split(".") if not path.startswith(CUSTOM) else []


def _own_filter(object_type: ObjectType, condition: Filter) -> str | None:
    """NetBox's filter for a dotted path that names an object: `region` for `site.region`, `role` for `role.name`."""
    *hops, last = condition.field.split(".")
    if hops and last in ("name", "slug"):
        *hops, last = hops
    is_the_same = not hops or (hops, last) in _SHORT_CUTS
    return last if condition.op == "is" and is_the_same and last != "id" and filter_name(object_type, last) else None


def _with_inclusive_bound(object_type: ObjectType, condition: Filter) -> Filter:
    """A filter that is no field, such as `mask_length`, may have only `gte` and `lte`. Its numbers are whole."""
    spec = object_type.filters.get(condition.field)
    if spec is None or condition.op not in COMPARISONS or condition.op in spec.lookups:
        return condition
    if paths_of(object_type, condition.field):
        return condition
    bounds = [int(str(value)) for value in condition.values if str(value).isdigit()]
    if f"{condition.op}e" not in spec.lookups or len(bounds) != 1:
        takes = listed(["is", *(op for op in COMPARISONS if op in spec.lookups)], "or")
        raise Refused(f"The filter {condition.field} cannot be used with {condition.op}. It takes {takes}.")
    step = 1 if condition.op == "gt" else -1
    return condition.model_copy(update={"op": f"{condition.op}e", "values": [bounds[0] + step]})


def _checked_filter(schema: Schema, object_type: ObjectType, condition: Filter) -> Filter:
    """NetBox's own filters are checked on their way out. The others are applied to fetched values."""
    field = _own_filter(object_type, condition) or condition.field
    condition = _with_inclusive_bound(object_type, condition.model_copy(update={"field": field}))
    if condition.op == "empty" and condition.values:
        if condition.values not in ([True], [False]):
            raise Refused("The op `empty` takes no values.")
        # `empty` with the value false is the opposite of `empty`.
        negate = condition.negate if condition.values[0] else not condition.negate
        condition = Filter(field=field, op="empty", negate=negate)
    is_relation = _kind(schema, object_type, field) in ("object", "objects")
    if condition.op == "is" and is_relation and "." not in field and not related_type(object_type, field):
        raise Refused(f"{field} can be of several types. Use a filter for one type, or join on {field}_id in SQL.")
    if related_type(object_type, field.removesuffix("_id")) and any(type(v) is int for v in condition.values):
        raise Refused(f'A bare number is not an object. For {field}, give a name, an id like "ipam.vlan:3", or a step.')
    choices = object_type.filters[field].choices if field in object_type.filters else {}
    if choices and condition.op in ("contains", "starts"):  # NetBox takes only whole choices
        test = str.startswith if condition.op == "starts" else str.__contains__
        parts = [fold(str(value)) for value in condition.values]
        if fitting := [choice for choice in choices if any(test(choice, part) for part in parts)]:
            return Filter(field=field, values=[*fitting], negate=condition.negate)
    if field in object_type.filters or related_type(object_type, field) or not paths_of(object_type, field):
        return condition
    field = checked_path(schema, object_type, field)
    spec, values = spec_of(schema, object_type, field), condition.values
    if spec and condition.op == "is":
        if spec.related in _NESTED:
            raise Refused(f"{field} would miss what is nested. Filter a step by {_NESTED[spec.related]} instead.")
        known = {fold(name) for pair in spec.choices.items() for name in pair}
        if unknown := [value for value in values if known and isinstance(value, str) and fold(value) not in known]:
            raise Refused(f"{field} cannot be “{unknown[0]}”. It can be {listed(spec.choices, 'or', 30)}.")
        if spec.related:
            values = [Name(name=value, type=spec.related) if isinstance(value, str) else value for value in values]
    return condition.model_copy(update={"field": field, "values": values})
