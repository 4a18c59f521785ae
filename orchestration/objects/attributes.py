"""What can be asked about an object: its fields, and facts that NetBox keeps a hop away, such as a circuit's site."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import FieldSpec, Object, ObjectType, Schema
from orchestration.objects.cells import cell, dig, text_of
from orchestration.objects.type_names import VLAN
from orchestration.objects.vlan_places import with_sites
from orchestration.reply import Cell
from orchestration.text.wording import capitalised, figure, listed

CUSTOM = "custom_fields."
_ENDS = ("termination_a", "termination_z")
_HOLDERS = ("assigned_object.device", "assigned_object.virtual_machine")

# Each fact is read from these paths; all that hold a value count.
_DERIVED: dict[str, dict[str, tuple[str, ...]]] = {
    "dcim.device": {
        "manufacturer": ("device_type.manufacturer",),
        "u_height": ("device_type.u_height",),
        "part_number": ("device_type.part_number",),
        "physical_address": ("site.physical_address",),
    },
    "dcim.module": {"manufacturer": ("module_type.manufacturer",)},
    "dcim.powerfeed": {"site": ("power_panel.site",)},
    "virtualization.virtualmachine": {
        "rack": ("device.rack",),
        "cluster_group": ("cluster.group",),
        "cluster_type": ("cluster.type",),
    },
    "circuits.circuit": {
        "site": tuple(f"{end}.{place}" for end in _ENDS for place in ("termination", "site")),
        "xconnect_id": tuple(f"{end}.xconnect_id" for end in _ENDS),
        "port_speed": tuple(f"{end}.port_speed" for end in _ENDS),
        "pp_info": tuple(f"{end}.pp_info" for end in _ENDS),
    },
    "ipam.prefix": {"site": ("scope",)},
    "ipam.vlangroup": {"site": ("scope",)},
    "virtualization.cluster": {"site": ("scope",)},
    "ipam.ipaddress": {
        "device": _HOLDERS[:1],
        "virtual_machine": _HOLDERS[1:],
        "holder": _HOLDERS,
        "interface": ("assigned_object",),
        "site": tuple(f"{holder}.site" for holder in _HOLDERS),
    },
    "dcim.macaddress": {"device": _HOLDERS[:1], "virtual_machine": _HOLDERS[1:], "interface": ("assigned_object",)},
}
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
}
_UNITS = {
    **dict.fromkeys(["commit_rate", "port_speed", "upstream_speed", "speed"], " kbit/s"),
    **dict.fromkeys(["allocated_draw", "maximum_draw"], " W"),
    "u_height": "U",
    "voltage": " V",
    "amperage": " A",
}
_ACRONYMS = frozenset(
    {"ip", "vrf", "vlan", "vlans", "mtu", "mac", "dns", "rd", "ssid", "lag", "asn", "asns", "id", "rir"}
)


def paths_of(object_type: ObjectType, name: str) -> tuple[str, ...]:
    """Where `name` is found in an object's JSON; nowhere if the type has no such fact."""
    if name.startswith("cf_"):
        name = CUSTOM + name.removeprefix("cf_")
    head, _, rest = name.partition(".")
    if head == "custom_fields":
        return (name,) if rest.partition(".")[0] in object_type.custom_fields else ()
    if head in object_type.fields:
        return (name,)
    paths = _DERIVED.get(object_type.name, {}).get(head, ())
    if not paths and head == "site_group" and "site" in object_type.fields:
        paths = ("site.group",)
    for parent in _INHERITED.get(head, ()):
        paths = paths or tuple(f"{path}.{head.removeprefix('site_')}" for path in paths_of(object_type, parent))
    return tuple(f"{path}.{rest}" if rest else path for path in paths)


def spec_of(schema: Schema, object_type: ObjectType, name: str) -> FieldSpec | None:
    """What kind of value a fact is, as far as the schema tells."""
    if not (paths := paths_of(object_type, name)):
        return None
    if paths[0].startswith(CUSTOM):
        return object_type.custom_fields[paths[0].split(".")[1]].spec
    if name in _DERIVED_TYPES and name not in object_type.fields:
        return FieldSpec("object", _DERIVED_TYPES[name])
    head, _, rest = paths[0].partition(".")
    spec = object_type.fields.get(head)
    if not rest:
        return spec
    if spec and spec.related in schema.types:
        return spec_of(schema, schema.types[spec.related], rest) or FieldSpec("json")
    return FieldSpec("json")


