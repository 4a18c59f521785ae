"""The looser ways in which people write a name: without its punctuation, or without its domain."""

import re

from orchestration.text.wording import words_of

_DOTTED_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.[^\W\d_][\w-]*")


def squeezed(name: str) -> str:
    """`dc1` for DC-1. Two numbers stay apart, because sw1-1 is not sw11."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words_of(name)))


def short_host_names(name: str) -> list[str]:
    """`sw1`, `sw1.lis` and `sw1.lis.example` for sw1.lis.example.net."""
    labels = name.split(".") if _DOTTED_HOST.fullmatch(name) else []
    return [".".join(labels[:count]) for count in range(1, len(labels))]
