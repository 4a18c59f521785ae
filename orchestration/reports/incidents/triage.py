"""From a pasted alert to one card of context."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, nested_ref, ref_cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ADDRESS, CIRCUIT, DEVICE, INTERFACE, VM
from orchestration.reply import Action, Reply, Section
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import CableMap
from orchestration.reports.cabling.trace import middle_sentence, port_sentence, sentence_case, sides_of
from orchestration.reports.history.changes import recent
from orchestration.reports.history.journal import about, read_entries
from orchestration.reports.history.periods import Period
from orchestration.reports.impact.assess import assess, selections_of
from orchestration.reports.impact.wording import in_short
from orchestration.reports.incidents.alert_objects import AlertObjects, find_objects
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.reader import Reader, choice, lines_or, numbers
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import by_type, named
from orchestration.reports.records.contacts import whom_to_call
from orchestration.steps import Ref, card_plan, report_plan
from orchestration.text.wording import capitalised, listed

_MOST_SHOWN = 6
_MOST_LINES = 3
_RECENT = timedelta(days=7)
_FIELDS = {
    DEVICE: ("status", "role", "device_type", "site", "rack", "position", "tenant", "primary_ip"),
    VM: ("status", "role", "site", "cluster", "device", "tenant", "primary_ip"),
    CIRCUIT: ("status", "provider", "type", "tenant", "termination_a", "termination_z"),
    ADDRESS: ("status", "vrf", "tenant", "dns_name", "description"),
}


class TriageArgs(Args):
    text: str = Field(description="the alert, word for word")
    details: bool = Field(False, description="each object's facts and cabling, in place of the short card")


async def triage(turn: Turn, _: list[Selection], args: TriageArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    cable_map = CableMap(reader)
    alert = await find_objects(turn, reader, args.text)
    if not alert.subjects:
        raise NotFound(reader.sentence(_nothing_found(alert)))
    shown = [*alert.subjects, *alert.others][:_MOST_SHOWN]
    ports = await cable_map.load((port.type, port.id) for port in alert.ports if port.type == INTERFACE)
    # An alert about a port is not about the whole of its device.
    whole = [one for one in alert.subjects if one.type in (DEVICE, CIRCUIT) and one not in alert.ports.values()]
    failing = [*(port.ref for port in ports), *whole]

    paths = await cable_map.paths(await cable_map.physical(ports))
    # The cause of a port's alert is often at its other end.
    nested = (nested_ref(netbox, end.item["device"]) for path in paths for end in path.ends if end.device_id)
    far_ends = [device for device in dict.fromkeys(nested) if device and device not in alert.subjects][:_MOST_SHOWN]

    details, circuit_ends, dependants, past, people = await asyncio.gather(
        _details(reader, [*shown, *far_ends]),
        _circuit_ends(cable_map, shown),
        _dependants(reader, failing),
        _history(turn, [*alert.subjects, *far_ends]),
        whom_to_call(reader, alert.subjects),
    )
    objects = [
        Section(facts={_kind(turn, one, far_ends): ref_cell(netbox, one)}, lines=[_description(one, item)])
        for one, item in details.items()
    ]
    sentences = [*(sentence_case(port_sentence(path)) for path in paths), *circuit_ends]
    if len(paths) == 1:
        for device in far_ends:
            if device in details and choice(details[device], "status") != "active":
                sentences[0] += f" {device.label} is recorded as {text_of(details[device]['status'])}."
    notes = [*alert.notes, *path_text.caution_notes(paths)]
    if unshown := [*alert.subjects, *alert.others][_MOST_SHOWN:]:
        notes.append(f"Also in the alert: {listed(one.label for one in unshown)}.")
    if alert.missing:
        notes.append(f"Not found in NetBox: {listed(alert.missing)}.")
    further = [Section(title="Cabling", lines=sentences[1:_MOST_SHOWN])] if sentences[1:] else []
    reply = Reply(
        headline=" ".join([_opening(turn, alert, details), *sentences[:1]]),
        sections=[*objects, *further, *dependants, past, people],
        notes=notes,
        reading=f"alert · {listed(one.label for one in (*alert.subjects, *alert.ports))}",
        link=netbox.link(alert.subjects[0].type, alert.subjects[0].id),
        subjects=[*alert.subjects, *alert.ports, *far_ends],
        alerted=alert.named,
        around=alert.around,
        actions=_actions(alert, failing),
    )
    return reader.finished(reply)


def _nothing_found(alert: AlertObjects) -> str:
    if alert.missing:
        return f"Nothing in that alert is in NetBox. I looked for {listed(alert.missing)}."
    return "I found no host, address or circuit id in that text that NetBox knows. Name the device and I'll look it up."


async def _circuit_ends(cable_map: CableMap, objects: Sequence[Ref]) -> list[str]:
    circuits = await cable_map.load((one.type, one.id) for one in objects if one.type == CIRCUIT)
    return [middle_sentence(circuit, sides) for circuit, sides in (await sides_of(cable_map, circuits)).items()]


async def _details(reader: Reader, objects: Sequence[Ref]) -> dict[Ref, Object]:
    types = sorted({one.type for one in objects})
    reads = (
        reader.lookup(kind, {"id": numbers(o.id for o in objects if o.type == kind)}, *_FIELDS[kind]) for kind in types
    )
    found = {
        (kind, item["id"]): item for kind, items in zip(types, await gathered(reads), strict=True) for item in items
    }
    return {one: found[one.type, one.id] for one in objects if (one.type, one.id) in found}


def _kind(turn: Turn, one: Ref, far_ends: list[Ref]) -> str:
    return "Far end" if one in far_ends else capitalised(turn.netbox.schema.types[one.type].singular)


def _place(item: Object) -> str:
    ends = (text_of(dig(item, f"termination_{side}.termination")) for side in "az")
    return text_of(item.get("site")) or listed(filter(None, ends))


def _opening(turn: Turn, alert: AlertObjects, details: dict[Ref, Object]) -> str:
    subjects = alert.subjects
    if alert.lacks_host:
        return f"{alert.missing[0]} is not in NetBox. The alert also names {named(turn.netbox, subjects)}."
    if len(subjects) > 1 or not (item := details.get(subjects[0])):
        return f"The alert is about {named(turn.netbox, subjects)}."
    one = subjects[0]
    if one.type == CIRCUIT:  # the next sentence says where it lands
        return f"{one.label} is recorded as {text_of(item['status'])}."
    kind = text_of(item.get("role")) if one.type == DEVICE else turn.netbox.schema.types[one.type].singular
    place = f" at {where}" if (where := _place(item)) else ""
    return f"{one.label} ({kind}{place}) is recorded as {text_of(item['status'])}."


def _description(one: Ref, item: Object) -> str:
    def prefixed(word: str, field: str) -> str:
        return f"{word} {text_of(item[field])}" if item.get(field) else ""

    what: dict[str, list[str | None]] = {
        DEVICE: [text_of(item.get("device_type")), path_text.whereabouts(item)],
        VM: [prefixed("on host", "device"), prefixed("cluster", "cluster"), _place(item)],
        CIRCUIT: [text_of(item.get("provider")), text_of(item.get("type")), _place(item)],
        ADDRESS: [
            "no device or VM that I can see",
            prefixed("VRF", "vrf"),
            item.get("dns_name"),
            item.get("description"),
        ],
    }
    parts = [text_of(item["status"]), *what[one.type], text_of(item.get("primary_ip")), prefixed("tenant", "tenant")]
    return " · ".join(filter(None, parts))


async def _dependants(reader: Reader, failing: list[Ref]) -> list[Section]:
    if not failing:
        return []

    async def lines() -> list[str]:
        impact = await assess(reader, selections_of(failing))
        verb = "is" if len(failing) == 1 else "are"
        return [f"If {named(reader.netbox, failing)} {verb} down: {in_short(impact)}."]

    return [Section(title="What depends on it", lines=await lines_or(lines(), "the cabling", ""))]


async def _history(turn: Turn, subjects: list[Ref]) -> Section:
    # To the hour, so that the cache can serve the same alert when it fires again.
    period = Period(turn.now, (turn.now - _RECENT).replace(minute=0, second=0, microsecond=0))

    async def entries() -> list[str]:
        found = await read_entries(turn.netbox, about(by_type(subjects)), period)
        more = ["and earlier journal entries"] if len(found) > _MOST_LINES else []
        return [f"Journal: {entry.line(period)}" for entry in found[:_MOST_LINES]] + more

    changes, journal = await asyncio.gather(
        lines_or(recent(turn, subjects, period, _MOST_LINES), "the change log", "No changes."),
        lines_or(entries(), "the journal", "No journal entries."),
    )
    return Section(title="Last 7 days", lines=[*changes, *journal])


def _actions(alert: AlertObjects, failing: list[Ref]) -> list[Action]:
    first, subjects = alert.subjects[0], alert.subjects[:_MOST_SHOWN]
    actions = [Action(label=first.label, plan=card_plan(first))]
    if traceable := [one for one in failing if one.type != DEVICE][:_MOST_SHOWN]:
        actions.append(Action(label="Trace", plan=report_plan("trace", *traceable)))
    elif first.type == DEVICE:
        actions.append(Action(label="Neighbours", plan=report_plan("neighbours", first)))
    if 0 < len(failing) <= _MOST_SHOWN:
        actions.append(Action(label="Impact", plan=report_plan("impact", *failing)))
    return actions + [
        Action(label=name.title(), plan=report_plan(name, *subjects)) for name in ("changes", "journal", "contacts")
    ]


TRIAGE = ReportSpec(
    name="triage",
    summary="Context for a pasted alert or carrier notice: what it names, far ends, dependants, changes, contacts.",
    run=triage,
    args=TriageArgs,
    needs_subject=False,
    phrasing=Phrasing(
        words={
            "things": "[host|node|device|circuit|interface|port|link] {alerting}+ ((on|and|,) {alerting}+)*",
            "dead": "down|unreachable|flapping|dead|not responding",
        },
        frames=[
            "<things> ((is|are|seems|looks|keeps|went|just went|has gone) <dead> [again]|unreachable|flapping|"
            "not responding|died) {whole_message=text}",
            "((link|port|interface|host|circuit|bgp) (down|flapping) on|triage) <things> {whole_message=text}",
        ],
        guesses={"triage {named}": "down|unreachable|flapping|alert|alarm|alerting|critical|outage|fault|incident"},
        examples=["{device} is down"],
        finish=lambda args, _: {"text": args["text"]},
    ),
)
