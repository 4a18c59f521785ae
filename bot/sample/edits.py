"""Edits to the sample estate, logged as NetBox logs them, so that a watch has something to post.

Only an object's own plain fields and choices can be set, because what NetBox derives from the rest is recorded.
"""

from dataclasses import replace
from typing import Any

from bot.sample.recording import ROOT, Recording
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import CHANGES, Object
from orchestration.text.moments import utc_now


def with_update(recording: Recording, object_type: str, object_id: int, user: str, **values: Any) -> Recording:
    labels = {name: spec.choices for name, spec in bundled_schema().types[object_type].fields.items()}
    written = {
        name: {"value": value, "label": labels[name][value]} if labels.get(name) else value
        for name, value in values.items()
    }
    before = _find(recording, object_type, object_id)
    return _logged(recording, object_type, user, before, before | written)


def with_deletion(recording: Recording, object_type: str, object_id: int, user: str) -> Recording:
    return _logged(recording, object_type, user, _find(recording, object_type, object_id), None)


def _find(recording: Recording, object_type: str, object_id: int) -> Object:
    return next(item for item in recording.objects[object_type] if item["id"] == object_id)


def _logged(recording: Recording, object_type: str, user: str, before: Object, after: Object | None) -> Recording:
    """The recording that was given stays as it is."""
    log = recording.objects[CHANGES]
    number = max(entry["id"] for entry in log) + 1
    brief = after and {name: after[name] for name in recording.brief_fields[object_type] if name in after}
    entry = log[0] | {
        "id": number,
        "url": f"{ROOT}/api/core/object-changes/{number}/",
        "time": f"{utc_now():%Y-%m-%dT%H:%M:%S.%fZ}",
        "user": None,
        "user_name": user,
        "action": {"value": "update", "label": "Updated"} if after else {"value": "delete", "label": "Deleted"},
        "changed_object_type": object_type,
        "changed_object_id": before["id"],
        "changed_object": brief,
        "object_repr": before["display"],
        "message": "",
        "prechange_data": _snapshot(before),
        "postchange_data": _snapshot(after or {}),
    }
    objects = [after if item is before else item for item in recording.objects[object_type]]
    edited = {object_type: [item for item in objects if item], CHANGES: [entry, *log]}
    return replace(recording, objects=recording.objects | edited)


def _snapshot(item: Object) -> Object:
    """The log holds an id for a related object, and the stored value for a choice."""
    return {
        name: value.get("id", value.get("value")) if isinstance(value, dict) else value
        for name, value in item.items()
        if name not in ("id", "url", "display", "display_url", "custom_fields") and not isinstance(value, list)
    }
