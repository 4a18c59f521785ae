"""Writes tests/state/formats/N.sql: a store as this version leaves it, which every later version must open.

Run it once for each new format, and leave the older files alone.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Coroutine
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from pydantic import SecretStr

from bot.sample import sample_netbox
from bot.slack.request import Request
from bot.slack.threads import Threads
from orchestration.assistant import open_assistant
from orchestration.netbox.client.gateway import Gateway
from orchestration.queueing.inbox import Inbox
from orchestration.settings import Settings
from orchestration.state.sqlite_file import FILE_NAME
from orchestration.state.store import FORMAT
from orchestration.state.vault import TokenVault

FOLDER = Path(__file__).parents[1] / "tests" / "state" / "formats"
KEY = SecretStr("a key that guards nothing but a test")
SCOPE = "frozen"  # a real one would hold the sample's port
THREADS = {"about one": "ams-fw-01", "asked back": "serial of ups-01", "paged": "list the devices"}
WAITING = Request(kind="ask", team="T0HOME", channel="C0NETOPS", user="U0ALEX", topic="1.0", text="count the sites")
_FAR_FUTURE = 1e11


async def use_the_bot(settings: Settings) -> None:
    async with sample_netbox(settings) as settings, open_assistant(settings) as assistant:
        store = assistant.store
        for thread, question in THREADS.items():
            await assistant.ask(question, thread=thread, event_id="first", rows=10)
        await TokenVault(store, settings).link("U0ALEX", "a linked token")
        await Threads(store, settings).join(WAITING.thread, began_with_question=True)
        await Inbox(store, settings).accept("waiting", WAITING.thread, WAITING.model_dump())


def freeze(use: Callable[[Settings], Coroutine[Any, Any, None]], name: str) -> None:
    with TemporaryDirectory() as folder, patch.object(Gateway, "scope_of", return_value=SCOPE):
        asyncio.run(use(Settings.model_construct(state_dir=Path(folder), encryption_key=KEY, cache_mb=0)))
        with closing(sqlite3.connect(Path(folder) / FILE_NAME)) as database:
            for table in ("items", "entries", "seen"):
                database.execute(f"UPDATE {table} SET expires = ?", [_FAR_FUTURE])
            lines = [*database.iterdump(), f"PRAGMA user_version = {FORMAT};", ""]
    with (FOLDER / name).open("x", encoding="utf-8") as file:
        file.write("\n".join(lines))


if __name__ == "__main__":
    freeze(use_the_bot, f"{FORMAT}.sql")
