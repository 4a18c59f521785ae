"""What plugins record about an object, for its card."""

from collections.abc import Sequence

from orchestration.conversation.turn import Turn
from orchestration.objects.attachments import attachable, attached
from orchestration.objects.attributes import title_of
from orchestration.objects.cells import ref_cell
from orchestration.reply import Cell
from orchestration.steps import Ref
from orchestration.text.wording import capitalised, listed

_MOST_NAMED = 5


async def plugin_facts(turn: Turn, target: Ref) -> tuple[dict[str, Cell], set[str]]:
    """The facts by their titles, and the plugins' types that may have objects to list."""
    schema = turn.netbox.schema
    types = [each for each in attachable(schema, [target.type]) if not turn.directory.has_none(each.name)]
    found = await attached(turn.netbox, [target], types)
    facts = {}
    for each in found:
        if each.problem:
            facts[capitalised(each.type.plural)] = Cell(text=f"unknown: {each.problem}")
        facts |= {title_of(each.type, name): Cell(text=date) for name, date in each.dates.items()}
        refs = () if each.dates else each.beyond or each.objects
        for kind in dict.fromkeys(ref.type for ref in refs):
            own = [ref for ref in refs if ref.type == kind]
            noun = schema.types[kind].plural if own[1:] else schema.types[kind].singular
            facts.setdefault(capitalised(noun), _cell(turn, own))
    return facts, {each.type.name for each in found}


def _cell(turn: Turn, refs: Sequence[Ref]) -> Cell:
    names = listed((ref.label for ref in refs), most=_MOST_NAMED)
    return Cell(text=names) if refs[1:] else ref_cell(turn.netbox, refs[0])
