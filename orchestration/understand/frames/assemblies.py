"""The parts of a whole: a stack's members, a chassis's blades, a LAG's members and a port's subinterfaces."""

from collections.abc import Iterator

from orchestration.objects.type_names import DEVICE, INTERFACE, MODULE_BAY, STACK
from orchestration.understand.combining import Condition, Tests
from orchestration.understand.context import Context
from orchestration.understand.frames.facts import Fact
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.meanings import Name, Query, Test, Things

# By the parts' word and the type of the whole: the parts' type, and their field for the whole.
_PARTS = {
    ("members", STACK): (DEVICE, "virtual_chassis"),
    ("members", INTERFACE): (INTERFACE, "lag"),
    ("subinterfaces", INTERFACE): (INTERFACE, "parent"),
    ("blades", DEVICE): (DEVICE, "parent_device"),
}

GRAMMAR.name(
    lag="lag|bundle|port channel|port-channel|portchannel|etherchannel|bond",
    subinterfaces="subinterfaces|sub interfaces|sub-interfaces|subifs|child interfaces",
    parts="([stack|<lag>] members|member (ports|interfaces|links|switches|devices)) {word=members}|"
    "<subinterfaces> {word=subinterfaces}|(blades|blade servers|child devices) {word=blades}",
)


@frame("cue", "<lag> {kind=dcim.interface}", "(chassis|enclosure) {kind=dcim.device}")
@frame("cue", "(line card|linecard|card|module) {kind=dcim.modulebay}")
def _whole_as_cue(context: Context, kind: str) -> Iterator[str]:
    if kind != MODULE_BAY or any(port.type == MODULE_BAY for span in context.sentence.spans for port in span.ports):
        yield kind


@frame("things", "<parts> [<be>] (of|in|on|for|under) {whole:name}", "{whole:name} <parts>")
def _parts_of(context: Context, word: str, whole: Name) -> Iterator[Things]:
    if word == "members" and (stack := context.stack_of(whole)):
        whole = stack
    for kind in whole.types:
        if (word, kind) in _PARTS:
            of_type, field = _PARTS[word, kind]
            yield Things(of_type, (Test(field, (whole.of_type(kind),)),))


@frame("question", "<count> <parts> does {whole:name} have {show=count}", "<which> <parts> does {whole:name} have")
def _parts_it_has(context: Context, word: str, whole: Name, show: str = "") -> Iterator[Query]:
    yield from (Query(things, {"show": show} if show else {}) for things in _parts_of(context, word, whole))


@frame("phrase", "([<present>] (in|inside)|part of|bundled (in|into)) {whole:name}")
@frame("verb", "(make up|makes up|belong to|belongs to|are members of) {whole:name}")
def _inside(context: Context, whole: Name) -> Iterator[Condition]:
    """Only a LAG has ports in it, and only a chassis devices, so NetBox has to bear the reading out."""

    def condition(things: Things) -> Iterator[Tests]:
        field = {INTERFACE: "lag", DEVICE: "parent_device"}.get(things.type)
        if field and things.plural and things.type in whole.types and whole.found:
            yield (Test(field, (whole.of_type(things.type),), checked=True),)

    yield condition


@frame("head", "lags|bundles|port channels|port-channels|portchannels|etherchannels|bonds")
def _lags(context: Context) -> Iterator[Things]:
    yield Things(INTERFACE, (Test("type", ("lag",)),))


@frame("head", "<subinterfaces>")
def _subinterfaces(context: Context) -> Iterator[Things]:
    yield Things(INTERFACE, (Test("parent", op="empty", negate=True),))


@frame(
    "question",
    "<facts> (of|for|on) {stack:name}",
    "{stack:name} <facts>",
    "<which> <facts> (<be> {stack:name} <stands>|<do> {stack:name} <does>)",
    "{+facts:asked} <be> {stack:name}",
)
def _facts_of_a_stack(context: Context, stack: Name, facts: tuple[Fact, ...]) -> Iterator[Query]:
    """NetBox records serials, models and racks on the members, and hardly anything on the stack."""
    if stack.types != [STACK] or all(fact(Things(STACK, named=(stack,), origin="name")) for fact in facts):
        return
    members = Things(DEVICE, (Test("virtual_chassis", (stack,)),), origin="name")
    if all(found := [fact(members) for fact in facts]):
        yield Query(members, {"fields": list(dict.fromkeys(name for names in found for name in names))})
