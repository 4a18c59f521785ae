"""The demo's web server. A real NetBox may be behind it, so it serves only its own page, under a secret path."""

import json
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError

from bot.demo.visitor import LONGEST_MESSAGE, Act, Visitor
from orchestration.reports.lists.files import LARGEST_FILE

PAGE = Path(__file__).with_name("page")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # links into NetBox must not carry the secret
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_ACT: TypeAdapter[Act] = TypeAdapter(Act)


class DemoServer:
    def __init__(self, visitor: Visitor, listener: socket.socket) -> None:
        self.visitor = visitor
        self._listener = listener
        self._secret = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/{self._secret}/"

        app = web.Application(middlewares=[self._guard], client_max_size=4 * LARGEST_FILE)
        app.on_response_prepare.append(_add_headers)
        root = f"/{self._secret}"
        app.add_routes(
            [
                web.get(f"{root}/", self._page),
                web.get(f"{root}/introduction", self._introduction),
                web.get(f"{root}/examples", self._examples),
                web.get(f"{root}/views", self._views),
                web.get(f"{root}/files/{{id}}", self._file),
                web.post(f"{root}/acts", self._act),
                web.static(f"{root}/page", PAGE),
            ]
        )
        # An open page never ends its stream of views, so shutdown does not wait for it.
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.SockSite(self._runner, self._listener).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any port will do, so that an SSH tunnel works. The name is what DNS rebinding cannot forge.
        local = request.host.split(":")[0] in ("127.0.0.1", "localhost")
        own_origin = f"http://{request.host}"
        if not local or request.headers.get("Origin", own_origin) != own_origin:
            raise web.HTTPForbidden(text="The demo answers only its own page.")
        if request.path == "/" and self.visitor.sample and not self.visitor.assistant.settings.has_model:
            raise web.HTTPFound(f"/{self._secret}/")  # there is no data to protect, and no key to spend
        if not secrets.compare_digest(request.raw_path.split("/")[1].encode(errors="replace"), self._secret.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `netbox-bot demo` printed.")
        return await handler(request)

    async def _page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def _introduction(self, _: web.Request) -> web.Response:
        return web.json_response(self.visitor.introduction())

    async def _examples(self, _: web.Request) -> web.Response:
        return web.json_response(await self.visitor.examples())

    async def _views(self, request: web.Request) -> web.StreamResponse:
        """Server-sent events: the whole view, now and after each change."""
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await stream.prepare(request)
        version = -1
        with suppress(ConnectionError):
            while True:
                version = await self.visitor.slack.changed(version)
                await stream.write(f"data: {json.dumps(self.visitor.view())}\n\n".encode())
        return stream

    async def _file(self, request: web.Request) -> web.Response:
        if (file := self.visitor.slack.files.get(request.match_info["id"])) is None:
            raise web.HTTPNotFound
        if file.name.endswith(".png"):
            return web.Response(body=file.content, content_type="image/png")
        disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
        return web.Response(body=file.content, headers={"Content-Disposition": disposition})

    async def _act(self, request: web.Request) -> web.Response:
        try:
            await self.visitor.act(_ACT.validate_json(await request.read()))
        except ValidationError as error:
            raise web.HTTPBadRequest(text=f"Send 1 to {LONGEST_MESSAGE:,} characters of text.") from error
        except LookupError as error:
            raise web.HTTPGone(text="That message has changed. Try again.") from error
        return web.Response(status=204)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
