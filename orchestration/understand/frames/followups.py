"""The last question again with one thing changed: "and in Porto?", "same for sw02", "only the offline ones".

Such words are certain only where they fill a slot that the last question had, or plainly narrow it.
"""

from collections.abc import Iterator
from dataclasses import replace

from orchestration.objects.attributes import paths_of
from orchestration.objects.relations import PLACES
from orchestration.objects.type_names import DEVICE
from orchestration.reports.catalog import REPORTS
from orchestration.understand.combining import Condition, Tests, excludes, narrowed, negated
from orchestration.understand.context import PLACE_TYPES, Context
from orchestration.understand.frames.facts import is_a_figure
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.names import surroundings
from orchestration.understand.frames.reports import subjects_for
from orchestration.understand.frames.things import is_a_set, is_only_a_kind
from orchestration.understand.inheriting import has_own_scope, is_scope, within_scope
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Run, Test, Things
from orchestration.understand.relating import holding
from orchestration.understand.words.spans import Span

_KINDS = ("role", "type", "device_type", "manufacturer", "platform")
_WIDE_PLACES = frozenset({"site", "region", "site_group"})
_RIVALS = (PLACES | {"cluster", "device"}, {"manufacturer", "device_type"})  # a new one of these replaces any other


def _asked_of(last: Query | Run | None) -> Things | None:
    """What the last question was about."""
    if isinstance(last, Query):
        return last.among if last.form.get("show") in ("share", "all") else last.things
    return last.subjects[0] if last and len(last.subjects) == 1 else None


def _again(context: Context, last: Query | Run, things: Things) -> Iterator[Query | Run]:
    """The last question, asked of other things."""
    if isinstance(last, Run):
        if (subjects := subjects_for(context, REPORTS[last.report], (things,))) and len(last.subjects) < 2:
            yield replace(last, subjects=subjects)
        return
    form, object_type = dict(last.form), context.type_of(things)
    used = [*form.get("fields", ()), *(key.lstrip("-") for key in form.get("order", ())), form.get("group_by")]
    if not all(paths_of(object_type, name) for name in used if name):
        return
    if form.get("show") in ("share", "all"):
        yield from [replace(last, among=things)] if things.type == last.things.type else []
    elif form.get("show", "list") in ("one", "list"):
        form.pop("show", None)
        shown = {"show": "one"} if things.named and not things.plural else {}
        yield replace(last, things=things, form=form | shown)
    elif not things.named:
        yield replace(last, things=things)


@frame("follow_up", "<and_now> [for|of|on|in|at] {things:named} [instead|then]", "[for|of|on] {things:named} instead")
@frame("follow_up", "(for|of|on|in|at) {things:named}", "<correction> {things:named}")
@frame("follow_up", "<only> (for|on|in|at) {things:named} {narrows=true}")
def _of_another(context: Context, things: Things, narrows: bool = False) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    takes_any = isinstance(last, Run) and REPORTS[last.report].phrasing.follows_the_thread
    was_named = before and (before.named or [test.field for test in before.tests] == ["id"])
    if isinstance(last, Run) and "check" in last.args and before and not was_named and things.type in PLACE_TYPES:
        return  # after "single-homed servers", a place says where those servers are
    if last and (takes_any or (was_named and not narrows)):
        # "And Porto?" after a question about sw01 hardly asks for Porto's own serial or status.
        is_another_kind = before is not None and before.type != things.type
        if is_another_kind and things.type in PLACE_TYPES and _namesakes_in(context, things.named[0]):
            return
        # After a question about two devices, the new one may stand in for either.
        if isinstance(last, Run) and "peer" in last.args and things.type == DEVICE:
            yield replace(last, args={**last.args, "peer": things.named[0]}, doubtful=True)
        else:
            yield from _again(context, replace(last, doubtful=is_another_kind), things)


@frame("follow_up", "((<and_now>|<correction>) [one] [in|at|for]|[one] (in|at|for)) {place:name}")
def _of_a_namesake(context: Context, place: Name) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    if last and before and (there := _namesakes_in(context, place)):
        yield from _again(context, last, replace(before, named=(there,)))


def _namesakes_in(context: Context, place: Name) -> Name | None:
    before = _asked_of(context.topic.last)
    return _namesake(context, before.named[0], place) if before and before.named and not before.plural else None


def _namesake(context: Context, name: Name, place: Name) -> Name | None:
    old, refs = name.found[0].ref, {entry.ref for entry in place.found}
    there = [
        entry for entry in context.turn.directory.exact(old.label, [old.type]) if refs & surroundings(context, entry)
    ]
    return Name(old.label, tuple(there)) if there else None


@frame("follow_up", "<and_now> [for] {fragment} [then]")
@frame("follow_up", "([<and_now>] [for] {fragment} instead|<correction> {fragment}) {replaces=true}")
def _with_other_conditions(context: Context, fragment: Condition, replaces: bool = False) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    if last and before and not before.named:
        for tests in fragment(before):
            yield from _with_tests(context, last, before, tests, replaces=replaces)


