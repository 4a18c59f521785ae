"""A small NetBox on loopback that can be old, broken or edited. Like the real one, it ignores unknown filters."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp import web

TOKEN = "nbt_standin.0123456789"
VIEW_EVERYTHING = {
    "id": 1,
    "enabled": True,
    "actions": ["view"],
    "object_types": ["core.objectchange", "dcim.device", "dcim.site", "dcim.rack", "ipam.vlan", "extras.tag"],
}
LOOKUPS = {
    "": lambda have, want: have == want,
    "ie": lambda have, want: have.lower() == want.lower(),
    "ic": lambda have, want: want.lower() in have.lower(),
    "gt": lambda have, want: int(have) > int(want),
    "lte": lambda have, want: int(have) <= int(want),
}


def nested(endpoint, id, name):
    return {"id": id, "url": f"http://netbox.internal/api/{endpoint}/{id}/", "display": name, "name": name}


def device(id, **more):
    site = nested("dcim/sites", id % 3 + 1, f"Site {id % 3 + 1}")
    status = {"value": "active", "label": "Active"}
    plain = {"id": id, "name": f"sw{id}", "display": f"sw{id}", "serial": "", "description": "", "tags": []}
    return {**plain, "site": site, "status": status, "custom_fields": {}, **more}


def custom_field(id, name, type, logic="exact", **more):
    kinds = {"type": {"value": type}, "filter_logic": {"value": logic}}
    return {"id": id, "name": name, "label": "", "object_types": ["dcim.device"], **kinds, **more}


def texts(item, name):
    """The values by which a filter selects this object; None if there is no such filter."""
    if name.startswith("cf_"):
        value = item["custom_fields"].get(name[3:])
    elif name == "tag":
        return [tag["slug"] for tag in item["tags"]]
    elif name == "q":
        value = item["name"]
    elif name in item or name.removesuffix("_id") in item:
        value = item.get(name, item.get(name.removesuffix("_id")))
    else:
        return None
    if isinstance(value, dict):
        value = value.get("value", value.get("id"))
    return ["null" if value is None else str(value)]


class StandIn:
    def __init__(self):
        self.url = ""
        self.version = "4.7.3"
        self.plugins = {}
        self.openapi = None  # the schema is a 404
        self.permissions = [VIEW_EVERYTHING]
        self.tokens = {f"Bearer {TOKEN}"}
        self.forbidden = {"users/permissions"}
        self.max_page_size = 1000
        self.honours_fields = True
        self.tables = {
            "dcim/devices": [device(id) for id in range(1, 7)],
            "dcim/sites": [{"id": id, "name": f"Site {id}", "description": "", "device_count": 2} for id in (1, 2, 3)],
            "core/object-changes": [],
            "extras/custom-fields": [],
            "extras/custom-field-choice-sets": [],
        }
        self.requests = []
        self.intercept = None  # async (request) -> a response, or None to go on

    def asked(self, endpoint):
        return [request for request in self.requests if request.match_info["path"] == endpoint]

    def log_change(self, type, object_id, before, after, id=None):
        changes = self.tables["core/object-changes"]
        id = id or max((change["id"] for change in changes), default=100) + 1
        target = {"changed_object_type": type, "changed_object_id": object_id}
        changes.append({"id": id, **target, "prechange_data": before, "postchange_data": after})

    def edit(self, type, id, **values):
        item = next(item for item in self.tables[f"{type.replace('.', '/')}s"] if item["id"] == id)
        before = dict(item)
        item.update(values)
        self.log_change(type, id, before, dict(item))

    @asynccontextmanager
    async def serving(self, prefix="", tls=None):
        app = web.Application()
        app.router.add_get(prefix + "/api/{path:.+}/", self._handle)
        runner = web.AppRunner(app, shutdown_timeout=0.01, max_line_size=4094, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}{prefix}"
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _handle(self, request):
        self.requests.append(request)
        path = request.match_info["path"]
        if self.intercept and (response := await self.intercept(request)) is not None:
            return response
        await asyncio.sleep(0)
        if request.headers.get("Authorization") not in self.tokens:
            return web.json_response({"detail": "Invalid v2 token"}, status=403)
        if path in self.forbidden:
            return web.json_response({"detail": "You do not have permission to perform this action."}, status=403)
        if path == "status":
            return web.json_response({"netbox-version": self.version, "plugins": self.plugins})
        if path == "schema" and self.openapi:
            return web.json_response(self.openapi)
        if path == "authentication-check" and self.permissions is not None:
            return web.json_response({"permissions": self.permissions})
        if path in self.tables:
            return web.json_response(self._page(self.tables[path], request.query))
        return web.Response(status=404, text="<html>Not found</html>", content_type="text/html")

    def _page(self, rows, query):
        for key in set(query) - {"fields", "limit", "offset", "ordering"}:
            rows = [row for row in rows if self._matches(row, key, query.getall(key))]
        for key in reversed(query.get("ordering", "").split(",")):
            if name := key.lstrip("-"):
                rows = sorted(rows, key=lambda row: row[name], reverse=key != name)
        offset, limit = int(query.get("offset", 0)), min(int(query.get("limit", 50)), self.max_page_size)
        fields = query["fields"].split(",") if "fields" in query and self.honours_fields else None
        results = [{k: v for k, v in row.items() if not fields or k in fields} for row in rows[offset : offset + limit]]
        return {"count": len(rows), "next": "http://127.0.0.1:1/elsewhere", "previous": None, "results": results}

    def _matches(self, row, key, wanted):
        name, _, lookup = key.partition("__")
        if (values := texts(row, name)) is None:
            return True
        loose = [
            f"cf_{f['name']}" for f in self.tables["extras/custom-fields"] if f["filter_logic"]["value"] == "loose"
        ]
        if name in loose and lookup:
            return True
        test = LOOKUPS["ic" if name in ("q", *loose) else lookup.removeprefix("n").replace("any", "")]
        combine = all if key == "tag" else any
        return combine(any(test(have, want) for have in values) for want in wanted) != lookup.startswith("n")
