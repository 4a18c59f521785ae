"""Places a diagram's boxes in rows, so that few lines cross and none runs under a box."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from statistics import fmean

import networkx as nx

from orchestration.reply import Diagram

MOST_IN_A_ROW = 6  # more would be too small on a phone
_GAP, _GAP_FOR_A_LINE, _LANE = 22, 46, 6
_SWEEPS = 12
_COST_OF_AN_ARCH = 4  # in crossings


@dataclass(eq=False)
class Spot:
    """A box, or the lane in which a line passes a row."""

    row: int
    width: float
    box: int | None = None
    x: float = 0  # of its middle
    above: list["Spot"] = field(default_factory=list)
    below: list["Spot"] = field(default_factory=list)
    beside: list["Spot"] = field(default_factory=list)


@dataclass
class Layout:
    rows: list[list[Spot]]
    routes: list[list[Spot]]  # for each line, from its upper end down
    width: float


def lay_out(diagram: Diagram, widths: Sequence[float]) -> Layout:
    boxes = [Spot(box.row, widths[index], index) for index, box in enumerate(diagram.boxes)]
    rows, _ = _ordered(diagram, boxes)
    # The order within whole rows tells which boxes belong together when a long one is folded.
    boxes = _folded(rows)
    rows, routes = _ordered(diagram, boxes)
    if _is_backwards(diagram, rows):
        rows = [row[::-1] for row in rows]
    _spread(rows)
    left = min(row[0].x - row[0].width / 2 for row in rows)
    for spot in (spot for row in rows for spot in row):
        spot.x -= left
    return Layout(rows, routes, max(row[-1].x + row[-1].width / 2 for row in rows))


def _is_backwards(diagram: Diagram, rows: list[list[Spot]]) -> bool:
    """Whether its mirror image has more names in order."""
    boxes = ([diagram.boxes[spot.box] for spot in row if spot.box is not None] for row in rows)
    pairs = [pair for row in boxes for pair in pairwise(box.names for box in row if not box.is_circuit)]
    return 2 * sum(left > right for left, right in pairs) > len(pairs)


def _folded(rows: list[list[Spot]]) -> list[Spot]:
    """A long row becomes several, dealt out in turn so that each box stays under what it hangs on."""
    spots, first = [], 0
    for row in rows:
        boxes = [spot for spot in row if spot.box is not None]
        folds = -(-len(boxes) // MOST_IN_A_ROW)
        spots += [Spot(first + index % folds, spot.width, spot.box) for index, spot in enumerate(boxes)]
        first += folds
    return spots


def _ordered(diagram: Diagram, boxes: list[Spot]) -> tuple[list[list[Spot]], list[list[Spot]]]:
    """The rows in the order with the fewest crossings found, and each line's route."""
    by_row: dict[int, list[Spot]] = defaultdict(list)
    for spot in boxes:
        by_row[spot.row].append(spot)
    spot_of = {spot.box: spot for spot in boxes}
    routes = []
    for line in diagram.lines:
        upper, lower = sorted((spot_of[end] for end in line.ends), key=lambda spot: spot.row)
        lanes = [Spot(row, _LANE) for row in range(upper.row + 1, lower.row)]
        routes.append([upper, *lanes, lower])
        for lane in lanes:
            by_row[lane.row].append(lane)
        for one, other in pairwise(routes[-1]):
            (one.beside if one.row == other.row else one.below).append(other)
            (other.beside if one.row == other.row else other.above).append(one)
    rows = [by_row[number] for number in sorted(by_row)]
    best, fewest = [list(row) for row in rows], _crossings(rows)
    for sweep in range(_SWEEPS):
        is_downward = sweep % 2 == 1  # upward first, since hosts' names say more of the order than circuits' ids
        for row in rows[:: 1 if is_downward else -1]:
            _sort(row, _positions(rows), is_downward=is_downward)
        _swap_neighbours(rows)
        if (crossings := _crossings(rows)) < fewest:
            best, fewest = [list(row) for row in rows], crossings
    return best, routes


def _positions(rows: list[list[Spot]]) -> dict[Spot, float]:
    return {spot: (index + 0.5) / len(row) for row in rows for index, spot in enumerate(row)}


def _sort(row: list[Spot], at: dict[Spot, float], *, is_downward: bool) -> None:
    """By where their links lead. Boxes that are linked to each other stay together."""

    def wanted(spots: Sequence[Spot]) -> float:
        linked = [one for spot in spots for one in (spot.above if is_downward else spot.below)]
        return fmean(at[one] for one in linked or spots)

    chains = [chain[::-1] if wanted(chain[:1]) > wanted(chain[-1:]) else chain for chain in _chains(row)]
    row[:] = [spot for chain in sorted(chains, key=wanted) for spot in chain]


def _chains(row: list[Spot]) -> list[list[Spot]]:
    peers = nx.Graph({spot: spot.beside for spot in row})
    chains: list[list[Spot]] = []
    for spot in sorted(row, key=lambda one: len(one.beside)):  # so that each is walked from an end
        if not any(spot in chain for chain in chains):
            chains.append(list(nx.dfs_preorder_nodes(peers, spot)))
    return chains


def _swap_neighbours(rows: list[list[Spot]]) -> None:
    at = _positions(rows)
    for row in rows:
        for index in range(len(row) - 1):
            left, right = row[index : index + 2]
            if _crossed(right, left, at) + _pull(right, left, at) < _crossed(left, right, at) + _pull(left, right, at):
                row[index : index + 2] = right, left
                at[left], at[right] = at[right], at[left]


def _crossed(left: Spot, right: Spot, at: dict[Spot, float]) -> int:
    sides = ((left.above, right.above), (left.below, right.below))
    return sum(at[one] > at[other] for ones, others in sides for one in ones for other in others)


def _pull(left: Spot, right: Spot, at: dict[Spot, float]) -> int:
    """The lines within the row that have to pass one of the two."""
    passing = [one for one in left.beside if one is not right and at[one] > at[left]]
    passing += [one for one in right.beside if one is not left and at[one] < at[right]]
    return _COST_OF_AN_ARCH * len(passing)


def _crossings(rows: list[list[Spot]]) -> int:
    at = _positions(rows)
    return sum(_crossed(*pair, at) + _pull(*pair, at) for row in rows for pair in combinations(row, 2))


def _spread(rows: list[list[Spot]]) -> None:
    """Draws each spot towards those that it is linked to, within the width of the fullest row."""
    room = max(_offsets(row)[-1] + (row[0].width + row[-1].width) / 2 for row in rows)
    for row in rows:
        _place(row, [0] * len(row), room)
    for sweep in range(_SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            _place(row, [fmean(one.x for one in [*spot.above, *spot.below] or [spot]) for spot in row], room)


def _offsets(row: list[Spot]) -> list[float]:
    offsets = [0.0]
    for left, right in pairwise(row):
        gap = _GAP_FOR_A_LINE if right in left.beside else _LANE if left.box is right.box else _GAP
        offsets.append(offsets[-1] + gap + (left.width + right.width) / 2)
    return offsets


def _place(row: list[Spot], wanted: list[float], room: float) -> None:
    """As near to `wanted` as order and spacing allow: spots that would overlap move as one block."""
    offsets = _offsets(row)
    blocks: list[list[float]] = []
    for x, offset in zip(wanted, offsets, strict=True):
        blocks.append([x - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    least, most = (row[0].width - room) / 2, (room - row[-1].width) / 2 - offsets[-1]
    starts = [min(max(fmean(block), least), most) for block in blocks for _ in block]
    for spot, start, offset in zip(row, starts, offsets, strict=True):
        spot.x = start + offset
