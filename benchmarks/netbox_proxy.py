"""A NetBox on loopback that can be taken away, in front of a real one that is left alone."""

import asyncio
from typing import Self

import aiohttp
from aiohttp import web
from yarl import URL

from benchmarks.redis_server import free_port

_FORWARDED = ("Authorization", "Accept", "Content-Type")


class NetBoxProxy:
    def __init__(self, netbox_url: str) -> None:
        self._netbox = URL(netbox_url)
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}{self._netbox.path}".rstrip("/")
        self.asked = asyncio.Event()  # set by each request
        self.requests = 0

    async def __aenter__(self) -> Self:
        # A kept connection that NetBox has closed would be a fault that nobody planned.
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
        await self._session.close()

    async def start(self) -> None:
        server = web.Server(self._forward, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()

    async def stop(self) -> None:
        """Cut the requests under way, and refuse new connections."""
        await self._runner.cleanup()

    async def _forward(self, request: web.BaseRequest) -> web.Response:
        self.asked.set()
        self.requests += 1
        headers = {name: request.headers[name] for name in _FORWARDED if name in request.headers}
        url = URL(f"{self._netbox.origin()}{request.raw_path}", encoded=True)
        body = await request.read() or None
        sending = self._session.request(request.method, url, headers=headers, data=body, allow_redirects=False)
        async with sending as reply:
            kept = {name: reply.headers[name] for name in ("Content-Type", "API-Version") if name in reply.headers}
            return web.Response(status=reply.status, body=await reply.read(), headers=kept)
