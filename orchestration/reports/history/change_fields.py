"""What a change did, from its two snapshots: each field before and after, with names for ids."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import Prefix

from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import FieldSpec, Object
from orchestration.objects.cells import full_label, text_of
from orchestration.objects.relations import FILTER_TYPES
from orchestration.objects.type_names import OBJECT_TYPE, name_field
from orchestration.reports.kit.reader import choice, numbers
from orchestration.text.wording import fold, shortened

_BOOKKEEPING = ("created", "last_updated", "custom_fields", "lft", "rght", "tree_id", "level", "path", "sort_path")
_LONGEST_VALUE = 80
_LEAD_IN = 20  # characters before the first difference
_ALIASES = {"primary_ip": ("primary_ip4", "primary_ip6"), "type": ("type", "device_type"), "tag": ("tags",)}


@dataclass(frozen=True)
class Edit:
    field: str
    before: str
    after: str
    stored: Any  # the new value as NetBox keeps it

    @property
    def text(self) -> str:
        sides = [" ".join(side.split()) for side in (self.before, self.after)]
        alike = Prefix.similarity(*sides)
        if alike > _LONGEST_VALUE // 2 and max(map(len, sides)) > _LONGEST_VALUE:  # both would be cut too early
            sides = ["…" + side[alike - _LEAD_IN :] for side in sides]
        before, after = (shortened(side, _LONGEST_VALUE) or "(none)" for side in sides)
        return f"{self.field.replace('_', ' ')}: {before} → {after}"

    def sets(self, value: str) -> bool:
        members = self.after.split(", ") if isinstance(self.stored, list) else []
        added = set(members) - set(self.before.split(", "))
        return fold(value) in map(fold, [self.after, str(self.stored), *added])


def field_names(typed: str) -> tuple[str, ...]:
    """The snapshot keys that a field's name, as a person or the API spells it, stands for."""
    name = fold(typed).replace(" ", "_").removeprefix("custom_fields.").removeprefix("cf_")
    return _ALIASES.get(name, (name,))


def changed_fields(change: Object) -> list[str]:
    before, after = _snapshots(change)
    if choice(change, "action") == "delete" or (choice(change, "action") == "update" and not before):
        return []
    return [
        name for name in after if _none_if_empty(before.get(name)) != _none_if_empty(after[name]) and _is_edited(name)
    ]


def _is_edited(name: str) -> bool:
    return not (name in _BOOKKEEPING or name.startswith("_") or name.endswith("_count"))


def _none_if_empty(value: Any) -> Any:
    return None if value in ("", [], {}) else value


def _snapshots(change: Object) -> tuple[Object, Object]:
    before, after = (change[side] or {} for side in ("prechange_data", "postchange_data"))
    return {**before, **(before.get("custom_fields") or {})}, {**after, **(after.get("custom_fields") or {})}


class EditReader:
    """Looks up, in one request a type, the names of the objects that some changes' snapshots give by id."""

    def __init__(self, netbox: NetBox) -> None:
        self._netbox = netbox
        self._names: dict[tuple[str, int], str] = {}
        self._types: dict[int, str] = {}

    async def of(self, changes: Iterable[Object]) -> dict[int, list[Edit]]:
        """By the change's id."""
        fields = [(change, name) for change in changes for name in self._fields(change)]
        sides = [(change, name, snapshot) for change, name in fields for snapshot in _snapshots(change)]
        type_ids = {snapshot.get(_type_field(name)) for _, name, snapshot in sides if name.endswith("_id")}
        for item in await self._lookup(OBJECT_TYPE, {one for one in type_ids if isinstance(one, int)}):
            self._types[item["id"]] = f"{item['app_label']}.{item['model']}"

        wanted: dict[str, set[int]] = defaultdict(set)
        for change, name, snapshot in sides:
            if related := self._related(change, name, snapshot):
                wanted[related].update(one for one in _members(snapshot.get(name)) if isinstance(one, int))
        for kind, items in zip(wanted, await gathered(map(self._lookup, wanted, wanted.values())), strict=True):
            self._names |= {(kind, item["id"]): full_label(item) for item in items}

        edits = defaultdict(list)
        for change, name in fields:
            before, after = _snapshots(change)
            texts = [self._text(change, name, snapshot) for snapshot in (before, after)]
            shown = name.removesuffix("_id") if _type_field(name) in after else name
            edits[change["id"]].append(Edit(shown, texts[0], texts[1], after[name]))
        return edits

    def _fields(self, change: Object) -> list[str]:
        """A reference to an object of any type is two fields, `scope_type` and `scope_id`, and counts as one."""
        after = _snapshots(change)[1]
        names = []
        for name in changed_fields(change):
            id_field = f"{name.removesuffix('_type')}_id"
            names.append(id_field if name.endswith("_type") and id_field in after else name)
        return list(dict.fromkeys(names))

    def _spec(self, change: Object, name: str) -> FieldSpec | None:
        object_type = self._netbox.schema.types.get(change["changed_object_type"])
        if not object_type:
            return None
        custom = object_type.custom_fields.get(name)
        return object_type.fields.get(name) or (custom.spec if custom else None)

    def _related(self, change: Object, name: str, snapshot: Object) -> str | None:
        if _type_field(name) in snapshot:
            return self._types.get(snapshot[_type_field(name)])
        spec = self._spec(change, name)
        # A snapshot keeps the fields of the release that wrote it, such as a prefix's site.
        return spec.related if spec else FILTER_TYPES.get(name)

    async def _lookup(self, kind: str, ids: set[int]) -> list[Object]:
        object_type = self._netbox.schema.types.get(kind)
        if not object_type or "id" not in object_type.filters:
            return []
        wanted = ("display", name_field(kind), "device", "virtual_machine", "app_label", "model")
        try:
            fields = [name for name in wanted if name in object_type.fields]
            return await self._netbox.all(kind, {"id": numbers(ids)}, fields=fields)
        except (Forbidden, Refused):
            return []

    def _text(self, change: Object, name: str, snapshot: Object) -> str:
        spec, related = self._spec(change, name), self._related(change, name, snapshot)
        is_reference = related or _type_field(name) in snapshot or (spec and spec.kind in ("object", "objects"))

        def one(value: Any) -> str:
            if isinstance(value, dict | list):
                return "(data)"  # free-form, so it may hold a secret under any name
            if is_reference and isinstance(value, int):
                return self._names.get((related or "", value), f"#{value} (deleted or hidden)")
            return spec.choices.get(str(value), text_of(value)) if spec else text_of(value)

        return ", ".join(map(one, _members(snapshot.get(name))))


def _type_field(name: str) -> str:
    """`scope_type` for `scope_id`."""
    return f"{name.removesuffix('_id')}_type" if name.endswith("_id") else ""


def _members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
