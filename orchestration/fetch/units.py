"""Numbers whose unit each object records for itself, such as a cable's length: 50 cm is less than 2 m."""

from collections.abc import Iterable

from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.attributes import paths_of, spoken, value_of, with_unit
from orchestration.text.wording import capitalised, figure, listed

_SHARED_UNIT_FIELDS = {
    "max_weight": "weight_unit",
    **dict.fromkeys(["outer_width", "outer_height", "outer_depth"], "outer_unit"),
}
_METRES = {"km": 1000, "m": 1, "cm": 0.01, "mm": 0.001, "mi": 1609.344, "ft": 0.3048, "in": 0.0254}
_GRAMS = {"kg": 1000, "g": 1, "lb": 453.59237, "oz": 28.349523125}


def unit_field(object_type: ObjectType, name: str) -> str | None:
    """The fact that holds the unit of the fact `name`."""
    owner, dot, fact = name.rpartition(".")
    if fact not in ("length", "weight", "distance", *_SHARED_UNIT_FIELDS) or owner == "custom_fields":
        return None
    unit = owner + dot + _SHARED_UNIT_FIELDS.get(fact, f"{fact}_unit")
    return unit if paths_of(object_type, unit) else None


def with_units(object_type: ObjectType, names: Iterable[str]) -> list[str]:
    return [each for name in names for each in (name, unit_field(object_type, name)) if each]


def unit_of(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> str:
    field = unit_field(object_type, name)
    unit = value_of(netbox, object_type, item, field) if field else None
    return str(unit["value"]) if unit else ""


def comparable(number: float, unit: str) -> float:
    """In metres or grams, rounded so that 100 cm ties with 1 m."""
    return round(number * (_METRES | _GRAMS)[unit], 6) if unit in _METRES | _GRAMS else number


def common_unit(netbox: NetBox, object_type: ObjectType, items: Iterable[Object], name: str) -> str:
    """The one unit in which these objects record a fact. Raises `Refused` if there are several."""
    if not unit_field(object_type, name):
        return ""
    measured = [item for item in items if value_of(netbox, object_type, item, name) is not None]
    units = sorted({unit_of(netbox, object_type, item, name) for item in measured})
    if len(units) > 1:
        raise Refused(
            f"{capitalised(spoken(object_type, name))} is recorded in {listed(unit or 'no unit' for unit in units)} "
            f"for these {object_type.plural}, and I do not add up different units. Narrow it down to one unit."
        )
    return units[0] if units else ""


def amount_of(name: str, number: float, unit: str) -> str:
    return f"{figure(number)} {unit}" if unit else with_unit(name, round(number, 2))
