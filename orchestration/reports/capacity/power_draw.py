"""The draw allocated to power feeds, by NetBox's own rules (docs/capacity.md)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.netbox.schema.types import Object
from orchestration.objects.type_names import FEED, OUTLET, POWER_PORT
from orchestration.reports.capacity.rack_space import around
from orchestration.reports.kit.reader import Reader, choice, id_of, ids

_RATING = ("phase", "voltage", "amperage", "max_utilization")
FEED_FIELDS = ("name", "rack", "power_panel", "status", "type", "cable", *_RATING)


@dataclass(frozen=True)
class FeedLoad:
    feed: Object
    allocated: int
    unrated: int  # ports downstream that record no allocated draw, and so count as nothing

    @property
    def capacity(self) -> int:
        feed = self.feed
        power: float = abs(feed["voltage"]) * feed["amperage"] * (feed["max_utilization"] / 100)
        return round(power * 1.732 if choice(feed, "phase") == "three-phase" else power)

    @property
    def spare(self) -> int:
        return max(self.capacity - self.allocated, 0)


class _Wiring:
    """Power ports by the cable that supplies them, and the cables that leave each port's outlets."""

    def __init__(self) -> None:
        self.ports: dict[int | None, list[Object]] = defaultdict(list)
        self.onward: dict[int | None, list[Object]] = defaultdict(list)

    def draws(self, cable: Object | None, seen: set[int]) -> Iterable[int | None]:
        """The allocated draw of each power port that `cable` supplies, through any PDUs. None if it records none."""
        for port in self.ports[id_of(cable)]:
            if port["id"] in seen:  # a loop, or two outlets on one cable
                continue
            seen.add(port["id"])
            if not _passes_on(port):
                yield port["allocated_draw"]
            elif port["id"] not in self.onward:
                yield None
            else:
                for onward in self.onward[port["id"]]:
                    yield from self.draws(onward, seen)


def _passes_on(port: Object) -> bool:
    """A port with no draw of its own draws whatever is plugged into its outlets."""
    return port["allocated_draw"] is None and port["maximum_draw"] is None


async def load_feeds(reader: Reader, feeds: Sequence[Object]) -> list[FeedLoad]:
    """Two queries for each tier of PDUs, however many feeds there are."""
    wiring = _Wiring()
    cables = [feed["cable"] for feed in feeds if feed["cable"]]
    while cables := [cable for cable in cables if cable["id"] not in wiring.ports]:
        ports = await reader.every(POWER_PORT, {"cable_id": ids(cables)}, "cable", "allocated_draw", "maximum_draw")
        wiring.ports.update({cable["id"]: [] for cable in cables})
        for port in ports:
            wiring.ports[port["cable"]["id"]].append(port)
        inlets = ids(filter(_passes_on, ports))
        outlets = await reader.every(OUTLET, {"power_port_id": inlets}, "power_port", "cable")
        for outlet in outlets:
            wiring.onward[outlet["power_port"]["id"]].append(outlet["cable"])
        cables = [outlet["cable"] for outlet in outlets if outlet["cable"]]
    draws = [list(wiring.draws(feed["cable"], set())) for feed in feeds]
    return [FeedLoad(feed, sum(filter(None, own)), own.count(None)) for feed, own in zip(feeds, draws, strict=True)]


async def load_rack_power(reader: Reader, racks: Sequence[Object]) -> dict[int, list[FeedLoad]]:
    """The feeds of each rack that has any."""
    wanted, by_rack = {rack["id"] for rack in racks}, defaultdict(list)
    feeds = [feed for feed in await reader.every(FEED, around(racks), *FEED_FIELDS) if id_of(feed["rack"]) in wanted]
    for load in await load_feeds(reader, feeds):
        by_rack[load.feed["rack"]["id"]].append(load)
    return dict(by_rack)
