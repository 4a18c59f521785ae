"""What the model is told about one question: the thread, the objects under discussion and the names in it."""

import json
from collections.abc import Sequence
from typing import Any

from orchestration.compute.tables import object_id
from orchestration.conversation.focus import Focus
from orchestration.conversation.history import History
from orchestration.conversation.turn import Turn
from orchestration.llm.endpoint import Message
from orchestration.names.entries import Entry
from orchestration.names.index import CATEGORIES
from orchestration.objects.type_names import ADDRESS, DEVICE, SITE, VM
from orchestration.planner.prompt import instructions
from orchestration.steps import Fetch, Ref
from orchestration.text.wording import shortened
from orchestration.understand.readings import sentence_of
from orchestration.understand.words.spans import Sentence

_USUAL_TYPES = (DEVICE, "dcim.interface", VM, ADDRESS, "ipam.prefix", SITE, "circuits.circuit", "dcim.rack")
_KINDS = ("dcim.devicerole", "dcim.devicetype", "dcim.platform", "ipam.role", "circuits.circuittype")
_LONGEST_RECOGNISED = 1_500
_MOST_MEANINGS = 6
_MOST_ROLES = 30
_LONGEST_ALERT = 2_000


async def brief(turn: Turn, text: str, quoted: str, focus: Focus, history: History) -> list[Message]:
    """The opening messages of a dialogue."""
    schema, sees_rows = turn.netbox.schema, turn.settings.model_sees_rows
    await turn.directory.load()
    sentence = await sentence_of(turn, text[:_LONGEST_RECOGNISED], focus)
    named = {span.text: found for span in sentence.spans if (found := [*span.names, *span.roles, *span.ports])}
    roles = turn.directory.entries("dcim.devicerole")
    context: dict[str, Any] = {
        "now": f"{turn.now:%A} {turn.now.isoformat(timespec='minutes')}",
        "device_roles": [role.ref.label for role in roles] if sees_rows and len(roles) <= _MOST_ROLES else None,
        "thread": history.for_model(sees_rows),
        "those": focus.those_type,
        "last_mentioned": [_identified(ref, ref.label, sees_rows) for ref in focus.subjects],
        "alert": shortened(quoted, _LONGEST_ALERT),
        "words_that_match_names": {
            text: _meanings(list(dict.fromkeys(found)), sees_rows) for text, found in named.items()
        },
    }
    further = await turn.toolbox.offer(text, turn.model) if turn.toolbox else []
    types = [name for name in _likely_types(sentence, focus) if name in schema.types]
    known = json.dumps({name: value for name, value in context.items() if value}, ensure_ascii=False)
    return [
        {"role": "system", "content": instructions(schema, types, further, has_runbooks=bool(turn.runbooks))},
        {"role": "user", "content": f"Context: {known}\nQuestion: {text}"},
    ]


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


def _likely_types(sentence: Sentence, focus: Focus) -> list[str]:
    spans = sentence.spans
    plural = [span.noun for span in spans if span.noun and span.plural]
    roles = [DEVICE for span in spans if span.roles]
    singular = [span.noun for span in spans if span.noun]
    named = [entry.type for span in spans for entry in (*span.entries, *span.ports) if entry.type not in CATEGORIES]
    earlier = [step.type for step in focus.plan.steps if isinstance(step, Fetch)] if focus.plan else []
    return list(dict.fromkeys([*plural, *roles, *reversed(earlier), *singular, *named, *_USUAL_TYPES]))
