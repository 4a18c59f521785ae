"""A name that nothing bears, in an otherwise certain sentence: a near miss, another kind of object, or absent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.choosing import offer_near
from orchestration.conversation.turn import Turn, Unsure
from orchestration.errors import NotFound
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, SITE, TERMINATION, VM
from orchestration.reply import MOST_SUGGESTIONS, Reply, suggestion
from orchestration.steps import card_plan
from orchestration.text.wording import words_of
from orchestration.understand.meanings import Name
from orchestration.understand.words.spans import Sentence

# Identifiers that look like host names, of types that no index holds.
_ALSO_SEARCHED = (
    (TERMINATION, "xconnect_id"),
    ("circuits.virtualcircuit", "cid"),
    ("circuits.provideraccount", "account"),
    ("dcim.virtualchassis", "name"),
    ("dcim.moduletype", "model"),
    ("vpn.tunnel", "name"),
    ("vpn.l2vpn", "name"),
)


async def with_the_name_settled(turn: Turn, sentence: Sentence, names: Sequence[Name]) -> Sentence:
    """`sentence` with the near name that the person confirmed. Raises `NeedsChoice`, `NotFound` or `Unsure`."""
    text = names[0].text
    names = [name for name in names if name.text == text]
    if absence := next((name.absence for name in names if name.absence), None):
        raise NotFound(absence)
    types = list(dict.fromkeys(kind for name in names for kind in name.sought))
    is_bare = not all(name.cued for name in names) and types != [SITE]
    try:
        close = await _holding_the_name(turn, text, [kind for kind in types if kind in (DEVICE, VM)])
        close = close or _spelt_otherwise(turn, text, types)
        close = close or (await _sites_in(turn, text) if SITE in types and text.isalpha() else [])
        entry = await offer_near(turn, text, types, "name, serial or label" if is_bare else "", close)
    except NotFound:
        if is_bare:
            await _offer_other_kinds(turn, text)
        raise
    return sentence.having(replace(span, entries=(entry,)) for span in sentence.spans if span.text == text)


async def _holding_the_name(turn: Turn, text: str, types: list[str]) -> list[Entry]:
    """`web01` may be lis-web01, and `sw01.example.net` may be sw01."""
    host = text.partition(".")[0]
    return await turn.directory.containing(text, types) or (
        await turn.directory.find(host, types) if host != text else []
    )


def _spelt_otherwise(turn: Turn, text: str, types: list[str]) -> list[Entry]:
    """`PA3410s` may be the model PA-3410."""
    typed = "".join(words_of(text)).removesuffix("s")
    every = (entry for kind in types for entry in turn.directory.entries(kind))
    return [entry for entry in every if len(typed) > 4 and typed in "".join(entry.words)][:MOST_SUGGESTIONS]


async def _sites_in(turn: Turn, town: str) -> list[Entry]:
    """A site that is called by a code may still be in that town."""
    filters = turn.netbox.schema.types[SITE].filters
    fields = [name for name in ("description", "physical_address", "facility") if name in filters]
    found = await asyncio.gather(*(turn.directory.where(SITE, {f"{name}__ic": [town]}) for name in fields))
    return list(dict.fromkeys(entry for entries in found for entry in entries))[:MOST_SUGGESTIONS]


async def _offer_other_kinds(turn: Turn, text: str) -> None:
    types = turn.netbox.schema.types
    places = [(kind, field) for kind, field in _ALSO_SEARCHED if kind in types and field in types[kind].filters]
    searches = (turn.directory.where(kind, {f"{field}__ie": [text]}) for kind, field in places)
    found = [entry.ref for entries in await asyncio.gather(*searches) for entry in entries]
    buttons = [suggestion(f"{types[ref.type].singular} {ref.label}", card_plan(ref)) for ref in found]
    if buttons:
        headline = f"I can't tell: no device, VM or circuit is called “{text}”, but this has that identifier."
        raise Unsure(Reply(kind="unsure", headline=headline, actions=buttons[:MOST_SUGGESTIONS]), keeps_focus=False)
