"""Which device roles an everyday word reaches: "routers" are the roles PE, Core RTR and Route Reflector alike.

A role's name and a typed phrase are both written out in full. The phrase reaches the role if the role ends with it.
"""

import re
from functools import lru_cache

from orchestration.text.wording import words_of

Words = tuple[str, ...]

# Each kind of equipment in full, ending in its most general word, with the other ways to write it.
_KINDS = {
    "firewall": "fw|ngfw",
    "switch": "sw",
    "leaf switch": "leaf",
    "spine switch": "spine",
    "top of rack switch": "tor|tor switch|top of rack",
    "router": "rtr",
    "provider edge router": "pe|pe router|provider edge",
    "provider core router": "p|p router|provider router",
    "route reflector router": "rr|rr router|route reflector",
    "cpe router": "cpe",
    "ce router": "ce",
    "access point": "ap|wap|wireless access point|wireless ap|wifi access point|wifi ap",
    "wireless controller": "wlc|wireless lan controller|wlan controller|wifi controller",
    "load balancer": "lb|loadbalancer",
    "server": "srv",
    "hypervisor server": "hypervisor|hypervisor host|virtualization host",
    "compute server": "compute|compute node",
    "database server": "db server",
    "console-server": "console server|terminal server",  # one word, because it is no server
    "oob console-server": "oob",
    "pdu": "power distribution unit",
    "patch panel": "patchpanel",
    "ups": "uninterruptible power supply",
}
_IN_FULL = {tuple(short.split()): tuple(kind.split()) for kind, shorts in _KINDS.items() for short in shorts.split("|")}
_GENERAL = {kind.split()[-1] for kind in _KINDS}
# Some estates put these last: "switch-core".
_TIERS = frozenset("access aggregation border core dist distribution edge management mgmt wan".split())


def singulars_of(text: str) -> list[Words]:
    """The words as they are, then with each singular that the last could be the plural of."""
    *before, last = words_of(text) or ("",)
    forms = [last, last.removesuffix("s"), last.removesuffix("es"), last.replace("ves", "f")]
    return [(*before, form) for form in dict.fromkeys(forms) if form]


def reaches(phrase: Words, role: str) -> bool:
    wanted = _in_full(phrase)
    return any(words[-len(wanted) :] == wanted for words in _readings(role))


def is_everyday(role: str) -> bool:
    """Whether a general word such as "switches" or "servers" reaches it."""
    return any(words[-1] in _GENERAL for words in _readings(role))


@lru_cache(maxsize=4096)
def _readings(role: str) -> list[Words]:
    """`Router/Firewall` is both, and `Switch (PoE)` is a PoE switch."""
    names = [role, *re.split(r"/|&| and ", role), re.sub(r"(.+?)(?: - |[(:,])(.+)", r"\2 \1", role)]
    found = [words for name in names if (words := words_of(name))]
    found += [(words[-1], *words[:-1]) for words in found if words[-1] in _TIERS]
    return [_in_full(_singular(words)) for words in found]


def _singular(words: Words) -> Words:
    *before, last = words
    if last.endswith("ss") or last in _GENERAL:
        return words
    return (*before, last[:-2] if last.endswith("ches") else last.removesuffix("s") or last)


@lru_cache(maxsize=4096)
def _in_full(words: Words) -> Words:
    for _ in range(2):  # "PE RTR" takes two steps
        start = next((start for start in range(len(words)) if words[start:] in _IN_FULL), None)
        if start is not None:
            words = (*words[:start], *_IN_FULL[words[start:]])
    return words
