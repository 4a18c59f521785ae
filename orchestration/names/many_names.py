"""A filter for many names or codes at once, in the form that costs NetBox least."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from os.path import commonprefix

from orchestration.netbox.client.guards import LONGEST_VALUE
from orchestration.netbox.schema.types import ObjectType, Params

_A_FEW = 8
_LONGEST_IN_A_PATTERN = LONGEST_VALUE // 2 - 4  # even if each character needs escaping
_SPECIAL = re.compile(r"[\\^$.|?*+()\[\]{}]")


def caseless(object_type: ObjectType, field: str, texts: Sequence[str], *, as_start: bool = False) -> Params:
    """Selects the objects whose `field` is one of `texts`, or starts with one, in any case.

    No index serves such a filter, so PostgreSQL tries each value on each row. A pattern tries dozens in one step.
    """
    lookups = object_type.filters[field].lookups
    are_plain = all(text.isascii() and len(text) <= _LONGEST_IN_A_PATTERN for text in texts)
    takes_patterns = "iregex" in lookups and not (field.startswith("cf_") or object_type.plugin)
    if len(texts) > _A_FEW and are_plain and takes_patterns:
        return {f"{field}__iregex": [*_patterns(frozenset(texts), "" if as_start else "$")]}
    lookup = "isw" if as_start else "ie"
    return {f"{field}__{lookup}" if as_start or lookup in lookups else field: list(texts)}


@lru_cache(maxsize=16)  # one list is sought in many places
def _patterns(texts: frozenset[str], end: str) -> list[str]:
    groups: list[list[str]] = []
    for text in sorted({text.lower() for text in texts}):
        if groups and len(f"^{_branches([*groups[-1], text])}{end}") <= LONGEST_VALUE:
            groups[-1].append(text)
        else:
            groups.append([text])
    return [f"^{_branches(group)}{end}" for group in groups]


def _branches(texts: Sequence[str]) -> str:
    """`sw(0(1|2)|10)` for sw01, sw02 and sw10. The texts are sorted and distinct."""
    shared = commonprefix(texts)  # noqa: RUF071 (they are no paths)
    start = _SPECIAL.sub(r"\\\g<0>", shared)
    if len(texts) == 1:
        return start
    rests = groupby((text[len(shared) :] for text in texts), key=lambda rest: rest[:1])
    return f"{start}({'|'.join(_branches(list(alike)) for _, alike in rests)})"
