"""Words that the index does not know, looked up in NetBox: names of large types, ports, serials, DNS names."""

import asyncio
import ipaddress
import re
from collections.abc import Sequence

from orchestration.conversation.choosing import pick_one
from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.execution.resolve import narrowed
from orchestration.fetch.cards import likely_fields
from orchestration.names.entries import Entry, entry_fields, entry_of
from orchestration.names.index import THINGS
from orchestration.objects.cells import label, nested_ref
from orchestration.objects.type_names import ADDRESS, DEVICE, PREFIX, RANGE, VM, VM_INTERFACE, name_field
from orchestration.reports.addresses.ip_numbers import network_around
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS
from orchestration.steps import Ref
from orchestration.text.addresses import parse_mac
from orchestration.text.ports import PORT_TYPES, port_matches
from orchestration.text.wording import fold
from orchestration.understand.spans import Declined, Sentence, Span

MOST_LOOKUPS = 8
CODE_FIELDS = {
    "serial": (DEVICE, VM, "dcim.module", "dcim.inventoryitem", "dcim.rack"),
    "asset_tag": (DEVICE, "dcim.module", "dcim.inventoryitem", "dcim.rack"),
    "dns_name": (ADDRESS,),
    "label": ("dcim.cable",),
}
_RANGE_ENDS = ("start_address", "end_address")
_TYPED_RANGE = re.compile(r"(?P<start>(?P<stem>(\d+\.){3})\d+)-((?P<end>(\d+\.){3}\d+)|\.?(?P<last>\d+))(/\d+)?")
_PORT_NAME = re.compile(r"[a-z-]+ ?\d+([/:.]\d+)+|(eth|et|en[ops]|ge|gi|te|xe|po|ae|lo|vlan)\d+")


async def look_up_names(turn: Turn, sentence: Sentence) -> None:
    """Names of types too large for the index. The likeliest type goes first, to spare NetBox the others."""
    # NetBox takes far longer to find an object than to add fields, so the answer's fields come along.
    mentioned = [name for span in sentence for name in span.fields]
    for types in ([DEVICE, VM], [name for name in THINGS if name not in (DEVICE, VM)]):
        wanted = [span for span in sentence if _could_be_name(sentence, span)][:MOST_LOOKUPS]
        texts = [span.text for span in wanted]
        found = await turn.directory.find_all(texts, types, lambda kind: likely_fields(kind, mentioned))
        for span in wanted:
            span.entries = found[span.text]


def _could_be_name(sentence: Sentence, span: Span) -> bool:
    is_something_else = span.shape == "mark" or code_field(sentence, span) or looks_like_port(span)
    return (span.is_unknown or _is_long_number(span)) and not is_something_else


def _could_be_code(sentence: Sentence, span: Span) -> bool:
    by_shape = span.shape == "prefix" or (span.is_unknown and span.shape in ("identifier", "text"))
    return not span.names and bool(by_shape or code_field(sentence, span) or _is_long_number(span))


async def look_up_codes(turn: Turn, sentence: Sentence) -> None:
    """Serials, asset tags, DNS names and cable labels, and prefixes."""
    wanted = [span for span in sentence if _could_be_code(sentence, span)][:MOST_LOOKUPS]
    await asyncio.gather(*(_look_up_code(turn, span, code_field(sentence, span)) for span in wanted))


async def look_up_ranges(turn: Turn, sentence: Sentence) -> None:
    """`10.0.0.100-149` stands for the IP range with just those ends."""
    for span in sentence:
        if not span.names and (typed := _TYPED_RANGE.fullmatch(span.text)):
            span.entries = await _ranges(turn, typed["start"], typed["end"] or typed["stem"] + typed["last"])
            if not span.entries:
                raise Declined([], f"I can't tell: {span.text} is no IP range that I can see. Ask about its prefix.")


async def _ranges(turn: Turn, *ends: str) -> list[Entry]:
    try:
        first, last = map(ipaddress.IPv4Address, ends)
    except ValueError:
        return []
    around = network_around((int(first), int(last)))
    fields = [*entry_fields(turn.netbox, RANGE), *_RANGE_ENDS]
    items = await turn.netbox.all(RANGE, {"parent": [str(around)]}, fields=fields)
    exact = [item for item in items if tuple(item[end].partition("/")[0] for end in _RANGE_ENDS) == ends]
    return [entry_of(turn.netbox, RANGE, item) for item in exact]


