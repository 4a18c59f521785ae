"""A Markdown file as passages: one for the file, and one for each heading in it."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"""^title:\s*["']?(.+?)["']?\s*$""", re.MULTILINE)
_OPENING_SENTENCE = re.compile(r"[^\W\d].*?(?:[.!?](?=\s|$)|\n\n|$)", re.DOTALL)  # a step is none
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    source: str  # the file's path within the folder
    headings: tuple[str, ...]  # from the file's title down
    text: str  # with its subsections
    keywords: str  # what it is found by: its own text up to the next heading, and the file's front matter
    purpose: str  # what the file says that it is for: its name, its front matter and its opening sentence

    @property
    def title(self) -> str:
        return " › ".join(self.headings)


@dataclass(frozen=True)
class _Heading:
    level: int
    text: str
    line: int
    next_line: int  # the first after the heading, which can take two


def passages_of(source: str, markdown: str) -> list[Passage]:
    markdown = unicodedata.normalize("NFC", markdown).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a wiki
    front = _FRONT_MATTER.match(markdown)
    front_matter = front[1] if front else ""
    body = _COMMENT.sub("", markdown[front.end() if front else 0 :])
    lines = body.split("\n")
    headings = [
        _Heading(int(token.tag[1]), _plain(inline.content), token.map[0], token.map[1])
        for token, inline in pairwise(MarkdownIt().parse(body))
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    if _starts_with_title(lines, headings):
        first = headings.pop(0)
        title, start = first.text, first.next_line
    else:
        stated = _TITLE.search(front_matter)
        title = stated[1] if stated else re.sub(r"[-_]+", " ", PurePath(source).stem)
        start = 0

    def text_from(first_line: int, *, until: list[_Heading]) -> str:
        end = until[0].line if until else len(lines)
        return "\n".join(line.rstrip() for line in lines[first_line:end]).strip("\n")

    opening = "\n".join([front_matter, source, text_from(start, until=headings)])
    sentence = _OPENING_SENTENCE.match(text_from(start, until=headings))
    purpose = "\n".join([front_matter, source, sentence[0] if sentence else ""])
    passages = [Passage(source, (title,), text_from(start, until=[]), opening, purpose)]
    path: list[_Heading] = []
    for index, heading in enumerate(headings):
        path = [*(parent for parent in path if parent.level < heading.level), heading]
        later = headings[index + 1 :]
        whole = text_from(heading.next_line, until=[each for each in later if each.level <= heading.level])
        own = text_from(heading.next_line, until=later)
        passages.append(Passage(source, (title, *(each.text for each in path)), whole, own, purpose))
    return [passage for passage in passages if passage.text]


def _starts_with_title(lines: list[str], headings: list[_Heading]) -> bool:
    """Whether the file opens with a heading that outranks all the others."""
    if not headings or any(lines[: headings[0].line]):
        return False
    return all(headings[0].level < other.level for other in headings[1:])


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"[*`]", "", heading).split())
