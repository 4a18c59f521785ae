"""Answers the built-in server's tools from NetBox, unguarded: the guards are in the client."""

import asyncio
import hashlib
import json
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from pydantic_core import from_json, to_json

from orchestration.errors import BadToken, NetBoxError, NotFound, Refused, Unreachable
from orchestration.netbox.schema import openapi
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.redaction import is_of_a_plugin
from orchestration.netbox.schema.versions.schemas import with_modern_type_names
from orchestration.netbox.server.graphql.availability import obstacle
from orchestration.netbox.server.graphql.reader import GraphQLReader
from orchestration.netbox.server.graphql.rows import Vocabulary
from orchestration.netbox.server.nesting import trim_nested
from orchestration.netbox.server.plugin_types import runtime_types, settle_plugin_types
from orchestration.netbox.server.rest import RestApi
from orchestration.netbox.server.tools import Json
from orchestration.settings import Settings

log = structlog.get_logger()

GRAPHQL_SHARE = 0.25  # of a request's time limit
SCHEMA_SECONDS = 120  # NetBox takes 10 seconds or more to generate its schema
SCHEMA_LIFETIME = 24 * 3600  # an admin can add choices without changing the version
SCHEMA_RETRY_SECONDS = 3600
_PASS_THROUGH = {
    "dcim.frontport",
    "dcim.rearport",
    "circuits.circuittermination",
    "circuits.virtualcircuittermination",
}


class NetBoxSource:
    def __init__(self, api: RestApi, settings: Settings, *, trimmed: bool = False) -> None:
        """`trimmed`: nested objects lack the fields that the bot never reads. GraphQL serves only such lists."""
        self._trimmed = trimmed
        self._api = api
        self._settings = settings
        self._endpoints: dict[str, str] = {}
        self._graphql = GraphQLReader(api, settings.request_seconds * GRAPHQL_SHARE)
        self._schema_lock = asyncio.Lock()
        self._schema_path: Path | None = None
        self._retry_at = 0.0

    async def objects(self, token: str | None, object_type: str, query: dict[str, Any]) -> Json:
        if page := await self._graphql.page(token, object_type, query):
            return page
        page = await self._api.get(self._endpoint(object_type), query, token=token)
        return _with_nested_trimmed(page) if self._trimmed and not is_of_a_plugin(object_type) else page

    async def object(self, token: str | None, object_type: str, object_id: int, query: dict[str, Any]) -> Json:
        return await self._api.get(f"{self._endpoint(object_type)}/{object_id}", query, token=token)

    async def trace(self, token: str | None, object_type: str, object_id: int) -> Json:
        view = "paths" if object_type in _PASS_THROUGH else "trace"
        return await self._api.get(f"{self._endpoint(object_type)}/{object_id}/{view}", token=token)

    async def status(self, token: str | None) -> bytes:
        try:
            return await self._api.get("status", token=token)
        except NotFound as error:
            raise NetBoxError("There is no NetBox API at NETBOX_URL. Check it, with any sub-path.") from error

    async def permissions(self, token: str | None) -> Json:
        user = json.loads(await self._api.get("authentication-check", token=token))
        return {"results": user.get("permissions", []), "groups": [group["id"] for group in user.get("groups", [])]}

    async def schema(self, token: str | None, object_type: str | None) -> Json:
        """The condensed schema of all types, from disk when this version and these plugins were seen lately."""
        status = json.loads(await self.status(token))
        version = str(status.get("netbox-version", ""))
        identity = json.dumps(
            [openapi.FORMAT, self._settings.netbox_url, version, status.get("plugins")], sort_keys=True
        )
        path = self._settings.state_dir / "schemas" / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
        async with self._schema_lock:
            # At start-up an old copy will do; the client's next look renews it in the background.
            condensed = await asyncio.to_thread(_read, path, any_age=path != self._schema_path)
            if condensed is None:
                condensed = await self._renew(path, token, list(status.get("plugins") or ()))
                condensed = condensed or await asyncio.to_thread(_read, path, any_age=True)
            self._schema_path = path
        if condensed is None:
            raise NotFound("NetBox does not serve its API schema.")
        condensed = with_modern_type_names(condensed)
        condensed["types"] |= await runtime_types(self._api, token, condensed)
        self._endpoints = {name: entry["endpoint"] for name, entry in condensed["types"].items()}
        is_barred = not self._trimmed or await obstacle(self._api, self._settings, version, token)
        self._graphql.vocabulary = None if is_barred else Vocabulary.of(self._settings.netbox_url or "", condensed)
        return json.dumps(condensed).encode()

    async def _renew(self, path: Path, token: str | None, plugins: list[str]) -> dict[str, Any] | None:
        """None if NetBox is up but gives no schema, as happens when a plugin breaks it."""
        if time.monotonic() < self._retry_at:
            return None
        try:
            condensed = await self._download(token, plugins)
        except (BadToken, Unreachable):
            raise
        except (NetBoxError, NotFound) as error:
            if not isinstance(error, NotFound):
                log.warning("netbox_schema_unavailable", error=str(error))
            self._retry_at = time.monotonic() + SCHEMA_RETRY_SECONDS
            return None
        await asyncio.to_thread(_write, path, condensed)
        return condensed

    async def _download(self, token: str | None, plugins: list[str]) -> dict[str, Any]:
        document = await self._api.get("schema", {"format": "json"}, token=token, timeout=SCHEMA_SECONDS)
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-I", openapi.__file__, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
        )
        output, _ = await child.communicate(document)
        if child.returncode:
            raise NetBoxError("I could not read NetBox's API schema. Check that /api/schema/ works there.")
        condensed: dict[str, Any] = json.loads(output)
        await settle_plugin_types(self._api, token, condensed, plugins)
        return condensed

    def _endpoint(self, object_type: str) -> str:
        if object_type in self._endpoints:
            return self._endpoints[object_type]
        if bundled := bundled_schema().types.get(object_type):
            return bundled.endpoint
        raise Refused(f"NetBox has no object type {object_type}.")


def _with_nested_trimmed(body: bytes) -> bytes:
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # the client says what is wrong with it
        page = from_json(body)
        for item in page["results"]:
            trim_nested(item)
        return to_json(page)
    return body


def _read(path: Path, *, any_age: bool) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        if any_age or time.time() - path.stat().st_mtime < SCHEMA_LIFETIME:
            return dict(json.loads(path.read_bytes()))
    return None


def _write(path: Path, condensed: dict[str, Any]) -> None:
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        draft.write_text(json.dumps(condensed, separators=(",", ":")))
        draft.replace(path)
    except OSError as error:
        log.warning("schema_not_saved", path=str(path), error=error.strerror)
