"""Questions that one fetch answers: a card, a fact, a list, a count, a sum, groups or a ranking."""

from dataclasses import dataclass

from orchestration.attributes import spec_of
from orchestration.relations import ADDRESS, DEVICE, VM, link_field
from orchestration.steps import Fetch, Filter, Plan
from orchestration.understand.conditions import field_on
from orchestration.understand.followups import carry_over, keep_grouping
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span, noun_span, word_span

_CONTENTS = {
    "virtualization.cluster": VM,
    "ipam.prefix": ADDRESS,
    "ipam.vlangroup": "ipam.vlan",
    "ipam.vrf": "ipam.prefix",
}
# Names that can stand for the objects of their kind: "any Juniper?", "how many MPLS?".
_KINDS = {
    **dict.fromkeys(["dcim.manufacturer", "dcim.devicetype", "dcim.platform", "dcim.devicerole"], DEVICE),
    "circuits.circuittype": "circuits.circuit",
}
_INTERFACES = ("dcim.interface", "virtualization.vminterface")
_LEADERS = 5


@dataclass
class Form:
    """How the answer is to be shown, as the question's cue words say."""

    adds_up: bool = False  # a count, or a sum if a number is named
    dimension: Span | None = None
    leaders: int | None = None
    order: Span | None = None


async def read_fetch_question(reader: PhraseReader, sentence: Sentence) -> Plan:
    if len(sentence) > 1 and sentence[0].has("is") and sentence[1].has("all"):
        raise Declined([], "Ask for the exceptions instead, as in “which firewalls are not active?”.")
    form = Form(adds_up=bool(sentence.take("count", "total")), order=_take_order(sentence))
    _take_ranking(sentence, form)
    _take_grouping(sentence, form)
    _take_question_words(reader, sentence)
    others = sentence.take("else")
    if sentence.has("except"):  # "what else, besides the router" says itself what to leave out
        others = []
    if form.adds_up:
        sentence.take_if(lambda span: span.key in ("allocated", "assigned") and sentence.beside(span, -1).fields)
    if form.adds_up or form.dimension:
        _as_plural(sentence.first(lambda span: span.type and not span.cue))

    phrase = await _subject(reader, sentence, form.adds_up or bool(form.dimension))
    _apply(reader, form, phrase)
    if reader.narrows and phrase.inherited is not None and form == Form() and not sentence.has("list"):
        keep_grouping(reader, phrase.fetch)
    if others:
        known = [ref for ref in reader.focus.subjects[:1] if ref.type == phrase.fetch.type]
        if not known or phrase.named or not any(span.recalled for span in sentence):
            raise Declined([others[0].text])
        phrase.fetch.filters.append(Filter(field="id", values=[*known], negate=True))
    if (reader.continues and not sentence.has("all")) or (reader.narrows and phrase.inherited is None):
        carry_over(reader, phrase, explicit=form.adds_up or sentence.has("list"))
    return Plan(steps=phrase.steps)


def _apply(reader: PhraseReader, form: Form, phrase: Phrase) -> None:
    fetch, schema = phrase.fetch, reader.turn.netbox.schema
    object_type = schema.types[fetch.type]
    specs = [spec_of(schema, object_type, name) for name in fetch.fields]
    if (form.adds_up or form.dimension) and not all(spec and spec.kind == "number" for spec in specs):
        raise Declined([], "I can count objects, and add up numbers such as vCPUs, but not that.")
    if form.dimension:
        group_by = field_on(object_type, form.dimension)
        # "By state" may mean a region as well as a status.
        if not group_by or phrase.named or len(fetch.fields) > 1 or form.dimension.has("region_word"):
            raise Declined([], f"I can't group that by {form.dimension.text}.")
        fetch.show, fetch.group_by, fetch.limit = "group", group_by, form.leaders
    elif form.adds_up and fetch.fields:
        fetch.show = "one" if fetch.show == "one" else "sum"
    elif form.adds_up:
        if phrase.named:
            raise Declined([], "Say what to count, such as devices or interfaces.")
        fetch.show = "count"
    if form.order:
        key = field_on(object_type, form.order)
        if not key or fetch.show != "list":
            raise Declined([form.order.text])
        fetch.order = [key]


