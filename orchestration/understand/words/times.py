"""Periods in words, past and future, in the asker's time zone."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from orchestration.understand.words.amounts import NUMBER_WORDS

_WEEKDAYS = [name.lower() for name in calendar.day_name]
_MONTHS = {
    word: number
    for number, name in enumerate(map(str.lower, calendar.month_name))
    for word in (name, name[:3], "sept" if number == 9 else name)
    if number
}
_HOURS = {
    **dict.fromkeys(["min", "minute"], 1 / 60),
    **dict.fromkeys(["h", "hr", "hour"], 1),
    **dict.fromkeys(["d", "day"], 24),
    **dict.fromkeys(["wk", "week"], 168),
    "fortnight": 336,
    "month": 720,
    "quarter": 2160,
    "year": 8760,
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_OFFSETS = {"last": -1, "previous": -1, "this": 0, "next": 1}
# In hours from the midnight that began today.
_PARTS_OF_A_DAY = {
    "today": (0, 24),
    "yesterday": (-24, 0),
    "tomorrow": (24, 48),
    "overnight": (-6, 8),
    "last night": (-6, 8),
    "this morning": (0, 12),
    "this afternoon": (12, 18),
    "this evening": (18, 24),
    "yesterday morning": (-24, -12),
    "yesterday afternoon": (-12, -6),
    "yesterday evening": (-6, 0),
}
_WITHIN = ("in", "on", "over", "during", "within", "for", "at")
_LENGTH = re.compile(r"(?:(\d{1,4}) ?|([a-z]+) )?([a-z]+?)s?")
_YEAR = r"(?:19|20|21)\d\d"
_DAY = re.compile(rf"(?:(\d\d?)(?:st|nd|rd|th)? (?:of )?)?([a-z]+)(?: (\d\d?)(?:st|nd|rd|th)?)?(?: (?:, )?({_YEAR}))?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))? ?(am|pm)?")


@dataclass(frozen=True)
class Period:
    start: datetime | None
    end: datetime | None  # the first moment after it


def periods_of(words: str, now: datetime, *, rolling: bool) -> list[Period]:
    """What these words mean as a whole. "In March" gives the last one, then the next.

    `rolling` says whether a bare "last week" is the past seven days, or the calendar's.
    """
    now = now.replace(second=0, microsecond=0)
    words = words.replace("couple of ", "2 ")
    first, _, rest = words.partition(" ")
    if first in ("within", "in") and rest[:1].isdigit() and (length := _length(rest)):
        return [Period(_moved(now, length, -1), None), Period(now, _moved(now, length, 1))]
    if span := _from_now(words, now, rolling):
        return [span]
    if between := re.fullmatch(r"(?:between|from) (.+) (?:and|to|until) (.+)", words):
        opening, year = between[1], re.search(rf" {_YEAR}$", between[2])
        if year and not re.search(r"\d{4}", opening):  # "between March and June 2028"
            opening += year[0]
        pairs = zip(_named(opening, now), _named(between[2], now), strict=False)
        return [Period(start, end) for (start, _), (_, end) in pairs if start < end]
    if ago := re.fullmatch(r"(since|more than|over) (.+) ago", words):
        if not (length := _length(ago[2])):
            return []
        then = _moved(now, length, -1)
        return [Period(then, None) if first == "since" else Period(None, then)]
    named = _named(rest, now)
    match first:
        case "since":
            return [Period(start, None) for start, _ in named[:1]]
        case "after":
            return [Period(end, None) for _, end in named]
        case "before":
            return [Period(None, start) for start, _ in named]
        case "by":
            return [Period(None, end) for _, end in named if rest.startswith("end of")]
    named = named if first in _WITHIN else [] if re.fullmatch(rf"{_YEAR}|[a-z]{{3}}", words) else _named(words, now)
    return [Period(start, end) for start, end in named if start < end]


def _from_now(words: str, now: datetime, rolling: bool) -> Period | None:
    found = re.fullmatch(rf"(?:({'|'.join(_WITHIN)}|from) )?(?:(last|past|previous|next|coming) )?(.+)", words)
    if not found or not (length := _length(found[3])):
        return None
    preposition, direction, counted = found[1], found[2], found[3].removesuffix("s") not in _HOURS
    if direction is None:
        return Period(_moved(now, length, -1), None) if counted and not preposition else None
    is_the_calendars = direction in _OFFSETS and found[3] in (*_MONTHS_IN, "week") and not preposition
    if is_the_calendars and not (rolling and words in ("last week", "last month")):
        return None
    if not counted and found[3].endswith("s"):  # "the last days"
        return None
    return (
        Period(now, _moved(now, length, 1))
        if direction in ("next", "coming")
        else Period(_moved(now, length, -1), None)
    )


def _length(words: str) -> tuple[int, str] | None:
    """How many of which unit."""
    if not (found := _LENGTH.fullmatch(words)) or found[3] not in _HOURS:
        return None
    count = int(found[1]) if found[1] else {"a": 1, "an": 1, None: 1}.get(found[2]) or NUMBER_WORDS.get(found[2], 0)
    return (count, found[3]) if 0 < count * _HOURS[found[3]] <= 100 * _HOURS["year"] else None


def _moved(now: datetime, length: tuple[int, str], sign: int) -> datetime:
    """Hours are elapsed time, whatever the clocks did. Days go by the clock, and several months by the calendar."""
    count, unit = length
    if unit in _MONTHS_IN and length != (1, "month"):  # "the past month" is offered as 30 days
        first, _ = _months(now.year, now.month + sign * count * _MONTHS_IN[unit], 1)
        return now.replace(first.year, first.month, min(now.day, calendar.monthrange(first.year, first.month)[1]))
    step = sign * timedelta(hours=count * _HOURS[unit])
    return (now.astimezone(UTC) + step).astimezone(now.tzinfo) if _HOURS[unit] < 24 else now + step


def _named(words: str, now: datetime) -> list[tuple[datetime, datetime]]:
    """The start and end of a time that has a name. A moment, such as 03:00, starts and ends at once."""
    midnight = datetime.combine(now.date(), time(), now.tzinfo)
    if words.startswith("end of "):
        rest = words.removeprefix("end of ")
        return [(end, end) for _, end in _named(rest, now) or _named(f"this {rest}", now)]
    if words in _PARTS_OF_A_DAY:
        start, end = (midnight + timedelta(hours=hours) for hours in _PARTS_OF_A_DAY[words])
        return [(start, end)]
    if (clock := _clock(words)) is not None:
        moment = midnight + clock if midnight + clock <= now else midnight + clock - timedelta(days=1)
        return [(moment, moment)]
    with suppress(ValueError):  # such as 30 February
        spans = _days(words, now.date())
        return [(datetime.combine(a, time(), now.tzinfo), datetime.combine(b, time(), now.tzinfo)) for a, b in spans]
    return []


def _clock(words: str) -> timedelta | None:
    found = _CLOCK.fullmatch({"midnight": "0:00", "noon": "12:00"}.get(words, words))
    if not found or not (found[2] or found[3]):
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if hour > (12 if found[3] else 23) or minute > 59:
        return None
    return timedelta(hours=hour % 12 + (12 if found[3] == "pm" else 0) if found[3] else hour, minutes=minute)


def _days(words: str, today: date) -> list[tuple[date, date]]:
    which, _, unit = words.partition(" ")
    if which in _OFFSETS and unit == "week":
        monday = today + timedelta(days=7 * _OFFSETS[which] - today.weekday())
        return [(monday, monday + timedelta(days=7))]
    if which in _OFFSETS and (size := _MONTHS_IN.get(unit)):
        return [_months(today.year, today.month - (today.month - 1) % size + _OFFSETS[which] * size, size)]
    if (weekday := words.removeprefix("last ")) in _WEEKDAYS:
        back = (today.weekday() - _WEEKDAYS.index(weekday)) % 7
        last = today - timedelta(days=back or (0 if weekday == words else 7))
        return [_one_day(last), *([_one_day(last + timedelta(days=7))] if weekday == words else [])]
    if words in ("weekend", "last weekend"):
        saturday = today - timedelta(days=(today.weekday() - 5) % 7)
        saturday -= timedelta(days=7 if words != "weekend" and today.weekday() >= 5 else 0)
        return [(saturday, saturday + timedelta(days=2))]
    if ago := re.fullmatch(r"(\d{1,3}) days ago", words):
        return [_one_day(today - timedelta(days=int(ago[1])))]
    if re.fullmatch(rf"{_YEAR} \d\d \d\d", words):
        return [_one_day(date.fromisoformat(words.replace(" ", "-")))]
    if re.fullmatch(_YEAR, words):
        return [_months(int(words), 1, 12)]
    if part := re.fullmatch(rf"(q[1-4]|h[12])(?: (?:of )?({_YEAR}))", words):
        size = 3 if part[1][0] == "q" else 6
        return [_months(int(part[2]), (int(part[1][1]) - 1) * size + 1, size)]
    written = _DAY.fullmatch(words)
    if not written or written[2] not in _MONTHS or (written[1] and written[3]):
        return []
    month, day = _MONTHS[written[2]], int(written[1] or written[3] or 0)
    years = [int(written[4])] if written[4] else [today.year - 1, today.year, today.year + 1]
    found = [_one_day(date(year, month, day)) if day else _months(year, month, 1) for year in years]
    begun, not_over = [each for each in found if each[0] <= today], [each for each in found if each[1] > today]
    return list(dict.fromkeys([*begun[-1:], *not_over[:1]]))


def _one_day(day: date) -> tuple[date, date]:
    return day, day + timedelta(days=1)


def _months(year: int, first: int, count: int) -> tuple[date, date]:
    """`first` may lie outside 1 to 12, and then counts on from `year`."""
    start, end = (date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1) for month in (first, first + count))
    return start, end
