"""Whom to call about an object."""

from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.cells import label, ref, ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, CONTACT, CONTACT_GROUP, DEVICE, SITE, TENANT
from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.reader import Reader, link_to, numbers, reading
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import check_size, named, without_owners
from orchestration.reports.records.contact_search import (
    CARRIER,
    DETAILS,
    Contact,
    candidates,
    contact_lines,
    has_phone,
    nearest,
    owner_of,
)
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import capitalised, listed

_WAYS = {"phone": "a phone number", "email": "an e-mail address"}


class ContactsArgs(Args):
    role: str | None = Field(None, description="words of a contact's role, priority, name or title; or carrier")
    detail: Literal["phone", "email"] | None = None

    def fits(self, contact: Contact) -> bool:
        return contact.is_a(self.role) and bool(not self.detail or contact.person.get(self.detail))


async def contacts(turn: Turn, selections: list[Selection], args: ContactsArgs) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    await check_size(netbox, selections)
    subjects = without_owners(await reader.refs(selections))
    if all(one.type == CONTACT for one in subjects):
        people = await reader.lookup(CONTACT, {"id": numbers(one.id for one in subjects)}, *DETAILS)
        every = {ref(CONTACT, person): [Contact(person, ref(CONTACT, person))] for person in people}
    else:
        every = await candidates(reader, subjects, args.fits, with_carriers=args.role == CARRIER)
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
    elif not (args.role or args.detail or any(map(has_phone, found))) and any(map(has_phone, others)):
        reply.sections = [Section(title="By phone", lines=contact_lines(list(filter(has_phone, others)), most=1))]
    return reply


def _headline(netbox: NetBox, subjects: list[Ref], found: list[Contact], kind: str, detail: str | None) -> str:
    name = named(netbox, subjects)
    if not found:
        return f"NetBox records no {kind} for {name}, directly or through a site, region, tenant or provider."
    usable = [one for one in found if not detail or one.person.get(detail)]
    if detail and not usable:
        return f"NetBox records {listed(label(one.person) for one in found)} for {name}, but without {_WAYS[detail]}."
    active = [one for one in usable if one.is_active] or usable
    first = next(filter(has_phone, active), active[0]) if detail != "email" else active[0]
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
    if situation.subject_type == CONTACT_GROUP:
        return None  # its contacts are its members, which is a plain list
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
            "[who is|is there a|do we have a] (contact|number {detail=phone}) (for|at) <role> {under_an_alert=true}",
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
