"""How a request to NetBox is repeated after a failure that may pass."""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_base, stop_after_attempt, wait_chain, wait_fixed

T = TypeVar("T")

RETRY_PAUSES = (0, 0.4)  # the first retry is mostly for a kept-alive connection that NetBox has closed


async def retried(
    request: Callable[[], Coroutine[Any, Any, T]],
    *,
    when: retry_base,
    on_retry: Callable[[RetryCallState], None] | None = None,
) -> T:
    """What the last attempt returned or raised. `request` must be an `async def`: tenacity awaits nothing else."""
    retrying = AsyncRetrying(
        retry=when,
        stop=stop_after_attempt(1 + len(RETRY_PAUSES)),
        wait=wait_chain(*map(wait_fixed, RETRY_PAUSES)),
        before_sleep=on_retry,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    result: T = await retrying(request)
    return result
