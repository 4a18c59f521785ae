"""A short follow-up is about the thread's subject, unless it says otherwise."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from orchestration.objects.relations import PLACES, link_field
from orchestration.objects.type_names import DEVICE, LOCATION, RACK, SITE
from orchestration.understand.combining import Condition, Tests, narrowed, negated
from orchestration.understand.context import PLACE_TYPES, SCOPE_TYPES, Context
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Run, Test, Things, parts
from orchestration.understand.relating import INSIDE, belonging_to, by_name, holding

_LONGEST_FOLLOW_UP = 9  # tokens
_LONGEST_CLIPPED = 4  # "which sites?", "any offline firewalls?"
_AFRESH = re.compile(r"\b(we|our|netbox|total)\b", re.IGNORECASE)
_WIDER_THAN = {SITE: ("region", "site_group"), LOCATION: ("region", "site"), RACK: ("region", "site", "location")}

Form = Mapping[str, Any]


def in_thread(context: Context, reading: Query | Run) -> list[Query | Run]:
    """The readings that remain once the thread is taken into account; none if it cannot tell what the thread adds."""
    if isinstance(reading, Run):
        if len(reading.subjects) != 1 or any(test.inherited for test in reading.subjects[0].tests):
            return [reading]
        return [replace(reading, subjects=(each,)) for each in _inheriting(context, reading.subjects[0], {})]
    if reading.among and reading.form.get("show") in ("share", "all"):
        wholes = [reading.among] if has_own_scope(reading.things) else _inheriting(context, reading.among, {})
        return [replace(reading, among=each) for each in wholes]
    if reading.among and has_own_scope(reading.among):
        return [reading]
    return [replace(reading, things=each) for each in _inheriting(context, reading.things, reading.form)]


def _inheriting(context: Context, things: Things, form: Form) -> list[Things]:
    topic, sentence = context.topic, context.sentence
    lists_the_affected = isinstance(topic.last, Run) and topic.last.report == "impact"
    if (
        lists_the_affected
        and len(sentence.tokens) <= _LONGEST_CLIPPED
        and things.origin == "noun"
        and not has_own_scope(things)
    ):
        return []  # that report has a follow-up for it
    if things.origin in ("thread", "name", "fact") or has_own_scope(things) or not (topic.last or topic.it):
        return [things]
    asked_of = topic.last.subjects[0] if isinstance(topic.last, Run) and topic.last.subjects else None
    scoped = within_scope(context, things, topic.those or asked_of, form)
    # "All firewalls", "do we own" or a whole sentence may start afresh.
    ranks_groups = "limit" in form and "group_by" in form  # and so may "which site has the most VMs?"
    if (
        ranks_groups
        or _asks_for_stock(things)
        or things.article == "all"
        or _AFRESH.search(sentence.text)
        or len(sentence.tokens) > _LONGEST_FOLLOW_UP
    ):
        return [*scoped, things, *_their_parts(context, things)]
    is_clipped = len(sentence.tokens) <= _LONGEST_CLIPPED and sentence.says("which", "what", "any", "how many")
    is_definite = len(sentence.tokens) <= _LONGEST_CLIPPED and "the" in sentence.text.lower().split()
    of_those = _of_those(context, things) if (is_clipped or is_definite) and form.get("group_by") is None else []
    if of_those and sentence.says("which", "what") and not things.tests:
        return of_those
    # "Which devices?" after a report is about what that report found, which no filter can say.
    is_about_the_answer = isinstance(topic.last, Run) or (topic.those is None and not sentence.says("how many"))
    if is_clipped and scoped == [things] and is_about_the_answer and not of_those:
        return []
    return [*(of_those or _their_parts(context, things)), *scoped]


def _asks_for_stock(things: Things) -> bool:
    """A spare is of use wherever it is kept."""
    return any(test.field == "status" and test.values == ("inventory",) and not test.negate for test in things.tests)


def _of_those(context: Context, things: Things) -> list[Things]:
    """After a list of firewalls, "which racks?" and "how many interfaces?" may be about those."""
    those = context.topic.those
    if those is None or (not those.named and all(map(is_scope, those.tests))):
        return []
    if those.type == things.type:
        is_another_kind = {test.field for test in things.tests} & {test.field for test in those.tests}
        return [those.also(*things.tests)] if things.tests and not is_another_kind else []
    link = belonging_to if _is_their_part(context, things, those) else holding
    return narrowed(context, things, [link(context, those)])


def _their_parts(context: Context, things: Things) -> list[Things]:
    """After a list of firewalls, any question about interfaces may be about theirs, if they have some."""
    those = context.topic.those
    if those is None or those.type == things.type or not _is_their_part(context, things, those):
        return []
    found = _of_those(context, things)
    return [replace(each, tests=(*each.tests[:-1], replace(each.tests[-1], checked=True))) for each in found]


def _is_their_part(context: Context, things: Things, those: Things) -> bool:
    object_type = context.type_of(things)
    return link_field(context.schema, object_type, those.type) in object_type.fields or things.type in INSIDE


def in_place_of_a_test(context: Context, before: Things, after: Things) -> list[Things]:
    """ "How many are Cisco?" may narrow the last count, or take the place of one of its conditions."""
    new = [test for test in after.tests if test not in before.tests]
    replaced = [old for old in before.tests if _slot(old) in map(_slot, new)]
    was_a_count = isinstance(context.topic.last, Query) and context.topic.last.form.get("show") == "count"
    if not replaced and was_a_count and before.tests[1:] and not is_scope(before.tests[-1]):
        replaced = [before.tests[-1]]
    kept = [test for test in after.tests if test not in replaced or after.tests.count(test) > 1]
    return [replace(after, tests=tuple(kept))] if len(kept) < len(after.tests) else []


def _slot(test: Test) -> str:
    return "place" if test.field in PLACES else test.field


def within_scope(context: Context, things: Things, source: Things | None, form: Form) -> list[Things]:
    """`things` where the thread is: at the last question's site, or on the device under discussion."""
    found = [things]
    for scope in _scopes(context, source, form):
        names = [value for value in scope.values if isinstance(value, Name)]
        if not names:  # addresses in a block
            inside = replace(scope, field=INSIDE.get(things.type, ""), inherited=True)
            found = [each.also(inside) for each in found] if inside.field else found
            continue
        condition, kind = _marked(by_name(context, names, "or")), names[0].types[0]
        inside_it = [
            new
            for each in found
            for new in narrowed(context, each, [negated(condition) if scope.negate else condition])
        ]
        if inside_it:
            # "Devices by site" at one site would be no grouping.
            is_the_grouping = form.get("group_by") in (inside_it[0].tests[-1].field, *_WIDER_THAN.get(kind, ()))
            found = found if is_the_grouping else inside_it
        elif things.type not in (kind, DEVICE, *PLACE_TYPES):
            return []  # "circuits?" after a device is surely about that device, but no filter says so
    return found


