"""One look at the change log serves all the watches of a token."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from orchestration.errors import BotError, StoreError
from orchestration.netbox.client.paging import gathered
from orchestration.principal import Principal
from orchestration.text.moments import Clock
from orchestration.watches import feeds, runs
from orchestration.watches.batch import Batch, confines
from orchestration.watches.log_cursor import MOST_AT_ONCE, Cursor, cursor_at_end, ids_beyond
from orchestration.watches.troubles import note_success
from orchestration.watches.watch import Watch
from orchestration.watches.workbench import Host, Workbench

LONGEST_WAIT = timedelta(seconds=30)
_AT_ONCE = 4


@dataclass
class _Arrivals:
    ids: set[int]
    first: datetime
    last: datetime


class Looks:
    def __init__(self, bench: Workbench, host: Host, clock: Clock) -> None:
        self._bench, self._host, self._clock = bench, host, clock
        self.unsettled: dict[str, _Arrivals] = {}  # by token: new entries that more may follow

    async def look(self, reader: Principal, watch_ids: list[str]) -> None:
        scope, now = self._host.scope_of(reader), self._clock()
        arrivals = self.unsettled.pop(scope, None)
        watches = [each for each in self._bench.free() if each.id in watch_ids]
        await self._without_the_log([each for each in watches if not each.cursor], None)
        if not (cursors := {each.id: each.cursor for each in watches if each.cursor}):
            return
        try:
            turn = await self._host.open_turn(reader)
            ids = await ids_beyond(turn.netbox, list(cursors.values()))
            newest = ids[-1] if ids else (await cursor_at_end(turn.netbox)).floor
            for watch in watches:
                if watch.cursor and 0 < newest < watch.cursor.floor and len(ids) < MOST_AT_ONCE:
                    watch.cursor, watch.due = Cursor(floor=newest), now  # NetBox was restored from a backup
            if new := {each for cursor in cursors.values() for each in cursor.unseen(ids)}:
                arrivals = arrivals or _Arrivals(new, now, now)
                if not new <= arrivals.ids:
                    arrivals.ids, arrivals.last = new, now
                if now - arrivals.last < feeds.QUIET and now - arrivals.first < LONGEST_WAIT:
                    self.unsettled[scope] = arrivals
                    return
                await turn.netbox.changes.catch_up(within=0)  # so that the cache knows of these too
        except StoreError:
            raise
        except BotError as error:
            await self._without_the_log(watches, error)
            return

        watches = [each for each in watches if each.id in cursors]
        earlier = {each for watch in watches for each in feeds.burst_ids(watch, now)} if new else set()
        watched = {key for watch in watches for key in (*watch.members, *confines(watch.terms.plan))}
        batch = Batch(turn, new | earlier, watched)
        concerned = [each for each in watches if new or each.trouble or cursors[each.id].seen]
        concerned.sort(key=lambda watch: watch.last_run)
        take = partial(self._take, batch, ids)
        await gathered((self._bench.attempt(each.id, take) for each in concerned), _AT_ONCE)

    async def _without_the_log(self, watches: list[Watch], error: BotError | None) -> None:
        now = self._clock()
        for watch in watches:
            if watch.terms.mode == "changes" and error:
                await self._bench.fail(watch.id, error)
            elif now - watch.last_run >= runs.BLIND_REST:
                watch.due = watch.due or now

    async def _take(self, batch: Batch, ids: list[int], watch: Watch) -> None:
        assert watch.cursor is not None
        now, new = self._clock(), watch.cursor.unseen(ids)
        if watch.terms.mode == "changes":
            if not await self._take_changes(batch, new, watch):
                return
        elif new and not watch.due and await _may_alter(batch, watch, new):
            watch.due = now
        watch.cursor = watch.cursor.after(ids, now)

    async def _take_changes(self, batch: Batch, new: list[int], watch: Watch) -> bool:
        """False if they have to wait for the next look."""
        allowance, now = self._bench.allowance, self._clock()
        subjects = set(watch.members)
        is_a_set = feeds.named_in(watch.terms.plan) is None
        has_new_members = is_a_set and await batch.may_alter(watch.terms.plan, new)
        if has_new_members or watch.trouble:
            if not allowance.is_left():
                return False
            turn = await self._host.open_turn(await self._host.principal_for(watch))
        if has_new_members:
            try:
                watch.members = await feeds.members_of(turn, runs.plan_at(watch.terms, now))
            finally:
                allowance.spend(turn.netbox.calls)
            watch.last_run = now
        if new and (changes := await feeds.changes_for(watch, batch, new, subjects.union(watch.members))):
            if self._host.scope_of(await self._host.principal_for(watch)) != batch.turn.netbox.scope:
                return False
            await feeds.post_changes(watch, batch, changes)
        if watch.trouble and not watch.has_ended:
            await runs.run(turn, watch)
        note_success(watch, now)
        return True


async def _may_alter(batch: Batch, watch: Watch, new: list[int]) -> bool:
    try:
        return await batch.may_alter(watch.terms.plan, new)
    except BotError:  # the run will meet the failure too, if it lasts
        return True
