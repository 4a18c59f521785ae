"""Figures over a set of any type: groups, sums, averages, rankings and order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.type_names import (
    CLUSTER,
    DEVICE,
    VM,
)
from orchestration.understand.combining import Condition, is_place, narrowed
from orchestration.understand.context import PLACE_TYPES, Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.things import is_a_set
from orchestration.understand.meanings import Name, Query, Test, Things
from orchestration.understand.relating import by_name, column_pointing_at
from orchestration.understand.words.amounts import UNIT_VARIES
from orchestration.understand.words.spans import Span

_LEADERS = 5

GRAMMAR.name(
    per="by|per|for each|in each|at each|on each|of each|(held|owned|supplied|provided) by each|"
    "(grouped|broken down|split) by",
    direction="[,] [in] ((descending|desc|(highest|largest|biggest|most|newest|latest) first|high to low) {order=-}|"
    "(ascending|asc|(lowest|smallest|oldest|earliest) first|low to high) {order=}) [order]",
)


@frame(
    "question",
    "[group|split|break down|summarise|summarize|[a] (breakdown|summary|distribution|split) of] {things} [,] "
    "(by|per|(grouped|broken down|split) by) {by:span} {+after}*",
    "how <be> {things} (distributed|spread|split) (across|by|between|among) {by:span}",
    "{by:span} wise (count|breakdown|breakup) of {things}",
    "<count> {things:set} [,|<be>] <per> {by:span} {+after}*",
    "how many {things} does each {by:span} (have|own|provide)",
    "[a] (count|breakdown) (per|by) {by:span} (of|for) {things}",
    "{things} (count|counts|breakdown|totals) {+after}* <per> {by:span} {+after}*",
    "(break ({things}|that|it) down|(split|group) (that|it)) by {by:span}",
    "[a] {by:span} (breakdown|distribution|split) (of|for) {things}",
    "[how many|count|break down] <per> {by:span} {+after}*",
)
def _group(
    context: Context, by: Span, things: Things | None = None, after: tuple[Condition, ...] = ()
) -> Iterator[Query]:
    implied = context.topic.those or (Things(DEVICE) if by.noun and by.noun not in PLACE_TYPES else None)
    form: dict[str, Any] = {"show": "group"}
    last = context.topic.last
    goes_on = things is None and not context.sentence.says("how many", "count")
    if goes_on and isinstance(last, Query) and last.form.get("show") in ("sum", "group"):
        # "And per site?" after a total breaks that total down.
        form |= {name: value for name, value in last.form.items() if name in ("fields", "average")}
    if (things := things or implied) and is_a_set(things):
        for each in narrowed(context, replace(things, plural=True), after):
            yield from (Query(each, form | {"group_by": field}) for field in _dimensions(context, each, by))


def _dimensions(context: Context, things: Things, word: Span) -> list[str]:
    fields = _of_kinds(context, things, word, "object", "objects", "choice", "boolean", "json")
    return fields + [name for name in _of_kinds(context, things, word, "text") if name.startswith("cf_")]


def _of_kinds(context: Context, things: Things, word: Span, *kinds: str) -> list[str]:
    specs = {
        name: spec_of(context.schema, context.type_of(things), name) for name in context.fields_named(things, word)
    }
    return [name for name, spec in specs.items() if spec and spec.kind in kinds and name not in UNIT_VARIES]


@frame("measured", "{things:set}", "{things:named}")
def _measured(context: Context, things: Things) -> Iterator[Things]:
    """What a total is taken over. That of a cluster is over its VMs."""
    if things.type == CLUSTER and things.named:
        yield Things(VM, (Test("cluster", things.named),))
    elif is_a_set(things) or things.plural:
        yield things


@frame(
    "question",
    "(total|sum of|combined|total amount of|add up|sum|(average|avg|mean) {average=true}) [number of|amount of] "
    "{field:span} [allocated|assigned] ((of|for|across|in|on|to|over) {things:measured}) [<per> {by:span}]",
    "(total|sum of|(average|avg|mean) {average=true}) {things:head} {field:span} {+after}* [<per> {by:span}]",
    "(average|avg|mean|on average [,] (how many|how much)) {average=true} [number of] {field:span} per {things:set}",
    "(how much|how many) {field:span} [in total] (<do> {things:measured} (have|use)|have {things:measured}|"
    "[<be>] [allocated|assigned] (to|in|across) {things:measured}) "
    "[total|in total|altogether|all together|combined|together|on average {average=true}]",
    "(how much|how many) {field:span} (is|are) (that|those) [in total|altogether]",
    "(total|(average|avg|mean) {average=true}) {field:span} [<per> {by:span}]",
)
def _sum(
    context: Context,
    field: Span,
    things: Things | None = None,
    after: tuple[Condition, ...] = (),
    by: Span | None = None,
    average: bool = False,
) -> Iterator[Query]:
    things = things or context.topic.those
    form: dict[str, Any] = {"average": True} if average else {}
    for each in narrowed(context, replace(things, plural=True), after) if things else ():
        for name in _of_kinds(context, each, field, "number"):
            if name in ("position", "vid", "mtu") and not average:
                continue
            if by is None:
                yield Query(each, form | {"show": "sum", "fields": [name]})
            for dimension in _dimensions(context, each, by) if by else ():
                yield Query(each, form | {"show": "group", "fields": [name], "group_by": dimension})


@frame("question", "(total|(average|avg|mean) {average=true}) {field:span} {+after}* [<per> {by:span}]")
@frame("question", "{field:span} <per> {by:span}")
def _sum_of_the_only_type(context: Context, field: Span, **rest: Any) -> Iterator[Query]:
    """`total commit with Lumen`: only circuits have a commit rate."""
    if field.fields and not (context.topic.those or field.noun):
        having = [Things(kind) for kind in context.schema.types if _of_kinds(context, Things(kind), field, "number")]
        yield from _sum(context, field, having[0], **rest) if len(having) == 1 else []


@frame("question", "(average|avg|mean) [number of] {things:set} per {by:span}")
def _average_count(context: Context, things: Things, by: Span) -> Iterator[Query]:
    for field in _of_kinds(context, things, by, "object"):
        among = _hosts(Things(DEVICE), things) if (things.type, field) == (VM, "device") else None
        # "Per switch" is not per device.
        yield Query(things, {"show": "sum", "average": True, "group_by": field}, among, doubtful=bool(by.roles))


@frame(
    "ranked",
    "[<which> [of]] [top] [{limit:integer}] {things} [<be>] (<have>|with|use|uses|holds|hosts|owns|is having) "
    "<extreme> [amount of|number of]",
)
@frame("ranked", "(top {order=-}|bottom {order=}|<extreme>) [{limit:integer}] {things} by [number of]")
@frame("ranked", "{limit:integer} <extreme> {things} by [number of]")
@frame("ranked", "[<which>] (of {things:those}|one|ones|) (<have>|with) <extreme> [amount of|number of]")
def _ranked(
    context: Context, order: str, things: Things | None = None, limit: int | None = None
) -> Iterator[tuple[Things, str, int]]:
    """The things to rank, `-` for the highest first, and how many to keep."""
    last = context.topic.last
    if things is None and isinstance(last, Query) and "limit" in last.form:  # the last ranking's field, not its winner
        things = last.things if "order" in last.form else None
    else:
        things = things or context.topic.those
    if things and is_a_set(things) and things.article != "a":
        lists_several = context.sentence.tokens[0].key in ("top", "bottom") or (
            things.plural and things.origin != "thread"
        )
        yield things, order, limit or (_LEADERS if lists_several else 1)


@frame("question", "{ranked} {field:span} [allocated|assigned] {+after}*")
def _rank_by_a_field(
    context: Context, ranked: tuple[Things, str, int], field: Span, after: tuple[Condition, ...] = ()
) -> Iterator[Query]:
    things, order, limit = ranked
    for each in narrowed(context, things, after):
        for name in _of_kinds(context, each, field, "number", "date", "datetime"):
            yield Query(each, {"order": [order + name], "limit": limit})


@frame("question", "<extreme> {field:span} (of|among|across|on|for) {things:set}")
@frame("question", "[<which>] [{limit:integer}] (tallest {order=-}|shortest {order=}) {things:set} {name=u_height}")
@frame("question", "[<which>] [{limit:integer}] (fastest {order=-}|slowest {order=}) {things:set} {name=commit_rate}")
@frame("question", "<which> {things} is (tallest {order=-}|shortest {order=}) {name=u_height}")
@frame("question", "<which> {things} is (fastest {order=-}|slowest {order=}) {name=commit_rate}")
def _extreme(
    context: Context, order: str, things: Things, field: Span | None = None, name: str = "", limit: int = 1
) -> Iterator[Query]:
    names = _of_kinds(context, things, field, "number", "date", "datetime") if field else [name]
    for each in names if is_a_set(things) else ():
        if paths_of(context.type_of(things), each):
            yield Query(things, {"order": [order + each], "limit": limit})


@frame("question", "{ranked} {counted:things} [count] [(in|on) (it|them)] [[,] and how many]")
def _rank_by_a_count(context: Context, ranked: tuple[Things, str, int], counted: Things) -> Iterator[Query]:
    """`which site has the most devices` groups the devices."""
    groups, order, limit = ranked
    column = column_pointing_at(context.schema, counted.type, groups.type)
    if not column or not is_a_set(counted) or counted.article or groups.type == counted.type:
        return
    if groups.type in ("dcim.region", "dcim.sitegroup", "dcim.location"):
        return  # each would be ranked without what lies in its children
    if (counted.type, groups.type) == (VM, DEVICE):
        groups = _hosts(groups, counted)
    # In "which rack has the fewest devices in Lisbon", racks elsewhere take no part.
    for place in filter(is_place, counted.tests):
        names = [value for value in place.values if isinstance(value, Name)]
        groups = next(iter(narrowed(context, groups, [by_name(context, names, "or", PLACE_TYPES)])), groups)
    form = {"show": "group", "group_by": column, "limit": limit} | ({} if order else {"fewest": True})
    yield Query(replace(counted, plural=True), form, groups if groups.tests or groups.named else None)


def _hosts(devices: Things, guests: Things) -> Things:
    """Only the devices that could run these VMs take part in a ranking or an average."""
    in_their_cluster = [test for test in guests.tests if test.field == "cluster"]
    return devices.also(*(in_their_cluster or [Test("cluster", op="empty", negate=True)]))


@frame("question", "(most {order=-}|least {order=}) (common|used|popular) {by:span} [(of|among|for) {things:set}]")
@frame(
    "question",
    "<which> {by:span} (do we have most [{things}] (of|from|with)|is most common) {order=-} [[,] and how many]",
)
def _commonest(context: Context, order: str, by: Span, things: Things | None = None) -> Iterator[Query]:
    those = context.topic.those
    things = things or (those if those and _dimensions(context, those, by) else Things(DEVICE))
    for field in _dimensions(context, things, by) if by.noun not in PLACE_TYPES else ():
        yield Query(things, {"show": "group", "group_by": field, "limit": 1} | ({} if order else {"fewest": True}))


@frame("question", "[<which>] {things} [,] (sorted|ordered|sort|order) by {field:span} [<direction>]")
@frame("question", "(sort|order) [{things}] by {field:span} [<direction>]", "{things} by {field:span} <direction>")
def _sorted(context: Context, field: Span, things: Things | None = None, order: str = "") -> Iterator[Query]:
    if (things := things or context.topic.those) and is_a_set(things):
        names = [name for name in context.fields_named(things, field) if name not in UNIT_VARIES]
        yield from (Query(things, {"order": [order + name]}) for name in names)
