"""What a row from GraphQL does not prove, and the lists that settle it.

GraphQL leaves out a linked object that the token may not view, where REST shows its name. Its filters do see that
link. So a device with no rack has none only if NetBox does not find it among the devices that have one.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.graphql.batch import ListQuery
from orchestration.netbox.server.graphql.filters import EXISTS, Condition, any_of
from orchestration.netbox.server.graphql.table import NeedsRest, table

# NetBox cuts any list at its MAX_PAGE_SIZE, without a sign. That is known to be at least this.
SURELY_WHOLE = 100
_REWRITTEN_BY_REST = ["TYPE_DATETIME", "TYPE_MULTIOBJECT", "TYPE_OBJECT"]


class Doubts:
    def __init__(self) -> None:
        self._keys: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by type and id
        self._seen: dict[tuple[str, str], set[int]] = defaultdict(set)  # by type and key
        self._custom_fields: set[str] = set()

    def about_links(self, object_type: str, object_id: str, key: str | None, linked: list[str]) -> None:
        """The object may link to more than these."""
        if key is None:
            raise NeedsRest("no filter tells a hidden object from none")
        if len(linked) >= SURELY_WHOLE:
            raise NeedsRest("a long list inside a row")
        self._keys[object_type][object_id].add(key)
        self._seen[object_type, key].update(map(int, linked))

    def about_custom_fields(self, values: Object) -> None:
        """GraphQL gives a bare id for an object, and a time as it was stored."""
        self._custom_fields.update(name for name, value in values.items() if _may_be_rewritten(value))

    def checks(self, listed: Container[tuple[str, str]] = ()) -> Iterator[tuple[ListQuery, int]]:
        """Each list, with how many rows it has if the doubts are groundless.

        `listed` are the types and ids of the rows themselves. The token is known to view those, so it is enough that
        none of them has another link. An object nested in one may be hidden, and must itself be found.
        """
        for object_type, keys_by_id in self._keys.items():
            alike = defaultdict(list)
            for object_id, keys in keys_by_id.items():
                alike[frozenset(keys)].append(object_id)
            are_listed = all((object_type, object_id) in listed for object_id in keys_by_id)
            joint, expected = ("AND", 0) if are_listed else ("NOT", len(keys_by_id))
            groups = [
                {"id": {"in_list": ids}, joint: self._any_unseen(object_type, keys)} for keys, ids in alike.items()
            ]
            yield ListQuery.of(table().listing(object_type), any_of(groups)), expected
        if names := sorted(self._custom_fields):
            as_stored = {"name": {"in_list": names}, "NOT": {"type": {"in_list": _REWRITTEN_BY_REST}}}
            yield ListQuery("custom_field_list", "CustomFieldFilter", as_stored), len(names)

    def _any_unseen(self, object_type: str, keys: frozenset[str]) -> Condition:
        return any_of([{key: other} for key in sorted(keys) for other in _other_than(self._seen[object_type, key])])


def _other_than(ids: set[int]) -> list[Condition]:
    """As ranges, because "not one of these" on a list means that none of its objects is."""
    if not ids:
        return [EXISTS]
    gaps = [(low + 1, high - 1) for low, high in pairwise([0, *sorted(ids)]) if high - low > 1]
    return [*({"id": {"range": {"start": low, "end": high}}} for low, high in gaps), {"id": {"gt": max(ids)}}]


def _may_be_rewritten(value: Any) -> bool:
    if isinstance(value, list):
        return not value or any(map(_may_be_rewritten, value))
    if not isinstance(value, str):
        return type(value) is int
    try:
        day = datetime.fromisoformat(value).date()
    except ValueError:
        return False
    if not value.startswith(day.isoformat()):
        raise NeedsRest("a date that REST would spell another way")
    return True
