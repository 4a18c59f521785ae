"""Shared by the reports that offer something free."""

from collections.abc import Mapping, Sequence
from typing import TypeVar
from urllib.parse import urlencode

from orchestration.conversation.turn import Option, Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.steps import Ref
from orchestration.text.wording import capitalised, counted, listed

T = TypeVar("T")

MOST_OFFERED = 1000
NOT_RESERVED = "Nothing is reserved by this answer: someone else can take it until it is saved in NetBox."
MOST_OPTIONS = 100  # what a Slack menu holds
_MOST_NAMED = 8  # more than this go in a table


def pick_one(turn: Turn, object_type: str, candidates: Mapping[Ref, tuple[str, T]]) -> T:
    """The value of the only candidate, or of the one that the person picks. Each has a label and a value."""
    kind = turn.netbox.schema.types[object_type]
    if len(candidates) > MOST_OPTIONS:
        raise Refused(f"That matches {len(candidates):,} {kind.plural}, and I need one. Name it.")
    values = {str(target.id): value for target, (_, value) in candidates.items()}
    if len(values) == 1:
        return next(iter(values.values()))
    options = [Option(label=text, value=str(one.id), aliases=[one.label]) for one, (text, _) in candidates.items()]
    return values[turn.choose(f"{object_type}:{','.join(values)}", f"Which {kind.singular}?", options, remember=False)]


def add_form(netbox: NetBox, object_type: str, **values: object) -> list[Action]:
    """A link to NetBox's own add form, filled in; none if its web address is unknown."""
    if not netbox.web_root:
        return []
    query = urlencode({name: value for name, value in values.items() if value is not None})
    url = f"{netbox.web_root}/{netbox.schema.types[object_type].endpoint}/add/?{query}"
    return [Action(label="Add it in NetBox", kind="link", text=url)]


def next_free(offered: Sequence[str], wanted: int, singular: str, plural: str, place: str) -> Reply:
    if not offered:
        return Reply(headline=f"There is no free {singular} in {place}.")
    names, rows = listed(offered), []
    if len(offered) > _MOST_NAMED:
        names = f"listed below, from {offered[0]} to {offered[-1]}"
        rows = [Row(cells={capitalised(singular): Cell(text=text)}) for text in offered]
    if len(offered) < wanted:
        headline = f"Only {counted(len(offered), f'{singular} is', f'{plural} are')} free in {place}: {names}."
    elif wanted == 1:
        headline = f"The next free {singular} in {place} is {names}."
    else:
        headline = f"The next {wanted:,} free {plural} in {place} are {names}."
    return Reply(headline=headline, rows=rows, total=len(rows) or None)


def facts_section(facts: Mapping[str, str]) -> list[Section]:
    """The facts that have a value."""
    known = {name: Cell(text=text) for name, text in facts.items() if text}
    return [Section(facts=known)] if known else []
