"""Checks of both Slack tokens, and of the bot's scopes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from pydantic import SecretStr
from slack_sdk.web.async_client import AsyncWebClient

from bot.doctor.finding import Check, Finding
from bot.slack.api import SlackError, SlackRefused, scopes_of, slack_errors, web_client
from bot.slack.scopes import advice, required_scopes
from orchestration.errors import SettingsError
from orchestration.settings import Settings, variable
from orchestration.text.wording import listed

_DOMAIN = re.compile(r"[a-z0-9.-]+\.[a-z][a-z0-9-]+")
_BOT_FIX = "Copy the Bot User OAuth Token (xoxb-…) from the Slack app's OAuth & Permissions page."
_APP_FIX = "Make an app-level token (xapp-…) with connections:write on the Slack app's Basic Information page."


async def check_bot_token(settings: Settings) -> Check:
    token = _usable(settings.slack_bot_token, "SLACK_BOT_TOKEN", "xoxb-", _BOT_FIX)
    with _refusals("SLACK_BOT_TOKEN", _BOT_FIX):
        me = await _client(settings, token).auth_test()
    granted = scopes_of(me)
    missing = [f"{scope} (for {use})" for scope, use in required_scopes(settings).items() if scope not in granted]
    who = f"@{me.get('user')} in {me.get('team')}"
    if not granted:
        yield Finding("warning", f"{who}. Slack did not list its scopes: compare them with manifest.yml yourself.")
    elif missing:
        fix = "Add that under Bot Token Scopes on the app's OAuth & Permissions page, and reinstall the app."
        yield Finding("broken", f"SLACK_BOT_TOKEN lacks {listed(missing, most=len(missing))}. {fix}")
    else:
        yield Finding("ok", f"{who}, with every scope that it needs. {_unfurl_domain(settings)}".strip())
    for text in advice(granted):
        yield Finding("warning", text)


async def check_app_token(settings: Settings) -> Check:
    token = _usable(settings.slack_app_token, "SLACK_APP_TOKEN", "xapp-", _APP_FIX)
    with _refusals("SLACK_APP_TOKEN", _APP_FIX):
        # Only the address is asked for. Connecting would take events away from a running bot.
        await _client(settings, token).apps_connections_open(app_token=token)
    yield Finding("ok", "The app-level token can open a Socket Mode connection.")


def _unfurl_domain(settings: Settings) -> str:
    """A bot's token cannot read the app's unfurl domains, so this only says which one is needed."""
    if not (host := urlsplit(settings.public_url or settings.netbox_url or "").hostname):
        return ""
    if _DOMAIN.fullmatch(host):
        return f"Links unfurl if the app's unfurl domains cover {host}."
    return f"Slack cannot unfurl links to {host}: that takes a domain name, in {variable('public_url')}."


def _client(settings: Settings, token: str) -> AsyncWebClient:
    """The bot's own client, with one token for both, so that each is checked whatever the other is."""
    return web_client(
        settings.model_copy(update=dict.fromkeys(["slack_bot_token", "slack_app_token"], SecretStr(token)))
    )


def _usable(secret: SecretStr | None, name: str, prefix: str, fix: str) -> str:
    token = secret.get_secret_value() if secret else ""
    if not token:
        raise SettingsError(f"{name} is not set. {fix}")
    if not token.startswith(prefix) or not all("!" <= character <= "~" for character in token):
        raise SettingsError(f"{name} does not look like a {prefix}… token. {fix}")
    return token


@contextmanager
def _refusals(name: str, fix: str) -> Iterator[None]:
    try:
        with slack_errors():
            yield
    except SlackRefused as error:
        raise SettingsError(f"Slack refused {name} ({error.code}). {fix}") from error
    except SlackError as error:
        raise SlackError(f"{error} Check the network, HTTPS_PROXY and SLACK_API_URL.") from error
