"""Questions about addresses and room: identify, utilisation, free space, subnet arithmetic, placement."""

from pydantic import JsonValue

from orchestration.objects.type_names import ADDRESS, DEVICE, PREFIX, RACK, SITE, VLAN, VM
from orchestration.steps import Plan, Ref, report_plan
from orchestration.understand.conditions import COMPARISONS
from orchestration.understand.naming import candidates, pick_subject
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_nouns, take_number
from orchestration.understand.spans import Sentence, noun_span

_PORT_KINDS = {
    "dcim.interface": "interface",
    "dcim.poweroutlet": "outlet",
    "dcim.consoleserverport": "console",
    "dcim.frontport": "front",
}
_GUIDE_PLACEMENT = (SITE, RACK, "dcim.devicerole", "dcim.devicetype", "tenancy.tenant")
_STATES = ("in use", "used", "taken", "free", "available", "assigned", "allocated", "dns", "hostname", "owner")
_TOLD_BY_IDENTIFY = (DEVICE, VM, "dcim.interface", ADDRESS, "dcim.macaddress", PREFIX, VLAN, SITE, "ipam.vrf")


async def identify(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    typed = [span for span in sentence if span.shape in ("address", "mac", "partial")]
    if len(typed) != 1 or sentence.has("not", "except", "count", "changed", "impact", "link", "neighbours"):
        return None
    sentence.remove(typed[0])
    if typed[0].shape == "partial" and any(span.plural for span in sentence):
        return None
    nouns = sentence.take_if(lambda span: span.type in _TOLD_BY_IDENTIFY and not span.cue and not span.plural)
    nouns += sentence.take_if(lambda span: span.key in ("ips", "addresses", "ip addresses", "server"))
    sentence.take("where", "anything", "contains", "narrowest")
    sentence.take_if(lambda span: span.recalled or span.key in _STATES)
    vrfs = [entry.ref for span in sentence for entry in span.names if entry.type == "ipam.vrf"]
    sentence.take_if(lambda span: any(entry.type == "ipam.vrf" for entry in span.names))
    if sentence.leftovers():
        return None
    lead = "prefix" if any(span.type in (PREFIX, VLAN) for span in nouns) else "holder"
    address = typed[0].text if typed[0].shape == "partial" else typed[0].value
    return report_plan("identify", *vrfs, address=address, lead=lead)


async def subnet_arithmetic(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    addresses = [span for span in sentence if span.shape == "address"]
    blocks = [span for span in sentence if "/" in span.text and span.shape in ("prefix", "length", "address")]
    of_records = any(span.names or span.type == PREFIX for span in sentence)
    bare = [span.shape for span in blocks] == ["length"] and not of_records
    nested = len(blocks) == 2 and sentence.has("count") and blocks[0].shape == "length"
    masks = [span for span in addresses if span.value.startswith("255.")]
    cued = sentence.has("subnetting", "split", "overlap") or bare or nested or masks
    if not (blocks or masks) or not cued or sentence.has("free", "used", "next", "not"):
        return None
    if any(span.text.endswith("s") for span in blocks[:1]) and not nested:
        return None  # "how many /24s" counts prefixes
    given = addresses if masks else [blocks[-1 if nested else 0]]
    args: dict[str, JsonValue] = {"prefix": " ".join(span.text for span in given)}
    if sentence.take("overlap") and len(blocks) == 2:
        args["overlaps"] = blocks[1].text
    elif nested or (sentence.has("split") and len(blocks) == 2 and blocks[1].shape == "length"):
        args["split"] = int(blocks[0 if nested else 1].value)
    elif sentence.has("split") and (parts := take_number(sentence)):
        args["parts"] = parts
    elif len(blocks) > 1 or sentence.has("split"):
        return None
    sentence.discard(*blocks, *given, *sentence.take("subnetting", "split", "count"))
    sentence.take_if(lambda span: span.type in (ADDRESS, PREFIX) or span.key in ("how", "fit", "first", "last", "host"))
    return None if sentence.leftovers() else report_on("subnet", None, **args)


async def placement(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if not (sentence.has("place") and sentence.says("where")):
        return None
    height = take_number(sentence) if sentence.take("space") else None
    watts = take_number(sentence) if sentence.take_if(lambda span: span.key in ("w", "watts")) else None
    sentence.take("place", "next", "where")
    kind = sentence.first(lambda span: span.is_role or span.type == DEVICE or span.key == "server")
    subjects: list[Ref] = []
    for span in [span for span in sentence if span.names]:
        found = candidates(span, lambda entry: entry.type in _GUIDE_PLACEMENT)
        if found and not (span.is_role and (len(found) > 1 or span.key == "server")):
            subjects.append((await pick_subject(reader.turn, span, found, [], reader.hints)).ref)
            sentence.remove(span)
    sentence.take_if(lambda span: span is kind)
    sentence.finish()
    args: dict[str, JsonValue] = {"height": height, "watts": watts, "noun": kind.key if kind else None}
    return report_plan("placement", *subjects, **{key: value for key, value in args.items() if value})


async def free_space(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if not (sentence.has("free", "next", "contiguous") or _implies_free(sentence)) or sentence.has("percent"):
        return None
    counts = bool(sentence.take("count", "total"))
    nouns = [span.type for span in sentence if span.type and not span.cue]
    length = sentence.first(lambda span: span.shape == "length")
    if sentence.has("space", "contiguous") and not length and ADDRESS not in nouns:
        return await _free_units(reader, sentence)
    if ports := [name for name in nouns if name in _PORT_KINDS]:
        if any(span.choice and not span.has("free") for span in sentence):
            return None  # "free 25G ports" is a plain list
        sentence.take("free", "next")
        take_nouns(sentence, ports[0])
        subject = await subject_of(reader, sentence, "free_ports")
        return report_on("free_ports", subject, port=_PORT_KINDS[ports[0]], lead="count" if counts else "list")
    if VLAN in nouns or any("vid" in span.fields for span in sentence):
        above = take_number(sentence) if sentence.take("gt") else None
        count = take_number(sentence)
        sentence.take_if(lambda span: span.has("free", "next") or (not span.cue and "vid" in span.fields))
        return report_on("free_vlans", await subject_of(reader, sentence, "free_vlans"), count=count, above=above)
    if sentence.has("power", "most"):
        return None
    in_block = sentence.names_a(PREFIX, "ipam.iprange") or getattr(reader.last, "name", "") == "free_addresses"
    prefix_in_prefix = nouns[:1] == [PREFIX] and sentence.names_a(PREFIX, "ipam.aggregate")
    wants_block = length or sentence.has("block") or prefix_in_prefix
    if not (wants_block or ADDRESS in nouns or in_block):
        return None
    count = take_number(sentence)
    sentence.take_if(lambda span: span is length or span.has("free", "next", "space") or span.key in ("usable", "one"))
    if wants_block:
        sentence.take_if(lambda span: (span.type == PREFIX and not span.cue) or span.has("block"))
        subject = await subject_of(reader, sentence, "free_prefixes")
        return report_on("free_prefixes", subject, length=int(length.value) if length else None, count=count)
    take_nouns(sentence, ADDRESS)
    if PREFIX not in nouns and any(span.cue == VLAN for span in sentence):
        sentence.insert(0, noun_span(PREFIX))  # a VLAN's addresses are those of its prefix
    subject = await subject_of(reader, sentence, "free_addresses")
    return report_on("free_addresses", subject, count=count, lead="count" if counts else "next")


def _implies_free(sentence: Sentence) -> bool:
    """ "Is there space in A01?" and "I need an IP in 10.0.0.0/24"."""
    left = sentence.leftovers()
    if len(left) != 2:
        return sentence.says("room")
    wants_one = sentence.says("need", "give", "want") and sentence.beside(left[0], -1).key in ("a", "an")
    of_a_block = (left[0].type == ADDRESS or left[0].shape == "length") and left[1].is_a(PREFIX)
    return sentence.says("room") or (left[0].key == "space" and left[1].is_a(RACK)) or (wants_one and of_a_block)


async def _free_units(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if sentence.has("most", "fullest", "emptiest", *COMPARISONS):
        return None
    height = take_number(sentence)
    contiguous = sentence.take("contiguous") or height
    sentence.take("free", "next", "space", "where")
    if height:
        sentence.take_if(lambda span: span.is_role or span.type == DEVICE or span.key == "server")
    if contiguous:
        return report_on("free_units", await subject_of(reader, sentence, "free_units"), height=height)
    subject = await subject_of(reader, sentence, "utilisation", (RACK, SITE))
    return report_on("utilisation", subject, measure="space", lead="free")
