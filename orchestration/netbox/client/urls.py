"""An object's `url`, which tells its type and is its identity, whether it is nested in another or read by itself."""

import re
from typing import Any

OBJECT_URL = re.compile(r"/api/(plugins/.+|[^/]+/[^/]+)/\d+/?$")


def rebase_nested(value: dict[str, Any] | list[Any], root: str) -> None:
    """In place. NetBox makes each from the host and scheme that reached it, which a proxy changes."""
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict) and "id" in inner:
            url = inner.get("url")
            if isinstance(url, str) and not url.startswith(f"{root}/api/") and (match := OBJECT_URL.search(url)):
                inner["url"] = root + match[0]
        if isinstance(inner, dict | list):
            rebase_nested(inner, root)
