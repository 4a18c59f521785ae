"""A short follow-up is about the thread's subject, unless it says otherwise."""

from dataclasses import replace

from orchestration.objects.relations import PLACES, link_field
from orchestration.objects.type_names import DEVICE, VM
from orchestration.understand.context import PLACE_TYPES, SCOPE_TYPES, Context
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Run, Test, Things, parts
from orchestration.understand.relating import INSIDE, Condition, belonging_to, by_name, narrowed, negated

_LONGEST_FOLLOW_UP = 9  # tokens


def in_thread(context: Context, reading: Query | Run) -> list[Query | Run]:
    """The readings that remain once the thread is taken into account; none if its subject does not fit."""
    if isinstance(reading, Run):
        if len(reading.subjects) != 1:
            return [reading]
        return [replace(reading, subjects=(each,)) for each in _inheriting(context, reading.subjects[0], None)]
    if reading.form.get("show") in ("share", "all") and reading.among:
        is_placed = has_own_scope(reading.things)
        return [
            replace(reading, among=each)
            for each in ([reading.among] if is_placed else _inheriting(context, reading.among, None))
        ]
    if reading.among and has_own_scope(reading.among):
        return [reading]
    return [
        replace(reading, things=each) for each in _inheriting(context, reading.things, reading.form.get("group_by"))
    ]


def _inheriting(context: Context, things: Things, group_by: str | None) -> list[Things]:
    topic = context.topic
    if things.origin in ("thread", "name", "fact") or has_own_scope(things):
        return [things]
    source = topic.those or (topic.last.subjects[0] if isinstance(topic.last, Run) and topic.last.subjects else None)
    readings = within_scope(context, things, source, group_by)
    # "All firewalls", or a whole sentence, may start afresh.
    if readings and (things.article == "all" or len(context.sentence.tokens) > _LONGEST_FOLLOW_UP):
        readings = [*readings, things]
    # After a list of firewalls, "how many interfaces?" may be about those.
    if topic.those and topic.those.type in (DEVICE, VM) and not all(map(is_scope, topic.those.tests)):
        is_a_part = (
            link_field(context.schema, context.type_of(things), topic.those.type) in context.type_of(things).fields
        )
        if is_a_part or things.type in INSIDE:
            readings = [*narrowed(context, things, [belonging_to(context, topic.those)]), *readings]
    return readings


def within_scope(context: Context, things: Things, source: Things | None, group_by: str | None = None) -> list[Things]:
    """`things` where the thread is: at the last question's site, or on the device under discussion."""
    scopes = [test for test in source.tests if is_scope(test)] if source else []
    if not scopes and (it := context.topic.it):
        scopes = [Test("", (it.of_type(kind),)) for kind in it.types if kind in SCOPE_TYPES][:1]
    found = [things]
    for scope in scopes:
        names = [value for value in scope.values if isinstance(value, Name)]
        if not names:  # addresses in a block
            inside = replace(scope, field=INSIDE.get(things.type, ""), inherited=True)
            found = [each.also(inside) for each in found] if inside.field else found
            continue
        condition = _marked(by_name(context, names, "or"))
        inside_it = [
            new
            for each in found
            for new in narrowed(context, each, [negated(condition) if scope.negate else condition])
        ]
        kind = names[0].types[0]
        if (
            inside_it
            and group_by != inside_it[0].tests[-1].field
            and not (group_by in PLACES - {"rack", "location"} and kind in PLACE_TYPES[3:])
        ):
            found = inside_it
        elif (
            not inside_it
            and things.type not in (kind, *PLACE_TYPES)
            and not (things.type == DEVICE and kind in SCOPE_TYPES)
        ):
            return []  # "circuits?" after a device is surely about that device, but no filter says so
    return found


def _marked(condition: Condition) -> Condition:
    return lambda things: [
        tuple(replace(test, inherited=True, checked=False) for test in tests)
        for tests in condition(replace(things, word=None))
    ]


def is_scope(test: Test) -> bool:
    if test.field in INSIDE.values() or test.field == "within_include":
        return True
    return test.field != "id" and any(isinstance(v, Name) and v.types[0] in SCOPE_TYPES for v in test.values)


def has_own_scope(things: Things) -> bool:
    recalls = any(link.things.origin == "thread" for link in parts(things, Linked))
    names_one = any(set(name.types) & set(SCOPE_TYPES) for name in parts(things, Name))
    return recalls or names_one or any(test == ANYWHERE or is_scope(test) for test in parts(things, Test))
