"""The entry point for one turn, from Slack, the terminal or your own program.

async with open_assistant(load_settings()) as assistant:
    reply = await assistant.ask("which devices are offline?")
"""

import asyncio
import hashlib
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast
from weakref import WeakValueDictionary
from zoneinfo import ZoneInfo

import structlog
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt

from orchestration.conversation.choosing import settle
from orchestration.conversation.explain import explain
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Question, Turn
from orchestration.errors import OverLimit, Refused
from orchestration.execution.csv_export import CsvFile
from orchestration.execution.export import export_plan
from orchestration.graph import FORMAT, Context, State, build_graph, new_thread, new_turn, remembering
from orchestration.llm.endpoint import Endpoint, Model
from orchestration.names.directory import Directory
from orchestration.names.keeper import NameKeeper
from orchestration.netbox.client.gateway import Gateway, open_gateway
from orchestration.principal import Principal
from orchestration.reply import Action, Reply
from orchestration.runbooks.library import Runbooks
from orchestration.settings import Settings
from orchestration.state.checkpoints import StoreSaver
from orchestration.state.store import Store, open_store
from orchestration.state.stored_buttons import load_button, store_buttons
from orchestration.telemetry.audit_log import record_turn
from orchestration.text.masking import masked
from orchestration.toolbox.servers import Toolbox, open_toolbox
from orchestration.understand import is_addressed_to_bot, is_reset

LONGEST_QUESTION = 8_000
MOST_ROWS = 1_000
_LOCAL = Principal()
_DAY = 86_400
_EXPIRED = "That button has expired. Please ask the question again."

Progress = Callable[[str], None]


@dataclass
class _Thread:
    """A thread as one turn finds it."""

    id: str
    event_id: str
    state: State
    pending: Interrupt | None
    context: Context

    @property
    def question(self) -> Question | None:
        return Question.model_validate(self.pending.value) if self.pending else None


