"""Whom to call about an object."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, label, nested_ref, ref, ref_cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ASSIGNMENT, CIRCUIT, CONTACT, DEVICE, INTERFACE, PROVIDER, SITE, TENANT
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.cabling.cable_paths import CableMap
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, choice, ids, lines_or, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import HOLDERS, check_size, named, without_owners
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import capitalised, counted, fold, listed, words_of

_DETAILS = ("name", "title", "phone", "email")
_WAYS = {"phone": "a phone number", "email": "an e-mail address"}
_CARRIER = "carrier"  # as a role: any contact of a circuit's provider
_PRIORITIES = ("primary", "secondary", "tertiary", None, "inactive")
# Whose contacts stand in for an object that has none. A part leads to its whole, and from there on to the rest.
_WHOLES = (
    "device",
    "master",
    "virtual_machine",
    "circuit",
    "power_panel",
    "assigned_object.device",
    "assigned_object.virtual_machine",
)
_STAND_INS = (
    *("provider", "rack", "location", "cluster", "site", "scope"),
    *("termination_a.termination", "termination_z.termination", "tenant"),
)
# Where none of those has a contact, the areas and groups that they are in may.
_WIDER = ("region", "group", "parent")
_NOT_FOR_FAULTS = {"billing", "sales", "commercial", "finance", "legal"}


@dataclass(frozen=True)
class Contact:
    person: Object
    of: Ref
    role: str = ""
    priority: str | None = None

    @property
    def ref(self) -> Ref:
        return ref(CONTACT, self.person)

    def line(self, *details: str) -> str:
        """`Ana Reis (Operations): 555-0100, ana@example.net`."""
        about = ", ".join(filter(None, [self.role, "inactive" if self.priority == "inactive" else ""]))
        ways = ", ".join(filter(None, (self.person.get(name) for name in details or ("phone", "email"))))
        return label(self.person) + (f" ({about})" if about else "") + (f": {ways}" if ways else "")

    @property
    def is_active(self) -> bool:
        return self.priority != "inactive"

    @property
    def is_carrier(self) -> bool:
        return self.of.type == PROVIDER

    def is_of(self, owner: Ref) -> bool:
        return (self.of.type, self.of.id) == (owner.type, owner.id)

    def is_a(self, role: str | None) -> bool:
        """A role is often recorded in the contact's name or title."""
        if role == _CARRIER:
            return self.is_carrier
        described = fold(" ".join([self.role, self.priority or "", label(self.person), self.person.get("title") or ""]))
        return all(word in described for word in fold(role or "").split())


class ContactsArgs(Args):
    role: str | None = Field(None, description="words of a contact's role, priority, name or title; or carrier")
    detail: Literal["phone", "email"] | None = None

    def fits(self, contact: Contact) -> bool:
        return contact.is_a(self.role) and bool(not self.detail or contact.person.get(self.detail))


async def assigned(reader: Reader, objects: Iterable[Ref], *, required: bool = False) -> list[Contact]:
    """The objects' own contacts, in the objects' order and then by priority."""
    owners = {(one.type, one.id): one for one in objects}
    if not owners:
        return []
    params = {"object_type": sorted({kind for kind, _ in owners}), "object_id": numbers(n for _, n in owners)}
    read = reader.every if required else reader.extra
    found = await read(ASSIGNMENT, params, "object_type", "object_id", "contact", "role", "priority")
    links = [one for one in found if (one["object_type"], one["object_id"]) in owners]
    people = await read(CONTACT, {"id": ids(one["contact"] for one in links)}, *_DETAILS) if links else []
    by_id, order = {person["id"]: person for person in people}, {key: place for place, key in enumerate(owners)}
    contacts = [
        Contact(person, owners[one["object_type"], one["object_id"]], text_of(one["role"]), choice(one, "priority"))
        for one in links
        if (person := by_id.get(one["contact"]["id"]))
    ]

    def rank(one: Contact) -> tuple[int, bool, int]:
        is_commercial = not _NOT_FOR_FAULTS.isdisjoint(words_of(one.role))
        return order[one.of.type, one.of.id], is_commercial, _PRIORITIES.index(one.priority)

    return sorted(contacts, key=rank)


