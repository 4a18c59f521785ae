from contextlib import AsyncExitStack

import pytest

from benchmarks.model_standin import serve_model
from orchestration.assistant import open_assistant
from tests.model.scripted import ScriptedModel


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
async def model_url(model):
    async with serve_model(model.chat, model.embeddings) as url:
        yield url


@pytest.fixture
async def open_bot(sample_settings, model_url):
    """Opens an assistant on the sample, with the scripted model and any changed settings."""
    async with AsyncExitStack() as stack:

        async def opened(**changes):
            settings = sample_settings.model_copy(update={"openai_base_url": model_url} | changes)
            return await stack.enter_async_context(open_assistant(settings))

        yield opened


@pytest.fixture
async def bot(open_bot):
    return await open_bot()
