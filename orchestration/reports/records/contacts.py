"""Whom to call about an object."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, label, nested_ref, ref, ref_cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ASSIGNMENT, CIRCUIT, CONTACT, DEVICE, SITE, TENANT
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, choice, ids, lines_or, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import check_size, named
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import capitalised, counted, fold, listed

_DETAILS = ("name", "title", "phone", "email")
_WAYS = {"phone": "a phone number", "email": "an e-mail address"}
_PRIORITIES = ("primary", "secondary", "tertiary", None, "inactive")
# Whose contacts stand in for an object that has none. A part leads to its whole, and from there on to the rest.
_WHOLES = (
    "device",
    "virtual_machine",
    "circuit",
    "power_panel",
    "assigned_object.device",
    "assigned_object.virtual_machine",
)
_STAND_INS = ("provider", "site", "scope", "termination_a.termination", "termination_z.termination", "tenant")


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

    def is_a(self, role: str | None) -> bool:
        """A role is often recorded in the contact's name or title."""
        described = fold(" ".join([self.role, self.priority or "", label(self.person), self.person.get("title") or ""]))
        return all(word in described for word in fold(role or "").split())


class ContactsArgs(Args):
    role: str | None = Field(None, description="words of a contact's role, priority, name or title")
    detail: Literal["phone", "email"] | None = None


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
    return sorted(contacts, key=lambda one: (order[one.of.type, one.of.id], _PRIORITIES.index(one.priority)))


async def _related(reader: Reader, objects: Iterable[Ref]) -> dict[Ref, tuple[list[Ref], list[Ref]]]:
    """For each object, what it is part of, and its provider, sites and tenant."""
    netbox = reader.netbox
    by_type: dict[str, dict[int, Ref]] = defaultdict(dict)
    for one in objects:
        by_type[one.type][one.id] = one
    fields = dict.fromkeys(path.partition(".")[0] for path in (*_WHOLES, *_STAND_INS))
    found = await gathered(reader.optional(kind, {"id": numbers(by_type[kind])}, *fields) for kind in by_type)

    def refs(item: Object, paths: Sequence[str]) -> list[Ref]:
        values = (dig(item, path) for path in paths)
        return [one for value in values if isinstance(value, dict) and (one := nested_ref(netbox, value))]

    return {
        by_type[kind][item["id"]]: (refs(item, _WHOLES), refs(item, _STAND_INS))
        for kind, items in zip(by_type, found, strict=True)
        for item in items
    }


async def candidates(reader: Reader, objects: Sequence[Ref], *, required: bool = False) -> dict[Ref, list[Contact]]:
    """For each object: its own contacts, then those of what it is part of, its provider, site and tenant."""
    related = await _related(reader, objects)
    further = await _related(reader, [whole for wholes, _ in related.values() for whole in wholes])
    chains = {}
    for one in objects:
        wholes, stand_ins = related.get(one, ([], []))
        beyond = [other for whole in wholes for other in further.get(whole, ([], []))[1]]
        chains[one] = list(dict.fromkeys((other.type, other.id) for other in (one, *wholes, *stand_ins, *beyond)))
    owners = [other for pair in (*related.values(), *further.values()) for refs in pair for other in refs]
    by_owner = defaultdict(list)
    for contact in await assigned(reader, [*owners, *objects], required=required):
        by_owner[contact.of.type, contact.of.id].append(contact)
    return {one: [contact for key in chain for contact in by_owner[key]] for one, chain in chains.items()}


def nearest(subject: Ref, contacts: list[Contact]) -> list[Contact]:
    """The subject's own contacts or, if it has none that is active, the stand-ins too."""
    own = [one for one in contacts if (one.of.type, one.of.id) == (subject.type, subject.id)]
    return own if any(one.priority != "inactive" for one in own) else contacts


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


async def whom_to_call(reader: Reader, subjects: list[Ref]) -> Section:
    """The contacts as one part of a card."""

    async def lines() -> list[str]:
        every = await candidates(reader, subjects, required=True)
        return contact_lines([contact for one, own in every.items() for contact in nearest(one, own)])

    return Section(title="Whom to call", lines=await lines_or(lines(), "contacts", "No contact is recorded."))


