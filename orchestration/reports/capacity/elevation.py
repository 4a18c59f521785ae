"""What is in a rack, top to bottom: as rows, and as an `Elevation` to draw."""

from typing import Literal

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import cell, label, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, RACK
from orchestration.reply import Action, Cell, Elevation, Reply, Row, Slot
from orchestration.reports.capacity.gauges import RACK_UNITS, space_gauge
from orchestration.reports.capacity.rack_space import (
    Mounted,
    RackSpace,
    halves,
    load_racks,
    rack_title,
    racks_of,
    units_text,
)
from orchestration.reports.kit import runs
from orchestration.reports.kit.offers import facts_section, pick_one
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, choice, ids, none_match, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

_Face = Literal["front", "rear"]
_BOTH: list[_Face] = ["front", "rear"]


def _name(device: Object) -> str:
    return device["name"] or f"{label(device['device_type'])} (unnamed)"


def _faces(one: Mounted) -> list[_Face]:
    """The face that it is mounted on comes first."""
    faces = _BOTH[::-1] if choice(one.device, "face") == "rear" else _BOTH
    return faces if one.model and one.model["is_full_depth"] else faces[:1]


def _reserved(space: RackSpace) -> list[tuple[runs.Run, str]]:
    return [
        (run, reservation["description"])
        for reservation in space.reservations
        for run in runs.merged(halves(unit, 1) for unit in reservation["units"])
    ]


def _picture(space: RackSpace, colours: dict[int, str]) -> Elevation:
    reservations = [
        Slot(label=why, position=run[0] / 2, height=runs.size([run]) / 2, faces=_BOTH, reserved=True)
        for run, why in _reserved(space)
    ]
    devices = [
        Slot(
            label=_name(one.device),
            position=one.device["position"],
            height=one.height,
            faces=_faces(one),
            colour=colours.get(one.device["role"]["id"], ""),
        )
        for one in space.mounted
    ]
    return Elevation(
        rack=rack_title(space.rack),
        units=space.units,
        starting_unit=space.rack["starting_unit"],
        descending=space.rack["desc_units"],
        slots=[*reservations, *devices],
    )


def _row(netbox: NetBox, device: Object, units: str = "", face: str = "") -> Row:
    cells = {
        "Units": Cell(text=units, number=device["position"]),
        "Device": ref_cell(netbox, Ref(type=DEVICE, id=device["id"], label=_name(device))),
        "Face": Cell(text=face),
        "Role": cell(netbox, device["role"]),
        "Type": cell(netbox, device["device_type"]),
        "Status": cell(netbox, device["status"]),
    }
    return Row(object=ref(DEVICE, device), cells=cells)


def _rows(netbox: NetBox, space: RackSpace) -> list[Row]:
    from_top = sorted(space.mounted, key=lambda one: one.run, reverse=not space.rack["desc_units"])
    return [
        *(_row(netbox, one.device, units_text(one.run), " and ".join(_faces(one))) for one in from_top),
        *(_row(netbox, device) for device in space.loose),
    ]


async def _elevation(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    if not (racks := await racks_of(reader, selections)):
        raise none_match(netbox, selections)
    rack = pick_one(turn, RACK, {ref(RACK, one): (rack_title(one), one) for one in racks})
    [space] = await load_racks(reader, [rack], "name", "face", "role", "status")
    roles = await reader.extra("dcim.devicerole", {"id": ids(one.device["role"] for one in space.mounted)}, "color")
    rows = _rows(netbox, space)
    facts = {"Reserved": "; ".join(f"{units_text(run)} ({why})" for run, why in _reserved(space))}
    reply = Reply(
        headline=f"Rack {rack_title(rack)} holds {counted(len(rows), 'device')} in {RACK_UNITS.amount(space.units)}.",
        elevation=_picture(space, {role["id"]: role["color"] for role in roles}),
        rows=rows,
        total=len(rows),
        reading=reading(selections, "elevation"),
        link=netbox.link(RACK, rack["id"]),
        subjects=[space.ref],
        actions=[Action(label="Space and power", plan=report_plan("utilisation", space.ref))],
    )
    if space.heights_known:
        reply.headline = f"{reply.headline.removesuffix('.')}, with {RACK_UNITS.amount(space.free)} free."
        reply.bars = [space_gauge(space).bar.model_copy(update={"label": "Units"})]
        facts["Free"] = listed(map(units_text, space.free_runs), most=50)
    else:
        reply.notes.append(
            "Heights are unknown, so each device is shown at its lowest unit only. Gaps may not be free."
        )
    if space.loose:
        reply.notes.append(f"Not in the picture, for lack of a position: {listed(map(_name, space.loose))}.")
    reply.sections = facts_section(facts)
    return reply


ELEVATION = ReportSpec(
    name="elevation",
    summary="A picture of one rack, front and rear, with its devices, reservations and free units.",
    run=_elevation,
    subjects=frozenset({RACK}),
    button=Button("Elevation", [RACK]),
    phrasing=Phrasing(
        title="elevation of",
        words={"picture": "[a|an] [rack] (elevation|diagram|layout|picture|drawing)"},
        frames=[
            "<picture> [[of|for] {subject}]",
            "{subject:object} <picture>",
            "draw {subject}",
            "what does {subject} look like",
        ],
        guesses={"elevation of {named}": "elevation|diagram|layout|picture|drawing|draw|look|looks|visual|front|view"},
        in_help=True,
        examples=["elevation of rack {rack}"],
    ),
)
