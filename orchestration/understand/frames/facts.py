"""Questions about an object's own facts: its card, one fact, several, or whether something holds of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.relations import link_field
from orchestration.objects.type_names import ADDRESS, DEVICE, SITE, VM
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.things import is_a_set, is_only_a_kind, reached_by
from orchestration.understand.meanings import ANYWHERE, Name, Query, Things
from orchestration.understand.relating import Condition, all_of
from orchestration.understand.words.spans import Span
from orchestration.understand.words.vocabulary import vocabulary_of

Fact = Callable[[Things], list[str]]  # the fields that its words ask of these things; none if they have no such

_WHERE = {SITE: ["region", "physical_address"], VM: ["site", "cluster", "device", "rack"]}
_FACT_BEHIND = {"tag": "tags", "cabled": "cable"}

GRAMMAR.name(
    facts="{+facts:fact} ((,|[,] (and|plus)|/) [its|their] {+facts:fact})*",
    # How an object stands to its own facts: "which rack is it in", "which OS does it run".
    stands="[<located>|running|assigned|configured|set] [in|on|at|to|with|under|for|from|as]|using|part of|a member of",
    does="have|use|run|(run|live|sit|reside) (on|in|at)|belong to|(fall|come) under|(land|terminate) (at|in)|go to|"
    "serve|carry",
    also="[,] (and|,) {+facts:further_fact}",
)


@frame("fact", "[current|exact|recorded|configured|assigned|allocated] {span}")
def _field(context: Context, span: Span) -> Iterator[Fact]:
    def fact(things: Things) -> list[str]:
        if span.key == "location" and things.type != "dcim.location":
            return _where(context, things)
        # "The ips of sw01" are all of its addresses, and not just its primary one.
        is_a_list = (
            span.noun and span.plural and link_field(context.schema, context.schema.types[span.noun], things.type)
        )
        return [] if is_a_list and things.origin == "name" else context.fields_named(things, span)

    if span.fields:
        yield fact
    elif "/" in span.key and all(part in vocabulary_of(context.schema).fields for part in span.key.split("/")):
        parts = [
            replace(span, key=key, fields=tuple(vocabulary_of(context.schema).fields[key]))
            for key in span.key.split("/")
        ]
        yield lambda things: _fields(things, [each for part in parts for each in _field(context, part)])


def _where(context: Context, things: Things) -> list[str]:
    names = _WHERE.get(things.type, ["site", "location", "rack", "position", "device"])
    return [name for name in names if paths_of(context.type_of(things), name)]


@frame("asked", "where {field=where}", "how tall {field=u_height}", "how long {field=length}")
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
    "(<which>|who|how much|how many) [<be> [its]] {fact} [<be> it <stands>|<do> it <does>]",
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
    "[who is] <facts> [[that|which] <be>] [<is_set>|registered] (of|for|on|off|from) [each] {things} "
    "[[,] in (gb|mb|gbps|mbps)] <also>*",
    "(what|who) <facts> (of|for|on) {things} <be>",
    "<facts> {things:named}",
    "{things:named} [,] {+facts:fact} ([,|[,] and|/] {+facts:fact})*",
    "{things} [,] ((with|including|showing|along with) [their|its]|and (their|its)) <facts>",
    "(<which>|how much|how many) <facts> (<be> {things} <stands>|<do> {things} <does>|(has|have) {things} [got]) "
    "[[,] in (gb|mb|gbps|mbps)] <also>*",
    "(<which>|how much|how many) <facts> {things} (<be> <stands>|has|uses|runs|runs on|belongs to)",
    "(<which>|how much|how many) <facts> (<be> [<is_set>|allocated|running|installed|used]|do we have|runs) "
    "(on|to|for) {things:named}",
    "(in|on|at|to) <which> <facts> (<be> {things} [<located>|running|assigned]|<do> {things} (run|live|sit|belong)|"
    "(runs|lives|sits|belongs) {things})",
    "<which> {+facts:fact} (hosts|holds|contains|owns|provides|supplies|runs|is hosting) {things:named}",
    "{things:named} [,] [is|lives|runs|sits] [<located>|running] [in|on|at] <which> <facts> <also>*",
    "{+facts:asked} [<be>|<do>|can i find] {things} [<located>|live|sit|run|running|at|land|terminate] <also>*",
    "{+facts:asked} {things} <be> [<located>]",
    "{things:named} [,] {+facts:asked} [is it]",
    "<which> {+facts:fact} of (device|box|switch|router|server|firewall|cable|circuit) is {things:named}",
)
def _facts(context: Context, things: Things, facts: tuple[Fact, ...]) -> Iterator[Query]:
    yield from _with_fields(things, _fields(things, facts))


def _with_fields(things: Things, fields: list[str]) -> Iterator[Query]:
    is_definite = things.named or things.plural or things.tests
    is_typed_already = any([name.code] == fields for name in things.named)  # "serial ABC123" asks for its device
    if fields and is_definite and not (is_only_a_kind(things) or things.article == "a" or is_typed_already):
        yield Query(things, {"fields": fields} | ({"show": "one"} if things.named and not things.plural else {}))


@frame("question", "[<which>|who is|how much|how many] <facts> <also>*", "{+facts:asked}", "with <facts>")
@frame("question", "[who is] its <facts> <also>* {whose=its}", "[with|including] their <facts> {whose=their}")
def _of_the_topic(context: Context, facts: tuple[Fact, ...], whose: str = "") -> Iterator[Query]:
    """`serial?` asks of the object under discussion, or of each in the last list."""
    it, those, sentence = context.topic.it, context.topic.those, context.sentence
    ends_in_a_plural = any(span.noun and span.plural for span in sentence.ending_at(len(sentence.tokens)))
    if ends_in_a_plural and not whose and not sentence.says("with"):
        return  # "and racks?" asks for racks
    is_about_a_list = those is not None and (it is None or those.type not in it.types)
    if those and (whose == "their" or (not whose and is_about_a_list)):
        yield from _facts(context, those, facts)
    elif it and whose != "their":
        for things in as_things(it):
            yield from _facts(context, things, facts)


def as_things(it: Name) -> list[Things]:
    """What "it" is, once for each type that it could be of."""
    if it.together and len(it.types) > 1:
        return []
    several = it.together and len(it.entries) > 1
    return [Things(kind, named=(it.of_type(kind),), plural=several, origin="name") for kind in it.types]


@frame("question", "{owner:span} <facts> (of|for|on) {things}")
def _through(context: Context, owner: Span, facts: tuple[Fact, ...], things: Things) -> Iterator[Query]:
    """`the host ip of web01`. In "the device serial of sw01", the device is sw01 itself."""
    reached = list(reached_by(context, things, owner))
    for each in reached or ([things] if owner.noun == things.type else []):
        yield from _facts(context, each, facts)


@frame(
    "question",
    "when (<do>|will|did) ({term} (on|of|for) {things}|{things} {term}|its {term}|{term}|{things}) "
    "(<expire>|terminate)",
    "when (<do>|will) {things} (go|run) out of {term}",
    "when (<do>|will|did) {term} <expire> (on|for) {things}",
    "when was {things:named} (created|added) {term=created}",
    "until when is {things} (under|in) {term}",
    "when was {things} installed {term=install_date}",
    "what <be> {things} (running {term=platform}|(called|named) {term=name})",
    "what (kind|sort) of (device|box|switch|router|server|firewall) is {things} {term=device_type}",
)
def _by_a_verb(context: Context, things: Things | None = None, term: str | None = None) -> Iterator[Query]:
    fields = [term] if term else ["termination_date", *vocabulary_of(context.schema).terms.values()]

    def fact(each: Things) -> list[str]:
        return [name for name in fields if paths_of(context.type_of(each), name)]

    yield from _facts(context, things, (fact,)) if things else _of_the_topic(context, (fact,))


@frame(
    "question",
    "[more|some|full|all] (details|detail|info|information|specs|card|everything) (about|on|of|for) {things}",
    "(describe|tell me [more] about|what do (we|you) (know|have) (about|on)|what can you tell me about|about) {things}",
    "{things:named} (details|info|specs)",
    "<which> {kind:cue} (is|has|have|got) {things:named}",
    "(who|what) (has|is) {things:named} {by_code=true}",
    "what {kind:cue} {things:named} is",
    "is there (a|an) {things:named}",
    "(do we have|does) [a|an] {things:named} [exist]",
)
def _card(context: Context, things: Things, kind: str | None = None, by_code: bool = False) -> Iterator[Query]:
    if kind not in (None, things.type) and (kind, things.type) != (DEVICE, VM):
        return
    if (kind or by_code) and things.type == ADDRESS:
        return  # a report says whose it is
    if by_code and not things.named[0].code:
        return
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
)
@frame("terse", "{things:named} [still] {+said:adjective}")
def _whether(context: Context, things: Things, said: tuple[Condition, ...]) -> Iterator[Query]:
    """ "Is it in rack A01?" is answered with its rack, which says more than yes or no."""
    if (things.plural and is_a_set(things)) or things.article:
        return
    object_type = context.type_of(things)
    for tests in all_of(context, said)(replace(things, plural=True, word=None)):
        names = [_FACT_BEHIND.get(test.field, test.field) for test in tests]
        # A region's children are in it too, and a device can have other addresses than its primary one.
        specs = [spec_of(context.schema, object_type, name) if name not in ("id", "region") else None for name in names]
        if tests and ANYWHERE not in tests and all(specs):
            yield from _with_fields(things, list(dict.fromkeys(names)))
        elif tests and ANYWHERE not in tests and "region" in names:
            yield Query(Things(things.type, tests), {"show": "all"}, among=things)
