"""When a scheduled question is posted, and how people say that."""

import calendar
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel

from orchestration.errors import Refused
from orchestration.text.wording import listed

LAST_DAY = 31
_WORKDAYS, _WEEKEND = [0, 1, 2, 3, 4], [5, 6]
_USUAL_HOURS = {"": 9, "morning": 9, "afternoon": 14, "evening": 18, "night": 22}
_FORMS = "Say “every day”, “every weekday at 8:30”, “every Monday at 9”, “every month on the 1st” or “every 6 hours”."

_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?\b"
_THROUGH = r"-|–|to\b|through\b"
_DAYS = rf"{_DAY}(?:\s*(?:,\s*and\b|,|and\b|&|/|{_THROUGH})\s*{_DAY})*"
_CLOCK = r"(?:noon|midday|midnight|(\d\d?)(?:[:.h]?(\d\d))?(?:\s*([ap])\.?m\b\.?|\s*o['’]?clock)?)(?![\w/-]|[.:]\d)"
_NTH = r"(?:\d\d?(?:st|nd|rd|th)|first|last)\b(?:\s+day\b)?"
_PART = r"(?P<part>morning|afternoon|evening|night)s?\b"
_EVERY = r"(?:every|each)\s+"
# The pieces of a schedule, which come in any order.
_PIECES = [
    re.compile(rf"[\s,]*(?:{pattern})", re.IGNORECASE)
    for pattern in (
        rf"(?P<odd>{_EVERY}(?:(?:other|second|third|first|last|\d+(?:st|nd|rd|th)?|two|three|four|six)\s+)"
        rf"(?:{_DAY}|(?:day|week|month)s?\b(?!\s+of\b))|{_EVERY}(?:year|quarter|fortnight)\b)",
        rf"(?P<often>{_EVERY}(?:\w+\s*)?(?:second|sec|minute|min)s?\b)",
        rf"{_EVERY}(?P<hours>\d*)\s*(?:hours?|h)\b",
        rf"(?:{_EVERY}|on\s+the\s+)(?P<nth>{_NTH})\s+of\s+(?:the|every|each)\s+(?P<unit>month)\b",
        rf"(?:{_EVERY}|on\s+)(?P<days>{_DAYS}|(?:week|work|working\s|business\s)days?\b|weekends?\b)",
        rf"{_EVERY}(?P<unit>day|week|month)\b",
        r"(?P<unit>hourly|daily|weekly|monthly)\b(?=[\s,:]+(?:at|on|post|send)\b|\W*$)",
        rf"(?:{_EVERY}|in\s+the\s+|at\s+)?{_PART}",
        rf"on\s+the\s+(?P<nth>{_NTH})",
        rf"(?:at\s+|@\s*|(?=\d\d?(?::\d\d|\s*[ap]m\b)))(?P<clocks>{_CLOCK}(?:\s*(?:and|&)\s*(?:at\s+)?{_CLOCK})*)",
        r"\(?(?P<zone>utc|gmt|(?:africa|america|asia|atlantic|australia|europe|indian|pacific)/[\w/-]+|"
        r"(?:[cew]es?t|[ecmp][sd]?t|bst|ist|jst|ae[sd]t))\b\)?",
    )
]
_REPEATS = re.compile(r"\b(every|each|hourly|daily|weekly|monthly)\b", re.IGNORECASE)


class Schedule(BaseModel):
    """Times on the wall clock of a zone: on some weekdays, on one day of the month, or else on every day."""

    times: list[time]
    weekdays: list[int] = []  # Monday is 0
    month_day: int | None = None  # a shorter month uses its last day
    zone: str

    def after(self, moment: datetime) -> datetime:
        return next(due for due in self._around(moment, 1) if due > moment)

    def before(self, moment: datetime) -> datetime:
        return next(due for due in self._around(moment, -1) if due < moment)

    def _around(self, moment: datetime, direction: int) -> Iterator[datetime]:
        """In UTC, where a time that the clocks skip falls an hour later, and one that they repeat falls once."""
        zone = ZoneInfo(self.zone)
        for days in count(step=direction):
            day = moment.astimezone(zone).date() + timedelta(days=days)
            if self._falls_on(day):
                moments = {datetime.combine(day, each, zone).astimezone(UTC) for each in self.times}
                yield from sorted(moments, reverse=direction < 0)

    def _falls_on(self, day: date) -> bool:
        if self.month_day:
            return day.day == min(self.month_day, calendar.monthrange(day.year, day.month)[1])
        return not self.weekdays or day.weekday() in self.weekdays

    @property
    def text(self) -> str:
        """`every Monday at 09:00 (Europe/Paris)`."""
        days = listed(calendar.day_name[each] for each in self.weekdays) or "day"
        if self.weekdays == _WORKDAYS:
            days = "weekday"
        if self.month_day:
            days = "month on its last day" if self.month_day == LAST_DAY else f"month on day {self.month_day}"
        if len(self.times) == 24:
            return "every hour" if days == "day" else f"every hour of every {days} ({self.zone})"
        return f"every {days} at {listed((f'{each:%H:%M}' for each in self.times), most=12)} ({self.zone})"


