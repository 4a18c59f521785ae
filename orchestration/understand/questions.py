"""Questions that one fetch answers: a card, a fact, a list, a count, a sum, groups or a ranking."""

from dataclasses import dataclass

from orchestration.objects.attributes import spec_of
from orchestration.objects.type_names import DEVICE, VM
from orchestration.steps import Filter, Plan
from orchestration.understand.conditions import field_on
from orchestration.understand.followups import carry_over, keep_form
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span, noun_span
from orchestration.understand.subjects import KINDS, as_plural, read_subject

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
        as_plural(sentence.first(lambda span: span.type and not span.cue))

    phrase = await read_subject(reader, sentence, form.adds_up or bool(form.dimension))
    _apply(reader, form, phrase)
    asks_anew = sentence.has("which", "where") or sentence.says("any")
    goes_on = (reader.narrows and phrase.inherited is not None) or (reader.continues and not asks_anew)
    if goes_on and form == Form() and not phrase.named and not sentence.has("list"):
        keep_form(reader, phrase.fetch)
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
        if cue.key == "of each" and dimension.type in KINDS and not any(s.type or s.has("those") for s in sentence):
            sentence.insert(0, noun_span(DEVICE))
        form.dimension = dimension
        return
