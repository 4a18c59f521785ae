"""One question's exchange with the model. It is part of the graph's state, so a clarification repeats no call."""

from contextlib import suppress

from pydantic import BaseModel, field_validator

from orchestration.conversation.explain import explain
from orchestration.conversation.turn import NeedsChoice, Option, Question, Turn
from orchestration.errors import BotError, NotFound, OverLimit, Refused
from orchestration.execution.resolve import resolve
from orchestration.llm.choices import choice_in
from orchestration.llm.endpoint import Completion, Message, ModelError
from orchestration.llm.sentence_check import supported
from orchestration.planner.additions import added
from orchestration.planner.briefing import brief
from orchestration.planner.contents import Contents
from orchestration.planner.coverage import Coverage
from orchestration.planner.moves import Ask, Conclude, Decline, Describe, Form, Run, choices, move_of
from orchestration.planner.omissions import left_out, left_to_a_report, partly_named
from orchestration.planner.prompt import within_context
from orchestration.planner.sheets import report_sheet, type_sheet
from orchestration.planner.situation import Situation
from orchestration.planner.spelling import type_named
from orchestration.planner.verdicts import as_a_suggestion, declined, form_for, quoted, refusal_with_a_question
from orchestration.planner.written_steps import read_steps, those_steps
from orchestration.reply import Reply, Section
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Plan, Step, inputs_of, needed_for
from orchestration.text.wording import listed, shortened
from orchestration.understand.words.spans import LITERALS

MOST_CALLS = 6
MOST_STEPS = 50
_FAILURES_BEFORE_LARGE_MODEL = 2
_MOST_FAILURES = 4
_MOST_DESCRIBED = 4
_LONGEST_OPTION = 75
_LONGEST_UNREADABLE = 300
_SPLIT_IT = "Try it as two simpler questions."

Outcome = Plan | Question | Reply


