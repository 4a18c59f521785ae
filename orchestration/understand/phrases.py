"""A noun phrase: what a question is about, as fetch steps."""

from collections.abc import Collection
from dataclasses import dataclass, field

from orchestration.attributes import paths_of
from orchestration.entries import Entry
from orchestration.errors import NotFound
from orchestration.focus import Focus
from orchestration.name_index import CATEGORIES
from orchestration.netbox.schema import ObjectType
from orchestration.relations import DEVICE, VM
from orchestration.steps import Column, Fetch, Filter, Ref, Step
from orchestration.turn import Turn
from orchestration.understand.conditions import field_on
from orchestration.understand.lookups import VM_INTERFACE
from orchestration.understand.modifiers import Modifiers
from orchestration.understand.naming import candidates, hints_in, nothing_recalled, pick_subject
from orchestration.understand.spans import Declined, Sentence, Span

_WHERE = ("site", "location", "rack", "position", "cluster", "device", "region", "physical_address")


@dataclass
class Phrase:
    steps: list[Step]  # the last one fetches the objects
    named: list[Ref] = field(default_factory=list)  # set when they were named
    inherited: list[Filter] = field(default_factory=list)  # those of its filters that came from "those"

    @property
    def fetch(self) -> Fetch:
        assert isinstance(self.steps[-1], Fetch)
        return self.steps[-1]


class PhraseReader:
    def __init__(self, turn: Turn, focus: Focus, sentence: Sentence) -> None:
        self.turn = turn
        self.focus = focus
        self.hints = hints_in(turn, sentence)
        self.asks_where = False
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
        free = [run for is_governed, run in runs if not is_governed]
        for run in free:
            if head := self._noun_in(run, spans):
                return head
        if default:
            return None
        ordered = [*free, *(run for is_governed, run in runs if is_governed)]
        for run in ordered:
            names = [span for span in run if (span.names or span.recalled) and _may_be(span, want)]
            things = [span for span in names if span.recalled or any(e.type not in CATEGORIES for e in span.entries)]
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
        return next(
            (found[-1] for found in (pronouns, plural[:1] if len(plural) == 1 else nouns, roles) if found), None
        )

    def _is_attribute(self, noun: Span, spans: Sentence) -> bool:
        """Whether a singular noun asks for a fact of something else: `rack` in "which rack is it in"."""
        if (noun.plural and not noun.key.endswith("ware")) or not noun.fields:
            return False
        for span in spans:
            if span.has("not", "except") and spans.index(span) > spans.index(noun):
                return False
            types = [entry.type for entry in span.entries if not span.is_role or span.cue] + [span.type] * bool(
                span.type
            )
            types += [DEVICE] * span.is_role + [e.type for e in span.partial if e.type == "dcim.site"]
            types += [self.focus.those_type] if span.has("those") else []
            owners = [self._types[name] for name in types if name and (name != noun.type or name == "ipam.ipaddress")]
            if span is not noun and any(field_on(owner, noun) for owner in owners):
                return not (span.type and span.fields and not span.plural and spans.index(span) > spans.index(noun) + 1)
        return False

    def _noun_type(self, noun: Span, spans: Sentence) -> str:
        of_vm = any(span.type == VM or any(entry.type == VM for entry in span.entries[:1]) for span in spans)
        if (
            noun.key in ("host", "hosts")
            and spans.index(noun) == spans.index(spans.leftovers()[0])
            and not self._nested
        ):
            raise Declined([noun.text], "Say devices or VMs, or name a role.")
        return VM_INTERFACE if noun.type == "dcim.interface" and of_vm else str(noun.type)

    async def _modifiers(self, spans: Sentence, head: Span | None, object_type: ObjectType) -> Modifiers:
        modifiers = Modifiers(self.turn, object_type, self.hints, self._read_nested, head)
        await modifiers.read(spans)
        if modifiers.steps and (only := spans.first(lambda span: span.has("only") or span.key in ("all", "both"))):
            if spans.index(only) > (spans.index(head) if head else 0):
                raise Declined([only.text])
        if self.asks_where and not self._nested:
            where = [name for name in _WHERE if paths_of(object_type, name)]
            far = ("region", "physical_address") if object_type.name != "dcim.site" else ()
            where = [name for name in where if name not in far and (name != "cluster" or object_type.name == VM)]
            if not where:
                raise Declined(["where"])
            modifiers.fields = list(dict.fromkeys([*where, *modifiers.fields]))
        return modifiers

    async def _read_nested(self, spans: Sentence) -> list[Fetch]:
        self._nested += 1
        try:
            if self._nested > 3:
                raise Declined([], "That chains more relations than I can follow without a model.")
            phrase = await self.read(spans)
        finally:
            self._nested -= 1
        steps = [step for step in phrase.steps if isinstance(step, Fetch)]
        if phrase.fetch.fields or len(steps) < len(phrase.steps):
            raise Declined(span.text for span in spans if span.fields and not span.type)
        phrase.fetch.id = self.new_id()
        return steps

    def new_id(self) -> str:
        name = next(name for number in range(1, 1000) if (name := f"set{number}") not in self._used_ids)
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
        spans = Sentence(span for span in spans if span is head or span.type != last.type or span.cue)
        found = await self._modifiers(spans, head, self._types[last.type])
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
        asks_whether = any(span.key in ("is", "does", "are", "isnt") for span in spans[:1])
        refs = []
        for member in (head, *head.others):
            entries = candidates(
                member, lambda entry: entry.type in readings and (not refs or entry.type == refs[0].type)
            )
            if not entries:
                raise Declined([member.text])
            filters = [] if asks_whether else readings[entries[0].type].filters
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


def _may_be(span: Span, want: Collection[str] | None) -> bool:
    return want is None or (span.recalled and not span.entries) or any(entry.type in want for entry in span.names)


def _restates(span: Span, object_type: str) -> bool:
    """ "Which box is that" and "the VM with this serial" name the type that the object has anyway."""
    same = span.type == object_type or (span.type == DEVICE and span.key in ("box", "host") and object_type == DEVICE)
    return same and not span.plural and object_type != "ipam.ipaddress"


def _facts_behind(object_type: ObjectType, filters: list[Filter], head: Span) -> list[str]:
    """ "Is it in rack A01?" is answered with its rack."""
    names = ["tags" if each.field == "tag" else "cable" if each.field == "cabled" else each.field for each in filters]
    if not all(paths_of(object_type, name) and name not in ("id", "region") for name in names):
        raise Declined([], f"Ask for the {names[0].replace('_', ' ')} of {head.text} instead.")
    return names
