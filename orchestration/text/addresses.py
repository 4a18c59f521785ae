"""The ways in which people write MAC addresses and parts of IP addresses."""

import re
from ipaddress import IPv4Interface, IPv6Interface, ip_interface

_MAC = re.compile(
    r"""
      [0-9a-f]{1,2} ([:-]) [0-9a-f]{1,2} (?: \1 [0-9a-f]{1,2} ){4}   # BSD's arp drops leading zeros
    | [0-9a-f]{2} ([. ]) [0-9a-f]{2} (?: \2 [0-9a-f]{2} ){4}
    | [0-9a-f]{4} ([.:\- ]) [0-9a-f]{4} \3 [0-9a-f]{4}               # Cisco, Huawei
    | [0-9a-f]{6} [:-]? [0-9a-f]{6}                                  # HP, or bare
    """,
    re.VERBOSE,
)
_PARTIAL = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,3}){0,2})((?:\.(?:\*|x{1,3})){1,3})")


def parse_mac(text: str) -> str | None:
    """`001c.73ab.3206`, in any usual spelling, as NetBox writes it: `00:1C:73:AB:32:06`.

    Twelve bare hex digits count, although they could as well be a serial number.
    """
    text = text.strip().lower()
    if not _MAC.fullmatch(text):
        return None
    digits = "".join(group.zfill(2) for group in re.split(r"[.:\- ]", text)).upper()
    return ":".join(digits[start : start + 2] for start in range(0, 12, 2))


def mac_parts(text: str, position: str) -> list[str]:
    """Part of a MAC in each way that it could stand in NetBox's spelling. `position`: starts, ends or contains."""
    if not re.fullmatch(r"[0-9a-f]+([.:\- ][0-9a-f]+)*", text, re.IGNORECASE):
        return []
    digits = re.sub(r"[.:\- ]", "", text).upper()
    from_a_byte, from_its_middle = (":".join(re.findall("..?", " " * skip + digits)).strip() for skip in (0, 1))
    if not 2 <= len(digits) <= 12:
        return []
    if position == "ends":
        return [from_its_middle if len(digits) % 2 else from_a_byte]
    is_in_bytes = position == "starts" or re.match(r"(\w\w)+\W", text)
    return [from_a_byte] if is_in_bytes else [from_a_byte, from_its_middle]


def parse_interface(text: str) -> IPv4Interface | IPv6Interface | None:
    """An address, with its mask if it has one."""
    try:
        # Brackets and a zone come with an IPv6 address copied from a URL or a neighbour table.
        return ip_interface(re.sub(r"^\[|\]$|%[^/\]]*", "", text))
    except ValueError:
        return None


def is_a_network(text: str) -> bool:
    """10.0.0.0/24 is one, whereas 10.0.0.1/24 and 10.0.0.0/32 are addresses."""
    typed = parse_interface(text)
    return typed is not None and typed.ip == typed.network.network_address and typed.network.num_addresses > 1


def parse_partial(text: str) -> str | None:
    """`10.200.*.*`, `10.200.x.x` or `10.200.*` as `10.200.0.0/16`."""
    match = _PARTIAL.fullmatch(text.strip().lower())
    if not match:
        return None
    octets = [int(octet) for octet in match[1].split(".")]
    if max(octets) > 255 or len(octets) + match[2].count(".") > 4:
        return None
    return ".".join(map(str, [*octets, 0, 0, 0][:4])) + f"/{8 * len(octets)}"
