"""What one turn works with, and the two ways in which it can stop short: a question back, or a plain "unsure"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from orchestration.llm.endpoint import Model
from orchestration.names.directory import Directory
from orchestration.netbox.client.netbox import NetBox
from orchestration.principal import Principal
from orchestration.reply import Action, Reply, Usage
from orchestration.runbooks.library import Runbooks
from orchestration.settings import Settings
from orchestration.steps import Ref
from orchestration.text.wording import figure
from orchestration.toolbox.servers import Toolbox

ALL = "all"  # the value of the option that stands for all the others
DEFAULT = "default"  # the alias of the option that "yes" picks


class Option(BaseModel):
    label: str
    value: str
    aliases: list[str] = []  # further words by which a typed reply may pick it


class Quantity(BaseModel):
    """The numbers that a question takes besides its options."""

    unit: str
    units: dict[str, float]  # each way to type a unit, in lower case, and how many of `unit` it is
    most: float
    step: float = 1

    @property
    def wanted(self) -> str:
        return f"a number from {self.step:g} to {figure(self.most)} {self.unit}"

    def allows(self, amount: float) -> bool:
        return 0 < amount <= self.most and amount % self.step == 0

    def read(self, value: str) -> float | None:
        """The number that a chosen value stands for, if it is one that the question takes."""
        try:
            amount = float(value)
        except ValueError:
            return None
        return amount if self.allows(amount) else None


class Question(BaseModel):
    key: str
    text: str
    options: list[Option]
    remember: bool = True  # for the whole thread, not just for this question
    quantity: Quantity | None = None
    ruled_out: list[str] = []  # the values of the options that the person has said no to
    notes: list[str] = []  # what the options may leave out

    @property
    def open_options(self) -> list[Option]:
        return [option for option in self.options if option.value not in self.ruled_out]

    def offers(self, ref: Ref) -> bool:
        return any(option.value == f"{ref.type}:{ref.id}" for option in self.options)

    def object_of(self, value: str | None) -> Ref | None:
        """The object that an option's value stands for, if it does."""
        match = re.fullmatch(r"(\w+\.\w+):(\d+)", value or "")
        labels = [option.label for option in self.options if option.value == value]
        return Ref(type=match[1], id=int(match[2]), label=labels[0]) if match and labels else None

    def is_among(self, object_type: str) -> bool:
        """Whether it is a choice among objects of this type."""
        return any(option.value.startswith(f"{object_type}:") for option in self.options)

    def as_reply(self, interrupt_id: str) -> Reply:
        """The buttons carry `interrupt_id`, so that they can never answer a later question."""
        options = self.open_options
        return Reply(
            kind="clarify",
            headline="Which of the others do you mean?" if len(options) < len(self.options) else self.text,
            actions=[Action(label=each.label, kind="choose", text=f"{interrupt_id}:{each.value}") for each in options],
            notes=list(self.notes),
            takes_number=self.quantity is not None,
        )


class Unsure(Exception):
    """The grammar is not certain what a message asks. `reply` is the answer, unless a model does better."""

    def __init__(self, reply: Reply, keeps_focus: bool) -> None:
        super().__init__(reply.headline)
        self.reply = reply
        self.keeps_focus = keeps_focus  # the message leans on the thread's subject, which therefore stays


class Ambiguous(Unsure):
    """A message has several whole readings. A model could only guess, so the person chooses."""


class NeedsChoice(Exception):
    """The person must settle `question`. The step that raised this runs again afterwards."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question


@dataclass
class Turn:
    netbox: NetBox
    directory: Directory
    principal: Principal
    settings: Settings
    now: datetime  # in the asker's time zone
    choices: dict[str, str] = field(default_factory=dict)  # question key to the chosen option's value
    model: Model | None = None  # None without an endpoint, and for turns that must not use one
    runbooks: Runbooks | None = None
    toolbox: Toolbox | None = None
    usage: Usage = field(default_factory=Usage)
    called: dict[str, Reply] = field(default_factory=dict)  # by call step, so that a look's calls are not repeated

    def choose(
        self, key: str, text: str, options: Sequence[Option], *, remember: bool = True, quantity: Quantity | None = None
    ) -> str:
        """The value of the option that the person picked, or the number that they typed. Asks them if they have not."""
        chosen = self.choices.get(key)
        if chosen is not None:
            is_offered = any(option.value == chosen for option in options)
            if is_offered or (quantity and quantity.read(chosen)):
                return chosen
        raise NeedsChoice(Question(key=key, text=text, options=list(options), remember=remember, quantity=quantity))