async def _linked(reader: Reader, objects: Iterable[Ref], *paths: str) -> dict[Ref, dict[str, Ref]]:
    """For each object, the objects that it has at these paths."""
    netbox = reader.netbox
    fields = {path.partition(".")[0] for path in paths}
    by_type: dict[str, dict[int, Ref]] = defaultdict(dict)
    for one in objects:
        if not fields.isdisjoint(netbox.schema.types[one.type].fields):
            by_type[one.type][one.id] = one
    found = await gathered(reader.optional(kind, {"id": numbers(by_type[kind])}, *sorted(fields)) for kind in by_type)

    def links(item: Object) -> dict[str, Ref]:
        values = {path: value for path in paths if isinstance(value := dig(item, path), dict)}
        return {path: one for path, value in values.items() if (one := nested_ref(netbox, value))}

    return {
        by_type[kind][item["id"]]: links(item) for kind, items in zip(by_type, found, strict=True) for item in items
    }


async def _carriers(reader: Reader, subject: Ref) -> list[Ref]:
    """The providers of the circuits at a site, or of those that a port's or a device's links run over."""
    cable_map, circuits = CableMap(reader), []
    if subject.type == SITE:
        circuits = await cable_map.find(CIRCUIT, {"site_id": [str(subject.id)]})
    elif subject.type == DEVICE:
        paths = await cable_map.paths(await cable_map.ports_of([subject.id], INTERFACE))
        circuits = [one for path in paths for one in path.circuits]
    elif subject.type == INTERFACE:
        paths = await cable_map.paths(await cable_map.physical(await cable_map.load([(INTERFACE, subject.id)])))
        circuits = [one for path in paths for one in path.circuits]
    return [ref(PROVIDER, one.item["provider"]) for one in circuits]


async def _stand_ins(reader: Reader, objects: Sequence[Ref], with_carriers: bool) -> dict[Ref, list[Ref]]:
    """For each object: its carriers, itself, what it is part of, and the place and tenant of either."""
    traced = [one for one in objects if with_carriers or one.type == INTERFACE]
    links, providers = await asyncio.gather(
        _linked(reader, objects, *_WHOLES, *_STAND_INS), gathered(_carriers(reader, one) for one in traced)
    )
    carriers = dict(zip(traced, providers, strict=True))
    wholes = {one: [own[path] for path in _WHOLES if path in own] for one, own in links.items()}
    further = await _linked(reader, chain.from_iterable(wholes.values()), *_STAND_INS)
    chains = {}
    for one in objects:
        beyond = [other for whole in wholes.get(one, ()) for other in further.get(whole, {}).values()]
        chains[one] = [*carriers.get(one, ()), one, *links.get(one, {}).values(), *beyond]
    return chains


async def _widened(reader: Reader, chains: dict[Ref, list[Ref]]) -> dict[Ref, list[Ref]]:
    """Each chain, with the regions and groups above its members, from the nearest outwards."""
    wider = {one: list(own) for one, own in chains.items()}
    outermost = {one: [other for other in own if other.type in HOLDERS] for one, own in chains.items()}
    while any(outermost.values()):
        links = await _linked(reader, chain.from_iterable(outermost.values()), *_WIDER)
        for one, own in outermost.items():
            outermost[one] = [up for other in own for up in links.get(other, {}).values() if up not in wider[one]]
            wider[one] += outermost[one]
    return wider


async def _along(reader: Reader, chains: dict[Ref, list[Ref]]) -> dict[Ref, list[Contact]]:
    by_owner = defaultdict(list)
    for contact in await assigned(reader, chain.from_iterable(chains.values()), required=True):
        by_owner[contact.of.type, contact.of.id].append(contact)
    keys = {one: dict.fromkeys((other.type, other.id) for other in own) for one, own in chains.items()}
    return {one: [contact for key in own for contact in by_owner[key]] for one, own in keys.items()}


async def candidates(
    reader: Reader, objects: Sequence[Ref], serves: Callable[[Contact], bool], *, with_carriers: bool = False
) -> dict[Ref, list[Contact]]:
    """For each object, its contacts and its stand-ins'. If none of them `serves`, its regions' and groups' too."""
    chains = await _stand_ins(reader, objects, with_carriers)
    found = await _along(reader, chains)
    unserved = {one: chains[one] for one, own in found.items() if not any(c.is_active and serves(c) for c in own)}
    return found | await _along(reader, await _widened(reader, unserved))


