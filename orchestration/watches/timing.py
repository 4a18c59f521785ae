"""How people say a schedule."""

import calendar
import re
from datetime import datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel

from orchestration.errors import Refused
from orchestration.text.wording import fold, shortened
from orchestration.watches.schedule import LAST_DAY, WORKDAYS, Schedule

_WEEKEND = [5, 6]
_USUAL_HOURS = {"": 9, "morning": 9, "afternoon": 14, "evening": 18, "night": 22}
_DAWN = 6
_HOURS_OF = {
    "": range(24),
    "morning": range(12),
    "afternoon": range(12, 19),
    "evening": range(16, 24),
    "night": [*range(18, 24), *range(_DAWN)],
}
_FORMS = "Say “every day”, “every weekday at 8:30”, “every Monday at 9”, “every month on the 1st” or “every 6 hours”."

_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?\b"
_THROUGH = r"-|–|to\b|through\b"
_AND = r"\s*(?:,\s*and\b|,|and\b|&)\s*"
_DAYS = rf"{_DAY}(?:(?:{_AND}(?:(?:every|on)\s+)?|\s*(?:/|{_THROUGH})\s*){_DAY})*"
_CLOCK = r"(?:noon|midday|midnight|(\d\d?)(?:[:.h]?(\d\d))?(?:\s*([ap])\.?m\b\.?|\s*o['’]?clock|h)?)(?![\w/-]|[.:,]\d)"
# After a comma, a number is a time only if the list goes on: "at 9, 10 racks" has one time.
_CLOCKS = rf"{_CLOCK}(?:(?:,\s+{_CLOCK})*,?\s*(?:and|&)\s*(?:at\s+)?{_CLOCK})*"
_NTH = r"(?:\d\d?(?:st|nd|rd|th)|first|last)\b(?:\s+day\b)?"
_PART = r"(?P<part>morning|afternoon|evening|night)s?\b"
_EVERY = r"(?:every|each|once\s+(?:an?|per))\s+"
_BEFORE_THE_VERB = r"(?=[\s,:]+(?:post|send|remind|show|list|tell)\b|\W*$)"
_REGIONS = "africa|america|asia|atlantic|australia|europe|indian|pacific"
# The pieces of a schedule, which come in any order.
_PIECES = [
    re.compile(rf"[\s,]*(?:{pattern})", re.IGNORECASE)
    for pattern in (
        rf"(?P<odd>{_EVERY}(?:(?:other|second|third|first|last|\d+(?:st|nd|rd|th)?|two|three|four|six)\s+)"
        rf"(?:{_DAY}|(?:day|week|month)s?\b(?!\s+of\b))|{_EVERY}(?:year|quarter|fortnight)\b)",
        rf"(?P<often>{_EVERY}(?:\w+\s*)?(?:second|sec|minute|min)s?\b)",
        rf"{_EVERY}(?P<hours>\d{{0,3}})\s*(?:hours?|h)\b",
        rf"(?:{_EVERY}|on\s+the\s+)(?P<nth>{_NTH})\s+of\s+(?:the|every|each)\s+(?P<unit>month)\b",
        rf"(?:{_EVERY}|on\s+|(?=\w+(?:days|ends)\b))"
        rf"(?P<days>{_DAYS}|(?:week|work|working\s|business\s)days?\b|weekends?\b)",
        rf"{_EVERY}(?P<unit>day|week|month)\b",
        r"(?P<unit>hourly|daily|everyday|weekly|monthly)\b(?=[\s,:]+(?:at|on|post|send)\b|\W*$)",
        rf"(?:{_EVERY}|in\s+the\s+|at\s+)?{_PART}",
        rf"on\s+the\s+(?P<nth>{_NTH})",
        rf"(?:at\s+|@\s*|(?=\d\d?(?::\d\d|\s*[ap]m\b)|\d{{1,4}}{_BEFORE_THE_VERB}))(?P<clocks>{_CLOCKS})",
        rf"\(?(?P<zone>utc|gmt|(?:{_REGIONS})/[\w/-]+|(?:[cew]es?t|[ecmp][sd]?t|bst|ist|jst|ae[sd]t))\b\)?",
        rf"(?!(?:post|send|report|show|list)\b)(?:in\s+)?(?P<zone>\w+(?:\s\w+)?)\s+time\b{_BEFORE_THE_VERB}",
    )
]
_REPEATS = re.compile(r"\b(every|each|once|hourly|daily|everyday|weekly|monthly|\w+days|weekends)\b", re.IGNORECASE)


