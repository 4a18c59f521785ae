"""The `netbox-bot` command. Each subcommand imports what it needs, because the libraries take seconds to load."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from orchestration.errors import BotError

if TYPE_CHECKING:
    from orchestration.settings import Settings

app = typer.Typer(
    help="Answers questions about NetBox, in Slack or here. To try it with no accounts: netbox-bot demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Sample = Annotated[bool, typer.Option("--sample", help="Use the bundled sample estate, not your NetBox.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"netbox-bot {version('netbox-bot')}")
        raise typer.Exit


@contextmanager
def _explained() -> Iterator[None]:
    """End with the message of a known failure, in place of a traceback."""
    try:
        yield
    except* BotError as failures:
        cause: BaseException = failures
        while isinstance(cause, BaseExceptionGroup):  # the MCP client wraps whatever leaves its block
            cause = cause.exceptions[0]
        typer.echo(str(cause), err=True)
        raise SystemExit(1) from None


def _service_settings() -> "Settings":
    from bot.logs import configure_logging
    from orchestration.settings import load_settings

    settings = load_settings()
    configure_logging(settings)
    return settings


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def run() -> None:
    """Run the Slack bot, in Socket Mode."""
    import asyncio

    from bot.slack.service import run_until_signalled

    with _explained():
        asyncio.run(run_until_signalled(_service_settings()))


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as one line of JSON.")] = False,
    sample: Sample = False,
) -> None:
    """Answer one question. The exit status is 1 if the reply is an error."""
    import asyncio

    from bot.terminal.ask import ask_once

    reply = asyncio.run(ask_once(" ".join(question), as_json=as_json, sample=sample))
    raise typer.Exit(reply.kind == "error")


@app.command()
def chat(
    as_json: Annotated[
        bool, typer.Option("--json", help='Read one {"thread": "t1", "text": "..."} a line; write one reply a line.')
    ] = False,
    sample: Sample = False,
) -> None:
    """Hold a conversation in the terminal."""
    import asyncio

    with _explained():
        if as_json:
            from bot.terminal.json_lines import chat_in_json

            asyncio.run(chat_in_json(sample=sample))
        else:
            from bot.terminal.chat import chat_in_terminal

            asyncio.run(chat_in_terminal(sample=sample))


@app.command()
def mcp() -> None:
    """Serve NetBox, read-only, to another MCP client over stdio."""
    import asyncio

    from orchestration.netbox.stdio import serve_stdio

    with _explained():
        asyncio.run(serve_stdio(_service_settings()))
