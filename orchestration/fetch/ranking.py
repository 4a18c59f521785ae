"""The objects with the highest or lowest value of a number or a date. A tie is never broken by chance."""

from orchestration.conversation.turn import Turn
from orchestration.fetch.ordering import parts_for_netbox, sorted_here
from orchestration.fetch.pushdown import netbox_can_apply, push_down
from orchestration.fetch.units import unit_field
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Params, Schema
from orchestration.objects.attributes import spoken, title_of
from orchestration.objects.cells import count_of
from orchestration.objects.listing import distinct_names
from orchestration.objects.reading import extreme, kind_of, noun_phrase
from orchestration.reply import Row
from orchestration.steps import Fetch, Filter, Operator, Plan
from orchestration.text.moments import moment_in, read_moment
from orchestration.text.wording import capitalised, listed

_MOST_WITH_VALUES = 3
_MOST_NAMED = 5


def is_ranking(schema: Schema, step: Fetch) -> bool:
    """Any other order with a limit is just the start of a sorted list."""
    if not step.limit or not step.order or step.order[0].removeprefix("-") == "id":
        return False
    return extreme(schema, schema.types[step.type], step.order[0]) is not None


async def leaders(netbox: NetBox, step: Fetch, params: Params) -> tuple[Params, list[str]]:
    """The parameters that select the leaders among `params`, and what a reader must know about the choice."""
    assert step.limit
    object_type, fact = netbox.schema.types[step.type], step.order[0].removeprefix("-")
    op: Operator = "gte" if step.order[0].startswith("-") else "lte"
    can_cut = len(step.order) == 1 and netbox_can_apply(object_type, Filter(field=fact, op=op, values=[0]))
    parts = await parts_for_netbox(netbox, object_type, params, step.order) if can_cut else None
    if parts:
        valued = await netbox.page(step.type, parts[0], fields=[fact], order=step.order, limit=step.limit)
        unrecorded = await netbox.count(step.type, params) - valued.count
        cut = [item[fact] for item in valued.objects[-1:]]
        chosen = await push_down(netbox, object_type, [Filter(field=fact, op=op, values=cut)], params)
        kept = await netbox.count(step.type, chosen)
    else:
        places = await sorted_here(netbox, object_type, params, step.order)
        ranked = [place for place in places if place.keys[0] is not None]
        unrecorded = len(places) - len(ranked)
        tied = [place for place in ranked[step.limit :] if place.keys == ranked[step.limit - 1].keys]
        chosen = {"id": [str(place.id) for place in [*ranked[: step.limit], *tied]]}
        kept = len(chosen["id"])

    notes = []
    if kept > step.limit:
        tie = count_of(kept, object_type)
        notes.append(f"{tie} share first place." if step.limit == 1 else f"The last place is tied, so {tie} are kept.")
    if unrecorded:
        name = spoken(object_type, fact)
        notes.append(f"Left out of the ranking: {count_of(unrecorded, object_type)} with no {name} recorded.")
    return chosen, notes


def ranking_headline(turn: Turn, plan: Plan, step: Fetch, first_rows: list[Row], total: int) -> str:
    schema = turn.netbox.schema
    object_type, fact = schema.types[step.type], step.order[0].removeprefix("-")
    name, objects = spoken(object_type, fact), noun_phrase(schema, step, plan.steps)
    if not first_rows:
        return f"No {objects} with {name} recorded, so there is nothing to rank."

    def value(row: Row) -> str:
        text = row.cells[title_of(object_type, fact)].text
        if moment := moment_in(text):
            return f"on {read_moment(moment.astimezone(turn.now.tzinfo))}"
        if kind_of(schema, object_type, fact) == "date":
            return f"on {text}"
        unit = unit_field(object_type, fact)
        return f"with {text} {row.cells[title_of(object_type, unit)].text.lower()}" if unit else f"with {text}"

    named = first_rows[: _MOST_NAMED if step.limit == 1 else _MOST_WITH_VALUES]
    names = distinct_names(named)
    more = [f"{total - len(named):,} more"] if total > len(named) else []
    lead = capitalised(f"{extreme(schema, object_type, step.order[0])} {name} among {objects}")
    if step.limit == 1:
        return f"{lead}: {listed([*names, *more])}, {'each ' if total > 1 else ''}{value(named[0])}."
    entries = [f"{label} {value(row)}" for label, row in zip(names, named, strict=True)]
    return f"{lead}: {listed([*entries, *more])}."
