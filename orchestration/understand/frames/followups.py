"""The last question again with one thing changed: "and in Porto?", "same for sw02", "only the offline ones"."""

from collections.abc import Iterator
from dataclasses import replace

from orchestration.objects.attributes import paths_of
from orchestration.objects.relations import PLACES
from orchestration.reports.catalog import REPORTS
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.context import Context
from orchestration.understand.frames.facts import is_a_figure
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.names import surroundings
from orchestration.understand.frames.reports import subjects_for
from orchestration.understand.frames.things import is_a_set, is_only_a_kind
from orchestration.understand.inheriting import has_own_scope, is_scope, within_scope
from orchestration.understand.meanings import ANYWHERE, Name, Query, Run, Test, Things
from orchestration.understand.relating import Condition, Tests, narrowed, negated
from orchestration.understand.words.spans import Span

_KINDS = ("role", "type", "device_type", "manufacturer", "platform")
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
        yield Query(things, form | ({"show": "one"} if things.named and not things.plural else {}))
    elif not things.named:
        yield replace(last, things=things)


@frame("follow_up", "<and_now> [for|of|on|in|at] {things:named} [instead|then]", "[for|of|on] {things:named} instead")
@frame("follow_up", "(for|of|on|in|at) {things:named}", "(no ,|i (mean|meant)) {things:named}")
@frame("follow_up", "<only> (for|on|in|at) {things:named} {narrows=true}")
def _of_another(context: Context, things: Things, narrows: bool = False) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    takes_any = isinstance(last, Run) and REPORTS[last.report].phrasing.follows_the_thread
    was_named = before and (before.named or [test.field for test in before.tests] == ["id"])
    if last and (takes_any or (was_named and not narrows)):
        # "And in Porto?" after a question about sw01 does not ask for Porto's own serial or status.
        is_a_place = any(token.key in ("in", "at") for token in context.sentence.tokens[:3])
        is_a_misfit = before is not None and before.type != things.type and (is_a_place or before.type in PORT_TYPES)
        if isinstance(last, Run) or not is_a_misfit:
            yield from _again(context, last, things)


@frame("follow_up", "[<and_now>] [one] (in|at) {place:name}")
def _of_a_namesake(context: Context, place: Name) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    if last and before and before.named and not before.plural:
        [old], refs = before.named[0].found, {entry.ref for entry in place.found}
        namesakes = context.turn.directory.exact(old.ref.label, [old.type])
        if there := tuple(entry for entry in namesakes if refs & surroundings(context, entry)):
            yield from _again(context, last, replace(before, named=(Name(old.ref.label, there),)))


@frame("follow_up", "(<and_now> [for]|no ,|i (mean|meant)) {fragment} [instead|then]", "{fragment} instead")
def _with_other_conditions(context: Context, fragment: Condition) -> Iterator[Query | Run]:
    last, before = context.topic.last, _asked_of(context.topic.last)
    if last and before and not before.named:
        for tests in fragment(before):
            yield from _with_tests(context, last, before, tests)


@frame("follow_up", "<and_now> {field:span}", "[<and_now>] <extreme>")
def _of_another_figure(context: Context, field: Span | None = None, order: str = "") -> Iterator[Query]:
    """ "And vCPUs?" after a total of memory; "and the fewest?" after a ranking."""
    if not isinstance(last := context.topic.last, Query):
        return
    form = dict(last.form)
    if field is None and form.get("show") == "group" and "limit" in form:
        yield replace(last, form=form | {"fewest": not order})
    elif field is None and "order" in form:
        yield replace(last, form=form | {"order": [order + form["order"][0].lstrip("-")]})
    for name in context.fields_named(last.things, field) if field and not field.noun and is_a_figure(last) else ():
        sign = "-" if form.get("order", [""])[0].startswith("-") else ""
        yield replace(last, form=form | ({"order": [sign + name]} if "order" in form else {"fields": [name]}))


@frame("follow_up", "[<and_now>] how many {fragment}")
def _counted_elsewhere(context: Context, fragment: Condition) -> Iterator[Query | Run]:
    ends_in_a_noun = any(span.noun or span.roles for span in context.sentence.ending_at(len(context.sentence.tokens)))
    if (those := context.topic.those) and not those.named and not ends_in_a_noun:
        for tests in fragment(those):
            yield from _with_tests(context, Query(those, {"show": "count"}), those, tests)


def _with_tests(context: Context, last: Query | Run, before: Things, tests: Tests) -> Iterator[Query | Run]:
    if isinstance(last, Query) and last.form.get("show") in ("share", "all"):
        # "And offline?" after "what share are active?" changes what is asked, and not of which devices.
        fields = {test.field for test in tests}
        if fields & {test.field for test in last.things.tests} or not (
            fields & set(_KINDS) or any(map(is_scope, tests))
        ):
            yield replace(last, things=Things(last.things.type, tests))
            return
    for kept in _making_room(before.tests, tests):
        yield from _again(context, last, replace(before, tests=(*kept, *tests)))


