"""A device's ports that have no cable."""

from typing import Literal

from orchestration.conversation.turn import Turn
from orchestration.objects.cells import cell, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, RACK, SITE, STACK
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.capacity import port_use
from orchestration.reports.capacity.gauges import Gauge, Unit
from orchestration.reports.kit.offers import NOT_RESERVED
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import check_size
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.reports.kit.units import title_of, units_in
from orchestration.steps import report_plan
from orchestration.text.wording import capitalised, counted


class FreePortArgs(Args):
    port: port_use.PortKind = "interface"
    lead: Literal["list", "count"] = "list"


async def _free_ports(turn: Turn, selections: list[Selection], args: FreePortArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    await check_size(netbox, selections)
    units = await units_in(reader, selections)
    members = {"id": numbers(member.id for unit in units for member in unit.members)}
    devices = await reader.lookup(DEVICE, members, *port_use.DEVICE_FIELDS)
    kind = port_use.port_type(args.port, devices)
    ports = await port_use.load_ports(reader, kind, devices, *port_use.PORT_FIELDS)
    free = [port for port in ports if port_use.is_free(port)]
    subjects = [units[0].named] if len(units) == 1 else []
    place = title_of(units)
    reply = Reply(
        headline=f"NetBox records no {kind.noun}s on {place}.",
        total=len(free),
        reading=reading(selections, f"free {kind.noun}s"),
        link=link_to(netbox, selections),
        subjects=subjects,
        notes=[unit.note for unit in units if unit.note],
    )
    if ports:
        verb = "is" if len(free) == 1 else "are"
        reply.headline = f"{len(free):,} of {counted(len(ports), kind.noun)} on {place} {verb} free."
        measure = Unit(f"{kind.noun}s", kind.noun)
        gauge = Gauge(ref(DEVICE, devices[0]), place, measure, len(ports) - len(free), len(ports), len(free))
        reply.bars = [gauge.bar]
    if doubtful := sum(bool(port_use.caveat(port)) for port in free):
        reply.notes.append(f"Of those, {counted(doubtful, 'is', 'are')} not enabled, in a LAG or for management only.")
    if free:
        meaning = "" if kind in port_use.BAYS else "Free means no cable and not marked connected. "
        reply.notes.append(meaning + NOT_RESERVED)
    if args.lead == "count":
        if free and subjects:
            reply.actions = [Action(label="List them", plan=report_plan("free_ports", *subjects, port=args.port))]
        return reply
    for port in free:
        cells = {capitalised(kind.noun.split()[-1]): ref_cell(netbox, ref(kind.name, port))}
        cells |= {"Device": cell(netbox, port["device"])} if len(devices) > 1 else {}
        cells |= {"Type": cell(netbox, port.get("type")), "Note": Cell(text=port_use.caveat(port))}
        cells["Description"] = cell(netbox, port["description"])
        reply.rows.append(Row(object=ref(kind.name, port), cells=cells))
    reply.rows = without_empty_columns(reply.rows)
    return reply


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    # The switch ports at a site are not those of all its devices.
    is_of_one = args.pop("of_one", False) or args.get("port") == "slot"  # and a rack's slots are its units
    return None if is_of_one and situation.is_plural else args


FREE_PORTS = ReportSpec(
    name="free_ports",
    summary="The uncabled interfaces, outlets, power, console or front ports, or the empty slots, of devices.",
    run=_free_ports,
    args=FreePortArgs,
    subjects=frozenset({DEVICE, STACK}),
    button=Button("Free ports", [DEVICE, STACK]),
    phrasing=Phrasing(
        title="free ports on",
        words={
            "ports": "[network|physical] (ports|port|interfaces|interface)|"
            "(switch ports|switch port|switchports) {of_one=true}|"
            "[power] (outlets|outlet|sockets) {port=outlet}|console [server] (ports|port) {port=console}|"
            "front (ports|port) {port=front}|power (ports|port) {port=power}|"
            "[module|device|blade|line card] (slots|slot|bays|bay) {port=slot}",
            "vacant": "<free>|empty",
            "on": "[(on|in|at|of|for) {subject}|{subject:object}]",
        },
        frames=[
            "[a|any|next|first] (<vacant> <ports>|<ports> <vacant>) <on>",
            "(<be> there|do we have|got) [any|a] (<vacant> <ports>|<ports> <vacant>) <on>",
            "<which> <ports> (<be> (<vacant>|not in use|not used)|can (i|we) use) <on>",
            "<which> <ports> on {subject} (<be> (<vacant>|not in use|not used)|can (i|we) use)",
            "does {subject} have [any|a] (<vacant> <ports>|<ports> <vacant>)",
            "{subject:object} <vacant> <ports>",
            "<count> (<vacant> <ports> [<exist>|<be>|<be> left]|<ports> [<be>|<exist>] <vacant>) <on> {lead=count}",
            "<count> (<vacant> <ports> does {subject} have|<ports> does {subject} have <vacant>|"
            "<ports> on {subject} are <vacant>) {lead=count}",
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
