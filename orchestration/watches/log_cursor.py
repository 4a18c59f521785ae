"""How far a watch has read NetBox's change log."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES
from orchestration.reports.kit import runs
from orchestration.reports.kit.runs import Run

MOST_AT_ONCE = 5_000  # entries; a longer backlog takes several looks
LONGEST_TRANSACTION = timedelta(minutes=10)


class Cursor(BaseModel, frozen=True):
    """An entry gets its id when it is written, and appears when its transaction commits.

    So a slow bulk edit appears below ids that were read already, and a gap among the ids stays open for a while.
    """

    floor: int  # nothing up to here is awaited
    seen: list[Run] = []  # above the floor
    closing: tuple[int, datetime] | None = None  # the gaps below this id are given up at this time

    def unseen(self, ids: Iterable[int]) -> list[int]:
        return [each for each in ids if each > self.floor and not runs.contains(self.seen, each)]

    def after(self, ids: Iterable[int], now: datetime) -> "Cursor":
        """Once `ids` have been dealt with."""
        floor, closing = self.floor, self.closing
        if closing and closing[1] <= now:
            floor, closing = max(floor, closing[0]), None
        (_, floor), *seen = runs.merged([(0, floor), *self.seen, *((each, each) for each in ids)])
        if not seen:
            return Cursor(floor=floor)
        if closing is None or closing[0] <= floor:
            closing = seen[-1][1], now + LONGEST_TRANSACTION
        return Cursor(floor=floor, seen=seen, closing=closing)


async def cursor_at_end(netbox: NetBox) -> Cursor:
    page = await _uncached(netbox).page(CHANGES, {}, fields=["id"], order=["-id"], limit=1)
    return Cursor(floor=page.objects[0]["id"] if page.objects else 0)


async def ids_beyond(netbox: NetBox, cursors: Sequence[Cursor]) -> list[int]:
    """One request for all cursors, oldest first. The lowest floor is included, to show that the log still has it."""
    lowest = min(cursors, key=lambda cursor: cursor.floor)
    limit = MOST_AT_ONCE + runs.size(lowest.seen) + 1
    params = {"id__gte": [str(lowest.floor)]}
    page = await _uncached(netbox).page(CHANGES, params, fields=["id"], order=["id"], limit=limit)
    return [entry["id"] for entry in page.objects]


def _uncached(netbox: NetBox) -> NetBox:
    reader = netbox.aside()
    reader.fresh = True
    return reader