@frame("follow_up", "{fragment}")
def _with_a_lone_condition(context: Context, fragment: Condition) -> Iterator[Query | Run]:
    """A lone name may just as well ask for its card, unless it is a kind or takes the place of another."""
    before, sentence = _asked_of(context.topic.last), context.sentence
    whole = next((span for span in sentence.starting_at[0] if span.end == len(sentence.tokens) and span.names), None)
    if before and not any(
        span.roles or span.noun for span in sentence.ending_at(len(sentence.tokens)) if not span.start
    ):
        fields = {test.field for tests in fragment(before) for test in tests}
        if not whole or fields & {*_KINDS, "tag", *(test.field for test in before.tests)}:
            yield from _with_other_conditions(context, fragment)


def _making_room(old: Tests, new: Tests) -> Iterator[Tests]:
    """The old tests that stay. A tenant after a site may replace it or narrow it, which gives two readings."""
    if ANYWHERE in new:
        yield tuple(test for test in old if not is_scope(test))
        return
    if all(test.negate for test in new) and not {test.field for test in new} & {test.field for test in old}:
        yield old
        return
    replaced = {test.field for test in new}
    for rivals in _RIVALS:
        replaced |= rivals if replaced & rivals else set()
    kept = tuple(test for test in old if test.field not in replaced or test.field == "id")
    yield kept
    if any(test.op == "empty" for test in new):  # "and with no rack?" may replace "with no serial"
        yield tuple(test for test in kept if test.op != "empty")
    if any(one.field == other.field and {one.op[0], other.op[0]} == {"g", "l"} for one in old for other in new):
        yield old  # the other end of a range
    if any(map(is_scope, new)) and kept == old and any(map(is_scope, kept)):
        yield tuple(test for test in kept if not is_scope(test))


@frame("follow_up", "[ok|and|now|but] [<ask>] (<only> {exception}|{exception} only)")
def _narrowed(context: Context, exception: Condition) -> Iterator[Query | Run]:
    last, before, those = context.topic.last, _asked_of(context.topic.last), context.topic.those
    if not (last and before and not before.named and (those or isinstance(last, Run))):
        last, before = (Query(those), those) if those else (None, None)
    if last is None or before is None or (isinstance(last, Run) and REPORTS[last.report].phrasing.follows_the_thread):
        return
    for tests in exception(before):
        kept = tuple(old for old in before.tests if not any(_supersedes(new, old) for new in tests))
        yield from _again(context, last, replace(before, tests=(*kept, *tests)))


def _supersedes(new: Test, old: Test) -> bool:
    """ "Only in Porto" after a list at Lisbon means Porto, and not what is at both."""
    return new.field == old.field and new.field in PLACES and not (new.negate or old.negate)


@frame("follow_up", "[ok|and|now|but] (<leave_out>|remove|without|not) {exception} [too|as well]")
@frame("follow_up", "leave {exception} out")
def _without(context: Context, exception: Condition) -> Iterator[Query | Run]:
    says_ones = any(token.key in ("ones", "one") for token in context.sentence.tokens)
    if says_ones or not any(token.key == "remove" for token in context.sentence.tokens):  # else it is an order
        yield from _narrowed(context, negated(exception))


@frame("follow_up", "<and_now> {things} [[,] {only:exception} only] [instead|then]")
def _of_other_things(context: Context, things: Things, only: Condition | None = None) -> Iterator[Query | Run]:
    """ "And racks?" after "how many devices in Lisbon" keeps the place and the counting."""
    last, before = context.topic.last, _asked_of(context.topic.last)
    if (
        not is_a_set(things)
        or is_only_a_kind(things)
        or things.origin == "thread"
        or not (things.plural or things.tests)
    ):
        return
    for each in narrowed(context, things, [only] if only else []):
        if last is None or before is None or before.named:
            yield Query(each)
        elif each.type == before.type and each.tests and each.article != "all":
            yield from _with_tests(context, last, before, each.tests)
            # With its noun said again, it may also keep nothing but the place.
            in_the_same_place = replace(before, tests=tuple(filter(is_scope, before.tests)))
            yield from _with_tests(context, last, in_the_same_place, each.tests)
        else:
            yield from _in_the_same_way(context, last, before, each)


def _in_the_same_way(context: Context, last: Query | Run, before: Things, things: Things) -> Iterator[Query | Run]:
    scoped = (
        [things]
        if has_own_scope(things) or things.article == "all"
        else within_scope(context, things, before, last.form if isinstance(last, Query) else {})
    )
    # "And VMs?" after "offline devices" may or may not mean the offline ones.
    own = {test.field for test in things.tests}
    others = [test for test in before.tests if not is_scope(test) and test.field not in (*_KINDS, *own, "id")]
    applies = others and all(paths_of(context.type_of(things), "tags" if t.field == "tag" else t.field) for t in others)
    if isinstance(last, Query) and last.form.get("show", "list") == "list" and "order" not in last.form:
        last = Query(last.things)  # its columns were those of another type
    for each in scoped:
        for reading in [each.also(*others), each] if applies else [each]:
            yield from _again(context, last, reading.also(ANYWHERE))