async def _subject(reader: PhraseReader, sentence: Sentence, of_many: bool) -> Phrase:
    """The objects asked about. Where no noun says so, they are devices, or what the thread is about."""
    before_anything = sentence.until(lambda span: span.has("anything"))
    anything = bool(sentence.take("anything"))
    head = reader.head_of(sentence)
    if anything and any(span.is_noun for span in before_anything):
        raise Declined([], "Say what kind of object you mean in place of “anything” or “something”.")
    left, focus = sentence.leftovers(), reader.focus
    if head and head.type and not head.cue and not of_many and _is_about_the_last_object(reader, sentence, head):
        return await reader.read(Sentence([head, word_span("of"), reader.it()]))
    if head and head.type and reader.narrows and head.type == focus.those_type:  # "just the active devices"
        return await reader.read(Sentence([word_span("those"), *sentence]))
    if head and ((head.type and not head.cue) or head.has("those")):
        return await reader.read(sentence)
    if len(left) == 1 and left[0].shape == "length":  # "how many /24s"
        return await reader.read(sentence, default="ipam.prefix")

    if reader.asks_where or any(_is_asked_fact(sentence, span) for span in left):
        return await _owner_of_facts(reader, sentence, head, of_many)
    asks_which = any(span.key in ("which", "any") for span in sentence)
    inside = head and not head.is_role and sentence.beside(head, -1, "filler").key in ("in", "at", "on", "inside")
    one_object = head and not head.is_role and not inside and (head.recalled or head.cue or len(left) == 1)
    opener = sentence.first(lambda span: not span.has("filler", "and", "but", "pause"))
    # "Without PDUs" and "how many are switches" describe the last list; "how many switches" starts anew.
    predicates = bool(opener and (opener.has("not", "have") or (opener.has("is") and of_many))) and not one_object
    predicates |= bool(head and left == [head] and _narrows_the_list(reader, head) and not sentence.has("detail"))
    what_is_in = sentence.has("which") and any(
        span.names and sentence.beside(span, -1, "filler").key in ("in", "at") for span in sentence
    )
    narrows = (
        (sentence.has("only", "except") and not (what_is_in and not asks_which))
        or predicates
        or (of_many and not (head and head.is_role))
    )
    if focus.those and (
        narrows or (not anything and (not head or (asks_which and not one_object and not head.is_role)))
    ):
        return await reader.read(Sentence([word_span("those"), *sentence]))
    if of_many and not any(map(_is_kind, left)):
        raise Declined([], "Say what to count, such as devices or circuits.")

    asks_what = anything or (sentence.has("which") and not sentence.has("detail"))
    is_thing = head and (head.recalled or any(entry.type in (DEVICE, VM) for entry in head.entries))
    if asks_what and what_is_in and head and head.is_role:
        return await reader.read(sentence, default=DEVICE)
    if head and inside and asks_what and not (is_thing and anything and not head.recalled):
        return await reader.read(sentence, default=_contents(head))
    described = any(span.shape == "pattern" or (span.cue in _KINDS and len(left) > 1) for span in left) or (
        asks_what and any(span.choice for span in left)
    )
    of_a_kind = (
        head and _is_kind(head) and (of_many or len(left) > 1 or sentence.has("list", "a") or head.key.endswith("s"))
    )
    default = _KINDS[head.names[0].type] if head and of_a_kind else DEVICE if described and not is_thing else None
    return await reader.read(sentence, default=default)


def _narrows_the_list(reader: PhraseReader, name: Span) -> bool:
    """Whether a lone vendor or tag, right after a list, is a condition on it."""
    last, schema = reader.focus.plan.answer if reader.focus.plan else None, reader.turn.netbox.schema
    if (
        not isinstance(last, Fetch)
        or last.show == "one"
        or name.is_role
        or not (_is_kind(name) or name.cue == "extras.tag")
    ):
        return False
    return bool(link_field(schema, schema.types[last.type], name.names[0].type))


def _is_about_the_last_object(reader: PhraseReader, sentence: Sentence, noun: Span) -> bool:
    """Whether a lone noun, such as "model?" or "interfaces" after a card, asks about that object."""
    last, schema = reader.focus.plan.answer if reader.focus.plan else None, reader.turn.netbox.schema
    if not isinstance(last, Fetch) or any(
        span is not noun and not span.has("pause", "filler", "and") for span in sentence
    ):
        return False
    if not noun.plural:
        return any(field_on(schema.types[ref.type], noun) for ref in reader.focus.subjects[:1])
    return last.show == "one" and bool(link_field(schema, schema.types[str(noun.type)], last.type))


async def _owner_of_facts(reader: PhraseReader, sentence: Sentence, head: Span | None, of_many: bool) -> Phrase:
    focus = reader.focus
    last = focus.plan.answer if focus.plan else None
    about_a_set = isinstance(last, Fetch) and last.type not in [ref.type for ref in focus.subjects[:1]]
    if head is None and last:
        return await reader.read(
            Sentence([*sentence, word_span("of"), word_span("those") if about_a_set else reader.it()])
        )
    if head and head.recalled and of_many and about_a_set:  # "how many vCPUs is that?"
        sentence[sentence.index(head)] = word_span("those")
    elif head and any(entry.type in _INTERFACES for entry in head.entries[:1]):
        _as_plural(sentence.first(lambda span: span.type == ADDRESS))  # a port has addresses, not a primary one
    return await reader.read(sentence)


