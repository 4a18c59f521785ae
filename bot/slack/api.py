"""The connection to Slack's Web API."""

import logging
import warnings
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.async_handler import AsyncRetryHandler
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.slack.blocks import Json
from orchestration.errors import BotError, SettingsError
from orchestration.settings import Settings
from orchestration.text.wording import shortened

_PASSING = frozenset(
    "fatal_error internal_error rate_limited ratelimited request_timeout service_unavailable update_failed".split()
)
_REQUEST_SECONDS = 30
_LOOPBACK = ("127.0.0.1", "::1", "localhost")

# Below this level Slack's libraries log whole payloads: people's talk, and tokens typed into the login form.
library_log = logging.getLogger("netbox_bot.slack")
library_log.setLevel(logging.ERROR)


class SlackError(BotError):
    """A call failed, and may work later."""


class SlackRefused(SlackError):
    """Slack will not do this, however often it is asked."""

    def __init__(self, code: str) -> None:
        super().__init__(f"Slack refused: {code}.")
        self.code = code


@contextmanager
def slack_errors() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        if code and code not in _PASSING:
            raise SlackRefused(code) from error
        raise SlackError(f"Slack failed: {code or 'an unreadable reply'}.") from error
    except (SlackClientError, aiohttp.ClientError, TimeoutError) as error:
        raise SlackError(f"Slack cannot be reached ({type(error).__name__}).") from error


@dataclass(frozen=True)
class Identity:
    user: str
    team: str
    enterprise: str | None


@dataclass(frozen=True)
class SlackApi:
    web: AsyncWebClient  # waits out a 429
    impatient: AsyncWebClient  # does not, for what is not worth a wait
    me: Identity

    async def respond(self, response_url: str, body: Json) -> None:
        """Any failure is `SlackRefused`: the URL has few uses and soon expires, so another route is the better try."""
        hook = AsyncWebhookClient(
            response_url, session=self.web.session, retry_handlers=self.web.retry_handlers, logger=library_log
        )
        hook.proxy = self.web.proxy
        try:
            with slack_errors():
                response = await hook.send_dict(body)
        except SlackError as error:
            raise SlackRefused("response_url_unreachable") from error
        if response.status_code != 200:
            raise SlackRefused(shortened(response.body or f"HTTP {response.status_code}", 100))

    async def granted_scopes(self) -> set[str]:
        """Asked anew each time, because a reinstall changes them under a running bot. Empty if Slack does not say."""
        try:
            with slack_errors():
                return scopes_of(await self.impatient.auth_test())
        except SlackError:
            return set()


def scopes_of(response: AsyncSlackResponse) -> set[str]:
    headers = {name.lower(): value for name, value in response.headers.items()}
    return set(headers.get("x-oauth-scopes", "").replace(",", " ").split())


def web_client(
    settings: Settings, *, session: aiohttp.ClientSession | None = None, retries: Sequence[AsyncRetryHandler] = ()
) -> AsyncWebClient:
    settings.require("slack_bot_token", "slack_app_token")
    assert settings.slack_bot_token
    token, url = settings.slack_bot_token.get_secret_value(), settings.slack_api_url
    client = AsyncWebClient(token, url, session=session, logger=library_log, retry_handlers=list(retries))
    if urlsplit(url).hostname in _LOOPBACK:  # the SDK obeys HTTPS_PROXY and ignores NO_PROXY
        client.proxy = None
    return client


@asynccontextmanager
async def open_api(settings: Settings) -> AsyncIterator[SlackApi]:
    # Its successor serves only apps that are declared agents. When Slack withdraws it, progress falls back to a note.
    warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_REQUEST_SECONDS)) as session:
        # Other failures are left to the inbox, which tries the job again.
        web = web_client(settings, session=session, retries=[AsyncRateLimitErrorRetryHandler(max_retry_count=5)])
        try:
            with slack_errors():
                me = await web.auth_test()
        except SlackRefused as error:
            raise SettingsError(f"Slack refused SLACK_BOT_TOKEN ({error.code}). Run netbox-bot doctor.") from error
        identity = Identity(me["user_id"], me["team_id"], me.get("enterprise_id"))
        yield SlackApi(web, web_client(settings, session=session), identity)
