"""What can be asked about an object: its fields, and facts that NetBox keeps a hop away, such as a circuit's site."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import FieldSpec, Object, ObjectType, Schema
from orchestration.objects.cells import cell, dig, objects_in, text_of, with_remark
from orchestration.objects.descriptions import description_of
from orchestration.objects.held import Lookup
from orchestration.objects.plugin_links import PASS_ON
from orchestration.objects.type_names import DEVICE, VLAN
from orchestration.objects.vlan_places import with_sites
from orchestration.reply import Cell
from orchestration.text.wording import capitalised, figure, in_a_sentence, listed

CUSTOM = "custom_fields."
HIDDEN = "not visible to this token"
_HIDDEN_FACTS = "_hidden"

# A fact that an object lacks, taken from the first of these parents that has it.
_INHERITED = {
    "site": ("device", "virtual_machine", "rack"),
    "rack": ("device",),
    "region": ("site",),
    "site_group": ("site",),
}
_DERIVED_TYPES = {
    "site": "dcim.site",
    "region": "dcim.region",
    "device": "dcim.device",
    "virtual_machine": "virtualization.virtualmachine",
}
_TITLES = {
    "cid": "Circuit ID",
    "vid": "VLAN ID",
    "vlan.vid": "VLAN ID",
    "device_type": "Model",
    "primary_ip": "Primary IP",
    "primary_ip4": "Primary IPv4",
    "primary_ip6": "Primary IPv6",
    "oob_ip": "OOB IP",
    "vcpus": "vCPUs",
    "u_height": "Height",
    "asns": "ASNs",
    "xconnect_id": "Cross-connect ID",
    "pp_info": "Patch panel",
    "assigned_object": "Assigned to",
    "connected_endpoints": "Connected to",
    "a_terminations": "A end",
    "b_terminations": "B end",
    "virtual_machine": "VM",
    "mgmt_only": "Management only",
    "link_peers": "Cabled to",
    "mark_connected": "Marked connected",
    "mark_utilized": "Marked utilized",
    "mark_populated": "Marked populated",
    "is_pool": "Pool",
    "is_primary": "Primary",
    "is_private": "Private",
    "is_full_depth": "Full depth",
    "vid_ranges": "VLAN IDs",
    "port_mappings": "Ports",
    "ipaddresses": "IP addresses",
    "allocated_vcpus": "Allocated vCPUs",
    "interface_a": "A end",
    "interface_b": "B end",
    "ipsec_policy": "IPSec policy",
    "ipsec_profile": "IPSec profile",
    "poe_mode": "PoE mode",
    "wireless_lans": "Wireless LANs",
    "tagged_vlans": "Tagged VLANs",
}
_UNITS = {
    **dict.fromkeys(["commit_rate", "port_speed", "upstream_speed", "speed"], " kbit/s"),
    **dict.fromkeys(["allocated_draw", "maximum_draw"], " W"),
    "u_height": "U",
    "max_utilization": "%",
    "voltage": " V",
    "amperage": " A",
}
_ACRONYMS = frozenset("ip vrf vlan mtu mac dns rd ssid lag asn id rir nat fhrp l2vpn ike vm pfs sa as ttl fqdn".split())


class _PartlyHidden(Refused):
    pass


def paths_of(object_type: ObjectType, name: str) -> tuple[str, ...]:
    """Where `name` is found in an object's JSON; nowhere if the type has no such fact."""
    if name.startswith("cf_"):
        name = CUSTOM + name.removeprefix("cf_")
    head, _, rest = name.partition(".")
    if head == "custom_fields":
        return (name,) if rest.partition(".")[0] in object_type.custom_fields else ()
    description = description_of(object_type.name)
    if head in object_type.fields or head in description.held:
        return (name,)
    paths = description.derived.get(head, ()) or _passed_on(object_type, head)
    if not paths and head == "site_group" and "site" in object_type.fields:
        paths = ("site.group",)
    for parent in _INHERITED.get(head, ()):
        paths = paths or tuple(f"{path}.{head.removeprefix('site_')}" for path in paths_of(object_type, parent))
    return tuple(f"{path}.{rest}" if rest else path for path in paths)


def _passed_on(object_type: ObjectType, fact: str) -> tuple[str, ...]:
    """A plugin's object is wherever its device, rack or location is, and is made by the maker of its model."""
    parents = PASS_ON.get(fact, ()) if object_type.plugin else ()
    return tuple(f"{name}.{fact}" for name, spec in object_type.fields.items() if spec.related in parents)


def facts_in(object_type: ObjectType, listing: str) -> list[str]:
    """The facts of a description's list that this NetBox has."""
    return [name for name in dict.fromkeys(listing.split()) if paths_of(object_type, name)]


def lookup_of(object_type: ObjectType, name: str) -> Lookup | None:
    """How to find a fact that other objects record."""
    return None if name in object_type.fields else description_of(object_type.name).held.get(name)


