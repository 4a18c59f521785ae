"""Times the bot against direct requests to the same NetBox, with no model, and prints each figure beside its target.

    NETBOX_TOKEN=... python -m benchmarks.speed --url URL [ROW ...]

It only reads, unless NETBOX_WRITE_TOKEN is set: the row `hits` then edits some devices at --url, and restores them.
docs/performance.md has the method and the figures.
"""

import argparse
import asyncio
import gc
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.evaluate import read_cases
from benchmarks.speed import costs, edits, fairness, ratios, service
from benchmarks.speed.direct import open_direct
from benchmarks.speed.estate import Estate, draw_estate
from benchmarks.speed.figures import Bench, Figure, Scale, WrongAnswer
from bot.start import configure_logging
from orchestration.errors import BotError

ROWS: dict[str, Callable[[Bench], AsyncIterator[Figure]]] = {
    "lookups": ratios.lookups,
    "on-call": ratios.on_call,
    "pasted": ratios.pasted,
    "per-site": ratios.per_site,
    "large": costs.large,
    "small": costs.small,
    "rest": costs.rest,
    "official": costs.official,
    "stalls": costs.stalls,
    "fullest": ratios.fullest,
    "csv": ratios.export,
    "slack": service.latency,
    "questions": service.own_questions,
    "rate": service.rate,
    "fairness": fairness.beside_scans,
    "hits": edits.hits,
    "memory": service.memory,
    "start": service.start,
}


async def measure(bench: Bench, rows: list[str]) -> AsyncIterator[Figure]:
    for row in rows:
        try:
            async for figure in ROWS[row](bench):
                yield figure
        except (WrongAnswer, BotError) as error:
            yield Figure(row, str(error), "a true answer", False)


async def _run(arguments: argparse.Namespace, token: str, conversations: list[list[str]]) -> None:
    async with AsyncExitStack() as stack:

        async def estate(url: str) -> Estate:
            drawn = await draw_estate(await stack.enter_async_context(open_direct(url, token)), Scale.questions)
            print(f"{url}: {drawn.device_count:,} devices")
            return drawn

        large = await estate(arguments.url)
        small = await estate(arguments.small_url) if arguments.small_url else None
        folder = Path(stack.enter_context(TemporaryDirectory()))
        write_token = os.environ.get("NETBOX_WRITE_TOKEN")
        bench = Bench(large, small, token, write_token, arguments.official, folder, Scale(), conversations)
        configure_logging(bench.settings(large, log_level="error"))
        async for figure in measure(bench, arguments.rows or list(ROWS)):
            print(f"load {os.getloadavg()[0]:4.1f}  {figure}", flush=True)


def _everyday(file: Path) -> list[list[str]]:
    return [[turn["say"] for turn in case["turns"]] for case in read_cases(file) if case.get("tier") != "hard"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--url", default=os.environ.get("NETBOX_URL"), help="the NetBox; NETBOX_URL by default")
    parser.add_argument("--small-url", help="a smaller NetBox that takes the same token, for the Slack rows")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="cases as for benchmarks.evaluate, to time")
    parser.add_argument("--official", metavar="COMMAND", help="starts netboxlabs/netbox-mcp-server on stdio")
    arguments, token = parser.parse_args(), os.environ.get("NETBOX_TOKEN")
    if not (arguments.url and token):
        parser.error("set NETBOX_TOKEN, and give --url or set NETBOX_URL")
    if unknown := [row for row in arguments.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    gc.set_threshold(50_000, 10, 2)  # as the command does
    asyncio.run(_run(arguments, token, _everyday(arguments.questions) if arguments.questions else []))


if __name__ == "__main__":
    main()
