"""Answers by group: all the groups, a ranking of them, or their average size."""

from dataclasses import dataclass

from orchestration.conversation.turn import Turn
from orchestration.fetch.buttons import narrowed_plan
from orchestration.fetch.group_names import group_labels
from orchestration.fetch.nesting import Nesting, nesting_of
from orchestration.fetch.tally import Group, Tally, count_groups, filter_for, sum_groups
from orchestration.fetch.units import amount_of
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import fields_for, spec_of, spoken
from orchestration.objects.cells import count_of, nested_ref, ref
from orchestration.objects.reading import describe, noun_phrase
from orchestration.objects.relations import FILTER_TYPES, PLACES, filter_name, link_field
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, LOCATION, SITE, VM, name_field
from orchestration.reply import Action, Reply
from orchestration.steps import Fetch, Filter, Plan, Ref, members
from orchestration.text.wording import capitalised, counted, figure, listed

_MOST_IN_MENU = 50
_MOST_IN_HEADLINE = 5
# What is at a place, and so has no objects at any other.
_PLACED_TYPES = frozenset({DEVICE, VM, *(FILTER_TYPES[place] for place in PLACES)})
# Filters on ports and other parts that are about their device or VM.
_FACTS_OF_OWNER = frozenset({"device_role", "device_type", "cluster"})


@dataclass
class _Figures:
    by_group: Tally
    notes: list[str]
    unit: str = ""


def group_type(schema: Schema, step: Fetch) -> str | None:
    """The type of the step's groups, if they are objects."""
    spec = spec_of(schema, schema.types[step.type], step.group_by) if step.group_by else None
    return spec.related if spec and spec.related in schema.types else None


def possible_groups(schema: Schema, step: Fetch) -> Fetch | None:
    """The groups that count even when empty. A rack in Chicago is no candidate for the fewest devices in Lisbon."""
    related = group_type(schema, step)
    if related is None or not (step.fewest or step.show == "sum"):
        return None
    filters = [
        each.model_copy(update={"field": field})
        for each in step.filters
        for field in _fields_on_group(schema, schema.types[related], step.group_by or "", each)
    ]
    return Fetch(id=f"groups of {step.id}", type=related, filters=filters)


def _fields_on_group(schema: Schema, kind: ObjectType, by: str, condition: Filter) -> list[str]:
    """The fields by which a condition on objects rules out whole groups of them."""
    if condition.field.startswith(f"{by}."):
        return [condition.field.removeprefix(f"{by}.")]
    if condition.op != "is":
        return []
    if condition.field == by:
        if link_field(schema, kind, kind.name) != "ancestor":
            return ["id"]
        return ["ancestor", "id"] if condition.negate else ["ancestor"]
    is_place = condition.field in PLACES and kind.name in _PLACED_TYPES
    is_owners = condition.field in _FACTS_OF_OWNER and kind.name in (DEVICE, VM)
    onward = link_field(schema, kind, FILTER_TYPES[condition.field]) if is_place or is_owners else None
    return [onward] if onward else []


