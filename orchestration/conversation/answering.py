"""Reading a typed reply to the bot's own question. A reply counts only if every word of it is placed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from orchestration.conversation.turn import ALL, DEFAULT, Option, Question
from orchestration.text.wording import fold, words_of

_SHORT_REPLY = 6  # words
_SHORTEST_MISSPELT = 5  # letters; shorter words are too like one another
_TWO_SLIPS_FROM = 8

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_AGREEMENT = frozenset(words_of("yes yeah yep yup y correct right sure ok okay that exactly"))
_PADDING = frozenset(
    words_of(
        "the one ones in at on of from for a i we it its is was mean meant want please pls thanks thank you thx sorry "
        "oh ah use site vrf rack device vm cluster tenant option number them these those with my our actually instead "
        "oops rather wait think just side down over located unit box refer to which mate cheers lol"
    )
)
_BESIDE_A_NUMBER = _PADDING - {"a", "in", "option", "number"} | {"about", "around", "roughly", "say", "draws", "takes"}
_EVERY = frozenset({"both", "all", "each"})
_CORRECTING = frozenset(words_of("no nope nah not other wrong meant mean actually instead sorry oops"))
_DROPPING = {("cancel",), ("never", "mind"), ("nevermind",), ("nvm",), ("forget",), ("neither",), ("none",)}
_ASKING = frozenset(
    words_of(
        "what which who whom whose where when why how is are does do did can could should has have any "
        "show list tell find look describe"
    )
)
_LEADING_IN = frozenset(words_of("and but so ok okay please pls also actually wait"))
_TALK = re.compile(r"\b(thanks|thank you|thx|cheers|ill|will|let me|lemme|brb|sec|moment|hold on|hang on|lol|haha)\b")

_WHAT_ABOUT = re.compile(r"^(what|how) about ", re.IGNORECASE)
_NEGATING_SIGN = re.compile(r"!=|≠|<>|[¬❌👎🚫]|(?<!\S)[-!~](?=[^\W\d])")
_OPENING_NO = re.compile(r"(?:(?:oh|ah|sorry|oops|wait)\W+)*(?:no|nope|nah)\b(?P<pause>\s*[,.;:!–—-]+|\s+(?=i mean))?")
_NEGATION = re.compile(
    r"\b(?:not|no|non|nor|neither|except|without|(?:other|rather) than|instead of|(?:anything|all) (?:but|except))\b"
)
_THE_OTHER = re.compile(
    r"((sorry|oops|actually|i meant?) )*"
    r"((not (that|this)( one)? )?(the )?other( one)?|not (that|this)( one)?|(the )?wrong one)( please| instead)?"
)
_CLAUSE_END = re.compile(r"[,.;!?](?=\s|$)|(?<!thing )(?<!all )\bbut\b")
_NUMBER = re.compile(r"(?<![\w.,-])(?P<figure>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*(?P<unit>rack units?|[a-z]*)")


@dataclass(frozen=True)
class Answer:
    """A chosen value, or else the values that are ruled out."""

    value: str | None = None
    ruled_out: list[str] = field(default_factory=list)
    misspelt: str = ""  # the word that was taken for a slip


def read_answer(question: Question, text: str) -> Answer | None:
    """What `text` says to an open question, if it says anything."""
    if option := _named_exactly(question, text):
        return Answer(option.value)
    text = _WHAT_ABOUT.sub("", _with_signs_as_words(text))
    dropped = Answer(ruled_out=[option.value for option in question.options])
    if _meaningful(text) in _DROPPING:
        return dropped
    if opening := _OPENING_NO.match(text):
        rest = text[opening.end() :]
        if not _meaningful(rest):
            return dropped if len(question.open_options) == 1 else None
        # "No, Oslo" picks Oslo, but "no Oslo" could as well rule it out.
        if not opening["pause"] and not _NEGATION.match(rest.strip()):
            return None
        text = rest
    return _read_clauses(question, text)


def read_correction(question: Question, chosen: str, text: str) -> Answer | None:
    """What `text` puts in place of the value that was just chosen: "no, Oslo", "the other one"."""
    text = _with_signs_as_words(text)
    if _CORRECTING.isdisjoint(words_of(text)):
        return None
    question = question.model_copy(update={"ruled_out": []})
    opening = _OPENING_NO.match(text)
    rest = text[opening.end() :] if opening else text
    if _THE_OTHER.fullmatch(" ".join(words_of(rest))):
        return _after_ruling_out(question, [chosen])
    if set(_meaningful(rest)) <= _AGREEMENT:
        return None
    answer = _read_clauses(question, rest)
    if answer and answer.value == chosen and opening and not opening["pause"]:  # "no Oslo", when Oslo was chosen
        return _after_ruling_out(question, [chosen])
    return answer


def why_unsettled(question: Question, text: str) -> str:
    if not _EVERY.isdisjoint(words_of(text)):
        return "I can answer this for only one at a time, so my question is still open."
    if quantity := question.quantity:
        return f"I need {quantity.wanted}, so my question is still open."
    return "I can't tell which of these that means, so my question is still open."


def is_short(text: str) -> bool:
    return len(text.split()) <= _SHORT_REPLY


def is_worded_as_question(text: str) -> bool:
    """A question mark is not enough: "Oslo?" and "what about Oslo?" are hesitant answers."""
    words = [word for word in words_of(_WHAT_ABOUT.sub("", text)) if word not in _LEADING_IN]
    return len(words) > 1 and words[0] in _ASKING


def is_talk(text: str) -> bool:
    """Whether a person who was asked something is only being polite, or putting it off."""
    words = words_of(text)
    return not words or bool(_TALK.search(" ".join(words)))


def without_padding(text: str) -> str:
    """ "Oslo", from "the one in Oslo"."""
    return " ".join(word.strip("?!.,") for word in _WHAT_ABOUT.sub("", text).split() if _meaningful(word))


def _with_signs_as_words(text: str) -> str:
    return fold(_NEGATING_SIGN.sub(" not ", text))


def _meaningful(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(text) if word not in _PADDING)


def _named_exactly(question: Question, text: str) -> Option | None:
    """An option's own words come first, because they may look like anything else: "None of these"."""
    if question.quantity and _has_digit(text):
        return None
    options, typed = question.open_options, words_of(_with_signs_as_words(text))
    same = [option for option in options if fold(option.label) == fold(text)]
    same = same or [option for option in options if words_of(option.label) == typed]
    same = same or [option for option in options if typed in map(words_of, option.aliases)]
    return same[0] if len(same) == 1 else None


