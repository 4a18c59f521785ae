"""What Slack says about people, channels and user groups. None means that it could not say."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, Literal, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import structlog
from cachetools import TTLCache
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, stop_after_delay, wait_exponential

from bot.slack.api import SlackApi, SlackError, SlackRefused, slack_errors
from orchestration.single_flight import SingleFlight

T = TypeVar("T")

REMEMBER_SECONDS = 60  # a change of someone's standing can go unnoticed for this long
_MOST_REMEMBERED = 10_000
FIRST_PAUSE_SECONDS = 0.2
_TRIES, _PATIENCE_SECONDS = 3, 10

log = structlog.get_logger()


@dataclass(frozen=True)
class Person:
    standing: Literal["member", "guest", "external"]
    timezone: str | None


@dataclass(frozen=True)
class Place:
    shared: bool  # with another organisation
    has_bot: bool
    is_group_message: bool = False
    is_known: bool = True  # False if Slack would not describe it
    is_archived: bool = False


_UNKNOWN = Place(shared=False, has_bot=False, is_known=False)


class _Lookups(Generic[T]):
    """One call to Slack for each id, however many ask at once. Failures are not remembered."""

    def __init__(self, fetch: Callable[[str], Awaitable[T]]) -> None:
        self._fetch = fetch
        self._answers = TTLCache[str, T](_MOST_REMEMBERED, REMEMBER_SECONDS)
        self._calls = SingleFlight[T]()

    async def get(self, key: str) -> T | None:
        with suppress(KeyError):
            return self._answers[key]
        try:
            return await self._calls.run(lambda: self._ask_slack(key), key)
        except SlackError as error:
            log.warning("slack_lookup_failed", id=key, error=str(error))
            return None

    def forget(self, key: str) -> None:
        self._answers.pop(key, None)

    async def _ask_slack(self, key: str) -> T:
        async for attempt in AsyncRetrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(_TRIES) | stop_after_delay(_PATIENCE_SECONDS),
            wait=wait_exponential(FIRST_PAUSE_SECONDS),
            reraise=True,
        ):
            with attempt, slack_errors():
                self._answers[key] = answer = await self._fetch(key)
        return answer


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, SlackError) and not isinstance(error, SlackRefused)


class Roster:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._people = _Lookups(self._fetch_person)
        self._places = _Lookups(self._fetch_place)
        self._groups = _Lookups(self._fetch_members)

    async def person(self, user: str) -> Person | None:
        return await self._people.get(user)

    async def place(self, channel: str) -> Place:
        place = await self._places.get(channel) or _UNKNOWN
        if not place.has_bot:  # an invitation should work at once
            self._places.forget(channel)
        return place

    async def members(self, group: str) -> frozenset[str] | None:
        return await self._groups.get(group)

    async def _fetch_person(self, user: str) -> Person | None:
        found, me = (await self._api.web.users_info(user=user))["user"], self._api.me
        if found.get("deleted") or found.get("is_bot"):
            return None
        enterprise = (found.get("enterprise_user") or {}).get("enterprise_id")
        is_ours = found.get("team_id") == me.team or (enterprise is not None and enterprise == me.enterprise)
        timezone = _known_timezone(found.get("tz") or "")
        if found.get("is_stranger") or not is_ours:
            return Person("external", timezone)
        is_guest = found.get("is_restricted") or found.get("is_ultra_restricted")
        return Person("guest" if is_guest else "member", timezone)

    async def _fetch_place(self, channel: str) -> Place:
        try:
            with slack_errors():
                found = (await self._api.web.conversations_info(channel=channel))["channel"]
        except SlackRefused as error:
            if error.code != "missing_scope":
                raise
            return replace(_UNKNOWN, is_group_message=True)  # the one kind of place whose scope is optional
        shared = found.get("is_ext_shared") or found.get("is_pending_ext_shared")
        is_group_message = bool(found.get("is_mpim"))  # which only its members are told of
        has_bot = bool(found.get("is_member")) or is_group_message
        return Place(bool(shared), has_bot, is_group_message, is_archived=bool(found.get("is_archived")))

    async def _fetch_members(self, group: str) -> frozenset[str]:
        return frozenset((await self._api.web.usergroups_users_list(usergroup=group))["users"])


def _known_timezone(name: str) -> str | None:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError):
        return None
