"""What one person's scans cost another person's lookups, in the whole bot."""

import asyncio
from collections.abc import AsyncIterator
from itertools import cycle, islice
from statistics import median

from benchmarks.speed.estate import Question
from benchmarks.speed.figures import Bench, Figure, duration, percentile, timed
from benchmarks.speed.service import OPENER, ask, serving
from bot.slack_standin import Message, SlackStandIn, User

_NO_REQUEST = Question("how many hosts in a /22?", "1,022")
_LOOKUPS_OF_A_KIND = 6
_PAUSE_SHARE = 2  # after a lookup, as a multiple of its time: the scans are back at full speed before the next
# NetBox can sort by neither, so each reads every device. Leaving out a site keeps the scans from sharing their pages.
SCANS = ("devices not at {name} sorted by manufacturer", "devices not at {name} sorted by region")


async def beside_scans(bench: Bench) -> AsyncIterator[Figure]:
    by_kind = [[_NO_REQUEST] * _LOOKUPS_OF_A_KIND, *bench.large.lookups().values()]
    lookups = [each for round_ in islice(zip(*by_kind, strict=False), _LOOKUPS_OF_A_KIND) for each in round_]
    alone, _ = await _waits(bench, lookups, scans=0)
    beside, unanswered = await _waits(bench, lookups, bench.scale.scans)
    yield Figure(f"{len(lookups)} lookups alone", _spread(alone))
    under_way = f"{unanswered} of the scans still under way at the end"
    yield Figure(f"Beside another's {bench.scale.scans} scans", f"{_spread(beside)}; {under_way}")
    added = [slowed - usual for usual, slowed in zip(alone, beside, strict=True)]
    within = f"{sum(each <= 1 for each in added)} of {len(added)} within 1 s"
    yield Figure("Added to a lookup", f"{_spread(added)}; {within}", "at most 1 s", max(added) <= 1)


async def _waits(bench: Bench, lookups: list[Question], scans: int) -> tuple[list[float], int]:
    """The time of each lookup in a new bot, and how many of the scans outlasted them all."""
    async with serving(bench, bench.large, bench.new_state()) as (slack, replica):
        await ask(slack, OPENER)
        sent = await _send_scans(bench, slack, scans)
        waits = []
        for question in lookups:
            waits.append((await timed(ask(slack, question)))[0])
            await asyncio.sleep(min(1, _PAUSE_SHARE * waits[-1]))
        unanswered = sum(not any(reply.is_answer for reply in slack.thread(scan)[1:]) for scan in sent)
        await replica.kill()  # a stop would wait for the scans
    return waits, unanswered


async def _send_scans(bench: Bench, slack: SlackStandIn, count: int) -> list[Message]:
    user = slack.add_user(User("U0SCANS", "scans"))
    sites = (await bench.large.direct.get("dcim/sites", fields="name", ordering="-id", limit=max(count, 1)))["results"]
    texts = (form.format(**site) for form, site in zip(cycle(SCANS), cycle(sites)))
    return [await slack.mention(text, user=user) for text in islice(texts, count)]


def _spread(seconds: list[float]) -> str:
    return f"median {duration(median(seconds))}, p90 {duration(percentile(seconds, 90))}, most {duration(max(seconds))}"
