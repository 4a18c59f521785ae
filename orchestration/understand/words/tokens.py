"""A message as tokens, and the tokens whose shape says what they are."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from orchestration.text.addresses import parse_mac, parse_partial
from orchestration.text.wording import fold

Shape = Literal[
    "word", "mark", "number", "identifier", "text", "pattern", "address", "prefix", "length", "partial", "mac"
]
PAUSE = ","  # the key of every mark that only parts one clause from the next

_PLAIN_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": " - ", "‑": "-", "‐": "-", "`": "", "\r": ""}
)
_TOKEN = re.compile(
    r"""
      "(?P<text>[^"\n]+)" | (?<!\w)'(?P<single>[^'\n]+)'(?!\w)
    | (?P<emoji>(?<![\w:]):(?=[\w+-]*[g-z_+])[a-z0-9_+-]+:(?![\w:]))
    | (?P<spaced_mac>(?<![\w.:/-])(?i:(?:[0-9a-f]{2}\ ){5}[0-9a-f]{2}|(?:[0-9a-f]{4}\ ){2}[0-9a-f]{4})(?![\w/-]|[.:]\w))
    | (?P<plain>
        \d{1,3}(?:,\d{3})+(?![\w.]*\d)
      | [<>=!]= | <> | [-=]+> | (?<!\S)w/(?=\s) | (?<!\S)[:;]-?[)D](?!\S)
      | (?<![\w:])::/\d{1,3}\b
      | (?:::|/(?=\d)|\*)?[^\W_](?:[\w.:/*&@+'-]*[\w*]|)(?:::(?![\w:]))?
      | \S | \n
    )""",
    re.VERBOSE,
)
# Slack's bold and italics. Struck-out text keeps its marks, because it means something else.
_EMPHASIS = re.compile(r"(?<![\w*.-])([*_])(?=\w)([^*_\n]*\w[?.!]?)\1(?![\w*])")
_STANDS_FOR_IS = re.compile(r"\b(what|which|how) [a-z]+'s$", re.IGNORECASE)  # "what rack's it in"
_BEFORE_A_PATTERN = re.compile(r"(like|matching|named|called)\s*$")
# Any other emoji may be a condition, as a red circle or a cross is.
_FRIENDLY = re.compile(
    r"[:;]-?[)D]|[\U0001f600-\U0001f644\U0001f64c\U0001f64f\U0001f440\U0001f44b\U0001f44d\U0001f914\U0001f3fb-\U0001f3ff\ufe0f]"
    r"|:(pray|wave|eyes|\+1|thumbsup|raised_hands|thinking_face|skin-tone-\d|\w*smil\w*|grin\w*|blush|wink):"
)
_MARK_KEYS = {
    **dict.fromkeys([*",.?!;:-", "\n"], PAUSE),
    "(": "lparen",
    ")": "rparen",
    "+": "plus_sign",
    "&": "and",
    "≠": "!=",
    "<>": "!=",
    "≥": ">=",
    "≤": "<=",
    "==": "=",
}
_NEGATED = "is are was were do does did has have".split()
_SPELT_OUT = {
    **{f"{word}s": f"{word} is" for word in "what where who that there here how when".split()},
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATED},
    "im": "i am",
    "ive": "i have",
    "whatre": "what are",
    "theyre": "they are",
    "cant": "can not",
    "w/": "with",
    "w/o": "without",
    "aint": "are not",
    "outta": "out of",
    "em": "them",
    "wanna": "want to",
    "gimme": "give me",
    "lemme": "let me",
    "gonna": "going to",
}
# Without the apostrophe, these are other words.
_SPELT_OUT_WITH_APOSTROPHE = {"it's": "it is", "we're": "we are", "we've": "we have", "i'd": "i would"}


@dataclass(frozen=True)
class Token:
    text: str
    key: str  # folded
    shape: Shape
    value: str = ""  # an address, prefix or MAC in its usual spelling
    start: int = 0  # where it stands in the cleaned message; the parts of a contraction share one place
    end: int = 0


@lru_cache(maxsize=8192)
def phrase_key(text: str) -> str:
    """The form under which ordinary words are looked up: `Cross-connect` and `cross_connect` as `cross connect`."""
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", fold(text)).replace("'", "").split())


def cleaned(message: str) -> str:
    """`message` without what keyboards and Slack add: curly quotes, invisible characters and emphasis."""
    text = unicodedata.normalize("NFKC", message).translate(_PLAIN_MARKS)
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    # One starred word after "like" is a pattern; elsewhere it is Slack's bold.
    return _EMPHASIS.sub(lambda m: m[0] if _BEFORE_A_PATTERN.search(m.string[: m.start()]) else m[2], text)


def tokenise(message: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(cleaned(message)):
        if match["spaced_mac"] and not re.search("[a-f]", match[0], re.I) and "mac" not in message.lower():
            numbers = re.compile(r"\d+").finditer(match.string, match.start(), match.end())  # "vlans 10 20 30 ..."
            tokens += [replace(_classified(each[0]), start=each.start(), end=each.end()) for each in numbers]
            continue
        tokens += [replace(token, start=match.start(), end=match.end()) for token in _tokens_of(match)]
    return tokens


def _tokens_of(match: re.Match[str]) -> list[Token]:
    if quoted := (match["text"] or match["single"] or "").strip():
        literal = _classified(quoted)
        keeps_its_shape = literal.value or literal.shape == "pattern"
        return [literal if keeps_its_shape else Token(quoted, fold(quoted), "text")]
    if match[0].endswith("in") and len(match[0]) > 4 and match.string[match.end() :].startswith("'"):
        return [replace(_classified(f"{match[0]}g"), text=match[0])]  # runnin'
    if _STANDS_FOR_IS.search(match.string, 0, match.end()) and match[0].lower().replace("'", "") not in _SPELT_OUT:
        return [_classified(match[0][:-2]), _classified("is")]
    text, before, after = match[0], match.string[: match.start()][-1:], match.string[match.end() :][:1]
    if _FRIENDLY.fullmatch(text) or text in ("'", '"'):
        return []
    if match["emoji"] or (text in ("-", "!") and not before.strip() and after.strip()):  # -pci and !active negate
        return [Token(text, text, "mark")]
    if text == "+" and before == after == " ":  # unlike "10G+"
        return [Token(text, "and", "mark")]
    return _split(text)


def _split(text: str) -> list[Token]:
    if words := _SPELT_OUT_WITH_APOSTROPHE.get(text.lower()) or _SPELT_OUT.get(text.lower().replace("'", "")):
        return [_classified(word) for word in words.split()]
    if text.lower().endswith("'s"):
        return [_classified(text[:-2])]
    if text.lower().startswith("non-"):
        return [_classified("non"), *_split(text[4:])]
    if text.lower().endswith("-tagged"):
        return [_classified(text[:-7]), _classified("tagged")]
    return [_classified(text)]


def _classified(text: str) -> Token:
    key = phrase_key(text)
    if not any(letter.isalnum() for letter in text):
        return Token(text, _MARK_KEYS.get(text, text), "mark")
    if re.fullmatch(r"\d+(\.\d+)?|\d{1,3}(,\d{3})+", text):
        return Token(text, key, "number", text.replace(",", ""))
    if re.fullmatch(r"/\d{1,3}s?", text):
        return Token(text, key, "length", text.strip("/s"))
    if not text.isalnum():
        if mac := parse_mac(text):
            return Token(text, key, "mac", mac)
        if partial := parse_partial(text):
            return Token(text, key, "partial", partial)
        if address := _address(text):
            return address
    if "*" in text:
        return Token(text, key, "pattern")
    is_word = re.fullmatch(r"[^\W\d_]+(?:'[^\W\d_]+)?", text)
    return Token(text, key, "word" if is_word else "identifier")


def _address(text: str) -> Token | None:
    try:
        interface = ipaddress.ip_interface(text)
    except ValueError:
        return None
    if "/" in text and interface.ip == interface.network.network_address and interface.network.num_addresses > 1:
        return Token(text, fold(text), "prefix", str(interface.network))
    return Token(text, fold(text), "address", str(interface.ip))
