"""Questions that one fetch answers: a card, a fact, a list, a count, a sum, groups or a ranking."""

from orchestration.attributes import spec_of
from orchestration.relations import ADDRESS, DEVICE, VM
from orchestration.steps import Fetch, Plan
from orchestration.understand.conditions import field_on
from orchestration.understand.followups import carry_over
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span

_CONTENTS = {
    "virtualization.cluster": VM,
    "ipam.prefix": ADDRESS,
    "ipam.vlangroup": "ipam.vlan",
    "ipam.vrf": "ipam.prefix",
}
_KINDS = ("dcim.manufacturer", "dcim.devicetype", "dcim.platform", "dcim.devicerole")
_PARTS_WITH_ADDRESSES = ("dcim.interface", "virtualization.vminterface")


async def read_fetch_question(reader: PhraseReader, sentence: Sentence, continues: bool) -> Plan:
    """`continues` is set for "and …" and "what about …", which take the rest from the last question."""
    counts, sums = bool(sentence.take("count")), bool(sentence.take("total"))
    order = _take_order(sentence)
    dimension, ranks = _take_dimension(sentence, counts)
    opener = sentence.first(lambda span: not span.has("filler", "pause", "and"))
    if (
        (opener and opener.has("where"))
        or sentence.first(lambda span: span.key in ("wheres", "whereabouts"))
        or (
            (asking := sentence.first(lambda span: span.key == "where"))
            and sentence.beside(asking, -1).has("and", "pause", "filler")
        )
    ):
        reader.asks_where = bool(sentence.take("where"))
    if sentence.first(lambda span: span.key == "owns") and sentence.has("who"):
        sentence[:] = [Span(s.text, s.key, fields=("tenant",)) if s.key == "owns" else s for s in sentence]
    sentence.take_if(
        lambda span: span.has("lands") and (reader.asks_where or any("site" in s.fields for s in sentence))
    )
    asks_when = sentence.take("when") or sentence.take_if(lambda span: span.key == "when")
    if asks_when and not _mentions_date(reader, sentence):
        raise Declined(span.text for span in asks_when)
    if counts or dimension:
        _keep_nouns_whole(sentence)

    phrase = await _subject(reader, sentence, counts or bool(dimension), continues)
    fetch, schema = phrase.fetch, reader.turn.netbox.schema
    object_type = schema.types[fetch.type]
    numeric = [name for name in fetch.fields if (spec := spec_of(schema, object_type, name)) and spec.kind == "number"]
    if dimension:
        group_by = field_on(object_type, dimension)
        if not group_by or phrase.named or (fetch.fields and (len(numeric), len(fetch.fields)) != (1, 1)):
            raise Declined(
                [dimension.text], f"I can't group {object_type.plural} by {dimension.text}." * (not group_by)
            )
        fetch.show, fetch.group_by, fetch.limit = "group", group_by, ranks
    elif (counts or sums) and fetch.fields:
        if numeric != fetch.fields:
            raise Declined([], "I can count objects, and add up numbers such as vCPUs, but not that.")
        fetch.show = "one" if fetch.show == "one" else "sum"
    elif counts or sums:
        if phrase.named:
            raise Declined([], "Say what to count, such as devices or interfaces.")
        fetch.show = "count"
    if order:
        key = field_on(object_type, order)
        if not key or fetch.show != "list":
            raise Declined([order.text])
        fetch.order = [key]
    plan = Plan(steps=phrase.steps)
    return carry_over(reader, plan, phrase, explicit=counts or sums or sentence.has("list")) if continues else plan


async def _subject(reader: PhraseReader, sentence: Sentence, of_many: bool, continues: bool) -> Phrase:
    anything = sentence.take("anything")
    head = reader.head_of(sentence)
    if (head and head.type and not head.cue) or (head and head.has("those")):
        return await reader.read(sentence)
    left = sentence.leftovers()
    asks_facts = reader.asks_where or any(
        span.fields and not span.cue and not _is_condition(sentence, span) for span in left
    )
    asks_what = bool(anything) or (sentence.has("which") and not sentence.has("detail"))
    inside = head and sentence.beside(head, -1, "filler").key in ("in", "at", "on", "inside") and not head.is_role
    if asks_what and not asks_facts and (inside or not head or head.is_role or any(span.choice for span in left)):
        if not (reader.focus.those and not anything and not inside and _asks_which(sentence)):
            return await reader.read(sentence, default=_contents(head) if inside and head else DEVICE)
    is_thing = head and (head.recalled or head.cue or (not head.is_role and len(left) == 1) or asks_facts)
    narrows = sentence.has("only", "except") or (of_many and not (head and head.is_role))
    if reader.focus.those and not asks_facts and (narrows or not head or (not is_thing and _asks_which(sentence))):
        return await reader.read(Sentence([_those(), *sentence]))
    if head is None and asks_facts and reader.focus.plan:
        many = reader.focus.those and not _about_one(reader)
        return await reader.read(Sentence([*sentence, _of(), _those() if many else _it(reader)]))
    if of_many and not asks_facts and not (head and head.is_role):
        if not any(map(_is_kind, left)):
            raise Declined([], "Say what to count, such as devices or circuits.")
        return await reader.read(sentence, default=DEVICE)
    if (
        head
        and _is_kind(head)
        and not sentence.has("detail")
        and ((len(left) > 1 and not asks_facts) or sentence.has("list"))
    ):
        return await reader.read(sentence, default=DEVICE)
    if head and any(entry.type in _PARTS_WITH_ADDRESSES for entry in head.entries[:1]):
        _keep_nouns_whole(Sentence(span for span in sentence if span.type == ADDRESS))
    return await reader.read(sentence)


