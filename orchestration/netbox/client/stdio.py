"""The built-in server for other MCP clients, behind the same guards and cache as the bot."""

import json
from typing import Any

from orchestration.errors import Refused
from orchestration.netbox.client.gateway import Gateway, open_gateway
from orchestration.netbox.client.guards import check_type, sortable
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import FieldSpec, FilterSpec, Object
from orchestration.netbox.server.tools import PAGE_SIZE, Json, build_server
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import open_store

_BRIEF_FIELDS = {"display", "name", "slug", "description"}


async def serve_stdio(settings: Settings) -> None:
    async with open_store(settings) as store, open_gateway(settings, store, trimmed=False) as gateway:
        await build_server(GuardedSource(gateway)).run_stdio_async()


class GuardedSource:
    """Reads with the configured token, whatever token a caller names."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def objects(self, token: str | None, object_type: str, query: dict[str, Any]) -> Json:
        netbox = await self._netbox()
        params = {key: _strings(value) for key, value in query.items()}
        fields = _take_fields(netbox, object_type, params)
        order = _take_list(params, "ordering")
        limit, offset = _take_number(params, "limit", 50), _take_number(params, "offset", 0)
        if not 1 <= limit <= PAGE_SIZE:
            raise Refused(f"limit must be from 1 to {PAGE_SIZE}. Read further pages with offset.")
        page = await netbox.page(object_type, params, fields=fields, order=order, limit=limit, offset=offset)
        following = offset + len(page.objects)
        return {
            "count": page.count,
            "next": f"offset={following}" if following < page.count else None,
            "previous": f"offset={max(0, offset - limit)}" if offset else None,
            "results": page.objects,
        }

    async def object(self, token: str | None, object_type: str, object_id: int, query: dict[str, Any]) -> Json:
        netbox = await self._netbox()
        fields = _take_fields(netbox, object_type, {key: _strings(value) for key, value in query.items()})
        return await netbox.get(object_type, object_id, fields=fields)

    async def trace(self, token: str | None, object_type: str, object_id: int) -> Json:
        return {"results": await (await self._netbox()).trace(object_type, object_id)}

    async def status(self, token: str | None) -> Json:
        return await (await self._netbox()).status()

    async def permissions(self, token: str | None) -> Json:
        netbox = await self._netbox()
        return {"fully_visible": [name for name in netbox.schema.types if await netbox.sees_all(name)]}

    async def schema(self, token: str | None, object_type: str | None) -> Json:
        schema = (await self._netbox()).schema
        if object_type is None:
            return {"version": schema.version, "types": list(schema.types)}
        found = check_type(schema, object_type)
        return {
            "fields": {name: _described(spec) for name, spec in found.fields.items()},
            "custom_fields": {name: _described(custom.spec) for name, custom in found.custom_fields.items()},
            "filters": {name: _described(spec) for name, spec in found.filters.items()},
            "ordering": [name for name in found.fields if sortable(found, name)],
        }

    async def _netbox(self) -> NetBox:
        return await self._gateway.open(Principal())


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if any(isinstance(one, dict | list) for one in values):
        raise Refused("A filter takes a text, a number, a boolean, null, or a list of those.")
    return [one if isinstance(one, str) else json.dumps(one) for one in values]


def _take_list(params: dict[str, list[str]], key: str) -> list[str]:
    return ",".join(params.pop(key, [])).replace(",", " ").split()


def _take_number(params: dict[str, list[str]], key: str, default: int) -> int:
    try:
        return int(",".join(params.pop(key, [str(default)])))
    except ValueError as error:
        raise Refused(f"{key} must be a whole number.") from error


def _take_fields(netbox: NetBox, object_type: str, params: dict[str, list[str]]) -> list[str]:
    known = check_type(netbox.schema, object_type).fields
    brief = params.pop("brief", None) in (["true"], ["1"])
    return _take_list(params, "fields") or [name for name in known if not brief or name in _BRIEF_FIELDS]


def _described(spec: FieldSpec | FilterSpec) -> Object:
    more = {"related": spec.related} if isinstance(spec, FieldSpec) else {"lookups": sorted(spec.lookups)}
    return {key: value for key, value in {"kind": spec.kind, "choices": list(spec.choices), **more}.items() if value}
