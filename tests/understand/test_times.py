from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from orchestration.understand.words.times import Period, periods_of

CHICAGO = ZoneInfo("America/Chicago")
FRIDAY = datetime(2026, 12, 25, 3, 30, 45, tzinfo=CHICAGO)


def period(start, end, zone=CHICAGO):
    return Period(*(text and datetime.fromisoformat(text).replace(tzinfo=zone) for text in (start, end)))


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("today", "2026-12-25", "2026-12-26"),
        ("yesterday", "2026-12-24", "2026-12-25"),
        ("overnight", "2026-12-24 18:00", "2026-12-25 08:00"),
        ("yesterday evening", "2026-12-24 18:00", "2026-12-25"),
        ("since monday", "2026-12-21", None),
        ("last friday", "2026-12-18", "2026-12-19"),
        ("since 03:00", "2026-12-25 03:00", None),
        ("since 04:00", "2026-12-24 04:00", None),
        ("since 12am", "2026-12-25", None),
        ("since noon", "2026-12-24 12:00", None),
        ("in last 24 hours", "2026-12-24 03:30", None),
        ("last 90 mins", "2026-12-25 02:00", None),
        ("past two weeks", "2026-12-11 03:30", None),
        ("3 days ago", "2026-12-22", "2026-12-23"),
        ("more than a week ago", None, "2026-12-18 03:30"),
        ("last week", "2026-12-14", "2026-12-21"),
        ("last month", "2026-11-01", "2026-12-01"),
        ("last quarter", "2026-07-01", "2026-10-01"),
        ("in december", "2026-12-01", "2027-01-01"),
        ("since 30 dec", "2025-12-30", None),
        ("on 2026 02 28", "2026-02-28", "2026-03-01"),
        ("between 1 dec 2026 and 3 dec 2026", "2026-12-01", "2026-12-04"),
        ("before 2026", None, "2026-01-01"),
        ("tomorrow", "2026-12-26", "2026-12-27"),
        ("in next 90 days", "2026-12-25 03:30", "2027-03-25 03:30"),
        ("next week", "2026-12-28", "2027-01-04"),
        ("next month", "2027-01-01", "2027-02-01"),
        ("next quarter", "2027-01-01", "2027-04-01"),
        ("next year", "2027-01-01", "2028-01-01"),
        ("q1 2027", "2027-01-01", "2027-04-01"),
        ("in h2 2027", "2027-07-01", "2028-01-01"),
        ("after 2027", "2028-01-01", None),
        ("by end of month", None, "2027-01-01"),
        ("on 29 feb 2028", "2028-02-29", "2028-03-01"),
    ],
)
def test_words_give_their_period(words, start, end):
    assert periods_of(words, FRIDAY, rolling=False) == [period(start, end)]


@pytest.mark.parametrize(
    ("words", "last", "coming"),
    [
        ("in march", ("2026-03-01", "2026-04-01"), ("2027-03-01", "2027-04-01")),
        ("on monday", ("2026-12-21", "2026-12-22"), ("2026-12-28", "2026-12-29")),
    ],
)
def test_a_name_that_recurs_gives_the_last_one_and_the_next(words, last, coming):
    assert periods_of(words, FRIDAY, rolling=False) == [period(*last), period(*coming)]


@pytest.mark.parametrize(("words", "start"), [("last week", "2026-12-18 03:30"), ("last month", "2026-11-25 03:30")])
def test_a_rolling_week_or_month_runs_until_now(words, start):
    assert periods_of(words, FRIDAY, rolling=True) == [period(start, None)]


@pytest.mark.parametrize(
    "words",
    ["on 30 feb", "since 25:00", "since 13pm", "since 3", "last days", "last 0 days", "last 9999 years", "2027", "may"],
)
def test_an_impossible_or_doubtful_time_is_no_period(words):
    assert periods_of(words, FRIDAY, rolling=False) == []


@pytest.mark.parametrize(
    ("zone", "start"), [("America/Chicago", "2026-12-24 06:00"), ("Asia/Kolkata", "2026-12-24 18:30")]
)
def test_today_is_the_askers_own(zone, start):
    now = datetime(2026, 12, 25, 2, 0, tzinfo=UTC).astimezone(ZoneInfo(zone))
    [today] = periods_of("today", now, rolling=False)

    assert today.start == datetime.fromisoformat(start).replace(tzinfo=UTC)


def test_the_day_on_which_the_clocks_go_back_has_25_hours():
    [day] = periods_of("yesterday", datetime(2026, 11, 2, 9, 0, tzinfo=CHICAGO), rolling=False)

    assert day.end.astimezone(UTC) - day.start.astimezone(UTC) == timedelta(hours=25)


def test_hours_are_elapsed_time_when_the_clocks_go_forward():
    now = datetime(2026, 3, 8, 3, 30, tzinfo=CHICAGO)
    [recent] = periods_of("last 2 hours", now, rolling=False)

    assert now.astimezone(UTC) - recent.start.astimezone(UTC) == timedelta(hours=2)


def test_twelve_months_are_a_year():
    assert periods_of("next 12 months", FRIDAY, rolling=False) == [period("2026-12-25 03:30", "2027-12-25 03:30")]