def spec_of(schema: Schema, object_type: ObjectType, name: str) -> FieldSpec | None:
    """What kind of value a fact is, as far as the schema tells."""
    if not (paths := paths_of(object_type, name)):
        return None
    if paths[0].startswith(CUSTOM):
        return object_type.custom_fields[paths[0].split(".")[1]].spec
    if name in _DERIVED_TYPES and name not in object_type.fields:
        return FieldSpec("object", _DERIVED_TYPES[name])
    head, _, rest = paths[0].partition(".")
    spec = FieldSpec("objects") if lookup_of(object_type, head) else object_type.fields.get(head)
    if not rest:
        return spec
    if spec and spec.related in schema.types:
        return spec_of(schema, schema.types[spec.related], rest) or FieldSpec("json")
    return FieldSpec("json")


def title_of(object_type: ObjectType, name: str) -> str:
    custom = object_type.custom_fields.get(name.removeprefix(CUSTOM).removeprefix("cf_"))
    if custom and name.startswith((CUSTOM, "cf_")):
        return custom.label or capitalised(custom.name.replace("_", " "))
    titles = object_type.plugin.labels if object_type.plugin else description_of(object_type.name).titles
    if title := titles.get(name) or _TITLES.get(name):
        return title
    owner, dot, fact = name.removesuffix(".name").removesuffix(".label").partition(".")
    if dot:
        return f"{title_of(object_type, owner)} {spoken(object_type, fact)}"
    name, words = owner, owner.split("_")
    return _TITLES.get(name) or capitalised(" ".join(word.upper() if word in _ACRONYMS else word for word in words))


def spoken(object_type: ObjectType, name: str) -> str:
    """A fact's title for the middle of a sentence: `asset tag`, `primary IP`."""
    return in_a_sentence(title_of(object_type, name))


def with_unit(name: str, number: float) -> str:
    """A figure with the unit in which NetBox stores that field."""
    match name.rpartition(".")[2]:
        case "memory" | "allocated_memory" | "default_memory":
            return f"{figure(number)} MB" + (f" ({figure(number / 1024)} GiB)" if number and number % 512 == 0 else "")
        case "commit_rate" | "port_speed" | "upstream_speed" | "speed" if number >= 1_000:
            scale, unit = (1_000_000, "Gbit/s") if number >= 1_000_000 else (1_000, "Mbit/s")
            return f"{figure(number / scale)} {unit} ({figure(number)} kbit/s)"
        case "disk" | "allocated_disk":
            return f"{figure(number)} MB"
        case "position":
            return f"U{figure(number)}"
        case unit_field:
            return text_of(number) + _UNITS.get(unit_field, "")


