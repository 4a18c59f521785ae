"""Port names as engineers shorten them."""

import re

from orchestration.text.wording import fold

PORT_TYPES = (
    "dcim.interface",
    "dcim.powerport",
    "dcim.poweroutlet",
    "dcim.frontport",
    "dcim.rearport",
    "dcim.consoleport",
    "dcim.consoleserverport",
)
_LETTERS_THEN_NUMBER = re.compile(r"([a-z][a-z-]*?)[- ]?(\d.*)")
_PORT_NAME = re.compile(r"[a-z-]+ ?\d+([/:.]\d+)+|(ethernet|eth|et|en[ops]|ge|gi|te|xe|po|ae|lo|vlan)\d+")


def port_matches(typed: str, name: str) -> bool:
    """Whether `typed` is `name`, or `name` with its leading word cut short. The number must be the same."""
    typed, name = fold(typed), fold(name)
    short, full = _LETTERS_THEN_NUMBER.fullmatch(typed), _LETTERS_THEN_NUMBER.fullmatch(name)
    if not short or not full:
        return typed == name
    if short[2] != full[2]:
        return False
    # Vendors cut from the middle too: TenGigE and TenGig for TenGigabitEthernet.
    remaining = iter(full[1])  # each `in` goes on from the last match
    return full[1].startswith(short[1][:2]) and all(letter in remaining for letter in short[1])


def looks_like_port(text: str) -> bool:
    return bool(_PORT_NAME.fullmatch(fold(text)))
