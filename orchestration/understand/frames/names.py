"""Names as people give them: bare, with their noun, by a serial, with their place, in a list, or as a pronoun."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from zoneinfo import available_timezones

from orchestration.names.entries import Entry
from orchestration.names.identifiers import as_number
from orchestration.names.index import CATEGORIES
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    CIRCUIT,
    DEVICE,
    DEVICE_TYPE,
    FEED,
    LOCATION,
    MODULE_BAY,
    PREFIX,
    RACK,
    ROLE,
    SITE,
    TENANT,
    VLAN,
    VM,
    VM_INTERFACE,
)
from orchestration.steps import Ref
from orchestration.text.ports import PORT_TYPES, looks_like_port
from orchestration.text.wording import listed
from orchestration.understand.context import PLACE_TYPES, Context
from orchestration.understand.frames.grammar import FUNCTION_WORDS, frame
from orchestration.understand.meanings import Name, Query, Run
from orchestration.understand.port_lookups import PORT_OWNERS
from orchestration.understand.words.spans import LITERALS, Span
from orchestration.understand.words.tokens import phrase_key

# People say "host" for a VM too, and "role" for any type's role.
_ALSO_COVERS = {
    ROLE: ("ipam.role", "dcim.rackrole", "tenancy.contactrole"),
    "dcim.manufacturer": ("circuits.provider",),
    LOCATION: (SITE,),
    PREFIX: (AGGREGATE,),
    DEVICE: (VM,),
}
_NAMED_BY_CODES = (DEVICE, VM, CIRCUIT, RACK, SITE, FEED, DEVICE_TYPE)
_NAMED_BY_NUMBERS = (VLAN, RACK, CIRCUIT, "ipam.asn")
_TELL_NAMESAKES_APART = (SITE, LOCATION, RACK, TENANT, "ipam.vrf", "ipam.vlangroup", "virtualization.cluster")
# Letters and digits in several parts, as host names have. "SFP28" and "802.1Q" may be anything.
_HOST_NAME = re.compile(r"(?=.*\d)[a-z][a-z0-9]*([-_./:][a-z0-9]+)+|[a-z][\w-]*(\.[\w-]+){2,}", re.IGNORECASE)
_CODE = re.compile(r"(?=.*\d)[a-z][a-z0-9]+", re.IGNORECASE)
_NO_NAME = re.compile(r"r?u\d+|(inc|chg|ritm|cve|rfc)-?\d[\d-]+|.*base-?\w+", re.IGNORECASE)
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe")


@dataclass(frozen=True)
class Names:
    members: tuple[Name, ...]
    joined: str = ""  # "and", "or" or "both"


@frame("plain_name", "{span}")
def _bare(context: Context, span: Span) -> Iterator[Name]:
    if span.shape == "address" and span.code != "address":
        return  # not looked up yet, because the question may be whose it is
    about_vlans = any(each.noun in (VLAN, PREFIX) or "vid" in each.fields for each in context.sentence.spans)
    vlans = [entry for entry in span.cued if entry.type == VLAN and span.shape == "word" and about_vlans]
    entries = tuple(dict.fromkeys([*span.entries, *span.roles]))
    if entries or span.partial or vlans:
        yield Name(span.text, entries, (*span.partial, *vlans), code=span.code)
    elif span.code == "address":
        yield Name(span.text, sought=(ADDRESS, DEVICE), absence=f"NetBox has no record of the address {span.text}.")
    elif span.shape == "prefix":
        yield Name(span.text, sought=(PREFIX,), absence=f"NetBox has no prefix {span.value}.")
    elif span in context.sentence.unknown and (number := as_number(span.text)):
        yield Name(span.text, sought=("ipam.asn",), absence=f"NetBox has no ASN {number}, nor a name “{span.text}”.")
    elif span in context.sentence.unknown and not looks_like_port(span.text) and not _NO_NAME.fullmatch(span.text):
        # A code is surely a name only where something is asked of it.
        is_asked_of = any(each.fields for each in context.sentence.spans) or context.sentence.tokens[0].key == "where"
        if _HOST_NAME.fullmatch(span.text) or (_CODE.fullmatch(span.text) and is_asked_of and span.shape != "word"):
            yield Name(span.text, sought=_NAMED_BY_CODES)
        elif span.key in _cities() and span.start and context.sentence.tokens[span.start - 1].key in ("in", "at"):
            yield Name(span.text, sought=(SITE,))


@cache
def _cities() -> frozenset[str]:
    """Lets "in nairobi" count as a place, unlike "in production"."""
    zones = (name.split("/") for name in available_timezones())
    return frozenset(phrase_key(parts[-1]) for parts in zones if parts[0] in _CONTINENTS)


@frame("cue", "{span}")
def _noun_as_cue(context: Context, span: Span) -> Iterator[str]:
    if span.noun and not span.plural:
        yield span.noun
    elif not span.plural and not span.noun and span.key.startswith(("vlan ", "circuit ", "cid", "vid")):
        yield from (kind for field, kind in (("vid", VLAN), ("cid", CIRCUIT)) if field in span.fields)


@frame("cue", "<site_word> {kind=dcim.site}", "(state|country) {kind=dcim.region}", "panel {kind=dcim.powerpanel}")
def _word_as_cue(context: Context, kind: str) -> Iterator[str]:
    yield kind


@frame("plain_name", "{cue} [number|#|,|=] {span}", "{cue} (named|called) {span} {given=true}")
def _after_its_noun(context: Context, cue: str, span: Span, given: bool = False) -> Iterator[Name]:
    is_hyphenated = span.shape == "identifier" and "-" in span.text and cue in (DEVICE, VM, CIRCUIT)
    is_hyphenated |= (
        span.shape == "identifier" and cue in context.schema.types and bool(context.schema.types[cue].plugin)
    )
    is_only_a_tag = bool(span.entries) and all(entry.type == "extras.tag" for entry in span.entries)
    if span.shape == "address" and span.code != "address":
        return
    if name := _of_types(span, (cue, *_ALSO_COVERS.get(cue, ()))):
        yield name
    elif is_only_a_tag and cue in CATEGORIES:  # in "the VRF Zulu" a VRF is named, even if only a tag bears that name
        yield Name(span.text, sought=(cue,), cued=True)
    elif span.shape in LITERALS:
        yield from (name for name in _bare(context, span) if cue in name.sought)
    elif _surely_a_name(context, span) or ((given or is_hyphenated) and span in context.sentence.unknown):
        if cue not in (*PORT_TYPES, VM_INTERFACE, ADDRESS, PREFIX, "dcim.macaddress"):
            yield Name(span.text, sought=(cue, *_ALSO_COVERS.get(cue, ())), cued=True)
    elif span.shape == "number" and cue in _NAMED_BY_NUMBERS:
        yield Name(span.text, sought=(cue,), cued=True)


@frame("plain_name", "{span} {cue}")
def _before_its_noun(context: Context, span: Span, cue: str) -> Iterator[Name]:
    """Stricter than after it: in "db01 host" the host is asked for, and is not db01."""
    noun = context.sentence.tokens[span.end].key
    if noun in ("host", "hypervisor") or span.shape in ("number", "address") or span.key in FUNCTION_WORDS:
        return
    if name := _of_types(span, (cue,)):
        yield name
    elif cue in (SITE, VM, DEVICE, RACK, CIRCUIT, TENANT) and _surely_a_name(context, span):
        yield Name(span.text, sought=(cue,), cued=True)


@frame("plain_name", "{kind:span} {span}")
def _after_its_kind(context: Context, kind: Span, span: Span) -> Iterator[Name]:
    """`switch sw01`, `dark fiber 1234`."""
    is_a_circuit = any(entry.type.startswith("circuits.") for entry in kind.names)
    types = (DEVICE, VM) if kind.roles and not kind.plural else (CIRCUIT,) if is_a_circuit else ()
    if any(entry.type == "dcim.inventoryitemrole" for entry in kind.entries):
        types = ("dcim.inventoryitem", "dcim.module")
    if name := _of_types(span, types):
        yield name
    elif types and span in context.sentence.unknown and _HOST_NAME.fullmatch(span.text):
        yield Name(span.text, sought=types, cued=True)


@frame("tag", "{span}")
def _tag(context: Context, span: Span) -> Iterator[Name]:
    if name := _of_types(span, ("extras.tag",)):
        yield name
    elif not (span.is_meaningful or span.shape == "mark" or span.key in FUNCTION_WORDS or span.key.endswith("ly")):
        yield Name(span.text, sought=("extras.tag",), cued=True)


def _of_types(span: Span, types: tuple[str, ...]) -> Name | None:
    for kind in types:
        entries = tuple(dict.fromkeys(each for each in (*span.entries, *span.roles, *span.cued) if each.type == kind))
        partial = tuple(entry for entry in span.partial if entry.type == kind)
        if entries or partial:
            return Name(span.text, entries, () if entries else partial, cued=True, code=span.code)
    return None


def _surely_a_name(context: Context, span: Span) -> bool:
    """Whether an unknown word beside a noun names an object, as against describing one: "the biggest site"."""
    if span not in context.sentence.unknown or _NO_NAME.fullmatch(span.text):
        return False
    if span.shape == "word":
        return span.key in _cities() or (span.text.istitle() and span.start > 0)
    return span.shape == "text" or (span.shape == "identifier" and any(map(str.isdigit, span.text)))


@frame("plain_name", "[{noun:span} (with|that has|having)] {field:span} [is|=|,] {span}")
def _by_code(context: Context, field: Span, span: Span, noun: Span | None = None) -> Iterator[Name]:
    """`serial ABC123`, `the device with ip 10.0.0.1`."""
    kind = None if noun is None else DEVICE if noun.roles else noun.noun or ""
    if span.code in field.fields and span.names and (noun or span.code != "address"):
        name = Name(span.text, span.entries, span.partial, cued=True, code=span.code)
        if kind is None:
            yield name
        else:
            yield from (name.of_type(each) for each in (kind, *_ALSO_COVERS.get(kind, ())) if each in name.types)
    elif kind != "" and span.shape in ("identifier", "number", "text") and not (span.names or span.ports):
        for code in {"serial", "asset_tag"} & set(field.fields):
            absence = f"Nothing in NetBox has the {code.replace('_', ' ')} “{span.text}”."
            yield Name(span.text, sought=(DEVICE,), absence=absence, cued=True, code=code)


@frame("name", "{name:plain_name}")
def _as_it_is(context: Context, name: Name) -> Iterator[Name]:
    yield name


@frame(
    "name",
    "{+places:plain_name} {name:plain_name}",
    "{name:plain_name} ([<located>] (in|at|of) {+places:plain_name})+ {stated=true}",
    "{name:plain_name} (lparen {+places:plain_name} rparen|{+places:plain_name})",
)
def _placed(context: Context, name: Name, places: tuple[Name, ...], stated: bool = False) -> Iterator[Name]:
    """`rack A01 at Lisbon`: the place only tells which of several namesakes is meant."""
    if name.together or not all(set(place.types) & set(_TELL_NAMESAKES_APART) for place in places):
        return
    if name.sought:
        yield from [name] if all(place.found for place in places) else []
        return
    placeable = [entry for entry in name.found if entry.type not in CATEGORIES or entry.type in _TELL_NAMESAKES_APART]
    placeable = [entry for entry in placeable if entry.type not in (SITE, TENANT)]
    wanted = [{entry.ref for entry in (*place.entries, *place.partial)} for place in places]
    fitting = tuple(entry for entry in placeable if all(refs & surroundings(context, entry) for refs in wanted))
    if fitting:
        yield replace(name, entries=fitting if name.entries else (), partial=() if name.entries else fitting)
        return
    is_a_site = len(places) == 1 and places[0].types == [SITE] and len(places[0].found) == 1
    have_sites = all(any(ref.type == SITE for ref in surroundings(context, entry)) for entry in placeable)
    if stated and placeable and is_a_site and have_sites:
        elsewhere = listed(entry.qualified for entry in placeable)
        absence = f"I found no “{name.text}” at {places[0].found[0].ref.label}. There is {elsewhere}."
        yield Name(name.text, sought=(placeable[0].type,), absence=absence, cued=True)


def surroundings(context: Context, entry: Entry) -> set[Ref]:
    """Where an object is and whose it is. A VLAN is also where its group is."""
    group = context.turn.directory.entry(entry.context["group"]).context if "group" in entry.context else {}
    return {*entry.context.values(), *group.values()}


@frame("name", "[{noun:cue}] {port:span}")
def _port_alone(context: Context, port: Span, noun: str = PORT_TYPES[0]) -> Iterator[Name]:
    if port.ports and noun in (*PORT_TYPES, MODULE_BAY):
        yield Name(port.text, port.ports, cued=True)


@frame("owner", "{name:plain_name} [(in|at) {place:plain_name}]")
def _owner(context: Context, name: Name, place: Name | None = None) -> Iterator[Name]:
    if set(PORT_OWNERS) & set(name.types):
        yield from _placed(context, name, (place,)) if place else [name]


@frame(
    "name",
    "{owner} [,] [{noun:cue}] {port:span}",
    "[{noun:cue}] {port:span} (on|of) {owner}",
    "{port:span} <port> (on|of) {owner}",
    "{owner} {port:span} <port>",
)
def _port_of(context: Context, owner: Name, port: Span, noun: str | None = None) -> Iterator[Name]:
    if noun not in (None, *PORT_TYPES, MODULE_BAY):
        return
    refs = {entry.ref for entry in owner.entries}
    if ports := tuple(entry for entry in port.ports if refs & set(entry.context.values())):
        yield Name(f"{owner.text} {port.text}", ports, cued=True)
    elif looks_like_port(port.text) and not port.entries and owner.entries:
        absence = f"{owner.entries[0].ref.label} has no port “{port.text}”."
        yield Name(port.text, sought=(PORT_TYPES[0],), absence=absence, cued=True)


@frame("plain_name", "{word:span} [one]")
def _it(context: Context, word: Span) -> Iterator[Name]:
    """In "that host", "that" is no pronoun."""
    has_a_noun = word.key != "it" and any(span.is_vocabulary for span in context.sentence.starting_at[word.end])
    if context.topic.it and not _offered_something(context) and word.key in ("it", "that", "this") and not has_a_noun:
        yield context.topic.it


def _offered_something(context: Context) -> bool:
    """After "the next free /24 is …", "it" is that block, which is no object yet."""
    last = context.topic.last
    return isinstance(last, Run) and last.report in ("free_addresses", "free_prefixes", "free_vlans")


@frame("plain_name", "(that|this|same|said) {cue}", "(that|this|same) {role:span}", "its {cue} {owned=true}")
def _that(context: Context, cue: str = DEVICE, role: Span | None = None, owned: bool = False) -> Iterator[Name]:
    topic = context.topic
    if (role and (not role.roles or role.plural)) or (context.sentence.says("all") and context.sentence.says("same")):
        return  # things that are "all in the same rack" share any one rack
    is_about_a_link = isinstance(topic.last, Run) and topic.last.report in ("neighbours", "trace")
    if role and (is_about_a_link or any(entry.type in PORT_TYPES for entry in topic.nearby[:1])):
        return  # either end could be "that switch", and the thread does not keep their roles
    own = topic.it.found if topic.it else ()
    if owned:  # "what is in its rack"
        owners = [context.turn.directory.entry(ref) for entry in own for ref in entry.context.values()]
        yield from _pointed_at([entry for entry in owners if entry.type == cue] if len(own) == 1 else [])
        return
    for kind in (cue, *_ALSO_COVERS.get(cue, ())):
        if topic.it and kind in topic.it.types:
            yield topic.it.of_type(kind)
            return
        if not role and (found := [entry for entry in topic.nearby if entry.type == kind]):
            yield from _pointed_at(found[:1])
            return


@frame("there", "[in|over] there|here|on site|onsite")
def _there(context: Context) -> Iterator[Name]:
    topic, holders = context.topic, (*PLACE_TYPES, PREFIX, "virtualization.cluster")
    if isinstance(topic.last, Run) and topic.last.report == "free_prefixes":
        return  # the offered block, or the one around it
    if topic.it and (kinds := [kind for kind in topic.it.types if kind in holders]):
        yield from (topic.it.of_type(kind) for kind in kinds)
        return
    was_given = isinstance(topic.last, Query) and "rack" in topic.last.form.get("fields", ())
    for kind in (RACK, SITE) if was_given else (SITE,):
        yield from _pointed_at([entry for entry in topic.nearby if entry.type == kind][:1])


def _pointed_at(entries: list[Entry]) -> Iterator[Name]:
    if entries:
        yield Name(entries[0].ref.label, tuple(entries), together=True, cued=True)


@frame(
    "names",
    "[both {both=true}|either] {+members:name} ([,] (and|plus|and also|as well as) {joined=and} [in|at|on|of|from] "
    "{+members:name}|[,] (or|nor|/) {joined=or} [in|at|on|of|from] {+members:name}|, {+members:name})*",
)
def _names(context: Context, members: tuple[Name, ...], joined: str = "", both: bool = False) -> Iterator[Names]:
    kinds = [{DEVICE if kind == VM else kind for kind in member.types} for member in members]
    if len(members) == 1 and not both:
        yield Names(members)
    elif len(members) > 1 and set.intersection(*kinds) and not (both and joined != "and"):
        yield Names(members, "both" if both else joined or "and")


@frame("names", "{noun:span} {names:listed_names}")
def _after_a_plural(context: Context, noun: Span, names: Names) -> Iterator[Names]:
    """`racks A01 and A02`."""
    if noun.plural and noun.noun and all(noun.noun in member.types for member in names.members):
        yield Names(tuple(replace(member.of_type(noun.noun), cued=True) for member in names.members), names.joined)


@frame("listed_names", "{+members:plain_name} (, {+members:plain_name})* [,] (and|or) {+members:plain_name}")
def _listed(context: Context, members: tuple[Name, ...]) -> Iterator[Names]:
    yield Names(members, "or")