def _contents(container: Span) -> str:
    kind = "ipam.prefix" if container.shape in ("prefix", "partial") else next((e.type for e in container.names), "")
    if kind in (DEVICE, VM, "ipam.vlan", *_INTERFACES):
        raise Declined([], "Say what you want listed, such as interfaces, addresses or VMs.")
    return _CONTENTS.get(kind, DEVICE)


def _is_kind(span: Span) -> bool:
    return bool(not span.cue and not span.recalled and span.names and all(entry.type in _KINDS for entry in span.names))


def _is_asked_fact(sentence: Sentence, span: Span) -> bool:
    before, after = sentence.beside(span, -1, "a", "filler", "prep"), sentence.beside(span, 1, "is")
    is_condition = before.has("not", "have") or after.choice or after.has("blank")
    return bool(span.fields) and not span.cue and not span.is_role and not is_condition


def _as_plural(noun: Span | None) -> None:
    """Keeps a noun such as "rack" in "rack count" from being read as a field of something else."""
    if noun:
        noun.plural = True


def _take_question_words(reader: PhraseReader, sentence: Sentence) -> None:
    where = sentence.first(lambda span: span.has("where") and span.key != "racked")
    before = sentence.beside(where, -1, "filler", "list") if where else None
    if before and (not before.text or before.has("and", "pause")):
        reader.asks_where = bool(sentence.take("where"))
    if sentence.has("who"):
        sentence[:] = [Span(s.text, s.key, fields=("tenant",)) if s.key == "owns" else s for s in sentence]
    if reader.asks_where or any("site" in span.fields for span in sentence):
        sentence.take("lands")
    sentence.take_if(lambda span: span.has("lands") and sentence.beside(span, 1, "prep", "filler").names)
    schema = reader.turn.netbox.schema
    if sentence.has("when"):
        specs = (spec_of(schema, each, name) for s in sentence for name in s.fields for each in schema.types.values())
        if any(spec and spec.kind in ("date", "datetime") for spec in specs):
            sentence.take("when")


def _take_order(sentence: Sentence) -> Span | None:
    cue = sentence.first(lambda span: span.has("sorted"))
    if cue and (key := sentence.beside(cue, 1)).fields:
        sentence.discard(cue, key)
        return key
    return None


def _take_ranking(sentence: Sentence, form: Form) -> None:
    """ "Which site has the most devices", "top 3 sites by devices"."""
    cue = sentence.first(lambda span: span.has("most", "top"))
    if cue is None:
        return
    size = sentence.beside(cue, 1) if cue.has("top") and sentence.beside(cue, 1).value.isdigit() else None
    dimension = sentence.first(lambda span: span.fields and not span.cue)
    if not dimension or dimension.type == VM or (dimension.type == DEVICE and dimension.key != "host"):
        raise Declined([cue.text])
    ranked_by = cue.has("most") or sentence.beside(dimension, 1).key == "by"
    if not ranked_by or sentence.index(dimension) > sentence.index(size or cue) + 1:
        raise Declined([cue.text])
    sentence.discard(cue, dimension, size)
    sentence.take_if(lambda span: span.key in ("has", "have", "by", "with"))
    if not any(span.type or span.is_role or span.has("those") for span in sentence):
        sentence.insert(0, noun_span(DEVICE))
    form.dimension, form.leaders = dimension, max(1, int(size.value)) if size else _LEADERS if dimension.plural else 1


def _take_grouping(sentence: Sentence, form: Form) -> None:
    """ "By status", "per site", "how many in each rack", "role breakdown"."""
    breaks_down = sentence.first(lambda span: span.has("breakdown"))
    pairs = [(cue, sentence.beside(cue, 1, "filler")) for cue in sentence if cue.has("by")]
    pairs += [(breaks_down, sentence.beside(breaks_down, -1))] if breaks_down else []
    for cue, dimension in pairs if not form.dimension else ():
        # "The devices in each rack" asks for the devices, and not for their number.
        if not dimension.fields or dimension.cue or (cue.key.endswith("each") and not (form.adds_up or breaks_down)):
            continue
        second = sentence.beside(dimension, 1, "and", "pause")
        if second.fields and not second.plural and not second.cue and cue is not breaks_down:
            raise Declined([], "I can group by one thing at a time.")
        if breaks_down and breaks_down.key == "break":
            sentence.take_if(lambda span: span.key == "down")
        repeated = sentence.beside(cue, -1)  # "site by site"
        sentence.discard(cue, dimension, breaks_down, repeated if repeated.key == dimension.key else None)
        if cue.key == "of each" and dimension.type in _KINDS and not any(s.type or s.has("those") for s in sentence):
            sentence.insert(0, noun_span(DEVICE))
        form.dimension = dimension
        return
