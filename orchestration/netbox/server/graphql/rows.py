"""What to select for REST's fields, and how GraphQL's rows become REST's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.graphql.doubts import Doubts
from orchestration.netbox.server.graphql.table import Field, NeedsRest, Shape, table

_FAMILIES = ("primary_ip4", "primary_ip6")


def selection(shape: Shape, names: Iterable[str]) -> str:
    parts = ["id"]
    for name in names:
        if name not in shape.fields or is_secret(shape.type, name):
            raise NeedsRest(f"the field {name}")
        parts += _selected(shape, name, shape.fields[name])
    return " ".join(dict.fromkeys(parts))


def _selected(shape: Shape, name: str, field: Field) -> list[str]:
    match field.kind:
        case "url" | "display_url" | "constant":
            return []
        case "display":
            return ["display", *field.detail]
        case "level":
            return ["level"]
        case "family" | "family_number":
            return ["family{value}"]
        case "type_name":
            return [f"{name}{{app_label model}}"]
        case "occupied":
            return ["mark_connected", *(f"{link}{{id}}" for link in field.detail)]
        case "primary_ip":
            return [part for each in _FAMILIES for part in _selected(shape, each, shape.fields[each])]
        case "parent_device":
            return ["parent_bay{id}"]
        case "one" | "one_id" | "many":
            return [f"{name}{{{_whole(field.detail) if field.detail else 'id'}}}"]
        case "any":
            members = " ".join(f"...on {member}{{{_whole(nested)}}}" for member, nested in field.detail.items())
            return [f"{name}{{__typename {members}}}"]
    return [name]


def _whole(shape_name: str) -> str:
    shape = table().shapes[shape_name]
    return selection(shape, shape.fields)


@dataclass(frozen=True)
class Vocabulary:
    """What REST writes into a row, and GraphQL does not."""

    netbox_url: str
    endpoints: dict[str, str]  # by type
    labels: dict[tuple[str, str], dict[str, str]]  # of each stored value, by type and field

    @classmethod
    def of(cls, netbox_url: str, condensed: dict[str, Any]) -> Self:
        """From this NetBox's own schema, since an admin can add choices."""
        labels = {
            (name, field): condensed["choices"][choices]
            for name, entry in condensed["types"].items()
            for field, (_, _, choices) in entry["fields"].items()
            if choices
        }
        return cls(netbox_url, {name: entry["endpoint"] for name, entry in condensed["types"].items()}, labels)


@dataclass(frozen=True)
class Rows:
    """Converts the rows of one reply, and notes what in them a permission may have left out."""

    vocabulary: Vocabulary
    doubts: Doubts

    def converted(self, shape: Shape, names: Iterable[str], row: Object) -> Object:
        return {name: self._value(shape, name, shape.fields[name], row) for name in names}

    def _value(self, shape: Shape, name: str, field: Field, row: Object) -> Any:
        value = row.get(name)
        match field.kind:
            case "plain" | "display":
                return value
            case "number":
                return None if value is None else int(value)
            case "url":
                return f"{self.vocabulary.netbox_url}/api/{self._path(shape, row)}"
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
        return self._derived(shape, name, field, row)

    def _derived(self, shape: Shape, name: str, field: Field, row: Object) -> Any:
        match field.kind:
            case "display_url":
                return f"{self.vocabulary.netbox_url}/{self._path(shape, row)}"
            case "family":
                return {"value": row[name]["value"], "label": f"IPv{row[name]['value']}"}
            case "family_number":
                return row[name]["value"]
            case "level":
                return row["level"]
            case "constant":
                return field.detail
            case "occupied" if row["mark_connected"] or any(row[link] for link in field.detail):
                return True
            case "occupied":
                for link in field.detail:
                    self.doubts.about_links(shape.type, row["id"], link, [])
                return False
            case "primary_ip" if not all(row[each] for each in _FAMILIES):  # else NetBox's PREFER_IPV4 decides
                ip4, ip6 = self.converted(shape, _FAMILIES, row).values()
                return ip4 or ip6
            case "parent_device" if row["parent_bay"] is None:  # NetBox shows this one whatever the permissions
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
        if shape_name is None:
            raise NeedsRest("an object that GraphQL shows in part")
        shape = table().shapes[shape_name]
        return self.converted(shape, shape.fields, row)

    def _path(self, shape: Shape, row: Object) -> str:
        return f"{self.vocabulary.endpoints[shape.type]}/{row['id']}/"

    def _label(self, shape: Shape, name: str, value: Any) -> str:
        labels = self.vocabulary.labels.get((shape.type, name), {})
        if str(value) not in labels:
            raise NeedsRest(f"a choice of {name} that the schema lacks")
        return labels[str(value)]
