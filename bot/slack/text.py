"""From Slack's markup back to what was typed, and from plain text to markup that stays plain."""

import html
import re
from collections.abc import Iterator
from typing import Any

from bot.slack.blocks import Json

_ANGLED = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_ENTITY = re.compile(r"&(?:amp|lt|gt);")
_MENTION = re.compile(r"<(@\w+|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_QUOTE_MARK = re.compile(r"^(?:&gt;)+ ?", re.MULTILINE)
_EMPHASIS = re.compile(r"""(?<![^\s("'])([*_])(?=[\w"'])([^*\n]{1,300}?)(?<=\S)\1(?![^\s)"'.,:;?!])""")
# After these words `*core*` is a name pattern, although Slack shows it in bold.
_BEFORE_PATTERN = re.compile(r"\b(?:named?|names|called|like|match|matches|matching|pattern)\s+$", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("‘’“”\u00a0\u202f\u2011", "''\"\"  -", "`\u200b\u2060\ufeff\u00ad\r")
_QUOTED_CHARACTERS = 8000


def escaped(text: str) -> str:
    """Disarms mentions and links."""
    return html.escape(text, quote=False)


def typed_text(markup: str, bot_user: str = "") -> str:
    """A message as its author meant it, without the mention of the bot."""
    text = re.sub(rf"<@{bot_user}(?:\|[^<>]*)?>(?:[:,](?!\S))?", " ", markup)
    text = _ANGLED.sub(_unwrapped, _QUOTE_MARK.sub("", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).translate(_TYPOGRAPHY)
    return _EMPHASIS.sub(_unemphasised, text).strip()


def mentioned(markup: str) -> set[str]:
    """User ids, and words such as `here`."""
    return {target[1:] for target in _MENTION.findall(markup)}


def message_text(message: Json) -> str:
    """All that a message shows. Monitoring bots put most of an alert in attachments or blocks."""
    parts = [typed_text(message.get("text") or ""), *_block_texts(message.get("blocks", []))]
    for attachment in message.get("attachments", []):
        parts += _attachment_texts(attachment)
    lines = (line.strip() for part in parts for line in part.splitlines())
    return "\n".join(dict.fromkeys(filter(None, lines)))[:_QUOTED_CHARACTERS]


def _unwrapped(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:]
    # Slack shortens the label of a long pasted address.
    return label if label and "…" not in label else target.removeprefix("mailto:").removeprefix("tel:")


def _unemphasised(match: re.Match[str]) -> str:
    is_pattern = match[1] == "*" and _BEFORE_PATTERN.search(match.string, max(0, match.start() - 20), match.start())
    return match[0] if is_pattern else match[2]


def _attachment_texts(attachment: Json) -> list[str]:
    markup = [attachment.get(key) or "" for key in ("pretext", "title", "text")]
    markup += [f"{field.get('title', '')}: {field.get('value', '')}" for field in attachment.get("fields") or []]
    blocks = [attachment.get("blocks"), attachment.get("message_blocks")]  # the second are a forwarded message's
    texts = [*map(typed_text, filter(None, markup)), *_block_texts(blocks)]
    return texts or [typed_text(attachment.get("fallback") or "")]


def _block_texts(node: Any) -> Iterator[str]:
    match node:
        case {"type": "actions" | "context_actions" | "button" | "image"}:
            return
        case {"type": "mrkdwn" | "markdown" | "plain_text" | "raw_text", "text": str(text)}:
            yield typed_text(text)
        case {"type": "rich_text_section" | "rich_text_preformatted" | "rich_text_quote", "elements": elements}:
            yield "".join(map(_inline_text, elements)).translate(_TYPOGRAPHY)
        case dict():
            yield from _block_texts(list(node.values()))
        case list():
            for member in node:
                yield from _block_texts(member)


def _inline_text(element: Json) -> str:
    match element:
        case {"type": "emoji", "name": name}:  # perhaps part of a MAC or an IPv6 address
            return f":{name}:"
        case {"type": "user", "user_id": user}:
            return f"@{user}"
        case _:
            return str(element.get("text") or element.get("url") or "")
