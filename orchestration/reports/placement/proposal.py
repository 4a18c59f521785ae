"""Where a new device could go, and NetBox's add form filled in for it. Nothing is written."""

import asyncio
import re
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE, RACK, ROLE, SITE, TENANT
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.reports.capacity.gauges import RACK_UNITS, WATTS, feed_gauge, space_gauge, unplaced_notes
from orchestration.reports.capacity.power_draw import FeedLoad, load_rack_power
from orchestration.reports.capacity.rack_space import RackSpace, halves, measure_racks, units_text
from orchestration.reports.kit.offers import NOT_RESERVED, add_form
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.reader import Reader, choice, id_of
from orchestration.reports.kit.spec import ReportSpec
from orchestration.reports.placement import hints
from orchestration.reports.placement.brief import Brief, PlacementArgs, ask_watts, settle_brief
from orchestration.reports.placement.hints import Hint
from orchestration.steps import report_plan
from orchestration.text.wording import counted, fold, listed

_MOUNTED_HIGH = re.compile(r"\b(switch|leaf|spine|router|firewall|panel|balancer|console)\b")


class _Merit(NamedTuple):
    """What speaks for a rack, most important first. The greatest is the best."""

    has_feed: bool
    has_switch: bool
    has_peer: bool
    spare_watts: int
    free_units: float


@dataclass(frozen=True)
class _Candidate:
    space: RackSpace
    feeds: Sequence[FeedLoad]
    devices: Sequence[Object]

    @property
    def supplies(self) -> list[FeedLoad]:
        """The two active feeds that the device would be plugged into: the roomiest, and the roomiest other side."""
        active = [load for load in self.feeds if choice(load.feed, "status") == "active"]
        if len(active) < 2:
            return active
        first, *rest = sorted(active, key=lambda load: -load.spare)

        def independence(load: FeedLoad) -> list[bool]:
            return [load.feed[name] != first.feed[name] for name in ("type", "power_panel")]

        return sorted([first, max(rest, key=independence)], key=lambda load: label(load.feed))

    @property
    def headroom(self) -> int:
        """On the fuller of its feeds, since each must carry the device alone when the other fails."""
        return min((load.spare for load in self.supplies), default=0)

    def objection(self, brief: Brief, watts: int | None) -> str:
        rack = self.space.rack
        if choice(rack, "status") not in ("active", "available"):
            return f"status {rack['status']['label']}"
        if brief.tenant and id_of(rack["tenant"]) not in (None, brief.tenant.id):
            return "another tenant's"
        if not self.space.fits(brief.height):
            return f"no {RACK_UNITS.amount(brief.height)} free in one run"
        if self.feeds and not self.supplies:
            return "no active feed"
        short = [load for load in self.supplies if load.spare < (watts or 1)]
        return listed(f"feed {label(load.feed)} has only {WATTS.amount(load.spare)} to spare" for load in short)

    def merit(self, brief: Brief) -> _Merit:
        return _Merit(
            has_feed=bool(self.feeds),
            has_switch=bool(hints.access_switches(self.devices)),
            has_peer=any(id_of(peer["rack"]) == self.space.ref.id for peer in brief.peers),
            spare_watts=self.headroom,
            free_units=self.space.free,
        )


def _position(space: RackSpace, height: float, *, high: bool) -> float:
    """The position nearest to the top of the rack if `high`, else to its bottom."""
    runs = space.fits(height)  # in half units
    numbered_from_top = space.rack["desc_units"]
    wants_lowest_number = high if numbered_from_top else not high
    if wants_lowest_number:
        return runs[0][0] / 2
    return (runs[-1][1] + 1) / 2 - height


async def _or_unreadable(hint: Awaitable[Hint]) -> Hint:
    try:
        return await hint
    except Forbidden:
        return Hint("", "this token may not read the records for it")


def _names(devices: Sequence[Object]) -> list[str]:
    return [device["name"] for device in devices if device["name"]]


def _thing(brief: Brief, noun: str) -> str:
    return f"{RACK_UNITS.amount(brief.height)} {noun}"


