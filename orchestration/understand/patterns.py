"""The language that frames are written in, and the parser that finds every way to read a sentence with them.

    how many         these words, in this order; a comma stands for any pause
    (a|b c) [a]      one of these; this or nothing
    (a)* (a)+        any number of times; at least once
    <ask>            a pattern that has a name
    {things}         a slot: what the rule `things` makes of the words here, passed to the frame under that name
    {of:things}      the same, under another name
    {+tests:after}   one of several, passed as a tuple
    {lead=count}     no words: a fixed value

Nothing is ever skipped. Each token is consumed by a word that a frame names, or by a slot whose value the frame gets.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from orchestration.errors import OverLimit
from orchestration.understand.words.spans import Sentence

Captures = tuple[tuple[str, Any], ...]
Match = tuple[int, Captures]  # where it ends, and its slots
Builder = Callable[..., Iterable[Any]]  # yields each meaning; none if the slots do not fit together
B = TypeVar("B", bound=Builder)

_PIECE = re.compile(r"\{[^}]+\}|<[a-z_]+>|[()\[\]|*+]|[^\s()\[\]|*+{}]+")
# These end a pasted list or a deep nest of clauses. A request that fills every field of a form stays below them.
_MOST_STEPS = 200_000
_MOST_MEANINGS = 100_000
_DEEPEST_RULE = 40
TOO_MUCH = "That is more than I can read as one question. Please ask it in a sentence or two."


@dataclass(frozen=True)
class _Words:
    phrases: frozenset[str]

    def match(self, parser: "Parser", at: int) -> list[Match]:
        return [(end, ()) for phrase, end in parser.sentence.phrases[at].items() if phrase in self.phrases]


@dataclass(frozen=True)
class _Series:
    nodes: tuple["_Node", ...]

    def match(self, parser: "Parser", at: int) -> list[Match]:
        matches: list[Match] = [(at, ())]
        for node in self.nodes:
            if not (matches := parser.continued(matches, node)):
                break
        return matches


@dataclass(frozen=True)
class _OneOf:
    nodes: tuple["_Node", ...]

    def match(self, parser: "Parser", at: int) -> list[Match]:
        return [match for node in self.nodes for match in node.match(parser, at)]


@dataclass(frozen=True)
class _Repeated:
    node: "_Node"  # must take at least one token

    def match(self, parser: "Parser", at: int) -> list[Match]:
        latest: list[Match] = [(at, ())]
        matches = list(latest)
        while latest := parser.continued(latest, self.node):
            matches += latest
        return matches


@dataclass(frozen=True)
class _Slot:
    name: str
    rule: str

    def match(self, parser: "Parser", at: int) -> list[Match]:
        return [(end, ((self.name, value),)) for end, value in parser.read(self.rule, at)]


@dataclass(frozen=True)
class _Fixed:
    name: str
    value: str | int

    def match(self, parser: "Parser", at: int) -> list[Match]:
        return [(at, ((self.name, self.value),))]


_Node = _Words | _Series | _OneOf | _Repeated | _Slot | _Fixed


@dataclass(frozen=True)
class _Frame:
    pattern: _Node
    builder: Builder
    needs: list[frozenset[str]]


def _needs(node: _Node) -> list[frozenset[str]]:
    """Groups of phrases. A sentence that lacks all of one group cannot match, so the pattern is not tried on it."""
    if isinstance(node, _Words):
        return [node.phrases]
    if isinstance(node, _Series):
        return [group for part in node.nodes for group in _needs(part)]
    if isinstance(node, _OneOf) and all(branches := [_needs(branch) for branch in node.nodes]):
        return [frozenset(phrase for groups in branches for phrase in groups[-1])]
    return []


class Grammar:
    def __init__(self) -> None:
        self.rules: dict[str, list[_Frame]] = defaultdict(list)
        self.words: set[str] = set()  # every word that some frame names
        self._named: dict[str, str] = {}

    def name(self, **patterns: str) -> None:
        self._named |= patterns

    def frame(self, rule: str, *patterns: str, named: Mapping[str, str] | None = None) -> Callable[[B], B]:
        """Registers a builder for these patterns. It gets the parser's context, and the slots by name."""

        def register(builder: B) -> B:
            compiled = [self._compiled(pattern, named or {}) for pattern in patterns]
            self.rules[rule] += [_Frame(node, builder, _needs(node)) for node in compiled]
            return builder

        return register

    def _compiled(self, pattern: str, named: Mapping[str, str]) -> _Node:
        return self._alternatives(_PIECE.findall(pattern)[::-1], named)

    def _alternatives(self, pieces: list[str], named: Mapping[str, str]) -> _Node:
        """Takes pieces from the end of the list, up to and with a closing bracket."""
        branches: list[list[_Node | str]] = [[]]
        while pieces and (piece := pieces.pop()) not in (")", "]"):
            branch = branches[-1]
            if piece == "|":
                branches.append([])
            elif piece in ("*", "+"):
                repeated = _as_node(branch.pop())
                branch += [repeated, _Repeated(repeated)] if piece == "+" else [_Repeated(repeated)]
            elif piece in ("(", "["):
                inner = self._alternatives(pieces, named)
                branch.append(inner if piece == "(" else _OneOf((inner, _Series(()))))
            elif re.fullmatch(r"<\w+>", piece):
                branch.append(self._compiled(named.get(piece[1:-1]) or self._named[piece[1:-1]], named))
            elif piece.startswith("{"):
                branch.append(_slot(piece[1:-1]))
            else:
                self.words.add(piece)
                branch.append(f"{branch.pop()} {piece}" if branch and isinstance(branch[-1], str) else piece)
        nodes = [_as_node(each[0]) if len(each) == 1 else _Series(tuple(map(_as_node, each))) for each in branches]
        # All plain phrases are looked up at once.
        phrases = frozenset(phrase for node in nodes if isinstance(node, _Words) for phrase in node.phrases)
        nodes = [*([_Words(phrases)] if phrases else []), *(node for node in nodes if not isinstance(node, _Words))]
        return nodes[0] if len(nodes) == 1 else _OneOf(tuple(nodes))


