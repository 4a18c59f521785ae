"""Makes a reply own up to what its turn could not see, so that "forbidden" never passes for "absent"."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from orchestration.conversation.explain import explain
from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, NotFound
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.type_names import DEVICE, ROLE, SITE, VM
from orchestration.reply import Reply
from orchestration.text.wording import HEDGE, capitalised, hedged, listed

_MOST_BRIEFLY = 3
_NAMED_FIRST = (DEVICE, VM, SITE, ROLE, "dcim.manufacturer", "dcim.region", "tenancy.tenant")


def disclosed(turn: Turn, reply: Reply) -> Reply:
    """`reply` as it may be shown. Every reply that rests on NetBox passes through here once."""
    netbox, gaps = turn.netbox, turn.netbox.gaps
    if reply.kind == "not_found" and gaps.refused:
        return _cannot_tell(netbox, reply)
    if reply.kind == "not_found" and gaps.partial:
        return reply.model_copy(update={"headline": _within_sight(reply.headline)})
    if reply.kind == "answer":
        # First, since Slack may have no room for every note.
        notes = [*caveats(netbox), *reply.notes]
        return reply.model_copy(update={"headline": _qualified(netbox, reply), "notes": notes})
    unread = {*gaps.refused, *turn.directory.forbidden_types, *netbox.unread_definitions}
    if reply.kind in ("unsure", "refusal") and unread:
        note = f"This token may not read {_plurals(netbox, unread, 'or')}, so I don't know their names."
        return reply.model_copy(update={"notes": [*reply.notes, note]})
    return reply


@contextmanager
def disclosing(turn: Turn) -> Iterator[None]:
    """`disclosed`, for work that ends in an error and not in a reply."""
    try:
        yield
    except NotFound as error:
        reply = disclosed(turn, explain(error))
        raise (NotFound if reply.kind == "not_found" else Forbidden)(reply.text) from error


def caveats(netbox: NetBox) -> list[str]:
    """What an answer or an export leaves out."""
    partial = netbox.gaps.partial
    what = _plurals(netbox, partial) if len(partial) <= _MOST_BRIEFLY else "records"
    return [*refusal_notes(netbox), *([f"This covers only the {what} that this token can see."] if partial else [])]


def refusal_notes(netbox: NetBox) -> list[str]:
    refused = netbox.gaps.refused
    return [f"This token may not read {_plurals(netbox, refused)}, so they are left out."] if refused else []


def _cannot_tell(netbox: NetBox, absence: Reply) -> Reply:
    """Its notes go, since they say where it looked, and that is where it was refused."""
    cause = f"this token may not read {_plurals(netbox, netbox.gaps.refused, 'or')}"
    notes = [_within_sight(absence.headline), "A NetBox admin can grant the view permission."]
    if netbox.gaps.partial:  # a constraint is as likely to be the cause
        cause, notes = "this token sees only part of NetBox", [notes[0], f"{capitalised(cause)}."]
    return absence.model_copy(update={"kind": "error", "headline": f"I can't tell: {cause}.", "notes": notes})


def _qualified(netbox: NetBox, answer: Reply) -> str:
    """Only a headline that a hidden object could make false is hedged. For a list of what is there, a note will do."""
    gaps = netbox.gaps
    deciding = gaps.refused | gaps.partial if answer.total == 0 else gaps.decisive
    if refused := gaps.refused & deciding:
        # At the start, where a notification or a phone does not cut it off.
        types = _plurals(netbox, refused, "or", _MOST_BRIEFLY)
        return f"Partial answer, as this token may not read {types}: {answer.headline}"
    return hedged(answer.headline) if gaps.partial & deciding else answer.headline


def _within_sight(absence: str) -> str:
    if " in NetBox" in absence:
        return absence.replace(" in NetBox", " in what this token can see")
    return absence if "this token" in absence else f"{capitalised(HEDGE)}: {absence}"


def _plurals(netbox: NetBox, types: Collection[str], conjunction: str = "and", most: int = 6) -> str:
    known = netbox.schema.types
    ordered = sorted(types, key=lambda name: (name not in _NAMED_FIRST, known[name].plural.lower()))
    return listed((known[name].plural for name in ordered), conjunction, most)