class Timing(BaseModel):
    """The pieces of a schedule, as they were typed."""

    pieces: dict[str, str]
    unread: str = ""  # words between the pieces and "post"

    def readings(self, usual_zone: str) -> list[Schedule]:
        """Each schedule that the pieces can mean. Raises `Refused` if there is none."""
        said = self.pieces
        unit = {"daily": "day", "everyday": "day"}.get(said.get("unit", ""), said.get("unit", "").removesuffix("ly"))
        if "often" in said:
            raise Refused("I post at most every hour. To hear of each change within a minute, start with “watch”.")
        is_monthly = unit == "month" or "nth" in said
        if "odd" in said or "twice" in said or (is_monthly and ("days" in said or unit in ("day", "week"))):
            raise Refused(f"I can't keep that schedule. {_FORMS}")
        if self.unread:
            raise Refused(f"I couldn't place “{shortened(self.unread, 60)}” in that schedule. {_FORMS}")
        hours = "1" if unit == "hour" or said.get("hours") == "" else said.get("hours")
        clocks, part = said.get("clocks", ""), said.get("part", "")
        if hours and (clocks or part):
            raise Refused(f"Give either hours between posts or times of day. {_FORMS}")
        weekdays = _weekdays(said.get("days", "monday" if unit == "week" else ""))
        month_day = _month_day(said.get("nth", "first")) if is_monthly else None
        zone = _zone(said.get("zone", "my"), usual_zone)
        readings = [
            Schedule(times=times, weekdays=weekdays, month_day=month_day, zone=zone)
            for times in ([_every(int(hours))] if hours else _times(clocks, part))
        ]
        # "Friday at midnight" and "Friday night at 1" may be early on Saturday.
        if weekdays and (part == "night" or "midnight" in clocks) and readings[0].times[-1].hour < _DAWN:
            readings.append(readings[0].model_copy(update={"weekdays": sorted((day + 1) % 7 for day in weekdays)}))
        return readings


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


def _times(clocks: str, part: str) -> list[list[time]]:
    """As on a 24-hour clock, and also with each hour after noon that may be meant so."""
    typed = list(re.finditer(_CLOCK, clocks))
    plain = [_time(clock, part) for clock in typed] or [time(_USUAL_HOURS[part])]
    if any(each.hour not in _HOURS_OF[part] for each in plain):
        raise Refused(f"“{clocks}” is not in the {part}. Write the time alone, as 9:30, 17:00 or 5 pm.")
    if part or any(clock[1] and int(clock[1]) > 12 for clock in typed):
        return [sorted(set(plain))]

    def may_be_late(index: int) -> bool:
        """As in "at 5", "at 8 and 7" or "at 8 and 10 pm". "05:00" and "5 am" leave no doubt."""
        clock, hour = typed[index], plain[index].hour
        if not clock[1] or clock[1].startswith("0") or clock[3] or hour == 12:
            return False
        shares_a_pm = any(later[3] == "p" and hour < int(later[1]) < 12 for later in typed[index + 1 :])
        return hour <= _DAWN or shares_a_pm or any(earlier >= plain[index] for earlier in plain[:index])

    late = [each.replace(hour=each.hour + 12) if typed and may_be_late(i) else each for i, each in enumerate(plain)]
    return [sorted(set(each)) for each in ([plain] if late == plain else [plain, late])]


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
        return WORKDAYS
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


def _zone(typed: str, usual: str) -> str:
    """An abbreviation means different zones in different countries, so only the asker's own is taken."""
    if typed in ("utc", "gmt"):
        return "UTC"
    own = {datetime(2027, month, 1, tzinfo=ZoneInfo(usual)).strftime("%Z").lower() for month in (1, 7)}
    if typed in ("my", "local", *own) or f"{typed[0]}s{typed[1:]}" in own:  # ET is EST or EDT
        return usual
    if zone := _zones().get(fold(typed).replace(" ", "_")):
        return zone
    raise Refused(
        f"I can't tell which time zone “{typed.upper()}” is. Leave it out to use your own, "
        "or give its name, such as Europe/Paris or UTC."
    )


@cache
def _zones() -> dict[str, str]:
    """By their names, and by their cities."""
    names = sorted(name for name in available_timezones() if re.match(rf"({_REGIONS})/", name.lower()))
    return {key.lower(): name for name in names for key in (name, name.rpartition("/")[2])}
