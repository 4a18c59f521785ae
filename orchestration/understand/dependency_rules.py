"""Questions about what is linked to what: cabling and impact."""

from orchestration.ports import PORT_TYPES
from orchestration.relations import DEVICE, SITE, VM
from orchestration.steps import Plan
from orchestration.understand.naming import candidates, pick_subject
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import names_any, report_on, subject_of, take_nouns
from orchestration.understand.spans import Sentence, Span

CIRCUIT, CABLE = "circuits.circuit", "dcim.cable"
_TRACED = (*PORT_TYPES, CIRCUIT, CABLE, "dcim.powerfeed")
_AFFECTED = (VM, DEVICE, CIRCUIT)


async def cabling(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    lands = sentence.has("lands") and any(span.type in (DEVICE, "dcim.interface") or span.is_role for span in sentence)
    if not (sentence.has("link", "trace", "neighbours", "powers") or lands) or sentence.has("not", "except", "count"):
        return None
    if names_any(sentence, *_TRACED):
        sentence.take("link", "trace", "lands", "where", "neighbours", "powers")
        _take_wanted_ends(sentence)
        return report_on("trace", await subject_of(reader, sentence, "trace"))
    # "Connected interfaces on sw01" lists its ports; only a link to the device asks for its neighbours.
    ports = sentence.first(lambda span: span.type in PORT_TYPES and span.plural)
    devices = [span for span in sentence if names_any(Sentence([span]), DEVICE)]
    if (ports and len(devices) < 2 and not sentence.has("where") and not _ends_in_link(sentence)) or not devices:
        return None
    medium = "power" if sentence.take("powers", "power") else None
    medium = "network" if sentence.take("network") else "console" if sentence.take("console") else medium
    peer = None
    if len(devices) == 2:
        found = candidates(devices[1], lambda entry: entry.type == DEVICE)
        sites = [
            entry.context["site"]
            for entry in devices[0].entries[:1]
            if len(devices[0].entries) == 1 and "site" in entry.context
        ]
        peer = (await pick_subject(reader.turn, devices[1], found, [], reader.hints or sites)).ref.id
        sentence.remove(devices[1])
        sentence.take_if(lambda span: span.key in ("between", "how"))
    sentence.take("link", "trace", "neighbours", "where")
    take_nouns(sentence, DEVICE, "dcim.interface", CABLE)
    return report_on("neighbours", await subject_of(reader, sentence, "neighbours"), medium=medium, peer=peer)


def _ends_in_link(sentence: Sentence) -> bool:
    return sentence[-1].key in ("to", "into") or sentence.beside(sentence[-1], -1).key in ("to", "into")


def _take_wanted_ends(sentence: Sentence) -> None:
    """ "Which switch and port": a trace names both, whatever they are."""
    sentence.take_if(lambda span: not span.cue and (span.type in (DEVICE, CABLE, *PORT_TYPES) or span.is_role))


async def impact(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    supposes = sentence.has("outage") and sentence.has("if")
    if not (sentence.has("impact", "loses_power", "loses_network") or supposes) or sentence.has("not", "except"):
        return None
    loses = "power" if sentence.take("loses_power") else "network" if sentence.take("loses_network") else None
    sentence.take("impact", "outage", "if", "anything", "count")
    sentence.take_if(lambda span: span.key in ("down", "offline", "tonight", "tomorrow") or bool(span.period))
    wanted = sentence.take_if(lambda span: _is_wanted(sentence, span))
    only = wanted[0].type if len(wanted) == 1 and wanted[0].plural and wanted[0].type in _AFFECTED else None
    if (
        any(span.plural for span in wanted)
        and not only
        and not all(span.type in (SITE, "tenancy.tenant") for span in wanted)
    ):
        return None
    return report_on("impact", await subject_of(reader, sentence, "impact"), only=only, loses=loses)


def _is_wanted(sentence: Sentence, span: Span) -> bool:
    """A noun that asks what is affected, as against one that says what fails."""
    asked = sentence.beside(span, -1, "and").has("which", "all", "list") or sentence.index(span) == 0
    chained = sentence.beside(span, -1).has("and")
    return bool((span.type or span.is_role) and not span.cue and (asked or chained))