def _read_clauses(question: Question, text: str) -> Answer | None:
    """Each clause names an option or, after a negation, one to rule out: "not Oslo, the one in Lisbon"."""
    wanted: list[str] = []
    unwanted: list[str] = []
    misspelt = ""
    for clause in _CLAUSE_END.split(text):
        before, *negated = _NEGATION.split(clause)
        wanted.append(before)
        for words in negated:
            options, slip = _matching(question, words)
            if not options:
                return None
            unwanted += [option.value for option in options]
            misspelt = misspelt or slip
    positive = " ".join(wanted)
    if unwanted and set(_meaningful(positive)) <= {"other"}:
        rest = _after_ruling_out(question, unwanted)
        return Answer(rest.value, rest.ruled_out, misspelt)
    if question.quantity and _has_digit(positive):
        value = _number(question, positive)
        return Answer(value) if value and value not in unwanted else None
    options, slip = _matching(question, positive)
    if len(options) != 1 or options[0].value in unwanted or (unwanted and options[0].value == ALL):
        return None
    return Answer(options[0].value, misspelt=slip)


def _after_ruling_out(question: Question, unwanted: Sequence[str]) -> Answer:
    ruled_out = [*question.ruled_out, *unwanted, ALL]
    left = [option for option in question.options if option.value not in ruled_out]
    return Answer(left[0].value) if len(left) == 1 else Answer(ruled_out=ruled_out)


def _matching(question: Question, text: str) -> tuple[list[Option], str]:
    """The options that `text` fits, and the word that had to be respelt for that, if any."""
    options, words = question.open_options, _meaningful(text)
    if question.quantity and _has_digit(text):
        return [option for option in options if option.value == _number(question, text)], ""
    if option := _named_exactly(question, text):
        return [option], ""
    if words and set(words) <= _AGREEMENT:
        return [option for option in options if len(options) == 1 or DEFAULT in option.aliases], ""
    words = tuple(word for word in words if word not in _AGREEMENT)
    if not words:
        return [], ""
    if set(words) <= _EVERY:
        return [option for option in options if option.value == ALL], ""
    if len(words) == 1 and (option := _by_position(options, words[0])):
        return [option], ""
    if fitting := [option for option in options if set(words) <= _vocabulary(option)]:
        return fitting, ""
    return _misspelt(options, words, text)


def _misspelt(options: Sequence[Option], words: Sequence[str], text: str) -> tuple[list[Option], str]:
    """The one option that fits if a single word, which no option has, is a slip."""
    known = set().union(*map(_vocabulary, options))
    unknown = [word for word in words if word not in known]
    if len(unknown) != 1 or unknown[0] not in _ordinary_words(text):
        return [], ""
    [slip] = unknown
    near = [
        option
        for option in options
        if set(words) - {slip} <= _vocabulary(option)
        and any(_is_slip(slip, word) for word in _ordinary_words(" ".join([option.label, *option.aliases])))
    ]
    return (near, slip) if len(near) == 1 else ([], "")


def _is_slip(typed: str, word: str) -> bool:
    # The first letter must be right, or "unmanaged" would pass for "managed".
    if len(word) < _SHORTEST_MISSPELT or typed[0] != word[0]:
        return False
    return OSA.distance(typed, word) <= (2 if min(len(typed), len(word)) >= _TWO_SLIPS_FROM else 1)


def _ordinary_words(text: str) -> set[str]:
    """Those that are no part of an identifier, where one letter makes another object."""
    return {word for part in text.split() if not _has_digit(part) for word in words_of(part)}


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)


def _by_position(options: Sequence[Option], word: str) -> Option | None:
    places = {name: index for index, name in enumerate(_ORDINALS)} | {"last": len(options) - 1}
    place = int(word) - 1 if word.isdecimal() and len(word) < 3 else places.get(word, -1)
    return options[place] if 0 <= place < len(options) else None


def _number(question: Question, text: str) -> str | None:
    """The value for the one number in `text`, if it is of the kind that the question asks for."""
    quantity, found = question.quantity, _NUMBER.search(text)
    if quantity is None or found is None or re.search(r"[<>+/]", text):
        return None
    has_unit = found["unit"] in quantity.units
    rest = text[: found.start()] + " " + text[found.end("unit" if has_unit else "figure") :]
    if not set(words_of(rest)) <= _BESIDE_A_NUMBER | _AGREEMENT:
        return None
    amount = round(float(found["figure"].replace(",", "")) * quantity.units.get(found["unit"], 1), 6)
    if not quantity.allows(amount):
        return None
    offered = (option.value for option in question.options if quantity.read(option.value) == amount)
    return next(offered, str(amount))


def _vocabulary(option: Option) -> set[str]:
    words = set(words_of(" ".join([option.label, *option.aliases])))
    codes = (word for alias in option.aliases for word in words_of(alias))
    return words | {code.rstrip("0123456789") for code in codes}
