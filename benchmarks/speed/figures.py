"""What the benchmark measures with, and what it prints."""

import math
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import SecretStr

from benchmarks.speed.estate import Estate, Question
from bot.slack.render import PAGE_ROWS
from orchestration.assistant import Assistant, open_assistant
from orchestration.reply import Reply
from orchestration.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Scale:
    questions: int = 10  # of each kind
    threads: int = 100
    burst: int = 1000  # cached questions, for the rate
    turns: int = 10_000  # for memory
    scans: int = 32  # of one person, beside another's lookups
    mix: int = 600  # questions asked while edits go on
    pasted: int = 500  # items in a list
    runs: int = 3  # of the ranking, the burst and the start


@dataclass(frozen=True)
class Bench:
    large: Estate
    small: Estate | None
    token: str
    write_token: str | None
    official: str | None  # the command that starts the official MCP server
    folder: Path
    scale: Scale
    conversations: Sequence[Sequence[str]] = ()  # the user's own, about the smaller estate

    def settings(self, estate: Estate, **changes: object) -> Settings:
        """The defaults, whatever the environment says. The state is new, but for NetBox's schema."""
        own = {"netbox_url": estate.direct.url, "netbox_token": SecretStr(self.token), "state_dir": self.new_state()}
        return Settings.model_construct().model_copy(update=own | changes)

    def new_state(self) -> Path:
        state, schemas = self.folder / uuid.uuid4().hex, self.folder / "schemas"
        schemas.mkdir(exist_ok=True)
        state.mkdir()
        (state / "schemas").symlink_to(schemas)
        return state


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else f"  [{self.target}: {'met' if self.met else 'MISSED'}]"
        return f"{self.work:<38} {self.measured}{verdict}"


class WrongAnswer(Exception):
    """A fast wrong answer is no result."""


def ratio(work: str, ours: float, direct: float, most: float, remark: str = "") -> Figure:
    measured = f"{duration(ours)} / {duration(direct)} REST = {ours / direct:.2f}x{remark and ', '}{remark}"
    return Figure(work, measured, f"at most {most}x", ours <= most * direct)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def percentile(values: Iterable[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


async def timed(work: Awaitable[T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = await work
    return time.perf_counter() - started, result


@asynccontextmanager
async def warm_assistant(settings: Settings) -> AsyncIterator[Assistant]:
    async with open_assistant(settings) as assistant:
        await assistant.warm_up()
        await assistant.ask("how many sites are there?")
        yield assistant


async def answer(assistant: Assistant, question: Question, notes: list[str] | None = None) -> Reply:
    """The first turn of a new thread, with Slack's page size. Progress goes to `notes`."""
    progress = None if notes is None else notes.append
    reply = await assistant.ask(question.text, thread=uuid.uuid4().hex, rows=PAGE_ROWS, progress=progress)
    check(question, reply.text if reply.kind == "answer" else "", reply.headline)
    return reply


def check(question: Question, text: str, headline: str) -> None:
    if question.shows not in text:
        raise WrongAnswer(f"“{question.text}” should show “{question.shows}”, but gave: {headline}")