def _rack_reason(best: _Candidate, brief: Brief, others: int) -> str:
    merit = best.merit(brief)
    feeds = "each of two feeds" if best.supplies[1:] else "its feed"
    reasons = [
        f"{RACK_UNITS.amount(merit.free_units)} free",
        f"{WATTS.amount(merit.spare_watts)} to spare on {feeds}" if merit.has_feed else "",
        "a switch" if merit.has_switch else "",
        "others of this role" if merit.has_peer else "",
    ]
    also = f"; {counted(others, 'other rack')} would also do" if others else ""
    return f"it has {listed(filter(None, reasons))}{also}"


async def _proposal(reader: Reader, brief: Brief, fitting: list[_Candidate], watts: int | None, noun: str) -> Reply:
    best = max(fitting, key=lambda candidate: candidate.merit(brief))
    rack = best.space.rack
    role = brief.role.label if brief.role else ""
    high = bool(_MOUNTED_HIGH.search(fold(f"{noun} {role}")))
    position = _position(best.space, brief.height, high=high)
    units = units_text(halves(position, brief.height))
    address, ports, outlets = await asyncio.gather(
        _or_unreadable(hints.management_address(reader, brief.site, brief.peers)),
        _or_unreadable(hints.switch_ports(reader, best.devices)),
        _or_unreadable(hints.outlets(reader, best.devices, [load.feed for load in best.supplies])),
    )
    name = hints.next_name(_names(brief.peers), taken=_names(brief.devices))
    model = Hint("", "none was named, and no peer at the site is of this height")
    if brief.model:
        model = Hint(
            brief.model.label, f"the same as {brief.like['name'] or 'its peers'}" if brief.like else "as asked"
        )
    parts = {
        "Rack": Hint(label(rack), _rack_reason(best, brief, len(fitting) - 1)),
        "Position": Hint(units, f"the {'highest' if high else 'lowest'} that is free on both faces and not reserved"),
        "Name": name,
        "Management address": address,
        "Switch ports": ports,
        "Outlets": outlets,
        "Device type": model,
    }
    facts = {title: Cell(text=f"{hint.value} — {hint.reason}") for title, hint in parts.items() if hint.value}
    facts["Rack"].link = reader.netbox.link(RACK, rack["id"])
    facts |= {title: Cell(text=one.label) for title, one in (("Role", brief.role), ("Tenant", brief.tenant)) if one}
    left_out = [f"{title}: {hint.reason}." for title, hint in parts.items() if not hint.value]
    after = [(space_gauge(best.space), brief.height, "Space afterwards")]
    notes = unplaced_notes([best.space])
    if best.feeds and watts is not None:
        for gauge in map(feed_gauge, best.supplies):
            after.append((gauge, watts, f"Feed {gauge.title} afterwards"))
            notes += [f"{gauge.title}: {note}" for note in gauge.notes]
        if len(best.supplies) == 1:
            notes.append("The rack has only one active feed, so the power would not be redundant.")
    else:
        left_out.append(f"Power check: {'its draw is unknown' if best.feeds else 'I see no power feed for the rack'}.")
    form = add_form(
        reader.netbox,
        DEVICE,
        name=name.value or None,
        site=brief.site["id"],
        location=id_of(rack["location"]),
        rack=rack["id"],
        face="front",
        position=f"{position:g}",
        status="planned",
        role=brief.role.id if brief.role else None,
        device_type=brief.model.id if brief.model else None,
        tenant=brief.tenant.id if brief.tenant else None,
    )
    if form and (address.value or ports.value):
        notes.append("The form makes the device only. Add its address and cables afterwards.")
    return Reply(
        headline=f"The {_thing(brief, noun)} fits in rack {label(rack)} at {label(brief.site)}, {units}.",
        sections=[Section(facts=facts), *([Section(title="Left out", lines=left_out)] if left_out else [])],
        bars=[
            replace(gauge, title=title, used=gauge.used + more, free=max(gauge.free - more, 0)).bar
            for gauge, more, title in after
        ],
        notes=[*notes, NOT_RESERVED],
        subjects=[best.space.ref],
        actions=[*form, Action(label="Elevation", plan=report_plan("elevation", best.space.ref))],
    )


