"""What one turn works with. Nothing here is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from orchestration.llm.endpoint import Model
from orchestration.names.directory import Directory
from orchestration.netbox.client.netbox import NetBox
from orchestration.principal import Principal
from orchestration.reply import Reply, Usage
from orchestration.runbooks.library import Runbooks
from orchestration.settings import Settings
from orchestration.toolbox.servers import Toolbox


class Option(BaseModel):
    label: str
    value: str
    aliases: list[str] = []  # further words by which a typed reply may pick it


class Question(BaseModel):
    key: str
    text: str
    options: list[Option]
    remember: bool = True  # for the whole thread, not just for this question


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

    def choose(self, key: str, text: str, options: Sequence[Option], *, remember: bool = True) -> str:
        """The value of the option that the person picked; asks them if they have not."""
        if any(option.value == self.choices.get(key) for option in options):
            return self.choices[key]
        raise NeedsChoice(Question(key=key, text=text, options=list(options), remember=remember))
