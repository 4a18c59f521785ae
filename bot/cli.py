"""The `netbox-bot` command. Each subcommand imports what it needs, because the libraries take seconds to load."""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from orchestration.errors import BotError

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


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    # By default the collector keeps walking the libraries' objects, which takes a quarter of the start.
    gc.set_threshold(50_000, 10, 2)
    if isinstance(sys.stdout, io.TextIOWrapper):  # as the input is read: an ASCII locale could not print NetBox's names
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


@app.command()
def run() -> None:
    """Run the Slack bot, in Socket Mode."""
    import asyncio

    from bot.doctor.checkup import require_ready
    from bot.slack.service import run_until_signalled
    from bot.start import start

    with _explained():
        settings = start()
        asyncio.run(require_ready(settings))
        asyncio.run(run_until_signalled(settings))


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as one line of JSON.")] = False,
    file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A text or CSV file with the list to ask about.")
    ] = None,
    sample: Sample = False,
) -> None:
    """Answer one question. The exit status is 1 if the reply is an error."""
    import asyncio

    from bot.terminal.ask import ask_once

    reply = asyncio.run(ask_once(" ".join(question), as_json=as_json, sample=sample, file=file))
    raise typer.Exit(1 if reply.kind == "error" else 0)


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
def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="Any free one, if not given.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    sample: Sample = False,
) -> None:
    """Try the bot on a local web page, with no accounts.

    It shows your NetBox if NETBOX_URL and NETBOX_TOKEN are set, and a sample estate if not.
    """
    import asyncio

    from bot.demo.launch import serve_demo
    from bot.start import start

    with _explained():
        asyncio.run(serve_demo(start(quiet=True), sample=sample, port=port, open_browser=not no_browser))


@app.command()
def doctor() -> None:
    """Check every setting and connection, and name the fixes."""
    import asyncio

    from bot.doctor.checkup import examine, show
    from bot.start import start
    from bot.terminal.screen import Screen

    screen = Screen()
    with _explained(), screen.working("Checking…"):
        report = asyncio.run(examine(start(quiet=True)))
    failures = show(report, screen)
    raise typer.Exit(1 if failures else 0)


@app.command()
def audit(
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], metavar="DATE[THH:MM]", help="From then on, in UTC."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, not lines of JSON.")] = False,
) -> None:
    """Print the audit log: who asked what, and how it ended."""
    import asyncio

    from bot.start import start
    from orchestration.state.store import open_store
    from orchestration.telemetry.audit_log import AuditRecord, audit_records, write_csv, write_json_lines

    async def read() -> list[AuditRecord]:
        settings = start(quiet=True)
        oldest = datetime.now(UTC) - timedelta(days=settings.audit_days + 1)
        async with open_store(settings) as store:
            return await audit_records(store, since.replace(tzinfo=UTC) if since else oldest)

    write = write_csv if as_csv else write_json_lines
    with _explained():
        write(asyncio.run(read()), sys.stdout)


@app.command()
def mcp() -> None:
    """Serve NetBox, read-only, to another MCP client over stdio."""
    import asyncio

    from bot.start import start
    from orchestration.netbox.client.stdio import serve_stdio

    with _explained():
        asyncio.run(serve_stdio(start()))
