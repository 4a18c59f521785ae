"""The assistant in this process and the direct request, in turn."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from statistics import mean, median

from benchmarks.speed.estate import ADDRESSES, DEVICES, LIST_FIELDS, PER_SITE, PREFIXES, SITES, Estate, Question
from benchmarks.speed.figures import Bench, Figure, WrongAnswer, answer, ratio, timed, warm_assistant
from orchestration.settings import Settings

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
        yield _first_time(f"First time: {kind}", samples)
    samples = [sample for kind in kinds.values() for sample in kind]
    yield _first_time("First time: all kinds", samples)
    yield ratio("Repeated", median(s.again for s in samples), median(s.direct for s in samples), 0.25)


async def per_site(bench: Bench) -> AsyncIterator[Figure]:
    """There is only one such question, so it is asked several times without the cache."""
    ours, direct = [], []
    async with warm_assistant(bench.settings(bench.large, cache_mb=0)) as assistant:
        for _ in range(bench.scale.questions):
            seconds, reply = await timed(answer(assistant, PER_SITE))
            ours.append(seconds)
            seconds, sites = await timed(bench.large.direct.walk(SITES, "id,name,device_count"))
            direct.append(seconds)
    remark = f"{reply.usage.tool_calls} requests, {sites:,} sites"
    yield ratio("Devices per site", median(ours), median(direct), 3, remark)


async def fullest(bench: Bench) -> AsyncIterator[Figure]:
    walk, ours, direct = bench.large.direct.walk, [], []
    async with warm_assistant(bench.settings(bench.large, cache_mb=0)) as assistant:
        for _ in range(bench.scale.runs):
            notes = list[str]()
            seconds, reply = await timed(answer(assistant, _FULLEST, notes))
            ours.append(seconds)
            for_prefixes, prefixes = await timed(walk(PREFIXES, "id,prefix,vrf,status,is_pool,mark_utilized"))
            for_addresses, _ = await timed(walk(ADDRESSES, "address,vrf"))
            direct.append(for_prefixes + for_addresses)
    remark = f"{reply.usage.tool_calls} requests, {len(notes)} notes of progress"
    yield ratio(f"Ten fullest of {prefixes:,} prefixes", median(ours), median(direct), 1.25, remark)


async def export(bench: Bench) -> AsyncIterator[Figure]:
    notes = list[str]()
    async with warm_assistant(bench.settings(bench.large)) as assistant:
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

    async with warm_assistant(settings) as assistant:
        return {
            kind: [await sample(question, number % 2 == 0) for number, question in enumerate(questions)]
            for kind, questions in estate.lookups().items()
        }


def _first_time(work: str, samples: list[_Sample]) -> Figure:
    requests = f"{mean(sample.requests for sample in samples):.1f} requests"
    return ratio(work, median(s.first for s in samples), median(s.direct for s in samples), 1.5, requests)
