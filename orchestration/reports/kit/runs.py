"""Sets of whole numbers (addresses, VLAN ids, half rack units) as runs, so that a /48 costs no more than a /24."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

Span = tuple[int, int]  # first and last, both included


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same numbers as the fewest spans, in order."""
    runs: list[Span] = []
    for first, last in sorted(spans):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], max(last, runs[-1][1]))
        else:
            runs.append((first, last))
    return runs


def size(spans: Iterable[Span]) -> int:
    return sum(last - first + 1 for first, last in merged(spans))


def gaps(bounds: Span, taken: Iterable[Span]) -> list[Span]:
    """What is left of `bounds` without `taken`."""
    start, end = bounds
    left = []
    for first, last in merged(taken):
        if start < first:
            left.append((start, min(first - 1, end)))
        start = max(start, last + 1)
    return [(first, last) for first, last in [*left, (start, end)] if first <= last]


def contains(runs: Sequence[Span], number: int) -> bool:
    """`runs` must be merged."""
    index = bisect_right(runs, number, key=lambda run: run[0])
    return index > 0 and number <= runs[index - 1][1]


def holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def overlap(one: Span, other: Span) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def lowest(spans: Iterable[Span], count: int, block: int = 1) -> list[int]:
    """The starts of the first `count` blocks that fit, each aligned to its own size as a subnet is."""
    return list(islice((start for starts in _blocks(spans, block) for start in starts), count))


def block_count(spans: Iterable[Span], block: int) -> int:
    # len() overflows on an IPv6 range.
    return sum(max(0, (starts.stop - starts.start) // block) for starts in _blocks(spans, block))


def _blocks(spans: Iterable[Span], block: int) -> Iterator[range]:
    for first, last in spans:
        yield range(first + -first % block, last + 1 - (last + 1) % block, block)
