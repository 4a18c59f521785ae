"""When a scheduled question is posted."""

import calendar
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from orchestration.text.wording import listed

LAST_DAY = 31
WORKDAYS = [0, 1, 2, 3, 4]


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
        if self.weekdays == WORKDAYS:
            days = "weekday"
        if self.month_day:
            days = "month on its last day" if self.month_day == LAST_DAY else f"month on day {self.month_day}"
        if len(self.times) == 24:
            return "every hour" if days == "day" else f"every hour of every {days} ({self.zone})"
        return f"every {days} at {listed((f'{each:%H:%M}' for each in self.times), most=12)} ({self.zone})"
