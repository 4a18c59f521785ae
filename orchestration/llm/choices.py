"""Asks a model to pick one of several typed replies: under a strict schema, or else as a function call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

ROOT, TAG = "reply", "do"


@dataclass(frozen=True)
class Choices:
    """The replies that a model may give, by name, each as the JSON schemas of its fields."""

    strict: Mapping[str, Json]
    loose: Mapping[str, Json]  # for function calls, where servers differ in how much of a schema they take

    def as_schema(self) -> Json:
        """A strict schema's root must be an object, so the alternatives stand one level down."""
        alternatives = [
            closed({TAG: {"type": "string", "enum": [name]}, **fields}) for name, fields in self.strict.items()
        ]
        schema = {"name": ROOT, "strict": True, "schema": closed({ROOT: {"anyOf": alternatives}})}
        return {"response_format": {"type": "json_schema", "json_schema": schema}}

    def as_functions(self) -> Json:
        tools = [
            {"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": fields}}}
            for name, fields in self.loose.items()
        ]
        return {"tools": tools, "tool_choice": "required", "parallel_tool_calls": False}


@dataclass(frozen=True)
class Choice:
    name: str
    fields: Json

    @property
    def text(self) -> str:
        """As the model writes it under the schema."""
        return json.dumps({ROOT: {TAG: self.name, **self.fields}}, ensure_ascii=False, separators=(",", ":"))


def closed(properties: Mapping[str, Json]) -> Json:
    return {"type": "object", "properties": dict(properties), "required": [*properties], "additionalProperties": False}


def choice_in(text: str, function: str = "") -> Choice | None:
    """A server that does not enforce the schema may leave thoughts or a code fence around the JSON."""
    _, brace, rest = text.rpartition("</think>")[2].partition("{")
    try:
        found, _ = json.JSONDecoder().raw_decode(brace + rest)
    except (ValueError, RecursionError):
        return None
    fields = found[ROOT] if isinstance(found.get(ROOT), dict) else found
    name = fields.pop(TAG, None) or function
    return Choice(name, fields) if name and isinstance(name, str) else None
