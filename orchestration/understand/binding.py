"""Joins spans that belong together: a noun and its name, a pronoun and its object, values in a list."""

import re

from orchestration.choosing import offer_near
from orchestration.entries import Entry
from orchestration.errors import NotFound
from orchestration.focus import Focus
from orchestration.name_index import THINGS
from orchestration.ports import PORT_TYPES
from orchestration.relations import ADDRESS, DEVICE, SITE, VM
from orchestration.turn import Turn
from orchestration.understand.lookups import VM_INTERFACE, by_own_name, code_field
from orchestration.understand.spans import LITERALS, Declined, Sentence, Span

_PLACES = (SITE, "dcim.rack", "ipam.prefix", "dcim.location", "dcim.region", "virtualization.cluster")
# People say "port" for any kind, "host" for a VM too, and "role" for any type's role.
_ALSO_COVERS = {
    "dcim.interface": (*PORT_TYPES, VM_INTERFACE),
    "dcim.devicerole": ("ipam.role", "dcim.rackrole", "tenancy.contactrole"),
    "dcim.manufacturer": ("circuits.provider",),
    "dcim.location": (SITE,),
    "ipam.prefix": ("ipam.aggregate",),
    DEVICE: (VM,),
}
_FINDABLE = (DEVICE, VM, "circuits.circuit", "dcim.rack", SITE, "dcim.powerfeed", "virtualization.cluster")


def bind_pronouns(turn: Turn, sentence: Sentence, focus: Focus) -> None:
    """Gives "it", "that rack" and "there" the thread's subjects; drops those that point within the message."""
    subjects = [turn.directory.entry(ref) for ref in focus.subjects]
    for span in list(sentence):
        if span not in sentence:
            continue
        before, after = sentence.beside(span, -1), sentence.beside(span, 1)
        if span.key == "one" and not (after.type or after.fields or after.is_role) and before.text:
            span.shape, span.tags = "word", frozenset({"filler" if before.has("it") else "those"})
        elif span.has("there") and not before.has("prep") and (before.has("is") or after.has("is")):
            sentence.remove(span)
        elif span.has("there"):
            _recall(span, [entry for entry in subjects if entry.type in _PLACES])
        elif (
            span.key in ("that", "this")
            and (after.type or after.is_role or after.has("site_word"))
            and not after.plural
        ):
            kind = SITE if after.has("site_word") and not after.type else after.type or DEVICE
            same_kind = [entry for entry in subjects if entry.type == kind]
            _recall(span, same_kind or [entry for entry in subjects if entry.type in _ALSO_COVERS.get(kind, ())])
            span.text, span.cue = f"{span.text} {after.text}", kind
            sentence.remove(after)
        elif span.key == "that" and not (
            before.has("is", "prep", "filler", "have") or not after.text or after.has("pause")
        ):
            span.tags = frozenset({"which"})
        elif span.has("it"):
            _recall(span, subjects)


def _recall(span: Span, entries: list[Entry]) -> None:
    span.entries, span.recalled, span.tags = entries, True, frozenset({"it"})


async def bind_cues(turn: Turn, sentence: Sentence) -> None:
    """`rack A01`, `the web01 vm`, `serial ABC123`, `tagged pci`: the noun tells the name's type, and is used up."""
    for cue in list(sentence):
        if cue not in sentence or cue.cue:
            continue
        after, before = sentence.beside(cue, 1, "named"), sentence.beside(cue, -1)
        if after.text and after.key in (":", "=") and (cue.type or cue.fields):
            after = sentence.beside(after, 1)
        if after.text and (field := code_field(sentence, after)) and field in cue.fields:
            if not after.entries and not sentence.has("not", "except"):
                raise NotFound(f"Nothing in NetBox has the {field.replace('_', ' ')} “{after.text}”.")
            _merge(sentence, cue, after, after.entries)
        elif types := _cued_types(cue):
            for name in (after, before):
                if name.text and await _bind(turn, sentence, cue, name, types, follows=name is after):
                    break


