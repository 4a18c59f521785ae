"""What a changed object is at or part of, now and before its change.

The change log has no filter for a place. Going up from the few objects that changed costs the same however many
places are watched, where going down from each place would not.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_interface, ip_network

from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import objects_in
from orchestration.objects.type_names import ADDRESS, CABLE, CIRCUIT, PREFIX, RANGE, SITE, VLAN, VM
from orchestration.reports.history.log_entries import types_by_id
from orchestration.reports.kit.reader import id_of, numbers
from orchestration.reports.kit.subjects import HOLDERS

Key = tuple[str, int]  # a type and an id
Link = tuple[str, Key]  # a field, and what it points at

# A part belongs to the tenant of its whole. A device does not belong to the tenant of its site.
_WHOLES = ("device", "virtual_machine", "assigned_object", "object", "parent", "parent_object", "circuit", "prefix")
_PLACES = ("site", "location", "rack", "region", "scope", "cluster", "virtual_chassis", "power_panel", "group")
_ENDS = ("termination", "a_terminations", "b_terminations")
_CIRCUIT_ENDS = ("termination_a", "termination_z")
_UPWARD = (*_WHOLES, *_PLACES, *_ENDS, *_CIRCUIT_ENDS, "tenant")
_BLOCK_FIELDS = {ADDRESS: "address", PREFIX: "prefix", RANGE: "start_address"}
_CABLE_END = "dcim.cabletermination"


def key_of(change: Object) -> Key:
    return change["changed_object_type"], change["changed_object_id"]


def has_a_place(netbox: NetBox, object_type: str) -> bool:
    """Whether objects of this type stand somewhere, unlike a role or a tag."""
    return any(name not in ("parent", "group") for name in _upward_fields(netbox, object_type))


async def places_of(netbox: NetBox, changes: Sequence[Object], watched: Collection[Key]) -> dict[int, set[Key]]:
    """By the change's id, with the object itself. Only the prefixes at or among `watched` count as places."""
    snapshots = [snapshot for change in changes for snapshot in _snapshots(change)]
    type_ids = (value for each in snapshots for name, value in each.items() if name.removesuffix("_type") in _UPWARD)
    types = await types_by_id(netbox, (each for each in type_ids if isinstance(each, int)))
    blocks = await _blocks(netbox, watched) if any(key_of(each)[0] in _BLOCK_FIELDS for each in changes) else {}

    logged: dict[int, set[Link]] = defaultdict(set)
    gone: dict[Key, set[Link]] = defaultdict(set)  # where deleted objects were
    for change in changes:
        object_type, _ = key = key_of(change)
        for snapshot in _snapshots(change):
            links = {*_logged_links(netbox, object_type, snapshot, types), *_inside(blocks, object_type, snapshot)}
            logged[change["id"]] |= links
            if not change["changed_object"]:
                gone[key] |= links
            if object_type == _CABLE_END:  # a cable's own snapshots do not say what it joins
                gone[CABLE, snapshot["cable"]] |= links
    starts = {*map(key_of, changes), *(key for links in [*logged.values(), *gone.values()] for _, key in links)}
    current = await _current_links(netbox, starts)
    graph = {key: current.get(key) or gone.get(key, set()) for key in {*current, *gone}}
    return {each["id"]: _above(key_of(each), logged[each["id"]], graph) for each in changes}


def _snapshots(change: Object) -> list[Object]:
    return [snapshot for side in ("prechange_data", "postchange_data") if (snapshot := change.get(side))]


def _upward_fields(netbox: NetBox, object_type: str) -> list[str]:
    known = netbox.schema.types[object_type].fields if object_type in netbox.schema.types else {}
    names = [name for name in _UPWARD if name in known and known[name].kind in ("object", "objects", "json")]
    not_a_place = {"device"} if object_type == VM else set()  # its host
    if object_type not in (SITE, VLAN):
        not_a_place.add("group")
    return [name for name in names if name not in not_a_place]


def _logged_links(netbox: NetBox, object_type: str, snapshot: Object, types: dict[int, str]) -> Iterator[Link]:
    for name in _UPWARD:
        if snapshot.get(f"{name}_type") in types and snapshot.get(f"{name}_id"):
            yield name, (types[snapshot[f"{name}_type"]], snapshot[f"{name}_id"])
    for name in _upward_fields(netbox, object_type):
        related = netbox.schema.types[object_type].fields[name].related
        if related and isinstance(snapshot.get(name), int):
            yield name, (related, snapshot[name])


async def _current_links(netbox: NetBox, keys: set[Key]) -> dict[Key, set[Link]]:
    """Of `keys` and all above them, in one request for each type and level."""
    found: dict[Key, set[Link]] = {}

    async def read(object_type: str, ids: list[int]) -> None:
        fields = _upward_fields(netbox, object_type)
        if not fields or "id" not in netbox.schema.types[object_type].filters:
            return
        with excusing_refusal():  # a place that the token may not read is not one that it watches
            for item in await netbox.all(object_type, {"id": numbers(ids)}, fields=fields):
                nested = [(name, each.get("object", each)) for name in fields for each in objects_in(item.get(name))]
                found[object_type, item["id"]] = {
                    (name, (kind, each["id"])) for name, each in nested if each and (kind := netbox.type_of(each))
                }

    while keys:
        by_type = defaultdict(list)
        for key in keys:
            found[key] = set()
            by_type[key[0]].append(key[1])
        await gathered(map(read, by_type, by_type.values()))
        keys = {key for links in found.values() for _, key in links} - found.keys()
    return found


def _above(start: Key, logged: set[Link], graph: dict[Key, set[Link]]) -> set[Key]:
    # A cable to one end of a circuit is not at the site of its other end.
    takes_both_ends = start[0] not in (CABLE, _CABLE_END) and not start[0].startswith("ipam.")
    reached = [(start, True)]  # each with whether `start` is a part of it
    for key, is_whole in reached:
        for field, above in graph.get(key, set()) | (logged if key == start else set()):
            step = above, is_whole and field in _WHOLES
            is_barred = (field == "tenant" and not is_whole) or (key[0] == CIRCUIT and not takes_both_ends)
            if not is_barred and step not in reached:
                reached.append(step)
    return {key for key, _ in reached}


_Blocks = dict[tuple[int | None, IPv4Network | IPv6Network], list[int]]  # prefixes' ids, by VRF and network


async def _blocks(netbox: NetBox, watched: Iterable[Key]) -> _Blocks:
    asked: dict[str, list[int]] = defaultdict(list)
    for object_type, number in watched:
        name = "id" if object_type == PREFIX else HOLDERS.get(object_type)
        if name in netbox.schema.types[PREFIX].filters:
            asked[name].append(number)
    queries: list[Params] = [{name: numbers(ids)} for name, ids in asked.items()]
    blocks: _Blocks = defaultdict(list)
    with excusing_refusal():
        for items in await gathered(netbox.all(PREFIX, params, fields=["prefix", "vrf"]) for params in queries):
            for item in items:
                blocks[id_of(item["vrf"]), ip_network(item["prefix"])].append(item["id"])
    return blocks


def _inside(blocks: _Blocks, object_type: str, snapshot: Object) -> Iterator[Link]:
    if not blocks or not (written := snapshot.get(_BLOCK_FIELDS.get(object_type, ""))):
        return
    block = ip_network(written if object_type == PREFIX else ip_interface(written).ip)
    for length in range(block.prefixlen + 1):
        for number in blocks.get((snapshot.get("vrf"), block.supernet(new_prefix=length)), ()):
            yield "prefix", (PREFIX, number)
