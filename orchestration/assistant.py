"""The entry point for one turn, from Slack, the terminal or your own program.

async with open_assistant(load_settings()) as assistant:
    reply = await assistant.ask("which devices are offline?")
"""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from weakref import WeakValueDictionary
from zoneinfo import ZoneInfo

import structlog

from orchestration.conversation.answering import is_worded_as_question
from orchestration.conversation.disclosure import disclosed
from orchestration.conversation.explain import explain
from orchestration.conversation.focus import Focus
from orchestration.conversation.history import History
from orchestration.conversation.turn import Turn
from orchestration.errors import OverLimit, Postponed, Refused, SettingsError, StoreError
from orchestration.execution.csv_export import CsvFile
from orchestration.execution.export import export_plan
from orchestration.fetch.cards import answer_card
from orchestration.graph import Context, State
from orchestration.llm.endpoint import Endpoint, Model
from orchestration.names.aliases import read_aliases
from orchestration.names.directory import Directory
from orchestration.names.keeper import NameKeeper
from orchestration.netbox.client.gateway import Gateway, open_gateway
from orchestration.objects.links import is_one_link, linked_object
from orchestration.principal import Principal
from orchestration.reply import Action, Reply, Usage, suggestion
from orchestration.reports.lists.files import ListFile
from orchestration.reports.lists.pasted import LONGEST_LIST, MOST_ITEMS
from orchestration.runbooks.library import Runbooks
from orchestration.settings import Settings
from orchestration.state.store import Store, open_store
from orchestration.state.stored_buttons import load_button, store_buttons, store_suggestions, suggested_button
from orchestration.steps import card_plan
from orchestration.telemetry.audit_log import record_turn
from orchestration.text.masking import masked
from orchestration.text.moments import Clock, utc_now
from orchestration.text.wording import shortened
from orchestration.thread import StoredThreads, Thread, reply_id
from orchestration.toolbox.servers import Toolbox, open_toolbox
from orchestration.understand import is_a_long_list

LONGEST_QUESTION = 8_000
MOST_ROWS = 1_000
_LOCAL = Principal()
_DAY = 86_400
_EXPIRED = "That button has expired. Please ask the question again."

Progress = Callable[[str], None]


