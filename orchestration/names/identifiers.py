"""Identifiers that no index holds: those of rarer types, part numbers, and the values of custom fields."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from orchestration.errors import Forbidden
from orchestration.names.directory import Directory
from orchestration.names.entries import Entry, entry_fields, entry_of
from orchestration.names.many_names import caseless
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CUSTOM_FIELD, Object, ObjectType, Params, Schema
from orchestration.objects.cells import dig, nested_ref
from orchestration.objects.type_names import ADDRESS, CABLE, DEVICE, RACK, TERMINATION, VM, VRF
from orchestration.text.wording import fold

Place = tuple[str, str]  # a type, and one of its filters

ASN: Place = ("ipam.asn", "asn")
_PART: Place = ("dcim.inventoryitem", "part_id")
_CODE_FIELDS = {
    "serial": (DEVICE, VM, "dcim.module", "dcim.inventoryitem", RACK),
    "asset_tag": (DEVICE, "dcim.module", "dcim.inventoryitem", RACK),
    "dns_name": (ADDRESS,),
    "label": (CABLE,),
}
_NUMBERS = (ASN, ("vpn.l2vpn", "identifier"), ("vpn.tunnel", "tunnel_id"))
_WITH_A_COLON = (("ipam.routetarget", "name"), (VRF, "rd"))
_CODES = (
    (TERMINATION, "xconnect_id"),
    ("circuits.provideraccount", "account"),
    ("circuits.providernetwork", "service_id"),
    ("circuits.virtualcircuit", "cid"),
    ("dcim.moduletype", "model"),
    ("dcim.moduletype", "part_number"),
    ("dcim.virtualdevicecontext", "name"),
    (RACK, "facility_id"),
    ("vpn.l2vpn", "name"),
    ("vpn.tunnel", "name"),
    _PART,
)
_MOST_CUSTOM_FIELDS = 30
_MOST_NAMESAKES = 100


@dataclass(frozen=True)
class Shared:
    """A value that many objects may hold, such as a software version or a part number."""

    type: str
    field: str
    value: str


@dataclass(frozen=True)
class Identified:
    entries: tuple[Entry, ...] = ()
    field: str = ""  # by which the entries were found
    shared: tuple[Shared, ...] = ()


def code_places(schema: Schema, text: str, field: str | None = None) -> tuple[list[Place], list[Place]]:
    """Where a serial, an asset tag, a DNS name or a cable's label is likeliest to be, and where else it may be."""
    fields = [field] if field else [name for name in _CODE_FIELDS if name != "dns_name" or "." in text]
    places = [(kind, name) for name in fields for kind in _CODE_FIELDS[name] if kind in schema.types]
    places = [(kind, name) for kind, name in places if name in schema.types[kind].filters]
    likeliest = [place for place in places if place[0] in (DEVICE, ADDRESS, CABLE)]
    return likeliest, [place for place in places if place not in likeliest]


def places_for(schema: Schema, text: str) -> list[Place]:
    """Where an identifier of this shape could be recorded."""
    places = [*_CODES, *_custom_fields(schema)]
    if as_number(text):
        places = [ASN]
    elif text.isascii() and text.isdecimal() and int(text[:11]) < 2**32:
        places = [*_NUMBERS, *places]
    elif re.fullmatch(r"[\d.]+:\d+", text):
        places = [*_WITH_A_COLON]
    return [(kind, field) for kind, field in places if kind in schema.types and field in schema.types[kind].filters]


def as_number(text: str) -> str | None:
    """`64500` for AS64500."""
    match = re.fullmatch(r"asn?[ -]?([0-9]{1,10})", text, re.IGNORECASE)
    return match[1] if match and int(match[1]) < 2**32 else None


async def identified(netbox: NetBox, text: str, places: Sequence[Place]) -> Identified:
    """What bears exactly this identifier in any of these places."""
    netbox.needs_definitions(CUSTOM_FIELD)
    found = await asyncio.gather(*(_bearing(netbox, text, place) for place in places))
    entries: dict[Entry, str] = {}
    shared = []
    for (kind, field), items in zip(places, found, strict=True):
        if items and _is_shared((kind, field)):
            shared.append(Shared(kind, field, text))
        elif items:
            entries |= {_entry(netbox, kind, item): field for item in items}
    code = next((field for field in entries.values() if field != "name"), "")
    return Identified(tuple(entries), code, tuple(shared))


async def bearers(netbox: NetBox, place: Place, texts: Sequence[str]) -> dict[str, list[Entry]]:
    """What bears each of many identifiers in one place; nothing if the token may not read the type."""
    kind, field = place
    path = f"custom_fields.{field.removeprefix('cf_')}" if field.startswith("cf_") else field
    fields = {*entry_fields(netbox, kind), path.partition(".")[0], *(["circuit"] if kind == TERMINATION else [])}
    params = _filter(netbox.schema, place, texts)
    by_value = defaultdict(list)
    with suppress(Forbidden):
        for item in await netbox.all(kind, params, fields=fields & netbox.schema.types[kind].fields.keys()):
            by_value[fold(str(dig(item, path))).rstrip(".")].append(_entry(netbox, kind, item))
    return {text: by_value[fold(_as_stored(place, text))] for text in texts}


def _as_stored(place: Place, text: str) -> str:
    return (place == ASN and as_number(text)) or text


def _filter(schema: Schema, place: Place, texts: Sequence[str]) -> Params:
    kind, field = place
    endings = ("", ".") if field == "fqdn" else ("",)
    return caseless(schema.types[kind], field, [_as_stored(place, text) + end for text in texts for end in endings])


def _is_shared(place: Place) -> bool:
    return place == _PART or place[1].startswith("cf_")


def _entry(netbox: NetBox, kind: str, item: Object) -> Entry:
    """A cross-connect stands for its circuit, which is what people ask about."""
    circuit = nested_ref(netbox, item["circuit"]) if kind == TERMINATION else None
    return Entry(circuit) if circuit else entry_of(netbox, kind, item)


async def _bearing(netbox: NetBox, text: str, place: Place) -> list[Object]:
    kind, field = place
    params = _filter(netbox.schema, place, [text])
    fields = [*entry_fields(netbox, kind), *(["circuit"] if kind == TERMINATION else [])]
    try:
        if plugin := netbox.schema.types[kind].plugin:
            listed = plugin.listed.get(field)
            # Its search spares reading every row where its filter for the field cannot ignore case.
            search = {} if listed and listed.lookups & {"ie", "ic"} else {"q": [text]}
            return await netbox.all(kind, params | search, fields=fields)
        if _is_shared(place):
            return (await netbox.page(kind, params, fields=(), limit=1)).objects
        return (await netbox.page(kind, params, fields=fields, limit=_MOST_NAMESAKES)).objects
    except Forbidden:
        return []


def places_in_plugins(schema: Schema, directory: Directory) -> list[Place]:
    """The identifiers of the plugins' types whose names are not all in the index."""
    unheld = [each for each in schema.types.values() if not directory.holds_all(each.name)]
    return [(each.name, field) for each in unheld if each.plugin for field in each.plugin.identifiers]


def _custom_fields(schema: Schema) -> list[Place]:
    def of_text(object_type: ObjectType) -> list[Place]:
        names = [name for name, custom in object_type.custom_fields.items() if custom.spec.kind == "text"]
        return [(object_type.name, f"cf_{name}") for name in names]

    devices_first = sorted(schema.types.values(), key=lambda each: each.name != DEVICE)
    return [place for each in devices_first for place in of_text(each)][:_MOST_CUSTOM_FIELDS]
