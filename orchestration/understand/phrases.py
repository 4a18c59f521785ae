"""A noun phrase: what a question is about, as fetch steps."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.names.entries import Entry
from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import paths_of, spec_of, spoken
from orchestration.objects.type_names import ADDRESS, DEVICE, SITE, VM, VM_INTERFACE
from orchestration.steps import Column, Fetch, Filter, Plan, Ref, Report, Step
from orchestration.understand.conditions import field_on
from orchestration.understand.facts import place_facts
from orchestration.understand.modifiers import Modifiers
from orchestration.understand.naming import candidates, hints_in, nothing_recalled, pick_subject
from orchestration.understand.spans import Declined, Sentence, Span

_DEEPEST = 3


@dataclass
class Phrase:
    steps: list[Step]  # the last one fetches the objects
    named: list[Ref] = field(default_factory=list)  # set when they were named
    inherited: list[Filter] | None = None  # for "those": the filters that came with it

    @property
    def fetch(self) -> Fetch:
        assert isinstance(self.steps[-1], Fetch)
        return self.steps[-1]


class PhraseReader:
    def __init__(self, turn: Turn, focus: Focus, sentence: Sentence, continues: bool) -> None:
        self.turn = turn
        self.focus = focus
        self.last = focus.plan.answer if focus.plan else None
        self.hints = hints_in(turn, sentence)
        self.asks_where = False
        self.continues = continues  # "and …", "what about …": the rest comes from the last question
        self.narrows = bool(focus.plan) and sentence.opener.has("only", "except")  # "just the …"
        self._nested = 0
        self._types = turn.netbox.schema.types
        self._used_ids = {step.id for plan in (focus.plan, focus.those) if plan for step in plan.steps}

    async def read(self, spans: Sentence, *, default: str | None = None, want: Collection[str] | None = None) -> Phrase:
        """`default` is the type meant when no noun is given; `want` holds the types that a name may be of."""
        head = self.head_of(spans, want, default)
        if head is None and default is None:
            raise Declined(span.text for span in spans.leftovers())
        if head is None:
            return await self._set(spans, None, self._types[str(default)])
        if head.has("those"):
            return await self._those(spans, head)
        if head.type and not head.cue:
            return await self._set(spans, head, self._types[self._noun_type(head, spans)])
        if head.is_role and not head.cue:
            return await self._set(spans, None, self._types[DEVICE])
        return await self._named(spans, head, want)

    def head_of(self, spans: Sentence, want: Collection[str] | None = None, default: str | None = None) -> Span | None:
        """The noun, pronoun or name that the other spans describe."""
        runs: list[tuple[bool, list[Span]]] = []
        governed = False
        for previous, span in zip([None, *spans], spans, strict=False):
            if span.is_idle or span.has("not", "except"):
                opens = span.has("prep", "have", "not", "except") and span.key != "non"
                governed = opens or (governed and not span.has("pause", "which", "list"))
            elif previous is None or not runs or runs[-1][1][-1] is not previous:
                runs.append((governed, [span]))
            else:
                runs[-1][1].append(span)
        if ones := spans.first(lambda span: span.key in ("ones", "one") and span.has("those")):
            return ones
        free = [run for is_governed, run in runs if not is_governed]
        for run in free:
            if head := self._noun_in(run, spans):
                return head
        if default:
            return None
        ordered = [*free, *(run for is_governed, run in runs if is_governed)]
        for run in ordered:
            names = [span for span in run if (span.names or span.recalled) and _may_be(span, want)]
            things = [span for span in names if span.recalled or _is_thing(span)]
            if head := self._noun_in(run, spans) or (things[-1] if things else None):
                return head
        names = [span for run in ordered for span in run if span.names and _may_be(span, want)]
        return names[0] if names else None

    def _noun_in(self, run: list[Span], spans: Sentence) -> Span | None:
        nouns = [span for span in run if span.type and not span.cue and not self._is_attribute(span, spans)]
        # In "which of those devices" and "the ones", the pronoun carries the conditions.
        pronouns = [span for span in run if span.has("those")]
        roles = [span for span in run if span.is_role and not span.cue and not self._is_attribute(span, spans)]
        plural = [span for span in nouns if span.plural]
        return next((found[-1] for found in (pronouns, plural, nouns, roles) if found), None)

    def _is_attribute(self, noun: Span, spans: Sentence) -> bool:
        """Whether a singular noun asks for a fact of something else: `rack` in "which rack is it in"."""
        names_one = (span for span in spans if span.entries and not span.is_role and span.entries[0].type == noun.type)
        if not noun.plural and noun.type != ADDRESS and any(_is_thing(span) for span in names_one):
            return not spans.has("not", "except", "else")  # "which device has serial X" restates its type
        if not noun.fields or (noun.plural and noun.key not in ("hardware", "tags")):
            return False
        for span in spans:
            if span.has("not", "except") and span.key != "non" and spans.index(span) > spans.index(noun):
                return False
            owners = [name for name in self._types_of(span) if name != noun.type or name == ADDRESS]
            if span is not noun and any(field_on(self._types[name], noun) for name in owners):
                return True
        return False

    def _types_of(self, span: Span) -> list[str]:
        """The types whose facts could be asked through this span."""
        if span.has("those"):
            return [self.focus.those_type] if self.focus.those_type else []
        if span.type or (span.is_role and not span.cue):
            return [span.type or DEVICE]
        return [entry.type for entry in span.names if entry in span.entries or entry.type == SITE]

    def _noun_type(self, noun: Span, spans: Sentence) -> str:
        if noun.key in ("machine", "machines") or (noun.key in ("host", "hosts") and not self._nested):
            raise Declined([], f"“{noun.text}” can mean several things. Say devices or VMs, or name a role.")
        of_vm = any(VM in self._types_of(span)[:1] for span in spans)
        return VM_INTERFACE if noun.type == "dcim.interface" and of_vm else str(noun.type)

    def last_report(self, name: str) -> Plan | None:
        """A copy of the last plan, if it was this report and the message goes on from it."""
        plan = self.focus.plan
        if plan and (self.continues or self.narrows) and isinstance(plan.answer, Report) and plan.answer.name == name:
            return plan.model_copy(deep=True)
        return None

    def it(self) -> Span:
        entries = [self.turn.directory.entry(ref) for ref in self.focus.subjects]
        return Span("it", "it", tags=frozenset({"it"}), entries=entries, recalled=True)

    def as_objects(self, phrase: Phrase) -> Phrase:
        """ "The site of sw01" as a fetch of that site, for a question that goes on from there."""
        fetch = phrase.fetch
        if not fetch.fields:
            return phrase
        spec = spec_of(self.turn.netbox.schema, self._types[fetch.type], fetch.fields[0])
        if len(fetch.fields) > 1 or not spec or not spec.related:
            raise Declined([spoken(self._types[fetch.type], fetch.fields[0])])
        column = Column(step=self.new_id(), column=fetch.fields[0])
        fetch.id, fetch.fields = column.step, []
        return Phrase([*phrase.steps, Fetch(type=spec.related, filters=[Filter(field="id", values=[column])])])

    async def _modifiers(self, spans: Sentence, head: Span | None, object_type: ObjectType) -> Modifiers:
        modifiers = Modifiers(self.turn, object_type, self.hints, self._read_nested, head)
        await modifiers.read(spans)
        _check_quantifier(Sentence(spans[spans.index(head) if head else 1 :]), modifiers)
        if self.asks_where and not self._nested:
            modifiers.fields = list(dict.fromkeys([*place_facts(object_type), *modifiers.fields]))
        return modifiers

    async def _read_nested(self, spans: Sentence) -> list[Fetch]:
        if self._nested == _DEEPEST:
            raise Declined([], "That chains more relations than I can follow without a model.")
        self._nested += 1
        try:
            phrase = self.as_objects(await self.read(spans))
        finally:
            self._nested -= 1
        phrase.fetch.id = self.new_id()
        if not all(isinstance(step, Fetch) for step in phrase.steps):
            raise Declined(span.text for span in spans.leftovers())
        return [step for step in phrase.steps if isinstance(step, Fetch)]

    def new_id(self) -> str:
        name = next(name for number in count(1) if (name := f"set{number}") not in self._used_ids)
        self._used_ids.add(name)
        return name

    async def _set(self, spans: Sentence, head: Span | None, object_type: ObjectType) -> Phrase:
        found = await self._modifiers(spans, head, object_type)
        return Phrase([*found.steps, Fetch(type=object_type.name, filters=found.filters, fields=found.fields)])

    async def _those(self, spans: Sentence, head: Span) -> Phrase:
        if self.focus.those is None:
            raise nothing_recalled(head)
        *earlier, last = self.focus.those.steps
        assert isinstance(last, Fetch)
        # In "drop the Cisco ones", the negation reaches over the pronoun.
        around = Sentence(span for span in spans if span is not head and (span.type != last.type or span.cue))
        if head.key == "their" and spans.beside(head, -1).key == "with":  # asks for columns, and sets no condition
            around = spans
        found = await self._modifiers(around, None, self._types[last.type])
        fetch = Fetch(type=last.type, filters=[*last.filters, *found.filters], fields=found.fields)
        steps = {step.id: step for step in [*earlier, *found.steps]}
        return Phrase([*steps.values(), fetch], inherited=list(last.filters))

    async def _named(self, spans: Sentence, head: Span, want: Collection[str] | None) -> Phrase:
        if head.recalled and not head.entries:
            raise nothing_recalled(head)
        failure = Declined([head.text]) if not head.recalled else nothing_recalled(head)
        readings: dict[str, Modifiers] = {}
        for name in dict.fromkeys(entry.type for entry in head.names if want is None or entry.type in want):
            try:
                around = Sentence(span for span in spans if span is head or not _restates(span, name))
                readings[name] = await self._modifiers(around, head, self._types[name])
            except Declined as declined:
                failure = declined
        if not readings:
            raise failure
        if len(readings) > 1 and ADDRESS in readings and any("." in name for name in readings[ADDRESS].fields):
            del readings[ADDRESS]  # "the rack of the device with this address" is a fact of that device
        asks_whether = any(span.key in ("is", "does", "are", "isnt") for span in spans[:1])
        refs: list[Ref] = []
        for member in (head, *head.others):
            entries = candidates(member, lambda entry: entry.type in ([refs[0].type] if refs else readings))
            if not entries:
                raise Declined([member.text])
            filters = readings[entries[0].type].filters
            # "sw01 down, who makes it?" names sw01 whatever its status is, so the status is shown.
            asks_whether |= len(entries) == 1 and [each.field for each in filters] == ["status"]
            filters = [] if asks_whether else filters
            if any(isinstance(value, Column) for each in filters for value in each.values):
                raise Declined(span.text for span in spans.leftovers() if span is not head)
            refs.append((await self._pick(member, entries, filters)).ref)
        found = readings[refs[0].type]
        if asks_whether:
            found.fields += _facts_behind(self._types[refs[0].type], found.filters, head)
        fetch = Fetch(type=refs[0].type, filters=[Filter(field="id", values=[*refs])], fields=found.fields)
        fetch.fields = list(dict.fromkeys(fetch.fields))
        fetch.show = "one" if len(refs) == 1 else "list"
        return Phrase([fetch], named=refs)

    async def _pick(self, span: Span, entries: list[Entry], filters: list[Filter]) -> Entry:
        try:
            return await pick_subject(self.turn, span, entries, filters, self.hints)
        except NotFound:
            if span.recalled:
                raise nothing_recalled(span) from None
            raise


def _check_quantifier(after_head: Sentence, found: Modifiers) -> None:
    """ "Sites with only routers" and "racks where all devices are offline" say more than a link does."""
    word = after_head.first(lambda span: span.has("only", "all") and _quantifies(after_head, span))
    if word is None:
        return
    of_tags = word.has("only") and any(each.field == "tag" for each in found.filters)
    if found.steps or (of_tags and not after_head.beside(word, -1).has("but", "pause")):
        raise Declined([word.text])


def _quantifies(spans: Sentence, word: Span) -> bool:
    """ "Row 2 only" and "only in Lisbon" merely stress a place."""
    before, after = spans.beside(word, -1), spans.beside(word, 1, "filler")
    closes = not after.text or after.has("pause")
    follows_a_place = bool(before.names) and not before.is_role and before.cue != "extras.tag"
    return not (after.has("prep") or (closes and follows_a_place))


def _is_thing(span: Span) -> bool:
    return not span.recalled and any(entry.type not in CATEGORIES for entry in span.entries)


def _may_be(span: Span, want: Collection[str] | None) -> bool:
    return want is None or (span.recalled and not span.entries) or any(entry.type in want for entry in span.names)


def _restates(span: Span, object_type: str) -> bool:
    """ "Which box is that" and "the VM with this serial" name the type that the object has anyway."""
    same = span.type == object_type or (span.key == "machine" and object_type == VM)
    return same and not span.plural and object_type != ADDRESS


def _facts_behind(object_type: ObjectType, filters: list[Filter], head: Span) -> list[str]:
    """ "Is it in rack A01?" is answered with its rack."""
    names = ["tags" if each.field == "tag" else "cable" if each.field == "cabled" else each.field for each in filters]
    if not all(paths_of(object_type, name) and name not in ("id", "region") for name in names):
        raise Declined([], f"Ask for the {names[0].replace('_', ' ')} of {head.text} instead.")
    return names
