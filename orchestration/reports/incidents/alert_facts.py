"""What an alert's objects are and where, in one line each."""

import asyncio
from collections.abc import Sequence

from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, text_of
from orchestration.objects.type_names import ADDRESS, CIRCUIT, DEVICE, STACK, VM
from orchestration.reply import Cell
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import CableMap, Path
from orchestration.reports.cabling.trace import sides_of
from orchestration.reports.incidents.alert_objects import AlertObjects
from orchestration.reports.kit.reader import Reader, choice, numbers
from orchestration.reports.kit.subjects import by_type
from orchestration.steps import Ref
from orchestration.text.wording import listed

MOST_SHOWN = 4
_FIELDS = {
    DEVICE: ("status", "role", "site", "rack", "position", "primary_ip"),
    STACK: ("master", "member_count"),
    VM: ("status", "site", "cluster", "device", "primary_ip"),
    CIRCUIT: ("status", "provider"),
    ADDRESS: ("status", "vrf", "dns_name", "description"),
}


async def alert_facts(reader: Reader, alert: AlertObjects) -> dict[str, Cell]:
    shown = [*alert.subjects, *alert.others][:MOST_SHOWN]
    paths = alert.paths[:MOST_SHOWN]
    passed = [circuit.ref for path in paths for circuit in path.circuits]
    items, landings = await asyncio.gather(
        _read(reader, [*shown, *passed, *alert.far_ends.values()]), _landings(reader, shown)
    )
    facts = {}
    for one in dict.fromkeys([*shown, *passed]):
        if item := items.get(one):
            title = one.label if one.label not in facts else f"{one.label} (#{one.id})"
            facts[title] = Cell(text=" · ".join(filter(None, [*_description(one, item), landings.get(one)])))
    for path in paths:
        title = "Far end" if len(paths) == 1 else f"Far end of {path.origin.name}"
        facts[title] = Cell(text=_far_end(path, alert, items))
    return facts


async def _read(reader: Reader, objects: Sequence[Ref]) -> dict[Ref, Object]:
    ids = by_type(objects)
    found = await gathered(reader.lookup(kind, {"id": numbers(own)}, *_FIELDS[kind]) for kind, own in ids.items())
    items = {(kind, item["id"]): item for kind, own in zip(ids, found, strict=True) for item in own}
    return {one: items[one.type, one.id] for one in objects if (one.type, one.id) in items}


async def _landings(reader: Reader, objects: Sequence[Ref]) -> dict[Ref, str]:
    """Where each circuit's two sides end."""
    cable_map = CableMap(reader)
    circuits = await cable_map.load((one.type, one.id) for one in objects if one.type == CIRCUIT)
    sides = await sides_of(cable_map, circuits)
    return {circuit.ref: " ↔ ".join(side.text for side in own) for circuit, own in sides.items()}


def _state(item: Object) -> str:
    """Only a status that is news."""
    return f"recorded as {text_of(item['status'])}" if choice(item, "status") not in (None, "active") else ""


def _description(one: Ref, item: Object) -> list[str]:
    def prefixed(word: str, field: str) -> str:
        return f"{word} {label(item[field])}" if item.get(field) else ""

    parts = {
        DEVICE: [text_of(item.get("role")), path_text.whereabouts(item)],
        STACK: [f"stack of {item.get('member_count')}", prefixed("master", "master")],
        VM: ["VM", prefixed("on", "device") or prefixed("in cluster", "cluster"), text_of(item.get("site"))],
        CIRCUIT: [f"{text_of(item.get('provider'))} circuit"],
        ADDRESS: ["address", prefixed("VRF", "vrf"), item.get("dns_name", ""), item.get("description", "")],
    }[one.type]
    return [_state(item), *parts, text_of(item.get("primary_ip")).partition("/")[0]]


def _far_end(path: Path, alert: AlertObjects, items: dict[Ref, Object]) -> str:
    if path.state == "uncabled":
        return "no cable is recorded" + ("" if path.origin.item.get("enabled", True) else ", and the port is disabled")
    devices = (items.get(alert.far_ends[end.ref], {}) for end in path.ends if end.ref in alert.far_ends)
    return " · ".join(filter(None, [path_text.far_end(path), listed(filter(None, map(_state, devices)))]))
