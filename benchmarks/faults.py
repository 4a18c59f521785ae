"""Asks two real replicas questions while they, Redis, NetBox and Slack fail, and counts what became of each question.

    NETBOX_URL=... NETBOX_TOKEN=... python -m benchmarks.faults

It only reads that NetBox, and needs redis-server. docs/operations.md has the method and the figures.
"""

import argparse
import asyncio
import html
import json
import os
import random
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.netbox_proxy import NetBoxProxy
from benchmarks.redis_server import RedisServer
from benchmarks.replica import START_SECONDS, Replica
from benchmarks.speed.direct import DEVICES, open_direct
from bot.slack_standin import Message, SlackStandIn, User
from orchestration.state.redis_store import open_redis

QUESTIONS_A_THREAD = 5
THROTTLED_SHARE = 0.05
SETTLE_SECONDS = 180


@dataclass(frozen=True)
class Scale:
    threads: int = 200
    seconds: float = 180  # over which the threads begin
    kills: int = 5
    outage_seconds: float = 20  # of Redis, and of NetBox; longer than a lease


@dataclass
class Question:
    device: str
    site: str
    message: Message
    answers: list[Message] = field(default_factory=list)


@dataclass
class Outcome:
    asked: int = 0
    acknowledged: int = 0
    answered_truly: int = 0
    told_of_a_failure: int = 0
    unanswered: int = 0  # although acknowledged
    answered_twice: int = 0
    in_the_wrong_thread: int = 0
    answered_wrongly: int = 0
    progress_notes_left: int = 0
    median_seconds: float = 0
    p99_seconds: float = 0
    slowest_seconds: float = 0
    failure_replies: Counter[str] = field(default_factory=Counter)
    log_lines: Counter[str] = field(default_factory=Counter)  # warnings and errors, by event
    exit_codes: list[int] = field(default_factory=list)  # after SIGTERM

    @property
    def passed(self) -> bool:
        harm = self.unanswered or self.in_the_wrong_thread or self.answered_wrongly or any(self.exit_codes)
        harm = harm or self.progress_notes_left
        return not harm and self.answered_twice < self.asked / 100 and self.answered_truly > self.asked / 2


class CrashingReplica(Replica):
    """With its own way to NetBox."""

    def __init__(self, folder: Path, netbox: NetBoxProxy, environment: dict[str, str]) -> None:
        super().__init__(folder, environment | {"NETBOX_URL": netbox.url})
        self.netbox = netbox

    async def crash_and_return(self) -> None:
        """Die in the middle of a call to NetBox, if one comes soon, so that there is work to take over."""
        self.netbox.asked.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.netbox.asked.wait(), 3)
        await self.kill()
        await self.start()
        await self.ready()


async def read_sites(netbox_url: str, token: str) -> dict[str, str]:
    """The site of each of up to 1,000 devices whose name is one word, with a digit, that no other device has."""
    async with open_direct(netbox_url, token) as direct:
        devices = (await direct.get(DEVICES, fields="name,site", ordering="name", name__empty="false", limit=1000))[
            "results"
        ]
    uses = Counter(device["name"].lower() for device in devices)
    sites = {
        device["name"]: device["site"]["name"]
        for device in devices[:-1]  # the last may have a namesake on the next page
        if uses[device["name"].lower()] == 1 and re.fullmatch(r"[a-z][\w-]*\d[\w-]*", device["name"], re.IGNORECASE)
    }
    if len(sites) < 2 * QUESTIONS_A_THREAD:
        raise SystemExit(f"This NetBox shows {len(sites)} devices with a name of their own; the run needs at least 10.")
    return sites


async def warm_up(slack: SlackStandIn, replicas: Sequence[Replica], device: str) -> None:
    """Ask until each replica has answered once. A bot in service has long had NetBox's schema, which is slow to get."""
    async with asyncio.timeout(START_SECONDS):
        await asyncio.gather(*(replica.ready() for replica in replicas))
        while not all('"outcome": "answer"' in replica.log.read_text() for replica in replicas):
            questions = [await slack.mention(f"which site is {device} in?") for _ in range(4)]
            await asyncio.gather(*(slack.reply_to(question, START_SECONDS) for question in questions))
            await slack.say("thanks")  # one more event, so that the next round falls to the other connection


async def converse(slack: SlackStandIn, number: int, sites: dict[str, str], delay: float) -> list[Question]:
    """One person's thread. They do not wait for answers, so questions queue up when something fails."""
    await asyncio.sleep(delay)
    user, names = slack.add_user(User(f"U{number:06}", f"person{number}")), list(sites)
    questions: list[Question] = []
    for index in range(number * QUESTIONS_A_THREAD, (number + 1) * QUESTIONS_A_THREAD):
        device, root = names[index % len(names)], questions[0].message if questions else None
        message = await slack.mention(f"which site is {device} in?", user=user, under=root)
        questions.append(Question(device, sites[device], message))
        await asyncio.sleep(random.uniform(0.1, 1.5))
    return questions


