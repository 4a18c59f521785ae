"""How long what one token has read may be used: until the change log says otherwise, or its lifetime ends."""

from collections.abc import Collection
from typing import Literal

from orchestration.netbox.cache.changelog import TRUSTED_SECONDS, AsOf, ChangeLog
from orchestration.netbox.cache.results import LONGEST_LIFETIME
from orchestration.netbox.cache.staleness import Dependencies, Provenance
from orchestration.netbox.cache.visibility import Visibility
from orchestration.netbox.schema.types import CHANGES

BUSY_LIFETIME = 600
# A change of permissions counts within this time. It is the lifetime of whatever known permissions do not vouch for.
PERMISSION_SECONDS = 55
# An index of names takes many requests, so it lasts longer than one result.
NAMES_LIFETIME = 300
BLIND_NAMES_LIFETIME = 30  # the token may not read the change log
OLDEST_NAMES = 86_400
_QUIET_ENDINGS = ("group", "role", "type", ".region", ".site", ".manufacturer", ".platform", ".tenant", ".provider")
_UNLOGGED = ("users.", "core.job", "core.datafile", "extras.bookmark", "extras.notification", "extras.subscription")

# overdue: past its lifetime, but the whole change log shows nothing against it
Standing = Literal["current", "overdue", "stale"]


class Freshness:
    def __init__(self, log: ChangeLog, dependencies: Dependencies, visibility: Visibility) -> None:
        self._log = log
        self._dependencies = dependencies
        self._visibility = visibility

    def lifetime(self, type: str) -> float:
        if not self._log.readable or type.startswith(_UNLOGGED):
            return TRUSTED_SECONDS
        if not self._sees_every_change_to(type) or type not in self._visibility.whole:
            return PERMISSION_SECONDS
        return LONGEST_LIFETIME if type.endswith(_QUIET_ENDINGS) else BUSY_LIFETIME

    async def still_true(self, as_of: AsOf, provenance: Provenance, body: bytes) -> bool:
        log = self._log
        if as_of.age >= self.lifetime(provenance.type.name):
            return False
        await log.catch_up()
        if not log.readable:
            return as_of.age < TRUSTED_SECONDS
        if (changes := log.since(as_of)) is None:
            return False
        # Under a constrained permission, any edit can bring an object into view.
        exact = provenance.type.name in self._visibility.all_or_none
        if any(not exact or self._dependencies.alters_result(change, provenance, body) for change in changes):
            return False
        as_of.change = log.newest
        return True

    def of_names(self, as_of: AsOf, type: str, sources: Collection[str]) -> Standing:
        """The standing of a type's names, which only edits to `sources` alter. Catch up with the log first."""
        log = self._log
        if not log.readable:
            return "current" if as_of.age < BLIND_NAMES_LIFETIME else "stale"
        if (changes := log.since(as_of)) is None:
            return "stale"
        exact = type in self._visibility.all_or_none
        if any(change.type in sources and not (exact and change.plain_fields) for change in changes):
            return "stale"
        as_of.change = log.newest
        if as_of.age < max(self.lifetime(type), NAMES_LIFETIME):
            return "current"
        return "overdue" if self._sees_every_change_to(type) and as_of.age < OLDEST_NAMES else "stale"

    def needs_confirming(self, as_of: AsOf, type: str, *, was_forbidden: bool) -> bool:
        """Whether the token's right to a type's names may have changed in a way that NetBox does not show."""
        if type in self._visibility.whole:
            return was_forbidden  # then it was not NetBox that refused, but a proxy
        return as_of.age >= PERMISSION_SECONDS

    def _sees_every_change_to(self, type: str) -> bool:
        return CHANGES in self._visibility.all_or_none and type in self._visibility.all_or_none