@frame("follow_up", "{fragment}")
def _with_a_lone_condition(context: Context, fragment: Condition) -> Iterator[Query | Run]:
    """A lone name may just as well ask for its card, unless it is a kind or takes the place of another."""
    before, sentence = _asked_of(context.topic.last), context.sentence
    whole = [span for span in sentence.starting_at[0] if span.end == len(sentence.tokens)]
    if before and not any(span.roles or span.noun for span in whole) and not sentence.says("not", "without"):
        fields = {test.field for tests in fragment(before) for test in tests}
        if not any(span.names for span in whole) or fields & {*_KINDS, "tag", *(test.field for test in before.tests)}:
            yield from _with_other_conditions(context, fragment)


@frame("follow_up", "[<and_now>] how many {fragment}")
def _counted_elsewhere(context: Context, fragment: Condition) -> Iterator[Query | Run]:
    ends_in_a_noun = any(span.noun or span.roles for span in context.sentence.ending_at(len(context.sentence.tokens)))
    adds_up = context.sentence.says("total", "altogether", "all")  # perhaps just what the thread has counted
    if (those := context.topic.those) and not those.named and not ends_in_a_noun:
        for tests in fragment(those):
            for reading in _with_tests(context, Query(those, {"show": "count"}), those, tests):
                yield replace(reading, doubtful=reading.doubtful or adds_up)


def _with_tests(
    context: Context, last: Query | Run, before: Things, tests: Tests, *, replaces: bool = False
) -> Iterator[Query | Run]:
    if isinstance(last, Query) and last.form.get("show") in ("share", "all"):
        # "And offline?" after "what share are active?" changes what is asked, and not of which devices.
        if {test.field for test in tests} == {test.field for test in last.things.tests}:
            yield replace(last, things=Things(last.things.type, tests))
            return
        if not all(map(is_scope, tests)) and {test.field for test in tests} - {test.field for test in before.tests}:
            yield replace(last, things=Things(last.things.type, tests), doubtful=True)
    for kept, is_in_doubt in _making_room(context, before.tests, tests, replaces):
        yield from _again(context, replace(last, doubtful=is_in_doubt), replace(before, tests=(*kept, *tests)))


def _making_room(context: Context, old: Tests, new: Tests, replaces: bool) -> Iterator[tuple[Tests, bool]]:
    """Each choice of the old tests that stay, and whether it is only a guess."""
    if ANYWHERE in new:
        yield tuple(test for test in old if not is_scope(test)), False
        return
    fields = {test.field for test in new}
    rivals = fields.union(*(group for group in _RIVALS if fields & group))
    replaced = [test for test in old if test.field in rivals and (test.field != "id" or _is_a_link(test))]
    kept = tuple(test for test in old if test not in replaced)
    if replaced:
        is_like_for_like = all(any(_fills_the_same_slot(one, other) for other in new) for one in replaced)
        if len(new) == 1 and (moved := _moved(context, replaced, new[0])):
            yield (*kept, moved), True
        yield kept, not is_like_for_like or (len(replaced) > len(new))
        if not is_like_for_like:
            yield old, True
        return
    # The new condition may be added, or may stand in for an old one. Only the noun and the place surely stay.
    adds_a_place = fields <= PLACES
    optional = [test for test in old if test.field not in (*PLACES, "role")]
    if adds_a_place:  # but a block, a VLAN group or a tenant is often at one site only
        optional = [test for test in old if is_scope(test)]
    elif is_scope(new[0]):
        optional = [test for test in old if test.field != "role"]
    yield old, replaces
    for test in optional:
        yield tuple(other for other in old if other is not test), False


def _is_a_link(test: Test) -> bool:
    return any(isinstance(value, Linked) for value in test.values)


def _fills_the_same_slot(old: Test, new: Test) -> bool:
    is_the_same_field = old.field == new.field or (old.field in _WIDE_PLACES and new.field in PLACES)
    is_the_same_way = old.negate == new.negate and old.op[0] == new.op[0]
    return is_the_same_field and is_the_same_way


def _moved(context: Context, replaced: list[Test], new: Test) -> Test | None:
    """ "Same for Porto" after rack A01 in Lisbon may mean the A01 there."""
    match replaced, new.values:
        case [Test(values=(Name() as name,)) as old], (Name() as place,) if old.field != new.field and place.found:
            return replace(old, values=(there,)) if (there := _namesake(context, name, place)) else None
    return None


@frame("follow_up", "<and_now> [with no|without|missing|no] {field:span}", "[<and_now>] <extreme>")
def _of_another_field(context: Context, field: Span | None = None, order: str = "") -> Iterator[Query]:
    """ "And vCPUs?" after a total of memory, "and platform?" after those without a serial, "and the fewest?"."""
    if not isinstance(last := context.topic.last, Query):
        return
    form, things = dict(last.form), last.things
    if field is None:
        if form.get("show") == "group" and "limit" in form:
            yield replace(last, form=form | {"fewest": not order})
        elif "order" in form:
            yield replace(last, form=form | {"order": [order + form["order"][0].lstrip("-")]})
        return
    lacking = [test for test in things.tests if test.op == "empty"]
    for name in context.fields_named(things, field) if not things.named else ():
        if len(lacking) == 1:
            tests = tuple(replace(test, field=name) if test in lacking else test for test in things.tests)
            yield replace(last, things=replace(things, tests=tests), doubtful=True)
        elif is_a_figure(last) and not field.noun and not context.sentence.says("no", "without", "missing"):
            sign = "-" if form.get("order", [""])[0].startswith("-") else ""
            yield replace(last, form=form | ({"order": [sign + name]} if "order" in form else {"fields": [name]}))


