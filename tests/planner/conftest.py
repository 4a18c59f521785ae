import uuid

import pytest
import pytest_asyncio

from benchmarks.model_standin import serve_model
from bot.sample import sample_netbox
from orchestration.assistant import open_assistant
from orchestration.settings import Settings
from tests.planner.scripted import ScriptedModel, button


class Planning:
    """One thread with a scripted model."""

    def __init__(self, assistant, model):
        self.assistant, self.model, self.thread = assistant, model, uuid.uuid4().hex

    async def ask(self, question, *replies):
        self.model.replies = list(replies)
        return await self.assistant.ask(question, thread=self.thread)

    async def press(self, reply, label):
        return await self.assistant.press(button(reply, label), thread=self.thread)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_bot(tmp_path_factory):
    model = ScriptedModel()
    async with serve_model(model.chat) as url:
        base = Settings.model_construct(state_dir=tmp_path_factory.mktemp("state"), openai_base_url=url)
        async with sample_netbox(base) as settings, open_assistant(settings) as assistant:
            yield assistant, model


@pytest.fixture
def planning(shared_bot):
    assistant, model = shared_bot
    model.requests.clear()
    return Planning(assistant, model)
