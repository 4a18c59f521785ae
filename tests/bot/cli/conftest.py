import signal

import pytest
import structlog
from typer.testing import CliRunner

from bot.cli import app


@pytest.fixture
def netbox_bot(monkeypatch):
    """Runs the command in this process, which saves seconds of imports for each test."""
    monkeypatch.setattr("bot.start.configure_logging", lambda _: None)  # it would keep the runner's closed stream
    interrupt = signal.getsignal(signal.SIGINT)
    with structlog.testing.capture_logs():
        yield lambda *arguments, stdin=None: CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    signal.signal(signal.SIGINT, interrupt)
