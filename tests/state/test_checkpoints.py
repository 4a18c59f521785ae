import asyncio
import operator
from typing import Annotated, TypedDict

import ormsgpack
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.serde.jsonplus import EXT_CONSTRUCTOR_SINGLE_ARG
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from orchestration.state.checkpoints import StoreSaver

THREAD = {"configurable": {"thread_id": "T1:C1:1.0"}}


class State(TypedDict, total=False):
    text: str
    site: str
    turns: Annotated[int, operator.add]


def conversation(store, ttl=600):
    def answer(state):
        return {"turns": 1, "site": interrupt("Which site?")} if state["text"] == "vague" else {"turns": 1}

    return StateGraph(State).add_node(answer).add_edge(START, "answer").compile(checkpointer=StoreSaver(store, ttl))


async def say(graph, text):
    return await graph.ainvoke({"text": text}, THREAD, durability="exit")


async def test_the_saver_passes_langgraphs_conformance_suite(store):
    @checkpointer_test(name="StoreSaver")
    async def saver():
        yield StoreSaver(store, 600, prune=False)

    results = (await validate(saver)).results.values()
    assert [failure for result in results for failure in result.failures] == []
    assert sum(result.tests_passed for result in results) >= 58


async def test_another_replica_resumes_a_pending_question(store, other_store):
    await say(conversation(store), "hello")
    [pending] = (await say(conversation(store), "vague"))["__interrupt__"]
    other = conversation(other_store)
    assert (await other.aget_state(THREAD)).interrupts == (pending,)
    state = await other.ainvoke(Command(resume={pending.id: "Oslo"}), THREAD, durability="exit")
    assert (state["site"], state["turns"]) == ("Oslo", 2)
    assert (await other.aget_state(THREAD)).interrupts == ()


async def test_a_long_thread_keeps_its_state_in_one_checkpoint(store):
    graph = conversation(store)
    await graph.ainvoke({"text": "hello", "site": "Oslo"}, THREAD, durability="exit")
    for _ in range(9):
        state = await say(graph, "hello")
    assert (state["site"], state["turns"]) == ("Oslo", 10)
    assert len([snapshot async for snapshot in graph.aget_state_history(THREAD)]) == 1


async def test_an_idle_thread_is_forgotten(store):
    graph = conversation(store, ttl=0.05)
    await say(graph, "hello")
    await asyncio.sleep(0.1)
    assert (await say(graph, "hello"))["turns"] == 1


async def test_loading_calls_nothing_that_stored_data_names(store, tmp_path):
    call = ormsgpack.Ext(EXT_CONSTRUCTOR_SINGLE_ARG, ormsgpack.packb(("os", "mkdir", str(tmp_path / "made"))))
    saved = {"checkpoint": {"id": "1", "channel_values": {"text": call}}, "metadata": {}, "parent": None, "writes": {}}
    await store.put("thread:T1:C1:1.0", ormsgpack.packb({"": {"1": saved}}), ttl=600)
    assert await StoreSaver(store, 600).aget_tuple(THREAD) is not None
    assert not (tmp_path / "made").exists()
