"""Checks of the model. Without one, the bot still answers common questions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.doctor.finding import Check, Finding
from orchestration.errors import SettingsError, Unreachable
from orchestration.settings import Settings, variable

if TYPE_CHECKING:
    from openai import AsyncOpenAI


async def check_model_key(settings: Settings) -> Check:
    """Spends no tokens."""
    if settings.has_model:
        async with _client(settings) as client:
            await client.models.list()
        yield Finding("ok", "The server takes the key.")


async def check_model_answers(settings: Settings) -> Check:
    """Spends a few tokens, because only a request shows that a model exists and that there is quota."""
    if not settings.has_model:
        yield Finding("ok", "None is set, so the rules answer alone. To add one, set OPENAI_API_KEY.")
        return
    for field, model in {"model": settings.model, "large_model": settings.large_model}.items():
        async with _client(settings, variable(field)) as client:
            await client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Say OK."}])
        yield Finding("ok", f"{model} answers.")


@asynccontextmanager
async def _client(settings: Settings, setting: str = "OPENAI_BASE_URL") -> AsyncIterator["AsyncOpenAI"]:
    import openai

    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
    try:
        async with openai.AsyncOpenAI(
            api_key=key, base_url=settings.openai_base_url, timeout=settings.request_seconds, max_retries=0
        ) as client:
            yield client
    except openai.AuthenticationError as error:
        raise SettingsError("The model's server refused OPENAI_API_KEY. Set a valid key, or unset it.") from error
    except openai.APIConnectionError as error:
        raise Unreachable("The model's server cannot be reached. Check the network and OPENAI_BASE_URL.") from error
    except openai.APIStatusError as error:
        raise Unreachable(
            f"The model's server answered HTTP {error.status_code}. Check {setting}, and the quota."
        ) from error
