"""A device's ports that have no cable."""

from typing import Literal

from orchestration.conversation.turn import Turn
from orchestration.objects.cells import cell, label, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, RACK, SITE
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.capacity import port_use
from orchestration.reports.capacity.gauges import Gauge, Unit
from orchestration.reports.kit.offers import NOT_RESERVED
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, link_to, none_match, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import report_plan
from orchestration.text.wording import capitalised, counted


class FreePortArgs(Args):
    port: port_use.PortKind = "interface"
    lead: Literal["list", "count"] = "list"


async def _free_ports(turn: Turn, selections: list[Selection], args: FreePortArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    if not (devices := await reader.subjects(selections, *port_use.DEVICE_FIELDS)):
        raise none_match(netbox, selections)
    kind = port_use.port_type(args.port, devices)
    ports = await port_use.load_ports(reader, kind, devices, *port_use.PORT_FIELDS)
    free = [port for port in ports if port_use.is_free(port)]
    subjects = [ref(DEVICE, device) for device in devices] if len(devices) == 1 else []
    place = label(devices[0]) if subjects else counted(len(devices), "device")
    reply = Reply(
        headline=f"NetBox records no {kind.noun}s on {place}.",
        total=len(free),
        reading=reading(selections, f"free {kind.noun}s"),
        link=link_to(netbox, selections),
        subjects=subjects,
    )
    if ports:
        verb = "is" if len(free) == 1 else "are"
        reply.headline = f"{len(free):,} of {counted(len(ports), kind.noun)} on {place} {verb} free."
        unit = Unit(f"{kind.noun}s", kind.noun)
        gauge = Gauge(ref(DEVICE, devices[0]), place, unit, len(ports) - len(free), len(ports), len(free))
        reply.bars = [gauge.bar]
    if doubtful := sum(bool(port_use.caveat(port)) for port in free):
        reply.notes.append(f"Of those, {counted(doubtful, 'is', 'are')} not enabled or for management only.")
    if free:
        reply.notes.append(f"Free means no cable and not marked connected. {NOT_RESERVED}")
    if args.lead == "count":
        if free and subjects:
            reply.actions = [Action(label="List them", plan=report_plan("free_ports", *subjects, port=args.port))]
        return reader.finished(reply)
    for port in free:
        cells = {} if subjects else {"Device": cell(netbox, port["device"])}
        cells[capitalised(kind.noun.split()[-1])] = ref_cell(netbox, ref(kind.name, port))
        cells |= {"Type": cell(netbox, port["type"]), "Description": cell(netbox, port["description"])}
        if doubtful:
            cells["Note"] = Cell(text=port_use.caveat(port))
        reply.rows.append(Row(object=ref(kind.name, port), cells=cells))
    return reader.finished(reply)


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    # The switch ports at a site are not those of all its devices.
    return None if args.pop("of_one", False) and situation.is_plural else args


FREE_PORTS = ReportSpec(
    name="free_ports",
    summary="The uncabled physical interfaces, power outlets, console ports or front ports of devices.",
    run=_free_ports,
    args=FreePortArgs,
    subjects=frozenset({DEVICE}),
    button=Button("Free ports", [DEVICE]),
    phrasing=Phrasing(
        title="free ports on",
        words={
            "ports": "[network|physical] (ports|port|interfaces|interface)|"
            "(switch ports|switch port|switchports) {of_one=true}|"
            "[power] (outlets|outlet|sockets) {port=outlet}|console [server] (ports|port) {port=console}|"
            "front (ports|port) {port=front}",
            "on": "[(on|in|at|of|for) {subject}|{subject:object}]",
        },
        frames=[
            "[a|any|next|first] (<free> <ports>|<ports> <free>) <on>",
            "(<be> there|do we have|got) [any|a] (<free> <ports>|<ports> <free>) <on>",
            "<which> <ports> (<be> (<free>|not in use|not used)|can (i|we) use) <on>",
            "<which> <ports> on {subject} (<be> (<free>|not in use|not used)|can (i|we) use)",
            "does {subject} have [any|a] (<free> <ports>|<ports> <free>)",
            "{subject:object} <free> <ports>",
            "<count> (<free> <ports> [<exist>|<be>|<be> left]|<ports> [<be>|<exist>] <free>) <on> {lead=count}",
            "<count> (<free> <ports> does {subject} have|<ports> does {subject} have <free>|"
            "<ports> on {subject} are <free>) {lead=count}",
        ],
        guesses={
            "free ports on {named}": "free|available|unused|spare|open|empty|left|use|plug|need & port|ports|interface|"
            "interfaces|plug",
            "free outlets on {named}": "free|available|unused|spare|open|empty|left|use & outlet|outlets|socket|"
            "sockets",
        },
        examples=["free ports on {device}"],
        stand_ins={SITE: DEVICE, RACK: DEVICE},
        finish=_as_arguments,
    ),
)
