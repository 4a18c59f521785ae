import pytest
from pydantic import SecretStr

from orchestration.errors import BadToken, SettingsError
from orchestration.settings import Settings
from orchestration.state.store import open_store
from orchestration.state.vault import TokenVault

KEY = "k" * 32
TOKEN = SecretStr("nbt_abcdefgh1234.personal")


@pytest.fixture
async def store():
    async with open_store(Settings()) as store:
        yield store


def vault(store, key=KEY):
    return TokenVault(store, Settings(encryption_key=key))


async def test_a_token_is_stored_encrypted_until_it_is_unlinked(store):
    await vault(store).link("U1", TOKEN)
    assert b"personal" not in await store.get("token:U1")
    assert [await vault(store).token_of(user) for user in ("U1", "U2")] == [TOKEN, None]
    assert [await vault(store).unlink("U1") for _ in range(2)] == [True, False]
    assert await vault(store).token_of("U1") is None


@pytest.mark.parametrize("key", [None, "too short"])
async def test_linking_needs_a_good_key(store, key):
    with pytest.raises(SettingsError, match=r"NETBOX_BOT_ENCRYPTION_KEY.*openssl rand"):
        await vault(store, key).link("U1", TOKEN)
    assert await vault(store, key).token_of("U1") is None


@pytest.mark.parametrize("key", [None, "n" * 32])
async def test_a_changed_key_is_explained_and_the_token_can_still_be_removed(store, key):
    await vault(store).link("U1", TOKEN)
    with pytest.raises(BadToken, match=r"NETBOX_BOT_ENCRYPTION_KEY has changed.*/netbox login"):
        await vault(store, key).token_of("U1")
    assert await vault(store, key).unlink("U1")


async def test_a_token_copied_to_another_person_is_unreadable(store):
    await vault(store).link("U1", TOKEN)
    await store.put("token:U2", await store.get("token:U1"), ttl=None)
    with pytest.raises(BadToken):
        await vault(store).token_of("U2")
