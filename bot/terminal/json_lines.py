"""`chat --json`: exactly one line of JSON out for each line in."""

import json
from contextlib import AsyncExitStack

from pydantic import BaseModel, ValidationError

from bot.terminal.session import input_lines, local_assistant
from orchestration.assistant import Assistant
from orchestration.errors import BotError
from orchestration.reply import Reply

_HOW = 'Send one {"thread": "t1", "text": "your question"} or {"thread": "t1", "suggestion": "its label"} a line.'


class _Line(BaseModel, coerce_numbers_to_str=True):
    thread: str = "default"
    text: str | None = None
    suggestion: str | None = None


def print_json(reply: Reply) -> None:
    print(json.dumps(reply.to_json()), flush=True)


async def chat_in_json(*, sample: bool) -> None:
    async with AsyncExitStack() as stack:
        try:
            assistant = await stack.enter_async_context(local_assistant(sample=sample))
        except BotError as error:
            async for _ in input_lines():  # the program at the other end waits for a reply to each line
                print_json(Reply(kind="error", headline=str(error)))
            raise
        async for line in input_lines():
            print_json(await _answer(assistant, line))


async def _answer(assistant: Assistant, line: str) -> Reply:
    try:
        sent = _Line.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        return _unreadable(": ".join([*map(str, problem["loc"]), problem["msg"]]))
    if sent.text is not None and sent.suggestion is not None:
        return _unreadable("it has both text and a suggestion")
    if sent.suggestion is not None:
        return await assistant.press_suggestion(sent.suggestion, thread=sent.thread)
    if sent.text is None:
        return _unreadable("text: Field required")
    return await assistant.ask(sent.text, thread=sent.thread)


def _unreadable(cause: str) -> Reply:
    return Reply(kind="error", headline=f"I cannot read that line ({cause}).", notes=[_HOW])
