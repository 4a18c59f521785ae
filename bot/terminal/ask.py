"""`ask`: one question, one reply."""

import os
from pathlib import Path

from bot.terminal.json_lines import print_json
from bot.terminal.screen import Screen
from bot.terminal.session import local_assistant, new_thread
from orchestration.errors import BotError
from orchestration.reply import Reply
from orchestration.reports.lists.files import LARGEST_FILE, ListFile, read_list_file


def _list_in(file: Path) -> ListFile:
    with file.open("rb") as opened:
        return read_list_file(file.name, opened.read(LARGEST_FILE + 1))


async def ask_once(question: str, *, as_json: bool, sample: bool, file: Path | None = None) -> Reply:
    question = os.fsencode(question).decode(errors="replace")  # bytes that are not UTF-8 arrive as lone surrogates
    screen = Screen()
    try:
        attached = _list_in(file) if file else None
        async with local_assistant(sample=sample) as assistant:
            with screen.working() as progress:
                reply = await assistant.ask(question, thread=new_thread(), progress=progress, attached=attached)
    except BotError as error:
        reply = Reply(kind="error", headline=str(error))

    if as_json:
        print_json(reply)
        return reply
    screen.show(reply)
    if reply.options:
        screen.show_options(reply)
        screen.hint("Ask again with one of these, or choose in `netbox-bot chat`.")
    for text in reply.questions_to_try:
        screen.hint(f"Try: {text}")
    return reply
