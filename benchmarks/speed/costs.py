"""What each kind of question costs with nothing cached: time, requests, and how much of the time is the bot's own."""

import time
from collections.abc import AsyncIterator
from statistics import mean, median

from pydantic import SecretStr

from benchmarks.speed.estate import PER_SITE, Estate
from benchmarks.speed.figures import Bench, Figure, answer, duration, percentile, timed, warm_assistant
from orchestration.settings import Settings

STALL_ROUNDS = 4


def large(bench: Bench) -> AsyncIterator[Figure]:
    return _by_kind("Large", bench.large, bench.settings(bench.large, cache_mb=0))


def rest(bench: Bench) -> AsyncIterator[Figure]:
    return _by_kind("REST only", bench.large, bench.settings(bench.large, cache_mb=0, graphql=False))


async def small(bench: Bench) -> AsyncIterator[Figure]:
    if bench.small is None:
        yield Figure("Small estate", "not run: it needs --small-url")
        return
    async for figure in _by_kind("Small", bench.small, bench.settings(bench.small, cache_mb=0)):
        yield figure


async def official(bench: Bench) -> AsyncIterator[Figure]:
    if bench.official is None:
        yield Figure("Official server", "not run: it needs --official")
        return
    variables = {"NETBOX_URL": SecretStr(bench.large.direct.url), "NETBOX_TOKEN": SecretStr(bench.token)}
    server = {"netbox_token": None, "netbox_mcp_command": bench.official, "mcp_env": variables}
    async for figure in _by_kind("Official", bench.large, bench.settings(bench.large, cache_mb=0, **server)):
        yield figure


async def stalls(bench: Bench) -> AsyncIterator[Figure]:
    """The ideal requests with no bot at all, which is the floor under any percentile of the bot's."""
    estate = bench.small or bench.large
    questions = [question for kind in estate.lookups().values() for question in kind] * STALL_ROUNDS
    times = [(await timed(estate.direct.get(question.endpoint, **question.query)))[0] for question in questions]
    spread = ", ".join(f"p{percent} {duration(percentile(times, percent))}" for percent in (50, 95, 99))
    yield Figure("NetBox alone", f"{spread}; {sum(each > 1 for each in times)} of {len(times)} took over a second")


async def _by_kind(title: str, estate: Estate, settings: Settings) -> AsyncIterator[Figure]:
    async with warm_assistant(settings) as assistant:
        for kind, questions in (estate.lookups() | {"devices per site": [PER_SITE] * 3} | estate.reports()).items():
            cpu = time.process_time()
            turns = [await timed(answer(assistant, question)) for question in questions]
            own = (time.process_time() - cpu) / len(turns)
            seconds, requests = median(each for each, _ in turns), mean(reply.usage.tool_calls for _, reply in turns)
            yield Figure(f"{title}: {kind}", f"{duration(seconds)}, {requests:.1f} reads, own CPU {duration(own)}")