class Assistant:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        gateway: Gateway,
        endpoint: Endpoint,
        toolbox: Toolbox | None,
        clock: Clock = utc_now,
    ) -> None:
        self.clock = clock
        self.settings = settings
        self.store = store
        self.gateway = gateway
        self._endpoint = endpoint
        self._toolbox = toolbox
        folder = settings.runbooks_dir
        self._runbooks = Runbooks(folder, store, settings.embedding_model) if folder else None
        self._ttl = settings.thread_days * _DAY
        self._threads = StoredThreads(store, self._ttl)
        self._names = NameKeeper(store if settings.cache_mb else None, gateway.scope_of(_LOCAL))
        self._aliases = read_aliases(settings.aliases)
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
        attached: ListFile | None = None,
        will_retry: bool = False,
    ) -> Reply:
        """Answer one message. Failures are replies too, and a repeated `event_id` gets the stored reply.

        A caller that `will_retry` the event gets a `StoreError` raised, so that an outage does not use up the question.
        """
        if refusal := _past_a_limit(text):
            return refusal
        if attached and attached.alert:
            quoted, attached = attached.alert, None

        async def answer(found: Thread) -> Reply:
            if is_one_link(text, self.settings) and not attached:
                target = await linked_object(text.strip(), self.settings, found.turn.netbox)
                return await found.press(suggestion(masked(text), card_plan(target)), pressed_on="")
            return await found.ask(text, quoted[:LONGEST_QUESTION], attached)

        reply = await self._turn(text, thread, principal, event_id, rows, progress, answer, will_retry)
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
        expected: bool = False,
        admit: Callable[[], Awaitable[None]] | None = None,
        will_retry: bool = False,
    ) -> Reply | None:
        """Answer a message that did not mention the bot, unless it is people's talk: that leaves no trace.

        `expected` says that the last asker speaks next, which `use_model` implies. `admit` is awaited once the message
        is known to be for the bot, and may refuse it with a `BotError`. From then on there is always a reply.
        """
        expected = expected or use_model
        if refusal := _past_a_limit(text):
            return refusal if expected and is_worded_as_question(text) else None

        async def listen(found: Thread) -> Reply | None:
            if not await found.is_addressed(text, expected=expected):
                return None
            try:
                if not use_model and not await found.continues_a_question(text):
                    found.turn.model = None
                if admit:
                    await admit()
                found.turn.netbox.progress("")
                return await found.ask(text)
            except (StoreError, Postponed):
                raise
            except Exception as error:
                return explain(error)

        return await self._turn(
            text, thread, principal, event_id, rows, progress, listen, will_retry, quiet=not expected
        )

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
        will_retry: bool = False,
    ) -> Reply:
        """Answer a click on the button that carries `Reply.button(action)`."""
        action = await self.action(button, principal)
        if action is None:
            return Reply(kind="refusal", headline=_EXPIRED)

        async def answer(found: Thread) -> Reply:
            return await found.press(action, pressed_on=button.rpartition(":")[0])

        reply = await self._turn(action.as_said, thread, principal, event_id, rows, progress, answer, will_retry)
        assert reply is not None
        return reply

    async def press_suggestion(self, label: str, *, thread: str = "default", principal: Principal = _LOCAL) -> Reply:
        """Press one of the `suggestions` of any reply in this thread."""
        if button := await suggested_button(self.store, thread, label):
            return await self.press(button, thread=thread, principal=principal)
        return Reply(
            kind="error",
            headline=f"I have made no suggestion “{shortened(label, 200)}” in this thread.",
            notes=["Send a label exactly as it stands in a reply's `suggestions`, with that reply's thread."],
        )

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

    async def preview(self, link: str, *, thread: str = "default", principal: Principal = _LOCAL) -> Reply:
        """The card of the object that a link into NetBox shows. No conversation changes, and failures are replies."""
        correlation_id = uuid.uuid4().hex[:16]
        with structlog.contextvars.bound_contextvars(correlation_id=correlation_id):
            try:
                async with asyncio.timeout(self.settings.turn_seconds):
                    turn = await self._open(principal, None)
                    target = await linked_object(link, self.settings, turn.netbox)
                    reply = disclosed(turn, await answer_card(turn, target))
                reply.plan = card_plan(target)
            except Exception as error:
                reply = explain(error)
            reply.usage = Usage(planner="button")
            await self._record(f"[Link: {link}]", thread, principal, reply, correlation_id)
        return reply

    async def unattended_turn(self, principal: Principal) -> Turn:
        """For a stored plan that nobody is waiting on. It has no model, and does not keep the cache's polling going."""
        # All of these share one person's part of NetBox, and leave their owners' parts to questions.
        turn = await self._open(replace(principal, user="watches"), None, polling=False)
        turn.model = None
        return turn

    async def begin_thread(self, text: str, reply: Reply, *, thread: str, principal: Principal, event_id: str) -> None:
        """Let follow-ups and buttons go on from a reply that nobody asked for just now. `text` says what it is."""
        assert reply.plan is not None and reply.id == reply_id(thread, event_id)
        scope, focus = self.gateway.scope_of(principal), Focus().after(reply.plan, reply)
        state = State(scope=scope, event_id=event_id, reply=reply, focus=focus, history=History().after(text, reply))
        await self._threads.begin(thread, state)
        await store_buttons(self.store, reply, scope, self._ttl)

    async def warm_up(self) -> None:
        """Load the schema, the name index, the runbooks and the model's client ahead of the first question."""
        await (await self._open(_LOCAL, None)).directory.load()
        if self.settings.has_model:
            await self._endpoint.connect()
            if self._toolbox:
                await self._toolbox.tools()
        if self._runbooks:
            with suppress(SettingsError):  # only the replies that need the folder say that it is missing
                await self._runbooks.matcher()

    async def aclose(self) -> None:
        await self._names.close()
        if self._runbooks:
            await self._runbooks.close()

    async def _turn(
        self,
        text: str,
        thread: str,
        principal: Principal,
        event_id: str | None,
        rows: int,
        progress: Progress | None,
        work: Callable[[Thread], Awaitable[Reply | None]],
        will_retry: bool,
        *,
        quiet: bool = False,
    ) -> Reply | None:
        """Do `work` with the thread to itself, and record the reply. `quiet`: a failure gets no reply."""
        event_id = event_id or uuid.uuid4().hex
        identity = reply_id(thread, event_id)
        correlation_id = identity[:16]
        clock = asyncio.get_running_loop().time
        turn, reply, is_repeat = None, None, False
        async with self._locks.setdefault(thread, asyncio.Lock()):
            started = clock()
            with structlog.contextvars.bound_contextvars(correlation_id=correlation_id):
                try:
                    scope = self.gateway.scope_of(principal)
                    found = await self._threads.load(thread, scope)
                    reply = found.reply if found.state.event_id == event_id else None
                    is_repeat = reply is not None
                    if not is_repeat:
                        async with asyncio.timeout(self.settings.turn_seconds):
                            turn = await self._open(principal, progress)
                        reply = await work(Thread(self._threads, thread, found, event_id, Context(turn, rows, started)))
                    if reply is None:
                        return None
                    reply.id = identity
                    await store_buttons(self.store, reply, scope, self._ttl)
                    await store_suggestions(self.store, reply, thread, self._ttl)
                except Exception as error:
                    if will_retry and isinstance(error, StoreError | Postponed):
                        if reply and not is_repeat:  # the retry will find it stored, and record nothing
                            await self._record(text, thread, principal, reply, correlation_id)
                        raise
                    reply = explain(error)
                    if quiet:
                        return None
                if turn:
                    reply.usage = turn.usage.model_copy(update={"planner": reply.usage.planner})
                    reply.usage.tool_calls += turn.netbox.calls
                    reply.usage.cache_hits = turn.netbox.cache_hits
                reply.usage.ms = round((clock() - started) * 1000)
                if not is_repeat:
                    await self._record(text, thread, principal, reply, correlation_id)
        return reply

    async def _open(self, principal: Principal, progress: Progress | None, *, polling: bool = True) -> Turn:
        netbox = await self.gateway.open(principal, progress=progress, polling=polling)
        now = self.clock().astimezone(ZoneInfo(principal.timezone or self.settings.timezone))
        directory = Directory(netbox, self._names, self._aliases)
        turn = Turn(netbox, directory, principal, self.settings, now, runbooks=self._runbooks)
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


def _past_a_limit(text: str) -> Reply | None:
    try:
        if is_a_long_list(text) or len(text) <= LONGEST_QUESTION:
            return None
    except OverLimit as error:
        return explain(error)
    limit = f"That is {len(text):,} characters, and I read at most {LONGEST_QUESTION:,}."
    of_lists = f"A list may have {MOST_ITEMS} items, in {LONGEST_LIST:,} characters."
    return explain(OverLimit(f"{limit} Send just the part that matters.\n{of_lists}"))


@asynccontextmanager
async def open_assistant(settings: Settings, *, clock: Clock = utc_now) -> AsyncIterator[Assistant]:
    """An assistant with its store and its connection to NetBox. Raises `SettingsError` or `StoreError`."""
    settings.require_netbox()
    async with (
        open_store(settings) as store,
        open_gateway(settings, store) as gateway,
        aclosing(Endpoint(settings, store)) as endpoint,
        open_toolbox(settings, store) as toolbox,
        aclosing(Assistant(settings, store, gateway, endpoint, toolbox, clock)) as assistant,
    ):
        yield assistant
