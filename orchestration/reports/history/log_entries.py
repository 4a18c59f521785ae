"""Reading the change log and the journal, without the entries about objects that the token may not see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import CHANGES, Object, Params
from orchestration.objects.type_names import (
    ADDRESS,
    CIRCUIT,
    DEVICE,
    INTERFACE,
    OBJECT_TYPE,
    PREFIX,
    RACK,
    SITE,
    TENANT,
    VLAN,
    VM,
    VM_INTERFACE,
)
from orchestration.reports.kit.reader import numbers
from orchestration.reports.kit.subjects import CONTENTS, HOLDERS, Reach

BRIEF = ("time", "user_name", "action", "changed_object_type", "changed_object_id", "changed_object")
WHOLE = (*BRIEF, "object_repr", "message", "prechange_data", "postchange_data")
# NetBox files a change to a part under its whole too: a port under its device, an address under its interface.
_HAVE_PARTS = (DEVICE, VM, INTERFACE, VM_INTERFACE, CIRCUIT, RACK, SITE, TENANT, "dcim.devicetype", "vpn.tunnel")
_MOVABLE = (DEVICE, VM, RACK, PREFIX, VLAN)
_MOST_SEARCHED = 1_000
NAMELESS = "(name withheld)"
WHY_NAMELESS = "I can't check this token's right to a deleted object, so I leave out its name and fields."


@dataclass
class FoundChanges:
    changes: list[Object]  # newest first
    whole: bool = True  # False if NetBox holds older ones too
    count: int | None = None  # how many there are in all, if that is known and not the number read
    withheld: bool = False  # some are about objects that the token may not see
    notes: list[str] = field(default_factory=list)


def queries(reach: Reach | None, params: Params, object_type: str | None) -> list[Params]:
    """Queries whose union is the changes to everything in reach."""
    of_type = {**params, "changed_object_type": [object_type]} if object_type else params
    if reach is None:
        return [of_type]
    found = []
    for kind, own in sorted(reach.ids.items()):
        if own and object_type in (None, kind):
            found.append({**params, "changed_object_type": [kind], "changed_object_id": numbers(own)})
        if (wholes := reach.with_parts(kind)) and kind in _HAVE_PARTS and object_type != kind:
            found.append({**of_type, "related_object_type": [kind], "related_object_id": numbers(wholes)})
    return found


async def read_changes(turn: Turn, asked: Sequence[Params], fields: Sequence[str], limit: int | None) -> FoundChanges:
    """At least the newest `limit` matches; all of them if it is None."""
    netbox = turn.netbox
    known = [name for name in fields if name in netbox.schema.types[CHANGES].fields]

    async def read(params: Params) -> tuple[int, list[Object]]:
        if limit is None:
            changes = await netbox.all(CHANGES, params, fields=known)
            return len(changes), changes
        page = await netbox.page(CHANGES, params, fields=known, order=["-time"], limit=limit)
        return page.count, page.objects

    pages = await gathered(map(read, asked))
    changes = newest_first(change for _, objects in pages for change in objects)
    whole = all(count == len(objects) for count, objects in pages)
    if not whole:
        changes = changes[:limit]
    shown = await _visible_changes(turn, changes)
    found = FoundChanges(shown, whole, withheld=len(shown) < len(changes))
    if not whole and not found.withheld and len(pages) == 1 and await netbox.sees_all(DEVICE):
        found.count = pages[0][0]
    return found


def newest_first(changes: Iterable[Object]) -> list[Object]:
    unique = {change["id"]: change for change in changes}.values()
    return sorted(unique, key=lambda change: (datetime.fromisoformat(change["time"]), change["id"]), reverse=True)


async def departed_from(turn: Turn, reach: Reach | None, params: Params, object_type: str | None) -> list[FoundChanges]:
    """Changes to what was in reach at the time, and has since been deleted or moved away."""
    if reach is None or not (reach.holders or reach.has_prefixes):
        return []
    deletable, movable = (
        [kind for kind in kinds if object_type in (None, kind)]
        for kinds in ((CONTENTS, _MOVABLE) if reach.holders else ((ADDRESS,), ()))
    )
    searches = [_of_the_deleted(turn, reach, params, deletable)] if deletable else []
    if movable and "update" in params.get("action", ["update"]):
        searches.append(_once_in_reach(turn, reach, {**params, "action": ["update"], "changed_object_type": movable}))
    return await gathered(searches)


async def _of_the_deleted(turn: Turn, reach: Reach, params: Params, types: list[str]) -> FoundChanges:
    """A deletion says where the object was, and so places its creation and its edits too."""
    deletions = {"action": ["delete"], "changed_object_type": types}
    if params.get("action") == ["delete"]:
        return await _once_in_reach(turn, reach, params | deletions)
    # It may have been deleted by someone else, or after the period.
    since = {name: values for name, values in params.items() if name == "time_after"}
    found = await _once_in_reach(turn, reach, since | deletions)
    gone = defaultdict(list)
    for change in found.changes:
        gone[change["changed_object_type"]].append(change["changed_object_id"])
    asked = [{**params, "changed_object_type": [kind], "changed_object_id": numbers(own)} for kind, own in gone.items()]
    found.changes = (await read_changes(turn, asked, WHOLE, None)).changes
    return found


async def _once_in_reach(turn: Turn, reach: Reach, params: Params) -> FoundChanges:
    """The log has no filter for a place, so the snapshots from before its newest changes are searched."""
    found = await read_changes(turn, [params], WHOLE, _MOST_SEARCHED)
    places = {HOLDERS[kind].removesuffix("_id"): own for kind, own in reach.holders.items()}
    if places.keys() & {"region", "site_group"}:
        places["site"] = reach.ids[SITE]
    scopes = ((change["prechange_data"] or {}).get("scope_type") for change in found.changes)
    scope_types = await types_by_id(turn.netbox, filter(None, scopes))

    def was_in_reach(change: Object) -> bool:
        old = change["prechange_data"] or {}
        if change["changed_object_type"] == ADDRESS and old and reach.holds_address(old["address"], old.get("vrf")):
            return True
        if old.get("scope_id") in reach.ids.get(scope_types.get(old.get("scope_type", 0), ""), ()):
            return True
        return any(old.get(name) in own for name, own in places.items())

    searched = "deletions" if params["action"] == ["delete"] else "updates"
    notes = [] if found.whole else [f"For what is no longer there, I searched the last {_MOST_SEARCHED:,} {searched}."]
    unplaced = any(change["object_repr"] == NAMELESS for change in found.changes)
    return FoundChanges(list(filter(was_in_reach, found.changes)), withheld=found.withheld or unplaced, notes=notes)


async def types_by_id(netbox: NetBox, ids: Iterable[int]) -> dict[int, str]:
    """A snapshot gives a type, such as that of a prefix's scope, by its id."""
    with suppress(Forbidden, Refused):
        types = await netbox.all(OBJECT_TYPE, {"id": numbers(ids)}, fields=["app_label", "model"])
        return {item["id"]: f"{item['app_label']}.{item['model']}" for item in types}
    return {}


