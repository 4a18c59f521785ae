"""Subnet arithmetic. It asks NetBox nothing."""

import re
from ipaddress import ip_interface, ip_network

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.objects.selection import Selection
from orchestration.reply import Cell, Reply, Row
from orchestration.reports.addresses.ip_numbers import Network, run_of, run_text, usable
from orchestration.reports.kit import runs
from orchestration.reports.kit.offers import facts_section
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.text.addresses import parse_partial
from orchestration.text.wording import counted, listed, shortened

_MOST_LISTED = 1024


class SubnetArgs(Args):
    prefix: str = Field(description='"/22", a mask, a CIDR, or an address and its mask')
    split: int | None = Field(None, ge=0, le=128, description="the length to split into: 24 for /24s")
    parts: int | None = Field(None, gt=0, description="or the number of equal parts to split into")
    overlaps: str | None = Field(None, description="another prefix or an address")


def _bare_length(text: str, split: int) -> Network | None:
    """A network of the size that `/22` or `255.255.252.0` names. A /32 that is split into /48s is IPv6."""
    if match := re.fullmatch(r"/?\s*([0-9]{1,3})", text):
        length = int(match[1])
        return ip_network(f"0.0.0.0/{length}" if max(length, split) <= 32 else f"::/{length}")
    return ip_network(f"0.0.0.0/{text}") if re.fullmatch(r"255(\.[0-9]+){3}", text) else None


def _network(text: str) -> Network:
    spaced = re.sub(r"\s*/\s*|\s+(?:(?:net)?mask\s+)?", "/", text.strip().lower())
    return ip_interface(parse_partial(text) or spaced).network


def _hosts(network: Network) -> int:
    return runs.size([usable(network)])


def _describe(network: Network, *, bare: bool) -> Reply:
    name = str(network)
    if bare:
        name = f"An IPv6 /{network.prefixlen}" if network.version == 6 else f"A /{network.prefixlen}"
    size = counted(network.num_addresses, "address", "addresses")
    facts = {}
    if not bare:
        facts = {"Range": run_text(run_of(network)), "Usable hosts": run_text(usable(network))}
    if network.version == 4:
        headline = f"{name} has {counted(_hosts(network), 'usable host')} ({size}), mask {network.netmask}."
        facts |= {"Mask": str(network.netmask), "Wildcard": str(network.hostmask)}
        if not bare and network.num_addresses > 2:
            facts |= {"Network": str(network.network_address), "Broadcast": str(network.broadcast_address)}
    else:
        headline = f"{name} has {size} (2^{128 - network.prefixlen})."
        facts["/64s"] = f"{2 ** (64 - network.prefixlen):,}" if network.prefixlen < 64 else ""
    return Reply(headline=headline, sections=facts_section(facts))


def _split(network: Network, length: int, *, bare: bool) -> Reply:
    name = f"/{network.prefixlen}" if bare else str(network)
    if not network.prefixlen <= length <= network.max_prefixlen:
        lengths = f"/{network.prefixlen} to /{network.max_prefixlen}"
        raise Refused(f"{name} cannot be split into /{length}s. The length must be from {lengths}.")
    count = 2 ** (length - network.prefixlen)
    first = ip_network((network.network_address, length))
    each = f", each with {counted(_hosts(first), 'usable host')}" if network.version == 4 else ""
    article = "An IPv6 " if network.version == 6 else "A "
    reply = Reply(headline=f"{article if bare else ''}{name} splits into {counted(count, f'/{length}')}{each}.")
    if bare:
        return reply
    if count > _MOST_LISTED:
        last = ip_network((network.broadcast_address, length), strict=False)
        reply.notes = [f"They run from {first} to {last}. I list at most {_MOST_LISTED:,}."]
        return reply
    reply.rows = [
        Row(cells={"Subnet": Cell(text=str(part)), "Usable hosts": Cell(text=run_text(usable(part)))})
        for part in network.subnets(new_prefix=length)
    ]
    reply.total = count
    return reply


