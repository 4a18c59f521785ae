"""Tokens into spans: at each place, the longest run that is an ordinary phrase, a period or an indexed name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.objects.type_names import ROLE, SITE
from orchestration.text.wording import words_of
from orchestration.understand.spans import LITERALS, Sentence, Span, word_span
from orchestration.understand.times import NUMBER_WORDS, period_at
from orchestration.understand.tokens import Token
from orchestration.understand.vocabulary import FLAGS, ROLE_KINDS, ROLE_SHORTHAND, Vocabulary, is_choice, vocabulary_of
from orchestration.understand.words import GENERIC, SOFT, TAGS

_LONGEST = 7
_PARTLY_NAMED = (
    SITE,
    "tenancy.tenant",
    ROLE,
    "dcim.platform",
    "dcim.devicetype",
    "dcim.manufacturer",
    "ipam.role",
    "circuits.provider",
    "circuits.circuittype",
)
_TAKES_RAW_TEXT = ("contains", "starts", "ends")
_GRAMMAR = SOFT | {"not", "or", "it", "except"}
_ALSO_CALLED = {"usa": "united states", "the us": "united states", "uk": "united kingdom"}
_ALSO_VERBS = ("state", "name", "detail")
_AMOUNT = re.compile(r"(\d+)(u|ru|gb|mb|tb|w|watts|vcpus?)")


def tag(turn: Turn, tokens: Sequence[Token]) -> Sentence:
    vocabulary = vocabulary_of(turn.netbox.schema)
    sentence, index = Sentence(), 0
    while index < len(tokens):
        token, ahead = tokens[index], tokens[index : index + _LONGEST]
        length, span = _longest(turn, vocabulary, ahead)
        period = period_at([each.key for each in ahead], turn.now)
        in_name = any("in_name" in TAGS.get(" ".join(t.key for t in ahead[1:end]), ()) for end in (3, 4))
        after_pattern_word = _awaits_text(sentence) and not span.has("a", "filler", "it")
        following = ahead[1].key if len(ahead) > 1 else ""
        opens = not sentence or sentence[-1].has("pause", "filler")
        if opens and length == 1 and span.key in _ALSO_VERBS and following in ("the", "all", "which"):
            span = word_span("list")  # "state the serial of…"
        elif span.key == "u" and sentence and sentence[-1].key in ("can", "could", "do", "would"):
            span = word_span("you")
        elif (after_pattern_word or in_name) and token.shape in ("word", "identifier", "number"):
            length, span = 1, Span(token.text, token.key, "text")
        elif period and period[0] >= length and not span.entries:
            length = period[0]
            span = Span(_typed(ahead[:length]), " ".join(t.key for t in ahead[:length]), period=period[1])
        elif span.is_unknown and (amount := _AMOUNT.fullmatch(token.key)):
            sentence.append(Span(amount[1], amount[1], "number", amount[1]))
            span = _longest(turn, vocabulary, [Token(amount[2], amount[2], "word")])[1]
        elif span.is_unknown and "/" in token.key and all(part in vocabulary.fields for part in token.key.split("/")):
            *others, span = (_read(turn, vocabulary, [Token(part, part, "word")]) for part in token.key.split("/"))
            sentence += [each for other in others for each in (other, word_span("and"))]  # "cpu/ram"
        sentence.append(span)
        index += length
    return sentence


def _awaits_text(sentence: Sentence) -> bool:
    """After "name contains", any word is text to match. After "the invoice mentions", it is not."""
    if not sentence or not sentence[-1].has(*_TAKES_RAW_TEXT):
        return False
    owner = sentence.beside(sentence[-1], -1, "which", "is", "not", "filler", "have")
    return not owner.is_unknown or not owner.text


def _longest(turn: Turn, vocabulary: Vocabulary, tokens: Sequence[Token]) -> tuple[int, Span]:
    for length in range(len(tokens), 1, -1):
        run = tokens[:length]
        if any(token.shape in (*LITERALS, "text", "pattern") for token in run) or run[-1].shape == "mark":
            continue
        span = _read(turn, vocabulary, run)
        if span.tags or span.type or span.fields or span.choice or span.names:
            return length, span
    return 1, _read(turn, vocabulary, tokens[:1])


def _read(turn: Turn, vocabulary: Vocabulary, run: Sequence[Token]) -> Span:
    text, key, first = _typed(run), " ".join(token.key for token in run), run[0]
    span = Span(text, key, first.shape, first.value) if len(run) == 1 else Span(text, key)
    if span.shape in (*LITERALS, "pattern", "length"):
        return span
    if key in NUMBER_WORDS:
        return Span(text, key, "number", str(NUMBER_WORDS[key]))
    if span.shape != "text":
        span.tags = TAGS.get(key, frozenset())
        span.type, span.plural = vocabulary.types.get(key, (None, False))
        span.fields = tuple(vocabulary.fields.get(key, ()))
        span.choice = (key in FLAGS and key != "named") or is_choice(vocabulary, key)
        if span.has(*SOFT):
            span.type, span.fields, span.choice = None, (), False
        if span.tags or span.type or span.fields:
            span.shape = "mark" if span.shape == "mark" else "word"
    if first.shape != "mark":
        _add_names(turn, vocabulary, span, run)
    return span


def _add_names(turn: Turn, vocabulary: Vocabulary, span: Span, run: Sequence[Token]) -> None:
    directory = turn.directory
    exact = directory.exact(span.text) or directory.exact(_ALSO_CALLED.get(span.key, ""))
    ordinary = [token.key in TAGS and not TAGS[token.key].isdisjoint(_GRAMMAR) for token in run]
    if len(span.text) == 2 and span.text.isupper() and span.key not in ("ip", "vm", "dc", "os", "id", "ok"):
        exact = [entry for entry in directory.entries("dcim.region") if _code_of(entry) == span.key] or exact
    shouted = span.key in ("in", "or", "me", "hi")  # as likely a word in capitals as a region's code
    code_in_capitals = span.text.isupper() and not shouted and any(entry.type == "dcim.region" for entry in exact)
    small_number = span.shape == "number" and len(span.value) < 5
    if exact and (all(ordinary) or small_number or span.has("filler")) and not code_in_capitals:
        span.shadowed = exact
        return
    if code_in_capitals and exact:
        span.tags = frozenset()
    if span.has(*_GRAMMAR) or span.shape == "number":
        span.entries = exact
        return
    # "Up" is not the singular of UPS.
    could_be_role = span.key not in FLAGS and (not span.type or span.key.startswith("host"))
    roles, plural = _roles(turn, span.text) if could_be_role else ([], False)
    span.entries = list(dict.fromkeys([*exact, *roles]))
    span.plural = span.plural or plural
    punctuated = any(token.shape == "mark" and token.key != "&" for token in run)
    if ordinary[0] or ordinary[-1] or punctuated or span.type or span.tags:
        return
    # Some word must single the object out, or "edge routers" would mean a site with Edge in its name.
    telling = [t for t in run if t.shape != "number" and t.key not in GENERIC and not vocabulary.knows(t.key)]
    numbered = len(run) > 1 and run[-1].shape == "number" and run[0].key in GENERIC
    types = _PARTLY_NAMED if telling or numbered else (ROLE, "ipam.role", "circuits.circuittype")
    exact_types = {entry.type for entry in span.entries}
    found = directory.partial(span.text, [name for name in types if name not in exact_types])
    span.partial = found or (directory.partial(span.text[:-1], ["dcim.devicetype"]) if _is_model_plural(span) else [])
    if not span.names and span.key.endswith("s"):
        span.entries = directory.exact(span.text[:-1], ["dcim.manufacturer", "dcim.devicetype"])


def _code_of(region: Entry) -> str:
    """`ny` for the slug `us-ny`."""
    return next((alias.rpartition("-")[2] for alias in region.aliases), "")


def _is_model_plural(span: Span) -> bool:
    return span.shape == "identifier" and span.text.endswith("s") and span.text[-2].isdigit()


def _roles(turn: Turn, text: str) -> tuple[list[Entry], bool]:
    """The roles that are a kind of `text`: "switches" are access switches and core switches alike."""
    *before, last = words_of(text) or ("",)
    for singular in dict.fromkeys([last, last.removesuffix("s"), last.removesuffix("es")]):
        endings = [(*before, singular), *((kind,) for kind in ROLE_KINDS.get(singular, ()) if not before)]
        last_words = {ending[-1] for ending in endings}
        roles = [
            entry
            for entry in turn.directory.entries(ROLE)
            if (words := _singular_words(entry.words))[-1] in last_words
            and any(words[-len(ending) :] == ending for ending in endings)
            # A console server or a terminal server is no server.
            and (before or words[-2:-1] not in (("console",), ("terminal",)))
        ]
        if roles:
            return roles, singular != last
    if not before and (in_full := ROLE_SHORTHAND.get(last.removesuffix("s"))):
        return _roles(turn, in_full)[0], last.endswith("s")
    return [], False


@lru_cache(maxsize=1024)
def _singular_words(words: tuple[str, ...]) -> tuple[str, ...]:
    *before, last = words or ("",)
    return (*before, last[:-2] if last.endswith("ches") else last if last.endswith("ss") else last.removesuffix("s"))


def _typed(run: Sequence[Token]) -> str:
    return " ".join(token.text for token in run)
