"""Whose is this IP or MAC address, and where does it belong?"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_interface
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound, Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import cell, label, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ADDRESS, PREFIX, RANGE, VRF
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.addresses.holders import Holder, holders_of, identify_mac, known
from orchestration.reports.addresses.in_plugins import with_what_plugins_hold
from orchestration.reports.addresses.ip_numbers import Network, run_of
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, RANGE_FIELDS, Block, vrf_name, vrf_phrase
from orchestration.reports.kit import runs
from orchestration.reports.kit.deletions import deletion_of
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.reader import Reader, id_of, ids, reading, ref_ids
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import Filter, Ref, card_plan, list_plan, report_plan
from orchestration.text.addresses import is_a_network, parse_interface, parse_mac, parse_partial
from orchestration.text.wording import counted, listed, shortened

_PREFIX_FIELDS = (*BLOCK_FIELDS[PREFIX], "vlan", "role", "tenant")
_ADDRESS_FIELDS = ("address", "vrf", "status", "dns_name", "assigned_object")
_DETAIL_FIELDS = ("role", "tenant", "description", "nat_inside", "nat_outside")
_MOST_CARDS = 3  # more holders than this go in a table
_MOST_LISTED = 1000


class IdentifyArgs(Args):
    address: str = Field(description="an IP address, a CIDR, a partial form such as 10.200.*.*, or a MAC")
    lead: Literal["holder", "prefix"] = "holder"


@dataclass(frozen=True)
class _Lookup:
    reader: Reader
    vrfs: list[Ref]  # empty unless some were named
    lead: str

    @property
    def scope(self) -> Params:
        return {"vrf_id": ref_ids(self.vrfs)} if self.vrfs else {}

    @property
    def netbox(self) -> NetBox:
        return self.reader.netbox

    async def around(self, network: Network) -> list[Block]:
        """The prefixes that hold `network`, the most specific first."""
        found = await self.reader.extra(PREFIX, {"contains": [str(network)], **self.scope}, *_PREFIX_FIELDS)
        return sorted((Block(PREFIX, item) for item in found), key=lambda block: block.size)

    async def ranges_over(self, network: Network, blocks: Sequence[Block]) -> list[Block]:
        """The IP ranges that overlap `network`, of those in the widest of the `blocks` around it."""
        # The ranges' own `contains` filter compares masks as well as hosts.
        widest = blocks[-1].network if blocks else network
        found = await self.reader.extra(RANGE, {"parent": [str(widest)], **self.scope}, *RANGE_FIELDS)
        nearby = (Block(RANGE, item) for item in found)
        return [one for one in nearby if runs.overlap(one.run, run_of(network))]

    def missing(self, what: str) -> NotFound:
        where = "that VRF" if self.scope else "NetBox"
        return NotFound(f"I found no {what} in {where}.")


def _innermost(around: Sequence[Block]) -> list[Block]:
    """The most specific prefix of each VRF. The VRF with the widest prefix comes last."""
    by_vrf = {block.vrf: block for block in reversed(around)}  # a narrower prefix replaces a wider one
    return list(reversed(by_vrf.values()))


def _vlan(netbox: NetBox, block: Block) -> Cell:
    if not (vlan := block.item["vlan"]):
        return Cell(text="")
    return Cell(text=f"{vlan['name']} ({vlan['vid']})", link=netbox.link("ipam.vlan", vlan["id"]))


def _prefix_facts(netbox: NetBox, block: Block) -> dict[str, Cell]:
    return {
        "Prefix": ref_cell(netbox, block.ref),
        "VRF": cell(netbox, block.item["vrf"] or vrf_name(block.item)),
        "VLAN": _vlan(netbox, block),
        "Site": cell(netbox, block.site),
        **{name.title(): cell(netbox, block.item[name]) for name in ("role", "status", "tenant", "description")},
    }


def _address_facts(netbox: NetBox, address: Object, holder: Holder, block: Block | None) -> dict[str, Cell]:
    return {
        "Address": ref_cell(netbox, ref(ADDRESS, address)),
        **holder.facts(netbox),
        "VRF": cell(netbox, address["vrf"] or vrf_name(address)),
        "DNS name": cell(netbox, address["dns_name"]),
        "Status": cell(netbox, address["status"]),
        "Prefix": ref_cell(netbox, block.ref) if block else Cell(text=""),
        "VLAN": _vlan(netbox, block) if block else Cell(text=""),
        "Site": cell(netbox, holder.site or (block and block.site)),
        "Role": cell(netbox, address["role"]),
        "Tenant": cell(netbox, address["tenant"]),
        "NAT inside": cell(netbox, address["nat_inside"]),
        "NAT outside": cell(netbox, address["nat_outside"]),
        "Description": cell(netbox, address["description"]),
    }


def _show(reply: Reply, cards: Sequence[tuple[Ref, str, dict[str, Cell]]]) -> None:
    """Put the cards, each an object, a title and facts, in `reply`: a few as sections, more as a table."""
    if len(cards) <= _MOST_CARDS:
        reply.sections = [
            Section(title=title if len(cards) > 1 else "", facts=known(facts)) for _, title, facts in cards
        ]
        return
    columns = dict.fromkeys(name for _, _, facts in cards for name in known(facts))
    reply.rows = [
        Row(object=target, cells={name: facts.get(name, Cell(text="")) for name in columns})
        for target, _, facts in cards
    ]
    reply.total = len(cards)


def _placed(block: Block) -> str:
    vlan = f", on VLAN {block.item['vlan']['vid']}" if block.item["vlan"] else ""
    return block.title + (f" at {label(block.site)}" if block.site else "") + vlan


def _prefix_actions(blocks: Sequence[Block]) -> list[Action]:
    if len(blocks) != 1:
        return []
    free = ("Free blocks", "free_prefixes") if blocks[0].is_container else ("Next free address", "free_addresses")
    return [
        Action(label=text, plan=report_plan(name, blocks[0].ref))
        for text, name in (("Prefix utilisation", "utilisation"), free)
    ]


async def _recorded(lookup: _Lookup, host: str, addresses: list[Object], around: list[Block]) -> Reply:
    netbox = lookup.netbox
    holders = await holders_of(lookup.reader, addresses)
    innermost = {block.vrf: block for block in _innermost(around)}
    homes = [innermost.get(id_of(address["vrf"])) for address in addresses]
    blocks = list({block.ref: block for block in homes if block}.values())
    places = [
        f"{'NAT for ' if holder.inside else ''}{holder.phrase or 'unassigned'} ({vrf_phrase(one)})"
        for one, holder in zip(addresses, holders, strict=True)
    ]
    if len(addresses) > 1:
        times = "twice" if len(addresses) == 2 else f"{len(addresses):,} times"
        headline = f"{host} is recorded {times}: {listed(places, most=4)}."
    elif holders[0].inside:
        inside = (
            f"{label(holders[0].inside)}, which is {'on ' + holders[0].placed if holders[0].phrase else 'unassigned'}"
        )
        headline = f"{host} ({vrf_phrase(addresses[0])}) is the NAT outside address of {inside}."
    elif holders[0].phrase:
        headline = f"{host} is on {holders[0].placed} ({vrf_phrase(addresses[0])})."
    else:
        status = addresses[0]["status"]["label"]
        headline = f"{host} is recorded ({status}, {vrf_phrase(addresses[0])}), but assigned to no interface."
    owners = [target for holder in holders for target in holder.refs(netbox)[:1]]
    subjects = [*owners, *(target for holder in holders for target in holder.refs(netbox)[1:])]
    subjects += [*(ref(ADDRESS, address) for address in addresses), *(block.ref for block in blocks)]
    if lookup.lead == "prefix":
        headline = f"{host} is in {listed(map(_placed, blocks), most=4) or 'no prefix of its VRF'}."
        subjects = [*(block.ref for block in blocks), *subjects]
    reply = Reply(headline=headline, subjects=list(dict.fromkeys(subjects)))
    cards = [
        (ref(ADDRESS, one), place, _address_facts(netbox, one, holder, block))
        for one, place, holder, block in zip(addresses, places, holders, homes, strict=True)
    ]
    _show(reply, cards)
    reply.notes += await _translations(lookup.reader, addresses)
    if others := [block.title for block in innermost.values() if block not in blocks and not block.is_container]:
        reply.notes.append(f"It also lies in {listed(others, most=4)}, where it is not recorded.")
    reply.actions = [
        Action(label=owner.label, plan=card_plan(owner)) for owner in list(dict.fromkeys(owners))[:_MOST_CARDS]
    ]
    reply.actions += _prefix_actions(blocks)
    single = len(addresses) == 1
    reply.link = (
        netbox.link(ADDRESS, addresses[0]["id"]) if single else netbox.list_link(ADDRESS, {"id": ids(addresses)})
    )
    return reply


async def _translations(reader: Reader, addresses: Sequence[Object]) -> list[str]:
    """An outside address that sits on a firewall's port still leads to the holder of its inside one."""
    on_ports = [one | {"assigned_object": None} for one in addresses if one["assigned_object"] and one["nat_inside"]]
    holders = [holder for holder in await holders_of(reader, on_ports) if holder.phrase]
    return [f"NAT leads to {label(holder.inside)}, on {holder.placed}." for holder in holders if holder.inside]


