"""Words that the index does not know, looked up in NetBox: names of large types, ports, serials, DNS names."""

import asyncio
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.turn import Turn
from orchestration.fetch.facts import likely_fields
from orchestration.names.entries import Entry, entry_fields, entry_of
from orchestration.names.identifiers import code_places
from orchestration.names.index import THINGS
from orchestration.names.many_names import caseless
from orchestration.objects.cells import nested_ref
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    DEVICE,
    PREFIX,
    RANGE,
    VLAN,
    VM,
    VM_INTERFACE,
    name_field,
)
from orchestration.reports.addresses.ip_numbers import network_around
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS
from orchestration.steps import Ref
from orchestration.text.addresses import parse_mac
from orchestration.text.ports import PORT_TYPES, looks_like_port
from orchestration.understand.port_lookups import look_up_ports
from orchestration.understand.words.spans import Sentence, Span

_MOST_LOOKUPS = 8
_NUMBERED = {VLAN: ("vid", 4095), "ipam.asn": ("asn", 2**32 - 1)}
_RANGE_ENDS = ("start_address", "end_address")
_TYPED_RANGE = re.compile(r"(?P<start>(?P<stem>(\d+\.){3})\d+)-((?P<end>(\d+\.){3}\d+)|\.?(?P<last>\d+))(/\d+)?")


async def look_up(turn: Turn, sentence: Sentence, recent: Sequence[Ref]) -> Sentence:
    """`sentence` with what NetBox knows of its other words. `recent` are the objects under discussion."""
    sentence = await _names(turn, sentence)
    sentence = await look_up_ports(turn, sentence, recent)
    sentence = await _names_after_nouns(turn, sentence)
    wanted = [span for span in sentence.spans if _could_be_code(sentence, span)][:_MOST_LOOKUPS]
    return sentence.having(await asyncio.gather(*(_code(turn, span, _code_field(sentence, span)) for span in wanted)))


async def _names(turn: Turn, sentence: Sentence) -> Sentence:
    """Names of types too large for the index. The likeliest type goes first, to spare NetBox the others."""
    # A second request would cost more than the answer's fields do, so they come along.
    mentioned = [name for span in sentence.spans for name in span.fields]
    for types in ([DEVICE, VM], [name for name in THINGS if name not in (DEVICE, VM)]):
        unnamed = [*sentence.unknown, *filter(_is_long_number, sentence.spans)]
        unnamed = [span for span in unnamed if span.shape != "mark" and not looks_like_port(span.text)]
        unnamed.sort(key=lambda span: span.shape == "word")
        wanted = [span for span in unnamed if not _code_field(sentence, span)][:_MOST_LOOKUPS]
        texts = [span.text for span in wanted]
        found = await turn.directory.find_all(texts, types, lambda kind: likely_fields(kind, mentioned))
        for span in wanted:
            entries = found[span.text]
            cued = [entry for entry in entries if entry.type == VLAN and span.shape == "word"]
            named = tuple(entry for entry in entries if entry not in cued)
            sentence = sentence.having([replace(span, entries=named, cued=tuple(dict.fromkeys([*span.cued, *cued])))])
    return sentence


async def _names_after_nouns(turn: Turn, sentence: Sentence) -> Sentence:
    """What a word names once a noun has said its type: `vlan 20`, `tunnel east`, `the web01 vm`."""
    changed = []
    for noun in [span for span in sentence.spans if span.noun or "vid" in span.fields][:_MOST_LOOKUPS]:
        kind = noun.noun or VLAN
        for span in [*sentence.starting_at[noun.end], *sentence.ending_at(noun.start)]:
            if kind in _NUMBERED and span.shape == "number" and span.start == noun.end:
                field, most = _NUMBERED[kind]
                is_an_id = span.value.isdigit() and 0 < int(span.value) <= most
                found = await turn.directory.where(kind, {field: [span.value]}) if is_an_id else []
            elif not noun.plural and _may_name(turn, sentence, span, kind):
                found = await turn.directory.find(span.text, [kind])
                found = found or await turn.directory.containing(span.text, [kind])
            else:
                continue
            changed.append(replace(span, cued=(*span.cued, *found)))
    return sentence.having(changed)