async def answer_groups(turn: Turn, plan: Plan, step: Fetch, selection: Selection, groups: Selection | None) -> Reply:
    """`groups` are listed even when they are empty."""
    netbox, by = turn.netbox, step.group_by or ""
    object_type = netbox.schema.types[step.type]
    total = await netbox.count(step.type, selection.params)
    figures = await _figures(netbox, step, selection, groups, total)
    tally = figures.by_group
    labels = await group_labels(turn, list(tally))
    direction = 1 if step.fewest else -1
    ranked = sorted(tally, key=lambda group: (direction * tally[group], labels[group]))

    objects, by_words = describe(netbox.schema, step, total, plan.steps), f"by {spoken(object_type, by)}"
    reply = Reply(headline=f"{objects}, {by_words}", total=total, notes=figures.notes)
    reply.reading = f"{selection.reading} · {by_words}"
    if step.fields:
        fact = spoken(object_type, step.fields[0])
        reply.headline = f"Average {fact} of {reply.headline}" if step.average else f"{fact} of {reply.headline}"
        reply.reading = f"{selection.reading} · {'average' if step.average else 'sum'} of {fact} {by_words}"
    ending = f", {'lowest' if step.fields else 'fewest'} first" if step.fewest else ""
    reply.headline = capitalised(f"{reply.headline}{ending}.")
    reply.reading += ending

    named = [group for group in ranked if group]
    # Where every group is empty, none has the most.
    if step.limit and named and (total or step.fewest):
        cut = tally[named[min(step.limit, len(named)) - 1]]
        ranked = [group for group in named if direction * tally[group] <= direction * cut]
        reply.headline = _ranking_headline(netbox.schema, plan, step, figures, {g: labels[g] for g in ranked})
        first = [group for group in ranked if tally[group] == tally[ranked[0]]]
        reply.subjects = [group for group in first if isinstance(group, Ref)] if len(first) == 1 else []
        if 1 < step.limit < len(ranked):
            reply.notes.append(f"The last place is tied, so {len(ranked):,} are listed.")
        if None in tally:
            left_out = object_type.plural if step.fields else count_of(int(tally[None]), object_type)
            reply.notes.append(f"Left out of the ranking: {left_out} with no {spoken(object_type, by)}.")
    if not step.fields and sum(tally.values()) > total:
        reply.notes.append(f"Some {object_type.plural} count in more than one of the {counted(len(labels), 'group')}.")
    reply.groups = {labels[group]: _plain(tally[group]) for group in ranked}
    reply.actions = [
        Action(label=labels[group], menu="Show one group", plan=narrowed_plan(members(plan), filter_for(by, group)))
        for group in ranked[:_MOST_IN_MENU]
        if _can_narrow_to(object_type, by, group)
    ]
    return reply


async def answer_average_size(
    turn: Turn, plan: Plan, step: Fetch, selection: Selection, groups: Selection | None
) -> Reply:
    """The average number of objects in a group."""
    netbox = turn.netbox
    object_type = netbox.schema.types[step.type]
    by, objects = spoken(object_type, step.group_by or ""), noun_phrase(netbox.schema, step, plan.steps)
    figures = await _figures(netbox, step, selection, groups, await netbox.count(step.type, selection.params))
    sizes = [size for group, size in figures.by_group.items() if group]
    reply = Reply(headline="", notes=figures.notes, reading=f"{selection.reading} · average number per {by}")
    if not sizes:
        reply.headline = f"There is no {by} to take an average over."
        return reply
    over = count_of(len(sizes), netbox.schema.types[groups.type]) if groups else counted(len(sizes), "group")
    reply.headline = (
        f"Average number of {objects} per {by}: {figure(sum(sizes) / len(sizes))} ({figure(sum(sizes))} over {over})."
    )
    if empty := sizes.count(0):
        reply.notes.append(f"The average includes {empty:,} with no {objects}.")
    if ungrouped := int(figures.by_group.get(None, 0)):
        reply.notes.append(f"Left out of the average: {count_of(ungrouped, object_type)} with no {by}.")
    each = step.model_copy(update={"show": "group", "average": False})
    reply.actions = [Action(label=f"By {by}", plan=Plan(steps=[*plan.steps[:-1], each]))]
    return reply


async def _figures(netbox: NetBox, step: Fetch, selection: Selection, groups: Selection | None, total: int) -> _Figures:
    object_type, by = netbox.schema.types[step.type], step.group_by or ""
    if not step.fields:
        tally = await count_groups(netbox, by, selection, total)
        return await _over(netbox, step, {group: count for group, count in tally.items() if count}, groups)

    sums = await sum_groups(netbox, by, step.fields[0], selection)
    figures = await _over(netbox, step, sums.totals, groups)
    figures.unit = sums.unit
    if step.average:
        counts = (await _over(netbox, step, sums.counts, groups)).by_group
        figures.by_group = {
            group: amount / counts[group] for group, amount in figures.by_group.items() if counts[group]
        }
    if sums.unrecorded:
        fact = spoken(object_type, step.fields[0])
        figures.notes.append(f"Left out: {count_of(sums.unrecorded, object_type)} with no {fact} recorded.")
    return figures