async def _visible_changes(turn: Turn, changes: list[Object]) -> list[Object]:
    if turn.settings.external_server:  # it has one identity, whose rights cannot be learnt
        return changes
    shown = await visible(turn.netbox, ((one["changed_object_type"], one["changed_object_id"]) for one in changes))
    unseen = {one["id"] for one in changes if (one["changed_object_type"], one["changed_object_id"]) not in shown}
    if any(change["changed_object"] for change in changes if change["id"] in unseen):
        return [change for change in changes if change["id"] not in unseen]
    # Only deleted objects are in doubt, and the token may well see everything. "Nothing was deleted" would be wrong.
    nameless = {"object_repr": NAMELESS, "message": "", "prechange_data": {}, "postchange_data": {}}
    return [change | nameless if change["id"] in unseen else change for change in changes]


async def visible(netbox: NetBox, keys: Iterable[tuple[str, int]]) -> set[tuple[str, int]]:
    """Those that the token may see. A deleted object counts only if the token sees its whole type."""
    by_type = defaultdict(set)
    for kind, number in keys:
        by_type[kind].add(number)

    async def seen(kind: str) -> set[int]:
        # A type with no API of its own, such as a port mapping, is a part of a device.
        if await netbox.sees_all(kind if kind in netbox.schema.types else DEVICE):
            return by_type[kind]
        if kind not in netbox.schema.types:
            return set()
        try:
            return {item["id"] for item in await netbox.all(kind, {"id": numbers(by_type[kind])}, fields=())}
        except Forbidden:
            return set()

    found = await gathered(map(seen, by_type))
    return {(kind, number) for kind, own in zip(by_type, found, strict=True) for number in own}