class Dialogue(BaseModel):
    fallback: Reply  # what the bot says if the model does no better
    keeps_focus: bool  # whether the thread's subjects outlive a failure
    messages: list[Message] = []
    steps: list[Step] = []  # those that later steps may use
    seen: list[str] = []  # the ids of those that the model has looked at
    results: list[str] = []  # the previews that the model has seen
    chosen: list[str] = []  # the person's answers to its questions
    calls: int = 0
    failures: int = 0
    steps_written: int = 0
    was_sent_back: bool = False  # a plan did not fit the question
    partly_named: list[str] = []  # the words that the plan in hand takes for part of a name
    looking: bool = False  # the plan in hand is for the model's eyes, not yet the answer
    sentences: str = ""  # the model's wording of the answer, not yet checked
    question: Question | None = None  # the model's own, while it waits for the person
    kinds_asked: dict[str, str] = {}  # the types that its report must give, by the words that ask for them
    missing: str = ""  # why the last plan found nothing, until that is held against the question

    @field_validator("messages")
    @classmethod
    def _without_function_calls(cls, messages: list[Message]) -> list[Message]:
        """A stored dialogue may hold function calls and their results. They become plain messages."""
        plain = []
        for message in messages:
            if calls := message.get("tool_calls"):
                choice = choice_in(calls[0]["function"]["arguments"], calls[0]["function"]["name"])
                message = {"role": "assistant", "content": choice.text if choice else "{}"}
            plain.append({"role": message["role"].replace("tool", "user"), "content": message["content"]})
        return plain

    async def advance(self, turn: Turn, situation: Situation) -> Outcome:
        """Call the model until there is a plan to run, a question for the person, or a final reply."""
        if turn.model is None:
            return self.fallback
        try:
            await self._prepare(turn, situation)
            while self.calls < MOST_CALLS and self.failures < _MOST_FAILURES:
                self.calls += 1
                completion = await turn.model.choose(
                    within_context(turn.settings, self.messages),
                    choices(has_looked=bool(self.results)),
                    large=self.failures >= _FAILURES_BEFORE_LARGE_MODEL,
                )
                try:
                    if outcome := await self._follow(turn, situation, completion):
                        return outcome
                except Refused as error:
                    self._refuse(str(error))
        except (ModelError, OverLimit) as error:
            return self.giving_up(str(error))
        if self.calls < MOST_CALLS:
            return self.giving_up("The model gave no steps that I could run.")
        return self.giving_up(f"I found no way to answer within my limit of {MOST_CALLS} model calls. {_SPLIT_IT}")

    def saw(self, plan: Plan, results: str) -> None:
        """Keep the steps of a look, with their names settled, and show the model what they gave."""
        ran = {step.id: step for step in plan.steps}
        self.steps = [ran.get(step.id, step) for step in self.steps]
        self.seen += ran
        self.results.append(results)
        self._tell(results)

    def failed(self, turn: Turn, error: BotError, *, was_running: bool) -> None:
        """The plan could not be resolved or run. Why not may name any object that it had reached."""
        if isinstance(error, OverLimit):  # true, and more use to the person than "I didn't understand"
            self._fall_back_on(error)
        self.missing = str(error) if isinstance(error, NotFound) else ""
        if turn.settings.model_sees_rows or (isinstance(error, Refused) and not was_running):
            self._refuse(str(error))
        elif self.missing:
            self._refuse("A name in those steps matches nothing.")
        else:
            self._refuse("A step failed as it ran. Check its fields and its SQL, or fetch fewer objects.")

    def giving_up(self, reason: str) -> Reply:
        return self.fallback.model_copy(update={"notes": list(dict.fromkeys([*self.fallback.notes, reason]))})

    def doubt_about(self, turn: Turn, plan: Plan, reply: Reply) -> Reply | None:
        """An answer costs a click if it meets an order, has the wrong rows, or is a "none" from a doubtful name."""
        if reply.kind != "answer":
            return None
        if refusal := refusal_with_a_question(turn, plan, self.fallback):
            return refusal
        if unmet := [words for words, kind in self.kinds_asked.items() if _lists_only_others(turn, reply, kind)]:
            return as_a_suggestion(turn, plan, f"lists no {quoted(unmet)}", self.fallback)
        if reply.total != 0:
            return None
        if self.partly_named:
            doubt = f"takes {quoted(self.partly_named)} for part of a name, and finds nothing"
            return as_a_suggestion(turn, plan, doubt, self.fallback)
        return self.fallback if self.fallback.kind == "not_found" else None

    def worded(self, turn: Turn, reply: Reply) -> Reply:
        """`reply` led by those of the model's sentences that the results bear out."""
        sentences = supported(self.sentences, " ".join(self.results), turn.netbox.schema, turn.directory.words)
        if not sentences or reply.kind != "answer" or not turn.settings.model_sees_rows:
            return reply
        summary = Section(title="In the model's words", lines=[" ".join(sentences)])
        return reply.model_copy(update={"sections": [summary, *reply.sections]})

    async def _prepare(self, turn: Turn, situation: Situation) -> None:
        if not self.messages:
            self.messages, self.steps = await brief(turn, situation), those_steps(situation.focus)
        if self.question:
            self.chosen.append(turn.choices[self.question.key])
            self._tell(f"The person chose: {self.chosen[-1]}")
            self.question = None
        # "Not in NetBox" is true only of a word that was typed and that means nothing, not of one that was misplaced.
        unknown = [f"“{span.text}”" for span in situation.sentence.unknown]
        addresses = [span.value for span in situation.sentence.spans if span.shape in LITERALS]
        if any(text.lower() in self.missing.lower() for text in (*unknown, *addresses)):
            self._fall_back_on(NotFound(self.missing))

    def _fall_back_on(self, error: BotError) -> None:
        self.fallback = self.giving_up(str(error)) if self.fallback.suggestions else explain(error)

    async def _follow(self, turn: Turn, situation: Situation, completion: Completion) -> Outcome | None:
        choice = completion.choice
        said = choice.text if choice else shortened(completion.text, _LONGEST_UNREADABLE) or "{}"
        self.messages.append({"role": "assistant", "content": said})
        if completion.truncated:
            raise Refused("Your reply was cut off at the length limit. Write fewer steps.")
        match move := move_of(choice):
            case Run():
                plan = await self._run(turn, move)
                return plan if self.looking else await self._checked(turn, situation, plan)
            case Conclude():
                return await self._checked(turn, situation, self._conclude(move))
            case Describe():
                self._tell("\n".join([await _sheet(turn, name) for name in move.types[:_MOST_DESCRIBED]]))
                return None
            case Ask():
                return self._ask(turn, move)
            case Form():
                return await form_for(turn, situation, move.request, self.fallback)
            case Decline():
                return declined(situation, move, self._own_words(turn, move.say or ""), self.fallback)

    async def _run(self, turn: Turn, run: Run) -> Plan:
        self.steps_written += len(run.steps)
        if self.steps_written > MOST_STEPS:
            raise OverLimit(f"That needs more than my limit of {MOST_STEPS} steps. {_SPLIT_IT}")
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

    def _conclude(self, conclusion: Conclude) -> Plan:
        if conclusion.step not in self.seen or not (steps := needed_for(self.steps, conclusion.step)):
            raise Refused(f"You have not looked at a step “{conclusion.step}”.")
        self.looking, self.sentences = False, conclusion.say or ""
        return Plan(steps=steps, by_model=True)

    def _rests_on(self, plan: Plan) -> list[Step]:
        """A judgement, or a plan with an object that a look found, rests on the steps of the looks too."""
        found = " ".join(self.results)
        has_learnt = self.sentences or any(f'"{kind}:{number}"' in found for kind, number in Contents(plan.steps).refs)
        looks = [step for step in self.steps if has_learnt and step.id in self.seen and step not in plan.steps]
        return [*looks, *plan.steps]

    async def _checked(self, turn: Turn, situation: Situation, plan: Plan) -> Plan | Reply:
        """A plan that does not fit the question goes back once. After that it is only a suggestion."""
        coverage = Coverage(
            turn.netbox.schema, situation, self._rests_on(plan), " ".join([*self.results, *self.chosen])
        )
        faults = {"leaves out": left_out(coverage), "adds": added(coverage)}
        if not any(faults.values()):
            self.partly_named, self.kinds_asked = partly_named(coverage), left_to_a_report(coverage)
            return plan
        if not self.was_sent_back:
            self.was_sent_back = True
            said = (f"{verb} {quoted(words)}" for verb, words in faults.items() if words)
            raise Refused(f"Held against the question, that plan {' and '.join(said)}.")
        try:
            with suppress(NeedsChoice):
                plan = await resolve(turn, plan)
        except (Refused, NotFound):
            return self.fallback
        missing = quoted(faults["leaves out"])
        doubt = f"does without {missing}" if missing else "adds a condition that you did not give"
        return as_a_suggestion(turn, plan, doubt, self.fallback)

    def _ask(self, turn: Turn, ask: Ask) -> Question:
        labels = list(dict.fromkeys(shortened(" ".join(option.split()), _LONGEST_OPTION) for option in ask.options))
        text = self._own_words(turn, ask.question)
        if not text or len(labels) < 2 or not all(self._own_words(turn, label) for label in labels):
            raise Refused("The question and its options may hold only names and numbers from the context or results.")
        options = [Option(label=label, value=label) for label in labels]
        self.question = Question(key=f"model:{self.calls}", text=text, options=options, remember=False)
        return self.question

    def _own_words(self, turn: Turn, text: str) -> str:
        """The instructions are no evidence, because their examples are invented."""
        given = " ".join(message["content"] for message in self.messages if message["role"] == "user")
        return " ".join(supported(text, given, turn.netbox.schema, turn.directory.words, opens_with_name=False))

    def _refuse(self, reason: str) -> None:
        self.failures += 1
        self._tell(f"Refused: {reason} Send the whole plan again, corrected, or decline.")

    def _tell(self, content: str) -> None:
        self.messages.append({"role": "user", "content": content})


def _lists_only_others(turn: Turn, reply: Reply, kind: str) -> bool:
    """A row also gives the objects that its cells link to, such as the device at a link's far end."""
    types = {row.object.type for row in reply.rows if row.object}
    links = " ".join(cell.link or "" for row in reply.rows for cell in row.cells.values())
    if not types or kind in types or not (wanted := turn.netbox.schema.types.get(kind)):
        return False
    return f"/{wanted.plugin.page if wanted.plugin else wanted.endpoint}/" not in links


async def _sheet(turn: Turn, name: str) -> str:
    schema = turn.netbox.schema
    if name in REPORTS:
        return report_sheet(REPORTS[name])
    if object_type := schema.types.get(type_named(schema, name)):
        return type_sheet(object_type)
    tool = await turn.toolbox.describe(name) if turn.toolbox else None
    return tool or f"The types are: {' '.join(schema.types)}"
