"""One question's exchange with the model. It is part of the graph's state, so a clarification repeats no call."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from orchestration.conversation.explain import explain
from orchestration.conversation.turn import Option, Question, Turn
from orchestration.errors import BotError, NotFound, OverLimit, Refused
from orchestration.llm.endpoint import Completion, Message, ModelError
from orchestration.llm.sentence_check import supported
from orchestration.planner.prompt import tools, type_sheet
from orchestration.planner.written_steps import problems_in, read_steps
from orchestration.reply import Reply, Section
from orchestration.steps import Plan, Step, inputs_of, needed_for
from orchestration.text.wording import listed, shortened

MOST_CALLS = 6
MOST_STEPS = 50
_FAILURES_BEFORE_LARGE_MODEL = 2
_MOST_DESCRIBED = 4
_LONGEST_OPTION = 75
_SPLIT_IT = "Try it as two simpler questions."


class _Run(BaseModel):
    steps: list[dict[str, Any]] = Field(min_length=1)
    look: bool | None = False


class _Conclude(BaseModel):
    step: str
    say: str | None = None


class _Describe(BaseModel):
    types: list[str] = Field(min_length=1)


class _Ask(BaseModel):
    question: str
    options: list[str] = Field(min_length=2, max_length=10)


class _Decline(BaseModel):
    why: Literal["cannot", "write", "off_topic", "unclear"]
    say: str | None = None


class Dialogue(BaseModel):
    fallback: Reply  # what the bot says if the model does no better
    keeps_focus: bool  # whether the thread's subjects outlive a failure
    messages: list[Message] = []
    steps: list[Step] = []  # those that later steps may use
    seen: list[str] = []  # the ids of those that the model has looked at
    results: list[str] = []  # the previews that the model has seen
    calls: int = 0
    failures: int = 0
    steps_written: int = 0
    looking: bool = False  # the plan in hand is for the model's eyes, not yet the answer
    sentences: str = ""  # the model's wording of the answer, not yet checked
    question: Question | None = None  # the model's own, while it waits for the person

    async def advance(self, turn: Turn) -> Plan | Question | Reply:
        """Call the model until there is a plan to run, a question for the person, or a final reply."""
        if turn.model is None:
            return self.fallback
        if self.question:
            self._tell(f"The person chose: {turn.choices[self.question.key]}")
            self.question = None
        while self.calls < MOST_CALLS:
            self.calls += 1
            large = self.failures >= _FAILURES_BEFORE_LARGE_MODEL
            try:
                completion = await turn.model.complete(self.messages, tools(has_looked=bool(self.results)), large=large)
                if outcome := await self._follow(turn, completion):
                    return outcome
            except Refused as error:
                self.refused(error)
            except (ModelError, OverLimit) as error:
                return self.giving_up(str(error))
        return self.giving_up(f"I found no way to answer within my limit of {MOST_CALLS} model calls. {_SPLIT_IT}")

    def saw(self, plan: Plan, results: str) -> None:
        """Keep the steps of a look, with their names settled, and show the model what they gave."""
        ran = {step.id: step for step in plan.steps}
        self.steps = [ran.get(step.id, step) for step in self.steps]
        self.seen += ran
        self.results.append(results)
        self._tell(results)

    def refused(self, error: BotError) -> None:
        self.failures += 1
        if isinstance(error, NotFound | OverLimit):  # true, and more use to the person than "I didn't understand"
            self.fallback = self.giving_up(str(error)) if self.fallback.suggestions else explain(error)
        self._tell(f"Refused: {error} Send the whole plan again, corrected, or decline.")

    def giving_up(self, reason: str) -> Reply:
        return self.fallback.model_copy(update={"notes": list(dict.fromkeys([*self.fallback.notes, reason]))})

    def worded(self, turn: Turn, reply: Reply) -> Reply:
        """`reply` led by those of the model's sentences that the results bear out."""
        sentences = supported(self.sentences, " ".join(self.results), turn.netbox.schema)
        if not sentences or reply.kind != "answer" or not turn.settings.model_sees_rows:
            return reply
        summary = Section(title="In the model's words", lines=[" ".join(sentences)])
        return reply.model_copy(update={"sections": [summary, *reply.sections]})

    async def _follow(self, turn: Turn, completion: Completion) -> Plan | Question | Reply | None:
        if not completion.calls and not completion.truncated:
            raise ModelError("The model gave no steps that I could run.")
        if completion.truncated:
            raise Refused("Your reply was cut off at the length limit. Write fewer steps.")
        call = completion.calls[0]
        function = {"name": call.name, "arguments": call.arguments}
        sent = {"id": f"call{self.calls:05}", "type": "function", "function": function}
        self.messages.append({"role": "assistant", "content": None, "tool_calls": [sent]})
        try:
            if len(completion.calls) > 1:
                raise Refused("Make one call, with all the steps in it.")
            match call.name:
                case "run":
                    return await self._run(turn, _Run.model_validate_json(call.arguments))
                case "conclude":
                    return self._conclude(_Conclude.model_validate_json(call.arguments))
                case "describe":
                    await self._describe(turn, _Describe.model_validate_json(call.arguments))
                    return None
                case "ask":
                    return self._ask(turn, _Ask.model_validate_json(call.arguments))
                case "decline":
                    return self._decline(turn, _Decline.model_validate_json(call.arguments))
        except ValidationError as error:
            raise Refused(f"The arguments are malformed. {problems_in(error)}") from error
        raise Refused(f"There is no function “{shortened(call.name, 40)}”. Steps go in `run`.")

    async def _run(self, turn: Turn, run: _Run) -> Plan:
        self.steps_written += len(run.steps)
        if self.steps_written > MOST_STEPS:
            raise OverLimit(f"That needs more than my limit of {MOST_STEPS} steps. {_SPLIT_IT}")
        await turn.directory.load()
        steps = await read_steps(turn, run.steps, self.steps)
        written = [step for step in steps if not any(step is kept for kept in self.steps)]
        self.looking, self.sentences = bool(run.look), ""
        ends = written if self.looking else written[-1:]
        needed = {step.id for end in ends for step in needed_for(steps, end.id)}
        # An answer to half of a question must not pass for the whole.
        used = {name for step in steps for name in inputs_of(step)}
        if unused := [step.id for step in written if step.id not in needed | used]:
            raise Refused(f"Only the last step is shown, and it does not use {listed(unused)}. Combine them, or look.")
        self.steps = steps
        self.seen = [step.id for step in steps if step.id in self.seen and step not in written]
        return Plan(steps=[step for step in steps if step.id in needed], by_model=True)

    def _conclude(self, conclusion: _Conclude) -> Plan:
        if conclusion.step not in self.seen or not (steps := needed_for(self.steps, conclusion.step)):
            raise Refused(f"You have not looked at a step “{conclusion.step}”.")
        self.looking, self.sentences = False, conclusion.say or ""
        return Plan(steps=steps, by_model=True)

    async def _describe(self, turn: Turn, wanted: _Describe) -> None:
        types = turn.netbox.schema.types
        sheets = [type_sheet(types[name]) for name in wanted.types[:_MOST_DESCRIBED] if name in types]
        if turn.toolbox:
            sheets += filter(None, [await turn.toolbox.describe(name) for name in wanted.types[:_MOST_DESCRIBED]])
        if len(sheets) < len(wanted.types[:_MOST_DESCRIBED]):  # some name is unknown
            sheets.append(f"The types are: {' '.join(types)}")
        self._tell("\n".join(sheets))

    def _ask(self, turn: Turn, ask: _Ask) -> Question:
        labels = list(dict.fromkeys(shortened(" ".join(option.split()), _LONGEST_OPTION) for option in ask.options))
        text = self._own_words(turn, ask.question)
        if not text or not all(self._own_words(turn, label) for label in labels):
            raise Refused("The question and its options may hold only names and numbers from the context or results.")
        options = [Option(label=label, value=label) for label in labels]
        self.question = Question(key=f"model:{self.calls}", text=text, options=options, remember=False)
        return self.question

    def _decline(self, turn: Turn, decline: _Decline) -> Reply:
        actions = self.fallback.actions
        if decline.why == "write":
            return Reply(kind="refusal", headline="I only read NetBox, so I can't change anything. Do that in NetBox.")
        if decline.why == "off_topic" and not self.fallback.suggestions:
            return Reply(kind="refusal", headline="I can only help with questions about NetBox.", actions=actions)
        if self.fallback.kind == "not_found":
            return self.fallback
        if reason := self._own_words(turn, decline.say or ""):
            return Reply(kind="unsure", headline=f"I can't tell. {reason}", actions=actions)
        return self.fallback

    def _own_words(self, turn: Turn, text: str) -> str:
        given = " ".join(message["content"] for message in self.messages if message["role"] != "assistant")
        return " ".join(supported(text, given, turn.netbox.schema, opens_with_name=False))

    def _tell(self, content: str) -> None:
        """Reply to the model's last call."""
        calls = self.messages[-1].get("tool_calls")
        sender = {"role": "tool", "tool_call_id": calls[0]["id"]} if calls else {"role": "user"}
        self.messages.append(sender | {"content": content})
