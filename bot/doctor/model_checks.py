"""Checks of the model. Without one, the bot still answers common questions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.doctor.finding import Check, Finding
from orchestration.errors import SettingsError, Unreachable
from orchestration.llm.endpoint import chat_request, openai_client
from orchestration.settings import Settings, variable

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_QUESTION = [{"role": "user", "content": "Call the function ready."}]
_TOOLS = [{"type": "function", "function": {"name": "ready", "parameters": {"type": "object", "properties": {}}}}]


async def check_model_key(settings: Settings) -> Check:
    """Spends no tokens."""
    if settings.has_model:
        async with _client(settings, "OPENAI_BASE_URL") as client:
            await client.models.with_raw_response.list()
        yield Finding("ok", "The server takes the key.")


async def check_model_answers(settings: Settings) -> Check:
    """Spends a few tokens: only a request like the planner's shows that a model exists, has quota and calls tools."""
    if not settings.has_model:
        yield Finding("ok", "None is set, so the rules answer alone. To add one, set OPENAI_API_KEY.")
        return
    for setting, model in {variable("model"): settings.model, variable("large_model"): settings.large_model}.items():
        async with _client(settings, f"{setting} ({model}) and OPENAI_BASE_URL") as client:
            response = await client.chat.completions.create(**chat_request(settings, model, _QUESTION, _TOOLS))
        # The client does not validate replies: a web page arrives as a string.
        if any(choice.message.tool_calls for choice in getattr(response, "choices", None) or []):
            yield Finding("ok", f"{model} answers, and calls functions.")
        else:
            yield Finding("down", f"{model} did not call a function. Set {setting} to a model that can.")


@asynccontextmanager
async def _client(settings: Settings, suspects: str) -> AsyncIterator["AsyncOpenAI"]:
    import openai

    try:
        async with openai_client(settings) as client, asyncio.timeout(settings.request_seconds):
            yield client
    except openai.AuthenticationError as error:
        raise SettingsError("The model's server refused OPENAI_API_KEY. Set a valid key, or unset it.") from error
    except (openai.APIConnectionError, TimeoutError) as error:
        raise Unreachable("The model's server does not answer. Check the network and OPENAI_BASE_URL.") from error
    except openai.APIStatusError as error:
        fixes = {
            400: f"Check {suspects}, or set {variable('reasoning_effort')}=omit.",
            429: "Check the account's quota and rate limits.",
        }
        fix = fixes.get(error.status_code, f"Check {suspects}.")
        raise Unreachable(f"The model's server answered HTTP {error.status_code}. {fix}") from error
