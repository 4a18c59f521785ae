"""An OpenAI-compatible endpoint on loopback, for the evaluation's file exchange and for tests."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@asynccontextmanager
async def serve_model(chat: Handler, embeddings: Handler | None = None) -> AsyncIterator[str]:
    """Yields the base URL."""
    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    if embeddings:
        app.router.add_post("/v1/embeddings", embeddings)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()


def completion(reply: dict[str, Any]) -> dict[str, Any]:
    """A chat completion for `{"name": ..., "arguments": {...}}`, a function call, or for `{"content": "..."}`."""
    message = {"role": "assistant", "content": reply.get("content")}
    if "name" in reply:
        arguments = reply.get("arguments", {})
        function = {
            "name": reply["name"],
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
        }
        message["tool_calls"] = [{"id": "call", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "name" in reply else "stop"}
    return {"id": "stand-in", "object": "chat.completion", "created": 0, "model": "stand-in", "choices": [choice]}
