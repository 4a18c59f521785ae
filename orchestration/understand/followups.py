"""The last question again with one thing changed: "and in Porto?", "same for sw02", "what about VMs?"."""

from orchestration.objects.attributes import paths_of
from orchestration.objects.relations import PLACES, link_field
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Fetch, Filter, Plan, Ref, Report
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span
from orchestration.understand.times import as_arguments

_SCOPES = PLACES | {"tenant", "cluster", "id", "device", "virtual_machine"}
_KINDS = ("role", "type", "device_type")
_RIVALS = (PLACES | {"cluster"}, {"manufacturer", "device_type"})  # a new one of these replaces any other


def take_continuation(sentence: Sentence) -> bool:
    """Takes an opening "and" or "what about", and a closing "instead"."""
    opening = Sentence()
    for span in sentence:
        if not span.has("same", "and", "filler", "pause"):
            break
        opening.append(span)
    cues = [span for span in opening if span.has("same", "and")]
    cues += [span for span in sentence.leftovers()[-1:] if span.key in ("instead", "then", "now", "also")]
    sentence.take_if(lambda span: span in cues)
    return bool(cues)


async def substitute(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    """The last plan with this fragment's names and values in place of its own; None if it is no fragment."""
    last, left = reader.focus.plan, sentence.leftovers()
    opens_with_place = bool(sentence) and sentence[0].key in ("in", "at", "for", "on")
    # "Only in Lisbon" after a ranking ranks again, and does not just thin out the leaders.
    ranks_again = reader.narrows and reader.last_report("utilisation")
    if last is None or not left or not (reader.continues or opens_with_place or ranks_again):
        return None
    asks_more = sentence.has("list", "which", "detail", "where", "who") or (sentence.has("only") and not ranks_again)
    if asks_more or not all(map(_is_value, left)):
        return None
    plan = last.model_copy(deep=True)
    answer = plan.answer
    if isinstance(answer, Report) and len(left) == 1:
        if answer.name == "identify" and left[0].shape in ("address", "mac", "partial"):
            return Plan(steps=[Report(name="identify", args=answer.args | {"address": left[0].value})])
        if left[0].period and answer.name in ("changes", "journal"):
            answer.args |= as_arguments(left[0].period)
            return plan
    target = next((step for step in plan.steps if isinstance(answer, Report) and step.id in answer.of), answer)
    if not isinstance(target, Fetch) or (isinstance(answer, Report) and len(answer.of) != 1):
        return None
    if [each.field for each in target.filters] == ["id"] and isinstance(target.filters[0].values[0], Ref):
        return await _with_other_subject(reader, sentence, plan, target)
    fragment = Sentence(span for span in sentence if span.key not in ("ones", "one"))
    phrase = await reader.read(fragment, default=target.type)
    if phrase.fetch.type != target.type or len(phrase.steps) > 1:
        return None
    target.filters = _merged(target.filters, phrase.fetch.filters)
    return plan


def carry_over(reader: PhraseReader, phrase: Phrase, *, explicit: bool) -> None:
    """ "And racks?" after "how many devices in Lisbon" keeps the place and the counting."""
    last, fetch = reader.last, phrase.fetch
    if phrase.inherited is not None:
        fetch.filters = _merged(phrase.inherited, fetch.filters[len(phrase.inherited) :])
    if phrase.named or phrase.inherited is not None or any(each.field in _SCOPES for each in fetch.filters):
        return
    schema = reader.turn.netbox.schema
    object_type, carried = schema.types[fetch.type], []
    in_full = Declined([], f"I can't tell which {object_type.plural} you mean. Please ask in full.")
    if not isinstance(last, Fetch):
        raise in_full
    for each in last.filters:
        ref = next((value for value in each.values if isinstance(value, Ref)), None)
        if ref and each.field in _SCOPES and (field := link_field(schema, object_type, ref.type)):
            carried.append(each.model_copy(update={"field": field}))
        elif each.field in _SCOPES or (each.field not in _KINDS and not (explicit or fetch.filters)):
            raise in_full  # "and VMs?" after "offline devices" may or may not mean the offline ones
    fetch.filters = _merged(carried, fetch.filters)
    if not explicit and last.show == "count" and fetch.show == "list" and not fetch.fields:
        fetch.show = "count"


def keep_form(reader: PhraseReader, fetch: Fetch) -> None:
    """Other objects are grouped, added up or given columns as the last ones were."""
    last = reader.last
    if not isinstance(last, Fetch) or fetch.fields:
        return
    if last.show in ("group", "sum"):
        object_type = reader.turn.netbox.schema.types[fetch.type]
        if not all(paths_of(object_type, name) for name in [*last.fields, last.group_by] if name):
            raise Declined([], f"I can't work that out for {object_type.plural}. Please ask in full.")
        fetch.show, fetch.group_by, fetch.fields, fetch.limit = last.show, last.group_by, last.fields, last.limit
    elif last.show == "list" and last.type == fetch.type:
        fetch.fields = last.fields


def _is_value(span: Span) -> bool:
    named = span.names or span.shape in ("address", "mac", "prefix", "partial") or span.period
    return bool(not span.recalled and (named or (span.choice and not span.fields) or span.key in ("ones", "one")))


async def _with_other_subject(reader: PhraseReader, sentence: Sentence, plan: Plan, target: Fetch) -> Plan | None:
    answer, types = plan.answer, reader.turn.netbox.schema.types
    if isinstance(answer, Report):
        fitting = REPORTS[answer.name].subjects or frozenset(types)
    else:
        fitting = frozenset(name for name, each in types.items() if all(paths_of(each, f) for f in target.fields))
    offered = {entry.type for span in sentence for entry in span.names}
    if target.type in offered:
        fitting = frozenset({target.type})
    elif offered & {"dcim.site", "ipam.vrf"} and sentence.has("prep") and sentence[0].key in ("in", "at", "the"):
        # "And in Porto?" after a question about sw01 means the sw01 there.
        [old] = [value for value in target.filters[0].values[:1] if isinstance(value, Ref)]
        namesakes = await reader.turn.directory.find(old.label, [old.type])
        sentence = Sentence([Span(old.label, "", "identifier", entries=namesakes, cue=old.type), *sentence])
        fitting = frozenset({target.type})
    elif not offered & fitting:
        return None
    phrase = await reader.read(sentence, want=fitting)
    if not phrase.named:
        return None
    target.type, target.filters, target.show = phrase.fetch.type, phrase.fetch.filters, phrase.fetch.show
    return plan


def _merged(old: list[Filter], new: list[Filter]) -> list[Filter]:
    replaced = {each.field for each in new}
    for rivals in _RIVALS:
        replaced |= rivals if replaced & rivals else set()
    return [*(each for each in old if each.field not in replaced), *new]
