"""Reading the change log and the journal, without the entries about objects that the token may not see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import CHANGES, Object, Params
from orchestration.objects.type_names import CIRCUIT, DEVICE, INTERFACE, RACK, SITE, TENANT, VM, VM_INTERFACE
from orchestration.reports.kit.reader import numbers
from orchestration.reports.kit.subjects import CONTENTS, HOLDERS, Reach

BRIEF = ("time", "user_name", "action", "changed_object_type", "changed_object_id", "changed_object")
WHOLE = (*BRIEF, "object_repr", "message", "prechange_data", "postchange_data")
# NetBox files a change to a part under its whole too: a port under its device, an address under its interface.
_HAVE_PARTS = (DEVICE, VM, INTERFACE, VM_INTERFACE, CIRCUIT, RACK, SITE, TENANT, "dcim.devicetype", "vpn.tunnel")
_MOST_DELETIONS = 1_000
NAMELESS = "(name withheld)"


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
        if own and kind in _HAVE_PARTS and object_type != kind:
            found.append({**of_type, "related_object_type": [kind], "related_object_id": numbers(own)})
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


async def deleted_from(turn: Turn, reach: Reach, params: Params, object_type: str | None) -> FoundChanges:
    """Deletions of objects whose last snapshot puts them at one of the holders in reach."""
    types = [kind for kind in CONTENTS if object_type in (None, kind)]
    asks_for_another_action = "action" in params and params["action"] != ["delete"]
    if not reach.holders or not types or asks_for_another_action:
        return FoundChanges([])
    asked = {**params, "action": ["delete"], "changed_object_type": types}
    found = await read_changes(turn, [asked], WHOLE, _MOST_DELETIONS)
    places = {HOLDERS[kind].removesuffix("_id"): own for kind, own in reach.holders.items()}
    if places.keys() & {"region", "site_group"}:
        places["site"] = reach.ids[SITE]
    snapshots = ((change, change["prechange_data"] or {}) for change in found.changes)
    kept = [change for change, old in snapshots if any(old.get(name) in own for name, own in places.items())]
    notes = [] if found.whole else [f"I looked through only the last {_MOST_DELETIONS:,} deletions."]
    unplaced = any(change["object_repr"] == NAMELESS for change in found.changes)
    return FoundChanges(kept, withheld=found.withheld or unplaced, notes=notes)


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