def _cued_types(cue: Span) -> list[str]:
    types = [cue.type, *_ALSO_COVERS.get(cue.type, ())] if cue.type else []
    types += [DEVICE, VM] * cue.is_role + [SITE] * cue.has("site_word") + ["dcim.region"] * cue.has("region_word")
    types += ["extras.tag"] * cue.has("tagged") + ["ipam.vlan"] * ("vid" in cue.fields)
    types += ["circuits.circuit"] * ("cid" in cue.fields or any(e.type.startswith("circuits.") for e in cue.entries))
    return list(dict.fromkeys(types))


async def _bind(turn: Turn, sentence: Sentence, cue: Span, name: Span, types: list[str], *, follows: bool) -> bool:
    if name.recalled or name.cue or (cue.has("tagged") and not follows):
        return False
    if name.shape in ("address", "mac"):
        is_its_noun = cue.type == (ADDRESS if name.shape == "address" else "dcim.macaddress")
        return follows and is_its_noun and _merge(sentence, cue, name, [])
    # After a plural only a list of names is meant, as in "racks A01 and A02", but not "sites in" or "voice vlans".
    if cue.plural and not (
        follows and sentence.beside(name, 1).has("and", "or", "pause") and name.shape == "identifier"
    ):
        return False
    # A noun after a name can be a question about it: "core-sw01 site", "vlan 20 prefix".
    last = not sentence.beside(name, 1).text or sentence.beside(name, 1).has("pause")
    candidates = [
        *name.entries,
        *name.partial,
        *(name.shadowed if follows and (last or name.shape == "number") else ()),
    ]
    for object_type in types:
        if found := [entry for entry in candidates if entry.type == object_type]:
            return _merge(sentence, cue, name, found)
    if name.shape == "prefix" and cue.type == "ipam.prefix":
        return _merge(sentence, cue, name, [])
    if name.shape in LITERALS or name.tags or name.type or name.fields or name.choice or name.period or name.is_role:
        return False
    object_type, numbered = types[0], name.shape == "number"
    if numbered and not (follows and cue.type in ("ipam.vlan", "dcim.rack", "circuits.circuit", SITE, "ipam.asn")):
        if "vid" not in cue.fields:
            return False
    if name.entries or object_type not in turn.netbox.schema.types:
        return False
    if found := await by_own_name(turn, name, object_type):
        return _merge(sentence, cue, name, found)
    surely_a_name = name.shape != "word" or (name.text[0].isupper() and sentence.index(name) > 0)
    surely_a_name |= last and follows and not cue.is_role and object_type != "dcim.interface"
    surely_a_name |= sentence.beside(name, -1).has("named")
    if surely_a_name and not name.partial and name.shape not in ("pattern", "length", "mark"):
        name.cue = object_type
        if follows or name.shape != "identifier" or not cue.fields:
            _merge(sentence, cue, name, [])
            name.cue = object_type
            return True
        name.cue = None
    return False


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


