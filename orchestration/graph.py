"""The path of one question, as a LangGraph graph.

    understand ---steps---> resolve ---> execute ---> compose
        |                    ^              |
      unsure               steps            | results to look at, or why a step was refused
        v                    |              |
    plan (the model) --------+ <------------+

Any of those four may stop in `clarify` for the person's choice, and then runs again. A failure leads to `explain`.
For `watch …` and `every …`, the steps end in `offer`, which may stop or fail likewise.
A node changes the state that it is given, and returns the name of the next node.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_type_hints

import structlog
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from orchestration.conversation.disclosure import disclosed, refusal_notes
from orchestration.conversation.explain import explain as explain_error
from orchestration.conversation.focus import Focus
from orchestration.conversation.history import History
from orchestration.conversation.turn import Ambiguous, NeedsChoice, Question, Turn, Unsure
from orchestration.errors import NoSuchWord, NotFound, Refused, TooManyRows
from orchestration.execution.compose import compose as compose_reply
from orchestration.execution.execute import Execution
from orchestration.execution.resolve import resolve as resolve_plan
from orchestration.netbox.client.gaps import Gaps
from orchestration.planner.dialogue import Dialogue
from orchestration.planner.preview import preview
from orchestration.planner.situation import Situation
from orchestration.reply import Planner, Reply
from orchestration.reports.lists.files import ListFile
from orchestration.state.checkpoints import STORED_AS_JSON
from orchestration.steps import Fetch, Name, Plan, Ref, Report
from orchestration.understand import understand as read_question
from orchestration.understand import understand_file, with_its_alert
from orchestration.watches.offer import about_watches, as_wishes
from orchestration.watches.offer import offer as offer_watch
from orchestration.watches.wish import Wish, asks_for_the_list, wish_in

FORMAT = 1
_MOST_CHOICES = 100

log = structlog.get_logger()

Asker = Literal["understand", "plan", "resolve", "execute", "offer"]  # the nodes that may need a choice


class Work(BaseModel):
    """One question, and how far the graph has got with it. Each new question starts from these defaults."""

    text: str = ""
    quoted: str = ""
    attached: Annotated[ListFile | None, STORED_AS_JSON] = None
    planner: Planner = "rules"
    suggested: bool = False  # the button is a suggestion, which stands for a typed question
    plan: Annotated[Plan | None, STORED_AS_JSON] = None
    dialogue: Annotated[Dialogue | None, STORED_AS_JSON] = None
    answers: dict[str, str] = {}  # choices that hold for this question only
    question: Question | None = None  # what `clarify` asks
    asked_by: Asker = "understand"

    @property
    def wish(self) -> Wish | None:
        return wish_in(self.text)

    @property
    def asked(self) -> str:
        """The question, without the words that ask for it to be watched."""
        return wish.question if (wish := self.wish) else self.text


class Settled(BaseModel):
    """The latest choice, with all that is needed to go back and make it differently."""

    question: Question
    value: str
    work: Work
    focus: Focus


class State(Work):
    """What a thread keeps between turns. A new field needs a default, so that stored threads still open."""

    format: int = FORMAT
    scope: str = ""  # the token that all of this was read with
    history: Annotated[History, STORED_AS_JSON] = History()
    focus: Annotated[Focus, STORED_AS_JSON] = Focus()
    choices: dict[str, str] = {}  # those that hold for the whole thread
    event_id: str = ""  # of the last turn
    reply: Annotated[Reply | None, STORED_AS_JSON] = None
    settled: Annotated[Settled | None, STORED_AS_JSON] = None

    def starting(self, work: Work, event_id: str) -> "State":
        return self.model_copy(update=dict(work) | {"event_id": event_id, "reply": None, "settled": None})

    def choose(self, question: Question, value: str) -> None:
        self.question = None
        work = Work(**{name: getattr(self, name) for name in Work.model_fields}).model_copy(deep=True)
        self.settled = Settled(question=question, value=value, work=work, focus=self.focus)
        if question.remember:
            choices = self.choices | {question.key: value}
            self.choices = dict(list(choices.items())[-_MOST_CHOICES:])
        else:
            self.answers = self.answers | {question.key: value}

    def channels(self) -> dict[str, Any]:
        """The state as LangGraph takes it. The stored format has the question as a mapping."""
        return dict(self) | {"question": self.question.model_dump() if self.question else None}


@dataclass
class Context:
    """What is live during a turn, and never stored."""

    turn: Turn
    rows: int
    started: float  # on the event loop's clock
    has_more: bool = False  # rows are left for a next page
    failure: Exception | None = None  # for `explain`


Graph = CompiledStateGraph[State, Context, Any, State]
Node = Callable[[State, Context], Awaitable[str]]


async def understand(state: State, context: Context) -> Literal["clarify", "resolve", "plan", "compose"]:
    # A button brings its plan, and a corrected choice brings the work that was done before it.
    if state.question:
        return "clarify"
    if state.plan:
        return "resolve"
    if state.dialogue:
        return "plan"
    turn, focus = context.turn, state.focus

    async def read() -> Plan | Reply:
        turn.netbox.gaps = Gaps()  # those of an earlier reading may rest on older names
        if asks_for_the_list(state.text):
            return about_watches(turn)
        if (wish := state.wish) and wish.points_back:
            state.focus = await with_its_alert(turn, "it", focus, state.quoted)
            return wish.plan_in(state.focus) or about_watches(turn)
        if state.attached:
            return await understand_file(turn, state.asked, state.attached)
        state.focus = await with_its_alert(turn, state.asked, focus, state.quoted)
        return await read_question(turn, state.asked, state.focus, state.quoted)

    try:
        reading = await read()
    except (Unsure, NotFound, NeedsChoice):
        # A script can add a name without logging it, so "there is none" never rests on an overdue index.
        if not await turn.directory.renew():
            raise
        reading = await read()
    else:
        if await turn.directory.confirm(None if state.quoted else _names_behind(reading)):
            reading = await read()
    if isinstance(reading, Reply):
        state.reply = reading
        return "compose"
    state.plan = reading
    return "resolve"


async def plan(state: State, context: Context) -> Literal["resolve", "clarify", "__end__"]:
    turn, dialogue = context.turn, state.dialogue
    assert dialogue is not None
    await turn.directory.confirm()
    situation = await Situation.read(turn, state.asked, state.quoted, state.focus, state.history)
    outcome = await dialogue.advance(turn, situation)
    if isinstance(outcome, Plan):
        state.plan = outcome
        return "resolve"
    if isinstance(outcome, Question):
        state.question, state.asked_by = outcome, "plan"
        return "clarify"
    state.planner = "model" if turn.usage.model_calls else "rules"
    return _finish(state, context, outcome, keep_focus=dialogue.keeps_focus)


async def resolve(state: State, context: Context) -> Literal["execute", "offer"]:
    assert state.plan is not None
    await context.turn.directory.confirm(_names_behind(state.plan))
    state.plan = await resolve_plan(context.turn, state.plan)
    return "offer" if state.wish and not state.dialogue else "execute"  # a model's plan is judged by its answer


async def execute(state: State, context: Context) -> Literal["compose", "offer", "plan", "__end__"]:
    turn, steps, dialogue = context.turn, state.plan, state.dialogue
    assert steps is not None
    await turn.directory.load()
    turn.netbox.fresh = steps.fresh
    if not dialogue:  # the names were found, so it no longer matters where else they were sought
        turn.netbox.gaps.doubted.clear()
    if dialogue and dialogue.looking:
        dialogue.saw(steps, await preview(turn, steps))
        return _to_model(state, dialogue)
    execution = Execution(turn, steps)
    reply = await execution.answer(context.rows)
    if dialogue and (doubt := dialogue.doubt_about(turn, steps, reply)):
        return _finish(state, context, doubt, keep_focus=dialogue.keeps_focus)
    if state.wish:
        return "offer"
    context.has_more = execution.has_more
    state.reply = dialogue.worded(turn, reply) if dialogue else reply
    return "compose"


async def offer(state: State, context: Context) -> Literal["__end__"]:
    turn, steps, wish = context.turn, state.plan, state.wish
    assert steps is not None and wish is not None
    await turn.directory.load()
    turn.netbox.gaps.doubted.clear()
    reply = await offer_watch(turn, wish, steps, is_follow_up=state.focus.plan is not None)
    state.focus = state.focus.after(steps, reply)
    return _finish(state, context, reply.model_copy(update={"plan": steps}))


async def compose(state: State, context: Context) -> Literal["__end__"]:
    reply, steps = state.reply, state.plan
    assert reply is not None
    if steps is None:
        # After a refused change, "it" is the object of that request and no longer the one before.
        is_the_same = reply.subjects == state.focus.subjects[:1] or state.focus.is_about_alert(reply.subjects)
        if reply.kind == "refusal" and not is_the_same:
            state.focus = Focus(subjects=reply.subjects)
        return _finish(state, context, reply)
    state.focus = state.focus.after(steps, reply)
    if steps.by_model and state.planner == "button":  # a later page has no planner to be marked by
        reply.notes.append("Planned by a model: check what it asked.")
    return _finish(state, context, compose_reply(context.turn, steps, reply, context.rows, context.has_more))


async def clarify(state: State, context: Context) -> Literal[Asker, "clarify", "__end__"]:
    """Resumed with the chosen value, or with a list of the values that the person has ruled out."""
    question = state.question
    assert question is not None
    # Nothing may be done before this line, because resuming runs the node again from its top.
    answer: str | list[str] = interrupt(question.model_dump())
    if isinstance(answer, str):
        state.choose(question, answer)
        return state.asked_by
    state.question = question.model_copy(update={"ruled_out": answer})
    if state.question.open_options:
        return "clarify"
    return _finish(state, context, Reply(headline="All right, I have dropped that question."), keep_focus=False)


async def explain(state: State, context: Context) -> Literal["__end__"]:
    error, dialogue = context.failure, state.dialogue
    assert error is not None
    if dialogue is None:
        return _finish(state, context, _explained(error), keep_focus=_keeps_focus(state, error))
    if isinstance(error, TimeoutError):
        limit = f"I found no answer within my limit of {context.turn.settings.turn_seconds:g} seconds."
        return _finish(
            state, context, dialogue.giving_up(f"{limit} Try a narrower question."), keep_focus=dialogue.keeps_focus
        )
    reply = explain_error(error)
    if dialogue.fallback.suggestions:
        reply = dialogue.giving_up(reply.text)
    return _finish(state, context, reply, keep_focus=False)


def _names_behind(reading: Plan | Reply) -> set[str] | None:
    """The types whose names a reading rests on, or None if it may rest on any."""
    if isinstance(reading, Reply) or any(isinstance(step, Report) and not step.of for step in reading.steps):
        return None
    fetches = [step for step in reading.steps if isinstance(step, Fetch)]
    values = [value for step in fetches for each in step.conditions for value in each.values]
    if any(isinstance(value, Name) for value in values):
        return None
    return {value.type for value in values if isinstance(value, Ref)}


def _explained(error: Exception) -> Reply:
    return error.reply if isinstance(error, Unsure) else explain_error(error)


def _keeps_focus(state: State, error: Exception) -> bool:
    """After a question about something else has failed, "it" must not mean the object before that."""
    if isinstance(error, Unsure):
        return error.keeps_focus
    if state.plan and state.focus.stays_with_alert(state.plan):
        return True
    return state.planner == "button" and not state.suggested


def _finish(state: State, context: Context, reply: Reply, *, keep_focus: bool = True) -> Literal["__end__"]:
    if wish := state.wish:
        reply = as_wishes(context.turn, wish, reply)
    state.reply = reply = disclosed(context.turn, reply)
    state.history = state.history.after(state.text, reply, typed=state.planner != "button" and not state.suggested)
    state.dialogue = state.question = None
    if not keep_focus:
        state.focus = Focus(plan=state.focus.plan)  # "and sw02?" can still ask the last question again
    return "__end__"


def _to_model(state: State, dialogue: Dialogue) -> Literal["plan"]:
    state.planner, state.plan, state.dialogue = "model", None, dialogue
    return "plan"


def _after_failure(
    state: State, context: Context, node: Asker, error: Exception
) -> Literal["clarify", "plan", "explain"]:
    if isinstance(error, NeedsChoice):
        state.question = error.question.model_copy(update={"notes": refusal_notes(context.turn.netbox)})
        state.asked_by = node
        return "clarify"
    is_for_a_model = isinstance(error, Unsure | Refused | NoSuchWord) and not isinstance(error, Ambiguous)
    if context.turn.model and state.planner == "rules" and is_for_a_model:
        return _to_model(state, Dialogue(fallback=_explained(error), keeps_focus=_keeps_focus(state, error)))
    if state.dialogue and node != "plan" and isinstance(error, Refused | NotFound | TooManyRows):
        state.dialogue.failed(context.turn, error, was_running=node == "execute")
        return _to_model(state, state.dialogue)
    context.failure = error
    return "explain"


def _deadline(state: State, context: Context) -> float:
    settings = context.turn.settings
    has_report = state.plan and any(isinstance(step, Report) for step in state.plan.steps)
    return context.started + (settings.export_seconds if has_report else settings.turn_seconds)


def _guarded(name: Asker, node: Node) -> Node:
    """`node` within the turn's time. If it fails, its half-finished exchange with the model is dropped."""

    async def run(state: State, context: Context) -> str:
        context.turn.choices = state.choices | state.answers
        dialogue_before = state.dialogue
        if dialogue_before:  # the one part of the state that nodes change in place
            state.dialogue = dialogue_before.model_copy(deep=True)
        latest = context.started + context.turn.settings.export_seconds
        try:
            async with context.turn.netbox.lane.until(_deadline(state, context), latest=latest):
                return await node(state, context)
        except Exception as error:
            state.dialogue = dialogue_before
            return _after_failure(state, context, name, error)

    return run


def _routes(function: Callable[..., object]) -> set[str]:
    """The nodes that `function` may lead to, from the return type that mypy holds it to."""
    return set(get_args(get_type_hints(function)["return"]))


def build_graph(saver: BaseCheckpointSaver[Any] | None) -> Graph:
    """Without a saver, a run leaves nothing behind."""
    graph: StateGraph[State, Context, Any, State] = StateGraph(State, context_schema=Context)

    def add(name: str, node: Node, routes: set[str]) -> None:
        async def run(state: State, runtime: Runtime[Context]) -> Command[str]:
            log.debug("node", node=name)
            following = await node(state, runtime.context)
            return Command(goto=following, update=state.channels())

        graph.add_node(name, run, destinations=tuple(sorted(routes)))

    askers: dict[Asker, Node] = {"understand": understand, "plan": plan, "resolve": resolve, "execute": execute}
    askers["offer"] = offer
    for name, asker in askers.items():
        add(name, _guarded(name, asker), _routes(asker) | (_routes(_after_failure) - {name}))
    for node in (compose, clarify, explain):
        add(node.__name__, node, _routes(node))
    graph.add_edge(START, "understand")
    return graph.compile(checkpointer=saver)