def _no_room(brief: Brief, candidates: list[_Candidate], watts: int | None, noun: str) -> Reply:
    racks: dict[str, list[str]] = {}
    for candidate in candidates:
        racks.setdefault(candidate.objection(brief, watts), []).append(candidate.space.ref.label)
    which = "No rack" if len(candidates) > 1 else f"Rack {candidates[0].space.ref.label}"
    thing = f"the {_thing(brief, noun)}" + (f" at {WATTS.amount(watts)}" if watts else "")
    lines = [f"{listed(names)}: {objection}." for objection, names in racks.items()]
    if any(0 < one.headroom < (watts or 0) and one.supplies[1:] for one in candidates):
        lines.append("Each of a device's two feeds must be able to carry it alone.")
    return Reply(
        headline=f"{which} at {label(brief.site)} {'can' if len(candidates) > 1 else 'cannot'} take {thing}.",
        sections=[Section(lines=lines)],
    )


async def _placement(turn: Turn, selections: list[Selection], args: PlacementArgs) -> Reply:
    reader = Reader(turn.netbox, fresh=True)
    brief = await settle_brief(turn, reader, selections, args)
    spaces = await measure_racks(reader, brief.racks)
    try:
        power = await load_rack_power(reader, brief.racks)
    except Forbidden:
        power = {}
    candidates = [
        _Candidate(
            space, power.get(space.ref.id, []), [one for one in brief.devices if id_of(one["rack"]) == space.ref.id]
        )
        for space in spaces
    ]
    watts = args.watts
    if watts is None and any(one.feeds and not one.objection(brief, None) for one in candidates):
        watts = await ask_watts(turn, reader, brief)
    if fitting := [candidate for candidate in candidates if not candidate.objection(brief, watts)]:
        reply = await _proposal(reader, brief, fitting, watts, args.noun)
    else:
        reply = _no_room(brief, candidates, watts, args.noun)
    needs = [RACK_UNITS.amount(brief.height), WATTS.amount(watts) if watts is not None else ""]
    reply.reading = " · ".join(filter(None, ["placement", f"site {label(brief.site)}", *needs]))
    return reply


PLACEMENT = ReportSpec(
    name="placement",
    summary="Proposes a rack, position, name, address and ports for a new device, and asks for what is missing.",
    run=_placement,
    args=PlacementArgs,
    subjects=frozenset({SITE, RACK, ROLE, DEVICE_TYPE, TENANT}),
    needs_subject=False,
    phrasing=Phrasing(
        title="where can I put a new server in",
        words={
            "size": "{height:units}|{watts}",
            "mount": "put|place|rack|mount|install|fit",
            "thing": "(new|<size>)* ({equipment} [(of|with|drawing|that draws) <size>]|{+subjects:model})",
            "place": "((in|into|to|at|for) {+subjects:object})*",
            "wish": "(i|we) (need|want|have|would like|plan|am going|are going) to|need to",
        },
        frames=[
            "where ((can|should|could|do) (i|we)|to) (<mount>|add) [a|an|another] <thing> <place>",
            # With no size, "add a server" asks for NetBox's form.
            "(<wish> (<mount>|add)|add|(can|could) (i|we) (add|put|install)) (a|an|another) [new] <size>+ [new] "
            "{equipment} [(of|with|drawing|that draws) <size>] <place> [, where [(can|should) it go]]",
            "(<wish> (rack|mount|install)|[(i|we) need|find] (a place|a spot|a home|somewhere) for) (a|an|another) "
            "<thing> <place>",
            "where (can|should|could|would) (a|an|another) <thing> go <place>",
        ],
        guesses={
            "where can I put a [{units}] [{watts}] {equipment} [in {named}]": "put|place|install|mount|fit|rack up|"
            "go & where"
        },
        examples=["where can I put a new 2U server in {site}?"],
    ),
)
