"""`/healthz`, `/readyz` and `/metrics`."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from orchestration.errors import SettingsError
from orchestration.settings import Settings, variable
from orchestration.telemetry.metrics import REGISTRY

CHECK_SECONDS = 2.0
# A restart cures neither Slack's outage nor Redis's, so the bot first gets time to reconnect by itself.
PATIENCE_SECONDS = 300.0

Check = Callable[[], Awaitable[bool]]


async def _passes(check: Check) -> bool:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await check()
    except Exception:
        return False


class _Probes:
    def __init__(self, checks: Mapping[str, Check]) -> None:
        self._checks = checks
        self._failing_since: dict[str, float] = {}

    async def ready(self, _request: web.Request) -> web.Response:
        return await self._report(patience=0)

    async def alive(self, _request: web.Request) -> web.Response:
        return await self._report(PATIENCE_SECONDS)

    async def _report(self, patience: float) -> web.Response:
        results = dict(zip(self._checks, await asyncio.gather(*map(_passes, self._checks.values())), strict=True))
        now = time.monotonic()
        self._failing_since = {name: self._failing_since.get(name, now) for name in results if not results[name]}
        ok = all(now - since < patience for since in self._failing_since.values())
        return web.json_response({"ok": ok, "checks": results}, status=200 if ok else 503)


async def _metrics(_request: web.Request) -> web.Response:
    return web.Response(body=generate_latest(REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST})


@asynccontextmanager
async def serve_health(settings: Settings, checks: Mapping[str, Check]) -> AsyncIterator[None]:
    """A check fails if it returns False, raises or hangs."""
    if not settings.http_port:
        yield
        return
    probes = _Probes(checks)
    app = web.Application()
    app.add_routes([web.get("/healthz", probes.alive), web.get("/readyz", probes.ready), web.get("/metrics", _metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await _listen(runner, settings)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    try:
        await web.TCPSite(runner, settings.http_host, settings.http_port).start()
    except OSError as error:
        raise SettingsError(
            f"I cannot serve health checks on {settings.http_host} port {settings.http_port} ({error.strerror}). "
            f"Check {variable('http_host')}, or set {variable('http_port')} to a free port, or to 0 for none."
        ) from error
