"""A run of tokens with everything that it could mean, and a sentence of such spans."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from orchestration.names.entries import Entry
from orchestration.objects.type_names import ROLE
from orchestration.understand.tokens import Shape
from orchestration.understand.words import SOFT, TAGS

LITERALS = ("address", "prefix", "partial", "mac")
# A word with one of these tags is never left over, even if it can also be filler.
_NEVER_IDLE = frozenset({"not", "except", "count", "same", "those", "there"})


class Declined(Exception):
    """The grammar cannot account for every word."""

    def __init__(self, words: Iterable[str] = (), reason: str = "") -> None:
        super().__init__(reason)
        self.words = list(words)
        self.reason = reason
        self.refers_back = False  # the message leans on the thread, which should therefore be kept
        self.on_topic = True  # it holds some word of NetBox's
        self.named: list[Entry] = []  # the objects recognised in it
        self.types: list[str] = []  # the types that it mentions


@dataclass(eq=False)
class Span:
    text: str
    key: str
    shape: Shape = "word"
    value: str = ""
    tags: frozenset[str] = frozenset()
    type: str | None = None  # as a noun
    plural: bool = False
    fields: tuple[str, ...] = ()
    choice: bool = False  # a choice's value, or a flag such as "disabled"
    entries: list[Entry] = field(default_factory=list)  # objects with this name
    partial: list[Entry] = field(default_factory=list)  # objects with these words in their name
    shadowed: list[Entry] = field(default_factory=list)  # named like an ordinary word, so meant only after a cue
    cue: str | None = None  # the type that a neighbouring noun gave it
    recalled: bool = False  # a pronoun: `entries` are the thread's subjects, best first
    period: tuple[datetime | None, datetime | None] | None = None
    others: list["Span"] = field(default_factory=list)  # joined to it by "and" or "or"
    conjunction: str = ""

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def is_a(self, *types: str) -> bool:
        """Whether it names an object of these types; for a pronoun, whether it means one first."""
        return any(entry.type in types for entry in (self.entries[:1] if self.recalled else self.names))

    @property
    def names(self) -> list[Entry]:
        return [*self.entries, *self.partial]

    @property
    def is_role(self) -> bool:
        return not self.recalled and any(entry.type == ROLE for entry in self.entries)

    @property
    def is_noun(self) -> bool:
        return bool(self.type or self.is_role) and not self.cue

    @property
    def is_domain(self) -> bool:
        """Whether it could say something about NetBox."""
        return bool(self.type or self.fields or self.choice or self.names) or self.shape not in ("word", "mark")

    @property
    def is_unknown(self) -> bool:
        known = self.tags or self.type or self.fields or self.choice or self.names or self.period
        return not known and self.shape in ("word", "identifier", "text", "mark")

    @property
    def is_idle(self) -> bool:
        """Whether the sentence means the same without it."""
        return self.has(*SOFT) and not self.has(*_NEVER_IDLE) and not self.recalled

    @property
    def number(self) -> float | None:
        return float(self.value) if self.shape == "number" else None


def word_span(word: str) -> Span:
    """A word that the question implies without saying it."""
    return Span(word, word, tags=TAGS[word])


def noun_span(object_type: str) -> Span:
    return Span("", "", type=object_type, plural=True)


class Sentence(list[Span]):
    """Spans that no rule has accounted for yet."""

    def has(self, *tags: str) -> bool:
        return any(span.has(*tags) for span in self)

    def says(self, *keys: str) -> bool:
        return any(span.key in keys for span in self)

    def names_a(self, *types: str) -> bool:
        return any(span.is_a(*types) for span in self)

    def first(self, test: Callable[[Span], object]) -> Span | None:
        return next((span for span in self if test(span)), None)

    @property
    def opener(self) -> Span:
        """The first span past greetings and conjunctions."""
        return self.first(lambda span: not span.has("filler", "and", "but", "pause")) or Span("", "")

    def take(self, *tags: str) -> list[Span]:
        return self.take_if(lambda span: span.has(*tags))

    def take_if(self, test: Callable[[Span], object]) -> list[Span]:
        taken = [span for span in self if test(span)]
        self[:] = [span for span in self if span not in taken]
        return taken

    def copied(self) -> "Sentence":
        return Sentence(Span(**vars(span)) for span in self)

    def discard(self, *spans: Span | None) -> None:
        self.take_if(lambda span: span in spans)

    def until(self, stops: Callable[[Span], object]) -> "Sentence":
        return Sentence(takewhile(lambda span: not stops(span), self))

    def beside(self, span: Span, step: int, *skipping: str) -> Span:
        """The next span in one direction, past those with the given tags; an empty span at the edge."""
        index = self.index(span) + step
        while 0 <= index < len(self) and self[index].has(*skipping):
            index += step
        return self[index] if 0 <= index < len(self) else Span("", "")

    def leftovers(self) -> list[Span]:
        return [span for span in self if not span.is_idle]

    def finish(self) -> None:
        if left := self.leftovers():
            raise Declined(span.text for span in left)
