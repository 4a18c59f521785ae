"""A name that nothing bears, in an otherwise certain sentence: a near miss, another kind of object, or absent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from orchestration.conversation.choosing import offer_near
from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, SITE, VM
from orchestration.reply import MOST_SUGGESTIONS
from orchestration.reports.kit.deletions import deletion_of
from orchestration.text.wording import listed, words_of
from orchestration.understand.meanings import Name
from orchestration.understand.words.spans import Sentence


async def with_the_name_settled(turn: Turn, sentence: Sentence, names: Sequence[Name]) -> Sentence:
    """`sentence` with the near name that the person confirmed. Raises `NeedsChoice` or `NotFound`."""
    text = names[0].text
    names = [name for name in names if name.text == text]
    if names[0].code or (DEVICE in names[0].sought and not names[0].cued and not names[0].absence):
        turn.directory.found_none_among(_of_plugins(turn, names[0].code))
    if absence := next((name.absence for name in names if name.absence), None):
        raise NotFound(absence)
    types = list(dict.fromkeys(kind for name in names for kind in name.sought))
    is_bare = not all(name.cued for name in names) and types != [SITE]
    if not all(name.cued for name in names):  # “in Europe” is taken for a site only because no region bears the name
        turn.directory.found_none_among(turn.directory.forbidden_types)
    hosts = [kind for kind in types if kind in (DEVICE, VM)]
    close, deletion = await asyncio.gather(_holding_the_name(turn, text, hosts), deletion_of(turn, text))
    if deletion:
        raise NotFound(deletion)
    close = close or _spelt_otherwise(turn, text, types)
    close = close or (await sites_in(turn, text) if SITE in types and text.isalpha() else [])
    try:
        entry = await offer_near(turn, text, types, "name or identifier" if is_bare else "", close)
    except NotFound as error:
        raise type(error)(f"{error}\n{_where_it_looked(turn, text, types if is_bare else [])}") from error
    return sentence.having(replace(span, entries=(entry,)) for span in sentence.spans if span.text == text)


def _of_plugins(turn: Turn, code: str) -> list[str]:
    """The plugins' types whose objects could have borne the name, or the code such as a serial."""
    naming = {each.name: each.plugin.identifiers for each in turn.netbox.schema.types.values() if each.plugin}
    return [kind for kind, fields in naming.items() if (code in fields if code else fields)]


def _where_it_looked(turn: Turn, text: str, types: Sequence[str]) -> str:
    further = f"“search for {text}” also looks in descriptions, comments and the journal."
    if not types:
        return further
    known = turn.netbox.schema.types
    named = listed(known[kind].plural for kind in types)
    looked = f"I looked at the names of {named}, and at the serials, other identifiers and custom fields."
    return f"{looked} {further}"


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


async def sites_in(turn: Turn, town: str) -> list[Entry]:
    """A site that is called by a code may still be in that town, by its address or description."""
    return await turn.directory.where(SITE, {"q": [town]}, most=MOST_SUGGESTIONS)
