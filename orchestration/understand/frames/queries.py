"""The forms of question that work on any type: list, count, share, and yes or no."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from orchestration.objects.relations import PLACES
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    CLUSTER,
    DEVICE,
    INTERFACE,
    PREFIX,
    PROVIDER,
    RACK,
    TENANT,
    VLAN,
    VLAN_GROUP,
    VM,
    VRF,
)
from orchestration.understand.combining import Condition, all_of, narrowed
from orchestration.understand.context import PLACE_TYPES, Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.names import Names
from orchestration.understand.frames.things import is_a_set, is_only_a_kind
from orchestration.understand.inheriting import in_place_of_a_test, is_scope
from orchestration.understand.meanings import Name, Query, Test, Things, name_of
from orchestration.understand.relating import INSIDE, by_name
from orchestration.understand.words.amounts import Amount
from orchestration.understand.words.spans import Span

_CONTENTS = {
    **dict.fromkeys(PLACE_TYPES, DEVICE),
    CLUSTER: VM,
    PREFIX: ADDRESS,
    AGGREGATE: PREFIX,
    VLAN_GROUP: VLAN,
    VRF: PREFIX,
}
_CAN_BE_HAD = (ADDRESS, PREFIX, VLAN, INTERFACE)

GRAMMAR.name(
    a_list="[a|an] [full|complete] (list|inventory) of",
)


@frame("integer", "{amount}")
def _integer(context: Context, amount: Amount) -> Iterator[int]:
    if not amount.unit and amount.number.is_integer() and amount.number > 0:
        yield int(amount.number)


@frame("set", "{things:clause}")
def _set(context: Context, things: Things) -> Iterator[Things]:
    if things.type != ADDRESS or things.origin != "kind":
        yield things


@frame("set", "[of] {things:those} {+said:predicate} ({+said:after}|{+said:joined})*", "of {things:those}")
@frame("set", "[ones|one] {+said:predicate} ({+said:after}|{+said:joined})*")
def _of_those(context: Context, things: Things | None = None, said: tuple[Condition, ...] = ()) -> Iterator[Things]:
    """`which of those are offline`, `how many are offline`."""
    if things:
        yield from narrowed(context, things, said)
    elif those := context.topic.those:
        for each in narrowed(context, those, said):
            yield each
            yield from in_place_of_a_test(context, those, each)


@frame("bare", "[<a_list> {listed=true}] {things} [list {listed=true}]")
def _bare(context: Context, things: Things, listed: bool = False) -> Iterator[Query]:
    """A noun phrase by itself is a list, and a name is its card."""
    if things.origin == "name":
        if things.plural or not listed:  # "an inventory of Lisbon" is no card
            yield Query(things, {"show": "one"} if not things.plural else {})
    elif is_a_set(things) and not is_only_a_kind(things) and things.article != "a" and not _may_be_a_wish(things):
        yield from [Query(things)] if things.plural or things.tests else []


def _may_be_a_wish(things: Things) -> bool:
    """Who asks for an "ip in 10.0.0.0/24" or a "port on sw01" may want a free one."""
    only_says_where = all(test.field in (*PLACES, *INSIDE.values(), "device", "group") for test in things.tests)
    return things.type in _CAN_BE_HAD and not things.plural and only_says_where


@frame(
    "question",
    "<which> [all] {things:set}",
    "(<be> there|there <be>|do we have|have we got|we got|got) {things:set}",
    "[<be>|<do>] any {things:set}",
    "(whether|if) (we have|there <be>) {things:set}",
    "{things:set} , (any|which ones [are those])",
    "(<be> there|do we have) {things:set} , [and] [if so [,]] which [ones]",
)
def _which(context: Context, things: Things) -> Iterator[Query]:
    if things.tests or things.plural or things.named:
        yield from [] if _may_be_a_wish(things) and things.article == "a" else [Query(things)]


@frame("question", "who <be> {things}")
def _who(context: Context, things: Things) -> Iterator[Query]:
    if things.type in (PROVIDER, TENANT) and is_a_set(things) and (things.tests or things.plural):
        yield Query(things)


@frame("question", "(in|at|for|on) <which> {things} is {missing:span} (missing|empty|not set)")
def _lacking(context: Context, things: Things, missing: Span) -> Iterator[Query]:
    for field in context.fields_named(things, missing) if is_a_set(things) else ():
        yield Query(things.also(Test(field, op="empty")))


@frame(
    "question",
    "(<do> {names} have|has {names} got) {things}",
    "<count> {things} {names} (has|have|is having) {count=true}",
    "{names} (has|have|got|is having) (how many {count=true}|<which>) {things}",
)
def _owned(context: Context, names: Names, things: Things, count: bool = False) -> Iterator[Query]:
    if is_a_set(things) and not any(member.sought == (ADDRESS, DEVICE) for member in names.members):
        for each in narrowed(context, things, [by_name(context, names.members, names.joined)]):
            yield Query(each, {"show": "count"} if count else {})


@frame(
    "question",
    "what [all|else {others=true}] (is|do we have|have we got|we got|should be|lives|sits) [there] [<located>] "
    "(in|inside|inside of|at) {names} {+after}*",
    "what [else {others=true}] is [<located>] {there} {+after}*",
    "(everything|anything|contents) (in|at|of) {names} {+after}* [but {+after:excepted}]",
    "{names} contents",
)
def _contents(
    context: Context,
    names: Names | None = None,
    there: Name | None = None,
    after: tuple[Condition, ...] = (),
    others: bool = False,
) -> Iterator[Query]:
    members = names.members if names else [there] if there else []
    for kind in (kind for kind in members[0].types if kind in _CONTENTS):
        inside = by_name(context, members, "or", [kind])
        is_racked = kind != RACK and context.sentence.says("racked", "mounted")
        contents = Things(_CONTENTS[kind], (Test("rack", op="empty", negate=True),) if is_racked else ())
        for things in narrowed(context, contents, [inside, *after]) if contents.type == DEVICE or not is_racked else ():
            known = [entry.ref for entry in context.topic.nearby[:1] if entry.type == things.type]
            if not others or after:  # "what else, besides the router" says itself what to leave out
                # A site holds more than devices.
                is_loose = context.sentence.says("anything", "everything") and not after
                is_loose |= context.sentence.says("deployed", "installed")  # what is in stock there is not
                yield Query(things, doubtful=kind != RACK and is_loose)
                if kind == PREFIX and members[0].entries and not after:
                    yield Query(Things(PREFIX, (Test("within", (members[0].entries[0].ref.label,), checked=True),)))
            elif known:
                yield Query(things.also(Test("id", (name_of(*known),), negate=True)))


@frame(
    "question", "[what] (is|do we have) [running|hosted] on {host:name}", "what (runs|lives|was running) on {host:name}"
)
@frame("question", "what does {host:name} host")
def _guests(context: Context, host: Name) -> Iterator[Query]:
    """Only of a host that has VMs. What is "on" a PDU is for a report to say."""
    for kind, field in ((DEVICE, "device"), (CLUSTER, "cluster")):
        if kind in host.types:
            yield Query(Things(VM, (Test(field, (host.of_type(kind),), checked=True),)))


@frame("question", "<count> {things:set} [together|combined|total]", "total {things:set}")
@frame(
    "question", "[total] {things} (count|total) {+after}*", "{things} , how many", "how many {things} total {+after}*"
)
def _count(context: Context, things: Things, after: tuple[Condition, ...] = ()) -> Iterator[Query]:
    word = things.word
    is_an_amount = bool(word and word.roles and word.fields and not word.plural)  # "total storage"
    if is_a_set(things):
        for each in narrowed(context, replace(things, plural=True), after):
            yield Query(each, {"show": "count"}, doubtful=is_an_amount)


@frame("question", "which ones [are they|they are|are those]")
def _list_those(context: Context) -> Iterator[Query]:
    if context.topic.those:
        yield Query(context.topic.those)


@frame("question", "how many [<exist>] [of them|of those] [is that|are there]", "count")
def _count_those(context: Context) -> Iterator[Query]:
    last = context.topic.last
    had_two_sets = isinstance(last, Query) and last.form.get("show") in ("all", "share")  # the whole, and a part
    if context.topic.those:
        yield Query(context.topic.those, {"show": "count"}, doubtful=had_two_sets)


@frame(
    "question",
    "[<which>] (percentage|percent|%|share|fraction|proportion) of {things} {+said:predicate} {+said:joined}* "
    "{show=share}",
    "how many percent of {things} {+said:predicate} {show=share}",
    "<be> {things} [all] {+said:state} {+said:joined}* {show=all}",
    "<do> {things} [all] {+said:verb} {+said:joined}* {show=all}",
)
def _part_of_a_whole(context: Context, things: Things, show: str, said: tuple[Condition, ...]) -> Iterator[Query]:
    """`are all firewalls active`. With "any" or "a" it asks for a list, and with "not" it can be read both ways."""
    is_a_whole = is_a_set(things) and things.plural and things.article in ("", "all")
    for tests in all_of(context, said)(things) if is_a_whole else ():
        if tests and not (show == "all" and any(test.negate and test.op != "empty" for test in tests)):
            yield Query(Things(things.type, tests), {"show": show}, among=things)
            # In "are all switches active in Lisbon", the place may say which switches.
            scopes, said_of_them = tuple(filter(is_scope, tests)), tuple(filterfalse(is_scope, tests))
            if scopes and said_of_them:
                yield Query(Things(things.type, said_of_them), {"show": show}, among=things.also(*scopes))


@frame("question", "<be> {things} {+said:state} {+said:joined}*", "<do> {things} {+said:verb} {+said:joined}*")
def _any(context: Context, things: Things, said: tuple[Condition, ...]) -> Iterator[Query]:
    if things.article == "any":
        yield from map(Query, narrowed(context, things, said))


@frame("question", "<be> any of {things} {+said:state} {+said:joined}*", "<do> any of {things} {+said:verb}")
@frame(
    "question",
    "(<which>|how many {count=true}) (of|among|out of) {things} {+said:predicate} ({+said:after}|{+said:joined})*",
    "(of|from|among|out of) {things:those} [,] (<which> [ones]|how many {count=true}) {+said:predicate} "
    "{+said:joined}*",
)
def _any_of(context: Context, things: Things, said: tuple[Condition, ...], count: bool = False) -> Iterator[Query]:
    if is_a_set(things):
        yield from (Query(each, {"show": "count"} if count else {}) for each in narrowed(context, things, said))
