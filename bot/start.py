"""How every command begins: it reads the settings, then sends all logs to standard error, one JSON object a line."""

import json
import logging
import re
import sys
import traceback
from collections.abc import Iterator

import structlog
from pydantic import BaseModel, SecretStr
from structlog.typing import EventDict, Processor, WrappedLogger

from orchestration.settings import Settings, load_settings
from orchestration.text.masking import MASK, masked, masked_json

# Anything shorter is a placeholder or a flag, and masking it would garble ordinary words and numbers.
SHORTEST_SECRET = 8

_OWN_PACKAGES = ("bot", "orchestration")
_SLACK_LOGGERS = ("slack_bolt", "slack_sdk", "netbox_bot.slack")  # the last is the one that bot.slack hands them
# Slack's libraries put payloads, and so people's messages, after the first clause of a warning.
_FIRST_CLAUSE = re.compile(r"[^(\[{:'\"\n]*")


def start(*, quiet: bool = False) -> Settings:
    """Read the settings and set up logging. `quiet` keeps routine logs from a person, unless they set a level."""
    settings = load_settings()
    if quiet and "log_level" not in settings.model_fields_set:
        settings = settings.model_copy(update={"log_level": "error"})
    configure_logging(settings)
    return settings


def configure_logging(settings: Settings) -> None:
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    context: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
    ]
    structlog.configure(
        processors=[*context, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*context, _without_slack_payload],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                _MaskingRenderer(settings),
            ],
        )
    )
    # Below warnings, libraries log whole requests and replies.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level)
    logging.captureWarnings(True)


def _without_slack_payload(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    if event["logger"].startswith(_SLACK_LOGGERS):
        event["event"] = _FIRST_CLAUSE.findall(event["event"])[0].strip()
        if exc_info := event.pop("exc_info", None):
            event["exception"] = "".join([*traceback.format_tb(exc_info[2]), type(exc_info[1]).__name__])
    return event


class _MaskingRenderer:
    def __init__(self, settings: Settings) -> None:
        secrets = {json.dumps(secret)[1:-1] for secret in _secrets_in(settings) if len(secret) >= SHORTEST_SECRET}
        self._secrets = sorted(secrets, key=len, reverse=True)

    def __call__(self, _logger: WrappedLogger, _method: str, event: EventDict) -> str:
        line = json.dumps(masked_json(event), default=lambda value: masked(str(value)))
        for secret in self._secrets:
            line = line.replace(secret, MASK)
        return line


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict):
        for member in dict(value).values():
            yield from _secrets_in(member)
