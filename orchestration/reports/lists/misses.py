"""Why an item of a list matched nothing. Only what was looked for everywhere counts as not found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from orchestration.errors import Forbidden
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.type_names import PREFIX, RANGE
from orchestration.reports.addresses.ip_numbers import network_around, run_of
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, RANGE_FIELDS, Block
from orchestration.reports.kit import runs
from orchestration.reports.kit.reader import Reader
from orchestration.reports.lists.matching import Item
from orchestration.reports.lists.pasted import is_code
from orchestration.text.addresses import parse_interface, parse_partial
from orchestration.text.ports import looks_like_port
from orchestration.text.wording import fold, listed

Verdict = Literal["not found", "not visible", "can't tell", "not checked"]

_MOST_BLOCKS = 5_000
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_MEANT_AS_ADDRESS = re.compile(r"\d+(\.\d+){3}([/:-]\S*)?")


@dataclass(frozen=True)
class Miss:
    verdict: Verdict
    detail: str = ""


async def misses_among(netbox: NetBox, items: Sequence[Item]) -> dict[str, Miss]:
    """By the item's text."""
    unmatched = [item for item in items if not item.matches]
    # Taken first, because the prefixes that are read below only add a detail.
    refused, partial = netbox.gaps.refused, netbox.gaps.partial
    places = await _places(netbox, [item.text for item in unmatched])
    misses = {}
    for item in unmatched:
        similar = listed((entry.qualified for entry in item.similar), most=3)
        detail = f"similar: {similar}" if similar else places.get(item.text, "")
        if problem := _problem(netbox, item):
            misses[item.text] = Miss("not checked", problem)
            continue
        netbox.gaps.decisive.update(item.sought & (refused | partial))
        if unread := sorted(netbox.schema.types[name].plural for name in item.sought & refused):
            misses[item.text] = Miss("can't tell", f"may not read {listed(unread, 'or', 3)}")
        else:
            misses[item.text] = Miss("not visible" if item.sought & partial else "not found", detail)
    return misses


def _problem(netbox: NetBox, item: Item) -> str:
    """What NetBox may well hold, though nothing bears this text."""
    text, words = fold(item.text), item.text.split()
    if not item.can_be_sought:
        return "not a name or an identifier"
    if parse_interface(text):
        return ""
    if _ROUNDED.fullmatch(text):
        return "a spreadsheet has rounded this number"
    if _MEANT_AS_ADDRESS.fullmatch(text) or parse_partial(text):
        return "not one whole address"
    has_a_noun = any(text.startswith(f"{fold(each.singular)} ") for each in netbox.schema.types.values())
    if any(map(looks_like_port, words)) or "*" in text or (text.isdigit() and not is_code(text)) or has_a_noun:
        return "ask about this one by itself"
    if words[1:] and not is_code(text) and any(map(is_code, words)):
        return "more than one name or identifier"
    return ""


async def _places(netbox: NetBox, texts: Sequence[str]) -> dict[str, str]:
    """The prefix and the range around each unrecorded address: "not found" alone would read as "free"."""
    wanted = {text: typed for text in texts if (typed := parse_interface(text))}
    places = {}
    for version in {typed.version for typed in wanted.values()}:
        hosts = {text: run_of(str(typed.ip)) for text, typed in wanted.items() if typed.version == version}
        blocks = await _blocks_around(netbox, (min(hosts.values())[0], max(hosts.values())[1]))
        for text, host in hosts.items():
            around = sorted((block for block in blocks if runs.holds(block.run, host)), key=lambda block: -block.size)
            innermost = {block.vrf: block for block in around}.values()
            titles = [f"IP range {block.title}" if block.type == RANGE else block.title for block in innermost]
            places[text] = f"lies in {listed(titles, most=3)}" if titles else ""
    return places


async def _blocks_around(netbox: NetBox, span: runs.Run) -> list[Block]:
    """NetBox's `contains` takes one address, so all that overlaps the list's span is read, unless that is too much."""
    reader, network = Reader(netbox), str(network_around(span))
    try:
        if await netbox.count(PREFIX, {"within": [network]}) > _MOST_BLOCKS:
            return []
        around = await reader.lookup(PREFIX, {"contains": [network]}, *BLOCK_FIELDS[PREFIX])
        inside = await reader.lookup(PREFIX, {"within": [network]}, *BLOCK_FIELDS[PREFIX])
    except Forbidden:
        return []
    # A range may reach beyond the span, but not beyond its prefix.
    widest = max((Block(PREFIX, one) for one in around), key=lambda block: block.size, default=None)
    ranges = await reader.extra(RANGE, {"parent": [str(widest.network) if widest else network]}, *RANGE_FIELDS)
    return [*(Block(PREFIX, one) for one in (*around, *inside)), *(Block(RANGE, one) for one in ranges)]
