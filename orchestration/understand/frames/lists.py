"""The slots of a question about a whole list: its items, and the columns to show."""

from collections.abc import Iterator

from orchestration.objects.attributes import paths_of
from orchestration.objects.type_names import ADDRESS, CIRCUIT, DEVICE, VM
from orchestration.reports.lists.columns import OR
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.words.spans import Span

LIST_MARK = "☰"  # stands in a sentence for the items that were taken out of it


@frame("items", "{span}")
def _pasted(context: Context, span: Span) -> Iterator[list[str]]:
    if span.text == LIST_MARK and context.topic.pasted:
        yield list(context.topic.pasted)


@frame("items", "{first:span} (, [and]|and) {second:span}")
def _two_addresses(context: Context, first: Span, second: Span) -> Iterator[list[str]]:
    if {first.shape, second.shape} <= {"address", "mac"} and not second.value.startswith("255."):
        yield [first.text, second.text]


@frame("columns", "{+each:column} ((, [and]|and|plus_sign) {+each:column})*")
def _columns(context: Context, each: tuple[str, ...]) -> Iterator[list[str]]:
    yield list(each)


@frame("column", "{span}")
def _column(context: Context, span: Span) -> Iterator[str]:
    # The "vms of" three hosts are a list of their own, whereas their "racks" are a column.
    kinds = (DEVICE, CIRCUIT) if span.noun and span.plural else (DEVICE, VM, ADDRESS, CIRCUIT)
    types = [context.schema.types[kind] for kind in kinds if kind in context.schema.types]
    facts = [name for name in span.fields if name == "mac_address" or any(paths_of(kind, name) for kind in types)]
    if facts:
        yield OR.join(name for name in facts if name != "physical_address" or not facts[1:])
