"""Conditions on a noun: before it, after it, and as the verb of a clause.

before     offline, Juniper, non-Cisco, 10G        phrase     in Lisbon, without a serial, tagged pci
having     a serial, no devices, over 8 GB of RAM  predicate  are offline, have no rack, run Junos
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from orchestration.objects.attributes import spec_of
from orchestration.objects.relations import link_field
from orchestration.objects.type_names import (
    AGGREGATE,
    CIRCUIT,
    CLUSTER,
    CONTACT_GROUP,
    DEVICE,
    DEVICE_TYPE,
    FEED,
    LOCATION,
    PANEL,
    PREFIX,
    PROVIDER,
    PROVIDER_NETWORK,
    RACK,
    SITE,
    TENANT,
    VLAN,
    VLAN_GROUP,
    VM,
    VM_INTERFACE,
    VRF,
    name_field,
)
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.combining import Condition, Tests, all_of, doubted, is_place, narrowed, negated
from orchestration.understand.context import PLACE_TYPES, Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.names import Names
from orchestration.understand.frames.things import is_a_set
from orchestration.understand.frames.values import SPACE
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Test, Things
from orchestration.understand.plugin_relating import types_tied_to
from orchestration.understand.relating import INSIDE, belonging_to, by_name, holding
from orchestration.understand.words.spans import Span

_MAKER, _PLATFORM, _TAG = "dcim.manufacturer", "dcim.platform", "extras.tag"
_OWNERS = (TENANT, "tenancy.tenantgroup")
_GROUPS = (CLUSTER, "virtualization.clustergroup", VRF, VLAN, VLAN_GROUP, PREFIX, AGGREGATE, "dcim.virtualchassis")
_HOSTS = (DEVICE, VM, VM_INTERFACE, *PORT_TYPES)
# The types of object that each preposition can go with. "Devices from Lisbon" and "devices by Lisbon" mean nothing.
_GOES_WITH = {
    "in": (*PLACE_TYPES, *_OWNERS, *_GROUPS, DEVICE, CONTACT_GROUP),
    "on": (*_HOSTS, *_GROUPS, SITE, LOCATION, RACK, PANEL, FEED, PROVIDER, PROVIDER_NETWORK, _PLATFORM),
    "of": (*PLACE_TYPES, *_OWNERS, *_GROUPS, *_HOSTS, PANEL, PROVIDER, CIRCUIT, _MAKER, CONTACT_GROUP),
    "from": (PROVIDER, _MAKER),
    "owned": _OWNERS,
    "with": (_TAG, _PLATFORM, PROVIDER, VLAN),
    "running": (_PLATFORM,),
    "using": (_PLATFORM, PROVIDER, DEVICE_TYPE, VLAN, VRF),
    "bare": (*PLACE_TYPES, *_OWNERS, CLUSTER, VRF, DEVICE, VM),
}
_CONTENTS = {RACK: DEVICE, SITE: DEVICE, CLUSTER: VM}

GRAMMAR.name(
    preposition="[<present>] (in|at|inside|inside of|within|over in|over at|out at|out in|across) {preposition=in}|"
    "[<present>|running] on {preposition=on}|(of|for|under|assigned to|allocated to|part of|associated with) "
    "{preposition=of}|(from|by|made by|manufactured by|provided by|supplied by) {preposition=from}|"
    "(owned by|belonging to|used by) {preposition=owned}",
    tags="{+tags:tag} ((,|[,] and {joined=and}|[,] or {joined=or}) {+tags:tag})*",
    lacking="without|with no|with zero|missing|lacking|no|having no",
)


@frame("phrase", "<preposition> {names}", "running {preposition=running} {names}", "using {preposition=using} {names}")
@frame("having", "{preposition=with} {names}")
@frame("after", "{preposition=bare} {names}")
@frame(
    "verb",
    "((belong|belongs) to|(fall|falls|come|comes) under) {preposition=of} {names}",
    "(live|lives|sit|sits|stand|stands|reside|resides) (in|at|on|under) {preposition=of} {names}",
    "(run|runs) (on {preposition=on}|{preposition=running}) {names}",
    "(run|runs) in {preposition=in} {names}",
    "(use|uses) {preposition=using} {names}",
    "(come|comes) from {preposition=from} {names}",
)
@frame("predicate", "<do> {preposition=of} {names} (have|own|use|run|host|contain|provide|supply|carry)")
@frame(
    "predicate",
    "(has|have) {preposition=of} {names} [got]",
    "do we (buy|get|take|lease|rent) from {preposition=from} {names}",
)
@frame("after", "[that|which] we (buy|get|lease|rent) from {preposition=from} {names}")
def _of_named(context: Context, preposition: str, names: Names) -> Iterator[Condition]:
    # "Running EOS-4.28" and "with SFP-10G-LR" need not name any object, so they cannot be said to be missing.
    is_unknown = any(member.sought and not member.cued for member in names.members)
    if is_unknown and preposition not in ("in", "on", "of"):
        return
    condition = _by_preposition(context, names, preposition)
    # The ports that a device uses are only some of those that it has.
    is_in_use = context.sentence.says("use", "uses")
    yield lambda things: (doubted(condition) if is_in_use and things.type in PORT_TYPES else condition)(things)


def _by_preposition(context: Context, names: Names, preposition: str) -> Condition:
    def condition(things: Things) -> Iterable[Tests]:
        tied = types_tied_to(context.schema, things.type, names.members[0]) if preposition != "bare" else []
        return by_name(context, names.members, names.joined, [*_GOES_WITH[preposition], *tied])(things)

    return condition


@frame("before", "{names}")
def _name_before(context: Context, names: Names) -> Iterator[Condition]:
    if not any(member.sought or member.together for member in names.members):
        yield by_name(context, names.members, names.joined)


@frame("before", "its")
def _its(context: Context) -> Iterator[Condition]:
    if context.topic.it:
        yield _by_preposition(context, Names((context.topic.it,)), "of")


@frame("predicate", "do they (have|own|use|run|host|contain)")
def _they_have(context: Context) -> Iterator[Condition]:
    if those := context.topic.those:
        may_be_their_owner = any(test.field in ("tenant", "provider") for test in those.tests)
        yield doubted(belonging_to(context, those)) if may_be_their_owner else belonging_to(context, those)
    elif context.topic.it and set(context.topic.it.types) <= {TENANT, PROVIDER, SITE}:
        yield by_name(context, [context.topic.it])


@frame("before", "their")
def _their(context: Context) -> Iterator[Condition]:
    if those := context.topic.those:
        theirs = belonging_to(context, those)
        yield lambda things: [] if things.word and context.fields_named(those, things.word) else theirs(things)


@frame("phrase", "{there}")
def _there(context: Context, there: Name) -> Iterator[Condition]:
    yield by_name(context, [there])


@frame("phrase", "(to|into|(going|landing|terminating|terminated) (to|into|at|in)|serving) {names}")
@frame("phrase", "between {names} {between=true}", "from {names:route} {between=true}")
@frame("verb", "((go|goes) (to|into)|(land|lands|terminate|terminates) (at|in)|serve|serves) {names}")
def _reaching(context: Context, names: Names, between: bool = False) -> Iterator[Condition]:
    if not between or (len(names.members), names.joined) == (2, "and"):
        at_sites = by_name(context, names.members, "both" if between else names.joined, [SITE])
        yield lambda things: at_sites(things) if things.type == CIRCUIT else []


@frame("route", "{one:name} to {other:name}")
def _route(context: Context, one: Name, other: Name) -> Iterator[Names]:
    yield Names((one, other), "and")


@frame("phrase", "only (in|at) {names}", "(in|at) {names} only")
def _only_at(context: Context, names: Names) -> Iterator[Condition]:
    """A device is in one place anyway, but a vendor that is only in Lisbon has no device elsewhere."""
    there = by_name(context, names.members, "or", _GOES_WITH["in"])

    def condition(things: Things) -> Iterator[Tests]:
        for [test] in there(things):
            users = [value for value in test.values if isinstance(value, Linked) and value.things.type in (DEVICE, VM)]
            if users:
                elsewhere = [
                    replace(each, things=Things(each.things.type, (replace(each.things.tests[0], negate=True),)))
                    for each in users
                ]
                yield test, Test("id", tuple(elsewhere), negate=True)
            elif things.type in (DEVICE, VM, RACK):
                yield (test,)

    yield condition


@frame("phrase", "(tagged|labelled|labeled) [with|as] <tags>")
@frame("before", "{+tags:tag} tagged")
@frame("tag_phrase", "[a|an] (tag {+tags:tag}|{+tags:tag} tag)")
def _tagged(context: Context, tags: tuple[Name, ...], joined: str = "and") -> Iterator[Condition]:
    yield by_name(context, tags, joined if len(tags) > 1 else "")


@frame("phrase", "(in|inside|within|under|matching {or_itself=true}) [subnet|prefix|network|range] {block:span}")
def _inside(context: Context, block: Span, or_itself: bool = False) -> Iterator[Condition]:
    """A block that NetBox records goes by its name, which also settles its VRF."""

    def condition(things: Things) -> Iterator[Tests]:
        if things.type == PREFIX and (or_itself or block.shape == "partial"):
            yield (Test("within_include", (block.value,)),)
        elif things.type in INSIDE:
            yield (Test(INSIDE[things.type], (block.value,)),)

    if block.shape == "partial" or (block.shape == "prefix" and (or_itself or not block.entries)):
        yield condition


@frame("having", "[a|an|any] {field:span} [<is_set>]", "[a|an] (empty|blank|missing|unset) {field:span} {empty=true}")
def _with_a_value(context: Context, field: Span, empty: bool = False) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        for name in context.fields_named(things, field):
            spec = spec_of(context.schema, context.type_of(things), name)
            if spec and spec.kind == "boolean":  # it is never empty, but may be false
                yield from [] if empty else [(Test(name, (True,), doubtful=name.startswith("cf_")),)]
            elif not (field.noun and name == name_field(things.type)):  # an aggregate's "prefixes" are those in it
                yield (Test(name, op="empty", negate=not empty),)

    # A VM can have IPv6 without a primary address of that family.
    has_a_value = any(span.amount or span.choice or span.periods for span in context.sentence.starting_at[field.end])
    has_a_value &= not any(span.key in ("assigned", "configured") for span in context.sentence.starting_at[field.end])
    if field.fields and not field.key.startswith(("ipv", "v4", "v6")) and not has_a_value and field.key not in SPACE:
        yield condition


@frame("before", "empty")
@frame("adjective", "empty")
def _empty(context: Context) -> Iterator[Condition]:
    yield (
        lambda things: (
            negated(holding(context, Things(_CONTENTS[things.type])))(things) if things.type in _CONTENTS else []
        )
    )


@frame("after", "[that|which] (we (have|own|got)|we have got)", ", [of] (all|any) (kind|kinds|type|types)")
def _on_record(context: Context) -> Iterator[Condition]:
    yield lambda _: [()]


@frame("phrase", "installed|deployed|provisioned|set up")
@frame("predicate", "[that] (do we|we) (run|operate|use)")
@frame("after", "[that] we (run|operate|use)")
def _in_service(context: Context) -> Iterator[Condition]:
    """These may mean all that are on record, or only those that are not still planned or in stock."""

    def condition(things: Things) -> Iterator[Tests]:
        status = context.type_of(things).fields.get("status")
        waiting = tuple(value for value in ("planned", "staged", "inventory") if status and value in status.choices)
        if things.type in (DEVICE_TYPE, _MAKER):
            yield from holding(context, Things(DEVICE))(things)
        elif waiting and things.type in (DEVICE, VM, RACK, SITE, CIRCUIT, "dcim.module", "dcim.cable", FEED):
            yield from [(), (Test("status", waiting, negate=True),)]

    yield condition


@frame("phrase", "in (vrf global|global vrf|global [routing] table)")
def _in_no_vrf(context: Context) -> Iterator[Condition]:
    yield lambda things: [(Test("vrf", op="empty"),)] if "vrf" in context.type_of(things).fields else []


@frame("phrase", "<anywhere>")
def _anywhere(context: Context) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        # A device is at one site, but a vendor or a VLAN that is "everywhere" is at each.
        if _is_in_one_place(context, things) or not context.sentence.says("everywhere", "all sites"):
            yield (ANYWHERE,)

    yield condition


@frame(
    "phrase",
    "(with|having) {condition:having}",
    "[with|where|whose|for which] {condition:valued}",
    "{condition:adjective}",
)
@frame("having", "[a|an] {condition:valued}")
@frame("verb", "([do|does] <have>|<be> having) {condition:having}")
@frame("verb", "(carry|carries|bear|bears) {condition:tag_phrase}")
@frame("phrase", "(carrying|bearing) {condition:tag_phrase}")
@frame("having", "{condition:tag_phrase}")
@frame(
    "predicate",
    "[still] {condition:verb}",
    "(<be>|<have> been) [still] [<marked>] {condition:state}",
)
@frame("state", "{condition:phrase}", "{condition:noun_state}")
@frame("noun_state", "{condition:before} [ones]")
@frame("exception", "{condition:fragment}")
@frame(
    "after",
    "[,] {condition:phrase}",
    "[,] (that|which|who) {condition:predicate}",
    "[,] <marked> {condition:adjective}",
    "lparen {condition:state} rparen",
)
def _plainly(context: Context, condition: Condition) -> Iterator[Condition]:
    yield condition


@frame("before", "non {condition:before}")
@frame(
    "phrase",
    "<lacking> {condition:having} [at all|yet|whatsoever]",
    "not {condition:phrase} [yet]",
    "neither {condition:state}",
    "(not|without) a single {condition:having}",
)
@frame("having", "(no|zero|not|not a single) {condition:having} [at all|yet|whatsoever]")
@frame("verb", "(lack|lacks) {condition:having}")
@frame(
    "predicate",
    "<do> not [even] {condition:verb} [yet]",
    "<be> not [yet] [<marked>] {condition:noun_state} [yet]",
    "(has|have) not got {condition:having}",
)
def _not(context: Context, condition: Condition) -> Iterator[Condition]:
    yield negated(condition)


@frame("verb", "<have> not been (assigned|given) {condition:having} [yet]")
@frame("after", "[,] (for|on|in|at) which no {condition:having} (has been|have been|is|are|was) <is_set>")
def _never_given(context: Context, condition: Condition) -> Iterator[Condition]:
    yield negated(condition)


@frame("phrase", "outside [of] {names}")
def _outside(context: Context, names: Names) -> Iterator[Condition]:
    not_there = negated(by_name(context, names.members, "or", _GOES_WITH["in"]))
    # A carrier "outside Lisbon" has circuits elsewhere, and may have some there too.
    yield lambda things: (not_there if _is_in_one_place(context, things) else doubted(not_there))(things)


def _is_in_one_place(context: Context, things: Things) -> bool:
    has_a_site = things.type == SITE or link_field(context.schema, context.type_of(things), SITE)
    return bool(has_a_site) and things.type not in (VLAN, PROVIDER)


@frame("noun_state", "{kind:things}")
@frame("exception", "{kind:things}")
def _of_a_kind(context: Context, kind: Things) -> Iterator[Condition]:
    """`are Cisco routers`, `other than sw01`."""

    def condition(things: Things) -> Iterator[Tests]:
        if kind.type == things.type and kind.named and things.plural:
            yield (Test("id", kind.named),)
        elif kind.type == things.type and kind.tests:
            yield kind.tests

    if kind.origin != "fact":
        yield condition


@frame(
    "fragment",
    "<modifiers> {+before} [,] [ones|one]",
    "[<modifiers> (ones|one|those|any)] {+after:phrase} ({+after}|{+after:joined})*",
    "<modifiers> (ones|one|those|any) (that|which) {+after:predicate}",
)
def _fragment(
    context: Context, before: tuple[Condition, ...] = (), after: tuple[Condition, ...] = (), either: bool = False
) -> Iterator[Condition]:
    """Conditions without their noun: `the offline ones`, `in Lisbon`."""
    condition = all_of(context, [*before, *after])
    yield doubted(condition) if either else condition


@frame("after", "[,] <other_than> {exception}", ", <leave_out> {exception}", ", {exception} (excluded|aside)")
@frame("after", "lparen <leave_out> {exception} rparen")
@frame("excepted", "{exception}")
def _except(context: Context, exception: Condition) -> Iterator[Condition]:
    yield negated(exception)


@frame("after", "(,|[,] but) [i] <only> [need|want] {exception}", ", {exception} only")
def _only(context: Context, exception: Condition) -> Iterator[Condition]:
    yield exception


@frame("joined", "[,] (and|but|yet) [also] ([that|which {asks=true}] {condition:predicate}|{condition:phrase})")
def _joined(context: Context, condition: Condition, asks: bool = False) -> Iterator[Condition]:
    def further(things: Things) -> Iterator[Tests]:
        # "In Lisbon and in rack A01" may mean either place.
        placed = any(map(is_place, things.tests))
        yield from (tests for tests in condition(things) if not (placed and any(map(is_place, tests))))

    yield doubted(further) if asks else further  # "and which" may open a second question


@frame("clause", "{things} [<exist> {+after}*] [{+after:predicate} ({+after}|{+after:joined})*] [<exist>]")
def _clause(context: Context, things: Things, after: tuple[Condition, ...] = ()) -> Iterator[Things]:
    """Things with what is said of them: `devices in Lisbon are offline`."""
    if is_a_set(things):
        yield from narrowed(context, things, after)