def _contents(container: Span) -> str:
    kind = "ipam.prefix" if container.shape in ("prefix", "partial") else next((e.type for e in container.names), "")
    if kind in (DEVICE, VM, "ipam.vlan"):
        raise Declined([], "Say what you want listed, such as interfaces, addresses or VMs.")
    return _CONTENTS.get(kind, DEVICE)


def _is_kind(span: Span | None) -> bool:
    """A vendor, model or platform, which can stand for its devices."""
    return bool(span and not span.cue and span.names and all(entry.type in _KINDS for entry in span.names))


def _is_condition(sentence: Sentence, span: Span) -> bool:
    after = sentence.beside(span, 1, "is")
    return sentence.beside(span, -1, "a", "filler", "prep").has("not", "have") or after.choice or after.has("blank")


def _asks_which(sentence: Sentence) -> bool:
    return any(span.key in ("which", "any") for span in sentence)


def _about_one(reader: PhraseReader) -> bool:
    last = reader.focus.plan.answer if reader.focus.plan else None
    first = reader.focus.subjects[0].type if reader.focus.subjects else None
    return not isinstance(last, Fetch) or first == last.type


def _those() -> Span:
    return Span("those", "those", tags=frozenset({"those"}))


def _of() -> Span:
    return Span("of", "of", tags=frozenset({"prep"}))


def _it(reader: PhraseReader) -> Span:
    entries = [reader.turn.directory.entry(ref) for ref in reader.focus.subjects]
    return Span("it", "it", tags=frozenset({"it"}), entries=entries, recalled=True)


def _keep_nouns_whole(sentence: Sentence) -> None:
    """In "rack count" and "IP of that port", the first noun is what is wanted, and no field of something else."""
    if noun := sentence.first(lambda span: span.type and not span.cue):
        noun.plural = True


def _take_order(sentence: Sentence) -> Span | None:
    cue = sentence.first(lambda span: span.has("sorted"))
    if cue and (key := sentence.beside(cue, 1)).fields:
        sentence.take_if(lambda span: span in (cue, key))
        return key
    return None


def _take_dimension(sentence: Sentence, counts: bool) -> tuple[Span | None, int | None]:
    """The field to group by, and for a ranking how many of its leaders are wanted."""
    if most := sentence.first(lambda span: span.has("most")):
        dimension = sentence.first(lambda span: span.fields and not span.cue)
        counted = sentence.beside(most, 1)
        if not dimension or not (sentence.index(dimension) < sentence.index(most) or counted is dimension):
            raise Declined([most.text])
        if dimension.type == VM or (dimension.type == DEVICE and dimension.key != "host"):
            raise Declined([most.text])
        sentence.take_if(lambda span: span in (most, dimension))
        if not any(span.type or span.is_role for span in sentence):
            sentence.insert(0, Span("devices", "devices", type=DEVICE, plural=True))
        sentence.take_if(lambda span: span.key in ("has", "have"))
        return dimension, 5 if dimension.plural else 1
    for cue in sentence:
        dimension = sentence.beside(cue, 1, "filler")
        bare_each = cue.key.endswith("each") and not counts and not sentence.has("breakdown")
        if cue.has("by") and dimension.fields and not dimension.cue and not bare_each:
            if (
                sentence.beside(dimension, 1).has("and", "pause")
                and sentence.beside(dimension, 1, "and", "pause").fields
            ):
                raise Declined([], "I can group by one thing at a time.")
            sentence.take_if(lambda span, cue=cue, field=dimension: span in (cue, field) or span.has("breakdown"))
            if any(span.key == "break" for span in sentence) or any(span.key == "down" for span in sentence[-1:]):
                sentence.take_if(lambda span: span.key == "down")
            nounless = not any(span.type or span.is_role or span.has("those") for span in sentence)
            if cue.key == "of each" and nounless and dimension.type in _KINDS:
                sentence.insert(0, Span("devices", "devices", type=DEVICE, plural=True))
            return dimension, None
    if (cue := sentence.first(lambda span: span.has("breakdown"))) and (dimension := sentence.beside(cue, -1)).fields:
        sentence.take_if(lambda span: span in (cue, dimension))
        return dimension, None
    return None, None


def _mentions_date(reader: PhraseReader, sentence: Sentence) -> bool:
    types = reader.turn.netbox.schema.types.values()
    names = {name for span in sentence for name in span.fields}
    specs = (spec_of(reader.turn.netbox.schema, each, name) for name in names for each in types)
    return any(spec and spec.kind in ("date", "datetime") for spec in specs)