def _in_prefixes(netbox: NetBox, headline: str, blocks: Sequence[Block]) -> Reply:
    link = netbox.link(PREFIX, blocks[0].ref.id) if len(blocks) == 1 else None
    reply = Reply(headline=headline, link=link, subjects=[one.ref for one in blocks], actions=_prefix_actions(blocks))
    _show(reply, [(block.ref, block.title, _prefix_facts(netbox, block)) for block in blocks])
    return reply


async def _host(lookup: _Lookup, network: Network) -> Reply:
    host, reader = str(network.network_address), lookup.reader
    addresses, around = await asyncio.gather(
        reader.lookup(ADDRESS, {"address": [host], **lookup.scope}, *_ADDRESS_FIELDS, *_DETAIL_FIELDS),
        lookup.around(network),
    )
    if addresses:
        return await _recorded(lookup, host, addresses, around)
    await reader.netbox.depends_on(ADDRESS)
    if not (blocks := _innermost(around)):
        raise lookup.missing(f"address {host}, nor a prefix that contains it,")
    ranges = await lookup.ranges_over(network, blocks)
    places = listed(map(_placed, blocks), most=4)
    if lookup.lead == "prefix":
        headline = f"{host} is in {places}; the address itself is not recorded."
    elif ranges:  # "not recorded" alone would read as "free"
        headline = f"{host} is not recorded on its own, but is in an IP range of {places}."
    else:
        headline = f"{host} is not recorded in NetBox; it lies in {places}."
    reply = _in_prefixes(lookup.netbox, headline, blocks)
    reply.notes = _unrecorded_uses(ranges, blocks)
    reply.notes += [
        f"It is not a usable host of {block.title}."
        for block in blocks
        if not block.utilized and not runs.holds(block.hosts, run_of(network))
    ]
    return reply


