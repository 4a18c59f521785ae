"""Periods in words, in the asker's time zone."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from pydantic import JsonValue

Period = tuple[datetime | None, datetime | None]

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], start=1
    )
}
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_MONTHS = [name.lower() for name in calendar.month_name]
_HOURS = {"min": 1 / 60, "minute": 1 / 60, "h": 1, "hr": 1, "hour": 1, "d": 24, "day": 24, "w": 168, "week": 168}
_HOURS |= {"fortnight": 336, "month": 720, "year": 8760}
_ROLLING = re.compile(
    r"(?:(?:in|over|during|within|for|from) )?(the )?(last|past|previous) (\d{1,4}|[a-z]+ )? ?([a-z]+?)s?"
)
_AGO = re.compile(r"since (\d{1,4}|[a-z]+) ([a-z]+?)s? ago")
_BARE = re.compile(r"(\d{1,4}) ?(hour|h|day|d|week)s?")
_LONGEST = 6


def period_at(keys: Sequence[str], now: datetime) -> tuple[int, Period] | None:
    """The longest period that these words begin with, and how many of them it takes."""
    for length in range(min(_LONGEST, len(keys)), 0, -1):
        if period := _period(" ".join(keys[:length]), now):
            return length, period
    return None


def as_arguments(period: Period) -> dict[str, JsonValue]:
    return {
        name: moment.isoformat() if moment else None for name, moment in zip(("since", "until"), period, strict=True)
    }


def _period(text: str, now: datetime) -> Period | None:
    rolling = _ROLLING.fullmatch(text)
    # A bare "last week" is the calendar's; "the last week" and "past week" run up to now.
    if rolling and (rolling[1] or rolling[3] or rolling[2] == "past" or rolling[4] == "hour"):
        return _back(now, (rolling[3] or "1").strip(), rolling[4])
    if (bare := _BARE.fullmatch(text)) and (period := _back(now, bare[1], bare[2])):
        return period
    if ago := _AGO.fullmatch(text):
        return _back(now, ago[1], ago[2])
    first, _, rest = text.partition(" ")
    if first == "since" and (named := _named(rest, now)):
        return named[0], None
    return _named(rest if first in ("on", "in", "during") else text, now)


def _back(now: datetime, amount: str, unit: str) -> Period | None:
    count = int(amount) if amount.isdecimal() else NUMBER_WORDS.get(amount)
    if not count or unit not in _HOURS or count * _HOURS[unit] > 100 * _HOURS["year"]:
        return None
    return now.replace(second=0, microsecond=0) - timedelta(hours=count * _HOURS[unit]), None


def _named(text: str, now: datetime) -> Period | None:
    today = now.date()
    monday, month = today - timedelta(days=today.weekday()), today.replace(day=1)
    days: dict[str, tuple[date, date | None]] = {
        "today": (today, None),
        "yesterday": (today - timedelta(days=1), today),
        "this week": (monday, None),
        "last week": (monday - timedelta(days=7), monday),
        "this month": (month, None),
        "last month": ((month - timedelta(days=1)).replace(day=1), month),
        "this year": (date(today.year, 1, 1), date(today.year + 1, 1, 1)),
        "next year": (date(today.year + 1, 1, 1), date(today.year + 2, 1, 1)),
    }
    if day := _day(text, today):
        days[text] = (day, day + timedelta(days=1))
    if text not in days:
        return None
    start, end = days[text]
    return datetime.combine(start, time(), now.tzinfo), datetime.combine(end, time(), now.tzinfo) if end else None


def _day(text: str, today: date) -> date | None:
    if (weekday := text.removeprefix("last ")) in _WEEKDAYS:
        back = (today.weekday() - _WEEKDAYS.index(weekday)) % 7
        return today - timedelta(days=back or 7 * (weekday != text))
    try:
        if re.fullmatch(r"[12]\d{3} \d\d \d\d", text):
            return date.fromisoformat(text.replace(" ", "-"))
        written = re.fullmatch(
            r"(?:(\d\d?)(?:st|nd|rd|th)? )?([a-z]{3,9})(?: (\d\d?)(?:st|nd|rd|th)?)?(?: ([12]\d{3}))?", text
        )
        months = [number for number, name in enumerate(_MONTHS) if written and name.startswith(written[2])]
        if written and months and bool(written[1]) != bool(written[3]):
            day = date(int(written[4] or today.year), months[0], int(written[1] or written[3]))
            return day if written[4] or day <= today else day.replace(year=day.year - 1)
    except ValueError:
        return None
    return None
