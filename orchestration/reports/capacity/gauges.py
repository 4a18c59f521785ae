"""One shape for everything that can be more or less full."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref
from orchestration.objects.type_names import AGGREGATE, DEVICE, FEED, PREFIX, RACK, VLAN_GROUP
from orchestration.reply import Bar
from orchestration.reports.addresses.ip_space import AddressSpace, Block, load_space, vrf_name
from orchestration.reports.capacity import port_use
from orchestration.reports.capacity.power_draw import FeedLoad, load_feeds, load_rack_power
from orchestration.reports.capacity.rack_space import RackSpace, measure_racks, rack_title
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import Reader, choice, ids
from orchestration.steps import Ref
from orchestration.text.wording import counted, figure, listed

VLAN_GROUP_FIELDS = ("name", "scope", "vid_ranges")
HUGE = 2**53  # only IPv6 gets here; past it, SQLite and JSON readers cannot be trusted with an integer


def quantity(number: float) -> str:
    return figure(number) if number < HUGE else f"{number:.2e}".replace("e+", "×10^")


@dataclass(frozen=True)
class Unit:
    plural: str
    singular: str
    symbol: str = ""
    verb: str = "used"

    def amount(self, number: float) -> str:
        return quantity(number) + (self.symbol or " " + (self.singular if number == 1 else self.plural))


ADDRESSES = Unit("addresses", "address")
RACK_UNITS = Unit("units", "unit", "U")
WATTS = Unit("W", "W", " W", "allocated")
VLAN_IDS = Unit("VLAN ids", "VLAN id")


@dataclass(frozen=True)
class Gauge:
    ref: Ref
    title: str  # the label, with what tells it from its namesakes
    unit: Unit
    used: float
    size: float
    free: float
    about: dict[str, Object | str | None] = field(default_factory=dict)  # further columns
    notes: Sequence[str] = ()
    space: RackSpace | None = None  # what it measures, if that is a rack's units

    @property
    def exact(self) -> float:
        return self.used / self.size * 100 if self.size else 0

    @property
    def percent(self) -> float:
        """To one decimal as NetBox's pages round it: power by Python's `round`, the rest by Django's half-up."""
        if self.unit is WATTS:
            return round(self.exact, 1)
        return float(Decimal(str(self.exact)).quantize(Decimal("0.1"), ROUND_HALF_UP))

    @property
    def share(self) -> str:
        return f"{quantity(self.used)} of {quantity(self.size)} {self.unit.plural}"

    @property
    def bar(self) -> Bar:
        detail = f"{self.share} {self.unit.verb}, {quantity(self.free)}{self.unit.symbol} free"
        return Bar(label=self.title, percent=self.percent, detail=detail)


def added_up(gauges: Sequence[Gauge]) -> Gauge:
    """The first gauge, with the amounts of all."""
    return replace(
        gauges[0],
        used=sum(gauge.used for gauge in gauges),
        size=sum(gauge.size for gauge in gauges),
        free=sum(gauge.free for gauge in gauges),
    )


async def block_gauges(reader: Reader, blocks: Sequence[Block]) -> list[Gauge]:
    counted_up = [block for block in blocks if not block.utilized]
    space = await load_space(
        reader,
        hosts_of=[block for block in counted_up if not block.is_container],
        children_of=[block for block in counted_up if block.is_container],
    )
    return [_block_gauge(space, block) async for block in reader.netbox.lane.paced(blocks)]


def _block_gauge(space: AddressSpace, block: Block) -> Gauge:
    use = space.use(block)
    about: dict[str, Object | str | None] = {} if block.type == AGGREGATE else {"VRF": vrf_name(block.item)}
    if block.type == PREFIX:
        about["Site"] = block.site
    if block.utilized:
        about["Note"], note = "marked utilized", "It is marked utilized, so it counts as full whatever it holds."
    elif block.is_container:
        about["Note"] = "container" if block.type == PREFIX else ""
        note = "This is the share that the prefixes inside it take up. Their addresses are not counted."
    elif in_ranges := runs.size(one.run for one in space.ranges_in(block) if one.utilized):
        about["Note"], note = "", f"The used addresses include {in_ranges:,} in IP ranges marked utilized."
    else:
        about["Note"] = note = ""
    notes = [note] if note else []
    held = use.size - use.used - use.free
    never_offered = 1 if block.network.version == 6 else 0  # IPv6 counts its first address in the size
    if held > never_offered:
        notes.append(f"Another {ADDRESSES.amount(held)} in ranges marked populated count as neither used nor free.")
    return Gauge(block.ref, block.title, ADDRESSES, use.used, use.size, use.free, about, notes)


def vid_runs(group: Object) -> list[runs.Run]:
    return runs.merged(map(tuple, group["vid_ranges"]))


