"""What to select for REST's fields, and how GraphQL's rows become REST's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.graphql.doubts import Doubts
from orchestration.netbox.server.graphql.table import Field, NeedsRest, Shape, table
from orchestration.netbox.server.nesting import is_unread

_FAMILIES = ("primary_ip4", "primary_ip6")


def selection(shape: Shape, names: Iterable[str]) -> str:
    parts = ["id"]
    for name in names:
        field = shape.fields.get(name)
        if field is None or is_secret(shape.type, name):
            raise NeedsRest(f"the field {name}")
        parts += _selected(shape, name, field)
    return " ".join(dict.fromkeys(parts))


def _selected(shape: Shape, name: str, field: Field) -> list[str]:
    match field.kind:
        case "url":
            return []
        case "copy":
            return [field.detail]
        case "display":
            return ["display", *field.detail]
        case "type_name":
            return [f"{name}{{app_label model}}"]
        case "primary_ip":
            return [part for each in _FAMILIES for part in _selected(shape, each, _field(shape, each))]
        case "parent_device":
            return ["parent_bay{id}"]
        case "one_id":
            return [f"{name}{{id}}"]
        case "one" | "many":
            return [f"{name}{{{_nested_selection(field.detail)}}}"]
        case "any":
            members = " ".join(f"...on {member}{{{_nested_selection(each)}}}" for member, each in field.detail.items())
            return [f"{name}{{__typename {members}}}"]
    return [name]


def _field(shape: Shape, name: str) -> Field:
    field = shape.fields[name]
    assert field, "`selection` has refused the others"
    return field


@cache
def _nested_fields(shape_name: str) -> tuple[str, ...] | None:
    """None if GraphQL lacks one of them. Only a row that has such an object then needs REST."""
    fields = table().shapes[shape_name].fields
    names = tuple(name for name in fields if not is_unread(name))
    return names if all(fields[name] for name in names) else None


def _nested_selection(shape_name: str) -> str:
    return selection(table().shapes[shape_name], _nested_fields(shape_name) or ())


@dataclass(frozen=True)
class Vocabulary:
    """What REST writes into a row, and GraphQL does not."""

    api_root: str
    endpoints: dict[str, str]  # by type
    labels: dict[tuple[str, str], dict[str, str]]  # of each stored value, by type and field

    @classmethod
    def of(cls, netbox_url: str, condensed: dict[str, Any]) -> Self:
        """From this NetBox's own schema, since an admin can add choices."""
        types = condensed["types"]
        labels = {
            (name, field): condensed["choices"][choices]
            for name, entry in types.items()
            for field, (_, _, choices) in entry["fields"].items()
            if choices
        }
        return cls(f"{netbox_url}/api", {name: entry["endpoint"] for name, entry in types.items()}, labels)


class Rows:
    """Converts the rows of one reply, and notes what in them a permission may have left out."""

    def __init__(self, vocabulary: Vocabulary, *, prefers_ipv4: bool) -> None:
        self.doubts = Doubts()
        self._vocabulary = vocabulary
        self._prefers_ipv4 = prefers_ipv4  # where an object has a primary address of each family
        self._nested_so_far: dict[tuple[str, str], Object] = {}  # a thousand devices have few sites and roles

    def converted(self, shape: Shape, names: Iterable[str], row: Object) -> Object:
        return {name: self._value(shape, name, _field(shape, name), row) for name in names}

    def _value(self, shape: Shape, name: str, field: Field, row: Object) -> Any:
        value = row.get(name)
        match field.kind:
            case "plain" | "display":
                return value
            case "number":
                return None if value is None else int(value)
            case "url":
                return f"{self._vocabulary.api_root}/{self._vocabulary.endpoints[shape.type]}/{row['id']}/"
            case "copy":
                return row[field.detail]
            case "one" | "one_id" | "any":
                return self._one(shape, row, field, value)
            case "many":
                self.doubts.about_links(shape.type, row["id"], field.key, [each["id"] for each in row[name]])
                return [self._nested(field.detail, each) for each in row[name]]
            case "choice":
                return None if value in (None, "") else {"value": value, "label": self._label(shape, name, value)}
            case "decimal":
                return None if value is None else float(value)
            case "type_name":
                return value and f"{value['app_label']}.{value['model']}"
            case "custom_fields":
                self.doubts.about_custom_fields(row[name])
                return value
            case "primary_ip":
                ip4, ip6 = self.converted(shape, _FAMILIES, row).values()
                return (ip4 or ip6) if self._prefers_ipv4 else (ip6 or ip4)
            case "parent_device" if row["parent_bay"] is None:  # NetBox shows the bay whatever the permissions
                return None
        raise NeedsRest(f"a value of {name}")

    def _one(self, shape: Shape, row: Object, field: Field, linked: Object | None) -> Object | int | None:
        if linked is None:
            self.doubts.about_links(shape.type, row["id"], field.key, [])
            return None
        if field.kind == "one_id":
            return int(linked["id"])
        return self._nested(field.detail.get(linked["__typename"]) if field.kind == "any" else field.detail, linked)

    def _nested(self, shape_name: str | None, row: Object) -> Object:
        if not (shape_name and (names := _nested_fields(shape_name))):
            raise NeedsRest("an object that GraphQL shows in part")
        if (key := (shape_name, row["id"])) not in self._nested_so_far:
            self._nested_so_far[key] = self.converted(table().shapes[shape_name], names, row)
        return self._nested_so_far[key]

    def _label(self, shape: Shape, name: str, value: Any) -> str:
        labels = self._vocabulary.labels.get((shape.type, name), {})
        if str(value) not in labels:
            raise NeedsRest(f"a choice of {name} that the schema lacks")
        return labels[str(value)]
