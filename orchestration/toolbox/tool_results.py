"""Whatever a further MCP server returned, as a reply: less its secrets, and cut to a size that can be shown."""

import json
import re
from typing import Any

from mcp.types import CallToolResult

from orchestration.errors import Refused
from orchestration.netbox.client.connection import result_text
from orchestration.netbox.schema.redaction import is_secret, scrub
from orchestration.objects.cells import label
from orchestration.reply import Cell, Reply, Row, Section
from orchestration.steps import Call
from orchestration.text.masking import MASK, masked
from orchestration.text.wording import counted, shortened

_MOST_ROWS = 1_000
_MOST_COLUMNS = 12
_LONGEST_CELL = 300
_LONGEST_TEXT = 3_000
_LABEL = re.compile(r"""(\w[\w -]{0,40}?)["'*]{0,2}\s?[:=]""")


def tool_reply(step: Call, result: CallToolResult) -> Reply:
    """Raises `Refused` if the tool failed."""
    if result.is_error:
        raise Refused(f"{step.tool} failed: {shortened(_without_secrets(result_text(result)[:_LONGEST_TEXT]), 300)}")
    data = _data_of(result)
    scrub("", [data])
    records, facts = _split(data)
    reply = Reply(headline=f"From {step.tool}:")
    reply.reading = " · ".join([step.tool, *(f"{name} {_text(value)}" for name, value in step.arguments.items())])
    if records is not None:
        columns = list(dict.fromkeys(name for record in records[:_MOST_ROWS] for name in record))
        reply.rows = [
            Row(cells={name: _cell(record.get(name)) for name in columns[:_MOST_COLUMNS]})
            for record in records[:_MOST_ROWS]
        ]
        reply.total = len(reply.rows)
        reply.headline = f"{counted(len(records), 'result')} from {step.tool}."
        stated = [facts[name] for name in ("count", "total") if isinstance(facts.get(name), int)]
        if (whole := max([len(records), *stated])) > len(reply.rows):
            reply.headline = f"The first {len(reply.rows):,} of {whole:,} results from {step.tool}."
            reply.notes.append(f"This rests on only {len(reply.rows):,} of the {whole:,} results of {step.tool}.")
        if len(columns) > _MOST_COLUMNS:
            reply.notes.append(f"Cut to the first {_MOST_COLUMNS} of {len(columns):,} columns.")
    text = "\n".join(f"{name}: {_text(value)}" if name else _text(value) for name, value in facts.items())
    if len(text) > _LONGEST_TEXT:
        reply.notes.append(f"Cut to the first {_LONGEST_TEXT:,} of {len(text):,} characters.")
    if text or records is None:
        reply.sections = [Section(lines=_without_secrets(text[:_LONGEST_TEXT]).splitlines() or ["(nothing)"])]
    return reply


def _data_of(result: CallToolResult) -> Any:
    data: Any = result_text(result) if result.structured_content is None else result.structured_content
    if isinstance(data, dict) and list(data) == ["result"]:  # how MCP wraps what is not an object
        data = data["result"]
    try:
        return json.loads(data) if isinstance(data, str) else data
    except ValueError:
        return data


def _split(data: Any) -> tuple[list[dict[str, Any]] | None, dict[str, Any]]:
    """The result's one list of records, if it has one, and the rest."""
    if isinstance(data, list):
        return [each if isinstance(each, dict) else {"value": each} for each in data], {}
    if not isinstance(data, dict):
        return None, {"": data}
    lists = [
        name for name, value in data.items() if isinstance(value, list) and all(isinstance(v, dict) for v in value)
    ]
    records = data[lists[0]] if len(lists) == 1 and "id" not in data else None
    return records, {name: value for name, value in data.items() if value is not None and value is not records}


def _cell(value: Any) -> Cell:
    number = value if isinstance(value, int | float) and not isinstance(value, bool) else None
    return Cell(text=_without_secrets(shortened(_text(value), _LONGEST_CELL)), number=number)


def _text(value: Any) -> str:
    if isinstance(value, dict) and (value.get("name") or value.get("label")):
        return label(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _without_secrets(text: str) -> str:
    """Prose has no keys to remove, so a line is cut where a label such as `password:` announces a secret."""
    lines = []
    for line in masked(text).split("\n"):
        secret = next((match for match in _LABEL.finditer(line) if is_secret("", match[1])), None)
        lines.append(f"{line[: secret.end()]} {MASK}" if secret else line)
    return "\n".join(lines)
