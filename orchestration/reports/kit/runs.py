"""Sets of whole numbers (addresses, VLAN ids, half rack units) as runs, so that a /48 costs no more than a /24."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

Run = tuple[int, int]  # first and last, both included


def merged(runs: Iterable[Run]) -> list[Run]:
    """The same numbers as the fewest runs, in order."""
    joined: list[Run] = []
    for first, last in sorted(runs):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return joined


def size(runs: Iterable[Run]) -> int:
    return sum(last - first + 1 for first, last in merged(runs))


def gaps(bounds: Run, taken: Iterable[Run]) -> list[Run]:
    """What is left of `bounds` without `taken`."""
    start, end = bounds
    left = []
    for first, last in merged(taken):
        if start < first:
            left.append((start, min(first - 1, end)))
        start = max(start, last + 1)
    return [(first, last) for first, last in [*left, (start, end)] if first <= last]


def contains(runs: Sequence[Run], number: int) -> bool:
    """`runs` must be merged."""
    index = bisect_right(runs, number, key=lambda run: run[0])
    return index > 0 and number <= runs[index - 1][1]


def holds(outer: Run, inner: Run) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def overlap(one: Run, other: Run) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def lowest(runs: Iterable[Run], count: int, block: int = 1) -> list[int]:
    """The starts of the first `count` blocks that fit, each aligned to its own size as a subnet is."""
    return list(islice((start for starts in _blocks(runs, block) for start in starts), count))


def block_count(runs: Iterable[Run], block: int) -> int:
    # len() overflows on an IPv6 range.
    return sum(max(0, (starts.stop - starts.start) // block) for starts in _blocks(runs, block))


def _blocks(runs: Iterable[Run], block: int) -> Iterator[range]:
    """For each run, the starts of the aligned blocks that fit in it."""
    for first, last in runs:
        start = (first + block - 1) // block * block  # rounded up
        stop = (last + 1) // block * block  # rounded down
        yield range(start, stop, block)
