"""The ports and line cards that a sentence names, looked up on its devices and their stacks."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.names.entries import Entry
from orchestration.objects.assemblies import port_holders
from orchestration.objects.cells import label, ref
from orchestration.objects.type_names import (
    ADDRESS,
    DEVICE,
    INTERFACE,
    MODULE_BAY,
    STACK,
    VM,
    VM_INTERFACE,
)
from orchestration.steps import Ref
from orchestration.text.ports import PORT_TYPES, looks_like_port, port_matches
from orchestration.text.wording import fold
from orchestration.understand.words.spans import Sentence, Span

PORT_OWNERS = (DEVICE, STACK, VM)
_MOST_LOOKUPS = 8


async def look_up_ports(turn: Turn, sentence: Sentence, recent: Sequence[Ref]) -> Sentence:
    """The ports of the devices that the sentence names, or else of the one under discussion."""
    owners = [entry for span in sentence.spans for entry in span.entries if entry.type in PORT_OWNERS]
    spans = _port_names(sentence, has_owner=bool(owners))[:_MOST_LOOKUPS]
    if not spans:
        return sentence
    if not owners and recent and recent[0].type in (*PORT_TYPES, VM_INTERFACE):  # another port of the same device
        recent = list((await turn.directory.by_ref(recent[:1]))[0].context.values())
    devices = [Entry(one) for one in dict.fromkeys(recent) if one.type in PORT_OWNERS]
    owners = owners or (devices if sentence.says("that", "this") else devices[:1])  # "that host" need not be the first
    changed = []
    for span in spans if owners else ():
        noun = next((each.noun for each in sentence.ending_at(span.start) if each.noun in PORT_TYPES[1:]), None)
        if ports := await _ports_called(turn, owners, span.text, noun):
            changed.append(replace(span, ports=tuple(ports)))
    return sentence.having(changed)


def _port_names(sentence: Sentence, *, has_owner: bool) -> list[Span]:
    found = [  # "the iDRAC ip"
        span for span in sentence.unknown if any(each.noun == ADDRESS for each in sentence.starting_at[span.end])
    ]
    if not has_owner:
        return found + [span for span in sentence.unknown if looks_like_port(span.text)]
    for span in (each for each in sentence.spans if each.end == each.start + 1 and each.shape != "mark"):
        beside = [*sentence.ending_at(span.start), *sentence.starting_at[span.end]]
        by_a_noun = any(each.noun in PORT_TYPES and not each.plural for each in beside)
        by_its_device = any(entry.type in PORT_OWNERS for each in beside for entry in each.entries)
        is_plain = not (span.noun or span.entries or span.fields)
        if (span in sentence.unknown and (span.shape != "word" or by_its_device)) or (
            is_plain and by_a_noun and (span.shape != "word" or span.choice or not sentence.is_ordinary(span))
        ):
            found.append(span)
        number = sentence.tokens[span.end] if span.end < len(sentence.tokens) else None
        is_a_word = span.shape == "word" and (span.noun or span.choice or span in sentence.unknown)
        if is_a_word and number and re.fullmatch(r"\d+([/:.]\d+)*", number.text):  # "Front 1", "gi 1/0/2"
            found.append(Span(span.start, span.end + 1, f"{span.text} {number.text}", f"{span.key} {number.key}"))
    return found


async def _ports_called(turn: Turn, owners: Sequence[Entry], text: str, noun: str | None) -> list[Entry]:
    """The likeliest types go first, to spare NetBox the others."""
    batches = [[noun]] if noun else [[INTERFACE, VM_INTERFACE], PORT_TYPES[1:], [MODULE_BAY]]
    for batch in batches:
        lists = await asyncio.gather(*(_ports_of(turn, owner, text, kind) for kind in batch for owner in owners))
        ports = [port for each in lists for port in each]
        if found := _matching(ports, text):
            return found
    return []


async def _ports_of(turn: Turn, owner: Entry, text: str, kind: str) -> list[Entry]:
    """Its own ports if one of them matches, and else those of its whole stack."""
    if (kind == VM_INTERFACE) != (owner.type == VM):
        return []
    own = [] if owner.type == STACK else await _read(turn, owner, [owner.ref], kind)
    if owner.type == VM or _matching(own, text):
        return own
    members = (await port_holders(turn.netbox, [owner.ref])).get(owner.ref, [])
    return await _read(turn, owner, [member for member in members if member != owner.ref], kind)


def _matching(ports: list[Entry], text: str) -> list[Entry]:
    exact = [port for port in ports if fold(port.aliases[0]) == fold(text)]
    numbered = [port for port in ports if text.isdigit() and re.fullmatch(rf"\D*{text}", port.aliases[0])]
    return exact or [port for port in ports if port_matches(text, port.aliases[0])] or numbered


async def _read(turn: Turn, owner: Entry, holders: Sequence[Ref], kind: str) -> list[Entry]:
    holder_type, field = (VM, "virtual_machine") if kind == VM_INTERFACE else (DEVICE, "device")
    try:
        items = await turn.netbox.all(kind, {f"{field}_id": [str(one.id) for one in holders]}, fields=["name", field])
    except Forbidden:
        return []
    ports = []
    for item in items:
        port = Ref(type=kind, id=item["id"], label=f"{label(item[field])} {item['name']}")
        context = owner.context | {field: ref(holder_type, item[field]), "asked_of": owner.ref}
        ports.append(Entry(port, context, (item["name"],)))
    return ports
