"""Requests to NetBox, which only read: all the HTTP that the built-in server speaks."""

import asyncio
import json
import ssl
from collections.abc import Awaitable, Mapping
from functools import cache, partial
from http.cookiejar import DefaultCookiePolicy
from typing import Any, Self

import httpx2
import structlog
from tenacity import RetryCallState, retry_if_exception_type, retry_if_result

from orchestration.errors import (
    BadToken,
    BotError,
    Forbidden,
    NetBoxError,
    NotFound,
    Refused,
    SettingsError,
    Unreachable,
)
from orchestration.netbox.retry import retried
from orchestration.settings import Settings
from orchestration.text.wording import shortened

log = structlog.get_logger()

TRANSIENT = {429, 502, 503, 504}


def failure(status: int, body: str = "") -> BotError:
    """What an HTTP status from NetBox means. Only NetBox's own JSON explanations are quoted."""
    try:
        explained = dict(json.loads(body))
    except (ValueError, TypeError):
        explained = {}
    detail = str(explained.get("detail", ""))
    if status == 400:
        reasons = (
            f"{key}: {' '.join(map(str, why)) if isinstance(why, list) else why}" for key, why in explained.items()
        )
        reason = shortened("; ".join(reasons), 300) or "a filter has a value that does not exist there."
        return Refused(f"NetBox rejected the request: {reason}")
    blames_token = any(word in detail.lower() for word in ("token", "credentials", "inactive"))
    if status == 401 or (status == 403 and blames_token):
        reason = f" ({shortened(detail.rstrip('.'), 100)})" if detail else ""
        return BadToken(f"NetBox rejected the API token{reason}. Check that it is whole, enabled and not expired.")
    if status == 403 and "source ip" in detail.lower():
        return BadToken(
            "NetBox does not accept this token from the bot's address. Add that to the token's allowed IPs."
        )
    if status == 403:
        return Forbidden("NetBox denied access. Ask a NetBox admin for the view permission.")
    if status == 404:
        return NotFound("NetBox has no such object.")
    if 300 <= status < 400:
        return NetBoxError(
            "NetBox answered with a redirect, which I never follow. "
            "Set NETBOX_URL to its final address, with the right scheme and path, past any login page."
        )
    if status in TRANSIENT:
        return Unreachable(f"NetBox is down or overloaded (HTTP {status}). Try again shortly.")
    return NetBoxError(f"NetBox failed with HTTP {status}. If that persists, ask its admin to check its log.")


class RestApi:
    def __init__(self, settings: Settings) -> None:
        self._root = f"{settings.netbox_url}/"
        self._token = settings.netbox_token.get_secret_value() if settings.netbox_token else ""
        self._seconds = settings.request_seconds
        try:
            verify = ssl.create_default_context(cafile=settings.ca_bundle) if settings.ca_bundle else _system_trust()
        except OSError as error:
            raise SettingsError("NETBOX_BOT_CA_BUNDLE is not a readable file of PEM certificates.") from error
        # Giving a transport turns off the environment's proxies, which cannot reach this machine's loopback.
        local = httpx2.URL(self._root).host in ("localhost", "127.0.0.1", "::1")
        transport = httpx2.AsyncHTTPTransport(verify=verify) if local else None
        self._http = httpx2.AsyncClient(verify=verify, transport=transport, follow_redirects=False, timeout=None)
        # A session cookie earned by one token must not ride along with another.
        self._http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def get(
        self, path: str, query: Mapping[str, Any] | None = None, *, token: str | None = None, timeout: float = 0
    ) -> bytes:
        """The JSON at /api/`path`/. No `token` means the bot's own."""
        request = self._request("GET", f"api/{path}/", token, params=query)
        return await self._json(self._send_with_retries(request), timeout or self._seconds)

    async def query(
        self, document: str, variables: Mapping[str, Any], *, token: str | None = None, timeout: float = 0
    ) -> bytes:
        """The JSON that /graphql/ gives. It is asked once, since REST is the second attempt."""
        request = self._request("POST", "graphql/", token, json={"query": document, "variables": variables})
        return await self._json(self._send(request), timeout or self._seconds)

    def _request(self, method: str, path: str, token: str | None, **content: Any) -> httpx2.Request:
        headers = {
            "Authorization": authorization(self._token if token is None else token),
            "Accept": "application/json, */*;q=0.1",
        }
        return self._http.build_request(method, f"{self._root}{path}", headers=headers, **content)

    async def _json(self, sending: Awaitable[httpx2.Response], seconds: float) -> bytes:
        try:
            async with asyncio.timeout(seconds):
                response = await sending
        except TimeoutError as error:
            raise Unreachable(
                f"NetBox did not answer within {seconds:g} seconds. Try again shortly, or ask for less."
            ) from error
        except httpx2.RequestError as error:
            if "SSL" in str(error) or "certificate" in str(error).lower():
                raise Unreachable(
                    "I could not make a trusted TLS connection to NetBox. Check NETBOX_URL, "
                    "and for a private certificate authority set NETBOX_BOT_CA_BUNDLE."
                ) from error
            raise Unreachable("I cannot reach NetBox. Check that it is up and that NETBOX_URL is right.") from error
        if response.status_code != 200:
            raise failure(response.status_code, response.text)
        if "json" not in response.headers.get("content-type", ""):
            raise NetBoxError("NETBOX_URL answers with a web page, not NetBox's API. Check it, and any login proxy.")
        return response.content

    async def has_page(self, path: str) -> bool:
        """Whether the web interface has a page there. No token is sent: a redirect to the login page says enough."""
        try:
            response = await self._http.head(f"{self._root}{path}/", timeout=self._seconds)
        except httpx2.RequestError:
            return False
        return response.status_code != 404

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        if self._http.is_closed:
            raise Unreachable("The bot is shutting down. Ask again in a moment.")
        return await self._http.send(request)

    async def _send_with_retries(self, request: httpx2.Request) -> httpx2.Response:
        no_connection = retry_if_exception_type(httpx2.TransportError)
        busy = retry_if_result(lambda response: response.status_code in TRANSIENT)
        return await retried(partial(self._send, request), when=no_connection | busy, on_retry=_log_retry)


def _log_retry(state: RetryCallState) -> None:
    assert state.outcome
    if error := state.outcome.exception():
        log.info("netbox_retry", error=type(error).__name__)
    else:
        log.info("netbox_retry", status=state.outcome.result().status_code)


@cache
def _system_trust() -> ssl.SSLContext:
    return httpx2.create_ssl_context()  # takes a tenth of a second


def authorization(token: str) -> str:
    # NetBox shows a new token with its keyword in front, and people paste both.
    token = token.strip().removeprefix("Bearer ").removeprefix("Token ").strip()
    if not token or not all("!" <= character <= "~" for character in token):
        raise BadToken("The NetBox token is empty or has a space or an unusual character in it. Copy it again.")
    return f"{'Bearer' if token.startswith('nbt_') else 'Token'} {token}"
