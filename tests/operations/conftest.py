import pytest

from orchestration.audit import record_turn
from orchestration.principal import Principal
from orchestration.reply import Reply
from orchestration.settings import Settings
from orchestration.state.store import open_store


@pytest.fixture
async def store():
    async with open_store(Settings()) as store:
        yield store


@pytest.fixture
def record(store):
    """Record a turn whose reply has the given fields."""

    async def record(question="how many sites?", *, user="U1", **reply):
        await record_turn(
            store,
            Settings(),
            principal=Principal(user, "C1", private=False),
            thread="T1:C1:1.0",
            question=question,
            reply=Reply(headline="The answer itself.", **reply),
            correlation_id="c0ffee",
        )

    return record
