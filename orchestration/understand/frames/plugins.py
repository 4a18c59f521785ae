"""Ways to ask about plugins' objects. The schema says what is tied to what, so the verbs here only say that it is."""

from collections.abc import Iterator

from orchestration.objects.plugin_links import address_fields
from orchestration.understand.combining import Condition, Tests
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.values import Value
from orchestration.understand.meanings import Linked, Query, Test, Things
from orchestration.understand.plugin_relating import tied_to
from orchestration.understand.words.spans import Span

_ASN = "ipam.asn"


@frame("phrase", "(to|towards|(pointing|linked|tied) to|pointing at|covered by|covering|peering with) {others:named}")
@frame("verb", "((point|points) (to|at)|cover|covers|(peer|peers) with) {others:named}")
def _tied(context: Context, others: Things) -> Iterator[Condition]:
    yield lambda things: [(test,)] if (test := tied_to(context.schema, things.type, others)) else []


@frame("phrase", "(of|for|with|to|pointing (to|at)|resolving to) {span}")
@frame("verb", "((point|points) (to|at)|(resolve|resolves) to) {span}")
def _holding_an_address(context: Context, span: Span) -> Iterator[Condition]:
    """A DNS record holds its address as text, whether or not IPAM has that address."""

    def condition(things: Things) -> Iterator[Tests]:
        yield from ((Test(name, (span.value,)),) for name in address_fields(context.type_of(things)))

    if span.shape == "address":
        yield condition


@frame(
    "question",
    "<which> {word:span} <be> {others:named} (on|under|in|covered by|assigned to)",
    "<be> {others:named} (on|under|covered by) [a|an|any] {word:span}",
)
def _what_it_is_tied_to(context: Context, word: Span, others: Things) -> Iterator[Query]:
    is_a_fact = bool(context.fields_named(others, word))
    if word.noun and not is_a_fact and (test := tied_to(context.schema, word.noun, others)):
        yield Query(Things(word.noun, (test,)))


@frame("question", "(what|where) does {things:named} (resolve|point) to")
def _its_value(context: Context, things: Things) -> Iterator[Query]:
    if "value" in address_fields(context.type_of(things)) and not things.plural:
        yield Query(things, {"fields": ["value"], "show": "one"})


@frame("value", "{span}")
def _as_number(context: Context, span: Span) -> Iterator[Value]:
    """`remote AS 64500`."""
    if span.shape == "number" and span.value.isdecimal() and int(span.value[:11]) < 2**32:
        asns = Linked(Things(_ASN, (Test("asn", (int(span.value),)),), origin="fact"))
        yield (
            lambda things, field, spec: (
                [(Test(field, (asns,)),)] if spec.related == _ASN and context.type_of(things).plugin else []
            )
        )
