"""People's own NetBox tokens, encrypted."""

import base64
import hashlib
from contextlib import suppress
from functools import cached_property

from cryptography.fernet import Fernet, InvalidToken
from pydantic import SecretStr

from orchestration.errors import BadToken, SettingsError
from orchestration.settings import Settings, variable
from orchestration.state.store import Store

SHORTEST_KEY = 32


class TokenVault:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._key = settings.encryption_key

    async def link(self, user: str, token: SecretStr | str) -> None:
        secret = token.get_secret_value() if isinstance(token, SecretStr) else token
        # The owner is sealed in, so that a value copied to another person's key is of no use there.
        await self._store.put(f"token:{user}", self._cipher.encrypt(f"{user}\n{secret}".encode()), ttl=None)

    async def unlink(self, user: str) -> bool:
        """Remove a person's token, and say whether there was one. This needs no key."""
        was_linked = await self._store.get(f"token:{user}") is not None
        await self._store.delete(f"token:{user}")
        return was_linked

    async def token_of(self, user: str) -> SecretStr | None:
        """None if no token is linked. One that cannot be read raises, lest the bot's own stand in for it unnoticed."""
        if (sealed := await self._store.get(f"token:{user}")) is None:
            return None
        owner = secret = ""
        if self._key:
            with suppress(InvalidToken):
                owner, _, secret = self._cipher.decrypt(sealed).decode().partition("\n")
        if owner != user:
            raise BadToken(
                f"I cannot read your linked NetBox token, because {variable('encryption_key')} has changed. "
                "Link it again with /netbox login, or remove it with /netbox logout."
            )
        return SecretStr(secret)

    @cached_property
    def _cipher(self) -> Fernet:
        key = self._key.get_secret_value() if self._key else ""
        if len(key) < SHORTEST_KEY:
            raise SettingsError(
                f"Personal tokens need {variable('encryption_key')}, of {SHORTEST_KEY} characters or more. "
                "An admin can make one with: openssl rand -base64 32"
            )
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
