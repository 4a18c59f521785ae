"""A run of tokens with everything that it could mean, and a sentence of such spans. Neither ever changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from orchestration.names.entries import Entry
from orchestration.names.identifiers import Shared
from orchestration.understand.words.amounts import Amount
from orchestration.understand.words.times import Period
from orchestration.understand.words.tokens import Shape, Token
from orchestration.understand.words.vocabulary import Vocabulary

LITERALS = ("address", "prefix", "partial", "mac")
LONGEST_PHRASE = 7


@dataclass(frozen=True, eq=False)
class Span:
    start: int
    end: int
    text: str
    key: str
    shape: Shape = "word"
    value: str = ""  # an address, prefix or MAC in its usual spelling
    noun: str | None = None  # the type that it is a word for
    roles: tuple[Entry, ...] = ()  # the device roles that it is a word for: "switches"
    plural: bool = False
    fields: tuple[str, ...] = ()
    choice: bool = False  # a choice's value, or a flag such as "disabled"
    amount: Amount | None = None
    periods: tuple[Period, ...] = ()  # two for "in March": the last one and the next
    entries: tuple[Entry, ...] = ()  # objects with this name
    partial: tuple[Entry, ...] = ()  # objects with these words in their name
    cued: tuple[Entry, ...] = ()  # objects that it names only beside their noun: the 10 of "vlan 10"
    ports: tuple[Entry, ...] = ()  # ports of that name on the devices under discussion
    shared: tuple[Shared, ...] = ()  # fields that hold it as their value
    code: str = ""  # the field by which `entries` were found, if it is not their name: `serial`

    @property
    def names(self) -> tuple[Entry, ...]:
        return (*self.entries, *self.partial)

    @property
    def is_vocabulary(self) -> bool:
        """Whether it is a word for a type, a role, a field or a choice."""
        return bool(self.noun or self.roles or self.fields or self.choice)

    @property
    def is_meaningful(self) -> bool:
        literal = self.shape in (*LITERALS, "length", "pattern")
        found = self.names or self.ports or self.shared
        return bool(self.is_vocabulary or found or self.amount or self.periods or literal)


class Sentence:
    """Every token has a span of its own, and longer spans overlap those."""

    def __init__(
        self,
        text: str,
        tokens: Sequence[Token],
        spans: Iterable[Span],
        known: frozenset[str],
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self.vocabulary = vocabulary or Vocabulary()  # the one that it was tagged by
        self.text = text
        self.tokens = tokens
        self.spans = list(spans)
        self._known = known  # the words that frames name
        self.starting_at: dict[int, list[Span]] = defaultdict(list)
        for span in self.spans:
            self.starting_at[span.start].append(span)

    def having(self, changed: Iterable[Span]) -> "Sentence":
        """This sentence with these spans in place of those over the same tokens."""
        spans = {(span.start, span.end): span for span in [*self.spans, *changed]}
        return Sentence(self.text, self.tokens, spans.values(), self._known, self.vocabulary)

    def typed(self, start: int, end: int) -> str:
        """These tokens as the person wrote them."""
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def ending_at(self, end: int) -> list[Span]:
        return [span for span in self.spans if span.end == end]

    def says(self, *phrases: str) -> bool:
        return any(phrase in found for found in self.phrases for phrase in phrases)

    def is_ordinary(self, span: Span) -> bool:
        return span.key in self._known

    @cached_property
    def unknown(self) -> list[Span]:
        """The tokens that mean nothing to NetBox and are in no frame."""
        meant = {index for span in self.spans if span.is_meaningful for index in range(span.start, span.end)}
        single = (span for span in self.spans if span.end == span.start + 1 and span.start not in meant)
        return [span for span in single if not self.is_ordinary(span)]

    @cached_property
    def phrases(self) -> list[dict[str, int]]:
        """For each place, the runs of words that start there and where each ends. Quoted text is never a word."""
        found: list[dict[str, int]] = [{} for _ in range(len(self.tokens) + 1)]
        for start in range(len(self.tokens)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(self.tokens)) + 1):
                if self.tokens[end - 1].shape == "text":
                    break
                found[start][" ".join(token.key for token in self.tokens[start:end])] = end
        return found
