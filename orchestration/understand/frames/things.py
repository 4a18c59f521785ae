"""Noun phrases: a noun with the conditions before and after it, named objects, and "those"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from orchestration.objects.attributes import spec_of
from orchestration.objects.type_names import ADDRESS, CIRCUIT, DEVICE, DEVICE_TYPE, ROLE, VM
from orchestration.understand.combining import Condition, narrowed
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.frames.names import Names
from orchestration.understand.meanings import Linked, Name, Test, Things
from orchestration.understand.relating import by_name
from orchestration.understand.words.spans import Span
from orchestration.understand.words.tokens import phrase_key

_PART_ROLE = "dcim.inventoryitemrole"
# Names that can stand for the objects of their kind: "any Juniper?", "how many MPLS?".
_KINDS = {
    "dcim.manufacturer": DEVICE,
    DEVICE_TYPE: DEVICE,
    "circuits.circuittype": CIRCUIT,
    "dcim.moduletype": "dcim.module",
}
# Their names are ordinary words, so only a noun makes one of these the subject: "the role firewall".
_NEED_THEIR_NOUN = (ROLE, _PART_ROLE, "ipam.role", "dcim.rackrole", "tenancy.contactrole", "circuits.circuittype")
# Nouns that say more than their type does, each with the fields whose test makes up for that.
_LOOSE_NOUNS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["network device", "network equipment", "network gear"], ("role",)),
    **dict.fromkeys(["switch port", "switchport"], ("device", "virtual_chassis")),
    **dict.fromkeys(["child prefix", "child prefixes"], ("within",)),
    "disk": ("virtual_machine", "id"),
    "socket": (),
}

# "Failed and unracked devices" may be those that are either.
GRAMMAR.name(modifiers="({+before} [,|and {either=true}])*")


@frame("head", "{span}")
def _noun(context: Context, span: Span) -> Iterator[Things]:
    if span.noun and (not span.roles or span.noun == DEVICE):
        yield Things(span.noun, plural=span.plural, word=span)
    # "Hosts" may also be VMs, or just the devices that run those.
    if span.key in ("machines", "hosts") and not _follows_on(context, span):
        yield Things(VM, word=span, doubtful=True)
        yield Things(DEVICE, (Test("cluster", op="empty", negate=True),), word=span)


def _follows_on(context: Context, span: Span) -> bool:
    """Only a device is something to run on."""
    return any(token.key == "on" for token in context.sentence.tokens[max(0, span.start - 3) : span.start])


@frame("head", "{+spans:span} ((,|[,] and {joined=and}|[,] or {joined=or}|/ {joined=or}) {+spans:span})*")
def _roles_or_kinds(context: Context, spans: tuple[Span, ...], joined: str = "or") -> Iterator[Things]:
    plural = spans[-1].plural or len(spans) > 1
    if all(span.roles for span in spans):
        names = tuple(Name(span.text, span.roles, together=True) for span in spans)
        of_role = [Test("role", names, with_and=joined == "and")]
        if len(spans) == 1 and "server" in spans[0].key and any(role.words[-1] == "oob" for role in spans[0].roles):
            of_role.append(Test("console_server_ports", (True,)))  # that role often has switches too
        yield Things(DEVICE, tuple(of_role), plural=plural, word=spans[-1])
        if len(spans) == 1 and re.search(r" servers?$", spans[0].key):  # "database servers" are as often VMs
            yield Things(VM, (Test("role", names, checked=True),), plural=plural, word=spans[-1])
    elif not any(span.is_vocabulary for span in spans):
        members = [Name(span.text, span.entries, span.partial) for span in spans]
        for kind, of_type in _KINDS.items():
            for tests in by_name(context, members, joined, [kind])(Things(of_type)):
                yield Things(of_type, tests, plural=plural, origin="kind")


@frame("head", "{span}")
def _parts_by_their_role(context: Context, span: Span) -> Iterator[Things]:
    """`optics`. "PSUs" are power ports, unless a status is asked for, which those do not have."""
    singular = span.text.removesuffix("s")
    roles = context.turn.directory.exact(singular, [_PART_ROLE]) if singular != span.text else []
    if roles and (not (span.noun or span.roles) or context.sentence.says("failed", "offline", "planned", "status")):
        yield Things("dcim.inventoryitem", (Test("role", (Name(span.text, tuple(roles)),)),), word=span)


@frame("head", "ipv4 {family=4}", "ipv6 {family=6}")
def _addresses_of_a_family(context: Context, family: int) -> Iterator[Things]:
    yield Things(ADDRESS, (Test("family", (family,)),), plural=False, origin="kind")


@frame("those", "those|them|these|they|(those|these) ones", "(those|these) {head}", "that lot|that list")
def _those(context: Context, head: Things | None = None) -> Iterator[Things]:
    those = context.topic.those
    if those and (head is None or (head.type == those.type and head.plural)):
        yield those.also(*(test for test in (head.tests if head else ()) if test not in those.tests))


@frame(
    "things",
    "[(a|an) {article=a}|(any|some) {article=any}|(all [of]|every|each) {article=all}] <modifiers> {head} "
    "({+after} ({+after}|{+after:joined})*|)",
    "[all [of]] {head:those} {+after}*",
)
def _described(
    context: Context,
    head: Things,
    before: tuple[Condition, ...] = (),
    after: tuple[Condition, ...] = (),
    article: str = "",
    either: bool = False,
) -> Iterator[Things]:
    plural = head.plural or article in ("any", "all")
    if before and any(len(test.values) > 1 for test in head.tests):  # "Cisco routers and switches": both Cisco's?
        head = replace(head, tests=tuple(replace(test, doubtful=True) for test in head.tests))
    start = replace(head, tests=() if before else head.tests, article=article, plural=plural)
    own: list[Condition] = [lambda _: [head.tests]] if before else []
    for things in narrowed(context, start, [*before, *own, *after]):
        yield replace(things, doubtful=things.doubtful or either or _is_loosely_named(things))


def _is_loosely_named(things: Things) -> bool:
    noun = things.word.key if things.word else ""
    settling = _LOOSE_NOUNS.get(noun, _LOOSE_NOUNS.get(noun.removesuffix("s")))
    return settling is not None and not any(test.field in settling for test in things.tests)


@frame("things", "{things:named}", "lparen {things} rparen")
def _as_it_is(context: Context, things: Things) -> Iterator[Things]:
    yield things


@frame("named", "{names}")
def _named(context: Context, names: Names) -> Iterator[Things]:
    members = names.members
    for member in members:
        is_a_word = context.sentence.vocabulary.knows(phrase_key(member.text)) or ROLE in member.types
        is_a_plural = member.doubt == 1 and any(
            span.plural and span.text == member.text for span in context.sentence.spans
        )  # "MX204s" are devices, and not the model
        if (is_a_word or is_a_plural) and not member.cued:
            return
    for kind in members[0].types:
        fits = all(kind in member.types for member in members) and kind in context.schema.types
        is_part_of_a_group = members[0].together and len(members[0].types) > 1  # all that an alert named, or nothing
        if fits and not is_part_of_a_group and (members[0].cued or kind not in _NEED_THEIR_NOUN):
            named = tuple(member.of_type(kind) for member in members)
            yield Things(kind, named=named, plural=len(members) > 1, origin="name", joined=names.joined)


@frame(
    "things",
    "{word:span} (of|for) {owner:things}",
    "{owner:named} {word:span}",
    "same {word:span} as {owner:named}",
    "{word:span} [that|which|where] {owner:named} (is|runs|lives|sits) (in|on|at)",
)
def _related(context: Context, word: Span, owner: Things) -> Iterator[Things]:
    """`the host of web01`, for a question that goes on from that host."""
    if not word.plural and not word.key.endswith("s") and owner.origin != "kind":
        yield from reached_by(context, owner, word)


def reached_by(context: Context, owner: Things, word: Span) -> Iterator[Things]:
    for field in context.fields_named(owner, word):
        spec = spec_of(context.schema, context.type_of(owner), field)
        if spec and spec.kind == "object" and spec.related in context.schema.types:
            yield Things(spec.related, (Test("id", (Linked(owner, field),)),), plural=owner.plural, origin="fact")


def is_a_set(things: Things) -> bool:
    """Whether the words describe objects, so that these can be listed or counted."""
    return things.origin in ("noun", "kind", "thread")


def is_only_a_kind(things: Things) -> bool:
    """A lone `Juniper` names the manufacturer."""
    return things.origin == "kind" and len(things.tests) == 1 and not things.plural
