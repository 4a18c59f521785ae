"""The facts that were asked of one object."""

from collections.abc import Collection, Sequence

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.fetch.cards import LONGEST_FACT, card_fields, cell_with_unit, fields_to_show, owners_of
from orchestration.fetch.units import unit_field
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, ObjectType, Params
from orchestration.objects.attachments import in_words, unread, with_address
from orchestration.objects.attributes import (
    expand,
    lookup_of,
    paths_of,
    spoken,
    title_of,
    value_of,
)
from orchestration.objects.cells import label, nested_ref
from orchestration.objects.descriptions import description_of
from orchestration.objects.listing import fuller_facts, whole_name
from orchestration.objects.relations import filter_name, link_field
from orchestration.objects.type_names import ADDRESS
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import capitalised, listed

_FAMILIES: dict[str, Params] = {"primary_ip": {}, "primary_ip4": {"family": ["4"]}, "primary_ip6": {"family": ["6"]}}


async def answer_facts(turn: Turn, target: Ref, asked: Sequence[str]) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[target.type]
    units = {unit_field(object_type, name) for name in asked}
    names = [name for name in fuller_facts(object_type, asked) if name not in units]
    item, cells = await _read(netbox, target, names)
    known = {name: cell for name, cell in cells.items() if cell.text}
    values = {name: value_of(netbox, object_type, item, name) for name in known}
    # Many sites have no locations, so nobody misses one in the answer to "where".
    missed = [name for name in cells if name not in known and not (name == "location" and "site" in known)]
    unknown = listed((spoken(object_type, name) for name in missed), "or")
    subject = _told_apart(turn, target, item)
    if known:
        reply = _stated(object_type, subject, known, values)
        reply.notes = [f"NetBox records no {unknown} for it."] if unknown else []
    elif others := await _not_primary(turn, target, names):
        reply = Reply(headline=f"{subject} has no {unknown}, but it has {listed(others)}.")
    else:
        reply = Reply(headline=f"NetBox records no {unknown} for {subject}.")
    if target.type == ADDRESS and "dns_name" in missed:
        await _add_dns_records(netbox, target, reply)
    related = [ref for value in values.values() if isinstance(value, dict) and (ref := nested_ref(netbox, value))]
    reply.notes += await _lookup_notes(turn, object_type, names, known)
    reply.reading = f"{object_type.singular} {subject} · {listed(spoken(object_type, name) for name in names)}"
    reply.link = netbox.link(target.type, target.id)
    reply.actions = [
        Action(label="All details", plan=card_plan(target)),
        *(Action(label=capitalised(f"about {ref.label}"), plan=card_plan(ref)) for ref in related[:2]),
    ]
    reply.subjects = [target, *related, *owners_of(turn, item)]
    return reply


async def _add_dns_records(netbox: NetBox, address: Ref, reply: Reply) -> None:
    """A plugin may name an address whose own DNS name is blank."""
    types = [each for each in netbox.schema.types.values() if each.plugin and "fqdn" in each.fields]
    found = await with_address(netbox, address.label.partition("/")[0], [address], types)
    if records := in_words(found):
        reply.headline = (
            f"{reply.headline.replace('NetBox records', 'IPAM records').rstrip('.')}, but DNS has {records}."
        )
    reply.notes += unread(found)


async def _read(netbox: NetBox, target: Ref, names: Sequence[str]) -> tuple[Object, dict[str, Cell]]:
    """The object, and a cell for each fact or for the one that stands in for it."""
    object_type = netbox.schema.types[target.type]
    otherwise, both, needed = _otherwise(object_type, names), _families(names), _needed(object_type, names)
    item = await netbox.get(target.type, target.id, fields=fields_to_show(object_type, needed))
    [item] = await expand(netbox, object_type, [item], needed)
    read = {name: cell_with_unit(netbox, object_type, item, name) for name in needed}
    for name, pair in both.items():
        read[name] = Cell(text=", ".join(read[each].text for each in pair if read[each].text))
    standing_in = {name: other for name, other in otherwise.items() if read[other].text and not read[name].text}
    return item, {shown: read[shown] for shown in (standing_in.get(name, name) for name in names)}


def likely_fields(object_type: ObjectType, mentioned: Sequence[str]) -> list[str]:
    """What an answer needs if it gives the facts that a question mentions, or else the card."""
    if facts := [name for name in mentioned if paths_of(object_type, name)]:
        return fields_to_show(object_type, _needed(object_type, fuller_facts(object_type, facts)))
    return card_fields(object_type)


def _needed(object_type: ObjectType, names: Sequence[str]) -> list[str]:
    addresses = (each for pair in _families(names).values() for each in pair)
    return [*names, *_otherwise(object_type, names).values(), *addresses]


def _otherwise(object_type: ObjectType, names: Sequence[str]) -> dict[str, str]:
    return {name: other for name, other in description_of(object_type.name).otherwise.items() if name in names}


def _families(names: Sequence[str]) -> dict[str, list[str]]:
    """NetBox's `primary_ip` is only one of the two, by default the IPv6 one."""
    return {name: [f"{name}4", f"{name}6"] for name in names if name.endswith("primary_ip")}


def _stated(object_type: ObjectType, subject: str, known: dict[str, Cell], values: dict[str, object]) -> Reply:
    """Facts in the headline while they fit one line, and else below it."""
    texts = {name: " ".join(cell.text.split()) for name, cell in known.items()}
    first = next(iter(known))
    if sum(map(len, texts.values())) > LONGEST_FACT:
        facts = {title_of(object_type, name): cell for name, cell in known.items()}
        section = Section(facts=facts) if len(known) > 1 else Section(lines=known[first].text.splitlines())
        what = listed(spoken(object_type, name) for name in known)
        return Reply(headline=capitalised(f"{what} of {subject}:"), sections=[section])
    if len(known) > 1:
        return Reply(headline=f"{subject}: " + " · ".join(f"{spoken(object_type, n)} {t}" for n, t in texts.items()))
    if isinstance(values[first], bool):
        return Reply(headline=f"{subject} is {'' if values[first] else 'not '}{spoken(object_type, first)}.")
    return Reply(headline=f"{title_of(object_type, first)} of {subject}: {texts[first]}")


async def _lookup_notes(turn: Turn, object_type: ObjectType, names: Sequence[str], known: Collection[str]) -> list[str]:
    """What limits a "none" among the facts that other objects record."""
    notes = []
    for name in names:
        if name not in known and (lookup := lookup_of(object_type, name)):
            await turn.netbox.depends_on(lookup.type)
            notes += [lookup.if_none] if lookup.if_none else []
    return notes


async def _not_primary(turn: Turn, target: Ref, names: Sequence[str]) -> list[str]:
    """Who asks for an object's address wants one, whether or not it is marked as the primary."""
    addresses = turn.netbox.schema.types[ADDRESS]
    by_id = filter_name(addresses, link_field(turn.netbox.schema, addresses, target.type) or "")
    if len(names) != 1 or names[0] not in _FAMILIES or not by_id:
        return []
    try:
        items = await turn.netbox.all(ADDRESS, {by_id: [str(target.id)], **_FAMILIES[names[0]]}, fields=["address"])
    except Forbidden:
        return []
    return [label(item) for item in items]


def _told_apart(turn: Turn, target: Ref, item: Object) -> str:
    """The object's name, with its place if another bears the same one."""
    place = next((label(item[name]) for name in ("vrf", "site", "scope") if item.get(name)), "")
    name = whole_name(turn.netbox, turn.netbox.schema.types[target.type], item)
    return f"{name} ({place})" if place and not turn.directory.is_unique(target) else name
