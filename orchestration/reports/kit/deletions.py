"""Objects that only the change log still knows."""

import re
from datetime import datetime

from orchestration.conversation.turn import Turn
from orchestration.names.spellings import short_host_names
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.schema.types import CHANGES
from orchestration.text.wording import capitalised, fold

_FIELDS = ("time", "user_name", "changed_object_type", "object_repr")
_MOST_READ = 200
_ADDED_TO_A_NAME = re.compile(r" \(.*\)$|(?<=[\d:a-f])/\d+$")  # a device's asset tag, or an address's mask


def is_logged_name(name: str, logged: str) -> bool:
    """Whether `name` is what people call an object that the log knows as `logged`."""
    own = _ADDED_TO_A_NAME.sub("", logged)
    return fold(name) in map(fold, [logged, own, *short_host_names(own)])


async def deletion_of(turn: Turn, name: str) -> str | None:
    """A sentence about the latest deletion of an object with this name, if the token may know of one."""
    netbox, types = turn.netbox, turn.netbox.schema.types
    if CHANGES not in types:
        return None
    params = {"action": ["delete"], "object_repr__isw": [name]}
    changes = []
    with excusing_refusal():  # a name is just as absent whether or not it was once there
        changes = (await netbox.page(CHANGES, params, fields=_FIELDS, order=["-time"], limit=_MOST_READ)).objects
    for change in changes:
        kind, logged = types.get(change["changed_object_type"]), change["object_repr"]
        if not kind or not is_logged_name(name, logged):
            continue
        # A token that sees only some objects of a type may not have seen this one.
        if turn.settings.external_server or await netbox.sees_all(kind.name):
            when = datetime.fromisoformat(change["time"]).astimezone(turn.now.tzinfo)
            deleted = f"{change['user_name']} deleted it on {when:%Y-%m-%d at %H:%M %Z}"
            return f"{capitalised(kind.singular)} {logged} is no longer in NetBox: {deleted}."
    return None
