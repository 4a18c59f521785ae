"""What the OpenAPI document leaves out: NetBox's names for plugins' types, their pages, and run-time types."""

import json
from contextlib import suppress
from typing import Any

from orchestration.errors import Forbidden, NotFound
from orchestration.netbox.schema.openapi import Node
from orchestration.netbox.server.rest import RestApi

_MOST_TYPES = 1000


async def settle_plugin_types(api: RestApi, token: str | None, condensed: Node, packages: list[str]) -> None:
    """Gives each type the name by which custom fields and the change log refer to it, and its web page."""
    of_plugins = {name: entry for name, entry in condensed["types"].items() if "routes" in entry}
    if not of_plugins:
        return
    registered = await _registered(api, token)
    names = {}
    for name, entry in of_plugins.items():
        del condensed["types"][name]
        route = next((route for route in entry["routes"] if route in registered), None)
        if route or not entry["mirror"]:
            entry |= {"endpoint": route or entry["endpoint"], "alias": name}
            names[name] = _name(registered[route]) if route else _name_by_package(name, packages)
    condensed["types"] |= {names[name]: of_plugins[name] for name in names}
    for entry in condensed["types"].values():
        for spec in entry["fields"].values():
            spec[1] = names.get(spec[1], spec[1])
    for name in names.values():
        condensed["types"][name]["page"] = await _page(api, name, condensed["types"][name])


async def runtime_types(api: RestApi, token: str | None, condensed: Node) -> Node:
    """The types that share one route with a variable in it. They come and go, so they are never stored."""
    templates = condensed["templates"]
    described = {entry["endpoint"] for entry in condensed["types"].values()}
    return {
        _name(each): {
            **templates[base],
            "endpoint": route,
            "routes": [route],
            "page": route,
            "singular": each["model_name"],
            "plural": each["model_name_plural"],
        }
        for route, each in (await _registered(api, token) if templates else {}).items()
        if route not in described and (base := route.rpartition("/")[0]) in templates
    }


async def _registered(api: RestApi, token: str | None) -> dict[str, dict[str, Any]]:
    """NetBox's own list of plugins' types, by route. It has none before 4.4."""
    with suppress(NotFound, Forbidden):
        listing = json.loads(await api.get("core/object-types", {"limit": _MOST_TYPES}, token=token))
        return {
            each["rest_api_endpoint"].partition("/api/")[2].strip("/"): each
            for each in listing["results"]
            if each.get("is_plugin_model") and each.get("rest_api_endpoint")
        }
    return {}


def _name(registered: dict[str, Any]) -> str:
    return f"{registered['app_label']}.{registered['model']}"


def _name_by_package(name: str, packages: list[str]) -> str:
    """A plugin's types are named after its package, and its routes usually after the end of that."""
    app, _, model = name.partition(".")
    fitting = [package for package in packages if package == app or package.endswith(f"_{app}")]
    return f"{fitting[0]}.{model}" if len(fitting) == 1 else name


async def _page(api: RestApi, name: str, entry: Node) -> str:
    """A plugin's web pages need not be where its API is. Where none is found, the API's own page shows the object."""
    by_model = f"{entry['endpoint'].rpartition('/')[0]}/{name.partition('.')[2]}s"
    for path in dict.fromkeys([*entry["routes"], by_model]):
        if await api.has_page(path):
            return str(path)
    return f"api/{entry['endpoint']}"
