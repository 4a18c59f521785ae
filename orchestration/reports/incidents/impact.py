"""What depends on a device, circuit, feed, panel, rack or site."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import cell, count_of, dig, label, nested_ref, ref, ref_cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    CABLE,
    CIRCUIT,
    CONTACT,
    DEVICE,
    FEED,
    INTERFACE,
    PANEL,
    RACK,
    SITE,
    TENANT,
    VM,
)
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Path
from orchestration.reports.incidents.outage import SUBJECTS, Loss, Outage
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, choice, id_of, link_to, none_match, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import named
from orchestration.reports.records.contacts import assigned, contact_lines, contact_row
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

_ROW_TYPES = (DEVICE, VM, CIRCUIT, INTERFACE, SITE, TENANT, CONTACT)
_MOST_NAMED = 5
_NOTHING = "I find nothing recorded that depends on it"
Loses = Literal["power", "network"]


class ImpactArgs(Args):
    only: str | None = Field(None, description=f"list just the affected objects of one type: {', '.join(_ROW_TYPES)}")
    loses: Loses | None = Field(None, description="list just what goes dark, or what is left with no link")


@dataclass(frozen=True)
class Affected:
    ref: Ref
    item: Object
    effect: str
    detail: str = ""
    loses: Loses | None = None  # set if it is left with none


async def impact(turn: Turn, selections: list[Selection], args: ImpactArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    if args.only not in (None, *_ROW_TYPES):
        kinds = listed((netbox.schema.types[kind].plural for kind in _ROW_TYPES), "or")
        raise Refused(f"I can list the affected {kinds}, but not {args.only}.")
    outage = Outage(reader)
    await outage.work_out(selections)
    if not outage.subjects:
        raise none_match(netbox, selections)

    affected = [*_devices(outage), *_vms(outage), *_circuits(outage)]
    shown = [one for one in affected if args.loses in (None, one.loses)]
    asked = [outage.devices[one.id] for one in outage.subjects if one.type == DEVICE]
    items = [*asked, *(one.item for one in shown), *(node.item for node in outage.circuits if not args.loses)]
    sites = _owners(netbox, items, "site", "termination_a.termination", "termination_z.termination", of_type=SITE)
    tenants = _owners(netbox, items, "tenant", of_type=TENANT)
    providers = _owners(netbox, items, "provider", of_type="circuits.provider")
    people = await assigned(reader, [*outage.subjects, *(one.ref for one in shown), *sites, *tenants, *providers])

    opening = f"If {_subject(netbox, outage.subjects)} {'fails' if len(outage.subjects) == 1 else 'fail'}"
    worst, *lesser = _outcome(outage) or [_NOTHING]
    reply = Reply(headline=f"{opening}: {worst}.", notes=_limits(outage))
    if args.only in (SITE, TENANT):
        owners = sites if args.only == SITE else tenants
        reply.rows = [Row(object=one, cells={"Name": ref_cell(netbox, one)}) for one in owners]
    elif args.only == CONTACT:
        reply.rows = list({one.ref: contact_row(netbox, one) for one in people}.values())
    else:
        shown = _ports(outage) if args.only == INTERFACE else shown
        reply.rows = [_row(netbox, one, args.only) for one in shown if args.only in (None, one.ref.type)]
    reply.total = len(reply.rows)
    if args.only and not reply.rows and not await netbox.sees_all(args.only):
        await netbox.count(args.only, {"id": ["0"]})  # a forbidden type raises, and so is not reported as none

    facts = {"Also": Cell(text=lesser[0])} if lesser and not args.only else {}
    if args.only:
        facts["In all"] = Cell(text=consequences(outage))
        reply.headline = f"{opening}, {_only_clause(netbox, args, reply.rows)}."
        if args.only == VM and args.loses != "power" and outage.stranded_vms:
            stranded = counted(len(outage.stranded_vms), "VM")
            reply.headline += f" Besides that, {stranded} would keep running but be cut off from every circuit."
    for title, owners in (("Sites", sites), ("Tenants", tenants)):
        if owners:
            one_only = ref_cell(netbox, owners[0])
            facts[title] = one_only if len(owners) == 1 else Cell(text=listed(one.label for one in owners))
    reply.sections = [Section(facts=facts)] if facts else []
    if args.only != CONTACT and (lines := contact_lines(people)):
        reply.sections.append(Section(title="Contacts", lines=lines))
    reply.reading = reading(selections, "impact", f"loses {args.loses}" if args.loses else "")
    reply.link, reply.subjects = link_to(netbox, selections), outage.subjects[:3]
    reply.actions = _actions(outage, args, {one.ref.type for one in affected})
    return reader.finished(reply)


def _subject(netbox: NetBox, subjects: list[Ref]) -> str:
    kinds = {one.type for one in subjects}
    says_kind = len(subjects) == 1 and kinds <= {CIRCUIT, CABLE, FEED, PANEL, RACK, SITE}
    return (f"{netbox.schema.types[subjects[0].type].singular} " if says_kind else "") + named(netbox, subjects)


def _only_clause(netbox: NetBox, args: ImpactArgs, rows: list[Row]) -> str:
    assert args.only
    object_type = netbox.schema.types[args.only]
    be, go = ("is", "goes") if len(rows) <= 1 else ("are", "go")
    loses = args.loses if args.only in (DEVICE, VM) else None
    if loses == "power":
        verb = f"{go} down" if args.only == VM else f"{go} dark"
    elif loses == "network":
        verb = f"{be} left with no usable link"
    elif args.only == VM and not rows:
        verb = "goes down or loses its last link"
    else:
        verb = f"{be} affected"
    if not rows:
        return f"no recorded {object_type.singular} {verb}"
    return f"{count_of(len(rows), object_type)} {verb}: {listed(row.object.label for row in rows if row.object)}"


def consequences(outage: Outage) -> str:
    """The whole outcome in one sentence, worst first."""
    return "; ".join(_outcome(outage)) or _NOTHING


def _outcome(outage: Outage) -> list[str]:
    """What is lost outright, then what only loses a spare. An empty part is left out."""

    def clause(names: Sequence[str], noun: str, singular: str, plural: str) -> str:
        if len(names) > _MOST_NAMED:
            return f"{counted(len(names), noun)} {plural}"
        return f"{listed(names)} {singular if len(names) == 1 else plural}" if names else ""

    def devices(device_ids: Iterable[int], singular: str, plural: str) -> str:
        return clause(sorted(label(outage.devices[number]) for number in device_ids), "device", singular, plural)

    def others(items: Sequence[Object], noun: str, singular: str, plural: str) -> str:
        text = clause([label(item) for item in items], noun, singular, plural)
        if not items or len(items) > _MOST_NAMED:
            return text
        return f"{noun} {text}" if len(items) == 1 else f"{noun}s {text}"

    linked = outage.network.keys() - outage.isolated - outage.cut_off
    consoles = list(dict.fromkeys(label(path.origin.item["device"]) for path in outage.consoles))
    losses = [
        devices(outage.housed, "goes down with it", "go down with it"),
        devices(outage.unpowered, "loses its only recorded power", "lose their only recorded power"),
        devices(outage.isolated, "is left with no usable link", "are left with no usable link"),
        others(outage.vms, "VM", "is affected", "are affected"),
        devices(outage.cut_off, "is cut off from every circuit", "are cut off from every circuit"),
        others(outage.stranded_vms, "VM", "runs on a cut-off host", "run on cut-off hosts"),
        others([one.item for one in _circuits(outage)], "circuit", "is interrupted", "are interrupted"),
    ]
    lesser = [
        devices(outage.power.keys() - outage.down, "still has another supply", "still have another supply"),
        devices(linked, "loses a link but has another", "lose a link but have another"),
        clause(consoles, "device", "loses console access", "lose console access"),
    ]
    return ["; ".join(filter(None, clauses)) for clauses in (losses, lesser) if any(clauses)]


def _devices(outage: Outage) -> list[Affected]:
    found = []
    unpowered, isolated = outage.unpowered, outage.isolated

    def add(device_ids: Iterable[int], effect: str, losses: dict[int, Loss], loses: Loses | None = None) -> None:
        for device in sorted((outage.devices[number] for number in device_ids), key=label):
            loss = losses.get(device["id"])
            detail = outage.housed.get(device["id"]) or (
                _loss_text(loss) if loss else "its links lead only to devices that are cut off"
            )
            found.append(Affected(ref(DEVICE, device), device, effect, detail, loses))

    add(outage.housed, "goes down", {}, "power")
    add(unpowered - outage.housed.keys(), "loses power", outage.power, "power")
    add(isolated, "no link left", outage.network, "network")
    add(outage.cut_off, "cut off from circuits", outage.network)
    lesser = (outage.power.keys() | outage.network.keys()) - outage.down - isolated - outage.cut_off
    both = {
        number: Loss([*supply.lost, *links.lost], [*supply.kept, *links.kept], [])
        for number, supply in outage.power.items()
        if (links := outage.network.get(number))
    }
    add(lesser & both.keys(), "has another supply and link", both)
    add(lesser - outage.network.keys(), "has another supply", outage.power)
    add(lesser - outage.power.keys(), "has another link", outage.network)
    return found


def _loss_text(loss: Loss) -> str:
    def ends(paths: list[Path]) -> str:
        ports = defaultdict(list)
        for path in paths:
            ports[_short_end(path)].append(label(path.origin.item))
        each = (
            f"{end} ({', '.join(own) if len(own) < 3 else counted(len(own), 'port')})" for end, own in ports.items()
        )
        return listed(each, most=4)

    return f"loses {ends(loss.lost)}" + (f"; keeps {ends(loss.kept)}" if loss.kept else "")


def _short_end(path: Path) -> str:
    if path.ends and path.ends[0].device_id:
        return label(path.ends[0].item["device"])
    if path.state == "uncabled":
        return "an unrecorded far end"
    return f"circuit {label(path.circuits[-1].item)}" if path.circuits else path_text.far_end(path)


def _vms(outage: Outage) -> list[Affected]:
    found, isolated = [], outage.isolated
    for vm in outage.vms:
        cluster = [number for number in isolated if id_of(outage.devices[number]["cluster"]) == id_of(vm["cluster"])]
        is_unlinked = id_of(vm["device"]) in isolated if vm["device"] else bool(vm["cluster"] and cluster)
        detail = f"runs on {label(vm['device'])}" if vm["device"] else "its host is not recorded"
        effect = "host has no link left" if is_unlinked else "goes down"
        found.append(Affected(ref(VM, vm), vm, effect, detail, "network" if is_unlinked else "power"))
    return found


def _circuits(outage: Outage) -> list[Affected]:
    asked = {one.id for one in outage.subjects if one.type == CIRCUIT}
    return [
        Affected(node.ref, node.item, "interrupted", f"provider {label(node.item['provider'])}")
        for node in outage.circuits
        if node.id not in asked
    ]


def _ports(outage: Outage) -> list[Affected]:
    return [
        Affected(path.origin.ref, outage.devices[number], "loses its link", f"to {path_text.far_end(path)}")
        for number, loss in outage.network.items()
        for path in loss.lost
    ]


def _owners(netbox: NetBox, items: list[Object], *paths: str, of_type: str) -> list[Ref]:
    values = (dig(item, path) for item in items for path in paths)
    refs = (nested_ref(netbox, value) for value in values if value)
    return list(dict.fromkeys(one for one in refs if one and one.type == of_type))


def _row(netbox: NetBox, one: Affected, only: str | None) -> Row:
    already = "" if choice(one.item, "status") == "active" else f" (already {text_of(one.item['status']).lower()})"
    cells = {"Name": ref_cell(netbox, one.ref), "Effect": Cell(text=one.effect + already)}
    if not only:
        cells["Type"] = Cell(text="VM" if one.ref.type == VM else netbox.schema.types[one.ref.type].singular)
    cells["Why"] = Cell(text=one.detail)
    return Row(object=one.ref, cells={**cells, "Site": cell(netbox, one.item.get("site"))})


def _limits(outage: Outage) -> list[str]:
    """Where the records end."""

    def names(device_ids: Iterable[int]) -> str:
        return listed(sorted(label(outage.devices[number]) for number in device_ids), most=_MOST_NAMED)

    notes = []
    if spare := [n for n in outage.unpowered if any(path.state == "uncabled" for path in outage.power[n].idle)]:
        notes.append(f"A further power port on {names(spare)} has no cable recorded, so it may be fed after all.")
    idle = [
        path
        for losses in (outage.power, outage.network)
        for loss in losses.values()
        if not loss.kept
        for path in loss.idle
    ]
    if unusable := [path.origin for path in idle if path.state != "uncabled"]:
        notes.append(
            f"Not counted as a fallback: {path_text.names(unusable)} (out of service, a dead end, or for management)."
        )
    if stacked := [number for number in outage.isolated if outage.devices[number]["virtual_chassis"]]:
        notes.append(f"A virtual chassis may keep {names(stacked)} reachable: its stack links are not recorded.")
    if outage.cut_off:
        notes.append(
            "“Cut off” means that no recorded cable leads to a circuit any more, other than through a VM host."
        )
    if outage.unplaced_vms:
        vms = listed(map(label, outage.unplaced_vms), most=_MOST_NAMED)
        notes.append(f"No host is recorded for {vms} in the same cluster, so I can't tell whether they are affected.")
    if uncabled := outage.uncabled:
        sources = listed((node.ref.label for node in uncabled), most=_MOST_NAMED)
        notes.append(f"I found no cabled port behind {sources}, so I can't tell what relies on that.")
    if loose := [path.origin for path in outage.broken if not path.ends and not path.circuits]:
        notes.append(f"I can't name the far end of {path_text.names(loose)}.")
    if any(path.circuits and not any(end.device_id for end in path.ends) for path in outage.broken):
        notes.append("What lies beyond a circuit's last recorded port is not known.")
    unknown = "routing, or whether VMs restart elsewhere" if outage.vms else "routing"
    return [*notes, f"This follows recorded cables and hosts only. It knows nothing of {unknown}."]


def _actions(outage: Outage, args: ImpactArgs, types: set[str]) -> list[Action]:
    if len(outage.subjects) > 3:
        return []
    subjects, actions = outage.subjects, []
    if args.only or args.loses:
        actions.append(Action(label="Whole impact", plan=report_plan("impact", *subjects)))
    elif VM in types and len(types) > 1:
        actions.append(Action(label="Only VMs", plan=report_plan("impact", *subjects, only=VM)))
    if subjects[0].type == DEVICE:
        actions.append(Action(label="Neighbours", plan=report_plan("neighbours", subjects[0])))
    return [*actions, Action(label="Recent changes", plan=report_plan("changes", *subjects))]


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    if args.pop("of_power", False) and situation.subject_type not in (FEED, PANEL):
        return None
    # The report lists every device or site that is affected, and not only those that go down.
    if args.pop("go_down", False) and situation.row_type not in (None, VM):
        return None
    if "loses" in args and situation.row_type not in (None, DEVICE, VM):
        return None
    if situation.row_type is None:
        return args
    return args | {"only": situation.row_type} if situation.row_type in _ROW_TYPES else None


_CUES = (
    "depends|depend|dependent|dependencies|impact|impacted|affected|affect|affects|hit|hits|breaks|break|blast|lose|"
    "loses|losing|fails|fail|dies|die|died|outage|maintenance|reboot|rebooting|restart|unplug|pull|goes down|go down|"
    "went down|take down|shut|rely|relies|downstream|risk|dark|trips|cut|hangs|hanging|safe|power off|patching"
)


IMPACT = ReportSpec(
    name="impact",
    summary="What loses power or links if these fail or are switched off: devices, VMs, circuits, tenants, contacts.",
    run=impact,
    args=ImpactArgs,
    subjects=SUBJECTS,
    button=Button("What depends on it", [DEVICE, INTERFACE, CABLE, CIRCUIT, RACK, FEED, PANEL]),
    phrasing=Phrasing(
        title="what depends on",
        words={
            "fails": "fails|fail|were to fail|trip|crashes|dies|die|died|failed|(goes|go|went|is|are) (down|offline)|"
            "trips|reboots|restarts|drops|loses power|(is|are|gets|get) (rebooted|restarted|reloaded|unplugged|cut|"
            "shut down|switched off|turned off|taken down|powered off|replaced|pulled)",
            "event": "(if|when|in event that|in case) ([both] {subject} <fails>|"
            "(i|we|you|someone) ((<work>|rebooted|restarted|retire) {subject}|take {subject} (down|offline))) [<soon>]",
            "what": "what [else|all]|<which> {rows:things}|how many {rows:things}",
            "will": "[would|will|do|does]",
            "hit": "(<be>|would be|will be|get|gets) (affected|impacted|hit|at risk)|<will> be affected|"
            "<will> take a hit|takes a hit|do we lose {go_down=true}|"
            "<will> (lose power|loses power) {loses=power}|<will> (go dark|goes dark|go off|goes off) {go_down=true}",
            "effect": "<what> <hit>|what <will> (breaks|break|happens|happen|do we lose|(goes|go) down)|"
            "<which> {rows:things} <will> (go down|die) [with it] {go_down=true}|what goes with it|"
            "who is (affected|impacted)|[what is] (impact|blast radius)",
        },
        frames=[
            "<effect> [[,] <event>]",
            "<event> [,] <effect>",
            "what <event>",
            "{rows:things} (affected|impacted) <event>",
            "<what> <hit> (by|from) [<working>|[a|an] (outage|failure|loss|reboot|shutdown|maintenance) (of|on)] "
            "{subject} [failing|going down|outage|failure|maintenance]",
            "<what> <will> (depends|depend|relies|rely|<be> dependent) (on|upon) {subject}",
            "<what> (hangs off|hang off|is hanging off|is downstream of|is dependent on) {subject}",
            "<what> (does|would|will) {subject} (affect|impact|hit)",
            "(impact|blast radius|dependents|impact analysis) [of|for|if] [<working>|[a|an] (outage|failure|loss) of] "
            "{subject} [failing|going down|outage|failure]",
            "[{subject:object}] (impact|blast radius|dependents)",
            "is it safe to <work> {subject}",
            "what is on {subject:object} {of_power=true}",
        ],
        follow_ups=["[<which>|how many|any] {rows:things}"],
        guesses={
            "what depends on {named}": _CUES,
            "which {noun}s are affected if {named} fails": _CUES,
        },
        in_help=True,
        examples=["what depends on {device}?", "which vms are affected if {device} fails?"],
        finish=_as_arguments,
    ),
)
