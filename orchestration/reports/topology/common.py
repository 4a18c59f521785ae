"""The reply to "what do these have in common?"."""

from collections.abc import Sequence

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import count_of, label
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.impact.network import Network, in_service
from orchestration.reports.kit.reader import Reader, reading
from orchestration.reports.topology.hierarchy import climb
from orchestration.reports.topology.places import Place, places_of
from orchestration.reports.topology.suspects import Inquiry, Suspect
from orchestration.reports.topology.wiring import Wiring, title
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, listed

MOST_SUBJECTS = 100
_MOST_NAMED = 3
_LONGEST_NAMES = 70  # characters
_NOT_LIVE = "These are possible causes, from the records. “Takes out” means down, or cut off from every circuit."


async def in_common(turn: Turn, selections: list[Selection]) -> Reply:
    netbox, wiring = turn.netbox, Wiring(Network(Reader(turn.netbox)))
    places = await places_of(wiring, selections, most=MOST_SUBJECTS)
    if len(places) < 2:
        raise Refused(f"That is only {places[0].title}. Name two or more, or ask for its uplinks.")
    idle = _take_as_running(wiring.network, places)
    netbox.progress("Following cables")
    hierarchy, is_complete = await climb(wiring, {vertex for place in places for vertex in place.vertices})
    inquiry = Inquiry(hierarchy, places)
    suspects = await inquiry.run()

    gaps = [] if is_complete and inquiry.is_complete else ["There is more upstream than I can follow in one answer."]
    if adrift := [place.title for place in places if not place.vertices & hierarchy.depth.keys()]:
        gaps.append(f"I found no cabled way from {listed(adrift, most=4)} to a circuit, so more may be shared.")
    if unfed := [place.title for place in places if not inquiry.is_fed(place)]:
        gaps.append(f"I found no power cable on {listed(unfed, most=4)}.")
    if idle:
        gaps.append(f"Taken as in service, though NetBox says otherwise: {listed(idle, most=4)}.")
    subjects = [place.subject for place in places]
    return Reply(
        headline=_headline(netbox, places, suspects),
        rows=[_row(netbox, suspect, subjects) for suspect in suspects],
        total=len(suspects),
        notes=[*gaps, _NOT_LIVE] if suspects else gaps,
        reading=f"shared upstream · {listed(place.title for place in places)}"
        if selections[0].refs
        else reading(selections, "shared upstream"),
        subjects=[suspects[0].ref] if suspects else [],
        actions=[
            Action(label=f"Impact of {suspect.ref.label}", plan=report_plan("impact", suspect.ref, **_alone(suspect)))
            for suspect in suspects[:2]
        ],
    )


def _take_as_running(network: Network, places: Sequence[Place]) -> list[str]:
    """What fails is often marked so already, and the engine sees no loss in what was out of service. Their names."""
    idle = [network.devices[number] for place in places for number in sorted(place.devices)]
    idle = [device for device in idle if not in_service(device)]
    network.add({**device, "status": None} for device in idle)
    return list(dict.fromkeys(map(label, idle)))


def _alone(suspect: Suspect) -> dict[str, bool]:
    """A stack's master was tried by itself."""
    return {"alone": True} if suspect.kind == "network" and len(suspect.down) == 1 else {}


def _headline(netbox: NetBox, places: Sequence[Place], suspects: list[Suspect]) -> str:
    subjects = {place.subject for place in places}
    names, every = _named(netbox, places), "both" if len(places) == 2 else f"all {len(places)}"
    if causes := [one for one in suspects if one.takes == subjects]:
        others = f"; so would {counted(len(causes) - 1, 'other')}" if causes[1:] else ""
        first = causes[0].ref
        if first in subjects:
            return f"Of {names}, the rest depend on {title(first)}, whose failure alone would take out {every}{others}."
        return f"{names} depend on {title(first)}, whose failure alone would take out {every}{others}."
    if shared := [title(one.ref) for one in suspects if one.above == subjects]:
        return (
            f"{names} share {listed(shared, most=_MOST_NAMED)}, but I found no one failure that would take out {every}."
        )
    if suspects:
        most = len(suspects[0].above | suspects[0].takes)
        return f"I found nothing that {names} all share upstream; {most} of them share {title(suspects[0].ref)}."
    return f"I found nothing that {names} share upstream, in network or power."


def _named(netbox: NetBox, places: Sequence[Place]) -> str:
    names = listed(place.title for place in places)
    if len(places) <= _MOST_NAMED and len(names) <= _LONGEST_NAMES:
        return names
    kinds = {place.subject.type for place in places}
    return counted(len(places), "host") if len(kinds) > 1 else count_of(len(places), netbox.schema.types[kinds.pop()])


def _row(netbox: NetBox, suspect: Suspect, subjects: list[Ref]) -> Row:
    def some(these: set[Ref]) -> str:
        if len(these) == len(subjects):
            return "both" if len(subjects) == 2 else f"all {len(subjects)}"
        return listed((one.label for one in subjects if one in these), most=_MOST_NAMED) or "none of them"

    is_switchs_power = suspect.kind == "power" and not suspect.takes <= suspect.above
    cells = {
        "Shared": Cell(text=title(suspect.ref), link=netbox.link(suspect.ref.type, suspect.ref.id)),
        "Takes out": Cell(text=some(suspect.takes)),
        "Upstream of": Cell(text=some(suspect.above | suspect.takes)),
        "As": Cell(text="power of a device upstream" if is_switchs_power else suspect.kind),
    }
    return Row(object=suspect.ref, cells=cells)
