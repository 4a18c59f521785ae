"""Requests to an OpenAI-compatible endpoint, within the daily budget. `openai` is imported on first use."""

import asyncio
import importlib
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import structlog

from orchestration.errors import BotError
from orchestration.reply import Usage
from orchestration.settings import Settings
from orchestration.state.store import Store

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Message = dict[str, Any]

CHARACTERS_PER_TOKEN = 4
# Dollars per million input and output tokens.
LIST_PRICES = {
    "gpt-6-luna": (0.10, 0.50),
    "gpt-6.1-terra": (1.0, 5.0),
    "gpt-6.2-sol": (2.0, 10.0),
    "text-embedding-3-small": (0.02, 0.0),
}
_MOST_OUTPUT_TOKENS = 4_000
_BUDGET_KEPT_SECONDS = 2 * 86_400

log = structlog.get_logger()


class ModelError(BotError):
    """The model cannot be used just now."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # JSON, if the model kept to its instructions


@dataclass(frozen=True)
class Completion:
    text: str
    calls: list[ToolCall]
    truncated: bool


class Endpoint:
    """The connection and the daily budget, which all turns share."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self._store = store
        self._client: AsyncOpenAI | None = None

    async def connect(self) -> "AsyncOpenAI":
        if self._client is None:
            # The import takes a second, which other turns should not wait for.
            await asyncio.to_thread(importlib.import_module, "openai.resources.chat")
        self._client = self._client or openai_client(self.settings)
        return self._client

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    async def spend(self, tokens: int) -> int:
        """Add to today's tokens, and return their sum over all replicas."""
        today = datetime.now(ZoneInfo(self.settings.timezone)).date()
        return await self._store.increment(f"model-tokens:{today}", tokens, ttl=_BUDGET_KEPT_SECONDS)


class Model:
    """One turn's use of the endpoint. Requests raise `ModelError`."""

    def __init__(self, endpoint: Endpoint, usage: Usage) -> None:
        self._endpoint = endpoint
        self._settings = endpoint.settings
        self._usage = usage

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Message] = (), *, large: bool = False
    ) -> Completion:
        name = self._settings.large_model if large else self._settings.model
        request = chat_request(self._settings, name, messages, tools)
        async with self._request() as client:
            self._usage.model_calls += 1
            response = await client.chat.completions.create(**request)
            choice, used = response.choices[0], response.usage
            calls = [ToolCall(c.function.name, str(c.function.arguments)) for c in choice.message.tool_calls or ()]
            completion = Completion(str(choice.message.content or ""), calls, choice.finish_reason == "length")
            # An endpoint that reports no usage must still count against the budget.
            sent = used.prompt_tokens if used else len(json.dumps(request)) // CHARACTERS_PER_TOKEN
            received = used.completion_tokens if used else len(repr(completion)) // CHARACTERS_PER_TOKEN
            await self._charge(name, sent, received)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelError("The model would not take that on.")
        return completion

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        name = self._settings.embedding_model
        async with self._request() as client:
            response = await client.embeddings.create(model=name, input=list(texts), encoding_format="float")
            estimate = sum(map(len, texts)) // CHARACTERS_PER_TOKEN
            await self._charge(name, response.usage.prompt_tokens if response.usage else estimate, 0)
            by_index = {item.index: [float(number) for number in item.embedding] for item in response.data}
            return [by_index[index] for index in range(len(texts))]

    @asynccontextmanager
    async def _request(self) -> AsyncIterator["AsyncOpenAI"]:
        if await self._endpoint.spend(0) >= self._settings.model_daily_tokens:
            raise ModelError(
                f"Today's model budget is used up, so until midnight ({self._settings.timezone}) "
                "I answer only the common kinds of question."
            )
        client = await self._endpoint.connect()
        import openai

        try:
            # The client's own timeout is per attempt, and it waits as long as Retry-After says.
            async with asyncio.timeout(self._settings.request_seconds):
                yield client
        except (TimeoutError, openai.APITimeoutError) as error:
            raise _unusable("did not answer in time", error) from error
        except openai.APIConnectionError as error:
            raise _unusable("cannot be reached", error) from error
        except openai.APIStatusError as error:
            raise _unusable(f"is not available (HTTP {error.status_code})", error) from error
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            # The client does not validate replies, so a malformed one fails only where it is read.
            raise _unusable("sent a reply that I cannot read", error) from error

    async def _charge(self, name: str, sent: int, received: int) -> None:
        input_price, output_price = (LIST_PRICES | self._settings.model_prices).get(name, (0, 0))
        self._usage.tokens += sent + received
        self._usage.dollars += (sent * input_price + received * output_price) / 1e6
        await self._endpoint.spend(sent + received)


def openai_client(settings: Settings) -> "AsyncOpenAI":
    import openai

    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
    return openai.AsyncOpenAI(
        api_key=key, base_url=settings.openai_base_url, timeout=settings.request_seconds, max_retries=1
    )


def chat_request(
    settings: Settings, model: str, messages: Sequence[Message], tools: Sequence[Message] = ()
) -> dict[str, Any]:
    """The arguments of `chat.completions.create`. Reasoning models reject `max_tokens` and `temperature`."""
    request = {"model": model, "messages": list(messages), "max_completion_tokens": _MOST_OUTPUT_TOKENS}
    if settings.reasoning_effort != "omit":
        request["reasoning_effort"] = settings.reasoning_effort
    if tools:
        request |= {"tools": list(tools), "tool_choice": "required", "parallel_tool_calls": False}
    return request


def _unusable(what: str, error: Exception) -> ModelError:
    log.warning("model unusable", problem=what, cause=type(error).__name__)
    return ModelError(f"The model that reads harder questions {what}. Common questions still work.")
