"""The assistant in this process and the direct requests, in turn."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from statistics import mean, median

from benchmarks.speed.direct import ADDRESSES, DEVICES, PREFIXES, SITES
from benchmarks.speed.estate import LIST_FIELDS, LIST_SELECTION, PER_SITE, Estate, Question
from benchmarks.speed.figures import Bench, Figure, WrongAnswer, answer, duration, ratio, timed, warm_assistant
from orchestration.assistant import Assistant

_FULLEST = Question("the 10 fullest prefixes", "the fullest is")
_TARGETS = {"fact": 0.5, "card": 0.5, "address": 1.0, "impact": 2.0, "neighbours": 2.0, "alert": 2.0}
_OTHER_TARGET = 1.5


@dataclass(frozen=True)
class _Sample:
    rest: float
    graphql: float | None
    first: float
    again: float
    reads: int


async def lookups(bench: Bench) -> AsyncIterator[Figure]:
    kinds = await _compare(bench, bench.large.lookups())
    for kind, samples in kinds.items():
        yield _first_time(kind, samples)
    samples = [sample for kind in kinds.values() for sample in kind]
    yield _first_time("all kinds", samples)
    yield ratio("Repeated", median(s.again for s in samples), median(s.rest for s in samples), 0.25)


async def on_call(bench: Bench) -> AsyncIterator[Figure]:
    for kind, samples in (await _compare(bench, bench.large.on_call())).items():
        yield _first_time(kind, samples)


async def pasted(bench: Bench) -> AsyncIterator[Figure]:
    estate = bench.large
    lookup = median([await _rest(estate, question) for question in estate.lookups()["fact"]])
    async with warm_assistant(bench.settings(estate, cache_mb=0)) as assistant:
        for kind, question in (await estate.pasted_lists(bench.scale.pasted)).items():
            turns = [await timed(answer(assistant, question)) for _ in range(bench.scale.runs)]
            reads = f"{turns[0][1].usage.tool_calls} reads"
            yield ratio(f"Pasted {kind}", median(seconds for seconds, _ in turns), lookup, 10, reads)


async def per_site(bench: Bench) -> AsyncIterator[Figure]:
    """There is only one such question, so it is asked several times without the cache."""
    ours, direct = [], []
    async with warm_assistant(bench.settings(bench.large, cache_mb=0)) as assistant:
        for _ in range(bench.scale.questions):
            seconds, reply = await timed(answer(assistant, PER_SITE))
            ours.append(seconds)
            seconds, sites = await timed(bench.large.direct.walk(SITES, "id,name,device_count"))
            direct.append(seconds)
    remark = f"{reply.usage.tool_calls} reads, {sites:,} sites"
    yield ratio("Devices per site", median(ours), median(direct), 3, remark)


async def fullest(bench: Bench) -> AsyncIterator[Figure]:
    direct, ours, by_rest = bench.large.direct, [], []
    async with warm_assistant(bench.settings(bench.large, cache_mb=0)) as assistant:
        for _ in range(bench.scale.runs):
            notes = list[str]()
            seconds, reply = await timed(answer(assistant, _FULLEST, notes))
            ours.append(seconds)
            for_prefixes, prefixes = await timed(direct.walk(PREFIXES, "id,prefix,vrf,status,is_pool,mark_utilized"))
            for_addresses, addresses = await timed(direct.walk(ADDRESSES, "address,vrf"))
            by_rest.append(for_prefixes + for_addresses)

    async def by_graphql() -> None:
        await direct.walk_graphql("prefix_list", "id prefix vrf{id} status is_pool mark_utilized", prefixes)
        await direct.walk_graphql("ip_address_list", "address vrf{id}", addresses)

    limit = _limit(await _if_graphql(bench.large, by_graphql), median(by_rest))
    remark = f"{reply.usage.tool_calls} reads, {len(notes)} notes of progress{limit}"
    yield ratio(f"Ten fullest of {prefixes:,} prefixes", median(ours), median(by_rest), 0.5, remark)


async def export(bench: Bench) -> AsyncIterator[Figure]:
    notes, direct = list[str](), bench.large.direct
    async with warm_assistant(bench.settings(bench.large)) as assistant:
        reply = await answer(assistant, Question("list all devices", "devices"))
        button = reply.button(next(action for action in reply.actions if action.kind == "export"))
        ours, file = await timed(assistant.export(button, progress=notes.append))
    by_rest, rows = await timed(direct.walk(DEVICES, LIST_FIELDS))
    if file.rows != rows:
        raise WrongAnswer(f"The CSV has {file.rows:,} rows for {rows:,} devices.")
    by_graphql = await _if_graphql(bench.large, lambda: direct.walk_graphql("device_list", LIST_SELECTION, rows))
    remark = f"{len(notes)} notes of progress{_limit(by_graphql, by_rest)}"
    yield ratio(f"CSV of {rows:,} devices", ours, by_rest, 0.5, remark)


async def _compare(bench: Bench, kinds: dict[str, list[Question]]) -> dict[str, list[_Sample]]:
    async with warm_assistant(bench.settings(bench.large)) as assistant:
        return {
            kind: [await _sample(bench.large, assistant, each, n % 2 == 0) for n, each in enumerate(questions)]
            for kind, questions in kinds.items()
        }


async def _sample(estate: Estate, assistant: Assistant, question: Question, direct_first: bool) -> _Sample:
    async def directly() -> tuple[float, float | None]:
        return await _rest(estate, question), await _if_graphql(estate, lambda: estate.direct.query(question.graphql))

    if direct_first:  # whichever goes second finds the rows in PostgreSQL's buffers
        direct = await directly()
    first, reply = await timed(answer(assistant, question))
    if not direct_first:
        direct = await directly()
    again, _ = await timed(answer(assistant, question))
    return _Sample(*direct, first, again, reply.usage.tool_calls)


async def _rest(estate: Estate, question: Question) -> float:
    return (await timed(estate.direct.get(question.endpoint, **question.query)))[0]


async def _if_graphql(estate: Estate, work: Callable[[], Awaitable[object]]) -> float | None:
    return (await timed(work()))[0] if estate.has_graphql else None


def _limit(by_graphql: float | None, by_rest: float) -> str:
    return f"; direct GraphQL {duration(by_graphql)} = {by_graphql / by_rest:.2f}x" if by_graphql else ""


def _first_time(kind: str, samples: list[_Sample]) -> Figure:
    rest, by_graphql = median(s.rest for s in samples), median(s.graphql or 0 for s in samples)
    remark = f"{mean(sample.reads for sample in samples):.1f} reads{_limit(by_graphql, rest)}"
    ours = median(sample.first for sample in samples)
    return ratio(f"First time: {kind}", ours, rest, _TARGETS.get(kind, _OTHER_TARGET), remark)
