"""Checks of the settings themselves, and of the store."""

import os
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from bot.doctor.finding import Check, Finding
from orchestration.errors import SettingsError
from orchestration.names.aliases import read_aliases
from orchestration.settings import PREFIX, Settings, variable
from orchestration.state.store import open_store
from orchestration.state.vault import SHORTEST_KEY


async def check_settings(settings: Settings) -> Check:
    lines, sources = _read_sources()
    problems = [*_unreadable(lines), *_misspelt_names(lines), *_conflicts(settings)]
    for finding in problems or [Finding("ok", f"Read from {sources}.")]:
        yield finding


async def check_store(settings: Settings, *, thorough: bool = False) -> Check:
    async with open_store(settings) as store:
        await store.ping(thorough=thorough)
    place = "Redis" if settings.redis_url else f"SQLite in {settings.state_dir}"
    yield Finding("ok", f"{place}: the queue works.")


def _read_sources() -> tuple[list[Binding], str]:
    file = Path(".env").absolute()
    if not file.is_file():
        return [], f"the environment; there is no .env in {file.parent}"
    with file.open(encoding=Settings.model_config["env_file_encoding"]) as stream:
        return list(parse_stream(stream)), f"the environment and {file}"


def _unreadable(lines: list[Binding]) -> list[Finding]:
    fix = "Write it as NAME=value, and close any quote."
    return [Finding("broken", f"Line {_number(line)} of .env cannot be read. {fix}") for line in lines if line.error]


def _number(line: Binding) -> int:
    """The parser counts from the blank lines before a line."""
    text = line.original.string
    return line.original.line + text.removesuffix(text.lstrip()).count("\n")


def _misspelt_names(lines: list[Binding]) -> list[Finding]:
    """A misspelt name is ignored, which for an allow-list would leave the bot open."""
    known = [variable(field) for field in Settings.model_fields]
    names = {line.key.upper() for line in lines if line.key} | {name for name in os.environ if name.startswith(PREFIX)}
    findings = []
    for name in sorted(names.difference(known)):
        unprefixed = [other for other in known if other.removeprefix(PREFIX) == name.removeprefix(PREFIX)]
        if meant := unprefixed or get_close_matches(name, known, n=1, cutoff=0.85):
            findings.append(Finding("warning", f"{name} is not a setting, and is ignored. Did you mean {meant[0]}?"))
        elif name.startswith(PREFIX):
            findings.append(Finding("warning", f"{name} is not a setting, and is ignored. See docs/settings.md."))
    return findings


def _conflicts(settings: Settings) -> list[Finding]:
    problems = []
    key = settings.encryption_key.get_secret_value() if settings.encryption_key else ""
    if (key or settings.require_login) and len(key) < SHORTEST_KEY:
        problems.append(
            f"Personal tokens need {variable('encryption_key')}, of {SHORTEST_KEY} characters or more. "
            "Make one with: openssl rand -base64 32"
        )
    if settings.runbooks_dir and not settings.runbooks_dir.is_dir():
        problems.append(f"{variable('runbooks_dir')} is not a folder: {settings.runbooks_dir}. Correct or unset it.")
    try:
        read_aliases(settings.aliases)
    except SettingsError as error:
        problems.append(str(error))
    return [Finding("broken", problem) for problem in problems]
