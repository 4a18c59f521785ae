"""What plugins record about an address, whether or not IPAM does."""

from collections.abc import Awaitable

from orchestration.errors import NotFound
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.attachments import in_words, unread, with_address
from orchestration.objects.type_names import ADDRESS
from orchestration.reply import Reply


async def with_what_plugins_hold(netbox: NetBox, host: str, lookup: Awaitable[Reply]) -> Reply:
    try:
        reply = await lookup
    except NotFound:
        if not (found := await with_address(netbox, host, [])):
            raise
        reply = Reply(headline=f"{host} is not recorded in IPAM, nor is a prefix that contains it.")
    else:
        found = await with_address(netbox, host, [each for each in reply.subjects if each.type == ADDRESS])
    if found:
        reply.headline = reply.headline.replace("not recorded in NetBox", "not recorded in IPAM")
    holders = in_words(found)
    if holders and all(each.type != ADDRESS for each in reply.subjects):  # or it would read as free
        reply.headline += f" It is used by {holders}."
    elif holders:
        reply.notes.append(f"It is also used by {holders}.")
    reply.notes += unread(found)
    return reply
