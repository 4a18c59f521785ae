"""What Slack does to a typed message before an app sees it."""

import html
import re
from collections.abc import Iterable

from bot.slack_standin.workspace import Json, User

_SPECIAL = re.compile(
    r"""(?<![\w@./:-])(?:
        @(?P<user>[\w.-]*\w)
      | (?P<url>https?://[^\s<>`*]*[^\s<>`*.,?!)])
      | (?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
      | (?P<host>(?:[a-z0-9-]+\.)+(?:com|net|org|io|dev|cloud|example|ch|de|uk))(?![\w-]|\.\w)
      | (?P<phone>\d{3}-\d{3}-\d{4}|\d{10,12})(?![\w-]|\.\w)
    ) | :(?P<emoji>a|b|ab|cd|de|abc|bed|bee|100|1234|abcd):""",
    re.VERBOSE | re.IGNORECASE,
)
_SCHEMES = {"email": "mailto:", "host": "http://", "phone": "tel:"}


def rewritten(typed: str, users: Iterable[User]) -> tuple[str, list[Json]]:
    """The `text` and `blocks` of a message that was typed as `typed`, where `@name` mentions someone."""
    ids = {user.name: user.id for user in users}
    pieces: list[tuple[str, Json]] = []
    end = 0
    for match in _SPECIAL.finditer(typed):
        pieces += [_plain(typed[end : match.start()]), _special(match, ids)]
        end = match.end()
    pieces.append(_plain(typed[end:]))
    section = {"type": "rich_text_section", "elements": [element for text, element in pieces if text]}
    return "".join(text for text, _ in pieces), [{"type": "rich_text", "elements": [section]}]


def escaped(typed: str) -> str:
    return html.escape(typed, quote=False)


def _plain(typed: str) -> tuple[str, Json]:
    return escaped(typed), {"type": "text", "text": typed}


def _special(match: re.Match[str], ids: dict[str, str]) -> tuple[str, Json]:
    kind = str(match.lastgroup)
    typed = match[kind]
    if kind == "user":
        return (f"<@{ids[typed]}>", {"type": "user", "user_id": ids[typed]}) if typed in ids else _plain(match[0])
    if kind == "emoji":
        return match[0], {"type": "emoji", "name": typed.lower()}
    if kind == "url":
        return f"<{escaped(typed)}>", {"type": "link", "url": typed}
    url = _SCHEMES[kind] + typed
    return f"<{url}|{typed}>", {"type": "link", "url": url, "text": typed}
