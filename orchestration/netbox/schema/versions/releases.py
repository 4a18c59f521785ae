"""The release in which NetBox changed each thing that its schema does not show."""

import re

from orchestration.errors import NetBoxError

Release = tuple[int, ...]

OLDEST = (4, 0)
DISK_IN_MEGABYTES = (4, 1)
SCOPES = (4, 2)
EMPTY_CUSTOM_FIELDS_FOUND = (4, 3, 7)
SCOPE_KEPT_IN_ADD_FORMS = (4, 5, 2)
UNSET_CUSTOM_FIELDS_NEGATED = (4, 6, 8)
NEWEST_SHAPES = (4, 7)


def release(version: str) -> Release:
    """(4, 7, 3) for "4.7.3-Docker"; empty for an unknown version."""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def may_be_before(version: str, change: Release) -> bool:
    """For a way round that is also right on newer releases, and so suits an unknown one."""
    return release(version) < change


def is_before(version: str, change: Release) -> bool:
    return () < release(version) < change


def have_one_schema(version: str, other: str) -> bool:
    return release(version)[:2] == release(other)[:2]


def check_supported(version: str) -> None:
    if is_before(version, OLDEST):
        raise NetBoxError("This NetBox is older than I can read. Upgrade it to 4.0 or later.")
