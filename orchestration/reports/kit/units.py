"""The devices that a question about ports is about, where a name can stand for a stack or a chassis."""

from collections.abc import Sequence

from orchestration.objects.assemblies import Unit, units_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import STACK
from orchestration.reports.kit.reader import Reader, none_match
from orchestration.text.wording import counted, listed

_MOST_NAMED = 3


async def units_in(reader: Reader, selections: Sequence[Selection]) -> list[Unit]:
    """Only a name stands for more than itself: "the switches in rack A" are just those."""
    named = {one for selection in selections for one in selection.refs}
    subjects = await reader.refs(selections)
    wholes = [one for one in subjects if one in named or one.type == STACK]
    units = [*await units_of(reader.netbox, wholes), *(Unit(one, [one]) for one in subjects if one not in wholes)]
    if not units:  # a button can outlive its device
        raise none_match(reader.netbox, selections)
    return units


def title_of(units: Sequence[Unit]) -> str:
    if len(units) <= _MOST_NAMED:
        return listed(dict.fromkeys(unit.title for unit in units))
    return counted(len({member for unit in units for member in unit.members}), "device")