def fact_cell(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> Cell:
    if name in item.get(_HIDDEN_FACTS, ()):
        return Cell(text=HIDDEN)
    value = value_of(netbox, object_type, item, name)
    if name == "vid_ranges":
        return Cell(text=", ".join(_span(*ends) for ends in value or ()))
    if name == "units":
        runs = groupby(enumerate(sorted(value or ())), key=lambda pair: pair[1] - pair[0])
        spans = ([f"U{unit}" for _, unit in run] for _, run in runs)
        return Cell(text=", ".join(_span(units[0], units[-1]) for units in spans))
    if object_type.plugin and name in object_type.fields:
        value = _labelled(value, object_type.fields[name].choices)
    found = cell(netbox, _spelled_out(value, _device_of(object_type, item)))
    if found.number is not None:
        found.text = with_unit(name, found.number)
    return found


def _labelled(value: Any, choices: dict[str, str]) -> Any:
    """Many plugins give a choice as its stored value alone."""
    return choices.get(value, value) if isinstance(value, str) else value


def _span(first: object, last: object) -> str:
    return str(first) if first == last else f"{first}–{last}"


def _device_of(object_type: ObjectType, item: Object) -> int | None:
    device: int | None = item["id"] if object_type.name == DEVICE else dig(item, "device.id")
    return device


def _spelled_out(value: Any, own_device: int | None) -> Any:
    """A VLAN with its number, an unlabelled cable as more than a number, a part of the same device without its name."""
    match value:
        case list():
            return [_spelled_out(each, own_device) for each in value]
        case {"device": {"id": device}} if device == own_device:
            return value | {"device": None}
        case {"vid": vid, "id": _}:
            return with_remark(value, str(vid))
        case {"label": "", "url": str(url), "id": number} if "/dcim/cables/" in url:
            return value | {"label": f"unlabelled cable {number}"}
        case _:
            return value


def fields_for(object_type: ObjectType, names: Iterable[str]) -> list[str]:
    """The top-level fields to ask NetBox for."""
    fields = []
    for name in names:
        if not (paths := paths_of(object_type, name)):
            known = [*object_type.fields, *(CUSTOM + custom for custom in object_type.custom_fields)]
            raise Refused(
                f"{capitalised(object_type.plural)} have no field “{name}”. They have {listed(known, most=60)}."
            )
        fields += [path.partition(".")[0] for path in paths]
    if object_type.name == VLAN and "site" in fields:
        fields.append("group")
    return _fields_behind(object_type, fields)


def _fields_behind(object_type: ObjectType, heads: Iterable[str]) -> list[str]:
    fields: list[str] = []
    for head in heads:
        fields += lookup.needs if (lookup := lookup_of(object_type, head)) else [head]
    return [name for name in dict.fromkeys(fields) if name in object_type.fields]


def value_of(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> Any:
    """A fact's value, once `expand` has run. Several values come as a list."""
    paths = paths_of(object_type, name)
    if paths == (name,):
        return dig(item, name)
    values = [value for value in flattened([dig(item, path) for path in paths]) if value not in (None, "")]
    if name == "site":  # a scope or a circuit's end can be a region or a provider's network instead
        values = [value for value in values if netbox.type_of(value) in ("dcim.site", "dcim.location")]
    values = [value for index, value in enumerate(values) if value not in values[:index]]
    return values if len(values) > 1 else next(iter(values), None)


def flattened(value: Any) -> list[Any]:
    return [each for member in value for each in flattened(member)] if isinstance(value, list) else [value]


async def expand(netbox: NetBox, object_type: ObjectType, items: list[Object], names: Sequence[str]) -> list[Object]:
    """`items` with the nested objects filled in as far as `names` reach, at one request a hop."""
    paths = [path.split(".") for name in names for path in paths_of(object_type, name) if not path.startswith(CUSTOM)]
    if object_type.name == VLAN and any(path[0] == "site" for path in paths):
        items = await with_sites(netbox, items)
    return await _expand(netbox, await _with_held(netbox, object_type, items, {path[0] for path in paths}), paths)


async def expand_visible(
    netbox: NetBox, object_type: ObjectType, items: list[Object], names: Sequence[str]
) -> list[Object]:
    """`expand` for `fact_cell`, which then says of a fact that the token may not reach it."""
    try:
        return await expand(netbox, object_type, items, names)
    except (Forbidden, _PartlyHidden):
        pass
    hidden = []
    for name in names:
        try:
            items = await expand(netbox, object_type, items, [name])
        except (Forbidden, _PartlyHidden):
            hidden.append(name)
    return [item | {_HIDDEN_FACTS: hidden} for item in items]


async def _with_held(netbox: NetBox, object_type: ObjectType, items: list[Object], names: set[str]) -> list[Object]:
    lookups = {name: lookup for name in names if items and (lookup := lookup_of(object_type, name))}
    if not lookups:
        return items
    found = await gathered(lookup.find(netbox, object_type.name, items) for lookup in lookups.values())
    by_fact = dict(zip(lookups, found, strict=True))
    return [item | {name: held.get(item["id"], []) for name, held in by_fact.items()} for item in items]


async def _expand(netbox: NetBox, items: list[Object], paths: list[list[str]]) -> list[Object]:
    onward: dict[str, list[list[str]]] = defaultdict(list)
    for head, *rest in paths:
        if rest:
            onward[head].append(rest)
    for head, rests in onward.items():
        nested = {each["url"]: each for item in items for each in objects_in(item.get(head)) if "url" in each}
        filled = await _expand(netbox, await _fill(netbox, list(nested.values()), {rest[0] for rest in rests}), rests)
        by_url = dict(zip(nested, filled, strict=True))
        # Cached objects are shared, so they are copied and never changed.
        items = [item | {head: _replaced(item.get(head), by_url)} for item in items]
    return items


async def _fill(netbox: NetBox, nested: list[Object], facts: set[str]) -> list[Object]:
    by_type: dict[str, list[Object]] = defaultdict(list)
    for item in nested:
        if object_type := netbox.type_of(item):
            by_type[object_type].append(item)
    filled = await gathered(
        _fill_type(netbox, netbox.schema.types[name], items, facts) for name, items in by_type.items()
    )
    by_url = {item["url"]: item for items in filled for item in items}
    return [by_url.get(item["url"], item) for item in nested]


async def _fill_type(netbox: NetBox, object_type: ObjectType, nested: list[Object], facts: set[str]) -> list[Object]:
    fields = sorted(_fields_behind(object_type, facts))
    if lacking := [str(item["id"]) for item in nested if not item.keys() >= set(fields)]:
        found = {item["id"]: item for item in await netbox.all(object_type.name, {"id": lacking}, fields=fields)}
        if len(lacking) > len(found):
            raise _PartlyHidden("That needs related objects which this token may not see.")
        nested = [item | found.get(item["id"], {}) for item in nested]
    return await _with_held(netbox, object_type, nested, facts)


def _replaced(value: Any, by_url: dict[str, Object]) -> Any:
    if isinstance(value, list):
        return [_replaced(each, by_url) for each in value]
    return by_url.get(value.get("url", ""), value) if isinstance(value, dict) else value
