import pytest
import pytest_asyncio

from bot.slack import progress, roster
from orchestration.watches import offer
from tests.bot.slack.conftest import plain_tracebacks  # noqa: F401
from tests.watches.watching import watched_sample


@pytest.fixture(scope="module", autouse=True)
def no_real_time():
    """Only the test's clock decides what happens."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(progress, "AFTER_SECONDS", 3600)
        patch.setattr(roster, "REMEMBER_SECONDS", 0)
        patch.setattr(offer, "EXAMPLE_SECONDS", 3600)
        yield


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared(tmp_path_factory):
    async with (
        watched_sample(tmp_path_factory.mktemp("state")) as (slack, sample, settings),
        slack.running(settings, admins=frozenset({"U0ADMIN"})),
    ):
        yield slack, sample


@pytest_asyncio.fixture(loop_scope="module")
async def slack(shared):
    """One bot serves a module. Edits to the sample stay, so each test has devices of its own."""
    slack, _ = shared
    slack.api.rejections.clear()
    yield slack
    await slack.stop_all()
    assert not [each for each in slack.api.rejections if "invalid" in each or "too_long" in each]


@pytest.fixture
def sample(shared):
    return shared[1]
