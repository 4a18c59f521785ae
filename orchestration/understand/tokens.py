"""A message as tokens, and the tokens whose shape says what they are."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from orchestration.text.addresses import parse_mac, parse_partial
from orchestration.text.wording import fold

Shape = Literal[
    "word", "mark", "number", "identifier", "text", "pattern", "address", "prefix", "length", "partial", "mac"
]

_PLAIN_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": " - ", "‑": "-", "‐": "-", "`": ""}
)
_TOKEN = re.compile(
    r"""
      "(?P<text>[^"\n]+)" | (?<!\w)'(?P<single>[^'\n]+)'(?!\w)
    | (?P<plain>
        \d{1,3}(?:,\d{3})+(?![\w.]*\d)
      | [<>=!]=
      | (?:::|/(?=\d)|\*)?[^\W_](?:[\w.:/*&@+'-]*[\w*]|)(?:::(?![\w:]))?
      | \S | \n
    )""",
    re.VERBOSE,
)
_EMPHASIS = re.compile(r"(?<![\w*.-])([*_~])(?=\w)([^*_~\n]*\w[?.!]?)\1(?![\w*])")
_BEFORE_A_PATTERN = re.compile(r"(like|matching|named|called)\s*$")
_EMOJI = re.compile(r"(?<![\w:]):(?=[\w+-]*[g-z_+])[a-z0-9_+-]+:(?![\w:])")
_CONTRACTED = frozenset(["what", "where", "who", "that", "it", "there", "here", "how", "let"])
_MEANINGFUL_MARKS = ",.?!;-()&#%<>=≥≤/:*+"


@dataclass(frozen=True)
class Token:
    text: str
    key: str  # folded
    shape: Shape
    value: str = ""  # an address, prefix or MAC in its usual spelling


@lru_cache(maxsize=8192)
def phrase_key(text: str) -> str:
    """The form under which ordinary words are looked up: `Cross-connect` and `cross_connect` as `cross connect`."""
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", fold(text)).replace("'", "").split())


def tokenise(message: str) -> list[Token]:
    text = unicodedata.normalize("NFKC", message).translate(_PLAIN_MARKS).replace("\r", "")
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    # One starred word after "like" is a pattern; elsewhere it is Slack's bold.
    text = _EMPHASIS.sub(lambda m: m[0] if _BEFORE_A_PATTERN.search(m.string[: m.start()]) else m[2], text)
    text = re.sub(r"(?<!\S)w/(?=\s)", "with", text)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(re.sub(r"[-=]+>", " ", _EMOJI.sub(" ", text))):
        if quoted := (match["text"] or match["single"] or "").strip():
            literal = _classified(quoted)
            keeps_its_shape = literal.value or literal.shape == "pattern"
            tokens.append(literal if keeps_its_shape else Token(quoted, fold(quoted), "text"))
        elif match["plain"] == "+" and match.string[: match.start()].endswith(" "):  # unlike "10G+"
            tokens.append(Token("+", "&", "mark"))
        elif match["plain"]:
            tokens += _split(match["plain"])
    return tokens


def _split(text: str) -> list[Token]:
    stem, apostrophe, ending = text.rpartition("'")
    if apostrophe and ending.lower() in ("s", "re", "ve", "ll", "m") and stem.lower() not in _CONTRACTED:
        return [_classified(stem)]
    if apostrophe and stem.lower() in ("it", "there", "here", "how"):
        return [_classified(stem), _classified("is")]
    if text.lower().startswith("non-"):
        return [_classified("non"), *_split(text[4:])]
    if text.lower().endswith("-tagged"):
        return [_classified("tagged"), _classified(text[:-7])]
    if text == "\n":
        return [Token(text, ".", "mark")]
    if len(text) == 1 and not text.isalnum() and text not in _MEANINGFUL_MARKS:
        return []
    return [_classified(text)]


def _classified(text: str) -> Token:
    key = phrase_key(text)
    if not any(letter.isalnum() for letter in text):
        return Token(text, text, "mark")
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