@frame("follow_up", "[ok|and|now|but] [<ask>] (<only> {exception}|{exception} only)")
def _narrowed(context: Context, exception: Condition) -> Iterator[Query | Run]:
    last, before, those = context.topic.last, _asked_of(context.topic.last), context.topic.those
    if not (last and before and not before.named and (those or isinstance(last, Run))):
        last, before = (Query(those), those) if those else (None, None)
    if last is None or before is None or (isinstance(last, Run) and REPORTS[last.report].phrasing.follows_the_thread):
        return
    # The offline ones among the top three are not the top three of the offline ones.
    is_ranked = "limit" in (last.form if isinstance(last, Query) else last.args)
    for tests in exception(before):
        kept = tuple(old for old in before.tests if not any(excludes(before.type, old, new) for new in tests))
        doubted = replace(last, doubtful=is_ranked and not all(map(is_scope, tests)))
        yield from _again(context, doubted, replace(before, tests=(*kept, *tests)))


@frame("follow_up", "[ok|and|now|but] (<leave_out>|remove|without|not) {exception} [too|as well]")
@frame("follow_up", "leave {exception} out")
def _without(context: Context, exception: Condition) -> Iterator[Query | Run]:
    if context.sentence.says("ones", "one") or not context.sentence.says("remove"):  # else it is an order
        yield from _narrowed(context, negated(exception))


@frame("follow_up", "[ok|and|now|but] (without|with no) {having}")
def _lacking(context: Context, having: Condition) -> Iterator[Query | Run]:
    yield from _narrowed(context, negated(having))


@frame("follow_up", "<and_now> {things} [[,] {only:exception} only] [instead|then]")
def _of_other_things(context: Context, things: Things, only: Condition | None = None) -> Iterator[Query | Run]:
    """ "And racks?" after "how many devices in Lisbon" keeps the place and the counting."""
    last, before = context.topic.last, _asked_of(context.topic.last)
    is_a_new_noun = is_a_set(things) and things.origin != "thread" and (things.plural or things.tests)
    for each in (
        narrowed(context, things, [only] if only else []) if is_a_new_noun and not is_only_a_kind(things) else ()
    ):
        if last is None or before is None or before.named:
            yield Query(each)
        elif links := [test for test in before.tests if _is_a_link(test)]:
            yield from _in_place_of_a_link(context, replace(last, doubtful=True), before, links[-1], each)
        elif each.type == before.type and each.tests and each.article != "all":
            # "And the hypervisors" after "leave out the PDUs" may leave those out too.
            last = replace(last, doubtful=any(test.negate for test in before.tests))
            in_the_same_place = replace(before, tests=tuple(filter(is_scope, before.tests)))
            for start in (before, in_the_same_place):
                for reading in _with_tests(context, last, start, each.tests):
                    yield replace(reading, doubtful=reading.doubtful or last.doubtful)
        else:
            yield from _in_the_same_way(context, last, before, each)


def _in_place_of_a_link(
    context: Context, last: Query | Run, before: Things, link: Test, things: Things
) -> Iterator[Query | Run]:
    """ "And PDUs?" after "sites with firewalls" may ask for the sites with PDUs, or for the PDUs."""
    others = replace(before, tests=tuple(test for test in before.tests if test is not link))
    held = holding(context, things)
    for each in narrowed(context, others, [negated(held) if link.negate else held]):
        yield from _again(context, last, each)
    yield from _in_the_same_way(context, last, before, things)


def _in_the_same_way(context: Context, last: Query | Run, before: Things, things: Things) -> Iterator[Query | Run]:
    form = last.form if isinstance(last, Query) else {}
    is_placed = has_own_scope(things) or things.article == "all"
    # "And VMs?" after "offline devices" may or may not mean the offline ones.
    own = {test.field for test in things.tests}
    others = [test for test in before.tests if not is_scope(test) and test.field not in ("role", *own)]
    carried = [test for test in others if test.field not in (*_KINDS, "id") and _has(context, things, test.field)]
    last = replace(last, doubtful=last.doubtful or len(carried) < len(others))
    if isinstance(last, Query) and form.get("show", "list") == "list" and "order" not in form:
        last = replace(last, form={})  # its columns were those of another type
    for each in [things] if is_placed else within_scope(context, things, before, form):
        for reading in [each.also(*carried), each] if carried else [each]:
            yield from _again(context, last, reading.also(ANYWHERE))


def _has(context: Context, things: Things, field: str) -> bool:
    return bool(paths_of(context.type_of(things), "tags" if field == "tag" else field))