class Assistant:
    def __init__(
        self, settings: Settings, store: Store, gateway: Gateway, endpoint: Endpoint, toolbox: Toolbox | None
    ) -> None:
        self.settings = settings
        self.store = store
        self.gateway = gateway
        self._endpoint = endpoint
        self._toolbox = toolbox
        folder = settings.runbooks_dir
        self._runbooks = Runbooks(folder, store, settings.embedding_model) if folder else None
        self._ttl = settings.thread_days * _DAY
        self._saver = StoreSaver(store, self._ttl)
        self._graph = build_graph(self._saver)
        self._names = NameKeeper(store if settings.cache_mb else None, gateway.scope_of(_LOCAL))
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def ask(
        self,
        text: str,
        *,
        thread: str = "default",
        principal: Principal = _LOCAL,
        event_id: str | None = None,
        rows: int = MOST_ROWS,
        progress: Progress | None = None,
        quoted: str = "",
    ) -> Reply:
        """Answer one message. Failures are replies too, and a repeated `event_id` gets the stored reply."""
        if len(text) > LONGEST_QUESTION:
            limit = f"That is {len(text):,} characters, and I read at most {LONGEST_QUESTION:,}."
            return explain(OverLimit(f"{limit} Send just the part that matters."))
        reply = await self._turn(
            text, thread, principal, event_id, rows, progress, lambda t: self._ask(t, text, quoted)
        )
        assert reply is not None
        return reply

    async def overhear(
        self,
        text: str,
        *,
        thread: str,
        principal: Principal,
        event_id: str,
        rows: int = MOST_ROWS,
        progress: Progress | None = None,
        use_model: bool = False,
    ) -> Reply | None:
        """Answer a message that did not mention the bot, unless it is people's talk: that leaves no trace."""

        async def listen(found: _Thread) -> Reply | None:
            focus = Focus.model_validate_json(found.state["focus"])
            settles = found.question and settle(found.question, text)
            if settles or await is_addressed_to_bot(found.context.turn, text, focus, expected=use_model):
                found.context.overheard = not settles
                if settles:
                    found.context.turn.netbox.progress("")
                elif not use_model:
                    found.context.turn.model = None
                return await self._ask(found, text, "")
            return None

        if len(text) > LONGEST_QUESTION:
            return None
        return await self._turn(text, thread, principal, event_id, rows, progress, listen, quiet=not use_model)

    async def action(self, button: str, principal: Principal = _LOCAL) -> Action | None:
        return await load_button(self.store, button, self.gateway.scope_of(principal))

    async def press(
        self,
        button: str,
        *,
        thread: str = "default",
        principal: Principal = _LOCAL,
        event_id: str | None = None,
        rows: int = MOST_ROWS,
        progress: Progress | None = None,
    ) -> Reply:
        """Answer a click on the button that carries `Reply.button(action)`."""
        action = await self.action(button, principal)
        if action is None:
            return Reply(kind="refusal", headline=_EXPIRED)
        label = f"[{action.menu}: {action.label}]" if action.menu else f"[{action.label}]"
        reply = await self._turn(
            label, thread, principal, event_id, rows, progress, lambda t: self._press(t, action, label)
        )
        assert reply is not None
        return reply

    async def export(
        self, button: str, *, thread: str = "default", principal: Principal = _LOCAL, progress: Progress | None = None
    ) -> CsvFile:
        """The file behind a CSV button. Raises `BotError`."""
        action = await self.action(button, principal)
        if action is None or action.plan is None:
            raise Refused(_EXPIRED)
        correlation_id, seconds = uuid.uuid4().hex[:16], self.settings.export_seconds
        with structlog.contextvars.bound_contextvars(correlation_id=correlation_id):
            outcome = Reply(kind="error", headline="Export failed.", plan=action.plan)
            try:
                async with asyncio.timeout(seconds):
                    file = await export_plan(await self._open(principal, progress), action.plan)
                outcome = Reply(headline=file.name, total=file.rows, plan=action.plan)
            except TimeoutError as error:
                raise OverLimit(
                    f"That export takes more than my {seconds:g} seconds. Narrow the list down first."
                ) from error
            finally:
                outcome.usage.planner = "button"
                await self._record("[CSV]", thread, principal, outcome, correlation_id)
        return file

    async def warm_up(self) -> None:
        """Load the schema, the name index and the model's client ahead of the first question."""
        await (await self._open(_LOCAL, None)).directory.load()
        if self.settings.has_model:
            await self._endpoint.connect()
            if self._toolbox:
                await self._toolbox.tools()

    async def aclose(self) -> None:
        await self._names.close()

    async def _turn(
        self,
        text: str,
        thread: str,
        principal: Principal,
        event_id: str | None,
        rows: int,
        progress: Progress | None,
        work: Callable[[_Thread], Awaitable[Reply | None]],
        *,
        quiet: bool = False,
    ) -> Reply | None:
        event_id = event_id or uuid.uuid4().hex
        reply_id = hashlib.sha256(f"{thread} {event_id}".encode()).hexdigest()[:24]
        clock, turn, replayed = asyncio.get_running_loop().time, None, False
        async with self._locks.setdefault(thread, asyncio.Lock()):
            started = clock()
            with structlog.contextvars.bound_contextvars(correlation_id=reply_id[:16]):
                try:
                    state, pending = await self._load(thread, principal)
                    if replayed := state.get("event_id") == event_id and bool(pending or state["reply"]):
                        reply = _reply_of(state, pending)
                    else:
                        async with asyncio.timeout(self.settings.turn_seconds):
                            turn = await self._open(principal, progress)
                        reply = await work(_Thread(thread, event_id, state, pending, Context(turn, rows, started)))
                    if reply is None:
                        return None
                    reply.id = reply_id
                    await store_buttons(self.store, reply, self.gateway.scope_of(principal), self._ttl)
                except Exception as error:
                    reply = explain(error)
                    if quiet:
                        return None
                if turn:
                    reply.usage = turn.usage.model_copy(update={"planner": reply.usage.planner})
                    reply.usage.tool_calls += turn.netbox.calls
                    reply.usage.cache_hits = turn.netbox.cache_hits
                reply.usage.ms = round((clock() - started) * 1000)
                if not replayed:
                    await self._record(text, thread, principal, reply, reply_id[:16])
        return reply

    async def _ask(self, thread: _Thread, text: str, quoted: str) -> Reply | None:
        if is_reset(text):
            await self._saver.adelete_thread(thread.id)
            return Reply(headline="Done. I have forgotten this conversation.")
        if thread.question and (option := settle(thread.question, text)):
            return await self._resume(thread, option.value)
        state = thread.state
        if thread.pending and (asked := _reply_of(state, thread.pending)):  # a free reply may still be about it
            state = remembering(state, asked)
        start = new_turn(thread.event_id, text=masked(text), quoted=masked(quoted[:LONGEST_QUESTION]))
        return await self._run(thread, state | start)

    async def _press(self, thread: _Thread, action: Action, label: str) -> Reply | None:
        if action.kind == "choose":
            interrupt_id, _, value = action.text.partition(":")
            if thread.pending and thread.pending.id == interrupt_id:
                return await self._resume(thread, value)
            return Reply(kind="refusal", headline="That question is settled, or a newer one has replaced it.")
        if action.kind == "ask":
            return await self._run(thread, thread.state | new_turn(thread.event_id, text=action.text))
        if action.plan:
            thread.context.turn.model = None
            return await self._run(thread, thread.state | new_turn(thread.event_id, text=label, plan=action.plan))
        first, *rest = action.text.splitlines() or [action.label]
        return Reply(headline=first, notes=rest)

    async def _resume(self, thread: _Thread, value: str) -> Reply | None:
        assert thread.pending is not None
        return await self._run(thread, Command(resume={thread.pending.id: value}, update={"event_id": thread.event_id}))

    async def _run(self, thread: _Thread, start: State | Command[Any]) -> Reply | None:
        result = await self._graph.ainvoke(
            start, _config(thread.id), context=thread.context, durability="exit", version="v2"
        )
        return _reply_of(result.value, next(iter(result.interrupts), None), thread.context.composed)

    async def _load(self, thread: str, principal: Principal) -> tuple[State, Interrupt | None]:
        snapshot, scope = await self._graph.aget_state(_config(thread)), self.gateway.scope_of(principal)
        if (snapshot.values.get("format"), snapshot.values.get("scope")) != (FORMAT, scope):
            return new_thread(scope), None
        return cast(State, snapshot.values), next(iter(snapshot.interrupts), None)

    async def _open(self, principal: Principal, progress: Progress | None) -> Turn:
        netbox = await self.gateway.open(principal, progress=progress)
        now = datetime.now(ZoneInfo(principal.timezone or self.settings.timezone))
        turn = Turn(netbox, Directory(netbox, self._names), principal, self.settings, now, runbooks=self._runbooks)
        if self.settings.has_model:
            turn.model = Model(self._endpoint, turn.usage)
        # A further server has one identity, which may see more than a channel's or a person's own token.
        if self._toolbox and netbox.scope == self.gateway.scope_of(_LOCAL):
            turn.toolbox = self._toolbox
        return turn

    async def _record(self, text: str, thread: str, principal: Principal, reply: Reply, correlation_id: str) -> None:
        await record_turn(
            self.store,
            self.settings,
            principal=principal,
            thread=thread,
            question=text,
            reply=reply,
            correlation_id=correlation_id,
        )


def _config(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}, "recursion_limit": 60}


def _reply_of(state: State, pending: Interrupt | None, composed: Reply | None = None) -> Reply | None:
    if pending:
        question = Question.model_validate(pending.value)
        actions = [Action(label=o.label, kind="choose", text=f"{pending.id}:{o.value}") for o in question.options]
        reply = Reply(kind="clarify", headline=question.text, actions=actions)
    elif state["reply"]:
        reply = composed or Reply.model_validate_json(state["reply"])
    else:
        return None
    reply.usage = reply.usage.model_copy(update={"planner": state["planner"]})
    return reply


@asynccontextmanager
async def open_assistant(settings: Settings) -> AsyncIterator[Assistant]:
    """An assistant with its store and its connection to NetBox. Raises `SettingsError` or `StoreError`."""
    settings.require_netbox()
    async with (
        open_store(settings) as store,
        open_gateway(settings, store) as gateway,
        aclosing(Endpoint(settings, store)) as endpoint,
        open_toolbox(settings, store) as toolbox,
        aclosing(Assistant(settings, store, gateway, endpoint, toolbox)) as assistant,
    ):
        yield assistant
