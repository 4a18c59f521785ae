"""What one turn could not see. `NetBox` records it at each read, so catching an error does not hide it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from orchestration.errors import Forbidden


@dataclass
class Gaps:
    refusals: list[tuple[str, Forbidden]] = field(default_factory=list)  # each with its type
    doubted: set[str] = field(default_factory=set)  # types of which the token may see only some objects
    decisive: set[str] = field(default_factory=set)  # types of which one hidden object could make the headline false

    @property
    def refused(self) -> set[str]:
        return {object_type for object_type, error in self.refusals if not error.is_excused}

    @property
    def partial(self) -> set[str]:
        return self.doubted - {object_type for object_type, _ in self.refusals}

    def refuse(self, object_type: str) -> None:
        """For a refusal that an earlier turn met, and that this one relies on."""
        self.refusals.append((object_type, Forbidden()))


@contextmanager
def excusing_refusal() -> Iterator[None]:
    """Suppress `Forbidden` where the reply loses nothing by it, or says so itself."""
    try:
        yield
    except Forbidden as error:
        error.is_excused = True
