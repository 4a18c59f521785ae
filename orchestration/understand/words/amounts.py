"""Numbers with units, and their value in the unit that NetBox stores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from orchestration.understand.words.tokens import Token

NUMBER_WORDS = {
    word: value
    for value, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)
} | {"fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50}

_GIGA = ("g", "gb", "gig", "gigs")
_BYTES = {"mb": 0, "mib": 0, **dict.fromkeys([*_GIGA, "gib", "gigabytes"], 1), "tb": 2, "tib": 2}  # steps above a MB
_KILOBITS = {
    **dict.fromkeys(["kbps", "kbit", "kbit/s"], 1),
    **dict.fromkeys(["m", "mb", "meg", "mbps", "mbit", "mbit/s"], 1_000),
    **dict.fromkeys([*_GIGA, "gbps", "gbit", "gbit/s", "gbe", "ge"], 1_000_000),
}
RACK_UNITS = dict.fromkeys(["u", "ru", "units", "unit", "rack units", "rack unit"], 1)
WATTS = {"w": 1, "watt": 1, "watts": 1, "kw": 1_000}
PERCENT = dict.fromkeys(["%", "percent", "pct", "per cent"], 1)
_SCALES = {
    "memory": {unit: 1024**steps for unit, steps in _BYTES.items()},
    **dict.fromkeys(["commit_rate", "port_speed", "upstream_speed", "speed"], _KILOBITS),
    "u_height": {"": 1, **RACK_UNITS},
    **dict.fromkeys(["allocated_draw", "maximum_draw"], WATTS),
    "voltage": {"": 1, "v": 1, "volts": 1},
    "amperage": {"": 1, "amps": 1},
}
_UNITS = {unit for scale in (*_SCALES.values(), PERCENT) for unit in scale if unit}
_JOINED = re.compile(r"(\d+(?:\.\d+)?) ?([a-z/]+)")
# Each object has its own unit for these, so their bare numbers cannot be compared or added up.
UNIT_VARIES = ("length", "weight", "max_weight", "distance", "outer_width", "outer_depth", "outer_height")


@dataclass(frozen=True)
class Amount:
    number: float
    unit: str = ""

    def measured_in(self, scale: dict[str, int]) -> int | float | None:
        return _plain(self.number * scale[self.unit]) if self.unit in scale else None

    def stored_as(self, field: str) -> list[int | float]:
        """The values in `field` that mean this amount, lowest first; none if the unit is missing or does not fit."""
        if field in ("disk", "size") and self.unit in _BYTES:
            # Some enter a GB of disk as 1,000 MB and some as 1,024.
            return sorted({_plain(self.number * base ** _BYTES[self.unit]) for base in (1000, 1024)})
        value = None if field in ("disk", *UNIT_VARIES) else self.measured_in(_SCALES.get(field, {"": 1}))
        return [] if value is None else [value]


def amount_of(run: Sequence[Token]) -> Amount | None:
    """`16`, `sixteen`, `16GB` or `16 GB`."""
    first, unit = run[0], " ".join(token.key for token in run[1:])
    number = float(first.value) if first.shape == "number" else NUMBER_WORDS.get(first.key)
    if number is not None:
        return Amount(float(number), unit) if not unit or unit in _UNITS else None
    joined = _JOINED.fullmatch(first.key) if not unit else None
    return Amount(float(joined[1]), joined[2]) if joined and joined[2] in _UNITS else None


def _plain(number: float) -> int | float:
    return int(number) if number == int(number) else number