def title_of(object_type: ObjectType, name: str) -> str:
    custom = object_type.custom_fields.get(name.removeprefix(CUSTOM).removeprefix("cf_"))
    if custom and name.startswith((CUSTOM, "cf_")):
        return custom.label or capitalised(custom.name.replace("_", " "))
    if object_type.name == "virtualization.virtualmachine" and name == "device":
        return "Host"
    if name in _TITLES:
        return _TITLES[name]
    owner, dot, fact = name.removesuffix(".name").removesuffix(".label").partition(".")
    if dot:
        return f"{title_of(object_type, owner)} {spoken(object_type, fact)}"
    name, words = owner, owner.split("_")
    return _TITLES.get(name) or capitalised(" ".join(word.upper() if word in _ACRONYMS else word for word in words))


def spoken(object_type: ObjectType, name: str) -> str:
    """A fact's title for the middle of a sentence: `asset tag`, `primary IP`."""
    title = title_of(object_type, name)
    return title if title[1:2].isupper() else title[0].lower() + title[1:]


def with_unit(schema: Schema, name: str, number: float) -> str:
    """A figure with the unit in which NetBox stores that field."""
    match name.rpartition(".")[2]:
        case "memory":
            return f"{figure(number)} MB" + (f" ({figure(number / 1024)} GiB)" if number and number % 512 == 0 else "")
        case "commit_rate" | "port_speed" | "upstream_speed" | "speed" if number >= 1_000:
            scale, unit = (1_000_000, "Gbit/s") if number >= 1_000_000 else (1_000, "Mbit/s")
            return f"{figure(number / scale)} {unit} ({figure(number)} kbit/s)"
        case "disk":
            return f"{figure(number)} {'GB' if schema.version.startswith('4.0.') else 'MB'}"
        case "position":
            return f"U{figure(number)}"
        case unit_field:
            return text_of(number) + _UNITS.get(unit_field, "")


def fact_cell(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> Cell:
    found = cell(netbox, value_of(netbox, object_type, item, name))
    if found.number is not None:
        found.text = with_unit(netbox.schema, name, found.number)
    return found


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
    return [name for name in dict.fromkeys(fields) if name in object_type.fields]


def value_of(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> Any:
    """A fact's value, once `expand` has run. Several values come as a list."""
    paths = paths_of(object_type, name)
    if paths == (name,):
        return dig(item, name)
    values = [value for path in paths if (value := dig(item, path)) not in (None, "")]
    if name == "site":  # a scope or a circuit's end can be a region or a provider's network instead
        values = [value for value in values if netbox.type_of(value) in ("dcim.site", "dcim.location")]
    values = [value for index, value in enumerate(values) if value not in values[:index]]
    return values if len(values) > 1 else next(iter(values), None)


async def expand(netbox: NetBox, object_type: ObjectType, items: list[Object], names: Sequence[str]) -> list[Object]:
    """`items` with the nested objects filled in as far as `names` reach, at one request a hop."""
    paths = [path for name in names for path in paths_of(object_type, name) if not path.startswith(CUSTOM)]
    if object_type.name == VLAN and any(path.partition(".")[0] == "site" for path in paths):
        items = await with_sites(netbox, items)
    return await _expand(netbox, items, [path.split(".") for path in paths])


async def _expand(netbox: NetBox, items: list[Object], paths: list[list[str]]) -> list[Object]:
    onward: dict[str, list[list[str]]] = defaultdict(list)
    for head, *rest in paths:
        if rest:
            onward[head].append(rest)
    for head, rests in onward.items():
        nested = {each["url"]: each for item in items for each in _members(item.get(head)) if "url" in each}
        filled = await _expand(netbox, await _fill(netbox, list(nested.values()), {rest[0] for rest in rests}), rests)
        by_url = dict(zip(nested, filled, strict=True))
        # Cached objects are shared, so they are copied and never changed.
        items = [item | {head: _replaced(item.get(head), by_url)} for item in items]
    return items


async def _fill(netbox: NetBox, nested: list[Object], fields: set[str]) -> list[Object]:
    lacking: dict[str, list[str]] = defaultdict(list)
    for item in nested:
        object_type = netbox.type_of(item)
        if object_type and (fields - item.keys()) & netbox.schema.types[object_type].fields.keys():
            lacking[object_type].append(str(item["id"]))
    fetched = await asyncio.gather(
        *(
            netbox.all(name, {"id": ids}, fields=sorted(fields & netbox.schema.types[name].fields.keys()))
            for name, ids in lacking.items()
        )
    )
    found = {(name, item["id"]): item for name, items in zip(lacking, fetched, strict=True) for item in items}
    if sum(map(len, lacking.values())) > len(found):
        raise Refused("That needs related objects which this token may not see.")
    return [item | found.get((netbox.type_of(item) or "", item["id"]), {}) for item in nested]


def _members(value: Any) -> list[Object]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _replaced(value: Any, by_url: dict[str, Object]) -> Any:
    if isinstance(value, list):
        return [_replaced(each, by_url) for each in value]
    return by_url.get(value.get("url", ""), value) if isinstance(value, dict) else value
