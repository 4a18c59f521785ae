"""What the bot never reads of an object that is nested in another: all it needs there is a name and a link.

Each such field costs a GraphQL query time, so they are left out. They are taken out of REST's rows too, so that no code
comes to rely on them. A fact such as a rack's description is read from the rack itself.
"""

from typing import Any

from orchestration.netbox.schema.types import Object

_UNREAD = frozenset(
    "_depth _occupied color description display_url dns_name family nat_inside nat_outside slug".split()
)


def is_unread(name: str) -> bool:
    return name in _UNREAD or name.endswith("_count")  # which REST gives as 0 there, whatever the number


def trim_nested(item: Object) -> None:
    """In place."""
    for value in item.values():
        for nested in value if isinstance(value, list) else [value]:
            if _is_an_object(nested):
                for name in [name for name in nested if is_unread(name)]:
                    del nested[name]
                trim_nested(nested)


def _is_an_object(value: Any) -> bool:
    return isinstance(value, dict) and "url" in value and "display" in value and "id" in value
