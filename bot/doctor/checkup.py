"""Runs the checks side by side, and reports them in a fixed order."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

import structlog
from rich.text import Text

from bot.doctor.finding import Check, Finding
from bot.doctor.model_checks import check_models
from bot.doctor.name_checks import check_names
from bot.doctor.netbox_checks import check_further_servers, check_netbox, check_reading
from bot.doctor.settings_checks import check_settings, check_store
from bot.doctor.slack_checks import check_app_token, check_bot_token
from bot.terminal.screen import Screen, plain
from orchestration.errors import BadToken, BotError, NetBoxError, SettingsError
from orchestration.settings import Settings
from orchestration.text.wording import counted

START_UP_SECONDS = 5  # for what the bot can start without
_FAILED = ("down", "broken")
_MARKS = {"ok": ("ok  ", "green"), "warning": ("warn", "yellow"), "down": ("FAIL", "red"), "broken": ("FAIL", "red")}

_ESSENTIALS: dict[str, Callable[[Settings], Check]] = {
    "Settings": check_settings,
    "Store": check_store,
    "Slack bot": check_bot_token,
    "Slack app": check_app_token,
}

Report = dict[str, list[Finding]]  # by subject

log = structlog.get_logger()


async def examine(settings: Settings) -> Report:
    """Every check."""
    whole_store = {"Store": partial(check_store, thorough=True)}  # too slow for every start
    report = await _gather(settings, _ESSENTIALS | whole_store | {"NetBox": check_netbox, "Model": check_models})
    if not any(finding.state in _FAILED for finding in [*report["Store"], *report["NetBox"][:1]]):
        report |= await _gather(settings, {"MCP": check_reading})
        if not any(finding.state in _FAILED for finding in [*report["Settings"], *report["MCP"]]):
            report |= await _gather(settings, {"Names": check_names})
    return report | await _gather(settings, {"Other MCP": check_further_servers})


async def require_ready(settings: Settings) -> None:
    """Raise `SettingsError` for what cannot mend itself. The rest is logged, so that a replica starts in an outage."""
    brief = settings.model_copy(update={"request_seconds": min(settings.request_seconds, START_UP_SECONDS)})
    report = await _gather(brief, _ESSENTIALS | {"NetBox": check_netbox})
    found = [(subject, finding) for subject, findings in report.items() for finding in findings]
    if broken := [f"{subject}: {finding.text}" for subject, finding in found if finding.state == "broken"]:
        raise SettingsError("\n".join(broken))
    for subject, finding in found:
        if finding.state != "ok":
            log.warning("start_up_check", subject=subject, finding=finding.text)


def show(report: Report, screen: Screen) -> int:
    """Print a line for each finding, and give the number of failures."""
    width = max(map(len, report))
    for subject, findings in report.items():
        for state, text in findings:
            screen.console.print(Text.assemble(_MARKS[state], f"  {subject:{width}}  ", plain(text)), soft_wrap=True)
    failures = sum(finding.state in _FAILED for findings in report.values() for finding in findings)
    screen.console.print(plain(f"\n{counted(failures, 'problem')} to fix." if failures else "\nReady: netbox-bot run"))
    return failures


async def _gather(settings: Settings, checks: Mapping[str, Callable[[Settings], Check]]) -> Report:
    results = await asyncio.gather(*(_findings(check(settings)) for check in checks.values()))
    return dict(zip(checks, results, strict=True))


async def _findings(check: Check) -> list[Finding]:
    findings = []
    try:
        async for finding in check:
            findings.append(finding)
    except BotError as error:
        may_pass = isinstance(error, NetBoxError) and not isinstance(error, BadToken)
        findings.append(Finding("down" if may_pass else "broken", str(error)))
    return findings
