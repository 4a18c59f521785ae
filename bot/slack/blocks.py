"""Block Kit's parts. Text from NetBox or a person goes only where Slack reads no markup."""

from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]
Line = list[Json]  # inline elements

LONGEST_URL = 2000  # leaves room for escaping within Slack's 3,000


def plain(text: str) -> Json:
    """Slack leaves `:ab:` in a MAC address alone here, and spells a real emoji out. So the bot's own go in `words`."""
    return {"type": "plain_text", "text": text, "emoji": False}


def section(text: str) -> Json:
    return {"type": "section", "text": plain(text)}


def context(*elements: Json) -> Json:
    return {"type": "context", "elements": list(elements)}


def words(text: str, style: str = "", link: str | None = None) -> Json:
    element: Json = {"type": "link", "url": link, "text": text} if is_link(link) else {"type": "text", "text": text}
    return element | {"style": {style: True}} if style else element


def person(user: str) -> Json:
    return {"type": "user", "user_id": user}


def rich_text(lines: Iterable[Line]) -> Json:
    elements: Line = []
    for element in [element for line in lines for element in (words("\n"), *line)][1:]:
        # Joining plain neighbours keeps a long card within Slack's size limit.
        if elements and element.keys() == elements[-1].keys() == {"type", "text"}:
            elements[-1] = words(elements[-1]["text"] + element["text"])
        elif element.get("text") != "":
            elements.append(element)
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def is_link(url: str | None) -> bool:
    return url is not None and url.startswith(("https://", "http://")) and len(url) <= LONGEST_URL