def _unrecorded_uses(ranges: Sequence[Block], blocks: Sequence[Block]) -> list[str]:
    """What can take addresses without a record for each."""
    notes = [f"IP range {one.title}: {one.item['description'] or one.item['status']['label']}" for one in ranges]
    utilized = (block.title for block in blocks if block.utilized)
    return [*notes, *(f"{title} is marked utilized, so it may be in use all the same." for title in utilized)]


async def _area(lookup: _Lookup, network: Network, *, partial: bool) -> Reply:
    """A CIDR is first of all a prefix. A partial address asks for whatever is inside."""
    netbox, reader, cidr = lookup.netbox, lookup.reader, str(network)
    around = await lookup.around(network)
    exact = [block for block in around if block.network == network]
    if exact and not partial:
        kind = "a container" if all(block.is_container for block in exact) else "a prefix"
        homes = (vrf_phrase(one.item) + (f", at {label(one.site)}" if one.site else "") for one in exact)
        return _in_prefixes(netbox, f"{cidr} is {kind} ({'; '.join(homes)}).", exact)
    inside, outer = {"parent": [cidr], **lookup.scope}, _innermost(around)
    count, prefixes, ranges, _ = await asyncio.gather(
        netbox.count(ADDRESS, inside),
        reader.optional(PREFIX, {"within_include": [cidr], **lookup.scope}, *_PREFIX_FIELDS),
        lookup.ranges_over(network, outer),
        reader.netbox.depends_on(ADDRESS),
    )
    places = listed(map(_placed, outer), most=4)
    if not (count or prefixes):
        if not (outer or ranges):
            raise lookup.missing(f"address or prefix inside {cidr}, nor a prefix that contains it,")
        finding = f"{cidr} overlaps an IP range" if ranges else f"Nothing is recorded in {cidr}"
        reply = _in_prefixes(netbox, f"{finding}; it lies in {places or 'no prefix'}.", outer)
        reply.notes = _unrecorded_uses(ranges, outer)
        return reply
    holds = f"{counted(count, 'IP address', 'IP addresses')} and {counted(len(prefixes), 'prefix', 'prefixes')}"
    reply = Reply(
        headline=f"{cidr} holds {holds}." if partial else f"{cidr} is not itself a prefix, but holds {holds}."
    )
    if outer and not exact:
        reply.notes = [f"It lies in {places}."]
    if lookup.lead == "prefix" or not count:
        blocks = [Block(PREFIX, item) for item in prefixes]
        reply.rows = [Row(object=block.ref, cells=_prefix_facts(netbox, block)) for block in blocks]
        reply.total, reply.link = len(blocks), netbox.list_link(PREFIX, {"within_include": [cidr], **lookup.scope})
        return reply
    reply.total, reply.link = count, netbox.list_link(ADDRESS, inside)
    vrfs = [Filter(field="vrf", values=[*lookup.vrfs])] if lookup.vrfs else []
    if prefixes:
        within = Filter(field="within_include", values=[cidr])
        reply.actions.append(Action(label="Prefixes", plan=list_plan(PREFIX, within, *vrfs)))
    if count > _MOST_LISTED:
        parent = Filter(field="parent", values=[cidr])
        reply.actions.append(Action(label="List the addresses", plan=list_plan(ADDRESS, parent, *vrfs)))
        return reply
    for address in await reader.lookup(ADDRESS, inside, *_ADDRESS_FIELDS):
        cells = {
            "Address": ref_cell(netbox, ref(ADDRESS, address)),
            "VRF": Cell(text=vrf_name(address)),
            "Assigned to": cell(netbox, address["assigned_object"]),
            "DNS name": cell(netbox, address["dns_name"]),
            "Status": cell(netbox, address["status"]),
        }
        reply.rows.append(Row(object=ref(ADDRESS, address), cells=cells))
    return reply


