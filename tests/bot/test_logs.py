import json
import logging
import warnings

import pytest
import structlog

from bot.slack.api import library_log
from bot.start import configure_logging
from orchestration.settings import Settings

log = structlog.get_logger("orchestration.example")


@pytest.fixture
def logs(capsys, monkeypatch):
    """Configures logging, and gives a function that reads the lines so far."""
    root, level = logging.getLogger(), logging.getLogger().level
    monkeypatch.setattr(root, "handlers", [])

    def configure(**settings):
        configure_logging(Settings(**settings))
        return lambda: [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    yield configure
    root.setLevel(level)
    logging.captureWarnings(False)
    structlog.reset_defaults()


@pytest.mark.filterwarnings("default:old call")
def test_own_and_library_lines_are_json_with_the_correlation_id(logs):
    read = logs()
    with structlog.contextvars.bound_contextvars(correlation_id="c0ffee"):
        log.info("two\nlines", count=3)
        logging.getLogger("mcp.client").warning("lost %s", "connection")
        warnings.warn("old call", stacklevel=1)
    own, library, warning = read()
    assert (own["event"], own["count"], own["level"]) == ("two\nlines", 3, "info")
    assert (library["event"], library["logger"]) == ("lost connection", "mcp.client")
    assert "old call" in warning["event"]
    assert all(line["correlation_id"] == "c0ffee" and line["time"].endswith("Z") for line in (own, library, warning))


@pytest.mark.parametrize(("level", "events"), [("debug", ["own detail", "library warning"]), ("error", [])])
def test_the_level_never_lets_libraries_log_their_traffic(logs, level, events):
    read = logs(log_level=level)
    log.debug("own detail")
    logging.getLogger("httpx2").info("GET /api/dcim/devices/?q=private")
    logging.getLogger("httpx2").warning("library warning")
    assert [line["event"] for line in read()] == events


def test_secrets_are_masked_in_fields_and_tracebacks(logs):
    servers = {"wiki": {"command": "wiki", "env": {"KEY": "nested-hush"}}}
    read = logs(netbox_token='odd "hush" é', channel_tokens={"C1": "channel-hush"}, mcp_servers=servers)
    try:
        raise ValueError('odd "hush" é')
    except ValueError as error:
        log.exception("channel-hush", headers={"a": ["nested-hush"]}, error=error, other=KeyError("xoxb-1-2-hush12"))
    [line] = read()
    assert "hush" not in json.dumps(line)
    assert line["exception"].endswith("ValueError: [masked]")


def test_slacks_libraries_cannot_log_what_people_wrote(logs):
    read = logs()
    body = {"event": {"text": "private words"}}
    logging.getLogger("slack_bolt.AsyncApp").warning(f"Unhandled request ({body})")
    try:
        raise KeyError(body)
    except KeyError as error:
        library_log.exception(f"Failed to run a request listener: {error}")
    lines = read()
    assert "private" not in json.dumps(lines)
    assert [line["event"] for line in lines] == ["Unhandled request", "Failed to run a request listener"]
    assert lines[1]["exception"].endswith("raise KeyError(body)\nKeyError")