def _may_name(turn: Turn, sentence: Sentence, span: Span, kind: str) -> bool:
    has_a_name = name_field(kind) in turn.netbox.schema.types[kind].filters
    if not has_a_name or kind in (*PORT_TYPES, VM_INTERFACE, ADDRESS, PREFIX, "dcim.macaddress"):
        return False
    # "The Lisbon router" is at that site, whereas "the lis cluster" has it in its name.
    in_its_name = bool(span.partial) and not span.entries and kind.endswith(("cluster", "group"))
    return (span in sentence.unknown and span.shape != "mark") or in_its_name


def _is_long_number(span: Span) -> bool:
    return span.shape == "number" and span.text.isdigit() and len(span.text) > 5 and not span.entries


def _code_field(sentence: Sentence, span: Span) -> str | None:
    """The field that the word before an identifier says it is: `serial ABC123`."""
    if span.shape not in ("identifier", "number", "text") and not (span.shape == "word" and span.text.isupper()):
        return None
    start = span.start - 1 if span.start and sentence.tokens[span.start - 1].key in ("is", "=", ",") else span.start
    fields = (name for before in sentence.ending_at(start) for name in before.fields)
    return next((name for name in fields if name in ("serial", "asset_tag")), None)


def _could_be_code(sentence: Sentence, span: Span) -> bool:
    by_shape = span.shape == "prefix" or (span in sentence.unknown and span.shape in ("identifier", "text"))
    return not (span.names or span.cued) and bool(by_shape or _code_field(sentence, span) or _is_long_number(span))


async def _code(turn: Turn, span: Span, field: str | None) -> Span:
    """Serials, asset tags, DNS names and cable labels, and prefixes and ranges."""
    types = turn.netbox.schema.types
    if span.shape == "prefix":
        also = [name for name in BLOCK_FIELDS[PREFIX] if name in types[PREFIX].fields]
        found = await turn.directory.where(PREFIX, {"prefix": [span.value]}, also=also)
        return replace(span, entries=tuple(found or await turn.directory.where(AGGREGATE, {"prefix": [span.value]})))
    if typed := _TYPED_RANGE.fullmatch(span.text):
        return replace(span, entries=await _ranges(turn, typed["start"], typed["end"] or typed["stem"] + typed["last"]))
    for batch in code_places(turn.netbox.schema, span.text, field):
        queries = [(kind, caseless(types[kind], name, [span.text])) for kind, name in batch]
        results = await asyncio.gather(*(turn.directory.where(kind, params) for kind, params in queries))
        if found := list(dict.fromkeys(entry for entries in results for entry in entries)):
            code = next(name for (_, name), entries in zip(batch, results, strict=True) if entries)
            span = replace(span, entries=tuple(found), code=code)
            if len(found) == 1 and found[0].type == ADDRESS:  # a DNS name stands for its address
                return replace(span, shape="address", value=found[0].ref.label.partition("/")[0])
            return span
    return replace(span, shape="mac", value=mac) if not field and (mac := parse_mac(span.text)) else span


async def _ranges(turn: Turn, *ends: str) -> tuple[Entry, ...]:
    """`10.0.0.100-149` stands for the IP range with just those ends."""
    try:
        first, last = map(ipaddress.IPv4Address, ends)
    except ValueError:
        return ()
    around = network_around((int(first), int(last)))
    fields = [*entry_fields(turn.netbox, RANGE), *_RANGE_ENDS]
    items = await turn.netbox.all(RANGE, {"parent": [str(around)]}, fields=fields)
    exact = [item for item in items if tuple(item[end].partition("/")[0] for end in _RANGE_ENDS) == ends]
    return tuple(entry_of(turn.netbox, RANGE, item) for item in exact)


async def look_up_addresses(turn: Turn, sentence: Sentence) -> Sentence:
    """An address that is not itself the question stands for its record, or else for the device that holds it."""
    changed = []
    for span in [span for span in sentence.spans if span.shape == "address"][:_MOST_LOOKUPS]:
        fields = [*entry_fields(turn.netbox, ADDRESS), "assigned_object"]
        items = await turn.netbox.all(ADDRESS, {"address": [span.value]}, fields=fields)
        entries, holders = [entry_of(turn.netbox, ADDRESS, item) for item in items], []
        for item, entry in zip(items, entries, strict=True):
            port = item["assigned_object"] or {}
            if holder := nested_ref(turn.netbox, port.get("device") or port.get("virtual_machine") or {}):
                holders.append(Entry(holder, turn.directory.entry(holder).context | entry.context))
        changed.append(replace(span, entries=tuple(entries), partial=tuple(dict.fromkeys(holders)), code="address"))
    return sentence.having(changed)
