"""Whether two assistants answer alike."""

import asyncio
import re
import time
from difflib import unified_diff
from itertools import islice

from orchestration.netbox.client.paging import gathered

QUESTION_ID = re.compile(r"[0-9a-f]{32}:")


async def converse(assistant, thread, messages):
    """The replies as lines of JSON, less what differs from one run, cache or server to the next."""
    lines = []
    for message in messages:
        reply = await assistant.ask(message, thread=thread)
        actions = [action for action in reply.actions if action.label != "Refresh"]
        shown = reply.model_copy(update={"actions": actions})
        text = shown.model_dump_json(exclude={"id", "usage", "age_seconds"}, indent=1)
        lines += QUESTION_ID.sub("", text.replace(assistant.settings.netbox_url, "")).splitlines()
    return lines


async def differences(one, other, threads):
    """The start of a diff for each list of messages that the two answer differently."""

    async def difference(number, messages):
        minute = time.time() // 60
        both = await asyncio.gather(*(converse(each, f"{number} {minute}", messages) for each in (one, other)))
        if both[0] != both[1] and time.time() // 60 != minute:  # "in the last day" is read to the minute
            return await difference(number, messages)
        return "\n".join(islice(unified_diff(*both, messages[0], "the other", n=0, lineterm=""), 12))

    return list(filter(None, await gathered((difference(*each) for each in enumerate(threads)), 3)))
