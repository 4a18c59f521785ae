"""A pasted list as text: its items, and the words before and after them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orchestration.errors import OverLimit
from orchestration.text.addresses import parse_interface, parse_mac
from orchestration.text.ports import looks_like_port

MOST_ITEMS = 500
LONGEST_LIST = 40_000  # characters, as in a Slack message
LONGEST_WORDING = 400  # around it

_POINTER = re.compile(r"\b(these|those|them|following|below|attached|(this|that) (list|file|csv))\b", re.IGNORECASE)
_ENDS_IN_POINTER = re.compile(r"\b(these|following)( \w+s)?$", re.IGNORECASE)
_ONLY_A_REQUEST = re.compile(r"(\W|\b(hi|hey|please|pls|can|you|look ?up|check|identify|the|file)\b)*", re.IGNORECASE)
_MOST_WORDS_IN_A_NAME = 5
_BULLET = re.compile(r"^(?:\s*(?:[•◦▪▫‣●○■·>]|[*+-](?=\s)|\d{1,3}[.)](?=\s)))+")
_SEPARATOR = re.compile(r"[,;|\t]")
_HEADING = re.compile(r"(?:\?|(?<!:):)(?=\s|$)")
_CODE = re.compile(r"(?=.*\d)(?![\d.]{1,4}$)\S{3,}|[\w-]+(?:\.[\w-]+){2,}|[^\W_]+(?:[-_][^\W_]+){2,}")
_AMOUNT = re.compile(r"/\d+|[\d.]+(?:[kmgt](?:b|be|bps)?|u|w|%)|\d{4}-\d\d-\d\d|ipv[46]", re.IGNORECASE)

IsTalk = Callable[[str], bool]  # whether words belong to a question, and so name nothing


@dataclass(frozen=True)
class Pasted:
    before: str
    items: tuple[str, ...]
    after: str = ""
    on_lines: bool = True
    source: str = ""  # the file and column, if it was attached

    @property
    def is_pointed_at(self) -> bool:
        """Whether the words call it a list, as "these" does."""
        is_apart = self.on_lines or self.before.endswith((":", "?")) or _ENDS_IN_POINTER.search(self.before)
        return bool(is_apart and _POINTER.search(f"{self.before} {self.after}"))

    @property
    def is_mostly_codes(self) -> bool:
        return 2 * sum(map(is_code, self.items)) >= len(self.items)


def is_code(text: str) -> bool:
    """Whether the shape alone says that this identifies something: `sw-01`, `FOC1234X`, an address or a MAC."""
    text = bare(text)
    return bool(is_address(text) or (_CODE.fullmatch(text) and not _AMOUNT.fullmatch(text)))


def is_address(text: str) -> bool:
    """An IP address, a prefix or a MAC."""
    return bool(parse_interface(text) or parse_mac(text))


def bare(item: str) -> str:
    """An item without the quotes and the closing punctuation that surround it in a list."""
    item = " ".join(item.split()).rstrip(".?!").removeprefix('="').strip("\"' ")
    if item[:1] + item[-1:] in ("()", "[]", "{}", "<>"):
        return item[1:-1].strip("\"' ")
    return item


def needs_a_list(question: str) -> bool:
    """Whether a question means nothing without the file that came with it."""
    return bool(_POINTER.search(question) or _ONLY_A_REQUEST.fullmatch(question))


def require_within_limit(count: int) -> None:
    if count > MOST_ITEMS:
        raise OverLimit(f"That list has {count:,} items, and I look up at most {MOST_ITEMS} at once. Send it in parts.")


def split_list(text: str, is_talk: IsTalk) -> Pasted | None:
    """None unless `text` is two or more items, with at most a sentence before and after them."""
    heading, body = _heading_and_body(text.strip())
    lines = [cells for line in body.splitlines() if (cells := cells_of(line))]
    before, cells = _without_opening(lines, is_talk)
    after, cells = _without_closing(cells, is_talk)
    items = items_in(cells)
    pasted = Pasted(f"{heading} {before}".strip(), items, after, on_lines=len(lines) > 1 + bool(before or after))
    if len(items) < 2 or len(pasted.before + after) > LONGEST_WORDING:
        return None
    if 2 * sum(item.isdigit() and not is_code(item) for item in items) > len(items):
        return None  # VLAN ids, or rack units
    are_names = all(len(item.split()) <= _MOST_WORDS_IN_A_NAME and not is_talk(item) for item in items[:MOST_ITEMS])
    is_announced = bool(heading) and pasted.is_pointed_at and 4 * sum(map(is_code, items)) >= len(items)
    return pasted if pasted.is_mostly_codes or are_names or is_announced else None


def cells_of(line: str) -> list[str]:
    line = _BULLET.sub("", line).strip()
    if line[:1] + line[-1:] in ("[]", "{}"):  # as a script prints a list
        line = line[1:-1]
    line = re.sub(r"(?<!\S)(?:and|&) +(?=(\S+))", lambda word: "," if is_code(word[1].strip(",;")) else word[0], line)
    return [cell.strip() for cell in _SEPARATOR.split(line) if any(map(str.isalnum, cell))]


def items_in(cells: Sequence[str]) -> tuple[str, ...]:
    """A space may be part of a name, so it parts items only beside an address, or where nothing else parts them."""
    items: list[str] = []
    for cell in map(bare, cells):
        words = cell.split()
        are_codes = all(is_code(word) and not looks_like_port(word) for word in words) and not parse_mac(cell)
        is_several = are_codes and (any(map(is_address, words)) or (len(cells) == 1 and len(words) > 2))
        items += map(bare, words) if is_several else [cell]
    return tuple(filter(None, items))


def _heading_and_body(text: str) -> tuple[str, str]:
    """`look up these:` or `who has these?`, if the text opens so."""
    end = _HEADING.search(text.partition("\n")[0])
    if end and sum(map(is_code, words := text[: end.start()].replace(",", " ").split())) < min(2, len(words)):
        return text[: end.end()], text[end.end() :]
    return "", text


def _without_opening(lines: list[list[str]], is_talk: IsTalk) -> tuple[str, list[str]]:
    cells, opening = [cell for line in lines for cell in line], list[str]()
    for index, cell in enumerate(cells):
        words = cell.split()
        first_code = 0 if is_code(cell) else next((at for at, word in enumerate(words) if is_code(word)), len(words))
        talk = " ".join(words[:first_code])
        if not (talk and is_talk(talk)):
            return ", ".join(opening), cells[index:]
        # The R102 of "which of these are in R102" is no item.
        ends_a_question = lines[0] == [cell] and lines[1:] and _POINTER.search(talk.rpartition(" ")[0])
        if first_code < len(words) and not ends_a_question:
            return ", ".join([*opening, talk]), [" ".join(words[first_code:]), *cells[index + 1 :]]
        opening.append(cell)
    return ", ".join(opening), []


def _without_closing(cells: list[str], is_talk: IsTalk) -> tuple[str, list[str]]:
    closing: list[str] = []
    for index in reversed(range(len(cells))):
        words = cells[index].split()
        codes = next((at for at, word in enumerate(words) if not is_code(word)), len(words))
        talk = " ".join(words[codes:])
        if is_code(cells[index]) or not (talk and is_talk(talk)):
            return ", ".join(closing), cells[: index + 1]
        closing.insert(0, talk)
        if codes:
            return ", ".join(closing), [*cells[:index], " ".join(words[:codes])]
    return ", ".join(closing), []
