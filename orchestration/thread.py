"""One turn in a thread: what a message or a click means there, and which run of the graph answers it."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Durability
from pydantic import ValidationError

from orchestration.conversation import answering
from orchestration.conversation.answering import Answer
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import NeedsChoice, Question, Unsure
from orchestration.errors import BotError, NotFound
from orchestration.graph import FORMAT, Context, Graph, Settled, State, Work, build_graph
from orchestration.reply import Action, Reply
from orchestration.reports.lists.files import ListFile
from orchestration.reports.records.search import SEARCH
from orchestration.state.checkpoints import StoreSaver
from orchestration.state.store import Store
from orchestration.steps import Fetch, Plan, Ref, Report
from orchestration.text.masking import masked
from orchestration.understand import is_addressed_to_bot, is_reset, understand
from orchestration.watches.offer import about_watches
from orchestration.watches.wish import wish_in

_MOST_NODES = 60  # in one run of the graph


def reply_id(thread: str, event_id: str) -> str:
    return hashlib.sha256(f"{thread} {event_id}".encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Snapshot:
    """A thread between two turns."""

    state: State
    interrupt_id: str = ""  # set while the graph waits in `clarify`

    @property
    def question(self) -> Question | None:
        return self.state.question if self.interrupt_id else None

    @property
    def reply(self) -> Reply | None:
        """What the last turn ended in."""
        reply = self.question.as_reply(self.interrupt_id) if self.question else self.state.reply
        if reply:
            reply.usage = reply.usage.model_copy(update={"planner": self.state.planner})
        return reply


class StoredThreads:
    def __init__(self, store: Store, ttl: float) -> None:
        self._store, self._ttl = store, ttl
        self._saver = StoreSaver(store, ttl)
        self._graph = build_graph(self._saver)
        self._unsaved_graph = build_graph(None)

    async def load(self, thread: str, scope: str) -> Snapshot:
        """A thread that was read with another token starts afresh."""
        try:
            stored = await self._graph.aget_state(_config(thread))
            if (stored.values.get("format"), stored.values.get("scope")) != (FORMAT, scope):
                return Snapshot(State(scope=scope))
            return Snapshot(State.model_validate(stored.values), stored.interrupts[0].id if stored.interrupts else "")
        except ValidationError as error:
            await self.forget(thread)
            raise BotError(
                "I could not read what I had kept of this conversation, so I have forgotten it. "
                "Ask again, and name what you mean."
            ) from error

    async def forget(self, thread: str) -> None:
        await self._saver.adelete_thread(thread)

    async def run(self, thread: str, start: State | Command[Any], context: Context) -> Snapshot:
        return await _run(self._graph, thread, start, context)

    async def begin(self, thread: str, state: State) -> None:
        """Store a thread as if a run had ended in `state`."""
        await self._graph.aupdate_state(_config(thread), state.channels(), as_node="compose")

    async def run_aside(self, thread: str, start: State, context: Context) -> Snapshot:
        """Leaves the thread as it was."""
        return await _run(self._unsaved_graph, thread, start, context)

    async def newest_reply(self, thread: str, state: State) -> str:
        """The id of the last turn's reply, unless a reply that was run aside has been posted since."""
        last = reply_id(thread, state.event_id)
        aside = await self._store.get(f"reply-after:{last}")
        return aside.decode() if aside else last

    async def note_newest_reply(self, thread: str, state: State, newest: str) -> None:
        await self._store.put(f"reply-after:{reply_id(thread, state.event_id)}", newest.encode(), ttl=self._ttl)


def _config(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}, "recursion_limit": _MOST_NODES}


async def _run(graph: Graph, thread: str, start: State | Command[Any], context: Context) -> Snapshot:
    given = start.channels() if isinstance(start, State) else start
    durability: Durability | None = "exit" if graph.checkpointer else None
    result = await graph.ainvoke(given, _config(thread), context=context, durability=durability, version="v2")
    return Snapshot(result.value, result.interrupts[0].id if result.interrupts else "")


