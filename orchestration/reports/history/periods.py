"""The period that a question about the past covers, and times in the asker's zone."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from orchestration.errors import Refused
from orchestration.netbox.schema.types import Params
from orchestration.reports.kit.spec import Args


class PeriodArgs(Args):
    since: datetime | None = None
    until: datetime | None = None
    user: str | None = None


@dataclass(frozen=True)
class Period:
    now: datetime
    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def of(cls, args: PeriodArgs, now: datetime) -> "Period":
        """A time without a zone is in the asker's."""
        since, until = (one and one.replace(tzinfo=one.tzinfo or now.tzinfo) for one in (args.since, args.until))
        if since and until and since > until:
            raise Refused("That period ends before it starts. Give the earlier time first.")
        return cls(now, since, until)

    def params(self, field: str) -> Params:
        limits = {f"{field}_after": self.since, f"{field}_before": self.until}
        return {name: [moment.astimezone(UTC).isoformat()] for name, moment in limits.items() if moment}

    def stamp(self, moment: datetime | str) -> str:
        """`Tue 3 Mar 14:05 CET`, with the year unless it is this one."""
        local = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(self.now.tzinfo)
        return f"{self._day(local)} {local:%H:%M %Z}"

    def _day(self, local: datetime) -> str:
        year = "" if local.year == self.now.year else f" {local.year}"
        return f"{local:%a} {local.day} {local:%b}{year}"

    @property
    def text(self) -> str:
        if self.since and self.until:
            start, end = (one.astimezone(self.now.tzinfo) for one in (self.since, self.until))
            if start.time() == time.min and end - start == timedelta(days=1):
                return f"on {self._day(start)} ({start:%Z})"
            return f"from {self.stamp(self.since)} to {self.stamp(self.until)}"
        if self.since:
            return f"since {self.stamp(self.since)}"
        return f"before {self.stamp(self.until)}" if self.until else ""
