"""From the address of a page in this NetBox to the object that it shows."""

import re
from urllib.parse import parse_qs, urlsplit

from orchestration.errors import NotFound
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import label
from orchestration.objects.type_names import name_field
from orchestration.settings import Settings
from orchestration.steps import Ref

# What follows the id is one of the object's tabs, such as `interfaces/`.
_OBJECT_PATH = re.compile(r"/(?:api/)?(?P<endpoint>(?:plugins/)?[\w-]+/[\w-]+)/(?P<id>[0-9]{1,18})(?:/[a-z-]*/?)?")
_USUAL_PORTS = (None, 80, 443)


def links_in(text: str, settings: Settings) -> list[str]:
    """The words of `text` that look like links to objects, each once. No list, search or other server's page does."""
    return [word for word in dict.fromkeys(text.split()) if _object_path(word, settings)]


def is_one_link(text: str, settings: Settings) -> bool:
    return links_in(text, settings) == [text.strip()]


async def linked_object(link: str, settings: Settings, netbox: NetBox) -> Ref:
    """Raises `NotFound`, or what reading NetBox does."""
    types = {path: each for each in netbox.schema.types.values() for path in each.routes}
    types |= {each.plugin.page: each for each in netbox.schema.types.values() if each.plugin}
    if not (path := _object_path(link, settings)) or path["endpoint"] not in types:
        raise NotFound("That link is to no kind of object that I can read in this NetBox.")
    object_type = types[path["endpoint"]]
    naming = [name for name in (name_field(object_type.name), "display") if name in object_type.fields]
    item = await netbox.get(object_type.name, int(path["id"]), fields=naming)
    return Ref(type=object_type.name, id=item["id"], label=label(item))


def _object_path(link: str, settings: Settings) -> re.Match[str] | None:
    roots = filter(None, (settings.public_url, settings.netbox_url))
    return next(filter(None, (_OBJECT_PATH.fullmatch(_path_below(root, link)) for root in roots)), None)


def _path_below(root: str, url: str) -> str:
    try:
        base, page = urlsplit(root), urlsplit(url)
        is_same_port = base.port == page.port or {base.port, page.port} <= set(_USUAL_PORTS)
    except ValueError:
        return ""
    is_same_server = page.scheme in ("http", "https") and page.hostname == base.hostname and is_same_port
    is_of_a_branch = "_branch" in parse_qs(page.query)  # where the object may differ from the one that the bot reads
    if not is_same_server or is_of_a_branch or not page.path.startswith(base.path):
        return ""
    return page.path.removeprefix(base.path)
