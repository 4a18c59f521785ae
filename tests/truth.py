"""The one way to state a true answer: by its values, so that a reply may be reworded but not changed."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True, kw_only=True)
class Truth:
    """Whatever is left out is not checked. A value matches whole: "4" is not found in "R104" or "4,094"."""

    kind: str = "answer"
    total: int | None = None
    objects: list[str] | None = None  # the labels of all the rows, in any order
    groups: dict[str, int] | None = None
    facts: dict[str, str] | None = None  # some of a card's labelled facts
    headline: list[str] = ()  # values that the first line must give
    shows: list[str] = ()  # values anywhere in the reply
    never: list[str] = ()  # values that only a wrong answer would show
    options: list[str] | None = None  # for each choice offered, a value that sets it apart
    form: str | None = None  # the path and query of a link to NetBox

    def __post_init__(self):
        if not any(value not in (None, ()) for name, value in vars(self).items() if name not in ("kind", "never")):
            raise ValueError("A true answer needs at least one value that the reply must hold.")

    def check(self, reply):
        seen = visible_text(reply)
        assert reply.kind == self.kind, seen
        if self.total is not None:
            assert reply.total == self.total, seen
        if self.objects is not None:
            assert sorted(row.object.label for row in reply.rows) == sorted(self.objects), seen
            assert reply.total in (None, len(self.objects)), seen
        if self.groups is not None:
            assert reply.groups == self.groups, seen
        if self.facts is not None:
            facts = {name: cell.text for section in reply.sections for name, cell in section.facts.items()}
            assert {name: facts.get(name) for name in self.facts} == self.facts, seen
        assert [value for value in self.headline if not holds(reply.headline, value)] == [], seen
        assert [value for value in self.shows if not holds(seen, value)] == [], seen
        assert [value for value in self.never if holds(seen, value)] == [], seen
        if self.options is not None:
            offered = [value for value in self.options if any(holds(option, value) for option in reply.options)]
            assert (offered, len(reply.options)) == (self.options, len(self.options)), reply.options
        if self.form is not None:
            links = [path_and_query(action.text) for action in reply.actions if action.kind == "link"]
            assert path_and_query(self.form) in links, seen


def visible_text(reply):
    """The reply with its rows, less links and suggested questions, whose numbers and names answer nothing."""
    text = reply.model_copy(update={"link": None, "actions": []}).text
    return "\n".join([text, *(" | ".join(cell.text for cell in row.cells.values()) for row in reply.rows)])


def holds(text, value):
    starts, ends = r"(?<![\w/-])(?<!\d[.,:])", r"(?![\w-])(?![.,:]\d)"
    return re.search(starts + re.escape(value) + ends, text, re.IGNORECASE) is not None


def path_and_query(url):
    parts = urlsplit(url)
    return parts.path, sorted(parse_qsl(parts.query))


def numbered(stem, first, last, digits=2):
    """`numbered("ams-fw-", 1, 2)` is ams-fw-01 and ams-fw-02."""
    return [f"{stem}{number:0{digits}}" for number in range(first, last + 1)]
