"""A type or a report in a line, for the model."""

from datetime import datetime
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from orchestration.netbox.schema.types import FieldSpec, ObjectType
from orchestration.objects.attributes import paths_of
from orchestration.reports.kit.spec import ReportSpec

_NOISE = frozenset(
    """id url display_url display custom_fields created last_updated comments description tags tag owner owner_group q
    created_by_request modified_by_request updated_by_request contact_group contact_role tenant_group latitude longitude
    config_template slug""".split()
)
# Nobody asks about these by accident, and `describe` still shows them.
_RARE = ("cooling", "rf_", "qinq", "vc_", "vdc", "l2vpn", "virtual_circuit", "bay", "_template", "weight", "outer_")
_MOST_CHOICES = 8
_KINDS: dict[object, str] = {bool: "true", datetime: "ISO time"}


def type_sheet(object_type: ObjectType, *, brief: bool = False) -> str:
    def wanted(name: str) -> bool:
        return name not in _NOISE and name[0] != "_" and not (brief and any(part in name for part in _RARE))

    fields = [_field(name, spec, brief) for name, spec in object_type.fields.items() if wanted(name)]
    fields += [_field(f"cf_{name}", custom.spec, brief) for name, custom in object_type.custom_fields.items()]
    others = sorted({name.removesuffix("_id") for name in object_type.filters} - object_type.fields.keys())
    others = [name for name in others if wanted(name) and not name.startswith("cf_")]
    fields += [name for name in others if paths_of(object_type, name)]
    filters = [
        _field(name, FieldSpec(spec.kind, choices=spec.choices), brief)
        if (spec := object_type.filters.get(name))
        else name
        for name in others
        if not paths_of(object_type, name)
    ]
    return f"{object_type.name}: {' '.join(fields)}" + (f"; filter only: {' '.join(filters)}" if filters else "")


def _field(name: str, spec: FieldSpec, brief: bool) -> str:
    telling = not brief or name in ("status", "kind", "mode") or name.startswith("cf_")
    if spec.choices and telling and len(spec.choices) <= (_MOST_CHOICES if brief else 300):
        return f"{name}({'|'.join(spec.choices)})"
    return f"{name}({spec.kind})" if name.startswith("cf_") else name


def report_sheet(spec: ReportSpec) -> str:
    types = sorted(name.partition(".")[2] for name in spec.subjects or ())
    if spec.subjects is None:
        subjects = "[any]"
    else:
        subjects = f"[{' '.join(types)}]" if types else ""
    args = ", ".join(_argument(name, field) for name, field in spec.args.model_fields.items())
    return f"{spec.name}{subjects}{f'({args})' if args else ''} {spec.summary}"


def _argument(name: str, field: FieldInfo) -> str:
    kinds = [field.annotation, *get_args(field.annotation)]
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    hint = " ".join(filter(None, ["|".join(choices), field.description]))
    hint = hint or next((_KINDS[kind] for kind in kinds if kind in _KINDS), "")
    return f"{name}: {hint}" if hint else name
