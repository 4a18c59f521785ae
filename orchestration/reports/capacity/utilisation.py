"""How full one thing is, or which of many are the fullest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.objects.cells import cell, count_of, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import (
    AGGREGATE,
    DEVICE,
    FEED,
    POWER_PORT,
    PREFIX,
    RACK,
    RANGE,
    SITE,
    VLAN,
    VLAN_GROUP,
)
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, Block
from orchestration.reports.capacity import gauges, port_use
from orchestration.reports.capacity.gauges import ADDRESSES, HUGE, RACK_UNITS, WATTS, Gauge, Unit, quantity
from orchestration.reports.capacity.power_draw import FEED_FIELDS
from orchestration.reports.capacity.rack_space import racks_of
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, ids, link_to, none_match, reading, ref_ids, type_of_all
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import card_plan, report_plan
from orchestration.text.wording import capitalised, figure, listed

_PERCENT = ("%", "percent", "pct", "per cent")
_HAIR = 1e-6
_MEASURES = {  # any other type has only "space"
    FEED: ("power",),
    DEVICE: ("ports", "power"),
    RACK: ("space", "power", "ports"),
    SITE: ("space", "power", "ports"),
}


class UtilisationArgs(Args):
    measure: Literal["space", "power", "ports"] | None = None
    lead: Literal["used", "free"] = "used"
    order: Literal["fullest", "emptiest"] | None = None
    by: Literal["percent", "used", "free"] | None = Field(None, description="the figure to rank on")
    limit: int | None = Field(None, gt=0)
    above: float | None = Field(None, description="percent")
    below: float | None = Field(None, description="percent")
    free_above: float | None = Field(None, description="addresses, rack units, watts or ports")
    free_below: float | None = None

    def keeps(self, gauge: Gauge) -> bool:
        return _between(self.above, gauge.exact, self.below) and _between(self.free_above, gauge.free, self.free_below)

    def conditions(self, unit: Unit) -> list[str]:
        shares = (("over", self.above), ("under", self.below))
        amounts = (("more than", self.free_above), ("less than", self.free_below))
        return [
            *(f"{word} {figure(bound)}% {unit.verb}" for word, bound in shares if bound is not None),
            *(f"{word} {unit.amount(bound)} free" for word, bound in amounts if bound is not None),
        ]

    @property
    def ranked_by(self) -> str:
        return self.by or ("free" if self.lead == "free" else "percent")

    def rank(self, gauge: Gauge) -> float:
        fullness = {"percent": gauge.exact, "used": gauge.used, "free": -gauge.free}[self.ranked_by]
        return fullness if self.order == "emptiest" else -fullness


def _between(low: float | None, value: float, high: float | None) -> bool:
    # 7 / 100 * 100 is a little over 7.
    return (low is None or round(value, 9) > low) and (high is None or round(value, 9) < high)


@dataclass(frozen=True)
class _Measured:
    type: str
    objects: Sequence[Object]
    gauges: list[Gauge]
    needs: str = ""  # what the objects without a gauge lack


async def _measure(reader: Reader, selections: list[Selection], measure: str | None) -> _Measured:
    subject = type_of_all(reader.netbox, selections)
    known = _MEASURES.get(subject, ("space",))
    if measure and measure not in known:
        plural = reader.netbox.schema.types[subject].plural
        raise Refused(f"For {plural} I can measure {listed(known, 'or')}, but not {measure}.")
    if subject in BLOCK_FIELDS:
        items = await reader.subjects(selections, *BLOCK_FIELDS[subject])
        return _Measured(subject, items, await gauges.block_gauges(reader, [Block(subject, item) for item in items]))
    if subject == VLAN_GROUP:
        groups = await reader.subjects(selections, *gauges.VLAN_GROUP_FIELDS)
        return _Measured(subject, groups, await gauges.vlan_gauges(reader, groups))
    if subject == FEED or (subject == DEVICE and measure == "power"):
        feeds = await _feeds(reader, selections)
        return _Measured(FEED, feeds, await gauges.feed_gauges(reader, feeds))
    if subject == DEVICE or measure == "ports":
        devices = await _devices(reader, selections)
        return _Measured(DEVICE, devices, await gauges.port_gauges(reader, devices), "ports of this kind")
    racks = await racks_of(reader, selections)
    if measure == "power":
        return _Measured(RACK, racks, await gauges.power_gauges(reader, racks), "power feed")
    return _Measured(RACK, racks, await gauges.rack_gauges(reader, racks))


async def _feeds(reader: Reader, selections: list[Selection]) -> list[Object]:
    if selections[0].type == FEED:
        return await reader.subjects(selections, *FEED_FIELDS)
    inlets = await reader.every(POWER_PORT, {"device_id": ref_ids(await reader.refs(selections, DEVICE))}, "cable")
    feeds = await reader.every(FEED, {"cable_id": ids(one["cable"] for one in inlets if one["cable"])}, *FEED_FIELDS)
    if not feeds:
        raise Refused("I measure power against a feed, and I see none cabled to that device. Ask about its rack.")
    return feeds


async def _devices(reader: Reader, selections: list[Selection]) -> list[Object]:
    if selections[0].type == DEVICE:
        return await reader.subjects(selections, *port_use.DEVICE_FIELDS)
    place = "rack_id" if selections[0].type == RACK else "site_id"
    return await reader.every(
        DEVICE, {place: ref_ids(await reader.refs(selections, selections[0].type))}, *port_use.DEVICE_FIELDS
    )


def _sentence(gauge: Gauge, lead: str) -> str:
    unit = gauge.unit
    if lead == "free":
        return f"has {unit.amount(gauge.free)} free: {gauge.share} {unit.verb} ({gauge.percent:.1f}%)"
    state = f"has {gauge.percent:.1f}% of its power allocated" if unit is WATTS else f"is {gauge.percent:.1f}% used"
    return f"{state}: {gauge.share}, with {quantity(gauge.free)}{unit.symbol} free"


def _in_brief(gauge: Gauge, args: UtilisationArgs) -> str:
    """The figure that it was ranked on. Its row has the rest."""
    if args.ranked_by == "free":
        return f"with {gauge.unit.amount(gauge.free)} free"
    return f"at {gauge.percent:.1f}% ({gauge.share})"


def _one(gauge: Gauge, kind: ObjectType, lead: str) -> Reply:
    name = gauge.title if kind.name in (PREFIX, DEVICE) else f"{capitalised(kind.singular)} {gauge.title}"
    return Reply(
        headline=f"{name} {_sentence(gauge, lead)}.",
        bars=[
            gauge.bar.model_copy(update={"label": "Power" if gauge.unit is WATTS else capitalised(gauge.unit.plural)})
        ],
        notes=list(gauge.notes),
        subjects=[gauge.ref],
        actions=[*_next_steps(gauge), Action(label="Details", plan=card_plan(gauge.ref))],
    )


def _next_steps(gauge: Gauge) -> list[Action]:
    reports = {
        PREFIX: {"Next free address": "free_addresses", "Free blocks": "free_prefixes"},
        RANGE: {"Next free address": "free_addresses"},
        AGGREGATE: {"Free blocks": "free_prefixes"},
        VLAN_GROUP: {"Next free VLAN id": "free_vlans"},
        RACK: {"Free units": "free_units", "Elevation": "elevation"},
        DEVICE: {"Free ports": "free_ports"},
        FEED: {"What depends on it": "impact"},
    }[gauge.ref.type]
    if gauge.ref.type == PREFIX:
        del reports["Next free address" if gauge.about["Note"] == "container" else "Free blocks"]
    return [Action(label=text, plan=report_plan(name, gauge.ref)) for text, name in reports.items()]


async def _add_power(reader: Reader, reply: Reply, racks: Sequence[Object]) -> None:
    try:
        power = await gauges.power_gauges(reader, racks)
    except Forbidden:
        reply.notes.append("Power is left out.")
        return
    for gauge in power:
        reply.bars.append(gauge.bar.model_copy(update={"label": "Power"}))
        reply.notes += gauge.notes


def _many(netbox: NetBox, found: list[Gauge], kind: ObjectType, args: UtilisationArgs) -> Reply:
    kept = sorted(filter(args.keeps, found), key=lambda gauge: (args.rank(gauge), gauge.ref.id))
    shown = kept[: args.limit]
    notes = []
    if tied := sum(args.rank(gauge) == args.rank(shown[-1]) for gauge in kept[len(shown) :]):
        notes.append(f"Not shown, although tied with the last row: {count_of(tied, kind)}.")
    if len(shown) == 1:
        notes += shown[0].notes
    elif found[0].unit is WATTS and any(gauge.notes for gauge in shown):
        notes.append("These are recorded allocations, not readings. Ask about one of them to see what is missing.")
    else:
        notes += gauges.unplaced_notes([gauge.space for gauge in shown if gauge.space])
    columns = [name for name in found[0].about if any(gauge.about[name] for gauge in shown)]
    return Reply(
        headline=_summary(found, kept, kind, args),
        rows=[_row(netbox, gauge, kind, columns, args.ranked_by) for gauge in shown],
        total=len(shown),
        notes=notes,
        subjects=[gauge.ref for gauge in shown] if len(shown) == 1 else [],
    )


def _summary(found: list[Gauge], kept: list[Gauge], kind: ObjectType, args: UtilisationArgs) -> str:
    unit, everything = found[0].unit, count_of(len(found), kind)
    if conditions := args.conditions(unit):
        shown = f"; showing {args.limit:,}" if args.limit and args.limit < len(kept) else ""
        if args.above is None and args.below is None:
            verb = "has" if len(kept) == 1 else "have"
        else:
            verb = "is" if len(kept) == 1 else "are"
            conditions = [f"left with {one}" if one.endswith("free") else one for one in conditions]
        how_many = f"{len(kept):,}" if kept else "None"
        return f"{how_many} of {everything} {verb} {listed(conditions)}{shown}."
    if args.order or args.limit or unit is ADDRESSES:  # nested prefixes cannot be added up
        emptiest = args.order == "emptiest"
        title = {
            "percent": "emptiest" if emptiest else "fullest",
            "used": "least loaded" if emptiest else "most loaded",
            "free": f"one with the {'most' if emptiest else 'least'} free",
        }[args.ranked_by]
        ties = sum(args.rank(gauge) == args.rank(kept[0]) for gauge in kept) - 1
        tied = f", tied with {ties:,} more" if ties else ""
        return f"Of {everything}, the {title} is {kept[0].title}, {_in_brief(kept[0], args)}{tied}."
    total = gauges.added_up(found)
    share = f"{total.share} {unit.verb} ({total.percent:.1f}%)"
    if args.lead == "free":
        return f"{unit.amount(total.free)} free across {everything}, with {share}."
    return f"{share} across {everything}, with {figure(total.free)}{unit.symbol} free."


def _row(netbox: NetBox, gauge: Gauge, kind: ObjectType, columns: list[str], ranked_by: str) -> Row:
    def amount(number: float) -> Cell:
        return Cell(text=quantity(number) + gauge.unit.symbol, number=number if number < HUGE else float(number))

    figures = {
        "percent": ("Utilisation", Cell(text=f"{gauge.percent:.1f}%", number=gauge.percent)),
        "used": (capitalised(gauge.unit.verb), amount(gauge.used)),
        "free": ("Free", amount(gauge.free)),
        "size": ("Size", amount(gauge.size)),
    }
    cells = dict([(capitalised(kind.singular), ref_cell(netbox, gauge.ref)), figures.pop(ranked_by), *figures.values()])
    return Row(object=gauge.ref, cells=cells | {name: cell(netbox, gauge.about[name]) for name in columns})


async def _utilisation(turn: Turn, selections: list[Selection], args: UtilisationArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    measured = await _measure(reader, selections, args.measure)
    kind, found = netbox.schema.types[measured.type], measured.gauges
    if not measured.objects and measured.type == selections[0].type and any(one.refs for one in selections):
        raise none_match(netbox, selections)
    if not measured.objects:
        reply = Reply(headline=f"There are no such {kind.plural} to measure.", total=0)
    elif not found:
        which = count_of(len(measured.objects), kind)
        reply = Reply(headline=f"I can't give a figure: NetBox records no {measured.needs} for the {which}.")
    elif len(measured.objects) == 1 and not (args.order or args.conditions(found[0].unit)):
        reply = _one(found[0], kind, args.lead)
        if found[0].unit is RACK_UNITS and args.measure is None:
            await _add_power(reader, reply, measured.objects)
    else:
        reply = _many(netbox, found, kind, args)
        if left_out := len(measured.objects) - len(found):
            reply.notes.append(f"Left out: {count_of(left_out, kind)} with no {measured.needs}.")
    conditions = args.conditions(found[0].unit) if found else []
    reply.reading = reading(selections, f"{args.measure or ''} utilisation".strip(), *conditions)
    reply.link = link_to(netbox, selections)
    return reply


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    is_a_block = situation.subject_type in BLOCK_FIELDS
    if args.pop("of_addresses", False) and not is_a_block:
        return None
    if is_a_block and args.get("measure") == "space":  # "is there room in 10.0.0.0/24"
        del args["measure"]
    if args.get("measure") not in (None, *_MEASURES.get(situation.subject_type or "", ())):
        return None
    if situation.subject_type == DEVICE and "measure" not in args:
        return None  # as likely its CPU or its links' load as its ports
    if args.get("by") == "free":  # the most free is the emptiest
        args["order"] = "emptiest" if args["order"] == "fullest" else "fullest"
    if "order" in args and not situation.is_plural:
        args.setdefault("limit", 1)
    limits = args.pop("limits", (("gte", 100, "%"),) if args.pop("full", False) else ())
    if limits and not situation.is_plural:
        return None
    is_bare = args.pop("bare", False)
    for op, number, unit in limits:
        if (threshold := _threshold(op, number, unit, args, situation)) is None or (is_bare and unit not in _PERCENT):
            return None
        args |= threshold
    return args


def _threshold(op: str, number: float, unit: str, args: Arguments, situation: Situation) -> Arguments | None:
    """The report compares strictly, so a limit that is itself allowed is moved by a hair."""
    upwards, of_free = op in ("gt", "gte"), args.get("lead") == "free"
    bound = number + {"gte": -_HAIR, "lte": _HAIR}.get(op, 0)
    if op == "is":
        return {"above": 100 - _HAIR} if (number, of_free) == (100, False) and unit in _PERCENT else None
    if unit in _PERCENT and number <= 100:
        return {"below" if upwards else "above": 100 - bound} if of_free else {"above" if upwards else "below": bound}
    if unit in ("u", "ru", "units", "rack units") and situation.subject_type == RACK:
        args["measure"] = "space"
    elif unit in ("w", "watts") and situation.subject_type in (RACK, FEED):
        args["measure"] = "power"
    elif unit or not (args.get("measure") or situation.subject_type in BLOCK_FIELDS):
        return None
    return {"free_above" if upwards else "free_below": bound} if of_free else None


UTILISATION = ReportSpec(
    name="utilisation",
    summary="How full, and how much is free: addresses, VLAN ids, rack space, power or ports. One object or a ranking.",
    run=_utilisation,
    args=UtilisationArgs,
    subjects=frozenset({PREFIX, RANGE, AGGREGATE, VLAN_GROUP, RACK, SITE, FEED, DEVICE}),
    button=Button("Utilisation", [RACK, FEED, PREFIX, RANGE, AGGREGATE, VLAN_GROUP]),
    phrasing=Phrasing(
        title="utilisation of",
        words={
            "use": "utilisation|utilization|util|usage|occupancy|fill level",
            "used": "full|filled|populated|used|utilised|utilized|in use|occupied|allocated|taken|used up|consumed|"
            "loaded",
            "space": "(space|rack space|room|u|us|units|rack units|ru|rus) {measure=space}",
            "power": "(power|watts) {measure=power}",
            "measure": "<space>|rack {measure=space}|<power>|(port|ports|interface) {measure=ports}|"
            "(ip|address) {of_addresses=true}",
            "percent": "%|percent|percentage|pct",
            "of": "[(of|in|on|for|at) {subject}]",
            "ranked": "(fullest|most <used>) {order=fullest}|(emptiest|least <used>) {order=emptiest}",
            "most": "(most|highest) {order=fullest}|(least|lowest|fewest) {order=emptiest}",
            "threshold": "{limits} (<used>|[<measure>] <use>|[of] [<measure>] <free> [<measure>] {lead=free})|"
            "[<measure>] <use> [of|is] {limits}",
        },
        frames=[
            "[current] [<measure>] [<percent>] <use> [<percent>] <of> [(in|as a) <percent>]",
            "{subject:object} [<measure>] <use> [<percent>]",
            "how <used> (<be> {subject}|{subject} <be>) [(on|for) <measure>] "
            "[[,] ((in|as a) <percent>|<percent> wise)]",
            "how is [<measure>] <use> (of|in|on) {subject}",
            "<percent> of (<space>|<power>) [that is|is] <used> (in|on|of) {subject}",
            "is {subject:object} (full|nearly full|almost full)",
            "(what <percent>|how much) of [(<space>|<power>) (in|of)] {subject} is (<used>|<free> {lead=free})",
            "(how much|how many) (<space>|<power>) [<be>|<exist>] (<used>|<free> {lead=free}) <of>",
            "(how much|how many) <free> (<space>|<power>) [<be>|<exist>|<be> left] <of> {lead=free}",
            "(how much|how many) (<free> (<space>|<power>) does {subject} have|"
            "(<space>|<power>) does {subject} have <free>) {lead=free}",
            "(how much|how many) (<space>|<power>) in {subject} <be> (<used>|<free> {lead=free})",
            "[is there|any|is there any|do we have] (<free> <space>|<space> <free>|(room|space) {measure=space}) "
            "((in|at|on) {subject}|{subject:object}) {lead=free}",
            "how much <power> (does {subject} (use|draw)|is {subject} (using|drawing))",
            "(<power> [draw|consumption|load|allocation]|<power> headroom {lead=free}) (of|in|on|for) {subject:object}",
            "how many ((ips|addresses|ip addresses) {of_addresses=true}|(ports|interfaces) {measure=ports}) [<be>] "
            "(used|in use|taken) <of>",
            "[<which>] [top] [{limit:integer}] <ranked> {subject} [by <measure>]",
            "<which> {subject} <be> <ranked> {+of_subject:after}*",
            "top {limit:integer} {subject} by [<measure>] <use> {order=fullest}",
            "[<which>] {subject} (has|have|with) <most> ([<measure>] <use>|[<measure>] <free> [<measure>] {by=free}|"
            "(room|space) {measure=space} {by=free}) {+of_subject:after}*",
            "[<which>|any|are any|are there any] {subject} [<be>|has|have|with|that are] "
            "(<threshold>|{limits} {bare=true}) {+of_subject:after}*",
            "[<which>|any] {subject} [<be>|that are] full {full=true}",
            "full {subject} {full=true}",
        ],
        follow_ups=["<space>|<power>"],
        guesses={
            "port utilisation of {named}": "utilisation|utilization|util|usage|full|used",
            "utilisation of {subject}": "utilisation|utilization|util|usage|full|used|capacity|percent|percentage|%|"
            "occupied|space|room|busy",
            "how much space is free in {named}": "free|left|available|spare|empty|remaining|room|open & u|us|units|"
            "space|room|ru|rus",
            "power utilisation of {named}": "power|watts|draw|load|headroom|kw",
            "[{number}] fullest {set}": "fullest|busiest|full|utilised|utilized|exhausted|running out|exhaustion",
            "[{number}] emptiest {set}": "emptiest|free|room|space & emptiest|most",
            "{set} {limits} full": "full|used|utilised|utilized|utilisation|utilization|capacity|%",
            "{set} with {limits} free": "free|left|available",
        },
        in_help=True,
        examples=[
            "five fullest prefixes",
            "how full is {prefix}?",
            "racks over 20% full",
            "power utilisation of rack {rack}",
        ],
        stand_ins={VLAN: PREFIX},
        finish=_as_arguments,
    ),
)
