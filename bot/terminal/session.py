"""What `ask` and `chat` share: an assistant on the user's NetBox or on the sample, and lines from standard input."""

import asyncio
import io
import signal
import sys
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.start import start
from orchestration.assistant import Assistant, open_assistant
from orchestration.errors import SettingsError


@asynccontextmanager
async def local_assistant(*, sample: bool) -> AsyncIterator[Assistant]:
    settings = start(quiet=True)
    async with AsyncExitStack() as stack:
        if sample:
            from bot.sample import sample_netbox  # its web server is slow to import

            apart = {"redis_url": None, "state_dir": settings.state_dir / "sample"}  # from the real bot's audit log
            settings = await stack.enter_async_context(sample_netbox(settings.model_copy(update=apart)))
        try:
            settings.require_netbox()
        except SettingsError as error:
            raise SettingsError(f"{error} To try the sample estate instead, add --sample.") from error
        yield await stack.enter_async_context(open_assistant(settings))


def new_thread() -> str:
    """Threads are stored, so a shared name would let "it" mean something from an earlier run."""
    return f"terminal:{uuid.uuid4().hex}"


async def input_lines() -> AsyncIterator[str]:
    """The lines of standard input that are not blank."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # asyncio would wait for the blocked read before it let Ctrl-C exit
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
    while line := await asyncio.to_thread(stream.readline):
        if line.strip():
            yield line.strip()
