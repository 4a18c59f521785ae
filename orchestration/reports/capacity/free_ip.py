"""The next free addresses and prefixes. Both are read live, since someone is about to take them."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.versions.features import fills_its_prefix
from orchestration.objects.cells import cell, ref_cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ADDRESS, AGGREGATE, PREFIX, RANGE, SITE, VLAN
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.addresses.ip_numbers import address_of, network_around, run_text, whole_blocks
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, AddressSpace, Block, load_hosts, load_space, vrf_name
from orchestration.reports.capacity.gauges import ADDRESSES
from orchestration.reports.kit import runs
from orchestration.reports.kit.offers import MOST_OFFERED, NOT_RESERVED, add_form, facts_section, next_free, pick_one
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, link_to, none_match, reading, type_of_all
from orchestration.reports.kit.runs import Run
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import report_plan
from orchestration.text.wording import counted, listed

_IN_ANOTHER_VRF = "used by another VRF"


class FreeAddressArgs(Args):
    count: int = Field(1, gt=0, le=MOST_OFFERED)
    lead: Literal["next", "count"] = "next"


class FreePrefixArgs(Args):
    length: int | None = Field(None, ge=0, le=128, description="24 for a /24; none lists the free blocks")
    count: int = Field(1, gt=0, le=MOST_OFFERED)


async def _blocks(reader: Reader, selections: list[Selection]) -> list[Block]:
    subject = type_of_all(reader.netbox, selections)
    if not (items := await reader.subjects(selections, *BLOCK_FIELDS[subject])):
        raise none_match(reader.netbox, selections)
    return [Block(subject, item) for item in items]


def _pick(turn: Turn, blocks: Sequence[Block]) -> Block:
    def described(block: Block) -> str:
        return " · ".join(filter(None, [block.title, text_of(block.site), block.item["description"]]))

    return pick_one(turn, blocks[0].type, {block.ref: (described(block), block) for block in blocks})


def _block_warnings(block: Block) -> list[str]:
    warnings = []
    if block.utilized:
        warnings.append(
            "It is marked utilized: NetBox counts it as 100% used, and its space is probably managed elsewhere. "
            "Check with its owner before taking any."
        )
    if (status := block.item.get("status")) and status["value"] in ("reserved", "deprecated"):
        warnings.append(f"Its status is {status['label']}.")
    return warnings


def _holding(blocks: Sequence[Block], offered: Sequence[Run]) -> list[Block]:
    return [block for block in blocks if any(runs.overlap(block.run, run) for run in offered)]


def _outside(free: Sequence[Run], blocks: Sequence[Block]) -> list[Run]:
    if not free:
        return []
    bounds = (free[0][0], free[-1][1])
    return runs.gaps(bounds, [*runs.gaps(bounds, free), *(block.run for block in blocks)])


def _left_out(why: str, blocks: Sequence[Block], free: Sequence[Run]) -> list[str]:
    titles = [block.title for block in _holding(blocks, free)]
    return [f"Not offered, as {why}: {listed(titles, most=4)}."] if titles else []


def _unmarked(space: AddressSpace, block: Block) -> list[Run]:
    return _outside(space.free_addresses(block), space.utilized_in(block))


def _to_offer(space: AddressSpace, block: Block, free: list[Run], size: int = 1) -> list[Run]:
    """The part of `free` that no other VRF uses. VRFs may overlap, so a block in one falls back on the rest."""
    clear = _outside(free, space.of_other_vrfs(block))
    return clear if block.vrf is None or runs.lowest(clear, 1, size) else free


def _address_warnings(space: AddressSpace, block: Block, offered: Sequence[Run]) -> list[str]:
    warnings = _block_warnings(block)
    if block.is_container:
        warnings.append(
            "It is a container, meant for prefixes and not for hosts. NetBox still offers the addresses inside its "
            "children, their network and broadcast addresses too. Ask about the child prefix instead."
        )
    if children := _holding(space.prefixes_in(block), offered):
        warnings.append(f"The offer lies inside {listed(child.title for child in children)}.")
    first_host = block.hosts[0]
    has_network_address = first_host != block.run[0]
    if offered and offered[0][0] == first_host and has_network_address and not block.is_container:
        warnings.append(f"{run_text(offered[0])} is the first host, which is often the gateway even if not recorded.")
    ranges = space.ranges_in(block)
    for one in _holding(ranges, offered):
        purpose = ", ".join(filter(None, [text_of(one.item["status"]), one.item["description"]]))
        warnings.append(f"The offer falls in the IP range {one.ref.label} ({purpose}), which may be set aside.")
    if set_aside := [one.ref.label for one in ranges if fills_its_prefix(one.item)]:
        warnings.append(f"Left out, as this NetBox offers no address inside an IP range: {listed(set_aside)}.")
    elif populated := [one.ref.label for one in ranges if one.populated]:
        warnings.append(f"Left out as marked populated: {listed(populated)}.")
    if block.item.get("mark_populated"):
        warnings.append("The range is marked populated, so NetBox offers none of it.")
    return warnings


def _place(block: Block) -> str:
    if block.utilized:
        return f"{block.title.removesuffix(')')}, marked utilized)"
    return f"the container {block.title}" if block.is_container and block.type == PREFIX else block.title


def _free_counts(netbox: NetBox, space: AddressSpace, blocks: Sequence[Block]) -> Reply:
    rows = []
    for block in blocks:
        free, offer = space.free_addresses(block), _to_offer(space, block, _unmarked(space, block))
        cells = {
            "Prefix" if block.type == PREFIX else "Range": ref_cell(netbox, block.ref),
            "VRF": cell(netbox, vrf_name(block.item)),
            "Free": Cell(text=f"{runs.size(free):,}", number=float(runs.size(free))),
            "Next": Cell(text=str(address_of(offer[0][0])) if offer else ""),
            "Note": Cell(text="marked utilized" if block.utilized else "container" if block.is_container else ""),
        }
        rows.append(Row(object=block.ref, cells=cells))
    plural = netbox.schema.types[blocks[0].type].plural
    return Reply(headline=f"Free addresses in each of {len(rows):,} {plural}.", rows=rows, total=len(rows))


def _next_addresses(netbox: NetBox, space: AddressSpace, block: Block, args: FreeAddressArgs) -> Reply:
    free, unmarked, place = space.free_addresses(block), _unmarked(space, block), _place(block)
    offer = _to_offer(space, block, unmarked)
    numbers = runs.lowest(offer, args.count)
    if free and not offer and args.lead == "next":
        place += " outside what is marked utilized or used by another VRF"
    offered = [f"{address_of(number)}/{block.network.prefixlen}" for number in numbers]
    amount = f"{runs.size(free):,} of {counted(runs.size([block.hosts]), 'address', 'addresses')}"
    if args.lead == "count":
        caveat = f", but only {runs.size(unmarked):,} outside what is marked utilized" if unmarked != free else ""
        reply = Reply(headline=f"{amount} {'is' if runs.size(free) == 1 else 'are'} free in {place}{caveat}.")
        facts = {"Next free": listed(offered), "Free runs": listed(map(run_text, offer), most=5)}
    else:
        reply, facts = next_free(offered, args.count, "address", "addresses", place), {"Free": amount}
    reply.sections = facts_section(facts)
    reply.notes = _address_warnings(space, block, [(number, number) for number in numbers])
    reply.notes += _left_out("marked utilized", space.utilized_in(block), free)
    reply.notes += _left_out(_IN_ANOTHER_VRF, space.of_other_vrfs(block), unmarked) if offer != unmarked else []
    if offered:
        reply.notes.append(NOT_RESERVED)
    reply.subjects = [block.ref]
    reply.actions = [Action(label="Utilisation", plan=report_plan("utilisation", block.ref))]
    if block.is_container:
        reply.actions.append(Action(label="Free blocks", plan=report_plan("free_prefixes", block.ref)))
    elif offered and args.lead == "next" and not block.utilized:
        reply.actions += add_form(netbox, ADDRESS, address=offered[0], vrf=block.vrf)
    return reply


async def _free_addresses(turn: Turn, selections: list[Selection], args: FreeAddressArgs) -> Reply:
    reader = Reader(turn.netbox, fresh=True)
    blocks = await _blocks(reader, selections)
    if args.lead == "next":
        blocks = [_pick(turn, blocks)]
    space = await load_space(reader, hosts_of=blocks, children_of=[one for one in blocks if one.type == PREFIX])
    if len(blocks) > 1:
        reply = _free_counts(turn.netbox, space, blocks)
    else:
        reply = _next_addresses(turn.netbox, space, blocks[0], args)
    reply.reading, reply.link = reading(selections, "free addresses"), link_to(turn.netbox, selections)
    return reply


def _prefix_warnings(space: AddressSpace, block: Block, offered: Sequence[Run]) -> list[str]:
    warnings = _block_warnings(block)
    if not block.is_container:
        warnings.append("It is not a container, so it may itself be a subnet in use.")
    if clashes := _holding(space.of_other_vrfs(block), offered):
        warnings.append(f"Other VRFs use this space: {listed(one.title for one in clashes)}.")
    if ranges := _holding(space.ranges_in(block), offered):
        warnings.append(f"The offer overlaps IP ranges: {listed(one.ref.label for one in ranges)}.")
    if hosts := [host for host in space.hosts_in(block) if any(runs.holds(run, host) for run in offered)]:
        warnings.append(
            f"Careful: the offer already holds {ADDRESSES.amount(len(hosts))}, starting at {run_text(min(hosts))}. "
            "NetBox looks only at prefixes when it calls a block free."
        )
    return warnings


def _largest(free: Sequence[Run]) -> str:
    return str(network_around(max(whole_blocks(free), key=lambda run: run[1] - run[0]))) if free else ""


def _all_blocks(block: Block, free: Sequence[Run]) -> Reply:
    rows = [
        Row(cells={"Block": Cell(text=str(network_around(run))), "Addresses": Cell(text=f"{runs.size([run]):,}")})
        for run in whole_blocks(free)
    ]
    largest = f"; the largest is {_largest(free)}" if free else ""
    headline = f"{counted(len(rows), 'block is', 'blocks are')} free in {_place(block)}{largest}."
    return Reply(headline=headline, rows=rows, total=len(rows))


def _next_prefixes(netbox: NetBox, block: Block, free: list[Run], length: int, count: int) -> tuple[Reply, list[Run]]:
    network = block.network
    # An aggregate can hold a prefix of its own size; a prefix cannot.
    shortest = network.prefixlen + 1 if block.type == PREFIX else network.prefixlen
    longest = network.max_prefixlen
    if not shortest <= length <= longest:
        raise Refused(f"A /{length} cannot be taken out of {network}. Ask for a longer prefix, up to /{longest}.")
    size = 2 ** (longest - length)
    offered = [(first, first + size - 1) for first in runs.lowest(free, count, size)]
    texts = [str(network_around(run)) for run in offered]
    reply = next_free(texts, count, f"/{length}", f"/{length}s", _place(block))
    facts = {f"Free /{length}s": f"{runs.block_count(free, size):,}", "Largest free block": _largest(free)}
    reply.sections = facts_section(facts)
    reply.actions = add_form(netbox, PREFIX, prefix=texts[0], vrf=block.vrf) if texts else []
    return reply, offered


async def _free_prefixes(turn: Turn, selections: list[Selection], args: FreePrefixArgs) -> Reply:
    reader = Reader(turn.netbox, fresh=True)
    block = _pick(turn, await _blocks(reader, selections))
    space = await load_space(reader, hosts_of=[], children_of=[block])
    free = space.free_blocks(block)
    size = 1 if args.length is None else 2 ** max(block.network.max_prefixlen - args.length, 0)
    offered = _to_offer(space, block, free, size)
    left_out = _left_out(_IN_ANOTHER_VRF, space.of_other_vrfs(block), free) if offered != free else []
    if args.length is None:
        reply = _all_blocks(block, offered)
    else:
        reply, offered = _next_prefixes(turn.netbox, block, offered, args.length, args.count)
    if offered:
        space = AddressSpace(*await load_hosts(reader, offered, block.vrf), space.prefixes)
        reply.notes = [*_prefix_warnings(space, block, offered), *left_out, NOT_RESERVED]
    else:
        reply.notes = left_out
    reply.subjects = [block.ref]
    reply.actions.append(Action(label="Utilisation", plan=report_plan("utilisation", block.ref)))
    reply.reading, reply.link = reading(selections, "free prefixes"), link_to(turn.netbox, selections)
    return reply


FREE_ADDRESSES = ReportSpec(
    name="free_addresses",
    summary="The next free IP addresses in a prefix or range, or how many are free.",
    run=_free_addresses,
    args=FreeAddressArgs,
    subjects=frozenset({PREFIX, RANGE}),
    button=Button("Next free address", [PREFIX, RANGE]),
    phrasing=Phrasing(
        title="next free address in",
        words={
            "ip": "ip|ips|address|addresses|ip address|ip addresses|host address",
            "within": "[(in|from|on|of|out of|for|inside|within) {subject}|{subject:object}|in there]",
        },
        frames=[
            "[{count:integer}] (next|first|lowest) [{count:integer}] <free> [usable] <ip> <within>",
            "[{count:integer}] next [{count:integer}] [usable] <ip> [<free>] <within>",
            "(next|first) [{count:integer}] <free> ([in|from] {subject:object})",
            "[a|an|any|some|{count:integer}] <free> <ip> <within>",
            "(i need|need|we need|give me|can i have|can i get|find me) (a|an|{count:integer}) [new] <ip> "
            "(in|from|on|out of) {subject}",
            "<which> <ip> (<be> <free>|(can|should|could) (i|we) (use|take|assign)) <within>",
            "((<be> there|do we have) [any|a|an] <free> <ip>|[<be> there|do we have] [any] <ip> <free>) <within> "
            "{lead=count}",
            "<count> (<free> <ip> [<exist>|<be>|[<be>] left]|[<ip>] [<be>|<exist>] (<free>|remain)) <within> "
            "{lead=count}",
            "<count> (<free> <ip> does {subject} have|<ip> does {subject} have <free>|<ip> in {subject} are <free>) "
            "{lead=count}",
            "{subject:object} [,] next [<free>] <ip>",
            "{subject:object} [still] (has|got) how many <free> <ip> {lead=count}",
        ],
        follow_ups=["next {count:integer} {lead=next}"],
        guesses={
            "next [{number}] free ips in {named}": "free|available|next|unused|spare|use|open|vacant|new|unallocated|"
            "need & ip|ips|address|addresses|addr|one",
            "next free ip in {block}": "free|available|next|unused|spare|open",
            "how many free ips in {named}": "free|available|left|remaining|remain|unused|spare|room|handed & many|much|"
            "count|number|any|left",
        },
        examples=["next 3 free ips in {prefix}", "how many free addresses in {prefix}?"],
        stand_ins={VLAN: PREFIX, SITE: PREFIX},
    ),
)
FREE_PREFIXES = ReportSpec(
    name="free_prefixes",
    summary="The next free prefixes of a length inside a prefix or aggregate, or all of its free blocks.",
    run=_free_prefixes,
    args=FreePrefixArgs,
    subjects=frozenset({PREFIX, AGGREGATE}),
    button=Button("Free prefixes", [PREFIX, AGGREGATE]),
    phrasing=Phrasing(
        title="free prefixes in",
        words={
            "blocks": "{length} [prefix|prefixes|subnet|subnets|block|blocks]|prefix|prefixes|subnet|subnets|block|"
            "blocks",
            "within": "[(in|from|of|out of|inside|under|within) {subject}|{subject:object}]",
        },
        frames=[
            "[{count:integer}] (next|first|lowest) [{count:integer}] <free> <blocks> <within>",
            "next [{count:integer}] {length} <within>",
            "[a|an|any|{count:integer}] <free> <blocks> <within>",
            "(<be> there|do we have) [any|a|an] <free> <blocks> <within>",
            "<which> <blocks> <be> <free> <within>",
            "(i need|need|we need|give me|find me) (a|an|{count:integer}) [new] {length} (in|from|out of) {subject} "
            "[, [<which> is] (first|next) <free> [one]]",
        ],
        follow_ups=["[a] {length}"],
        guesses={
            "next [{number}] free {length} in {named}": "",
            "free prefixes in {named}": "free|available|unused|gaps|unallocated & prefix|prefixes|subnet|subnets|block|"
            "blocks|space",
        },
        examples=["next free /26 in {container}"],
    ),
)
