"""An object's contacts, and those that stand in where it has none."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, label, nested_ref, ref, text_of
from orchestration.objects.type_names import ASSIGNMENT, CIRCUIT, CONTACT, DEVICE, INTERFACE, PROVIDER, SITE
from orchestration.reply import Section
from orchestration.reports.cabling.cable_paths import CableMap
from orchestration.reports.kit.reader import Reader, choice, ids, lines_or, numbers
from orchestration.reports.kit.subjects import HOLDERS
from orchestration.steps import Ref
from orchestration.text.wording import counted, fold, listed, words_of

DETAILS = ("name", "title", "phone", "email")
CARRIER = "carrier"  # as a role: any contact of a circuit's provider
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
_AREAS = (
    "dcim.location dcim.rackgroup dcim.region dcim.sitegroup tenancy.tenantgroup virtualization.clustergroup".split()
)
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
        if role == CARRIER:
            return self.is_carrier
        described = fold(" ".join([self.role, self.priority or "", label(self.person), self.person.get("title") or ""]))
        return all(word in described for word in fold(role or "").split())


async def assigned(reader: Reader, objects: Iterable[Ref], *, required: bool = False) -> list[Contact]:
    """The objects' own contacts, in the objects' order and then by priority."""
    owners = {(one.type, one.id): one for one in objects}
    if not owners:
        return []
    params = {"object_type": sorted({kind for kind, _ in owners}), "object_id": numbers(n for _, n in owners)}
    read = reader.every if required else reader.extra
    found = await read(ASSIGNMENT, params, "object_type", "object_id", "contact", "role", "priority")
    links = [one for one in found if (one["object_type"], one["object_id"]) in owners]
    people = await read(CONTACT, {"id": ids(one["contact"] for one in links)}, *DETAILS) if links else []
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
    of_areas = {"object_type": [kind for kind in _AREAS if kind in reader.netbox.schema.types]}
    # The way up takes a request a level, and most estates have nobody there. The cache keeps this count.
    found, above = await asyncio.gather(_along(reader, chains), reader.netbox.count(ASSIGNMENT, of_areas))
    if not above:
        return found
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


def has_phone(contact: Contact) -> bool:
    return contact.is_active and bool(contact.person["phone"])


async def whom_to_call(reader: Reader, subjects: Sequence[Ref], *, carriers: Sequence[Ref] = ()) -> Section:
    """As one part of a card: the first contact of each owner, and one with a phone number where there is one."""

    async def lines() -> list[str]:
        every = await candidates(reader, [*subjects, *carriers], has_phone)
        firsts: dict[tuple[str, int], Contact] = {}
        for subject, own in every.items():
            active = [one for one in own if one.is_active]
            never_left_out = [one for one in active if one.is_carrier or one.is_of(subject)]
            for contact in [*nearest(subject, list(filter(has_phone, active)) or active), *never_left_out]:
                firsts.setdefault((contact.of.type, contact.of.id), contact)
        # The first call is for the subject itself. No carrier's desk is crowded out after it.
        people = list(firsts.values())
        found = contact_lines([*people[:1], *sorted(people[1:], key=lambda one: not one.is_carrier)])
        if deskless := [one.label for one in carriers if (one.type, one.id) not in firsts]:
            found.append(f"No contact is recorded for {listed(deskless)}.")
        return found

    return Section(title="Whom to call", lines=await lines_or(lines(), "contacts", "No contact is recorded."))
