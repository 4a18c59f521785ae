"""`ask`: one question, one reply."""

import os

from bot.terminal.json_lines import print_json
from bot.terminal.screen import Screen
from bot.terminal.session import local_assistant, new_thread
from orchestration.errors import BotError
from orchestration.reply import Reply


async def ask_once(question: str, *, as_json: bool, sample: bool) -> Reply:
    question = os.fsencode(question).decode(errors="replace")  # bytes that are not UTF-8 arrive as lone surrogates
    screen = Screen()
    try:
        async with local_assistant(sample=sample) as assistant:
            with screen.working() as progress:
                reply = await assistant.ask(question, thread=new_thread(), progress=progress)
    except BotError as error:
        reply = Reply(kind="error", headline=str(error))

    if as_json:
        print_json(reply)
        return reply
    screen.show(reply)
    if choices := [action for action in reply.actions if action.kind == "choose"]:
        screen.show_numbered(choices)
        screen.hint("Ask again with one of these, or choose by number in `netbox-bot chat`.")
    for action in reply.actions:
        if action.kind == "ask":
            screen.hint(f"Try: {action.text}")
    return reply
