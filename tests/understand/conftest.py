import uuid

import pytest_asyncio

from bot.sample import sample_netbox
from orchestration.assistant import open_assistant
from orchestration.settings import Settings


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def converse(tmp_path_factory):
    """Says each message in one new thread on the sample estate, and gives the last reply."""
    base = Settings.model_construct(state_dir=tmp_path_factory.mktemp("state"))
    async with sample_netbox(base) as settings, open_assistant(settings) as assistant:

        async def say(*messages):
            thread = uuid.uuid4().hex
            return [await assistant.ask(message, thread=thread) for message in messages][-1]

        yield say
