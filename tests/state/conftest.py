import pytest

from orchestration.settings import Settings
from orchestration.state.store import open_store


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.redis)])
def settings(request):
    return Settings(redis_url=request.getfixturevalue("redis_url")) if request.param == "redis" else Settings()


@pytest.fixture
async def store(settings):
    async with open_store(settings) as store:
        yield store


@pytest.fixture
async def other_store(settings):
    """The same state, as a second replica sees it."""
    async with open_store(settings) as store:
        yield store
