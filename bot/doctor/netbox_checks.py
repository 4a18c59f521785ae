"""Checks of NetBox and of the MCP servers."""

import asyncio
import json
from urllib.parse import urlsplit

from bot.doctor.finding import Check, Finding
from orchestration.errors import BadToken, Forbidden, NetBoxError, NotFound, Refused
from orchestration.netbox.client.gateway import open_gateway
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES, Schema
from orchestration.netbox.server.graphql.availability import obstacle
from orchestration.netbox.server.rest import RestApi
from orchestration.netbox.server.source import NetBoxSource
from orchestration.objects.cells import count_of
from orchestration.principal import Principal
from orchestration.settings import Settings, variable
from orchestration.state.store import open_store
from orchestration.text.wording import listed
from orchestration.toolbox.servers import connection_to, is_allowed

OLDEST_VERSION = 4
_MAIN_TYPES = ("dcim.site", "dcim.device", "ipam.prefix")
_OTHER_TYPES = (
    "dcim.rack",
    "dcim.interface",
    "dcim.cable",
    "dcim.powerfeed",
    "ipam.ipaddress",
    "ipam.vlan",
    "circuits.circuit",
    "virtualization.virtualmachine",
    "tenancy.tenant",
    "tenancy.contactassignment",
    "extras.customfield",
    CHANGES,
)


async def check_netbox(settings: Settings) -> Check:
    """Reach, TLS, version and tokens. This asks only for the status, since the schema can take ten seconds."""
    settings.require_netbox()
    if settings.external_server:
        return
    async with RestApi(settings) as api:
        source = NetBoxSource(api, settings)
        try:
            version = str(json.loads(await source.status(None)).get("netbox-version", ""))
        except BadToken as error:
            raise BadToken(f"NETBOX_TOKEN: {error}") from error
        address = urlsplit(settings.netbox_url or "")
        found = f"NetBox {version} at {address.hostname} takes the token"
        major = version.partition(".")[0]
        if major.isdecimal() and int(major) < OLDEST_VERSION:
            yield Finding("broken", f"This is NetBox {version}. Upgrade it to {OLDEST_VERSION}.0 or later.")
        elif address.scheme == "https":
            yield Finding("ok", f"{found}, over trusted TLS.")
        elif address.hostname in ("localhost", "127.0.0.1", "::1"):
            yield Finding("ok", f"{found}.")
        else:
            yield Finding("warning", f"{found}, which travels unencrypted. Use https:// in NETBOX_URL.")
        for channel, token in settings.channel_tokens.items():
            try:
                await source.status(token.get_secret_value())
            except BadToken as error:  # the other channels still work
                yield Finding("down", f"{variable('channel_tokens')}, {channel}: {error}")


async def check_reading(settings: Settings) -> Check:
    """What the bot's token can read, by the same path as a question."""
    async with open_store(settings) as store, open_gateway(settings, store) as gateway:
        netbox = await gateway.open(Principal(), fresh=True)
        names = [name for name in (*_MAIN_TYPES, *_OTHER_TYPES) if name in netbox.schema.types]
        counts = dict(zip(names, await asyncio.gather(*(_count(netbox, name) for name in names)), strict=True))
        sees_all_changes = await netbox.sees_all(CHANGES)
    types = netbox.schema.types
    readable = [count_of(count, types[name]) for name, count in counts.items() if count is not None]
    denied = [types[name].plural for name, count in counts.items() if count is None]
    server = "The external server" if settings.external_server else "The built-in server"
    fix = "Give the token's user the view permission on them in NetBox, under Admin > Permissions."
    if not readable:
        yield Finding("down", f"{server} can read no sites, devices or prefixes. {fix}")
        return
    yield Finding("ok", f"{server} reads {listed(readable[: len(_MAIN_TYPES)])}.")
    if not settings.external_server:
        yield Finding("ok", await _way_of_reading(settings, netbox.schema))
    if denied:
        yield Finding("warning", f"It cannot read {listed(denied, 'or', most=len(denied))}. {fix}")
    if counts.get(CHANGES) is not None and not sees_all_changes:
        yield Finding(
            "warning",
            "I cannot tell whether the token sees every change, so I cache briefly and answer more slowly. "
            "To let me check, give it the view permission on Users > Permissions.",
        )


async def check_further_servers(settings: Settings) -> Check:
    for name, server in settings.mcp_servers.items():
        title = f"The {name} MCP server"
        try:
            async with connection_to(name, server, settings) as connection:
                tools = await connection.list_tools()
        except NetBoxError as error:
            yield Finding("down", str(error))
            continue
        if usable := [tool.name for tool in tools if is_allowed(tool, server)]:
            yield Finding("ok", f"{title} offers {listed(usable)}.")
        else:
            yield Finding("warning", f'{title} marks no tool read-only. List the safe ones under its "tools".')


async def _way_of_reading(settings: Settings, schema: Schema) -> str:
    reason: str | None = "NetBox does not serve its API schema"
    if schema.live:
        async with RestApi(settings) as api:
            reason = await obstacle(api, settings, schema.version)
    if reason:
        return f"It uses REST alone, which is slower: {reason}."
    return "It uses GraphQL where that gives what REST would, and else REST."


async def _count(netbox: NetBox, name: str) -> int | None:
    try:
        return await netbox.count(name, {})
    except (Forbidden, NotFound, Refused):
        return None
