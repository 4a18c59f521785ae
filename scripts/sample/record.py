"""Record a NetBox that holds the sample estate: `NETBOX_TOKEN=... python -m scripts.sample.record URL`.

Use a token that can view everything and change nothing.
"""

import gzip
import json
import re
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import cache

from bot.sample import recording
from bot.sample.filters import own_relations, related_type
from bot.sample.recording import Recording
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import CHANGES, Object, ObjectType
from scripts.sample.api import Api, LoadError, run
from scripts.sample.history import HISTORY, LOAD_AGE, USERS

NOT_OF_THE_ESTATE = ("core.job",)
TRACED = ("interface", "consoleport", "consoleserverport", "powerport", "poweroutlet", "powerfeed")
PASSED_THROUGH = ("frontport", "rearport", "circuittermination")
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
JOURNAL = "extras.journalentry"
JOURNAL_TITLE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d")


def record(api: Api) -> None:
    history = api.all("core/object-changes", user_name=list(USERS), ordering="id")
    if len({change["request_id"] for change in history}) != len(HISTORY):
        raise LoadError(f"{api.url} does not hold the sample's history. Load the estate into an empty NetBox first.")
    made = Recording({}, [], {}, {}, {})
    types = bundled_schema().types
    for object_type in types.values():
        _record_objects(api, made, object_type)
    for name in made.objects:
        _record_matches(api, made, types[name])
        _record_traces(api, made, types[name])
    status, user = api.send("GET", "status"), api.send("GET", "authentication-check")
    made.replies["status"] = status | {"hostname": "sample"}
    made.replies["authentication-check"] = {"username": "sample", "permissions": user["permissions"]}
    text = _backdated(made, history).replace(api.url, recording.ROOT)
    recording.FILE.write_bytes(gzip.compress(text.encode(), mtime=0))


def _record_objects(api: Api, made: Recording, object_type: ObjectType) -> None:
    name, endpoint = object_type.name, object_type.endpoint
    if name in NOT_OF_THE_ESTATE:
        return
    brief = api.request("GET", endpoint, brief=1, limit=1)
    if brief.status_code == 403:
        made.forbidden.append(name)
    elif not (first := brief.json()["results"]):
        made.objects[name] = []
    else:
        # The load's own creations would bury the history.
        made.objects[name] = api.all(endpoint, user_name=list(USERS)) if name == CHANGES else api.all(endpoint)
        made.brief_fields[name] = list(first[0])


def _record_matches(api: Api, made: Recording, object_type: ObjectType) -> None:
    """Ask NetBox about every value of the filters that need its own logic, such as a region's descendants."""
    kept = {item["id"] for item in made.objects[object_type.name]}
    matches = made.matches[object_type.name] = {}
    for name in object_type.filters if kept else ():
        for value in _values(made, object_type, name):
            among = {"id": sorted(kept)} if object_type.name == CHANGES else {}
            reply = api.request("GET", object_type.endpoint, fields="id", limit=1000, **among, **{name: value})
            if reply.is_success:
                matches.setdefault(name, {})[value] = [item["id"] for item in reply.json()["results"]]


def _values(made: Recording, object_type: ObjectType, name: str) -> list[str]:
    spec, types = object_type.filters[name], bundled_schema().types
    if spec.kind == "boolean" and name not in object_type.fields:
        return ["true", "false"]
    if name == "kind" and name not in object_type.fields:
        return ["physical", "virtual", "wireless"]
    if name in ("user", "created_by") and object_type.name in (CHANGES, JOURNAL):
        return list(USERS)
    if name == "device_status":
        return list(spec.choices)
    if (object_type.name, name) == (CHANGES, "related_object_type"):
        return list(types)
    related = related_type(object_type, name)
    if related not in made.objects or f"{name}_id" in object_type.filters or name == "tag_id":
        return []
    is_tree = "_depth" in types[related].fields
    if own_relations(object_type, name) and not is_tree:
        return []  # the object's own field has the answer
    return [*(str(item["id"]) for item in made.objects[related]), "null"]


def _record_traces(api: Api, made: Recording, object_type: ObjectType) -> None:
    model = object_type.name.partition(".")[2]
    for port in made.objects[object_type.name]:
        path = f"{object_type.endpoint}/{port['id']}"
        if model in PASSED_THROUGH:
            made.replies[f"{path}/paths"] = api.send("GET", f"{path}/paths")
        elif model in TRACED:
            made.replies[f"{path}/trace"] = api.send("GET", f"{path}/trace") if port["cable"] else []


def _backdated(made: Recording, history: list[Object]) -> str:
    """The recording as JSON, each time replaced by the age of the event during which it was written."""
    # Assigning the contacts is the last thing that the load does before the history.
    end_of_load = max(
        datetime.fromisoformat(item["last_updated"]) for item in made.objects["tenancy.contactassignment"]
    )
    ends = {change["request_id"]: datetime.fromisoformat(change["time"]) for change in history}
    ages = {end_of_load: LOAD_AGE} | {end: event.age for end, event in zip(ends.values(), HISTORY, strict=True)}

    @cache
    def age(written: str) -> timedelta:
        # An object is stamped just before its change is logged.
        return ages[min((end for end in ages if end >= datetime.fromisoformat(written)), default=max(ages))]

    def retitled(item: Object, written: str) -> Object:
        marker = recording.age_marker(age(written), "%Y-%m-%d %H:%M")
        return dict(json.loads(JOURNAL_TITLE.sub(marker, json.dumps(item))))

    made.objects[JOURNAL] = [retitled(entry, entry["created"]) for entry in made.objects[JOURNAL]]
    made.objects[CHANGES] = [retitled(change, change["time"]) for change in made.objects[CHANGES]]
    for change in made.objects[CHANGES]:
        # The id stands in for the microseconds, which keep the changes of one request in order.
        change["time"] = recording.age_marker(age(change["time"]), f"%Y-%m-%dT%H:%M:%S.{change['id']:06}Z")
    parts = {"format": recording.FORMAT, **asdict(made)}
    text = json.dumps(parts, ensure_ascii=False, separators=(",", ":"))
    return TIME.sub(lambda time: recording.age_marker(age(time[0])), text)


if __name__ == "__main__":
    run(record, __doc__)