def _overlap(one: Network, other: Network) -> Reply:
    inner, outer = sorted([one, other], key=lambda network: network.num_addresses)
    small = str(inner.network_address if inner.num_addresses == 1 else inner)
    if one == other:
        headline = f"Yes: both are {small}."
    elif runs.holds(run_of(outer), run_of(inner)):
        headline = f"Yes, they overlap: {small} lies inside {outer}."
    else:
        headline = f"No, {small} and {outer} do not overlap."
    return Reply(headline=headline, sections=facts_section({str(net): run_text(run_of(net)) for net in (one, other)}))


async def _subnet(_turn: Turn, _selections: list[Selection], args: SubnetArgs) -> Reply:
    try:
        bare = _bare_length(args.prefix.strip(), args.split or 0)
        network = bare or _network(args.prefix)
        other = _network(args.overlaps) if args.overlaps else None
    except ValueError as error:
        typed = listed((f"“{shortened(text, 60)}”" for text in (args.prefix, args.overlaps) if text), "or")
        raise Refused(
            f"I can't read {typed} as a subnet. Write it as /22, 10.0.0.0/22 or 10.0.0.0 255.255.252.0."
        ) from error
    if other and bare:
        raise Refused("To check an overlap I need two whole prefixes, such as 10.0.0.0/22 and 10.0.2.0/24.")
    if other:
        reply = _overlap(network, other)
    elif args.split is not None:
        reply = _split(network, args.split, bare=bool(bare))
    elif args.parts:
        halvings = (args.parts - 1).bit_length()
        reply = _split(network, network.prefixlen + halvings, bare=bool(bare))
        if 2**halvings != args.parts:
            reply.notes.append(f"Equal parts come in powers of two, so this is the next one above {args.parts:,}.")
    else:
        reply = _describe(network, bare=bool(bare))
    reply.reading = "subnet arithmetic · NetBox was not consulted"
    return reply


SUBNET = ReportSpec(
    name="subnet",
    summary="Subnet arithmetic without NetBox: hosts, range and mask, splitting, overlap.",
    run=_subnet,
    args=SubnetArgs,
    needs_subject=False,
    phrasing=Phrasing(
        words={
            "figure": "netmask|mask|subnet mask|wildcard|wildcard mask|broadcast|broadcast address|network address|"
            "[usable|host] range|first and last [usable] [address|addresses|ip|ips|host]|usable (hosts|ips|addresses)",
        },
        frames=[
            "how many usable (hosts|ips|addresses|ip addresses) "
            "([<be>|are there|fit] in {prefix:block}|does {prefix:block} have)",
            "how many hosts ([<be>|are there] in {prefix:unrecorded_block}|(fit|can fit) in {prefix:block})",
            "how many (ips|addresses|ip addresses) "
            "([<be>|are there|fit] in {prefix:bare_length}|does {prefix:bare_length} have)",
            "<figure> (of|for|in) {prefix:block}",
            "{prefix:block} <figure>",
            "(how big is|size of|subnet calc|ipcalc) {prefix:block}",
            "{prefix:bare_length}",
            "(split|divide|carve|subdivide) {prefix:block} (into|in) "
            "({split:length} [subnets]|{parts:integer} [equal] [parts|subnets])",
            "how many {split:length} (fit|<be>|are there) (in|into) {prefix:bare_length}",
            "how many {split:length} (in {prefix:bare_length}|fit (in|into) {prefix:block})",
            "(does|do) {prefix:block} (overlap [with] {overlaps:block}|and {overlaps:block} overlap)",
        ],
        guesses={
            "how many hosts in {block}": "hosts|usable|mask|netmask|broadcast|size|big",
            "split {block} into {length}": "split|divide|carve|subdivide|break",
        },
        examples=["how many hosts in a /22?", "split 10.0.0.0/22 into /24s"],
    ),
)
