"""IP addresses as numbers on one line, with IPv6 placed after IPv4 so that the families never overlap."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from itertools import pairwise
from socket import AF_INET, AF_INET6, inet_pton

from orchestration.reports.kit.runs import Run, merged

Network = IPv4Network | IPv6Network

_IPV6_START = 1 << 129  # aligned to every prefix length, and further from IPv4 than any two IPv6 addresses are
_MOST_COVERS = 3  # NetBox scans every address once for each `parent` value, on every page


def number_of(address: str) -> int:
    """The host of `10.0.0.1` or `10.0.0.1/24`."""
    host = address.partition("/")[0]
    family, start = (AF_INET6, _IPV6_START) if ":" in host else (AF_INET, 0)
    return start + int.from_bytes(inet_pton(family, host))  # `ipaddress` would take half a second over 50,000


def address_of(number: int) -> IPv4Address | IPv6Address:
    return IPv6Address(number - _IPV6_START) if number >= _IPV6_START else IPv4Address(number)


def run_of(network: str | Network) -> Run:
    parsed = ip_network(network, strict=False)
    first = number_of(str(parsed.network_address))
    return first, first + parsed.num_addresses - 1


def network_around(run: Run) -> Network:
    """The smallest network that holds `run`."""
    first = address_of(run[0])
    host_bits = (run[0] ^ run[1]).bit_length()  # from the highest bit in which the two ends differ
    return ip_network((first, first.max_prefixlen - host_bits), strict=False)


def whole_blocks(free: Iterable[Run]) -> list[Run]:
    """`free` as the fewest aligned blocks."""
    blocks = []
    for first, last in free:
        while first <= last:
            size = 2 ** ((last - first + 1).bit_length() - 1)  # the largest power of two that fits
            while first % size:  # a block starts at a multiple of its size
                size //= 2
            blocks.append((first, first + size - 1))
            first += size
    return blocks


def usable(network: Network, *, pool: bool = False) -> Run:
    """The hosts that may be handed out. IPv6 keeps its first address for the subnet's routers."""
    first, last = run_of(network)
    if pool or network.num_addresses <= 2:
        return first, last
    if network.version == 4:
        return first + 1, last - 1
    return first + 1, last


def covering(runs: Iterable[Run]) -> list[str]:
    """A few networks that together hold all of `runs`, to narrow a query with."""
    ordered = merged(runs)
    if not ordered:
        return []
    # Cut at the widest gaps, and cover each piece with one network.
    gap_before = {index: ordered[index][0] - ordered[index - 1][1] for index in range(1, len(ordered))}
    widest = sorted(gap_before, key=lambda index: gap_before[index], reverse=True)[: _MOST_COVERS - 1]
    cuts = [0, *sorted(widest), len(ordered)]
    covers = {network_around((ordered[start][0], ordered[end - 1][1])) for start, end in pairwise(cuts)}
    inner = {
        one
        for one in covers
        for other in covers
        if one != other and one.network_address in other and one.prefixlen > other.prefixlen
    }
    return sorted(map(str, covers - inner))


def run_text(run: Run) -> str:
    first, last = run
    return str(address_of(first)) if first == last else f"{address_of(first)} to {address_of(last)}"
