"""Which devices still have a way out, which is any chain of usable links that leads to a circuit."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from orchestration.objects.cells import dig
from orchestration.reports.cabling.cable_paths import Node, Path
from orchestration.reports.impact.network import Network, is_management
from orchestration.reports.kit.reader import choice

MOST_EXPLORED = 300  # devices
MOST_STEPS = 12
_MOST_STEPS_TO_JOIN = 3


@dataclass
class Island:
    """The devices that one device still reaches, as far as their links have been read."""

    members: set[int]
    fringe: set[int] = field(default_factory=set)  # reached, but no way through: hosts and management ports
    blind: list[Node] = field(default_factory=list)  # ports that lead to something unknown
    has_way_out: bool = False


@dataclass
class Reach:
    cut_off: set[int] = field(default_factory=set)
    unsure: set[int] = field(default_factory=set)  # no way out was found, and yet none is known to be lost
    blind: list[Node] = field(default_factory=list)  # ports that may be a way out for those
    parted: tuple[int, ...] = ()  # two that each keep a way out, and no longer one to each other


async def find_reach(network: Network, starts: set[int]) -> Reach:
    """Searches from the devices that lose a link. Where the records or the search end, nothing is claimed."""
    closed, unfinished = await _closed_islands(network, starts)
    reach = Reach(unsure=unfinished)
    for island in closed:
        losses = [network.link_loss(number) for number in island.members]
        lost = [path for loss in losses for path in loss.lost]
        has_no_link = bool(lost) and not any(loss.kept for loss in losses)
        # A host, or a device with only a management port, reaches the island that it hangs on.
        hangs_on_lost = not reach.cut_off.isdisjoint(island.members)
        if has_no_link or (not island.blind and (hangs_on_lost or leads_out(network, lost, island.members))):
            reach.cut_off |= island.members
        else:
            reach.unsure |= island.members & starts
            reach.blind += island.blind
    in_reach = starts - reach.cut_off - reach.unsure
    reach.parted = await _parted(network, [number for number in sorted(in_reach) if _lost_a_way_out(network, number)])
    return reach


def _lost_a_way_out(network: Network, device_id: int) -> bool:
    lost = network.link_loss(device_id).lost
    return not network.is_end_system(device_id) and leads_out(network, lost, network.stack_of(device_id))


async def _parted(network: Network, routers: list[int]) -> tuple[int, ...]:
    """Two of them that no recorded links join any more, other than across a provider's network."""
    for _ in range(_MOST_STEPS_TO_JOIN if len(routers) > 1 else 0):
        members = _island(network, routers[0], past_circuits=True).members
        if not (apart := [number for number in routers if number not in members]):
            break
        if not (unread := members - network.links.keys()):
            return routers[0], apart[0]
        if len(network.links) + len(unread) > MOST_EXPLORED:
            break
        await network.read_links(unread | await network.at_small_sites(unread))
    return ()


async def _closed_islands(network: Network, starts: set[int]) -> tuple[list[Island], set[int]]:
    """The islands with no way out, and the devices for which the search gave up. One round of reading a hop."""
    closed: list[Island] = []
    settled: set[int] = set()
    waiting = set(starts)
    for _ in range(MOST_STEPS):
        pending, waiting = waiting, set()
        unread: set[int] = set()
        while pending := pending - settled - waiting:
            start = min(pending)
            island = _island(network, start)
            if island.has_way_out:
                settled |= {start} if network.is_end_system(start) else island.members
            elif missing := island.members - network.links.keys():
                unread |= missing
                waiting.add(start)
            else:
                closed.append(island)
                settled |= island.members
                pending |= island.fringe
        if not unread or len(network.links) + len(unread) > MOST_EXPLORED:
            break
        await network.read_links(unread | await network.at_small_sites(unread))
    return closed, waiting


def _island(network: Network, start: int, *, past_circuits: bool = False) -> Island:
    island, queue = Island({start}), [start]
    for number in queue:
        reached = set(network.stack_of(number)) - network.down
        for path in _usable(network, number):
            if not past_circuits and is_way_out(network, path):
                island.has_way_out = True
                return island
            if is_blind(path):
                island.blind.append(path.origin)
            for end in (end for end in path.ends if not network.is_dead(end)):
                if end.device_id:
                    (reached if network.forwards(end) else island.fringe).add(end.device_id)
        queue += reached - island.members
        island.members |= reached
    return island


def is_way_out(network: Network, path: Path) -> bool:
    return bool(path.circuits) and not _may_serve_a_customer(network, path)


def is_blind(path: Path) -> bool:
    """Whether it may be an uplink to something unknown. An access port with no far end has a desk behind it."""
    return not path.ends and choice(path.origin.item, "mode") != "access"


def _may_serve_a_customer(network: Network, path: Path) -> bool:
    """Another tenant's circuit with no recorded far end is as likely an access line as an uplink."""
    own = dig(network.devices.get(path.origin.item["device"]["id"]), "tenant.id")
    other = dig(path.circuits[-1].item, "tenant.id")
    return bool(own and other and own != other and not path.ends)


def _usable(network: Network, device_id: int) -> list[Path]:
    """Management links count only for a device that has no others, such as a PDU."""
    kept = network.link_loss(device_id).kept
    return [path for path in kept if not is_management(path.origin)] or kept


def leads_out(network: Network, paths: Iterable[Path], avoiding: Iterable[int], *, still: bool = False) -> bool:
    """Whether the links led to a circuit before the failure, or are known to `still` do so."""
    seen, queue = set(avoiding), list(paths)
    for path in queue:
        if is_way_out(network, path):
            return True
        peers = {end.device_id for end in path.ends if end.device_id and network.forwards(end)}
        peers = {member for peer in peers for member in network.stack_of(peer)} - seen
        if peers - network.links.keys() and not still:
            return True  # the search had no need to read these, and they may have
        seen |= peers
        onward = [link for peer in peers for link in network.links.get(peer, ()) if not is_management(link.origin)]
        queue += network.loss(onward).kept if still else [link for link in onward if link.is_link]
    return False
