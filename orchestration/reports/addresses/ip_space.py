"""How much of a prefix, range or aggregate is used or free, by NetBox's own rules (docs/capacity.md)."""

import asyncio
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import ip_network

from orchestration.netbox.schema.types import Object
from orchestration.netbox.schema.versions.features import fills_its_prefix
from orchestration.objects.cells import label
from orchestration.objects.type_names import ADDRESS, AGGREGATE, PREFIX, RANGE
from orchestration.reports.addresses.ip_numbers import Network, covering, number_of, run_of, run_text, usable
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import Reader, choice, id_of
from orchestration.reports.kit.runs import Run
from orchestration.steps import Ref

RANGE_FIELDS = ("start_address", "end_address", "vrf", "status", "description", "mark_utilized", "mark_populated")
BLOCK_FIELDS = {
    PREFIX: ("prefix", "vrf", "status", "is_pool", "mark_utilized", "scope", "description"),
    RANGE: RANGE_FIELDS,
    AGGREGATE: ("prefix", "description"),
}
_MANY_BLOCKS = 200


@dataclass(frozen=True)
class Block:
    """A prefix, range or aggregate."""

    type: str
    item: Object

    @cached_property
    def run(self) -> Run:
        if self.type == RANGE:
            return number_of(self.item["start_address"]), number_of(self.item["end_address"])
        return run_of(self.network)

    @cached_property
    def network(self) -> Network:
        return ip_network(self.item["start_address" if self.type == RANGE else "prefix"], strict=False)

    @property
    def size(self) -> int:
        return self.run[1] - self.run[0] + 1

    @property
    def hosts(self) -> Run:
        return self.run if self.type == RANGE else usable(self.network, pool=self.item.get("is_pool", False))

    @property
    def vrf(self) -> int | None:
        return id_of(self.item.get("vrf"))

    @property
    def is_container(self) -> bool:
        return self.type == AGGREGATE or choice(self.item, "status") == "container"

    @property
    def spans_vrfs(self) -> bool:
        return self.is_container and self.vrf is None

    @property
    def populated(self) -> bool:
        """Whether a range's prefix offers none of its addresses."""
        return fills_its_prefix(self.item) or bool(self.item["mark_populated"])

    @property
    def utilized(self) -> bool:
        return bool(self.item.get("mark_utilized"))

    @property
    def site(self) -> Object | None:
        return self.item.get("scope")

    @property
    def ref(self) -> Ref:
        name = run_text(self.run) if self.type == RANGE else self.item["prefix"]
        return Ref(type=self.type, id=self.item["id"], label=name)

    @property
    def title(self) -> str:
        return self.ref.label if self.type == AGGREGATE else f"{self.ref.label} ({vrf_phrase(self.item)})"


def vrf_name(item: Object) -> str:
    return label(item["vrf"]) if item.get("vrf") else "Global"


def vrf_phrase(item: Object) -> str:
    return f"VRF {vrf_name(item)}" if item.get("vrf") else "global table"


@dataclass(frozen=True)
class Use:
    used: int
    size: int
    free: int


class _Blocks:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = sorted(blocks, key=lambda block: block.run)
        self._starts = [block.run[0] for block in self._blocks]

    def within(self, run: Run) -> list[Block]:
        starting = self._blocks[bisect_left(self._starts, run[0]) : bisect_right(self._starts, run[1])]
        return [block for block in starting if block.run[1] <= run[1]]


