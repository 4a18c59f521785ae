"""Questions about an object's own facts: its card, one fact, several, or whether something holds of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from orchestration.objects.attributes import facts_in, paths_of, spec_of
from orchestration.objects.descriptions import description_of
from orchestration.objects.plugin_links import links
from orchestration.objects.relations import link_field
from orchestration.objects.type_names import ADDRESS, CIRCUIT, DEVICE, INTERFACE, LOCATION, SITE, STACK, VLAN, VM
from orchestration.understand.combining import Condition, all_of, narrowed
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.things import is_a_set, is_only_a_kind, reached_by
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Test, Things, parts
from orchestration.understand.plugin_relating import records_in_use, says_what_ends, tied_to
from orchestration.understand.relating import by_name
from orchestration.understand.words.spans import Span

Fact = Callable[[Things], list[str]]  # the fields that its words ask of these things; none if they have no such

_OWNERS = frozenset({"device", "virtual_machine", "cluster", "rack", "site", "location", "cable", "tenant", "provider"})
# Other frames answer these with rows. A router's customers are those that it serves, and not its own tenant.
_ASKS_FOR_A_LIST = {
    *(("members", kind) for kind in (STACK, INTERFACE)),
    *((word, DEVICE) for word in ("stack members", "blades", "subinterfaces")),
    ("subinterfaces", INTERFACE),
    *(("customers", kind) for kind in (DEVICE, INTERFACE, VLAN)),
}
_FACT_BEHIND = {"tag": "tags", "cabled": "cable"}

GRAMMAR.name(
    facts="{+facts:fact} ((,|[,] (and|plus)|/) [its|their] {+facts:fact})*",
    # How an object stands to its own facts: "which rack is it in", "which OS does it run".
    stands="[<located>|running|living|mapped|assigned|allocated|rated|set] [in|on|at|to|with|under|for|from|as]|using|"
    "part of|"
    "a member of",
    does="have|use|run|(run|live|sit|reside) (on|in|at)|belong to|(fall|come) under|(land|terminate) (at|in)|go to|"
    "serve|carry",
    how_much="how much|how many",
    when="when|[on] <which> date",
    in_units="[,] in (gb|mb|gbps|mbps|u)",
    also="[,] (and|,) {+facts:further_fact}|<in_units>",
)


@frame(
    "fact",
    "[current|exact|recorded|configured|assigned|allocated|registered|documented|full] {span} "
    "[value|rating|details|allocation]",
)
def _field(context: Context, span: Span) -> Iterator[Fact]:
    def fact(things: Things) -> list[str]:
        if span.key == "location" and things.type != "dcim.location":
            return _where(context, things)
        # "The ips of sw01" are all of its addresses, and not just its primary one.
        is_a_list = (
            span.noun and span.plural and link_field(context.schema, context.schema.types[span.noun], things.type)
        )
        if (span.key, things.type) in _ASKS_FOR_A_LIST and things.named:
            return []
        if span.noun and span.plural and any(name.sought for name in things.named):
            return []  # "lis1 devices" asks about a place, and not for the host of a VM called lis1
        return [] if is_a_list and things.origin == "name" else context.fields_named(things, span)

    if span.fields:
        yield fact
    elif "/" in span.key and all(part in context.sentence.vocabulary.fields for part in span.key.split("/")):
        halves = [
            replace(span, key=key, fields=tuple(context.sentence.vocabulary.fields[key])) for key in span.key.split("/")
        ]
        yield lambda things: _fields(things, [each for half in halves for each in _field(context, half)])


def _where(context: Context, things: Things) -> list[str]:
    object_type = context.type_of(things)
    rooms = links(object_type, LOCATION) if object_type.plugin else []
    return facts_in(object_type, " ".join([description_of(things.type).where, *rooms]))


@frame(
    "asked",
    "(where|whereabouts|where about) {field=where}",
    "(what is hosting|what hosts) {field=device}",
    "how fast {field=commit_rate}",
    "how tall {field=u_height}",
    "how long {field=length}",
)
@frame(
    "asked",
    "who (owns {field=tenant}|(makes|made|manufactures) {field=manufacturer}|(provides|supplies) {field=provider})",
)
def _question_word(context: Context, field: str) -> Iterator[Fact]:
    if field == "where":
        yield lambda things: _where(context, things)
    else:
        fields = [field, "length_unit"] if field == "length" else [field]
        yield lambda things: fields if paths_of(context.type_of(things), field) else []


@frame(
    "further_fact",
    "((<which>|who) [<be> [its]] {fact}|<how_much> {fact:quantity}) [<be> it <stands>|<do> it <does>]",
    "its {fact}",
    "{fact:asked} [is] [it] [<located>]",
)
def _further(context: Context, fact: Fact) -> Iterator[Fact]:
    yield fact


def _fields(things: Things, facts: Sequence[Fact]) -> list[str]:
    found = [fact(things) for fact in facts]
    return list(dict.fromkeys(name for names in found for name in names)) if all(found) else []


@frame(
    "question",
    "[who is] <facts> [[that|which] (<be>|has been)] [<is_set>] (of|for|on|off|from|against|to) {things} <also>*",
    "(what|who) <facts> (of|for|on) {things} <be>",
    "<facts> [,] {things:named}",
    "<facts> (to|in|on|at|under) which {things} (belongs|runs|resides|sits|falls|is [<located>|assigned])",
    "{things:named} [,] {+facts:fact} ((,|[,] and|/|{run_on=true}) {+facts:fact})*",
    "{things} [,] ((with|including|showing|along with|together with) [their|its]|and (their|its)) <facts>",
    "<which> <facts> (<be> {things} [even] <stands>|<do> {things} <does>|has {things:named} [got]) <also>*",
    "<which> <facts> {things} (<be> <stands>|has|uses|runs|runs on|belongs to|sits in|lives (in|on))",
    "<which> <facts> ((<be>|has been) [<is_set>|running|installed|used]|do we have|runs) (on|to|for|with) "
    "{things:named}",
    "(in|on|at|to|under) <which> <facts> (<be> {things} [<located>|running|assigned|allocated]|"
    "<do> {things} (run|live|sit|reside|fall|belong)|(runs|lives|sits|belongs|is (<located>|running)) {things})",
    "<which> {+facts:fact} (hosts|holds|contains|owns|is owner of|provides|supplies|runs|is hosting) {things:named}",
    "{things:named} [,] [is|has|got|uses|lives|runs|sits|belongs|comes|falls] [<located>|running|mapped|assigned] "
    "[in|on|at|to|under|from] "
    "<which> <facts> <also>*",
    "<which> {+facts:fact} of (device|box|switch|router|server|firewall|cable|circuit) is {things:named}",
    "{+facts:asked} [<be>|<do>|(can|do|would) i find] {things} [physically] [<located>] "
    "[live|sit|reside|run|running|at|land|terminate] <also>*",
    "{+facts:asked} {things} (<be> [physically] [<located>]|lives|sits|runs)",
    "{things:named} [,|is|is <located>] {+facts:asked} [is it]",
)
@frame(
    "question",
    "<how_much> <amounts> (<do> {things} (have|use|take|take up|occupy)|(has|have) {things} [got]|{things} (has|uses)|"
    "[<be>] [allocated|assigned|configured|there] (on|to|for|in) {things:named}|is {things} rated (for|at)) "
    "[<in_units>] <also>*",
    "{things:named} [has|got|has got] <how_much> <amounts>",
    named={"amounts": "{+facts:quantity} (and {+facts:quantity})*"},
)
def _facts(context: Context, things: Things, facts: tuple[Fact, ...], run_on: bool = False) -> Iterator[Query]:
    fields = _fields(things, facts)
    if things.named and not any(name.sought for name in things.named):
        rivals = _of_a_plugins_record(context, things, facts)
        yield from (each for each in rivals if not (fields and (each.doubtful or context.type_of(things).plugin)))
    # "web01 host ip" may ask for the host's address.
    is_a_path = run_on and not _OWNERS.isdisjoint(fields[:-1])
    yield from (replace(query, doubtful=is_a_path) for query in _with_fields(things, fields))


def _of_a_plugins_record(context: Context, things: Things, facts: tuple[Fact, ...]) -> Iterator[Query]:
    """A device's warranty ends when its asset's does. Only dates are sure to be passed on like that."""
    for kind in records_in_use(context):
        fields = _fields(Things(kind.name), facts)
        are_dates = all(name in kind.fields and kind.fields[name].kind == "date" for name in fields)
        if fields and are_dates and (test := tied_to(context.schema, kind.name, things)):
            yield Query(Things(kind.name, (test,)), {"fields": fields}, doubtful=not all(map(says_what_ends, fields)))


@frame("question", "<when> (is|does|will) {things:named} [reach|go] {fact}")
def _reached(context: Context, things: Things, fact: Fact) -> Iterator[Query]:
    """`when is sw01 end of sale`."""

    def ends(each: Things) -> list[str]:
        specs = {name: spec_of(context.schema, context.type_of(each), name) for name in fact(each)}
        return [name for name, spec in specs.items() if spec and spec.kind == "date"]

    if any(key.startswith("end of ") for phrases in context.sentence.phrases for key in phrases):
        yield from _facts(context, things, (ends,))


@frame("quantity", "{fact}")
def _quantity(context: Context, fact: Fact) -> Iterator[Fact]:
    """ "How many rack units" asks for a height, and never for a position."""

    def amounts(things: Things) -> list[str]:
        specs = {name: spec_of(context.schema, context.type_of(things), name) for name in fact(things)}
        return [
            name for name, spec in specs.items() if spec and spec.kind == "number" and name not in ("position", "vid")
        ]

    yield amounts


def _with_fields(things: Things, fields: list[str]) -> Iterator[Query]:
    is_definite = things.named or things.plural or things.tests
    # "Serial ABC123" asks for its device, and nobody asks for the prefix of a prefix.
    is_typed_already = any([name.code] == fields for name in things.named) or (things.named and fields == ["prefix"])
    if fields and is_definite and not (is_only_a_kind(things) or things.article == "a" or is_typed_already):
        yield Query(things, {"fields": fields} | ({"show": "one"} if things.named and not things.plural else {}))


@frame("question", "([<which>|who is] <facts>|<how_much> {+facts:quantity}) <also>*", "{+facts:asked}", "with <facts>")
@frame("question", "[who is] its <facts> <also>* {whose=its}", "[with|including] their <facts> {whose=their}")
def _of_the_topic(context: Context, facts: tuple[Fact, ...], whose: str = "") -> Iterator[Query]:
    """`serial?` asks of the object under discussion, or of each in the last list."""
    it, those, sentence = context.topic.it, context.topic.those, context.sentence
    if (
        isinstance(last := context.topic.last, Query)
        and not whose
        and is_a_figure(last)
        and sentence.says("and", "about")
    ):
        return  # "and vCPUs?" after a total or a ranking asks for another of those
    ends_in_a_plural = any(span.noun and span.plural for span in sentence.ending_at(len(sentence.tokens)))
    goes_on = sentence.says("and", "about", "same") and not whose and not sentence.says("with", "which", "what is")
    if goes_on and isinstance(last, Query) and last.form.get("show") not in (None, "one"):
        return  # after a count or a grouping, that asks for another figure
    if ends_in_a_plural and not whose and not sentence.says("with"):
        return  # "and racks?" asks for racks
    is_about_a_list = those is not None and (it is None or those.type not in it.types)
    if those and (whose == "their" or (not whose and is_about_a_list)):
        # After the hosts of some VMs, "their serials" may be either's.
        named_owners = isinstance(last, Query) and last.form.get("fields") in (["device"], ["rack"], ["cluster"])
        yield from (replace(query, doubtful=named_owners) for query in _facts(context, those, facts))
    elif it and whose != "their":
        for things in as_things(it):
            yield from _facts(context, things, facts)


def is_a_figure(query: Query) -> bool:
    is_grouped_sum = query.form.get("show") == "group" and "fields" in query.form
    return query.form.get("show") == "sum" or is_grouped_sum or "order" in query.form


def as_things(it: Name) -> list[Things]:
    """What "it" is, once for each type that it could be of."""
    if it.together and len(it.types) > 1:
        return []
    several = it.together and len(it.entries) > 1
    return [Things(kind, named=(it.of_type(kind),), plural=several, origin="name") for kind in it.types]


@frame("question", "{word:span} (of|for|at) {place:name}")
def _of_the_circuits_there(context: Context, word: Span, place: Name) -> Iterator[Query]:
    if "cid" in word.fields and word.key.startswith("circuit") and SITE in place.types:
        yield Query(Things(CIRCUIT, (Test("site", (place.of_type(SITE),)),)))


@frame("question", "{port:span} (ip|ip address|address) (of|for|on) {owner:name}")
def _address_on_a_port(context: Context, port: Span, owner: Name) -> Iterator[Query]:
    refs = {entry.ref for entry in owner.entries}
    if ports := tuple(entry for entry in port.ports if refs & set(entry.context.values())):
        yield from map(
            Query, narrowed(context, Things(ADDRESS), [by_name(context, [Name(port.text, ports, cued=True)])])
        )


@frame("question", "{owner:span} <facts> (of|for|on) {things}")
def _through(context: Context, owner: Span, facts: tuple[Fact, ...], things: Things) -> Iterator[Query]:
    """`the host ip of web01`. In "the device serial of sw01", the device is sw01 itself."""
    reached = list(reached_by(context, things, owner))
    for each in reached or ([things] if owner.noun == things.type else []):
        yield from _facts(context, each, facts)


@frame(
    "question",
    "<when> (<do>|will|did) ({term} (on|of|for) {things}|{things} {term}|its {term}|{term}|{things}) "
    "(<expire>|terminate)",
    "when (<do>|will) {things} (go|run) out of {term}",
    "<when> (<do>|will|did) {term} <expire> (on|for) {things}",
    "how many (u|units|rack units|ru) (does {things:named} have|is {things:named} [tall|high]) {term=u_height}",
    "when was {things:named} (created|added) {term=created}",
    "until when (is {things} (under|in) {term}|do we have {term} (on|for) {things})",
    "<which> (optic|transceiver|sfp|qsfp) <be> ([installed|fitted] in|plugged into) {things:named} {term=optic}",
    "when was {things} installed {term=install_date}",
    "what <be> {things} (running {term=platform}|(called|named) {term=name})",
    "what (sort of|kinda) ((device|box|switch|router|server|firewall) {term=device_type}|(circuit|cable) {term=type}) "
    "is {things}",
)
def _by_a_verb(context: Context, things: Things | None = None, term: str | None = None) -> Iterator[Query]:
    fields = [term] if term else ["termination_date", *context.sentence.vocabulary.terms.values()]

    def fact(each: Things) -> list[str]:
        return [name for name in fields if paths_of(context.type_of(each), name)]

    yield from _facts(context, things, (fact,)) if things else _of_the_topic(context, (fact,))


@frame(
    "question",
    "[more|some|full|all] (details|detail|deets|info|information|specs|card|record|lowdown|everything) "
    "((about|on|of|for|regarding) {things}|{things:named})",
    "(describe|tell me [more] about|what do (we|you) (know|have) (about|on)|what can you tell me about|about) {things}",
    "{things:named} (details|info|specs)",
    "<which> {kind:cue} (is|has|have|got) {things:named}",
    "(who|what) (has|is) {things:named} {by_code=true}",
    "<which> {kind:cue} {things:named} is",
    "{things:named} belongs to <which> {kind:cue} {by_code=true}",
    "is there (a|an) {things:named}",
    "(is|locate) {things:named} {by_name=true}",
    "(do we have|does) [a|an] {things:named} [exist]",
)
def _card(
    context: Context, things: Things, kind: str | None = None, by_code: bool = False, by_name: bool = False
) -> Iterator[Query]:
    if kind not in (None, things.type) and (kind, things.type) != (DEVICE, VM):
        return
    if (kind or by_code or by_name) and things.type in (ADDRESS, DEVICE) and things.named[0].code == "address":
        return  # a report says whose it is
    if by_code and not things.named[0].code:
        return
    if by_name and context.sentence.says("is") and context.sentence.says("in", "at", "on"):
        return  # that asks whether it is there
    if things.origin == "name":
        yield Query(things, {"show": "one"} if not things.plural else {})
    elif not is_only_a_kind(things) and things.tests and things.article != "a":
        yield Query(things)


@frame("question", "(details|more details|more info|info|tell me more|what am i looking at)")
def _card_of_the_topic(context: Context) -> Iterator[Query]:
    for things in as_things(context.topic.it) if context.topic.it else ():
        yield from _card(context, things)


@frame(
    "question",
    "<be> {things} [still|already|supposed to be|meant to be] [<marked>] {+said:state} {+said:joined}* [yet]",
    "<do> {things} [still] {+said:verb} {+said:joined}*",
    "(if|whether) {things} {+said:predicate}",
    "{things:named} {+said:predicate} or not",
)
@frame("statement", "{things:named} {+said:predicate}")
@frame("terse", "{things:named} [still] {+said:adjective} [already|yet]")
def _whether(context: Context, things: Things, said: tuple[Condition, ...]) -> Iterator[Query]:
    """ "Is it in rack A01?" is answered with its rack, which says more than yes or no."""
    if (things.plural and is_a_set(things)) or things.article:
        return
    object_type = context.type_of(things)
    for tests in all_of(context, said)(replace(things, plural=True, word=None)):
        names = [_FACT_BEHIND.get(test.field, test.field) for test in tests]
        # A region's children are in it too, and a device can have other addresses than its primary one.
        specs = [spec_of(context.schema, object_type, name) if name not in ("id", "region") else None for name in names]
        compares = any(parts(tuple(tests), Linked))  # "in the same rack as sw02" needs both racks
        if tests and ANYWHERE not in tests and all(specs) and not compares:
            yield from _with_fields(things, list(dict.fromkeys(names)))
        elif tests and ANYWHERE not in tests and ("region" in names or (compares and all(specs))):
            yield Query(Things(things.type, tests), {"show": "all"}, among=things)
