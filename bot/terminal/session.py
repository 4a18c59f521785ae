"""What `ask` and `chat` share: an assistant on the user's NetBox or on the sample, and lines from standard input."""

import asyncio
import io
import signal
import sys
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.logs import configure_logging
from orchestration.assistant import Assistant, open_assistant
from orchestration.errors import SettingsError
from orchestration.settings import Settings, load_settings


def quiet(settings: Settings) -> Settings:
    """Keep routine logs out from between a person's replies, unless a level was asked for."""
    return settings if "log_level" in settings.model_fields_set else settings.model_copy(update={"log_level": "error"})


@asynccontextmanager
async def local_assistant(*, sample: bool) -> AsyncIterator[Assistant]:
    settings = load_settings()
    configure_logging(quiet(settings))
    async with AsyncExitStack() as stack:
        if sample:
            from bot.sample import sample_netbox  # its web server is slow to import

            settings = await stack.enter_async_context(sample_netbox(settings))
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
