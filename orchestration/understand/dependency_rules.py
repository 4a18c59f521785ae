"""Questions about what is linked to what: cabling and impact."""

from pydantic import JsonValue

from orchestration.objects.type_names import CABLE, CIRCUIT, DEVICE, OUTLET, ROLE, SITE, VM
from orchestration.steps import Plan, Report
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.clauses import split
from orchestration.understand.naming import candidates, pick_subject
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_nouns
from orchestration.understand.spans import Sentence, Span

_TRACED = (*PORT_TYPES, CIRCUIT, CABLE, "dcim.powerfeed")
_AFFECTED = (VM, DEVICE, CIRCUIT, SITE, "tenancy.tenant")


async def cabling(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    on_a_device = any(span.type in (DEVICE, "dcim.interface") or span.is_role for span in sentence)
    lands = sentence.has("lands") and (on_a_device or sentence.names_a(*PORT_TYPES))
    cued = sentence.has("link", "trace", "neighbours", "powers") or lands or _asks_what_it_is_on(sentence)
    if not cued or sentence.has("not", "except", "count"):
        return None
    if not any(span.entries and not span.is_role for span in sentence) and not any(span.plural for span in sentence):
        sentence.append(reader.it())
    recalls_port = any(span.recalled and any(e.type in PORT_TYPES for e in span.entries[:2]) for span in sentence)
    if sentence.names_a(*_TRACED) or (recalls_port and any(span.key.endswith("end") for span in sentence)):
        sentence.take("link", "trace", "lands", "where", "neighbours", "powers")
        # A trace names the device and the port at its end, whatever kind they are.
        ends = (DEVICE, CABLE, *PORT_TYPES, *([CIRCUIT] if sentence.names_a(*PORT_TYPES) else []))
        sentence.take_if(lambda span: not span.cue and (span.type in ends or span.is_role))
        return report_on("trace", await subject_of(reader, sentence, "trace"))
    return await _neighbours(reader, sentence)


def _asks_what_it_is_on(sentence: Sentence) -> bool:
    """ "Which switch port is db01 on?" and "what circuit is on sw01 Gi0/1?" ask for the far end of a cable."""
    *nouns, subject = sentence.leftovers() or [Span("", "")]
    if not nouns or not sentence.has("which") or any(span.plural or span.cue for span in nouns):
        return False
    if subject.is_a(*PORT_TYPES):
        return [span.type for span in nouns] == [CIRCUIT]
    # "What fw is it on" may be about firmware.
    of_far_end = all(span.is_role or span.type in PORT_TYPES for span in nouns) and not sentence.says("fw", "sw")
    return of_far_end and subject.is_a(DEVICE) and sentence.beside(subject, 1, "filler", "is").key in ("on", "in")


async def _neighbours(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    devices = [member for span in sentence if span.is_a(DEVICE) for member in (span, *span.others)]
    # "Connected interfaces on sw01" lists its ports; only a link to the device asks for its neighbours.
    lists_ports = sentence.first(lambda span: span.type in PORT_TYPES and span.plural) and len(devices) == 1
    ends_open = any(span.key in ("to", "into") for span in sentence[-2:]) or sentence.has("where")
    if not 0 < len(devices) <= 2 or (lists_ports and not ends_open):
        return None
    if devices[0].others and not sentence.has("between") and not sentence.says("are"):
        return None
    if any(span.is_role and "panel" in span.key for span in sentence):
        return None  # a path runs through a patch panel, which is thus never a neighbour
    medium = "power" if sentence.take("powers", "power") + take_nouns(sentence, OUTLET) else None
    if sentence.take("network") or sentence.says("switch port", "switchport"):
        medium = "network"
    elif sentence.take("console"):
        medium = "console"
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
    if not (sentence.has("impact", "loses_power", "loses_network") or supposes):
        return None
    # In "what is hit if the rack loses power", the loss is the event and no description of what is hit.
    asked = sentence.until(lambda span: span.has("if")) if not sentence[0].has("if") else sentence
    loses = "power" if asked.has("loses_power") else "network" if asked.has("loses_network") else None
    if sentence[0].has("if") and sentence.has("impact"):
        loses = None
    sentence.take("impact", "outage", "if", "anything", "count", "loses_power", "loses_network")
    sentence.take_if(lambda span: span.key in ("tonight", "tomorrow") or span.period or _is_the_event(sentence, span))
    if not loses and _narrows_guests(sentence) and await _holds(reader, sentence, VM):
        return Plan(steps=(await reader.read(sentence)).steps)  # the report takes no conditions
    if sentence.has("not", "except"):
        return None
    wanted = sentence.take_if(lambda span: _is_wanted(sentence, span))
    plural = [span for span in wanted if span.plural]
    if plural and (len(wanted) > 1 or plural[0].type not in _AFFECTED):
        return None
    only = plural[0].type if plural else None
    return report_on("impact", await subject_of(reader, sentence, "impact"), only=only, loses=loses)


def _is_the_event(sentence: Sentence, span: Span) -> bool:
    """ "If sw01 is offline", as against "offline VMs"."""
    describes = sentence.beside(span, 1).plural or sentence.beside(span, -1, "filler").has("except", "only")
    return span.key in ("down", "offline") and not describes


def _narrows_guests(sentence: Sentence) -> bool:
    """ "Which active VMs": VMs, a status or a tag of theirs, one name, and nothing else."""
    left = Sentence(span for span in sentence.leftovers() if not span.has("except"))
    conditions = left.take_if(lambda span: span.choice or span.cue == "extras.tag")
    guests = left.take_if(lambda span: span.type == VM and span.plural)
    if not (conditions and guests and len(left) == 1):
        return False
    # In "if sw01 has failed", the status is the host's.
    last = split(sentence)[-1]
    added = last if last.has("only", "except") and left[0] not in last else Sentence()
    return all(span in added or sentence.beside(span, 1) in (*guests, *conditions) for span in conditions)


async def load(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    """ "What's on X?": what a feed or a PDU powers, or a host's VMs."""
    left = sentence.leftovers()
    if len(left) != 1 or not sentence.has("which") or sentence.beside(left[0], -1, "filler").key != "on":
        return None
    if sentence.names_a("dcim.powerfeed", "dcim.powerpanel"):
        return report_on("impact", await subject_of(reader, sentence, "impact"))
    if await _holds(reader, sentence, VM):
        return Plan(steps=(await reader.read(sentence, default=VM)).steps)
    if await _holds(reader, sentence, OUTLET):
        subject = await subject_of(reader, sentence, "neighbours")
        return report_on("neighbours", subject, medium="power", devices=True)
    return None


async def _holds(reader: PhraseReader, sentence: Sentence, kind: str) -> bool:
    """Whether the sentence names one device, and that has VMs, or outlets."""
    named = (span.entries[:1] if span.recalled else span.entries for span in sentence)
    devices = [entry for entries in named for entry in entries if entry.type == DEVICE]
    return len(devices) == 1 and bool(await reader.turn.netbox.count(kind, {"device_id": [str(devices[0].ref.id)]}))


def _is_wanted(sentence: Sentence, span: Span) -> bool:
    """A noun that asks what is affected, as against one that says what fails."""
    asked = sentence.beside(span, -1).has("which", "all", "list", "and") or sentence.index(span) == 0
    return bool((span.type or span.is_role) and not span.cue and asked)
