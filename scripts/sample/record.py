"""Record a NetBox that holds the sample estate: `NETBOX_TOKEN=... python -m scripts.sample.record URL`.

Use a token that can view everything and change nothing.
"""

import gzip
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import datetime
from functools import cache

from bot.sample import recording
from bot.sample.filters import related_type
from bot.sample.recording import Recording
from orchestration.netbox.condensed import bundled_schema
from orchestration.netbox.schema import CHANGES, Object, ObjectType
from scripts.sample.api import Api, LoadError, run
from scripts.sample.history import HISTORY, LOAD_AGE, USERS

NOT_OF_THE_ESTATE = ("core.job", "core.objecttype")
TRACED = ("interface", "consoleport", "consoleserverport", "powerport", "poweroutlet", "powerfeed")
PASSED_THROUGH = ("frontport", "rearport", "circuittermination")
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
WORKERS = 3


def record(api: Api) -> None:
    history = api.all("core/object-changes", user_name=list(USERS), ordering="id")
    if len({change["request_id"] for change in history}) != len(HISTORY):
        raise LoadError(f"{api.url} does not hold the sample's history. Load the estate into an empty NetBox first.")
    made = Recording({}, [], {}, {}, {})
    types = bundled_schema().types
    for object_type in types.values():
        _record_objects(api, made, object_type)
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(lambda name: _record_matches(api, made, types[name]), made.objects))
        paths = list(_trace_paths(made))
        made.replies.update(zip(paths, pool.map(lambda path: api.send("GET", path), paths), strict=True))
    status, user = api.send("GET", "status"), api.send("GET", "authentication-check")
    made.replies["status"] = status | {"hostname": "sample"}
    made.replies["authentication-check"] = {"username": "sample", "permissions": user["permissions"]}
    text = json.dumps({"format": recording.FORMAT, **asdict(made)}, ensure_ascii=False, separators=(",", ":"))
    text = _backdated(text, api, history).replace(api.url, recording.ROOT)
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
    if name == "device_status":
        return list(spec.choices)
    if name == "related_object_type":
        return list(types)
    related = related_type(object_type, name)
    if related not in made.objects or f"{name}_id" in object_type.filters or name == "tag_id":
        return []
    is_tree = "_depth" in types[related].fields
    if {name.removesuffix("_id"), f"{name.removesuffix('_id')}s"} & set(object_type.fields) and not is_tree:
        return []  # the object's own field has the answer
    return [*(str(item["id"]) for item in made.objects[related]), "null"]


def _trace_paths(made: Recording) -> Iterator[str]:
    for name, objects in made.objects.items():
        model = name.partition(".")[2]
        if model in TRACED + PASSED_THROUGH:
            endpoint, view = bundled_schema().types[name].endpoint, "trace" if model in TRACED else "paths"
            yield from (f"{endpoint}/{item['id']}/{view}" for item in objects)


def _backdated(text: str, api: Api, history: list[Object]) -> str:
    """Replace each time by the age of the event during which it was written."""
    last_of_load = api.send("GET", "core/object-changes", id__lt=history[0]["id"], ordering="-id", limit=1)
    times = {change["request_id"]: change["time"] for change in [*last_of_load["results"], *history]}
    ages = [LOAD_AGE, *(event.age for event in HISTORY)]
    events = dict(zip(map(datetime.fromisoformat, times.values()), ages, strict=True))

    @cache
    def marker(written: str) -> str:
        moment = datetime.fromisoformat(written)
        # An object is stamped just before its change is logged.
        return recording.age_marker(events[min((time for time in events if time >= moment), default=max(events))])

    return TIME.sub(lambda time: marker(time[0]), text)


if __name__ == "__main__":
    run(record, __doc__)
