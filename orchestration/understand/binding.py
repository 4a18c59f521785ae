"""Joins spans that belong together: a noun and its name, and the values of a list."""

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.names.entries import Entry
from orchestration.names.index import CATEGORIES
from orchestration.objects.type_names import ADDRESS, DEVICE, SITE, VM, VM_INTERFACE
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.lookups import by_own_name, code_field
from orchestration.understand.spans import LITERALS, Sentence, Span

# People say "port" for any kind, "host" for a VM too, and "role" for any type's role.
ALSO_COVERS = {
    "dcim.interface": (*PORT_TYPES, VM_INTERFACE),
    "dcim.devicerole": ("ipam.role", "dcim.rackrole", "tenancy.contactrole"),
    "dcim.manufacturer": ("circuits.provider",),
    "dcim.location": (SITE,),
    "ipam.prefix": ("ipam.aggregate",),
    DEVICE: (VM,),
}
_NOUN_OF_LITERAL = {"address": ADDRESS, "mac": "dcim.macaddress", "prefix": "ipam.prefix"}
_BEFORE_A_MEMBER = ("in", "at", "the", "from", "on", "of", "a")
_NAMED_BY_NUMBERS = ("ipam.vlan", "dcim.rack", "circuits.circuit", SITE, "ipam.asn")


async def bind_cues(turn: Turn, sentence: Sentence) -> None:
    """`rack A01`, `the web01 vm`, `serial ABC123`, `tagged pci`: the noun tells the name's type, and is used up."""
    for cue in list(sentence):
        if cue not in sentence or cue.cue:
            continue
        after, before = sentence.beside(cue, 1, "named"), sentence.beside(cue, -1)
        if after.key in (":", "=") or (after.key == "is" and before.has("have", "and") and not cue.plural):
            after = sentence.beside(after, 1)
        if after.text and (field := code_field(sentence, after)) and field in cue.fields:
            if not after.entries:
                raise NotFound(f"Nothing in NetBox has the {field.replace('_', ' ')} “{after.text}”.")
            _merge(sentence, cue, after, after.entries)
        elif not await _bind(turn, sentence, cue, after, follows=True):
            await _bind(turn, sentence, cue, before, follows=False)


def _cued_types(sentence: Sentence, cue: Span, name: Span, *, follows: bool) -> list[str]:
    # A noun after a name is stricter: in "db01 host" the host is asked for, and is not db01.
    types = [cue.type, *(ALSO_COVERS.get(cue.type, ()) if follows or cue.type != DEVICE else ())] if cue.type else []
    if cue.is_role:
        types += [DEVICE, *([VM] if follows else []), *(["dcim.powerpanel"] if cue.key == "panel" else [])]
    says_circuit = "cid" in cue.fields and cue.key.startswith(("circuit", "cid"))
    if says_circuit or any(entry.type.startswith("circuits.") for entry in cue.entries):
        types.append("circuits.circuit")
    if "vid" in cue.fields and not any(span.type == "ipam.vlan" and span.plural for span in sentence):
        types.append("ipam.vlan")
    by_tag = {"site_word": SITE, "region_word": "dcim.region"}
    if follows or name.is_a("extras.tag"):
        by_tag["tagged"] = "extras.tag"
    return list(dict.fromkeys([*types, *(kind for tag, kind in by_tag.items() if cue.has(tag))]))


async def _bind(turn: Turn, sentence: Sentence, cue: Span, name: Span, *, follows: bool) -> bool:
    types = [each for each in _cued_types(sentence, cue, name, follows=follows) if each in turn.netbox.schema.types]
    if not types or not name.text or name.recalled or name.cue:
        return False
    following = sentence.beside(name, 1)
    # After a plural only a list of names is meant, as in "racks A01 and A02", and not "voice vlans".
    if cue.plural and not (follows and name.shape == "identifier" and following.has("and", "or", "pause")):
        return False
    if name.shape in LITERALS:
        return follows and cue.type == _NOUN_OF_LITERAL.get(name.shape) and _merge(sentence, cue, name, name.entries)
    is_last = not following.text or following.has("pause")
    known = [*name.names, *(name.shadowed if follows and (is_last or name.shape == "number") else ())]
    for object_type in types:
        if found := [entry for entry in known if entry.type == object_type]:
            return _merge(sentence, cue, name, found)

    numbered = name.shape == "number" and follows and types[0] in _NAMED_BY_NUMBERS
    # In "the VRF Zulu" a VRF is named, even if only a tag bears that name.
    mistyped = follows and bool(cue.type) and name.entries and all(entry.type == "extras.tag" for entry in name.entries)
    # "The Lisbon router" is at that site, whereas "the lis cluster" has it in its name.
    in_its_name = name.partial and not name.entries and types[0] not in (DEVICE, VM)
    if not (name.is_unknown or numbered or mistyped or in_its_name):
        return False
    if found := await by_own_name(turn, name, types[0]):
        return _merge(sentence, cue, name, found)
    if name.partial or name.shape == "mark" or not _is_surely_a_name(sentence, cue, name, follows and is_last):
        return False
    _merge(sentence, cue, name, [])
    name.cue = types[0]
    return True


def _is_surely_a_name(sentence: Sentence, cue: Span, name: Span, ends_clause: bool) -> bool:
    """Whether an unknown word beside a noun names an object, as against describing one: "the biggest site"."""
    if name.shape == "number" and cue.has("site_word") and sentence.beside(name, 1, "next").plural:
        return False  # an amount: "I am building 3 new VMs"
    if name.shape != "word":
        # Before a noun that is also a field it may be the subject: "sw99 rack".
        return sentence.index(name) > sentence.index(cue) or not cue.fields
    capitalised = name.text[0].isupper() and sentence.index(name) > 0
    asked_for = sentence.beside(cue, -1).has("which")  # "which site's hurting"
    is_a_category = ends_clause and cue.type in CATEGORIES and not asked_for
    return capitalised or is_a_category or sentence.beside(name, -1).has("named")


def _merge(sentence: Sentence, cue: Span, name: Span, entries: list[Entry]) -> bool:
    start, end = sorted((sentence.index(cue), sentence.index(name)))
    sentence[start : end + 1] = [name]
    exact = [entry for entry in entries if entry not in name.partial]
    name.entries, name.partial = exact, [entry for entry in entries if entry not in exact]
    name.tags, name.type, name.fields, name.choice = frozenset(), None, (), False
    name.cue = entries[0].type if entries else None
    if entries and name.shape == "number":
        name.shape = "identifier"
    return True


def bind_lists(sentence: Sentence) -> None:
    """`Lisbon, Porto or Faro` as one span."""
    for span in list(sentence):
        while span in sentence and (other := _next_in_list(sentence, span)):
            start, end = sentence.index(span), sentence.index(other)
            span.conjunction = "or" if Sentence(sentence[start:end]).has("or") else span.conjunction or "and"
            span.others.append(other)
            del sentence[start + 1 : end + 1]


def _next_in_list(sentence: Sentence, span: Span) -> Span | None:
    rest = Sentence(sentence[sentence.index(span) + 1 :])
    joiners = rest.until(lambda each: not (each.has("and", "or") or each.key == ","))
    other = Sentence(rest[len(joiners) :]).first(lambda each: each.key not in _BEFORE_A_MEMBER)
    if not joiners or other is None or span.recalled or other.recalled or sentence.beside(other, 1).has("excluded"):
        return None
    kinds = [{DEVICE if entry.type == VM else entry.type for entry in each.names} for each in (span, other)]
    both_choices = span.choice and other.choice and not span.fields and not other.fields
    return other if kinds[0] & kinds[1] or both_choices else None
