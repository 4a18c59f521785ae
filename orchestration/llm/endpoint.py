"""Requests to an OpenAI-compatible endpoint, within the daily budget. `openai` is imported on first use."""

import asyncio
import importlib
import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import structlog
from cachetools import TTLCache

from orchestration.errors import BotError, StoreError
from orchestration.llm.choices import Choice, Choices, choice_in
from orchestration.reply import Usage
from orchestration.settings import Settings
from orchestration.state.store import Store
from orchestration.text.masking import MASK, masked
from orchestration.text.wording import shortened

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
# Twice a long plan. A weak model can repeat a step until it is stopped, which on a CPU takes minutes.
_MOST_TOKENS_WITHOUT_REASONING = 1_000
_BUDGET_KEPT_SECONDS = 2 * 86_400
_MAY_REJECT_A_SCHEMA = (400, 422, 500, 501)
_TRY_THE_SCHEMA_AGAIN_SECONDS = 3_600
_LONGEST_SERVER_ERROR = 400

log = structlog.get_logger()


class ModelError(BotError):
    """The model cannot be used just now. `detail`, the server's own words, is for the admin and not for a channel."""

    def __init__(self, problem: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(f"The model that reads harder questions {problem}. Common questions still work.")
        self.problem = problem
        self.detail = detail
        self.status = status


@dataclass(frozen=True)
class Completion:
    text: str  # the reply, or the arguments of `function`
    function: str
    truncated: bool

    @property
    def choice(self) -> Choice | None:
        return choice_in(self.text, self.function)


class Endpoint:
    """The connection and the daily budget, which all turns share. Without a store there is no budget."""

    def __init__(self, settings: Settings, store: Store | None) -> None:
        self.settings = settings
        self.needs_functions: TTLCache[str, bool] = TTLCache(maxsize=2, ttl=_TRY_THE_SCHEMA_AGAIN_SECONDS)  # by model
        self._store = store
        self._spent = 0
        self._client: AsyncOpenAI | None = None

    async def connect(self) -> "AsyncOpenAI":
        if self._client is None:
            # The import takes a second, which other turns should not wait for.
            await asyncio.to_thread(importlib.import_module, "openai.resources.chat")
        self._client = self._client or _openai_client(self.settings)
        return self._client

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    async def spend(self, tokens: int) -> None:
        await self._spent_today(tokens)

    async def has_budget(self) -> bool:
        return self._store is None or await self._spent_today(0) < self.settings.model_daily_tokens

    async def _spent_today(self, more: int) -> int:
        """The tokens of all replicas."""
        today = datetime.now(ZoneInfo(self.settings.timezone)).date()
        if self._store:
            try:
                self._spent = await self._store.increment(f"model-tokens:{today}", more, ttl=_BUDGET_KEPT_SECONDS)
            except StoreError:  # the question goes on, by the last figure that this replica saw
                self._spent += more
        return self._spent


class Model:
    """One turn's use of the endpoint. Requests raise `ModelError`."""

    def __init__(self, endpoint: Endpoint, usage: Usage) -> None:
        self._endpoint = endpoint
        self._settings = endpoint.settings
        self._usage = usage

    async def choose(self, messages: Sequence[Message], choices: Choices, *, large: bool = False) -> Completion:
        """Under the strict schema. A server that rejects it, or ignores it and talks, is asked for a function call."""
        name, needs_functions = self._name(large), self._endpoint.needs_functions
        if name in needs_functions:
            return await self.complete(messages, choices.as_functions(), large=large)
        first: Completion | ModelError
        try:
            first = await self.complete(messages, choices.as_schema(), large=large)
            if first.choice or first.truncated:
                return first
        except ModelError as error:
            if error.status not in _MAY_REJECT_A_SCHEMA:
                raise
            first = error
        try:
            second = await self.complete(messages, choices.as_functions(), large=large)
        except ModelError:
            if isinstance(first, ModelError):
                raise first from None
            return first
        if second.function:
            needs_functions[name] = True
        return second

    async def complete(
        self, messages: Sequence[Message], form: Message | None = None, *, large: bool = False
    ) -> Completion:
        name = self._name(large)
        request = {"model": name, "messages": list(messages), **self._limits(large), **(form or {})}
        async with self._request() as client:
            response = await client.chat.completions.create(**request)
            self._usage.model_calls += 1
            choice, used = response.choices[0], response.usage
            text, function = str(choice.message.content or ""), ""
            if calls := choice.message.tool_calls:
                # Of several calls, the first alone would answer a part of the question.
                text, function = ("" if calls[1:] else str(calls[0].function.arguments)), calls[0].function.name
            # An endpoint that reports no usage must still count against the budget.
            sent = used.prompt_tokens if used else len(json.dumps(request)) // CHARACTERS_PER_TOKEN
            received = used.completion_tokens if used else len(text) // CHARACTERS_PER_TOKEN
            await self._charge(name, sent, received)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelError("would not take that on")
        return Completion(text, function, truncated=choice.finish_reason == "length")

    def _name(self, large: bool) -> str:
        return self._settings.large_model if large else self._settings.model

    def _limits(self, large: bool) -> Message:
        """Reasoning models reject `max_tokens` and `temperature`."""
        effort = (large and self._settings.large_reasoning_effort) or self._settings.reasoning_effort
        tokens = reply_tokens(self._settings)
        length = {"max_completion_tokens": min(tokens, _MOST_TOKENS_WITHOUT_REASONING) if effort == "none" else tokens}
        return length if effort == "omit" else length | {"reasoning_effort": effort}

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
        if not await self._endpoint.has_budget():
            raise ModelError(f"rests until midnight ({self._settings.timezone}): today's model budget is used up")
        client = await self._endpoint.connect()
        import openai

        try:
            # The client's own timeout is per attempt, and it waits as long as Retry-After says.
            async with asyncio.timeout(self._settings.request_seconds):
                yield client
        except (TimeoutError, openai.APITimeoutError) as error:
            raise self._unusable("did not answer in time", error) from error
        except openai.APIConnectionError as error:
            raise self._unusable("cannot be reached", error.__cause__ or error) from error
        except openai.APIStatusError as error:
            raise self._unusable(f"is not available (HTTP {error.status_code})", error, error.status_code) from error
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            # The client does not validate replies, so a malformed one fails only where it is read.
            raise self._unusable("sent a reply that I cannot read", error) from error

    def _unusable(self, what: str, error: BaseException, status: int | None = None) -> ModelError:
        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        if key := self._settings.openai_api_key:  # a local server's key has no shape to be known by
            said = re.sub(rf"(?<![\w-]){re.escape(key.get_secret_value())}(?![\w-])", MASK, said)
        detail = shortened(" ".join(masked(said).split()), _LONGEST_SERVER_ERROR)
        log.warning("model unusable", problem=what, cause=type(error).__name__, detail=detail)
        return ModelError(what, detail, status)

    async def _charge(self, name: str, sent: int, received: int) -> None:
        input_price, output_price = (LIST_PRICES | self._settings.model_prices).get(name, (0, 0))
        self._usage.tokens += sent + received
        self._usage.dollars += (sent * input_price + received * output_price) / 1e6
        await self._endpoint.spend(sent + received)


def _openai_client(settings: Settings) -> "AsyncOpenAI":
    import openai

    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
    return openai.AsyncOpenAI(
        api_key=key, base_url=settings.openai_base_url, timeout=settings.request_seconds, max_retries=1
    )


def reply_tokens(settings: Settings) -> int:
    """The longest reply. Some servers refuse a request unless it fits the context together with the prompt."""
    context = settings.model_context_tokens
    return min(context // 6, _MOST_OUTPUT_TOKENS) if context else _MOST_OUTPUT_TOKENS
