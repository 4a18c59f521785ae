import uuid
from dataclasses import replace

import pytest
import pytest_asyncio

from bot.sample import sample_netbox
from orchestration.assistant import open_assistant
from orchestration.settings import Settings
from tests.fixtures.plans import Plans
from tests.understand.reading import NOW


class Chat:
    """One thread on the sample estate."""

    def __init__(self, assistant):
        self.assistant, self.thread = assistant, uuid.uuid4().hex

    async def say(self, *messages, **how):
        """Says each message, and gives the last reply."""
        return [await self.assistant.ask(message, thread=self.thread, **how) for message in messages][-1]

    async def press(self, reply, label):
        [action] = [action for action in reply.actions if action.label == label]
        return await self.assistant.press(reply.button(action), thread=self.thread)

    async def suggested_answers(self, *messages):
        """What each suggestion gives, where the last message must not be answered directly."""
        unsure = await self.say(*messages)
        assert unsure.kind == "unsure", unsure.text
        return [await self.press(unsure, label) for label in unsure.suggestions]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_assistant(tmp_path_factory):
    base = Settings.model_construct(state_dir=tmp_path_factory.mktemp("state"))
    async with sample_netbox(base) as settings, open_assistant(settings) as assistant:
        yield assistant


@pytest.fixture
def chat(shared_assistant):
    return Chat(shared_assistant)


@pytest.fixture(scope="module")
def converse(shared_assistant):
    """Says each message in one new thread on the sample estate, and gives the last reply."""
    return lambda *messages: Chat(shared_assistant).say(*messages)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def turn(shared_assistant):
    """A turn on the sample estate whose clock stands at `NOW`."""
    opened = await Plans(shared_assistant.gateway, shared_assistant.settings).turn()
    await opened.directory.load()
    return replace(opened, now=NOW)