async def vlan_gauges(reader: Reader, groups: Sequence[Object]) -> list[Gauge]:
    # The group's own `utilization` would count VLANs that the token may not see.
    vlans = await reader.every("ipam.vlan", {"group_id": ids(groups)}, "group")
    used = Counter(vlan["group"]["id"] for vlan in vlans)
    gauges = []
    for group in groups:
        size, own = runs.size(vid_runs(group)), used[group["id"]]
        about = {"Scope": group["scope"]}
        gauges.append(Gauge(ref(VLAN_GROUP, group), label(group), VLAN_IDS, own, size, size - own, about))
    return gauges


async def rack_gauges(reader: Reader, racks: Sequence[Object]) -> list[Gauge]:
    return [space_gauge(space) async for space in reader.netbox.lane.paced(await measure_racks(reader, racks))]


def space_gauge(space: RackSpace) -> Gauge:
    notes = []
    if reserved := runs.size(space.reserved) / 2:
        notes.append(f"{RACK_UNITS.amount(reserved)} reserved, which counts as used.")
    if passed_over := space.units - space.used - space.free:
        notes.append(
            f"Another {RACK_UNITS.amount(passed_over)} holds device types that NetBox excludes from utilisation, "
            "and counts as neither used nor free."
        )
    notes += unplaced_notes([space])
    about = {"Site": space.rack["site"]}
    title = rack_title(space.rack)
    return Gauge(space.ref, title, RACK_UNITS, space.used, space.units, space.free, about, notes, space)


def unplaced_notes(spaces: Sequence[RackSpace]) -> list[str]:
    """NetBox counts as free the units of a device whose position nobody has recorded."""
    names = [
        f"{label(one.device)} ({RACK_UNITS.amount(one.height)}{f', in {space.ref.label}' if spaces[1:] else ''})"
        for space in spaces
        for one in space.unplaced
    ]
    if not names:
        return []
    verb = "is" if len(names) == 1 else "are"
    return [f"{listed(names, most=5)} {verb} racked with no position, and may take up units that count as free."]


async def power_gauges(reader: Reader, racks: Sequence[Object]) -> list[Gauge]:
    """Only for the racks that have a feed."""
    loads = await load_rack_power(reader, racks)
    return [rack_power_gauge(rack, loads[rack["id"]]) for rack in racks if rack["id"] in loads]


def rack_power_gauge(rack: Object, loads: Sequence[FeedLoad]) -> Gauge:
    return _power_gauge(ref(RACK, rack), rack_title(rack), loads, {"Site": rack["site"]})


async def feed_gauges(reader: Reader, feeds: Sequence[Object]) -> list[Gauge]:
    return [feed_gauge(load) for load in await load_feeds(reader, feeds)]


def feed_gauge(load: FeedLoad) -> Gauge:
    return _power_gauge(ref(FEED, load.feed), label(load.feed), [load], {"Rack": load.feed["rack"]})


def _power_gauge(target: Ref, title: str, loads: Sequence[FeedLoad], about: dict[str, Object | str | None]) -> Gauge:
    used, size = sum(load.allocated for load in loads), sum(load.capacity for load in loads)
    notes = []
    if used > size:
        notes.append(f"That is {WATTS.amount(used - size)} over capacity.")
    if not any(load.feed["cable"] for load in loads):
        notes.append("No power cable is recorded, so the real draw is unknown.")
    if unrated := sum(load.unrated for load in loads):
        notes.append(f"No draw is recorded for {counted(unrated, 'power port')}, so the real load may be higher.")
    if len(loads) > 1 and any(choice(load.feed, "type") == "redundant" for load in loads):
        notes.append("The capacity includes redundant feeds, as on NetBox's page. Less is left if one feed fails.")
    if idle := sum(choice(load.feed, "status") != "active" for load in loads):
        notes.append(f"The capacity includes {counted(idle, 'feed that is', 'feeds that are')} not active.")
    return Gauge(target, title, WATTS, used, size, max(size - used, 0), about, notes)


async def port_gauges(reader: Reader, devices: Sequence[Object]) -> list[Gauge]:
    """Only for the devices that have such ports."""
    kind = port_use.port_type("interface", devices)
    ports = await port_use.load_ports(reader, kind, devices)
    size = Counter(port["device"]["id"] for port in ports)
    free = Counter(port["device"]["id"] for port in ports if port_use.is_free(port))
    unit = Unit(f"{kind.noun}s", kind.noun)
    return [
        Gauge(ref(DEVICE, one), label(one), unit, own - free[one["id"]], own, free[one["id"]], {"Site": one["site"]})
        async for one in reader.netbox.lane.paced(devices)
        if (own := size[one["id"]])
    ]
