"""The graph's shape, and what it stores."""

import json
import sqlite3
from contextlib import closing

import ormsgpack

from orchestration.graph import build_graph
from scripts.freeze_state import FOLDER


def test_the_drawn_graph_has_these_routes():
    routes = {}
    for edge in build_graph(None).get_graph().edges:
        routes.setdefault(edge.source, set()).add(edge.target)

    assert routes == {
        "__start__": {"understand"},
        "understand": {"resolve", "compose", "plan", "clarify", "explain"},
        "plan": {"resolve", "clarify", "explain", "__end__"},
        "resolve": {"execute", "offer", "plan", "clarify", "explain"},
        "execute": {"__end__", "compose", "offer", "plan", "clarify", "explain"},
        "offer": {"plan", "clarify", "explain", "__end__"},
        "clarify": {"understand", "plan", "resolve", "execute", "offer", "clarify", "__end__"},
        "compose": {"__end__"},
        "explain": {"__end__"},
    }


def state_in(stored):
    [saved] = ormsgpack.unpackb(stored, ext_hook=lambda *_: None)[""].values()
    return saved["checkpoint"]["channel_values"]


async def test_a_thread_is_stored_in_the_released_format_and_names_no_module(assistant):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript((FOLDER / "1.sql").read_text(encoding="utf-8"))
        frozen = dict(database.execute("SELECT key, value FROM items"))
    for thread, question in {"about one": "ams-fw-01", "asked back": "serial of ups-01"}.items():
        await assistant.ask(question, thread=thread)
        stored = await assistant.store.get(f"thread:{thread}")
        released, now = state_in(frozen[f"thread:{thread}"]), state_in(stored)

        kinds = {name: type(value) for name, value in released.items() if value}
        assert {name: type(now[name]) for name in kinds} == kinds
        assert b"orchestration" not in stored


async def test_a_thread_that_cannot_be_read_says_so_and_starts_afresh(assistant):
    await assistant.ask("ams-fw-01")
    stored = ormsgpack.unpackb(await assistant.store.get("thread:default"))
    [saved] = stored[""].values()
    saved["checkpoint"]["channel_values"]["focus"] = json.dumps({"subjects": 7})
    await assistant.store.put("thread:default", ormsgpack.packb(stored), ttl=60)

    failed = await assistant.ask("which rack is it in?")

    assert (failed.kind, "forgotten" in failed.headline) == ("error", True)
    assert (await assistant.ask("how many sites are there?")).total == 6
