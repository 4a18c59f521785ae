"""The period that a question about the past covers, and times in the asker's zone."""

from dataclasses import dataclass
from datetime import UTC, datetime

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
        year = "" if local.year == self.now.year else f" {local.year}"
        return f"{local:%a} {local.day} {local:%b}{year} {local:%H:%M %Z}"

    @property
    def text(self) -> str:
        if self.since and self.until:
            return f"from {self.stamp(self.since)} to {self.stamp(self.until)}"
        if self.since:
            return f"since {self.stamp(self.since)}"
        return f"before {self.stamp(self.until)}" if self.until else ""
