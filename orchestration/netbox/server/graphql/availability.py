"""Whether this NetBox can be read through GraphQL at all."""

import json

from orchestration.errors import BotError
from orchestration.netbox.schema.versions.releases import have_one_schema, release
from orchestration.netbox.server.graphql.doubts import SURELY_WHOLE
from orchestration.netbox.server.graphql.table import table
from orchestration.netbox.server.rest import RestApi
from orchestration.settings import Settings, variable

_PROBE_SECONDS = 5  # a proxy may swallow a POST, and the first question waits for this


async def obstacle(api: RestApi, settings: Settings, version: str, token: str | None = None) -> str | None:
    """Why it cannot, as the end of a sentence."""
    if not settings.graphql:
        return f"{variable('graphql')} is off"
    known = table().version
    if not have_one_schema(version, known) or release(version) < release(known):
        return f"I know the GraphQL API of NetBox {known} and later {known.rpartition('.')[0]} releases only"
    longest_page = {"fields": "id", "limit": SURELY_WHOLE}
    try:
        await api.query("query{__typename}", {}, token=token, timeout=_PROBE_SECONDS)
        page = json.loads(await api.get("core/object-types", longest_page, token=token, timeout=_PROBE_SECONDS))
    except (BotError, ValueError):
        return "/graphql/ does not answer: GRAPHQL_ENABLED is off in NetBox, or a proxy refuses POST"
    if len(page["results"]) < SURELY_WHOLE:
        return f"NetBox's MAX_PAGE_SIZE is under {SURELY_WHOLE}"
    return None
