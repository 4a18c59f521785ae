"""LangGraph's checkpoints, as one stored value for each thread.

A model in the state is stored as its JSON text. Stored data therefore names no class or module, and is checked against
the state's own types when it is read.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NotRequired, TypedDict
from weakref import WeakValueDictionary

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from pydantic import BaseModel, BeforeValidator

from orchestration.state.store import Store


def _to_stored(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _to_stored(each) for key, each in value.items()}
    return value.model_dump_json() if isinstance(value, BaseModel) else value


def _from_stored(value: Any) -> Any:
    if isinstance(value, str):
        return json.loads(value) if value else None
    return value


STORED_AS_JSON = BeforeValidator(_from_stored)  # annotates each field of the state that holds a model


class _Saved(TypedDict):
    writes: dict[str, tuple[str, str, Any]]
    # A checkpoint's writes can arrive before it does.
    checkpoint: NotRequired[Checkpoint]
    metadata: NotRequired[CheckpointMetadata]
    parent: NotRequired[str | None]


_Thread = dict[str, dict[str, _Saved]]  # by namespace, then by checkpoint id


def _config(thread: str, namespace: str, checkpoint_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}}


def _place(config: RunnableConfig) -> tuple[str, str]:
    return config["configurable"]["thread_id"], config["configurable"].get("checkpoint_ns", "")


class StoreSaver(BaseCheckpointSaver[int]):
    """Keeps a thread's newest checkpoint, or all without `prune`, until `ttl` seconds after its last turn.

    One process at a time may write to a thread, which the inbox sees to.
    """

    def __init__(self, store: Store, ttl: float, *, prune: bool = True) -> None:
        # By default LangGraph imports and calls whatever stored data names.
        super().__init__(serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        self._store = store
        self._ttl = ttl
        self._prune = prune
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread, namespace = _place(config)
        found = await self._matching(thread, namespace, get_checkpoint_id(config))
        return found[0] if found else None

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        if config is None:
            raise ValueError("Checkpoints are listed one thread at a time.")
        where = config["configurable"]
        bound = get_checkpoint_id(before) if before else None
        found = [
            item
            for item in await self._matching(where["thread_id"], where.get("checkpoint_ns"), get_checkpoint_id(config))
            if (not bound or item.checkpoint["id"] < bound)
            and all(item.metadata.get(name) == value for name, value in (filter or {}).items())
        ]
        for item in found[:limit]:
            yield item

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        async with self._editing(config) as history:
            saved = history.setdefault(checkpoint["id"], {"writes": {}})
            saved["checkpoint"] = _to_stored(checkpoint)
            saved["metadata"] = get_checkpoint_metadata(config, metadata)
            saved["parent"] = get_checkpoint_id(config)
            if self._prune:  # by order of writing, because ids follow the clocks of different replicas
                history.clear()
                history[checkpoint["id"]] = saved
        return _config(*_place(config), checkpoint["id"])

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        async with self._editing(config) as history:
            stored = history.setdefault(config["configurable"]["checkpoint_id"], {"writes": {}})["writes"]
            for index, (channel, value) in enumerate(writes):
                slot = f"{task_id}:{WRITES_IDX_MAP.get(channel, index)}"
                if channel in WRITES_IDX_MAP or slot not in stored:
                    stored[slot] = (task_id, channel, _to_stored(value))

    async def adelete_thread(self, thread_id: str) -> None:
        await self._store.delete(f"thread:{thread_id}")

    async def _load(self, thread: str) -> _Thread:
        data = await self._store.get(f"thread:{thread}")
        return self.serde.loads_typed(("msgpack", data)) if data else {}

    @asynccontextmanager
    async def _editing(self, config: RunnableConfig) -> AsyncIterator[dict[str, _Saved]]:
        thread, namespace = _place(config)
        # LangGraph saves a checkpoint and its writes at the same time.
        async with self._locks.setdefault(thread, asyncio.Lock()):
            namespaces = await self._load(thread)
            yield namespaces.setdefault(namespace, {})
            _, data = self.serde.dumps_typed(namespaces)
            await self._store.put(f"thread:{thread}", data, ttl=self._ttl)

    async def _matching(self, thread: str, namespace: str | None, wanted_id: str | None) -> list[CheckpointTuple]:
        """Newest first. None matches any namespace or id."""
        found = [
            CheckpointTuple(
                config=_config(thread, name, checkpoint_id),
                checkpoint=saved["checkpoint"],
                metadata=saved["metadata"],
                parent_config=_config(thread, name, saved["parent"]) if saved["parent"] else None,
                pending_writes=[(task, channel, value) for task, channel, value in saved["writes"].values()],
            )
            for name, history in (await self._load(thread)).items()
            for checkpoint_id, saved in history.items()
            if "checkpoint" in saved and namespace in (None, name) and wanted_id in (None, checkpoint_id)
        ]
        return sorted(found, key=lambda item: item.checkpoint["id"], reverse=True)