async def contacts(turn: Turn, selections: list[Selection], args: ContactsArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    await check_size(netbox, selections)
    subjects = await reader.refs(selections)
    if all(one.type == CONTACT for one in subjects):
        people = await reader.lookup(CONTACT, {"id": numbers(one.id for one in subjects)}, *_DETAILS)
        every = {ref(CONTACT, person): [Contact(person, ref(CONTACT, person))] for person in people}
    else:
        every = await candidates(reader, subjects, required=True)
    chosen = []
    for subject, own in every.items():
        fitting = [contact for contact in own if contact.is_a(args.role)]
        reachable = [contact for contact in fitting if not args.detail or contact.person[args.detail]]
        chosen.append(nearest(subject, reachable or fitting))
    found = list({(one.person["id"], one.of, one.role): one for own in chosen for one in own}.values())

    name, kind = named(netbox, subjects), f"{args.role} contact" if args.role else "contact"
    reply = Reply(
        headline=_headline(netbox, subjects, found, kind, args.detail),
        rows=[contact_row(netbox, one) for one in found],
        total=len(found),
        reading=reading(selections, f"{kind}s"),
        link=link_to(netbox, selections),
        subjects=[*subjects[:1], *(one.ref for one in found[:1])],
        actions=[Action(label=one.label, plan=card_plan(one)) for one in dict.fromkeys(one.of for one in found[:2])],
    )
    keys = {(one.type, one.id) for one in subjects}
    if borrowed := dict.fromkeys(owner_of(netbox, one) for one in found if (one.of.type, one.of.id) not in keys):
        way = f" with {_WAYS[args.detail]}" if args.detail else ""
        lacking = f"{name} has no {kind} of its own" if len(subjects) == 1 else f"Some have no {kind} of their own"
        reply.notes.append(f"{lacking}{way}, so I give those of {listed(borrowed)}.")
    if not found and (others := contact_lines([one for own in every.values() for one in own])):
        reply.notes += ["Other contacts:", *others]
    return reader.finished(reply)


def _headline(netbox: NetBox, subjects: list[Ref], found: list[Contact], kind: str, detail: str | None) -> str:
    name = named(netbox, subjects)
    if not found:
        return f"NetBox records no {kind} for {name}, directly or through a site, tenant or provider."
    usable = [one for one in found if not detail or one.person.get(detail)]
    if detail and not usable:
        return f"NetBox records {listed(label(one.person) for one in found)} for {name}, but without {_WAYS[detail]}."
    if len(subjects) > 1:
        return f"{counted(len(found), kind)} for {name}."
    first = usable[0]
    line = first.line(detail) if detail else first.line()
    if first.of.type == CONTACT:
        return line
    more = f", and {len(found) - 1:,} more below" if len(found) > 1 else ""
    return f"{line} · {kind} for {owner_of(netbox, first)}{more}."


def contact_row(netbox: NetBox, contact: Contact) -> Row:
    cells = {
        "Name": ref_cell(netbox, contact.ref),
        "Role": Cell(text=contact.role),
        "Priority": Cell(text=capitalised(contact.priority or "")),
        "Phone": Cell(text=contact.person["phone"]),
        "E-mail": Cell(text=contact.person["email"]),
        "For": ref_cell(netbox, contact.of),
    }
    return Row(object=contact.ref, cells=cells)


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
            "role": "{role:contact_role}|remote hands {role=remote hands}",
            "contact": "[<role>] (contact|contacts|point of contact|poc) [details|info|person]",
            "detail": "(phone|phone number|number|telephone number|telephone) {detail=phone}|"
            "(email|email address|e mail) {detail=email}",
            "for": "[(for|of|at|in|on|about) {subject:object}|there]",
        },
        frames=[
            "[who (is|are)] <contact> [<detail>] <for>",
            "(who|whom) [(do|should|can) (i|we)|to] (call|contact|ring|phone|reach|escalate to|talk to) <for>",
            "{subject:object} (<contact> [<detail>]|<role> <detail>)",
            "<detail> (of|for) (<contact>|<role>) <for>",
            "(phone|phone number) {detail=phone} (for|of) {subject:object}",
            "how (do|can) (i|we) (reach|contact) {subject:object}",
        ],
        guesses={
            "[{contact_role}] contacts for {named}": "contact|contacts|call|ring|phone|email|reach|escalate|poc|person|"
            "responsible|talk|hands"
        },
        examples=["who do I call for {site}?"],
        finish=lambda args, situation: None if situation.subject_type == CONTACT else args,
    ),
)
