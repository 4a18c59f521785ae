"""What a report declares about itself."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from orchestration.conversation.turn import Turn
from orchestration.objects.selection import Selection
from orchestration.reply import Reply
from orchestration.reports.kit.phrasing import Button, Phrasing


class Args(BaseModel, extra="forbid"):
    """A report's arguments. Used as it is by reports that take none."""


@dataclass(frozen=True)
class IdOf:
    """Marks an argument, in `Annotated`, as the id or ids of objects of one type."""

    type: str


@dataclass(frozen=True)
class ReportSpec:
    """`run` returns all of its rows; `compose` pages them and adds the paging and CSV buttons."""

    name: str
    summary: str  # one line, shown to the model
    run: Callable[[Turn, list[Selection], Any], Awaitable[Reply]]
    args: type[Args] = Args
    subjects: frozenset[str] | None = frozenset()  # the types it applies to; None for any
    needs_subject: bool = True
    button: Button | None = None
    phrasing: Phrasing = field(default_factory=Phrasing)

    def id_type(self, argument: str) -> str | None:
        """The type of the objects whose bare ids the argument takes."""
        known = self.args.model_fields.get(argument)
        return next((each.type for each in known.metadata if isinstance(each, IdOf)), None) if known else None
