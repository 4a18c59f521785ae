"""Rewrite the bundled schema snapshot from a NetBox without plugins or custom choices.

NETBOX_URL=... NETBOX_TOKEN=... python scripts/snapshot_schema.py
"""

import asyncio
import json
from typing import Any

from orchestration.netbox.schema.condensed import SNAPSHOT
from orchestration.netbox.schema.openapi import condense
from orchestration.netbox.server.rest import RestApi
from orchestration.settings import load_settings


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def one_entry_a_line(section: dict[str, Any]) -> str:
    """Small, yet a new NetBox release gives a readable diff."""
    return "{\n" + ",\n".join(f"{compact(key)}:{compact(value)}" for key, value in sorted(section.items())) + "\n}"


async def main() -> None:
    settings = load_settings()
    settings.require("netbox_url", "netbox_token")
    async with RestApi(settings) as api:
        condensed = condense(json.loads(await api.get("schema", {"format": "json"}, timeout=120)))
    sections = (
        f"{compact(key)}:{one_entry_a_line(value) if isinstance(value, dict) else compact(value)}"
        for key, value in condensed.items()
    )
    SNAPSHOT.write_text("{" + ",\n".join(sections) + "}\n")
    print(f"Wrote {len(condensed['types'])} types of NetBox {condensed['version']} to {SNAPSHOT}")


if __name__ == "__main__":
    asyncio.run(main())
