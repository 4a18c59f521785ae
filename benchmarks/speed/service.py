"""The whole bot in a process of its own, asked through the Slack stand-in."""

import asyncio
import html
import re
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.replica import START_SECONDS, Replica
from benchmarks.speed.estate import Estate, Question
from benchmarks.speed.figures import Bench, Figure, check, duration, percentile, timed
from bot.slack_standin import USER, Message, SlackStandIn, User

CACHED = 20  # different questions
QUESTIONS_A_THREAD = 5
EXPORT_SECONDS = 300
OPENER = Question("how many sites are there?", "site")
_NO_LIMITS = {"NETBOX_BOT_USER_QUESTIONS_PER_HOUR": "1000000"}


async def latency(bench: Bench) -> AsyncIterator[Figure]:
    estate = bench.small or bench.large
    async with serving(bench, estate, bench.new_state()) as (slack, _):
        await ask(slack, OPENER)
        timings = [(question, (await timed(ask(slack, question)))[0]) for question in estate.everyday()]
    yield _latency("Slack event to reply", [seconds for _, seconds in timings])
    yield _latency("Of those, lookups", [seconds for question, seconds in timings if question.endpoint])
    yield _latency("Of those, reports", [seconds for question, seconds in timings if not question.endpoint])
    ack = percentile(_acks(slack), 99)
    yield Figure("Acknowledgement", f"p99 {duration(ack)}", "under 100 ms", ack < 0.1)


async def own_questions(bench: Bench) -> AsyncIterator[Figure]:
    """Their answers are not checked here: benchmarks.evaluate does that."""
    if not bench.conversations:
        yield Figure("Slack, your questions", "not run: it needs --questions")
        return
    async with serving(bench, bench.small or bench.large, bench.new_state()) as (slack, _):
        await ask(slack, OPENER)
        waits = []
        for conversation in bench.conversations:
            last = None
            for text in conversation:
                seconds, last = await timed(ask(slack, Question(text, ""), last))
                waits.append(seconds)
    yield _latency("Slack, your questions", waits)


def _latency(work: str, waits: list[float]) -> Figure:
    p50, p95 = percentile(waits, 50), percentile(waits, 95)
    measured = f"p50 {duration(p50)}, p95 {duration(p95)}; {sum(each < 1 for each in waits)} of {len(waits)} under 1 s"
    return Figure(work, measured, "p50 under 0.3 s, p95 under 1 s", p50 < 0.3 and p95 < 1)


async def rate(bench: Bench) -> AsyncIterator[Figure]:
    questions, scale = bench.large.everyday()[:CACHED], bench.scale
    async with serving(bench, bench.large, bench.new_state()) as (slack, _):
        await _crowd(slack, questions, 2)
        slack.sockets.deliveries.clear()
        bursts = (islice(cycle(questions), scale.burst) for _ in range(scale.runs))
        speeds = [scale.burst / (await timed(_crowd(slack, burst, scale.threads)))[0] for burst in bursts]
    missed = sum(each.attempts > 1 or each.ack_seconds is None for each in slack.sockets.deliveries)
    speed, spread, ack = median(speeds), f"{min(speeds):.0f} to {max(speeds):.0f}", percentile(_acks(slack), 99)
    measured = f"{speed:.0f} a second ({spread}), {missed} acknowledgements missed (p99 {duration(ack)})"
    yield Figure(f"Cached, {scale.threads} threads at once", measured, "50, none missed", speed >= 50 and not missed)


async def memory(bench: Bench) -> AsyncIterator[Figure]:
    questions, scale = bench.large.everyday()[:CACHED], bench.scale
    async with serving(bench, bench.large, bench.new_state()) as (slack, replica):
        await _crowd(slack, questions, 2)
        sizes = []
        for _ in range(10):
            await _crowd(slack, islice(cycle(questions), scale.turns // 10), scale.threads)
            sizes.append(_megabytes(replica, "VmRSS"))
        await slack.click(await ask(slack, Question("list all devices", "devices")), "CSV")
        await slack.wait_for(lambda: any(file.content for file in slack.files.values()), EXPORT_SECONDS)
        await ask(slack, Question("the 10 fullest prefixes", "the fullest is"))
        peak = _megabytes(replica, "VmHWM")
    steps = " ".join(f"{size:.0f}" for size in sizes)
    yield Figure(f"Memory over {scale.turns:,} turns", f"{steps} MB", "flat, within 5%", sizes[-1] <= 1.05 * sizes[0])
    yield Figure("Peak, with a CSV and a ranking of all", f"{peak:.0f} MB", "under 300 MB", peak < 300)


async def start(bench: Bench) -> AsyncIterator[Figure]:
    async def first_answer(state: Path, question: Question) -> float:
        started = time.monotonic()
        async with serving(bench, bench.large, state) as (slack, _):
            return (await ask(slack, question)).changed_at - started

    state, questions = bench.new_state(), cycle(bench.large.lookups()["fact"])
    await first_answer(state, next(questions))
    warm = median([await first_answer(state, next(questions)) for _ in range(bench.scale.runs)])
    yield Figure("Start to first answer", duration(warm), "under 5 s", warm < 5)
    cold = median([await first_answer(bench.new_state(), next(questions)) for _ in range(bench.scale.runs)])
    yield Figure("The same, with no names stored", duration(cold))


@asynccontextmanager
async def serving(bench: Bench, estate: Estate, state: Path) -> AsyncIterator[tuple[SlackStandIn, Replica]]:
    netbox = {"NETBOX_URL": estate.direct.url, "NETBOX_TOKEN": bench.token}
    async with SlackStandIn() as slack, Replica(state, slack.environment | netbox | _NO_LIMITS) as replica:
        await replica.ready()
        await slack.connected()
        yield slack, replica
        await replica.stop()


async def ask(slack: SlackStandIn, question: Question, under: Message | None = None, user: str = USER) -> Message:
    reply = await slack.reply_to(await slack.mention(question.text, user=user, under=under), START_SECONDS)
    check(question, html.unescape(reply.text), reply.text.partition("\n")[0])
    return reply


async def _crowd(slack: SlackStandIn, questions: Iterable[Question], people: int) -> None:
    """Each person asks the next question as soon as they have their answer, and starts a new thread now and then."""
    waiting = iter(questions)

    async def person(user: str) -> None:
        last = None
        for number, question in enumerate(waiting):
            last = await ask(slack, question, last if number % QUESTIONS_A_THREAD else None, user)

    await asyncio.gather(*(person(slack.add_user(User(f"U{n:06}", f"person{n}"))) for n in range(people)))


def _acks(slack: SlackStandIn) -> list[float]:
    return [each.ack_seconds for each in slack.sockets.deliveries if each.ack_seconds is not None]


def _megabytes(replica: Replica, name: str) -> float:
    """Linux only."""
    [kilobytes] = re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{replica.pid}/status").read_text())
    return int(kilobytes) * 1024 / 1e6
