"""Condenses NetBox's OpenAPI document to its types, fields and filters.

Run as a program, from standard input to standard output: parsing the 14 MB in a child process
neither blocks the bot nor leaves it holding the memory. Hence only the standard library here.
"""

import json
import re
import sys
from typing import Any

FORMAT = 2

Node = dict[str, Any]

_NOT_FILTERS = {"brief", "fields", "format", "limit", "offset", "omit", "ordering", "start"}
_KINDS = {"integer": "number", "number": "number", "boolean": "boolean", "string": "text"}
_FORMATS = {"date": "date", "date-time": "datetime"}
_WORD = re.compile(r"L2VPN|IPSec|VM(?=[A-Z][a-z])|[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_CHOICE = re.compile(r"^\* `(.+?)` - (.*)$", re.MULTILINE)
_SINGULARS = {"ObjectChange": "change", "ObjectPermission": "permission"}
_TEMPLATE = re.compile(r"(plugins/[^/]+)/\{\w+\}")  # one route for types that are made at run time
# Fields that can point at objects of several types, and so have no schema of their own.
_GENERIC_LISTS = {"link_peers", "connected_endpoints"}


def condense(document: Node) -> Node:
    components = document["components"]["schemas"]
    collections: dict[str, tuple[str, str, list[Node]]] = {}
    routes: dict[str, list[str]] = {}
    templates: dict[str, str] = {}
    for path, methods in document["paths"].items():
        listing = methods.get("get", {})
        body = listing.get("responses", {}).get("200", {}).get("content", {}).get("application/json", {})
        page = components.get(_reference(body.get("schema", {})), {})
        model = _reference(page.get("properties", {}).get("results", {}).get("items", {}))
        if not model or "id" not in components[model].get("properties", {}):
            continue
        endpoint = path.partition("/api/")[2].strip("/")
        if template := _TEMPLATE.fullmatch(endpoint):
            templates[template[1]] = model
        elif "{" not in endpoint:
            name = _type_name(endpoint, _bare(model))
            routes.setdefault(name, []).append(endpoint)
            if name not in collections or len(endpoint) < len(collections[name][0]):
                collections[name] = (endpoint, model, listing.get("parameters", []))

    of_plugins = [name for name, (endpoint, _, _) in collections.items() if endpoint.startswith("plugins/")]
    names: dict[str, str] = {}
    for name in sorted(collections, key=lambda name: name in of_plugins):
        names.setdefault(_bare(collections[name][1]), name)
    choices: dict[str, dict[str, str]] = {}
    types: dict[str, Node] = {}
    for name, (endpoint, model, _) in collections.items():
        singular = _SINGULARS.get(model) or " ".join(
            word.lower() if word[1:].islower() else word for word in _WORD.findall(_bare(model))
        )
        fields = _fields(components[model], names, choices)
        types[name] = {"endpoint": endpoint, "singular": singular, "plural": _plural(singular), "fields": fields}
        if name in of_plugins:
            # A mirror serves another's objects again, such as devices with one more filter.
            types[name] |= {"routes": sorted(routes[name], key=len), "mirror": names[_bare(model)] != name}
            types[name]["required"] = _required(components[model])
    # A second pass, because a filter can take its choices from another type's field.
    for name, (_, _, parameters) in collections.items():
        types[name]["filters"] = _filters(parameters, types[name]["fields"], choices)
    if "kind" in types.get("dcim.interface", {}).get("filters", {}):
        # The document lists no values for it, and any other value silently matches nothing.
        choices["interface-kind"] = {kind: kind.title() for kind in ("physical", "virtual", "wireless")}
        types["dcim.interface"]["filters"]["kind"] = ["choice", "", "interface-kind", False]
    shared = {
        base: {"fields": _fields(components[model], names, choices), "filters": {}, "runtime": True}
        for base, model in templates.items()
    }
    version = document["info"]["version"].split()[0]
    return {"format": FORMAT, "version": version, "choices": choices, "types": types, "templates": shared}


def _reference(node: Node) -> str:
    return str(node.get("allOf", [node])[0].get("$ref", "")).rpartition("/")[2]


def _bare(model: str) -> str:
    return re.sub(r"^(Brief|Nested|Circuit(?=Circuit))|(WithConfigContext|Serializer_)$", "", model)


def _type_name(endpoint: str, model: str) -> str:
    app = endpoint.removeprefix("plugins/").partition("/")[0].replace("-", "_")
    return f"{app}.{model.lower()}"


def _plural(singular: str) -> str:
    if singular.endswith("chassis"):
        return singular
    if re.search("[^aeiou]y$", singular):
        return singular[:-1] + "ies"
    return singular + ("es" if singular.endswith(("s", "x", "ch", "sh")) else "s")


def _scalar_kind(node: Node) -> str:
    node = node.get("oneOf", [node])[0]
    return _FORMATS.get(node.get("format", "")) or _KINDS.get(node.get("type", ""), "json")


def _choice_set(node: Node, choices: dict[str, dict[str, str]], description: str = "") -> str | None:
    """The key in `choices` of the values that `node` allows."""
    values = [str(value) for value in node.get("enum", []) if value not in ("", None, "null")]
    key = str(node.get("x-spec-enum-id") or ",".join(values))
    if values and key not in choices:
        labels = dict(_CHOICE.findall(node.get("description", description)))
        choices[key] = {value: labels.get(value, value) for value in values}
    return key if key in choices else None


def _fields(model: Node, names: dict[str, str], choices: dict[str, dict[str, str]]) -> Node:
    properties = model["properties"]
    shown = (key for key, node in properties.items() if node.get("format") != "password" and not node.get("writeOnly"))
    return {key: _field(key, properties, names, choices) for key in shown}


def _required(model: Node) -> list[str]:
    """The fields that a person must fill in."""
    return [key for key in model.get("required", []) if not model["properties"].get(key, {}).get("readOnly")]


def _field(key: str, properties: Node, names: dict[str, str], choices: dict[str, dict[str, str]]) -> list[Any]:
    """[kind, related type, choice set]"""
    node = properties[key]
    if node.get("type") == "array":
        item = _reference(node.get("items", {}))
        related = names.get(_bare(item))
        return ["objects" if related or item == "GenericObject" or key in _GENERIC_LISTS else "json", related, None]
    if model := _reference(node):
        return ["object", names.get(_bare(model)), None]
    if choice_set := _choice_set(node.get("properties", {}).get("value", node), choices):
        return ["choice", None, choice_set]
    if f"{key}_id" in properties and f"{key}_type" in properties:
        return ["object", None, None]
    return [_scalar_kind(node), None, None]


def _filters(parameters: list[Node], fields: Node, choices: dict[str, dict[str, str]]) -> Node:
    """Name to [kind, lookups, choice set, takes several values]"""
    by_name = {parameter["name"]: parameter for parameter in parameters if parameter["name"] not in _NOT_FILTERS}
    lookups: dict[str, list[str]] = {}
    for key in by_name:
        name, _, lookup = key.partition("__")
        if lookup and name in by_name:
            lookups.setdefault(name, []).append(lookup)
        else:
            lookups.setdefault(key, [])

    filters = {}
    for name, suffixes in lookups.items():
        schema = by_name[name].get("schema", {})
        value = schema.get("items", schema)
        choice_set = _choice_set(value, choices, by_name[name].get("description", ""))
        if not choice_set and name in fields:
            choice_set = fields[name][2]
        kind = "choice" if choice_set else _scalar_kind(value).replace("json", "text")
        if kind == "text" and name.endswith("_id") and name not in fields:
            kind = "number"  # the document calls ids of nested types, such as regions, strings
        filters[name] = [kind, " ".join(sorted(suffixes)), choice_set, schema.get("type") == "array"]
    return filters


if __name__ == "__main__":
    json.dump(condense(json.load(sys.stdin.buffer)), sys.stdout, separators=(",", ":"))