def _scopes(context: Context, source: Things | None, form: Form) -> list[Test]:
    topic = context.topic
    if scopes := [test for test in source.tests if is_scope(test)] if source else []:
        return scopes
    ranks_again = "limit" in form and isinstance(topic.last, Query) and "limit" in topic.last.form
    if topic.it is None or ranks_again:  # the last ranking's winner is not where the next one is held
        return []
    return [Test("", (topic.it.of_type(kind),)) for kind in topic.it.types if kind in SCOPE_TYPES][:1]


def _marked(condition: Condition) -> Condition:
    def inherited(things: Things) -> list[Tests]:
        return [
            tuple(replace(test, inherited=True) for test in tests) for tests in condition(replace(things, word=None))
        ]

    return inherited


def is_scope(test: Test) -> bool:
    if test.field in INSIDE.values() or test.field == "within_include":
        return True
    return test.field != "id" and any(isinstance(v, Name) and v.types[0] in SCOPE_TYPES for v in test.values)


def has_own_scope(things: Things) -> bool:
    recalls = any(link.things.origin == "thread" for link in parts(things, Linked))
    names_one = any(set(name.types) & set(SCOPE_TYPES) for name in parts(things, Name))
    is_nowhere = any(test.op == "empty" and test.field in ("site", "scope") for test in things.tests)
    return recalls or names_one or is_nowhere or any(test == ANYWHERE or is_scope(test) for test in parts(things, Test))
