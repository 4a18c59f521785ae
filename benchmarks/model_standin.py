"""An OpenAI-compatible endpoint on loopback, for the evaluation's file exchange and for tests."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

from orchestration.llm.choices import Choice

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


def completion(reply: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """A chat completion for `{"reply": {"do": ...}}`, for `{"name": ..., "arguments": {...}}` or `{"content": "..."}`.

    The first two come in the form that the request asks for: as JSON text, or as a function call.
    """
    if "reply" in reply:
        fields = dict(reply["reply"])
        reply = {"name": fields.pop("do", ""), "arguments": fields}
    message = {"role": "assistant", "content": reply.get("content")}
    if "name" in reply and "tools" in request:
        function = {"name": reply["name"], "arguments": json.dumps(reply.get("arguments", {}))}
        message["tool_calls"] = [{"id": "call", "type": "function", "function": function}]
    elif "name" in reply:
        message["content"] = Choice(reply["name"], reply.get("arguments", {})).text
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    return {"id": "stand-in", "object": "chat.completion", "created": 0, "model": "stand-in", "choices": [choice]}
