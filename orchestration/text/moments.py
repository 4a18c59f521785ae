"""Points in time, as NetBox writes them and as people read them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC)


def moment_in(value: object) -> datetime | None:
    """The moment that an ISO date and time names, in UTC unless it has an offset. None for any other value."""
    if not isinstance(value, str) or not _DATE_AND_TIME.match(value):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_moment(moment: datetime) -> str:
    """`2030-01-31 18:00 UTC+01:00`."""
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"
