"""New entries of the change log, read once for all the watches of a token, and only as far as one of them needs."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from orchestration.conversation.turn import Turn
from orchestration.netbox.schema.types import CHANGES, Object
from orchestration.objects.type_names import DEVICE, VM
from orchestration.reports.history.change_fields import Edit, EditReader
from orchestration.reports.history.changes import name_entries
from orchestration.reports.history.log_entries import NAMELESS, WHOLE, read_changes
from orchestration.reports.kit.reader import choice, numbers
from orchestration.reports.kit.subjects import HOLDERS
from orchestration.steps import Fetch, Plan, Ref, Report
from orchestration.watches.placing import Key, has_a_place, key_of, places_of

_WITHIN = {name.removesuffix("_id"): kind for kind, name in HOLDERS.items()} | {"device": DEVICE, "virtual_machine": VM}
# Their answers rest only on what is at or in their subjects.
_LOCAL_REPORTS = ("changes", "journal", "utilisation", "elevation", "free_ports", "free_units", "free_addresses")


def confines(plan: Plan) -> set[Key]:
    """Objects outside of which nothing bears on the plan's answer. Empty if that cannot be said."""
    answer = plan.answer
    fetches = plan.steps[:-1] if isinstance(answer, Report) and answer.name in _LOCAL_REPORTS else plan.steps
    if len(fetches) != 1 or not isinstance(fetch := fetches[0], Fetch) or (fetch is answer and fetch.fields):
        return set()
    # An object's owner is not always its tenant filter's: a tenant's rack holds the devices of others.
    usable = [each for each in fetch.filters if each.op == "is" and not each.negate]
    for each in sorted(usable, key=lambda each: each.field == "tenant"):
        kind = fetch.type if each.field == "id" else _WITHIN.get(each.field)
        if each.field == "tenant" and fetch is not answer:
            continue
        if kind and all(isinstance(value, Ref) and value.type == kind for value in each.values):
            return {(value.type, value.id) for value in each.values if isinstance(value, Ref)}
    return set()


class Batch:
    def __init__(self, turn: Turn, ids: Collection[int], watched: Collection[Key]) -> None:
        self.turn = turn
        self._ids, self._watched = ids, watched
        self._changes: dict[int, Object] | None = None
        self._places: dict[int, set[Key]] | None = None
        self._edits: dict[int, list[Edit]] | None = None
        self._reading, self._placing, self._detailing = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
        self._failure: Exception | None = None

    async def changes(self, ids: Iterable[int]) -> list[Object]:
        """Oldest first, without those that the token may not see."""
        async with self._reading:
            if self._changes is None:
                with self._once():
                    found = await read_changes(self.turn, [{"id": numbers(self._ids)}], WHOLE, None)
                    self._changes = {change["id"]: change for change in found.changes}
        return [self._changes[each] for each in sorted(ids) if each in self._changes]

    async def places(self) -> dict[int, set[Key]]:
        changes = await self.changes(self._ids)
        async with self._placing:
            if self._places is None:
                with self._once():
                    self._places = await places_of(self.turn.netbox, await self._unblanked(changes), self._watched)
        return self._places

    async def edits(self) -> dict[int, list[Edit]]:
        changes = await self.changes(self._ids)
        async with self._detailing:
            if self._edits is None:
                with self._once():
                    await name_entries(self.turn, changes)
                    updates = [change for change in changes if choice(change, "action") == "update"]
                    self._edits = await EditReader(self.turn.netbox).of(updates)
        return self._edits

    async def may_alter(self, plan: Plan, ids: Collection[int]) -> bool:
        """False only if each of these changes is known to have happened somewhere else."""
        if not ids or not (within := confines(plan)):
            return bool(ids)
        changes, places = await self.changes(ids), await self.places()
        return len(changes) < len(ids) or any(
            places[change["id"]] & within or not has_a_place(self.turn.netbox, key_of(change)[0]) for change in changes
        )

    async def _unblanked(self, changes: list[Object]) -> list[Object]:
        """For placing only. Where a deleted object's name is withheld, its deletion is still news at its place."""
        nameless = numbers(change["id"] for change in changes if change["object_repr"] == NAMELESS)
        fields = ["changed_object_type", "prechange_data", "postchange_data"]
        snapshots = {each["id"]: each for each in await self.turn.netbox.all(CHANGES, {"id": nameless}, fields=fields)}
        return [change | snapshots.get(change["id"], {}) for change in changes]

    @contextmanager
    def _once(self) -> Iterator[None]:
        """A read that failed for one watch is not tried again for each of the others."""
        if self._failure:
            raise self._failure
        try:
            yield
        except Exception as error:
            self._failure = error
            raise