def nearest(subject: Ref, contacts: list[Contact]) -> list[Contact]:
    """The subject's own contacts and its carrier's or, if it has none that is active, the stand-ins too."""
    own = [one for one in contacts if one.is_of(subject)]
    if not any(one.is_active for one in own):
        return contacts
    return [one for one in contacts if one in own or one.is_carrier]


def owner_of(netbox: NetBox, contact: Contact) -> str:
    return f"{netbox.schema.types[contact.of.type].singular} {contact.of.label}"


def contact_lines(contacts: Sequence[Contact], most: int = 3) -> list[str]:
    """A line for each active person, under the first of their assignments."""
    by_person: dict[int, Contact] = {}
    for contact in contacts:
        if contact.priority != "inactive":
            by_person.setdefault(contact.person["id"], contact)
    people = list(by_person.values())
    lines = [f"{one.line('phone' if one.person['phone'] else 'email')} · {one.of.label}" for one in people[:most]]
    if len(people) > most:
        lines.append(f"and {counted(len(people) - most, 'more contact')}")
    return lines


def _has_phone(contact: Contact) -> bool:
    return contact.is_active and bool(contact.person["phone"])


async def whom_to_call(reader: Reader, subjects: Sequence[Ref], *, carriers_of: Sequence[Ref] = ()) -> Section:
    """As one part of a card: the first contact of each owner, and one with a phone number where there is one."""

    async def lines() -> list[str]:
        every = await candidates(reader, [*subjects, *carriers_of], _has_phone)
        firsts: dict[tuple[str, int], Contact] = {}
        for subject, own in every.items():
            usable = [one for one in own if one.is_active and (one.is_carrier or subject in subjects)]
            own_and_desks = [one for one in usable if one.is_carrier or one.is_of(subject)]
            for contact in [*nearest(subject, list(filter(_has_phone, usable)) or usable), *own_and_desks]:
                firsts.setdefault((contact.of.type, contact.of.id), contact)
        # The first call is for the subject itself. No carrier's desk is crowded out after it.
        people = list(firsts.values())
        return contact_lines([*people[:1], *sorted(people[1:], key=lambda one: not one.is_carrier)])

    return Section(title="Whom to call", lines=await lines_or(lines(), "contacts", "No contact is recorded."))


