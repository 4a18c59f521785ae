"""Reads values and addresses out of recorded objects."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any


def walk(value: Any, path: str) -> list[Any]:
    """The values at a dotted path, through lists; a choice gives its stored value."""
    if isinstance(value, list):
        return [found for member in value for found in walk(member, path)]
    if value is None:
        return []
    if not path:
        return [value["value"] if isinstance(value, dict) else value]
    step, _, rest = path.partition(".")
    return walk(value.get(step), rest)


def network(text: str) -> IPv4Network | IPv6Network:
    return ip_network(text, strict=False)


def host(address: str) -> str:
    return address.partition("/")[0]


def inside(inner: str, outer: str, *, strictly: bool = False) -> bool:
    small, large = network(inner), network(outer)
    if strictly and small == large:
        return False
    return small.network_address in large and small.prefixlen >= large.prefixlen
