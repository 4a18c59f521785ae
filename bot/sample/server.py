"""Serves the recording as NetBox's REST API, read-only."""

import json
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from ipaddress import ip_interface
from pathlib import Path
from typing import Any
from unicodedata import normalize

from aiohttp import web
from pydantic import SecretStr

from bot.sample.filters import CONTENT_TYPES, Unserved, matcher
from bot.sample.recording import ROOT, Recording
from orchestration.netbox.client.guards import sortable
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import Object, ObjectType
from orchestration.settings import Settings

RUNBOOKS = Path(__file__).with_name("runbooks")
TOKEN = "sample-estate-token"  # guards nothing: any token is accepted
PAGE_SIZE, MAX_PAGE_SIZE = 50, 1000
NOT_FILTERS = ("fields", "brief", "ordering", "limit", "offset")
BLANK_OR_NULL = ("face",)  # the API gives null for both, and they sort to opposite ends
NO_PAGES = (
    "This link leads into netbox-bot's sample estate, which has no web pages. With your own NetBox, it opens there."
)


@asynccontextmanager
async def sample_netbox(base: Settings, api: "RecordedApi | None" = None) -> AsyncIterator[Settings]:
    """Serve the sample estate on loopback, and yield `base` with it in place of the user's own NetBox.

    To edit the estate meanwhile, pass an `api` and replace its recording.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        api = api or RecordedApi()
        app = web.Application()
        app.add_routes([web.get("/api/{path:.*}/", api.answer), web.get("/{page:.*}", _explain_link)])
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            of_own_netbox = dict.fromkeys(("public_url", "ca_bundle", "netbox_mcp_url", "netbox_mcp_command"))
            sample = {
                "netbox_url": root,
                "netbox_token": SecretStr(TOKEN),
                "runbooks_dir": base.runbooks_dir or RUNBOOKS,
            }
            yield base.model_copy(update=of_own_netbox | sample)
        finally:
            await runner.cleanup()


async def _explain_link(_: web.Request) -> web.Response:
    return web.Response(text=NO_PAGES)


class RecordedApi:
    def __init__(self, recording: Recording | None = None) -> None:
        self.recording = recording or Recording.read(datetime.now(UTC))
        self._types = {object_type.endpoint: object_type for object_type in bundled_schema().types.values()}

    async def answer(self, request: web.Request) -> web.Response:
        path = request.match_info["path"]
        if path in self.recording.replies:
            return _found(request, self.recording.replies[path])
        parts = path.split("/")
        endpoint, object_id, view = "/".join(parts[:2]), "".join(parts[2:3]), parts[3:]
        object_type = self._types.get(endpoint)
        if object_type is None:
            return _problem(404, detail="Not found.")
        if object_type.name in self.recording.forbidden:
            return _problem(403, detail="You do not have permission to perform this action.")
        objects = self.recording.objects.get(object_type.name)
        if objects is None:
            return _problem(400, detail=f"The sample estate does not record {object_type.plural}.")
        if not object_id:
            return self._list(request, object_type, objects)
        found = next((item for item in objects if str(item["id"]) == object_id), None)
        if found is None:
            return _problem(404, detail="Not found.")
        if view:
            return _problem(400, detail=f"The sample estate does not record this view of {object_type.plural}.")
        return _found(request, self._shaped(request, object_type, found))

    def _list(self, request: web.Request, object_type: ObjectType, objects: list[Object]) -> web.Response:
        query = request.query
        try:
            for key in sorted(set(query) - set(NOT_FILTERS)):
                objects = list(filter(matcher(self.recording, object_type, key, query.getall(key)), objects))
            key = "ordering"
            for field in reversed(query[key].split(",") if key in query else []):
                objects = self._sorted(object_type, objects, field)
            key = "limit"
            limit = min(abs(int(query.get(key, PAGE_SIZE))) or MAX_PAGE_SIZE, MAX_PAGE_SIZE)
            key = "offset"
            offset = max(int(query.get(key, 0)), 0)
        except Unserved as reason:
            return _problem(400, **{key: str(reason)})
        except (ValueError, re.error):
            return _problem(400, **{key: "Enter a valid value."})

        def link(start: int) -> str:
            return str(request.url.update_query(limit=limit, offset=start))

        return _found(
            request,
            {
                "count": len(objects),
                "next": link(offset + limit) if offset + limit < len(objects) else None,
                "previous": link(max(offset - limit, 0)) if offset else None,
                "results": [self._shaped(request, object_type, item) for item in objects[offset : offset + limit]],
            },
        )

    def _shaped(self, request: web.Request, object_type: ObjectType, item: Object) -> Object:
        if "fields" in request.query:
            fields = request.query["fields"].split(",")
        else:
            fields = self.recording.brief_fields[object_type.name] if "brief" in request.query else list(item)
        return {field: item[field] for field in fields if field in item}

    def _sorted(self, object_type: ObjectType, objects: list[Object], ordering: str) -> list[Object]:
        name = ordering.removeprefix("-")
        field = object_type.fields.get(name)
        if field is None or not sortable(object_type, name) or name.endswith((*CONTENT_TYPES, *BLANK_OR_NULL)):
            raise Unserved(f"The sample estate cannot sort by {name}.")
        ranks = {other["id"]: rank for rank, other in enumerate(self.recording.objects.get(field.related or "", []))}

        def position(item: Object) -> tuple[Any, ...]:
            value: Any = item.get(name)
            if isinstance(value, dict):
                value = ranks.get(value["id"], value["display"]) if field.related else value["value"]
            if value is None:
                return (1,)  # PostgreSQL puts nulls last
            if name in ("prefix", "address") and "family" in item:
                address = ip_interface(value)
                return (0, address.version, address.network, address)
            if name == "name" and "_depth" not in item:  # trees are sorted by code point
                parts = re.split(r"(\d+)", normalize("NFKD", str(value).lower()))
                return (0, [int(part) if part.isdigit() else part for part in parts])
            return (0, value)

        return sorted(objects, key=position, reverse=ordering.startswith("-"))


def _found(request: web.Request, body: object) -> web.Response:
    return web.json_response(text=json.dumps(body).replace(ROOT, str(request.url.origin())))


def _problem(status: int, /, **reasons: str) -> web.Response:
    return web.json_response(reasons, status=status)
