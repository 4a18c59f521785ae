"""Finding things by what is written on them: words, part of a MAC, a part number, or a custom field's value."""

from collections.abc import Iterator
from dataclasses import replace

from orchestration.netbox.schema.versions.features import mac_types, macs_are_objects
from orchestration.objects.type_names import DEVICE, INTERFACE, SERVICE, VM, VM_INTERFACE
from orchestration.steps import Operator
from orchestration.text.addresses import mac_parts
from orchestration.understand.combining import Condition, Tests, all_of, narrowed
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import FUNCTION_WORDS, GRAMMAR, frame
from orchestration.understand.meanings import Linked, Name, Query, Test, Things
from orchestration.understand.relating import by_name
from orchestration.understand.words.spans import Span

_PLATFORM = "dcim.platform"

GRAMMAR.name(
    few_words="{+spans:text} [{+spans:text} [{+spans:text} [{+spans:text}]]]",
    part_of_a_mac="[that] ((ending|ends) (in|with) {op=ends}|(starting|starts|beginning|begins) with {op=starts}|"
    "(containing|contains|like|matching) {op=contains})",
    who_has="(who|what|<which> (device|host|port|interface)) (has|owns)|where is|whose [is]",
    a_mac="[a|an|any] (mac|macs|mac address|mac addresses)",
)


@frame("words", "<few_words>")
def _words(context: Context, spans: tuple[Span, ...]) -> Iterator[str]:
    if len(spans) == 1 or all(span.shape != "text" for span in spans):
        yield spans[0].text if len(spans) == 1 else context.sentence.typed(spans[0].start, spans[-1].end)


@frame("unknown_words", "<few_words>")
def _unknown_words(context: Context, spans: tuple[Span, ...]) -> Iterator[str]:
    """ "Search for offline switches" asks for a list, and "search for sw01" for a card."""
    sentence = context.sentence
    asks_for_objects = any(span.noun or span.roles for span in sentence.spans if span.start >= spans[0].start)
    if any(span in sentence.unknown or span.shape == "number" for span in spans) and not asks_for_objects:
        yield from _words(context, spans)


@frame("phrase", "(mentioning|referencing|referring to) {words}")
@frame("verb", "(mention|mentions|references|(refer|refers) to) {words}")
def _mentioning(context: Context, words: str) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        object_type = context.type_of(things)
        if "q" in object_type.filters and "description" in object_type.fields:
            yield (Test("q", (words,)),)

    yield condition


@frame("having", "{words} in [their|its|a] {field:span}")
def _in_a_field(context: Context, words: str, field: Span) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        for name in {"description", "comments", "label"}.intersection(context.fields_named(things, field)):
            yield (Test(name, (words,), "contains"),)

    yield condition


@frame("hex", "<few_words>")
def _hex(context: Context, spans: tuple[Span, ...]) -> Iterator[str]:
    text = " ".join(span.text for span in spans)
    if spans[0].shape != "mac" and mac_parts(text, "contains"):
        yield text


@frame(
    "question",
    "[<which>|<who_has>] <a_mac> <part_of_a_mac> {hex}",
    "[<who_has>] (mac|mac address) {hex}",
)
def _by_part_of_a_mac(context: Context, hex: str, op: Operator = "contains") -> Iterator[Query]:
    for kind in mac_types(context.schema):
        yield Query(Things(kind, (Test("mac_address", (hex,), op, checked=kind == VM_INTERFACE),)))


@frame("head", "(mac|mac address)", "(macs|mac addresses) {plural=true}")
def _interfaces_for_their_macs(context: Context, plural: bool = False) -> Iterator[Things]:
    if macs_are_objects(context.schema):
        return
    # The MACs of a host are not those of its VMs.
    names_a_device = any(entry.type == DEVICE for span in context.sentence.spans for entry in span.entries)
    for kind in [INTERFACE] if names_a_device else [INTERFACE, VM_INTERFACE]:
        yield Things(kind, (Test("mac_address", op="empty", negate=True),), plural=plural)


@frame("phrase", "(running|on|using|with) {span}")
@frame("before", "{span}")
@frame("verb", "((run|runs) [on]|use|uses) {span}")
def _with_the_value(context: Context, span: Span) -> Iterator[Condition]:
    if span.shared:
        yield lambda things: [(Test(each.field, (each.value,)),) for each in span.shared if each.type == things.type]


@frame("phrase", "running {span}")
@frame("verb", "(run|runs) {span}")
def _with_a_service(context: Context, span: Span) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        if things.type not in (DEVICE, VM):
            return
        services = Things(SERVICE, (Test("name", (span.text,), checked=True),))
        link = Linked(services.also(Test("parent_object_type", (things.type,))), "parent")
        yield (Test("id", (link,)),)

    if _may_be_a_service(span):
        yield condition


def _may_be_a_service(span: Span) -> bool:
    return span.shape == "word" and not (span.names or span.noun or span.choice or span.key in FUNCTION_WORDS)


@frame("phrase", "(running|on) {platform:name} {span}")
@frame("verb", "(run|runs) {platform:name} {span}")
def _with_a_platform_and_version(context: Context, platform: Name, span: Span) -> Iterator[Condition]:
    for version in _with_the_value(context, span):
        yield all_of(context, [by_name(context, [platform], types=[_PLATFORM]), version])


@frame("head", "[part number|part|p/n] {span}")
def _holders_of_the_value(context: Context, span: Span) -> Iterator[Things]:
    for each in span.shared:
        yield Things(each.type, (Test(each.field, (each.value,)),), origin="kind")


@frame(
    "question", "(what|who|anything|is anything) [still] (is running|running|runs|is on|on|has|uses) {span} {+after}*"
)
@frame("question", "where (is|are) {span} (used|installed|deployed) {+after}*", "where do we use {span}")
def _what_runs(context: Context, span: Span, after: tuple[Condition, ...] = ()) -> Iterator[Query]:
    """A version, a platform or a service."""
    found = [Things(each.type, (Test(each.field, (each.value,)),)) for each in span.shared]
    if context.sentence.says("running", "runs"):
        platform = by_name(context, [Name(span.text, span.entries, span.partial)], types=[_PLATFORM])
        for kind in (DEVICE, VM):
            found += [Things(kind, (replace(test, checked=True),)) for [test] in platform(Things(kind))]
        if _may_be_a_service(span):
            found.append(Things(SERVICE, (Test("name", (span.text,), checked=True),)))
    for things in found:
        yield from map(Query, narrowed(context, things, after))
