"""The path of one question, as a LangGraph graph. State is plain JSON; everything live is in `Context`.

understand --steps--> resolve --> execute --> compose
     |                  ^  |         |
  declined              |  clarify   | a look at results, or a refused step and why
     v                  |            v
   plan (model) --------+ <----------+          any other failure -> explain
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypedDict

import structlog
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from orchestration.conversation.explain import explain as explain_error
from orchestration.conversation.focus import Focus
from orchestration.conversation.history import History
from orchestration.conversation.turn import NeedsChoice, Question, Turn
from orchestration.errors import NotFound, Refused, TooManyRows
from orchestration.execution.compose import compose as compose_reply
from orchestration.execution.execute import Execution
from orchestration.execution.resolve import resolve as resolve_plan
from orchestration.planner.briefing import brief
from orchestration.planner.dialogue import Dialogue
from orchestration.planner.preview import preview
from orchestration.planner.written_steps import those_steps
from orchestration.reply import Reply
from orchestration.steps import Plan, Report
from orchestration.understand import Declined
from orchestration.understand import understand as read_question
from orchestration.understand.declining import declined_reply

FORMAT = 1
_MOST_CHOICES = 100

log = structlog.get_logger()


class State(TypedDict, total=False):
    format: int
    scope: str  # the token that all of this was read with
    history: str  # JSON, as are `focus`, `plan`, `dialogue` and `reply`
    focus: str
    choices: dict[str, str]  # settled for the whole thread

    # The rest is set anew by each turn.
    event_id: str
    text: str
    quoted: str
    planner: str
    plan: str
    dialogue: str
    answers: dict[str, str]  # settled for this question only
    question: dict[str, Any]
    asked_by: str
    reply: str


@dataclass
class Context:
    turn: Turn
    rows: int
    started: float  # on the event loop's clock
    overheard: bool = False  # the message may yet turn out to be people's talk
    has_more: bool = False
    outcome: Reply | Exception | None = None
    composed: Reply | None = None  # spares parsing the state's copy
    _plans: dict[str, Plan] = field(default_factory=dict)

    def plan_in(self, state: State) -> Plan:
        """Parsed once, however many nodes read it."""
        if state["plan"] not in self._plans:
            self._plans[state["plan"]] = Plan.model_validate_json(state["plan"])
        return self._plans[state["plan"]]


Graph = CompiledStateGraph[State, Context, State, State]
Node = Callable[[State, Context], Awaitable[Command[str]]]


def new_turn(event_id: str, *, text: str, quoted: str = "", plan: Plan | None = None) -> State:
    """The input for a typed question, or for a button's plan."""
    return State(
        event_id=event_id,
        text=text,
        quoted=quoted,
        planner="button" if plan else "rules",
        plan=plan.model_dump_json() if plan else "",
        dialogue="",
        answers={},
        reply="",
    )


def new_thread(scope: str) -> State:
    return State(format=FORMAT, scope=scope, history="{}", focus="{}", choices={})


def remembering(state: State, reply: Reply) -> State:
    """`state` with its question and `reply` in the history."""
    return state | State(
        history=History.model_validate_json(state["history"]).after(state["text"], reply).model_dump_json()
    )


async def understand(state: State, context: Context) -> Command[str]:
    if state["plan"]:  # a button's
        return Command(goto="resolve")
    focus = Focus.model_validate_json(state["focus"])
    try:
        reading = await read_question(context.turn, state["text"], focus, state["quoted"])
    except (Declined, NotFound, NeedsChoice):
        # A script can add a name without logging it, so "there is none" never rests on an overdue index.
        if not await context.turn.directory.renew():
            raise
        reading = await read_question(context.turn, state["text"], focus, state["quoted"])
    if isinstance(reading, Plan):
        return Command(goto="resolve", update={"plan": reading.model_dump_json()})
    context.outcome = reading
    return Command(goto="compose")


async def plan(state: State, context: Context) -> Command[str]:
    turn, dialogue = context.turn, Dialogue.model_validate_json(state["dialogue"])
    if not dialogue.messages:
        focus, history = Focus.model_validate_json(state["focus"]), History.model_validate_json(state["history"])
        dialogue.messages = await brief(turn, state["text"], state["quoted"], focus, history)
        dialogue.steps = those_steps(focus)
    outcome = await dialogue.advance(turn)
    update = State(dialogue=dialogue.model_dump_json())
    if isinstance(outcome, Plan):
        return Command(goto="resolve", update=update | State(plan=outcome.model_dump_json()))
    if context.overheard and (dialogue.not_for_us or isinstance(outcome, Question)):
        return Command(goto=END, update=State(text="", dialogue="", plan=""))
    if isinstance(outcome, Question):
        return Command(goto="clarify", update=update | State(question=outcome.model_dump(), asked_by="plan"))
    planner = "model" if turn.usage.model_calls else "rules"
    return _finish(state | State(planner=planner), outcome, keep_focus=dialogue.keeps_focus)


async def resolve(state: State, context: Context) -> Command[str]:
    if context.overheard:
        context.turn.netbox.progress("")
    await context.turn.directory.load()
    resolved = await resolve_plan(context.turn, context.plan_in(state))
    return Command(goto="execute", update={"plan": resolved.model_dump_json()})


