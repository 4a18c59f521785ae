"""A question with what surrounds it, and how much of that the model is told."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from orchestration.compute.tables import object_id
from orchestration.conversation.focus import Focus
from orchestration.conversation.history import History
from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE_TYPE, ROLE
from orchestration.planner.contents import Contents
from orchestration.planner.moves import Written
from orchestration.planner.written_steps import as_written
from orchestration.steps import Ref
from orchestration.text.wording import fold, shortened
from orchestration.understand.identifying import with_identifiers
from orchestration.understand.readings import sentence_of
from orchestration.understand.words.spans import Sentence
from orchestration.understand.words.vocabulary import vocabulary_of

_KINDS = (ROLE, DEVICE_TYPE, "dcim.platform", "ipam.role", "circuits.circuittype")
_LONGEST_RECOGNISED = 1_500
_MOST_MEANINGS = 6
_MOST_ROLES = 30
_LONGEST_ALERT = 2_000


@dataclass(frozen=True)
class Situation:
    text: str
    quoted: str  # an alert that the question was typed under
    sentence: Sentence
    focus: Focus
    history: History

    @classmethod
    async def read(cls, turn: Turn, text: str, quoted: str, focus: Focus, history: History) -> Self:
        await turn.directory.load()
        sentence = await sentence_of(turn, text[:_LONGEST_RECOGNISED], focus)
        return cls(text, quoted, await with_identifiers(turn, sentence) or sentence, focus, history)

    @cached_property
    def said(self) -> str:
        """All that the thread holds, folded. A name in a plan comes from here."""
        thread = [text for exchange in self.history.for_model(with_replies=True) for text in exchange.values()]
        return fold(" ".join([self.text, self.quoted, *thread]))

    @cached_property
    def last_plan(self) -> Contents:
        return Contents(self.focus.plan.steps if self.focus.plan else [])

    @cached_property
    def discussed(self) -> set[tuple[str, int]]:
        """The objects that the thread is about, by type and id."""
        return self.last_plan.refs | {(ref.type, ref.id) for ref in (*self.focus.subjects, *self.focus.alert)}

    def message(self, turn: Turn, room: int) -> str:
        """The question after its context. What is least needed goes, until it fits in `room` characters."""
        context = self._context(turn)

        def worded() -> str:
            known = json.dumps({name: value for name, value in context.items() if value}, ensure_ascii=False)
            return f"Context: {known}\nQuestion: {self.text}"

        while len(worded()) > room and context["thread"][1:]:
            del context["thread"][0]
        for name in ("device_roles", "thread", "alert", "last_steps"):
            if len(worded()) > room:
                del context[name]
        return worded()

    def _context(self, turn: Turn) -> dict[str, Any]:
        sees_rows, spans = turn.settings.model_sees_rows, self.sentence.spans
        named = {span.text: found for span in spans if (found := [*span.names, *span.roles, *span.ports])}
        roles = turn.directory.entries(ROLE)
        return {
            "now": f"{turn.now:%A} {turn.now.isoformat(timespec='minutes')}",
            "device_roles": [role.ref.label for role in roles] if sees_rows and len(roles) <= _MOST_ROLES else None,
            "thread": self.history.for_model(sees_rows),
            "last_steps": self._last_steps(turn),
            "those": self.focus.those_type,
            "last_mentioned": [_identified(ref, ref.label, sees_rows) for ref in self.focus.subjects],
            "alert": shortened(self.quoted, _LONGEST_ALERT),
            "words_that_match_names": {
                text: _meanings(list(dict.fromkeys(found)), sees_rows) for text, found in named.items()
            },
        }

    def _last_steps(self, turn: Turn) -> list[Written]:
        """A follow-up is mostly these with one change."""
        if not turn.settings.model_sees_rows:
            # A button's steps can hold a name or an address as text.
            typed = fold(" ".join(each["question"] for each in self.history.for_model(with_replies=False)))
            choices = vocabulary_of(turn.netbox.schema).choices
            if not all(text in typed or text in choices for text in self.last_plan.texts):
                return []
        written = [as_written(step, object_id) for step in self.last_plan.steps]
        return [{name: value for name, value in step.items() if value} for step in written]


def _identified(ref: Ref, label: str, sees_rows: bool) -> str:
    """A label is NetBox's data, so a model that may not see rows gets the id alone."""
    return f"{object_id(ref)} {label}" if sees_rows else object_id(ref)


def _meanings(entries: Sequence[Entry], sees_rows: bool) -> list[str]:
    """Namesakes get no id, so that the person chooses between them and the model does not."""
    meanings = []
    for object_type in dict.fromkeys(entry.type for entry in entries):
        alike = [entry for entry in entries if entry.type == object_type]
        if len(alike) == 1 or (object_type in _KINDS and len(alike) <= _MOST_MEANINGS):
            meanings += [_identified(entry.ref, entry.qualified, sees_rows) for entry in alike]
        else:
            meanings.append(f"{len(alike)} of {object_type}: pass the name")
    return meanings[: 2 * _MOST_MEANINGS]
