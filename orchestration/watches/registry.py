"""The watches in the store: an index of them all, and a record for each."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, TypeAdapter

from orchestration.errors import OverLimit
from orchestration.settings import Settings, variable
from orchestration.state.store import Store
from orchestration.text.wording import counted
from orchestration.watches.watch import Watch

_INDEX = "watches:index"


class Listing(BaseModel):
    id: str
    channel: str
    owner: str
    fingerprint: str


_LISTINGS = TypeAdapter(list[Listing])


class Superseded(Exception):
    """The watch was stopped, or another replica has run it, since it was read."""


class Registry:
    """A record is saved only if it is still as this registry last read or wrote it."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._known: dict[str, bytes] = {}

    async def listings(self) -> list[Listing]:
        """Oldest first."""
        return _LISTINGS.validate_json(await self._store.get(_INDEX) or b"[]")

    async def load(self, watch_id: str) -> Watch | None:
        if (stored := await self._store.get(_key(watch_id))) is None:
            return None
        self._known[watch_id] = stored
        return Watch.model_validate_json(stored)

    async def save(self, watch: Watch) -> None:
        """Raises `Superseded`."""
        known, stored = self._known.get(watch.id), watch.model_dump_json().encode()
        if known is None or (known != stored and not await self._store.swap(_key(watch.id), known, stored, ttl=None)):
            raise Superseded
        self._known[watch.id] = stored

    async def add(self, watch: Watch) -> str:
        """The id of the watch that now does this in its channel: an older one, if there is one. Raises `OverLimit`."""
        new = Listing(id=watch.id, channel=watch.channel, owner=watch.owner, fingerprint=watch.terms.fingerprint)

        def twin_among(listings: Sequence[Listing]) -> Listing | None:
            return next((e for e in listings if (e.channel, e.fingerprint) == (new.channel, new.fingerprint)), None)

        def with_it(listings: list[Listing]) -> list[Listing]:
            if twin_among(listings):
                return listings
            self._check_room(listings, watch.owner)
            return [*listings, new]

        await self._store.swap(_key(watch.id), None, watch.model_dump_json().encode(), ttl=None)
        try:
            running = twin_among(await self._edit_index(with_it))
        except OverLimit:
            await self._store.delete(_key(watch.id))
            raise
        assert running is not None
        if running.id != watch.id:
            await self._store.delete(_key(watch.id))
        return running.id

    async def remove(self, watch_id: str) -> None:
        await self._store.delete(_key(watch_id))  # first, since this is what stops a run that is under way
        await self._edit_index(lambda listings: [each for each in listings if each.id != watch_id])
        self.forget(watch_id)

    def forget(self, watch_id: str) -> None:
        self._known.pop(watch_id, None)

    def _check_room(self, listings: Sequence[Listing], owner: str) -> None:
        settings = self._settings
        if sum(each.owner == owner for each in listings) >= settings.user_watches:
            most = counted(settings.user_watches, "watch", "watches")
            raise OverLimit(f"You have {most}, which is the limit for one person. Stop one in /netbox watches.")
        if len(listings) >= settings.max_watches:
            most = counted(settings.max_watches, "watch", "watches")
            raise OverLimit(
                f"I keep {most} already, which is my limit. Stop one in /netbox watches, "
                f"or ask an admin about {variable('max_watches')}."
            )

    async def _edit_index(self, edit: Callable[[list[Listing]], list[Listing]]) -> list[Listing]:
        while True:
            stored = await self._store.get(_INDEX)
            listings = edit(_LISTINGS.validate_json(stored or b"[]"))
            if await self._store.swap(_INDEX, stored, _LISTINGS.dump_json(listings), ttl=None):
                return listings


def _key(watch_id: str) -> str:
    return f"watch:{watch_id}"