async def clarify(state: State) -> Command[str]:
    """Does nothing before the interrupt, because resuming runs the node again from its top."""
    question = Question.model_validate(state["question"])
    chosen = {question.key: interrupt(state["question"])}
    if question.remember:
        update = {"choices": dict([*(state["choices"] | chosen).items()][-_MOST_CHOICES:])}
    else:
        update = {"answers": state["answers"] | chosen}
    return Command(goto=state["asked_by"], update=update)


async def execute(state: State, context: Context) -> Command[str]:
    turn, steps = context.turn, context.plan_in(state)
    await turn.directory.load()
    turn.netbox.fresh = steps.fresh
    dialogue = _dialogue(state)
    if dialogue and dialogue.looking:
        dialogue.saw(steps, await preview(turn, steps))
        return _to_model(dialogue)
    execution = Execution(turn, steps)
    reply = await execution.answer(context.rows)
    context.has_more = execution.has_more
    context.outcome = dialogue.worded(turn, reply) if dialogue else reply
    return Command(goto="compose")


async def compose(state: State, context: Context) -> Command[str]:
    reply = context.outcome
    assert isinstance(reply, Reply)
    if not state["plan"]:
        return _finish(state, reply)
    steps = context.plan_in(state)
    focus = Focus.model_validate_json(state["focus"]).after(steps, reply)
    if steps.by_model and state["planner"] == "button":  # a later page has no planner to be marked by
        reply.notes.append("Planned by a model: check what it asked.")
    context.composed = reply = compose_reply(context.turn, steps, reply, context.rows, context.has_more)
    return _finish(state | State(focus=focus.model_dump_json()), reply)


async def explain(state: State, runtime: Runtime[Context]) -> Command[str]:
    turn, error = runtime.context.turn, runtime.context.outcome
    assert isinstance(error, Exception)
    if isinstance(error, TimeoutError) and (dialogue := _dialogue(state)):
        limit = f"I found no answer within my limit of {turn.settings.turn_seconds:g} seconds."
        return _finish(state, dialogue.giving_up(f"{limit} Try a narrower question."), keep_focus=dialogue.keeps_focus)
    return _finish(state, _explained(turn, error), keep_focus=_keeps_focus(state, error))


def _explained(turn: Turn, error: Exception) -> Reply:
    return declined_reply(turn, error) if isinstance(error, Declined) else explain_error(error)


def _keeps_focus(state: State, error: Exception) -> bool:
    """After a question about something else has failed, "it" must not mean the object before that."""
    return error.refers_back if isinstance(error, Declined) else state["planner"] == "button"


def _finish(state: State, reply: Reply, *, keep_focus: bool = True) -> Command[str]:
    update = State(
        reply=reply.model_dump_json(),
        planner=state["planner"],
        history=remembering(state, reply)["history"],
        focus=state["focus"] if keep_focus else "{}",
        dialogue="",
    )
    return Command(goto=END, update=update)


def _dialogue(state: State) -> Dialogue | None:
    return Dialogue.model_validate_json(state["dialogue"]) if state["dialogue"] else None


def _to_model(dialogue: Dialogue) -> Command[str]:
    return Command(goto="plan", update=State(planner="model", plan="", dialogue=dialogue.model_dump_json()))


def _guarded(node: Node) -> Callable[..., Awaitable[Command[str]]]:
    """`node` within the turn's time, with a question leading to `clarify` and a failure to `plan` or `explain`."""

    async def run(state: State, runtime: Runtime[Context]) -> Command[str]:
        context = runtime.context
        context.turn.choices = state["choices"] | state["answers"]
        log.debug("node", node=node.__name__)
        try:
            async with asyncio.timeout_at(context.started + _seconds_allowed(state, context)):
                return await node(state, context)
        except NeedsChoice as need:
            return Command(goto="clarify", update={"question": need.question.model_dump(), "asked_by": node.__name__})
        except Exception as error:
            context.outcome = error
            dialogue = None if node is plan else _model_may_help(state, context.turn, error)
            return _to_model(dialogue) if dialogue else Command(goto="explain")

    return run


def _model_may_help(state: State, turn: Turn, error: Exception) -> Dialogue | None:
    if turn.model and state["planner"] == "rules" and isinstance(error, Declined | Refused):
        return Dialogue(fallback=_explained(turn, error), keeps_focus=_keeps_focus(state, error))
    if isinstance(error, Refused | NotFound | TooManyRows) and (dialogue := _dialogue(state)):
        dialogue.refused(error)
        return dialogue
    return None


def _seconds_allowed(state: State, context: Context) -> float:
    settings = context.turn.settings
    steps = context.plan_in(state).steps if state["plan"] else []
    return settings.export_seconds if any(isinstance(step, Report) for step in steps) else settings.turn_seconds


def build_graph(saver: BaseCheckpointSaver[Any]) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    for node in (understand, plan, resolve, execute, compose):
        graph.add_node(node.__name__, _guarded(node))
    graph.add_node(clarify)
    graph.add_node(explain)
    graph.add_edge(START, "understand")
    return graph.compile(checkpointer=saver)
