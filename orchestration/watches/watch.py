"""A watch as the store keeps it. A new field needs a default, so that stored watches still open."""

import hashlib
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from orchestration.reply import Reply
from orchestration.reports.kit.runs import Run
from orchestration.steps import Plan
from orchestration.text.wording import capitalised
from orchestration.watches.dates import Anchor, moved
from orchestration.watches.log_cursor import Cursor
from orchestration.watches.results import Snapshot
from orchestration.watches.schedule import Schedule

_ANY_MOMENT = datetime.fromisoformat("2000-06-15T12:00Z")


class Terms(BaseModel):
    """What a person agrees to with Start watching. The modes:

    changes   each new entry of the change log that the plan's report would list
    result    how the plan's answer differs from the last time
    schedule  the plan's answer, at set times
    """

    mode: Literal["changes", "result", "schedule"]
    title: str  # the question
    plan: Plan
    zone: str
    anchors: list[Anchor] = []
    choices: dict[str, str] = {}  # what the person told a report that asked back
    schedule: Schedule | None = None

    @property
    def text(self) -> str:
        return capitalised(f"{self.schedule.text}: {self.title}") if self.schedule else f"Watching: {self.title}"

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.zone))

    @property
    def fingerprint(self) -> str:
        """The same for two wordings of one watch."""
        plan = moved(self.plan, self.anchors, _ANY_MOMENT)
        steps = [step.model_dump_json(exclude={"filters": {"__all__": {"inherited"}}}) for step in plan.steps]
        return hashlib.sha256(repr([self.mode, steps, self.schedule]).encode()).hexdigest()[:16]


class Post(BaseModel):
    """A message that is owed. It is stored together with the progress that it reports, and only then sent."""

    id: str
    reply: Reply
    made_at: datetime
    scope: str = ""  # the token that it was read with; none for a notice, which holds nothing from NetBox
    replaces: str = ""  # the earlier message that it brings up to date
    tried_at: float = 0  # the Unix time of the first try, which may have arrived


class Burst(BaseModel):
    """The latest post about many changes, which further ones of the same kind are added to."""

    ids: list[Run]
    until: datetime
    message: str = ""  # set once it is posted


class Trouble(BaseModel):
    since: datetime
    reason: str = ""
    was_told: bool = False


class Watch(BaseModel):
    format: Literal[1] = 1
    id: str
    terms: Terms
    channel: str
    owner: str

    last_run: datetime
    due: datetime | None = None  # a schedule's next time, or since when a result may be out of date
    not_before: datetime | None = None  # after a failure or a costly run
    cursor: Cursor | None = None
    snapshot: Snapshot | None = None
    members: list[tuple[str, int]] = []  # the objects whose changes are watched, as last seen
    burst: Burst | None = None
    trouble: Trouble | None = None
    outbox: list[Post] = []
    posts: int = 0  # made so far
    has_ended: bool = False  # it goes once its outbox is empty

    def owe(self, reply: Reply, now: datetime, *, scope: str = "", replaces: str = "") -> None:
        """A notice goes ahead of the posts that are waiting."""
        self.posts += 1
        post = Post(id=f"{self.id}-{self.posts}", reply=reply, made_at=now, scope=scope, replaces=replaces)
        self.outbox.insert(len(self.outbox) if scope else sum(not each.scope for each in self.outbox), post)

    def draft(self) -> "Watch":
        """A copy to work on. Only the outbox is ever changed in place."""
        return self.model_copy(update={"outbox": [*self.outbox]})

    def has_mail(self, now: datetime) -> bool:
        """A notice goes out at once. Anything else waits while the watch is in trouble."""
        if not self.outbox:
            return self.has_ended
        return not (self.outbox[0].scope and self.trouble) or self.may_run(now)

    def may_run(self, now: datetime) -> bool:
        return self.not_before is None or self.not_before <= now
