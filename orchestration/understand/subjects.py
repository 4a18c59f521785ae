"""What a question is about when no noun says so: devices, or what the thread is about."""

from orchestration.objects.relations import link_field
from orchestration.objects.type_names import ADDRESS, DEVICE, VM
from orchestration.steps import Fetch
from orchestration.understand.conditions import field_on
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span, word_span

_CONTENTS = {
    "virtualization.cluster": VM,
    "ipam.prefix": ADDRESS,
    "ipam.vlangroup": "ipam.vlan",
    "ipam.vrf": "ipam.prefix",
}
# Names that can stand for the objects of their kind: "any Juniper?", "how many MPLS?".
KINDS = {
    **dict.fromkeys(["dcim.manufacturer", "dcim.devicetype", "dcim.platform", "dcim.devicerole"], DEVICE),
    "circuits.circuittype": "circuits.circuit",
}
_INSIDE = ("in", "at", "on", "inside", "inside of", "within")
_INTERFACES = ("dcim.interface", "virtualization.vminterface")


async def read_subject(reader: PhraseReader, sentence: Sentence, of_many: bool) -> Phrase:
    """`of_many` is set for a count or a grouping."""
    before_anything = sentence.until(lambda span: span.has("anything"))
    anything = bool(sentence.take("anything"))
    if anything and any(span.is_noun for span in before_anything):
        raise Declined([], "Say what kind of object you mean in place of “anything” or “something”.")
    head = reader.head_of(sentence)
    if head and ((head.type and not head.cue) or head.has("those")):
        return await reader.read(_in_context(reader, sentence, head, of_many))

    if head and not head.is_role and not head.recalled and head.shape != "address":
        own_types = {entry.type for entry in head.entries}  # restated in "what's in A02, the rack"
        sentence.take_if(lambda span: span.type in own_types and not span.cue and not span.plural)
    if reader.asks_where or any(_is_asked_fact(sentence, span) for span in sentence.leftovers()):
        return await _owner_of_facts(reader, sentence, head, of_many)
    if reader.focus.those and _describes_the_last_list(reader, sentence, head, of_many=of_many, anything=anything):
        return await reader.read(Sentence([word_span("those"), *sentence]))
    return await reader.read(sentence, default=_implied_type(sentence, head, of_many=of_many, anything=anything))


def _in_context(reader: PhraseReader, sentence: Sentence, noun: Span, of_many: bool) -> Sentence:
    if noun.type and not of_many and _is_about_the_last_object(reader, sentence, noun):
        return Sentence([noun, word_span("of"), reader.it()])
    if noun.type and reader.narrows and noun.type == reader.focus.those_type:  # "just the active devices"
        return Sentence([word_span("those"), *sentence])
    return sentence


def _describes_the_last_list(
    reader: PhraseReader, sentence: Sentence, head: Span | None, *, of_many: bool, anything: bool
) -> bool:
    """ "Without PDUs" and "how many are switches" do; "how many switches" starts anew."""
    left = sentence.leftovers()
    asks_which = any(span.key in ("which", "any") for span in sentence)
    is_role = bool(head and head.is_role)
    is_singled_out = head and (head.recalled or head.cue or left == [head])
    names_one = head and is_singled_out and not is_role and not _is_container(sentence, head)
    is_predicate = sentence.opener.has("not", "have") or (sentence.opener.has("is") and of_many)
    if sentence.has("only", "except") and (asks_which or not _asks_for_contents(sentence)):
        return True
    if (is_predicate and not names_one) or (of_many and not is_role):
        return True
    if head and left == [head] and not sentence.has("detail") and _narrows_the_list(reader, head):
        return True
    return not anything and (head is None or (asks_which and not names_one and not is_role))


def _implied_type(sentence: Sentence, head: Span | None, *, of_many: bool, anything: bool) -> str | None:
    """The type that is asked for without its noun; None if the named object itself is meant."""
    left = sentence.leftovers()
    if [span.shape for span in left] == ["length"]:  # "how many /24s"
        return "ipam.prefix"
    kinds = [span for span in left if _is_kind(span)]
    if of_many and not kinds:
        raise Declined([], "Say what to count, such as devices or circuits.")
    asks_what = anything or (sentence.has("which") and not sentence.has("detail"))
    if asks_what and head and head.cue == "extras.tag" and not kinds:
        raise Declined([], "Say what kind of object you mean, such as devices or VMs.")
    is_thing = head and (head.recalled or any(entry.type in (DEVICE, VM) for entry in head.entries))
    if (anything and kinds) or (head and head.is_role and _asks_for_contents(sentence)):
        return DEVICE
    wants_its_card = is_thing and anything and not (head and head.recalled)  # "everything on sw01"
    if head and asks_what and _is_container(sentence, head) and not wants_its_card:
        return _contents(head)
    if head and head in kinds and (of_many or len(left) > 1 or sentence.has("list", "a") or head.key.endswith("s")):
        return KINDS[head.names[0].type]
    patterned = any(span.shape == "pattern" or (span.cue in KINDS and len(left) > 1) for span in left)
    return DEVICE if not is_thing and (patterned or (asks_what and any(span.choice for span in left))) else None


