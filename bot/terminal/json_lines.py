"""`chat --json`: exactly one line of JSON out for each line in."""

import json
from contextlib import AsyncExitStack

from pydantic import BaseModel, ValidationError

from bot.terminal.session import input_lines, local_assistant
from orchestration.assistant import Assistant
from orchestration.errors import BotError
from orchestration.reply import Reply


class Question(BaseModel, coerce_numbers_to_str=True):
    thread: str = "default"
    text: str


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
        question = Question.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        return Reply(
            kind="error",
            headline=f"I cannot read that line ({cause}).",
            notes=['Send one {"thread": "t1", "text": "your question"} a line.'],
        )
    return await assistant.ask(question.text, thread=question.thread)
