"""Questions about what is linked to what: cabling and impact."""

from pydantic import JsonValue

from orchestration.ports import PORT_TYPES
from orchestration.relations import DEVICE, SITE, VM
from orchestration.steps import Plan, Report
from orchestration.understand.naming import candidates, pick_subject
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import names_any, report_on, subject_of, take_nouns
from orchestration.understand.spans import ROLE, Sentence, Span

CIRCUIT, CABLE = "circuits.circuit", "dcim.cable"
_TRACED = (*PORT_TYPES, CIRCUIT, CABLE, "dcim.powerfeed")
_AFFECTED = (VM, DEVICE, CIRCUIT, SITE, "tenancy.tenant")


async def cabling(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    lands = sentence.has("lands") and any(span.type in (DEVICE, "dcim.interface") or span.is_role for span in sentence)
    if not (sentence.has("link", "trace", "neighbours", "powers") or lands) or sentence.has("not", "except", "count"):
        return None
    if not any(span.entries and not span.is_role for span in sentence) and not any(span.plural for span in sentence):
        sentence.append(reader.it())
    recalls_port = any(span.recalled and any(e.type in PORT_TYPES for e in span.entries[:2]) for span in sentence)
    if names_any(sentence, *_TRACED) or (recalls_port and any(span.key.endswith("end") for span in sentence)):
        sentence.take("link", "trace", "lands", "where", "neighbours", "powers")
        # A trace names the device and the port at its end, whatever kind they are.
        sentence.take_if(lambda span: not span.cue and (span.type in (DEVICE, CABLE, *PORT_TYPES) or span.is_role))
        return report_on("trace", await subject_of(reader, sentence, "trace"))
    return await _neighbours(reader, sentence)


async def _neighbours(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    devices = [member for span in sentence if names_any(Sentence([span]), DEVICE) for member in (span, *span.others)]
    # "Connected interfaces on sw01" lists its ports; only a link to the device asks for its neighbours.
    lists_ports = sentence.first(lambda span: span.type in PORT_TYPES and span.plural) and len(devices) == 1
    ends_open = any(span.key in ("to", "into") for span in sentence[-2:]) or sentence.has("where")
    if not 0 < len(devices) <= 2 or (lists_ports and not ends_open):
        return None
    if devices[0].others and not sentence.has("between") and not any(span.key == "are" for span in sentence):
        return None
    medium = "power" if sentence.take("powers", "power") else None
    medium = "network" if sentence.take("network") else "console" if sentence.take("console") else medium
    peer = None
    if len(devices) == 2:
        found = candidates(devices[1], lambda entry: entry.type == DEVICE)
        peer = (await pick_subject(reader.turn, devices[1], found, [], reader.hints)).ref.id
        sentence.discard(devices[1])
        devices[0].others = []
    sentence.take("link", "trace", "neighbours", "where", "how", "between")
    take_nouns(sentence, "dcim.interface", CABLE)
    kinds = sentence.take_if(lambda span: (span.is_role or span.type == DEVICE) and not span.cue)
    # "Which switches is it connected to" asks for those devices, and not for the links.
    members = [member for span in kinds for member in (span, *span.others)]
    roles: list[JsonValue] = [entry.ref.id for span in members for entry in span.entries if entry.type == ROLE]
    of_devices = bool(roles) or any(span.plural for span in kinds) or None
    subject = await subject_of(reader, sentence, "neighbours")
    return report_on("neighbours", subject, medium=medium, peer=peer, devices=of_devices, roles=roles or None)


async def impact(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if (earlier := reader.last_report("impact")) and isinstance(earlier.answer, Report):
        match sentence.leftovers():
            case [noun] if noun.plural and noun.type in _AFFECTED:  # "only the VMs"
                earlier.answer.args["only"] = noun.type
                return earlier
    supposes = sentence.has("outage") and (sentence.has("if") or (sentence[0].entries and sentence.has("which")))
    if not (sentence.has("impact", "loses_power", "loses_network") or supposes) or sentence.has("not", "except"):
        return None
    # In "what is hit if the rack loses power", the loss is the event and no description of what is hit.
    asked = sentence.until(lambda span: span.has("if")) if not sentence[0].has("if") else sentence
    loses = "power" if asked.has("loses_power") else "network" if asked.has("loses_network") else None
    if sentence[0].has("if") and sentence.has("impact"):
        loses = None
    sentence.take("impact", "outage", "if", "anything", "count", "loses_power", "loses_network")
    sentence.take_if(lambda span: span.key in ("down", "offline", "tonight", "tomorrow") or span.period)
    wanted = sentence.take_if(lambda span: _is_wanted(sentence, span))
    plural = [span for span in wanted if span.plural]
    if plural and (len(wanted) > 1 or plural[0].type not in _AFFECTED):
        return None
    only = plural[0].type if plural else None
    return report_on("impact", await subject_of(reader, sentence, "impact"), only=only, loses=loses)


def _is_wanted(sentence: Sentence, span: Span) -> bool:
    """A noun that asks what is affected, as against one that says what fails."""
    asked = sentence.beside(span, -1).has("which", "all", "list", "and") or sentence.index(span) == 0
    return bool((span.type or span.is_role) and not span.cue and asked)