def code_field(sentence: Sentence, span: Span) -> str | None:
    """The field that the word before an identifier says it is: `serial ABC123`."""
    if span.shape not in ("identifier", "number", "text") and not (span.is_unknown and span.text.isupper()):
        return None
    before = sentence.beside(span, -1, "is")
    return next((name for name in before.fields if name in ("serial", "asset_tag")), None)


async def _look_up_code(turn: Turn, span: Span, field: str | None) -> None:
    if span.shape == "prefix":
        also = [name for name in BLOCK_FIELDS[PREFIX] if name in turn.netbox.schema.types[PREFIX].fields]
        found = await turn.directory.where(PREFIX, {"prefix": [span.value]}, also=also)
        span.entries = found or await turn.directory.where("ipam.aggregate", {"prefix": [span.value]})
        return
    types = turn.netbox.schema.types
    fields = [field] if field else [name for name in CODE_FIELDS if name != "dns_name" or "." in span.text]
    places = [
        (name, each) for name in fields for each in CODE_FIELDS[name] if each in types and name in types[each].filters
    ]
    likeliest = [place for place in places if place[1] in (DEVICE, ADDRESS, "dcim.cable")]
    for batch in (likeliest, [place for place in places if place not in likeliest]):
        queries = [(each, f"{name}__ie" if "ie" in types[each].filters[name].lookups else name) for name, each in batch]
        results = await asyncio.gather(*(turn.directory.where(each, {key: [span.text]}) for each, key in queries))
        if found := list(dict.fromkeys(entry for entries in results for entry in entries)):
            span.entries = found
            if len(found) == 1 and found[0].type == ADDRESS:  # a DNS name stands for its address
                span.shape, span.value = "address", found[0].ref.label.partition("/")[0]
            return
    if not field and (mac := parse_mac(span.text)):
        span.shape, span.value = "mac", mac


async def look_up_ports(turn: Turn, sentence: Sentence, recent: Sequence[Ref]) -> None:
    """Joins a device and the name of one of its ports into one span."""
    owners = [span for span in sentence if any(entry.type in (DEVICE, VM) for entry in span.entries)]
    words = [span for span in sentence if span not in owners and _could_be_port(sentence, span, bool(owners))]
    if not words or len(owners) > 1:
        return
    if not owners and recent and recent[0].type in PORT_TYPES:  # another port of the same device
        recent = list((await turn.directory.by_ref(recent[:1]))[0].context.values())
    entries = owners[0].entries if owners else [Entry(ref) for ref in recent]
    entries = [entry for entry in entries if entry.type in (DEVICE, VM)]
    if not entries:
        return
    if not owners or owners[0].recalled:
        entries = entries[:1]
    places = [entry.ref for span in sentence if len(span.names) == 1 for entry in span.names]
    entries = narrowed(entries, [] if sentence.has("not", "except") else places)
    for span in words[:MOST_LOOKUPS]:
        cue, number = sentence.beside(span, -1), sentence.beside(span, 1)
        spelt_apart = f"{span.text} {number.text}" if re.fullmatch(r"\d+([/:.]\d+)*", number.text) else ""
        spellings = [spelt_apart, f"{cue.text} {span.text}" if cue.type else "", span.text]
        ports = await _ports(turn, entries, [text for text in spellings if text], cue.type)
        if not ports:
            continue
        if len(entries) > 1:
            owner = pick_one(turn, owners[0].text, entries).ref
            ports = [port for port in ports if owner in port.context.values()]
        if spelt_apart and ports and port_matches(spelt_apart, ports[0].aliases[0]):
            sentence.remove(number)
        span.entries, span.partial, span.shape, span.choice, span.tags = ports, [], "identifier", False, frozenset()
        span.type, span.fields = None, ()
    if owners and any(entry.type in (*PORT_TYPES, VM_INTERFACE) for span in words for entry in span.entries):
        sentence.remove(owners[0])


