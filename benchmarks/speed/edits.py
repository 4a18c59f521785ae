"""The cache while someone edits NetBox: how often it hits, and how soon an edit shows."""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

from benchmarks.speed.direct import DEVICES, Direct, open_direct
from benchmarks.speed.figures import Bench, Figure, answer, duration, warm_assistant
from orchestration.assistant import Assistant
from orchestration.netbox.schema.types import Object

DISTINCT = 30
PAUSE_SECONDS = 0.05  # between questions
QUESTIONS_AN_EDIT = 60
# The last is not a field that the cache can tell to be harmless, so it drops every result about devices.
EDITED_FIELDS = ("description", "description", "description", "asset_tag")
GIVE_UP_SECONDS = 30


async def hits(bench: Bench) -> AsyncIterator[Figure]:
    if bench.write_token is None:
        yield Figure("Cache hits during edits", "not run: it needs NETBOX_WRITE_TOKEN")
        return
    questions = bench.large.everyday()[:DISTINCT]
    asked = random.Random(0).choices(questions, [1 / rank for rank in range(1, len(questions) + 1)], k=bench.scale.mix)
    devices = [device for device in bench.large.devices if any(device["name"] in each.text for each in questions)]
    async with AsyncExitStack() as stack:
        writer = await stack.enter_async_context(open_direct(bench.large.direct.url, bench.write_token))
        assistant = await stack.enter_async_context(warm_assistant(bench.settings(bench.large)))
        usages = []
        for number, question in enumerate(asked):
            edits, since_edit = divmod(number, QUESTIONS_AN_EDIT)
            if since_edit == QUESTIONS_AN_EDIT // 2:
                device, field = devices[edits % len(devices)], EDITED_FIELDS[edits % len(EDITED_FIELDS)]
                stack.push_async_callback(writer.edit, DEVICES, device["id"], {field: device[field]})
                await writer.edit(DEVICES, device["id"], {field: uuid.uuid4().hex})
            usages.append((await answer(assistant, question)).usage)
            await asyncio.sleep(PAUSE_SECONDS)
        stack.push_async_callback(writer.edit, DEVICES, devices[0]["id"], {"description": devices[0]["description"]})
        lags = [await _lag(assistant, writer, devices[0]) for _ in range(3)]
    whole = sum(not usage.tool_calls for usage in usages) / len(usages)
    reads = sum(usage.cache_hits for usage in usages) / sum(usage.cache_hits + usage.tool_calls for usage in usages)
    measured = f"{whole:.0%} of {len(usages)} questions needed no request; {reads:.0%} of reads were hits"
    yield Figure("Cache hits during edits", measured, "over 80%", whole > 0.8)
    yield Figure("An edit shows after", f"{duration(max(lags))}, the slowest of 3", "within 5 s", max(lags) <= 5)


async def _lag(assistant: Assistant, writer: Direct, device: Object) -> float:
    """Seconds until a cached card shows a new description."""
    question, value = f"show {device['name']}", uuid.uuid4().hex
    await assistant.ask(question)
    await writer.edit(DEVICES, device["id"], {"description": value})
    started = time.monotonic()
    while time.monotonic() - started < GIVE_UP_SECONDS:
        if value in (await assistant.ask(question)).text:
            break
        await asyncio.sleep(PAUSE_SECONDS)
    return time.monotonic() - started
