"""Makes sure that NetBox applies a filter which only the bundled snapshot vouches for."""

from collections.abc import Awaitable, Callable

from orchestration.errors import Refused
from orchestration.netbox.client.paging import Query, gathered
from orchestration.netbox.schema.types import ObjectType, Params

_MATCHES_NOTHING = "netbox-bot-filter-check"
_IN_EVERY_VERSION = {"id", "name", "slug", "q"}


class FilterProbes:
    """An older NetBox ignores a newer filter. Each filter is tried once, in a way that shows it."""

    def __init__(self, count: Callable[[ObjectType, Params], Awaitable[int]]) -> None:
        self._count = count
        self._applied: set[tuple[str, str]] = set()

    async def check(self, query: Query) -> None:
        names = {key: key.partition("__")[0] for key in query.params}
        doubtful = [key for key, name in names.items() if name not in _IN_EVERY_VERSION and not name.startswith("cf_")]
        await gathered(self._probe(query.type, key) for key in doubtful if (query.type.name, key) not in self._applied)

    async def _probe(self, object_type: ObjectType, key: str) -> None:
        if key.endswith("__empty") or object_type.filter_for(key).kind == "boolean":
            # An even split looks the same as an ignored filter until the total is known.
            true, false, total = await gathered(
                self._count(object_type, params) for params in ({key: ["true"]}, {key: ["false"]}, {})
            )
            ignored = total > 0 and true == total and false == total
        else:
            positive = key.replace("__n", "__").removesuffix("__")
            try:
                ignored = await self._count(object_type, {positive: [_MATCHES_NOTHING]}) > 0
            except Refused:  # NetBox validated the value, so it knows the filter
                ignored = False
        if ignored:
            raise Refused(f"This NetBox ignores the filter {key} on {object_type.plural}. It needs a newer NetBox.")
        self._applied.add((object_type.name, key))