class Thread:
    """A thread as one turn finds it."""

    def __init__(self, stored: StoredThreads, name: str, found: Snapshot, event_id: str, context: Context) -> None:
        self._stored, self._name, self._found, self._event_id, self._context = stored, name, found, event_id, context
        self._state, self._question = found.state, found.question
        self.turn = context.turn
        self.turn.choices = self._state.choices

    async def is_addressed(self, text: str, *, expected: bool) -> bool:
        """Whether a message that mentions nobody is for the bot. `expected`: the last asker speaks next."""
        if await self._answer_in(text):
            return True
        if expected and await self._correction_in(text):
            return True
        if expected and self._question and answering.is_short(text) and not answering.is_talk(text):
            return True
        if wish := wish_in(text):  # "watch the fans when you rack it" is talk
            return (expected and wish.points_back) or await is_addressed_to_bot(
                self.turn, wish.question, self._state.focus, expected=False
            )
        return await is_addressed_to_bot(self.turn, text, self._state.focus, expected=expected)

    async def continues_a_question(self, text: str) -> bool:
        """Whether `text` makes or corrects a choice, in a question that a model may be halfway through."""
        return bool(await self._answer_in(text) or await self._correction_in(text))

    async def ask(self, text: str, quoted: str = "", attached: ListFile | None = None) -> Reply:
        if attached:
            return await self._start(Work(text=masked(text), attached=attached))
        if is_reset(text):
            await self._stored.forget(self._name)
            return Reply(headline="Done. I have forgotten this conversation.")
        if answer := await self._answer_in(text):
            return await self._resume(answer)
        if self._state.settled and (correction := await self._correction_in(text)):
            return await self._choose_again(self._state.settled, correction)
        if self._question and not wish_in(text) and await self._is_failed_answer(self._question, text, quoted):
            return self._still_open(self._question, text)
        return await self._start(Work(text=masked(text), quoted=masked(quoted)))

    async def press(self, action: Action, pressed_on: str) -> Reply:
        """`pressed_on` is the id of the reply that has the button."""
        if action.kind == "choose":
            interrupt_id, _, value = action.text.partition(":")
            if self._question and interrupt_id == self._found.interrupt_id:
                return await self._resume(Answer(value))
            return Reply(kind="refusal", headline="That question is settled, or a newer one has replaced it.")
        if action.kind == "ask" or (action.kind == "suggest" and action.plan is None):
            return await self._start(Work(text=action.text, suggested=True))
        if action.kind in ("watch", "unwatch"):
            return about_watches(self.turn)
        if action.plan is None:
            first, *rest = action.text.splitlines() or [action.label]
            return Reply(headline=first, notes=rest)
        self.turn.model = None
        work = Work(text=action.as_said, planner="button", plan=action.plan, suggested=action.kind == "suggest")
        if work.suggested:
            return await self._start(work)
        return await self._run_button(work, pressed_on, is_paging=action.kind == "page")

    async def _run_button(self, work: Work, pressed_on: str, *, is_paging: bool) -> Reply:
        """Only a button on the newest reply moves the thread on."""
        stored, name, state = self._stored, self._name, self._state
        is_on_newest = pressed_on == await stored.newest_reply(name, state)
        pages_an_aside = is_paging and pressed_on != reply_id(name, state.event_id)
        if is_on_newest and not pages_an_aside:
            return await self._start(work)
        aside = await stored.run_aside(name, state.starting(work, self._event_id), self._context)
        if aside.question:  # it needs a choice of its own, and a thread has one open question
            return await self._start(work)
        if is_on_newest or not is_paging:  # a page takes the place of the message that was pressed
            await stored.note_newest_reply(name, state, reply_id(name, self._event_id))
        return _reply_of(aside)

    async def _start(self, work: Work) -> Reply:
        state = self._state.starting(work, self._event_id)
        if self._question:  # the model may find that the new message is about it
            state.history = state.history.after(self._state.text, _reply_of(self._found))
        return await self._run(state)

    async def _resume(self, answer: Answer) -> Reply:
        await self._require_in_sight(self._question, answer)
        resume = {self._found.interrupt_id: answer.ruled_out if answer.value is None else answer.value}
        return await self._run(Command(resume=resume, update={"event_id": self._event_id}))

    async def _choose_again(self, settled: Settled, answer: Answer) -> Reply:
        """Go back to where the choice was made."""
        await self._require_in_sight(settled.question, answer)
        state = self._state.starting(settled.work, self._event_id)
        state.focus = settled.focus
        question = settled.question.model_copy(update={"ruled_out": answer.ruled_out})
        if answer.value is not None:
            state.choose(question, answer.value)
            return await self._run(state)
        state.choices = {key: value for key, value in state.choices.items() if key != question.key}
        state.question = question
        if not question.open_options:
            state.question = question.model_copy(update={"ruled_out": []})
        return await self._run(state)

    async def _require_in_sight(self, question: Question | None, answer: Answer) -> None:
        """Were the chosen object hidden by now, its namesake would take its place unasked."""
        if question and (chosen := question.object_of(answer.value)):
            await self.turn.directory.require_in_sight(chosen)

    async def _run(self, start: State | Command[Any]) -> Reply:
        return _reply_of(await self._stored.run(self._name, start, self._context))

    def _still_open(self, question: Question, text: str) -> Reply:
        reply = _reply_of(self._found)
        reply.headline = f"{answering.why_unsettled(question, text)} {reply.headline}"
        reply.notes.append("To leave it, say “cancel” or ask another question.")
        return reply

    async def _answer_in(self, text: str) -> Answer | None:
        if self._question is None:
            return None
        return await self._unless_another_name(answering.read_answer(self._question, text))

    async def _correction_in(self, text: str) -> Answer | None:
        if (settled := self._state.settled) is None:
            return None
        return await self._unless_another_name(answering.read_correction(settled.question, settled.value, text))

    async def _unless_another_name(self, answer: Answer | None) -> Answer | None:
        """ "Mainz" is no slip for "Maine" where NetBox has both."""
        if answer and answer.misspelt and await self._named(answer.misspelt):
            return None
        return answer

    async def _named(self, text: str) -> list[Ref]:
        await self.turn.directory.load()
        return [entry.ref for entry in self.turn.directory.called(text)]

    async def _is_failed_answer(self, question: Question, text: str, quoted: str) -> bool:
        """Whether a message that settles nothing was meant to, and is no new question."""
        if not answering.is_short(text) or (self.turn.model and self._state.asked_by == "plan"):
            return False  # the model reads free replies to its own questions
        asks = answering.is_worded_as_question(text)
        if not asks and (named := await self._named(answering.without_padding(text))):
            # A bare name is a new subject only if it is another of the same kind: a third device, in a choice of two.
            return any(map(question.offers, named)) or not any(question.is_among(ref.type) for ref in named)
        # A fragment such as "the active one" is about the choice, and not about the subject before it.
        # So is "it", while the question of which object is meant stays open.
        focus = self._state.focus if asks and not question.key.startswith(("name:", "near:")) else Focus()
        try:
            reading = await understand(replace(self.turn, model=None), text, focus, quoted)
        except Unsure:
            return not (asks and self.turn.model)
        except NotFound:
            return not asks
        except NeedsChoice:
            return not asks and len(answering.without_padding(text).split()) == 1
        except BotError:
            return False  # the graph will meet the same failure, and explain it
        if isinstance(reading, Reply):
            return reading.kind == "answer"  # a courtesy
        if isinstance(reading.answer, Report) and reading.answer.name == SEARCH.name:
            return len(answering.without_padding(text).split()) == 1  # a code that names nothing
        card = _type_of_card(reading)
        return not asks and card is not None and not question.is_among(card)


def _type_of_card(plan: Plan) -> str | None:
    step = plan.answer
    return step.type if isinstance(step, Fetch) and step.show == "one" and not step.fields else None


def _reply_of(snapshot: Snapshot) -> Reply:
    reply = snapshot.reply
    assert reply is not None  # every run ends in a reply or a question
    return reply