async def settle_unknown_names(turn: Turn, sentence: Sentence) -> None:
    """A name that nothing bears is offered its near misses, or is not found, once all other words are known."""
    unknown = [span for span in sentence if span.is_unknown or (span.cue and not span.names and not span.recalled)]
    values = [span for span in unknown if _is_value(sentence, span)]
    unknown = [span for span in unknown if span not in values]
    names = [span for span in unknown if span.cue or _looks_like_name(sentence, span)]
    if len(unknown) == 1 and not names and unknown[0].shape == "word":
        # A slip in a site's or tenant's name is offered too, but a word that is near nothing is merely not understood.
        if await turn.directory.near(unknown[0].text, [SITE, "tenancy.tenant", "dcim.manufacturer"]):
            names = unknown
    if len(names) < len(unknown):
        raise Declined(span.text for span in unknown)
    for span in names:
        types = [span.cue] if span.cue else _likely_types(span)
        owner = sentence.first(lambda other: any(entry.type in (DEVICE, VM) for entry in other.entries))
        if owner and (span.cue in (None, *PORT_TYPES)) and re.search(r"\d", span.text):
            if span.cue or re.fullmatch(r"[a-zA-Z-]+\d+([/:.]\d+)*", span.text):
                raise NotFound(
                    f"{owner.entries[0].ref.label} has no port “{span.text}”, and nothing else has that name."
                )
        if span.cue in PORT_TYPES:
            raise Declined([span.text], f"Which device is {span.text} on? Name both, and I will look it up.")
        if not span.cue and (found := await turn.directory.containing(span.text, [DEVICE, VM])):
            if len(found) > 1 and sentence.first(lambda other: other.plural):
                raise Declined([span.text], f"Try “with {span.text} in the name”.")
            span.entries = found if len(found) > 1 else [await offer_near(turn, span.text, types, close=found)]
        else:
            noun = "" if span.cue else "name, serial or label" if span.shape != "word" else "site or other name"
            span.entries = [await offer_near(turn, span.text, types, noun)]
        span.shape = "identifier"


def _is_value(sentence: Sentence, span: Span) -> bool:
    """Whether it is text to match, as in `named foo`, or a unit, and so needs no object."""
    before = sentence.beside(span, -1, "is", "not")
    free_text = any(
        name.startswith("cf_") or name in ("name", "description", "facility", "rd") for name in before.fields
    )
    unit = span.key in ("gb", "mb", "tb", "w", "gbps", "mbps") and before.shape == "number"
    by_user = sentence.has("changed", "updated", "created", "deleted", "journal") and span.shape == "word"
    patterned = before.has("named", "contains", "starts", "ends") or sentence.beside(span, 1).has("in_name")
    return not span.cue and (free_text or unit or by_user or patterned)


def _looks_like_name(sentence: Sentence, span: Span) -> bool:
    if span.shape == "text" or (span.shape == "identifier" and re.search(r"[a-zA-Z].*\d|\w\.\w+\.\w", span.text)):
        # Before a plural it describes, as in "SFP28 ports", and names nothing.
        return not sentence.beside(span, 1).plural
    if span.shape == "identifier":
        return len(sentence.leftovers()) == 1 or sentence.beside(span, -1).key in ("of", "for", "is")
    capitalised = span.text[0].isupper() and not span.text.isupper()
    return capitalised and sentence.beside(span, -1, "filler").key in ("in", "at")


def _likely_types(span: Span) -> list[str]:
    if span.shape == "word":
        return [SITE, "tenancy.tenant", "dcim.manufacturer", "dcim.region"]
    return [*_FINDABLE, "dcim.devicetype"]


def bind_lists(sentence: Sentence) -> None:
    """`Lisbon, Porto or Faro` as one span."""
    for span in list(sentence):
        while span in sentence and (other := _next_in_list(sentence, span)):
            start, end = sentence.index(span), sentence.index(other)
            joined_by = sentence[start + 1 : end]
            span.conjunction = "or" if any(each.has("or") for each in joined_by) else span.conjunction or "and"
            span.others.append(other)
            del sentence[start + 1 : end + 1]


def _next_in_list(sentence: Sentence, span: Span) -> Span | None:
    index, joined = sentence.index(span) + 1, False
    while index < len(sentence) and (sentence[index].has("and", "or") or sentence[index].key == ","):
        index, joined = index + 1, True
    while joined and index < len(sentence) and sentence[index].key in ("in", "at", "the", "from", "on", "a"):
        index += 1
    if not joined or index == len(sentence) or span.recalled or sentence[index].recalled:
        return None
    other = sentence[index]
    if sentence.beside(other, 1).has("excluded"):
        return None
    kinds = [{"thing" if e.type in THINGS[:2] else e.type for e in each.names} for each in (span, other)]
    both_choices = span.choice and other.choice and not span.fields and not other.fields
    return other if kinds[0] & kinds[1] or both_choices else None
