"""Who may see what. Each question, button, export, unfurl, watch and App Home gets a `Principal` here, or nothing."""

import asyncio

from pydantic import SecretStr

from bot.slack.request import Request
from bot.slack.roster import Person, Place, Roster
from orchestration.errors import BotError
from orchestration.principal import Principal
from orchestration.settings import Settings, variable
from orchestration.state.vault import TokenVault

_DIRECT = Place(shared=False, has_bot=True)


class Denied(BotError):
    pass


class Access:
    def __init__(self, settings: Settings, roster: Roster, vault: TokenVault) -> None:
        self._settings = settings
        self._roster = roster
        self._vault = vault
        self._channel_tokens = {channel.strip().upper(): token for channel, token in settings.channel_tokens.items()}

    async def principal(self, request: Request) -> Principal:
        """Raises `Denied`. If the principal is private, nobody but the asker may be shown the answer."""
        settings = self._settings
        place, person = await asyncio.gather(self.place(request), self.person(request.user))
        shared = request.shared or place.shared
        self._check_place(request, person, place, shared)
        if request.kind == "stats" and request.user not in settings.admins:
            raise Denied(f"Statistics are for the bot's admins, who are listed in {variable('admins')}.")

        channel_token = self._channel_tokens.get(request.channel)
        needs_login = settings.require_login and channel_token is None and request.kind != "stats"
        private = request.direct or request.private or needs_login or not place.has_bot
        own_token = await self._own_token(request) if private else None
        if needs_login and own_token is None:
            raise Denied("I answer with your own NetBox token here. Link it with /netbox login.")
        token = own_token or channel_token
        # Without this check, a customer could ask outside their own channel and read with the bot's token.
        if token is None and self._channel_tokens and (shared or person.standing != "member"):
            raise Denied(
                "Guests, other organisations and shared channels get answers only in a channel with its own NetBox "
                f"token. Ask there, or ask an admin to add this channel to {variable('channel_tokens')}."
            )
        return Principal(request.user, request.channel, private, token, person.timezone)

    async def person(self, user: str) -> Person:
        """Raises `Denied` unless this person may use the bot somewhere."""
        settings = self._settings
        if (person := await self._roster.person(user)) is None:
            raise Denied("Slack would not tell me who you are, so I cannot answer. Try again, or tell an admin.")
        if person.standing == "guest" and not settings.allow_guests:
            raise Denied(f"I do not answer guests. An admin can change that with {variable('allow_guests')}.")
        if person.standing == "external" and not settings.allow_external_users:
            setting = variable("allow_external_users")
            raise Denied(f"I do not answer people from other organisations. An admin can change that with {setting}.")
        if self._lists_people and user not in settings.allowed_users | settings.admins:
            groups = await asyncio.gather(*map(self._roster.members, settings.allowed_groups))
            if not any(user in members for members in groups if members):
                raise Denied(
                    "Slack would not tell me who is in the allowed user groups. Try again, or tell an admin."
                    if None in groups
                    else "You are not on the list of people I may answer. Ask an admin to add you."
                )
        return person

    async def open_token(self, request: Request) -> SecretStr | None:
        """The token of a lasting message in this place, if the rules allow one. This asks Slack nothing."""
        own_token = await self._own_token(request) if request.direct else None
        return own_token or self._channel_tokens.get(request.channel)

    async def place(self, request: Request) -> Place:
        return _DIRECT if request.direct else await self._roster.place(request.channel)

    async def is_group_message(self, request: Request) -> bool:
        return (await self.place(request)).is_group_message

    @property
    def _lists_people(self) -> bool:
        return bool(self._settings.allowed_users or self._settings.allowed_groups)

    async def _own_token(self, request: Request) -> SecretStr | None:
        return None if request.kind == "stats" else await self._vault.token_of(request.user)

    def _check_place(self, request: Request, person: Person, place: Place, shared: bool) -> None:
        settings = self._settings
        if settings.allowed_channels and request.channel not in settings.allowed_channels:
            # Direct messages would be a way round the list, unless people are listed too.
            is_listed = self._lists_people or request.user in settings.admins
            if not (request.direct and is_listed):
                raise Denied(f"I answer only in the channels that an admin has put in {variable('allowed_channels')}.")
        if shared and not settings.allow_shared_channels:
            raise Denied(
                "This channel is shared with another organisation, so I show no NetBox data here. "
                f"Ask me somewhere else, or ask an admin about {variable('allow_shared_channels')}."
            )
        if not place.is_known and person.standing != "member":
            raise Denied("Slack would not tell me about this channel, so I cannot answer here. Try another one.")
