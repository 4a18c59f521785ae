"""Whether an entry of the change log can have altered a cached result. In doubt, it can."""

from dataclasses import dataclass
from typing import Self

from orchestration.netbox.schema.redaction import is_of_a_plugin
from orchestration.netbox.schema.types import CHANGES, Object, ObjectType, Schema

# Fields that no name, default order or other object derives from, each with what a filter on it is called.
_PLAIN_FIELDS = {
    "comments": "comments",
    "custom_fields": "cf_",
    "description": "description",
    "last_updated": "last_updated",
    "serial": "serial",
    "status": "status",
}
_STATUS_SPREADS = {"dcim.cable", "wireless.wirelesslink"}  # to whether ports count as connected
# Types that alter objects which have no field pointing at them.
_AFFECT_ALL = {"dcim.cabletermination", "dcim.devicebay", "extras.customfield", "extras.customfieldchoiceset"}
# Fields that nest objects of any type.
_OPEN_ENDED = {"assignments", "termination_a", "termination_z"}
_ALWAYS_OWN = {"id", "display", "display_url", "comments", "custom_fields"}
# Filters that are no field, but only follow one of these fields onward.
_FOLLOWS = {
    "manufacturer": ("device_type",),
    "region": ("site", "device"),
    "site": ("device",),
    "site_group": ("site", "device"),
    "tag": ("tags",),
    "tenant_group": ("tenant",),
}


@dataclass(frozen=True)
class Provenance:
    """What a result was made from."""

    type: ObjectType
    fields: list[str]
    criteria: list[str]  # its filter keys and its ordering


@dataclass(frozen=True)
class Change:
    id: int
    type: str
    object_id: int
    plain_fields: frozenset[str] | None  # set when an update touched nothing but plain fields

    @classmethod
    def from_log(cls, entry: Object) -> Self:
        type_, before, after = entry["changed_object_type"], entry.get("prechange_data"), entry.get("postchange_data")
        plain = None
        if before and after and type_ not in _STATUS_SPREADS and not is_of_a_plugin(type_):
            edited = frozenset(key for key in before | after if before.get(key) != after.get(key))
            if edited <= _PLAIN_FIELDS.keys():
                plain = edited | {"last_updated"}
        return cls(entry["id"], type_, entry["changed_object_id"], plain)


class Dependencies:
    def __init__(self, schema: Schema) -> None:
        self._types = schema.types
        self._reach: dict[str, frozenset[str]] = {}

    def alters_result(self, change: Change, provenance: Provenance, body: bytes) -> bool:
        if self._alters_anything(change, provenance.type):
            return True
        if change.plain_fields is None:
            return change.type in self._reachable(provenance.type) or not self._looks_only_forward(provenance)
        # A plain edit shows where the object does, and can move it into a result that selects on the field.
        words = [_PLAIN_FIELDS[field] for field in change.plain_fields] + ["_by_request"]
        selected = any(key == "q" or word in key for key in provenance.criteria for word in words)
        end_of_its_url = f'/{self._types[change.type].endpoint}/{change.object_id}/"'
        return selected or end_of_its_url.encode() in body

    def _alters_anything(self, change: Change, object_type: ObjectType) -> bool:
        changed = self._types.get(change.type)
        if changed is None or change.type in _AFFECT_ALL or object_type.name == CHANGES:
            return True
        return bool(changed.plugin or object_type.plugin)

    def _reachable(self, object_type: ObjectType) -> frozenset[str]:
        """The type and all that its fields lead to. Moving a rack moves its devices without logging that."""
        if object_type.name not in self._reach:
            found, queue = {object_type.name}, [object_type]
            for current in queue:
                for spec in [*current.fields.values(), *(custom.spec for custom in current.custom_fields.values())]:
                    if spec.related in self._types and spec.related not in found:
                        found.add(spec.related)
                        queue.append(self._types[spec.related])
            self._reach[object_type.name] = frozenset(found)
        return self._reach[object_type.name]

    def _looks_only_forward(self, provenance: Provenance) -> bool:
        """Whether it used only the objects' own columns and what they point at: no count, search or reverse join."""
        fields = provenance.type.fields

        def forward(name: str) -> bool:
            spec = fields.get(name)
            if spec is None or "count" in name or name in _OPEN_ENDED:
                return False
            if spec.kind in ("object", "objects"):
                return spec.related is not None
            return name in _ALWAYS_OWN or name in provenance.type.filters

        def forward_filter(key: str) -> bool:
            name = key.removeprefix("-").partition("__")[0]
            stem = name.removesuffix("_id")
            return name.startswith("cf_") or any(map(forward, (name, stem, *_FOLLOWS.get(stem, ()))))

        return all(map(forward, provenance.fields)) and all(map(forward_filter, provenance.criteria))