async def _over(netbox: NetBox, step: Fetch, tally: Tally, groups: Selection | None) -> _Figures:
    """`tally` with a figure for each of `groups`, and for no others if the step says which take part."""
    if groups is None:
        return _Figures(tally, [])
    kind = netbox.schema.types[groups.type]
    if groups.type == SITE:
        tally = await _locations_as_sites(netbox, tally)
    naming = [name for name in (name_field(kind.name), "display", "device", "virtual_machine") if name in kind.fields]
    items = await netbox.all(kind.name, groups.params, fields=fields_for(kind, naming))
    # An object's label can differ with the fields that were read, so groups are told apart by id.
    filled = {group.id: group for group in tally if isinstance(group, Ref)}
    wanted = [filled.get(item["id"]) or nested_ref(netbox, item) or ref(kind.name, item) for item in items]
    own = {group.id: tally[group] for group in filled.values()}
    nesting = await nesting_of(netbox, kind)
    if step.among:
        totals = nesting.rolled_up(own)
        figures = _Figures({group: totals.get(group.id, 0) for group in wanted}, [])
        if any(totals.get(group.id, 0) != own.get(group.id, 0) for group in wanted):
            figures.notes.append(f"Each {kind.singular} includes the {kind.plural} inside it.")
        return figures
    return _with_empty_groups(tally, wanted, nesting, kind)


def _with_empty_groups(tally: Tally, wanted: list[Ref], nesting: Nesting, kind: ObjectType) -> _Figures:
    """A region that holds only other regions is not empty, so it takes no part."""
    absent = [group for group in wanted if group not in tally]
    empty = [group for group in absent if not nesting.is_parent(group.id)]
    figures = _Figures(tally | dict.fromkeys(empty, 0), [])
    if parents := [group.label for group in absent if nesting.is_parent(group.id)]:
        figures.notes.append(f"Counted by the {kind.plural} inside them: {listed(parents)}.")
    return figures


async def _locations_as_sites(netbox: NetBox, tally: Tally) -> Tally:
    """A prefix or a cluster can be scoped to a location, and is then at that location's site."""
    ids = [str(group.id) for group in tally if isinstance(group, Ref) and group.type == LOCATION]
    if not ids:
        return tally
    locations = await netbox.all(LOCATION, {"id": ids}, fields=["site"])
    sites = {location["id"]: nested_ref(netbox, location["site"]) for location in locations}
    merged: Tally = {}
    for group, amount in tally.items():
        owner = sites.get(group.id) if isinstance(group, Ref) and group.type == LOCATION else group
        merged[owner] = merged.get(owner, 0) + amount
    return merged


def _ranking_headline(schema: Schema, plan: Plan, step: Fetch, figures: _Figures, ranked: dict[Group, str]) -> str:
    tally, measure = figures.by_group, noun_phrase(schema, step, plan.steps)
    if not step.fields:
        measure = f"{'fewest' if step.fewest else 'most'} {measure}"
    else:
        fact = f"{'average' if step.average else 'total'} {spoken(schema.types[step.type], step.fields[0])}"
        measure = f"{'lowest' if step.fewest else 'highest'} {fact} of {measure}"

    def amount(group: Group) -> str:
        return amount_of(step.fields[0], tally[group], figures.unit) if step.fields else figure(tally[group])

    if len({tally[group] for group in ranked}) == 1:
        verb = "has" if len(ranked) == 1 else "each have"
        return f"{listed(ranked.values())} {verb} the {measure}: {amount(next(iter(ranked)))}."
    entries = (f"{name} with {amount(group)}" for group, name in ranked.items())
    return f"The {measure}: {listed(entries, most=_MOST_IN_HEADLINE)}."


def _plain(number: float) -> int | float:
    return int(number) if number % 1 == 0 else round(number, 2)


def _can_narrow_to(object_type: ObjectType, by: str, group: Group) -> bool:
    if "." in by:
        return False
    return group is None or by in object_type.fields or filter_name(object_type, by) is not None
