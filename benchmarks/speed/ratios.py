"""The assistant in this process and the direct request, in turn."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from statistics import mean, median

from pydantic import SecretStr

from benchmarks.speed.estate import ADDRESSES, DEVICES, LIST_FIELDS, PREFIXES, SITES, Estate, Question
from benchmarks.speed.figures import Bench, Figure, WrongAnswer, answer, ratio, timed
from orchestration.assistant import Assistant, open_assistant
from orchestration.settings import Settings

_PER_SITE = Question("how many devices per site?", "by site")
_FULLEST = Question("the 10 fullest prefixes", "the fullest is")


@dataclass(frozen=True)
class _Sample:
    direct: float
    first: float
    again: float
    requests: int


async def lookups(bench: Bench) -> AsyncIterator[Figure]:
    kinds = await _compare(bench.large, bench.settings(bench.large))
    for kind, samples in kinds.items():
        yield _first_time(f"First time: {kind}", samples, 1.5)
    samples = [sample for kind in kinds.values() for sample in kind]
    yield _first_time("First time: all kinds", samples, 1.5)
    yield ratio("Repeated", median(s.again for s in samples), median(s.direct for s in samples), 0.25)


async def small(bench: Bench) -> AsyncIterator[Figure]:
    if bench.small is None:
        yield Figure("Small estate", "not run: it needs --small-url")
        return
    for kind, samples in (await _compare(bench.small, bench.settings(bench.small))).items():
        yield _first_time(f"Small estate: {kind}", samples)
    yield await _per_site("Small estate: devices per site", bench.small, bench.settings(bench.small))


async def official(bench: Bench) -> AsyncIterator[Figure]:
    if bench.official is None:
        yield Figure("Official server", "not run: it needs --official")
        return
    variables = {"NETBOX_URL": SecretStr(bench.large.direct.url), "NETBOX_TOKEN": SecretStr(bench.token)}
    settings = bench.settings(bench.large, netbox_token=None, netbox_mcp_command=bench.official, mcp_env=variables)
    for kind, samples in (await _compare(bench.large, settings)).items():
        yield _first_time(f"Official server: {kind}", samples)
    yield await _per_site("Official server: devices per site", bench.large, settings)


async def per_site(bench: Bench) -> AsyncIterator[Figure]:
    yield await _per_site("Devices per site", bench.large, bench.settings(bench.large), 3)


async def fullest(bench: Bench) -> AsyncIterator[Figure]:
    direct, notes = bench.large.direct, list[str]()
    async with open_assistant(bench.settings(bench.large)) as assistant:
        await _warm_up(assistant)
        ours, reply = await timed(answer(assistant, _FULLEST, notes))
    for_prefixes, prefixes = await timed(direct.walk(PREFIXES, "id,prefix,vrf,status,is_pool,mark_utilized"))
    for_addresses, _ = await timed(direct.walk(ADDRESSES, "address,vrf"))
    remark = f"{reply.usage.tool_calls} requests, {len(notes)} notes of progress"
    yield ratio(f"Ten fullest of {prefixes:,} prefixes", ours, for_prefixes + for_addresses, 1.25, remark)


async def export(bench: Bench) -> AsyncIterator[Figure]:
    notes = list[str]()
    async with open_assistant(bench.settings(bench.large)) as assistant:
        await _warm_up(assistant)
        reply = await answer(assistant, Question("list all devices", "devices"))
        button = reply.button(next(action for action in reply.actions if action.kind == "export"))
        ours, file = await timed(assistant.export(button, progress=notes.append))
    direct, rows = await timed(bench.large.direct.walk(DEVICES, LIST_FIELDS))
    if file.rows != rows:
        raise WrongAnswer(f"The CSV has {file.rows:,} rows for {rows:,} devices.")
    yield ratio(f"CSV of {rows:,} devices", ours, direct, 1.25, f"{len(notes)} notes of progress")


async def _compare(estate: Estate, settings: Settings) -> dict[str, list[_Sample]]:
    async def sample(question: Question, direct_first: bool) -> _Sample:
        request = estate.direct.get(question.endpoint, **question.query)
        if direct_first:  # whichever goes second finds the rows in PostgreSQL's buffers
            direct, _ = await timed(request)
        first, reply = await timed(answer(assistant, question))
        if not direct_first:
            direct, _ = await timed(request)
        again, _ = await timed(answer(assistant, question))
        return _Sample(direct, first, again, reply.usage.tool_calls)

    async with open_assistant(settings) as assistant:
        await _warm_up(assistant)
        return {
            kind: [await sample(question, number % 2 == 0) for number, question in enumerate(questions)]
            for kind, questions in estate.lookups().items()
        }


async def _per_site(work: str, estate: Estate, settings: Settings, most: float | None = None) -> Figure:
    """There is only one such question, so it is asked five times without the cache."""
    ours, direct = [], []
    async with open_assistant(settings.model_copy(update={"cache_mb": 0})) as assistant:
        await _warm_up(assistant)
        for _ in range(5):
            seconds, reply = await timed(answer(assistant, _PER_SITE))
            ours.append(seconds)
            seconds, sites = await timed(estate.direct.walk(SITES, "id,name,device_count"))
            direct.append(seconds)
    return ratio(work, median(ours), median(direct), most, f"{reply.usage.tool_calls} requests, {sites:,} sites")


async def _warm_up(assistant: Assistant) -> None:
    await assistant.warm_up()
    await assistant.ask("how many sites are there?")


def _first_time(work: str, samples: list[_Sample], most: float | None = None) -> Figure:
    requests = f"{mean(sample.requests for sample in samples):.1f} requests"
    return ratio(work, median(s.first for s in samples), median(s.direct for s in samples), most, requests)
