"""A Markdown file as passages: one for the file, and one for each heading in it."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"""^title:\s*["']?(.+?)["']?\s*$""", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    source: str  # the file's path within the folder
    headings: tuple[str, ...]  # from the file's title down
    text: str  # with its subsections
    keywords: str  # what it is found by: its own text up to the next heading, and the file's front matter

    @property
    def title(self) -> str:
        return " › ".join(self.headings)


def passages_of(source: str, markdown: str) -> list[Passage]:
    markdown = unicodedata.normalize("NFC", markdown).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a wiki
    front = _FRONT_MATTER.match(markdown)
    body = _COMMENT.sub("", markdown[front.end() if front else 0 :])
    lines, tokens = body.split("\n"), MarkdownIt().parse(body)
    # Each heading's level, its text, the line it starts on and the line after it.
    headings = [
        (int(token.tag[1]), _plain(inline.content), token.map[0], token.map[1])
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    stated = _TITLE.search(front[1]) if front else None
    title, start = stated[1] if stated else re.sub(r"[-_]+", " ", PurePath(source).stem), 0
    # A first heading that outranks all others is the file's title.
    if headings and all(headings[0][0] < other[0] for other in headings[1:]) and not any(lines[: headings[0][2]]):
        _, title, _, start = headings.pop(0)

    def between(first: int, ends: list[int]) -> str:
        return "\n".join(line.rstrip() for line in lines[first : min(ends, default=len(lines))]).strip("\n")

    opening = "\n".join([front[1] if front else "", source, between(start, [each[2] for each in headings])])
    passages = [Passage(source, (title,), between(start, []), opening)]
    trail: dict[int, str] = {}
    for index, (level, text, _, first) in enumerate(headings):
        trail = {depth: name for depth, name in trail.items() if depth < level} | {level: text}
        later = headings[index + 1 :]
        whole = between(first, [each[2] for each in later if each[0] <= level])
        passages.append(Passage(source, (title, *trail.values()), whole, between(first, [e[2] for e in later[:1]])))
    return [passage for passage in passages if passage.text]


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"[*`]", "", heading).split())
