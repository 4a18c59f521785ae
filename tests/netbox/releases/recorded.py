"""The sample estate as older releases of NetBox served it.

A filter that was recorded gives what that NetBox gave, right or wrong. Any other follows the sample's generic rules.
"""

import json
import lzma
import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import SecretStr

from bot.sample.recording import Recording
from bot.sample.server import NOT_FILTERS, RUNBOOKS, TOKEN, RecordedApi
from orchestration.assistant import open_assistant
from orchestration.netbox.schema.condensed import load_schema
from orchestration.netbox.schema.openapi import condense
from orchestration.settings import Settings

FILE = Path(__file__).with_name("recordings.json.xz")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=[.\d]*Z)")


@cache
def _texts():
    return json.loads(lzma.decompress(FILE.read_bytes()))


def recording_of(version):
    """With its history as recent as when it was recorded."""
    recorded_at, text = _texts()[version]
    gap = datetime.now(UTC) - datetime.fromisoformat(recorded_at)
    later = cache(lambda time: (datetime.fromisoformat(time) + gap).isoformat(timespec="seconds"))
    return json.loads(_TIME.sub(lambda time: later(time[0]), text))


def filter_key(request, name):
    return f"{request.match_info['path']}?{urlencode({name: sorted(request.query.getall(name))}, doseq=True)}"


class RecordedRelease(RecordedApi):
    def __init__(self, recording):
        self.recorded = recording
        types = load_schema(condense(recording["replies"]["schema"]), live=True).types
        objects = {name: recording["objects"].get(each.endpoint, []) for name, each in types.items()}
        forbidden = [name for name, each in types.items() if each.endpoint not in recording["objects"]]
        super().__init__(Recording(objects, forbidden, {}, {name: {} for name in types}, recording["replies"]))
        self._types = {each.endpoint: each for each in types.values()}

    def _list(self, request, object_type, objects):
        query = request.query.copy()
        for name in set(query) - set(NOT_FILTERS):
            match self.recorded["filters"].get(filter_key(request, name)):
                case list(ids):
                    objects = [item for item in objects if item["id"] in ids]
                    del query[name]
                case dict(rejection):
                    return web.json_response(rejection, status=400)
        return super()._list(request.clone(rel_url=request.rel_url.with_query(query)), object_type, objects)


@asynccontextmanager
async def assistant_on(api, state_dir):
    app = web.Application()
    app.router.add_get("/api/{path:.*}/", api.answer)
    async with TestServer(app, host="127.0.0.1") as server:
        netbox = {"netbox_url": f"http://127.0.0.1:{server.port}", "netbox_token": SecretStr(TOKEN)}
        settings = Settings.model_construct(state_dir=state_dir, runbooks_dir=RUNBOOKS, **netbox)
        async with open_assistant(settings) as assistant:
            yield assistant
