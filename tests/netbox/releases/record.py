"""Record an older NetBox that holds the sample estate: `NETBOX_TOKEN=... python -m tests.netbox.releases.record URL`.

It replaces that version's recording, and keeps the others.
"""

import asyncio
import json
import lzma
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from aiohttp import ClientSession

from bot.sample.recording import ROOT
from bot.sample.server import NOT_FILTERS
from orchestration.netbox.schema.openapi import condense
from scripts.sample.api import run
from tests.netbox.releases.recorded import FILE, RecordedRelease, assistant_on, filter_key
from tests.netbox.releases.true_answers import true_answers

NOT_OF_THE_ESTATE = ("core/background-", "core/jobs", "users/tokens", "users/users")
SAME_IN_EVERY_RELEASE = ("id", "time_after", "time_before", "created_after", "created_before")
# The bot does without these where they go wrong. They are recorded so that a test fails if it sends them again.
TRAPS = (
    "dcim/devices/?cf_support_plan=null",
    "dcim/devices/?cf_support_plan__n=null&cf_support_plan__empty=true",
    "dcim/devices/?cf_support_plan__n=24x7&cf_support_plan__empty=false",
    "dcim/devices/?cf_warranty_ends__empty=false",
)


class Recorder(RecordedRelease):
    """Asks the real NetBox about each filter and trace that the bot uses."""

    def __init__(self, recording, api):
        super().__init__(recording)
        self.api = api

    async def answer(self, request):
        path, filters = request.match_info["path"], self.recorded["filters"]
        if path.endswith(("/trace", "/paths")):
            self.recorded["replies"][path] = self.api.send("GET", path)
        for name in set(request.query) - set(NOT_FILTERS) if self.recorded["objects"].get(path) else ():
            if name.partition("__")[0] not in SAME_IN_EVERY_RELEASE and filter_key(request, name) not in filters:
                reply = self.api.request("GET", path, fields="id", limit=0, **{name: request.query.getall(name)})
                found = [item["id"] for item in reply.json()["results"]] if reply.is_success else reply.json()
                filters[filter_key(request, name)] = found
        return await super().answer(request)


def lists_only(document):
    """The part of an OpenAPI document that describes lists of objects."""
    paths = {
        path: {"get": {"parameters": list(map(brief, get.get("parameters", []))), "responses": get["responses"]}}
        for path, methods in document["paths"].items()
        if "{" not in path and (get := methods.get("get"))
    }
    models = {name: model for name, model in document["components"]["schemas"].items() if "Request" not in name}
    return {"info": {"version": document["info"]["version"]}, "paths": paths, "components": {"schemas": models}}


def brief(parameter):
    kept = ["name", "schema", *(["description"] if "enum" in str(parameter.get("schema")) else [])]
    return {key: parameter[key] for key in kept if key in parameter}


async def ask_everything(recorder, version):
    with tempfile.TemporaryDirectory() as state:
        async with assistant_on(recorder, Path(state)) as assistant:
            async with ClientSession(f"{assistant.settings.netbox_url}/api/") as http:
                for trap in TRAPS:
                    await http.get(trap)
            for thread in true_answers(version):
                for message in thread.split(" > "):
                    await assistant.ask(message, thread=thread)


def record(api):
    replies = {"status": api.send("GET", "status"), "schema": lists_only(api.send("GET", "schema", format="json"))}
    version = replies["status"]["netbox-version"]
    replies["status"] = {"netbox-version": version, "plugins": {}}
    endpoints = [entry["endpoint"] for entry in condense(replies["schema"])["types"].values()]
    objects = {
        endpoint: api.all(endpoint)
        for endpoint in endpoints
        if not endpoint.startswith(NOT_OF_THE_ESTATE) and api.request("GET", endpoint, limit=1).is_success
    }
    recording = {"replies": replies, "objects": objects, "filters": {}}
    asyncio.run(ask_everything(Recorder(recording, api), version))
    text = json.dumps(recording, separators=(",", ":")).replace(api.url, ROOT)
    others = json.loads(lzma.decompress(FILE.read_bytes())) if FILE.exists() else {}
    FILE.write_bytes(lzma.compress(json.dumps(others | {version: [datetime.now(UTC).isoformat(), text]}).encode()))


if __name__ == "__main__":
    run(record, __doc__)