class Timing(BaseModel):
    """The pieces of a schedule, as they were typed."""

    pieces: dict[str, str]

    def schedule(self, usual_zone: str) -> Schedule:
        """Raises `Refused` if the pieces do not make one."""
        said = self.pieces
        unit = said.get("unit", "").removesuffix("ly")
        if "often" in said:
            raise Refused("I post at most every hour. To hear of each change within a minute, start with “watch”.")
        is_monthly = unit == "month" or "nth" in said
        if "odd" in said or "twice" in said or (is_monthly and ("days" in said or unit in ("day", "dai", "week"))):
            raise Refused(f"I can't keep that schedule. {_FORMS}")
        hours = "1" if unit == "hour" or said.get("hours") == "" else said.get("hours")
        if hours and "clocks" in said:
            raise Refused(f"Give either hours between posts or times of day. {_FORMS}")
        return Schedule(
            times=_every(int(hours)) if hours else _times(said.get("clocks", ""), said.get("part", "")),
            weekdays=_weekdays(said.get("days", "monday" if unit == "week" else "")),
            month_day=_month_day(said.get("nth", "first")) if is_monthly else None,
            zone=_zone(said["zone"]) if "zone" in said else usual_zone,
        )


def timing_in(text: str) -> tuple[Timing, str] | None:
    """The schedule that `text` starts with, and the rest of it."""
    pieces: dict[str, str] = {}
    position = 0
    while found := next(filter(None, (piece.match(text, position) for piece in _PIECES)), None):
        for name, value in found.groupdict().items():
            if value is not None:
                pieces["twice" if name in pieces else name] = value.lower()
        position = found.end()
    return (Timing(pieces=pieces), text[position:]) if _REPEATS.search(text[:position]) else None


def _every(hours: int) -> list[time]:
    if not hours or 24 % hours:
        raise Refused("I can post every 1, 2, 3, 4, 6, 8, 12 or 24 hours, so that each day has the same times.")
    return [time(hour) for hour in range(0, 24, hours)]


def _times(clocks: str, part: str) -> list[time]:
    return sorted({_time(clock, part) for clock in re.finditer(_CLOCK, clocks)}) or [time(_USUAL_HOURS[part])]


def _time(clock: re.Match[str], part: str) -> time:
    if clock[1] is None:
        return time(0 if clock[0] == "midnight" else 12)
    hour, minute, half = int(clock[1]), int(clock[2] or 0), clock[3]
    if hour > (12 if half else 23) or minute > 59:
        raise Refused(f"“{clock[0]}” is no time of day. Write it as 9, 9:30, 17:00 or 5 pm.")
    is_late = part in ("afternoon", "evening") or (part == "night" and 6 <= hour < 12)
    if half or is_late:
        hour = hour % 12 + (0 if half == "a" else 12)
    return time(0 if part == "night" and hour == 12 and not half else hour, minute)


def _weekdays(typed: str) -> list[int]:
    if typed.startswith("weekend"):
        return _WEEKEND
    if typed and not re.match(_DAY, typed):
        return _WORKDAYS
    days: list[int] = []
    for through, name in re.findall(rf"({_THROUGH})?\s*({_DAY})", typed):
        day = [each.lower() for each in calendar.day_abbr].index(name[:3])
        while through and days[-1] != day:
            days.append((days[-1] + 1) % 7)
        days.append(day)
    return sorted(set(days))


def _month_day(nth: str) -> int:
    digits = re.sub(r"\D", "", nth)
    day = int(digits) if digits else {"first": 1, "last": LAST_DAY}[nth.split()[0]]
    if not 1 <= day <= LAST_DAY:
        raise Refused(f"No month has a day {day}.")
    return day


def _zone(typed: str) -> str:
    if typed in ("utc", "gmt"):
        return "UTC"
    if "/" not in typed or typed not in _zones():
        raise Refused(
            f"I can't tell which time zone “{typed.upper()}” is. Leave it out to use your own, "
            "or give its name, such as Europe/Paris or UTC."
        )
    return _zones()[typed]


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
