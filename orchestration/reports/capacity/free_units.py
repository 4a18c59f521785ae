"""Free rack units, and where a device of some height would fit."""

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import cell, number_cell, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import RACK, SITE
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.capacity.gauges import RACK_UNITS, space_gauge, unplaced_notes
from orchestration.reports.capacity.rack_space import RackSpace, measure_racks, rack_title, racks_of, units_text
from orchestration.reports.kit import runs
from orchestration.reports.kit.offers import NOT_RESERVED, facts_section
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, choice, link_to, reading
from orchestration.reports.kit.runs import Run
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import report_plan
from orchestration.text.wording import counted, listed


class FreeUnitArgs(Args):
    height: float | None = Field(None, gt=0, le=100, multiple_of=0.5, description="contiguous units needed")


def _longest(space: RackSpace) -> float:
    return max((runs.size([run]) for run in space.free_runs), default=0) / 2


def _runs_text(shown: list[Run]) -> str:
    return listed(map(units_text, shown), most=12)


def _one(space: RackSpace, height: float | None) -> Reply:
    name, gauge = f"Rack {rack_title(space.rack)}", space_gauge(space)
    free, longest = RACK_UNITS.amount(space.free), RACK_UNITS.amount(_longest(space))
    if height is None:
        headline = f"{name} has {free} free" + (f"; the longest run is {longest}." if space.free else ".")
    elif fits := space.fits(height):
        headline = f"{name} has room for {RACK_UNITS.amount(height)} within {_runs_text(fits)}."
    else:
        headline = f"{name} has no room for {RACK_UNITS.amount(height)}: its longest free run is {longest}."
    notes = list(gauge.notes)
    if choice(space.rack, "status") not in ("active", "available"):
        notes.append(f"The rack's status is {space.rack['status']['label']}.")
    return Reply(
        headline=headline,
        sections=facts_section({"Free": _runs_text(space.free_runs), "Reserved": _runs_text(space.reserved)}),
        bars=[gauge.bar.model_copy(update={"label": "Units"})],
        notes=notes,
        subjects=[space.ref],
        actions=[Action(label="Elevation", plan=report_plan("elevation", space.ref))],
    )


def _many(netbox: NetBox, found: list[RackSpace], height: float | None) -> Reply:
    racks = counted(len(found), "rack")
    if height is None:
        shown = found
        headline = f"{RACK_UNITS.amount(sum(space.free for space in found))} are free in {racks}."
    else:
        shown = [space for space in found if space.fits(height)]
        verb = "has" if len(shown) == 1 else "have"
        headline = f"{len(shown):,} of {racks} {verb} {RACK_UNITS.amount(height)} free in one run."
    rows = [
        Row(
            object=space.ref,
            cells={
                "Rack": ref_cell(netbox, space.ref),
                "Free": number_cell(space.free, "U"),
                "Longest run": number_cell(_longest(space), "U"),
                "Where": Cell(text=_runs_text(space.fits(height or 0.5))),
                "Site": cell(netbox, space.rack["site"]),
                "Status": cell(netbox, space.rack["status"]),
            },
        )
        for space in sorted(shown, key=lambda space: -space.free)
    ]
    return Reply(headline=headline, rows=rows, total=len(rows), notes=unplaced_notes(shown))


async def _free_units(turn: Turn, selections: list[Selection], args: FreeUnitArgs) -> Reply:
    reader = Reader(turn.netbox)
    found = await measure_racks(reader, await racks_of(reader, selections))
    if not found:
        reply = Reply(headline="There are no such racks.", total=0)
    else:
        reply = _one(found[0], args.height) if len(found) == 1 else _many(turn.netbox, found, args.height)
        if args.height and any(space.fits(args.height) for space in found):
            reply.notes.append(NOT_RESERVED)
    reply.reading = reading(
        selections, "units free on both faces", f"{RACK_UNITS.amount(args.height)} in one run" if args.height else ""
    )
    reply.link = link_to(turn.netbox, selections)
    return reply


FREE_UNITS = ReportSpec(
    name="free_units",
    summary="Free rack units and their positions, or the racks with room for a given height.",
    run=_free_units,
    args=FreeUnitArgs,
    subjects=frozenset({RACK, SITE}),
    button=Button("Free units", [RACK]),
    phrasing=Phrasing(
        title="free units in",
        words={
            "thing": "[a|an|another] [new] {height:units} [server|device|box|switch|router|firewall|chassis|appliance]",
            "in": "[(in|at) {subject}]",
            "units": "u|us|units|rack units|ru|rus|slots|positions",
        },
        frames=[
            "[where] (is there|do we have|have we got|got|any) [enough|any] (room|space) "
            "(for <thing> <in>|(in|at) {subject} for <thing>)",
            "(room|space) for <thing> <in>",
            "does {subject} have (room|space) for <thing>",
            "(will|would|does|can) <thing> fit (in|into|at) {subject}",
            "can (i|we) fit <thing> (in|into|at) {subject}",
            "<which> (rack|racks) (<in> (has|have) (room|space) for <thing>|(has|have) (room|space) for <thing> <in>)",
            "[is there] [a] {height:units} (contiguous|consecutive) [<free>] [space] <in>",
            "[<free>] (contiguous|consecutive) [<free>] (<units>|space) <in>",
            "<which> <units> (<be> (<free>|empty) <in>|in {subject} <be> (<free>|empty))",
        ],
        follow_ups=["[for] <thing>"],
        guesses={
            "is there room for {units} in {named}": "",
            "which units are free in {named}": "contiguous|consecutive|gap|slot|slots|u|ru|units",
        },
        examples=["is there room for a 4U server in rack {rack}?"],
    ),
)