@dataclass
class AddressSpace:
    """The addresses, ranges and prefixes recorded inside some blocks."""

    addresses: Sequence[Object] = field(default=())
    ranges: Sequence[Object] = field(default=())
    prefixes: Sequence[Object] = field(default=())

    def __post_init__(self) -> None:
        hosts = defaultdict(set)
        for address in self.addresses:
            hosts[id_of(address["vrf"])].add(number_of(address["address"]))
        self._hosts = {vrf: sorted(numbers) for vrf, numbers in hosts.items()}
        self._ranges = _Blocks(Block(RANGE, item) for item in self.ranges)
        self._prefixes = _Blocks(Block(PREFIX, item) for item in self.prefixes)

    def hosts_in(self, block: Block) -> list[Run]:
        tables = self._hosts.values() if block.spans_vrfs else [self._hosts.get(block.vrf, [])]
        first, last = block.run
        return [
            (host, host) for hosts in tables for host in hosts[bisect_left(hosts, first) : bisect_right(hosts, last)]
        ]

    def ranges_in(self, block: Block) -> list[Block]:
        return [one for one in self._ranges.within(block.run) if one.vrf == block.vrf and block.type == PREFIX]

    def prefixes_in(self, block: Block) -> list[Block]:
        """Those of any VRF. An aggregate is filled by a prefix of its own size; a prefix is not."""
        return [one for one in self._prefixes.within(block.run) if block.type == AGGREGATE or one.run != block.run]

    def children(self, block: Block) -> list[Block]:
        return [one for one in self.prefixes_in(block) if block.type == AGGREGATE or one.vrf == block.vrf]

    def utilized_in(self, block: Block) -> list[Block]:
        """The children and ranges that are marked utilized. NetBox still offers their addresses."""
        return [one for one in (*self.children(block), *self.ranges_in(block)) if one.utilized]

    def of_other_vrfs(self, block: Block) -> list[Block]:
        """The prefixes inside it that NetBox overlooks, because they are in another VRF."""
        return [one for one in self.prefixes_in(block) if block.type == PREFIX and one.vrf != block.vrf]

    def free_addresses(self, block: Block) -> list[Run]:
        if block.item.get("mark_populated"):
            return []
        populated = [one.run for one in self.ranges_in(block) if one.populated]
        return runs.gaps(block.hosts, [*self.hosts_in(block), *populated])

    def free_blocks(self, block: Block) -> list[Run]:
        return runs.gaps(block.run, [child.run for child in self.children(block)])

    def use(self, block: Block) -> Use:
        """`used` over `size` is NetBox's percentage. A range marked populated is neither used nor free."""
        whole = block.is_container or block.network.version == 6
        size = block.size if whole else runs.size([block.hosts])
        if block.utilized:
            return Use(size, size, 0)
        if block.is_container:
            outside_children = runs.size(self.free_blocks(block))
            return Use(size - outside_children, size, outside_children)
        hosts, ranges = self.hosts_in(block), self.ranges_in(block)
        used_ranges = [one.run for one in ranges if one.utilized or fills_its_prefix(one.item)]
        used = runs.merged([*hosts, *used_ranges])
        taken = [block] if block.item.get("mark_populated") else [one for one in ranges if one.populated]
        free = runs.gaps(block.hosts, [*used, *(one.run for one in taken)])
        return Use(min(runs.size(used), size), size, runs.size(free))


async def load_space(reader: Reader, *, hosts_of: Sequence[Block], children_of: Sequence[Block]) -> AddressSpace:
    """A few paged queries, however many blocks there are."""
    vrf = hosts_of[0].vrf if len(hosts_of) == 1 else None
    (addresses, ranges), prefixes = await asyncio.gather(
        load_hosts(reader, [block.run for block in hosts_of], vrf), _prefixes(reader, children_of)
    )
    return AddressSpace(addresses, ranges, prefixes)


async def load_hosts(reader: Reader, area: Sequence[Run], vrf: int | None) -> tuple[list[Object], list[Object]]:
    """The addresses and the ranges in `area`, and perhaps around it. Without `vrf`, those of every VRF."""
    if not area:
        return [], []
    params = {"parent": covering(area)} | ({"vrf_id": [str(vrf)]} if vrf else {})
    narrowing = params
    if len(area) > _MANY_BLOCKS:
        inside, everywhere = await asyncio.gather(
            reader.netbox.count(ADDRESS, params), reader.netbox.count(ADDRESS, {})
        )
        if inside > 0.9 * everywhere:  # the filter would slow every page, and save few
            narrowing = {}
    return await asyncio.gather(
        reader.every(ADDRESS, narrowing, "address", "vrf"), reader.optional(RANGE, params, *RANGE_FIELDS)
    )


async def _prefixes(reader: Reader, blocks: Sequence[Block]) -> list[Object]:
    reads = (
        reader.every(PREFIX, {"within_include": [cover]}, "prefix", "vrf", "status", "mark_utilized")
        for cover in covering(block.run for block in blocks)
    )
    return [prefix for found in await asyncio.gather(*reads) for prefix in found]
