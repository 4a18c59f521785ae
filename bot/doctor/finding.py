"""What a check found."""

from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

# warning: it works, but perhaps not as meant.  down: it fails, and the bot can start without it.
# broken: the bot cannot start, or could never answer, until a person mends it.
State = Literal["ok", "warning", "down", "broken"]


class Finding(NamedTuple):
    state: State
    text: str  # one line; for a failure, the cause and the fix


Check = AsyncIterator[Finding]