def looks_like_port(span: Span) -> bool:
    return bool(_PORT_NAME.fullmatch(fold(span.text)))


def _could_be_port(sentence: Sentence, span: Span, has_owner: bool) -> bool:
    if not has_owner:
        return span.is_unknown and looks_like_port(span)
    before, after = sentence.beside(span, -1), sentence.beside(span, 1)
    cued = any(each.type in PORT_TYPES and not each.plural for each in (before, after))
    unknown = span.is_unknown and span.shape != "mark"
    if after.shape == "number" and span.shape == "word" and not span.tags and (span.choice or span.type in PORT_TYPES):
        return span.type != "dcim.interface" and not span.plural  # "Front 1", "Outlet 3"
    is_plain = span.shape in ("number", "word", "identifier") and not (span.tags or span.type or span.fields)
    return unknown or (cued and is_plain)


async def _ports(turn: Turn, owners: Sequence[Entry], spellings: Sequence[str], cue: str | None) -> list[Entry]:
    kinds = [cue] if cue in PORT_TYPES[1:] else PORT_TYPES
    for batch in ([*kinds[:1], VM_INTERFACE], kinds[1:]):
        lists = await asyncio.gather(*(_all_ports(turn, owners, kind) for kind in batch if kind))
        ports = [port for each in lists for port in each]
        for text in spellings:
            exact = [port for port in ports if fold(port.aliases[0]) == fold(text)]
            numbered = [port for port in ports if text.isdigit() and re.fullmatch(rf"\D*{text}", port.aliases[0])]
            if found := exact or [port for port in ports if port_matches(text, port.aliases[0])] or numbered:
                return found
    return []


async def _all_ports(turn: Turn, owners: Sequence[Entry], kind: str) -> list[Entry]:
    owner_type, field = (VM, "virtual_machine") if kind == VM_INTERFACE else (DEVICE, "device")
    ids = [str(owner.ref.id) for owner in owners if owner.type == owner_type]
    try:
        items = await turn.netbox.all(kind, {f"{field}_id": ids}, fields=["name", field])
    except Forbidden:
        return []
    by_id = {owner.ref.id: owner for owner in owners if owner.type == owner_type}
    ports = []
    for item in items:
        owner = by_id[item[field]["id"]]
        ref = Ref(type=kind, id=item["id"], label=f"{label(item[field])} {item['name']}")
        ports.append(Entry(ref, owner.context | {field: owner.ref}, (item["name"],)))
    return ports


async def addresses_named(turn: Turn, span: Span) -> list[Entry]:
    """The records of a typed IP address, followed by the devices and VMs that hold them."""
    params = {"address": [span.value]} if span.shape == "address" else {"id": [str(e.ref.id) for e in span.entries]}
    items = await turn.netbox.all(ADDRESS, params, fields=[*entry_fields(turn.netbox, ADDRESS), "assigned_object"])
    entries = [entry_of(turn.netbox, ADDRESS, item) for item in items]
    for item, entry in zip(items, list(entries), strict=True):
        port = item["assigned_object"] or {}
        if holder := nested_ref(turn.netbox, port.get("device") or port.get("virtual_machine") or {}):
            entries.append(Entry(holder, turn.directory.entry(holder).context | entry.context))
    return list(dict.fromkeys(entries))


async def by_own_name(turn: Turn, span: Span, object_type: str) -> list[Entry]:
    """What a name could be once a noun has said its type: `vlan 20`, `the web01 vm`."""
    schema_type = turn.netbox.schema.types[object_type]
    if span.shape == "number" and object_type == "ipam.vlan":
        in_range = span.value.isdigit() and 0 < int(span.value) < 4096
        return await turn.directory.where(object_type, {"vid": [span.value]}) if in_range else []
    if name_field(object_type) not in schema_type.filters or object_type in (*PORT_TYPES, ADDRESS, "ipam.prefix"):
        return []
    exact = await turn.directory.find(span.text, [object_type])
    return exact or await turn.directory.containing(span.text, [object_type])


def _is_long_number(span: Span) -> bool:
    return span.shape == "number" and span.text.isdigit() and len(span.text) > 5 and not span.entries
