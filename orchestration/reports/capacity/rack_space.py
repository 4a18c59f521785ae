"""What takes up a rack's units, by NetBox's own rules (docs/capacity.md)."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from orchestration.errors import Forbidden
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import label, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE, RACK, SITE
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import Reader, ids, ref_ids, type_of_all
from orchestration.reports.kit.runs import Run
from orchestration.steps import Ref
from orchestration.text.wording import figure

RACK_FIELDS = ("name", "site", "location", "status", "u_height", "starting_unit", "desc_units")
_IDS_IN_A_REQUEST = 250


def halves(position: float, height: float) -> Run:
    """Runs here count half units, NetBox's smallest step."""
    return int(position * 2), int((position + height) * 2) - 1


def units_text(run: Run) -> str:
    """One unit or a run of them. One that starts or ends inside a unit is given by its start and height."""
    on_whole_units = run[0] % 2 == 0 and run[1] % 2 == 1
    if not on_whole_units:
        return f"{figure(runs.size([run]) / 2)}U at U{figure(run[0] / 2)}"
    low, high = run[0] // 2, run[1] // 2
    return f"U{low}" if low == high else f"U{low}–U{high}"


def rack_title(rack: Object) -> str:
    return f"{label(rack)} ({label(rack['site'])})"


@dataclass(frozen=True)
class Mounted:
    device: Object
    model: Object | None  # None if the token may not read it

    @property
    def height(self) -> float:
        return float(self.model["u_height"]) if self.model else 1

    @property
    def run(self) -> Run:
        return halves(self.device["position"], self.height)

    @property
    def counts(self) -> bool:
        return not (self.model and self.model.get("exclude_from_utilization"))


@dataclass
class RackSpace:
    rack: Object
    mounted: list[Mounted] = field(default_factory=list)
    loose: list[Object] = field(default_factory=list)  # in the rack, at no position
    reservations: list[Object] = field(default_factory=list)
    unplaced: list[Mounted] = field(default_factory=list)  # those of `loose` that take up units somewhere

    @property
    def ref(self) -> Ref:
        return ref(RACK, self.rack)

    @property
    def units(self) -> int:
        return int(self.rack["u_height"])

    @property
    def bounds(self) -> Run:
        return halves(self.rack["starting_unit"], self.units)

    @property
    def heights_known(self) -> bool:
        return all(one.model for one in self.mounted)

    @property
    def reserved(self) -> list[Run]:
        return runs.merged(halves(unit, 1) for one in self.reservations for unit in one["units"])

    @property
    def free_runs(self) -> list[Run]:
        """Empty on both faces, and not reserved."""
        return self._runs_without(self.mounted)

    @property
    def free(self) -> float:
        return runs.size(self.free_runs) / 2

    @property
    def used(self) -> float:
        """As NetBox counts it, which passes over some device types although they take up room."""
        return self.units - runs.size(self._runs_without(one for one in self.mounted if one.counts)) / 2

    def fits(self, height: float) -> list[Run]:
        """The free runs that take `height`. Whole units are mounted on whole units."""
        free = self.free_runs
        if height == int(height):  # drop a half unit at either end
            free = [(first + first % 2, last - (last + 1) % 2) for first, last in free]
        return [run for run in free if runs.size([run]) >= height * 2]

    def _runs_without(self, devices: Iterable[Mounted]) -> list[Run]:
        return runs.gaps(self.bounds, [*self.reserved, *(one.run for one in devices)])


async def racks_of(reader: Reader, selections: Sequence[Selection]) -> list[Object]:
    """The selected racks, or those of the selected sites."""
    if type_of_all(reader.netbox, selections) == RACK:
        return await reader.subjects(selections, *RACK_FIELDS)
    return await reader.every(RACK, {"site_id": ref_ids(await reader.refs(selections, SITE))}, *RACK_FIELDS)


def around(racks: Sequence[Object]) -> Params:
    """A filter for the racks' feeds or reservations. With many racks it is quicker to read them all, unfiltered."""
    return {"rack_id": ids(racks)} if len(racks) <= _IDS_IN_A_REQUEST else {}


async def load_racks(reader: Reader, racks: Sequence[Object], *device_fields: str) -> list[RackSpace]:
    devices, reservations = await asyncio.gather(
        reader.every(DEVICE, {"rack_id": ids(racks)}, "name", "rack", "position", "device_type", *device_fields),
        reader.optional("dcim.rackreservation", around(racks), "rack", "units", "description"),
    )
    wanted = {"id": ids(device["device_type"] for device in devices)}
    found = await reader.optional(DEVICE_TYPE, wanted, "u_height", "is_full_depth", "exclude_from_utilization")
    models = {model["id"]: model for model in found}
    by_id = {rack["id"]: RackSpace(rack) for rack in racks}
    async for device in reader.netbox.lane.paced(devices):
        space = by_id[device["rack"]["id"]]
        mounted = Mounted(device, models.get(device["device_type"]["id"]))
        if device["position"] and mounted.height:
            space.mounted.append(mounted)
        else:
            space.loose.append(device)
            if mounted.model and mounted.height:  # a blade and a vertical PDU have no height
                space.unplaced.append(mounted)
    for reservation in reservations:
        if reservation["rack"]["id"] in by_id:
            by_id[reservation["rack"]["id"]].reservations.append(reservation)
    # NetBox lists racks in no steady order, and ties must fall the same way on every page.
    return sorted(by_id.values(), key=lambda space: (space.ref.label, space.ref.id))


async def measure_racks(reader: Reader, racks: Sequence[Object]) -> list[RackSpace]:
    """As `load_racks`, for figures, which a guessed height would make wrong."""
    spaces = await load_racks(reader, racks)
    if not all(space.heights_known for space in spaces):
        raise Forbidden(
            "This token may not read the device types that give each device's height, so I can't tell which units "
            "are free. Ask a NetBox administrator for view permission on device types."
        )
    return spaces
