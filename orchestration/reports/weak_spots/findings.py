"""What a check makes of each object that it looks at."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import Path
from orchestration.steps import Ref
from orchestration.text.wording import listed


class Verdict(Enum):
    WEAK = auto()
    SOUND = auto()
    UNKNOWN = auto()  # the records do not say, which is neither of the others


Judgement = tuple[Verdict, str]  # with why


@dataclass(frozen=True)
class Finding:
    ref: Ref
    verdict: Verdict
    why: str
    device: Object | None = None  # the one that it is, or is on


@dataclass
class Findings:
    each: list[Finding] = field(default_factory=list)
    unread: int = 0  # devices that have nothing to judge by, and are too many to name
    idle: int = 0  # left out, as they are not in service
    notes: list[str] = field(default_factory=list)

    def that_are(self, verdict: Verdict) -> list[Finding]:
        return [finding for finding in self.each if finding.verdict == verdict]


def unusable(paths: Iterable[Path]) -> str:
    """Why each of these ports is no fallback."""
    return listed((f"{label(path.origin.item)} {_fault(path)}" for path in paths), most=3)


def _fault(path: Path) -> str:
    if path.state == "uncabled":
        return "has no cable"
    if cautions := path_text.cautions(path):
        return f"does not count ({cautions[0]})"
    if path.ends:
        return f"leads to {path_text.far_end(path)}, which is not in service"
    return f"stops at {path_text.stop(path)}"
