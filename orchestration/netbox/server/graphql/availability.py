"""Whether this NetBox can be read through GraphQL at all."""

import json

from pydantic import ValidationError

from orchestration.errors import BotError
from orchestration.netbox.schema.versions.releases import have_one_schema, release
from orchestration.netbox.server.graphql.batch import Reply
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
    if not await _answers(api, token):
        return "/graphql/ does not answer, so GRAPHQL_ENABLED is off in NetBox or a proxy refuses POST"
    if not await _gives_long_pages(api, token):
        return f"NetBox's MAX_PAGE_SIZE is under {SURELY_WHOLE}, or it does not list its object types"
    return None


async def _answers(api: RestApi, token: str | None) -> bool:
    try:
        body = await api.query("query{__typename}", {}, token=token, timeout=_PROBE_SECONDS)
        return bool(Reply.model_validate_json(body).data)
    except (BotError, ValidationError):
        return False


async def _gives_long_pages(api: RestApi, token: str | None) -> bool:
    """Every NetBox has over 150 object types, and every token may list them."""
    try:
        body = await api.get("core/object-types", {"fields": "id", "limit": SURELY_WHOLE}, token=token)
    except BotError:
        return False
    return len(json.loads(body)["results"]) == SURELY_WHOLE