async def _identify(turn: Turn, selections: list[Selection], args: IdentifyArgs) -> Reply:
    reader, text = Reader(turn.netbox), args.address.strip()
    if mac := parse_mac(text):
        return await identify_mac(reader, mac)
    partial = parse_partial(text)
    if not (typed := parse_interface(partial or text)):
        raise Refused(
            f"“{shortened(text, 60)}” is not an IP address, a prefix, a partial address such as 10.1.*.* or a MAC."
        )
    lookup = _Lookup(reader, await reader.refs(selections, VRF), args.lead)
    if is_a_network(partial or text):
        reply, asked = await _area(lookup, typed.network, partial=bool(partial)), str(typed.network)
    else:
        asked = str(typed.ip)
        reply = await with_what_plugins_hold(turn.netbox, asked, _host(lookup, ip_interface(typed.ip).network))
        is_unrecorded = all(each.type != ADDRESS for each in reply.subjects)
        if is_unrecorded and (deletion := await deletion_of(turn, asked)):
            reply.notes.append(deletion)
    reply.reading = reading(selections, f"address {asked}")
    return reply


IDENTIFY = ReportSpec(
    name="identify",
    summary="Who holds an IP or MAC address, with its interface, VRF, prefix, VLAN and site.",
    run=_identify,
    args=IdentifyArgs,
    subjects=frozenset({VRF}),
    needs_subject=False,
    phrasing=Phrasing(
        title="who has",
        words={
            "holder": "device|box|host|server|machine|system|equipment|vm|interface|nic|thing|device or vm",
            "block": "[most specific|longest matching] (prefix|subnet|network|vlan) {lead=prefix}",
            "held": "has|have|got|has got|owns|uses|holds|is using|is holding|is having|is on|is sitting on|is behind|"
            "is at|is assigned|lives at",
            "it": "{address} [{subject:vrf}]",
        },
        frames=[
            "[whois|identify|(details|info) (on|for|about)|about] <it>",
            "(who|what|<which> <holder>) (<held>|is) <it> [assigned]",
            "(who|what|<which> (<holder>|site|vrf)) "
            "(is <it> [(assigned|allocated) to|configured on|on|in|at|used for|used by]|does <it> belong to)",
            "(who|what|<which> <holder>) <it> (belongs to|is|is assigned to)",
            "to <which> <holder> (belongs <it>|does <it> belong|is <it> assigned)",
            "<it> [,] [it] (belongs|is assigned|is allocated) to (who|whom|<which> <holder>)",
            "<it> (belongs to|is in|falls (in|under)) <which> <block>",
            "(to|in|under) <which> <block> (does <it> (belong|fall)|is <it>)",
            "whose [ip|address|ip address|mac|mac address] is <it>",
            "(owner|holder|hostname|reverse dns|ptr) (of|for) <it>",
            "(where is <it> [used|assigned|configured]|<it> [,] (whose is it|who has it|who is that|what is that))",
            "(is <it>|<it> is|(if|whether) <it> is) [already|still] "
            "(free|available|in use|used|taken|assigned|allocated|free or taken)",
            "is <it> [recorded]",
            # Space that is no prefix of its own can still be taken, by a wider prefix or by what lies in it.
            "is {address:prefix} [already|still] (free|available|taken|allocated) [{subject:vrf}]",
            "(is {address:unrecorded_prefix} [already|still] (in use|used|being used) [anywhere]|"
            "(is (anything|anyone)|what is|who is) using {address:unrecorded_prefix}) [{subject:vrf}]",
            "(what (is <it> (natted|translated) to|does <it> (nat|translate) to)|nat (for|of) <it>)",
            "(is anything|is anyone|is someone) using <it>",
            "<which> ip [address] (is [behind]|does) <it> [resolve to|point to]",
            "<which> <block> (is <it> (in|on|part of)|does <it> (belong to|fall in|fall under|sit in)|"
            "(contains|has|holds) <it>)",
            "(<block>|(prefixes|subnets) {lead=prefix}) (of|for|containing|that contains) <it>",
        ],
        follow_ups=["{address}"],
        guesses={"who has {address}": "", "which prefix contains {address}": "prefix|subnet|network|vlan|range"},
        examples=["who has {address}?", "which prefix contains {address}?"],
    ),
)
