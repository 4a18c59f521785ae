"""Conditions that link two nouns: "VMs on hypervisors", "sites with firewalls", "racks with over 5 devices"."""

from collections.abc import Iterator
from dataclasses import replace

from orchestration.objects.type_names import DEVICE, INTERFACE
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.combining import Condition, Tests, all_of, doubted, negated
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.things import is_a_set, is_only_a_kind
from orchestration.understand.frames.values import Bound
from orchestration.understand.meanings import Things
from orchestration.understand.relating import belonging_to, holding


@frame("phrase", "[<present>|running] (in|at|on|inside|of|for|from|assigned to|belonging to|owned by) {inner:things}")
@frame("verb", "((live|lives|sit|sits|run|runs) (in|at|on)|(belong|belongs) to) {inner:things}")
def _of_things(context: Context, inner: Things) -> Iterator[Condition]:
    is_a_phrase = inner.plural or inner.article or inner.tests  # a lone noun opens a name: "in rack A01"
    if inner.origin != "name" and is_a_phrase and not is_only_a_kind(inner) and not _is_quantified(inner):
        yield belonging_to(context, inner)


def _is_quantified(inner: Things) -> bool:
    """ "Sites with all devices offline" says more than a link does."""
    return inner.article == "all" and not (inner.plural and inner.word and inner.word.plural and len(inner.tests) < 2)


@frame("having", "{inner:things} [<is_set>|installed|(in|on|at) (it|them)]")
@frame("phrase", "(used by|containing|holding|hosting) {inner:things}", "where {inner:clause}", "whose {inner:clause}")
@frame("verb", "(contain|contains|hold|holds|host|hosts|own|owns) {inner:things}")
def _holding(context: Context, inner: Things) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        own_fields = context.fields_named(things, inner.word) if inner.word and not inner.tests else []
        if any(spec.kind == "text" for name, spec in context.type_of(things).fields.items() if name in own_fields):
            return  # a site's "address" is its own field, and no IP address
        yield from all_of(context, [holding(context, each) for each in _each_of(inner)])(things)

    asks_for_columns = context.sentence.says("with their", "with its")
    if is_a_set(inner) and inner.article != "all" and not asks_for_columns:
        yield _doubted_if_loose(context, condition, inner)


def _doubted_if_loose(context: Context, held: Condition, inner: Things) -> Condition:
    return lambda things: (doubted(held) if _is_held_loosely(context, things, inner) else held)(things)


def _is_held_loosely(context: Context, things: Things, inner: Things) -> bool:
    sentence = context.sentence
    # The "ports" of a panel or a PDU are no interfaces.
    are_any_ports = inner.word and "port" in inner.word.key and inner.type == INTERFACE and things.type == DEVICE
    if are_any_ports and not (things.word and "switch" in things.word.key):
        return True
    if things.type in PORT_TYPES and sentence.says("used by"):  # its own ports, or those that it is plugged into
        return True
    # "Sites with switches in all racks" and "tenants with sites in Spain but not Portugal" say more than a link does.
    later = sentence.tokens[inner.word.end :] if inner.word else []
    return any(token.key in ("all", "every", "each", "but") for token in later[:-1])


def _each_of(inner: Things) -> list[Things]:
    """A site "with firewalls and routers" has some of each."""
    listed = next((test for test in inner.tests if test.with_and and not test.negate), None)
    if listed is None:
        return [inner]
    others = tuple(test for test in inner.tests if test is not listed)
    return [replace(inner, tests=(*others, replace(listed, values=(value,)))) for value in listed.values]


@frame("having", "{bound} {inner:things} [installed|(in|on|at) (it|them)]")
@frame("verb", "(contain|contains|hold|holds|host|hosts|own|owns) {bound} {inner:things}")
@frame("phrase", "(containing|holding|hosting) {bound} {inner:things}")
def _holding_so_many(context: Context, bound: Bound, inner: Things) -> Iterator[Condition]:
    limits = bound.as_counts()
    if limits is None or not is_a_set(inner) or inner.article or len(_each_of(inner)) > 1:
        return
    least, most = limits
    conditions = [holding(context, inner, least)] if least > 0 else []
    conditions += [negated(holding(context, inner, most + 1))] if most is not None else []
    readings = [all_of(context, conditions)] if conditions else []
    if least == most and least > 1 and "exactly" not in context.sentence.text.lower():  # "has ten free ports"
        readings.append(holding(context, inner, least))
    for each in readings:
        yield _doubted_if_loose(context, each, inner)