def _as_node(part: _Node | str) -> _Node:
    return _Words(frozenset({part})) if isinstance(part, str) else part


def _slot(text: str) -> _Node:
    name, fixed, value = text.partition("=")
    if fixed:
        return _Fixed(name, True if value == "true" else int(value) if re.fullmatch(r"-?\d+", value) else value)
    name, _, rule = text.partition(":")
    return _Slot(name, rule or name.lstrip("+"))


class Parser:
    """One sentence in one context. The rule `span` gives the sentence's spans, and all others are built on it."""

    def __init__(self, grammar: Grammar, sentence: Sentence, context: object) -> None:
        self.sentence = sentence
        self._grammar = grammar
        self._context = context
        self._found: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        self._phrases = {phrase for phrases in sentence.phrases for phrase in phrases}
        self._possible: dict[str, list[_Frame]] = {}
        self._steps = self._meanings = self._depth = 0

    def whole(self, rule: str, start: int = 0) -> list[Any]:
        """The meanings that account for every token from `start` on."""
        return [value for end, value in self.read(rule, start) if end == len(self.sentence.tokens)]

    def read(self, rule: str, at: int) -> list[tuple[int, Any]]:
        """Each distinct meaning that starts here, with where it ends."""
        if (rule, at) not in self._found:
            self._depth += 1
            self._found[rule, at] = self._all_frames(rule, at) if at < len(self.sentence.tokens) else []
            self._depth -= 1
        return self._found[rule, at]

    def continued(self, matches: list[Match], node: _Node) -> list[Match]:
        self._steps += len(matches)
        self._check_limits()
        return [(end, before + after) for at, before in matches for end, after in node.match(self, at)]

    def _all_frames(self, rule: str, at: int) -> list[tuple[int, Any]]:
        if rule == "span":
            return [(span.end, span) for span in self.sentence.starting_at[at]]
        found: list[tuple[int, Any]] = []
        for frame in self._possible_frames(rule):
            matches = frame.pattern.match(self, at)
            distinct = {(end, *((n, id(v)) for n, v in slots)): (end, slots) for end, slots in matches}
            for end, captures in distinct.values():
                if end > at and (slots := _by_name(captures)) is not None:
                    self._meanings += 1
                    self._check_limits()
                    built = frame.builder(self._context, **slots)
                    found += [(end, value) for value in built if (end, value) not in found]
        return found

    def _possible_frames(self, rule: str) -> list[_Frame]:
        if rule not in self._possible:
            frames = self._grammar.rules[rule]
            self._possible[rule] = [each for each in frames if not any(map(self._phrases.isdisjoint, each.needs))]
        return self._possible[rule]

    def _check_limits(self) -> None:
        if self._steps > _MOST_STEPS or self._meanings > _MOST_MEANINGS or self._depth > _DEEPEST_RULE:
            raise OverLimit(TOO_MUCH)


def _by_name(captures: Captures) -> dict[str, Any] | None:
    """None if a slot was filled twice with different values, as in "a 2U 4U server"."""
    slots: dict[str, Any] = {}
    for name, value in captures:
        if name.startswith("+"):
            slots[name[1:]] = (*slots.get(name[1:], ()), value)
        elif slots.setdefault(name, value) != value:
            return None
    return slots
