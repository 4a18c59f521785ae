"""`chat`: a conversation in the terminal, where a number stands for a Slack button."""

import asyncio
import itertools
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.history import FileHistory

from bot.terminal.screen import Screen
from bot.terminal.session import input_lines, local_assistant, new_thread
from orchestration.assistant import Assistant
from orchestration.errors import BotError
from orchestration.reply import Action, Reply
from orchestration.text.wording import counted

PAGE_ROWS = 20
FAREWELLS = {"exit", "quit"}


class Conversation:
    def __init__(self, assistant: Assistant, screen: Screen) -> None:
        self.assistant = assistant
        self.screen = screen
        self.thread = new_thread()
        self.buttons: dict[str, tuple[Action, str]] = {}  # by the number that a person types
        self.guesses: list[tuple[Action, str]] = []  # the suggestions for the last typed question

    async def take(self, line: str) -> None:
        action, button = self.buttons.get(line, (None, ""))
        if action and action.kind == "export":
            await self._export(button)
            return
        with self.screen.working() as progress:
            if action:
                reply = await self.assistant.press(button, thread=self.thread, rows=PAGE_ROWS, progress=progress)
            else:
                reply = await self.assistant.ask(line, thread=self.thread, rows=PAGE_ROWS, progress=progress)
        if action is None or reply.suggestions:
            self.guesses = [(each, reply.button(each)) for each in reply.actions if each.kind == "suggest"]
        self._show(reply, other_guesses=bool(action and action.kind == "suggest" and not reply.suggestions))

    def _show(self, reply: Reply, *, other_guesses: bool) -> None:
        self.screen.show(reply)
        if reply.options:
            self.buttons = {}  # the assistant reads the number itself, since it may be a figure such as a height
            self.screen.show_options(reply)
            return
        buttons = [(action, button) for button, action in reply.buttons.items() if action.kind != "link"]
        buttons.sort(key=lambda pair: pair[0].menu)
        if other_guesses and len(self.guesses) > 1:
            buttons += [(action.model_copy(update={"menu": "My guesses"}), button) for action, button in self.guesses]
        self.buttons = {str(number): pair for number, pair in enumerate(buttons, 1)}
        self.screen.show_numbered([action for action, _ in buttons])

    async def _export(self, button: str) -> None:
        try:
            with self.screen.working() as progress:
                file = await self.assistant.export(button, thread=self.thread, progress=progress)
            path = _unused_path(file.name)
            path.write_bytes(file.content)
        except BotError as error:
            self.screen.show(Reply(kind="error", headline=str(error)))
        except OSError as error:
            headline = (
                f"I cannot save the file here: {error.strerror}. Start the chat in a folder that you can write to."
            )
            self.screen.show(Reply(kind="error", headline=headline))
        else:
            self.screen.show(Reply(headline=f"Saved {counted(file.rows, 'row')} to {path}.", notes=list(file.notes)))


def _unused_path(name: str) -> Path:
    path = Path(Path(name).name)
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([path], numbered) if not candidate.exists())


async def _typed_lines(history: Path) -> AsyncIterator[str]:
    session: PromptSession[str] = PromptSession(history=FileHistory(history), auto_suggest=AutoSuggestFromHistory())
    with suppress(EOFError):
        while True:
            with suppress(KeyboardInterrupt):  # Ctrl-C drops the line, as in a shell
                if line := (await session.prompt_async([("bold ansicyan", "\nnetbox> ")])).strip():
                    yield line


async def _warm_up(assistant: Assistant) -> None:
    with suppress(BotError):  # the first question will meet the same failure, and explain it
        await assistant.warm_up()


async def chat_in_terminal(*, sample: bool) -> None:
    screen = Screen()
    async with local_assistant(sample=sample) as assistant:
        warming = asyncio.create_task(_warm_up(assistant))
        settings = assistant.settings
        if sys.stdin.isatty():
            estate = "the sample estate" if sample else settings.public_url or settings.netbox_url or "NetBox"
            screen.hint(f"Ask about {estate}. A number picks from a list; also: help, reset, exit.")
            settings.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            lines = _typed_lines(settings.state_dir / "chat-history")
        else:
            lines = input_lines()
        conversation = Conversation(assistant, screen)
        async for line in lines:
            if line.lower() in FAREWELLS:
                break
            await conversation.take(line)
        warming.cancel()
