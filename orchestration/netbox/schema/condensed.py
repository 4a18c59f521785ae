"""Builds a `Schema` from a condensed OpenAPI document, or from the bundled one."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from orchestration.netbox.schema.redaction import is_hidden, is_secret, is_secret_noun
from orchestration.netbox.schema.types import FieldSpec, FilterSpec, Kind, ObjectType, Plugin, Schema
from orchestration.text.wording import in_a_sentence

SNAPSHOT = Path(__file__).with_name("snapshot.json")


def load_schema(condensed: dict[str, Any], *, live: bool) -> Schema:
    """Secret types, fields and filters are left out, so that nothing can name them."""
    choices = condensed["choices"]

    # Most specs are alike; sharing them keeps the schema small.
    @cache
    def field(kind: Kind, related: str | None, choice_set: str | None) -> FieldSpec:
        return FieldSpec(kind, related, choices.get(choice_set, {}))

    @cache
    def filter_(kind: Kind, lookups: str, choice_set: str | None, many: bool) -> FilterSpec:
        return FilterSpec(kind, frozenset(lookups.split()), choices.get(choice_set, {}), many)

    types = {
        name: ObjectType(
            name,
            entry["endpoint"],
            in_a_sentence(entry["singular"]),
            in_a_sentence(entry["plural"]),
            fields={key: field(*spec) for key, spec in entry["fields"].items() if not is_secret(name, key)},
            filters={key: filter_(*spec) for key, spec in entry["filters"].items() if not is_secret(name, key)},
            plugin=_plugin(entry) if "routes" in entry else None,
        )
        for name, entry in condensed["types"].items()
        if not is_hidden(name) and not ("routes" in entry and is_secret_noun(entry["singular"]))
    }
    return Schema(condensed["version"], types, live)


def _plugin(entry: dict[str, Any]) -> Plugin:
    name = re.sub(r"^netbox[-_]|[-_](plugin|objects)$", "", entry["endpoint"].split("/")[1])
    return Plugin(
        re.sub("[-_]", " ", name),
        routes=tuple(entry["routes"]),
        page=entry["page"],
        alias=entry.get("alias", ""),
        is_defined=not entry.get("runtime"),
        identifiers=("display",) if entry.get("runtime") else (),
        required=tuple(entry.get("required", ())),
    )


@cache
def bundled_schema() -> Schema:
    return load_schema(json.loads(SNAPSHOT.read_bytes()), live=False)