async def contacts(turn: Turn, selections: list[Selection], args: ContactsArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    await check_size(netbox, selections)
    subjects = without_owners(await reader.refs(selections))
    if all(one.type == CONTACT for one in subjects):
        people = await reader.lookup(CONTACT, {"id": numbers(one.id for one in subjects)}, *_DETAILS)
        every = {ref(CONTACT, person): [Contact(person, ref(CONTACT, person))] for person in people}
    else:
        every = await candidates(reader, subjects, args.fits, with_carriers=args.role == _CARRIER)
    chosen = []
    for subject, own in every.items():
        fitting = [contact for contact in own if contact.is_a(args.role)]
        reachable = list(filter(args.fits, fitting))
        chosen.append(nearest(subject, reachable or fitting))
    found = list({(one.person["id"], one.of, one.role): one for own in chosen for one in own}.values())

    owners = list(dict.fromkeys(one.of for one in found))
    name, kind = named(netbox, subjects), f"{args.role} contact" if args.role else "contact"
    reply = Reply(
        headline=_headline(netbox, subjects, found, kind, args.detail),
        rows=[contact_row(netbox, one) for one in found],
        total=len(found),
        reading=reading(selections, f"{kind}s"),
        link=link_to(netbox, selections),
        subjects=[*subjects[:1], *(one.ref for one in found[:1])],
        actions=[Action(label=one.label, plan=card_plan(one)) for one in owners[:2] if one.type != CONTACT],
    )
    lenders = dict.fromkeys(owner_of(netbox, one) for one in found if one.is_active)
    if len(subjects) == 1 and lenders and not any(one.is_active and one.is_of(subjects[0]) for one in found):
        way = f" with {_WAYS[args.detail]}" if args.detail else ""
        reply.notes.append(f"{name} has no {kind} of its own{way}, so I give those of {listed(lenders)}.")
    others = [one for own in every.values() for one in own if one.is_active and one not in found]
    if not found and others:
        reply.sections = [Section(title="Other contacts", lines=contact_lines(others))]
    elif not (args.role or args.detail or any(map(_has_phone, found))) and any(map(_has_phone, others)):
        reply.sections = [Section(title="By phone", lines=contact_lines(list(filter(_has_phone, others)), most=1))]
    return reader.finished(reply)


def _headline(netbox: NetBox, subjects: list[Ref], found: list[Contact], kind: str, detail: str | None) -> str:
    name = named(netbox, subjects)
    if not found:
        return f"NetBox records no {kind} for {name}, directly or through a site, region, tenant or provider."
    usable = [one for one in found if not detail or one.person.get(detail)]
    if detail and not usable:
        return f"NetBox records {listed(label(one.person) for one in found)} for {name}, but without {_WAYS[detail]}."
    active = [one for one in usable if one.is_active] or usable
    first = next(filter(_has_phone, active), active[0]) if detail != "email" else active[0]
    line = first.line(detail or ("phone" if first.person["phone"] else "email"))
    if first.of.type == CONTACT:
        return line
    more = f", and {len(found) - 1:,} more below" if len(found) > 1 else ""
    return f"{line} · {kind} for {owner_of(netbox, first)}{more}."


def contact_row(netbox: NetBox, contact: Contact) -> Row:
    cells = {
        "Name": ref_cell(netbox, contact.ref),
        "Phone": Cell(text=contact.person["phone"]),
        "Role": Cell(text=contact.role),
        "For": ref_cell(netbox, contact.of),
        "E-mail": Cell(text=contact.person["email"]),
        "Priority": Cell(text=capitalised(contact.priority or "")),
    }
    return Row(object=contact.ref, cells=cells)


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    """A contact's phone and e-mail are its own fields, and only a bare "number" needs this report."""
    is_a_person = situation.subject_type == CONTACT
    return args if args.pop("of_a_person", False) == is_a_person else None


CONTACTS = ReportSpec(
    name="contacts",
    summary="Whom to call: an object's contacts (role, phone, e-mail), else those of its site, tenant or provider.",
    run=contacts,
    args=ContactsArgs,
    subjects=None,
    button=Button("Contacts", [DEVICE, SITE, TENANT, CIRCUIT]),
    phrasing=Phrasing(
        title="contacts for",
        words={
            "role": "{role:contact_role}|remote hands {role=remote hands}|"
            "(carrier|provider|isp|telco) [noc|desk|support] {role=carrier}",
            "call": "call|contact|ring|phone|reach|escalate [it|this] to|talk to|speak to|page|wake|wake up|notify|"
            "inform|tell|get hold of",
            "contact": "[<role>] (contact|contacts|point of contact|poc) [details|info|person]",
            "detail": "(phone|phone number|number|telephone number|telephone) {detail=phone}|"
            "(email|email address|e mail) {detail=email}",
            "for": "[(for|of|at|in|on|about) {subject:object}|there]",
        },
        frames=[
            "[who (is|are)|any|is there (a|an)|do we have (a|an)] <contact> [<detail>] <for>",
            "(who|whom) [(do|should|can|shall|must) (i|we) [need to|have to]|to] <call> [first|now] <for>",
            "(who|whom) [(do|should|can) (i|we)|to] <call> at <role> <for>",
            "(who|whom) (should|needs to|has to) (know|be (called|told|notified|informed|paged)) <for>",
            "[is there|do we have|got] [a|any] (<role> <detail>|(phone number|number to call) {detail=phone}) <for>",
            "<which> number {detail=phone} (do|should|can) (i|we) (call|ring|dial) <for>",
            "how (do|can) (i|we) (reach|contact|call) <role> <for>",
            "who is on site {role=on site} {under_an_alert=true}",
            "who (is (on call|responsible)|looks after (it|this|that)|can help) {under_an_alert=true}",
            "[their] (number|phone) {detail=phone} {under_an_alert=true}",
            "{subject:object} (<contact> [<detail>]|<role> <detail>)",
            "<detail> (of|for) (<contact>|<role>) <for>",
            "(phone|phone number) {detail=phone} (for|of) {subject:object}",
            "({subject:object} number|number (for|of) {subject:object}) {detail=phone} {of_a_person=true}",
            "how (do|can) (i|we) (reach|contact) {subject:object}",
        ],
        guesses={
            "[{contact_role}] contacts for {named}": "contact|contacts|call|ring|phone|email|reach|escalate|poc|person|"
            "responsible|talk|hands"
        },
        examples=["who do I call for {site}?"],
        takes_around=[CIRCUIT],
        finish=_as_arguments,
    ),
)
