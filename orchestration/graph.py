"""The path of one question, as a LangGraph graph. State is plain JSON; everything live is in `Context`."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypedDict

import structlog
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from orchestration.compose import compose as compose_reply
from orchestration.execute import Execution
from orchestration.explain import explain as explain_error
from orchestration.focus import Focus
from orchestration.reply import Reply
from orchestration.resolve import resolve as resolve_plan
from orchestration.steps import Plan, Report
from orchestration.turn import NeedsChoice, Question, Turn
from orchestration.understand import Declined, understand as read_question
from orchestration.understand.declining import declined_reply
from orchestration.wording import shortened

FORMAT = 1
_MOST_MESSAGES = 20
_LONGEST_MESSAGE = 1_000
_MOST_CHOICES = 100

log = structlog.get_logger()


class State(TypedDict, total=False):
    format: int
    scope: str  # the token that all of this was read with
    history: list[dict[str, str]]
    focus: str  # JSON, as are `plan` and `reply`
    choices: dict[str, str]  # settled for the whole thread

    # The rest is set anew by each turn.
    event_id: str
    text: str
    quoted: str
    planner: str
    plan: str
    answers: dict[str, str]  # settled for this question only
    question: dict[str, Any]
    asked_by: str
    reply: str


@dataclass
class Context:
    turn: Turn
    rows: int
    started: float  # on the event loop's clock
    use_model: bool = True
    outcome: Reply | Exception | None = None


Graph = CompiledStateGraph[State, Context, State, State]
Node = Callable[[State, Context], Awaitable[Command[str]]]


def new_turn(event_id: str, *, text: str, quoted: str = "", plan: Plan | None = None) -> State:
    """The input for a typed question, or for a button's plan."""
    return State(
        format=FORMAT,
        event_id=event_id,
        text=text,
        quoted=quoted,
        planner="button" if plan else "rules",
        plan=plan.model_dump_json() if plan else "",
        answers={},
        reply="",
    )


def new_thread(scope: str) -> State:
    return State(scope=scope, history=[], focus="{}", choices={})


async def understand(state: State, context: Context) -> Command[str]:
    reading = await read_question(
        context.turn, state["text"], Focus.model_validate_json(state["focus"]), state["quoted"]
    )
    if isinstance(reading, Plan):
        return Command(goto="resolve", update={"plan": reading.model_dump_json()})
    context.outcome = reading
    return Command(goto="compose")


async def resolve(state: State, context: Context) -> Command[str]:
    plan = Plan.model_validate_json(state["plan"])
    await context.turn.directory.load()
    return Command(goto="execute", update={"plan": (await resolve_plan(context.turn, plan)).model_dump_json()})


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
    plan = Plan.model_validate_json(state["plan"])
    await context.turn.directory.load()
    context.turn.netbox.fresh = plan.fresh
    context.outcome = await Execution(context.turn, plan).answer(context.rows)
    return Command(goto="compose")


async def compose(state: State, context: Context) -> Command[str]:
    reply = context.outcome
    assert isinstance(reply, Reply)
    if not state["plan"]:
        return _finish(state, reply, keep_focus=True)
    plan = Plan.model_validate_json(state["plan"])
    focus = Focus.model_validate_json(state["focus"]).after(plan, reply)
    return _finish(state | State(focus=focus.model_dump_json()), compose_reply(context.turn, plan, reply, context.rows))


async def explain(state: State, runtime: Runtime[Context]) -> Command[str]:
    error = runtime.context.outcome
    assert isinstance(error, Exception)
    if isinstance(error, Declined):
        return _finish(state, declined_reply(runtime.context.turn, error), keep_focus=error.refers_back)
    # After a question about something else has failed, "it" must not mean the object before that.
    return _finish(state, explain_error(error), keep_focus=state["planner"] == "button")


def _finish(state: State, reply: Reply, *, keep_focus: bool = True) -> Command[str]:
    exchange = [("user", state["text"]), ("assistant", reply.text)]
    history = [
        *state["history"],
        *({"role": role, "text": shortened(text, _LONGEST_MESSAGE)} for role, text in exchange),
    ]
    reply.usage = reply.usage.model_copy(update={"planner": state["planner"]})
    update = State(
        reply=reply.model_dump_json(),
        history=history[-_MOST_MESSAGES:],
        focus=state["focus"] if keep_focus else "{}",
    )
    return Command(goto=END, update=update)


def _guarded(node: Node) -> Callable[..., Awaitable[Command[str]]]:
    """`node` within the turn's time, with a question leading to `clarify` and any failure to `explain`."""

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
            return Command(goto="explain")

    return run


def _seconds_allowed(state: State, context: Context) -> float:
    settings = context.turn.settings
    steps = Plan.model_validate_json(state["plan"]).steps if state["plan"] else []
    return settings.export_seconds if any(isinstance(step, Report) for step in steps) else settings.turn_seconds


def build_graph(saver: BaseCheckpointSaver[Any]) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    for node in (understand, resolve, execute, compose):
        graph.add_node(node.__name__, _guarded(node))
    graph.add_node(clarify)
    graph.add_node(explain)
    graph.add_conditional_edges(START, _first_node)
    return graph.compile(checkpointer=saver)


async def _first_node(state: State) -> str:
    return "resolve" if state["plan"] else "understand"