async def cause_faults(
    scale: Scale, slack: SlackStandIn, redis: RedisServer, replicas: Sequence[CrashingReplica]
) -> None:
    async def restart_redis() -> None:
        await redis.kill()
        await asyncio.sleep(scale.outage_seconds)
        await redis.start()

    async def take_netbox_away() -> None:
        await asyncio.gather(*(replica.netbox.stop() for replica in replicas))
        await asyncio.sleep(scale.outage_seconds)
        await asyncio.gather(*(replica.netbox.start() for replica in replicas))

    faults: list[Callable[[], Awaitable[None]]] = [replicas[n % 2].crash_and_return for n in range(scale.kills)]
    faults.insert(1, restart_redis)
    faults.insert(3, take_netbox_away)
    faults.insert(5, slack.sockets.drop)
    began = time.monotonic()
    for number, fault in enumerate(faults):
        await asyncio.sleep(began + scale.seconds * (number + 0.25) / len(faults) - time.monotonic())
        print(f"{time.monotonic() - began:5.0f} s  {fault.__name__}", file=sys.stderr)
        await fault()


async def settle(slack: SlackStandIn, redis: RedisServer) -> None:
    """Wait until Slack has no retry left and the queue is empty. What is still owed after that counts as lost."""
    with suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_SECONDS), open_redis(redis.url) as store:
            for delivery in slack.sockets.deliveries:
                await delivery.settled.wait()
            while await store.queue.size():  # noqa: ASYNC110
                await asyncio.sleep(0.2)


def judge(threads: Sequence[list[Question]], messages: Sequence[Message], devices: set[str]) -> Outcome:
    """An answer belongs to the question whose device it names, and a failure to the oldest one left without."""
    outcome, waits = Outcome(), []
    by_root = {thread[0].message.ts: thread for thread in threads}
    asked = {question.message.ts for thread in threads for question in thread}
    failures = []
    for message in (message for message in messages if message.ts not in asked):
        named = devices & set(re.findall(r"[\w-]+", message.text))
        own = [question for question in by_root.get(message.root, []) if question.device in named]
        if not message.is_answer:
            outcome.progress_notes_left += 1
        elif message.root not in by_root or (named and not own):
            outcome.in_the_wrong_thread += 1
        elif own:
            own[0].answers.append(message)
        else:
            failures.append(message)
    for message in failures:
        earlier = [question for question in by_root[message.root] if question.message.ts < message.ts]
        next((question for question in earlier if not question.answers), earlier[-1]).answers.append(message)
    for question in (question for thread in threads for question in thread):
        outcome.asked += 1
        outcome.acknowledged += question.message.acknowledged
        outcome.answered_twice += len(question.answers) > 1
        if not question.answers:
            outcome.unanswered += question.message.acknowledged
            continue
        answer = question.answers[0]
        waits.append(answer.changed_at - question.message.changed_at)
        if answer in failures:
            outcome.told_of_a_failure += 1
            outcome.failure_replies[re.sub(r"\d+", "#", answer.text)[:80]] += 1
        elif question.site in html.unescape(answer.text):
            outcome.answered_truly += 1
        else:
            outcome.answered_wrongly += 1
    if len(waits) > 1:
        outcome.median_seconds = round(statistics.median(waits), 2)
        outcome.p99_seconds = round(statistics.quantiles(waits, n=100, method="inclusive")[-1], 1)
        outcome.slowest_seconds = round(max(waits), 1)
    return outcome


def count_complaints(log: Path) -> Counter[str]:
    """Raises if a line is not JSON."""
    lines = map(json.loads, log.read_text().splitlines())
    return Counter(line["event"][:80] for line in lines if line["level"] != "info")


async def run(netbox_url: str, token: str, scale: Scale, folder: Path) -> Outcome:
    sites = await read_sites(netbox_url, token)
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(SlackStandIn())
        slack.api.throttled_share = THROTTLED_SHARE
        slack.sockets.retry_delays = (0, 6, 30)  # a tenth of Slack's
        redis = await stack.enter_async_context(RedisServer(folder))
        environment = slack.environment | {"NETBOX_TOKEN": token, "REDIS_URL": redis.url}
        replicas = []
        for _ in range(2):
            proxy = await stack.enter_async_context(NetBoxProxy(netbox_url))
            replicas.append(await stack.enter_async_context(CrashingReplica(folder, proxy, environment)))
        await warm_up(slack, replicas, next(iter(sites)))
        before = len(slack.messages)

        people = (converse(slack, n, sites, scale.seconds * n / scale.threads) for n in range(scale.threads))
        threads, _ = await asyncio.gather(asyncio.gather(*people), cause_faults(scale, slack, redis, replicas))
        await settle(slack, redis)
        exit_codes = await asyncio.gather(*(replica.stop() for replica in replicas))
    outcome = judge(threads, slack.messages[before:], set(sites))
    outcome.progress_notes_left += len(slack.statuses)
    outcome.exit_codes = exit_codes
    outcome.log_lines = sum((count_complaints(replica.log) for replica in replicas), Counter())
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default=os.environ.get("NETBOX_URL"), help="the NetBox; NETBOX_URL by default")
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the replicas' logs")
    arguments, token = parser.parse_args(), os.environ.get("NETBOX_TOKEN")
    if not (arguments.url and token):
        parser.error("set NETBOX_URL and NETBOX_TOKEN")
    with TemporaryDirectory() as scratch:
        outcome = asyncio.run(run(arguments.url, token, Scale(), (arguments.keep or Path(scratch)).resolve()))
    print(json.dumps(vars(outcome) | {"passed": outcome.passed}, indent=2))
    raise SystemExit(not outcome.passed)


if __name__ == "__main__":
    main()