def _is_container(sentence: Sentence, span: Span) -> bool:
    """Whether "in" governs a name, perhaps across the name of its place: "in Lisbon rack A01"."""
    before = Sentence(reversed(sentence[: sentence.index(span)]))
    governor = before.first(lambda each: not each.has("filler") and (each.is_role or not each.names))
    return not span.is_role and governor is not None and governor.key in _INSIDE


def _asks_for_contents(sentence: Sentence) -> bool:
    return sentence.has("which") and any(span.names and _is_container(sentence, span) for span in sentence)


def _narrows_the_list(reader: PhraseReader, name: Span) -> bool:
    """Whether a lone vendor or tag, right after a list, is a condition on it."""
    last, schema = reader.last, reader.turn.netbox.schema
    describes = not name.is_role and (_is_kind(name) or name.cue == "extras.tag")
    if not isinstance(last, Fetch) or last.show == "one" or not describes:
        return False
    return bool(link_field(schema, schema.types[last.type], name.names[0].type))


def _is_about_the_last_object(reader: PhraseReader, sentence: Sentence, noun: Span) -> bool:
    """Whether a lone noun, such as "model?" or "interfaces" after a card, asks about that object."""
    last, schema = reader.last, reader.turn.netbox.schema
    is_alone = all(span is noun or span.has("pause", "filler", "and") for span in sentence)
    if not isinstance(last, Fetch) or not is_alone:
        return False
    if not noun.plural:
        return any(field_on(schema.types[ref.type], noun) for ref in reader.focus.subjects[:1])
    carried = (noun.type, last.type) == ("ipam.vlan", DEVICE)
    return last.show == "one" and (carried or bool(link_field(schema, schema.types[str(noun.type)], last.type)))


async def _owner_of_facts(reader: PhraseReader, sentence: Sentence, head: Span | None, of_many: bool) -> Phrase:
    focus, last = reader.focus, reader.last
    about_a_set = isinstance(last, Fetch) and last.type not in [ref.type for ref in focus.subjects[:1]]
    if head is None and last:
        owner = word_span("those") if about_a_set else reader.it()
        return await reader.read(Sentence([*sentence, word_span("of"), owner]))
    if head and of_many and head.is_a("virtualization.cluster") and not head.recalled:  # "total vCPUs in prod"
        return await reader.read(sentence, default=VM)
    if head and head.recalled and of_many and about_a_set:  # "how many vCPUs is that?"
        sentence[sentence.index(head)] = word_span("those")
    elif head and any(entry.type in _INTERFACES for entry in head.entries[:1]):
        as_plural(sentence.first(lambda span: span.type == ADDRESS))  # a port has addresses, not a primary one
    return await reader.read(sentence)


def _contents(container: Span) -> str:
    kind = "ipam.prefix" if container.shape in ("prefix", "partial") else next((e.type for e in container.names), "")
    if kind in (DEVICE, VM, "ipam.vlan", *_INTERFACES):
        raise Declined([], "Say what you want listed, such as interfaces, addresses or VMs.")
    return _CONTENTS.get(kind, DEVICE)


def _is_kind(span: Span) -> bool:
    return bool(not span.cue and not span.recalled and span.names and all(entry.type in KINDS for entry in span.names))


def _is_asked_fact(sentence: Sentence, span: Span) -> bool:
    before, after = sentence.beside(span, -1, "a", "filler", "prep"), sentence.beside(span, 1, "is")
    is_condition = before.has("not", "have") or after.choice or after.has("blank")
    return bool(span.fields) and not span.cue and not span.is_role and not is_condition


def as_plural(noun: Span | None) -> None:
    """Keeps a noun such as "rack" in "rack count" from being read as a field of something else."""
    if noun:
        noun.plural = True
