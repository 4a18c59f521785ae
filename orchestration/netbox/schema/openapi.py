"""Condenses NetBox's OpenAPI document to its types, fields and filters.

Run as a program, from standard input to standard output: parsing the 14 MB in a child process
neither blocks the bot nor leaves it holding the memory. Hence only the standard library here.
"""

import json
import re
import sys
from typing import Any

FORMAT = 1

Node = dict[str, Any]

_NOT_FILTERS = {"brief", "fields", "format", "limit", "offset", "omit", "ordering", "start"}
_KINDS = {"integer": "number", "number": "number", "boolean": "boolean", "string": "text"}
_FORMATS = {"date": "date", "date-time": "datetime"}
_WORD = re.compile(r"L2VPN|IPSec|VM(?=[A-Z][a-z])|[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_CHOICE = re.compile(r"^\* `(.+?)` - (.*)$", re.MULTILINE)
_SINGULARS = {"ObjectChange": "change", "ObjectPermission": "permission"}
# Fields that can point at objects of several types, and so have no schema of their own.
_GENERIC_LISTS = {"link_peers", "connected_endpoints"}


def condense(document: Node) -> Node:
    components = document["components"]["schemas"]
    collections: dict[str, tuple[str, str, list[Node]]] = {}
    for path, methods in document["paths"].items():
        listing = methods.get("get", {})
        body = listing.get("responses", {}).get("200", {}).get("content", {}).get("application/json", {})
        page = components.get(_reference(body.get("schema", {})), {})
        model = _reference(page.get("properties", {}).get("results", {}).get("items", {}))
        if model and "{" not in path and "id" in components[model].get("properties", {}):
            endpoint = path.partition("/api/")[2].strip("/")
            name = _type_name(endpoint, _bare(model))
            if name not in collections or len(endpoint) < len(collections[name][0]):
                collections[name] = (endpoint, model, listing.get("parameters", []))

    names = {_bare(model): name for name, (_, model, _) in reversed(collections.items())}
    choices: dict[str, dict[str, str]] = {}
    types: dict[str, Node] = {}
    for name, (endpoint, model, _) in collections.items():
        properties = components[model]["properties"]
        singular = _SINGULARS.get(model) or " ".join(
            word.lower() if word[1:].islower() else word for word in _WORD.findall(_bare(model))
        )
        fields = {key: _field(key, properties, names, choices) for key in properties}
        types[name] = {"endpoint": endpoint, "singular": singular, "plural": _plural(singular), "fields": fields}
    # A second pass, because a filter can take its choices from another type's field.
    for name, (_, _, parameters) in collections.items():
        types[name]["filters"] = _filters(parameters, types[name]["fields"], choices)
    if "kind" in types.get("dcim.interface", {}).get("filters", {}):
        # The document lists no values for it, and any other value silently matches nothing.
        choices["interface-kind"] = {kind: kind.title() for kind in ("physical", "virtual", "wireless")}
        types["dcim.interface"]["filters"]["kind"] = ["choice", "", "interface-kind", False]
    return {"format": FORMAT, "version": document["info"]["version"].split()[0], "choices": choices, "types": types}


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
