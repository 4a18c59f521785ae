"""IP addresses as numbers on one line, with IPv6 placed after IPv4 so that the families never overlap."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from itertools import pairwise
from socket import AF_INET, AF_INET6, inet_pton

from orchestration.reports.kit.runs import Span, merged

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


def span_of(network: str | Network) -> Span:
    parsed = ip_network(network, strict=False)
    first = number_of(str(parsed.network_address))
    return first, first + parsed.num_addresses - 1


def network_around(span: Span) -> Network:
    """The smallest network that holds `span`."""
    first = address_of(span[0])
    return ip_network((first, first.max_prefixlen - (span[0] ^ span[1]).bit_length()), strict=False)


def whole_blocks(free: Iterable[Span]) -> list[Span]:
    """`free` as the fewest aligned blocks."""
    blocks = []
    for first, last in free:
        while first <= last:
            size = 1 << (last - first + 1).bit_length() - 1
            size = min(size, first & -first or size)
            blocks.append((first, first + size - 1))
            first += size
    return blocks


def usable(network: Network, *, pool: bool = False) -> Span:
    """The hosts that may be handed out. IPv6 keeps its first address for the subnet's routers."""
    first, last = span_of(network)
    if pool or network.num_addresses <= 2:
        return first, last
    return first + 1, last - (network.version == 4)


def covering(spans: Iterable[Span]) -> list[str]:
    """A few networks that together hold all of `spans`, to narrow a query with."""
    runs = merged(spans)
    if not runs:
        return []
    widest_gaps = sorted(range(1, len(runs)), key=lambda index: runs[index - 1][1] - runs[index][0])
    cuts = [0, *sorted(widest_gaps[: _MOST_COVERS - 1]), len(runs)]
    covers = {network_around((runs[start][0], runs[end - 1][1])) for start, end in pairwise(cuts)}
    inner = {
        one
        for one in covers
        for other in covers
        if one != other and one.network_address in other and one.prefixlen > other.prefixlen
    }
    return sorted(map(str, covers - inner))


def span_text(span: Span) -> str:
    first, last = span
    return str(address_of(first)) if first == last else f"{address_of(first)} to {address_of(last)}"
