"""Small pieces of English, and the folding under which typed text is compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Letters that Unicode does not decompose into a base letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})

HEDGE = "as far as this token can see"


def fold(text: str) -> str:
    """`text` without case, accents or extra spacing."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def figure(number: float) -> str:
    """42.0 as `42`, 1754.25 as `1,754.25`."""
    return f"{int(number):,}" if number == int(number) else f"{number:,.2f}".rstrip("0").rstrip(".")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_a_sentence(title: str) -> str:
    """Without initial capitals, but with its acronyms: `Primary IP` as `primary IP`."""
    return " ".join(word.lower() if word[1:].islower() else word for word in title.split())


def sentence(text: str) -> str:
    return text if text.endswith(".") else f"{text}."


def hedged(headline: str) -> str:
    """For a headline that an object hidden from the token could make false."""
    return headline if HEDGE in headline else f"{headline.rstrip('.:')}, {HEDGE}."


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """The words of a name, without case, accents or punctuation."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"['’]s\b|['’]", "", fold(text))))
