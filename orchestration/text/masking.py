"""Makes text safe to log, store or export: hides what looks like a token, and disarms formulas."""

import re
from typing import Any

MASK = "[masked]"
_FORMULA_STARTS = ("=", "+", "-", "@")

# Questions pass through here too, so a name such as xapp-server01 or sk-bratislava-sw01 must not match.
_TOKEN = re.compile(
    r"""
      (?<![a-z0-9])(?:
          (?:xox[a-z]-|xoxe\.|xapp-(?:\d-|\w{20}))[\w.-]{6,}   # Slack
        | nbt_[a-z0-9]+\.[a-z0-9]+                  # NetBox, version 2
        | [a-z0-9]{40}(?![a-z0-9])                  # NetBox, version 1, or the secret half of version 2
        | sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[a-z0-9]{32,})   # OpenAI
      )
    | (?<=authorization:\ bearer\ )[\w.~+/=-]+
    | (?<=://)[^\s/@:]*:[^\s/]+(?=@)            # a password in a URL
    | (?<=[?&]ticket=)[\w-]+                    # Socket Mode's address
    | (?<=hooks\.slack\.com/)[\w/-]+            # a response URL lets its holder post
    """,
    re.VERBOSE | re.IGNORECASE,
)


def masked(text: str) -> str:
    return _TOKEN.sub(MASK, text)


def masked_json(value: Any) -> Any:
    """A copy of JSON data with every string value masked."""
    match value:
        case str():
            return masked(value)
        case list() | tuple():
            return [masked_json(member) for member in value]
        case dict():
            return {name: masked_json(member) for name, member in value.items()}
        case _:
            return value


def safe_cell(text: str) -> str:
    """`text` for a CSV file, so that a spreadsheet does not run it as a formula."""
    return "'" + text if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text
